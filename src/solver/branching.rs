//! Spatial branch and bound on one problem.

use std::time::Instant;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::frontier::Frontier;
use super::incumbent::Incumbent;
use super::layout::Feature;
use super::local::LocalSearch;
use super::node::{Node, Split};
use super::outcome::{Outcome, Settings};
use super::presolve::presolve;
use super::problem::Problem;
use super::simplex::Empty;
use super::space::Space;
use super::tightening::Tightening;
use crate::lanes::Arena;

/// The arena may take this much memory before the search stops as if out of budget.
const MOST_BYTES: usize = 1 << 30;
/// A node gets another round if the last left less than this share of its room below the cut-off.
const WORTH_REPEATING: f64 = 0.65;
const MOST_ROUNDS: usize = 45;
/// Where the features cause less than this share of a shortfall, the rest is the curvature of a
/// doubt or a norm. No split of a feature can help with that, so cuts must do it all.
const MOSTLY_CONVEX: f64 = 0.02;
const CONVEX_ROUNDS_BEFORE_A_CHOICE: usize = 6;
const MOST_CONVEX_ROUNDS: usize = 2000;
/// Local searches that fail make the next wait longer, up to so many rounds.
const LONGEST_WAIT: usize = 3;
const LONGEST_IDLE: usize = 12;
const IDLE_IF_NONE_IS_EXPECTED: usize = 7;
/// A broken choice is split before any feature if that is sure to gain this share of the room.
const WORTH_CHOOSING: f64 = 0.005;
/// A feature is split this share of the way from its middle to the cheapest point.
const TOWARD_THE_POINT: f64 = 0.2;
/// What the blame of a feature that no neuron weighs counts for in choosing a split.
const FLAT_BLAME: f64 = 1e-3;

pub struct BranchAndBound<'a, S: Simd> {
    arena: Arena<'a, S>,
    node: Node<'a, S>,
    pub incumbent: Incumbent<'a>,
    local: LocalSearch<'a, S>,
    /// How many rounds have gone by since the last local search, and how many in a row have failed.
    idle: usize,
    failures: usize,
    expects_none: bool,
}

impl<'a, S: Simd> BranchAndBound<'a, S> {
    /// Sets up the root and searches locally from it, for a point that costs less than `cutoff`.
    /// Gives nothing if the rows alone rule that out.
    #[simd]
    pub fn start(
        arena: Arena<'a, S>,
        problem: &'a Problem,
        settings: &Settings,
        cutoff: f64,
    ) -> crate::error::Result<Option<Self>> {
        let space = Space::new(arena, problem, &presolve(arena, problem));
        let choices = Choices::new(problem, arena.bump.alloc(space));
        let Some(mut node) = Node::root(arena, choices, cutoff)? else { return Ok(None) };
        if node.relax(cutoff).is_err() {
            return Ok(None);
        }
        let (mut incumbent, mut local) =
            (Incumbent::new(arena, choices, settings.gap, cutoff), LocalSearch::new(arena, &node));
        let expects_none = settings.expects_none;
        if !node.nonlinear.are_met() && !expects_none {
            local.run(&mut node, &mut incumbent);
        }
        Ok(Some(Self { arena, node, incumbent, local, idle: 0, failures: 0, expects_none }))
    }

    /// Searches until nothing can cost less than the incumbent's cut-off, or the budget is spent.
    pub fn finish(&mut self, settings: &Settings, deadline: Option<Instant>) -> Outcome {
        let is_content =
            |incumbent: &Incumbent<'_>| settings.stops_at_first && incumbent.cost.is_finite();
        if is_content(&self.incumbent) {
            return self.outcome(self.node.lp.least_cost(), 0);
        }
        let mut frontier = Frontier::new(self.arena);
        let mut tightening =
            Tightening::new(self.arena, &self.node.lp, self.node.nonlinear.features.list.len());
        // The least bound of any node that is neither closed nor in the frontier.
        let (mut stranded, mut nodes) = (f64::INFINITY, 0);
        let mut side = None;
        let must_stop = || {
            settings.is_cancelled() || deadline.is_some_and(|deadline| Instant::now() >= deadline)
        };
        loop {
            nodes += 1;
            let is_open = side.take().is_none_or(|(split, upper)| {
                self.node.descend(self.incumbent.choices, split, upper)
            });
            if is_open && let Ok(split) = self.bound_node(&mut tightening, &must_stop) {
                self.node.bound = self.node.bound.max(self.node.lp.least_cost());
                match split {
                    Some((split, upper)) => {
                        frontier.push(&self.node, (split, !upper));
                        side = Some((split, upper));
                    }
                    None => stranded = stranded.min(self.node.bound),
                }
            }
            let spent = nodes >= settings.node_limit
                || is_content(&self.incumbent)
                || self.arena.bump.allocated_bytes() > MOST_BYTES
                || must_stop();
            if spent {
                break;
            }
            // A child whose bound is still the best keeps its parent's tableau.
            if self.node.bound > frontier.best_bound()
                && let Some(side) = side.take()
            {
                frontier.push(&self.node, side);
            }
            side = side.or_else(|| frontier.pop(&mut self.node, self.incumbent.cutoff));
            if side.is_none() {
                break;
            }
        }
        self.outcome(stranded.min(frontier.best_bound()), nodes)
    }

