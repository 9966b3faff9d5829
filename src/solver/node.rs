//! The node being worked on: a linear programme, and each network's region.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::constraint::Constraint;
use super::incumbent::NETWORK_TOLERANCE;
use super::inputs::Inputs;
use super::lp::Lp;
use super::problem::Problem;
use super::simplex::Empty;
use super::space::Space;
use crate::error::{Result, ensure};
use crate::lanes::{Block, Lanes};

/// Room for cuts of each network, beyond those that can bind at once.
const SPARE_CUTS: usize = 2;

pub struct Node<S: Simd> {
    pub lp: Lp<S>,
    pub constraints: Vec<Constraint<S>>,
    pub choices: Choices<S>,
    /// No feasible point of the node costs less.
    pub bound: f64,
    /// The programme's cheapest point, with a trailing 1.
    pub point: Vec<f64>,
}

impl<S: Simd> Node<S> {
    /// The whole problem as one node, or nothing if the rows alone cannot hold.
    #[simd]
    pub fn root(simd: S, problem: &Problem, space: &Space) -> Result<Option<Self>> {
        let first_row = Lp::<S>::first_extra_row(problem, space);
        let mut next_row = first_row;
        let inputs: Vec<Inputs> = problem
            .networks
            .iter()
            .map(|network| Inputs::new(&network.inputs, space, &mut next_row))
            .collect();
        let features: usize = inputs.iter().map(Inputs::len).sum();
        let cuts = space.dimensions.min(features) + inputs.len() * SPARE_CUTS;
        let mut lp = Lp::new(simd, problem, space, next_row - first_row, cuts);
        let mut constraints = Vec::with_capacity(inputs.len());
        for (network, inputs) in problem.networks.iter().zip(inputs) {
            inputs.set_rows(&mut lp.rows);
            constraints.push(Constraint::new(
                simd,
                network,
                inputs,
                space.dimensions,
                2 * features + 1,
            ));
        }
        let mut node = Self {
            lp,
            constraints,
            choices: Choices { counted: Lanes::zeros(simd, problem.variables.len()) },
            bound: f64::NEG_INFINITY,
            point: vec![0.0; space.dimensions + 1],
        };
        for index in 0..node.constraints.len() {
            if !node
                .first_ranges(index)
                .map_err(|error| error.under(format!("networks[{index}]")))?
            {
                return Ok(None);
            }
        }
        node.lp.vertex.rebuild(&node.lp.rows, &[]);
        Ok(Some(node))
    }

    /// Gives each feature of a constraint a range. Returns false if the rows cannot hold.
    #[inline(always)]
    fn first_ranges(&mut self, index: usize) -> Result<bool> {
        let (Lp { rows, vertex, .. }, constraint) = (&mut self.lp, &mut self.constraints[index]);
        for (feature, source) in constraint.inputs.features.iter().enumerate() {
            (constraint.region.low[feature], constraint.region.high[feature]) =
                rows.range(source.row);
        }
        for feature in 0..constraint.inputs.len() {
            let Some(over) = constraint.inputs.features[feature].over else { continue };
            let region = &mut constraint.region;
            let smallest = 1e-9 * region.high[over].abs();
            if region.low[over] <= smallest {
                let row = constraint.inputs.features[over].row;
                vertex.rebuild(rows, &[]);
                if vertex.minimise(rows, row).is_err() {
                    return Ok(false);
                }
                region.low[over] = rows.unscaled_bound(row, 1.0, vertex.bound(rows, row, 1.0));
                ensure!(
                    region.low[over] > smallest,
                    format!("inputs[{feature}].over"),
                    "the ratio is unbounded: the bounds and rows let its denominator fall to {:.3}",
                    region.low[over]
                );
            }
            let divisors = [region.low[over], region.high[over]];
            let [low, high] =
                [region.low[feature], region.high[feature]].map(|end| divisors.map(|by| end / by));
            constraint.confine(rows, feature, low[0].min(low[1]), high[0].max(high[1]));
        }
        Ok(true)
    }

    /// Solves the programme, raises the bound and evaluates the networks at the new point.
    #[inline(always)]
    pub fn relax(&mut self, cutoff: f64) -> std::result::Result<(), Empty> {
        self.lp.solve(cutoff, &mut self.point)?;
        self.evaluate();
        Ok(())
    }

    #[inline(always)]
    pub fn evaluate(&mut self) {
        for constraint in &mut self.constraints {
            constraint.evaluate(&self.point);
        }
    }

    #[inline(always)]
    pub fn meets_networks(&self) -> bool {
        self.constraints.iter().all(|constraint| constraint.surplus >= -NETWORK_TOLERANCE)
    }

    /// Shows `visit` everything that differs between nodes, apart from the vertex and the bound.
    #[inline(always)]
    pub fn visit_state(&mut self, mut visit: impl FnMut(&mut [Block<S>])) {
        for part in self.lp.rows.state() {
            visit(part);
        }
        for constraint in &mut self.constraints {
            visit(&mut constraint.region.low.blocks);
            visit(&mut constraint.region.high.blocks);
        }
        visit(&mut self.choices.counted.blocks);
    }
}
