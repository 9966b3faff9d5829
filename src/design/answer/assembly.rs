//! The parts of an answer that follow from a job and a recipe.

use statrs::distribution::{ContinuousCDF, Normal};

use super::parts::{Blend, Carbon, FreshConcrete, Line, ModelLabel, Slump, Strength, Summary};
use super::{Design, Verdict, remarks};
use crate::concrete::Coating;
use crate::concrete::Rating;
use crate::concrete::envelope::{ASTM_SIEVES, SIEVES};
use crate::design::limits::{Candidate, StrengthCondition};
use crate::design::search::Formulation;
use crate::model::response::OwnResults;
use crate::units::{Units, rounded};

/// The error on fewer results than this is mostly luck.
const FEWEST_FOR_AN_ERROR: usize = 6;

pub fn without_recipe(candidate: &Candidate<'_>, status: Verdict) -> Design {
    Design { air: candidate.job.target_air(candidate.size()), ..of_job(candidate, status, None) }
}

/// All but its limits.
pub fn with_recipe(formulation: &Formulation<'_>, status: Verdict, kg: &[f64]) -> Design {
    let candidate = &formulation.candidate;
    let recipe = lines(candidate, kg);
    let mut design = Design {
        cost: Some(rounded(recipe.iter().map(|line| line.cost).sum(), 9)),
        co2: recipe.iter().map(|line| line.co2).sum::<Option<f64>>().map(|co2| rounded(co2, 9)),
        yield_litres: Some(candidate.volume().value(kg)),
        water_cement: Some(candidate.water_cement().value(kg)),
        grading: blend(candidate, kg),
        fresh: Some(FreshConcrete {
            slump: candidate.slump(kg).map(|(predicted, interval)| Slump {
                predicted: predicted.round(),
                interval: interval.map(f64::round),
            }),
            temperature: candidate.placing.temperature,
            haul: candidate.placing.haul,
        }),
        recipe,
        ..of_job(candidate, status, Some(kg))
    };
    design.carbon = design.co2.map(|co2| carbon(candidate, kg, co2));
    design.notes.extend(remarks::notes_on_recipe(formulation, kg));
    design.warnings.extend(remarks::richness(candidate, kg));
    design.warnings.extend(remarks::poor_blend(formulation));
    design.warnings.extend(remarks::doubtful_dose(candidate));
    design.warnings.extend(remarks::unknown_contents(formulation, kg));
    design
}

fn of_job(candidate: &Candidate<'_>, status: Verdict, kg: Option<&[f64]>) -> Design {
    let job = candidate.job;
    let (needs, file) = (&job.needs, job.model.file());
    let mut strengths =
        candidate.strengths.iter().map(|each| predicted_strength(candidate, each, kg));
    Design {
        format: "mixwright-design/1",
        engine: env!("CARGO_PKG_VERSION"),
        id: job.labels.id.clone(),
        name: job.labels.name.clone(),
        currency: job.plant.currency.clone(),
        status,
        model: ModelLabel {
            name: job.model.name().to_owned(),
            hash: job.model.hash().to_owned(),
            data: file.provenance.data.clone(),
            calibration: file
                .calibration
                .as_ref()
                .map(|each| format!("{} ({} results)", each.data, each.results)),
            rmse: file.error.as_ref().and_then(|error| error.rmse_28).filter(|_| {
                file.calibration.as_ref().is_none_or(|own| own.results >= FEWEST_FOR_AN_ERROR)
            }),
        },
        job: Summary {
            class: candidate.class(),
            raised_from: candidate.raised().map(|raised| raised.0),
            cover: needs.cover,
            standard: needs.standard.name.clone(),
            exposure: needs.exposures.iter().map(|(name, _)| name.clone()).collect(),
            consistency: needs.consistency,
            slump: needs.slump,
            aggregate_size: candidate.size(),
            assurance: needs.strength.assurance,
            works: job.works().map(str::to_owned),
            uses: needs.uses.clone(),
            specimen: job.display_specimen(),
            objective: job.objective.goal(),
            carbon_price: job.objective.carbon_price(),
            sample_prices: job.plant.is_sample,
            units: job.labels.display_units,
        },
        recipe: Vec::new(),
        cost: None,
        co2: None,
        carbon: None,
        air: candidate.conditions.air,
        yield_litres: None,
        water_cement: None,
        strength: strengths.next().expect("a job has a class or a mean strength"),
        second_strength: strengths.next(),
        trial: None,
        proof: None,
        limits: Vec::new(),
        conflict: Vec::new(),
        conflict_is_irreducible: None,
        remedies: Vec::new(),
        highest_class: None,
        saving: None,
        cheapest: None,
        adjustment: None,
        revised: None,
        paperwork: None,
        producer: job.spec().submittal.producer.clone(),
        has_details: job.spec().details,
        batch: Vec::new(),
        ticket: None,
        grading: None,
        fresh: None,
        reasons: None,
        warnings: remarks::warnings_on_job(job),
        notes: remarks::notes_on_job(candidate, kg.is_some()),
    }
}

