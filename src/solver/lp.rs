//! A node's linear programme: a tableau, a ceiling on the cost, and the scaling between them and the
//! problem. Its cuts and other rows that come and go are the business of `pool`.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::scaling::{Scaling, WHOLE};
use super::simplex::Empty;
use super::statement::Statement;
use super::tableau::{ABSENT, Tableau};
use crate::lanes::{Arena, refill, smaller};

/// Memory is set aside for so many, and grows for more.
const USUAL_CUTS: usize = 12;
/// A tableau is built afresh once its drift has grown by this much.
const MOST_DRIFT: f64 = 1e-8;

pub struct Lp<'a, S: Simd> {
    pub tableau: Tableau<'a, S>,
    /// The most that the cost's row may be.
    pub ceiling: f64,
    /// Whether the vertex was seated after the bounds of its columns last changed.
    pub is_seated: bool,
    /// The drift at which the tableau is next built afresh.
    most_drift: f64,
    pub statement: &'a Statement<'a, S>,
    pub most_cuts: usize,
    /// For each cut, a factor on each fixed row, then the scale of their sum, then the low bound
    /// that it came with. The cuts' rows follow the statement's.
    pub cuts: Vec<'a, f64>,
}

impl<S: Simd> ExtractToken for Lp<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.tableau.token()
    }
}

impl<'a, S: Simd> Lp<'a, S> {
    pub fn new(arena: Arena<'a, S>, statement: &'a Statement<'a, S>, most_cuts: usize) -> Self {
        let mut tableau = statement.tableau.blank(arena, most_cuts.min(USUAL_CUTS));
        tableau.copy_from(&statement.tableau);
        let cuts = arena.vector(most_cuts.min(USUAL_CUTS) * (statement.fixed + 2));
        Self {
            tableau,
            ceiling: WHOLE,
            is_seated: false,
            most_drift: MOST_DRIFT,
            statement,
            most_cuts,
            cuts,
        }
    }

    /// One to be filled by [`Self::copy_from`].
    pub fn blank(&self, arena: Arena<'a, S>) -> Self {
        let cuts = arena.vector(self.cuts.capacity());
        Self { tableau: self.blank_tableau(arena), cuts, ..*self }
    }

