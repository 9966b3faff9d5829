//! Every limit on a recipe, from the equations, the standard, the spec, our advice and the model.

use super::advice::advice;
use super::form::{Form, Fraction};
use super::limit::{Bound, Limit, LimitKind, Measure};
use super::setting::Setting;
use crate::concrete::{Dose, Kind, Material, Traits};
use crate::spec::Side::{Max, Min};
use crate::spec::{Quantity, Side, UserLimit};
use crate::standards::by_size;
use crate::units::Dimension;

pub const VOLUME: &str = "volume";
pub const WATER_DEMAND: &str = "water_demand";
/// How far a recipe in weighable steps may miss the volume, in litres, and the water demand, in kg.
pub const VOLUME_TOLERANCE: f64 = 2.0;
const WATER_TOLERANCE: f64 = 1.5;
/// A dose in % of the binder may be off by what one step of 0.01 kg is of a lean mix.
const DOSE_TOLERANCE: f64 = 0.005;

/// Litres.
const LEAST_AGGREGATE: f64 = 400.0;

pub fn all(setting: &Setting<'_>) -> Vec<Limit> {
    let mut limits = equations(setting);
    limits.extend(strengths(setting));
    limits.extend(named(setting));
    limits.extend(air(setting));
    limits.extend(share_caps(setting));
    limits.extend(envelope(setting));
    limits.extend((0..setting.job.materials.len()).flat_map(|index| material(setting, index)));
    limits.extend(domain(setting));
    limits.retain(|limit| limit.sides().next().is_some());
    for limit in limits.iter_mut().filter(|limit| limit.is_equality() && limit.tolerance == 0.0) {
        limit.tolerance = weighing_tolerance(setting, limit);
    }
    limits
}

pub fn volume(setting: &Setting<'_>) -> Form {
    setting.form(Material::litres_per_kg).shifted(10.0 * setting.conditions.air)
}

fn equations(setting: &Setting<'_>) -> Vec<Limit> {
    let surplus_water =
        setting.mass_of(Kind::Water).plus(-1.0, &setting.water_demand(|index| index));
    vec![
        Limit::on(VOLUME, "volume with air", Dimension::Share, volume(setting)).equal_to(
            1000.0,
            VOLUME_TOLERANCE,
            "the volume equation",
        ),
        Limit::on(WATER_DEMAND, "water minus its demand", Dimension::Content, surplus_water)
            .equal_to(0.0, WATER_TOLERANCE, "Stern's water indices"),
    ]
}

fn strengths(setting: &Setting<'_>) -> impl Iterator<Item = Limit> {
    setting.job.needs.strengths.iter().map(|strength| {
        let label = format!("mean strength at {} days", strength.age);
        let limit =
            Limit::new(strength.name, label, Dimension::Strength, Measure::Strength(strength.age));
        let bound = Bound::fixed(strength.mean, LimitKind::Rule, strength.source.clone());
        limit.with(Min, Bound { key: strength.key.map(str::to_owned), ..bound })
    })
}

/// The named quantities. The spec replaces advice, but can only tighten a rule.
fn named(setting: &Setting<'_>) -> Vec<Limit> {
    let mut bounds = rules(setting);
    let mut advised = advice(setting);
    for &UserLimit { quantity, bounds: own } in &setting.job.limits {
        for (side, value) in Side::BOTH.into_iter().zip(own) {
            let Some(value) = value else { continue };
            advised.retain(|advice| (advice.0, advice.1) != (quantity, side));
            bounds.push((quantity, side, Bound::from_spec(value, quantity.key(side))));
        }
    }
    bounds.extend(advised.into_iter().map(|(quantity, side, value, source)| {
        let key = Some(quantity.key(side));
        (quantity, side, Bound { value, kind: LimitKind::Advice, source: source.into(), key })
    }));
    let mut limits = Vec::new();
    for quantity in Quantity::all() {
        let mut own = bounds.extract_if(.., |bound| bound.0 == quantity).peekable();
        if own.peek().is_some() {
            let limit = Limit::new(
                quantity.name(),
                quantity.label(),
                quantity.dimension(),
                setting.measure(quantity),
            );
            limits.push(own.fold(limit, |limit, (_, side, bound)| limit.with(side, bound)));
        }
    }
    limits
}

