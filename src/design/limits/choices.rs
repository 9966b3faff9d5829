//! The discrete choices of a recipe: its cements, its largest aggregate and its entrainer.
//!
//! A design tries every choice that the stock allows, and `check` reads the choice off the recipe.
//! No limit looks at a material outside the choice. So stock that a recipe does not use never changes its
//! verdict, and more stock costs more only where it ends the allowance for a poor blend.

use super::routes::{self, Routes};
use crate::concrete::{Kind, Material, Shape, USUAL_SIZE, largest_size};
use crate::spec::{Job, Quantity, Side};

/// No advice allows a blend with this share under 2 mm.
const ALL_SAND: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aggregates {
    /// The largest size, in mm.
    pub size: f64,
    /// Crushed if all the coarse aggregate is. Only the classical formulas tell the two apart.
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// A blend is judged by the weakest of its cements.
    pub cements: Vec<usize>,
    /// How many of them one recipe may hold.
    pub most_cements: usize,
    pub aggregates: Aggregates,
    pub entrainer: Option<usize>,
    /// For each material, whether the recipe may hold it.
    pub usable: Vec<bool>,
    pub routes: Routes,
}

impl Aggregates {
    fn admit(self, material: &Material) -> bool {
        let is_rounded = material.kind == Kind::Coarse
            && material.aggregate().is_some_and(|each| each.shape == Shape::Rounded);
        let is_of_other_shape = self.shape == Shape::Crushed && is_rounded;
        !is_of_other_shape && (material.is_forced() || material.size() <= self.size)
    }

