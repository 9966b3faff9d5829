//! The sheets of a workbook.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets, Xls, XlsOptions};

use super::cells::{
    ALL_SHEETS, Grid, LARGEST_TABLE, Part, SURE_SCORE, Score, ensure_no_more, ensure_width,
};
use super::ods;
use crate::error::{Error, ErrorKind, Result};
use crate::lab::numbers::UNSAVED_FORMULA;
use crate::lab::question::unclear;
use crate::text::{fold, unknown};

/// XLS and ODS are read with all the empty cells between the filled ones.
const MOST_SPANNED_CELLS: usize = 5_000_000;
/// Bytes of a workbook once it is unpacked.
const LARGEST_WORKBOOK: u64 = 128 << 20;

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// Of an ODS file: the merged cells of each sheet, in the order of the sheets.
    merged: Vec<Vec<Dimensions>>,
}

pub fn read(bytes: &[u8], sheet: Option<&str>, score: Score<'_>) -> Result<Vec<Grid>> {
    let mut workbook = open(bytes)?;
    let mut sheets = workbook.sheets.sheets_metadata().to_vec();
    let wants_all = sheet == Some(ALL_SHEETS);
    if let Some(wanted) = sheet {
        let names = workbook.sheets.sheet_names();
        let by_number = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        match names.iter().find(|name| fold(name) == fold(wanted)).or_else(by_number) {
            Some(name) => return Ok(vec![read_sheet(&mut workbook, name)?]),
            None if wants_all => {}
            None => return Err(unclear(unknown("sheet", wanted, &names))),
        }
    }
    sheets.retain(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let (mut best, mut best_score, mut bytes_of_text) = (Vec::new(), 0, 0);
    for sheet in sheets {
        let mut grid = read_sheet(&mut workbook, &sheet.name)?;
        bytes_of_text += grid.text.len() + grid.cell_ends.len();
        ensure_no_more("bytes of text", bytes_of_text, LARGEST_TABLE)?;
        // Among sheets that are all wanted, one may have no more than tickets and strengths.
        let own_score = score(&grid).min(SURE_SCORE - usize::from(wants_all));
        if grid.len() > 0 && own_score >= best_score {
            best.retain(|_| own_score == best_score);
            (grid.parts[0].sheet, best_score) = (Some(sheet.name), own_score);
            best.push(grid);
        }
    }
    match &mut best[..] {
        [] => return Err(unclear("the workbook is empty")),
        [only] => only.parts[0].sheet = None,
        _ => {}
    }
    Ok(best)
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>> {
    if !bytes.starts_with(b"PK") {
        let mut options = XlsOptions::default();
        options.max_cells = MOST_SPANNED_CELLS;
        // An XLSX with a password has the same wrapping as an XLS.
        let hint = |error| damaged(format!("{error}; save it as XLSX, without a password"));
        let xls = Xls::new_with_options(Cursor::new(bytes), options).map_err(hint)?;
        return Ok(Workbook { sheets: Sheets::Xls(xls), merged: Vec::new() });
    }
    if unpacked_size(bytes) > LARGEST_WORKBOOK {
        let message = format!(
            "unpacked, the workbook is larger than the limit of {} MiB; save the sheet as CSV",
            LARGEST_WORKBOOK >> 20
        );
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    let merged = ods::merged_cells(bytes, MOST_SPANNED_CELLS)?;
    let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| damaged("it is damaged, or is another kind of file"))?;
    Ok(Workbook { sheets, merged })
}

fn damaged(cause: impl Display) -> Error {
    Error::new(ErrorKind::Syntax, format!("cannot read the workbook: {cause}"))
}

/// The sum of the sizes that a ZIP directory declares. Unpacking stops at an entry that exceeds its own.
fn unpacked_size(bytes: &[u8]) -> u64 {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return 0 };
    let sizes =
        (0..archive.len()).filter_map(|index| Some(archive.by_index_raw(index).ok()?.size()));
    sizes.fold(0, u64::saturating_add)
}

fn read_sheet(workbook: &mut Workbook<'_>, name: &str) -> Result<Grid> {
    // Cell by cell where that can be done, since a range takes memory for its empty cells too.
    let mut rows = match &mut workbook.sheets {
        Sheets::Xlsx(book) => {
            let merged = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
            let mut rows = Rows::new(&merged, book.has_1904_epoch());
            let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
                match (cell.value.into(), cell.formula) {
                    (Data::Empty, Some(_)) => rows.put(cell.pos, &UNSAVED_FORMULA.into())?,
                    (value, _) => rows.put(cell.pos, &value)?,
                }
            }
            return rows.finish();
        }
        Sheets::Xlsb(book) => {
            let merged = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
            let mut rows = Rows::new(&merged, book.has_1904_epoch());
            let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                rows.put(cell.get_position(), &cell.get_value().clone().into())?;
            }
            return rows.finish();
        }
        Sheets::Xls(book) => Rows::new(
            &book.merge_cells_by_sheet_name(name).map_err(damaged)?,
            book.has_1904_epoch(),
        ),
        Sheets::Ods(book) => {
            let names = book.sheet_names();
            let own = names.iter().zip(&workbook.merged).find(|(own, _)| *own == name);
            Rows::new(own.map_or(&[], |(_, merged)| merged), false)
        }
    };
    let range = workbook.sheets.worksheet_range(name).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        rows.put((top + row as u32, left + column as u32), value)?;
    }
    rows.finish()
}

