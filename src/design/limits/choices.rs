//! The discrete choices of a recipe: its cements, its largest aggregate and its entrainer.
//!
//! A design tries every choice that the stock allows, and `check` reads the choice off the recipe.
//! No limit looks at a material outside the choice. So more stock never costs more, and stock that a
//! recipe does not use never changes its verdict.

use crate::concrete::{Kind, Material, Shape};
use crate::spec::{Job, Quantity, SIZE_TOLERANCE, Side};

/// A size counts as the largest only if this % of the aggregate is of that size or above.
pub const REAL_SHARE: f64 = 20.0;
/// In mm. Aggregate above this is stone.
const LARGEST_SAND: f64 = 4.75 * SIZE_TOLERANCE;
/// In mm. Sand cannot bridge the gap to stone above this, and such stone weakens high-strength concrete.
pub const ONE_INCH: f64 = 26.5;
/// A stone is of one size if less than this share of it passes half the largest size.
const SINGLE_SIZED: f64 = 0.3;
/// The size that stands in where no aggregate is allowed at all, in mm.
const USUAL_SIZE: f64 = 16.0;
/// No advice allows a blend with this share under 2 mm.
const ALL_SAND: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aggregates {
    /// The largest size, in mm.
    pub size: f64,
    /// Whether all the stone is of one size, so that sand must fill the gap below it.
    pub is_gap_graded: bool,
    /// Crushed if all the coarse aggregate is. Only the classical formulas tell the two apart.
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// A blend is judged by the weakest of its cements.
    pub cements: Vec<usize>,
    pub aggregates: Aggregates,
    pub entrainer: Option<usize>,
    /// For each material, whether the recipe may hold it.
    pub usable: Vec<bool>,
}

pub fn size_of(material: &Material) -> f64 {
    material.aggregate().map_or(0.0, |aggregate| aggregate.grading.size())
}

impl Aggregates {
    fn admit(self, material: &Material) -> bool {
        let is_graded =
            size_of(material) > LARGEST_SAND && material.passing(self.size / 2.0) >= SINGLE_SIZED;
        let is_rounded = material.kind == Kind::Coarse
            && material.aggregate().is_some_and(|each| each.shape == Shape::Rounded);
        let is_of_other_shape = self.shape == Shape::Crushed && is_rounded;
        let is_of_other_size = size_of(material) > self.size || self.is_gap_graded && is_graded;
        !is_of_other_shape && (material.is_forced() || !is_of_other_size)
    }

    /// The variants at one size that some of these aggregates can make.
    fn variants<'a>(
        job: &Job,
        size: f64,
        stock: impl Iterator<Item = &'a Material> + Clone,
    ) -> Vec<Self> {
        let needs = &job.needs;
        let may_have_gap = needs.uses.iter().all(|each| !each.is_graded())
            && needs.advice
            && needs.envelope.is_empty()
            && !needs.consistency.is_self_compacting()
            && size > LARGEST_SAND
            && size <= ONE_INCH;
        let shapes = [Some(Shape::Rounded), (!job.model.is_network()).then_some(Shape::Crushed)];
        let variants = shapes.into_iter().flatten().flat_map(|shape| {
            [false, true].map(|is_gap_graded| Self { size, is_gap_graded, shape })
        });
        let is_possible = |variant: &Self| {
            let is_plain = !variant.is_gap_graded && variant.shape == Shape::Rounded;
            let has_its_size = stock.clone().any(|each| {
                each.kind == Kind::Coarse && size_of(each) >= size && variant.admit(each)
            });
            is_plain || has_its_size && (may_have_gap || !variant.is_gap_graded)
        };
        variants.filter(is_possible).collect()
    }

    /// Largest first, which most often wins.
    fn all(job: &Job) -> Vec<Self> {
        let needs = &job.needs;
        let stock =
            job.materials().iter().filter(|each| each.kind.is_aggregate() && needs.is_usable(each));
        let mut sizes = Vec::from_iter(stock.clone().map(size_of));
        sizes.sort_by(|a, b| b.total_cmp(a));
        sizes.dedup();
        let largest = sizes.first().copied().unwrap_or(USUAL_SIZE);
        let bars_mortar = needs.advice && needs.own_bound(Quantity::SandShare, Side::Max).is_none();
        sizes.retain(|&size| {
            let mut admitted =
                stock.clone().filter(|each| size_of(each) <= size || each.is_forced());
            let is_mortar = admitted.all(|each| each.passing(2.0) > ALL_SAND);
            !(is_mortar && bars_mortar) && needs.envelope.bands(size).is_ok()
        });
        if sizes.is_empty() {
            sizes.push(largest);
        }
        sizes.into_iter().flat_map(|size| Self::variants(job, size, stock.clone())).collect()
    }
}

