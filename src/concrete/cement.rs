//! What a cement's name says: its type, what it holds besides clinker, and its strength class.

use std::fmt;
use std::str::FromStr;

use super::mix::Ingredient;
use crate::text::{fold, spelled};

/// The strength classes of EN 197.
pub const CEMENT_CLASSES: [f64; 3] = [32.5, 42.5, 52.5];
/// The strength class of a cement that states none.
pub const USUAL_CEMENT_CLASS: f64 = 42.5;
/// EN 197 allows no more silica fume in any cement.
const MOST_FUME: f64 = 0.1;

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
}

const fn group(
    start: &'static str,
    family: CementFamily,
    replaced: [f64; 2],
    usual: &'static [&'static str],
) -> Group {
    Group { start, family, replaced, usual }
}

/// A longer name stands before its own beginning.
const GROUPS: [Group; 31] = [
    group("cemiiia", Blended, [0.36, 0.65], &["S"]),
    group("cemiiib", Blended, [0.66, 0.8], &["S"]),
    group("cemiiic", Blended, [0.81, 0.95], &["S"]),
    group("cemiii", Blended, [0.36, 0.95], &["S"]),
    group("cemiia", LightlyBlended, [0.06, 0.2], &["V"]),
    group("cemiib", Blended, [0.21, 0.35], &["V"]),
    group("cemiic", Blended, [0.36, 0.5], &["S", "V"]),
    group("cemii", Blended, [0.06, 0.35], &["V"]),
    group("cemiva", Blended, [0.11, 0.35], &["V"]),
    group("cemiv", Blended, [0.11, 0.55], &["V"]),
    group("cemvi", Blended, [0.5, 0.65], &["S"]),
    group("cemva", Blended, [0.36, 0.6], &["S", "V"]),
    group("cemv", Blended, [0.36, 0.8], &["S", "V"]),
    group("cemi", Portland, [0.0, 0.0], &[]),
    group("typeil", LightlyBlended, [0.05, 0.15], &["L"]),
    group("type1l", LightlyBlended, [0.05, 0.15], &["L"]),
    group("typeip", Blended, [0.15, 0.4], &["V"]),
    group("typeis", Blended, [0.25, 0.7], &["S"]),
    group("typeit", Blended, [0.25, 0.7], &["S", "V"]),
    group("typei", Portland, [0.0, 0.0], &[]),
    group("type1", Portland, [0.0, 0.0], &[]),
    group("type2", Portland, [0.0, 0.0], &[]),
    group("type3", Portland, [0.0, 0.0], &[]),
    group("type5", Portland, [0.0, 0.0], &[]),
    group("typev", Portland, [0.0, 0.0], &[]),
    group("opc", Portland, [0.0, 0.0], &[]),
    group("src", Portland, [0.0, 0.0], &[]),
    group("srpc", Portland, [0.0, 0.0], &[]),
    group("ppc", Blended, [0.15, 0.35], &["V"]),
    group("psc", Blended, [0.25, 0.7], &["S"]),
    group("plc", LightlyBlended, [0.05, 0.15], &["L"]),
];

/// EN 197's main constituents. Natural pozzolan counts with fly ash, as the caps on additions do.
const CONSTITUENTS: [(&str, Option<Ingredient>); 10] = [
    ("S", Some(Ingredient::Slag)),
    ("D", Some(Ingredient::SilicaFume)),
    ("P", Some(Ingredient::FlyAsh)),
    ("Q", Some(Ingredient::FlyAsh)),
    ("V", Some(Ingredient::FlyAsh)),
    ("W", Some(Ingredient::FlyAsh)),
    ("T", None),
    ("L", Some(Ingredient::Filler)),
    ("LL", Some(Ingredient::Filler)),
    ("F", Some(Ingredient::Filler)),
];

/// A cement's type as EN 197, ASTM or the Indian standards name it: `CEM II/B-V`, `Type IL`, `PPC`.
#[derive(Clone, Debug, PartialEq)]
pub struct CementType {
    name: String,
    group: &'static Group,
    /// The constituents that the name lists.
    listed: Vec<&'static str>,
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

    fn constituents(&self) -> &[&'static str] {
        if self.listed.is_empty() { self.group.usual } else { &self.listed }
    }

    /// The most of some additions together that a kilogram of it can hold.
    pub(crate) fn holds(&self, additions: &[Ingredient]) -> f64 {
        let held = CONSTITUENTS.iter().filter(|(letter, _)| self.constituents().contains(letter));
        let held =
            held.filter_map(|(_, ingredient)| ingredient.filter(|each| additions.contains(each)));
        let most = |each: Ingredient| if each == Ingredient::SilicaFume { MOST_FUME } else { 1.0 };
        held.map(most).sum::<f64>().min(self.replaced[1])
    }

    /// The least share that is not clinker, and what each of its constituents is.
    pub(crate) fn least_replaced(&self) -> (f64, impl Iterator<Item = Option<Ingredient>>) {
        let held = CONSTITUENTS.iter().filter(|(letter, _)| self.constituents().contains(letter));
        (self.replaced[0], held.map(|(_, ingredient)| *ingredient))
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
        let key = |text: &str| fold(text).replace('/', "");
        let Some(group) = GROUPS.iter().find(|group| key(text).starts_with(group.start)) else {
            return Err(format!(
                "expected a type such as \"CEM I\", \"CEM II/B-V\", \"Type I/II\", \"Type IL\", \"OPC\" or \"PPC\", found `{text}`"
            ));
        };
        let upper = text.trim().to_uppercase();
        let end_of_group = (0..=upper.len())
            .find(|&end| upper.get(..end).map(key).as_deref() == Some(group.start));
        let rest = &upper[end_of_group.unwrap_or(upper.len())..];
        let is_astm = group.start.starts_with("type");

        // EN 197 lists the constituents between the group and the strength class.
        let letters = rest.split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let letters = Vec::from_iter(
            letters
                .split(|c: char| !c.is_ascii_alphabetic())
                .filter(|_| group.start.starts_with("cemii")),
        );
        let listed = CONSTITUENTS.iter().map(|each| each.0).filter(|each| letters.contains(each));
        // ASTM C595 states the share itself, as in Type IP(25).
        let in_brackets = rest.split(['(', ')']).skip(1).step_by(2);
        let shares = in_brackets
            .filter_map(|each| each.trim_start_matches(['S', 'P', 'L']).trim().parse::<u8>().ok());
        let stated = Some(shares.map(f64::from).sum::<f64>() / 100.0)
            .filter(|share| is_astm && (0.01..1.0).contains(share));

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
            listed: listed.collect(),
            is_composite: letters.contains(&"M"),
            replaced: stated.map_or(group.replaced, |share| [share, share]),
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
            ("CEM VI (S-L)", 0.0, 0.65, 0.0),
            ("CEM V/A", 0.6, 0.6, 0.0),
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
