//! Finds a table's header and joins its rows into one title for each column.

use super::grid::{Grid, HEADER_SEARCH};
use super::header::{Header, Role};
use super::mapping::unclear;
use super::numbers::is_number;
use super::options::TableOptions;
use crate::error::Result;

/// The row that names the most different things, and how many it names.
pub fn find_header(grid: &Grid) -> (usize, usize) {
    let score = |row: usize| {
        let mut roles: Vec<Role> = Vec::new();
        for header in grid.cells(row).filter(|cell| !is_number(cell)).map(Header::read) {
            roles.extend(
                Some(header.role).filter(|role| header.is_telling() && !roles.contains(role)),
            );
        }
        (row, roles.len())
    };
    (0..grid.len().min(HEADER_SEARCH))
        .rev()
        .map(score)
        .max_by_key(|(_, score)| *score)
        .unwrap_or((0, 0))
}

/// Each column's title, and the first row of data. A row of units or ages below the header joins it.
pub fn titles(grid: &Grid, options: &TableOptions) -> Result<(Vec<String>, usize)> {
    let is_data = |row: usize| grid.cells(row).filter(|cell| is_number(cell)).count() >= 2;
    let first_data = (0..grid.len()).find(|&row| is_data(row));
    if !options.columns.is_empty() {
        let first = first_data.unwrap_or(0);
        let (named, width) = (
            options.columns.len(),
            (first..grid.len()).map(|row| grid.width(row)).max().unwrap_or(0),
        );
        return match named == width {
            true => Ok((options.columns.clone(), first)),
            false => Err(unclear(format!(
                "--columns names {named} columns, and the table has {width}; write - for each one to skip"
            ))),
        };
    }
    let (row, score) = find_header(grid);
    let header = match (score, first_data) {
        (2.., _) => row,
        (_, Some(first)) if first > 0 => first - 1,
        (_, Some(first)) => {
            return Err(unclear(format!(
                "the table has no header; name its {} columns in order, such as --columns cement,slag,fly_ash,water,superplasticizer,coarse_aggregate,fine_aggregate,age,strength, with - for one to skip",
                grid.width(first)
            )));
        }
        (_, None) => return Err(unclear("there is no table of numbers in it".to_owned())),
    };
    if grid.cells(header).any(|cell| cell.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(unclear("the header is not UTF-8; save the table as CSV UTF-8".to_owned()));
    }
    let role = |column: usize| Header::read(grid.cell(header, column)).role;
    let second = Some(header + 1).filter(|&below| below < grid.len()).filter(|&below| {
        if grid.cells(below).any(is_number) {
            // Ages or specimen numbers under one strength header leave the masses' cells empty.
            let mut masses =
                (0..grid.width(header)).filter(|&column| matches!(role(column), Role::Mass(_)));
            let spans = (1..grid.width(below)).any(|column| {
                grid.cell(header, column).is_empty() && role(column - 1) == Role::Strength
            });
            spans && masses.all(|column| !is_number(grid.cell(below, column)))
        } else {
            grid.cells(below)
                .map(Header::read)
                .any(|header| header.unit.is_some() || header.is_telling())
        }
    });
    let width = grid.width(header).max(second.map_or(0, |below| grid.width(below)));
    let title = |column: usize| match second
        .map(|below| grid.cell(below, column))
        .filter(|below| !below.is_empty())
    {
        // A merged cell above spans the columns to its right.
        Some(below) => format!(
            "{} ({below})",
            (0..=column)
                .rev()
                .map(|left| grid.cell(header, left))
                .find(|above| !above.is_empty())
                .unwrap_or_default()
        ),
        None => grid.cell(header, column).to_owned(),
    };
    Ok(((0..width).map(title).collect(), second.unwrap_or(header) + 1))
}
