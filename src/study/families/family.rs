//! One family, designed: its members in order of price, and its table of binder against strength.

use rayon::prelude::*;

use super::search;
use super::shared::Shared;
use crate::concrete::{Kind, convert};
use crate::design::Design;
use crate::error::Result;
use crate::sheet::Cell;
use crate::spec::{Job, Quantity, Side};
use crate::study::cases::{number, text};
use crate::study::figures::{Aside, CONTENT, COST, Column, Unit};
use crate::study::products::Product;
use crate::units::{Dimension, rounded};

/// The mean strengths of the table lie so many MPa apart, or 500 psi.
const TABLE_STEP: f64 = 5.0;
/// The litres within which its rows keep one water, with their admixtures' own.
const TABLE_WATER: [f64; 2] = [0.0, 3.0];
/// The kg of binder that a member may be given to bring its price into order.
const MOST_ADDED: usize = 60;

pub struct Family {
    name: String,
    shared: Option<Shared>,
    /// In the order in which they were given.
    pub members: Vec<Member>,
    table: Vec<Vec<Cell>>,
}

pub struct Member {
    pub design: Result<Design>,
    /// Of its cheapest recipe outside the family.
    pub free_cost: Option<f64>,
    volume: f64,
}

impl Design {
    pub(in crate::study) fn binder(&self) -> Option<f64> {
        self.cost.map(|_| {
            self.recipe.iter().filter(|line| line.kind.is_binder()).map(|line| line.kg).sum()
        })
    }

    /// On the specimen that its reports use.
    pub(in crate::study) fn mean_strength(&self) -> Option<f64> {
        self.strength
            .predicted
            .map(|mean| rounded(convert(mean, self.strength.specimen, self.job.specimen), 1))
    }
}

/// Whether a product asks for no more than another in any way, and so must not cost more.
fn asks_no_more(one: &Product, other: &Product) -> bool {
    let [own, others] = [one, other].map(|product| &product.job.needs);
    let is_met = |(_, mine): &(String, crate::standards::Exposure)| {
        mine.is_met_by_any(others.exposures.iter().map(|(_, theirs)| theirs))
    };
    own.class_strength() <= others.class_strength()
        && own.consistency.wetness() <= others.consistency.wetness()
        && own.is_in_frost() == others.is_in_frost()
        && own.exposures.iter().all(is_met)
        && one.other_keys() == other.other_keys()
}

impl Family {
    pub fn design(name: &str, products: &[&Product]) -> Self {
        let jobs: Vec<Job> =
            products.par_iter().map(|product| product.job.holding_its_blend()).collect();
        let free: Vec<Result<Design>> = jobs.par_iter().map(Job::design).collect();
        let volumes = products.iter().map(|product| product.volume.unwrap_or(1.0));
        let mut members = Vec::from_iter(free.into_iter().zip(volumes).map(|(design, volume)| {
            Member { free_cost: design.as_ref().ok().and_then(|own| own.cost), design, volume }
        }));
        let mut made =
            Vec::from_iter((0..jobs.len()).filter(|&index| members[index].free_cost.is_some()));
        let rank = |index: usize| {
            let needs = &jobs[index].needs;
            let below =
                products.iter().filter(|other| asks_no_more(other, products[index])).count();
            (below, needs.class_strength().to_bits())
        };
        made.sort_by_cached_key(|&index| rank(index));
        let shared = search::best(&Vec::from_iter(
            made.iter().map(|&index| (members[index].volume, &jobs[index])),
        ));
        let mut table = Vec::new();
        if let Some(shared) = &shared {
            for (done, &index) in made.iter().enumerate() {
                let below = made[..done].iter().filter(|&&other| {
                    asks_no_more(products[other], products[index])
                        && !asks_no_more(products[index], products[other])
                });
                let least = below
                    .filter_map(|&other| members[other].design.as_ref().ok()?.cost)
                    .fold(0.0, f64::max);
                members[index].design = costing_at_least(shared.applied_to(&jobs[index]), least);
            }
            let largest = made
                .iter()
                .copied()
                .rev()
                .max_by(|&a, &b| members[a].volume.total_cmp(&members[b].volume));
            table.extend(largest.into_iter().flat_map(|index| {
                strength_table(name, &shared.applied_to(&jobs[index]), &members)
            }));
        }
        Self { name: name.to_owned(), shared, members, table }
    }