    /// The variants at one size that some of these aggregates can make.
    fn variants<'a>(
        job: &Job,
        size: f64,
        mut stock: impl Iterator<Item = &'a Material>,
    ) -> Vec<Self> {
        let crushed = Self { size, shape: Shape::Crushed };
        let has_crushed = job.model.formula().is_classical()
            && stock.any(|each| {
                each.kind == Kind::Coarse && each.size() >= size && crushed.admit(each)
            });
        [Self { size, shape: Shape::Rounded }]
            .into_iter()
            .chain(has_crushed.then_some(crushed))
            .collect()
    }

    /// Largest first, which most often wins.
    fn all(job: &Job) -> Vec<Self> {
        let needs = &job.needs;
        let stock =
            job.materials().iter().filter(|each| each.kind.is_aggregate() && needs.is_usable(each));
        let mut sizes = Vec::from_iter(stock.clone().map(Material::size));
        sizes.sort_by(|a, b| b.total_cmp(a));
        sizes.dedup();
        let largest = sizes.first().copied().unwrap_or(USUAL_SIZE);
        let bars_mortar = needs.advice && needs.own_bound(Quantity::SandShare, Side::Max).is_none();
        sizes.retain(|&size| {
            let mut admitted = stock.clone().filter(|each| each.size() <= size || each.is_forced());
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
    ///
    /// Cements that neither a rule nor the model tells apart are in one choice, whose search picks among them.
    pub fn all(job: &Job) -> Vec<Self> {
        Self::of_sets(
            job,
            &cement_sets(job, &|one, other| are_alike(job, one, other)),
            Aggregates::all(job),
        )
    }

    /// The same with each cement in choices of its own.
    pub fn all_apart(job: &Job) -> Vec<Self> {
        Self::of_sets(job, &cement_sets(job, &|_, _| false), Aggregates::all(job))
    }

    pub fn one_of_each_size(job: &Job) -> Vec<Self> {
        let sets = cement_sets(job, &|one, other| are_alike(job, one, other));
        let mut choices = Self::of_sets(job, &sets[..1], Aggregates::all(job));
        choices.dedup_by_key(|choice| choice.aggregates.size);
        choices
    }

    fn of_sets(job: &Job, cement_sets: &[Vec<usize>], aggregates: Vec<Aggregates>) -> Vec<Self> {
        let (materials, mut choices) = (job.materials(), Vec::new());
        for (position, aggregate) in aggregates.into_iter().enumerate() {
            for cements in cement_sets {
                for entrainer in entrainers(job, cements) {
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
                    let usable = Vec::from_iter(usable);
                    choices.extend(routes::all(job, &usable).into_iter().map(|routes| Self {
                        cements: cements.clone(),
                        most_cements: job.needs.cements,
                        aggregates: aggregate,
                        entrainer,
                        usable: usable.clone(),
                        routes,
                    }));
                }
            }
        }
        choices
    }

    /// Without the cements in whose place a recipe has a like one.
    pub fn settled_by(mut self, job: &Job, kg: &[f64]) -> Self {
        let all = std::mem::take(&mut self.cements);
        for &index in &all {
            let mut rivals = all.iter().filter(|&&other| other < index || kg[other] > 0.0);
            self.usable[index] =
                kg[index] > 0.0 || !rivals.any(|&other| are_alike(job, index, other));
            self.cements.extend(self.usable[index].then_some(index));
        }
        self
    }

    /// The choice that a recipe has made.
    pub fn of_recipe(job: &Job, kg: &[f64]) -> Self {
        let materials = job.materials();
        let used = |kind: Kind| job.plant.of_kind(kind).filter(|&index| kg[index] > 0.0);
        let weighed = || materials.iter().zip(kg.iter().copied()).filter(|(_, kg)| *kg > 0.0);
        let total = |chosen: &dyn Fn(&Material) -> bool| {
            weighed().filter(|each| chosen(each.0)).map(|each| each.1).sum::<f64>()
        };
        let stock = weighed().map(|each| each.0).filter(|each| each.kind.is_aggregate());

        let size = largest_size(weighed());
        let mut variants = Aggregates::variants(job, size, stock.clone());
        let admits_all = |variant: &Aggregates| {
            stock.clone().filter(|each| each.size() <= size).all(|each| variant.admit(each))
        };
        variants.retain(admits_all);
        let aggregates = variants.pop().unwrap_or(Aggregates { size, shape: Shape::Rounded });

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
        Self {
            most_cements: cements.len(),
            cements,
            aggregates,
            entrainer,
            usable,
            routes: routes::of_recipe(job, kg),
        }
    }
}

fn are_alike(job: &Job, one: usize, other: usize) -> bool {
    let [this, that] = [one, other].map(|index| &job.materials()[index]);
    this.cement_type().zip(that.cement_type()).is_some_and(|(own, theirs)| own.is_ruled_as(theirs))
        && !(this.is_forced() || that.is_forced())
        && this.water_demand.is_some() == that.water_demand.is_some()
        && job.stock().takes_as_one(one, other)
}

/// Each set of at most `concrete.cements` sorts of cement that holds all those with a `min`, single sorts first.
fn cement_sets(job: &Job, are_alike: &dyn Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let materials = job.materials();
    let mut stock = Vec::from_iter(
        job.plant.of_kind(Kind::Cement).filter(|&index| !materials[index].is_removed()),
    );
    if stock.is_empty() {
        stock.extend(job.plant.of_kind(Kind::Cement));
    }
    // Each set with its number of sorts.
    let mut sets: Vec<(usize, Vec<usize>)> = vec![(0, Vec::new())];
    while let Some(&first) = stock.first() {
        let sort = Vec::from_iter(
            stock.extract_if(.., |other| *other == first || are_alike(first, *other)),
        );
        let open = sets.iter().filter(|(sorts, _)| *sorts < job.needs.cements);
        let grown =
            Vec::from_iter(open.map(|(sorts, set)| (sorts + 1, [&set[..], &sort].concat())));
        if materials[first].is_forced() {
            sets.clear();
        }
        sets.extend(grown);
    }
    sets.sort_by_key(|(sorts, _)| *sorts);
    let mut sets = Vec::from_iter(sets.into_iter().map(|(_, set)| set));
    sets.iter_mut().for_each(|set| set.sort_unstable());
    // A cement that entrains air does so only at its full strength.
    let entrains = |&index: &usize| materials[index].entrains_air();
    let is_uniform = |set: &Vec<usize>| set.iter().all(entrains) || !set.iter().any(entrains);
    let are_all_forced = |set: &Vec<usize>| set.iter().all(|&index| materials[index].is_forced());
    sets.retain(|set| !set.is_empty() && (is_uniform(set) || are_all_forced(set)));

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
