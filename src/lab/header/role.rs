//! What a column holds, judged by its header alone.

use super::spelling::Phrase;
use super::unit::{Measure, Unit};
use super::vocabulary::{
    AGE, AIR, ANY_AGGREGATE, AROUND_AIR, CUBE, CYLINDER, DATE, LABELS, LETTERS, MEAN, OTHER,
    OTHER_ADMIXTURES, ROLES, STRANGE_INGREDIENTS, TOTAL, is_in,
};
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, FlyAsh, SilicaFume, Slag, Superplasticizer, Water,
};

/// The largest grain in mm of a sand, and of any aggregate.
const LARGEST_SAND: f64 = 5.0;
const LARGEST_STONE: f64 = 63.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mass(Ingredient),
    /// `FA` and `S`: fine aggregate in one file, and this addition in the next.
    SandOr(Ingredient),
    Age,
    CastDate,
    TestDate,
    Strength,
    Slump,
    /// The measured air content, in %.
    Air,
    /// The mass of something that is no [`Ingredient`].
    StrangeMass,
    /// Known not to be an ingredient or a result: a ratio, a total, a label, another test.
    Other,
    Unknown,
}

impl Role {
    pub(super) fn of(phrase: &Phrase<'_>, unit: Option<Unit>, states_age: bool) -> Self {
        let named = ROLES.iter().filter(|(_, list)| phrase.says(list)).map(|(role, _)| *role);
        Evidence { phrase, named: named.collect(), unit, states_age }.role()
    }

    pub fn is_ingredient(self) -> bool {
        matches!(self, Self::Mass(_) | Self::SandOr(_))
    }

    pub fn is_date(self) -> bool {
        matches!(self, Self::CastDate | Self::TestDate)
    }

    pub(super) fn is_share_in(self, unit: Option<Unit>) -> bool {
        self.is_ingredient() && unit.is_some_and(|unit| unit.measure == Measure::OfBinder)
    }
}

struct Evidence<'a> {
    phrase: &'a Phrase<'a>,
    /// The roles that it has a word of.
    named: Vec<Role>,
    unit: Option<Unit>,
    states_age: bool,
}

