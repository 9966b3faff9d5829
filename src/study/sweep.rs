//! A grid over spec keys, or named scenarios, or both.

use std::f64::consts::GOLDEN_RATIO;
use std::io;

use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::cases::{Base, Changes, Stock, changes_of, flatten, full_key, number, pairs, words};
use super::figures::{COST, Column, Figure, Findings, Role};
use super::plan::{BATCH, Outline, Plan, Sink, StudyRow};
use super::products::Product;
use crate::design::{Design, Prepared};
use crate::error::{Cause, Error, Result, ensure, ensure_at_most};
use crate::sheet::Cell;
use crate::spec::{Job, StudySpec};

const MOST_CASES: usize = 10_000_000;
const MOST_KEYS: usize = 200;
const MOST_LISTED_VALUES: usize = 100_000;
/// A change of kind is placed to within 1/128 of a step.
const BISECTIONS: usize = 7;
/// So many cases in a row share what is proven of their candidates, if only a price differs.
const CASES_IN_A_ROW: usize = 32;
const STRETCHES_AT_ONCE: usize = BATCH / CASES_IN_A_ROW;

enum Values {
    List(Vec<Value>),
    Range { from: f64, step: f64, count: usize },
}

struct Axis {
    /// As it was written, and as a full spec key.
    title: String,
    key: String,
    values: Values,
}

pub struct Sweep {
    base: Base,
    scenarios: Vec<(String, Changes)>,
    axes: Vec<Axis>,
    stock: Stock,
}

impl Axis {
    fn new(title: String, values: &Value) -> Result<Self> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Range {
            from: f64,
            to: f64,
            step: f64,
        }
        let place = format!("study.vary.{title}");
        let values = match values {
            Value::Array(list) => {
                ensure!(!list.is_empty(), place, "the list is empty");
                ensure_at_most(&place, list.len(), MOST_LISTED_VALUES)?;
                Values::List(list.clone())
            }
            Value::Object(_) => {
                let Range { from, to, step } =
                    crate::text::typed(values).map_err(|error| error.under(&place))?;
                let steps = (to - from) / step + 1e-9;
                ensure!(
                    step != 0.0 && steps >= 0.0,
                    format!("{place}.step"),
                    "a step of {step} does not lead from {from} to {to}"
                );
                Values::Range { from, step, count: (steps as usize).saturating_add(1) }
            }
            _ => return Err(Error::invalid(place, "expected a list, or { from, to, step }")),
        };
        Ok(Self { key: full_key(&title), title, values })
    }

    fn len(&self) -> usize {
        match &self.values {
            Values::List(list) => list.len(),
            Values::Range { count, .. } => *count,
        }
    }

    fn value(&self, index: usize) -> Value {
        match &self.values {
            Values::List(list) => list[index].clone(),
            Values::Range { from, step, .. } => {
                let value = crate::units::rounded(from + step * index as f64, 10);
                if value.fract() == 0.0 && value.abs() < 1e15 {
                    json!(value as i64)
                } else {
                    json!(value)
                }
            }
        }
    }
}

fn scenarios(given: &Value) -> Result<Vec<(String, Changes)>> {
    let of_table =
        |(name, keys): (&String, &Value)| Some((name.clone(), changes_of(keys.as_object()?)));
    let of_list = |keys: &Value| {
        let mut keys = keys.as_object()?.clone();
        Some((words(&keys.shift_remove("name")?), changes_of(&keys)))
    };
    let named: Option<Vec<_>> = match given {
        Value::Object(tables) => tables.iter().map(of_table).collect(),
        Value::Array(tables) => tables.iter().map(of_list).collect(),
        _ => None,
    };
    let expected = "expected a table of spec keys for each name, or a list of such tables with a `name` in each";
    let named = named.unwrap_or_default();
    ensure!(!named.is_empty(), "study.scenarios", "{expected}");
    ensure_at_most("study.scenarios", named.len(), MOST_LISTED_VALUES)?;
    Ok(named)
}

impl Sweep {
    pub fn new(base: Base, study: &StudySpec) -> Result<Self> {
        let is_range = |table: &Map<String, Value>| {
            ["from", "to", "step"].iter().any(|key| table.contains_key(*key))
        };
        let axes = flatten(&study.vary, &is_range);
        ensure_at_most("study.vary", axes.len(), MOST_KEYS)
            .map_err(|error| error.because("too many keys"))?;
        let axes = axes.into_iter().map(|(title, values)| Axis::new(title, &values));
        let scenarios = study.scenarios.as_ref().map(scenarios).transpose()?.unwrap_or_default();
        let mut sweep =
            Self { base, scenarios, axes: axes.collect::<Result<_>>()?, stock: Stock::default() };
        ensure_at_most("study", sweep.cases(), MOST_CASES)
            .map_err(|error| error.because("too many cases"))?;
        sweep.stock = sweep.validate()?;
        Ok(sweep)
    }

