//! A condensed simplex tableau, with a proven bound on its rounding error.
//!
//! Every row of the programme has a value within ±1, two bounds, and a *place*. The first places
//! are the columns, one for each dimension. Their rows sit at a bound, and make the vertex. Each
//! later place is a *slot*, whose row the tableau gives as a combination of the columns.
//!
//! Rounding: at every point there are values, each within `drift` of a row's true one, that meet the
//! tableau exactly. An exact pivot keeps them. What rounding adds to the entries of a slot is taken
//! up by that slot's value. So the errors add up, and no later pivot multiplies them.

use std::hint::select_unpredictable as select;

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::scaling::ROUNDING;
use crate::lanes::{Arena, Block, WIDTH, larger, nothing, refill, smaller, splat, unrolled};

/// The place of a row that has left the tableau.
pub const ABSENT: usize = usize::MAX;
/// With this many dimensions, enough of the tableau is zero to pay for looking.
const SPARSE_FROM: usize = 12;

/// Four places.
#[derive(Clone, Copy)]
pub struct Band<S: Simd> {
    pub low: Block<S>,
    pub high: Block<S>,
    /// At the vertex.
    pub value: Block<S>,
    pub rows: [usize; WIDTH],
}

impl<S: Simd> Band<S> {
    #[inline(always)]
    fn vacant(simd: S) -> Self {
        let zero = Block::load_array(simd, [0.0; WIDTH]);
        Self { low: zero, high: zero, value: zero, rows: [0; WIDTH] }
    }

    /// For columns, the step to their other bound.
    #[inline(always)]
    pub fn reach(&self) -> Block<S> {
        (self.low - self.value) + (self.high - self.value)
    }
}

/// One row's entries: a lane of a block for each column.
#[derive(Clone, Copy)]
pub struct Entries<'t, S: Simd> {
    pub blocks: &'t [Block<S>],
    pub lane: usize,
}

impl<S: Simd> Entries<'_, S> {
    /// The entries in one band of columns.
    #[inline(always)]
    pub fn band(self, simd: S, band: usize) -> Block<S> {
        let (rest, lane) = (&self.blocks[band * WIDTH..], self.lane % WIDTH);
        match rest.first_chunk::<WIDTH>() {
            Some(whole) => Block::from_fn(simd, |column| whole[column][lane]),
            None => {
                Block::from_fn(simd, |column| rest.get(column).map_or(0.0, |block| block[lane]))
            }
        }
    }
}

pub struct Tableau<'a, S: Simd> {
    simd: S,
    pub dimensions: usize,
    /// Those of the columns, and then those of the slots.
    pub bands: Vec<'a, Band<S>>,
    /// For each band of slots, a block for each column.
    pub entries: Vec<'a, Block<S>>,
    /// Of each row.
    pub places: Vec<'a, usize>,
    /// The place after the last slot.
    pub end: usize,
    /// No slot's entries have magnitudes that add up to more. At least 1.
    pub size: f64,
    pub drift: f64,
    /// Zeros around a unit matrix, from which the columns' own entries are read.
    units: &'a [Block<S>],
    /// Room for two numbers for each column.
    pub spare: [&'a mut [[f64; WIDTH]]; 2],
}

impl<S: Simd> ExtractToken for Tableau<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<'a, S: Simd> Tableau<'a, S> {
    /// The first rows as columns at their low bound of −1, and room for `slots` more rows.
    #[inline(always)]
    pub fn new(arena: Arena<'a, S>, dimensions: usize, slots: usize) -> Self {
        let units = arena.blocks(2 * dimensions + WIDTH);
        (0..WIDTH).for_each(|lane| units[dimensions + lane][lane] = 1.0);
        let mut tableau = Self::empty(arena, units, dimensions, slots);
        tableau.end = dimensions.next_multiple_of(WIDTH);
        tableau.bands.resize(tableau.end / WIDTH, Band::vacant(arena.simd));
        for row in 0..dimensions {
            tableau.places.push(row);
            tableau.occupy(row, row, [-1.0, 1.0], -1.0);
        }
        tableau
    }

