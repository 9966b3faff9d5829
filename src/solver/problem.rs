//! A problem: a linear objective under bounds, linear rows, norms and network constraints.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure, ensure_at_most};
use crate::lanes::{add_scaled, dot};
use crate::network::{self, Layer, ensure_numbers};

const MOST_VARIABLES: usize = 400;
const MOST_ROWS: usize = 2000;
const MOST_NETWORKS: usize = 32;
/// In all networks together, as memory grows with its square.
const MOST_INPUTS: usize = 256;
const MOST_DOUBT_ROWS: usize = 512;
const MOST_NORMS: usize = 32;
const MOST_NORM_ROWS: usize = 16;

/// The version of the problem file format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ProblemFormat {
    /// `"mixwright-problem/1"`.
    #[default]
    #[serde(rename = "mixwright-problem/1")]
    V1,
}

/// Minimise `objective` · x. One line of a problem file is this, as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Problem {
    /// The format's version.
    pub format: ProblemFormat,
    /// A label.
    #[serde(default)]
    pub name: String,
    /// The entries of x.
    pub variables: Vec<Variable>,
    /// Limits on how many variables of a set may be non-zero.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// The cost of one unit of each variable.
    pub objective: Vec<f64>,
    /// Linear constraints.
    #[serde(default)]
    pub rows: Vec<Row>,
    /// Limits on the length of a vector of linear terms.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub norms: Vec<Norm>,
    /// Network constraints.
    #[serde(default)]
    pub networks: Vec<NetworkConstraint>,
    /// Another solver's answer, which a file may carry. It is not read.
    #[serde(default, skip_serializing)]
    #[schemars(with = "serde_json::Value")]
    pub reference: serde::de::IgnoredAny,
}

/// One entry of x, between finite bounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variable {
    /// A label.
    #[serde(default)]
    pub name: String,
    /// The lower bound.
    pub min: f64,
    /// The upper bound.
    pub max: f64,
    /// The variable is zero, or at least this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub least: Option<f64>,
}

/// Variables of which only some may be non-zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// A label.
    #[serde(default)]
    pub name: String,
    /// Indices into the problem's variables.
    pub variables: Vec<usize>,
    /// How many of them may be non-zero.
    pub at_most: usize,
}

/// `min` ≤ `a` · x ≤ `max`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// A label.
    #[serde(default)]
    pub name: String,
    /// A coefficient for each variable.
    pub a: Vec<f64>,
    /// The lower bound, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The upper bound, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
}

/// √Σ max(r, −`below` × r)² ≤ `max`, where each of the `rows` gives one r.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Norm {
    /// A label.
    #[serde(default)]
    pub name: String,
    /// The largest value allowed.
    pub max: f64,
    /// The entries of the vector.
    pub rows: Vec<NormRow>,
}

/// One entry of a norm's vector: r = `a` · x + `constant`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NormRow {
    /// A coefficient for each variable.
    pub a: Vec<f64>,
    /// What is added to the sum.
    #[serde(default)]
    pub constant: f64,
    /// What a negative r counts for, beside a positive one. Zero or more.
    #[serde(default = "one")]
    pub below: f64,
}

fn one() -> f64 {
    1.0
}

/// The last layer's one output + `skip` · inputs − ‖`doubt` · (inputs, 1)‖ ≥ `min`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NetworkConstraint {
    /// A label.
    #[serde(default)]
    pub name: String,
    /// The least value allowed.
    pub min: f64,
    /// What enters the first layer.
    pub inputs: Vec<Input>,
    /// The layers, first to last.
    pub layers: Vec<Layer>,
    /// A weight for each input, or empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip: Vec<f64>,
    /// Rows of a weight for each input and then a constant. The length of the vector that they
    /// give is taken off the output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubt: Vec<Vec<f64>>,
}

/// A network's input: `a` · x, or `a` · x / `over` · x.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// A coefficient for each variable.
    pub a: Vec<f64>,
    /// The denominator's coefficients. It must be positive wherever the bounds and rows hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over: Option<Vec<f64>>,
}