pub fn predicted_strength(
    candidate: &Candidate<'_>,
    condition: &StrengthCondition,
    kg: Option<&[f64]>,
) -> Strength {
    let required = condition.required_mean(kg);
    Strength {
        // A mean that is set outright makes the class safe only if it is high enough.
        characteristic: condition
            .characteristic
            .filter(|_| condition.assuring_mean(kg) <= Some(required)),
        required,
        by_standard: Some(condition.target.mean).filter(|_| !condition.target.is_outright),
        predicted: kg.map(|kg| condition.mean(kg)),
        interval: kg.and_then(|kg| condition.response.interval(kg)),
        chance: kg
            .zip(condition.characteristic)
            .and_then(|(kg, class)| condition.response.chance(kg, class, condition.target.std_dev)),
        own_results: None,
        specimen: candidate.job.model.specimen(),
        age: condition.target.age,
    }
}

/// A strength as a recipe's own results show it.
pub fn measured_strength(predicted: Strength, own: OwnResults, required: f64) -> Strength {
    let scatter = own.std_dev.and_then(|std_dev| Normal::new(own.mean, std_dev).ok());
    Strength {
        required,
        predicted: Some(own.mean),
        interval: scatter.map(|scatter| [0.05, 0.95].map(|share| scatter.inverse_cdf(share))),
        chance: scatter
            .zip(predicted.characteristic)
            .map(|(scatter, class)| 100.0 * scatter.sf(class)),
        own_results: Some(own.count),
        ..predicted
    }
}

/// How `kg` stands against each limit. Those that `optimum` sits on are marked as binding.
pub fn lines(candidate: &Candidate<'_>, kg: &[f64]) -> Vec<Line> {
    let indices =
        candidate.water.indices_at(&Vec::from_iter(candidate.unknowns()), &candidate.point(kg));
    let used =
        candidate.job.materials().iter().zip(kg).enumerate().filter(|(_, (_, kg))| **kg > 0.0);
    used.map(|(index, (material, &kg))| Line {
        id: material.id.clone(),
        kind: material.kind,
        name: material.label().to_owned(),
        code: material.code.clone(),
        kg,
        litres: kg * material.litres_per_kg(),
        cost: rounded(kg * material.price, 9),
        co2: material.co2.map(|co2| rounded(kg * co2, 9)),
        water_demand: indices
            .iter()
            .find(|(own, _)| *own == index)
            .map_or(0.0, |(_, litres)| *litres),
        quantity: rounded(kg / material.stock_unit.kg, 12),
        unit: material.stock_unit.name.clone(),
        is_unit_stated: material.stock_unit.is_stated,
    })
    .collect()
}

fn carbon(candidate: &Candidate<'_>, kg: &[f64], of_materials: f64) -> Carbon {
    let job = candidate.job;
    let used = || job.materials().iter().zip(kg).filter(|(_, kg)| **kg > 0.0);
    let transport = used()
        .filter_map(|(each, kg)| Some(each.co2_of_transport? * kg))
        .reduce(|sum, more| sum + more);
    let total = job.plant.works_co2.map(|works| rounded(of_materials + works, 6));
    let class = candidate.class().map(|class| class.on(crate::concrete::Specimen::Cylinder));
    Carbon {
        materials: rounded(of_materials - transport.unwrap_or(0.0), 6),
        transport: transport.map(|kg| rounded(kg, 6)),
        works: job.plant.works_co2,
        total,
        gcca: total.zip(class).and_then(|(total, class)| Rating::of(total, class)),
    }
}

fn blend(candidate: &Candidate<'_>, kg: &[f64]) -> Option<Blend> {
    let needs = &candidate.job.needs;
    if candidate.aggregate().value(kg) <= 0.0 {
        return None;
    }
    let passing = |sieve: f64| candidate.passing(sieve).value(kg);
    let bands = needs.envelope.bands(candidate.size()).unwrap_or_default();
    let cumulative = bands.iter().filter(|(band, _)| band.above.is_none());
    let envelope = Vec::from_iter(cumulative.map(|(band, _)| [band.sieve, band.min, band.max]));
    let usual =
        if candidate.job.labels.display_units == Units::Us { &ASTM_SIEVES[..] } else { &SIEVES };
    let mut sieves: Vec<f64> = usual
        .iter()
        .copied()
        .filter(|&sieve| sieve < 1.9 * candidate.size())
        .chain(envelope.iter().map(|band| band[0]))
        .collect();
    sieves.sort_by(f64::total_cmp);
    sieves.dedup();
    Some(Blend {
        passing: sieves.into_iter().map(|sieve| [sieve, passing(sieve)]).collect(),
        envelope,
        sand_point: passing(2.0),
        distance: candidate
            .has_blend_advice()
            .then(|| rounded(candidate.blend_distance().value(kg), 2)),
        coating: Coating::of(
            candidate.job.materials().iter().zip(kg.iter().copied()),
            candidate.conditions.air,
        ),
        fineness_modulus: candidate.fineness_modulus().value(kg),
        coarseness_factor: 100.0 * (100.0 - passing(9.5)) / (100.0 - passing(2.36)).max(1e-9),
        workability_factor: passing(2.36) + 2.5 * (candidate.binder().value(kg) - 335.0) / 56.0,
    })
}
