//! An aggregate's grading curve.

use super::envelope::SIEVES;
use crate::units::rounded;

/// An aggregate's size D is the first sieve that passes this much, as EN 12620 allows.
const NOMINAL_PASSING: f64 = 85.0;

/// A typical concrete sand: sieve in mm, and % passing.
const TYPICAL_SAND: [(f64, f64); 7] =
    [(0.125, 3.0), (0.25, 12.0), (0.5, 35.0), (1.0, 60.0), (2.0, 80.0), (4.0, 97.0), (8.0, 100.0)];

/// % passing by sieve in mm, straight between points on a logarithmic scale of sieves.
#[derive(Clone, Debug, PartialEq)]
pub struct Grading {
    /// Rising, from 0 % to 100 %.
    points: Vec<(f64, f64)>,
    size: f64,
}

impl Grading {
    /// From measured points, sorted and rising. The curve reaches 0 % one halving below the first
    /// sieve, and 100 % one doubling above the last.
    pub fn measured(points: &[(f64, f64)]) -> Result<Self, String> {
        let Some(&(size, _)) = points.iter().find(|point| point.1 >= NOMINAL_PASSING) else {
            return Err(format!(
                "expected % passing, up to a sieve that passes at least {NOMINAL_PASSING}; these look like fractions or % retained"
            ));
        };
        let (first, last) = (points[0].0, points[points.len() - 1].0);
        let points = [&[(first / 2.0, 0.0)], points, &[(last * 2.0, 100.0)]].concat();
        Ok(Self { points, size: rounded(size, 6) })
    }

    pub fn typical_sand() -> Self {
        Self { points: [&[(0.063, 0.0)], &TYPICAL_SAND[..]].concat(), size: 4.0 }
    }

    /// An aggregate known only as d/D. It follows Fuller's curve between the two, but a sand
    /// from zero is a typical one, cut off at D.
    pub fn of_size(least: f64, size: f64) -> Self {
        let sand = Self::typical_sand();
        let mut points: Vec<(f64, f64)> = if least > 0.0 {
            let between = SIEVES.into_iter().filter(|&sieve| least < sieve && sieve < 0.9 * size);
            let passing =
                |sieve: f64| 100.0 * (sieve.sqrt() - least.sqrt()) / (size.sqrt() - least.sqrt());
            [least].into_iter().chain(between).map(|sieve| (sieve, passing(sieve))).collect()
        } else {
            let sieves = sand.points.iter().copied().filter(|point| point.0 < size);
            sieves
                .map(|(sieve, passing)| match size <= 8.0 {
                    true => (sieve, 100.0 * passing / sand.passing(size)),
                    false => (sieve, passing.min(100.0 * (sieve / size).sqrt())),
                })
                .collect()
        };
        points.push((size, 100.0));
        Self { points, size: rounded(size, 6) }
    }

    /// The nominal largest size D, in mm.
    pub fn size(&self) -> f64 {
        self.size
    }

    pub fn passing(&self, sieve: f64) -> f64 {
        match self.points.iter().position(|point| point.0 >= sieve) {
            None => 100.0,
            Some(0) => self.points[0].1 * f64::from(self.points[0].0 == sieve),
            Some(above) => {
                let (low, high) = (self.points[above - 1], self.points[above]);
                high.1 - (high.1 - low.1) * (high.0 / sieve).ln() / (high.0 / low.0).ln()
            }
        }
    }
}
