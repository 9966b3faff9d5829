//! A user's own layout of recipes, in Jinja's syntax. Nothing is cut or rounded away to fit a field.

use std::path::Path;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::erp::BatchRecipe;
use crate::error::{Error, ErrorKind, Result};
use crate::text::read_text;

const LARGEST_TEMPLATE: u64 = 1 << 20;
const WIDEST_FIELD: usize = 1000;
/// The steps that a template may take for each recipe.
const FUEL: u64 = 50_000;
/// Rounding to a field's decimals may change a number by this share.
const MOST_LOST: f64 = 0.03;

type Field = std::result::Result<String, minijinja::Error>;

fn unfit(cause: String) -> Field {
    Err(minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, cause))
}

/// With a width, it is padded on the left.
fn number(value: f64, decimals: u8, width: Option<usize>) -> Field {
    let (text, width) =
        (super::fixed(value, decimals.min(9).into()), width.map(|width| width.min(WIDEST_FIELD)));
    match width {
        _ if (text.parse().unwrap_or(0.0) - value).abs() > MOST_LOST * value.abs() => {
            unfit(format!("{value} does not fit in {decimals} decimals"))
        }
        Some(width) if text.len() > width => {
            unfit(format!("{text} does not fit in {width} characters"))
        }
        _ => Ok(format!("{text:>0$}", width.unwrap_or(0))),
    }
}

/// Padded on the right. A batching computer counts bytes.
fn text(value: String, width: usize) -> Field {
    match value.len() {
        _ if !value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) => {
            unfit(format!("`{value}` is not plain ASCII, and so has no certain width"))
        }
        length if length > width => unfit(format!("`{value}` does not fit in {width} characters")),
        _ => Ok(format!("{value:0$}", width.min(WIDEST_FIELD))),
    }
}

/// For a delimited file that knows no quotes.
fn field(value: String, delimiter: &str) -> Field {
    match value.contains(delimiter) || value.contains(char::is_control) {
        true => unfit(format!("`{value}` holds the delimiter or a line break")),
        false => Ok(value),
    }
}

pub fn render(template: &Path, recipes: &[BatchRecipe]) -> Result<String> {
    #[derive(Serialize)]
    struct Context<'a> {
        recipes: &'a [BatchRecipe],
    }
    let source = read_text(template, LARGEST_TEMPLATE)?;
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    engine.set_fuel(Some(FUEL * (1 + recipes.len() as u64)));
    engine.add_filter("number", number);
    engine.add_filter("text", text);
    engine.add_filter("field", field);
    let rendered = engine.render_str(&source, Serde(Context { recipes })).map_err(|error| {
        let cause = error.detail().map_or(error.kind().to_string(), str::to_owned);
        error
            .line()
            .into_iter()
            .fold(Error::new(ErrorKind::Invalid, cause), Error::on_line)
            .in_file(template)
    })?;
    // The engine drops a template's last line break.
    let last =
        ["\r\n", "\n"].into_iter().find(|end| source.ends_with(end) && !rendered.ends_with('\n'));
    Ok(rendered + last.unwrap_or_default())
}
