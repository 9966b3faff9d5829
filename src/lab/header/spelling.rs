//! A header's text as words and numbers.

use super::vocabulary::{
    Meaning, Meanings, is_chinese, leading_word, meanings, meanings_of_pair, transliterated,
};

/// The bytes of a cell that are looked at.
pub const LONGEST_HEADER: usize = 300;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub means: Meanings,
}

/// A [`plain`] text without its unit.
pub struct Phrase<'a> {
    pub text: &'a str,
    /// Its words and numbers.
    pub tokens: Vec<&'a str>,
    pub words: Vec<Word<'a>>,
    /// What any of its words means.
    pub means: Meanings,
}

impl<'a> Phrase<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = tokens(text);
        let words = tokens.iter().filter(|token| number(token).is_none());
        let mut words = Vec::from_iter(words.map(|&text| Word { text, means: meanings(text) }));
        for second in 1..words.len() {
            if let Some(means) = meanings_of_pair(words[second - 1].text, words[second].text) {
                (words[second - 1].means, words[second].means) = (means, means);
            }
        }
        let means = words.iter().fold(Meanings::default(), |all, word| all | word.means);
        Self { text, tokens, words, means }
    }

    pub fn says(&self, meaning: Meaning) -> bool {
        self.means.has(meaning)
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.tokens.iter().filter_map(|token| number(token))
    }
}

/// Lower-case and [`transliterated`], with words that were run together set apart.
pub fn plain(text: &str) -> String {
    let mut ascii = transliterated(&text[..text.floor_char_boundary(LONGEST_HEADER)]);
    for (written, meant) in [
        ("MPa", "mpa"),
        ("Mpa", "mpa"),
        ("GPa", "gpa"),
        ("csmpa", "cs mpa"),
        ("mL", "ml"),
        ("pH", "ph"),
        ("CaO", "cao"),
        ("SiO", "sio"),
        ("MgO", "mgo"),
        ("degC", " degc"),
        ("degF", " degf"),
        ("F.A.", "FA"),
        ("C.A.", "CA"),
        ("f c,", "fc "),
    ] {
        if ascii.contains(written) {
            ascii = ascii.replace(written, meant);
        }
    }
    let (mut plain, mut rest, mut before) = (String::new(), ascii.as_str(), ' ');
    while let Some(letter) = rest.chars().next() {
        let word = leading_word(rest);
        if before.is_ascii_lowercase()
            && letter.is_ascii_uppercase()
            && !plain.ends_with(['k', ' '])
        {
            plain.push(' ');
        }
        // The apostrophe of f'c joins, and that of d'eau parts.
        match letter {
            _ if is_chinese(letter) => plain.extend([" ", word, " "]),
            '_' => plain.push(' '),
            '\'' | '`' if !plain.ends_with(['f', 'c']) => plain.push(' '),
            '^' | '\'' | '`' => {}
            _ => plain.push(letter.to_ascii_lowercase()),
        }
        (rest, before) = (&rest[word.len()..], letter);
    }
    let elided = [(" d ea", " ea"), (" d air", " air"), ("date d ", "date "), (" d acq", " acq")];
    elided.into_iter().fold(plain, |text, (written, meant)| text.replace(written, meant))
}

/// The runs of letters and the numbers in a text.
fn tokens(text: &str) -> Vec<&str> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let belong_together =
        |a: &u8, b: &u8| is_letter(a) && is_letter(b) || is_numeric(a) && is_numeric(b);
    let runs = text.as_bytes().chunk_by(belong_together).filter_map(|run| str::from_utf8(run).ok());
    runs.map(|run| run.trim_matches('.'))
        .filter(|run| run.starts_with(char::is_alphanumeric))
        .collect()
}

pub fn number(token: &str) -> Option<f64> {
    token.parse().ok().filter(|_| token.starts_with(|c: char| c.is_ascii_digit()))
}
