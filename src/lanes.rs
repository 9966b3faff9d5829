//! Vectors and matrices stored in blocks of four numbers, for vector instructions.
//!
//! Nothing here fuses a multiplication with an addition, so every processor gives the same bits.

use std::ops::{Index, IndexMut};

use bumpalo::Bump;
use bumpalo::collections::Vec;
use fearless_simd::{f64x4, prelude::*, u64x4};

pub const WIDTH: usize = 4;

pub type Block<S> = f64x4<S>;

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Block<S> {
    Block::splat(simd, value)
}

/// The start of a sum. Adding to −0 changes no number, so the compiler leaves that step out.
#[inline(always)]
pub fn nothing<S: Simd>(simd: S) -> Block<S> {
    splat(simd, -0.0)
}

/// Makes `target` a copy of `source`.
#[inline(always)]
pub fn refill<T: Copy>(target: &mut Vec<'_, T>, source: &[T]) {
    target.clear();
    target.extend_from_slice_copy(source);
}

/// As `f64::max` for numbers that are never NaN, in one instruction.
#[inline(always)]
pub fn larger(first: f64, second: f64) -> f64 {
    if first > second { first } else { second }
}

#[inline(always)]
pub fn smaller(first: f64, second: f64) -> f64 {
    if first < second { first } else { second }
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
        unrolled!($length, $name => $body, 2 3 4 5 6 7 8)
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

/// Runs `$body` with the widest instructions that a block can use. Each set of instructions is
/// another copy of the solver to build and to load, so x86-64 has only two.
macro_rules! with_simd {
    ($simd:ident => $body:expr) => {{
        let level = fearless_simd::Level::new();
        #[cfg(target_arch = "x86_64")]
        match (level.as_avx2(), level.as_sse2()) {
            (Some($simd), _) => $body,
            (None, Some($simd)) => $body,
            (None, None) => unreachable!("every x86-64 processor has SSE2"),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(level, $simd => $body)
    }};
}
pub(crate) use with_simd;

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

    /// An empty vector with room for `capacity` items, which is not touched until it is used.
    #[inline(always)]
    pub fn vector<T>(self, capacity: usize) -> Vec<'a, T> {
        Vec::with_capacity_in(capacity, self.bump)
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
}

impl<S: Simd> Index<(usize, usize)> for Matrix<'_, S> {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.blocks[row / WIDTH * self.columns + column][row % WIDTH]
    }
}

/// Σ `terms[i]` × `factors[i]`: four dot products at once.
#[inline(always)]
pub fn combine<S: Simd>(simd: S, terms: &[Block<S>], factors: &[f64]) -> Block<S> {
    let mut sum = nothing(simd);
    for (term, factor) in terms.iter().zip(factors) {
        sum += *term * *factor;
    }
    sum
}

/// [`combine`] for factors that are themselves in blocks. `terms` is padded to whole blocks.
#[inline(always)]
pub fn combine_blocks<S: Simd>(simd: S, terms: &[Block<S>], factors: &[Block<S>]) -> Block<S> {
    let mut sum = nothing(simd);
    for (term, factor) in terms.as_chunks::<WIDTH>().0.iter().zip(factors) {
        sum += (term[0] * factor[0] + term[1] * factor[1])
            + (term[2] * factor[2] + term[3] * factor[3]);
    }
    sum
}

/// [`combine_blocks`] with the absolute value of each term.
#[inline(always)]
pub fn combine_magnitudes<S: Simd>(simd: S, terms: &[Block<S>], factors: &[Block<S>]) -> Block<S> {
    let mut sum = nothing(simd);
    for (term, factor) in terms.as_chunks::<WIDTH>().0.iter().zip(factors) {
        sum += (term[0].abs() * factor[0] + term[1].abs() * factor[1])
            + (term[2].abs() * factor[2] + term[3].abs() * factor[3]);
    }
    sum
}

/// The largest of the values offered block by block, and its position. The position rides in the
/// last bits of the value, which is then right to about 1e-12.
pub struct Largest<S: Simd> {
    best: Block<S>,
    positions: u64x4<S>,
}

impl<S: Simd> Largest<S> {
    const POSITION: u64 = (1 << 13) - 1;

    /// Values below zero count as zero.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { best: splat(simd, 0.0), positions: u64x4::load_array(simd, [0, 1, 2, 3]) }
    }

    #[inline(always)]
    pub fn offer(&mut self, values: Block<S>) {
        let tagged = values.to_bits() & !Self::POSITION | self.positions;
        self.best = Block::from_bits(tagged).max(self.best);
        self.positions += WIDTH as u64;
    }

    /// The position of the largest value, if that is above `floor`.
    #[inline(always)]
    pub fn above(self, floor: f64) -> Option<usize> {
        let value = self.best.reduce_max();
        (value > floor).then_some((value.to_bits() & Self::POSITION) as usize)
    }
}
