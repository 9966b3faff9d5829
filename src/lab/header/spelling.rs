//! A header's text as words and numbers.

use super::Unit;
use super::vocabulary::{CUBE, CYLINDER, HARMLESS, LABELS, MEAN, ROLES, is_in};

/// The bytes of a cell that are looked at.
const LONGEST_HEADER: usize = 300;

/// A [`plain`] text without its unit.
pub struct Phrase<'a> {
    pub text: &'a str,
    /// Its words and numbers.
    pub tokens: Vec<&'a str>,
    pub words: Vec<&'a str>,
}

impl<'a> Phrase<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = tokens(text);
        let words = tokens.iter().copied().filter(|token| number(token).is_none()).collect();
        Self { text, tokens, words }
    }

    /// Whether it has a word of a list.
    pub fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_in(list, word))
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.tokens.iter().filter_map(|token| number(token))
    }

    pub fn time_unit(&self) -> Option<Unit> {
        self.words.iter().find_map(|word| Unit::of_time(word))
    }

    pub fn has_strange_words(&self) -> bool {
        let is_known = |word: &str| {
            Unit::of_time(word).is_some()
                || [HARMLESS, LABELS, CUBE, CYLINDER, MEAN, "fa"]
                    .iter()
                    .any(|list| is_in(list, word))
                || ROLES.iter().any(|(_, list)| is_in(list, word))
        };
        self.words.iter().any(|word| word.len() > 1 && !is_known(word))
    }
}

/// Lower-case ASCII, with words that were run together in capitals set apart.
pub fn plain(text: &str) -> String {
    let mut ascii = deunicode::deunicode(&text[..text.floor_char_boundary(LONGEST_HEADER)]);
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

/// The runs of letters and the numbers in a text.
fn tokens(text: &str) -> Vec<&str> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let belong_together = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() || is_numeric(a) && is_numeric(b)
    };
    let runs = text.as_bytes().chunk_by(belong_together).filter_map(|run| str::from_utf8(run).ok());
    runs.map(|run| run.trim_matches('.'))
        .filter(|run| run.starts_with(|c: char| c.is_ascii_alphanumeric()))
        .collect()
}

pub fn number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|_| token.starts_with(|c: char| c.is_ascii_digit()))
}