impl Choice {
    /// Every choice that a design of the job may make. There is always at least one.
    pub fn all(job: &Job) -> Vec<Self> {
        let (materials, aggregates) = (job.materials(), Aggregates::all(job));
        let mut choices = Vec::new();
        for (position, &aggregate) in aggregates.iter().enumerate() {
            for cements in cement_sets(job) {
                for entrainer in entrainers(job, &cements) {
                    let usable =
                        materials.iter().enumerate().map(|(index, material)| match material.kind {
                            Kind::Cement => cements.contains(&index),
                            Kind::AirEntrainer => entrainer == Some(index),
                            _ if material.is_removed() => false,
                            // Its own limit shuts it out, and a refusal can then name that limit.
                            _ if job.needs.is_oversize(material) => {
                                position == 0 || material.is_forced()
                            }
                            _ => aggregate.admit(material),
                        });
                    let usable = usable.collect();
                    choices.push(Self {
                        cements: cements.clone(),
                        aggregates: aggregate,
                        entrainer,
                        usable,
                    });
                }
            }
        }
        choices
    }

    /// The choices that a recipe can be said to have made. They differ only in their aggregates' variant.
    pub fn of_recipe(job: &Job, kg: &[f64]) -> Vec<Self> {
        let materials = job.materials();
        let used = |kind: Kind| job.plant.of_kind(kind).filter(|&index| kg[index] > 0.0);
        let weighed = || materials.iter().zip(kg.iter().copied()).filter(|(_, kg)| *kg > 0.0);
        let total = |chosen: &dyn Fn(&Material) -> bool| {
            weighed().filter(|each| chosen(each.0)).map(|each| each.1).sum::<f64>()
        };
        let stock = weighed().map(|each| each.0).filter(|each| each.kind.is_aggregate());

        let least = (REAL_SHARE / 100.0 - 1e-12) * total(&|each| each.kind.is_aggregate());
        let real = stock
            .clone()
            .map(size_of)
            .filter(|&size| total(&|each| size_of(each) >= size) >= least);
        let size = real.reduce(f64::max).unwrap_or(USUAL_SIZE);
        let mut variants = Aggregates::variants(job, size, stock.clone());
        let admits_all = |variant: &Aggregates| {
            stock.clone().filter(|each| size_of(each) <= size).all(|each| variant.admit(each))
        };
        variants.retain(admits_all);
        // The crushed variants come last, and a formula's prediction must not depend on which is tried first.
        let shape = variants.last().map(|variant| variant.shape);
        variants.retain(|variant| Some(variant.shape) == shape);

        // A trace of entrainer makes no air.
        let binder = total(&|each| each.kind.is_binder());
        let is_enough = |&index: &usize| {
            materials[index]
                .credible_dose()
                .is_none_or(|[least, _]| 100.0 * kg[index] >= least * binder)
        };
        let entrainer = used(Kind::AirEntrainer).find(is_enough);
        let (cements, usable) =
            (Vec::from_iter(used(Kind::Cement)), Vec::from_iter(kg.iter().map(|&kg| kg > 0.0)));
        let choice = |aggregates: Aggregates| Self {
            cements: cements.clone(),
            aggregates,
            entrainer,
            usable: usable.clone(),
        };
        variants.into_iter().map(choice).collect()
    }
}

/// Each set of at most `concrete.cements` cements that holds all those with a `min`, single ones first.
fn cement_sets(job: &Job) -> Vec<Vec<usize>> {
    let materials = job.materials();
    let mut stock = Vec::from_iter(
        job.plant.of_kind(Kind::Cement).filter(|&index| !materials[index].is_removed()),
    );
    if stock.is_empty() {
        stock.extend(job.plant.of_kind(Kind::Cement));
    }
    let mut sets: Vec<Vec<usize>> = vec![Vec::new()];
    for &cement in &stock {
        let open = sets.iter().filter(|set| set.len() < job.needs.cements);
        let grown = Vec::from_iter(open.map(|set| [set, &[cement][..]].concat()));
        if materials[cement].is_forced() {
            sets.clear();
        }
        sets.extend(grown);
    }
    // A cement that entrains air does so only at its full strength.
    let entrains = |&index: &usize| materials[index].entrains_air();
    let is_uniform = |set: &Vec<usize>| set.iter().all(entrains) || !set.iter().any(entrains);
    let are_all_forced = |set: &Vec<usize>| set.iter().all(|&index| materials[index].is_forced());
    sets.retain(|set| !set.is_empty() && (is_uniform(set) || are_all_forced(set)));
    sets.sort_by_key(Vec::len);
    sets
}

fn entrainers(job: &Job, cements: &[usize]) -> Vec<Option<usize>> {
    let materials = job.materials();
    let stock =
        job.plant.of_kind(Kind::AirEntrainer).filter(|&index| !materials[index].is_removed());
    if let Some(forced) = stock.clone().find(|&index| materials[index].is_forced()) {
        return vec![Some(forced)];
    }
    let is_needed = job.needs.needs_entrained_air()
        && !cements.iter().all(|&index| materials[index].entrains_air());
    let options = Vec::from_iter(stock.filter(|_| is_needed).map(Some));
    if options.is_empty() { vec![None] } else { options }
}
