//! A plant's batches as a model keeps them. They are judged anew against each plant's materials, so
//! that the formula which is fitted is always the one that designs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::concrete::water_demand::{SLUMP_RANGE, slump_scale};
use crate::concrete::{Consistency, Ingredient, Mix, air, slump_of_flow};
use crate::error::{Result, ensure, ensure_at_most};
use crate::model::identity::{Identity, MOST_MATERIALS, TestedMaterial, distinct_materials};
use crate::record::{Fresh, Usable};
use crate::statistics::{mean, std_dev};
use crate::units::rounded;

const MOST_BATCHES: usize = 400;
/// Samples of one recipe are taken together within so many kelvins, and minutes of haul.
const TEMPERATURE_STEP: f64 = 8.0;
const HAUL_STEP: f64 = 30.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Batches {
    pub materials: Vec<TestedMaterial>,
    pub works: Vec<String>,
    /// Those of one recipe are next to each other.
    pub batches: Vec<Batch>,
}

/// The mean of some samples of one recipe that were cast alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Batch {
    pub recipe: usize,
    pub samples: usize,
    /// kg/m³ by the index of the material.
    pub masses: Vec<(usize, f64)>,
    pub water: f64,
    pub slumps: Option<Slumps>,
    pub entrained_air: f64,
    /// Whether its code had an earlier revision. Its blend then lies where the advice let it go, and would
    /// move that advice further with each revision.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_revised: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub haul: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub works: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slumps {
    /// On the [`slump_scale`].
    pub mean: f64,
    pub std_dev: f64,
    /// How many were measured. With none, the mean is that of the recipe's stated consistency.
    pub count: usize,
}

/// One sample, with or without a measurement.
struct Cast {
    masses: Mix,
    fresh: Fresh,
}

