//! Strength classes in each standard's spelling, and cubes against cylinders.

use std::fmt;
use std::str::FromStr;

use crate::text::{fold, named, spelled};
use crate::units::{Amount, Dimension, MPA_PER_PSI, Units, trimmed};

named! {
    /// The shape of test specimen that a strength refers to.
    Specimen, "specimen" {
        /// A cylinder of 150 × 300 mm.
        Cylinder = "cylinder",
        /// A cube of 150 mm.
        Cube = "cube",
    }
}

/// The days at which a class is reached unless something else is said.
pub const MATURE_AGE: f64 = 28.0;

/// EN 206's classes, as cylinder and cube strengths in MPa.
const EN_CLASSES: [[f64; 2]; 16] = [
    [8.0, 10.0],
    [12.0, 15.0],
    [16.0, 20.0],
    [20.0, 25.0],
    [25.0, 30.0],
    [30.0, 37.0],
    [35.0, 45.0],
    [40.0, 50.0],
    [45.0, 55.0],
    [50.0, 60.0],
    [55.0, 67.0],
    [60.0, 75.0],
    [70.0, 85.0],
    [80.0, 95.0],
    [90.0, 105.0],
    [100.0, 115.0],
];

/// The classes that BS 8500 and Italy's annex add. They take no part in converting strengths.
const NATIONAL_CLASSES: [[f64; 2]; 3] = [[6.0, 8.0], [28.0, 35.0], [32.0, 40.0]];

/// A strength on another specimen, interpolated between EN 206's pairs.
pub fn convert(strength: f64, from: Specimen, to: Specimen) -> f64 {
    let (from, to) = (from as usize, to as usize);
    if from == to {
        return strength;
    }
    let above =
        EN_CLASSES.iter().position(|pair| pair[from] >= strength).unwrap_or(EN_CLASSES.len() - 1);
    let (low, high) =
        (above.checked_sub(1).map_or([0.0; 2], |below| EN_CLASSES[below]), EN_CLASSES[above]);
    low[to] + (strength - low[from]) * (high[to] - low[to]) / (high[from] - low[from])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    European,
    Psi,
    Megapascal,
    Indian,
}

/// A characteristic strength: `C30/37`, `4000 psi` or `28 MPa` on cylinders, `M30` on cubes.
///
/// ```
/// use mixwright::{Specimen, StrengthClass};
///
/// let class: StrengthClass = "C30/37".parse().unwrap();
/// assert_eq!(class.on(Specimen::Cube), 37.0);
/// assert!("C30".parse::<StrengthClass>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrengthClass {
    spelling: Spelling,
    strength: f64,
    specimen: Specimen,
}

impl StrengthClass {
    pub(crate) const fn new(spelling: Spelling, strength: f64, specimen: Specimen) -> Self {
        Self { spelling, strength, specimen }
    }

    /// The characteristic strength in MPa on a specimen.
    pub fn on(self, specimen: Specimen) -> f64 {
        let is_its_pair =
            |pair: &&[f64; 2]| self.spelling == Spelling::European && pair[0] == self.strength;
        let national = NATIONAL_CLASSES.iter().find(is_its_pair);
        national.map_or_else(
            || convert(self.strength, self.specimen, specimen),
            |pair| pair[specimen as usize],
        )
    }

    /// The specimen that the class is stated on. EN 206's are stated on cylinders first.
    pub fn specimen(self) -> Specimen {
        self.specimen
    }

    /// Whether it is stronger than another, on that one's specimen.
    pub(crate) fn exceeds(self, other: Self) -> bool {
        self.on(other.specimen) > other.strength + 1e-6
    }

    pub(crate) fn spelling(self) -> Spelling {
        self.spelling
    }

    /// The usual classes below this one, in its spelling, strongest first.
    pub(crate) fn lower_classes(self) -> Vec<Self> {
        let strengths: Vec<f64> = match self.spelling {
            Spelling::European => EN_CLASSES.map(|pair| pair[0]).into(),
            Spelling::Psi => (4..30).map(|step| f64::from(step) * 500.0 * MPA_PER_PSI).collect(),
            Spelling::Megapascal | Spelling::Indian => {
                (2..23).map(|step| f64::from(step) * 5.0).collect()
            }
        };
        let lower = strengths.into_iter().rev().filter(|&strength| strength < self.strength - 1e-6);
        lower.map(|strength| Self { strength, ..self }).collect()
    }

