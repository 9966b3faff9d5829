//! Fills in an answer from a recipe.

use super::answer::{Blend, Design, LimitState, Line, ModelLabel, Strength, Summary, Verdict};
use super::formulation::Formulation;
use super::limit::{Bound, Limit, LimitKind};
use super::limits;
use super::setting::Setting;
use crate::concrete::envelope::SIEVES;
use crate::concrete::{Kind, USUAL_CEMENT_CLASS};
use crate::spec::{Job, Side, StrengthRequirement};
use crate::units::{Dimension, rounded};

/// Above any of these masses of cement, binder and water, a mix is rich.
const RICH: [(&str, f64); 3] = [("cement", 450.0), ("binder", 480.0), ("water", 200.0)];

/// An answer with no recipe in it yet.
pub fn empty(job: &Job, status: Verdict) -> Design {
    let (needs, file) = (&job.needs, job.model.file());
    let strength = |requirement: &StrengthRequirement| Strength {
        characteristic: requirement.characteristic,
        required: requirement.mean,
        predicted: None,
        interval: None,
        specimen: job.model.specimen(),
        age: requirement.age,
    };
    let exposure_notes = needs
        .exposures
        .iter()
        .filter_map(|(name, exposure)| Some(format!("{name} {}.", exposure.note.as_ref()?)));
    let unlisted = Some(job.spec.origin.unlisted.join(", ")).filter(|ids| !ids.is_empty());
    let unlisted = unlisted
        .map(|ids| format!("The price list has no price for {ids}, so the spec's own is used."));
    Design {
        format: "mixwright-design/1",
        engine: env!("CARGO_PKG_VERSION"),
        id: job.spec.id.clone(),
        name: job.spec.name.clone(),
        currency: job.spec.currency.clone(),
        status,
        model: ModelLabel {
            name: file.name.clone(),
            hash: job.model.hash().to_owned(),
            data: file.provenance.data.clone(),
            calibration: file
                .calibration
                .as_ref()
                .map(|each| format!("{} ({} results)", each.data, each.results)),
            rmse: file.error.as_ref().and_then(|error| error.rmse_28),
        },
        job: Summary {
            class: needs.class,
            raised_from: job.spec.concrete.class.filter(|&asked| needs.class != Some(asked)),
            standard: needs.standard.name.clone(),
            exposure: needs.exposures.iter().map(|(name, _)| name.clone()).collect(),
            consistency: needs.consistency,
            slump: needs.slump,
            aggregate_size: needs.size,
            objective: job.goal(),
            carbon_price: job.spec.objective.carbon_price.filter(|&price| price > 0.0),
            sample_prices: job.spec.origin.sample_prices,
            units: job.display_units(),
        },
        recipe: Vec::new(),
        cost: None,
        co2: None,
        air: needs.air,
        yield_litres: None,
        water_cement: None,
        strength: strength(&needs.strengths[0]),
        second_strength: needs.strengths.get(1).map(strength),
        proof: None,
        limits: Vec::new(),
        conflict: Vec::new(),
        remedies: Vec::new(),
        highest_class: None,
        saving: None,
        cheapest: None,
        batch: Vec::new(),
        ticket: None,
        grading: None,
        reasons: None,
        warnings: file
            .provenance
            .warning
            .iter()
            .cloned()
            .chain(price_warnings(job))
            .chain(unlisted)
            .collect(),
        notes: needs
            .notes
            .iter()
            .cloned()
            .chain(exposure_notes)
            .chain(job.model.specimen_note().map(str::to_owned))
            .collect(),
    }
}

/// An answer for the recipe `kg`. Limits that `optimum` sits on are marked as binding.
pub fn recipe(
    formulation: &Formulation<'_>,
    status: Verdict,
    kg: &[f64],
    optimum: Option<&[f64]>,
) -> Design {
    let setting = &formulation.setting;
    let job = setting.job;
    let mut design = empty(job, status);
    design.recipe = lines(setting, kg);
    design.cost = Some(rounded(design.recipe.iter().map(|line| line.cost).sum(), 9));
    design.co2 =
        design.recipe.iter().map(|line| line.co2).sum::<Option<f64>>().map(|co2| rounded(co2, 9));
    design.air = setting.conditions.air;
    design.yield_litres = Some(limits::volume(setting).value(kg));
    design.water_cement = Some(setting.water_cement().value(kg));
    for strength in
        [Some(&mut design.strength), design.second_strength.as_mut()].into_iter().flatten()
    {
        predict(setting, kg, strength);
    }
    let state = |limit: &Limit| {
        let binding =
            optimum.and_then(|optimum| binding_side(limit, formulation.value(limit, optimum)));
        limit_state(limit, Some(formulation.value(limit, kg)), binding)
    };
    design.limits = formulation.limits.iter().map(state).collect();
    design.grading = blend(setting, kg);
    design.notes.extend(
        job.assumptions.iter().filter(|(index, _)| kg[*index] > 0.0).map(|(_, note)| note.clone()),
    );
    design.notes.extend(overruled_limits(formulation));
    design.notes.extend(model_notes(setting, kg));
    design.warnings.extend(richness(setting, kg));
    design
}

