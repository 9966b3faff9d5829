//! Changes that turn a refused job into a recipe. Each is solved before it is offered.

use serde_json::{Map, Value, json};

use super::answer::{Design, Remedy};
use super::conflict::{Member, is_infeasible, rebound};
use super::formulation::Formulation;
use super::limit::{Bound, Limit, Side};
use super::sizes::{size_text, smaller_sizes};
use crate::concrete::{Kind, StrengthClass};
use crate::spec::{Job, MaterialSpec, Spec, sample_plant};
use crate::units::{Amount, Dimension, Units, rounded};

/// A change in words, and as spec keys.
type Change = (String, Vec<(String, Value)>);

pub fn add_remedies(formulations: &[Formulation<'_>], conflict: &[Limit], design: &mut Design) {
    let job = formulations[0].setting.job;
    let involves = |name: &str| conflict.iter().any(|limit| limit.name == name);
    let mut remedies = Vec::new();
    for limit in conflict {
        remedies.extend(
            limit.sides().filter_map(|(side, bound)| loosened(formulations, limit, side, bound)),
        );
    }
    remedies.extend(added_materials(job, &involves));
    if involves("sulfate_resistance") {
        let change = "set concrete.sulfates = false, if the attack is not by sulfates".to_owned();
        remedies.extend(attempt(
            job,
            (change, vec![("concrete.sulfates".into(), false.into())]),
            |spec| spec.concrete.sulfates = Some(false),
        ));
    }
    remedies.extend(job.needs.consistency.stiffer().find_map(|stiffer| {
        let change = (
            format!("make it stiffer: {stiffer}"),
            vec![("concrete.consistency".into(), stiffer.name().into())],
        );
        attempt(job, change, |spec| {
            (spec.concrete.consistency, spec.concrete.slump) = (Some(stiffer), None)
        })
    }));
    remedies.extend(smaller_sizes(job).into_iter().find_map(|size| {
        let text = size_text(size);
        let amount = text.parse().ok()?;
        let change = (
            format!("use aggregate to {text} only"),
            vec![("concrete.max_aggregate".into(), text.into())],
        );
        attempt(job, change, |spec| spec.concrete.max_aggregate = Some(amount))
    }));
    if let Some(class) = highest_class(job) {
        design.highest_class = Some(class);
        let change =
            (format!("lower the class to {class}"), vec![("concrete.class".into(), json!(class))]);
        remedies.extend(attempt(job, change, |spec| spec.concrete.class = Some(class)));
    }
    remedies.extend(trial_mix(job));
    if remedies.is_empty() {
        remedies.extend(without_own_limits(job));
    }
    design.remedies = remedies;
}

fn attempt(job: &Job, (change, set): Change, edit: impl FnOnce(&mut Spec)) -> Option<Remedy> {
    let design = job.variant(&job.model, edit).and_then(|job| job.cheapest()).ok()?;
    Some(Remedy { change, set: Map::from_iter(set), cost: design.cost?, recipe: design.recipe })
}

/// The least loosening of a bound that the spec can move, in steps that a person would type.
fn loosened(
    formulations: &[Formulation<'_>],
    limit: &Limit,
    side: Side,
    bound: &Bound,
) -> Option<Remedy> {
    let (job, key) = (formulations[0].setting.job, bound.key.as_ref()?);
    let units = job.display_units();
    let (decimals, farthest): (usize, f64) = match limit.dimension {
        Dimension::Ratio => (2, 10.0),
        Dimension::Percent => (0, 100.0),
        Dimension::Cost => (2, 100.0 * bound.value.max(1e4)),
        Dimension::Share => (if units == Units::Us { 1 } else { 0 }, 1000.0),
        _ if bound.value > 0.0 && bound.value < 10.0 && limit.dimension == Dimension::Content => {
            (2, 3000.0)
        }
        _ => (0, if limit.dimension == Dimension::Count { 100.0 } else { 3000.0 }),
    };
    let step = limit.dimension.size(units) / 10_f64.powi(decimals as i32);
    let member: Member = (limit.name.clone(), side);
    let mut trial = formulations.to_vec();
    let mut clashes_at = |count: f64| {
        rebound(&mut trial, &member, |bound| {
            bound.iter_mut().for_each(|bound| bound.value = count * step)
        });
        is_infeasible(&trial)
    };
    let (mut clashing, mut free) = match side {
        Side::Min => ((bound.value / step).ceil(), 0.0),
        Side::Max => ((bound.value / step).floor(), (farthest / step).floor()),
    };
    if clashes_at(free) {
        return None;
    }
    while (clashing - free).abs() > 1.0 {
        let middle = ((clashing + free) / 2.0).floor();
        *(if clashes_at(middle) { &mut clashing } else { &mut free }) = middle;
    }
    // Whole kilograms may need a little more room than the exact optimum does.
    [0.0, 1.0, 2.0, 4.0].into_iter().find_map(|more| {
        let shown = rounded(
            (free + more * side.outward()).max(0.0) * step / limit.dimension.size(units),
            decimals,
        );
        let text = format!("{shown} {}", limit.dimension.symbol(units));
        let bare = units == job.input_units()
            && job.spec.origin.material_units.is_none_or(|own| own == units);
        let amount: Amount = if bare { shown.into() } else { text.parse().ok()? };
        let words = format!(
            "allow {} {} {}",
            limit.label,
            if side == Side::Min { "down to" } else { "up to" },
            text.trim_end()
        );
        let value = if bare { json!(shown) } else { json!(amount) };
        attempt(job, (words, vec![(key.clone(), value)]), |spec| set_bound(spec, key, amount))
    })
}

fn own_materials(spec: &mut Spec) -> &mut indexmap::IndexMap<String, MaterialSpec> {
    spec.materials.get_or_insert_with(|| sample_plant().clone())
}

fn set_bound(spec: &mut Spec, key: &str, amount: Amount) {
    let Some(((table, name), field)) =
        key.rsplit_once('.').and_then(|(path, field)| Some((path.split_once('.')?, field)))
    else {
        return;
    };
    if table == "limits" {
        let limit = spec.limits.entry(name.to_owned()).or_default();
        *(if field == "min" { &mut limit.min } else { &mut limit.max }) = Some(amount);
    } else if let Some(material) = own_materials(spec).get_mut(name) {
        *match field {
            "min" => &mut material.min,
            "max" => &mut material.max,
            _ => &mut material.least,
        } = Some(amount);
    }
}

/// Typical materials of the kinds that the plant lacks, alone and then together.
fn added_materials(job: &Job, involves: &dyn Fn(&str) -> bool) -> Vec<Remedy> {
    let lacks = |kind: Kind| {
        job.materials.iter().all(|material| material.kind != kind || !job.needs.is_usable(material))
    };
    let cements = || job.materials.iter().filter(|material| material.kind == Kind::Cement);
    // The plant's currency is unknown, so typical prices go by that of its cement.
    let cement_price = 1000.0 * cements().map(|cement| cement.price).fold(0.0, f64::max);
    let typical = |id: &str, relative_price: f64, mut keys: Value| {
        keys["price"] = rounded(relative_price * cement_price, 2).into();
        (format!("typical_{id}"), keys)
    };
    let weak = |material: &crate::concrete::Material| matches!(material.traits, crate::concrete::Traits::Cement { class, .. } if class < 42.5);
    let offers = [
        (
            lacks(Kind::WaterReducer),
            "a superplasticiser",
            typical(
                "superplasticiser",
                10.0,
                json!({ "kind": "water_reducer", "density": 1.08, "co2": 1880, "max_dose": 1.5, "water_reduction": 30 }),
            ),
        ),
        (
            job.needs.needs_entrainer() && lacks(Kind::AirEntrainer),
            "an air entrainer",
            typical(
                "air_entrainer",
                8.0,
                json!({ "kind": "air_entrainer", "density": 1.02, "co2": 530 }),
            ),
        ),
        (
            involves("sulfate_resistance"),
            "a sulfate-resisting cement",
            typical(
                "sr_cement",
                1.15,
                json!({ "kind": "cement", "type": "CEM I 42.5 SR", "density": 3.15, "co2": 860 }),
            ),
        ),
        (
            cements().all(weak),
            "a cement of class 42.5",
            typical(
                "cement",
                1.15,
                json!({ "kind": "cement", "type": "CEM I 42.5", "density": 3.1, "co2": 840 }),
            ),
        ),
        (
            lacks(Kind::Sand),
            "a sand",
            typical("sand", 0.08, json!({ "kind": "sand", "density": 2.65, "co2": 3 })),
        ),
        (
            lacks(Kind::Coarse),
            "a coarse aggregate",
            typical("gravel", 0.13, json!({ "kind": "coarse", "density": 2.65, "co2": 7.5 })),
        ),
    ];
    let offers: Vec<_> = offers.iter().filter(|offer| offer.0).collect();
    let with = |offers: &[&(bool, &str, (String, Value))]| {
        let words =
            format!("add {}", Vec::from_iter(offers.iter().map(|offer| offer.1)).join(" and "));
        let set = offers
            .iter()
            .map(|(.., (id, keys))| (format!("materials.{id}"), keys.clone()))
            .collect();
        attempt(job, (words, set), |spec| {
            let added = offers.iter().filter_map(|(.., (id, keys))| {
                Some((id.clone(), serde_json::from_value(keys.clone()).ok()?))
            });
            own_materials(spec).extend(added);
        })
    };
    let alone: Vec<Remedy> = offers.chunks(1).filter_map(with).collect();
    if alone.is_empty() && offers.len() > 1 { with(&offers).into_iter().collect() } else { alone }
}

/// The highest lower class that has a recipe, even if an exposure's least class rules it out.
fn highest_class(job: &Job) -> Option<StrengthClass> {
    let class = job.needs.class.filter(|_| job.spec.concrete.mean_strength.is_none())?;
    class.lower_classes().into_iter().find(|&lower| {
        let mut trial = job.clone();
        let margin_only = job.variant(&job.model, |spec| {
            (spec.concrete.class, spec.concrete.exposure) = (Some(lower), Vec::new());
            spec.concrete.reinforced = Some(false);
        });
        trial.needs.strengths =
            margin_only.map_or(trial.needs.strengths, |other| other.needs.strengths);
        trial.cheapest().is_ok_and(|design| design.status.is_success())
    })
}

/// A mix at the standard's own target mean, without the margin for the model's error. If even that
/// is out of reach, the strongest mix that is still predicted above the characteristic strength.
fn trial_mix(job: &Job) -> Option<Remedy> {
    let strength =
        job.needs.strengths.first().filter(|strength| strength.standard_mean < strength.mean)?;
    let (size, floor) = (Dimension::Strength.size(job.input_units()), strength.characteristic?);
    let means = (0..).map(|step| strength.standard_mean - f64::from(step));
    means.take_while(|&mean| mean > floor).find_map(|mean| {
        let shown = Dimension::Strength.show(mean, job.display_units());
        let aim = if mean == strength.standard_mean {
            "the standard's own target mean"
        } else {
            "the highest mean in reach"
        };
        let words = format!(
            "cast this trial mix, aimed at {aim} ({shown} on {}s), and calibrate on its results",
            job.model.specimen()
        );
        let mean = (10.0 * mean / size).ceil() / 10.0;
        attempt(job, (words, vec![("concrete.mean_strength".into(), mean.into())]), |spec| {
            spec.concrete.mean_strength = Some(mean.into())
        })
    })
}

/// Several conflicts at once: no single change helps.
fn without_own_limits(job: &Job) -> Option<Remedy> {
    let limits = ("remove the spec's [limits]".to_owned(), vec![("limits".to_owned(), json!({}))]);
    let advice = (
        "drop the advice on placeability and additions".to_owned(),
        vec![("concrete.advice".to_owned(), false.into())],
    );
    let grading =
        ("remove the grading envelope".to_owned(), vec![("grading".to_owned(), json!({}))]);
    attempt(job, limits, |spec| spec.limits.clear())
        .or_else(|| attempt(job, grading, |spec| spec.grading = Default::default()))
        .or_else(|| attempt(job, advice, |spec| spec.concrete.advice = Some(false)))
}
