//! The typed answer to an order.

use super::answer::Answer;
use super::commands::Command;
use super::format::Format;
use crate::concrete::StrengthClass;
use crate::design::{Design, Line};
use crate::error::Result;

/// The answer to an [`Order`](crate::Order). Any [`Design`] turns into one.
#[derive(Clone, Debug)]
pub enum Quote {
    /// A recipe that meets every rule.
    Recipe(QuotedRecipe),
    /// There is none.
    Refused(QuoteRefusal),
}

/// A recipe in weighable steps, for one cubic metre.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QuotedRecipe {
    /// Of its materials.
    pub cost: f64,
    /// Each material, with its item code, its mass and its cost.
    pub lines: Vec<Line>,
    /// What must be heeded before casting, such as a code that the price list lacks.
    pub warnings: Vec<String>,
    /// All else, such as its strength, CO2e, limits and proof.
    pub design: Design,
}

/// Why there is no recipe.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QuoteRefusal {
    /// In one line.
    pub reason: String,
    /// If the strength is out of reach, the highest class that is not. It is one of the
    /// [reasons](crate::Order::with_reasons).
    pub highest_class: Option<StrengthClass>,
    /// All else, such as the limits that clash.
    pub design: Design,
}

impl From<Design> for Quote {
    fn from(design: Design) -> Self {
        let Some(cost) = design.cost.filter(|_| design.succeeded()) else {
            let (reason, highest_class) = (design.shortfall(), design.highest_class);
            return Self::Refused(QuoteRefusal { reason, highest_class, design });
        };
        let (lines, warnings) = (design.recipe.clone(), design.warnings.clone());
        Self::Recipe(QuotedRecipe { cost, lines, warnings, design })
    }
}

impl Design {
    /// It in any format of the command `design`, such as a bill of materials.
    ///
    /// # Errors
    /// As for [`Answer::write`].
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let (content, formats) = (Box::new(self.clone()), Command::Design.formats());
        Answer { content, formats, format: None, id: None, template: None }.render(format)
    }
}