    /// The cost of its volume, and the same with each member free.
    pub fn costs(&self) -> [f64; 2] {
        let both = |member: &Member| {
            Some(
                [member.design.as_ref().ok()?.cost?, member.free_cost?]
                    .map(|cost| member.volume * cost),
            )
        };
        self.members
            .iter()
            .filter_map(both)
            .fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
    }

    /// What each shares and costs, and each one's table.
    pub fn asides(all: &[Self]) -> Vec<Aside> {
        let row = |family: &Self| {
            let [powders, stones] =
                family.shared.as_ref().map(Shared::in_words).unwrap_or_default();
            let made = family
                .members
                .iter()
                .filter(|member| member.design.as_ref().is_ok_and(Design::succeeded));
            let (volume, [cost, free]) =
                (made.map(|member| member.volume).sum::<f64>(), family.costs());
            let reducer = family.shared.as_ref().and_then(|shared| shared.reducer.clone());
            let figures = [cost / volume, free / volume, (cost - free) / volume]
                .map(|each| number(Some(each)));
            [
                &[family.name.as_str().into(), text(powders), reducer.into(), text(stones)][..],
                &figures,
            ]
            .concat()
        };
        let costs =
            ["cost", "free_cost", "price_of_simplicity"].map(|name| Column::new(name, COST));
        let of_families =
            ["family", "powders", "reducer", "stones"].map(Column::plain).into_iter().chain(costs);
        let of_tables = vec![
            Column::plain("family"),
            Column::plain("consistency"),
            Column::new("mean_strength", Unit::Of(Dimension::Strength)),
            Column::new("binder", CONTENT),
            Column::plain("water_cement"),
            Column::new("cost", COST),
        ];
        vec![
            Aside {
                name: "families",
                columns: of_families.collect(),
                rows: all.iter().map(row).collect(),
            },
            Aside {
                name: "binder_and_strength",
                columns: of_tables,
                rows: all.iter().flat_map(|each| each.table.clone()).collect(),
            },
        ]
    }
}

/// More water can be cheaper than the stone that it displaces. What is then added to the price is binder.
fn costing_at_least(mut job: Job, least: f64) -> Result<Design> {
    let mut design = job.design()?;
    let binder = design.binder().unwrap_or_default();
    for more in 1..=MOST_ADDED {
        if design.cost.is_none_or(|cost| cost >= least) {
            break;
        }
        job.needs.own_limit(Quantity::Binder)[Side::Min as usize] = Some(binder + more as f64);
        design = Some(job.cheapest()?).filter(Design::succeeded).unwrap_or(design);
    }
    Ok(design)
}

/// The family's recipe for each mean strength, at one member's consistency, with the members' usual water
/// for that and no exposure but its air.
fn strength_table(name: &str, job: &Job, members: &[Member]) -> Vec<Vec<Cell>> {
    let means = members.iter().filter_map(|member| member.design.as_ref().ok()?.mean_strength());
    let (low, high) = crate::statistics::range(means);
    let designs = members.iter().filter_map(|member| member.design.as_ref().ok());
    let alike = designs
        .filter(|own| own.job.consistency == job.needs.consistency)
        .flat_map(|own| &own.recipe);
    let water = crate::statistics::median(
        alike.filter(|line| line.kind == Kind::Water).map(|line| line.kg),
    );
    let step = Dimension::Strength.size(job.labels.display_units);
    let step = if step == 1.0 { TABLE_STEP } else { 500.0 * step };
    let row = |count: i64| {
        let (mut job, mean) = (job.clone(), count as f64 * step);
        job.needs.air = job.needs.asked_air(crate::concrete::USUAL_SIZE);
        (job.needs.exposures, job.needs.strength.mean) =
            (Default::default(), Some(convert(mean, job.display_specimen(), job.model.specimen())));
        *job.needs.own_limit(Quantity::Water) = TABLE_WATER.map(|more| Some(water + more));
        let design = job.cheapest().ok().filter(Design::succeeded)?;
        let figures = [
            design.mean_strength(),
            design.binder(),
            design.water_cement.map(|ratio| rounded(ratio, 3)),
            design.cost,
        ];
        Some(
            [&[name.into(), job.needs.consistency.name().into()][..], &figures.map(number)]
                .concat(),
        )
    };
    let counts = if low <= high {
        (low / step).floor() as i64..(high / step).ceil() as i64 + 1
    } else {
        0..0
    };
    let mut rows: Vec<_> = counts.into_par_iter().filter_map(row).collect();
    rows.dedup();
    rows
}
