//! Envelopes that a blend of aggregates can be asked to stay within.

use crate::text::named;

named! {
    /// A well-known grading envelope.
    Curve, "envelope" {
        /// Between DIN 1045-2's curves A and B, for 16 or 32 mm.
        DinAB = "din" | "DIN A-B",
        /// A band around Fuller's curve.
        Fuller = "fuller",
        /// A band around the 0.45 power curve.
        Power045 = "power-0.45",
        /// Limits on what each sieve retains.
        Tarantula = "tarantula",
    }
}

/// Limits, in % of the aggregate, on what passes `sieve` and is retained on `above`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub sieve: f64,
    pub above: Option<f64>,
    pub min: f64,
    pub max: f64,
}

pub const SIEVES: [f64; 10] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 31.5, 63.0];
pub const ASTM_SIEVES: [f64; 12] =
    [0.15, 0.3, 0.6, 1.18, 2.36, 4.75, 9.5, 12.5, 19.0, 25.0, 37.5, 50.0];

/// Curves A and B from 0.25 mm up.
const DIN_16: [(f64, f64); 6] =
    [(3.0, 8.0), (8.0, 20.0), (12.0, 32.0), (21.0, 42.0), (36.0, 56.0), (60.0, 76.0)];
const DIN_32: [(f64, f64); 7] =
    [(2.0, 8.0), (5.0, 18.0), (8.0, 28.0), (14.0, 37.0), (23.0, 47.0), (38.0, 62.0), (62.0, 80.0)];

/// What passes the first sieve and stays on the second, with its least and most. The last two are
/// the coarse and the fine sand, spanning the limits for slip-formed and for flowable concrete.
const TARANTULA: [(f64, f64, f64, f64); 14] = [
    (75.0, 37.5, 0.0, 0.0),
    (37.5, 25.0, 0.0, 16.0),
    (25.0, 19.0, 0.0, 20.0),
    (19.0, 12.5, 4.0, 20.0),
    (12.5, 9.5, 4.0, 20.0),
    (9.5, 4.75, 4.0, 20.0),
    (4.75, 2.36, 0.0, 12.0),
    (2.36, 1.18, 0.0, 12.0),
    (1.18, 0.6, 4.0, 20.0),
    (0.6, 0.3, 4.0, 20.0),
    (0.3, 0.15, 0.0, 10.0),
    (0.15, 0.075, 0.0, 2.0),
    (4.75, 0.6, 15.0, 100.0),
    (1.18, 0.075, 24.0, 40.0),
];

impl Curve {
    /// The envelope for aggregate of largest size `size`. `width` is the reach of a band on each
    /// side of an ideal curve, in %.
    pub(crate) fn bands(self, size: f64, width: f64) -> Result<Vec<Band>, String> {
        let passing =
            |(&sieve, &(min, max)): (&f64, &(f64, f64))| Band { sieve, above: None, min, max };
        let around = |power: f64| {
            let band = |&sieve: &f64| {
                let ideal = 100.0 * (sieve / size).powf(power);
                Band {
                    sieve,
                    above: None,
                    min: (ideal - width).max(0.0).round(),
                    max: (ideal + width).min(100.0).round(),
                }
            };
            // Without a sieve close under D, a blend could leave out its largest size altogether.
            let highest = crate::units::rounded(0.7 * size, 1);
            SIEVES[1..]
                .iter()
                .filter(|&&sieve| sieve < 0.9 * highest)
                .chain([&highest])
                .map(band)
                .collect()
        };
        Ok(match self {
            Self::DinAB if size == 16.0 => SIEVES[1..].iter().zip(&DIN_16).map(passing).collect(),
            Self::DinAB if (31.5..=32.0).contains(&size) => {
                SIEVES[1..].iter().zip(&DIN_32).map(passing).collect()
            }
            Self::DinAB => {
                return Err(format!(
                    "DIN's curves are built in for 16 and 32 mm, and the largest aggregate is {size} mm"
                ));
            }
            Self::Fuller => around(0.5),
            Self::Power045 => around(0.45),
            Self::Tarantula => TARANTULA
                .map(|(sieve, above, min, max)| Band { sieve, above: Some(above), min, max })
                .into(),
        })
    }

    pub(crate) fn source(self) -> &'static str {
        match self {
            Self::DinAB => "DIN 1045-2, curves A and B",
            Self::Fuller => "band around Fuller's curve",
            Self::Power045 => "band around the 0.45 power curve",
            Self::Tarantula => "Tarantula curve",
        }
    }
}
