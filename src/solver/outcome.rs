//! What the solver is told, and what it answers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::error::{Result, ensure};

/// How closely to prove an optimum, and how much work to spend on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The search ends when nothing can be cheaper by this share of the cost. Default 1e-4.
    pub gap: f64,
    /// The most nodes to search in one problem. Default two million.
    pub node_limit: u64,
    /// The most time to search one problem. None by default, so that results repeat exactly.
    pub time_limit: Option<Duration>,
    /// When every search stops, however many problems share these settings. None by default.
    pub deadline: Option<Instant>,
    /// Once this is set from any thread, the search stops as if out of budget.
    pub cancel: Option<Arc<AtomicBool>>,
    /// Whether any solution will do, so that only a search without one ends in a proof.
    pub(crate) stops_at_first: bool,
    /// Whether there is likely no solution, so that local searches are mostly wasted.
    pub(crate) expects_none: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gap: 1e-4,
            node_limit: 2_000_000,
            time_limit: None,
            deadline: None,
            cancel: None,
            stops_at_first: false,
            expects_none: false,
        }
    }
}

impl Settings {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// When a search that starts now must stop.
    pub(super) fn stop_at(&self) -> Option<Instant> {
        let own = self.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        own.into_iter().chain(self.deadline).min()
    }

    /// Checks that the settings make sense, as every solve does.
    ///
    /// # Errors
    /// The gap is not between 1e-8 and 0.5, or the node limit is zero.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            (1e-8..=0.5).contains(&self.gap),
            "gap",
            "expected 1e-8 to 0.5, found {}",
            self.gap
        );
        ensure!(self.node_limit > 0, "node_limit", "expected at least 1");
        Ok(())
    }
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A solution, and a proof that none is cheaper by more than the gap.
    Optimal,
    /// A solution that is not proven cheapest.
    Feasible,
    /// A proof that there is no solution.
    Infeasible,
    /// No solution was found, and none was ruled out.
    Unknown,
}

impl Status {
    pub(crate) fn new(found: bool, proven: bool) -> Self {
        match (found, proven) {
            (true, true) => Self::Optimal,
            (true, false) => Self::Feasible,
            (false, true) => Self::Infeasible,
            (false, false) => Self::Unknown,
        }
    }

    pub(crate) fn is_proven(self) -> bool {
        matches!(self, Self::Optimal | Self::Infeasible)
    }
}

/// What every solution x of a problem costs at least: `cost` + `slopes[i]` × x[i], for any one i.
pub(crate) struct Floor {
    pub cost: f64,
    pub slopes: Vec<f64>,
    /// No solution has more of a variable.
    pub most: Vec<f64>,
}

/// Where a norm is least. See [`least_norm`](super::least_norm).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// The norm at `x`.
    pub value: f64,
    /// A point within the bounds and the rows.
    pub x: Vec<f64>,
}

/// The answer to a [`Problem`](super::Problem).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// How the search ended.
    pub status: Status,
    /// The objective at `x`.
    pub objective: Option<f64>,
    /// No solution has a lower objective. None stands for +∞ alone: the problem is infeasible.
    pub bound: Option<f64>,
    /// The best solution found. It breaks no bound, row, norm or network by more than 1e-6.
    pub x: Option<Vec<f64>>,
    /// How many nodes were searched.
    pub nodes: u64,
}

impl Outcome {
    pub(super) fn new(best: Option<(Vec<f64>, f64)>, bound: f64, proven: bool, nodes: u64) -> Self {
        let (x, objective) = best.unzip();
        // Every variable is bounded, so a search that has begun has a bound above −∞.
        let bound = (bound != f64::INFINITY).then_some(bound.max(f64::MIN));
        Self { status: Status::new(x.is_some(), proven), objective, bound, x, nodes }
    }

    /// Becomes the outcome of the least of two problems. Returns whether `other` has the solution.
    pub(super) fn absorb(&mut self, other: Self) -> bool {
        let is_cheaper =
            other.objective.is_some_and(|cost| self.objective.is_none_or(|own| cost < own));
        if is_cheaper {
            (self.x, self.objective) = (other.x, other.objective);
        }
        self.bound = self.bound.into_iter().chain(other.bound).reduce(f64::min);
        self.status =
            Status::new(self.x.is_some(), self.status.is_proven() && other.status.is_proven());
        self.nodes += other.nodes;
        is_cheaper
    }
}
