//! Reads the parts of one row: its labels, its ages, its specimens and its fresh tests.

use jiff::ToSpan;
use jiff::civil::Date;

use super::layout::LabTable;
use crate::concrete::MATURE_AGE;
use crate::lab::header::Role;
use crate::lab::mapping::{Age, Strengths};
use crate::lab::numbers::{UNSAVED_FORMULA, is_blank, is_error};
use crate::record::plausibility::impossible_strength;
use crate::record::{Fresh, days_between};
use crate::statistics::mean;

/// A stated mean is that of the specimens beside it if it is within this share of theirs.
const ROUNDING_OF_A_MEAN: f64 = 0.02;

/// The strengths of one test in a row.
#[derive(Default)]
pub struct Specimens {
    pub strengths: Vec<f64>,
    /// Why a cell that was meant for a number is none.
    pub mistyped: Option<String>,
    /// Why no concrete has such a strength.
    pub impossible: Option<String>,
}

impl LabTable {
    /// A cell, unless it says nothing.
    pub(super) fn text(&self, row: usize, column: usize) -> Option<&str> {
        Some(self.grid.cell(row, column)).filter(|cell| !is_blank(cell))
    }

    pub(super) fn text_of(&self, row: usize, role: Role) -> Option<&str> {
        self.text(row, self.mapping.first(role)?)
    }

    /// A cell's number in SI.
    pub(super) fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.mapping.value(&self.grid, row, column)
    }

    pub(super) fn value_of(&self, row: usize, role: Role) -> Option<f64> {
        self.value(row, self.mapping.first(role)?)
    }

    pub(super) fn date_of(&self, row: usize, role: Role) -> Option<Date> {
        self.grid.date(row, self.mapping.first(role)?, Some(self.dates?))
    }

    /// Its own, or else that of its first test less the age.
    pub(super) fn cast_date(&self, row: usize) -> Option<Date> {
        self.date_of(row, Role::CastDate).or_else(|| {
            let tested = self.date_of(row, Role::TestDate)?;
            let age = self
                .age(row, &self.mapping.tests[0])
                .ok()
                .filter(|days| (0.0..2e4).contains(days))?;
            tested.checked_sub((age as i64).days()).ok()
        })
    }

    pub(super) fn age(&self, row: usize, test: &Strengths) -> Result<f64, String> {
        match test.age {
            Age::Unstated => Ok(self.options.age.unwrap_or(MATURE_AGE)),
            Age::Fixed(days) => Ok(days),
            Age::Column(column) if self.mapping.columns[column].role == Role::Age => {
                self.value(row, column).ok_or_else(|| self.unreadable(row, column))
            }
            Age::Column(column) => {
                match (self.date_of(row, Role::CastDate), self.grid.date(row, column, self.dates)) {
                    (Some(cast), Some(tested)) => Ok(days_between(cast, tested)),
                    _ => {
                        let cast = start(self.text_of(row, Role::CastDate).unwrap_or_default());
                        Err(format!(
                            "`{cast}` and `{}` are not both dates",
                            self.quoted(row, column)
                        ))
                    }
                }
            }
        }
    }

    /// Whether an age passes the filters.
    pub(super) fn wants_age(&self, age: Option<f64>) -> bool {
        self.ages_wanted.iter().all(|condition| condition.holds("", age))
    }

    pub(super) fn specimens(&self, row: usize, test: &Strengths) -> Specimens {
        let mut found = Specimens::default();
        let mut read = |column: usize| {
            let (value, cell) = (self.value(row, column), self.grid.cell(row, column));
            if value.is_none() && (cell.contains(char::is_numeric) || is_error(cell)) {
                found.mistyped.get_or_insert_with(|| self.unreadable(row, column));
            }
            value.filter(|_| !self.grid.continues(row, column))
        };
        // Among several specimens, a zero is one that was not tested.
        let is_tested = |&strength: &f64| strength > 0.0 || test.specimens.len() == 1;
        let mut strengths = Vec::with_capacity(test.specimens.len());
        strengths
            .extend(test.specimens.iter().filter_map(|&column| read(column)).filter(is_tested));
        // A mean that is merged over several rows is of all their specimens.
        let is_shared =
            |column: usize| row + 1 < self.grid.len() && self.grid.continues(row + 1, column);
        let mean_column = test.mean.filter(|&column| strengths.is_empty() || !is_shared(column));
        if let Some(stated) = mean_column.and_then(&mut read) {
            // A mean that is not theirs has a reason: a specimen disregarded, or a factor for the shape.
            let is_theirs = (mean(&strengths) - stated).abs() <= ROUNDING_OF_A_MEAN * stated;
            if !is_theirs && (stated != 0.0 || strengths.is_empty()) {
                (strengths, found.mistyped) = (vec![stated], None);
            }
        }
        if strengths.iter().all(|&strength| impossible_strength(strength).is_some()) {
            found.impossible =
                strengths.first().and_then(|&strength| impossible_strength(strength));
        }
        Specimens { strengths, ..found }
    }

    /// A number that no such test can give, such as −1, says that none was made. Air is left to
    /// be judged, as a strength is corrected by it.
    pub(super) fn fresh(&self, row: usize) -> Fresh {
        use Role::{Air, Density, Entrainer, Flow, Haul, Slump, Temperature};
        // `C30/37 XC4 S3` names it too, but in ACI's classes S1 and F1 are exposures.
        let of_class = self.text_of(row, Role::Class).filter(|class| class.contains('/'));
        let words = of_class.into_iter().flat_map(|class| class.split([' ', ',', ';']).skip(1));
        let mut stated = self.text_of(row, Role::Consistency).into_iter().chain(words);
        let mut fresh =
            Fresh { consistency: stated.find_map(|word| word.parse().ok()), ..Fresh::default() };
        for ((_, value, [least, most]), role) in
            fresh.each().into_iter().zip([Slump, Flow, Air, Entrainer, Density, Temperature, Haul])
        {
            *value =
                self.value_of(row, role).filter(|own| role == Air || (least..=most).contains(own));
        }
        fresh
    }

    pub(super) fn quoted(&self, row: usize, column: usize) -> &str {
        start(self.grid.cell(row, column))
    }

    pub(super) fn unreadable(&self, row: usize, column: usize) -> String {
        let title = start(&self.mapping.columns[column].title);
        match self.text(row, column) {
            None => format!("`{title}` is empty"),
            Some(UNSAVED_FORMULA) => format!(
                "`{title}` is a formula that was saved without its value; open the workbook in a spreadsheet and save it again"
            ),
            Some(cell) => format!("`{title}` is `{}`, not a number", start(cell)),
        }
    }
}

/// As much of a cell as a message quotes.
pub fn start(cell: &str) -> &str {
    &cell[..cell.floor_char_boundary(80)]
}
