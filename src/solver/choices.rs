//! The discrete choices: a variable that is zero or above its `least`, and groups.

use fearless_simd::prelude::*;

use super::lp::Lp;
use super::problem::{Group, Problem};
use super::space::Space;

/// A variable smaller than this share of its bounds is zero.
const NEGLIGIBLE: f64 = 1e-10;
const NEVER_NEGLIGIBLE: f64 = 3e-7;

#[derive(Clone, Copy)]
pub struct Choices<'a> {
    pub problem: &'a Problem,
    pub space: &'a Space<'a>,
    /// Whether the problem has any.
    pub exist: bool,
}

impl<'a> Choices<'a> {
    pub fn new(problem: &'a Problem, space: &'a Space<'a>) -> Self {
        let has_least = problem.variables.iter().any(|variable| variable.least.is_some());
        Self { problem, space, exist: has_least || !problem.groups.is_empty() }
    }

    /// Writes the x of a point, with values that only rounding keeps from zero or `least` put there.
    pub fn restore(self, point: &[f64], x: &mut [f64]) {
        self.space.restore(point, x);
        for ((value, variable), (low, high)) in
            x.iter_mut().zip(&self.problem.variables).zip(self.space.bounds)
        {
            // Where the rows leave a variable no room at all, what it shows is the others' rounding.
            let negligible = match low.abs().max(high.abs()) {
                reach if reach <= NEVER_NEGLIGIBLE => {
                    (NEGLIGIBLE * (variable.max - variable.min)).min(NEVER_NEGLIGIBLE)
                }
                reach => (NEGLIGIBLE * reach).min(NEVER_NEGLIGIBLE),
            };
            if value.abs() <= negligible && variable.min <= 0.0 && variable.max >= 0.0 {
                *value = 0.0;
            } else if let Some(least) = variable.least.filter(|least| *value >= least - negligible)
            {
                *value = value.max(least);
            }
        }
    }

    /// The variable to branch on if the vertex `x` breaks a group or a `least`, and what its two
    /// sides are sure to add to the cost, on average. `counted` marks the variables that the node has
    /// already put in use.
    pub fn broken<S: Simd>(
        self,
        lp: &Lp<'_, S>,
        x: &[f64],
        counted: &[bool],
    ) -> Option<(usize, f64)> {
        let penalty =
            |variable: usize, target: f64| lp.penalty(self.space.variable_rows[variable], target);
        let crowded = self.crowded(x).filter_map(|group| {
            let open =
                group.variables.iter().copied().filter(|&index| x[index] != 0.0 && !counted[index]);
            let largest = open.clone().max_by(|&a, &b| x[a].abs().total_cmp(&x[b].abs()))?;
            let others = open.filter(|&index| index != largest).map(|index| penalty(index, 0.0));
            Some((largest, [penalty(largest, 0.0), others.reduce(f64::min).unwrap_or(0.0)]))
        });
        let short = self
            .short(x)
            .map(|(index, least)| (index, [penalty(index, 0.0), penalty(index, least)]));
        let gains = crowded.chain(short).map(|(index, [out, used])| (index, (out + used) / 2.0));
        gains.max_by(|(_, one), (_, other)| one.total_cmp(other))
    }

    /// The decision that is nearest to an `x` that breaks a group or a `least`: a variable, and
    /// whether to use it.
    pub fn rounding(self, x: &[f64], counted: &[bool]) -> Option<(usize, bool)> {
        let crowded = self.crowded(x).flat_map(|group| group.variables.iter().copied());
        let in_use = crowded.filter(|&index| x[index] != 0.0 && !counted[index]);
        let smallest = in_use.min_by(|&a, &b| x[a].abs().total_cmp(&x[b].abs()));
        let nearest = |(index, least): (usize, f64)| (index, x[index] > least / 2.0);
        smallest.map(|index| (index, false)).or_else(|| self.short(x).next().map(nearest))
    }

    pub fn crowded(self, x: &[f64]) -> impl Iterator<Item = &'a Group> {
        self.problem.groups.iter().filter(|group| {
            group.variables.iter().filter(|&&index| x[index] != 0.0).count() > group.at_most
        })
    }

    /// The variables that are between zero and their `least`, each with that.
    fn short(self, x: &[f64]) -> impl Iterator<Item = (usize, f64)> {
        self.problem.variables.iter().zip(x).enumerate().filter_map(
            |(index, (variable, &value))| {
                Some((index, variable.least.filter(|&least| value != 0.0 && value < least)?))
            },
        )
    }

    /// Holds a variable at zero, or at its `least` or more.
    pub fn restrict<S: Simd>(self, lp: &mut Lp<'_, S>, variable: usize, used: bool) {
        let least = self.problem.variables[variable].least.unwrap_or(f64::NEG_INFINITY);
        let (low, high) = if used { (least, f64::INFINITY) } else { (0.0, 0.0) };
        lp.narrow(self.space.variable_rows[variable], low, high);
    }

    /// Sets a variable to zero, or puts it in use. Returns false if a group has no room for it.
    pub fn decide<S: Simd>(
        self,
        lp: &mut Lp<'_, S>,
        counted: &mut [bool],
        variable: usize,
        used: bool,
    ) -> bool {
        self.restrict(lp, variable, used);
        if !used {
            return true;
        }
        counted[variable] = true;
        for group in self.problem.groups.iter().filter(|group| group.variables.contains(&variable))
        {
            let in_use = group.variables.iter().filter(|&&index| counted[index]).count();
            if in_use > group.at_most {
                return false;
            }
            if in_use == group.at_most {
                for &index in group.variables.iter().filter(|&&index| !counted[index]) {
                    self.restrict(lp, index, false);
                }
            }
        }
        true
    }

    /// Takes each decision that the range of a variable leaves no choice in. Returns false if they
    /// clash.
    pub fn propagate<S: Simd>(self, lp: &mut Lp<'_, S>, counted: &mut [bool]) -> bool {
        for (index, variable) in self.problem.variables.iter().enumerate() {
            let (low, high) = lp.range(self.space.variable_rows[index]);
            let is_used = low > NEVER_NEGLIGIBLE;
            let is_short =
                variable.least.is_some_and(|least| NEVER_NEGLIGIBLE < high && high < least);
            if !counted[index] && (is_used || is_short) && !self.decide(lp, counted, index, is_used)
            {
                return false;
            }
        }
        true
    }
}
