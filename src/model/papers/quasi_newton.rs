//! Trains a plain multilayer network as the papers do: normalised squared error with an L2 penalty,
//! by a quasi-Newton method with Brent's line search.

use std::cell::RefCell;

use argmin::core::{
    CostFunction, Error, Executor, Gradient, IterState, KV, Problem, Solver, State,
    TerminationReason,
};
use argmin::solver::brent::BrentOpt;
use argmin::solver::linesearch::LineSearch;
use argmin::solver::quasinewton::{BFGS, LBFGS};
use argmin_math::{ArgminEye, ArgminScaledAdd};
use nalgebra::DMatrix;
use rand::Rng;

use crate::network::{Activation, Layer, tanh_in_place};

const PENALTY: f64 = 5e-3;
/// Above this many weights, BFGS's dense matrix costs more than the network, and L-BFGS takes over.
const MOST_DENSE_WEIGHTS: usize = 80;
const HISTORY: usize = 40;

type Weights = Vec<f64>;

pub struct Task<'a> {
    /// A column for each sample.
    pub inputs: &'a DMatrix<f64>,
    pub targets: &'a [f64],
    pub hidden: &'a [usize],
    pub output: Activation,
}

struct Loss<'a> {
    task: &'a Task<'a>,
    /// The targets' sum of squares about their mean.
    scale: f64,
    /// The loss at each point whose gradient was asked for: one for each epoch.
    history: &'a RefCell<Vec<f64>>,
}

impl Task<'_> {
    /// Each layer's inputs, neurons and activation.
    fn shapes(&self) -> Vec<(usize, usize, Activation)> {
        let entering = [self.inputs.nrows()].into_iter().chain(self.hidden.iter().copied());
        let layers = self
            .hidden
            .iter()
            .map(|&neurons| (neurons, Activation::Tanh))
            .chain([(1, self.output)]);
        entering
            .zip(layers)
            .map(|(entering, (neurons, activation))| (entering, neurons, activation))
            .collect()
    }

    /// Each layer's weights, with the bias as a last column.
    fn matrices(&self, weights: &[f64]) -> Vec<(DMatrix<f64>, Activation)> {
        let mut rest = weights.iter().copied();
        let matrix = |(entering, neurons, activation)| {
            (
                DMatrix::from_iterator(
                    neurons,
                    entering + 1,
                    rest.by_ref().take(neurons * (entering + 1)),
                ),
                activation,
            )
        };
        self.shapes().into_iter().map(matrix).collect()
    }

    /// The values of each layer, from the inputs to the output.
    fn forward(&self, matrices: &[(DMatrix<f64>, Activation)]) -> Vec<DMatrix<f64>> {
        let mut values = vec![self.inputs.clone()];
        for (matrix, activation) in matrices {
            let entering = matrix.ncols() - 1;
            let mut sums = matrix.columns(0, entering) * &values[values.len() - 1];
            sums.column_iter_mut().for_each(|mut sample| sample += matrix.column(entering));
            if *activation == Activation::Tanh {
                tanh_in_place(sums.as_mut_slice());
            }
            values.push(sums);
        }
        values
    }

    /// Returns the layers and the loss after each epoch.
    pub fn train(&self, epochs: u64, random: &mut impl Rng) -> (Vec<Layer>, Vec<f64>) {
        let guess = self.shapes().into_iter().flat_map(|(entering, neurons, _)| {
            vec![(entering as f64).sqrt().recip(); neurons * (entering + 1)]
        });
        let guess = Weights::from_iter(guess.map(|reach| random.random_range(-reach..reach)));
        let level = crate::statistics::mean(self.targets.iter().copied());
        let history = RefCell::new(Vec::new());
        let loss = Loss {
            task: self,
            scale: self
                .targets
                .iter()
                .map(|target| (target - level).powi(2))
                .sum::<f64>()
                .max(1e-12),
            history: &history,
        };
        let (count, start) = (guess.len(), guess.clone());
        let best = if count <= MOST_DENSE_WEIGHTS {
            let executor = Executor::new(loss, BFGS::new(BrentLine::default()));
            let run = executor
                .configure(|state| {
                    state.param(start).inv_hessian(Vec::<Weights>::eye(count)).max_iters(epochs)
                })
                .ctrlc(false)
                .run();
            run.map(|mut result| result.state.take_best_param())
        } else {
            let executor = Executor::new(loss, LBFGS::new(BrentLine::default(), HISTORY));
            executor
                .configure(|state| state.param(start).max_iters(epochs))
                .ctrlc(false)
                .run()
                .map(|mut result| result.state.take_best_param())
        };
        let layers = self.matrices(&best.ok().flatten().unwrap_or(guess)).into_iter().map(
            |(matrix, activation)| {
                let entering = matrix.ncols() - 1;
                let weights = matrix
                    .row_iter()
                    .map(|row| row.iter().take(entering).copied().collect())
                    .collect();
                Layer {
                    weights,
                    bias: matrix.column(entering).iter().copied().collect(),
                    activation,
                }
            },
        );
        (layers.collect(), history.take())
    }
}