    /// One with room for this programme and its cuts.
    pub fn blank_tableau(&self, arena: Arena<'a, S>) -> Tableau<'a, S> {
        self.tableau.blank(arena, self.most_cuts.min(USUAL_CUTS))
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.tableau.copy_from(&other.tableau);
        refill(&mut self.cuts, &other.cuts);
        self.most_cuts = other.most_cuts;
        (self.ceiling, self.is_seated, self.most_drift) =
            (other.ceiling, other.is_seated, other.most_drift);
    }

    /// Becomes a copy of `other` whose vertices meet even very large rows as they were given. No
    /// proof may rest on it.
    pub fn copy_for_trial(&mut self, other: &Self) {
        self.copy_from(other);
        if !self.statement.has_margins {
            return;
        }
        self.is_seated = false;
        for (row, scaling) in self.statement.scalings.iter().enumerate() {
            if self.tableau.places[row] != ABSENT {
                let ([low, high], margin) = (self.tableau.bounds(row), scaling.margin());
                if high - low > 4.0 * margin {
                    self.tableau.narrow(row, [low + margin, high - margin]);
                }
            }
        }
    }

    /// Makes `tableau` a copy of its own in which the ceiling bounds the cost, as any other row.
    #[inline(always)]
    pub fn copy_closed(&self, tableau: &mut Tableau<'a, S>) {
        tableau.copy_from(&self.tableau);
        tableau.set_bounds_at(tableau.first_slot(), [-WHOLE, self.ceiling]);
    }

    /// The row of the objective.
    #[inline(always)]
    pub fn cost(&self) -> usize {
        self.tableau.dimensions
    }

    /// Minimises the cost up to `cutoff`.
    pub fn solve(&mut self, cutoff: f64) -> Result<(), Empty> {
        let [_, most] = self.scaling(self.cost()).scaled(f64::NEG_INFINITY, cutoff);
        self.ceiling = smaller(self.ceiling, most);
        let simd = self.token();
        if !std::mem::replace(&mut self.is_seated, true) {
            self.tableau.seat(simd)?;
        }
        if !self.tableau.minimise(simd, self.ceiling)? || self.tableau.drift > self.most_drift {
            self.rebuild(simd);
            self.tableau.seat(simd)?;
            self.tableau.minimise(simd, self.ceiling)?;
            self.most_drift = 2.0 * self.tableau.drift + MOST_DRIFT;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn scaling(&self, row: usize) -> Scaling {
        self.statement.scalings[row]
    }

    /// A fixed row's form at the present vertex.
    #[inline(always)]
    pub fn value(&self, row: usize) -> f64 {
        self.scaling(row).form(self.tableau.value(row))
    }

    /// The bounds of a fixed row's form.
    #[inline(always)]
    pub fn range(&self, row: usize) -> (f64, f64) {
        self.scaling(row).range(self.tableau.bounds(row))
    }

    /// Requires `low` ≤ a fixed row's form ≤ `high`, on top of its present bounds.
    #[inline(always)]
    pub fn narrow(&mut self, row: usize, low: f64, high: f64) {
        self.tableau.narrow(row, self.scaling(row).scaled(low, high));
        self.is_seated = false;
    }

    /// No point of the programme costs less.
    #[inline(always)]
    pub fn least_cost(&self) -> f64 {
        let scaling = self.scaling(self.cost());
        scaling.form(self.tableau.least_at(self.token(), self.tableau.first_slot(), 1.0))
            - scaling.rounding
    }

    /// How far the vertex is below the most that a point may cost.
    #[inline(always)]
    pub fn room(&self) -> f64 {
        (self.ceiling - self.tableau.value(self.cost())) * self.scaling(self.cost()).scale
    }

    /// Writes the coordinates of the vertex.
    #[inline(always)]
    pub fn point(&self, point: &mut [f64]) {
        for (value, &place) in point.iter_mut().zip(&self.tableau.places) {
            *value = self.tableau.value_at(place);
        }
    }

    /// What the cost gains with the scaled value of a row, while the other columns stay.
    #[inline(always)]
    pub fn dual(&self, row: usize) -> f64 {
        let duals = &self.tableau.entries[..self.tableau.dimensions];
        duals
            .get(self.tableau.places[row])
            .map_or(0.0, |block| block[0] * self.scaling(self.cost()).scale)
    }

    /// The least that it costs to move a fixed row's form to `target`, up to all the room there is.
    pub fn penalty(&self, row: usize, target: f64) -> f64 {
        let (scaling, place) = (self.scaling(row), self.tableau.places[row]);
        let gain =
            self.tableau.penalty(self.token(), place, (target - scaling.offset) / scaling.scale);
        smaller(gain * self.scaling(self.cost()).scale, self.room())
    }

    /// Leaves the vertex by `length` × a `direction` in the columns, until it is next solved.
    #[inline(always)]
    pub fn advance(&mut self, direction: &[f64], length: f64) {
        self.tableau.advance(self.token(), direction, length);
        self.is_seated = false;
    }

    /// Makes `row` the sum of `terms` times `scale`, in its own slot or a new one.
    #[inline(always)]
    pub fn place(&mut self, row: usize, terms: &[(usize, f64)], scale: f64, bounds: [f64; 2]) {
        let tableau = &mut self.tableau;
        let place =
            if tableau.places[row] == ABSENT { tableau.push() } else { tableau.places[row] };
        let value = tableau.combine(tableau.token(), place, terms, scale);
        tableau.occupy(place, row, bounds, value);
        // Crossed bounds are found when the vertex is seated.
        self.is_seated &= bounds[0] <= bounds[1];
    }

    /// Builds the tableau afresh from the statement, on as many of its columns as are independent.
    #[cold]
    #[simd]
    fn rebuild(&mut self, _simd: S) {
        let (statement, old) = (self.statement, &self.tableau);
        let bounds =
            old.places.iter().map(|&place| (place != ABSENT).then(|| old.bounds_at(place)));
        let (bounds, dimensions) = (std::vec::Vec::from_iter(bounds), old.dimensions);
        let wanted = std::vec::Vec::from_iter((0..dimensions).map(|column| old.row_at(column)));
        self.tableau.copy_from(&statement.tableau);
        self.tableau.places.resize(bounds.len(), ABSENT);
        for (row, bounds) in bounds.into_iter().enumerate() {
            match (bounds, row.checked_sub(statement.scalings.len())) {
                (None, None) => self.tableau.remove(self.tableau.places[row]),
                (None, Some(_)) => {}
                (Some(bounds), None) => {
                    self.tableau.set_bounds_at(self.tableau.places[row], bounds)
                }
                (Some(bounds), Some(cut)) => {
                    let (factors, rest) =
                        self.cuts[cut * (statement.fixed + 2)..].split_at(statement.fixed);
                    let terms =
                        factors.iter().copied().enumerate().filter(|&(_, factor)| factor != 0.0);
                    self.place(row, &std::vec::Vec::from_iter(terms), rest[0], bounds);
                }
            }
        }
        self.is_seated = true;
        for &row in wanted.iter().filter(|&&row| row >= dimensions) {
            let (slot, tableau) = (self.tableau.places[row], &mut self.tableau);
            let (entries, mut best) = (tableau.entries_at(slot, dimensions), (0, 0.0));
            for (column, block) in entries.blocks.iter().enumerate() {
                if block[entries.lane].abs() > best.1 && !wanted.contains(&tableau.row_at(column)) {
                    best = (column, block[entries.lane].abs());
                }
            }
            if best.1 > 1e-6 {
                tableau.pivot(dimensions, slot, best.0, tableau.bounds_at(slot)[0]);
            }
        }
    }
}
