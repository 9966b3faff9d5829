//! EN 206's families: related mixes whose results are judged together.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::conformity::{Criterion, CriterionVerdict, Requirement};
use super::series::{Sampled, Series};
use super::statistics::Statistics;
use crate::concrete::{Ingredient, StrengthClass, air};

/// Mixes whose results are transposed to one of them, the reference, and judged together.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Family {
    /// Its name in the table, or else its cement and additions.
    pub name: String,
    /// Whether the table names it. Only then does it decide whether its members conform.
    pub declared: bool,
    /// The code of the member with the most results.
    pub reference: String,
    /// That member's class.
    pub class: StrengthClass,
    /// The codes of its members.
    pub members: Vec<String>,
    /// The mixes whose own mean is too low for it, and which are judged alone.
    pub removed: Vec<String>,
    /// Of the transposed results.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// Whether their means meet the reference's class.
    pub conforms: bool,
    /// Whether they fail only if the table begins with initial production.
    pub is_stage_open: bool,
    /// Each criterion of the mean.
    pub verdicts: Vec<CriterionVerdict>,
    /// Each mix's index and its verdict of membership.
    #[serde(skip)]
    pub(super) memberships: Vec<(usize, Option<CriterionVerdict>)>,
}

/// A family's name, and whether it is declared.
fn family_of(series: &Series<'_>) -> Option<(String, bool)> {
    if let Some(name) = &series.latest.family {
        return Some((name.to_string(), true));
    }
    // Additions and entrained air each call for a family of their own.
    let additions = Ingredient::BINDERS
        .into_iter()
        .skip(1)
        .filter(|&of| series.recipe.is_some_and(|recipe| recipe.mix[of] > 0.0));
    let has_air = series.latest.fresh.air.is_some_and(|measured| air::entrained(measured) > 0.0);
    let parts = additions.map(|addition| addition.name()).chain(has_air.then_some("air"));
    Some((
        Vec::from_iter([series.latest.cement.as_deref()?].into_iter().chain(parts)).join(" + "),
        false,
    ))
}

pub fn judge(series: &[Series<'_>], requirements: &[Option<Requirement<'_>>]) -> Vec<Family> {
    let mut families: IndexMap<(String, bool), Vec<(usize, Requirement<'_>)>> = IndexMap::new();
    for (index, (own, requirement)) in series.iter().zip(requirements).enumerate() {
        let may_join = |of: &Requirement<'_>| {
            of.rules.families.as_ref().is_some_and(|rule| !of.class.exceeds(rule.up_to))
                && !own.entries.is_empty()
        };
        if let Some((name, requirement)) = family_of(own).zip(requirement.filter(may_join)) {
            families.entry(name).or_default().push((index, requirement));
        }
    }
    let several = families.into_iter().filter(|(_, members)| members.len() > 1);
    several
        .filter_map(|((name, declared), members)| judge_family(name, declared, members, series))
        .collect()
}

fn judge_family(
    name: String,
    declared: bool,
    mut members: Vec<(usize, Requirement<'_>)>,
    series: &[Series<'_>],
) -> Option<Family> {
    let sigma = Statistics::of(&transposed(&members, series)?.1).std_dev?;
    let verdict = |(index, of): &(usize, Requirement<'_>)| {
        (*index, of.membership(&series[*index].entries, sigma))
    };
    let memberships = Vec::from_iter(members.iter().map(verdict));
    let mut stays = memberships
        .iter()
        .map(|(_, verdict)| verdict.as_ref().is_none_or(|verdict| verdict.passed));
    let removed = Vec::from_iter(members.extract_if(.., |_| stays.next() == Some(false)));
    let ((reference, requirement), entries) = transposed(&members, series)?;
    let mut verdicts = requirement.judge(&entries);
    verdicts.retain(|verdict| verdict.criterion != Criterion::Single);
    let codes = |members: &[(usize, Requirement<'_>)]| {
        members.iter().map(|member| series[member.0].code.clone()).collect()
    };
    Some(Family {
        name,
        declared,
        reference: series[reference].code.clone(),
        class: requirement.class,
        members: codes(&members),
        removed: codes(&removed),
        statistics: Statistics::of(&entries),
        conforms: verdicts.iter().all(|verdict| verdict.passed),
        is_stage_open: requirement.hinges_on_its_stage(&entries, &verdicts),
        verdicts,
        memberships,
    })
}

/// The reference, and all results in the order of casting, each moved by the difference of the
/// target strengths. A member's target is its class with the family's margin, unless its results show that it
/// is made richer, as for durability. That surplus neither widens the family's scatter nor hides a weak member.
fn transposed<'a, 'r>(
    members: &[(usize, Requirement<'r>)],
    series: &[Series<'a>],
) -> Option<((usize, Requirement<'r>), Vec<Sampled<'a>>)> {
    let reference = *members.iter().rev().max_by_key(|member| series[member.0].entries.len())?;
    let own_figures =
        Vec::from_iter(members.iter().map(|(index, _)| Statistics::of(&series[*index].entries)));
    let freedom = |own: &Statistics| own.results.saturating_sub(1) as f64;
    let squares: f64 =
        own_figures.iter().map(|own| freedom(own) * own.std_dev.unwrap_or(0.0).powi(2)).sum();
    let sigma = (squares / own_figures.iter().map(freedom).sum::<f64>().max(1.0)).sqrt();
    let surpluses = Vec::from_iter(members.iter().zip(&own_figures).map(|((_, of), own)| {
        own.mean.unwrap_or(0.0) - sigma / (own.results as f64).sqrt() - of.characteristic()
    }));
    let of = &reference.1;
    let by_standard =
        of.standard.target().mean(of.class, Some(sigma), of.specimen) - of.characteristic();
    let margin = by_standard.max(surpluses.iter().copied().fold(f64::INFINITY, f64::min));
    let moved = members.iter().zip(surpluses).flat_map(|((index, own), surplus)| {
        let difference = of.characteristic() - own.characteristic() - (surplus - margin).max(0.0);
        series[*index]
            .entries
            .iter()
            .map(move |entry| Sampled { strength: entry.strength + difference, ..*entry })
    });
    let mut entries = Vec::from_iter(moved);
    entries.sort_by_key(|entry| (entry.date, entry.line));
    Some((reference, entries))
}
