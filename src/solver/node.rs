//! The node being worked on: a linear programme, and the curved constraints with their region.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::constraint::Constraint;
use super::features::Features;
use super::layout::Layout;
use super::lp::Lp;
use super::nonlinear::{Nonlinear, TOLERANCE};
use super::norm::NormConstraint;
use super::simplex::Empty;
use super::statement::Statement;
use super::tightening::Tightening;
use crate::error::Result;
use crate::lanes::Arena;

/// Room for cuts of each network, beyond those that can bind at once.
const SPARE_CUTS: usize = 2;
/// In one round, and one more for every eight dimensions, as they make tightening dearer.
const MOST_CUTS: usize = 3;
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

pub struct Node<'a, S: Simd> {
    pub lp: Lp<'a, S>,
    pub nonlinear: Nonlinear<'a, S>,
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
        let Choices { problem, space, .. } = choices;
        let layout = Layout::new(arena.bump, problem, space);
        let ratios = usize::from(layout.features.iter().any(|feature| feature.over.is_some()));
        let straight: usize = layout.networks.iter().map(|inputs| inputs.straight.len()).sum();
        let cuts = space.dimensions().min(layout.features.len() + layout.neurons.len() + straight)
            + (problem.networks.len() + ratios) * SPARE_CUTS
            + layout.norms.iter().map(|rows| 2 * rows.len()).sum::<usize>();
        let statement = arena.bump.alloc(Statement::new(arena, problem, space, &layout.sums));
        let mut lp = Lp::new(arena, statement, cuts);
        let norms = problem.norms.iter().zip(&layout.norms);
        let norms = norms.map(|(norm, rows)| NormConstraint::new(arena, norm, rows));
        let norms = arena.bump.alloc_slice_fill_iter(norms);
        norms.iter().for_each(|norm| norm.bound_rows(&mut lp));
        if lp.solve(cutoff).is_err() {
            return Ok(None);
        }
        let mut features = Features::new(arena, &layout, &lp)?;
        let constraints = problem.networks.iter().zip(&layout.networks);
        let constraints = constraints
            .map(|(network, &inputs)| Constraint::new(arena, network, inputs, &mut features, &lp));
        let constraints = arena.bump.alloc_slice_fill_iter(constraints);
        Ok(Some(Self {
            lp,
            nonlinear: Nonlinear {
                features,
                networks: constraints,
                norms,
                surpluses: arena.filled(problem.networks.len() + problem.norms.len(), 0.0),
            },
            counted: arena.filled(problem.variables.len(), false),
            bound: f64::NEG_INFINITY,
        }))
    }

    /// Solves the programme, and evaluates the constraints at its cheapest point.
    #[inline(always)]
    pub fn relax(&mut self, cutoff: f64) -> std::result::Result<(), Empty> {
        self.lp.solve(cutoff)?;
        self.nonlinear.evaluate(&self.lp);
        while self.nonlinear.are_met() && self.lp.recall_broken_row(self.token()) {
            self.lp.solve(cutoff)?;
            self.nonlinear.evaluate(&self.lp);
        }
        Ok(())
    }

    /// Adds the tangent of each norm that is broken, and returns whether there was one.
    #[inline(always)]
    fn cut_norms(&mut self) -> bool {
        let (Nonlinear { features, networks, norms, surpluses }, mut any) =
            (&mut self.nonlinear, false);
        for (norm, &surplus) in norms.iter().zip(&surpluses[networks.len()..]) {
            if surplus < -TOLERANCE {
                norm.write_tangent(&mut features.cut, norm.source.max);
                self.lp.add_cut(&mut features.cut, f64::INFINITY);
                any = true;
            }
        }
        any
    }

    /// Narrows the rows and the region, on which the neurons must then be bounded again.
    #[inline(always)]
    pub fn tighten(&mut self, tightening: &mut Tightening<'a, S>) {
        self.nonlinear.forget_region();
        tightening.run(&mut self.lp, &mut self.nonlinear.features);
    }

    /// Cuts off the cheapest point, again and again, until the cuts grow shallow. Returns whether
    /// they are still deep: a curved doubt needs many cuts, and no split would help it.
    #[inline(always)]
    pub fn cut(&mut self, cutoff: f64) -> std::result::Result<bool, Empty> {
        for pass in 0..MOST_CUTS + self.lp.tableau.dimensions / 8 {
            // While the networks still move the point, more cuts of a norm are wasted.
            let only_norms = self.nonlinear.are_networks_met();
            let mut is_cut = (pass == 0 || only_norms) && self.cut_norms();
            let mut deep = is_cut && only_norms;
            let Self { lp, nonlinear: Nonlinear { features, networks, surpluses, .. }, .. } = self;
            deep |= features.confine_strays(lp);
            for (network, &surplus) in
                networks.iter_mut().zip(&**surpluses).filter(|(_, surplus)| **surplus < -TOLERANCE)
            {
                network.write_cut(features, lp);
                let depth = -lp.add_cut(&mut features.cut, 0.0).surplus;
                is_cut |= depth > 0.0;
                deep |= depth > -surplus * SHALLOW_CUT;
            }
            if is_cut || deep || !self.lp.is_seated {
                self.relax(cutoff)?;
            }
            if !deep || self.nonlinear.are_met() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Adds a cut for each constraint, tight near the point last evaluated.
    pub fn add_cuts(&mut self) {
        let Self { lp, nonlinear: Nonlinear { features, networks, norms, .. }, .. } = self;
        for norm in &**norms {
            norm.write_tangent(&mut features.cut, norm.source.max);
            lp.add_cut(&mut features.cut, f64::INFINITY);
        }
        for network in &mut **networks {
            network.write_cut(features, lp);
            lp.add_cut(&mut features.cut, f64::INFINITY);
        }
    }

    /// Shares the error of the last cuts among the features, and returns it as a share of the
    /// networks' shortfall.
    #[inline(always)]
    pub fn assign_blame(&mut self) -> f64 {
        let Nonlinear { features, networks, surpluses, .. } = &mut self.nonlinear;
        let mut shortfall = TOLERANCE;
        features.blame.fill(0.0);
        for (network, &surplus) in networks.iter_mut().zip(&**surpluses) {
            if surplus < -TOLERANCE {
                network.blame(features, &self.lp);
                shortfall -= surplus;
            }
        }
        features.blame.iter().sum::<f64>() / shortfall
    }

    /// Becomes one of its two children. Returns false if that child is empty.
    pub fn descend(&mut self, choices: Choices<'_>, split: Split, upper: bool) -> bool {
        match split {
            Split::Choice(variable) => choices.decide(&mut self.lp, self.counted, variable, upper),
            Split::Feature { index, at } => {
                self.nonlinear.features.confine(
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