pub fn predict(setting: &Setting<'_>, kg: &[f64], strength: &mut Strength) {
    let predicted = setting.strength(kg, strength.age);
    strength.predicted = Some(predicted);
    strength.interval = setting.job.model.interval(predicted, strength.age);
}

pub fn binding_side(limit: &Limit, value: f64) -> Option<Side> {
    let near = |(_, bound): &(Side, &Bound)| {
        (value - bound.value).abs() <= 2e-4 * bound.value.abs() + 1e-6
    };
    limit.sides().find(near).map(|(side, _)| side)
}

pub fn limit_state(limit: &Limit, value: Option<f64>, binding: Option<Side>) -> LimitState {
    let broken = value.and_then(|value| limit.broken_side(value));
    let distance = |bound: &Bound| (bound.value - value.unwrap_or(bound.value)).abs();
    let nearest =
        limit.sides().map(|(_, bound)| bound).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let telling = broken.or(binding).and_then(|side| limit.bound(side)).or(nearest);
    LimitState {
        name: limit.name.to_string(),
        label: limit.label.to_string(),
        kind: telling.map_or(LimitKind::Rule, |bound| bound.kind),
        source: telling.map(|bound| bound.source.to_string()).unwrap_or_default(),
        unit: limit.dimension,
        value,
        min: limit.bound(Side::Min).map(|bound| bound.value),
        max: limit.bound(Side::Max).map(|bound| bound.value),
        met: value.is_some() && broken.is_none(),
        binding: binding.is_some(),
        price: None,
        kink: false,
    }
}

fn lines(setting: &Setting<'_>, kg: &[f64]) -> Vec<Line> {
    let materials = setting.job.materials.iter().zip(kg).zip(&setting.water_indices);
    let used = materials.filter(|((_, kg), _)| **kg > 0.0);
    used.map(|((material, &kg), &water_demand)| Line {
        id: material.id.clone(),
        kind: material.kind,
        name: material.label().to_owned(),
        code: material.code.clone(),
        kg,
        litres: kg * material.litres_per_kg(),
        cost: rounded(kg * material.price, 9),
        co2: material.co2.map(|co2| rounded(kg * co2, 9)),
        water_demand,
        quantity: rounded(kg / material.stock_unit.0, 12),
        unit: material.stock_unit.1.clone(),
    })
    .collect()
}

fn blend(setting: &Setting<'_>, kg: &[f64]) -> Option<Blend> {
    let needs = &setting.job.needs;
    if setting.aggregate().value(kg) <= 0.0 {
        return None;
    }
    let passing = |sieve: f64| setting.passing(sieve).value(kg);
    let envelope: Vec<[f64; 3]> = needs
        .envelope
        .iter()
        .filter(|(band, _)| band.above.is_none())
        .map(|(band, _)| [band.sieve, band.min, band.max])
        .collect();
    let mut sieves: Vec<f64> = SIEVES
        .into_iter()
        .filter(|&sieve| sieve < 1.9 * needs.size)
        .chain(envelope.iter().map(|band| band[0]))
        .collect();
    sieves.sort_by(f64::total_cmp);
    sieves.dedup();
    Some(Blend {
        passing: sieves.into_iter().map(|sieve| [sieve, passing(sieve)]).collect(),
        envelope,
        sand_point: passing(2.0),
        fineness_modulus: setting.fineness_modulus().value(kg),
        coarseness_factor: 100.0 * (100.0 - passing(9.5)) / (100.0 - passing(2.36)).max(1e-9),
        workability_factor: passing(2.36) + 2.5 * (setting.binder().value(kg) - 335.0) / 56.0,
    })
}

