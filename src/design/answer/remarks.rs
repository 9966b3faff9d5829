//! An answer's warnings, which must be heeded, and its notes, which say what was assumed.

use crate::concrete::maturity::ETTRINGITE;
use crate::concrete::{Kind, Material};
use crate::design::limits::{Candidate, LimitId, LimitKind};
use crate::design::search::Formulation;
use crate::spec::{Job, Quantity, Side};
use crate::units::{Dimension, sieve_name};

/// Above any of these masses of cement, binder and water, a mix is rich.
const RICH: [(&str, f64); 3] = [("cement", 450.0), ("binder", 480.0), ("water", 200.0)];
/// A blend that can come no nearer to its target than about this is worth a warning.
const POOR_BLEND: f64 = 1.5;
/// % of the binder.
const USUAL_CHLORIDE: f64 = 0.4;

pub fn warnings_on_job(job: &Job) -> Vec<String> {
    let unlisted = Some(job.plant.unlisted.join(", ")).filter(|ids| !ids.is_empty());
    let unlisted = unlisted
        .map(|ids| format!("The price list has no price for {ids}, so the spec's own is used."));
    let of_model = job.model.file().provenance.warning.clone();
    let curing = job.needs.strength.second.and_then(|second| second.temperature);
    let too_hot = curing.filter(|&celsius| celsius > ETTRINGITE).map(|_| {
        let most = job.show(Dimension::Temperature, ETTRINGITE);
        format!("Curing above {most} risks delayed ettringite, which cracks concrete that later gets wet.")
    });
    let unverified = job.needs.exposures.iter().filter(|(_, exposure)| exposure.unverified);
    let unverified = Some(Vec::from_iter(unverified.map(|(name, _)| name.as_str())).join(" and "))
        .filter(|names| !names.is_empty());
    let unverified = unverified.map(|names| format!("The limits of {names} have no verified source. Check them against your copy of the standard."));
    let of_materials = job
        .materials()
        .iter()
        .filter(|each| !each.is_removed())
        .filter_map(|each| each.caution.clone());
    of_model
        .into_iter()
        .chain(unverified)
        .chain(of_materials)
        .chain(too_hot)
        .chain(price_warnings(job))
        .chain(unlisted)
        .collect()
}

pub fn notes_on_job(candidate: &Candidate<'_>, has_recipe: bool) -> Vec<String> {
    let (job, needs) = (candidate.job, &candidate.job.needs);
    let raised = candidate.raised().zip(candidate.class());
    let raised = raised.map(|((asked, name), class)| {
        format!("Exposure {name} raises the class from {asked} to {class}.")
    });
    let combinations = candidate
        .routes()
        .filter(|_| has_recipe)
        .filter(|(_, route)| !route.combination.is_empty());
    let combinations = combinations.map(|(exposure, route)| {
        format!("It meets {} by the limits for {}.", needs.exposures[exposure].0, route.combination)
    });
    let of_exposures = needs
        .exposures
        .iter()
        .filter_map(|(name, exposure)| Some(format!("{name} {}.", exposure.note.as_ref()?)));
    let has_caps = needs.exposures.iter().any(|(_, exposure)| !exposure.shares.is_empty());
    let in_stock = job.materials().iter().filter(|each| has_caps && !each.is_removed());
    let of_blends = in_stock.filter_map(|each| {
        let (id, most) = (&each.id, 100.0 * each.cement_type()?.unstated_share()?);
        Some(format!(
            "The type of {id} states no share, so the limits on additions count the {most:.0} % that it may hold. State it, as in `Type IP(20)`."
        ))
    });
    let works = job.works().filter(|_| needs.works.is_none());
    let works = works
        .map(|name| format!("The job names no works, so it is designed for the weakest, {name}."));
    raised
        .into_iter()
        .chain(combinations)
        .chain(of_blends)
        .chain(works)
        .chain(of_exposures)
        .chain(job.model.specimen_note().map(str::to_owned))
        .collect()
}

