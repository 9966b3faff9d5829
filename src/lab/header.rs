//! What one header says.

use super::vocabulary::*;
use crate::concrete::Ingredient::{self, *};
use crate::concrete::Specimen;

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
    /// The mass of something that is no [`Ingredient`].
    StrangeMass,
    /// Known not to be an ingredient or a result: a ratio, a total, a label, another test.
    Other,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// With its size in SI and its name.
    Mass(f64, &'static str),
    Stress(f64, &'static str),
    Length(f64, &'static str),
    Time(f64, &'static str),
    /// For an admixture: kilograms for a kilogram of binder.
    OfBinder(f64, &'static str),
    /// Of a force, a temperature or something else that no column of ours has.
    Foreign,
}

impl Unit {
    pub fn parts(self) -> (f64, &'static str) {
        match self {
            Self::Mass(size, name)
            | Self::Stress(size, name)
            | Self::Length(size, name)
            | Self::Time(size, name)
            | Self::OfBinder(size, name) => (size, name),
            Self::Foreign => (1.0, ""),
        }
    }

    pub fn suits(self, role: Role) -> bool {
        match self {
            Self::Mass(..) => matches!(role, Role::Mass(_) | Role::SandOr(_)),
            Self::OfBinder(..) => role == Role::Mass(Superplasticizer),
            Self::Stress(..) => role == Role::Strength,
            Self::Length(..) => role == Role::Slump,
            Self::Time(..) => role == Role::Age,
            Self::Foreign => false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Header {
    pub role: Role,
    pub unit: Option<Unit>,
    /// Its words and numbers without the unit, which tell whether two columns hold the same thing.
    pub stem: String,
    /// Whether it has words that say neither its role nor a harmless detail.
    pub has_strange_words: bool,
    pub is_mean: bool,
    /// An age that it states, in days: "7 d", "24 h".
    pub days: Option<f64>,
    /// Its one other number, which may be an age or may count specimens.
    pub number: Option<f64>,
    pub specimen: Option<Specimen>,
}

/// A header's text in lower-case ASCII without its unit, and the words and numbers of that.
struct Parts<'a> {
    text: &'a str,
    tokens: Vec<&'a str>,
    words: Vec<&'a str>,
    unit: Option<Unit>,
}

/// Lower-case ASCII, with words that were run together in capitals set apart.
fn plain(text: &str) -> String {
    let mut ascii = deunicode::deunicode(text);
    for (written, meant) in [
        ("MPa", "mpa"),
        ("Mpa", "mpa"),
        ("GPa", "gpa"),
        ("csmpa", "cs mpa"),
        ("mL", "ml"),
        ("degC", " degc"),
        ("degF", " degf"),
        ("F.A.", "FA"),
        ("C.A.", "CA"),
        ("f c,", "fc "),
    ] {
        ascii = ascii.replace(written, meant);
    }
    let mut plain = String::new();
    for (before, letter) in [' '].into_iter().chain(ascii.chars()).zip(ascii.chars()) {
        if before.is_ascii_lowercase()
            && letter.is_ascii_uppercase()
            && !plain.ends_with(['k', ' '])
        {
            plain.push(' ');
        }
        // The apostrophe of f'c joins, and that of d'eau parts.
        match letter {
            '_' => plain.push(' '),
            '\'' | '`' if !plain.ends_with(['f', 'c']) => plain.push(' '),
            '^' | '\'' | '`' => {}
            _ => plain.push(letter.to_ascii_lowercase()),
        }
    }
    plain.replace(" d ea", " ea").replace(" d air", " air").replace("date d ", "date ")
}

/// The first unit in the text, which is cut out. It may hold spaces but not start or end inside a word.
fn take_unit(text: &mut String) -> Option<Unit> {
    let places: Vec<usize> = text
        .char_indices()
        .filter(|(_, letter)| !letter.is_whitespace())
        .map(|(place, _)| place)
        .collect();
    let compact: String = text.split_whitespace().collect();
    let letter_at = |text: &str, place: Option<usize>| {
        place.and_then(|place| text.as_bytes().get(place)).is_some_and(u8::is_ascii_alphabetic)
    };
    let (span, unit) = units().into_iter().find_map(|(spellings, unit)| {
        let mut spans = spellings.iter().flat_map(|spelling| compact.match_indices(spelling));
        let span = spans.find_map(|(start, found)| {
            let span = places[start]..places[start + found.len() - 1] + 1;
            let splits = |outside: Option<usize>, inside: usize| {
                letter_at(text, outside) && letter_at(text, Some(inside))
            };
            (!splits(span.start.checked_sub(1), span.start)
                && !splits(Some(span.end), span.end - 1))
            .then_some(span)
        });
        Some((span?, unit))
    })?;
    text.replace_range(span, " ");
    Some(unit)
}

/// The runs of letters and the numbers in a text.
fn tokens(text: &str) -> Vec<&str> {
    let class = |byte: &u8| {
        if byte.is_ascii_alphabetic() {
            1
        } else {
            2 * u8::from(byte.is_ascii_digit() || *byte == b'.')
        }
    };
    let runs =
        text.as_bytes().chunk_by(|a, b| class(a) == class(b)).filter(|run| class(&run[0]) > 0);
    runs.filter_map(|run| Some(std::str::from_utf8(run).ok()?.trim_matches('.')))
        .filter(|token| !token.is_empty())
        .collect()
}

fn time_unit(word: &str) -> Option<(f64, &'static str)> {
    TIMES.iter().find(|(words, ..)| is_in(words, word)).map(|&(_, days, name)| (days, name))
}

fn number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|_| token.starts_with(|c: char| c.is_ascii_digit()))
}

impl Header {
    pub fn read(text: &str) -> Self {
        let mut text = plain(&text[..text.floor_char_boundary(300)]);
        let unit = take_unit(&mut text);
        let tokens = tokens(&text);
        let words: Vec<&str> =
            tokens.iter().copied().filter(|token| number(token).is_none()).collect();
        let days = tokens
            .array_windows()
            .find_map(|[count, unit]| Some(number(count)? * time_unit(unit)?.0));
        let unit = unit.or(match tokens[..] {
            [.., before, _] if number(before).is_some() => None,
            [.., "mm"] => Some(Unit::Length(1.0, "mm")),
            [.., "in"] => Some(Unit::Length(25.4, "in")),
            _ => None,
        });
        let mut parts = Parts { text: &text, tokens, words, unit };
        let role = parts.role(days.is_some());
        if role == Role::Age {
            parts.unit = parts
                .words
                .iter()
                .find_map(|word| time_unit(word))
                .map(|(days, name)| Unit::Time(days, name));
        }

        let specimen = [(CUBE, Specimen::Cube), (CYLINDER, Specimen::Cylinder)]
            .into_iter()
            .find(|(list, _)| parts.says(list));
        let is_size =
            |number: &f64| specimen.is_some() && [100.0, 150.0, 200.0, 300.0].contains(number);
        let numbers: Vec<f64> = parts
            .tokens
            .iter()
            .filter_map(|token| number(token))
            .filter(|number| !is_size(number))
            .collect();
        Self {
            role,
            unit: parts.unit,
            stem: parts.tokens.concat(),
            has_strange_words: parts.has_strange_words(),
            is_mean: parts.says(MEAN),
            days,
            number: if let (&[lone], None) = (&numbers[..], days) { Some(lone) } else { None },
            specimen: specimen.map(|(_, specimen)| specimen),
        }
    }

    /// Whether it names something that a table of results needs.
    pub fn is_telling(&self) -> bool {
        !matches!(self.role, Role::Other | Role::Unknown | Role::StrangeMass)
    }
}

impl Parts<'_> {
    fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_in(list, word))
    }

    fn has_strange_words(&self) -> bool {
        let lists = || {
            [HARMLESS, LABELS, CUBE, CYLINDER, MEAN]
                .into_iter()
                .chain(ROLES.iter().map(|(_, list)| *list))
        };
        self.words.iter().any(|word| {
            word.len() > 1
                && *word != "fa"
                && time_unit(word).is_none()
                && !lists().any(|list| is_in(list, word))
        })
    }

    fn role(&self, states_age: bool) -> Role {
        let named: Vec<Role> =
            ROLES.iter().filter(|(_, list)| self.says(list)).map(|(role, _)| *role).collect();
        if self.says(DATE) {
            return named
                .into_iter()
                .find(|role| matches!(role, Role::CastDate | Role::TestDate))
                .unwrap_or(Role::Other);
        }
        let is_mass = matches!(self.unit, Some(Unit::Mass(..)));
        if is_mass && self.words == ["fm"] {
            return Role::Mass(Superplasticizer);
        }
        if self.is_derived(&named) {
            return Role::Other;
        }
        let role = self.named_role(&named, states_age);
        let is_share = matches!(
            (role, self.unit),
            (Role::Mass(_) | Role::SandOr(_), Some(Unit::OfBinder(..)))
        );
        match role {
            Role::Unknown if is_mass => Role::StrangeMass,
            Role::Unknown | Role::StrangeMass | Role::Other => role,
            _ if is_share || self.unit.is_none_or(|unit| unit.suits(role)) => role,
            _ => Role::Other,
        }
    }

    /// Whether it is a ratio, a sum, a label, a property or another test.
    fn is_derived(&self, named: &[Role]) -> bool {
        let is = |ingredient: Ingredient| named.contains(&Role::Mass(ingredient));
        let is_cement_name = self.words.iter().take(2).any(|word| *word == "cem")
            || self.says("type") && is(Cement) && self.text.contains("i/");
        let is_word = |c: char| c.is_ascii_alphabetic() || "()".contains(c);
        let is_quotient = self.text.split_once(['/', ':']).is_some_and(|(top, bottom)| {
            named.contains(&Role::Strength) && !bottom.trim().is_empty()
                || top.trim().ends_with(is_word) && bottom.trim().starts_with(is_word)
        });
        let is_sum = self.text.contains(['+', '&'])
            || self.says("and und y et")
            || !self.says("slag")
            || self.words.first() == Some(&"cement");
        let mixes_ingredients =
            is(Cement) && (is(Water) || is_sum && [FlyAsh, Slag, SilicaFume].into_iter().any(is));
        let is_total = self.says(TOTAL)
            && (named.is_empty() || self.says(ANY_AGGREGATE) && !self.says("fine coarse*"));
        let is_two_letters = matches!(
            self.words[..],
            ["w" | "a" | "e" | "c" | "s", "c" | "b" | "z" | "w" | "cm" | "l" | "a"]
        );
        let is_designation = |token: &&str| {
            token.len() <= 3 && !is_in(LABELS, token) && !["of", "de", "ash", "du"].contains(token)
        };
        let describes = matches!(self.unit, Some(Unit::Mass(..)))
            || self.words.len() > 1 && self.tokens.iter().any(is_designation)
            || self.says("range calcium");
        let is_label = self.says(LABELS)
            && !describes
            && !self.words.iter().any(|word| time_unit(word).is_some());
        let is_cements_strength = named.contains(&Role::Strength) && is(Cement);
        self.says(OTHER)
            || self.says(OTHER_ADMIXTURES)
            || (is_quotient || mixes_ingredients) && !is_cement_name
            || is_total
            || is_two_letters
            || is_label
            || is_cements_strength
    }

    fn named_role(&self, named: &[Role], states_age: bool) -> Role {
        let is_detail = |word: &str| {
            time_unit(word).is_some()
                || [MEAN, CUBE, CYLINDER, LABELS, "of mm t"].iter().any(|list| is_in(list, word))
        };
        let bare: Vec<&str> = self.words.iter().copied().filter(|word| !is_detail(word)).collect();
        let by_letter = LETTERS.iter().find(|(letter, _)| bare == [*letter]).map(|(_, role)| *role);
        let by_name =
            named.iter().copied().find(|role| !matches!(role, Role::CastDate | Role::TestDate));
        let largest = self.tokens.iter().filter_map(|token| number(token)).reduce(f64::max);
        let by_size = Role::Mass(
            if largest.is_some_and(|size| size <= 5.0) && self.text.contains(['/', '-']) {
                FineAggregate
            } else {
                CoarseAggregate
            },
        );
        let is_stress = matches!(self.unit, Some(Unit::Stress(..)));
        let is_limestone = self.says("limestone") && by_name.is_some();
        match by_name.or(by_letter) {
            None | Some(Role::Mass(_)) if self.says(STRANGE_INGREDIENTS) && !is_limestone => {
                Role::StrangeMass
            }
            Some(Role::Age) | None if is_stress => Role::Strength,
            Some(Role::Age) if self.has_strange_words() && !self.says(AGE) => Role::Unknown,
            Some(Role::Mass(_)) if self.words.iter().take(2).any(|word| *word == "cem") => {
                Role::Mass(Cement)
            }
            Some(Role::Mass(CoarseAggregate))
                if bare.iter().all(|word| is_in(ANY_AGGREGATE, word)) =>
            {
                by_size
            }
            Some(role) => role,
            None if states_age
                && bare.iter().all(|word| is_in("result* measured actual at", word)) =>
            {
                Role::Strength
            }
            None if bare.is_empty()
                && self.words.iter().any(|word| word.len() > 1 && time_unit(word).is_some()) =>
            {
                Role::Age
            }
            None if largest.is_some_and(|size| size <= 63.0)
                && (self.words == ["mm"] || self.words.is_empty() && self.tokens.len() == 2) =>
            {
                by_size
            }
            None if self.words.len() == 1
                && !named.is_empty()
                && !self.says("test sampl* break*") =>
            {
                named[0]
            }
            None => Role::Unknown,
        }
    }
}