impl Evidence<'_> {
    fn role(&self) -> Role {
        if self.phrase.says(DATE) {
            return self.named.iter().copied().find(|role| role.is_date()).unwrap_or(Role::Other);
        }
        // With a mass, FM is a Fließmittel and no fineness modulus.
        if self.measures(Measure::Mass) && self.phrase.words == ["fm"] {
            return Role::Mass(Superplasticizer);
        }
        if self.is_air_content() {
            return Role::Air;
        }
        if self.is_derived() {
            return Role::Other;
        }
        match self.role_by_words() {
            Role::Unknown if self.measures(Measure::Mass) => Role::StrangeMass,
            role @ (Role::Unknown | Role::StrangeMass) => role,
            role if role.is_share_in(self.unit) => role,
            role if self.unit.is_none_or(|unit| unit.suits(role)) => role,
            _ => Role::Other,
        }
    }

    fn measures(&self, measure: Measure) -> bool {
        self.unit.is_some_and(|unit| unit.measure == measure)
    }

    fn names(&self, ingredient: Ingredient) -> bool {
        self.named.contains(&Role::Mass(ingredient))
    }

    fn starts_with_cem(&self) -> bool {
        self.phrase.words.iter().take(2).any(|word| *word == "cem")
    }

    /// "Air (%)" is, and "Air entrainer (%)" is not.
    fn is_air_content(&self) -> bool {
        self.phrase.says(AIR)
            && self.phrase.words.iter().all(|word| is_in(AIR, word) || is_in(AROUND_AIR, word))
            && self.unit.is_none_or(|unit| unit.suits(Role::Air))
    }

    /// Whether it is a ratio, a sum, a label, a property or another test.
    fn is_derived(&self) -> bool {
        let phrase = self.phrase;
        let is_cement_name = self.starts_with_cem()
            || phrase.says("type") && self.names(Cement) && phrase.text.contains("i/");
        let is_total = phrase.says(TOTAL)
            && (self.named.is_empty()
                || phrase.says(ANY_AGGREGATE) && !phrase.says("fine coarse*"));
        let is_ratio_of_letters = matches!(
            phrase.words[..],
            ["w" | "a" | "e" | "c" | "s", "c" | "b" | "z" | "w" | "cm" | "l" | "a"]
        );
        let is_cements_strength = self.named.contains(&Role::Strength) && self.names(Cement);
        phrase.says(OTHER)
            || phrase.says(OTHER_ADMIXTURES)
            || (self.is_quotient() || self.mixes_ingredients()) && !is_cement_name
            || is_total
            || is_ratio_of_letters
            || self.is_label()
            || is_cements_strength
    }

    fn is_quotient(&self) -> bool {
        let Some((top, bottom)) = self.phrase.text.split_once(['/', ':']) else { return false };
        let is_word = |c: char| c.is_ascii_alphabetic() || "()".contains(c);
        self.named.contains(&Role::Strength) && !bottom.trim().is_empty()
            || top.trim().ends_with(is_word) && bottom.trim().starts_with(is_word)
    }

    fn mixes_ingredients(&self) -> bool {
        let phrase = self.phrase;
        let is_joined = phrase.text.contains(['+', '&']) || phrase.says("and und y et");
        let is_slag_cement =
            phrase.says("slag") && !is_joined && phrase.words.first() != Some(&"cement");
        let names_addition = [FlyAsh, Slag, SilicaFume].into_iter().any(|each| self.names(each));
        self.names(Cement) && (self.names(Water) || names_addition && !is_slag_cement)
    }

    /// "Cement type" is a label, and "Class F fly ash" is not.
    fn is_label(&self) -> bool {
        let phrase = self.phrase;
        let is_designation = |token: &&str| {
            token.len() <= 3 && !is_in(LABELS, token) && !is_in("of de ash du", token)
        };
        let describes = self.measures(Measure::Mass)
            || phrase.words.len() > 1 && phrase.tokens.iter().any(is_designation)
            || phrase.says("range calcium");
        phrase.says(LABELS) && !describes && phrase.time_unit().is_none()
    }

    fn role_by_words(&self) -> Role {
        let (phrase, core) = (self.phrase, self.core_words());
        let by_name = self.named.iter().copied().find(|role| !role.is_date());
        let by_letter = LETTERS.iter().find(|(letter, _)| core == [*letter]).map(|(_, role)| *role);
        let is_limestone = phrase.says("limestone") && by_name.is_some();
        match by_name.or(by_letter) {
            None | Some(Role::Mass(_)) if phrase.says(STRANGE_INGREDIENTS) && !is_limestone => {
                Role::StrangeMass
            }
            None | Some(Role::Age) if self.measures(Measure::Stress) => Role::Strength,
            Some(Role::Age) if phrase.has_strange_words() && !phrase.says(AGE) => Role::Unknown,
            Some(Role::Mass(_)) if self.starts_with_cem() => Role::Mass(Cement),
            Some(Role::Mass(CoarseAggregate))
                if core.iter().all(|word| is_in(ANY_AGGREGATE, word)) =>
            {
                self.aggregate_by_size()
            }
            Some(role) => role,
            None => self.role_without_a_name(&core),
        }
    }

    /// Of headers such as "28 days", "Days", "8/16" and "Cast".
    fn role_without_a_name(&self, core: &[&str]) -> Role {
        let phrase = self.phrase;
        let is_time = |word: &&str| word.len() > 1 && Unit::of_time(word).is_some();
        let is_grain_size = self.largest_number().is_some_and(|size| size <= LARGEST_STONE)
            && (phrase.words == ["mm"] || phrase.words.is_empty() && phrase.tokens.len() == 2);
        if self.states_age && core.iter().all(|word| is_in("result* measured actual at", word)) {
            Role::Strength
        } else if core.is_empty() && phrase.words.iter().any(is_time) {
            Role::Age
        } else if is_grain_size {
            self.aggregate_by_size()
        } else if phrase.words.len() == 1 && !phrase.says("test sampl* break*") {
            self.named.first().copied().unwrap_or(Role::Unknown)
        } else {
            Role::Unknown
        }
    }

    /// Its words without those of time, specimen and the like.
    fn core_words(&self) -> Vec<&str> {
        let is_detail = |word: &str| {
            Unit::of_time(word).is_some()
                || [MEAN, CUBE, CYLINDER, LABELS, "of mm t"].iter().any(|list| is_in(list, word))
        };
        self.phrase.words.iter().copied().filter(|word| !is_detail(word)).collect()
    }

    fn largest_number(&self) -> Option<f64> {
        self.phrase.numbers().reduce(f64::max)
    }

    fn aggregate_by_size(&self) -> Role {
        let is_range = self.phrase.text.contains(['/', '-']);
        let is_sand = is_range && self.largest_number().is_some_and(|size| size <= LARGEST_SAND);
        Role::Mass(if is_sand { FineAggregate } else { CoarseAggregate })
    }
}
