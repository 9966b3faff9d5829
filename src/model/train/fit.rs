//! Fits one tanh layer with a linear skip term by projected Levenberg–Marquardt.
//!
//! Weights from the monotone inputs, and all output weights, are kept from going negative, so
//! the fitted function cannot fall as such an input grows.

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::network::{Activation, Layer};

/// Residuals beyond this count linearly, so a few wild results do not bend the fit.
const HUBER: f64 = 0.3;
/// Few enough for their part of the Jacobian to stay in the cache.
const SAMPLES_AT_ONCE: usize = 96;

pub struct Samples {
    /// A column for each sample.
    pub inputs: DMatrix<f64>,
    pub targets: DVector<f64>,
    pub weights: DVector<f64>,
}

pub struct Shape {
    /// For each input: 1 if the output may only rise with it, −1 if only fall, 0 if either.
    pub trends: Vec<f64>,
    pub neurons: usize,
    pub decay: f64,
    pub steps: usize,
}

pub struct Fitted {
    pub layers: Vec<Layer>,
    pub skip: Vec<f64>,
    /// The mean loss after each step.
    pub losses: Vec<f64>,
}

/// The parameters are each neuron's weights and bias, the output weights, then the skip weights
/// and the output's bias.
struct Fit<'a> {
    samples: &'a Samples,
    /// Standardised, signed by trend, and with a last row of ones.
    inputs: DMatrix<f64>,
    neurons: usize,
    non_negative: Vec<bool>,
    decay: DVector<f64>,
}

struct State {
    parameters: DVector<f64>,
    hidden: DMatrix<f64>,
    residuals: DVector<f64>,
    loss: f64,
}

pub fn fit(samples: &Samples, shape: &Shape, random: &mut impl Rng) -> Fitted {
    let means = samples.inputs.column_mean();
    let scales = samples.inputs.column_variance().map_with_location(|input, _, variance| {
        let sign = if shape.trends[input] < 0.0 { -1.0 } else { 1.0 };
        if variance > 1e-12 { sign / variance.sqrt() } else { 0.0 }
    });
    let standardised =
        samples.inputs.map_with_location(|input, _, value| (value - means[input]) * scales[input]);
    let problem = Fit::new(samples, standardised.insert_row(means.len(), 1.0), shape);

    let mut state = problem.state(problem.first_guess(random));
    let mut damping = 1.0;
    let mut losses = Vec::new();
    for _ in 0..shape.steps {
        let Some(better) = problem.step(&state, &mut damping) else { break };
        state = better;
        losses.push(state.loss / samples.targets.len() as f64);
    }

    let in_raw_units = |row: &[f64]| {
        let weights: Vec<f64> =
            row.iter().zip(&scales).map(|(weight, scale)| weight * scale).collect();
        let bias = row[means.len()] - crate::lanes::dot(&weights, means.as_slice());
        (weights, bias)
    };
    let (hidden, outputs, skip) = problem.split(&state.parameters);
    let (weights, bias) = hidden.chunks(means.len() + 1).map(in_raw_units).unzip();
    let (skip, output_bias) = in_raw_units(skip);
    let layers = vec![
        Layer { weights, bias, activation: Activation::Tanh },
        Layer {
            weights: vec![outputs.to_vec()],
            bias: vec![output_bias],
            activation: Activation::Linear,
        },
    ];
    Fitted { layers, skip, losses }
}

impl<'a> Fit<'a> {
    fn new(samples: &'a Samples, inputs: DMatrix<f64>, shape: &Shape) -> Self {
        let row = |weight_decay: f64, bias_decay: f64| {
            let weights = shape.trends.iter().map(move |&trend| (trend != 0.0, weight_decay));
            weights.chain([(false, bias_decay)])
        };
        let parameters = (0..shape.neurons).flat_map(|_| row(1.0, 0.05));
        let parameters = parameters.chain(vec![(true, 1.0); shape.neurons]).chain(row(0.1, 0.0));
        let (non_negative, decay): (Vec<bool>, Vec<f64>) = parameters.unzip();
        let decay = DVector::from_vec(decay) * shape.decay;
        Self { samples, inputs, neurons: shape.neurons, non_negative, decay }
    }

