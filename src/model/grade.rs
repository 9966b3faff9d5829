//! What a powder's name, class and certificate say of it before it is tested in concrete.

use serde::{Deserialize, Serialize};

use super::formula::curve::AgeScale;
use crate::concrete::powder::HIGH_CALCIUM_ASH;
use crate::concrete::{CementFamily, CementType, Ingredient, MaterialType, USUAL_CEMENT_CLASS};
use crate::error::{Result, within};
use crate::record::NamedMass;

/// The strength of concrete with a Portland cement of class 32.5, 42.5 and 52.5, over that with the
/// cements of the literature. From German test reports, as is the factor for blended cements.
const OF_EN_CLASSES: [f64; 3] = [0.99, 1.14, 1.23];
const BLENDED: f64 = 0.92;
/// The same for India's grades 33, 43 and 53, after the curves of IS 10262 and producers' mixes.
const OF_INDIAN_GRADES: [f64; 3] = [0.66, 0.78, 0.9];
/// Concrete follows a certificate's strength to this power, when it falls.
pub const FOLLOWS_CERTIFICATE: f64 = 0.9;
/// The exponent s of EN 1992-1-1, 3.1.2 (6) for slow and for rapid cements, less that for normal ones.
const SLOW: f64 = 0.38 - 0.25;
const RAPID: f64 = 0.2 - 0.25;
/// A cement that surely holds more than this share of additions is slower in proportion. So CEM III/B
/// has about a fifth of its strength at two days, and CEM III/A nearly a third.
const USUAL_BLEND: f64 = 0.3;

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
    /// A cement's factor on the built-in curve, or an addition's on its kind's k-value.
    pub level: f64,
    /// The strength class, by which other formulas scale.
    pub class: f64,
    /// Whether `level` rests on a class or a certificate of EN 197, and so is known more closely.
    pub is_declared: bool,
    pub has_certificate: bool,
    /// What it adds to EN 1992's exponent s before 28 days.
    pub slowness: f64,
    /// The level that its certificate alone would give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub certified: Option<f64>,
    /// The share of strength that is lost because its certificate is below what its class keeps to.
    #[serde(skip)]
    pub shortfall: f64,
}

/// What counts of the factor that a certificate suggests. Published results do not bear out that a
/// high one gives stronger concrete, so it earns little.
fn credited(factor: f64) -> f64 {
    factor.min(factor.cbrt())
}

/// The least certificate in MPa of a cement in regular supply: makers keep some way above the class.
pub fn least_certificate(class: Option<f64>) -> f64 {
    class.map_or(0.0, |class| class + 4.0)
}

impl Grade {
    /// The level of the strongest class.
    pub const HIGHEST: f64 = OF_EN_CLASSES[2];
    /// Of a material that states nothing.
    pub const PLAIN: Self = Self {
        level: 1.0,
        class: USUAL_CEMENT_CLASS,
        is_declared: false,
        has_certificate: false,
        slowness: 0.0,
        certified: None,
        shortfall: 0.0,
    };

    /// `class` is for a cement whose table states none.
    pub fn of(mass: &NamedMass, class: Option<f64>) -> Self {
        let stated = mass.makeup.as_ref().and_then(|makeup| makeup.cement_type.as_deref());
        let name = stated.or(mass.name.as_deref()).unwrap_or_default();
        match mass.ingredient {
            Ingredient::Cement => {
                let called =
                    mass.other_names.iter().fold(name.to_owned(), |all, other| all + " " + other);
                Self::of_cement(
                    &called,
                    mass.cement_class.or(class),
                    mass.certificate,
                    name.parse().ok(),
                )
            }
            Ingredient::FlyAsh if MaterialType::of_ash(name) == Some(MaterialType::ClassC) => {
                Self { level: HIGH_CALCIUM_ASH, ..Self::PLAIN }
            }
            _ => Self::PLAIN,
        }
    }

    /// `names` holds all that the cement is called.
    fn of_cement(
        names: &str,
        class: Option<f64>,
        certificate: Option<f64>,
        cement_type: Option<CementType>,
    ) -> Self {
        let names = names.to_uppercase().replace(',', ".");
        let scheme = Scheme::of(&names, cement_type.as_ref());
        let step = class.map_or(1, |class| usize::from(class >= 42.5) + usize::from(class >= 52.5));
        let blended = cement_type.filter(|each| each.family == CementFamily::Blended);
        let (is_blended, slowness) = (
            blended.is_some(),
            blended.map(|each| SLOW * (each.least_replaced().0 / USUAL_BLEND).max(1.0)),
        );
        // The usual certificate in MPa of each of the scheme's classes, and the level that goes with it.
        let (usual, levels) = match scheme {
            Scheme::European => ([46.0, 57.0, 62.0], OF_EN_CLASSES),
            Scheme::American => ([42.0; 3], [1.0; 3]),
            Scheme::Indian => ([40.0, 48.0, 57.0], OF_INDIAN_GRADES),
        };
        let by_class = match (scheme, class) {
            (Scheme::Indian, Some(_)) => levels[step],
            (_, Some(_)) => OF_EN_CLASSES[step],
            (_, None) if certificate.is_some() => levels[step],
            (_, None) => 1.0,
        };
        let by_blend = if is_blended && scheme != Scheme::Indian { BLENDED } else { 1.0 };
        let over =
            |least: f64| certificate.map(|strength| (strength / least).powf(FOLLOWS_CERTIFICATE));
        let is_declared = scheme == Scheme::European && class.or(certificate).is_some();
        let is_rapid = class >= Some(52.5) || names.replace(' ', "").contains("42.5R");
        Self {
            level: by_class * by_blend * over(usual[step]).map_or(1.0, credited),
            class: class.unwrap_or(USUAL_CEMENT_CLASS),
            is_declared,
            has_certificate: certificate.is_some(),
            slowness: slowness.unwrap_or(RAPID * f64::from(is_declared && is_rapid)),
            certified: over(usual[1]).map(|factor| levels[1] * factor),
            shortfall: 1.0 - over(least_certificate(class)).unwrap_or(1.0).min(1.0),
        }
    }

    /// The grade today of a material that was fitted with this one. β was fitted beside this grade, so it
    /// stays, but for a new certificate.
    pub fn followed_by(self, today: Self, has_early_results: bool) -> Self {
        let then = self.certified.or(self.has_certificate.then_some(self.level));
        let change = then
            .zip(today.certified)
            .map_or(1.0 - today.shortfall, |(then, now)| credited(now / then));
        Self {
            level: self.level * change,
            slowness: if has_early_results { self.slowness } else { today.slowness },
            ..self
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
        within("certified", self.certified, 0.05..=5.0)?;
        within("class", Some(self.class), 32.5..=52.5)?;
        within("slowness", Some(self.slowness), -1.0..=1.0)
    }
}

impl Scheme {
    fn of(names: &str, cement_type: Option<&CementType>) -> Self {
        let words = Vec::from_iter(names.split(|c: char| !c.is_ascii_alphabetic()));
        let says = |marks: &[&str]| words.iter().any(|word| marks.contains(word));
        if names.contains("2.5") {
            Self::European
        } else if says(&["OPC", "PPC", "PSC"]) {
            Self::Indian
        } else if cement_type.is_some_and(CementType::is_astm) || says(&["TYPE"]) {
            Self::American
        } else {
            Self::European
        }
    }
}
