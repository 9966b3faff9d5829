//! Adds typical materials of the kinds that the plant lacks.

use serde_json::{Value, json};

use super::attempt::attempt;
use crate::concrete::{Kind, Material};
use crate::design::answer::Remedy;
use crate::design::explanation::threads::each;
use crate::design::limits::{Limit, LimitId, Provision};
use crate::spec::{Job, SpecEdit};
use crate::units::rounded;

/// A reducer that saves less than this % of the water is no superplasticiser.
const HIGH_RANGE: f64 = 20.0;

struct Offer {
    words: &'static str,
    id: String,
    keys: Value,
}

/// Each alone or, if none is enough, all together.
pub fn added(job: &Job, conflict: &[Limit<'_>]) -> Vec<Remedy> {
    let offers = offers(job, conflict);
    let alone = Vec::from_iter(
        each(&offers, |offer| with(job, std::slice::from_ref(offer))).into_iter().flatten(),
    );
    if alone.is_empty() && offers.len() > 1 { Vec::from_iter(with(job, &offers)) } else { alone }
}

fn with(job: &Job, offers: &[Offer]) -> Option<Remedy> {
    let words = Vec::from_iter(offers.iter().map(|offer| offer.words)).join(" and ");
    let edits = offers.iter().map(|offer| SpecEdit::Material(offer.id.clone(), offer.keys.clone()));
    attempt(job, format!("add {words}"), &Vec::from_iter(edits))
}

fn offers(job: &Job, conflict: &[Limit<'_>]) -> Vec<Offer> {
    let is_by = |id: LimitId| conflict.iter().any(|limit| limit.id == id);
    let of_kind = |kind: Kind| job.materials().iter().filter(move |material| material.kind == kind);
    let lacks = |kind: Kind| !of_kind(kind).any(|material| job.needs.is_usable(material));
    // The plant's currency is unknown, so typical prices go by that of its cement.
    let cement_price =
        1000.0 * of_kind(Kind::Cement).map(|cement| cement.price).fold(0.0, f64::max);

    let mut offers = Vec::new();
    let mut offer = |words: &'static str, id: &str, relative_price: f64, mut keys: Value| {
        keys["price"] = rounded(relative_price * cement_price, 2).into();
        keys["per"] = "t".into();
        offers.push(Offer { words, id: format!("typical_{id}"), keys });
    };
    let reducers = of_kind(Kind::WaterReducer).filter(|each| !each.is_removed());
    if reducers.filter_map(Material::water_reduction).all(|saving| saving < HIGH_RANGE) {
        let keys = json!({ "kind": "water_reducer", "density": 1.08, "co2": 1880, "max_dose": 1.5, "water_reduction": 30 });
        offer("a superplasticiser", "superplasticiser", 10.0, keys);
    }
    if job.needs.needs_entrained_air() && lacks(Kind::AirEntrainer) {
        let keys = json!({ "kind": "air_entrainer", "density": 1.02, "co2": 530 });
        offer("an air entrainer", "air_entrainer", 8.0, keys);
    }
    if conflict.iter().any(|limit| limit.id.is_against_sulfates()) {
        let keys =
            json!({ "kind": "cement", "type": "CEM I 42.5 SR", "density": 3.15, "co2": 860 });
        offer("a sulfate-resisting cement", "sr_cement", 1.15, keys);
    }
    if is_by(LimitId::Strength(0)) && lacks(Kind::SilicaFume) {
        offer(
            "silica fume",
            "silica_fume",
            3.3,
            json!({ "kind": "silica_fume", "density": 2.2, "co2": 30 }),
        );
    }
    if job.needs.consistency.is_self_compacting() && lacks(Kind::Filler) {
        offer(
            "a limestone filler",
            "filler",
            0.27,
            json!({ "kind": "filler", "density": 2.7, "co2": 40 }),
        );
    }
    if of_kind(Kind::Cement).filter(|each| !each.is_removed()).all(Material::is_weak_cement)
        || is_by(LimitId::Provision(Provision::CementType))
    {
        let keys = json!({ "kind": "cement", "type": "CEM I 42.5", "density": 3.1, "co2": 840 });
        offer("a CEM I of class 42.5", "cement", 1.15, keys);
    }
    if lacks(Kind::Sand) {
        offer("a sand", "sand", 0.08, json!({ "kind": "sand", "density": 2.65, "co2": 3 }));
    }
    if lacks(Kind::Coarse) {
        let keys = json!({ "kind": "coarse", "density": 2.65, "co2": 7.5 });
        offer("a coarse aggregate", "gravel", 0.13, keys);
    }
    offers
}
