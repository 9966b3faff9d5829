//! The cells of a CSV file or of a sheet, as text.

use crate::error::{Error, ErrorKind, Result, ensure_at_most};
use crate::text::{fold, unknown};

pub const MOST_ROWS: usize = 5_000_000;
pub const MOST_COLUMNS: usize = 1000;
/// The header is looked for among this many rows.
pub const HEADER_SEARCH: usize = 60;
const SUMMARY_WORDS: [&str; 14] = [
    "total",
    "sum",
    "mean",
    "average",
    "min",
    "max",
    "suma",
    "razem",
    "srednia",
    "summe",
    "mittelwert",
    "media",
    "promedio",
    "moyenne",
];

/// Rows that are not empty, stored end to end.
#[derive(Debug, Default)]
pub struct Grid {
    text: String,
    cell_ends: Vec<u32>,
    /// For each row: where its cells end in `cell_ends`, and its line in the file.
    rows: Vec<(u32, u32)>,
}

impl Grid {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn line(&self, row: usize) -> usize {
        self.rows[row].1 as usize
    }

    fn first_cell(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].0 as usize)
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].0 as usize - self.first_cell(row)
    }

    /// Trimmed, and empty beyond the end of the row.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let index = self.first_cell(row) + column;
        &self.text[index.checked_sub(1).map_or(0, |before| self.cell_ends[before] as usize)
            ..self.cell_ends[index] as usize]
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    fn push_row<T: AsRef<str>>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = T>,
    ) -> Result<()> {
        let (start, first) = (self.text.len(), self.cell_ends.len());
        let mut filled = first;
        for cell in cells {
            let cell = cell.as_ref().trim();
            self.text.push_str(cell);
            self.cell_ends.push(self.text.len() as u32);
            if !cell.is_empty() {
                filled = self.cell_ends.len();
            }
        }
        self.cell_ends.truncate(filled);
        ensure_at_most("columns", filled - first, MOST_COLUMNS)
            .map_err(|error| error.on_line(line))?;
        ensure_at_most("bytes of text", self.text.len(), 1 << 31)?;
        if self.text.len() > start {
            self.rows.push((filled as u32, line as u32));
        }
        ensure_at_most("rows", self.rows.len(), MOST_ROWS)
    }

    /// Whether a row is a total or an average of those above it.
    pub fn is_summary(&self, row: usize) -> bool {
        let label = self
            .cells(row)
            .find(|cell| !cell.is_empty())
            .filter(|label| label.starts_with(char::is_alphabetic) && label.len() < 20);
        label.is_some_and(|label| {
            SUMMARY_WORDS.contains(&fold(&deunicode::deunicode(label)).trim_end_matches(':'))
        })
    }

    /// The text's cells, or those of the sheet that was asked for or that alone holds a table.
    /// `score` counts the known headers in a grid.
    pub fn from_bytes(
        bytes: &[u8],
        sheet: Option<&str>,
        score: impl Fn(&Self) -> usize,
    ) -> Result<Self> {
        let is_workbook =
            bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0");
        if !is_workbook {
            return Self::from_text(&encoding_rs::UTF_8.decode(bytes).0, score);
        }
        let unclear = |message: String| Error::new(ErrorKind::Invalid, message);
        let mut sheets = Self::from_workbook(bytes)?;
        let names = |sheets: &[(usize, String, Self)]| {
            Vec::from_iter(sheets.iter().map(|sheet| sheet.1.clone()))
        };
        if let Some(wanted) = sheet {
            let named = sheets.iter().position(|sheet| fold(&sheet.1) == fold(wanted));
            let position = named.or(sheets.iter().position(|sheet| sheet.0.to_string() == wanted));
            return position
                .map(|position| sheets.swap_remove(position).2)
                .ok_or_else(|| unclear(unknown("sheet", wanted, &names(&sheets))));
        }
        let best = sheets.iter().map(|sheet| score(&sheet.2).min(3)).max();
        sheets.retain(|sheet| Some(score(&sheet.2).min(3)) == best);
        match sheets.len() {
            0 => Err(unclear("the workbook is empty".to_owned())),
            1 => Ok(sheets.swap_remove(0).2),
            _ => Err(unclear(format!(
                "several sheets hold tables ({}); choose one with --sheet",
                names(&sheets).join(", ")
            ))),
        }
    }

    /// Splits text at whichever separator gives the best `score` over its first rows.
    fn from_text(text: &str, score: impl Fn(&Self) -> usize) -> Result<Self> {
        if text.bytes().take(4096).any(|byte| byte == 0) {
            return Err(Error::new(
                ErrorKind::Syntax,
                "this is neither text nor a workbook; save it as CSV or XLSX",
            ));
        }
        let start = &text[..text.floor_char_boundary(1 << 20)];
        let rate = |separator: &u8| {
            let sample = Self::split(start, *separator, HEADER_SEARCH + 20).unwrap_or_default();
            let numbers = (0..sample.len())
                .flat_map(|row| sample.cells(row))
                .filter(|cell| super::numbers::is_number(cell));
            // Headers with spaces in them fall apart into more known words than they are columns.
            let header = if *separator == b' ' { score(&sample).min(3) } else { score(&sample) };
            (header, numbers.count())
        };
        let separator = b" |,;\t".iter().copied().max_by_key(rate).unwrap_or(b',');
        Self::split(text, separator, usize::MAX)
    }

    fn split(text: &str, separator: u8, most_rows: usize) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let (mut grid, mut record) = (Self::default(), csv::StringRecord::new());
        let (mut line, mut counted) = (1, 0);
        while grid.len() < most_rows
            && reader
                .read_record(&mut record)
                .map_err(|error| Error::new(ErrorKind::Syntax, error))?
        {
            // The reader's own count of lines is off after empty lines and with bare carriage returns.
            let before = record.position().map_or(0, |position| position.byte() as usize);
            let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
            let skipped = &text.as_bytes()[counted..start];
            line += [b'\n', b'\r']
                .map(|end| skipped.iter().filter(|&&byte| byte == end).count())
                .into_iter()
                .max()
                .unwrap_or(0);
            counted = start;
            grid.push_row(
                line,
                record.iter().filter(|cell| separator != b' ' || !cell.is_empty()),
            )?;
        }
        Ok(grid)
    }

    /// Every sheet of a workbook that holds anything, with its number and name.
    #[cfg(feature = "spreadsheet")]
    fn from_workbook(bytes: &[u8]) -> Result<Vec<(usize, String, Self)>> {
        use calamine::{Data, Reader};

        let damaged = |error: calamine::Error| {
            Error::new(ErrorKind::Syntax, format!("cannot read the workbook: {error}"))
        };
        let text = |cell: &Data| match cell {
            // A fourth decimal keeps 1.234 from looking like a thousand and more.
            Data::Float(number)
                if number
                    .to_string()
                    .rsplit_once('.')
                    .is_some_and(|(_, decimals)| decimals.len() == 3) =>
            {
                format!("{number}0")
            }
            Data::DateTime(date) if date.is_datetime() => {
                let (year, month, day, ..) = date.to_ymd_hms_milli();
                format!("{year:04}-{month:02}-{day:02}")
            }
            other => other.to_string(),
        };
        let mut workbook =
            calamine::open_workbook_auto_from_rs(std::io::Cursor::new(bytes)).map_err(damaged)?;
        let mut sheets = Vec::new();
        for (index, name) in workbook.sheet_names().into_iter().enumerate() {
            let range = workbook.worksheet_range(&name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or((0, 0));
            let mut grid = Self::default();
            for (line, row) in (top as usize + 1..).zip(range.rows()) {
                grid.push_row(
                    line,
                    std::iter::repeat_n(String::new(), left as usize).chain(row.iter().map(text)),
                )?;
            }
            sheets.extend((grid.len() > 0).then_some((index + 1, name, grid)));
        }
        Ok(sheets)
    }

    #[cfg(not(feature = "spreadsheet"))]
    fn from_workbook(_: &[u8]) -> Result<Vec<(usize, String, Self)>> {
        Err(Error::new(
            ErrorKind::Syntax,
            "this build reads no workbooks; turn on the feature `spreadsheet`, or save as CSV",
        ))
    }
}
