//! Spatial branch and bound on one problem.

use std::time::Instant;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::frontier::Frontier;
use super::incumbent::Incumbent;
use super::node::{Networks, Node, Split};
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
const WORTH_REPEATING: f64 = 0.6;
const MOST_ROUNDS: usize = 45;
/// Where only a norm is broken no split can help, so cuts must do it all.
const MOST_CONVEX_ROUNDS: usize = 2000;
/// The most rounds between two local searches.
const LONGEST_WAIT: usize = 3;
/// A feature is split this share of the way from its middle to the cheapest point.
const TOWARD_THE_POINT: f64 = 0.2;
/// What the blame of a feature that no neuron weighs counts for in choosing a split.
const STRAIGHT_BLAME: f64 = 1e-3;

pub struct Search<'a, S: Simd> {
    arena: Arena<'a, S>,
    choices: Choices<'a>,
    has_choices: bool,
    node: Node<'a, S>,
    pub incumbent: Incumbent<'a, S>,
    /// How many rounds go by before the next local search, and how many in a row have failed.
    wait: usize,
    failures: usize,
}

impl<S: Simd> ExtractToken for Search<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.arena.simd
    }
}

impl<'a, S: Simd> Search<'a, S> {
    /// Sets up the root and searches locally from it, for a point that costs less than `cutoff`.
    /// Gives nothing if the rows alone rule that out.
    #[simd]
    pub fn start(
        arena: Arena<'a, S>,
        problem: &'a Problem,
        gap: f64,
        cutoff: f64,
    ) -> crate::error::Result<Option<Self>> {
        let space = Space::new(arena.bump, problem, &presolve(arena, problem));
        let choices = Choices { problem, space: arena.bump.alloc(space) };
        let Some(mut node) = Node::root(arena, choices, cutoff)? else { return Ok(None) };
        if node.relax(cutoff).is_err() {
            return Ok(None);
        }
        let mut incumbent = Incumbent::new(arena, &node.lp, choices, gap, cutoff);
        if !node.networks.are_met() {
            incumbent.search_locally(&mut node);
        }
        Ok(Some(Self {
            arena,
            choices,
            has_choices: choices.exist(),
            node,
            incumbent,
            wait: 1,
            failures: 0,
        }))
    }

