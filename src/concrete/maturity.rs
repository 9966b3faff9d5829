//! The age at 20 °C that curing at another temperature is worth, by Arrhenius's law.

use super::class::MATURE_AGE;

/// The activation energy over the gas constant, in K. EN 1992-1-1, B.10 has 4000; binders range from
/// about that for Portland cement to 7200 with much slag.
const ACTIVATION: [f64; 2] = [4000.0, 7200.0];
/// Concrete that is cured hot hardens sooner but less, so more heat than this earns nothing. In °C.
const HOTTEST: f64 = 50.0;

/// The less favourable of the equivalent ages that binders have: slag's in the cold, and Portland
/// cement's in the heat.
pub fn sure_age(days: f64, celsius: f64) -> f64 {
    let warmth = 1.0 / 293.15 - 1.0 / (273.15 + celsius.min(HOTTEST));
    let [slow, quick] = ACTIVATION.map(|energy| (energy * warmth).exp());
    days * slow.min(quick)
}

/// The °C of standard curing, and of fresh concrete unless a job or a table says otherwise.
pub const STANDARD_TEMPERATURE: f64 = 20.0;
/// How far plants differ in what a kelvin of fresh concrete does to ln strength.
pub const WARMTH: f64 = 0.005;
/// In °C. Above it, ettringite may form late and crack the concrete.
pub const ETTRINGITE: f64 = 70.0;

/// The same number for ages that count as one: 27 to 30 days, say.
pub fn age_step(days: f64) -> i32 {
    ((days / MATURE_AGE).ln() / 0.14).round() as i32
}
