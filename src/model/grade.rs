//! What a cement's name, class and certificate say of it before it is tested in concrete.

use serde::{Deserialize, Serialize};

use super::curve::AgeScale;
use crate::concrete::{CementFamily, USUAL_CEMENT_CLASS};
use crate::error::{Result, within};

/// The strength of concrete with a Portland cement of class 32.5, 42.5 and 52.5, over that with the
/// cements of the literature. From German test reports, as is the factor for blended cements.
const OF_EN_CLASSES: [f64; 3] = [0.99, 1.14, 1.23];
const BLENDED: f64 = 0.92;
/// The same for India's grades 33, 43 and 53, after the curves of IS 10262 and producers' mixes.
const OF_INDIAN_GRADES: [f64; 3] = [0.66, 0.78, 0.9];
/// Concrete follows a certificate's strength to this power.
const FOLLOWS_CERTIFICATE: f64 = 0.9;
/// The exponent s of EN 1992-1-1, 3.1.2 (6) for slow and for rapid cements, less that for normal ones.
const SLOW: f64 = 0.38 - 0.25;
const RAPID: f64 = 0.2 - 0.25;

/// Whose tests a cement's class and certificate come from. Their mortars differ.
#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    European,
    American,
    Indian,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grade {
    /// The factor on the built-in curve.
    pub level: f64,
    /// The strength class, by which other formulas scale.
    pub class: f64,
    /// Whether `level` rests on a class or a certificate of EN 197, and so is known more closely.
    pub is_declared: bool,
    pub has_certificate: bool,
    /// What it adds to EN 1992's exponent s before 28 days.
    pub slowness: f64,
}

impl Default for Grade {
    fn default() -> Self {
        Self::new("", None, None, None)
    }
}

impl Grade {
    /// The level of the strongest class.
    pub const HIGHEST: f64 = OF_EN_CLASSES[2];

    /// `names` holds all that the cement is called.
    pub fn new(
        names: &str,
        class: Option<f64>,
        certificate: Option<f64>,
        family: Option<CementFamily>,
    ) -> Self {
        let names = names.to_uppercase().replace(',', ".");
        let scheme = Scheme::of(&names);
        let step = |class: f64| usize::from(class >= 42.5) + usize::from(class >= 52.5);
        let is_blended = family == Some(CementFamily::Blended);
        // Each scheme's usual certificate in MPa, and the level that goes with it.
        let (usual, at_usual) = match scheme {
            Scheme::European => (57.0, OF_EN_CLASSES[1]),
            Scheme::American => (42.0, 1.0),
            Scheme::Indian => (48.0, OF_INDIAN_GRADES[1]),
        };
        let level = match (certificate, class) {
            (Some(strength), _) => at_usual * (strength / usual).powf(FOLLOWS_CERTIFICATE),
            (_, Some(class)) if scheme == Scheme::Indian => OF_INDIAN_GRADES[step(class)],
            (_, Some(class)) => OF_EN_CLASSES[step(class)] * if is_blended { BLENDED } else { 1.0 },
            (None, None) => 1.0,
        };
        let is_declared = scheme == Scheme::European && class.or(certificate).is_some();
        let is_rapid = class >= Some(52.5) || names.replace(' ', "").contains("42.5R");
        Self {
            level: level.min(1.1 * Self::HIGHEST),
            class: class.unwrap_or(USUAL_CEMENT_CLASS),
            is_declared,
            has_certificate: certificate.is_some(),
            slowness: if is_blended { SLOW } else { RAPID * f64::from(is_declared && is_rapid) },
        }
    }

    /// The logarithm of its factor on the built-in curve at an age.
    pub fn log_factor(&self, days: f64) -> f64 {
        self.level.ln() + self.slowness * AgeScale::of(days).early
    }

    /// Rises with the strength that it promises.
    pub fn rank(&self) -> f64 {
        self.level - 1e-3 * self.slowness
    }

    pub fn validate(&self) -> Result<()> {
        within("level", Some(self.level), 0.05..=5.0)?;
        within("class", Some(self.class), 32.5..=52.5)?;
        within("slowness", Some(self.slowness), -1.0..=1.0)
    }
}

impl Scheme {
    fn of(names: &str) -> Self {
        let words = Vec::from_iter(names.split(|c: char| !c.is_ascii_alphabetic()));
        let says = |marks: &[&str]| words.iter().any(|word| marks.contains(word));
        if names.contains("2.5") {
            Self::European
        } else if says(&["OPC", "PPC", "PSC"]) {
            Self::Indian
        } else if says(&["TYPE"]) {
            Self::American
        } else {
            Self::European
        }
    }
}
