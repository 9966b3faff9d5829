//! A price list as an ERP exports it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::price::{self, Terms, is_currency, may_agree};
use super::price_validity::{self, Validity};
use super::schema::{Listing, MaterialSpec, PriceUnit};
use super::stock_unit;
use crate::concrete::Kind;
use crate::error::{Error, ErrorKind, Result};
use crate::lab::NamedTable;
use crate::text::fold;

/// What plain lists, Odoo and ERPNext call each column, likeliest first.
const CODE: &str = "itemcode internalreference defaultcode code sku itemnumber itemno article item";
const PRICE: &str = "cost standardprice purchaseprice pricelistrate rate valuationrate lastpurchaserate unitprice price";
const UNIT: &str = "uom unitofmeasure uomid stockuom defaultunitofmeasure unit per units";
/// The unit of an item's stock, where a list has it beside that of the price.
const STOCK_UNIT: &str = "stockuom defaultunitofmeasure stockunit";
/// The headers of codes that only Odoo writes. Its `Ton` is 1000 kg, where others' may be 2000 lb.
const ODOO: &str = "internalreference defaultcode";
/// How many units a price is for.
const QUANTITY: &str = "per priceunit";
/// Remarks in a header that leave the price as it is.
const HARMLESS: &str =
    "in net netto gross brutto excl incl ex exw vat tax works delivered dap new current";
const CURRENCY: &str = "currency currencyid";

/// A value, or what is wrong with its cell.
type Checked<T> = std::result::Result<T, String>;

#[derive(Debug)]
pub struct PriceTable {
    pub path: PathBuf,
    table: NamedTable,
    price: usize,
    /// What the header of the prices says of them all.
    terms: Terms,
    unit: Option<usize>,
    quantity: Option<usize>,
    currency: Option<usize>,
    stock_unit: Option<usize>,
    is_from_odoo: bool,
    rows_by_code: HashMap<String, Vec<(usize, Validity)>>,
}

/// One row's price.
#[derive(PartialEq)]
struct RowPrice {
    price: f64,
    per: Option<PriceUnit>,
    currencies: Vec<String>,
}

/// A list's price, as the keys of a material.
#[cfg(feature = "serve")]
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct ListedPrice {
    /// For one `per`.
    price: f64,
    /// The material's own unit, which the prices in its studies are in too.
    per: Option<PriceUnit>,
    /// The ERP's own name for the unit that it is stocked in.
    stock_unit: Option<String>,
}

#[cfg(feature = "serve")]
impl ListedPrice {
    pub fn of(spec: &MaterialSpec, material: &crate::concrete::Material) -> Option<Self> {
        let price = crate::units::rounded(material.price * material.kg_priced, 8);
        let unit = &material.stock_unit;
        let is_own = !unit.is_stated && unit.name == spec.per.unwrap_or(PriceUnit::Tonne).name();
        let stock_unit = Some(unit.name.clone()).filter(|_| !is_own);
        spec.listing.price.map(|_| Self { price, per: spec.per, stock_unit })
    }
}

