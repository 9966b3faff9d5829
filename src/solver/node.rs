//! The node being worked on: a linear programme, the features' region, and the networks.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::constraint::Constraint;
use super::features::{Features, Layout};
use super::lp::Lp;
use super::norm::NormConstraint;
use super::simplex::Empty;
use super::tightening::Tightening;
use crate::error::Result;
use crate::lanes::Arena;

/// Room for cuts of each network, beyond those that can bind at once.
const SPARE_CUTS: usize = 2;
const MOST_CUTS: usize = 4;
/// A norm is cut before the networks are looked at, until it is broken by less than this share.
const ROUGHLY: f64 = 0.05;
const MOST_ROUGH_CUTS: usize = 8;
/// A cut is shallow if it removes less than this share of the network's shortfall.
const SHALLOW_CUT: f64 = 0.35;

/// How a node is divided in two.
#[derive(Clone, Copy)]
pub enum Split {
    /// A variable is zero in the lower child and in use in the upper.
    Choice(usize),
    /// A feature is below `at` in the lower child and above it in the upper.
    Feature { index: usize, at: f64 },
}

/// The networks, the features that they read, and the norms.
pub struct Networks<'a, S: Simd> {
    pub features: Features<'a, S>,
    pub constraints: &'a mut [Constraint<'a, S>],
    pub norms: &'a mut [NormConstraint<'a>],
}

impl<S: Simd> ExtractToken for Networks<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.features.token()
    }
}

impl<S: Simd> Networks<'_, S> {
    /// Evaluates them at a programme's vertex.
    #[simd]
    pub fn evaluate(&mut self, lp: &Lp<'_, S>) {
        self.norms.iter_mut().for_each(|norm| norm.evaluate(lp));
        self.features.evaluate(lp);
        for constraint in &mut *self.constraints {
            constraint.evaluate(&self.features);
        }
    }

    #[inline(always)]
    pub fn are_met(&self) -> bool {
        self.are_networks_met() && self.norms.iter().all(NormConstraint::is_met)
    }

    #[inline(always)]
    pub fn are_networks_met(&self) -> bool {
        self.constraints.iter().all(Constraint::is_met)
    }
}

pub struct Node<'a, S: Simd> {
    pub lp: Lp<'a, S>,
    pub networks: Networks<'a, S>,
    /// Which variables the node has put in use, and so counted against their groups.
    pub counted: &'a mut [bool],
    /// No feasible point of the node costs less.
    pub bound: f64,
}

impl<S: Simd> ExtractToken for Node<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.lp.token()
    }
}

impl<'a, S: Simd> Node<'a, S> {
    /// The whole problem as one node, or nothing if the rows alone allow no cost below `cutoff`.
    #[simd]
    pub fn root(arena: Arena<'a, S>, choices: Choices<'a>, cutoff: f64) -> Result<Option<Self>> {
        let Choices { problem, space } = choices;
        let layout = Layout::new(arena.bump, problem, space);
        let ratios = layout.list.iter().filter(|feature| feature.over.is_some()).count();
        let cuts = space.dimensions().min(layout.list.len())
            + (problem.networks.len() + ratios.min(1)) * SPARE_CUTS
            + layout.norm_rows.iter().map(|rows| 2 * rows.len()).sum::<usize>();
        let mut lp = Lp::new(arena, problem, space, &layout.sums, cuts);
        let norms = problem.norms.iter().zip(&layout.norm_rows);
        let norms = norms.map(|(norm, rows)| NormConstraint::new(arena, norm, rows));
        let norms = arena.bump.alloc_slice_fill_iter(norms);
        norms.iter().for_each(|norm| norm.bound_rows(&mut lp));
        if lp.solve(cutoff).is_err() {
            return Ok(None);
        }
        let mut features = Features::new(arena, &layout, space.dimensions());
        if !features.find_ranges(&mut lp, &layout)? {
            return Ok(None);
        }
        let constraints = problem.networks.iter().zip(&layout.inputs);
        let constraints = constraints
            .map(|(network, inputs)| Constraint::new(arena, network, inputs, &mut features));
        let constraints = arena.bump.alloc_slice_fill_iter(constraints);
        Ok(Some(Self {
            lp,
            networks: Networks { features, constraints, norms },
            counted: arena.filled(problem.variables.len(), false),
            bound: f64::NEG_INFINITY,
        }))
    }

    /// Solves the programme, and evaluates the networks at its cheapest point.
    #[inline(always)]
    pub fn relax(&mut self, cutoff: f64) -> std::result::Result<(), Empty> {
        self.lp.solve(cutoff)?;
        for _ in 0..MOST_ROUGH_CUTS {
            self.networks.norms.iter_mut().for_each(|norm| norm.evaluate(&self.lp));
            if !self.cut_norms(ROUGHLY) {
                break;
            }
            self.lp.solve(cutoff)?;
        }
        self.networks.evaluate(&self.lp);
        Ok(())
    }

    /// Adds the tangent of each norm that is broken by more than `share` of its maximum. Returns
    /// whether there was one.
    #[inline(always)]
    fn cut_norms(&mut self, share: f64) -> bool {
        let (Networks { features, norms, .. }, mut any) = (&mut self.networks, false);
        for norm in &**norms {
            if !norm.is_met() && -norm.surplus > share * norm.source.max {
                norm.write_tangent(&mut features.cut, norm.source.max);
                self.lp.add_cut(&features.cut);
                any = true;
            }
        }
        any
    }

    /// Narrows the rows and the region, on which the neurons must then be bounded again.
    #[inline(always)]
    pub fn tighten(&mut self, tightening: &mut Tightening<'a, S>) {
        tightening.run(&mut self.lp, &mut self.networks.features);
        self.networks.constraints.iter_mut().for_each(|constraint| constraint.is_bounded = false);
    }

    /// Cuts off the cheapest point, again and again, until the cuts grow shallow. Returns whether
    /// they are still deep: a curved doubt needs many cuts, and no split would help it.
    #[inline(always)]
    pub fn cut(&mut self, cutoff: f64) -> std::result::Result<bool, Empty> {
        for _ in 0..MOST_CUTS {
            let mut deep = self.cut_norms(0.0) && self.networks.are_networks_met();
            let Self { lp, networks: Networks { features, constraints, .. }, .. } = self;
            deep |= features.confine_strays(lp);
            for constraint in constraints.iter_mut().filter(|each| !each.is_met()) {
                constraint.write_cut(features);
                let depth = -lp.surplus(&features.cut);
                if depth > 0.0 {
                    lp.add_cut(&features.cut);
                }
                deep |= depth > -constraint.surplus * SHALLOW_CUT;
            }
            self.relax(cutoff)?;
            if !deep || self.networks.are_met() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Becomes one of its two children. Returns false if that child is empty.
    pub fn descend(&mut self, choices: Choices<'_>, split: Split, upper: bool) -> bool {
        match split {
            Split::Choice(variable) => choices.decide(&mut self.lp, self.counted, variable, upper),
            Split::Feature { index, at } => {
                self.networks.features.confine(
                    &mut self.lp,
                    index,
                    at,
                    if upper { 1.0 } else { -1.0 },
                );
                true
            }
        }
    }
}
