//! Results that are more likely a fault of testing or typing than a fact about the concrete.

use std::collections::HashMap;
use std::f64::consts::{LN_2, LN_10};

use super::mixes::TestedMix;
use super::origin::{LeftOut, Suspicion};
use super::register::Register;
use super::sample::{Observation, StrengthTest};
use super::upper_median;
use crate::concrete::Ingredient::{self, Cement, Water};
use crate::concrete::{MATURE_AGE, Mix};
use crate::units::{Dimension, Units, age_text, trimmed};

/// EN 206 disregards a test whose specimens range over more than this share of their mean.
const MOST_RANGE: f64 = 0.15;
/// MPa. Young specimens may differ by this much whatever their mean.
const LEAST_RANGE: f64 = 1.5;
/// A normal distribution's standard deviation over its median absolute deviation.
const SD_PER_MAD: f64 = 1.4826;
/// A mix needs this many results at an age to show its own scatter.
const FEWEST_FOR_SCATTER: usize = 5;

#[derive(Clone, Debug)]
pub struct Suspect {
    /// Its indices among the observations, and among that one's tests.
    pub sample: usize,
    pub test: usize,
    pub kind: Suspicion,
    pub reason: String,
    /// The strength that was to be expected, where others of its kind tell.
    pub expected: Option<f64>,
}

impl Suspect {
    pub fn left_out(&self, register: &Register) -> LeftOut {
        let sample = &register.observations[self.sample];
        LeftOut {
            suspect: Some(self.kind),
            ..register.left_out(sample, Some(self.test), self.reason.clone())
        }
    }
}

/// A result that nothing has been found against so far.
#[derive(Clone, Copy)]
struct Trusted {
    group: usize,
    age: f64,
    strength: f64,
    sample: usize,
    test: usize,
}

impl Trusted {
    fn suspect(&self, kind: Suspicion, expected: f64, of_what: &str, units: Units) -> Suspect {
        let cause = if kind == Suspicion::DecimalPoint {
            "looks like a slipped decimal point"
        } else {
            "is far from its mix's"
        };
        let reason = format!(
            "{} at {} {cause}: {of_what} about {}",
            Dimension::Strength.show(self.strength, units),
            age_text(self.age),
            Dimension::Strength.number(expected, units)
        );
        Suspect { sample: self.sample, test: self.test, kind, reason, expected: Some(expected) }
    }
}

impl Register {
    /// The suspect results, in order, but for those to keep. `group_of` has each sample's mix.
    pub(crate) fn suspects(&self, group_of: &[Option<usize>]) -> Vec<Suspect> {
        let most_range = self.most_range();
        let (mut suspects, mut trusted) = (Vec::new(), Vec::new());
        for (sample, (observation, group)) in self.observations.iter().zip(group_of).enumerate() {
            for (test, own) in observation.tests.iter().enumerate() {
                match (
                    repeated(observation).or_else(|| disagreement(own, most_range, self.units)),
                    *group,
                ) {
                    (Some((kind, reason)), _) => {
                        suspects.push(Suspect { sample, test, kind, reason, expected: None })
                    }
                    (None, Some(group)) => trusted.push(Trusted {
                        group,
                        age: own.age,
                        strength: own.mean(),
                        sample,
                        test,
                    }),
                    (None, None) => {}
                }
            }
        }
        suspects.extend(far_from_their_mix(&mut trusted, self.units));
        suspects.extend(self.tenfold_off(&trusted));
        suspects.sort_by_key(|suspect| (suspect.sample, suspect.test));
        suspects.dedup_by_key(|suspect| (suspect.sample, suspect.test));
        suspects.retain(|suspect| !self.is_kept(suspect));
        suspects
    }

    /// The suspects that are faults of recording or testing, which fits leave out. A result that is
    /// merely far from its mix's may be true.
    pub(crate) fn slips(&self, recipes: &[TestedMix], recipe_of: &[Option<usize>]) -> Vec<Suspect> {
        let mut slips = self.suspects(recipe_of);
        slips.retain(|suspect| suspect.kind != Suspicion::Outlier);
        slips.extend(self.stray_batches(recipes, recipe_of));
        slips.sort_by_key(|slip| (slip.sample, slip.test));
        slips.dedup_by_key(|slip| (slip.sample, slip.test));
        slips
    }

