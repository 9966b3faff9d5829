//! The list of commands. One that is added here is served by the command line, the stream, C,
//! Python and HTTP, and described by the OpenAPI document.

mod approval;
mod book;
mod designs;
pub mod laboratory;
mod studies;

use super::definition::{Definition, Subject};
use super::format::Format;
use crate::text::named;

macro_rules! commands {
    ($(#[doc = $summary:literal] $variant:ident = $name:literal => $definition:path,)+) => {
        named! {
            /// What a request asks for: its key `command`, and the end of its HTTP path.
            Command, "command" { $(#[doc = $summary] $variant = $name,)+ }
        }

        impl Command {
            /// Every command.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// What it does, in a line.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary.trim(),)+ }
            }

            pub(crate) fn definition(self) -> &'static Definition {
                match self { $(Self::$variant => &$definition,)+ }
            }
        }
    };
}

// A name of two words, such as "book add", is one of a family: `mixwright book add`, `/api/book/add`.
commands! {
    /// Find the cheapest recipe for a class or a spec
    Design = "design" => designs::DESIGN,
    /// Judge a spec's `recipe` against every limit, and show what the optimum would save
    Check = "check" => designs::CHECK,
    /// Correct a spec's `recipe` for a batch's measured slump or flow, air and density
    Adjust = "adjust" => designs::ADJUST,
    /// Run a spec's `study`: a catalogue, a revision, the silos' stock, a sweep and more
    Study = "study" => studies::STUDY,
    /// Choose the trial batches that most lower the cost of a spec's job, or of all in its `study`
    Trials = "trials" => studies::TRIALS,
    /// Show how a table is read, with its open questions and its suspect results
    Table = "table" => laboratory::TABLE,
    /// Predict the strength of each mix in a table
    Predict = "predict" => laboratory::PREDICT,
    /// Fit a strength model to a table of results
    Train = "train" => laboratory::TRAIN,
    /// Adapt a model to a few local results
    Calibrate = "calibrate" => laboratory::CALIBRATE,
    /// Measure a model's errors on a table of results
    Evaluate = "evaluate" => laboratory::EVALUATE,
    /// Judge a register of results: conformity, drift, forecasts and the next safe cut
    Control = "control" => laboratory::CONTROL,
    /// Show a model's card: data, domain, error and equation
    Model = "model" => laboratory::MODEL,
    /// Take samples, results, batch weights, certificates, gradings or recipes into the book
    BookAdd = "book add" => book::ADD,
    /// Make a spec's recipe or its design, or a study's recipes, the next revision
    BookApprove = "book approve" => approval::APPROVE,
    /// List the recipes in force, or write them for a batching computer
    BookRecipes = "book recipes" => book::RECIPES,
    /// List the latest samples with their results
    BookSamples = "book samples" => book::SAMPLES,
    /// List the specimens to test
    BookDue = "book due" => book::DUE,
    /// Compare the batch weights with the recipes
    BookWeights = "book weights" => book::WEIGHTS,
    /// Correct a result, with a reason
    BookCorrect = "book correct" => book::CORRECT,
    /// Void a result, with a reason
    BookVoid = "book void" => book::VOID,
    /// Let a suspect or voided result count, with a reason
    BookKeep = "book keep" => book::KEEP,
    /// Show who changed what, when and why
    BookLog = "book log" => book::LOG,
    /// Undo an entry of the log
    BookUndo = "book undo" => book::UNDO,
    /// Write the whole book as tables that `book add` reads back
    BookExport = "book export" => book::EXPORT,
}

impl Command {
    /// The formats of its answer.
    pub fn formats(self) -> &'static [Format] {
        self.definition().formats
    }

    /// What it works on.
    #[doc(hidden)]
    pub fn subject(self) -> Subject {
        self.definition().subject
    }

    /// Its own flags on the command line. The id of each is the key of a request that it sets.
    #[cfg(feature = "cli")]
    #[doc(hidden)]
    pub fn flags(self) -> Vec<clap::Arg> {
        (self.definition().flags)()
    }
}
