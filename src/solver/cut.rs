//! A cut as the constraints write it, before it is a row.

use fearless_simd::prelude::*;

use crate::lanes::Arena;

/// Σ weight × the form of a fixed row + `constant` ≥ 0.
pub struct Cut<'a> {
    terms: &'a mut [(usize, f64)],
    count: usize,
    pub constant: f64,
    /// The size of the terms that the constant came from.
    pub magnitude: f64,
}

impl<'a> Cut<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, most_terms: usize) -> Self {
        Self { terms: arena.filled(most_terms, (0, 0.0)), count: 0, constant: 0.0, magnitude: 0.0 }
    }

    #[inline(always)]
    pub fn terms(&mut self) -> &mut [(usize, f64)] {
        &mut self.terms[..self.count]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.count, self.constant, self.magnitude) = (0, 0.0, 0.0);
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, weight: f64) {
        self.terms[self.count] = (row, weight);
        self.count += 1;
    }

    #[inline(always)]
    pub fn add_constant(&mut self, constant: f64) {
        self.constant += constant;
        self.magnitude += constant.abs();
    }
}
