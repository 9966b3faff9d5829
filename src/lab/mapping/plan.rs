//! What each column is taken for, and how its cells become numbers.

use crate::concrete::Ingredient::{self, CoarseAggregate, FineAggregate, Superplasticizer};
use crate::concrete::{Kind, Material};
use crate::error::Result;
use crate::lab::context::Context;
use crate::lab::grid::Grid;
use crate::lab::header::{Header, LONGEST_HEADER, Measure, Role, Unit};
use crate::lab::numbers::Marks;
use crate::lab::options::TableOptions;
use crate::lab::question::{Question, unclear};
use crate::lab::titles::Heading;
use crate::record::{NamedMass, ingredient_of};
use crate::text::{fold, unknown};

/// Values are judged on about this many rows, spread through the table.
pub const SAMPLE: usize = 2000;
/// The points of a word that names an ingredient.
pub const NAMED: i32 = 8;

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    /// How an option names it: by its title where that is safe to type, else by its number.
    pub name_in_options: String,
    /// What its title says, and what the user added.
    pub header: Header,
    pub role: Role,
    /// Its header's, or else the table's.
    pub unit: Option<Unit>,
    /// What the user called it.
    pub told: Option<String>,
    /// The plant's material that it names.
    pub material: Option<NamedMass>,
    /// Its decimal mark.
    marks: Marks,
}

/// Where the age of some strengths stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Age {
    /// Nowhere in the table.
    #[default]
    Unstated,
    /// In their headers, in days.
    Fixed(f64),
    /// In a column of ages, or of test dates.
    Column(usize),
}

/// The specimens of one test.
#[derive(Clone, Debug, Default)]
pub struct Strengths {
    pub age: Age,
    pub specimens: Vec<usize>,
    /// The column of their mean.
    pub mean: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Mapping {
    pub columns: Vec<Column>,
    pub header_row: Option<usize>,
    pub first_row: usize,
    /// Where tables with other headers are read beside it, the columns of those before it.
    pub offset: Option<usize>,
    /// Never empty: a table without strengths has one test without a column, for its age.
    pub tests: Vec<Strengths>,
    /// The column of each load's volume, if the masses are those of the whole load.
    pub load: Option<usize>,
    /// The additions that the column of cement includes.
    pub within_cement: Vec<usize>,
    /// The id of the plant's air entrainer, if a column gives its mass.
    pub entrainer: Option<String>,
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
    /// For the columns whose headers state none: the user's units, and then the other columns'.
    units: Vec<Unit>,
    /// The role of each column again, side by side, as every row looks them up.
    roles: Vec<Role>,
}

impl Strengths {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.specimens.iter().copied().chain(self.mean)
    }
}

impl Column {
    /// Whether it gives an ingredient as a share of the binder.
    pub fn is_share(&self) -> bool {
        self.role.is_ingredient() && self.unit.is_some_and(|unit| unit.measure == Measure::Share)
    }

    /// The size of its unit in SI, which is also the unit where it has none.
    pub fn unit_size(&self) -> f64 {
        self.unit.map_or(1.0, |unit| unit.size)
    }

    fn name_material(&mut self, material: &Material) {
        self.header.scores = vec![(ingredient_of(material).map_or(Role::Other, Role::Mass), NAMED)];
        self.material = NamedMass::of(material);
        if self.material.is_none() {
            self.told = Some(material.id.clone());
        }
    }
}

