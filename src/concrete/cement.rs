//! What a cement's name says: its type, what it holds besides clinker, and its strength class.

use std::fmt;
use std::str::FromStr;

use super::mix::Ingredient;
use super::powder::PowderKind;
use crate::text::{fold, spelled};

/// The strength classes of EN 197.
pub const CEMENT_CLASSES: [f64; 3] = [32.5, 42.5, 52.5];
/// The strength class of a cement that states none.
pub const USUAL_CEMENT_CLASS: f64 = 42.5;
/// How much of a cement is clinker, which decides what additions may join it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CementFamily {
    Portland,
    LightlyBlended,
    Blended,
}

use CementFamily::{Blended, LightlyBlended, Portland};

/// A group of cements, by the start of its folded name.
#[derive(Debug, PartialEq)]
struct Group {
    start: &'static str,
    family: CementFamily,
    /// The least and the most share that is not clinker.
    replaced: [f64; 2],
    /// What replaces it unless the name says otherwise, in EN 197's letters.
    usual: &'static [&'static str],
    /// The most of single constituents, where that is less than all that is replaced.
    most: &'static [(&'static str, f64)],
}

const fn group(
    start: &'static str,
    family: CementFamily,
    replaced: [f64; 2],
    usual: &'static [&'static str],
) -> Group {
    Group { start, family, replaced, usual, most: &[] }
}

const fn portland(start: &'static str) -> Group {
    group(start, Portland, [0.0; 2], &[])
}

const fn limestone(start: &'static str, least: f64) -> Group {
    group(start, LightlyBlended, [least, 0.15], &["L"])
}

/// A longer name stands before its own beginning. ASTM's `1` is read as `I`.
const GROUPS: &[Group] = &[
    group("cemiiia", Blended, [0.36, 0.65], &["S"]),
    group("cemiiib", Blended, [0.66, 0.8], &["S"]),
    group("cemiiic", Blended, [0.81, 0.95], &["S"]),
    group("cemiii", Blended, [0.36, 0.95], &["S"]),
    group("cemiia", LightlyBlended, [0.06, 0.2], &["V"]),
    group("cemiib", Blended, [0.21, 0.35], &["V"]),
    Group {
        most: &[("S", 0.44), ("V", 0.44), ("P", 0.44), ("Q", 0.44), ("L", 0.2), ("LL", 0.2)],
        ..group("cemiic", Blended, [0.36, 0.5], &["S", "V"])
    },
    group("cemii", Blended, [0.06, 0.35], &["V"]),
    group("cemiva", Blended, [0.11, 0.35], &["V"]),
    group("cemiv", Blended, [0.11, 0.55], &["V"]),
    Group {
        most: &[("S", 0.59), ("V", 0.2), ("P", 0.2), ("L", 0.2), ("LL", 0.2)],
        ..group("cemvi", Blended, [0.5, 0.65], &["S", "V"])
    },
    Group {
        most: &[("S", 0.3), ("V", 0.3), ("P", 0.3), ("Q", 0.3)],
        ..group("cemva", Blended, [0.36, 0.6], &["S", "V"])
    },
    Group {
        most: &[("S", 0.49), ("V", 0.49), ("P", 0.49), ("Q", 0.49)],
        ..group("cemv", Blended, [0.36, 0.8], &["S", "V"])
    },
    portland("cemi"),
    Group { most: &[("Q", 0.35), ("L", 0.2)], ..group("lc3", Blended, [0.35, 0.5], &["Q", "L"]) },
    limestone("typeil", 0.05),
    group("typeip", Blended, [0.15, 0.4], &["V"]),
    group("typeis", Blended, [0.25, 0.95], &["S"]),
    Group {
        most: &[("V", 0.4), ("L", 0.15)],
        ..group("typeit", Blended, [0.25, 0.7], &["S", "V"])
    },
    portland("typei"),
    portland("type2"),
    portland("type3"),
    portland("type5"),
    portland("typev"),
    // ASTM C1157 fixes no composition. Most are made as Portland-limestone cements.
    limestone("typegu", 0.0),
    limestone("typehe", 0.0),
    limestone("typems", 0.0),
    limestone("typehs", 0.0),
    limestone("typemh", 0.0),
    limestone("typelh", 0.0),
    portland("opc"),
    portland("src"),
    portland("srpc"),
    group("ppc", Blended, [0.15, 0.35], &["V"]),
    group("psc", Blended, [0.25, 0.7], &["S"]),
    limestone("plc", 0.05),
];