pub fn notes_on_recipe(formulation: &Formulation<'_>, kg: &[f64]) -> Vec<String> {
    let candidate = &formulation.candidate;
    let assumptions = candidate.job.plant.assumptions.iter().filter(|(index, _)| kg[*index] > 0.0);
    let mut notes = Vec::from_iter(assumptions.map(|(_, note)| note.clone()));
    notes.extend(overruled_limits(formulation));
    notes.extend(raised_cement(formulation));
    let job = candidate.job;
    let states_chloride =
        job.materials().iter().zip(kg).any(|(each, &kg)| kg > 0.0 && each.chloride.is_some());
    // Ordinary materials meet the usual limit with room to spare, so only a stricter one is worth a word.
    let strictest = job
        .needs
        .chloride_limits()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|limit| limit.0 < USUAL_CHLORIDE && !states_chloride);
    notes.extend(strictest.map(|(most, source)| format!("Chloride is limited to {most:.2} % of the binder ({source}). Give the materials' `chloride` to have it checked.")));
    for target in candidate
        .strengths
        .iter()
        .map(|each| each.target)
        .filter(|each| each.equivalent_age != each.age)
    {
        let [age, worth] = [target.age, target.equivalent_age].map(crate::units::age_text);
        notes.push(format!("At the stated temperature, {age} count as {worth} at 20 °C: the least that any usual binder gains. Confirm it on specimens cured with the concrete."));
    }
    for note in candidate.strengths.iter().flat_map(|strength| strength.response.notes(kg)) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

/// What a standard adds for small aggregate may have another source than its table.
fn raised_cement(formulation: &Formulation<'_>) -> Option<String> {
    let job = formulation.candidate.job;
    let (_, source) = job.needs.standard.cement_by_size_up_to.as_ref()?;
    let limit = formulation
        .limits
        .iter()
        .find(|limit| limit.id == LimitId::Named(Quantity::EquivalentCement))?;
    let least = limit.bound(Side::Min).filter(|least| least.source.text(job) == *source)?;
    Some(format!(
        "The least cement is raised to {} by {source}.",
        job.show(Dimension::Content, least.value)
    ))
}

/// The spec's limits that are looser than a rule, and so do nothing.
fn overruled_limits(formulation: &Formulation<'_>) -> Vec<String> {
    let job = formulation.candidate.job;
    let mut notes = Vec::new();
    for own in &job.needs.limits {
        let limits =
            formulation.limits.iter().filter(|limit| limit.id == LimitId::Named(own.quantity));
        for (side, bound) in
            limits.flat_map(|limit| limit.sides()).filter(|(_, bound)| bound.key.is_none())
        {
            if own.bounds[side as usize].is_some_and(|asked| asked != bound.value) {
                let (key, value) =
                    (own.quantity.key(side), job.show(own.quantity.dimension(), bound.value));
                notes.push(format!(
                    "{key} cannot loosen the {value} of {}.",
                    bound.source.text(job)
                ));
            }
        }
    }
    notes
}

/// A limit on chloride or alkali cannot see what a material does not state.
pub fn unknown_contents(formulation: &Formulation<'_>, kg: &[f64]) -> Vec<String> {
    let materials = formulation.candidate.job.materials();
    let warning = |quantity: Quantity| {
        formulation.limits.iter().find(|limit| limit.id == LimitId::Named(quantity))?;
        let used =
            materials.iter().zip(kg).filter(|(each, kg)| **kg > 0.0 && leaves_out(quantity, each));
        let ids = Vec::from_iter(used.map(|(each, _)| each.id.as_str())).join(", ");
        (!ids.is_empty()).then(|| {
            format!(
                "The sum of {} leaves out {ids}, for which the spec gives none.",
                quantity.name()
            )
        })
    };
    [Quantity::Chloride, Quantity::Alkali].into_iter().filter_map(warning).collect()
}