    /// `open` is the least bound of what has not been searched.
    fn outcome(&self, open: f64, nodes: u64) -> Outcome {
        let Incumbent { ref x, cost, cutoff, .. } = self.incumbent;
        Outcome::new(
            cost.is_finite().then(|| (x.to_vec(), cost)),
            open.min(cutoff),
            open >= cutoff,
            nodes,
        )
    }

    /// Tightens and cuts the node for as long as that pays. Then gives a split and the side that
    /// holds the cheapest point, or nothing if the node cannot be split.
    #[inline(always)]
    fn bound_node(
        &mut self,
        tightening: &mut Tightening<'a, S>,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Option<(Split, bool)>, Empty> {
        self.node.relax(self.incumbent.cutoff)?;
        let (is_root, nonlinear) = (self.node.bound == f64::NEG_INFINITY, &self.node.nonlinear);
        if is_root && !nonlinear.are_met() && nonlinear.features.are_divisors_narrow() {
            // Even on the bounds alone, cuts leave the first tightening less to do.
            self.node.cut(self.incumbent.cutoff)?;
        }
        let mut round = 0;
        loop {
            round += 1;
            if self.node.nonlinear.are_met() {
                return self.close_feasible();
            }
            if self.is_time_to_search() {
                self.search_locally()?;
            }
            if !self.node.nonlinear.are_networks_met() {
                self.node.tighten(tightening);
            }
            let (room, choices) = (self.node.lp.room(), self.incumbent.choices);
            if choices.exist && !choices.propagate(&mut self.node.lp, self.node.counted) {
                return Err(Empty);
            }
            let is_deep = self.node.cut(self.incumbent.cutoff)?;
            let is_convex = self.node.assign_blame() <= MOSTLY_CONVEX;
            let is_gaining = is_deep && (!is_convex || round < CONVEX_ROUNDS_BEFORE_A_CHOICE)
                || self.node.lp.room() < WORTH_REPEATING * room;
            if self.node.nonlinear.are_met() || is_gaining && round < MOST_ROUNDS {
                continue;
            }
            let split = self.broken_choice(WORTH_CHOOSING * self.node.lp.room());
            let split = split.or_else(|| if is_convex { None } else { self.most_blamed_feature() });
            let split = split.or_else(|| self.broken_choice(f64::NEG_INFINITY));
            if split.is_some()
                || !(is_deep || is_convex)
                || round >= MOST_CONVEX_ROUNDS
                || must_stop()
            {
                return Ok(split);
            }
            // Where the cost is flat, cuts that replace each other can go round in a circle.
            self.node.lp.allow_more_cuts();
        }
    }

    /// A promising vertex is searched from, and now and then any other.
    #[inline(always)]
    fn is_time_to_search(&mut self) -> bool {
        self.idle += 1;
        if self.expects_none {
            return self.idle >= IDLE_IF_NONE_IS_EXPECTED;
        }
        let is_due = self.idle > (self.failures / 2).min(LONGEST_WAIT);
        is_due && (self.idle >= LONGEST_IDLE || self.local.is_promising(&self.node))
    }

    /// The node's cheapest point meets every constraint, so only a discrete choice can stand against it.
    fn close_feasible(&mut self) -> Result<Option<(Split, bool)>, Empty> {
        if let Some(split) = self.broken_choice(f64::NEG_INFINITY) {
            return Ok(Some(split));
        }
        self.incumbent.read(&self.node.lp);
        if !self.incumbent.offer() {
            self.search_locally()?;
        }
        self.node.relax(self.incumbent.cutoff)?;
        Ok(None)
    }

    fn search_locally(&mut self) -> Result<(), Empty> {
        let is_better = self.local.run(&mut self.node, &mut self.incumbent);
        (self.idle, self.failures) = (0, if is_better { 0 } else { self.failures + 1 });
        if self.local.has_moved() { self.node.relax(self.incumbent.cutoff) } else { Ok(()) }
    }

    /// A split on the choice that the vertex breaks, unless it is sure of less than `least_gain`.
    fn broken_choice(&mut self, least_gain: f64) -> Option<(Split, bool)> {
        if !self.incumbent.choices.exist {
            return None;
        }
        self.incumbent.read(&self.node.lp);
        let (variable, gain) = self.incumbent.choices.broken(
            &self.node.lp,
            self.incumbent.candidate,
            self.node.counted,
        )?;
        (gain >= least_gain).then_some((Split::Choice(variable), true))
    }

    fn most_blamed_feature(&self) -> Option<(Split, bool)> {
        let features = &self.node.nonlinear.features;
        let extents = &*features.region.extents;
        let weight = |index: usize| {
            features.blame[index] * if features.is_curved[index] { 1.0 } else { FLAT_BLAME }
        };
        let splittable = (0..extents.len())
            .filter(|&index| extents[index].width() > 2e-9 * extents[index].size());
        let index = splittable.max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
        let (extent, Feature { row, over }) = (extents[index], features.list[index]);
        let value = if over.is_some() { features.values[index] } else { self.node.lp.value(row) };
        let at = extent.middle()
            + TOWARD_THE_POINT * (value.max(extent.low).min(extent.high) - extent.middle());
        Some((Split::Feature { index, at }, value > at))
    }
}