    /// The scenarios, then each axis. The last runs fastest.
    fn sizes(&self) -> impl DoubleEndedIterator<Item = usize> {
        [self.scenarios.len().max(1)].into_iter().chain(self.axes.iter().map(Axis::len))
    }

    fn cases(&self) -> usize {
        self.sizes().fold(1, usize::saturating_mul)
    }

    /// Tries each scenario and each value once. A word that fails is a typing error; a number may
    /// clash only with some of the other values, and is then a row of its own.
    fn validate(&self) -> Result<Stock> {
        let mut stock = Stock::default();
        let first: Vec<Value> = self.axes.iter().map(|axis| axis.value(0)).collect();
        let blame = |error: Error, scenario: usize| {
            if error.location().file.is_some() || error.location().line.is_some() {
                return error;
            }
            let key = error.location().key.clone().unwrap_or_default();
            let is_blamed = |axis: &&Axis| key.starts_with(&axis.key) || axis.key.starts_with(&key);
            match (self.axes.iter().rfind(is_blamed), self.scenarios.get(scenario)) {
                (Some(axis), _) => {
                    Error::invalid(format!("study.vary.{}", axis.title), error.message())
                }
                (None, Some((name, _))) => error.under(format!("study.scenarios.{name}")),
                (None, None) => error,
            }
        };
        let mut failure = None;
        let mut attempt = |scenario: usize, values: &[Value], is_numeric: bool| {
            match self.job(scenario, values) {
                Ok(job) => stock.add(&job)?,
                Err(error) if is_numeric && error.is_caused_by(Cause::Clash) => {
                    _ = failure.get_or_insert(error)
                }
                Err(error) => return Err(blame(error, scenario)),
            }
            Ok(())
        };
        (0..self.scenarios.len().max(1))
            .try_for_each(|scenario| attempt(scenario, &first, !self.axes.is_empty()))?;
        for (position, axis) in self.axes.iter().enumerate() {
            let is_list = matches!(axis.values, Values::List(_));
            for index in (if is_list { 1 } else { axis.len() - 1 })..axis.len() {
                let mut values = first.clone();
                values[position] = axis.value(index);
                attempt(0, &values, values[position].is_number())?;
            }
        }
        failure.filter(|_| stock.ids.is_empty()).map_or(Ok(stock), |error| Err(blame(error, 0)))
    }

    /// A case's scenario, and its value on each axis.
    fn case(&self, mut index: usize) -> (usize, Vec<Value>) {
        let mut values = vec![Value::Null; self.axes.len()];
        for (axis, value) in self.axes.iter().zip(&mut values).rev() {
            (*value, index) = (axis.value(index % axis.len()), index / axis.len());
        }
        (index, values)
    }

    fn job(&self, scenario: usize, values: &[Value]) -> Result<Job> {
        let of_scenario =
            self.scenarios.get(scenario).into_iter().flat_map(|(_, changes)| pairs(changes));
        self.base.job(of_scenario.chain(self.axes.iter().map(|axis| axis.key.as_str()).zip(values)))
    }

    fn label(&self, scenario: usize, values: &[Value]) -> String {
        let name = self.scenarios.get(scenario).map(|(name, _)| name.clone());
        Vec::from_iter(name.into_iter().chain(values.iter().map(words))).join(" ")
    }

    /// The cases that are valid jobs, of all or of `most` that are spread over every axis.
    pub fn sample(&self, most: usize) -> Vec<Product> {
        let count = self.cases();
        let spread = |step: usize| ((step as f64 * GOLDEN_RATIO).fract() * count as f64) as usize;
        let indices =
            (0..count.min(most)).map(|step| if count > most { spread(step) } else { step });
        let product = |index: usize| {
            let (scenario, values) = self.case(index);
            Some(Product::new(self.label(scenario, &values), self.job(scenario, &values).ok()?))
        };
        indices.filter_map(product).collect()
    }

    /// The designs of one stretch of cases in a row.
    fn designs(&self, stretch: usize) -> Vec<Result<Design>> {
        let prices = self.axes.last().filter(|axis| axis.len() > 2).and_then(|axis| {
            Some((axis, axis.key.strip_prefix("materials.")?.strip_suffix(".price")?))
        });
        let (first, mut prepared) = (stretch * CASES_IN_A_ROW, Prepared::default());
        let mut last: Option<Job> = None;
        let design = |index: usize| {
            let (scenario, values) = self.case(index);
            let Some((axis, id)) = prices else { return self.job(scenario, &values)?.design() };
            if index.is_multiple_of(axis.len()) {
                (prepared, last) = (Prepared::default(), None);
            }
            // Reading the spec again would take as long as the proof.
            let repriced = last.take().and_then(|job| job.with_price(id, values.last()?.as_f64()?));
            let job = repriced.map_or_else(|| self.job(scenario, &values), Ok)?;
            prepared.design(last.insert(job))
        };
        (first..self.cases().min(first + CASES_IN_A_ROW)).map(design).collect()
    }

