//! Makes the columns of masses add up to one mix, with nothing missing and nothing counted twice.

use super::evidence::SHORT_YIELD;
use super::judge::Judge;
use super::plan::{Column, NAMED};
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer, Water,
};
use crate::lab::context::Purpose;
use crate::lab::header::{Meaning, Measure, Role, Unit};
use crate::lab::question::Question;

/// No mix has more water in kg/m³, so columns that add up to more are one water stated twice.
const MOST_WATER: f64 = 280.0;

impl Judge<'_> {
    pub fn add_up_masses(&mut self) {
        let is_mass = |column: &Column| {
            matches!(
                column.role,
                Role::Mass(_) | Role::StrangeMass | Role::WaterBinder | Role::WaterCement
            )
        };
        let masses = self.mapping.such_that(is_mass);
        let has_water =
            self.mapping.has_any(&[Role::Mass(Water), Role::WaterBinder, Role::WaterCement]);
        let (has_cement, has_recipes) =
            (self.mapping.has(Role::Mass(Cement)), !self.context.recipes.is_empty());
        let is_for_control = self.context.purpose == Purpose::Control;
        // A few masses are no mix, and those of its recipe or of another table are used.
        let is_wanted = match has_cement && has_water {
            true => !has_recipes || self.mapping.has_aggregate(),
            false => {
                !has_recipes && !is_for_control && (has_cement || has_water || masses.len() >= 3)
            }
        };
        if is_wanted {
            Ingredient::ALL.into_iter().for_each(|ingredient| self.settle_repeats(ingredient));
            self.find_additions_in_cement();
            self.look_for_a_missing_mass();
        }
        // Conformity needs no masses, so where codes tell the mixes apart it does not wait for them.
        let is_of_masses = |question: &Question| {
            question.columns.iter().any(|at| {
                masses.contains(&(at - 1))
                    || [Meaning::Binder, Meaning::Constituent]
                        .iter()
                        .any(|&word| self.column(at - 1).header.says(word))
            })
        };
        let (open, others): (Vec<_>, Vec<_>) =
            self.mapping.questions.iter().cloned().partition(is_of_masses);
        if !is_wanted || is_for_control && self.mapping.has(Role::Code) && !open.is_empty() {
            let first = open.first().filter(|_| is_wanted);
            self.mapping.notes.extend(
                first.map(|question| format!("The masses are not used: {}.", question.text)),
            );
            self.mapping.questions = others;
            self.ignore(masses.into_iter().chain(self.mapping.first(Role::SandRatio)));
        }
    }

    /// Several columns of one ingredient are added up, unless one restates the others.
    fn settle_repeats(&mut self, ingredient: Ingredient) {
        let mut columns = self.mapping.with_role(Role::Mass(ingredient));
        columns.retain(|&column| !self.is_asked_about(column));
        if ingredient != Superplasticizer {
            self.prefer(&mut columns, |column| !column.is_share());
        }
        // Of one column in several units, the first in this order is read.
        columns.sort_by_key(|&at| {
            let Column { told, unit, .. } = self.column(at);
            (
                told.is_none(),
                *unit != Some(Unit::KILOGRAMS),
                unit.map(|unit| unit.measure != Measure::Mass),
            )
        });
        if let Some(position) = columns.iter().position(|&column| self.is_total(column, &columns)) {
            self.ignore([columns.remove(position)]);
        }
        let mut kept: Vec<usize> = Vec::new();
        for at in columns {
            let own = self.column(at);
            let mut twins = kept.iter().map(|&other| self.column(other));
            match twins.find(|twin| twin.header.tokens == own.header.tokens && own.told.is_none()) {
                Some(twin) if twin.unit == own.unit && twin.told.is_none() => {
                    self.ask_which_name(
                        at,
                        "heads two columns; drop the second or add it, with",
                        &["ignore", ingredient.name()],
                    );
                }
                Some(_) => self.ignore([at]),
                None if own.is_share() && ingredient != Superplasticizer => {
                    self.settle_share(at, ingredient)
                }
                None => kept.push(at),
            }
        }
        let is_in_si =
            |&at: &usize| self.column(at).unit.is_some() || self.cells[at].typical > Some(100.0);
        if ingredient == Water
            && kept.len() > 1
            && kept.iter().all(is_in_si)
            && self.typical_of(|row| Some(self.sum(row, &kept))) > Some(MOST_WATER)
        {
            self.ask_which_column(
                &kept,
                "all look like the water; keep the effective water, and drop the other with",
                "ignore",
            );
        }
    }

    /// Beside a w/b, an addition's % is of the whole binder. Elsewhere it may be of the cement.
    fn settle_share(&mut self, at: usize, ingredient: Ingredient) {
        let is_addition = Ingredient::BINDERS[1..].contains(&ingredient);
        let is_known =
            self.column(at).unit != Some(Unit::PER_CENT) || self.mapping.has(Role::WaterBinder);
        if self.cells[at].typical.is_none() || is_addition && is_known {
            return;
        }
        let [of_binder, of_cement] =
            ["binder", "cement"].map(|whole| format!("{ingredient} % of the {whole}"));
        match is_addition {
            true => self.ask_which_name(
                at,
                "is a share; say of what with",
                &[&of_binder, &of_cement, "ignore"],
            ),
            false => self.ask_which_name(
                at,
                &format!(
                    "is a share, and {ingredient} is needed as a mass; add that column, or use"
                ),
                &["ignore"],
            ),
        };
    }

    /// Whether a column is the sum of the others of its kind, by its header or in every row.
    fn is_total(&self, column: usize, of_its_kind: &[usize]) -> bool {
        let Column { header, role, told, material, .. } = self.column(column);
        let parts = Vec::from_iter(of_its_kind.iter().copied().filter(|&other| other != column));
        let recycled = self
            .mapping
            .such_that(|other| other.role == Role::Mass(RecycledAggregate) && other.role != *role);
        let adds_up = |parts: &[usize]| {
            let is_split = |&row: &usize| {
                parts.iter().filter(|&&part| self.value(row, part) > Some(0.0)).count() > 1
            };
            // Fractions are often batched as a half and two quarters, so a sum alone proves nothing.
            let is_called_so = header.says(Meaning::Total)
                || header.number.is_none() && self.sample.iter().any(is_split);
            is_called_so && *role != Role::Mass(Superplasticizer) && self.is_sum(column, parts)
        };
        told.is_none()
            && material.is_none()
            && !parts.is_empty()
            && (["aggregate", "aggregates"].contains(&header.stem().as_str())
                || adds_up(&parts)
                || adds_up(&[&parts[..], &recycled].concat()))
    }

    fn is_sum(&self, column: usize, parts: &[usize]) -> bool {
        self.sample.iter().all(|&row| {
            (self.sum(row, parts) - self.sum(row, &[column])).abs()
                <= 0.002 * self.sum(row, parts) + 1.0
        })
    }

    fn with_powders(&self, powders: &[Ingredient]) -> Vec<usize> {
        self.mapping.such_that(|column| powders.iter().any(|&of| column.role == Role::Mass(of)))
    }

    /// The column that stands for the cement may be the whole binder, or the sum of its clinker,
    /// its gypsum and some additions.
    fn find_additions_in_cement(&mut self) {
        let [cement] = self.mapping.with_role(Role::Mass(Cement))[..] else { return };
        let parts = self.mapping.such_that(|column| {
            column.header.says(Meaning::Constituent) && column.role == Role::Other
        });
        let powders =
            self.with_powders(&[&Ingredient::BINDERS[1..], &[Ingredient::Filler]].concat());
        let mut subsets = (0..1_usize << powders.len().min(6)).map(|chosen| {
            let bits = powders.iter().take(6).enumerate();
            Vec::from_iter(bits.filter(|(bit, _)| chosen >> bit & 1 == 1).map(|(_, &at)| at))
        });
        if self.column(cement).header.points(Role::Mass(Cement)) < Some(NAMED) {
            self.mapping.within_cement = self.with_powders(&Ingredient::BINDERS[1..]);
        } else if parts.is_empty() {
            return;
        } else if let Some(within) =
            subsets.find(|within| self.is_sum(cement, &[&parts[..], within].concat()))
        {
            self.mapping.within_cement = within;
        } else {
            for part in parts {
                if self.column(part).told.is_none() && self.cells[part].typical.is_some() {
                    let doubt = "may be within the cement or beside it; say which with";
                    self.ask_which_name(part, doubt, &["ignore", "cement", "filler"]);
                }
            }
        }
        if !self.mapping.within_cement.is_empty() {
            let (whole, within) =
                (self.titles(&[cement]), self.titles(&self.mapping.within_cement));
            self.mapping
                .notes
                .push(format!("{whole} includes {within}, so the cement is what remains."));
        }
    }

    /// A total of the binder that exceeds its parts, or a short yield, shows that a mass is missing.
    fn look_for_a_missing_mass(&mut self) {
        let parts = self.with_powders(&[&Ingredient::BINDERS[..], &[Ingredient::Filler]].concat());
        let is_binder = |Column { header, role, told, .. }: &Column| {
            let is_mass = header.says(Meaning::MassUnit) || header.unit.is_none();
            *role == Role::Other
                && told.is_none()
                && is_mass
                && header.points(Role::Mass(Cement)).is_some()
                && header.says(Meaning::Binder)
        };
        if !self.mapping.questions.is_empty()
            || parts.is_empty()
            || parts.iter().any(|&at| self.column(at).is_share())
        {
            return;
        }
        for total in self.mapping.such_that(is_binder) {
            let size = if self.column(total).unit.is_some() {
                1.0
            } else {
                self.column(parts[0]).unit_size()
            };
            let lack =
                self.typical_of(|row| Some(self.value(row, total)? * size - self.sum(row, &parts)));
            if let Some(lack) = lack.filter(|lack| (20.0..500.0).contains(lack)) {
                let parts = self.titles(&parts);
                let doubt = format!(
                    "is about {lack:.0} kg more than {parts} together, so a mass is missing; add its column, or if none is missing use"
                );
                self.ask_which_name(total, &doubt, &["ignore"]);
            }
        }
        let filled = self.typical_yield(self.mapping.columns.iter().map(|column| column.role));
        if filled < SHORT_YIELD
            && [FineAggregate, CoarseAggregate, Water]
                .iter()
                .all(|&of| self.mapping.has(Role::Mass(of)))
        {
            self.mapping.notes.push(format!("The mixes fill only about {filled:.0} L, so a mass may be missing, unless the aggregate is lightweight."));
        }
    }
}
