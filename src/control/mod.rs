//! Production control: whether a register's results conform, how they drift, and what to do next.
//!
//! Every strength here is as it was measured. None is corrected for air, age or specimen.

mod conformity;
mod cusum;
mod drift;
mod families;
mod forecast;
mod mixes;
mod options;
mod series;
mod signals;
mod statistics;
mod step;
mod trim;
mod works;

use std::collections::HashMap;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use crate::record::Shared;
pub use crate::standards::Production;
pub use conformity::{Comparison, Criterion, CriterionVerdict, OpenGroup};
pub use drift::Drift;
pub use families::Family;
pub use forecast::Forecast;
pub use mixes::{AtWorks, MixControl};
pub use options::ControlOptions;
pub use series::Doubt;
pub use signals::{ChartKind, Direction, Signal};
pub use statistics::Statistics;
pub use step::NextStep;
pub(crate) use step::PlantFacts;
pub use works::Works;

use crate::concrete::{MATURE_AGE, Spelling};
use crate::error::{Error, ErrorKind, Result, within};
use crate::record::{ColumnUse, LeftOut, Register};
use crate::spec::Spec;
use crate::standards::Standard;
use conformity::Requirement;
use forecast::Gains;
use mixes::{Surroundings, answers};
use series::{Series, Sorted};
use step::Steps;

const MOST_MISTYPED: usize = 10;