impl Mapping {
    /// What the headers, the plant and the user say, before any value is looked at.
    pub fn by_headers(
        grid: &Grid,
        heading: Heading,
        offset: Option<usize>,
        options: &TableOptions,
        context: &Context,
    ) -> Result<Self> {
        let names = names_in_options(&heading.titles, offset.unwrap_or(0));
        let column = |(title, name_in_options): (String, String)| Column {
            header: Header::read(&title),
            told: heading.row.is_none().then(|| title.clone()),
            name_in_options,
            title,
            role: Role::Unknown,
            unit: None,
            material: None,
            marks: Marks::default(),
        };
        let mut mapping = Self {
            columns: heading.titles.into_iter().zip(names).map(column).collect(),
            header_row: heading.row,
            first_row: heading.first_data_row,
            offset,
            ..Self::default()
        };
        mapping.name_materials(context);
        for assignment in &options.column {
            match mapping.assigned(assignment) {
                Ok((column, name)) => mapping.tell(column, name, context)?,
                // It may be a column of another of the tables.
                Err(_) if offset.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        mapping.units =
            [Unit::given(&options.units).map_err(unclear)?, mapping.shared_units()].concat();
        mapping.roles = vec![Role::Unknown; mapping.columns.len()];
        for column in 0..mapping.columns.len() {
            mapping.set_role(column, mapping.columns[column].header.role());
        }
        mapping.observe_marks(grid);
        Ok(mapping)
    }

    pub fn set_role(&mut self, index: usize, role: Role) {
        self.roles[index] = role;
        let column = &mut self.columns[index];
        // Of the ingredients only a reducer is dosed in % unless its header says so.
        let suits = |unit: &Unit| match unit.measure {
            Measure::Share => role == Role::Mass(Superplasticizer),
            _ => role.takes(*unit) && role != Role::Density && role != Role::Certificate,
        };
        let own = column.header.unit.filter(|unit| role.takes(*unit) || !role.is_telling());
        (column.role, column.unit) = (role, own.or_else(|| self.units.iter().copied().find(suits)));
    }

    pub fn with_role(&self, role: Role) -> Vec<usize> {
        self.such_that(|column| column.role == role)
    }

    pub fn such_that(&self, fits: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&index| fits(&self.columns[index])).collect()
    }

    pub fn first(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|own| *own == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.first(role).is_some()
    }

    pub fn has_any(&self, roles: &[Role]) -> bool {
        self.roles.iter().any(|own| roles.contains(own))
    }

    pub fn has_aggregate(&self) -> bool {
        self.has_any(&Ingredient::AGGREGATES.map(Role::Mass)) || self.has(Role::SandRatio)
    }

    /// A column by its number from 1, its header, or its header without the unit. In a table that
    /// is read alone, the start of its header or what it holds will do.
    pub fn find(&self, name: &str) -> Result<usize> {
        let (folded, meant) = (fold(name), Header::read(name));
        let only = |fits: &dyn Fn(&Column) -> bool| match self.such_that(fits)[..] {
            [only] => Some(only),
            _ => None,
        };
        let number = name.trim().parse::<usize>().ok();
        let number = number.and_then(|number| number.checked_sub(1 + self.offset.unwrap_or(0)));
        let is_meant = |role: Role| {
            role.is_telling() && role == meant.role()
                || (meant.role(), role) == (Role::Date, Role::CastDate)
        };
        let loosely = || {
            only(&|column| fold(&column.title).starts_with(&folded))
                .or_else(|| only(&|column| is_meant(column.header.role())))
        };
        let titles = || Vec::from_iter(self.columns.iter().map(|column| &column.title));
        number
            .filter(|&index| index < self.columns.len())
            .or_else(|| only(&|column| fold(&column.title) == folded))
            .or_else(|| only(&|column| column.header.stem() == meant.stem()))
            .or_else(|| loosely().filter(|_| self.offset.is_none()))
            .ok_or_else(|| unclear(unknown("column", name, &titles())))
    }

    /// The column and the name of one `HEADER=NAME`, which may also be written the other way round.
    pub fn assigned<'a>(&self, assignment: &'a str) -> Result<(usize, &'a str)> {
        let malformed =
            || unclear(format!("expected a column as HEADER=NAME, found `{assignment}`"));
        let (title, name) = assignment.rsplit_once('=').ok_or_else(malformed)?;
        match self.find(name) {
            Ok(column) if Role::named(title).is_some() && Role::named(name).is_none() => {
                Ok((column, title))
            }
            _ => Ok((self.find(title)?, name)),
        }
    }

    /// A cell's number as it is written, before any unit.
    pub fn number(&self, grid: &Grid, row: usize, column: usize) -> Option<f64> {
        let (own, cell) = (&self.columns[column], grid.cell(row, column));
        let runs_into_thousands = match own.role {
            Role::Strength | Role::Class => own.unit.is_none_or(|unit| unit.size < 0.01),
            Role::Density | Role::Unknown | Role::StrangeMass | Role::Other => {
                own.unit_size() <= 1.0
            }
            role => role.is_ingredient() && role != Role::Mass(Superplasticizer),
        };
        own.marks.read(cell, runs_into_thousands).or_else(|| {
            // A number may be followed by the column's own unit: "28 days", "41.5 MPa".
            let (number, unit) = cell.split_at(cell.find(|c: char| c.is_alphabetic() || c == '%')?);
            let number = own.marks.read(number.trim(), runs_into_thousands)?;
            let unit =
                Unit::read(unit).filter(|unit| own.role.takes(*unit) || !own.role.is_quantity())?;
            (unit.size == own.unit_size()).then_some(number)
        })
    }

    /// A cell's number in SI: a mass for one cubic metre, and a share as a fraction.
    pub fn value(&self, grid: &Grid, row: usize, column: usize) -> Option<f64> {
        let (own, number) = (&self.columns[column], self.number(grid, row, column)?);
        let is_weighed =
            own.role.is_ingredient() || own.role == Role::Entrainer || !own.role.is_telling();
        match self.load.filter(|_| is_weighed && !own.is_share()) {
            Some(load) => Some(
                number / self.number(grid, row, load).filter(|&volume| volume > 0.0)?
                    * own.unit_size(),
            ),
            None if matches!(own.role, Role::Air | Role::Moisture) => Some(number),
            None if own.unit == Some(Unit::FAHRENHEIT) => Some((number - 32.0) * own.unit_size()),
            None => Some(number * own.unit_size()),
        }
    }