    /// One to be filled by [`Self::copy_from`], with room for `more` rows than this one has.
    #[inline(always)]
    pub fn blank(&self, arena: Arena<'a, S>, more: usize) -> Self {
        Self::empty(arena, self.units, self.dimensions, self.end - self.first_slot() + more)
    }

    fn empty(arena: Arena<'a, S>, units: &'a [Block<S>], dimensions: usize, slots: usize) -> Self {
        let (front, back) = (dimensions.div_ceil(WIDTH), slots.div_ceil(WIDTH));
        Self {
            simd: arena.simd,
            dimensions,
            bands: arena.vector(front + back),
            entries: arena.vector(back * dimensions),
            places: arena.vector(dimensions + slots),
            end: 0,
            size: 1.0 + ROUNDING,
            drift: 0.0,
            units,
            spare: arena.filled(2 * front, [0.0; WIDTH]).split_at_mut(front).into(),
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        refill(&mut self.bands, &other.bands);
        refill(&mut self.entries, &other.entries);
        refill(&mut self.places, &other.places);
        (self.end, self.size, self.drift) = (other.end, other.size, other.drift);
    }

    #[inline(always)]
    pub fn first_slot(&self) -> usize {
        self.dimensions.next_multiple_of(WIDTH)
    }

    #[inline(always)]
    pub fn row_at(&self, place: usize) -> usize {
        self.bands[place / WIDTH].rows[place % WIDTH]
    }

    #[inline(always)]
    pub fn value_at(&self, place: usize) -> f64 {
        self.bands[place / WIDTH].value[place % WIDTH]
    }

    #[inline(always)]
    pub fn bounds_at(&self, place: usize) -> [f64; 2] {
        let band = &self.bands[place / WIDTH];
        [band.low[place % WIDTH], band.high[place % WIDTH]]
    }

    #[inline(always)]
    pub fn set_bounds_at(&mut self, place: usize, [low, high]: [f64; 2]) {
        let band = &mut self.bands[place / WIDTH];
        (band.low[place % WIDTH], band.high[place % WIDTH]) = (low, high);
    }

    #[inline(always)]
    pub fn value(&self, row: usize) -> f64 {
        self.value_at(self.places[row])
    }

    #[inline(always)]
    pub fn bounds(&self, row: usize) -> [f64; 2] {
        self.bounds_at(self.places[row])
    }

    #[inline(always)]
    pub fn narrow(&mut self, row: usize, [low, high]: [f64; 2]) {
        let own = self.bounds(row);
        self.set_bounds_at(self.places[row], [larger(low, own[0]), smaller(high, own[1])]);
    }

    /// The entries of any place. Here and below, `dimensions` is the tableau's own, which a caller
    /// may know as a constant.
    #[inline(always)]
    pub fn entries_at(&self, place: usize, dimensions: usize) -> Entries<'_, S> {
        let slot_band = (place / WIDTH).wrapping_sub(dimensions.div_ceil(WIDTH));
        let is_column = place < dimensions;
        let blocks = select(is_column, self.units, &self.entries);
        let start = select(
            is_column,
            dimensions.wrapping_sub(place - place % WIDTH),
            slot_band.wrapping_mul(dimensions),
        );
        Entries { blocks: &blocks[start..][..dimensions], lane: place % WIDTH }
    }

    /// Adds `factor` × a row's entries to `sums`.
    pub fn add_entries(&self, sums: &mut [f64], row: usize, factor: f64) {
        if let Some(sum) = sums.get_mut(self.places[row]) {
            return *sum += factor;
        }
        let Entries { blocks, lane } = self.entries_at(self.places[row], self.dimensions);
        sums.iter_mut().zip(blocks).for_each(|(sum, block)| *sum += factor * block[lane]);
    }

    #[inline(always)]
    pub fn occupy(&mut self, place: usize, row: usize, bounds: [f64; 2], value: f64) {
        self.set_bounds_at(place, bounds);
        let band = &mut self.bands[place / WIDTH];
        (band.rows[place % WIDTH], band.value[place % WIDTH]) = (row, value);
        self.places[row] = place;
    }