    /// What enters and leaves the recipe since the case before, and where on a numeric axis.
    fn change(&self, index: usize, before: &[String], after: &[String]) -> Option<[Cell; 2]> {
        let run = self.sizes().next_back().unwrap_or(1);
        if index.is_multiple_of(run) || before == after || before.is_empty() || after.is_empty() {
            return None;
        }
        let entering =
            after.iter().filter(|id| !before.contains(id)).map(|id| format!("{id} enters"));
        let leaving =
            before.iter().filter(|id| !after.contains(id)).map(|id| format!("{id} leaves"));
        let text = Vec::from_iter(entering.chain(leaving)).join("; ");
        let ((_, earlier), (scenario, mut values)) = (self.case(index - 1), self.case(index));
        let ends =
            earlier.last().and_then(Value::as_f64).zip(values.last().and_then(Value::as_f64));
        let at = ends.and_then(|(mut same, mut changed)| {
            for _ in 0..BISECTIONS {
                let middle = (same + changed) / 2.0;
                *values.last_mut()? = json!(middle);
                let design = self.job(scenario, &values).and_then(|job| job.cheapest()).ok()?;
                *(if kind_of(Some(&design)) == before { &mut same } else { &mut changed }) = middle;
            }
            Some((same + changed) / 2.0)
        });
        Some([text.into(), number(at)])
    }

    fn row(&self, index: usize, design: Result<Design>, change: Option<[Cell; 2]>) -> StudyRow {
        let (scenario, values) = self.case(index);
        let name = self.scenarios.get(scenario).map(|(name, _)| name.clone());
        let cell = |value: &Value| value.as_f64().map_or_else(|| words(value).into(), Cell::from);
        let varied =
            Vec::from_iter(name.map(Cell::from).into_iter().chain(values.iter().map(cell)));
        let change = change.unwrap_or([Cell::Empty, Cell::Empty]);
        self.stock.row(self.label(scenario, &values), &varied, design, &change)
    }
}

/// The materials that a recipe uses.
fn kind_of(design: Option<&Design>) -> Vec<String> {
    design.iter().flat_map(|design| &design.recipe).map(|line| line.id.clone()).collect()
}

impl Plan for Sweep {
    fn outline(&self) -> Outline {
        let scenario = (!self.scenarios.is_empty()).then_some("scenario");
        let titles = scenario.into_iter().chain(self.axes.iter().map(|axis| axis.title.as_str()));
        let mut varied =
            Vec::from_iter(titles.map(|title| Column::plain(title).plotted(Role::Series)));
        let is_curve =
            self.axes.last().is_some_and(|axis| axis.len() > 1 && axis.value(0).is_number());
        if let Some(last) = varied.last_mut().filter(|_| is_curve) {
            last.role = Some(Role::X);
        }
        let roles = [(!is_curve).then_some(Role::Y), is_curve.then_some(Role::Y), None];
        let after = ["change", "change_at", "reason"].map(Column::plain);
        self.stock.outline("sweep", self.cases(), &[&varied, &self.stock.columns(roles), &after])
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let (mut last_kind, mut with_recipe, mut changes) = (Vec::new(), 0, 0);
        let mut cheapest: Option<(f64, String)> = None;
        let stretches = self.cases().div_ceil(CASES_IN_A_ROW);
        (0..stretches).step_by(STRETCHES_AT_ONCE).try_for_each(|first| {
            let batch =
                (first..stretches.min(first + STRETCHES_AT_ONCE)).into_par_iter().with_max_len(1);
            let designs: Vec<_> = batch.flat_map_iter(|stretch| self.designs(stretch)).collect();
            let (start, share) =
                (first * CASES_IN_A_ROW, designs.len() as f64 / self.cases() as f64);
            let mut kinds = vec![std::mem::take(&mut last_kind)];
            kinds.extend(designs.iter().map(|design| kind_of(design.as_ref().ok())));
            let row = |(offset, design): (usize, Result<Design>)| {
                let change = self.change(start + offset, &kinds[offset], &kinds[offset + 1]);
                (usize::from(change.is_some()), self.row(start + offset, design, change))
            };
            let (changed, rows): (Vec<usize>, Vec<StudyRow>) =
                designs.into_par_iter().enumerate().with_max_len(8).map(row).unzip();
            changes += changed.iter().sum::<usize>();
            last_kind.clone_from(&kinds[rows.len()]);
            for (row, cost) in rows.iter().filter_map(|row| Some((row, row.design.as_ref()?.cost?)))
            {
                with_recipe += 1;
                if cheapest.as_ref().is_none_or(|(least, _)| cost < *least) {
                    cheapest = Some((cost, row.label.clone()));
                }
            }
            sink(rows, share)
        })?;
        let (least_cost, cheapest_case) = cheapest.unzip();
        let figures = [
            Figure::plain("cases", self.cases()),
            Figure::plain("with_a_recipe", with_recipe),
            Figure::plain("changes_of_kind", changes),
            Figure::new("least_cost", least_cost, COST),
            Figure::plain("cheapest_case", cheapest_case),
        ];
        Ok(Findings::new(with_recipe > 0, figures))
    }
}