    fn split<'p>(&self, parameters: &'p DVector<f64>) -> (&'p [f64], &'p [f64], &'p [f64]) {
        let (hidden, rest) = parameters.as_slice().split_at(self.neurons * self.inputs.nrows());
        let (outputs, skip) = rest.split_at(self.neurons);
        (hidden, outputs, skip)
    }

    fn first_guess(&self, random: &mut impl Rng) -> DVector<f64> {
        let width = self.inputs.nrows();
        let mut guess = Vec::with_capacity(self.decay.len());
        for (index, &non_negative) in self.non_negative[..self.neurons * width].iter().enumerate() {
            let reach = if index % width == width - 1 { 1.7 } else { 0.85 };
            guess.push(random.random_range(if non_negative { 0.0 } else { -reach }..reach));
        }
        guess.resize(guess.len() + self.neurons, 0.3);
        guess.resize(self.decay.len() - 1, 0.0);
        guess.push(self.samples.targets.mean());
        DVector::from_vec(guess)
    }

    fn state(&self, parameters: DVector<f64>) -> State {
        let (hidden, outputs, skip) = self.split(&parameters);
        let mut hidden =
            DMatrix::from_row_slice(self.neurons, self.inputs.nrows(), hidden) * &self.inputs;
        crate::network::tanh_in_place(hidden.as_mut_slice());
        let residuals = hidden.tr_mul(&DVector::from_row_slice(outputs))
            + self.inputs.tr_mul(&DVector::from_row_slice(skip))
            - &self.samples.targets;
        let huber = residuals
            .map(|r| if r.abs() < HUBER { r * r } else { HUBER * (2.0 * r.abs() - HUBER) });
        let loss = huber.dot(&self.samples.weights)
            + self.decay.dot(&parameters.map(|value| value * value));
        State { parameters, hidden, residuals, loss }
    }

    /// The Gauss–Newton approximation of the loss's curvature, and its gradient.
    fn normal_equations(&self, state: &State) -> (DMatrix<f64>, DVector<f64>) {
        let (_, outputs, _) = self.split(&state.parameters);
        let roots = state.residuals.zip_map(&self.samples.weights, |residual, weight| {
            (weight * (HUBER / residual.abs()).min(1.0)).sqrt()
        });
        let (count, width) = (self.decay.len(), self.inputs.nrows());
        let (mut curvature, mut gradient) =
            (DMatrix::from_diagonal(&self.decay), self.decay.component_mul(&state.parameters));
        for start in (0..roots.len()).step_by(SAMPLES_AT_ONCE) {
            let samples = SAMPLES_AT_ONCE.min(roots.len() - start);
            let mut entries = Vec::with_capacity(count * samples);
            for sample in start..start + samples {
                let (root, inputs) =
                    (roots[sample], &self.inputs.as_slice()[sample * width..][..width]);
                let hidden = &state.hidden.as_slice()[sample * self.neurons..][..self.neurons];
                for (value, output) in hidden.iter().zip(outputs) {
                    let slope = root * output * (1.0 - value * value);
                    entries.extend(inputs.iter().map(|input| slope * input));
                }
                entries.extend(hidden.iter().chain(inputs).map(|value| root * value));
            }
            let jacobian = DMatrix::from_vec(count, samples, entries);
            gradient.gemv(
                1.0,
                &jacobian,
                &state.residuals.rows(start, samples).component_mul(&roots.rows(start, samples)),
                1.0,
            );
            curvature.gemm(1.0, &jacobian, &jacobian.transpose(), 1.0);
        }
        (curvature, gradient)
    }

    /// One step that lowers the loss. Weights that press against zero stay out of it.
    fn step(&self, state: &State, damping: &mut f64) -> Option<State> {
        let (curvature, gradient) = self.normal_equations(state);
        let pinned = |index: usize| {
            self.non_negative[index] && state.parameters[index] <= 0.0 && gradient[index] > 0.0
        };
        let free: Vec<usize> = (0..gradient.len()).filter(|&index| !pinned(index)).collect();
        let (curvature, gradient) =
            (curvature.select_rows(&free).select_columns(&free), gradient.select_rows(&free));
        for _ in 0..8 {
            let damped =
                &curvature + DMatrix::from_diagonal_element(free.len(), free.len(), *damping);
            let mut parameters = state.parameters.clone();
            for (&index, change) in free.iter().zip(&damped.cholesky()?.solve(&gradient)) {
                let moved = parameters[index] - change;
                parameters[index] = if self.non_negative[index] { moved.max(0.0) } else { moved };
            }
            let next = self.state(parameters);
            if next.loss < state.loss {
                *damping = (*damping / 3.0).max(1e-6);
                return Some(next);
            }
            *damping *= 4.0;
        }
        None
    }
}
