//! The GCCA's global ratings of a concrete's carbon, for modules A1 to A3.

use crate::statistics::interpolate;
use crate::text::named;

named! {
    /// A GCCA rating, from the lowest carbon up.
    Rating, "rating" {
        /// Near zero.
        Aa = "AA",
        /// Band A.
        A = "A",
        /// Band B.
        B = "B",
        /// Band C.
        C = "C",
        /// Band D.
        D = "D",
        /// Band E.
        E = "E",
        /// Band F.
        F = "F",
        /// Above all bands.
        G = "G",
    }
}

/// By the class in MPa on cylinders, the top of each band in kg of CO2e for a cubic metre.
const TOPS: [(f64, [f64; 7]); 6] = [
    (20.0, [21.0, 68.0, 115.0, 161.0, 208.0, 255.0, 302.0]),
    (25.0, [23.0, 75.0, 127.0, 179.0, 231.0, 283.0, 335.0]),
    (30.0, [26.0, 83.0, 141.0, 199.0, 256.0, 314.0, 372.0]),
    (35.0, [29.0, 94.0, 159.0, 224.0, 288.0, 353.0, 418.0]),
    (40.0, [32.0, 101.0, 171.0, 241.0, 310.0, 380.0, 450.0]),
    (50.0, [36.0, 113.0, 190.0, 268.0, 345.0, 422.0, 500.0]),
];

impl Rating {
    /// The most CO2e that it allows. None below 20 MPa, where nothing is rated. Above 50 MPa, that of 50.
    pub(crate) fn top(self, class: f64) -> Option<f64> {
        let band = TOPS.map(|(mpa, tops)| (mpa, tops.get(self as usize).copied().unwrap_or(1e4)));
        interpolate(&band, class).filter(|_| class >= TOPS[0].0)
    }

    pub(crate) fn of(co2: f64, class: f64) -> Option<Self> {
        use Rating::*;
        [Aa, A, B, C, D, E, F, G]
            .into_iter()
            .find(|rating| rating.top(class).is_some_and(|top| co2 <= top))
    }
}