    /// Adds a slot of zeros for the caller to occupy, and returns its place.
    #[inline(always)]
    pub fn push(&mut self) -> usize {
        if self.end.is_multiple_of(WIDTH) {
            self.bands.push(Band::vacant(self.simd));
            self.entries.extend_from_slice_copy(&self.units[..self.dimensions]);
        }
        self.end += 1;
        self.end - 1
    }

    /// Drops the row in a slot. The last one takes its place.
    pub fn remove(&mut self, place: usize) {
        let (dimensions, last, row) = (self.dimensions, self.end - 1, self.row_at(place));
        self.occupy(place, self.row_at(last), self.bounds_at(last), self.value_at(last));
        self.occupy(last, row, [0.0; 2], 0.0);
        (self.places[row], self.end) = (ABSENT, last);
        let [to, from] =
            [place, last].map(|place| (place - self.first_slot()) / WIDTH * dimensions);
        for column in 0..dimensions {
            self.entries[to + column][place % WIDTH] = self.entries[from + column][last % WIDTH];
            self.entries[from + column][last % WIDTH] = 0.0;
        }
        if last.is_multiple_of(WIDTH) {
            self.bands.pop();
            self.entries.truncate(from);
        }
    }

    /// Makes a slot Σ factor × row over `terms`, times `scale`, and returns its value. The
    /// magnitudes of the factors must add up to at most 1 / `scale`.
    #[simd]
    pub fn combine(&mut self, simd: S, place: usize, terms: &[(usize, f64)], scale: f64) -> f64 {
        let (sums, mut value) = (std::mem::take(&mut self.spare[0]), 0.0);
        unrolled!(self.dimensions, dimensions => {
            let sums = &mut sums[..dimensions.div_ceil(WIDTH)];
            sums.fill([0.0; WIDTH]);
            for &(row, factor) in terms {
                let source = self.places[row];
                value += factor * self.value_at(source);
                if dimensions >= SPARSE_FROM && source < dimensions {
                    sums.as_flattened_mut()[source] += factor;
                    continue;
                }
                let entries = self.entries_at(source, dimensions);
                for (band, sum) in sums.iter_mut().enumerate() {
                    (Block::load_array_ref(simd, sum) + entries.band(simd, band) * factor).store_array(sum);
                }
            }
            let start = (place / WIDTH - sums.len()) * dimensions;
            for (block, sum) in self.entries[start..][..dimensions].iter_mut().zip(sums.as_flattened()) {
                block[place % WIDTH] = sum * scale;
            }
        });
        self.spare[0] = sums;
        self.drift += (terms.len() + 2) as f64 * f64::EPSILON * self.size;
        value * scale
    }

    /// Exchanges the rows of a `column` and a `slot`, and moves the vertex until the row that is now
    /// the column has the value `target`.
    #[inline(always)]
    pub fn pivot(&mut self, dimensions: usize, slot: usize, column: usize, target: f64) {
        let (front, lane) = (dimensions.div_ceil(WIDTH), slot % WIDTH);
        let (entering, leaving) = (self.row_at(slot), self.row_at(column));
        let (entering_bounds, leaving_bounds) = (self.bounds_at(slot), self.bounds_at(column));
        let (start, change) = ((slot / WIDTH - front) * dimensions, target - self.value_at(slot));
        let factors = &mut self.spare[0].as_flattened_mut()[..dimensions];
        let mut own_size = 1.0;
        for (factor, block) in factors.iter_mut().zip(&self.entries[start..][..dimensions]) {
            *factor = block[lane];
            own_size += factor.abs();
        }
        let inverse = 1.0 / factors[column];
        let steepest = eliminate(
            &mut self.entries,
            &mut self.bands[front..],
            factors,
            (column, inverse),
            change,
        );
        let own = &mut self.entries[start..][..dimensions];
        for (block, factor) in own.iter_mut().zip(&*factors) {
            block[lane] = factor * -inverse;
        }
        own[column][lane] = inverse;
        self.occupy(slot, leaving, leaving_bounds, self.value_at(column) + change * inverse);
        self.occupy(column, entering, entering_bounds, target);
        // An entry is off by three roundings of what it gains, and one of what it becomes.
        self.size += larger(steepest, inverse.abs()) * own_size;
        self.drift += 2.5 * f64::EPSILON * self.size;
    }

