//! Steps in the level of values that come in order, each from one of several series.
//!
//! A group is some of the points. The step in one group that explains most is taken out, and the search
//! repeats on what is left (binary segmentation), so that one change is put down to one cause. Each
//! series' own mean is fitted with the step, and so is one slope on a covariate.

use std::ops::Range;

/// The square of a step's t at which chance alone gives it to about one group in 200. Each further
/// group raises that, by Bonferroni's rule.
const LEAST_EVIDENCE: f64 = 14.0;
/// What a change that ends again must explain beyond one that stays, for its second date.
const EVIDENCE_OF_AN_END: f64 = 10.0;
/// One odd value is no level.
const FEWEST_POINTS: usize = 4;
const MOST_ROUNDS: usize = 12;
/// A point further off than this many deviations counts as one that is just so far off.
const REACH: f64 = 3.5;

#[derive(Clone, Copy)]
pub struct Point {
    pub series: usize,
    pub value: f64,
    /// Something that may explain the value without a step.
    pub covariate: f64,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub group: usize,
    /// The places among the group's points that have the new level.
    pub within: Range<usize>,
    pub size: f64,
    /// The sum of squares that it explains.
    explained: f64,
}

/// The likeliest start, among `starts`, of a level that lasts to the end of `points`.
pub fn likeliest_start(values: &[f64], starts: Range<usize>) -> Option<usize> {
    let points = values.iter().map(|&value| Point { series: 0, value, covariate: 0.0 });
    let members = Vec::from_iter(0..values.len());
    StepSearch::new(points.collect(), 0.0)
        .best_start(0, &members, starts, values.len())
        .map(|step| step.within.start)
}

/// The steps that are beyond chance, each with the points as they stood before it was taken out.
/// A group lists its points in order. Of two that explain as much, the earlier group has the step.
/// `slope_deviation` is the prior of the slope on the covariate, about zero.
pub fn find_steps(
    points: Vec<Point>,
    groups: &[Vec<usize>],
    slope_deviation: f64,
    mut found: impl FnMut(&Step, &[Point]),
) {
    let mut search = StepSearch::new(points, slope_deviation);
    search.limit_wild_points();
    let least = (LEAST_EVIDENCE + 2.0 * (groups.len() as f64).ln()) * search.variance;
    for _ in 0..MOST_ROUNDS {
        let steps = groups
            .iter()
            .enumerate()
            .filter_map(|(group, members)| search.best_step(group, members));
        let mut steps = Vec::from_iter(steps.filter(|step| step.explained > least));
        steps.sort_by(|a, b| b.explained.total_cmp(&a.explained));
        if steps.is_empty() {
            break;
        }
        // The best steps are taken together for as long as they have no series in common.
        let mut is_taken = vec![false; search.sizes.len()];
        for step in steps {
            let members = &groups[step.group];
            if members.iter().any(|&member| is_taken[search.points[member].series]) {
                break;
            }
            found(&step, &search.points);
            members.iter().for_each(|&member| is_taken[search.points[member].series] = true);
            members[step.within]
                .iter()
                .for_each(|&member| search.points[member].value -= step.size);
        }
        search.refit();
    }
}

struct StepSearch {
    /// Less their series' means, and what the covariate explains.
    points: Vec<Point>,
    sizes: Vec<f64>,
    /// For each series, how many of its points the step that is being tried holds.
    inside: Vec<f64>,
    /// From the differences of consecutive values, which a step hardly enters.
    variance: f64,
    /// The slope so far, the weight of its prior, and that plus the covariate's sum of squares.
    slope: f64,
    ridge: f64,
    leverage: f64,
}

impl StepSearch {
    fn new(points: Vec<Point>, slope_deviation: f64) -> Self {
        let count = points.iter().map(|point| point.series + 1).max().unwrap_or(0);
        let (mut sizes, mut last) = (vec![0.0; count], vec![None; count]);
        points.iter().for_each(|point| sizes[point.series] += 1.0);
        let differences = points
            .iter()
            .filter_map(|point| Some(point.value - last[point.series].replace(point.value)?));
        let differences = Vec::from_iter(differences.map(f64::abs));
        // The median difference of two normal values is 0.954 deviations.
        let most = REACH * 2_f64.sqrt() * super::median(differences.iter().copied()) / 0.954;
        let squares = differences.iter().map(|difference| difference.min(most).powi(2) / 2.0);
        let variance = super::mean(squares).max(1e-4);
        let ridge = variance / slope_deviation.powi(2).max(1e-30);
        let mut search = Self {
            points,
            inside: vec![0.0; count],
            sizes,
            variance,
            slope: 0.0,
            ridge,
            leverage: ridge,
        };
        search.refit();
        search
    }

