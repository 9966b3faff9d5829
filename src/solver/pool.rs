//! The rows of a node's programme that come and go: the problem's own, and cuts.
//!
//! A row leaves the pool once the others imply it, and one of the problem's comes back if a point
//! breaks it. So the tableau holds little but what can bind.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::cut::Cut;
use super::lp::Lp;
use super::scaling::{ROUNDING, Scaling, WHOLE};
use super::simplex::FEASIBILITY;
use super::statement::{Statement, UNBOUNDED};
use super::tableau::ABSENT;
use crate::lanes::{Largest, WIDTH, combine};

/// Seating the vertex measures the size of the tableau again, and so slows the drift.
const RESEAT_FROM: f64 = 1e3;
const MOST_GROWN_CUTS: usize = 400;

/// What became of a cut.
pub struct Offered {
    /// By how much the point met it.
    pub surplus: f64,
    /// Its row, if it was added.
    pub added: Option<(usize, Scaling)>,
}

impl<S: Simd> Lp<'_, S> {
    /// Adds a cut if the vertex meets it by less than `slack`.
    /// That uses it up. Once there are enough cuts, it replaces the one that is furthest from binding.
    pub fn add_cut(&mut self, cut: &mut Cut<'_>, slack: f64) -> Offered {
        let (mut offset, mut rounding, mut reach, mut value) =
            (cut.constant, ROUNDING * cut.magnitude, 0.0, 0.0);
        let (terms, scalings) = (cut.terms(), &self.statement.scalings[..]);
        for (row, weight) in &mut *terms {
            let scaling = scalings[*row];
            offset += *weight * scaling.offset;
            rounding += weight.abs() * scaling.rounding;
            *weight *= scaling.scale;
            reach += weight.abs();
            value += *weight * self.tableau.value(*row);
        }
        let surplus = offset + value;
        let row = if surplus < slack { self.row_for_cut() } else { None };
        let Some(row) = row else { return Offered { surplus, added: None } };
        let scaling = Scaling::new(offset, reach, rounding);
        let (scale, bounds) = (1.0 / scaling.scale, scaling.scaled(0.0, f64::INFINITY));
        let fixed = self.statement.fixed;
        let kept = &mut self.cuts[(row - scalings.len()) * (fixed + 2)..][..fixed + 2];
        kept.fill(0.0);
        terms.iter().for_each(|&(source, factor)| kept[source] += factor);
        (kept[fixed], kept[fixed + 1]) = (scale, bounds[0]);
        self.place(row, terms, scale, bounds);
        Offered { surplus, added: Some((row, scaling)) }
    }

    pub fn allow_more_cuts(&mut self) {
        self.most_cuts += if self.most_cuts < MOST_GROWN_CUTS { 2 } else { 0 };
    }

    /// Lets a cut hold no longer.
    #[inline(always)]
    pub fn lift(&mut self, row: usize) {
        let place = self.tableau.places[row];
        if place < self.tableau.dimensions {
            self.tableau.set_bounds_at(place, [-WHOLE, WHOLE]);
            self.is_seated = false;
        } else {
            self.tableau.remove(place);
        }
    }

    pub fn lift_all_cuts(&mut self) {
        for row in self.statement.scalings.len()..self.tableau.places.len() {
            if self.tableau.places[row] != ABSENT {
                self.lift(row);
            }
        }
    }

    /// How many cuts meet at the vertex.
    #[inline(always)]
    pub fn binding_cuts(&self) -> usize {
        let places = &self.tableau.places[self.statement.scalings.len()..];
        places.iter().filter(|&&place| place < self.tableau.dimensions).count()
    }

    /// Takes the bounds of each row from `bounds`, and drops each row of the pool whose own bounds
    /// the others have been found to imply.
    pub fn adopt(&mut self, bounds: &[[f64; 2]]) {
        let (statement, first) = (self.statement, self.tableau.first_slot());
        for band in &mut self.tableau.bands {
            for (lane, &row) in band.rows.iter().enumerate() {
                [band.low[lane], band.high[lane]] = bounds[row];
            }
        }
        for place in (self.tableau.dimensions..first)
            .chain(self.tableau.end..self.tableau.end.next_multiple_of(WIDTH))
        {
            self.tableau.set_bounds_at(place, [0.0; 2]);
        }
        self.tableau.set_bounds_at(first, UNBOUNDED);
        self.ceiling = bounds[self.cost()][1];
        self.is_seated &= self.tableau.size < RESEAT_FROM;
        for (row, &[low, high]) in (statement.fixed..).zip(&bounds[statement.fixed..]) {
            let place = self.tableau.places[row];
            if place == ABSENT || place < first {
                continue;
            }
            let own = match row.checked_sub(statement.scalings.len()) {
                Some(cut) => [self.cuts[(cut + 1) * (statement.fixed + 2) - 1], WHOLE],
                None => statement.tableau.bounds(row),
            };
            if (low > own[0] || own[0] < -1.0) & (high < own[1] || own[1] > 1.0) & (low <= high) {
                self.tableau.remove(place);
            }
        }
    }

    #[inline(always)]
    fn row_for_cut(&mut self) -> Option<usize> {
        let (tableau, first) = (&mut self.tableau, self.statement.scalings.len());
        if let Some(vacant) = tableau.places[first..].iter().position(|&place| place == ABSENT) {
            return Some(first + vacant);
        }
        if tableau.places.len() < first + self.most_cuts {
            tableau.places.push(ABSENT);
            self.cuts.resize(self.cuts.len() + self.statement.fixed + 2, 0.0);
            return Some(tableau.places.len() - 1);
        }
        let mut loosest = (None, f64::NEG_INFINITY);
        for (row, &place) in (first..).zip(&tableau.places[first..]) {
            let slack = tableau.value_at(place) - tableau.bounds_at(place)[0];
            if (slack > loosest.1) & (place >= tableau.dimensions) {
                loosest = (Some(row), slack);
            }
        }
        loosest.0
    }

    /// Brings back the row of the problem that the vertex breaks most, if it has left the pool.
    #[simd]
    pub fn recall_broken_row(&mut self, simd: S) -> bool {
        let Statement { tableau: given, scalings, fixed, .. } = self.statement;
        if !self.tableau.places[*fixed..scalings.len()].contains(&ABSENT) {
            return false;
        }
        let (dimensions, spare) = (given.dimensions, std::mem::take(&mut self.tableau.spare[1]));
        let point = &mut spare.as_flattened_mut()[..dimensions];
        self.point(point);
        let (start, mut worst) = (given.places[*fixed] / WIDTH, Largest::new(simd));
        for (index, band) in (start - given.first_slot() / WIDTH..).zip(&given.bands[start..]) {
            let values = combine(simd, &given.entries[index * dimensions..], point);
            worst.offer((band.low - values).max(values - band.high));
        }
        self.tableau.spare[1] = spare;
        let Some(place) = worst.above(FEASIBILITY).map(|offset| start * WIDTH + offset) else {
            return false;
        };
        let row = given.row_at(place);
        if self.tableau.places[row] != ABSENT {
            return false;
        }
        let entries = given.entries_at(place, dimensions);
        let terms =
            Vec::from_iter(entries.blocks.iter().map(|block| block[entries.lane]).enumerate());
        self.place(row, &terms, 1.0, given.bounds_at(place));
        self.is_seated = false;
        true
    }
}