impl PriceTable {
    pub fn read(path: &Path) -> Result<Self> {
        let table = NamedTable::read(path, |header| {
            let name = name_of(header);
            [CODE, PRICE, UNIT].iter().flat_map(|names| names.split(' ')).any(|each| each == name)
        })?;
        let names: Vec<String> = table.headers().iter().map(|header| name_of(header)).collect();
        let column = |wanted: &str| {
            wanted.split(' ').find_map(|wanted| names.iter().position(|name| name == wanted))
        };
        let fault = |line: usize, message: String| {
            Error::new(ErrorKind::Invalid, message).in_file(path).on_line(line)
        };
        let of_header = |message: String| fault(table.header_line(), message);
        let Some((code, price)) = column(CODE).zip(column(PRICE)) else {
            let found = table.headers().join(", ");
            return Err(of_header(format!(
                "expected a column `code` and a column `price`, found {found}"
            )));
        };
        if let Some(twin) = (price + 1..names.len()).find(|&other| names[other] == names[price]) {
            let [one, other] = [price, twin].map(|column| &table.headers()[column]);
            return Err(of_header(format!(
                "`{one}` and `{other}` both look like the price; rename one"
            )));
        }
        let terms = terms_of(&table.headers()[price]).map_err(of_header)?;
        let mut rows_by_code: HashMap<String, Vec<_>> = HashMap::new();
        let validity = price_validity::of_rows(&table, &column);
        let why_void = |row: usize| match validity(row) {
            Validity::Void(why) => Some(why),
            _ => None,
        };
        if table.rows().all(|row| why_void(row).is_some())
            && let Some((row, why)) = table.rows().find_map(|row| Some((row, why_void(row)?)))
        {
            let message = format!("{why}, and no row has a buying price of today");
            return Err(fault(table.line(row), message));
        }
        for row in table.rows() {
            let code = key_of(table.cell(row, code).unwrap_or_default());
            rows_by_code.entry(code).or_default().push((row, validity(row)));
        }
        drop(validity);
        Ok(Self {
            path: path.to_owned(),
            price,
            terms,
            quantity: column(QUANTITY).filter(|&quantity| Some(quantity) != column(UNIT)),
            unit: column(UNIT),
            currency: column(CURRENCY),
            stock_unit: column(STOCK_UNIT),
            is_from_odoo: column(ODOO).is_some(),
            rows_by_code,
            table,
        })
    }

    /// The price and the unit of the material that has this code, if the list has a cost for it.
    pub fn listing(
        &self,
        code: &str,
        material: &MaterialSpec,
        currency: &mut Option<String>,
    ) -> Result<Option<Listing>> {
        let Some(rows) = self.rows_by_code.get(&key_of(code)) else { return Ok(None) };
        let fault = |row: usize, message: String| {
            Error::invalid(code, message).in_file(&self.path).on_line(self.table.line(row))
        };
        let quote_on = |row: usize| {
            self.quote(row, material.kind, currency.as_deref()).map_err(|cause| fault(row, cause))
        };
        let mut current = Vec::new();
        for (row, validity) in rows {
            match validity {
                Validity::Current(start) => current.push((*start, *row)),
                Validity::Unclear(why) => return Err(fault(*row, why.clone())),
                Validity::Void(_) => {}
            }
        }
        // A newer price takes the place of an older one that was given no end, as in ERPNext.
        let Some(newest) = current.iter().map(|(start, _)| *start).max() else {
            return match &rows[0] {
                (row, Validity::Void(why)) if material.price.is_none() => {
                    Err(fault(*row, format!("{why}, and the material has no other")))
                }
                _ => Ok(None),
            };
        };
        let rows = Vec::from_iter(
            current.iter().filter(|(start, _)| *start == newest).map(|(_, row)| *row),
        );
        let (row, quote) = (rows[0], quote_on(rows[0])?);
        for &other in &rows[1..] {
            if quote_on(other)? != quote {
                let line = self.table.line(row);
                return Err(fault(other, format!("this code has another price on line {line}")));
            }
        }
        for own in &quote.currencies {
            let expected = currency.get_or_insert_with(|| own.clone());
            if !may_agree(own, expected) {
                let message = format!("the price is in {own}, and the others are in {expected}");
                return Err(fault(row, message));
            }
        }
        let unit_name = self.cell(row, self.unit).map(str::to_owned);
        let stock_name = self.cell(row, self.stock_unit);
        let stock = stock_name.map(|name| self.unit_named(name).map(|unit| (unit, name.into())));
        let stock = stock.transpose().map_err(|cause| fault(row, cause))?;
        let (price, per) = (Some(quote.price), quote.per);
        Ok(Some(Listing { price, per, unit_name, stock }))
    }

    fn unit_named(&self, name: &str) -> Checked<PriceUnit> {
        stock_unit::named(if self.is_from_odoo && name == "Ton" { "t" } else { name })
    }

    fn cell(&self, row: usize, column: Option<usize>) -> Option<&str> {
        self.table.cell(row, column?)
    }