    /// Searches until nothing can cost less than the incumbent's cut-off, or the budget is spent.
    pub fn finish(&mut self, settings: &Settings, deadline: Option<Instant>) -> Outcome {
        let is_content =
            |incumbent: &Incumbent<'_, S>| settings.stops_at_first && incumbent.cost.is_finite();
        if is_content(&self.incumbent) {
            return self.outcome(self.node.lp.range(self.node.lp.cost).0, 0);
        }
        let mut frontier = Frontier::new(self.arena);
        let mut tightening =
            Tightening::new(self.arena, &self.node.lp, self.node.networks.features.list.len());
        // The least bound of any node that is neither closed nor in the frontier.
        let (mut stranded, mut nodes) = (f64::INFINITY, 0);
        let mut side = None;
        loop {
            nodes += 1;
            let is_open = side
                .take()
                .is_none_or(|(split, upper)| self.node.descend(self.choices, split, upper));
            if is_open && let Ok(split) = self.bound_node(&mut tightening) {
                self.node.bound = self.node.bound.max(self.node.lp.least(self.node.lp.cost));
                match split {
                    Some((split, upper)) => {
                        frontier.push(&mut self.node, (split, !upper));
                        side = Some((split, upper));
                    }
                    None => stranded = stranded.min(self.node.bound),
                }
            }
            let spent = nodes >= settings.node_limit
                || is_content(&self.incumbent)
                || settings.is_cancelled()
                || self.arena.bump.allocated_bytes() > MOST_BYTES
                || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            if spent {
                break;
            }
            // A child whose bound is still the best keeps its parent's tableau.
            if self.node.bound > frontier.best_bound()
                && let Some(side) = side.take()
            {
                frontier.push(&mut self.node, side);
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
    /// holds the cheapest point, or nothing if the node is too small to split.
    #[inline(always)]
    fn bound_node(
        &mut self,
        tightening: &mut Tightening<'a, S>,
    ) -> Result<Option<(Split, bool)>, Empty> {
        self.node.relax(self.incumbent.cutoff)?;
        let mut rounds = 0;
        loop {
            if self.node.networks.are_met() {
                return self.close_feasible();
            }
            let room = self.room();
            match self.wait.checked_sub(1) {
                Some(left) => self.wait = left,
                None => self.search_locally()?,
            }
            if !self.node.networks.are_networks_met() {
                self.node.tighten(tightening);
            }
            if self.has_choices && !self.choices.propagate(&mut self.node.lp, self.node.counted) {
                return Err(Empty);
            }
            let still_deep = self.node.cut(self.incumbent.cutoff)?;
            self.assign_blame();
            rounds += 1;
            let again =
                (still_deep || self.room() < WORTH_REPEATING * room) && rounds < MOST_ROUNDS;
            if self.node.networks.are_networks_met() && rounds < MOST_CONVEX_ROUNDS {
                if let Some(split) = self.broken_choice() {
                    return Ok(Some(split));
                }
            } else if !again && !self.node.networks.are_met() {
                return Ok(self.broken_choice().or_else(|| self.most_blamed_feature()));
            }
        }
    }

    /// How far the cheapest point is below the most that the node may cost.
    #[inline(always)]
    fn room(&self) -> f64 {
        let lp = &self.node.lp;
        lp.range(lp.cost).1 - lp.value(lp.cost)
    }

    /// The node's cheapest point meets the networks, so only a discrete choice can stand against it.
    fn close_feasible(&mut self) -> Result<Option<(Split, bool)>, Empty> {
        if let Some(split) = self.broken_choice() {
            return Ok(Some(split));
        }
        self.incumbent.read(&self.node.lp);
        if !self.incumbent.offer() {
            self.search_locally()?;
        }
        self.node.relax(self.incumbent.cutoff)?;
        Ok(None)
    }

    /// Each search that fails makes the next wait longer.
    fn search_locally(&mut self) -> Result<(), Empty> {
        if self.incumbent.search_locally(&mut self.node) {
            self.failures = 0;
            return self.node.relax(self.incumbent.cutoff);
        }
        self.failures += 1;
        self.wait = (self.failures / 2).min(LONGEST_WAIT);
        self.node.networks.evaluate(&self.node.lp);
        Ok(())
    }

    #[inline(always)]
    fn assign_blame(&mut self) {
        let Networks { features, constraints, .. } = &mut self.node.networks;
        features.blame.fill(0.0);
        for constraint in constraints.iter_mut().filter(|each| !each.is_met()) {
            constraint.blame(features);
        }
    }

    fn broken_choice(&mut self) -> Option<(Split, bool)> {
        if !self.has_choices {
            return None;
        }
        self.incumbent.read(&self.node.lp);
        let variable = self.choices.broken(self.incumbent.candidate, self.node.counted)?;
        Some((Split::Choice(variable), true))
    }

    fn most_blamed_feature(&self) -> Option<(Split, bool)> {
        let features = &self.node.networks.features;
        let extents = &*features.region.extents;
        let weight = |index: usize| {
            features.blame[index] * if features.is_curved[index] { 1.0 } else { STRAIGHT_BLAME }
        };
        let splittable = (0..extents.len())
            .filter(|&index| extents[index].width() > 2e-9 * extents[index].size());
        let index = splittable.max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
        let (extent, value) = (extents[index], features.values[index]);
        let at = extent.middle()
            + TOWARD_THE_POINT * (value.max(extent.low).min(extent.high) - extent.middle());
        Some((Split::Feature { index, at }, value > at))
    }
}
