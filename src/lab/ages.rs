//! Ages from the dates of casting and testing.

use jiff::civil::Date;

use super::options::DateOrder;

/// In bytes, with a weekday, a time and a zone.
const LONGEST_DATE: usize = 100;
/// The start of each month's name in English, Polish, German, Spanish and French.
const MONTHS: [&str; 12] = [
    "jan sty ene",
    "feb lut fev",
    "mar mrz",
    "apr kwi abr avr",
    "may maj mai",
    "jun cze juin",
    "jul lip juil",
    "aug sie ago aou",
    "sep wrz",
    "oct paz okt",
    "nov lis",
    "dec gru dez dic",
];

fn date(cell: &str, order: DateOrder) -> Option<Date> {
    // A spreadsheet's serial day, counted from the last days of 1899.
    if let Some(serial) =
        cell.parse::<f64>().ok().filter(|serial| (20_000.0..80_000.0).contains(serial))
    {
        return Date::new(1899, 12, 30)
            .ok()?
            .checked_add(jiff::Span::new().days(serial as i64))
            .ok();
    }
    if cell.len() > LONGEST_DATE {
        return None;
    }
    let plain = deunicode::deunicode(cell).to_lowercase();
    let numbers: Vec<&str> =
        plain.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let is_month = |names: &&str| {
        plain
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|word| names.split(' ').any(|name| word.starts_with(name)))
    };
    let named = MONTHS.iter().position(is_month).map(|month| (month + 1).to_string());
    let [year, month, day] = match (&named, numbers.as_slice()) {
        (Some(month), &[year, day, ..]) if year.len() == 4 => [year, month.as_str(), day],
        (Some(month), &[day, year, ..]) => [year, month.as_str(), day],
        (None, &[compact]) if compact.len() == 8 => [&compact[..4], &compact[4..6], &compact[6..]],
        (None, &[year, month, day, ..]) if year.len() == 4 => [year, month, day],
        // Only the day comes first in dates that are written with dots.
        (None, &[day, month, year, ..]) if order == DateOrder::DayFirst || cell.contains('.') => {
            [year, month, day]
        }
        (None, &[month, day, year, ..]) => [year, month, day],
        _ => return None,
    };
    let century = if year.len() == 2 { 2000 } else { 0 };
    Date::new(
        year.parse::<i16>().ok()?.checked_add(century)?,
        month.parse().ok()?,
        day.parse().ok()?,
    )
    .ok()
}

pub fn days_between(cast: &str, tested: &str, order: DateOrder) -> Option<f64> {
    Some(date(tested, order)?.duration_since(date(cast, order)?).as_secs_f64() / 86_400.0)
}

/// The order in which more pairs of dates give an age. None if both do equally but give other ages.
pub fn order_of<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Option<DateOrder> {
    let (mut lead, mut differ) = (0_i64, false);
    for (cast, tested) in pairs {
        let [day_first, month_first] = [DateOrder::DayFirst, DateOrder::MonthFirst]
            .map(|order| days_between(cast, tested, order).filter(|&days| days > 0.0));
        lead += i64::from(day_first.is_some()) - i64::from(month_first.is_some());
        differ |= day_first != month_first;
    }
    match lead {
        0 if differ => None,
        0.. => Some(DateOrder::DayFirst),
        _ => Some(DateOrder::MonthFirst),
    }
}
