//! Linear functions of a recipe, and the quantities made of them.

use crate::concrete::Material;
use crate::lanes::{add_scaled, dot};

/// `terms` · kg + `constant`, with a term for each material.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    pub terms: Vec<f64>,
    pub constant: f64,
}

impl Form {
    pub fn of(materials: &[Material], term: impl Fn(&Material) -> f64) -> Self {
        Self { terms: materials.iter().map(term).collect(), constant: 0.0 }
    }

    /// The mass of the chosen materials.
    pub fn mass(materials: &[Material], chosen: impl Fn(&Material) -> bool) -> Self {
        Self::of(materials, |material| f64::from(chosen(material)))
    }

    pub fn single(materials: &[Material], index: usize) -> Self {
        let mut form = Self::constant(materials, 0.0);
        form.terms[index] = 1.0;
        form
    }

    pub fn constant(materials: &[Material], constant: f64) -> Self {
        Self { terms: vec![0.0; materials.len()], constant }
    }

    pub fn value(&self, kg: &[f64]) -> f64 {
        dot(&self.terms, kg) + self.constant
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

/// The least of the forms in `top`, over the least of those in `bottom` if there are any.
///
/// Several forms stand for a capped credit: cement + k × min(ash, cap × cement) is the lesser of
/// two forms, so a limit on it is two rows and needs no variable of its own.
#[derive(Clone, Debug)]
pub struct Fraction {
    pub top: Vec<Form>,
    pub bottom: Vec<Form>,
}

impl Fraction {
    pub fn over(top: Form, bottom: Form) -> Self {
        Self { top: vec![top], bottom: vec![bottom] }
    }

    pub fn percent(top: Form, bottom: Form) -> Self {
        Self::over(top.times(100.0), bottom)
    }

    /// Zero over zero is zero: none of an ingredient is no share of nothing.
    pub fn value(&self, kg: &[f64]) -> f64 {
        let least = |forms: &[Form]| {
            forms.iter().map(|form| form.value(kg)).reduce(f64::min).unwrap_or(1.0)
        };
        let top = least(&self.top);
        if top == 0.0 { 0.0 } else { top / least(&self.bottom) }
    }

    /// For each pairing of a top with a bottom: top − `bound` × bottom, and that bottom.
    pub fn excesses(&self, bound: f64) -> impl Iterator<Item = (Form, Option<&Form>)> {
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

impl From<Form> for Fraction {
    fn from(form: Form) -> Self {
        Self { top: vec![form], bottom: Vec::new() }
    }
}
