//! Results that cannot be of the recipe that is listed under their code today.

use indexmap::IndexMap;

use super::keep::Keep;
use super::register::Register;
use super::revisions::code_key;
use super::usable::Usable;
use crate::concrete::Ingredient::Water;
use crate::concrete::MATURE_AGE;
use crate::statistics::mean;
use crate::units::Dimension;

const FEWEST_RESULTS: usize = 10;
/// A line through fewer recipes does not show how closely they follow it.
const FEWEST_PEERS: usize = 4;
const MOST_PEERS: usize = 200;
/// A recipe is off its line if it misses it by this share, and by this many of its peers' deviations.
const LEAST_MISS: f64 = 0.08;
const LEAST_DEVIATIONS: f64 = 4.0;

#[derive(Clone, Copy)]
struct Point {
    mix: usize,
    binder_water: f64,
    strength: f64,
}

impl Register {
    /// The undated recipes whose results lie far from Bolomey's line through the other recipes of the
    /// same materials, each with what is odd. A list of today's recipes may be newer than the results.
    pub(crate) fn contradicted_recipes(&self, usable: &Usable) -> Vec<(String, String)> {
        if self.revisions.is_empty() {
            return Vec::new();
        }
        let mut strengths = vec![Vec::new(); usable.mixes.len()];
        for (result, detail) in usable.results.iter().zip(&usable.details) {
            strengths[detail.mix].extend((result.age == MATURE_AGE).then_some(result.strength));
        }
        let mut families: IndexMap<Vec<&str>, Vec<Point>> = IndexMap::new();
        for (mix, own) in usable
            .mixes
            .iter()
            .enumerate()
            .filter(|(mix, _)| strengths[*mix].len() >= FEWEST_RESULTS)
        {
            let point = Point {
                mix,
                binder_water: own.mix.rough_binder() / own.mix[Water],
                strength: mean(&strengths[mix]),
            };
            families
                .entry(own.materials.iter().map(|mass| mass.id()).collect())
                .or_default()
                .push(point);
        }
        let borrowed = self
            .observations
            .iter()
            .filter(|sample| sample.has_recipe_masses && sample.revision.is_none());
        let borrowed = std::collections::HashSet::<_>::from_iter(
            borrowed.filter_map(|sample| sample.code.as_deref()),
        );
        let contradiction = |family: &[Point], own: &Point| {
            let code =
                usable.mixes[own.mix].code.as_deref().filter(|code| borrowed.contains(code))?;
            let is_vouched_for = |keep: &Keep| matches!(keep, Keep::Recipe(kept) if code_key(kept) == code_key(code));
            let peers = Vec::from_iter(family.iter().copied().filter(|peer| peer.mix != own.mix));
            let (expected, deviation) = predicted(&peers, own.binder_water)?;
            let is_off = (own.strength - expected).abs()
                > (LEAST_MISS * expected).max(LEAST_DEVIATIONS * deviation);
            let [own, expected] =
                [own.strength, expected].map(|mpa| Dimension::Strength.show(mpa, self.units));
            let doubt = format!(
                "the results of `{code}` average {own}, where the other recipes of its materials suggest {expected} for its masses"
            );
            (is_off && !self.keep.iter().any(is_vouched_for)).then(|| (code.to_owned(), doubt))
        };
        let judged = families
            .values()
            .filter(|family| (FEWEST_PEERS + 1..=MOST_PEERS).contains(&family.len()));
        judged
            .flat_map(|family| family.iter().filter_map(|own| contradiction(family, own)))
            .collect()
    }
}

/// The strength that a least-squares line gives, and the standard deviation of that prediction.
fn predicted(points: &[Point], binder_water: f64) -> Option<(f64, f64)> {
    let sum = |term: &dyn Fn(&Point) -> f64| points.iter().map(term).sum::<f64>();
    let count = points.len() as f64;
    let (centre, level) =
        (sum(&|point| point.binder_water) / count, sum(&|point| point.strength) / count);
    let spread =
        Some(sum(&|point| (point.binder_water - centre).powi(2))).filter(|&spread| spread > 0.0)?;
    let slope = sum(&|point| (point.binder_water - centre) * point.strength) / spread;
    let line = |at: f64| level + slope * (at - centre);
    let variance =
        sum(&|point| (point.strength - line(point.binder_water)).powi(2)) / (count - 2.0);
    let leverage = 1.0 + 1.0 / count + (binder_water - centre).powi(2) / spread;
    Some((line(binder_water), (variance * leverage).sqrt()))
}
