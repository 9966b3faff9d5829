//! Which rows of a price list are what the plant pays today. An ERP keeps its selling prices, and
//! those of other times, in the same table.

use jiff::civil::Date;

use crate::lab::NamedTable;
use crate::record::today;
use crate::text::fold;

/// What ERPNext's Item Price, Odoo's vendor prices and plain lists call each column.
const FROM: &str = "validfrom datestart startdate";
const UNTIL: &str = "validupto validto validuntil validtill dateend enddate expires expirydate";
const LIST_NAME: &str = "pricelist";
/// Words that mark a list by its name, such as ERPNext's "Standard Selling".
const SELLING_WORDS: [&str; 3] = ["selling", "sales", "retail"];

/// How a row stands today.
#[derive(Clone, Debug)]
pub enum Validity {
    /// A buying price, with the day from which it holds.
    Current(Option<Date>),
    /// Why it is no cost of today.
    Void(String),
    /// Why that cannot be told.
    Unclear(String),
}

/// A reader for the rows of a table. `column` finds the first of some folded names.
pub fn of_rows<'a>(
    table: &'a NamedTable,
    column: &dyn Fn(&str) -> Option<usize>,
) -> impl Fn(usize) -> Validity + use<'a> {
    let today = today();
    let [buying, selling, list_name] = ["buying", "selling", LIST_NAME].map(column);
    let [from, until] = [FROM, UNTIL].map(|names| column(names).map(|at| (at, table.dates(at))));
    move |row| {
        let cell = |column: Option<usize>| table.cell(row, column?);
        let judge = || {
            let is_named_selling = cell(list_name)
                .is_some_and(|name| SELLING_WORDS.iter().any(|word| fold(name).contains(word)));
            // A list may be for both buying and selling. An export leaves an unticked box empty.
            let is_selling = match (buying, selling) {
                (Some(_), _) => !is_ticked(cell(buying))?,
                (None, Some(_)) => is_ticked(cell(selling))?,
                (None, None) => is_named_selling,
            };
            if is_selling {
                return Ok(Validity::Void("this is a selling price".to_owned()));
            }
            let [from, until] = [&from, &until].map(|dated| {
                let (at, date_of) = dated.as_ref()?;
                let text = table.cell(row, *at)?;
                Some(
                    date_of(row)
                        .ok_or(format!("`{text}` is no certain date; write such as 2027-03-31")),
                )
            });
            Ok(match (from.transpose()?, until.transpose()?) {
                (_, Some(end)) if end < today => {
                    Validity::Void(format!("this price ended on {end}"))
                }
                (Some(start), _) if start > today => {
                    Validity::Void(format!("this price starts on {start}"))
                }
                (start, _) => Validity::Current(start),
            })
        };
        judge().unwrap_or_else(Validity::Unclear)
    }
}

fn is_ticked(cell: Option<&str>) -> Result<bool, String> {
    match fold(cell.unwrap_or("0")).as_str() {
        "1" | "1.0" | "yes" | "y" | "true" | "x" => Ok(true),
        "0" | "0.0" | "no" | "n" | "false" => Ok(false),
        _ => Err(format!(
            "expected 1 or 0 under Buying and Selling, found `{}`",
            cell.unwrap_or_default()
        )),
    }
}
