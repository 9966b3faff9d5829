//! A study's columns and findings, each with what it measures.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::sheet::Cell;
use crate::units::Dimension;

/// How a number is converted and printed for people. In files it is SI.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    Of(Dimension),
    /// Money that is not for one volume of concrete.
    Total,
    /// A share of one, printed in per cent.
    Fraction,
}

pub const COST: Unit = Unit::Of(Dimension::Cost);
pub const CONTENT: Unit = Unit::Of(Dimension::Content);
pub const CARBON: Unit = Unit::Of(Dimension::Carbon);

/// What a column is in the study's report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Each combination of these columns' values has a curve of its own.
    Series,
    X,
    /// Against `X` if there is one, and otherwise as a bar for each row.
    Y,
    Histogram,
    /// The earlier value of the next column, in which a table shows it.
    Was,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub unit: Unit,
    pub role: Option<Role>,
}

impl Column {
    pub fn new(name: impl Into<String>, unit: Unit) -> Self {
        Self { name: name.into(), unit, role: None }
    }

    pub fn plain(name: impl Into<String>) -> Self {
        Self::new(name, Unit::Plain)
    }

    pub fn plotted(self, role: impl Into<Option<Role>>) -> Self {
        Self { role: role.into(), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Figure {
    /// The keys that lead to it in JSON.
    pub path: Vec<Key>,
    pub value: Value,
    pub unit: Unit,
}

#[derive(Clone, Debug)]
pub enum Key {
    Word(&'static str),
    /// A material's id, which is printed as it is.
    Id(String),
}

impl Key {
    fn text(&self) -> &str {
        match self {
            Self::Word(word) => word,
            Self::Id(id) => id,
        }
    }
}

impl Figure {
    pub fn new(name: &'static str, value: impl Serialize, unit: Unit) -> Self {
        Self { path: vec![Key::Word(name)], value: serde_json::json!(value), unit }
    }

    pub fn plain(name: &'static str, value: impl Serialize) -> Self {
        Self::new(name, value, Unit::Plain)
    }

    /// One that is named after a material or a product.
    pub fn of(id: &str, value: impl Serialize, unit: Unit) -> Self {
        Self { path: vec![Key::Id(id.to_owned())], ..Self::new("", value, unit) }
    }

    pub fn under(mut self, key: Key) -> Self {
        self.path.insert(0, key);
        self
    }

    pub fn cell(&self) -> Cell {
        match &self.value {
            Value::Array(items) => {
                Vec::from_iter(items.iter().filter_map(Value::as_str)).join(", ").into()
            }
            value => value.as_f64().map_or_else(|| value.as_str().into(), Cell::from),
        }
    }
}

/// A table beside a study's own. In JSON it is a list of objects.
#[derive(Clone, Debug)]
pub struct Aside {
    pub name: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

/// What a study found as a whole. It serialises to the `summary` of the study's JSON.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Findings {
    pub(crate) figures: Vec<Figure>,
    pub(crate) asides: Vec<Aside>,
    /// Whether any case has a recipe and, for an order book, whether all of it can be made.
    pub succeeded: bool,
    /// In a bill of materials, the cases that have none, and whether that is all of them.
    pub(crate) without_a_bill: usize,
    pub(crate) has_no_bill: bool,
}

impl Findings {
    pub(super) fn new(succeeded: bool, figures: impl IntoIterator<Item = Figure>) -> Self {
        Self { figures: figures.into_iter().collect(), succeeded, ..Self::default() }
    }

    /// Each figure under its dotted name.
    pub fn flat(&self) -> Vec<(String, Cell)> {
        let name = |figure: &Figure| Vec::from_iter(figure.path.iter().map(Key::text)).join(".");
        self.figures.iter().map(|figure| (name(figure), figure.cell())).collect()
    }
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut tree = Value::from(Map::new());
        for figure in &self.figures {
            *figure.path.iter().fold(&mut tree, |tree, key| &mut tree[key.text()]) =
                figure.value.clone();
        }
        for Aside { name, columns, rows } in &self.asides {
            let object = |row: &Vec<Cell>| {
                Map::from_iter(
                    columns
                        .iter()
                        .zip(row)
                        .map(|(column, cell)| (column.name.clone(), serde_json::json!(cell))),
                )
            };
            tree[*name] = rows.iter().map(object).collect();
        }
        tree.serialize(out)
    }
}
