//! Where results go, and in which format. A file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use mixwright::{Layout, Report};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Html,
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
    pub const ALL: [Self; 8] = [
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
        let format = self
            .format
            .or(by_ending.filter(|format| offered.contains(format)))
            .unwrap_or(offered[0]);
        if !offered.contains(&format) {
            let names: Vec<String> = offered
                .iter()
                .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
                .collect();
            bail!("--format: this command writes {}", names.join(" or "));
        }
        Ok(format)
    }

    pub fn spare(&self, inputs: &[PathBuf]) -> Result<()> {
        self.file.iter().try_for_each(|file| spare(file, inputs))
    }

    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match &self.file {
            Some(file) => write_file(file, content),
            None => buffered(io::stdout().lock(), content),
        }
    }

    pub fn write_text(&self, text: &str) -> Result<()> {
        self.write(|out| Ok(out.write_all(text.as_bytes())?))
    }

    pub fn write_json(&self, value: &impl Serialize) -> Result<()> {
        self.write_text(&(serde_json::to_string_pretty(value)? + "\n"))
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
        self.write_text(&if format == Format::Html { report.to_html() } else { report.to_text() })
    }

    /// The same format on standard output, for a command whose file is something else.
    pub fn on_screen(&self) -> Self {
        Self { format: self.format, file: None }
    }
}

/// Refuses to write over a file that the command reads or writes otherwise.
pub fn spare(file: &Path, others: &[PathBuf]) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    if !is_special(file) && others.iter().any(|other| resolved(other) == resolved(file)) {
        bail!("{}: this command also uses that file, and will not write over it", file.display());
    }
    Ok(())
}

/// A device or a pipe, which can be written but not replaced.
fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// Writes beside the file, then puts the result in its place.
pub fn write_file(path: &Path, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let context = || format!("{}: cannot write the file", path.display());
    if is_special(path) {
        return buffered(File::create(path).with_context(context)?, content);
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    let name = format!("{}.", target.file_name().unwrap_or_default().display());
    let draft =
        builder.prefix(&name).suffix(".partial").make_in(folder, |path| File::create_new(path));
    let draft = draft.map_err(|error| io::Error::from(error.kind())).with_context(context)?;
    if let Err(error) = buffered(draft.as_file(), content) {
        if crate::is_interruption(&error) && draft.as_file().metadata()?.len() > 0 {
            crate::say(format_args!("The rows so far are in {}.", draft.keep()?.1.display()));
        }
        return Err(if error.is::<io::Error>() { error.context(context()) } else { error });
    }
    if let Ok(old) = fs::metadata(&target) {
        draft.as_file().set_permissions(old.permissions()).with_context(context)?;
    }
    draft.as_file().sync_all().with_context(context)?;
    draft.persist(&target).map_err(io::Error::from).with_context(context)?;
    Ok(())
}

fn buffered(out: impl Write, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    content(&mut out)?;
    Ok(out.flush()?)
}