    fn quote(&self, row: usize, kind: Option<Kind>, currency: Option<&str>) -> Checked<RowPrice> {
        let text = self.table.cell(row, self.price).unwrap_or_default();
        let no_price = || format!("expected a price above zero, found `{text}`");
        let (number, terms) = price::split(text).ok_or_else(no_price)?;
        let is_money =
            |money: &str| is_currency(money) || currency.is_some_and(|own| may_agree(own, money));
        if !terms.money.as_deref().is_none_or(is_money) {
            return Err(no_price());
        }
        if self.table.marks().leave_open(number) {
            let whole = number.replace(['.', ','], "");
            return Err(format!(
                "`{number}` is ambiguous; write {whole}, or {number}0 if those are decimals"
            ));
        }
        let price = self.table.marks().read(number, false);
        let price = price.filter(|&price| is_real(price, kind)).ok_or_else(no_price)?;

        let quantity = self.cell(row, self.quantity).map_or(Ok(1.0), |text| {
            let quantity = self.table.marks().read(text, true).filter(|&quantity| quantity > 0.0);
            quantity
                .ok_or_else(|| format!("expected how many units the price is for, found `{text}`"))
        })?;
        let units = [self.cell(row, self.unit), terms.unit.as_deref(), self.terms.unit.as_deref()];
        let currencies =
            [self.cell(row, self.currency), terms.money.as_deref(), self.terms.money.as_deref()];
        Ok(RowPrice {
            price: price / quantity,
            per: one_unit(units.into_iter().flatten().map(|name| self.unit_named(name)), kind)?,
            currencies: currencies.into_iter().flatten().map(str::to_owned).collect(),
        })
    }
}

/// An ERP exports 0 for a cost that nobody entered, and the optimiser would feast on it.
pub fn is_real(price: f64, kind: Option<Kind>) -> bool {
    price.is_finite() && (price > 0.0 || price == 0.0 && kind == Some(Kind::Water))
}

/// A spreadsheet's apostrophe only marks a code as text.
pub fn key_of(code: &str) -> String {
    code.trim().trim_start_matches('\'').to_lowercase()
}

/// A header's name, and what it adds in brackets or after a stroke or `per`.
fn split_header(header: &str) -> (&str, &str) {
    let ends = [header.find(['(', '[', '/']), header.to_ascii_lowercase().find(" per ")];
    header.split_at(ends.into_iter().flatten().min().unwrap_or(header.len()))
}

fn name_of(header: &str) -> String {
    fold(split_header(header).0)
}

/// The currency and the unit in a header. Any other remark could change the price, unless it is known not to.
fn terms_of(header: &str) -> Checked<Terms> {
    let mut terms = Terms::default();
    for remark in split_header(header).1.split(['(', ')', '[', ']', ',']) {
        let Terms { money, unit } = Terms::read(remark);
        terms.unit = terms.unit.or(unit);
        for word in money.iter().flat_map(|money| money.split_whitespace()) {
            let is_year = word.len() == 4 && word.starts_with("20") && word.parse::<u16>().is_ok();
            if word.parse::<PriceUnit>().is_ok() {
                terms.unit.get_or_insert(word.to_owned());
            } else if is_year
                || HARMLESS.split(' ').any(|known| known == fold(word).trim_end_matches('.'))
            {
                continue;
            } else if is_currency(word) {
                terms.money.get_or_insert(word.to_owned());
            } else {
                return Err(format!(
                    "`{word}` in `{header}` is no currency or unit that is known; write such as `price (EUR/t)`"
                ));
            }
        }
    }
    Ok(terms)
}

/// The unit that a row's `names` agree on, if it suits the kind of material.
fn one_unit(
    names: impl Iterator<Item = Checked<PriceUnit>>,
    kind: Option<Kind>,
) -> Checked<Option<PriceUnit>> {
    let units: Vec<PriceUnit> = names.collect::<Checked<_>>()?;
    let Some(&unit) = units.first() else { return Ok(None) };
    if let Some(other) = units.iter().find(|&&other| other != unit) {
        return Err(format!("the price is both per {unit} and per {other}"));
    }
    kind.map_or(Ok(()), |kind| unit.must_suit(kind))?;
    Ok(Some(unit))
}
