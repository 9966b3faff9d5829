//! A condition that picks rows: `Source=1`, `age>=7`.

use std::cmp::Ordering;

use super::unclear;
use crate::error::Result;
use crate::text::{fold, parse_number};

pub struct Condition<'a> {
    pub name: &'a str,
    operator: &'a str,
    wanted: &'a str,
    number: Option<f64>,
}

impl<'a> Condition<'a> {
    pub fn read(text: &'a str) -> Result<Self> {
        const SIGNS: [char; 4] = ['=', '!', '<', '>'];
        let start = text
            .find(SIGNS)
            .ok_or_else(|| unclear(format!("expected --where \"HEADER=VALUE\", found `{text}`")))?;
        let (name, rest) = text.split_at(start);
        let wanted = rest.trim_start_matches(SIGNS);
        let (operator, wanted) = (&rest[..rest.len() - wanted.len()], wanted.trim());
        let number = parse_number(wanted).ok();
        if ["=", "==", "!="].contains(&operator)
            || number.is_some() && ["<", "<=", ">", ">="].contains(&operator)
        {
            return Ok(Self { name: name.trim(), operator, wanted, number });
        }
        Err(unclear(format!(
            "in `{text}`, expected = or != and a value, or <, <=, > or >= and a number"
        )))
    }

    /// Whether a cell, with its number if it has one, meets it.
    pub fn holds(&self, cell: &str, own: Option<f64>) -> bool {
        let order = match self.number {
            Some(number) => own.and_then(|own| own.partial_cmp(&number)),
            None => (fold(cell) == fold(self.wanted)).then_some(Ordering::Equal),
        };
        match (self.operator, order) {
            ("!=", order) => order != Some(Ordering::Equal),
            (_, None) => false,
            (operator, Some(Ordering::Less)) => operator.contains('<'),
            (operator, Some(Ordering::Equal)) => operator.contains('='),
            (operator, Some(Ordering::Greater)) => operator.contains('>'),
        }
    }
}
