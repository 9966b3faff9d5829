//! The jobs that a spec stands for, for work that weighs them all at once.

use std::path::PathBuf;

use serde_json::Value;

use super::cases::Base;
use super::products::{self, Product};
use super::sweep::Sweep;
use crate::error::{Result, ensure};
use crate::model::Model;
use crate::spec::{Allowance, Document};

/// The products of a catalogue, an order book or an audit, up to `most_cases` cases of a sweep, or
/// else the spec's one job. With them come the files that they read.
pub fn products_of(
    document: &Document,
    model: Option<Model>,
    allowance: &Allowance,
    most_cases: usize,
) -> Result<(Vec<Product>, Vec<PathBuf>)> {
    let study = document.spec()?.study.unwrap_or_default();
    let mut base = document.clone();
    base.set("study", Value::Null)?;
    let base = Base::new(base, model, allowance);
    let audited = study.audit.clone().map(Value::from);
    let listed =
        (study.catalogue.as_ref().map(|each| (&each.products, "study.catalogue.products")))
            .or(study.order_book.as_ref().map(|each| (&each.products, "study.order_book.products")))
            .or(study.revise.as_ref().map(|each| (&each.recipes, "study.revise")))
            .or(study
                .stock
                .as_ref()
                .or(study.offers.as_ref())
                .map(|each| (&each.products, "study.stock.products")))
            .or(audited.as_ref().map(|products| (products, "study.audit")));
    let products = match listed {
        Some((products, key)) => products::read(&base, products, key),
        None if document.get("concrete").is_none()
            && document.get("recipe").is_none()
            && document.get("study").is_none()
            && document.book().is_some() =>
        {
            products::read(&base, &Value::Null, "book")
        }
        None if study.vary.is_empty() && study.scenarios.is_none() => base.job([]).map(|job| {
            let name = job.needs.class.map_or("the job".to_owned(), |class| class.to_string());
            vec![Product::new(name, job)]
        }),
        None => Sweep::new(base.clone(), &study).map(|sweep| sweep.sample(most_cases)),
    };
    let products = products.map_err(|error| document.locate(error))?;
    ensure!(!products.is_empty(), "study", "no case is a valid job");
    Ok((products, base.files()))
}