/// Whether a material may hold chloride, or else alkali, that it does not state. Drinking water
/// brings next to none of either, and the limits on alkali do not count the aggregate's.
pub fn leaves_out(quantity: Quantity, material: &Material) -> bool {
    match quantity {
        Quantity::Chloride => material.chloride.is_none() && material.kind != Kind::Water,
        _ => {
            material.alkali.is_none() && (material.kind.is_binder() || material.kind.is_admixture())
        }
    }
}

/// Castability comes before cost, so a stock that cannot be graded well is held near its best blend.
pub fn poor_blend(formulation: &Formulation<'_>) -> Option<String> {
    let limit =
        formulation.limits.iter().find(|limit| limit.id == LimitId::Named(Quantity::Blend))?;
    limit
        .bound(Side::Max)
        .filter(|most| most.kind == LimitKind::Advice && most.value >= POOR_BLEND)?;
    let candidate = &formulation.candidate;
    let (job, size) = (candidate.job, candidate.size());
    let middle = |each: &Material| each.passing(size / 2.0) - each.passing(size / 4.0);
    let has_middle =
        job.materials().iter().any(|each| job.needs.is_usable(each) && middle(each) > 0.25);
    let [from, to] = [4.0, 2.0].map(|part| sieve_name(size / part, job.labels.display_units));
    let cause = match has_middle {
        true => "The aggregates and their limits allow no well-graded blend".to_owned(),
        false => format!("The stock has little between {from} and {to}, so the blend has a gap"),
    };
    Some(format!(
        "{cause}. The recipe is held near the best that they can make, and may segregate or be hard to pump. With a better stock it may cost more, since the blend must then be good."
    ))
}

pub fn doubtful_dose(candidate: &Candidate<'_>) -> Option<String> {
    let (measured, id) =
        (candidate.measured_dose()?.err()?, &candidate.job.materials()[candidate.entrainer?].id);
    Some(format!(
        "The measured batches would need {measured} % of {id} for this air, too far from its `dose` to be used. Check that and the table's units, and test the air."
    ))
}

pub fn richness(candidate: &Candidate<'_>, kg: &[f64]) -> Option<String> {
    let job = candidate.job;
    let masses = [candidate.mass_of(Kind::Cement), candidate.binder(), candidate.mixing_water()]
        .map(|mass| mass.value(kg));
    let excesses = RICH.iter().zip(masses).filter(|((_, most), mass)| mass > most);
    let excesses = Vec::from_iter(
        excesses
            .map(|((name, _), mass)| format!("{} of {name}", job.show(Dimension::Content, mass))),
    );
    let helps = [
        (job.plant.of_kind(Kind::WaterReducer).next().is_none(), "a water reducer"),
        (
            candidate.cements.iter().any(|&index| job.materials()[index].is_weak_cement()),
            "a stronger cement",
        ),
        (candidate.size() < 22.0, "larger aggregate"),
        (job.needs.consistency.wetness() > 2, "a stiffer consistency"),
        (!job.model.is_calibrated(), "calibrating the model to your own results"),
    ];
    let helps: Vec<&str> = helps.into_iter().filter(|help| help.0).map(|help| help.1).collect();
    let advice = if helps.is_empty() {
        String::new()
    } else {
        format!(" What would help: {}.", helps.join(", "))
    };
    // A high strength or self-compaction is rich by nature, and whoever orders it knows.
    let is_expected = job.needs.is_high_strength() || job.needs.consistency.is_self_compacting();
    (!excesses.is_empty() && !is_expected).then(|| {
        format!("This mix is rich ({}), so expect heat and shrinkage.{advice}", excesses.join(", "))
    })
}

/// A cement or admixture that is cheaper than sand was most likely priced by the kilogram.
fn price_warnings(job: &Job) -> impl Iterator<Item = String> {
    let aggregates = job.materials().iter().filter(|material| material.kind.is_aggregate());
    let cheapest = aggregates.map(|material| material.price).fold(f64::INFINITY, f64::min);
    let chemicals = job.materials().iter().filter(|material| {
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
