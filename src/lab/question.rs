//! What a table leaves open, and how each answer is given.

use schemars::JsonSchema;
use serde::Serialize;

use super::unclear;
use crate::concrete::Ingredient;
use crate::error::Error;

/// More questions than this are counted in a message, and not spelled out.
const MOST_SHOWN: usize = 40;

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
