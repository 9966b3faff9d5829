//! A problem's networks and norms, as one list of curved constraints.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::constraint::Constraint;
use super::features::Features;
use super::lp::Lp;
use super::norm::NormConstraint;

/// A network or a norm that is broken by no more than this counts as met.
pub const TOLERANCE: f64 = 1e-7;
const MANY_DIRECTIONS: usize = 6;

pub struct Nonlinear<'a, S: Simd> {
    pub features: Features<'a, S>,
    pub networks: &'a mut [Constraint<'a, S>],
    pub norms: &'a mut [NormConstraint<'a>],
    /// By how much each network, and then each norm, is met at the point last evaluated.
    pub surpluses: &'a mut [f64],
}

impl<S: Simd> Nonlinear<'_, S> {
    /// Evaluates them at a programme's point.
    #[simd]
    pub fn evaluate(&mut self, lp: &Lp<'_, S>) {
        let (of_networks, of_norms) = self.surpluses.split_at_mut(self.networks.len());
        self.features.evaluate(lp);
        for (network, surplus) in self.networks.iter_mut().zip(of_networks) {
            *surplus = network.evaluate(&self.features, lp);
        }
        for (norm, surplus) in self.norms.iter_mut().zip(of_norms) {
            *surplus = norm.source.max - norm.evaluate(lp);
        }
    }

    #[inline(always)]
    pub fn are_met(&self) -> bool {
        self.surpluses.iter().all(|&surplus| surplus >= -TOLERANCE)
    }

    #[inline(always)]
    pub fn are_networks_met(&self) -> bool {
        self.surpluses[..self.networks.len()].iter().all(|&surplus| surplus >= -TOLERANCE)
    }

    /// Whether so many cuts meet at a programme's vertex that more of them would converge slowly.
    #[inline(always)]
    pub fn is_curved_widely(&self, lp: &Lp<'_, S>) -> bool {
        lp.binding_cuts() >= self.surpluses.len() + MANY_DIRECTIONS
    }

    /// Drops the zonotopes and the neurons' bounds, which another node's region does not have.
    pub fn forget_region(&mut self) {
        self.features.region.zonotopes = 0;
        self.networks.iter_mut().for_each(|network| network.is_bounded = false);
    }

    /// Makes the features' cut require one constraint's tangent plane, at the point last evaluated,
    /// to have a surplus of `margin`. That may cut off feasible points.
    #[inline(always)]
    pub fn write_tangent(&mut self, index: usize, margin: f64) {
        match index.checked_sub(self.networks.len()) {
            None => self.networks[index]
                .write_tangent(&mut self.features, self.surpluses[index] - margin),
            Some(norm) => {
                let norm = &self.norms[norm];
                norm.write_tangent(&mut self.features.cut, norm.source.max - margin);
            }
        }
    }
}