    /// Takes the series' means and the covariate's part out again.
    fn refit(&mut self) {
        let mut sums = vec![[0.0; 2]; self.sizes.len()];
        for point in &self.points {
            sums[point.series] =
                [sums[point.series][0] + point.value, sums[point.series][1] + point.covariate];
        }
        let (mut squares, mut products) = (0.0, 0.0);
        for point in &mut self.points {
            point.value -= sums[point.series][0] / self.sizes[point.series];
            point.covariate -= sums[point.series][1] / self.sizes[point.series];
            (squares, products) =
                (squares + point.covariate.powi(2), products + point.covariate * point.value);
        }
        self.leverage = squares + self.ridge;
        let change = (products - self.ridge * self.slope) / self.leverage;
        self.points.iter_mut().for_each(|point| point.value -= change * point.covariate);
        self.slope += change;
    }

    /// Against the median of its neighbours in its series, so that a true step is not limited.
    fn limit_wild_points(&mut self) {
        let mut by_series = Vec::from_iter(0..self.points.len());
        by_series.sort_by_key(|&index| self.points[index].series);
        let (before, reach) = (self.points.clone(), REACH * self.variance.sqrt());
        for series in by_series.chunk_by(|&a, &b| before[a].series == before[b].series) {
            for (place, &index) in
                series.iter().enumerate().filter(|&(_, &index)| before[index].value.abs() > reach)
            {
                let near = &series[place.saturating_sub(3)..(place + 4).min(series.len())];
                let usual = super::median(near.iter().map(|&each| before[each].value));
                self.points[index].value = before[index].value.clamp(usual - reach, usual + reach);
            }
        }
        self.refit();
    }

    /// The step that stays to the end, or the stretch, that explains most.
    fn best_step(&mut self, group: usize, members: &[usize]) -> Option<Step> {
        let starts = |end: usize| FEWEST_POINTS..(end + 1).saturating_sub(FEWEST_POINTS);
        let mut best = self.best_start(group, members, starts(members.len()), members.len())?;
        for sign in [1.0, -1.0] {
            // The largest sum of a stretch beyond an allowance (Kadane's method) proposes its end.
            let (mut sum, mut most, mut end, allowance) =
                (0.0, 0.0, 0, 0.25 * self.variance.sqrt());
            for (place, &member) in members.iter().enumerate() {
                sum = f64::max(sum + sign * self.points[member].value - allowance, 0.0);
                (most, end) = if sum > most { (sum, place + 1) } else { (most, end) };
            }
            if let Some(mut stretch) = self
                .best_start(group, members, starts(end), end)
                .filter(|_| end + FEWEST_POINTS <= members.len())
            {
                stretch.explained -= EVIDENCE_OF_AN_END * self.variance;
                best = if stretch.explained > best.explained { stretch } else { best };
            }
        }
        Some(best)
    }

    /// Of the steps that end before `end`, the one that explains most. A series with a of its n points
    /// inside gives it the weight a (1 − a/n), less what the covariate could explain as well.
    fn best_start(
        &mut self,
        group: usize,
        members: &[usize],
        starts: Range<usize>,
        end: usize,
    ) -> Option<Step> {
        let (mut sum, mut spread, mut overlap, mut best) = (0.0, 0.0, 0.0, None::<Step>);
        for start in (starts.start..end).rev() {
            let point = &self.points[members[start]];
            (sum, overlap) = (sum + point.value, overlap + point.covariate);
            spread += 1.0 - (2.0 * self.inside[point.series] + 1.0) / self.sizes[point.series];
            self.inside[point.series] += 1.0;
            let weight = spread - overlap * overlap / self.leverage;
            let explained = sum * sum / weight;
            if starts.contains(&start)
                && weight > 0.5
                && best.as_ref().is_none_or(|best| explained > best.explained)
            {
                best = Some(Step { group, within: start..end, size: sum / weight, explained });
            }
        }
        members[..end].iter().for_each(|&member| self.inside[self.points[member].series] = 0.0);
        best
    }
}
