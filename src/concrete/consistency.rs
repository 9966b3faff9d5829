//! How wet the fresh concrete is.

use crate::text::named;

named! {
    /// A slump, flow, compaction or slump-flow class of EN 206, or a Polish consistency class.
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
        /// A flow of up to 340 mm.
        F1 = "F1",
        /// 350 to 410 mm.
        F2 = "F2",
        /// 420 to 480 mm.
        F3 = "F3",
        /// 490 to 550 mm. Needs a water reducer.
        F4 = "F4",
        /// 560 to 620 mm. Needs a water reducer.
        F5 = "F5",
        /// 630 mm or more. Needs a superplasticiser.
        F6 = "F6",
        /// A degree of compactability of 1.45 to 1.26.
        C1 = "C1",
        /// 1.25 to 1.11.
        C2 = "C2",
        /// 1.10 to 1.04.
        C3 = "C3",
        /// Self-compacting, with a slump-flow of 550 to 650 mm.
        SF1 = "SF1",
        /// 660 to 750 mm.
        SF2 = "SF2",
        /// 760 to 850 mm.
        SF3 = "SF3",
    }
}

use Consistency::*;

/// Steps from the stiffest consistency. A slump may fall between two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wetness(pub f64);

/// The slumps in mm that the classes stand for. Stern's K5 is for all of 120 to 150.
const BY_SLUMP: [(f64, Consistency); 6] =
    [(30.0, S1), (70.0, S2), (120.0, S3), (150.0, S3), (185.0, S4), (240.0, S5)];
/// The middle of each flow class in mm, and the slump that goes with it in practice.
const FLOW_AND_SLUMP: [(f64, f64); 6] =
    [(310.0, 30.0), (380.0, 70.0), (450.0, 125.0), (520.0, 185.0), (590.0, 240.0), (660.0, 270.0)];

/// The slump that goes with a flow, in mm. EN 206 gives no such relation, so it is a rule of thumb.
pub fn slump_of_flow(flow: f64) -> f64 {
    let gains = FLOW_AND_SLUMP.array_windows().map(|&[(from, stiff), (to, wet)]| {
        ((flow - from) / (to - from)).clamp(0.0, 1.0) * (wet - stiff)
    });
    FLOW_AND_SLUMP[0].1 + gains.sum::<f64>()
}

impl Wetness {
    pub fn of_slump(slump: f64) -> Self {
        let gains = BY_SLUMP.array_windows().map(|&[(from, stiff), (to, wet)]| {
            ((slump - from) / (to - from)).clamp(0.0, 1.0)
                * (wet.wetness() - stiff.wetness()) as f64
        });
        Self(S1.wetness() as f64 + gains.sum::<f64>())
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
    const SLUMP_CLASSES: [Self; 5] = [S1, S2, S3, S4, S5];
    const FLOW_CLASSES: [Self; 6] = [F1, F2, F3, F4, F5, F6];

    /// The class of a slump in mm. Slumps are read to the nearest 10 mm.
    pub(crate) fn of_slump(slump: f64) -> Self {
        Self::SLUMP_CLASSES
            [[45.0, 95.0, 155.0, 215.0].iter().filter(|&&edge| slump >= edge).count()]
    }

    /// Steps from the stiffest. Beyond S5 the flow comes from the reducer alone.
    pub(crate) fn wetness(self) -> usize {
        match self {
            K1 => 0,
            K2 => 1,
            K3 | S1 | F1 | C1 => 2,
            K4 | S2 | F2 | C2 => 3,
            K5 | S3 | F3 | C3 => 4,
            S4 | F4 => 5,
            S5 | F5 | F6 | SF1 | SF2 | SF3 => 6,
        }
    }

    /// The slump in the middle of the class, in mm. Stiffer and self-compacting concrete has none.
    pub(crate) fn slump(self) -> Option<f64> {
        let step =
            self.wetness().checked_sub(S1.wetness()).filter(|_| !self.is_self_compacting())?;
        Some(FLOW_AND_SLUMP[step + usize::from(self == F6)].1)
    }

    /// The slump in mm that its water goes by. Beyond S5 the flow comes from the reducer alone.
    pub(crate) fn nominal_slump(self) -> f64 {
        [0.0, 10.0, 30.0, 70.0, 125.0, 185.0, 240.0][self.wetness()]
    }

    /// The stiffer classes by the same test, wettest first.
    pub(crate) fn stiffer(self) -> impl Iterator<Item = Self> {
        let classes: &[Self] = match self {
            F1 | F2 | F3 | F4 | F5 | F6 => &Self::FLOW_CLASSES,
            C1 | C2 | C3 => &[C1, C2, C3],
            SF1 | SF2 | SF3 => &[SF1, SF2, SF3],
            _ => &Self::SLUMP_CLASSES,
        };
        let rank = |class: Self| (class.wetness() as f64, class.least_saving());
        classes.iter().rev().copied().filter(move |&class| rank(class) < rank(self))
    }

    /// Beyond S3 more water only makes concrete bleed, so reducers must save this % of it.
    pub(crate) fn least_saving(self) -> Option<f64> {
        match self {
            S4 | S5 | F4 | F5 => Some(12.0),
            F6 | SF1 => Some(18.0),
            SF2 => Some(20.0),
            SF3 => Some(22.0),
            _ => None,
        }
    }

    pub(crate) fn is_self_compacting(self) -> bool {
        matches!(self, SF1 | SF2 | SF3)
    }

    /// Whether it belongs to the textbook method, which goes by Stern's indices alone.
    pub(crate) fn is_textbook(self) -> bool {
        self <= K5
    }
}
