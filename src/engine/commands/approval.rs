//! `book approve`: from a spec or a study to revisions in the book.

use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;

use super::book::{Both, book_of, listed};
use crate::book::{Approved, Day, Recipe};
use crate::design::{Design, Verdict};
use crate::engine::content::Content;
use crate::engine::definition::{Call, Definition, Subject};
use crate::engine::format::Format::{Html, Json, Table, View};
use crate::error::{Error, Result, ensure};
use crate::spec::{Document, Job, Spec, measured};
use crate::study::Study;
use crate::text::text_or_number;
use crate::units::{Amount, Dimension};

/// Under which code, from when, and by whom.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
struct ApprovalOptions {
    /// The mix's code; a study's products go by their names, and this picks some, parted by commas
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "text_or_number")]
    code: Option<String>,
    /// The day from which it is in force
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    from: Option<Day>,
    /// Who approves it
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    by: Option<String>,
    /// Why
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    reason: Option<String>,
    /// The family that it is judged with [default: that of the revision before]
    #[cfg_attr(feature = "cli", arg(long))]
    family: Option<String>,
    /// How much of it is made in a year [default: as for the revision before]
    #[cfg_attr(feature = "cli", arg(long, value_name = "M3"))]
    yearly_volume: Option<Amount>,
}

pub const APPROVE: Definition = Definition {
    subject: Subject::Spec,
    #[cfg(feature = "cli")]
    flags: crate::engine::flags::at_top::<ApprovalOptions>,
    formats: &[Table, Json, Html, View],
    is_quick: false,
    request_schema: SchemaGenerator::subschema_for::<Both<Spec, ApprovalOptions>>,
    answer_schema: SchemaGenerator::subschema_for::<Approved>,
    example: "",
    run: approve,
};

fn approve(call: &Call<'_>) -> Result<Box<dyn Content>> {
    let mut keys = call.keys.clone();
    let options: ApprovalOptions = keys.take_keys_of()?;
    let by = options.by.as_deref().map(str::trim).unwrap_or_default();
    ensure!(!by.is_empty(), "by", "an approval needs the name of who gives it");
    let from = options.from.ok_or_else(|| {
        Error::invalid("from", "an approval needs the day from which it is in force")
    })?;
    let whole = call.base.under(&keys)?;
    let (book, plant) = (book_of(&whole)?, whole.plant()?);

    let offers = match whole.get("study") {
        Some(_) => of_study(call, &whole, &options)?,
        None => vec![of_job(call, &keys, &whole, &options)?],
    };
    let (mut recipes, mut refused) = (Vec::new(), Vec::new());
    for offer in offers {
        match offer {
            Ok(recipe) => recipes.push(Recipe { from: Some(from.0), ..recipe }),
            Err(cause) => refused.push(cause),
        }
    }
    let mut approved = match recipes.is_empty() {
        true => Approved::default(),
        false => book.approve(recipes, &plant.materials, by, options.reason.as_deref())?,
    };
    let unassured =
        approved.recipes.iter().filter(|each| each.status.as_deref() != Some("assured"));
    approved.notes.extend(unassured.map(|each| {
        format!("The class of {} is not assured: test it before it is sold.", each.code)
    }));
    listed(call, Approved { refused, units: plant.units, ..approved })
}

/// A revision, or why there is none.
type Offer = std::result::Result<Recipe, String>;

fn of_job(
    call: &Call<'_>,
    keys: &Document,
    whole: &Document,
    options: &ApprovalOptions,
) -> Result<Offer> {
    let job = call.base.job(keys, call.model)?.limited_to(&call.allowance).variant();
    let code = options
        .code
        .as_ref()
        .or(job.spec().submittal.mix_code.as_ref())
        .filter(|code| !code.trim().is_empty());
    let code = code.ok_or_else(|| Error::invalid("code", "an approval needs the mix's code"))?;
    let is_given = job.recipe.is_some() && !job.is_revision();
    let design =
        if is_given { job.judged() } else { job.design() }.map_err(|error| keys.locate(error))?;
    let volume = (Dimension::Volume, job.labels.input_units);
    let volume = measured("yearly_volume", options.yearly_volume.as_ref(), volume, 0.0..=1e9)?;
    let mut offer = offer(code, &design, whole)?;
    if let Ok(recipe) = &mut offer {
        (recipe.family, recipe.volume) = (options.family.clone(), volume);
        // A check scales its recipe to a cubic metre.
        recipe.recipe =
            if is_given { given_masses(&job) } else { std::mem::take(&mut recipe.recipe) };
    }
    Ok(offer)
}

fn given_masses(job: &Job) -> crate::record::Masses {
    let masses = job.materials().iter().zip(job.recipe.iter().flatten());
    masses.filter(|(_, kg)| **kg > 0.0).map(|(material, &kg)| (material.id.clone(), kg)).collect()
}

fn of_study(call: &Call<'_>, whole: &Document, options: &ApprovalOptions) -> Result<Vec<Offer>> {
    let study = Study::within(whole, call.model.cloned(), &call.allowance)?;
    let products = study.products();
    ensure!(
        !products.is_empty(),
        "study",
        "only a catalogue, an order book, `revise` and `stock` give recipes to approve"
    );
    let picked =
        Vec::from_iter(options.code.iter().flat_map(|codes| codes.split(',')).map(str::trim));
    let names = Vec::from_iter(products.iter().map(|product| product.name.as_str()));
    if let Some(stray) = picked.iter().find(|code| !names.contains(code)) {
        return Err(Error::invalid("code", crate::text::unknown("product", stray, &names)));
    }
    let mut offers = Vec::new();
    for (row, product) in study.collect().0.into_iter().zip(products) {
        if let Some(design) =
            row.design.filter(|_| picked.is_empty() || picked.contains(&product.name.as_str()))
        {
            let offer = offer(&product.name, &design, &study.document_of(product)?)?;
            offers.push(offer.map(|recipe| Recipe {
                family: product.family.clone(),
                volume: product.volume,
                ..recipe
            }));
        }
    }
    Ok(offers)
}

fn offer(code: &str, design: &Design, spec: &Document) -> Result<Offer> {
    if !design.succeeded() && design.status != Verdict::Unproven {
        return Ok(Err(format!("{code} is not approved: {}", design.shortfall())));
    }
    Ok(Ok(Recipe {
        code: code.trim().to_owned(),
        recipe: design.recipe.iter().map(|line| (line.id.clone(), line.kg)).collect(),
        class: design.job.class.map(|class| class.to_string()),
        exposure: Some(design.job.exposure.join(" + ")).filter(|names| !names.is_empty()),
        consistency: Some(design.job.consistency),
        job: spec.job_keys()?,
        status: Some(design.standing().to_owned()),
        model: Some(design.model.hash.clone()),
        ..Recipe::default()
    }))
}
