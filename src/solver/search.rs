//! Spatial branch and bound.

use std::time::Instant;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices;
use super::frontier::Frontier;
use super::incumbent::{Incumbent, NETWORK_TOLERANCE};
use super::node::Node;
use super::outcome::{Outcome, Settings};
use super::problem::Problem;
use super::simplex::Empty;
use super::space::Space;
use super::survey::Survey;
use crate::error::Result;

/// The open nodes may take this much memory before the search stops as if out of budget.
const MOST_FRONTIER_BYTES: usize = 1 << 30;
/// A node gets another round if the last left less than this share of its room below the cut-off.
const WORTH_REPEATING: f64 = 0.6;
const MOST_ROUNDS: usize = 30;
const MOST_CUTS: usize = 6;
/// A cut is shallow if it removes less than this share of the network's shortfall.
const SHALLOW_CUT: f64 = 0.25;

enum Split {
    /// A variable is zero in one child and in use in the other.
    Choice(usize),
    /// A network's feature is below `at` in one child and above it in the other.
    Feature { constraint: usize, feature: usize, at: f64 },
    /// The node is too small to split, yet rounding keeps it from being settled.
    Impossible,
}

struct Search<'a, S: Simd> {
    problem: &'a Problem,
    space: &'a Space,
    node: Node<S>,
    frontier: Frontier<S>,
    incumbent: Incumbent<S>,
    survey: Survey<S>,
    x: Vec<f64>,
    nodes: u64,
}

/// Looks for the cheapest point that costs less than `cutoff`.
#[simd]
pub fn search<S: Simd>(
    simd: S,
    problem: &Problem,
    settings: &Settings,
    cutoff: f64,
) -> Result<Outcome> {
    let deadline = settings.stop_at();
    let space = Space::new(problem);
    let Some(mut node) = Node::root(simd, problem, &space)? else {
        return Ok(Outcome::new(None, f64::INFINITY, true, 0));
    };
    let features = node.constraints.iter().map(|constraint| constraint.inputs.len());
    let survey =
        Survey::new(&node.lp, features.clone().max().unwrap_or(0), 2 * features.sum::<usize>() + 1);
    let mut search = Search {
        problem,
        space: &space,
        frontier: Frontier::new(&mut node),
        incumbent: Incumbent::new(&node.lp, problem.variables.len(), settings.gap, cutoff),
        survey,
        x: vec![0.0; problem.variables.len()],
        nodes: 0,
        node,
    };

    // The least bound of any node that is neither settled nor in the frontier.
    let mut unsettled = f64::INFINITY;
    loop {
        search.nodes += 1;
        if let Ok(split) = search.tighten() {
            search.node.bound = search.node.bound.max(search.node.lp.cost_bound());
            match split {
                Split::Impossible => unsettled = unsettled.min(search.node.bound),
                split => search.branch(&split),
            }
        }
        let spent = search.nodes >= settings.node_limit
            || settings.is_cancelled()
            || search.frontier.bytes() > MOST_FRONTIER_BYTES
            || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if spent || !search.frontier.pop(&mut search.node, search.incumbent.cutoff) {
            break;
        }
    }

    let Incumbent { x, cost, cutoff, .. } = search.incumbent;
    let open = unsettled.min(search.frontier.best_bound());
    let best = cost.is_finite().then_some((x, cost));
    Ok(Outcome::new(best, open.min(cutoff), open >= cutoff, search.nodes))
}