/// Gathers cells, which come row by row, into a grid. A merged cell counts in every row that it spans.
#[derive(Default)]
struct Rows {
    grid: Grid,
    row: u32,
    cells: Vec<String>,
    bytes: usize,
    /// The last row of each merged cell, by its first row and column.
    merged: HashMap<(u32, u32), u32>,
    /// By column: the last row and the text of a merged cell that began above.
    spanning: BTreeMap<usize, (u32, String)>,
}

impl Rows {
    fn new(merged: &[Dimensions], has_late_epoch: bool) -> Self {
        let merged = merged.iter().map(|span| (span.start, span.end.0)).collect();
        let parts = vec![Part { has_late_epoch, ..Part::default() }];
        Self { merged, grid: Grid { parts, ..Grid::default() }, ..Self::default() }
    }

    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> Result<()> {
        let text = text_of(value);
        if text.trim().is_empty() {
            return Ok(());
        }
        if row != self.row {
            self.end_row()?;
            self.row = row;
        }
        // Many cells may refer to one long text.
        self.bytes += text.len();
        ensure_no_more("bytes of text", self.bytes, LARGEST_TABLE)?;
        let index = column as usize;
        ensure_width(index + 1, row as usize + 1)?;
        if let Some(&last_row) = self.merged.get(&(row, column)) {
            self.spanning.insert(index, (last_row, text.clone()));
        }
        *cell_at(&mut self.cells, index) = text;
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.spanning.retain(|_, (last_row, _)| *last_row >= self.row);
        for (&column, (_, text)) in &self.spanning {
            cell_at(&mut self.cells, column).clone_from(text);
        }
        let continues = |column: usize| {
            self.spanning.contains_key(&column)
                && !self.merged.contains_key(&(self.row, column as u32))
        };
        let cells = self.cells.iter().enumerate().map(|(at, cell)| (cell.as_str(), continues(at)));
        self.grid.push_row(self.row as usize + 1, cells)?;
        self.cells.clear();
        Ok(())
    }

    fn finish(mut self) -> Result<Grid> {
        self.end_row()?;
        Ok(self.grid)
    }
}

fn cell_at(cells: &mut Vec<String>, column: usize) -> &mut String {
    if column >= cells.len() {
        cells.resize(column + 1, String::new());
    }
    &mut cells[column]
}

fn text_of(value: &Data) -> String {
    match value {
        Data::Float(number) => {
            let text = number.to_string();
            // A fourth decimal keeps 1.234 from looking like a thousand and more.
            let is_doubtful = text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
            if is_doubtful { text + "0" } else { text }
        }
        // Past the year 9999 there is no date to show.
        Data::DateTime(date) if date.is_datetime() && (0.0..3e6).contains(&date.as_f64()) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}