    fn european(text: &str, numbers: &str) -> Result<Self, String> {
        let class = |pair: &[f64; 2]| Self {
            spelling: Spelling::European,
            strength: pair[0],
            specimen: Specimen::Cylinder,
        };
        let given: Vec<f64> =
            numbers.split('/').map(|number| number.parse().unwrap_or(f64::NAN)).collect();
        if let Some(pair) =
            EN_CLASSES.iter().chain(&NATIONAL_CLASSES).find(|pair| given == pair[..])
        {
            return Ok(class(pair));
        }
        let names = |fits: &dyn Fn(&[f64; 2]) -> bool| -> Vec<String> {
            EN_CLASSES
                .iter()
                .filter(|pair| fits(pair))
                .map(|pair| class(pair).to_string())
                .collect()
        };
        Err(match given[..] {
            [lone] if lone.is_finite() => {
                let reading = |side: usize, other: String| {
                    names(&|pair| pair[side] == lone).pop().unwrap_or(other)
                };
                let (cylinder, cube) =
                    (reading(0, format!("{lone} MPa")), reading(1, format!("M{lone}")));
                format!(
                    "`{text}` is ambiguous: write {cylinder} for {lone} MPa on cylinders, or {cube} for {lone} MPa on cubes"
                )
            }
            _ => {
                let near = names(&|pair| given.iter().zip(pair).any(|(a, b)| a == b));
                let expected =
                    if near.is_empty() { names(&|_| true).join(", ") } else { near.join(" or ") };
                format!("`{text}` is no class of EN 206; expected {expected}")
            }
        })
    }
}

impl FromStr for StrengthClass {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let folded = fold(text);
        let expected = || {
            format!(
                "expected a class such as \"C30/37\", \"4000 psi\", \"28 MPa\" or \"M30\", found `{text}`"
            )
        };
        if let Some(numbers) = folded.strip_prefix('c') {
            return Self::european(text, numbers);
        }
        let old_grade = folded.strip_prefix('b').and_then(|grade| grade.parse::<f64>().ok());
        if let Some([cylinder, cube]) =
            old_grade.and_then(|grade| EN_CLASSES.iter().find(|pair| pair[1] >= grade))
        {
            return Err(format!(
                "`{text}` is no class of EN 206; the nearest that is no weaker on cubes is C{cylinder}/{cube}"
            ));
        }
        let class = if let Some(grade) = folded.strip_prefix('m') {
            Self {
                spelling: Spelling::Indian,
                strength: grade.parse().map_err(|_| expected())?,
                specimen: Specimen::Cube,
            }
        } else {
            let (amount, specimen) = match folded.strip_suffix("cube") {
                Some(amount) => (amount, Specimen::Cube),
                None => (folded.trim_end_matches("cylinder"), Specimen::Cylinder),
            };
            let spelling =
                if amount.ends_with("si") { Spelling::Psi } else { Spelling::Megapascal };
            // Nobody gives thousandths of a psi, so there a comma separates thousands.
            let amount =
                if amount.ends_with("psi") { amount.replace(',', "") } else { amount.to_owned() };
            let amount: Amount = amount.parse().map_err(|_| expected())?;
            if amount.bare().is_some() || text.trim_start().starts_with('-') {
                return Err(expected());
            }
            Self { spelling, strength: amount.si(Dimension::Strength, Units::Si)?, specimen }
        };
        if !(2.0..=150.0).contains(&class.strength) {
            return Err(format!("expected a strength of 2 to 150 MPa, found `{text}`"));
        }
        Ok(class)
    }
}

impl fmt::Display for StrengthClass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cube = if self.specimen == Specimen::Cube { " cube" } else { "" };
        match self.spelling {
            Spelling::European => write!(out, "C{}/{}", self.strength, self.on(Specimen::Cube)),
            Spelling::Psi => write!(out, "{} psi{cube}", trimmed(self.strength / MPA_PER_PSI, 0)),
            Spelling::Megapascal => write!(out, "{} MPa{cube}", trimmed(self.strength, 2)),
            Spelling::Indian => write!(out, "M{}", self.strength),
        }
    }
}

spelled!(StrengthClass, "A class such as \"C30/37\", \"4000 psi\", \"28 MPa\" or \"M30\".");