impl Row {
    pub(crate) fn range(&self) -> (f64, f64) {
        (self.min.unwrap_or(f64::NEG_INFINITY), self.max.unwrap_or(f64::INFINITY))
    }
}

impl NormRow {
    /// Its r at `x`.
    pub fn value(&self, x: &[f64]) -> f64 {
        dot(&self.a, x) + self.constant
    }

    /// What an r of `value` is multiplied by.
    #[inline(always)]
    pub(super) fn weight(&self, value: f64) -> f64 {
        if value < 0.0 { self.below } else { 1.0 }
    }
}

impl Norm {
    /// The length of the vector at `x`.
    pub fn value(&self, x: &[f64]) -> f64 {
        let entries = self.rows.iter().map(|row| (row, row.value(x)));
        entries.map(|(row, value)| (row.weight(value) * value).powi(2)).sum::<f64>().sqrt()
    }

    /// The slope of [`Self::value`] in each variable at `x`, or zeros where the value is zero.
    /// The plane with these slopes through that value lies nowhere above the norm.
    pub fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let (length, mut gradient) = (self.value(x), vec![0.0; x.len()]);
        for row in self.rows.iter().filter(|_| length > 0.0) {
            let value = row.value(x);
            add_scaled(&mut gradient, row.weight(value).powi(2) * value / length, &row.a);
        }
        gradient
    }

    pub(super) fn validate(&self, variables: usize) -> Result<()> {
        ensure_size("max", self.max)?;
        ensure!(!self.rows.is_empty(), "rows", "a norm needs at least one row");
        ensure_at_most("rows", self.rows.len(), MOST_NORM_ROWS)?;
        each("rows", &self.rows, |row| {
            ensure_numbers("a", &row.a, variables)?;
            ensure_numbers("constant", &[row.constant], 1)?;
            ensure_size("below", row.below)
        })
    }
}

impl Input {
    /// The coefficients of its numerator, and of any denominator.
    pub(crate) fn sums(&self) -> impl Iterator<Item = &Vec<f64>> + Clone {
        [&self.a].into_iter().chain(&self.over)
    }

    /// Gives the sums a zero for each new variable.
    pub(crate) fn widen(&mut self, variables: usize) {
        [&mut self.a].into_iter().chain(&mut self.over).for_each(|sum| sum.resize(variables, 0.0));
    }

    pub(crate) fn value(&self, x: &[f64]) -> f64 {
        dot(&self.a, x) / self.over.as_ref().map_or(1.0, |over| dot(over, x))
    }
}

impl NetworkConstraint {
    /// The network's output at `x` less its doubt, with the exact tanh.
    pub(crate) fn value(&self, x: &[f64]) -> f64 {
        let inputs: Vec<f64> = self.inputs.iter().map(|input| input.value(x)).collect();
        network::output(&self.layers, &self.skip, &inputs)
            - network::doubt_length(&self.doubt, &inputs)
    }

    fn validate(&self, variables: usize) -> Result<()> {
        ensure_numbers("min", &[self.min], 1)?;

        for (index, input) in self.inputs.iter().enumerate() {
            ensure_numbers(format_args!("inputs[{index}].a"), &input.a, variables)?;
            if let Some(over) = &input.over {
                ensure_numbers(format_args!("inputs[{index}].over"), over, variables)?;
            }
        }
        ensure_at_most("doubt", self.doubt.len(), MOST_DOUBT_ROWS)?;
        for (index, row) in self.doubt.iter().enumerate() {
            ensure_numbers(format_args!("doubt[{index}]"), row, self.inputs.len() + 1)?;
        }
        network::validate(&self.layers, &self.skip, self.inputs.len())
    }
}

impl Problem {
    /// Reads one line of a problem file.
    ///
    /// # Errors
    /// The text is not JSON of this shape. Sizes and numbers are checked when it is solved.
    pub fn from_json(text: &str) -> Result<Self> {
        crate::text::from_json(text)
    }

