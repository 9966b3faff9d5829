//! What must be known of an OpenDocument spreadsheet before it is loaded: its size, which a few
//! repeated cells can make vast, and its merged cells, which calamine does not report.

use std::io::{BufReader, Cursor};

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};

use super::cells::{LARGEST_TABLE, ensure_no_more};
use crate::error::Result;

/// A walk through the cells of the sheets, after ODF 1.3, part 3, section 9.1.
#[derive(Default)]
struct Walk {
    merged: Vec<Vec<Dimensions>>,
    row: u32,
    column: u32,
    rows_repeated: u32,
    /// The rows and columns that the filled cells of this sheet reach.
    extent: (u32, u32),
    cells_of_other_sheets: usize,
    /// How many cells the current one stands for. Each gets its own copy of the text.
    copies: usize,
    bytes_of_text: usize,
}

/// The merged cells of each sheet, or nothing for another kind of file. Damage is left for the
/// reader of the cells to report.
pub fn merged_cells(bytes: &[u8], most_cells: usize) -> Result<Vec<Vec<Dimensions>>> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(Vec::new()) };
    let Ok(content) = archive.by_name("content.xml") else { return Ok(Vec::new()) };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(content));
    let (mut walk, mut buffer) = (Walk::default(), Vec::new());
    loop {
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element) | Event::Empty(element)) => walk.enter(&element),
            Ok(Event::Text(text)) => walk.count_text(text.len()),
            Ok(Event::GeneralRef(name)) => walk.count_text(name.len()),
            Ok(Event::Eof) | Err(_) => return Ok(walk.merged),
            Ok(_) => {}
        }
        ensure_no_more("cells, with the empty ones between them,", walk.cells(), most_cells)?;
        ensure_no_more("bytes of text", walk.bytes_of_text, LARGEST_TABLE)?;
        buffer.clear();
    }
}

impl Walk {
    fn cells(&self) -> usize {
        let own = (self.extent.0 as usize).saturating_mul(self.extent.1 as usize);
        self.cells_of_other_sheets.saturating_add(own)
    }

    fn count_text(&mut self, bytes: usize) {
        self.bytes_of_text = self.bytes_of_text.saturating_add(bytes.saturating_mul(self.copies));
    }

    fn enter(&mut self, element: &BytesStart<'_>) {
        let attribute = |name: &str| element.try_get_attribute(name).ok().flatten();
        let count = |name: &str| -> u32 {
            let count = attribute(name).and_then(|found| found.value.parse::<u64>().ok());
            count.map_or(1, |count| count.try_into().unwrap_or(u32::MAX))
        };
        match element.name().as_ref() {
            "table:table" => {
                self.merged.push(Vec::new());
                self.cells_of_other_sheets = self.cells();
                (self.row, self.rows_repeated, self.extent) = (0, 0, (0, 0));
            }
            "table:table-row" => {
                self.row = self.row.saturating_add(self.rows_repeated);
                (self.column, self.rows_repeated) = (0, count("table:number-rows-repeated"));
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let start = (self.row, self.column);
                let columns = count("table:number-columns-repeated");
                self.column = self.column.saturating_add(columns);
                let contents = element.attributes().flatten().filter(|each| {
                    each.key.as_ref().starts_with("office:") || each.key.as_ref() == "table:formula"
                });
                self.copies = 0;
                if let Some(bytes) = contents.map(|each| each.value.len()).reduce(|a, b| a + b) {
                    let below = self.row.saturating_add(self.rows_repeated);
                    self.extent = (below, self.extent.1.max(self.column));
                    self.copies = (columns as usize).saturating_mul(self.rows_repeated as usize);
                    self.count_text(bytes);
                }
                let spanned = count("table:number-rows-spanned");
                if let Some(sheet) = self.merged.last_mut().filter(|_| spanned > 1) {
                    let end = (self.row.saturating_add(spanned - 1), start.1);
                    sheet.push(Dimensions { start, end });
                }
            }
            "text:s" => self.count_text(count("text:c") as usize),
            "text:p" | "text:tab" | "text:line-break" => self.count_text(1),
            _ => {}
        }
    }
}
