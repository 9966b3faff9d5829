//! An ERP's price list, matched to materials by item code.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::lab::NamedTable;
use crate::spec::{MaterialSpec, PriceUnit};
use crate::text::fold;

/// What plain lists, Odoo and ERPNext call each column, likeliest first.
const CODE: [&str; 9] = [
    "itemcode",
    "internalreference",
    "defaultcode",
    "code",
    "sku",
    "itemnumber",
    "itemno",
    "article",
    "item",
];
const PRICE: [&str; 9] = [
    "cost",
    "standardprice",
    "purchaseprice",
    "pricelistrate",
    "rate",
    "valuationrate",
    "lastpurchaserate",
    "unitprice",
    "price",
];
const UNIT: [&str; 8] =
    ["uom", "unitofmeasure", "uomid", "stockuom", "defaultunitofmeasure", "unit", "per", "units"];
const CURRENCY: [&str; 2] = ["currency", "currencyid"];

#[derive(Debug)]
pub struct PriceList {
    pub path: PathBuf,
    table: NamedTable,
    price: usize,
    unit: Option<usize>,
    currency: Option<usize>,
    rows_by_code: HashMap<String, Vec<usize>>,
}

fn name_of(header: &str) -> String {
    fold(header.split(['(', '[']).next().unwrap_or_default())
}

impl PriceList {
    pub fn read(path: &Path) -> Result<Self> {
        let table = NamedTable::read(path, |header| {
            [&CODE[..], &PRICE, &UNIT].concat().contains(&name_of(header).as_str())
        })?;
        let column = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| table.headers().iter().position(|header| name_of(header) == *name))
        };
        let Some((code, price)) = column(&CODE).zip(column(&PRICE)) else {
            let message = format!(
                "expected a column `code` and a column `price`, found {}",
                table.headers().join(", ")
            );
            return Err(Error::new(ErrorKind::Invalid, message)
                .in_file(path)
                .on_line(table.header_line()));
        };
        let mut rows_by_code: HashMap<String, Vec<usize>> = HashMap::new();
        table.rows().for_each(|row| {
            rows_by_code
                .entry(table.cell(row, code).unwrap_or_default().to_lowercase())
                .or_default()
                .push(row)
        });
        Ok(Self {
            path: path.to_owned(),
            price,
            unit: column(&UNIT),
            currency: column(&CURRENCY),
            rows_by_code,
            table,
        })
    }

    /// Gives a material the list's price and unit. Returns whether its code is in the list.
    pub fn apply(
        &self,
        material: &mut MaterialSpec,
        currency: &mut Option<String>,
    ) -> Result<bool> {
        let Some((code, rows)) = material
            .code
            .as_ref()
            .and_then(|code| Some((code, self.rows_by_code.get(&code.trim().to_lowercase())?)))
        else {
            return Ok(false);
        };
        let fault = |row: usize, message: String| {
            Error::invalid(code, message).in_file(&self.path).on_line(self.table.line(row))
        };
        let entry = |row: usize| {
            (
                self.table.cell(row, self.price),
                self.unit.and_then(|unit| self.table.cell(row, unit)),
            )
        };
        if let Some(&other) = rows.iter().find(|&&row| entry(row) != entry(rows[0])) {
            return Err(fault(
                other,
                format!("this code has another price on line {}", self.table.line(rows[0])),
            ));
        }
        let (row, (text, unit)) = (rows[0], entry(rows[0]));
        let in_header = self.table.headers()[self.price]
            .split(['/', ')', ']'])
            .nth(1)
            .map(str::trim)
            .filter(|unit| !unit.is_empty());
        let per = unit
            .or(in_header)
            .map(str::parse::<PriceUnit>)
            .transpose()
            .map_err(|cause| fault(row, cause))?
            .or(material.per);

        let digits = text
            .unwrap_or_default()
            .trim_matches(|c: char| !c.is_ascii_digit() && !"-.".contains(c));
        let is_large = per.is_none_or(|per| matches!(per, PriceUnit::Tonne | PriceUnit::ShortTon));
        let price = self.table.read_number(digits, is_large).filter(|&price| {
            price > 0.0 || price == 0.0 && material.kind == Some(crate::Kind::Water)
        });
        // An ERP exports 0 for a cost that nobody entered, and the optimiser would feast on it.
        let price = price.ok_or_else(|| {
            fault(row, format!("expected a price above zero, found `{}`", text.unwrap_or_default()))
        })?;
        if let Some(own) = self.currency.and_then(|column| self.table.cell(row, column)) {
            let expected = currency.get_or_insert_with(|| own.to_owned());
            if fold(expected) != fold(own) {
                return Err(fault(
                    row,
                    format!("the price is in {own}, and the others are in {expected}"),
                ));
            }
        }
        (material.price, material.per, material.stock_unit) =
            (Some(price), per, unit.map(str::to_owned).or(material.stock_unit.take()));
        Ok(true)
    }
}