/// What the standard, and the reducers' data, fix of the named quantities.
fn rules(setting: &Setting<'_>) -> Vec<(Quantity, Side, Bound)> {
    let needs = &setting.job.needs;
    let rule = |value: f64, source: &String| Bound::fixed(value, LimitKind::Rule, source.clone());
    let for_size = by_size(&needs.standard.cement_by_size, needs.size).unwrap_or(0.0);
    let mut rules = Vec::new();
    for (_, exposure) in &needs.exposures {
        rules.extend(
            exposure
                .water_cement
                .map(|most| (Quantity::WaterCement, Max, rule(most, &exposure.source))),
        );
        rules.extend(exposure.cement.map(|least| {
            (Quantity::EquivalentCement, Min, rule(least + for_size, &exposure.source))
        }));
        rules.extend(
            exposure
                .cement_alone
                .map(|least| (Quantity::Cement, Min, rule(least, &exposure.source))),
        );
    }
    rules.extend(
        needs
            .standard
            .most_cement
            .as_ref()
            .map(|(most, source)| (Quantity::Cement, Max, rule(*most, source))),
    );

    let reductions =
        setting.job.materials.iter().filter(|material| needs.is_usable(material)).filter_map(
            |material| match material.traits {
                Traits::Reducer { water_reduction, .. } => Some(water_reduction),
                _ => None,
            },
        );
    let most_saving = reductions
        .reduce(f64::max)
        .map(|most| Bound::fixed(most, LimitKind::Equation, "the reducer's water_reduction"));
    rules.extend(most_saving.map(|bound| (Quantity::WaterSaving, Max, bound)));
    rules
}

/// Air is set, not chosen: this fails only where the job needs more than it can have.
fn air(setting: &Setting<'_>) -> Option<Limit> {
    let needs = &setting.job.needs;
    let asked = needs.needs_entrainer().then(|| (needs.air, "concrete.air".to_owned()));
    let (least, source) = needs.least_air.clone().or(asked)?;
    let label = if setting.entrainer.is_some() { "air" } else { "air, without an air entrainer" };
    let limit = Limit::on(
        "air",
        label,
        Dimension::Percent,
        Form::constant(&setting.job.materials, setting.conditions.air),
    );
    Some(limit.with(Min, Bound::fixed(least, LimitKind::Rule, source)))
}

fn share_caps(setting: &Setting<'_>) -> Vec<Limit> {
    let exposures = setting.job.needs.exposures.iter();
    let caps = exposures
        .flat_map(|(name, exposure)| exposure.shares.iter().map(move |cap| (name, exposure, cap)));
    caps.map(|(name, exposure, cap)| {
        let additions = setting.form(|material| match &material.traits {
            Traits::Cement { cement_type, .. } => cement_type.holds.total(&cap.of),
            _ => f64::from(
                material.kind.ingredient().is_some_and(|ingredient| cap.of.contains(&ingredient)),
            ),
        });
        let names = Vec::from_iter(cap.of.iter().map(|addition| addition.name())).join("+");
        let label = format!("{}, of the binder", names.replace('_', " ").replace('+', " + "));
        let limit = Limit::on(
            format!("{name}.{names}"),
            label,
            Dimension::Percent,
            Fraction::percent(additions, setting.binder()),
        );
        limit.with(Max, Bound::fixed(cap.max, LimitKind::Rule, exposure.source.clone()))
    })
    .collect()
}

fn envelope(setting: &Setting<'_>) -> Vec<Limit> {
    let mut limits: Vec<Limit> = Vec::new();
    for (band, source) in &setting.job.needs.envelope {
        let sieve = crate::units::rounded(band.sieve, 3);
        let (name, label) = match band.above {
            Some(above) => (
                format!("grading.{above}-{sieve}"),
                format!("aggregate from {above} to {sieve} mm"),
            ),
            None => (format!("grading.{sieve}"), format!("aggregate passing {sieve} mm")),
        };
        let share = setting.form(|material| {
            material.passing(band.sieve) - band.above.map_or(0.0, |above| material.passing(above))
        });
        let twin =
            limits.iter().position(|limit| limit.name == name).map(|index| limits.remove(index));
        let limit = twin.unwrap_or_else(|| {
            Limit::on(
                name,
                label,
                Dimension::Percent,
                Fraction::percent(share, setting.aggregate()),
            )
        });
        limits.push(limit.between(band.min, band.max, LimitKind::Rule, *source));
    }
    limits
}

