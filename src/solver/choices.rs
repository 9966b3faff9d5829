//! The discrete choices: a variable that is zero or above its `least`, and groups.

use fearless_simd::prelude::*;

use super::lp::Lp;
use super::problem::Problem;
use super::space::Space;
use crate::lanes::Lanes;

/// Which variables a node has counted against their groups, as 1 or 0.
pub struct Choices<S: Simd> {
    pub counted: Lanes<S>,
}

/// A variable smaller than this share of its bounds is zero.
const NEGLIGIBLE: f64 = 1e-10;
const NEVER_NEGLIGIBLE: f64 = 3e-7;

impl<S: Simd> Choices<S> {
    /// A variable to decide, if `x` breaks a `least` or a group.
    pub fn broken(&self, problem: &Problem, x: &[f64]) -> Option<usize> {
        let crowded = problem.groups.iter().filter(|group| {
            group.variables.iter().filter(|&&index| x[index] != 0.0).count() > group.at_most
        });
        let undecided =
            crowded.flat_map(|group| &group.variables).filter(|&&index| self.counted[index] == 0.0);
        let largest = undecided.max_by(|&&a, &&b| x[a].abs().total_cmp(&x[b].abs()));
        largest.copied().or_else(|| {
            problem.variables.iter().zip(x).position(|(variable, &value)| {
                value != 0.0 && variable.least.is_some_and(|least| value < least)
            })
        })
    }

    /// Sets a variable to zero, or puts it in use. Returns false if a group has no room for it.
    #[inline(always)]
    pub fn decide(
        &mut self,
        problem: &Problem,
        space: &Space,
        lp: &mut Lp<S>,
        variable: usize,
        used: bool,
    ) -> bool {
        if !used {
            lp.rows.narrow(space.variable_rows[variable], 0.0, 0.0);
            return true;
        }
        if let Some(least) = problem.variables[variable].least {
            lp.rows.narrow(space.variable_rows[variable], least, f64::INFINITY);
        }
        self.counted[variable] = 1.0;
        for group in problem.groups.iter().filter(|group| group.variables.contains(&variable)) {
            let counted =
                group.variables.iter().filter(|&&index| self.counted[index] != 0.0).count();
            if counted > group.at_most {
                return false;
            }
            if counted == group.at_most {
                for &index in group.variables.iter().filter(|&&index| self.counted[index] == 0.0) {
                    lp.rows.narrow(space.variable_rows[index], 0.0, 0.0);
                }
            }
        }
        true
    }
}

/// Writes the x of a point, with values that only rounding keeps from zero or `least` put there.
pub fn restore(problem: &Problem, space: &Space, point: &[f64], x: &mut [f64]) {
    space.restore(point, x);
    for ((value, variable), (low, high)) in x.iter_mut().zip(&problem.variables).zip(&space.bounds)
    {
        let negligible = (NEGLIGIBLE * low.abs().max(high.abs())).min(NEVER_NEGLIGIBLE);
        if value.abs() <= negligible && variable.min <= 0.0 && variable.max >= 0.0 {
            *value = 0.0;
        } else if let Some(least) = variable.least.filter(|least| *value >= least - negligible) {
            *value = value.max(least);
        }
    }
}