/// The spec's limits that are looser than a rule, and so do nothing.
fn overruled_limits(formulation: &Formulation<'_>) -> Vec<String> {
    let job = formulation.setting.job;
    let mut notes = Vec::new();
    for own in &job.limits {
        let Some(limit) = formulation.limits.iter().find(|limit| limit.name == own.quantity.name())
        else {
            continue;
        };
        for (side, bound) in limit.sides().filter(|(_, bound)| bound.key.is_none()) {
            if own.bounds[side as usize].is_some_and(|asked| asked != bound.value) {
                let value = limit.dimension.show(bound.value, job.display_units());
                notes.push(format!(
                    "{} cannot loosen the {value} of {}.",
                    own.quantity.key(side),
                    bound.source
                ));
            }
        }
    }
    notes
}

/// What the model's data does not know of this recipe.
fn model_notes(setting: &Setting<'_>, kg: &[f64]) -> Vec<String> {
    let model = &setting.job.model;
    let mut notes = Vec::new();
    for (material, _) in setting.job.materials.iter().zip(kg).filter(|(_, kg)| **kg > 0.0) {
        if material.kind.is_binder()
            && material.kind.ingredient().is_some_and(|ingredient| !model.knows(ingredient))
        {
            notes.push(format!(
                "The model's data has no {}, so {} earns no strength.",
                material.kind.name().replace('_', " "),
                material.id
            ));
        }
    }
    for age in setting
        .job
        .needs
        .strengths
        .iter()
        .map(|strength| strength.age)
        .filter(|&age| setting.slowness(age) < 1.0)
    {
        notes.push(format!("Blended cement hardens slowly, so the strength at {age} days is taken as {:.0} % of the model's. Test it before you strike or lift.", 100.0 * setting.slowness(age)));
    }
    if setting.job.water_factor != 1.0 {
        notes.push(format!(
            "The model's measured slumps put the water demand at {:.0} % of the tables'.",
            100.0 * setting.job.water_factor
        ));
    }
    let (class, known) = (setting.conditions.cement_class, model.file().cement_class);
    if model.is_network() && class != known {
        notes.push(match class < known {
            true => format!("The prediction is scaled down for cement of class {class}, as the model's data is of {known}."),
            false => format!("Cement of class {class} earns no more strength than {known} until the model is calibrated to it."),
        });
    }
    notes
}

fn richness(setting: &Setting<'_>, kg: &[f64]) -> Option<String> {
    let masses = [setting.mass_of(Kind::Cement), setting.binder(), setting.mass_of(Kind::Water)]
        .map(|form| form.value(kg));
    let show = |mass: f64| Dimension::Content.show(mass, setting.job.display_units());
    let excesses = RICH.iter().zip(masses).filter(|((_, most), mass)| mass > most);
    let excesses: Vec<String> =
        excesses.map(|((name, _), mass)| format!("{} of {name}", show(mass))).collect();
    let lacks = |kind: Kind| setting.job.materials.iter().all(|material| material.kind != kind);
    let helps = [
        (lacks(Kind::WaterReducer), "a water reducer"),
        (setting.conditions.cement_class < USUAL_CEMENT_CLASS, "a stronger cement"),
        (setting.job.needs.size < 22.0, "larger aggregate"),
        (setting.job.needs.consistency.wetness() > 2, "a stiffer consistency"),
        (
            setting.job.model.file().calibration.is_none(),
            "calibrating the model to your own results",
        ),
    ];
    let helps: Vec<&str> = helps.into_iter().filter(|help| help.0).map(|help| help.1).collect();
    let advice = if helps.is_empty() {
        String::new()
    } else {
        format!(" What would help: {}.", helps.join(", "))
    };
    (!excesses.is_empty()).then(|| {
        format!("This mix is rich ({}), so expect heat and shrinkage.{advice}", excesses.join(", "))
    })
}

/// A cement or admixture that is cheaper than sand was most likely priced by the kilogram.
fn price_warnings(job: &Job) -> impl Iterator<Item = String> {
    let aggregates = job.materials.iter().filter(|material| material.kind.is_aggregate());
    let cheapest = aggregates.map(|material| material.price).fold(f64::INFINITY, f64::min);
    let chemicals = job.materials.iter().filter(|material| {
        matches!(material.kind, Kind::Cement | Kind::WaterReducer | Kind::AirEntrainer)
    });
    let suspect =
        chemicals.filter(move |material| material.price > 0.0 && material.price < cheapest);
    suspect.map(|material| {
        format!(
            "{} is cheaper than aggregate. If its price is for a kilogram, add per = \"kg\".",
            material.id
        )
    })
}