/// The types of ASTM that the trade also writes without `Type`.
const BARE_TYPES: [&str; 15] =
    ["IL", "1L", "IP", "1P", "IS", "1S", "IT", "1T", "GU", "GUL", "HE", "MS", "HS", "MH", "LH"];

/// EN 197's main constituents, each with the most that any cement holds.
const CONSTITUENTS: [(&str, Option<Ingredient>, f64); 10] = [
    ("S", Some(Ingredient::Slag), 1.0),
    ("D", Some(Ingredient::SilicaFume), 0.1),
    ("P", Some(Ingredient::Pozzolan), 1.0),
    ("Q", Some(Ingredient::CalcinedClay), 1.0),
    ("V", Some(Ingredient::FlyAsh), 1.0),
    ("W", Some(Ingredient::FlyAsh), 1.0),
    ("T", None, 1.0),
    ("L", Some(Ingredient::Filler), 1.0),
    ("LL", Some(Ingredient::Filler), 1.0),
    ("F", Some(Ingredient::Filler), 1.0),
];

/// A cement's type as EN 197, ASTM or the Indian standards name it: `CEM II/B-V`, `Type IL`, `PPC`.
#[derive(Clone, Debug, PartialEq)]
pub struct CementType {
    name: String,
    group: &'static Group,
    /// The constituents that the name lists.
    listed: Vec<&'static str>,
    /// The shares that it states, as ASTM C595 does in `IT(S25)(P15)`.
    stated: Vec<(&'static str, f64)>,
    /// Whether it is marked `-M`, for several constituents.
    is_composite: bool,
    replaced: [f64; 2],
    pub(crate) family: CementFamily,
    /// 0 for none, 1 for moderate and 2 for high resistance, as far as the name says.
    pub(crate) sulfate_resistance: u8,
    /// As ASTM's types that end in A do.
    pub(crate) entrains_air: bool,
    /// Marked `-AZ`: a German approval allows it where its type alone would not be.
    pub(crate) is_approved: bool,
}

impl CementType {
    /// The strength class that it names. IS 1489 and IS 455 promise PPC and PSC only 33 MPa.
    pub(crate) fn implied_class(&self) -> Option<f64> {
        class_in_name(&self.name).or(["ppc", "psc"].contains(&self.group.start).then_some(32.5))
    }

    pub(crate) fn is_astm(&self) -> bool {
        self.group.start.starts_with("type")
    }

    /// The most that may replace its clinker, if it is an ASTM blend whose name leaves out its share.
    pub(crate) fn unstated_share(&self) -> Option<f64> {
        (self.is_astm() && self.family == Blended && self.stated.is_empty())
            .then_some(self.replaced[1])
    }

    /// Whether both name one type, however they are spelled and whatever their strength classes.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let agree =
            self.listed.is_empty() || other.listed.is_empty() || self.listed == other.listed;
        self.group == other.group
            && agree
            && self.replaced == other.replaced
            && self.sulfate_resistance == other.sulfate_resistance
    }

    /// Whether they differ in name alone, so that no rule can tell them apart.
    pub(crate) fn is_ruled_as(&self, other: &Self) -> bool {
        self.group == other.group && *self == Self { name: self.name.clone(), ..other.clone() }
    }

    fn constituents(&self) -> &[&'static str] {
        if self.listed.is_empty() { self.group.usual } else { &self.listed }
    }

    /// The most of some additions together that a kilogram of it can hold.
    pub(crate) fn holds(&self, additions: &[Ingredient]) -> f64 {
        let is_capped = |held: Option<Ingredient>| {
            held.and_then(PowderKind::of).is_some_and(|powder| powder.is_capped_with(additions))
        };
        let held = CONSTITUENTS
            .iter()
            .filter(|(letter, held, _)| self.constituents().contains(letter) && is_capped(*held));
        let most = |&(letter, _, in_any): &(&str, _, f64)| {
            let mut caps = self.stated.iter().chain(self.group.most);
            caps.find(|(own, _)| *own == letter).map_or(in_any, |(_, share)| *share)
        };
        held.map(most).sum::<f64>().min(self.replaced[1])
    }

    /// The least of some additions together that a kilogram of it holds.
    pub(crate) fn surely_holds(&self, additions: &[Ingredient]) -> f64 {
        let (least, mut held) = self.least_replaced();
        let is_named = !self.listed.is_empty() || self.group.start.starts_with("cemiii");
        if is_named && held.all(|own| own.is_some_and(|own| additions.contains(&own))) {
            least
        } else {
            0.0
        }
    }

