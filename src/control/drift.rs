//! Finds changes that several mixes share, and what they have in common.
//!
//! Each result is taken relative to the mean of its mix at its works. A change of one mix, one
//! cement, one works or everything is then a step in those results alone. The step that explains
//! most is taken out, and the search repeats on what is left (binary segmentation). So a cement's
//! fall is not also put down to the works that use it, nor one mix's fall to its cement.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::cusum::{self, OF_MEAN};
use super::series::Series;
use super::signals::Direction;
use super::statistics::{short_term_std_dev, strengths};
use super::trim::{DAMPING, kg_per_mpa};
use crate::statistics::mean;

/// The square of a step's t at which it is believed. Chance gives about one in a thousand
/// registers' cements or works such a step.
const LEAST_EVIDENCE: f64 = 18.0;
/// What a change that ends again must explain beyond one that stays, for its second date.
const EVIDENCE_OF_AN_END: f64 = 10.0;
const FEWEST_RESULTS: usize = 4;
const MOST_STEPS: usize = 12;

/// What the mixes that drift together have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "kind", content = "name")]
#[non_exhaustive]
pub enum Shared {
    /// A cement, by its name.
    Cement(String),
    /// A works.
    Works(String),
    /// Nothing that the table records: all results moved, as with the weather or the press.
    Everything,
}

/// A change of strength that is shared.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// What the results that moved have in common.
    pub shared: Shared,
    /// Which way.
    pub direction: Direction,
    /// When the first sample of the new level was cast.
    #[schemars(with = "Option<String>")]
    pub start: Option<Date>,
    /// That sample's line.
    pub start_line: usize,
    /// When the last was, if the level has since gone back.
    #[schemars(with = "Option<String>")]
    pub end: Option<Date>,
    /// When the sample was cast at which a chart of all those results signalled it.
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    /// The change, in % of the strength.
    pub percent: f64,
    /// How many results show it.
    pub results: usize,
    /// The codes of their mixes.
    pub mixes: Vec<String>,
    /// For each of them, the kg/m³ of cement to add. Zero for a mix that still has a surplus, and
    /// empty unless it is a fall that goes on.
    pub corrections: Vec<f64>,
    /// The mixes as indices.
    #[serde(skip)]
    pub(super) members: Vec<usize>,
}

struct Point {
    mix: usize,
    /// Its mix at its works.
    cell: usize,
    line: usize,
    date: Option<Date>,
    /// The logarithm of its strength, less its cell's mean and the steps taken out so far.
    residual: f64,
}

/// Some consecutive results of one group, as a change of level.
#[derive(Clone)]
struct Step {
    within: Range<usize>,
    /// The least-squares change of the logarithm, and the sum of squares that it explains.
    size: f64,
    explained: f64,
}

struct Search {
    points: Vec<Point>,
    cell_sizes: Vec<f64>,
    /// For each cell, how many of its points the step that is being tried holds.
    inside: Vec<f64>,
    sigma: f64,
}