/// The limits on one material's amount, dose and least amount.
fn material(setting: &Setting<'_>, index: usize) -> Vec<Limit> {
    let (needs, material) = (&setting.job.needs, &setting.job.materials[index]);
    let name = format!("materials.{}", material.id);
    let from_spec = |value: f64, key: &str| Bound::from_spec(value, format!("{name}.{key}"));
    let mass = || Form::single(&setting.job.materials, index);
    let dose = || {
        let label = format!("dose of {}", material.label());
        Limit::on(
            format!("{name}.dose"),
            label,
            Dimension::Percent,
            Fraction::percent(mass(), setting.binder()),
        )
    };

    let mut amount =
        Limit::on(name.clone(), material.label().to_owned(), Dimension::Content, mass());
    amount.bounds = [
        material.min.filter(|&min| min > 0.0).map(|min| from_spec(min, "min")),
        material.max.map(|max| from_spec(max, "max")),
    ];
    if needs.is_oversize(material) {
        amount.tighten(Max, Bound::fixed(0.0, LimitKind::Rule, "concrete.max_aggregate"));
    }
    let mut more = None;
    match material.traits {
        Traits::Cement { ref cement_type, .. }
            if needs.sulfates && setting.cements.contains(&index) =>
        {
            let unmet = needs
                .exposures
                .iter()
                .find(|(_, exposure)| exposure.sulfate_resistance > cement_type.sulfate_resistance);
            more = unmet.map(|(exposure, _)| {
                let limit = Limit::on(
                    "sulfate_resistance",
                    "cement that does not resist sulfates",
                    Dimension::Content,
                    mass(),
                );
                limit.with(
                    Max,
                    Bound::fixed(0.0, LimitKind::Rule, format!("sulfate attack in {exposure}")),
                )
            });
        }
        Traits::Reducer { max_dose, .. } => {
            more = Some(
                dose()
                    .with(Max, Bound::fixed(max_dose, LimitKind::Rule, format!("{name}.max_dose"))),
            );
        }
        Traits::Dosed(Dose::OfBinder(share))
            if material.kind == Kind::Other || setting.entrainer == Some(index) =>
        {
            more = Some(dose().equal_to(share, DOSE_TOLERANCE, format!("{name}.dose")));
        }
        Traits::Dosed(Dose::Mass(kg)) => {
            amount = amount.between(kg, kg, LimitKind::Rule, format!("{name}.kg"))
        }
        _ => {}
    }
    let least = material.least.filter(|&least| least > 0.0).map(|least| {
        let label = format!("{}, if used", material.label());
        Limit::new(format!("{name}.least"), label, Dimension::Content, Measure::UnlessUnused(index))
            .with(Min, from_spec(least, "least"))
    });
    [Some(amount), more, least].into_iter().flatten().collect()
}

fn domain(setting: &Setting<'_>) -> Vec<Limit> {
    let (job, domain) = (setting.job, &setting.job.model.file().domain);
    let source = if job.model.is_network() { "the model's data" } else { "the formula's range" };
    let mut limits = Vec::new();
    for bounds in &domain.bounds {
        let quantity = &bounds.quantity;
        let (dimension, fraction) = match setting.sum_of(&quantity.of) {
            top if top.is_zero() && bounds.min == 0.0 => continue,
            top if quantity.over.is_empty() => (Dimension::Content, top.into()),
            top => (Dimension::Ratio, Fraction::over(top, setting.sum_of(&quantity.over))),
        };
        let label =
            quantity.name.replace("water_", "water/").replace("_water", "/water").replace('_', " ");
        let mut limit = Limit::on(format!("domain.{}", quantity.name), label, dimension, fraction);
        limit = limit.between(bounds.min, bounds.max, LimitKind::Domain, source);
        let is_share = quantity.of.iter().all(|part| quantity.over.contains(part));
        limit.bounds[0].take_if(|min| min.value == 0.0);
        limit.bounds[1].take_if(|max| is_share && max.value >= 1.0);
        limits.push(limit);
    }
    // A formula sees only the paste, and would call a grout concrete.
    limits.extend((!job.model.is_network()).then(|| {
        let litres = setting.litres(|material| f64::from(material.kind.is_aggregate()));
        Limit::on("domain.aggregate", "aggregate", Dimension::Share, litres)
            .with(Min, Bound::fixed(LEAST_AGGREGATE, LimitKind::Domain, source))
    }));
    let [youngest, oldest] = domain.age;
    let outside =
        job.needs.strengths.iter().find(|strength| !(youngest..=oldest).contains(&strength.age));
    limits.extend(outside.map(|strength| {
        let age = Form::constant(&job.materials, strength.age);
        Limit::on("domain.age", "age", Dimension::Days, age).between(
            youngest,
            oldest,
            LimitKind::Domain,
            source,
        )
    }));
    limits
}

/// How near a recipe in weighable steps can be sure to come to a value that is set exactly.
fn weighing_tolerance(setting: &Setting<'_>, limit: &Limit) -> f64 {
    let Measure::Fraction(fraction) = &limit.measure else { return 0.0 };
    let steps = super::rounding::steps(setting.job);
    let half_step = fraction.top[0]
        .terms
        .iter()
        .zip(steps)
        .map(|(term, step)| term.abs() * step / 2.0)
        .fold(0.0, f64::max);
    match limit.dimension {
        _ if limit.bound(Max).is_some_and(|max| max.value == 0.0) => 0.0,
        Dimension::Ratio if !fraction.bottom.is_empty() => 0.002,
        Dimension::Percent if !fraction.bottom.is_empty() => 0.15,
        _ => half_step,
    }
}
