//! Finds a table's header and joins its rows into one title for each column.

use super::dates::is_written_date;
use super::grid::Grid;
use super::header::{Header, LONGEST_HEADER, Role};
use super::numbers::is_number;
use super::options::TableOptions;
use super::question::unclear;
use crate::error::Result;

/// The top of a table.
pub struct Heading {
    pub titles: Vec<String>,
    /// The row of the header, unless the user named the columns.
    pub row: Option<usize>,
    pub first_data_row: usize,
}

/// How many different things the likeliest header names.
pub fn header_score(grid: &Grid) -> usize {
    if grid.len() == 0 { 0 } else { roles_in(grid, likeliest_header(grid)).len() }
}

fn likeliest_header(grid: &Grid) -> usize {
    let is_mostly_numbers = |row: usize| 3 * grid.count_numbers(row) > 2 * grid.width(row);
    grid.best_row(|row| if is_mostly_numbers(row) { 0 } else { roles_in(grid, row).len() })
}

/// The different things that a row names, if it is taken for a header.
pub fn roles_in(grid: &Grid, row: usize) -> Vec<Role> {
    let mut roles = Vec::new();
    for header in grid.cells(row).filter(|cell| !is_number(cell)).map(Header::read) {
        if header.role().is_telling() && !roles.contains(&header.role()) {
            roles.push(header.role());
        }
    }
    // Above a table, "Plant" and "Date" are as likely to be the fields of a form.
    if !roles.iter().any(|role| role.is_quantity()) {
        roles.truncate(1);
    }
    roles
}

impl Heading {
    pub fn find(grid: &Grid, options: &TableOptions) -> Result<Self> {
        let first_numbers = (0..grid.len()).find(|&row| grid.count_numbers(row) >= 2);
        if !options.columns.is_empty() {
            return Self::given(grid, options, first_numbers.unwrap_or(0));
        }
        let header = match first_numbers {
            _ if header_score(grid) >= 2 => likeliest_header(grid),
            Some(0) => {
                return Err(unclear(format!(
                    "the table has no header; name its {} columns in order with {}, where each NAME is one of {}, or - for a column to skip",
                    grid.width(0),
                    options.wording.option("columns", "NAME,NAME,..."),
                    Role::names().join(", ")
                )));
            }
            Some(first) => first - 1,
            None if header_score(grid) == 1 => likeliest_header(grid),
            None => return Err(unclear("there is no table of numbers in it")),
        };
        if grid.cells(header).any(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(unclear("the header is not UTF-8; save the table as CSV UTF-8"));
        }
        let last = if continues_below(grid, header) { header + 1 } else { header };
        let width = grid.width(header).max(grid.width(last));
        let titles = (0..width).map(|column| title(grid, header, last, column)).collect();
        Ok(Self { titles, row: Some(header), first_data_row: last + 1 })
    }

    fn given(grid: &Grid, options: &TableOptions, first_data_row: usize) -> Result<Self> {
        let names = &options.columns;
        let width = (first_data_row..grid.len()).map(|row| grid.width(row)).max().unwrap_or(0);
        if names.len() != width {
            return Err(unclear(format!(
                "{} columns are named, and the table has {width}; write - for each one to skip",
                names.len()
            )));
        }
        Ok(Self { titles: names.to_vec(), row: None, first_data_row })
    }
}

/// Whether the row below a header holds its units, its ages or the numbers of its specimens.
fn continues_below(grid: &Grid, header: usize) -> bool {
    let below = header + 1;
    if below >= grid.len() {
        return false;
    }
    if grid.count_numbers(below) == 0 {
        let mut cells = grid.cells(below).map(Header::read);
        return cells.any(|cell| cell.unit.is_some() || cell.role().is_quantity())
            && !grid.cells(below).any(is_written_date);
    }
    // Ages or specimen numbers under one strength header leave the masses' cells without a number.
    let role = |column: usize| Header::read(grid.cell(header, column)).role();
    let strength_spans = (1..grid.width(below))
        .any(|column| grid.cell(header, column).is_empty() && role(column - 1) == Role::Strength);
    let mut masses =
        (0..grid.width(header)).filter(|&column| matches!(role(column), Role::Mass(_)));
    strength_spans && masses.all(|column| !is_number(grid.cell(below, column)))
}

fn title(grid: &Grid, upper: usize, lower: usize, column: usize) -> String {
    let (above, below) = (grid.cell(upper, column), grid.cell(lower, column));
    if below.is_empty() || below == above {
        return above.to_owned();
    }
    // A merged cell above spans the columns to its right.
    let mut leftwards = (0..=column).rev().map(|left| grid.cell(upper, left));
    let spanning = leftwards.find(|cell| !cell.is_empty()).unwrap_or_default();
    format!("{} ({below})", &spanning[..spanning.floor_char_boundary(LONGEST_HEADER)])
}
