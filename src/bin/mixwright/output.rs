//! Where results go, and in which format.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use mixwright::Report;
use mixwright::erp::Layout;
use serde::Serialize;

use crate::files;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Html,
    /// A page for the client, with no price in it
    Submittal,
    /// A study as a workbook
    Xlsx,
    /// A bill of materials as plain CSV
    Bom,
    /// A bill of materials for Odoo
    Odoo,
    /// A bill of materials for ERPNext
    Erpnext,
}

impl Format {
    pub const OF_A_STUDY: [Self; 8] = [
        Self::Table,
        Self::Json,
        Self::Csv,
        Self::Html,
        Self::Bom,
        Self::Odoo,
        Self::Erpnext,
        Self::Xlsx,
    ];

    pub fn layout(self) -> Option<Layout> {
        [(Self::Bom, Layout::Plain), (Self::Odoo, Layout::Odoo), (Self::Erpnext, Layout::ErpNext)]
            .into_iter()
            .find(|pair| pair.0 == self)
            .map(|pair| pair.1)
    }
}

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
        let by_ending = self
            .file
            .as_ref()
            .and_then(|file| Format::from_str(file.extension()?.to_str()?, true).ok());
        let format = self.format.or(by_ending).unwrap_or(offered[0]);
        if !offered.contains(&format) {
            let names: Vec<String> = offered
                .iter()
                .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
                .collect();
            bail!(
                "this command writes {}; choose with --format, or by the ending of --output",
                names.join(" or ")
            );
        }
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

    pub fn write_json(&self, value: &impl Serialize) -> Result<()> {
        self.write_text(serde_json::to_string_pretty(value)? + "\n")
    }

    /// Writes a result as JSON, HTML or text.
    pub fn write_result<T: Serialize>(&self, format: Format, result: &T) -> Result<()>
    where
        for<'a> &'a T: Into<Report>,
    {
        match format {
            Format::Json => self.write_json(result),
            _ => self.write_report(format, &result.into()),
        }
    }

    pub fn write_report(&self, format: Format, report: &Report) -> Result<()> {
        self.write_text(if format == Format::Html { report.to_html() } else { report.to_text() })
    }

    /// The same format on standard output, for a command whose file is something else.
    pub fn on_screen(&self) -> Self {
        Self { format: self.format, file: None }
    }
}
