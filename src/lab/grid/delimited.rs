//! Text with a separator between its cells.

use super::cells::{Grid, HEADER_SEARCH, SURE_SCORE, Score};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::numbers::is_number;

/// Of two that serve equally, the later is taken.
const SEPARATORS: [u8; 5] = *b" |,;\t";
const LONGEST_LINE: usize = 1 << 20;

pub fn read(bytes: &[u8], score: Score<'_>) -> Result<Grid> {
    if bytes.split(|byte| b"\r\n".contains(byte)).any(|line| line.len() > LONGEST_LINE) {
        let message = format!("a line is longer than the limit of {} MiB", LONGEST_LINE >> 20);
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let start = &text[..text.floor_char_boundary(LONGEST_LINE)];
    if start.bytes().take(4096).any(|byte| byte == 0) {
        let message = "this is neither UTF-8 text nor a workbook, as it holds NUL bytes; save it as CSV UTF-8 or XLSX";
        return Err(Error::new(ErrorKind::Syntax, message));
    }
    let separator = SEPARATORS.into_iter().max_by_key(|&separator| merit(start, separator, score));
    let mut grid = Grid { is_split_at_commas: separator == Some(b','), ..Grid::default() };
    grid.text.reserve(text.len());
    grid.cell_ends.reserve(text.len() / 4);
    split_into(&mut grid, &text, separator.unwrap_or(b','), usize::MAX)?;
    Ok(grid)
}

/// How many known headers, and then how many numbers, a separator brings out of the first rows.
fn merit(text: &str, separator: u8, score: Score<'_>) -> (usize, usize) {
    let mut sample = Grid::default();
    // The rows before a fault still count. The fault is reported if this separator wins.
    let _ = split_into(&mut sample, text, separator, HEADER_SEARCH + 20);
    // Headers with spaces in them fall apart into more known words than they are columns.
    let headers = if separator == b' ' { score(&sample).min(SURE_SCORE) } else { score(&sample) };
    (headers, (0..sample.len()).map(|row| sample.count_numbers(row)).sum())
}

fn split_into(grid: &mut Grid, text: &str, separator: u8, most_rows: usize) -> Result<()> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let (mut line, mut counted) = (1, 0);
    while grid.len() < most_rows
        && reader.read_record(&mut record).map_err(|error| Error::new(ErrorKind::Syntax, error))?
    {
        // The reader's own count of lines is off after empty lines and with bare carriage returns.
        let before = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        line += line_breaks(&text.as_bytes()[counted..start]);
        counted = start;
        if has_swallowed_a_row(grid, &record, separator) {
            let message = "a quotation mark opens a cell and does not close it, which hides the rows below; remove it";
            return Err(Error::new(ErrorKind::Syntax, message).on_line(line));
        }
        let cells = record.iter().filter(|cell| separator != b' ' || !cell.is_empty());
        grid.push_row(line, cells.map(|cell| (cell, false)))?;
    }
    Ok(())
}

fn line_breaks(text: &[u8]) -> usize {
    let count = |end: u8| text.iter().filter(|&&byte| byte == end).count();
    count(b'\n').max(count(b'\r'))
}

/// Whether a cell of several lines has one with a number and as many cells as the row above.
fn has_swallowed_a_row(above: &Grid, record: &csv::StringRecord, separator: u8) -> bool {
    let Some(last) = above.len().checked_sub(1) else { return false };
    let is_row = |line: &str| {
        let cells = || line.split(char::from(separator));
        cells().count() >= above.width(last).max(2) && cells().any(is_number)
    };
    record.as_slice().bytes().any(|byte| b"\r\n".contains(&byte))
        && record.iter().any(|cell| cell.split(['\r', '\n']).skip(1).any(is_row))
}
