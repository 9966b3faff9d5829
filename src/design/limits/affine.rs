//! Affine functions of a recipe, and the quantities made of them.

use crate::lanes::{add_scaled, dot};
use crate::solver::{Norm, NormRow};

/// `terms` · kg + `constant`, with a term for each of a candidate's unknowns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affine {
    pub terms: Vec<f64>,
    pub constant: f64,
}

impl Affine {
    /// A function of the materials alone may be given their kilograms alone.
    pub fn value(&self, point: &[f64]) -> f64 {
        let shared = self.terms.len().min(point.len());
        debug_assert!(self.terms[shared..].iter().all(|&term| term == 0.0));
        dot(&self.terms[..shared], &point[..shared]) + self.constant
    }

    pub fn is_zero(&self) -> bool {
        self.constant == 0.0 && self.terms.iter().all(|&term| term == 0.0)
    }

    /// `self` + `factor` × `other`.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        add_scaled(&mut self.terms, factor, &other.terms);
        self.constant += factor * other.constant;
        self
    }

    pub fn times(mut self, factor: f64) -> Self {
        self.terms.iter_mut().for_each(|term| *term *= factor);
        self.constant *= factor;
        self
    }

    pub fn shifted(mut self, constant: f64) -> Self {
        self.constant += constant;
        self
    }
}

/// The least of the functions in `top`, over the least of those in `bottom` if there are any.
///
/// Several functions stand for a capped credit: cement + k × min(ash, cap × cement) is the lesser of
/// two functions, so a limit on it is two rows and needs no variable of its own.
#[derive(Clone, Debug)]
pub struct Fraction {
    pub top: Vec<Affine>,
    pub bottom: Vec<Affine>,
}

impl Fraction {
    pub fn over(top: Affine, bottom: Affine) -> Self {
        Self { top: vec![top], bottom: vec![bottom] }
    }

    pub fn percent(top: Affine, bottom: Affine) -> Self {
        Self::over(top.times(100.0), bottom)
    }

    /// Zero over zero is zero: none of an ingredient is no share of nothing.
    pub fn value(&self, kg: &[f64]) -> f64 {
        let least = |functions: &[Affine]| {
            functions.iter().map(|function| function.value(kg)).reduce(f64::min).unwrap_or(1.0)
        };
        let top = least(&self.top);
        if top == 0.0 { 0.0 } else { top / least(&self.bottom).max(1e-9) }
    }

    /// For each pairing of a top with a bottom: top − `bound` × bottom, and that bottom.
    pub fn excesses(&self, bound: f64) -> impl Iterator<Item = (Affine, Option<&Affine>)> {
        self.top.iter().flat_map(move |top| {
            let alone = self.bottom.is_empty().then(|| (top.clone().shifted(-bound), None));
            alone.into_iter().chain(
                self.bottom
                    .iter()
                    .map(move |bottom| (top.clone().plus(-bound, bottom), Some(bottom))),
            )
        })
    }
}

impl From<Affine> for Fraction {
    fn from(function: Affine) -> Self {
        Self { top: vec![function], bottom: Vec::new() }
    }
}

/// The length of a vector of functions. Each comes with the weight of its negative values.
#[derive(Clone, Debug)]
pub struct Distance(pub Vec<(Affine, f64)>);

impl Distance {
    /// Each function's weight at a point, and its value.
    fn parts(&self, point: &[f64]) -> impl Iterator<Item = (&Affine, f64, f64)> {
        self.0.iter().map(move |(function, below)| {
            let value = function.value(point);
            (function, if value < 0.0 { *below } else { 1.0 }, value)
        })
    }

    pub fn value(&self, point: &[f64]) -> f64 {
        self.parts(point).map(|(_, weight, value)| (weight * value).powi(2)).sum::<f64>().sqrt()
    }

    /// The plane that touches it at a point, and lies nowhere above it. `zero` has a term for each unknown.
    pub fn tangent(&self, point: &[f64], zero: Affine) -> Affine {
        let length = self.value(point).max(1e-12);
        self.parts(point).fold(zero, |plane, (function, weight, value)| {
            plane.plus(weight * weight * value / length, function)
        })
    }

    /// For a problem of so many variables.
    pub fn as_norm(&self, name: &str, max: f64, variables: usize) -> Norm {
        let row = |(function, below): &(Affine, f64)| {
            let mut a = function.terms.clone();
            a.resize(variables, 0.0);
            NormRow { a, constant: function.constant, below: *below }
        };
        Norm { name: name.to_owned(), max, rows: self.0.iter().map(row).collect() }
    }
}