    /// A laboratory whose specimens always scatter widely would lose a good part of its results to
    /// the standard's limit, so only a range that is unusual for it too is suspect.
    fn most_range(&self) -> f64 {
        let tests = self.observations.iter().flat_map(|sample| &sample.tests);
        let several = tests.filter(|test| test.specimens.len() > 1);
        let ranges = Vec::from_iter(several.map(|test| test.range() / test.mean()));
        let usual = Some(ranges).filter(|ranges| ranges.len() >= 20).and_then(upper_median);
        (3.5 * usual.unwrap_or(0.0)).max(MOST_RANGE)
    }

    fn is_kept(&self, suspect: &Suspect) -> bool {
        self.keeps(&self.observations[suspect.sample], suspect.test)
    }

    /// A mix with no other result can still be told to be tenfold off, by the table's other mixes.
    fn tenfold_off(&self, results: &[Trusted]) -> Vec<Suspect> {
        // In the first days, a slow binder may truly give a tenth of what a fast one does.
        let level = |result: &Trusted| {
            let rough = rough_strength(&self.mix_of(&self.observations[result.sample]), result.age);
            Some((result.strength / rough).ln())
                .filter(|level| level.is_finite() && result.age >= 7.0)
        };
        let levels = Vec::from_iter(results.iter().map(level));
        let known = Vec::from_iter(levels.iter().flatten().copied());
        let Some((usual, scatter)) = centre_and_scatter(&known).filter(|_| known.len() >= 4) else {
            return Vec::new();
        };
        let slipped = |(result, level): (&Trusted, Option<f64>)| {
            let off = level? - usual;
            let is_slip = off.abs() > (LN_10 - LN_2).max(6.0 * scatter);
            is_slip.then(|| {
                result.suspect(
                    Suspicion::DecimalPoint,
                    result.strength / off.exp(),
                    "the other mixes suggest",
                    self.units,
                )
            })
        };
        results.iter().zip(levels).filter_map(slipped).collect()
    }

    /// The lone batches that have the code and the binders of a common recipe, but not its masses.
    fn stray_batches(&self, recipes: &[TestedMix], recipe_of: &[Option<usize>]) -> Vec<Suspect> {
        let mut counts = vec![0; recipes.len()];
        recipe_of.iter().flatten().for_each(|&recipe| counts[recipe] += 1);
        let mut common: HashMap<&str, Vec<&TestedMix>> = HashMap::new();
        for (recipe, _) in
            recipes.iter().zip(&counts).filter(|(_, count)| **count >= FEWEST_FOR_SCATTER)
        {
            recipe.code.iter().for_each(|code| common.entry(code).or_default().push(recipe));
        }
        let mut suspects = Vec::new();
        for (sample, (observation, recipe)) in self.observations.iter().zip(recipe_of).enumerate() {
            let Some(own) =
                recipe.filter(|&recipe| counts[recipe] == 1).map(|recipe| &recipes[recipe])
            else {
                continue;
            };
            // A code with many recipes names a series of trials.
            let Some(&[usual]) =
                own.code.as_deref().and_then(|code| common.get(code)).map(Vec::as_slice)
            else {
                continue;
            };
            let off = |of: Ingredient| (own.mix[of] / usual.mix[of]).ln().abs();
            let worst = if off(Cement) > off(Water) { Cement } else { Water };
            if off(worst) > 1.2_f64.ln() {
                let [kg, usual_kg] = [own, usual].map(|recipe| trimmed(recipe.mix[worst], 0));
                let reason = format!(
                    "it has {kg} kg of {worst}, and the other batches of its mix about {usual_kg}"
                );
                let suspect = |test: usize| Suspect {
                    sample,
                    test,
                    kind: Suspicion::Masses,
                    reason: reason.clone(),
                    expected: None,
                };
                suspects.extend(
                    (0..observation.tests.len()).map(suspect).filter(|each| !self.is_kept(each)),
                );
            }
        }
        suspects
    }
}