pub fn find(series: &[Series<'_>]) -> Vec<Drift> {
    let Some((mut search, groups)) = Search::new(series) else { return Vec::new() };
    let mut drifts = Vec::new();
    // Steps of single mixes are their own charts' business, and matter here only as rivals.
    for _ in 0..MOST_STEPS {
        let steps = groups
            .iter()
            .filter_map(|(shared, members)| Some((shared, members, search.best_step(members)?)));
        let mut steps = Vec::from_iter(steps);
        steps.sort_by(|a, b| b.2.explained.total_cmp(&a.2.explained));
        let Some((shared, members, step)) = steps.first() else { break };
        match shared {
            Some(shared) => {
                drifts.push(search.describe(shared, members, step, series));
                search.take_out(members, step);
            }
            None => {
                let of_mixes = steps.iter().take_while(|step| step.0.is_none());
                of_mixes.for_each(|(_, members, step)| search.take_out(members, step));
            }
        }
        search.centre();
    }
    drifts.sort_by_key(|drift| (drift.start, drift.start_line));
    drifts
}

/// The points of each cement, each works and everything, and of each mix, which has no name here.
type Groups = Vec<(Option<Shared>, Vec<usize>)>;

impl Search {
    fn new(series: &[Series<'_>]) -> Option<(Self, Groups)> {
        let trusted = series.iter().enumerate().flat_map(|(mix, own)| {
            own.entries.iter().filter(|entry| entry.is_trusted).map(move |entry| (mix, entry))
        });
        let mut entries = Vec::from_iter(trusted);
        entries.sort_by_key(|(_, entry)| (entry.date, entry.line));
        let mut cells = IndexSet::new();
        let mut named: [IndexMap<&str, Vec<usize>>; 2] = Default::default();
        let mut of_mixes = vec![Vec::new(); series.len()];
        let mut points = Vec::with_capacity(entries.len());
        for (index, &(mix, entry)) in entries.iter().enumerate() {
            let (cement, works) = (entry.sample.cement.as_deref(), entry.sample.works.as_deref());
            for (groups, name) in named.iter_mut().zip([cement, works]) {
                name.into_iter().for_each(|name| groups.entry(name).or_default().push(index));
            }
            of_mixes[mix].push(index);
            let cell = cells.insert_full((mix, works)).0;
            points.push(Point {
                mix,
                cell,
                line: entry.line,
                date: entry.date,
                residual: entry.strength.ln(),
            });
        }
        let mut search = Self {
            points,
            cell_sizes: vec![0.0; cells.len()],
            inside: vec![0.0; cells.len()],
            sigma: 0.0,
        };
        search.points.iter().for_each(|point| search.cell_sizes[point.cell] += 1.0);
        search.centre();
        let differences = of_mixes
            .iter()
            .flat_map(|own| own.array_windows())
            .map(|&[a, b]| (entries[a].1.strength / entries[b].1.strength).ln());
        let (squares, count) =
            differences.fold((0.0, 0.0), |(sum, count), each| (sum + each * each, count + 2.0));
        search.sigma = (squares / count).sqrt().max(0.01);

        let [cements, works] = named;
        let has_several_mixes = |members: &[usize]| {
            members.iter().any(|&each| entries[each].0 != entries[members[0]].0)
        };
        let is_part = |members: &[usize]| members.len() < entries.len();
        let cements = cements
            .into_iter()
            .filter(|(_, members)| has_several_mixes(members) && is_part(members));
        let works = works.into_iter().filter(|(_, members)| is_part(members));
        let everything =
            Some(Vec::from_iter(0..entries.len())).filter(|all| has_several_mixes(all));
        let mut groups: Groups = of_mixes.into_iter().map(|members| (None, members)).collect();
        groups.extend(
            cements.map(|(name, members)| (Some(Shared::Cement(name.to_owned())), members)),
        );
        groups.extend(works.map(|(name, members)| (Some(Shared::Works(name.to_owned())), members)));
        groups.extend(everything.map(|all| (Some(Shared::Everything), all)));
        groups.last().is_some_and(|group| group.0.is_some()).then_some((search, groups))
    }

    fn centre(&mut self) {
        let mut sums = vec![0.0; self.cell_sizes.len()];
        self.points.iter().for_each(|point| sums[point.cell] += point.residual);
        self.points
            .iter_mut()
            .for_each(|point| point.residual -= sums[point.cell] / self.cell_sizes[point.cell]);
    }

    /// The step that stays to the end, or the stretch, that explains most, if it explains enough.
    fn best_step(&mut self, members: &[usize]) -> Option<Step> {
        let variance = self.sigma * self.sigma;
        let mut best = self.best_start(members, members.len())?;
        for sign in [1.0, -1.0] {
            // The largest sum of a stretch beyond an allowance (Kadane's method) proposes its end.
            let (mut sum, mut most, mut end) = (0.0, 0.0, 0);
            for (place, &member) in members.iter().enumerate() {
                sum = f64::max(sum + sign * self.points[member].residual - 0.25 * self.sigma, 0.0);
                (most, end) = if sum > most { (sum, place + 1) } else { (most, end) };
            }
            if let Some(mut stretch) = self.best_start(members, end).filter(|_| end < members.len())
            {
                stretch.explained -= EVIDENCE_OF_AN_END * variance;
                best = if stretch.explained > best.explained { stretch } else { best };
            }
        }
        (best.explained > LEAST_EVIDENCE * variance).then_some(best)
    }

    /// Of the steps that end before `end`, the one that explains most. The cells' means are fitted
    /// with it, so a cell with a of its n points inside gives it the weight a (1 − a/n).
    fn best_start(&mut self, members: &[usize], end: usize) -> Option<Step> {
        let (mut sum, mut weight, mut best) = (0.0, 0.0, None::<Step>);
        for start in (FEWEST_RESULTS..end).rev() {
            let point = &self.points[members[start]];
            sum += point.residual;
            weight += 1.0 - (2.0 * self.inside[point.cell] + 1.0) / self.cell_sizes[point.cell];
            self.inside[point.cell] += 1.0;
            let explained = sum * sum / weight;
            if end - start >= FEWEST_RESULTS
                && weight > 1.0
                && best.as_ref().is_none_or(|best| explained > best.explained)
            {
                best = Some(Step { within: start..end, size: sum / weight, explained });
            }
        }
        members[..end].iter().for_each(|&member| self.inside[self.points[member].cell] = 0.0);
        best
    }

    fn take_out(&mut self, members: &[usize], step: &Step) {
        members[step.within.clone()]
            .iter()
            .for_each(|&member| self.points[member].residual -= step.size);
    }

    fn describe(
        &self,
        shared: &Shared,
        members: &[usize],
        step: &Step,
        series: &[Series<'_>],
    ) -> Drift {
        let point = |place: usize| &self.points[members[place]];
        let values = Vec::from_iter(members.iter().map(|&member| self.points[member].residual));
        let sigma = short_term_std_dev(&values).unwrap_or(self.sigma);
        let alarms = cusum::chart(&values, OF_MEAN, |_| sigma).alarms.into_iter();
        let mut alarms = alarms.filter(|alarm| {
            step.within.contains(&alarm.fired) && (alarm.after - alarm.before) * step.size > 0.0
        });
        let mut mixes = Vec::from_iter(step.within.clone().map(|place| point(place).mix));
        mixes.sort_unstable();
        mixes.dedup();
        let correction = |&mix: &usize| {
            let level = mean(strengths(&series[mix].trusted()));
            (DAMPING * -step.size.exp_m1() * level * kg_per_mpa(series[mix].recipe, level)).round()
        };
        let goes_on = step.size < 0.0 && step.within.end == members.len();
        Drift {
            shared: shared.clone(),
            direction: Direction::of(step.size),
            start: point(step.within.start).date,
            start_line: point(step.within.start).line,
            end: point(step.within.end - 1).date.filter(|_| step.within.end < members.len()),
            date: alarms.next().and_then(|alarm| point(alarm.fired).date),
            percent: 100.0 * step.size.exp_m1(),
            results: step.within.len(),
            mixes: mixes.iter().map(|&mix| series[mix].code.clone()).collect(),
            corrections: mixes.iter().filter(|_| goes_on).map(correction).collect(),
            members: mixes,
        }
    }
}
