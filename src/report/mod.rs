//! Reports for people. Each is laid out once, as blocks, and then rendered for a terminal or as
//! HTML. Nothing here computes.

mod chart;
mod control;
mod design;
mod html;
mod listing;
mod model;
#[cfg(feature = "serve")]
mod plant;
mod study;
pub(crate) mod template;
mod terminal;
mod trials;

use serde::Serialize;

use chart::Chart;
pub(crate) use design::app::Headline;

/// A result laid out for reading.
///
/// ```
/// use mixwright::{Document, Report};
///
/// let design = Document::parse("concrete.class = 'C25/30'")?.job()?.design()?;
/// assert!(Report::from(&design).to_text().contains("Limits that bind"));
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Debug, Serialize)]
pub struct Report {
    title: String,
    subtitle: String,
    sections: Vec<Section>,
}

#[derive(Debug, Serialize)]
struct Section {
    heading: String,
    blocks: Vec<Block>,
    /// A terminal report keeps to what reads at a glance.
    in_terminal: bool,
    /// Whether a page shows it only on a click.
    is_folded: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "content")]
enum Block {
    Facts(Vec<(String, String)>),
    Table(Table),
    Paragraphs(Vec<String>),
    List(Vec<String>),
    Warnings(Vec<String>),
    /// Changes in words, each with the spec keys that make it.
    Remedies(Vec<(String, serde_json::Map<String, serde_json::Value>)>),
    /// Lines that must not be wrapped.
    Code(Vec<String>),
    Charts(Vec<Chart>),
    /// Lines to sign on paper.
    Signatures(Vec<&'static str>),
}

#[derive(Debug, Serialize)]
struct Table {
    headers: Vec<String>,
    /// For each column, whether it holds numbers.
    numeric: Vec<bool>,
    rows: Vec<Vec<String>>,
    has_total: bool,
    /// Whether cells are coloured by their value, from −1 to 1.
    shaded: bool,
    /// Whether it has more columns than a page holds at the usual size.
    wide: bool,
}

impl Table {
    /// A header that starts with `>` heads a column of numbers.
    fn new(headers: &[impl AsRef<str>], rows: Vec<Vec<String>>) -> Self {
        let headers: Vec<&str> = headers.iter().map(AsRef::as_ref).collect();
        let numeric = headers.iter().map(|header| header.starts_with('>')).collect();
        let headers = headers
            .iter()
            .map(|header| header.strip_prefix('>').unwrap_or(header).to_owned())
            .collect();
        Self { headers, numeric, rows, has_total: false, shaded: false, wide: false }
    }

    fn without_empty_columns(mut self) -> Self {
        for column in (0..self.headers.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.headers.remove(column);
                self.numeric.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }
}

impl Block {
    fn is_empty(&self) -> bool {
        match self {
            Self::Facts(facts) => facts.is_empty(),
            Self::Table(table) => table.rows.is_empty(),
            Self::Paragraphs(texts)
            | Self::List(texts)
            | Self::Warnings(texts)
            | Self::Code(texts) => texts.is_empty(),
            Self::Remedies(remedies) => remedies.is_empty(),
            Self::Charts(charts) => charts.is_empty(),
            Self::Signatures(lines) => lines.is_empty(),
        }
    }
}

impl Report {
    fn new(title: String, subtitle: String) -> Self {
        Self { title, subtitle, sections: Vec::new() }
    }

    /// Adds a section, unless it has nothing in it.
    fn add(&mut self, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        self.add_section(heading, blocks, true);
    }

    /// Adds a section that only the HTML has.
    fn add_detail(&mut self, heading: &str, blocks: impl IntoIterator<Item = Block>) {
        self.add_section(heading, blocks, false);
    }

    /// Adds a section that is out of the way, unless it was asked for.
    fn add_folded(
        &mut self,
        heading: &str,
        blocks: impl IntoIterator<Item = Block>,
        is_asked_for: bool,
    ) {
        let before = self.sections.len();
        self.add_section(heading, blocks, is_asked_for);
        self.sections[before..].iter_mut().for_each(|section| section.is_folded = !is_asked_for);
    }

    fn add_section(
        &mut self,
        heading: &str,
        blocks: impl IntoIterator<Item = Block>,
        in_terminal: bool,
    ) {
        let blocks: Vec<Block> = blocks.into_iter().filter(|block| !block.is_empty()).collect();
        if !blocks.is_empty() {
            self.sections.push(Section {
                heading: heading.to_owned(),
                blocks,
                in_terminal,
                is_folded: false,
            });
        }
    }
}

/// A number with a fixed count of decimals, and never −0.
fn fixed(value: f64, decimals: usize) -> String {
    format!("{:.decimals$}", crate::units::rounded(value, decimals))
}

/// Those of some named facts that are there.
fn known<'a>(facts: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Vec<(String, String)> {
    facts.into_iter().filter_map(|(name, fact)| Some((name.to_owned(), fact?))).collect()
}

/// A number with about three significant digits.
fn brief(value: f64) -> String {
    fixed(
        value,
        if value == 0.0 { 0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize },
    )
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
