//! A problem's linear programme as it is before the search, which no node changes.
//!
//! Its *fixed* rows are the coordinates, the cost, the other variables, and the sums that networks
//! and norms read. After them come the problem's own rows.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::problem::Problem;
use super::scaling::{ROUNDING, Scaling};
use super::space::Space;
use super::tableau::Tableau;
use crate::lanes::{Arena, Block, WIDTH, nothing};

/// The cost's bounds in a node's tableau, so that it stays in the first slot.
pub const UNBOUNDED: [f64; 2] = [-1e300, 1e300];

pub struct Statement<'a, S: Simd> {
    /// Every row, with the coordinates for columns.
    pub tableau: Tableau<'a, S>,
    pub scalings: Vec<'a, Scaling>,
    /// How many rows are fixed.
    pub fixed: usize,
    /// Whether a row is so large that a point must keep a margin from its bounds.
    pub has_margins: bool,
}

impl<'a, S: Simd> Statement<'a, S> {
    /// `sums` are the coefficients on x of the last fixed rows.
    #[simd]
    pub fn new(arena: Arena<'a, S>, problem: &Problem, space: &Space<'_>, sums: &[&[f64]]) -> Self {
        let (simd, dimensions, count) = (arena.simd, space.dimensions(), problem.variables.len());
        let (fixed, free) = (space.first_sum() + sums.len(), (f64::NEG_INFINITY, f64::INFINITY));
        let slots = fixed + space.open_rows.len() - dimensions;
        let (mut tableau, mut scalings) =
            (Tableau::new(arena, dimensions, slots), arena.vector(dimensions + slots));
        for &variable in &space.coordinates {
            let (low, high) = space.bounds[variable];
            scalings.push(Scaling::new((high + low) / 2.0, (high - low) / 2.0, 0.0));
        }

        let units = arena.filled(2 * count, 0.0);
        units[count] = 1.0;
        let mut forms = arena.vector(slots);
        forms.push((&problem.objective[..], free));
        for &variable in space.dependents {
            forms.push((&units[count - variable..][..count], space.bounds[variable]));
        }
        sums.iter().for_each(|&sum| forms.push((sum, free)));
        for row in space.open_rows.iter().map(|&index| &problem.rows[index]) {
            forms.push((&row.a, row.range()));
        }

        tableau.places.resize(dimensions + slots, 0);
        for (band, forms) in forms.chunks(WIDTH).enumerate() {
            let first = tableau.push();
            tableau.end = first + forms.len();
            let entries = &mut tableau.entries[band * dimensions..];
            let sums =
                std::array::from_fn(|lane| forms.get(lane).map_or(&units[..count], |form| form.0));
            let (offsets, magnitudes) = space.express(simd, sums, entries);
            let mut reach = nothing(simd);
            entries.iter().for_each(|entry| reach += entry.abs());
            let own: [Scaling; WIDTH] = std::array::from_fn(|lane| {
                Scaling::new(offsets[lane], reach[lane], ROUNDING * magnitudes[lane])
            });
            let inverses = 1.0 / Block::from_fn(simd, |lane| own[lane].scale);
            entries.iter_mut().for_each(|entry| *entry *= inverses);
            for ((place, scaling), &(_, (low, high))) in (first..).zip(own).zip(forms) {
                tableau.occupy(place, scalings.len(), scaling.scaled(low, high), 0.0);
                scalings.push(scaling);
            }
        }
        tableau.set_bounds_at(tableau.first_slot(), UNBOUNDED);
        let has_margins = scalings.iter().any(|scaling| scaling.margin() > 0.0);
        Self { tableau, scalings, fixed, has_margins }
    }
}