    /// Adds a variable that no constraint weighs yet.
    pub(crate) fn push(&mut self, variable: Variable, cost: f64) {
        self.variables.push(variable);
        self.objective.push(cost);
        let count = self.variables.len();
        let norm_rows = self.norms.iter_mut().flat_map(|norm| &mut norm.rows).map(|row| &mut row.a);
        let sums = self.rows.iter_mut().map(|row| &mut row.a).chain(norm_rows);
        sums.for_each(|sum| sum.resize(count, 0.0));
        let inputs = self.networks.iter_mut().flat_map(|network| &mut network.inputs);
        inputs.for_each(|input| input.widen(count));
    }

    /// The most by which `x` breaks a bound, a row, a norm or a network.
    pub(crate) fn violation(&self, x: &[f64]) -> f64 {
        let bounds = self.variables.iter().zip(x).map(|(variable, &value)| {
            let least = variable.least.filter(|_| value != 0.0).unwrap_or(variable.min);
            (variable.min.max(least) - value).max(value - variable.max)
        });
        let rows = self.rows.iter().map(|row| {
            let ((min, max), value) = (row.range(), dot(&row.a, x));
            (min - value).max(value - max)
        });
        let networks = self.networks.iter().map(|network| network.min - network.value(x));
        let norms = self.norms.iter().map(|norm| norm.value(x) - norm.max);
        let worse =
            |worst: f64, next: f64| if next.is_nan() { f64::INFINITY } else { worst.max(next) };
        bounds.chain(rows).chain(norms).chain(networks).fold(0.0, worse)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let count = self.variables.len();
        ensure!(count > 0, "variables", "a problem needs at least one variable");
        ensure_at_most("variables", count, MOST_VARIABLES)?;
        ensure_at_most("rows", self.rows.len(), MOST_ROWS)?;
        ensure_at_most("groups", self.groups.len(), MOST_ROWS)?;
        ensure_at_most("norms", self.norms.len(), MOST_NORMS)?;
        ensure_at_most("networks", self.networks.len(), MOST_NETWORKS)?;
        ensure_at_most(
            "inputs",
            self.networks.iter().map(|network| network.inputs.len()).sum(),
            MOST_INPUTS,
        )?;
        ensure_numbers("objective", &self.objective, count)?;
        each("variables", &self.variables, |variable| {
            ensure_bounds(Some(variable.min), Some(variable.max))?;
            let Some(least) = variable.least else { return Ok(()) };
            ensure!(variable.min >= 0.0, "min", "a variable with `least` cannot be negative");
            ensure_size("least", least)
        })?;
        each("rows", &self.rows, |row| {
            ensure!(row.min.or(row.max).is_some(), "min", "a row needs `min`, `max` or both");
            ensure_bounds(row.min, row.max)?;
            ensure_numbers("a", &row.a, count)
        })?;
        each("groups", &self.groups, |group| {
            for (position, index) in group.variables.iter().enumerate() {
                ensure!(
                    *index < count,
                    "variables",
                    "expected indices below {count}, found {index}"
                );
                let repeated = group.variables[..position].contains(index);
                ensure!(!repeated, "variables", "index {index} appears twice");
            }
            Ok(())
        })?;
        each("norms", &self.norms, |norm| norm.validate(count))?;
        each("networks", &self.networks, |network| network.validate(count))
    }
}

fn each<T>(key: &str, items: &[T], validate: impl Fn(&T) -> Result<()>) -> Result<()> {
    items.iter().enumerate().try_for_each(|(index, item)| {
        validate(item).map_err(|error| error.under(format!("{key}[{index}]")))
    })
}

fn ensure_size(key: &str, size: f64) -> Result<()> {
    ensure!(size >= 0.0, key, "expected zero or more, found {size}");
    ensure_numbers(key, &[size], 1)
}

fn ensure_bounds(min: Option<f64>, max: Option<f64>) -> Result<()> {
    ensure_numbers("min", &[min.unwrap_or(0.0)], 1)?;
    ensure_numbers("max", &[max.unwrap_or(0.0)], 1)?;
    if let (Some(min), Some(max)) = (min, max) {
        ensure!(min <= max, "min", "expected at most `max` ({max}), found {min}");
    }
    Ok(())
}
