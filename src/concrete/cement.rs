//! Cement types, and what the standards need to know of them.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use super::mix::{Ingredient, Mix};
use crate::text::{fold, spelled};

/// The strength classes of EN 197.
pub const CEMENT_CLASSES: [f64; 3] = [32.5, 42.5, 52.5];
/// The strength class of a cement that states none.
pub const USUAL_CEMENT_CLASS: f64 = 42.5;

/// How much of a cement is clinker, which decides what additions may join it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub enum CementFamily {
    #[serde(rename = "CEM I")]
    Portland,
    #[serde(rename = "CEM II/A")]
    LightlyBlended,
    #[serde(rename = "other")]
    Blended,
}

use CementFamily::{Blended, LightlyBlended, Portland};

/// The start of each known name, its family, and the largest share that is not clinker. A longer
/// name stands before its own beginning.
const TYPES: [(&str, CementFamily, f64); 26] = [
    ("cemiii/a", Blended, 0.65),
    ("cemiii", Blended, 0.95),
    ("cemii/a", LightlyBlended, 0.2),
    ("cemiia", LightlyBlended, 0.2),
    ("cemii/c", Blended, 0.5),
    ("cemii", Blended, 0.35),
    ("cemiv", Blended, 0.55),
    ("cemv", Blended, 0.8),
    ("cemi", Portland, 0.0),
    ("typeil", LightlyBlended, 0.0),
    ("type1l", LightlyBlended, 0.0),
    ("typeip", Blended, 0.4),
    ("typeis", Blended, 0.7),
    ("typeit", Blended, 0.7),
    ("typei", Portland, 0.0),
    ("type1", Portland, 0.0),
    ("type2", Portland, 0.0),
    ("type3", Portland, 0.0),
    ("type5", Portland, 0.0),
    ("typev", Portland, 0.0),
    ("opc", Portland, 0.0),
    ("src", Portland, 0.0),
    ("srpc", Portland, 0.0),
    ("ppc", Blended, 0.35),
    ("psc", Blended, 0.7),
    ("plc", LightlyBlended, 0.0),
];

/// A cement's type as EN 197, ASTM or the Indian standards name it: `CEM II/B-V`, `Type IL`, `PPC`.
#[derive(Clone, Debug, PartialEq)]
pub struct CementType {
    name: String,
    pub(crate) family: CementFamily,
    /// The most fly ash or slag that a kilogram of it can hold.
    pub(crate) holds: Mix,
    /// 0 for none, 1 for moderate and 2 for high resistance, as far as the name says.
    pub(crate) sulfate_resistance: u8,
}

impl CementType {
    /// The strength class that it names. IS 1489 and IS 455 promise PPC and PSC only 33 MPa.
    pub(crate) fn implied_class(&self) -> Option<f64> {
        let is_indian_blend =
            ["ppc", "psc"].iter().any(|start| fold(&self.name).starts_with(start));
        class_in_name(&self.name).or(is_indian_blend.then_some(32.5))
    }
}

impl FromStr for CementType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let folded = fold(text);
        let Some(&(start, family, share)) =
            TYPES.iter().find(|(start, ..)| folded.starts_with(start))
        else {
            return Err(format!(
                "expected a type such as \"CEM I\", \"CEM II/B-V\", \"Type I/II\", \"Type IL\", \"OPC\" or \"PPC\", found `{text}`"
            ));
        };
        let constituent = folded[start.len()..].trim_start_matches(['/', 'a', 'b']).chars().next();
        let addition = match (start, constituent) {
            ("cemiii/a" | "cemiii" | "typeis" | "psc", _) => Ingredient::Slag,
            (_, Some('s')) if start.starts_with("cemii") => Ingredient::Slag,
            (_, Some('l')) if start.starts_with("cemii") => Ingredient::Filler,
            _ => Ingredient::FlyAsh,
        };
        let upper = text.to_uppercase();
        let words: Vec<&str> = upper.split(|c: char| !c.is_ascii_alphabetic()).collect();
        let says = |marks: &[&str]| words.iter().any(|word| marks.contains(word));
        let astm = start.starts_with("type");
        let sulfate_resistance =
            if says(&["SR", "HS", "HSR", "SRC", "SRPC"]) || astm && says(&["V"]) {
                2
            } else {
                u8::from(says(&["MS"]) || astm && says(&["II"]))
            };
        let holds = Mix::from_iter([(addition, share)]);

        Ok(Self { name: text.trim().to_owned(), family, holds, sulfate_resistance })
    }
}

impl fmt::Display for CementType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}

spelled!(
    CementType,
    "A cement type such as \"CEM I\", \"CEM II/B-V\", \"Type I/II\", \"OPC\" or \"PPC\"."
);

/// The strength class that a name such as `CEM I 52.5 R` or `OPC 43` states.
pub fn class_in_name(name: &str) -> Option<f64> {
    let name = name.replace(',', ".");
    let numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    let indian = ["OPC", "PPC", "PSC"].iter().any(|kind| name.to_uppercase().contains(kind));
    numbers.filter_map(|number| number.parse::<f64>().ok()).find_map(|number| {
        CEMENT_CLASSES.into_iter().find(|&class| number == class || indian && number == class + 0.5)
    })
}
