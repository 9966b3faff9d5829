//! A network's inputs as forms on the search space, and their rows in the linear programme.

use fearless_simd::prelude::*;

use super::problem::Input;
use super::rows::Rows;
use super::space::Space;
use crate::lanes::{add_scaled, dot};

pub struct Feature {
    /// The row of a linear input, or of a ratio's numerator.
    pub row: usize,
    /// For a ratio: the row of its lower bound, which that of its upper bound follows.
    pub bounds_row: usize,
    /// The feature that a ratio is divided by.
    pub over: Option<usize>,
    /// The size of the terms of the form, which scales its rounding error.
    pub magnitude: f64,
    /// Whether the row is a variable's, and so is set already.
    shared: bool,
}

/// The inputs, followed by those denominators that are not inputs themselves.
pub struct Inputs {
    pub features: Vec<Feature>,
    /// Each ratio, with the feature that it is divided by.
    pub ratios: Vec<(usize, usize)>,
    /// The features that some ratio is divided by.
    pub denominators: Vec<usize>,
    /// Each feature's form (a ratio's numerator), end to end.
    forms: Vec<f64>,
    form_len: usize,
}

impl Inputs {
    /// Takes the rows that it needs from `next_row` on.
    pub fn new(inputs: &[Input], space: &Space, next_row: &mut usize) -> Self {
        let mut sources: Vec<(&[f64], Option<usize>)> = Vec::with_capacity(2 * inputs.len());
        sources.extend(inputs.iter().map(|input| (input.a.as_slice(), None)));
        let mut denominators = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            let Some(over) = &input.over else { continue };
            let is_linear =
                |other: usize| inputs.get(other).is_none_or(|input| input.over.is_none());
            let known =
                (0..sources.len()).find(|&other| is_linear(other) && sources[other].0 == over);
            let denominator = known.unwrap_or_else(|| {
                sources.push((over, None));
                sources.len() - 1
            });
            sources[index].1 = Some(denominator);
            if !denominators.contains(&denominator) {
                denominators.push(denominator);
            }
        }

        let form_len = space.dimensions + 1;
        let mut forms = vec![0.0; sources.len() * form_len];
        let features = sources.iter().zip(forms.chunks_exact_mut(form_len));
        let features = features.map(|(&(coefficients, over), form)| {
            space.express(coefficients, form);
            let variable = lone_variable(coefficients);
            let row = variable.map_or(*next_row, |variable| space.variable_rows[variable]);
            let bounds_row = *next_row + usize::from(variable.is_none());
            *next_row = bounds_row + 2 * usize::from(over.is_some());
            Feature {
                row,
                bounds_row,
                over,
                magnitude: space.magnitude(coefficients),
                shared: variable.is_some(),
            }
        });
        let ratios =
            sources.iter().enumerate().filter_map(|(index, source)| Some((index, source.1?)));
        Self {
            features: features.collect(),
            ratios: ratios.collect(),
            denominators,
            forms,
            form_len,
        }
    }

    pub fn len(&self) -> usize {
        self.features.len()
    }

    #[inline(always)]
    pub fn form(&self, feature: usize) -> &[f64] {
        &self.forms[feature * self.form_len..][..self.form_len]
    }

    #[inline(always)]
    pub fn value(&self, feature: usize, point: &[f64]) -> f64 {
        let value = dot(self.form(feature), point);
        self.features[feature].over.map_or(value, |over| value / dot(self.form(over), point))
    }

    /// Adds `factor` × (numerator − `ratio` × denominator) to `form`, or `factor` × the feature
    /// if it is linear. Returns the size of the terms.
    #[inline(always)]
    pub fn add_to(&self, form: &mut [f64], factor: f64, feature: usize, ratio: f64) -> f64 {
        add_scaled(form, factor, self.form(feature));
        let mut magnitude = self.features[feature].magnitude;
        if let Some(over) = self.features[feature].over {
            add_scaled(form, -factor * ratio, self.form(over));
            magnitude += ratio.abs() * self.features[over].magnitude;
        }
        factor.abs() * magnitude
    }

    /// Makes `row` the form of [`Self::add_to`], with no bounds.
    #[inline(always)]
    pub fn set_row<S: Simd>(
        &self,
        rows: &mut Rows<S>,
        row: usize,
        feature: usize,
        ratio: f64,
        form: &mut [f64],
    ) {
        form.fill(0.0);
        let magnitude = self.add_to(form, 1.0, feature, ratio);
        rows.set(row, form, magnitude);
    }

    /// Sets each feature's row.
    #[inline(always)]
    pub fn set_rows<S: Simd>(&self, rows: &mut Rows<S>) {
        for (index, feature) in self.features.iter().enumerate() {
            if !feature.shared {
                rows.set(feature.row, self.form(index), feature.magnitude);
            }
        }
    }
}

fn lone_variable(coefficients: &[f64]) -> Option<usize> {
    let index = coefficients.iter().position(|&coefficient| coefficient == 1.0)?;
    (coefficients.iter().filter(|&&coefficient| coefficient != 0.0).count() == 1).then_some(index)
}
