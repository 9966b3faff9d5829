//! What a command leaves beside its result: messages and an exit code.

use std::io::{self, Write};

/// How a command ended, as its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    NoRecipe,
    BadInput,
}

/// A message on standard error. Unlike `eprintln!`, it survives a closed stream.
pub fn say(message: impl std::fmt::Display) {
    let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    writeln!(io::stderr(), "{message}").ok();
}