    /// The least share that is not clinker, and what each of its constituents is.
    pub(crate) fn least_replaced(&self) -> (f64, impl Iterator<Item = Option<Ingredient>>) {
        let held = CONSTITUENTS.iter().filter(|(letter, ..)| self.constituents().contains(letter));
        (self.replaced[0], held.map(|(_, ingredient, _)| *ingredient))
    }

    /// Whether it is of the type that a standard's table names, such as `CEM II/B-M (LL)`.
    pub(crate) fn is_a(&self, pattern: &Self) -> bool {
        // IV/A and V/A have rows of their own only for their shares.
        let is_of_group = self.group == pattern.group
            || ["cemiii", "cemiv", "cemv"].contains(&pattern.group.start)
                && self.group.start.trim_end_matches(['a', 'b', 'c']) == pattern.group.start;
        let is_any = pattern.listed.is_empty() && !pattern.is_composite;
        // A composite that lists nothing may hold anything.
        let may_hold = |letter: &&str| {
            self.is_composite && self.listed.is_empty() || self.constituents().contains(letter)
        };
        is_of_group
            && (is_any
                || self.is_composite == pattern.is_composite && pattern.listed.iter().all(may_hold))
    }
}

impl FromStr for CementType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut upper = text.trim().to_uppercase().replace('³', "3");
        let designation = upper.split('(').next().unwrap_or_default();
        if BARE_TYPES.contains(&designation.trim_end().trim_end_matches("CEMENT").trim_end()) {
            upper.insert_str(0, "TYPE ");
        }
        let key = |text: &str| fold(text).replace('/', "").replacen("type1", "typei", 1);
        let whole = key(&upper);
        let Some(group) = GROUPS.iter().find(|group| whole.starts_with(group.start)) else {
            return Err(format!(
                "expected a type such as \"CEM I\", \"CEM II/B-V\", \"Type I/II\", \"Type IL\", \"OPC\" or \"PPC\", found `{text}`"
            ));
        };
        let end_of_group = (group.start.len()..=upper.len())
            .find(|&end| upper.get(..end).map(key).as_deref() == Some(group.start));
        let rest = &upper[end_of_group.unwrap_or(upper.len())..];
        let is_astm = group.start.starts_with("type");

        // EN 197 lists the constituents between the group and the strength class.
        let letters = rest.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let letters =
            Vec::from_iter(letters.split(|c: char| !c.is_ascii_alphabetic()).filter(|_| {
                ["cemii", "cemiv", "cemv"].iter().any(|start| group.start.starts_with(start))
            }));
        let listed = CONSTITUENTS.iter().map(|each| each.0).filter(|each| letters.contains(each));
        let in_brackets = rest.split(['(', ')']).skip(1).step_by(2).filter(|_| is_astm);
        let share = |text: &str| {
            let letter = [('S', "S"), ('P', "V"), ('L', "L")]
                .into_iter()
                .find(|(mark, _)| text.starts_with(*mark));
            let percent: u8 = text.trim_start_matches(['S', 'P', 'L']).trim().parse().ok()?;
            Some((
                letter.map(|(_, letter)| letter).or(group.usual.first().copied())?,
                f64::from(percent) / 100.0,
            ))
        };
        let stated = Vec::from_iter(in_brackets.filter_map(share));
        let total: f64 = stated.iter().map(|(_, share)| share).sum();
        let words = Vec::from_iter(
            upper.trim_start_matches("TYPE").split(|c: char| !c.is_ascii_alphanumeric()),
        );
        let says = |marks: &[&str]| words.iter().any(|word| marks.contains(word));
        let resists_highly = says(&["SR", "SR0", "SR3", "SR5", "HS", "HSR", "SRC", "SRPC"])
            || is_astm && says(&["V"])
            || group.start == "type5";
        let resists = says(&["MS"]) || is_astm && says(&["II", "IIA", "2", "2A"]);
        Ok(Self {
            name: text.trim().to_owned(),
            group,
            listed: listed.chain(stated.iter().map(|(letter, _)| *letter)).collect(),
            is_composite: letters.contains(&"M"),
            replaced: if (0.01..1.0).contains(&total) { [total; 2] } else { group.replaced },
            stated,
            family: group.family,
            sulfate_resistance: if resists_highly { 2 } else { u8::from(resists) },
            entrains_air: is_astm && says(&["A", "IA", "IIA", "IIIA", "1A", "2A", "3A"]),
            is_approved: says(&["AZ"]),
        })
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

