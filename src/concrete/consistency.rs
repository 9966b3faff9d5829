//! How wet the fresh concrete is.

use crate::text::named;

named! {
    /// A slump class of EN 206, or a Polish consistency class.
    Consistency, "consistency" {
        /// Earth-moist.
        K1 = "K1",
        /// Stiff.
        K2 = "K2",
        /// Plastic; as S1.
        K3 = "K3",
        /// Semi-fluid; as S2.
        K4 = "K4",
        /// Fluid; as S3.
        K5 = "K5",
        /// A slump of 10 to 40 mm.
        S1 = "S1",
        /// 50 to 90 mm.
        S2 = "S2",
        /// 100 to 150 mm.
        S3 = "S3",
        /// 160 to 210 mm. Needs a water reducer.
        S4 = "S4",
        /// 220 mm or more. Needs a water reducer.
        S5 = "S5",
    }
}

/// Steps from the stiffest consistency. A slump may fall between two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wetness(pub f64);

impl Wetness {
    /// The slumps in mm that the classes stand for. Stern's K5 is for all of 120 to 150.
    const BY_SLUMP: [(f64, Consistency); 6] = [
        (30.0, Consistency::S1),
        (70.0, Consistency::S2),
        (120.0, Consistency::S3),
        (150.0, Consistency::S3),
        (185.0, Consistency::S4),
        (240.0, Consistency::S5),
    ];

    pub fn steps() -> impl Iterator<Item = Self> {
        (0..=Consistency::S5.wetness()).map(|step| Self(step as f64))
    }

    pub fn of_slump(slump: f64) -> Self {
        let gains = Self::BY_SLUMP.array_windows().map(|&[(from, stiff), (to, wet)]| {
            ((slump - from) / (to - from)).clamp(0.0, 1.0)
                * (wet.wetness() - stiff.wetness()) as f64
        });
        Self(Consistency::S1.wetness() as f64 + gains.sum::<f64>())
    }

    /// A figure that is known at whole steps, taken straight between the two nearest.
    pub fn between(self, at_step: impl Fn(usize) -> f64) -> f64 {
        let (below, above) = (at_step(self.0.floor() as usize), at_step(self.0.ceil() as usize));
        below + (above - below) * self.0.fract()
    }
}

impl From<Consistency> for Wetness {
    fn from(consistency: Consistency) -> Self {
        Self(consistency.wetness() as f64)
    }
}

impl Consistency {
    const SLUMP_CLASSES: [Self; 5] = [Self::S1, Self::S2, Self::S3, Self::S4, Self::S5];

    /// The class of a slump in mm. Slumps are read to the nearest 10 mm.
    pub(crate) fn of_slump(slump: f64) -> Self {
        Self::SLUMP_CLASSES
            [[45.0, 95.0, 155.0, 215.0].iter().filter(|&&edge| slump >= edge).count()]
    }

    /// Steps from the stiffest, where K3 to K5 are S1 to S3.
    pub(crate) fn wetness(self) -> usize {
        let position = self as usize;
        if self >= Self::S1 { position - 3 } else { position }
    }

    /// The stiffer slump classes, wettest first.
    pub(crate) fn stiffer(self) -> impl Iterator<Item = Self> {
        Self::SLUMP_CLASSES.into_iter().rev().filter(move |class| class.wetness() < self.wetness())
    }

    /// Beyond S3 more water only makes concrete bleed, so the flow must come from an admixture.
    pub(crate) fn needs_reducer(self) -> bool {
        self >= Self::S4
    }
}
