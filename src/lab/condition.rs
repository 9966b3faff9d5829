//! A condition that picks rows: `Source=1`, `age>=7`, `date<2026-09-15`.

use std::cmp::Ordering;

use jiff::civil::Date;

use super::dates::is_written_date;
use super::question::unclear;
use crate::error::Result;
use crate::text::{fold, parse_number};

#[derive(Clone, Debug)]
pub struct Condition {
    pub name: String,
    /// Whether it holds for a value that is less than the wanted one, equal to it, and greater.
    accepts: [bool; 3],
    pub wanted: String,
    number: Option<f64>,
}

impl Condition {
    pub fn read(text: &str) -> Result<Self> {
        const SIGNS: [char; 4] = ['=', '!', '<', '>'];
        let start = text.find(SIGNS).ok_or_else(|| {
            unclear(format!("expected a condition such as HEADER=VALUE, found `{text}`"))
        })?;
        let (name, rest) = text.split_at(start);
        let wanted = rest.trim_start_matches(SIGNS);
        let (operator, wanted) = (&rest[..rest.len() - wanted.len()], wanted.trim());
        let number = parse_number(wanted).ok();
        let has_order = number.is_some() || is_written_date(wanted);
        let accepts = match operator {
            "=" | "==" => [false, true, false],
            "!=" => [true, false, true],
            "<" | "<=" | ">" | ">=" if has_order => {
                ['<', '=', '>'].map(|sign| operator.contains(sign))
            }
            _ => {
                return Err(unclear(format!(
                    "in `{text}`, expected = or != and a value, or <, <=, > or >= and a number or a date"
                )));
            }
        };
        Ok(Self { name: name.trim().to_owned(), accepts, wanted: wanted.to_owned(), number })
    }

    /// Whether a cell, with its number if it has one, meets it.
    pub fn holds(&self, cell: &str, own: Option<f64>) -> bool {
        self.accepts(match self.number {
            Some(number) => own.and_then(|own| own.partial_cmp(&number)),
            None => (fold(cell) == fold(&self.wanted)).then_some(Ordering::Equal),
        })
    }

    pub fn holds_for_date(&self, own: Option<Date>, wanted: Date) -> bool {
        self.accepts(own.map(|own| own.cmp(&wanted)))
    }

    /// What cannot be compared is only unequal.
    fn accepts(&self, order: Option<Ordering>) -> bool {
        let [less, equal, greater] = self.accepts;
        match order {
            None => less && greater,
            Some(Ordering::Less) => less,
            Some(Ordering::Equal) => equal,
            Some(Ordering::Greater) => greater,
        }
    }
}
