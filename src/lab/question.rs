//! What a table leaves open, and how each answer is given.

use schemars::JsonSchema;
use serde::Serialize;

use crate::concrete::Ingredient;
use crate::error::{Error, ErrorKind};
use crate::text::Wording;

/// More questions than this are counted in a message, and not spelled out.
pub const MOST_SHOWN: usize = 40;

/// Something that must be settled before a table can be read with certainty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Question {
    /// What is open, and how to settle it.
    pub text: String,
    /// The columns that it is about, counted from 1.
    pub columns: Vec<usize>,
    /// The answers, if they can be listed.
    pub choices: Vec<Choice>,
    /// Whether its text has the placeholder NAME, for an ingredient.
    #[serde(skip)]
    pub(super) asks_for_ingredient: bool,
}

/// One answer: a value to add to one of the [options](super::TableOptions).
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Choice {
    /// The option, such as `column` or `units`.
    pub option: &'static str,
    /// Its value, such as `FA=fly_ash` or `us`.
    pub value: String,
}

impl Choice {
    pub(super) fn new(option: &'static str, value: impl Into<String>) -> Self {
        Self { option, value: value.into() }
    }

    pub(super) fn each(option: &'static str, values: &[&str]) -> Vec<Self> {
        values.iter().map(|&value| Self::new(option, value)).collect()
    }
}

impl Question {
    /// One about columns that are counted from 0. Its text goes on with how each choice is given.
    pub(super) fn new(
        doubt: &str,
        columns: &[usize],
        choices: Vec<Choice>,
        wording: Wording,
    ) -> Self {
        let shown = choices.iter().take(MOST_SHOWN);
        let answers =
            Vec::from_iter(shown.map(|choice| wording.option(choice.option, &choice.value)));
        let text = format!("{doubt} {}", answers.join(" or ")).trim_end().to_owned();
        let columns = columns.iter().map(|column| column + 1).collect();
        Self { text, columns, choices, asks_for_ingredient: false }
    }
}

/// A table that cannot be read with certainty.
pub fn unclear(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// All of a table's questions as one error.
pub fn refusal(questions: &[Question]) -> Error {
    let texts = Vec::from_iter(questions.iter().take(MOST_SHOWN).map(|each| each.text.as_str()));
    let (mut message, separator) = match texts[..] {
        [text] => (text.to_owned(), ". "),
        _ => (
            format!("{} things are not certain:\n  - {}", questions.len(), texts.join("\n  - ")),
            "\n",
        ),
    };
    if questions.iter().any(|question| question.asks_for_ingredient) {
        let names = Ingredient::ALL.map(Ingredient::name).join(", ");
        message += &format!("{separator}NAME is one of {names}, or ignore for what is no mass");
    }
    unclear(message)
}