fn repeated(sample: &Observation) -> Option<(Suspicion, String)> {
    let (repeat, ticket) = (sample.repeats?, sample.ticket.as_deref()?);
    let results = if repeat.is_copy { "the same" } else { "other" };
    let reason =
        format!("ticket {ticket} is already on line {}, with {results} results", repeat.line);
    Some((Suspicion::RepeatedTicket, reason))
}

fn disagreement(test: &StrengthTest, most_range: f64, units: Units) -> Option<(Suspicion, String)> {
    let (least, most) = test.extremes();
    if test.range() <= (most_range * test.mean()).max(LEAST_RANGE) {
        return None;
    }
    let specimens = format!(
        "the specimens at {} gave {} and {}",
        age_text(test.age),
        Dimension::Strength.number(least, units),
        Dimension::Strength.show(most, units)
    );
    Some(if is_tenfold(most / least) {
        (Suspicion::DecimalPoint, format!("{specimens}, which looks like a slipped decimal point"))
    } else {
        (Suspicion::Specimens, format!("{specimens}, over 15 % apart"))
    })
}

/// Hampel's rule for each mix and age: further from the median than some robust deviations. A few
/// results show little of their scatter, so it is never taken below that of the whole table.
fn far_from_their_mix(results: &mut [Trusted], units: Units) -> Vec<Suspect> {
    results.sort_unstable_by(|a, b| a.group.cmp(&b.group).then(a.age.total_cmp(&b.age)));
    let mut groups = Vec::new();
    for group in results
        .chunk_by(|a, b| (a.group, a.age) == (b.group, b.age))
        .filter(|group| group.len() >= 3)
    {
        let strengths = Vec::from_iter(group.iter().map(|result| result.strength));
        // A value that is entered several times is no evidence of how little they scatter.
        let centre = centre_and_scatter(&strengths)
            .filter(|&(_, scatter)| scatter > 0.0 || group.len() >= 2 * FEWEST_FOR_SCATTER);
        groups.extend(centre.map(|(centre, scatter)| (group, centre, scatter / centre)));
    }
    let large = groups.iter().filter(|group| group.0.len() >= FEWEST_FOR_SCATTER);
    let pooled = upper_median(large.map(|group| group.2).collect()).unwrap_or(0.0);
    let mut suspects = Vec::new();
    for (group, centre, own) in groups {
        // Few results show little of their scatter, so they must be further apart.
        let reach = (4.5 * own.max(pooled)).max(0.25 + 1.5 / group.len() as f64);
        let usual = (1.0 - reach).max(0.3)..=1.0 + reach;
        for result in group {
            let ratio = result.strength / centre;
            if is_tenfold(ratio) || !usual.contains(&ratio) {
                let kind =
                    if is_tenfold(ratio) { Suspicion::DecimalPoint } else { Suspicion::Outlier };
                suspects.push(result.suspect(kind, centre, "the others are", units));
            }
        }
    }
    suspects
}

/// The median, and the standard deviation that the median absolute deviation implies.
fn centre_and_scatter(values: &[f64]) -> Option<(f64, f64)> {
    let centre = upper_median(values.to_vec())?;
    Some((
        centre,
        SD_PER_MAD * upper_median(values.iter().map(|value| (value - centre).abs()).collect())?,
    ))
}

fn is_tenfold(ratio: f64) -> bool {
    (ratio.ln().abs() - LN_10).abs() < 0.4
}

/// Strength up to a factor: a power of the effective binder/water ratio, and EN 1992's gain with age.
fn rough_strength(mix: &Mix, age: f64) -> f64 {
    (mix.rough_binder() / mix[Water]).powf(1.2) * (0.3 * (1.0 - (MATURE_AGE / age).sqrt())).exp()
}
