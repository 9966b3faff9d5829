//! Adds typical materials of the kinds that the plant lacks.

use serde_json::{Value, json};

use super::attempt::attempt;
use crate::concrete::{Kind, Material, Properties, USUAL_CEMENT_CLASS};
use crate::design::answer::Remedy;
use crate::spec::{Job, SpecEdit};
use crate::units::rounded;

struct Offer {
    words: &'static str,
    id: String,
    keys: Value,
}

/// Each alone or, if none is enough, all together.
pub fn added(job: &Job, needs_resisting_cement: bool) -> Vec<Remedy> {
    let offers = offers(job, needs_resisting_cement);
    let alone: Vec<Remedy> = offers.chunks(1).filter_map(|offer| with(job, offer)).collect();
    if alone.is_empty() && offers.len() > 1 { Vec::from_iter(with(job, &offers)) } else { alone }
}

fn with(job: &Job, offers: &[Offer]) -> Option<Remedy> {
    let words = Vec::from_iter(offers.iter().map(|offer| offer.words)).join(" and ");
    let edits = offers.iter().map(|offer| SpecEdit::Material(offer.id.clone(), offer.keys.clone()));
    attempt(job, format!("add {words}"), &Vec::from_iter(edits))
}

fn offers(job: &Job, needs_resisting_cement: bool) -> Vec<Offer> {
    let of_kind = |kind: Kind| job.materials().iter().filter(move |material| material.kind == kind);
    let lacks = |kind: Kind| !of_kind(kind).any(|material| job.needs.is_usable(material));
    let is_weak = |cement: &Material| matches!(cement.properties, Properties::Cement { class, .. } if class < USUAL_CEMENT_CLASS);
    // The plant's currency is unknown, so typical prices go by that of its cement.
    let cement_price =
        1000.0 * of_kind(Kind::Cement).map(|cement| cement.price).fold(0.0, f64::max);

    let mut offers = Vec::new();
    let mut offer = |words: &'static str, id: &str, relative_price: f64, mut keys: Value| {
        keys["price"] = rounded(relative_price * cement_price, 2).into();
        keys["per"] = "t".into();
        offers.push(Offer { words, id: format!("typical_{id}"), keys });
    };
    if lacks(Kind::WaterReducer) {
        let keys = json!({ "kind": "water_reducer", "density": 1.08, "co2": 1880, "max_dose": 1.5, "water_reduction": 30 });
        offer("a superplasticiser", "superplasticiser", 10.0, keys);
    }
    if job.needs.needs_entrained_air() && lacks(Kind::AirEntrainer) {
        let keys = json!({ "kind": "air_entrainer", "density": 1.02, "co2": 530 });
        offer("an air entrainer", "air_entrainer", 8.0, keys);
    }
    if needs_resisting_cement {
        let keys =
            json!({ "kind": "cement", "type": "CEM I 42.5 SR", "density": 3.15, "co2": 860 });
        offer("a sulfate-resisting cement", "sr_cement", 1.15, keys);
    }
    if of_kind(Kind::Cement).all(is_weak) {
        let keys = json!({ "kind": "cement", "type": "CEM I 42.5", "density": 3.1, "co2": 840 });
        offer("a cement of class 42.5", "cement", 1.15, keys);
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
