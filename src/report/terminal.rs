//! Renders a report as plain text.

use textwrap::core::display_width;
use textwrap::{Options, fill};

use super::{Block, Report, Table};

const WIDTH: usize = 100;
/// A wide table is shown in parts of this width, each with its first column.
const TABLE_WIDTH: usize = 132;

impl Report {
    /// Plain text for a terminal.
    pub fn to_text(&self) -> String {
        let head = [&self.title, &self.subtitle].into_iter().filter(|line| !line.is_empty());
        let mut parts = vec![head.map(|line| wrapped("", line)).collect::<Vec<_>>().join("\n")];
        for section in self.sections.iter().filter(|section| section.in_terminal) {
            let indent = if section.heading.is_empty() { "" } else { "  " };
            let blocks: Vec<String> =
                section.blocks.iter().filter_map(|block| text(block, indent)).collect();
            if !blocks.is_empty() {
                let heading = if section.heading.is_empty() {
                    String::new()
                } else {
                    printable(&section.heading) + "\n"
                };
                parts.push(heading + &blocks.join("\n\n"));
            }
        }
        parts.join("\n\n") + "\n"
    }
}

fn text(block: &Block, indent: &str) -> Option<String> {
    let each = |texts: &[String], mark: &str| {
        texts.iter().map(|text| wrapped(&format!("{indent}{mark}"), text)).collect()
    };
    let lines: Vec<String> = match block {
        Block::Facts(facts) => {
            let width = facts.iter().map(|(name, _)| display_width(name)).max().unwrap_or(0);
            facts
                .iter()
                .map(|(name, fact)| {
                    wrapped(&format!("{indent}{}  ", padded(&printable(name), width, false)), fact)
                })
                .collect()
        }
        Block::Table(table) => columns(table)
            .into_iter()
            .map(|line| format!("{indent}{line}").trim_end().to_owned())
            .collect(),
        Block::Paragraphs(texts) => each(texts, ""),
        Block::Code(lines) => {
            lines.iter().map(|line| format!("{indent}{}", printable(line))).collect()
        }
        Block::List(texts) => each(texts, "- "),
        Block::Remedies(remedies) => {
            each(&Vec::from_iter(remedies.iter().map(|(text, _)| text.clone())), "- ")
        }
        Block::Warnings(texts) => each(texts, "WARNING: "),
        Block::Charts(_) | Block::Signatures(_) => return None,
    };
    Some(lines.join("\n"))
}

fn columns(table: &Table) -> Vec<String> {
    let rows: Vec<Vec<String>> = [&table.headers]
        .into_iter()
        .chain(&table.rows)
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let width = |column: usize| {
        rows.iter().map(|row| display_width(&row[column]).min(2 * WIDTH)).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..table.headers.len()).map(width).collect();
    let mut parts = vec![vec![0]];
    for column in 1..widths.len() {
        let last = parts.last_mut().expect("there is one from the start");
        let taken: usize = last.iter().map(|&own| widths[own] + 2).sum();
        match table.wide && last.len() > 1 && taken + widths[column] > TABLE_WIDTH {
            true => parts.push(vec![0, column]),
            false => last.push(column),
        }
    }
    let lines_of = |part: Vec<usize>| {
        let line = |row: &Vec<String>| {
            Vec::from_iter(part.iter().map(|&at| padded(&row[at], widths[at], table.numeric[at])))
                .join("  ")
        };
        let mut lines: Vec<String> = rows.iter().map(line).collect();
        let rule = line(&widths.iter().map(|&width| "-".repeat(width)).collect());
        if table.has_total {
            lines.insert(lines.len() - 1, rule.clone());
        }
        lines.insert(1, rule);
        lines
    };
    Vec::from_iter(parts.into_iter().filter(|_| !widths.is_empty()).map(lines_of))
        .join(&String::new())
}

fn padded(text: &str, width: usize, right: bool) -> String {
    let padding = " ".repeat(width.saturating_sub(display_width(text)));
    if right { padding + text } else { text.to_owned() + &padding }
}

fn wrapped(lead: &str, text: &str) -> String {
    let hanging = " ".repeat(display_width(lead));
    let options =
        Options::new(WIDTH).initial_indent(lead).subsequent_indent(&hanging).break_words(false);
    fill(&printable(text), options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// Users' text must not move the cursor or recolour the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
