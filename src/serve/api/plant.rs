//! `POST /api/plant`: a spec's materials as they are read, and what a price list says of them.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, State};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::ask::Options;
use super::body;
use crate::concrete::Makeup;
use crate::report::Report;
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::{Reply, json};
use crate::spec::ListedPrice;

/// A plant that has no fault.
#[derive(Serialize, JsonSchema)]
pub struct PlantView {
    /// By material id, the keys that would give it the price of the spec's price list.
    listed: IndexMap<String, ListedPrice>,
    /// By material id, what it is taken to be, from its keys and its name.
    makeups: IndexMap<String, Makeup>,
    /// The grading curves and what was assumed, as a part of a page.
    html: String,
}

pub async fn read(
    State(context): State<Arc<Context>>,
    Query(options): Query<Options>,
    body: Body,
) -> Result<Reply, Fault> {
    let text = body::text(body).await?;
    let work = move |context: &Context| {
        let request = options.document(context, &text)?;
        let base = options.base(context)?.unwrap_or_default();
        let document = base.overlaid(&request);
        let (plant, specs) = (document.plant()?, document.spec()?.materials.unwrap_or_default());
        let materials = || plant.materials.iter().map(|material| (material.id.clone(), material));
        let listed = materials().filter_map(|(id, material)| {
            ListedPrice::of(specs.get(&id)?, material).map(|price| (id, price))
        });
        Ok(json(&PlantView {
            listed: listed.collect(),
            makeups: materials().map(|(id, material)| (id, material.makeup())).collect(),
            html: Report::of_plant(&plant).to_fragment(),
        }))
    };
    context.work(Queue::Quick, work).await
}
