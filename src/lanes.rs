//! Vectors and matrices stored in blocks of four numbers, for vector instructions.
//!
//! Nothing here fuses a multiplication with an addition, so every processor gives the same bits.

use std::ops::{Index, IndexMut};

use bumpalo::Bump;
use fearless_simd::{f64x4, prelude::*};

pub const WIDTH: usize = 4;

pub type Block<S> = f64x4<S>;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Block<S> {
    Block::splat(simd, value)
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// `target += factor * source`.
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (sum, term) in target.iter_mut().zip(source) {
        *sum += factor * term;
    }
}

/// Repeats `$body` for each small `$length`, so that the compiler can unroll its loops.
macro_rules! unrolled {
    ($length:expr, $name:ident => $body:expr) => {
        unrolled!($length, $name => $body, 2 3 4 5 6)
    };
    ($length:expr, $name:ident => $body:expr, $($small:literal)*) => {
        match $length {
            $($small => {
                let $name: usize = $small;
                $body
            })*
            $name => $body,
        }
    };
}
pub(crate) use unrolled;

/// The memory of one search, which is freed at once. A small problem would otherwise spend a
/// fifth of its time in the allocator.
#[derive(Clone, Copy)]
pub struct Arena<'a, S: Simd> {
    pub simd: S,
    pub bump: &'a Bump,
}

impl<S: Simd> ExtractToken for Arena<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<'a, S: Simd> Arena<'a, S> {
    #[inline(never)]
    pub fn filled<T: Copy>(self, len: usize, value: T) -> &'a mut [T] {
        self.bump.alloc_slice_fill_copy(len, value)
    }

    #[inline(always)]
    pub fn blocks(self, len: usize) -> &'a mut [Block<S>] {
        self.filled(len, splat(self.simd, 0.0))
    }

    #[inline(always)]
    pub fn lanes(self, len: usize) -> Lanes<'a, S> {
        Lanes { simd: self.simd, blocks: self.blocks(len.div_ceil(WIDTH)) }
    }

    #[inline(always)]
    pub fn matrix(self, rows: usize, columns: usize) -> Matrix<'a, S> {
        Matrix { columns, blocks: self.blocks(rows.div_ceil(WIDTH) * columns) }
    }
}

/// A vector, padded with zeros to whole blocks.
pub struct Lanes<'a, S: Simd> {
    simd: S,
    pub blocks: &'a mut [Block<S>],
}

impl<S: Simd> ExtractToken for Lanes<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self, bands: usize) {
        self.blocks[..bands].copy_from_slice(&other.blocks[..bands]);
    }
}

impl<S: Simd> Index<usize> for Lanes<'_, S> {
    type Output = f64;

    #[inline(always)]
    fn index(&self, index: usize) -> &f64 {
        &self.blocks[index / WIDTH][index % WIDTH]
    }
}

impl<S: Simd> IndexMut<usize> for Lanes<'_, S> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut f64 {
        &mut self.blocks[index / WIDTH][index % WIDTH]
    }
}

/// A matrix in bands of four rows. A band holds one block for each column.
pub struct Matrix<'a, S: Simd> {
    pub columns: usize,
    pub blocks: &'a mut [Block<S>],
}

impl<S: Simd> Matrix<'_, S> {
    #[inline(always)]
    pub fn band(&self, band: usize) -> &[Block<S>] {
        &self.blocks[band * self.columns..][..self.columns]
    }

    #[inline(always)]
    pub fn band_mut(&mut self, band: usize) -> &mut [Block<S>] {
        &mut self.blocks[band * self.columns..][..self.columns]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> + '_ {
        self.band(row / WIDTH).iter().map(move |block| block[row % WIDTH])
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> impl Iterator<Item = &mut f64> + '_ {
        self.band_mut(row / WIDTH).iter_mut().map(move |block| &mut block[row % WIDTH])
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Matrix<'_, S>, bands: usize) {
        let blocks = bands * self.columns;
        self.blocks[..blocks].copy_from_slice(&other.blocks[..blocks]);
    }

    /// Moves the row `from` to `to`, and leaves zeros in its place.
    #[inline(always)]
    pub fn move_row(&mut self, from: usize, to: usize) {
        for column in 0..self.columns {
            self[(to, column)] = self[(from, column)];
            self[(from, column)] = 0.0;
        }
    }
}

impl<S: Simd> Index<(usize, usize)> for Matrix<'_, S> {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.blocks[row / WIDTH * self.columns + column][row % WIDTH]
    }
}

impl<S: Simd> IndexMut<(usize, usize)> for Matrix<'_, S> {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.blocks[row / WIDTH * self.columns + column][row % WIDTH]
    }
}

/// Σ `terms[i]` × `factors[i]`: four dot products at once.
#[inline(always)]
pub fn combine<S: Simd>(simd: S, terms: &[Block<S>], factors: &[f64]) -> Block<S> {
    let mut sum = splat(simd, 0.0);
    for (term, factor) in terms.iter().zip(factors) {
        sum += *term * *factor;
    }
    sum
}

/// [`combine`] for factors that are themselves in blocks. `terms` is padded to whole blocks.
#[inline(always)]
pub fn combine_blocks<S: Simd>(simd: S, terms: &[Block<S>], factors: &[Block<S>]) -> Block<S> {
    let mut sum = splat(simd, 0.0);
    for (term, factor) in terms.as_chunks::<WIDTH>().0.iter().zip(factors) {
        sum += (term[0] * factor[0] + term[1] * factor[1])
            + (term[2] * factor[2] + term[3] * factor[3]);
    }
    sum
}

/// [`combine_blocks`] with the absolute value of each term.
#[inline(always)]
pub fn combine_magnitudes<S: Simd>(simd: S, terms: &[Block<S>], factors: &[Block<S>]) -> Block<S> {
    let mut sum = splat(simd, 0.0);
    for (term, factor) in terms.as_chunks::<WIDTH>().0.iter().zip(factors) {
        sum += (term[0].abs() * factor[0] + term[1].abs() * factor[1])
            + (term[2].abs() * factor[2] + term[3].abs() * factor[3]);
    }
    sum
}

/// The largest of the values offered block by block, and its position.
pub struct Largest<S: Simd> {
    value: Block<S>,
    band: Block<S>,
    next_band: Block<S>,
}

impl<S: Simd> Largest<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { value: splat(simd, f64::NEG_INFINITY), band: zero, next_band: zero }
    }

    #[inline(always)]
    pub fn offer(&mut self, values: Block<S>) {
        self.band = values.simd_gt(self.value).select(self.next_band, self.band);
        self.value = values.max(self.value);
        self.next_band += 1.0;
    }

    #[inline(always)]
    pub fn finish(self) -> (usize, f64) {
        let value = self.value.reduce_max();
        let leaders = self.value.simd_eq(value).to_bitmask();
        let lane = leaders.trailing_zeros() as usize % WIDTH;
        (self.band[lane] as u32 as usize * WIDTH + lane, value)
    }
}