impl Batches {
    pub fn of(table: &Usable) -> Self {
        let (listed, by_mix) = distinct_materials(&table.mixes);
        if listed.len() > MOST_MATERIALS {
            return Self::default();
        }
        let has_works = (2..=MOST_MATERIALS).contains(&table.works.len());
        let mut alike: BTreeMap<_, Vec<Cast>> = BTreeMap::new();
        let mut add = |mix: usize, works: Option<usize>, cast: Cast| {
            let step =
                |value: Option<f64>, step: f64| value.map(|value| (value / step).floor() as i32);
            let steps =
                [step(cast.fresh.temperature, TEMPERATURE_STEP), step(cast.fresh.haul, HAUL_STEP)];
            alike.entry((mix, works.filter(|_| has_works), steps)).or_default().push(cast);
        };
        let mut is_measured = vec![false; table.mixes.len()];
        for batch in &table.fresh {
            is_measured[batch.mix] = true;
            add(batch.mix, batch.works, Cast { masses: batch.masses, fresh: batch.measured });
        }
        // A recipe with nothing but strengths still shows which blends the plant places.
        for details in table.details.chunk_by(|a, b| (a.line, a.mix) == (b.line, b.mix)) {
            let mix = details[0].mix;
            if !is_measured[mix] {
                add(mix, None, Cast { masses: table.mixes[mix].mix, fresh: Fresh::default() });
            }
        }
        let is_concrete = |mix: &Mix| {
            mix[Ingredient::Cement] > 0.0
                && mix.total(&[Ingredient::CoarseAggregate, Ingredient::RecycledAggregate]) > 0.0
                && mix[Ingredient::FineAggregate] > 0.0
        };
        let mut first = BTreeMap::new();
        for mix in &table.mixes {
            let known = first.entry(&mix.code).or_insert(mix.revision);
            *known = mix.revision.min(*known);
        }
        let concretes =
            alike.into_iter().filter(|((mix, ..), _)| is_concrete(&table.mixes[*mix].mix));
        let mut batches = Vec::from_iter(concretes.map(|((recipe, works, _), casts)| {
            let as_cast = |&(index, kg): &(usize, f64)| {
                let kind = listed[index].ingredient;
                (
                    index,
                    rounded(
                        kg * mean(casts.iter().map(|cast| cast.masses[kind]))
                            / table.mixes[recipe].mix[kind],
                        2,
                    ),
                )
            };
            Batch {
                recipe,
                works,
                masses: by_mix[recipe].iter().map(as_cast).collect(),
                is_revised: table.mixes[recipe].revision > first[&table.mixes[recipe].code],
                ..Batch::mean_of(&casts)
            }
        }));
        // The largest stay, and of equal ones some from all over the table.
        let stride = batches.len().div_ceil(MOST_BATCHES).max(1);
        batches.sort_by_key(|batch| {
            (batch.slumps.is_none(), std::cmp::Reverse(batch.samples), batch.recipe % stride)
        });
        batches.truncate(MOST_BATCHES);
        batches.sort_by_key(|batch| batch.recipe);
        if batches.is_empty() {
            return Self::default();
        }
        let mut materials = Vec::from_iter(listed.iter().map(|mass| {
            let identity = Identity::of_mass(mass, None);
            TestedMaterial::new(&identity, identity.grade, 0)
        }));
        for batch in &batches {
            batch.masses.iter().for_each(|&(index, _)| materials[index].results += batch.samples);
        }
        Self {
            materials,
            works: table.works.iter().filter(|_| has_works).cloned().collect(),
            batches,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// How many recipes have a slump, a flow or a consistency.
    pub fn recipes_with_slump(&self) -> usize {
        let recipes = self.batches.chunk_by(|a, b| a.recipe == b.recipe);
        recipes.filter(|own| own.iter().any(|batch| batch.slumps.is_some())).count()
    }

    pub fn validate(&self) -> Result<()> {
        TestedMaterial::validate(&self.materials)?;
        ensure_at_most("batches", self.batches.len(), MOST_BATCHES)?;
        ensure_at_most("works", self.works.len(), MOST_MATERIALS)?;
        let is_real = |batch: &Batch| {
            let is_listed = |&(index, kg): &(usize, f64)| {
                index < self.materials.len() && (0.0..1e4).contains(&kg)
            };
            let [stiffest, wettest] = SLUMP_RANGE.map(slump_scale);
            batch.masses.len() <= MOST_MATERIALS
                && batch.masses.iter().all(is_listed)
                && (1.0..1e4).contains(&batch.water)
                && batch.slumps.is_none_or(|own| {
                    (stiffest - 0.01..=wettest + 0.01).contains(&own.mean)
                        && (0.0..10.0).contains(&own.std_dev)
                })
                && (0.0..=15.0).contains(&batch.entrained_air)
                && [batch.temperature, batch.haul]
                    .into_iter()
                    .flatten()
                    .all(|value| (-50.0..=1000.0).contains(&value))
                && batch.works.is_none_or(|index| index < self.works.len())
        };
        ensure!(self.batches.iter().all(is_real), "batches", "one of them is of no real concrete");
        Ok(())
    }
}

impl Batch {
    fn mean_of(casts: &[Cast]) -> Self {
        let given = |value: fn(&Fresh) -> Option<f64>| {
            Some(rounded(mean(casts.iter().filter_map(|cast| value(&cast.fresh))), 2))
                .filter(|mean| mean.is_finite())
        };
        let slump = |cast: &Cast| {
            cast.fresh.slump.or(cast
                .fresh
                .flow
                .map(|flow| slump_of_flow(flow).min(Consistency::S5.nominal_slump())))
        };
        let measured = Vec::from_iter(casts.iter().filter_map(slump).map(slump_scale));
        let stated = given(|fresh| Some(slump_scale(fresh.consistency?.nominal_slump())));
        let slumps =
            Some(mean(&measured)).filter(|mean| mean.is_finite()).or(stated).map(|mean| Slumps {
                mean: rounded(mean, 4),
                std_dev: rounded(std_dev(&measured).unwrap_or(0.0), 4),
                count: measured.len(),
            });
        let with_slump = casts.iter().filter(|cast| measured.is_empty() || slump(cast).is_some());
        Self {
            samples: casts.len(),
            water: rounded(mean(with_slump.map(|cast| cast.masses[Ingredient::Water])), 2),
            slumps,
            entrained_air: given(|fresh| fresh.air.map(air::entrained))
                .or(given(|fresh| {
                    fresh.entrainer.filter(|&kg| kg > 0.0).map(|_| air::USUALLY_ENTRAINED)
                }))
                .unwrap_or(0.0),
            temperature: given(|fresh| fresh.temperature),
            haul: given(|fresh| fresh.haul),
            ..Self::default()
        }
    }
}
