//! Air in concrete, in % of its volume, and what entraining it does.

/// More air than this does not stay in concrete without an entrainer.
pub const MOST_ENTRAPPED: f64 = 3.5;
/// For a mix that states none.
pub const USUAL: f64 = 2.0;
/// What an entrainer is taken to add where nobody states or measures it.
pub const USUALLY_ENTRAINED: f64 = 3.5;
/// The shares of strength and of water that each per cent above the entrapped air takes away.
const STRENGTH_LOST: f64 = 0.05;
const WATER_SAVED: f64 = 0.025;

/// What is left in compacted concrete, by its largest aggregate in mm. After ACI 211.1.
pub fn entrapped(size: f64) -> f64 {
    let steps = [(10.0, 3.0), (14.0, 2.5), (22.4, 2.0), (32.0, 1.5)];
    steps.iter().find(|step| size <= step.0).map_or(1.0, |step| step.1)
}

/// How much of a measured air content was entrained.
pub fn entrained(measured: f64) -> f64 {
    if measured > MOST_ENTRAPPED { measured - USUAL } else { 0.0 }
}

pub fn strength_factor(extra: f64) -> f64 {
    1.0 - STRENGTH_LOST * extra
}

pub fn water_factor(entrained: f64) -> f64 {
    1.0 - WATER_SAVED * entrained
}