    /// No point has less of `sign` × the row of a place, given the bounds of the columns.
    #[simd]
    pub fn least_at(&self, simd: S, place: usize, sign: f64) -> f64 {
        let entries = self.entries_at(place, self.dimensions);
        let (mut least, mut size) = (nothing(simd), nothing(simd));
        for (index, band) in self.bands[..self.first_slot() / WIDTH].iter().enumerate() {
            let entry = entries.band(simd, index) * sign;
            least += (entry * band.low).min(entry * band.high);
            size += entry.abs();
        }
        least.reduce_sum() - (self.drift + ROUNDING) * (size.reduce_sum() + 1.0)
    }

    /// Reduced-cost tightening. The row of a slot is at least its bound plus |entry| × the distance
    /// of any one column from its cheap end, so that distance is at most room / |entry|.
    #[inline(always)]
    pub fn narrow_columns(&mut self, slot: usize) {
        let room = larger(self.bounds_at(slot)[1] - self.least_at(self.simd, slot, 1.0), 1e-50)
            * (1.0 + 1e-5);
        for index in 0..self.first_slot() / WIDTH {
            let entry = self.entries_at(slot, self.dimensions).band(self.simd, index);
            let [falling, rising] =
                [room / (-entry).max(1e-100) + 1e-9, room / entry.max(1e-100) + 1e-9];
            let band = &mut self.bands[index];
            (band.low, band.high) =
                (band.low.max(band.high - falling), band.high.min(band.low + rising));
        }
    }

    /// Narrows every slot to what the bounds of the columns imply.
    #[inline(always)]
    pub fn narrow_slots(&mut self, dimensions: usize) {
        let (columns, slots) = self.bands.split_at_mut(dimensions.div_ceil(WIDTH));
        let ([middles, radii], error) = (&mut self.spare, self.drift + 2.0 * ROUNDING);
        for ((band, middle), radius) in
            columns.iter().zip(&mut middles[..columns.len()]).zip(&mut radii[..columns.len()])
        {
            ((band.high + band.low) * 0.5).store_array(middle);
            // The margin keeps an implied bound from standing in for the rows that imply it.
            ((band.high - band.low) * (0.5 + 5e-6) + error).store_array(radius);
        }
        let (middles, radii) =
            (&middles.as_flattened()[..dimensions], &radii.as_flattened()[..dimensions]);
        intersect(splat(self.simd, error + 1e-9), &self.entries, slots, middles, radii);
    }
}

/// Gauss–Jordan elimination of one column by a row with the entries `factors`. Returns the largest
/// multiple of that row that was taken.
#[inline(always)]
fn eliminate<S: Simd>(
    mut entries: &mut [Block<S>],
    slots: &mut [Band<S>],
    factors: &[f64],
    (column, inverse): (usize, f64),
    change: f64,
) -> f64 {
    let mut steepest = splat(slots[0].value.simd, 0.0);
    for band in slots {
        let own;
        (own, entries) = entries.split_at_mut(factors.len());
        let direction = own[column] * inverse;
        if factors.len() >= SPARSE_FROM && direction.simd_eq(0.0).all_true() {
            continue;
        }
        for (entry, factor) in own.iter_mut().zip(factors) {
            *entry -= direction * *factor;
        }
        own[column] = direction;
        band.value += direction * change;
        steepest = steepest.max(direction.abs());
    }
    steepest.reduce_max()
}

/// Keeps each slot within entries · middles ± (|entries| · radii + `slack`).
#[inline(always)]
fn intersect<S: Simd>(
    slack: Block<S>,
    mut entries: &[Block<S>],
    slots: &mut [Band<S>],
    middles: &[f64],
    radii: &[f64],
) {
    for band in slots {
        let own;
        (own, entries) = entries.split_at(middles.len());
        let (mut middle, mut radius) = (nothing(slack.simd), slack);
        for ((entry, own_middle), own_radius) in own.iter().zip(middles).zip(radii) {
            middle += *entry * *own_middle;
            radius += entry.abs() * *own_radius;
        }
        (band.low, band.high) = (band.low.max(middle - radius), band.high.min(middle + radius));
    }
}