impl<S: Simd> Search<'_, S> {
    /// Shrinks the node and cuts it for as long as that pays, then says where to split it.
    #[inline(always)]
    fn tighten(&mut self) -> std::result::Result<Split, Empty> {
        self.node.relax(self.incumbent.cutoff)?;
        let mut rounds = 0;
        loop {
            if self.node.meets_networks() {
                return self.settle();
            }
            let lp = &self.node.lp;
            let room = lp.rows.range(lp.cost).1 - lp.value(lp.cost);
            self.seek_incumbent()?;
            self.survey.measure(&mut self.node.lp, &mut self.node.constraints);
            let still_deep = self.cut()?;
            rounds += 1;
            let lp = &self.node.lp;
            let left = lp.rows.range(lp.cost).1 - lp.value(lp.cost);
            let again = (still_deep || left < WORTH_REPEATING * room) && rounds < MOST_ROUNDS;
            if !again && !self.node.meets_networks() {
                return Ok(self
                    .broken_choice()
                    .map_or_else(|| self.most_blamed_feature(), Split::Choice));
            }
        }
    }

    /// The node's cheapest point meets the networks, so only a discrete choice can stand against it.
    #[inline(always)]
    fn settle(&mut self) -> std::result::Result<Split, Empty> {
        if let Some(variable) = self.broken_choice() {
            return Ok(Split::Choice(variable));
        }
        if !self.incumbent.offer(self.problem, self.space, &self.node.point) {
            self.seek_incumbent()?;
        }
        self.node.relax(self.incumbent.cutoff)?;
        Ok(Split::Impossible)
    }

    #[inline(always)]
    fn seek_incumbent(&mut self) -> std::result::Result<(), Empty> {
        let Node { lp, constraints, .. } = &mut self.node;
        if self.incumbent.descend(lp, constraints, self.problem, self.space) {
            self.node.relax(self.incumbent.cutoff)
        } else {
            self.node.evaluate();
            Ok(())
        }
    }

    /// Cuts off the cheapest point, again and again, until the cuts grow shallow. Returns
    /// whether they are still deep: a curved doubt needs many cuts, and no split would help it.
    #[inline(always)]
    fn cut(&mut self) -> std::result::Result<bool, Empty> {
        for _ in 0..MOST_CUTS {
            let mut deep = false;
            let Node { lp, constraints, point, .. } = &mut self.node;
            for constraint in
                constraints.iter_mut().filter(|each| each.surplus < -NETWORK_TOLERANCE)
            {
                deep |= constraint.add_cut(lp, point) > -constraint.surplus * SHALLOW_CUT;
            }
            self.node.relax(self.incumbent.cutoff)?;
            if !deep {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn broken_choice(&mut self) -> Option<usize> {
        choices::restore(self.problem, self.space, &self.node.point, &mut self.x);
        self.node.choices.broken(self.problem, &self.x)
    }

    #[inline(always)]
    fn most_blamed_feature(&mut self) -> Split {
        let mut best = (Split::Impossible, f64::NEG_INFINITY);
        for (index, constraint) in self.node.constraints.iter_mut().enumerate() {
            if constraint.surplus >= -NETWORK_TOLERANCE {
                continue;
            }
            constraint.assign_blame();
            for feature in 0..constraint.inputs.len() {
                let (low, high) = (constraint.region.low[feature], constraint.region.high[feature]);
                let splittable = high - low > 1e-9 * (low.abs() + high.abs());
                if splittable && constraint.blame[feature] > best.1 {
                    let at = (low + high) * 0.5;
                    best = (
                        Split::Feature { constraint: index, feature, at },
                        constraint.blame[feature],
                    );
                }
            }
        }
        best.0
    }

    #[inline(always)]
    fn branch(&mut self, split: &Split) {
        let parent = self.frontier.store(&mut self.node);
        self.push_child(split, false);
        self.frontier.take(parent, &mut self.node);
        self.push_child(split, true);
    }

    #[inline(always)]
    fn push_child(&mut self, split: &Split, upper: bool) {
        let Node { lp, constraints, choices, .. } = &mut self.node;
        let possible = match *split {
            Split::Choice(variable) => {
                choices.decide(self.problem, self.space, lp, variable, upper)
            }
            Split::Feature { constraint, feature, at } => {
                let constraint = &mut constraints[constraint];
                let (low, high) = (constraint.region.low[feature], constraint.region.high[feature]);
                let (low, high) = if upper { (at, high) } else { (low, at) };
                constraint.confine(&mut lp.rows, feature, low, high);
                true
            }
            Split::Impossible => false,
        };
        if possible {
            self.frontier.push(&mut self.node);
        }
    }
}
