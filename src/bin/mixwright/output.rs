//! Where results go, and in which format.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mixwright::Format;

use crate::files;

#[derive(Args)]
#[command(next_help_heading = "Common")]
pub struct Output {
    /// [default: by the ending of --output, or else table]
    #[arg(long, global = true, ignore_case = true)]
    format: Option<Format>,
    /// Write the result to this file in place of standard output
    #[arg(id = "output", short = 'o', long = "output", global = true, value_name = "FILE")]
    pub file: Option<PathBuf>,
}

impl Output {
    /// The format to write, out of those that the command has. The first is its default.
    pub fn format(&self, offered: &[Format]) -> Result<Format> {
        let by_ending =
            self.file.as_ref().and_then(|file| file.extension()?.to_str()?.parse().ok());
        let format = self.format.or(by_ending).unwrap_or(offered[0]);
        let names = Vec::from_iter(offered.iter().map(Format::to_string)).join(" or ");
        ensure!(
            offered.contains(&format),
            "this command writes {names}; choose with --format, or by the ending of --output"
        );
        Ok(format)
    }

    pub fn spare(&self, inputs: &[PathBuf]) -> Result<()> {
        self.file.iter().try_for_each(|file| files::ensure_writable(file, inputs))
    }

    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match &self.file {
            Some(file) => files::write_file(file, content),
            None => files::write_to(io::stdout().lock(), content),
        }
    }

    /// Writes a finished result. Its exit code stands even if nobody reads it to the end.
    pub fn write_text(&self, text: impl AsRef<[u8]>) -> Result<()> {
        self.write(|out| Ok(out.write_all(text.as_ref())?))
            .or_else(|error| if files::is_closed_pipe(&error) { Ok(()) } else { Err(error) })
    }

    /// The same format on standard output, for a command whose file is something else.
    pub fn on_screen(&self) -> Self {
        Self { format: self.format, file: None }
    }
}