    fn name_materials(&mut self, context: &Context) {
        let materials = context.materials_of(self.columns.iter().map(|column| &column.header));
        for (column, material) in self.columns.iter_mut().zip(materials) {
            let (role, measure) =
                (column.header.role(), column.header.unit.map(|unit| unit.measure));
            // An entrainer may well be called `air`.
            let is_plain =
                role.is_telling() && !role.is_ingredient() && column.header.stem() == role.name();
            let is_weighed = matches!(measure, None | Some(Measure::Mass | Measure::Share));
            let Some(material) = material.filter(|_| is_weighed && !is_plain) else { continue };
            column.name_material(material);
            if material.kind == Kind::AirEntrainer
                && measure != Some(Measure::Share)
                && self.entrainer.is_none()
            {
                (column.header.scores, self.entrainer) =
                    (vec![(Role::Entrainer, NAMED)], Some(material.id.clone()));
            }
        }
    }

    /// Takes the user's word for what a column holds. It may add a unit, an age or a specimen.
    fn tell(&mut self, index: usize, name: &str, context: &Context) -> Result<()> {
        let (column, said) = (&mut self.columns[index], Header::read(name));
        let plain = Role::named(name).or((fold(name) == "ignore").then_some(Role::Other));
        let role = plain.or(Some(said.role()).filter(|role| role.is_telling()));
        let own = &mut column.header;
        own.number = said.number.or(own
            .number
            .filter(|_| own.points(Role::Strength).is_some() || role == Some(own.role())));
        (own.unit, own.days, own.size) =
            (said.unit.or(own.unit), said.days.or(own.days), said.size.or(own.size));
        (own.specimen, own.means) = (said.specimen.or(own.specimen), said.means | own.means);
        match (context.materials_of([&said].into_iter())[0].filter(|_| plain.is_none()), role) {
            (Some(material), _) => column.name_material(material),
            (None, Some(role)) => (own.scores, column.material) = (vec![(role, NAMED)], None),
            (None, None) => return Err(unclear(unknown("column name", name, &Role::names()))),
        }
        column.told = Some(name.to_owned());
        Ok(())
    }

    /// A mean takes the unit of its single results, and one mass that of the others, if they agree.
    fn shared_units(&self) -> Vec<Unit> {
        let is_shared = |unit: &Unit| {
            unit.measure == Measure::Stress || [Unit::KILOGRAMS, Unit::POUNDS].contains(unit)
        };
        let headers = self.columns.iter().map(|column| &column.header);
        let read = headers.filter(|header| matches!(header.role(), Role::Mass(_) | Role::Strength));
        let stated: Vec<Unit> = read.filter_map(|header| header.unit).filter(is_shared).collect();
        let is_unopposed =
            |unit: &Unit| stated.iter().all(|other| other == unit || other.measure != unit.measure);
        stated.iter().copied().filter(is_unopposed).collect()
    }

    /// A column that shows no decimal mark of its own has the table's. Pasted columns may differ
    /// in theirs, and 1.093 of gravel is over a thousand in any table.
    fn observe_marks(&mut self, grid: &Grid) {
        let mut shared = Marks::default();
        for row in (self.first_row..grid.len()).step_by((grid.len() / SAMPLE).max(1)) {
            for (cell, column) in grid.cells(row).zip(&mut self.columns) {
                if column.role.is_quantity() {
                    shared.observe(cell);
                    column.marks.observe(cell);
                }
            }
        }
        for column in &mut self.columns {
            let is_heavy = matches!(column.role, Role::Mass(CoarseAggregate | FineAggregate));
            if !column.marks.is_seen() && !shared.is_mixed() && !is_heavy {
                column.marks = shared;
            }
        }
    }
}

fn names_in_options(titles: &[String], offset: usize) -> Vec<String> {
    let folded = Vec::from_iter(titles.iter().map(|title| fold(title)));
    let name = |(index, title): (usize, &String)| {
        let is_awkward = !(1..=LONGEST_HEADER).contains(&title.len())
            || title.starts_with('-')
            || title.contains(|c: char| c.is_control() || "\"$`\\!=<>".contains(c))
            || title.parse::<usize>().is_ok()
            || folded.iter().filter(|other| **other == folded[index]).count() > 1;
        if is_awkward { (offset + index + 1).to_string() } else { title.clone() }
    };
    titles.iter().enumerate().map(name).collect()
}
