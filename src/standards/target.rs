//! The mean strength that each standard asks a mix to be designed for.

use crate::concrete::{Specimen, Spelling, StrengthClass, convert};
use crate::text::named;
use crate::units::MPA_PER_PSI;

named! {
    /// A rule for the target mean strength.
    TargetRule, "target rule" {
        /// Twice the standard deviation, and at least 6 MPa.
        En206 = "EN 206",
        /// The same on cubes.
        Din1045 = "DIN 1045-2",
        /// The required average strength, with or without a known standard deviation.
        Aci301 = "ACI 301",
        /// The larger of 1.65 standard deviations and a fixed margin.
        Is10262 = "IS 10262",
    }
}

impl TargetRule {
    pub fn source(self) -> &'static str {
        match self {
            Self::En206 | Self::Din1045 => "EN 206:2013+A2:2021, Annex A",
            Self::Aci301 => "ACI 301, required average strength",
            Self::Is10262 => "IS 10262:2019, target strength",
        }
    }

    /// What one MPa of scatter on the rule's own specimen is on `specimen`. EN 206 allows either.
    pub fn scatter_scale(self, class: StrengthClass, specimen: Specimen) -> f64 {
        let own = match self {
            Self::En206 => specimen,
            Self::Aci301 => Specimen::Cylinder,
            Self::Din1045 | Self::Is10262 => Specimen::Cube,
        };
        class.on(specimen) / class.on(own)
    }

    /// The standard deviation in MPa on `specimen` for a plant that states none.
    pub fn usual_std_dev(self, class: StrengthClass, specimen: Specimen) -> f64 {
        let own = if self == Self::Is10262 { by_grade(class, [3.5, 4.0, 5.0, 6.0]) } else { 4.0 };
        own * self.scatter_scale(class, specimen)
    }

    /// The target mean in MPa on `specimen`, from the plant's standard deviation on it if it has records.
    pub fn mean(self, class: StrengthClass, records: Option<f64>, specimen: Specimen) -> f64 {
        match records {
            None if self == Self::Aci301 => {
                convert(aci_without_records(class), Specimen::Cylinder, specimen)
            }
            _ => self.mean_at(
                class,
                records.unwrap_or(self.usual_std_dev(class, specimen)),
                specimen,
            ),
        }
    }

    /// The mean that a recipe's own `count` results must have. EN 206's margin is only for the initial
    /// test, after which its criterion of conformity holds; ACI 301 raises a deviation from under 30 tests.
    pub fn mean_in_production(
        self,
        class: StrengthClass,
        std_dev: f64,
        count: usize,
        specimen: Specimen,
    ) -> f64 {
        let shortfalls = [(15.0, 0.08), (20.0, 0.05), (25.0, 0.03)];
        let raises = shortfalls
            .map(|(from, step)| step * (1.0 - (count as f64 - from) / 5.0).clamp(0.0, 1.0));
        match self {
            Self::En206 | Self::Din1045 => class.on(specimen) + 1.48 * std_dev,
            Self::Aci301 => {
                self.mean_at(class, (1.0 + raises.iter().sum::<f64>()) * std_dev, specimen)
            }
            Self::Is10262 => self.mean_at(class, std_dev, specimen),
        }
    }

    fn mean_at(self, class: StrengthClass, std_dev: f64, specimen: Specimen) -> f64 {
        let std_dev = std_dev / self.scatter_scale(class, specimen);
        match self {
            Self::En206 => class.on(specimen) + (2.0 * std_dev).max(6.0),
            Self::Din1045 => convert(
                Self::En206.mean_at(class, std_dev, Specimen::Cube),
                Specimen::Cube,
                specimen,
            ),
            Self::Aci301 => {
                let specified = class.on(Specimen::Cylinder);
                let (ordinary, shortfall) = match class.spelling() {
                    Spelling::Psi => (5000.0 * MPA_PER_PSI, 500.0 * MPA_PER_PSI),
                    _ => (35.0, 3.5),
                };
                let single =
                    if specified <= ordinary { specified - shortfall } else { 0.9 * specified };
                convert(
                    (specified + 1.34 * std_dev).max(single + 2.33 * std_dev),
                    Specimen::Cylinder,
                    specimen,
                )
            }
            Self::Is10262 => {
                let margin = (1.65 * std_dev).max(by_grade(class, [5.0, 5.5, 6.5, 8.0]));
                convert(class.on(Specimen::Cube) + margin, Specimen::Cube, specimen)
            }
        }
    }
}

/// IS 10262's figure for grades up to M15, M25 and M60, and above.
fn by_grade(class: StrengthClass, figures: [f64; 4]) -> f64 {
    figures[[15.0, 25.0, 60.0].iter().filter(|&&grade| class.on(Specimen::Cube) > grade).count()]
}

/// In MPa on cylinders.
fn aci_without_records(class: StrengthClass) -> f64 {
    let (unit, [low, high], [small, usual, large]) = match class.spelling() {
        Spelling::Psi => (MPA_PER_PSI, [3000.0, 5000.0], [1000.0, 1200.0, 700.0]),
        _ => (1.0, [21.0, 35.0], [7.0, 8.3, 5.0]),
    };
    let specified = crate::units::rounded(class.on(Specimen::Cylinder) / unit, 6);
    unit * match specified {
        _ if specified < low => specified + small,
        _ if specified <= high => specified + usual,
        _ => 1.1 * specified + large,
    }
}
