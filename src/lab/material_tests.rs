//! Tables of what was measured on the materials: cement certificates and sieve analyses.

use jiff::civil::Date;

use super::header::{Header, Meaning, Role};
use super::named::NamedTable;
use super::question::unclear;
use crate::concrete::Grading;
use crate::concrete::Ingredient::Cement;
use crate::error::Result;
use crate::record::plausibility::CERTIFICATES;
use crate::text::{fold, parse_number};

/// One certificate or one sieve analysis.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialTest {
    /// Its line in the file.
    pub line: usize,
    /// The material, as the table names it.
    pub material: String,
    /// The day of the test.
    pub date: Date,
    /// A cement's 28-day strength, in MPa.
    pub certificate: Option<f64>,
    /// An aggregate's sieves in mm, rising, each with the % that passes it.
    pub passing: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Material,
    Date,
    Certificate,
    Sieve(f64),
    /// Something of a concrete, whose strength is no certificate.
    Sample,
}

fn holds(title: &str) -> Option<Holds> {
    let (header, folded) = (Header::read(title), fold(title));
    let sieve =
        parse_number(folded.trim_end_matches("mm")).ok().filter(|mm| (0.02..=125.0).contains(mm));
    Some(match header.role() {
        _ if ["material", "aggregate", "cement"].contains(&folded.as_str()) => Holds::Material,
        Role::CementName => Holds::Material,
        Role::Date | Role::CastDate | Role::TestDate | Role::ValidFrom => Holds::Date,
        Role::Certificate => Holds::Certificate,
        Role::Strength if header.specimen.is_none() && !header.says(Meaning::OtherAge) => {
            Holds::Certificate
        }
        Role::Mass(of) if of != Cement && sieve.is_none() => Holds::Sample,
        Role::Strength if header.specimen.is_some() => Holds::Sample,
        Role::Code | Role::Class | Role::Ticket | Role::Slump | Role::Age => Holds::Sample,
        _ => Holds::Sieve(sieve?),
    })
}

impl MaterialTest {
    /// The rows of a file with the columns `material` and `date`, and either `certificate` or one
    /// for each sieve in mm. None for any other file, which may be a [`LabTable`](super::LabTable).
    ///
    /// # Errors
    /// A row lacks one of these, or has a number that cannot be.
    pub fn all_in(name: &str, bytes: &[u8]) -> Result<Option<Vec<Self>>> {
        let Ok(table) = NamedTable::from_bytes(name, bytes, &|title| {
            holds(title).is_some_and(|it| !matches!(it, Holds::Sieve(_)))
        }) else {
            return Ok(None);
        };
        let columns = Vec::from_iter(table.headers().iter().map(|title| holds(title)));
        let find = |wanted: Holds| columns.iter().position(|own| *own == Some(wanted));
        let sieve = |(at, own): (usize, &Option<Holds>)| {
            if let Some(Holds::Sieve(mm)) = *own { Some((mm, at)) } else { None }
        };
        let mut sieves = Vec::from_iter(columns.iter().enumerate().filter_map(sieve));
        sieves.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        let strength = find(Holds::Certificate).filter(|_| sieves.len() < 3);
        let is_of_materials =
            sieves.len() >= 3 || strength.is_some() && find(Holds::Sample).is_none();
        let (Some(material), Some(date), true) =
            (find(Holds::Material), find(Holds::Date), is_of_materials)
        else {
            return Ok(None);
        };
        let date_of = table.dates(date);
        let read = |row: usize| {
            let number = |at: usize| {
                table
                    .cell(row, at)
                    .map(|cell| {
                        table.number(row, at, false).ok_or(format!("`{cell}` is not a number"))
                    })
                    .transpose()
            };
            let mut test = Self {
                line: table.line(row),
                material: table.cell(row, material).ok_or("the material is not named")?.to_owned(),
                date: date_of(row).ok_or("expected a date such as 2026-03-02")?,
                certificate: strength.map_or(Ok(None), number)?,
                passing: Vec::new(),
            };
            for &(mm, at) in sieves.iter().filter(|_| strength.is_none()) {
                test.passing.extend(number(at)?.map(|passing| (mm, passing)));
            }
            let rises = test.passing.iter().map(|&(_, passing)| passing).chain([100.0]).is_sorted();
            match test.certificate {
                Some(mpa) if CERTIFICATES.contains(&mpa) => Ok(test),
                _ if strength.is_some() => {
                    Err("expected the cement's strength at 28 days, in MPa".to_owned())
                }
                _ if rises => Grading::measured(&test.passing).map(|_| test),
                _ => Err("expected % passing, which rises with the sieve up to 100".to_owned()),
            }
        };
        let placed = |row: usize| {
            read(row).map_err(|cause| unclear(cause).on_line(table.line(row)).in_file(name))
        };
        table.rows().map(placed).collect::<Result<_>>().map(Some)
    }
}
