//! Dates as spreadsheets and people write them.

use jiff::civil::Date;

use super::header::vocabulary::{month, transliterated};
use crate::text::named;
use DateOrder::{DayFirst, MonthFirst};

named! {
    /// How to read a date such as 01/02/2024.
    DateOrder, "order of dates" {
        /// Day, month, year.
        DayFirst = "dmy",
        /// Month, day, year.
        MonthFirst = "mdy",
    }
}

/// In bytes, with a weekday, a time and a zone.
const LONGEST_DATE: usize = 100;

pub fn date(cell: &str, order: DateOrder) -> Option<Date> {
    if cell.len() > LONGEST_DATE {
        return None;
    }
    // Most dates are written so, and this is many times quicker.
    if let [_, _, _, _, b'-', _, _, b'-', _, _] = cell.as_bytes() {
        return Date::new(
            cell[..4].parse().ok()?,
            cell[5..7].parse().ok()?,
            cell[8..].parse().ok()?,
        )
        .ok();
    }
    let is_digit = |c: char| c.is_ascii_digit();
    // A time of day may stand before the year, and has dots of its own.
    let is_time = |word: &str| word.find(':').is_some_and(|colon| (1..=2).contains(&colon));
    let words = || cell.split_whitespace().filter(|word| word.contains(is_digit) && !is_time(word));
    let first = words().next()?.trim_start_matches(|c| !is_digit(c));
    let has_dots = first.trim_start_matches(is_digit).starts_with('.');
    let mut numbers =
        words().flat_map(|word| word.split(|c| !is_digit(c))).filter(|part| !part.is_empty());
    let numbers = [numbers.next()?, numbers.next().unwrap_or(""), numbers.next().unwrap_or("")];
    let named = named_month(cell).map(|month| month.to_string());
    let [year, month, day] = match (named.as_deref(), numbers) {
        (Some(month), [year, day, _]) if year.len() == 4 => [year, month, day],
        (Some(month), [day, year, _]) => [year, month, day],
        (None, [serial, _, ""]) if serial.len() == 5 => return serial_day(cell),
        (None, [compact, "", ""]) if compact.len() == 8 => {
            [&compact[..4], &compact[4..6], &compact[6..]]
        }
        (None, [year, month, day]) if year.len() == 4 => [year, month, day],
        // Only the day comes first in dates that are written with dots.
        (None, [day, month, year]) if order == DayFirst || has_dots => [year, month, day],
        (None, [month, day, year]) => [year, month, day],
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        // As in POSIX.
        (2, year @ 69..) => 1900 + year,
        (2, year) => 2000 + year,
        (4, year) => year,
        _ => return None,
    };
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
}

/// A date in a known order, or else one that reads alike in both.
pub fn date_in(cell: &str, order: Option<DateOrder>) -> Option<Date> {
    match order.ok_or_else(|| [DayFirst, MonthFirst].map(|order| date(cell, order))) {
        Ok(order) => date(cell, order),
        Err([Some(one), Some(other)]) => (one == other).then_some(one),
        Err([one, other]) => one.or(other),
    }
}

/// Whether a cell is a date that could not be a plain number.
pub fn is_written_date(cell: &str) -> bool {
    cell.parse::<f64>().is_err() && date(cell, DayFirst).or(date(cell, MonthFirst)).is_some()
}

/// The last word that names a month, since a weekday may start like one.
fn named_month(cell: &str) -> Option<i8> {
    if cell.chars().filter(|letter| letter.is_alphabetic()).count() < 3 {
        return None;
    }
    transliterated(cell).to_lowercase().rsplit(|c: char| !c.is_alphabetic()).find_map(month)
}

/// A spreadsheet counts its days from the last ones of 1899.
pub fn serial_day(cell: &str) -> Option<Date> {
    let serial = cell.replace(',', ".").parse().ok().filter(|day| (2e4..8e4).contains(day))?;
    let days = jiff::Span::new().days(f64::floor(serial) as i64);
    jiff::civil::date(1899, 12, 30).checked_add(days).ok()
}

/// The order in which more rows hold dates that rise from left to right, as a casting's and a
/// test's do. None if both orders serve equally but give other dates.
pub fn order_of<'a, const N: usize>(rows: impl Iterator<Item = [&'a str; N]>) -> Option<DateOrder> {
    let (mut lead, mut differ) = (0_i64, false);
    for cells in rows {
        let [day_first, month_first] = [DayFirst, MonthFirst].map(|order| {
            let dates = cells.map(|cell| date(cell, order));
            Some(dates).filter(|dates| dates[0].is_some() && dates.is_sorted_by(|a, b| a < b))
        });
        lead += i64::from(day_first.is_some()) - i64::from(month_first.is_some());
        differ |= day_first != month_first;
    }
    match lead {
        0 if differ => None,
        0.. => Some(DayFirst),
        _ => Some(MonthFirst),
    }
}