/// A material's `type`: that of a cement, or the class of a fly ash under ASTM C618.
#[derive(Clone, Debug, PartialEq)]
pub enum MaterialType {
    /// Of a cement.
    Cement(CementType),
    /// Fly ash with lime of its own.
    ClassC,
    /// Fly ash without.
    ClassF,
}

impl MaterialType {
    /// The class of ash that a name such as `Fly ash, Class C` says.
    pub(crate) fn of_ash(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let words = Vec::from_iter(
            name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()),
        );
        words.array_windows().find_map(|pair| match pair {
            ["class" | "type", "c"] | ["c", "ash"] => Some(Self::ClassC),
            ["class" | "type", "f"] | ["f", "ash"] => Some(Self::ClassF),
            _ => None,
        })
    }
}

impl FromStr for MaterialType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let ash = || Self::of_ash(text).or_else(|| Self::of_ash(&format!("class {text}")));
        text.parse().map(Self::Cement).or_else(|cause| ash().ok_or(cause))
    }
}

impl fmt::Display for MaterialType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cement(cement) => cement.fmt(out),
            Self::ClassC => out.write_str("Class C"),
            Self::ClassF => out.write_str("Class F"),
        }
    }
}

spelled!(
    MaterialType,
    "A cement type such as \"CEM II/B-V\", \"Type IL\" or \"PPC\", or for fly ash \"Class C\" or \"Class F\"."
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

/// The strength class that a cement's name states or implies, in a table or in a spec.
pub fn class_of_name(name: &str) -> Option<f64> {
    class_in_name(name).or_else(|| name.parse::<CementType>().ok()?.implied_class())
}

#[cfg(test)]
mod tests {
    use super::Ingredient::{FlyAsh, SilicaFume, Slag};
    use super::*;

    fn named(name: &str) -> CementType {
        name.parse().unwrap()
    }

    #[test]
    fn a_name_says_what_a_cement_holds() {
        for (name, ash, slag, fume) in [
            ("CEM II/B-V 32,5 R", 0.35, 0.0, 0.0),
            ("cem ii/b-m (s-ll) 42.5 N", 0.0, 0.35, 0.0),
            ("CEM II/A-D 52.5", 0.0, 0.0, 0.1),
            ("CEM II/B-T", 0.0, 0.0, 0.0),
            ("CEMIII/B 32.5 N-LH/SR", 0.0, 0.8, 0.0),
            ("CEM VI (S-L)", 0.0, 0.59, 0.0),
            ("CEM II/C-M (V-LL)", 0.44, 0.0, 0.0),
            ("Type 1S(60)", 0.0, 0.6, 0.0),
            ("1P", 0.4, 0.0, 0.0),
            ("IT(S25)(P15)", 0.15, 0.25, 0.0),
            ("LC3-50", 0.35, 0.0, 0.0),
            ("GU", 0.0, 0.0, 0.0),
            ("CEM V/A", 0.3, 0.3, 0.0),
            ("Type IP(25)", 0.25, 0.0, 0.0),
            ("Type IL (10)", 0.0, 0.0, 0.0),
        ] {
            assert_eq!(
                [FlyAsh, Slag, SilicaFume].map(|each| named(name).holds(&[each])),
                [ash, slag, fume],
                "{name}"
            );
        }
    }

    #[test]
    fn astm_types_are_read_in_roman_or_arabic_numerals() {
        for (name, resistance, entrains_air) in [
            ("Type I", 0, false),
            ("Type IA", 0, true),
            ("Type 2", 1, false),
            ("Type 1/2", 1, false),
            ("Type I/II", 1, false),
            ("Type IIA", 1, true),
            ("Type III", 0, false),
            ("Type 5", 2, false),
            ("Type II/V", 2, false),
            ("Type I 42.5", 0, false),
            ("HS", 2, false),
            ("Type 1L(MS)", 1, false),
        ] {
            assert_eq!(
                (named(name).sulfate_resistance, named(name).entrains_air),
                (resistance, entrains_air),
                "{name}"
            );
        }
    }

    #[test]
    fn a_pattern_covers_its_own_type_alone() {
        let is_a = |name: &str, pattern: &str| named(name).is_a(&named(pattern));
        assert!(is_a("CEM II/B-M (S-LL) 42.5", "CEM II/B-M (LL)") && is_a("CEM IV/A", "CEM IV"));
        assert!(!is_a("CEM II/B-M (S-LL)", "CEM II/B-S") && !is_a("CEM VI", "CEM V"));
        assert!(!is_a("CEM II/A-LL", "CEM II/A-L") && !is_a("CEM III/A", "CEM III/C"));
    }
}