/// What a register shows.
///
/// ```
/// use mixwright::control::ControlOptions;
/// use mixwright::{TableFile, TableSource};
///
/// let bytes = "mix,class,strength\nA,C20/25,30\nA,C20/25,32\nA,C20/25,35".into();
/// let table = TableSource::new(TableFile::Bytes { name: "cubes".into(), bytes });
/// let control = table.control(&ControlOptions::default())?;
/// assert_eq!(control.mixes[0].conforms, Some(true));
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Control {
    /// `mixwright-control/1`.
    pub format: &'static str,
    /// The table's name.
    pub source: String,
    /// False if any mix does not conform, or may not.
    pub conforms: bool,
    /// What must be said before every verdict is known.
    pub questions: Vec<String>,
    /// The age in days at which the classes hold.
    pub class_age: f64,
    /// In the order in which the table first names them.
    pub mixes: Vec<MixControl>,
    /// The families that the table declares, or that its mixes could form.
    pub families: Vec<Family>,
    /// By name.
    pub works: Vec<Works>,
    /// The changes of level, with their causes, by date.
    pub drifts: Vec<Drift>,
    /// The suspect results.
    pub suspects: Vec<Doubt>,
    /// The strengths that could not be read.
    pub left_out: Vec<LeftOut>,
    /// The currency of the savings.
    pub currency: Option<String>,
    /// What each column was taken for.
    pub columns: Vec<ColumnUse>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl Control {
    /// Judges a register by itself. [`TableSource::control`](crate::TableSource::control) adds the
    /// savings, from a plant's prices and its recipes' volumes.
    ///
    /// # Errors
    /// An option is out of range, a class cannot be read, or there is no result to judge.
    pub fn new(register: &Register, options: &ControlOptions) -> Result<Self> {
        let mut spec = Spec::default();
        spec.concrete.standard.clone_from(&options.standard);
        Self::at_plant(
            register,
            options,
            &PlantFacts { spec: &spec, materials: &[], approved: &|_| None },
        )
    }

    pub(crate) fn at_plant(
        register: &Register,
        options: &ControlOptions,
        plant: &PlantFacts<'_>,
    ) -> Result<Self> {
        within("class_age", options.class_age, 1.0..=365.0)?;
        let (class_age, established) =
            (options.class_age.unwrap_or(MATURE_AGE), options.established()?);
        let (whole, register) = (register, &*options.chosen(register));
        let recipes = register.recipes();
        let standard = plant.spec.concrete.standard.as_deref().map(Standard::load).transpose()?;
        let Sorted { series, doubts, series_of } =
            series::sort(register, &recipes, options, standard.as_ref(), class_age)?;
        if series.iter().all(|own| own.entries.is_empty() && own.early.is_empty()) {
            let period = options.from.or(options.until).map(|_| " in that period".to_owned());
            let cause = period.or(register
                .unread
                .first()
                .map(|row| format!("; on line {}, {}", row.line, row.reason)));
            let message = format!(
                "there is no result at {class_age} days or before{}",
                cause.unwrap_or_default()
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let &ControlOptions { production, overlapping, .. } = options;
        let requirements = Vec::from_iter(series.iter().map(|own| {
            let (standard, rules, class) = (&*own.standard, own.rules()?, own.class?);
            let specimen = own.specimen;
            Some(Requirement {
                standard,
                rules,
                class,
                specimen,
                production,
                established,
                overlapping,
            })
        }));
        let (mut drifts, (families, gains)) = rayon::join(
            || {
                let (recipes, recipe_of) = &recipes;
                let (changes, dates) = (
                    register.changes(recipe_of, &register.slips(recipes, recipe_of)),
                    register.dates_in_order(),
                );
                Vec::from_iter(
                    changes
                        .iter()
                        .map(|change| Drift::new(change, register, &dates, &series, &series_of)),
                )
            },
            || (families::judge(&series, &requirements), Gains::new(&series, class_age)),
        );
        let mut family_of = HashMap::new();
        for family in families.iter().filter(|family| family.declared) {
            family_of.extend(
                family.memberships.iter().map(|(mix, verdict)| (*mix, (family, verdict.as_ref()))),
            );
        }
        // The first job may calibrate on all cores, so the jobs are made one by one.
        let steps = Steps::new(whole, plant, class_age);
        let put_right = Vec::from_iter(series.iter().map(|own| steps.put_right_on(own)));
        let mix = |(index, own): (usize, &Series<'_>)| {
            let around = Surroundings {
                requirement: requirements[index].as_ref(),
                family: family_of.get(&index).copied(),
                drifts: drifts
                    .iter()
                    .filter(|drift| drift.members.binary_search(&index).is_ok())
                    .collect(),
                gains: &gains,
                put_right: put_right[index],
            };
            MixControl::new(own, &around)
        };
        let mut mixes: Vec<MixControl> = series.par_iter().enumerate().map(mix).collect();
        let spare = mixes.iter_mut().zip(&series).filter(|(mix, _)| mix.has_a_surplus());
        let jobs =
            Vec::from_iter(spare.filter_map(|(mix, own)| Some((mix, own, steps.job_of(own)?))));
        jobs.into_par_iter().for_each(|(mix, own, job)| {
            mix.next_step = mix.level.and_then(|level| steps.next(own, level, &job));
        });
        mixes.iter_mut().for_each(MixControl::keep_cuts_within_the_step);
        // A mix that has fallen needs no more cement if it still has a surplus, or was put right since.
        for drift in &mut drifts {
            let corrections = drift.corrections.iter_mut().zip(&drift.members);
            corrections
                .filter(|each| {
                    mixes[*each.1].has_a_surplus() || answers(put_right[*each.1], drift.start)
                })
                .for_each(|each| *each.0 = 0.0);
        }
        Ok(Self {
            format: "mixwright-control/1",
            source: register.source.clone(),
            conforms: mixes.iter().all(|mix| mix.conforms != Some(false) && !mix.is_stage_open),
            questions: Vec::from_iter(question_of_stage(&mixes)),
            class_age,
            works: works::summarise(&mixes),
            notes: notes(register, &mixes),
            mixes,
            families,
            drifts,
            suspects: doubts,
            left_out: register.unread.clone(),
            currency: None,
            columns: Vec::new(),
        })
    }
}

fn question_of_stage(mixes: &[MixControl]) -> Option<String> {
    let open = Vec::from_iter(
        mixes
            .iter()
            .filter(|mix| mix.is_stage_open)
            .take(MOST_MISTYPED)
            .map(|mix| mix.code.as_str()),
    );
    open.first().map(|_| format!(
"Do these results begin in mid-production? If so, {} conform; as new mixes they would not. Say which with the option `production`: continuous or initial.",
open.join(", ")
))
}

fn notes(register: &Register, mixes: &[MixControl]) -> Vec<String> {
    let is_european =
        |mix: &MixControl| mix.class.is_some_and(|class| class.spelling() == Spelling::European);
    let undated = register.observations.iter().filter(|sample| sample.date.is_none()).count()
        - register.stray_dates.len();
    let without_class = mixes.iter().filter(|mix| mix.class.is_none()).count();
    let notes = [
        (register.specimen.is_none() && mixes.iter().any(is_european)).then(|| {
            "The table does not say cube or cylinder, so EN 206's classes are judged on cubes, which have the higher limit; the option `specimen` changes that.".to_owned()
        }),
        (undated > 0).then(|| format!("{undated} samples have no date, and are taken in the order of their lines.")),
        (without_class > 0).then(|| {
            format!("{without_class} mixes have no class, so their conformity is not judged; add a column `class`, or use the option of that name.")
        }),
        register.note_on_stray_dates(),
    ];
    notes.into_iter().flatten().chain(mistyped_codes(mixes).take(MOST_MISTYPED)).collect()
}

/// A code with one result, which differs from a common one only by a letter that looks like a digit.
fn mistyped_codes(mixes: &[MixControl]) -> impl Iterator<Item = String> {
    let looks =
        |mix: &MixControl| mix.code.to_uppercase().replace('O', "0").replace(['I', 'L'], "1");
    let common = mixes.iter().filter(|mix| mix.statistics.results > 2);
    let common: HashMap<String, &str> = common.map(|mix| (looks(mix), mix.code.as_str())).collect();
    mixes.iter().filter(|mix| mix.statistics.results <= 1).filter_map(move |mix| {
        let usual = common.get(&looks(mix)).filter(|usual| **usual != mix.code)?;
        Some(format!(
            "The code `{}` is judged as a mix of its own, and looks like `{usual}` mistyped.",
            mix.code
        ))
    })
}