impl Loss<'_> {
    fn of(&self, outputs: &DMatrix<f64>, weights: &[f64]) -> f64 {
        let squares: f64 = outputs
            .iter()
            .zip(self.task.targets)
            .map(|(output, target)| (output - target).powi(2))
            .sum();
        squares / self.scale + PENALTY * crate::lanes::dot(weights, weights)
    }
}

impl CostFunction for Loss<'_> {
    type Param = Weights;
    type Output = f64;

    fn cost(&self, weights: &Weights) -> Result<f64, Error> {
        let values = self.task.forward(&self.task.matrices(weights));
        Ok(self.of(&values[values.len() - 1], weights))
    }
}

impl Gradient for Loss<'_> {
    type Param = Weights;
    type Gradient = Weights;

    fn gradient(&self, weights: &Weights) -> Result<Weights, Error> {
        let matrices = self.task.matrices(weights);
        let values = self.task.forward(&matrices);
        let outputs = &values[matrices.len()];
        self.history.borrow_mut().push(self.of(outputs, weights));
        let mut pull = outputs.map_with_location(|_, sample, output| {
            2.0 * (output - self.task.targets[sample]) / self.scale
        });
        let mut parts = Vec::new();
        for (depth, (matrix, activation)) in matrices.iter().enumerate().rev() {
            if *activation == Activation::Tanh {
                pull.zip_apply(&values[depth + 1], |pull, value| *pull *= 1.0 - value * value);
            }
            parts.push(
                [(&pull * values[depth].transpose()).as_slice(), pull.column_sum().as_slice()]
                    .concat(),
            );
            pull = matrix.columns(0, matrix.ncols() - 1).transpose() * pull;
        }
        Ok(Weights::from_iter(parts.into_iter().rev().flatten())
            .scaled_add(&(2.0 * PENALTY), weights))
    }
}

/// Brackets the minimum along a direction, then finds it by Brent's method.
#[derive(Clone, Default)]
struct BrentLine {
    direction: Weights,
}

struct Along<F>(F);

impl<F: Fn(f64) -> Result<f64, Error>> CostFunction for Along<F> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, step: &f64) -> Result<f64, Error> {
        self.0(*step)
    }
}

impl LineSearch<Weights, f64> for BrentLine {
    fn search_direction(&mut self, direction: Weights) {
        self.direction = direction;
    }

    fn initial_step_length(&mut self, _: f64) -> Result<(), Error> {
        Ok(())
    }
}

type LineState = IterState<Weights, Weights, (), (), (), f64>;

impl<O: CostFunction<Param = Weights, Output = f64>> Solver<O, LineState> for BrentLine {
    fn name(&self) -> &str {
        "Brent's line search"
    }

    fn next_iter(
        &mut self,
        problem: &mut Problem<O>,
        mut state: LineState,
    ) -> Result<(LineState, Option<KV>), Error> {
        let (start, here) =
            (state.take_param().ok_or_else(|| Error::msg("no starting point"))?, state.get_cost());
        let problem = RefCell::new(problem);
        let cost = |step: f64| problem.borrow_mut().cost(&start.scaled_add(&step, &self.direction));
        let (mut far, mut lowest) = (1.0, cost(1.0)?);
        while far > 1e-12 && (lowest >= here || lowest.is_nan()) {
            far /= 4.0;
            lowest = cost(far)?;
        }
        while let Some(further) =
            Some(cost(2.5 * far)?).filter(|&further| further < lowest && far < 1e6)
        {
            (far, lowest) = (2.5 * far, further);
        }
        let brent = BrentOpt::new(0.0, 2.5 * far).set_tolerance(0.05, 1e-14);
        let found = Executor::new(Along(&cost), brent)
            .configure(|state| state.max_iters(12))
            .ctrlc(false)
            .run()?
            .state;
        let (step, lowest) = found
            .best_param
            .map(|step| (step, found.best_cost))
            .filter(|best| best.1 < lowest)
            .unwrap_or((far, lowest));
        let moved = if lowest < here {
            state.param(start.scaled_add(&step, &self.direction)).cost(lowest)
        } else {
            state.param(start).cost(here)
        };
        Ok((moved.terminate_with(TerminationReason::SolverConverged), None))
    }
}
