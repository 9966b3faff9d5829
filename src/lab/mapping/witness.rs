//! One column among the others, as it is scored.

use super::judge::{Cells, Judge};
use super::plan::{Column, NAMED};
use crate::concrete::CEMENT_CLASSES;
use crate::lab::header::Role;

/// What the table has, as far as each column says by itself.
#[derive(Default)]
pub struct Company {
    /// The columns whose roles are certain, with those and their points.
    pub certain: Vec<(usize, Role, i32)>,
    /// The litres that its masses fill, and whether that is too little with no column to add.
    pub litres: f64,
    pub is_short: bool,
    /// Whether results or mixes need an age that no column gives.
    pub lacks_age: bool,
    pub has_year: bool,
}

pub struct Score {
    pub role: Role,
    pub points: i32,
    /// Why it may not be so, to follow the column's title.
    pub doubt: Option<String>,
}

/// One column among the others.
pub struct Witness<'a> {
    pub judge: &'a Judge<'a>,
    pub company: &'a Company,
    pub index: usize,
    pub column: &'a Column,
    pub cells: &'a Cells<'a>,
}

impl Witness<'_> {
    /// The points of leaving the column out.
    pub fn bar(&self) -> i32 {
        self.column.header.points(Role::Other).unwrap_or(0)
    }

    /// A role that is as likely as leaving the column out, and so is asked about.
    pub fn tie(&self, role: Role, doubt: &str) -> Option<Score> {
        Some(Score { role, points: self.bar(), doubt: Some(doubt.to_owned()) })
    }

    /// The other columns that certainly have a role, with their points. A share is no mass.
    pub fn others(&self, role: Role) -> impl Iterator<Item = (usize, i32)> {
        let fits = move |&&(at, own, _): &&(usize, Role, i32)| {
            own == role && at != self.index && !self.judge.column(at).is_share()
        };
        self.company.certain.iter().filter(fits).map(|&(at, _, points)| (at, points))
    }

    pub fn has(&self, role: Role) -> bool {
        self.others(role).next().is_some()
    }

    pub fn has_firmly(&self, role: Role) -> bool {
        self.others(role).any(|(_, points)| points >= NAMED)
    }

    pub fn holds_cement_classes(&self) -> bool {
        self.cells.are_all(|number| {
            CEMENT_CLASSES.iter().any(|&class| number == class || number == class + 0.5)
        })
    }
}
