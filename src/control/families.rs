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
        verdicts,
        memberships,
    })
}

/// The reference, and all results in the order of casting, each moved by the difference of the
/// target strengths. With one margin for the family, that is the difference of the classes.
fn transposed<'a, 'r>(
    members: &[(usize, Requirement<'r>)],
    series: &[Series<'a>],
) -> Option<((usize, Requirement<'r>), Vec<Sampled<'a>>)> {
    let reference = *members.iter().rev().max_by_key(|member| series[member.0].entries.len())?;
    let moved = members.iter().flat_map(|(index, own)| {
        let difference = reference.1.characteristic() - own.characteristic();
        series[*index]
            .entries
            .iter()
            .map(move |entry| Sampled { strength: entry.strength + difference, ..*entry })
    });
    let mut entries = Vec::from_iter(moved);
    entries.sort_by_key(|entry| (entry.date, entry.line));
    Some((reference, entries))
}
