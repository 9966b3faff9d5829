//! From a table's results to a plant layer.

use super::groups::{Group, Results};
use super::scatter;
use crate::concrete::maturity::age_step;
use crate::concrete::{Ingredient, MATURE_AGE, Specimen, TestResult};
use crate::model::formula::curve::AgeScale;
use crate::model::grade::{FOLLOWS_CERTIFICATE, least_certificate};
use crate::model::identity::{
    Identity, Known, MOST_MATERIALS, Source, TestedMaterial, distinct_materials,
};
use crate::model::loaded::Model;
use crate::model::strength::{
    Coordinate, MOST_RECIPES, PlantLayer, Recipe, Summary, Term, TestedRecipe, features,
    scatter_base,
};
use crate::record::{NamedMass, Register, StrengthTest, Usable};
use crate::statistics::posterior::{Belief, Posterior};
use crate::statistics::regression::{Fitted, Observation, Prior, regress};
use crate::statistics::{median, range};
use crate::units::rounded;

/// Materials do not make results this many times stronger or weaker than the model's.
pub const LARGEST_RATIO: f64 = 3.5;
/// No plant follows a formula more closely than this.
const LEAST_RESIDUAL: f64 = 0.02;
/// The deviation of ln strength that a mix has at one age alone, at 7 days, and after a year's drift.
const OF_AN_AGE: f64 = 0.03;
const DRIFT: f64 = 0.06;
/// From this many deviations on, what rests on one high result counts as uncertain.
const SUSPECT_HIGH: f64 = 1.0;
/// Results may flatten the fall of strength with water by at most this share, and a stone may steepen
/// the top of the curve by this much.
const MOST_FLATTENING: f64 = 0.4;
const MOST_BEND: f64 = 0.2;
/// In % of the volume. Masses that fill less lack an ingredient, and smaller differences are of densities.
const LEAST_FILLED: f64 = 80.0;
const NOTABLE_VOIDS: f64 = 3.0;
const TOO_FAR: &str = "the results are too far from the model to calibrate it";

pub struct LayerFit {
    pub layer: PlantLayer,
    /// One for each of the table's mixes.
    pub recipes: Vec<Recipe>,
    pub groups: Vec<FittedGroup>,
    /// For each recipe and age: its mix, its results, on how many days they were cast, and the mean level of their works.
    summaries: Vec<(usize, Summary, usize, f64)>,
}

/// A group with its strength in MPa before the fit, and with its mix left out of the fit.
pub struct FittedGroup {
    pub group: Group,
    pub before: f64,
    pub held_out: f64,
    /// How many deviations it lies from what all other groups predict.
    pub surprise: f64,
}

/// Fits the unfitted layer of `base` to a table. `class` is that of cements which state none.
pub fn fit_layer(
    base: &Model,
    table: &Usable,
    class: Option<f64>,
    least_residual: f64,
) -> Result<LayerFit, String> {
    let mut layer = base.layer().cloned().ok_or(TOO_FAR)?;
    let (listed, by_mix) = distinct_materials(&table.mixes);
    if listed.len() > MOST_MATERIALS {
        return Err(format!(
            "the results name {} materials, and a model takes {MOST_MATERIALS}",
            listed.len()
        ));
    }
    let cement_of = |result: usize| {
        let cements = by_mix[table.details[result].mix]
            .iter()
            .filter(|(index, _)| listed[*index].ingredient == Ingredient::Cement);
        cements.max_by(|a, b| a.1.total_cmp(&b.1)).map(|&(index, _)| index)
    };
    let mut latest = vec![None; listed.len()];
    for (result, detail) in table.details.iter().enumerate() {
        if let Some((certificate, cement)) =
            detail.certificate.and_then(|own| Some((own, cement_of(result)?)))
        {
            latest[cement] = latest[cement]
                .filter(|&(date, _)| date > detail.date)
                .or(Some((detail.date, certificate)));
        }
    }
    // A fall that both the certificates and the results show counts once.
    let present = |result: usize| {
        let detail = &table.details[result];
        let certified = detail.certificate.and_then(|then| {
            Some((latest[cement_of(result)?]?.1 / then).powf(FOLLOWS_CERTIFICATE))
        });
        certified.unwrap_or(1.0).min(1.0 - detail.since_fallen)
    };
    let results =
        Results::new(table, present, |age| !base.formula().is_classical() || age_step(age) == 0);
    let by_works = (2..=MOST_MATERIALS).contains(&table.works.len());
    let groups = results.groups(by_works);
    if groups.is_empty() {
        return Err(format!(
            "the model `{}` needs results at 28 days, and there are none",
            base.name()
        ));
    }
    layer.works = table.works.iter().filter(|_| by_works).cloned().collect();

    // A material of a batch without a strength is not tested.
    let mut counts = vec![0; listed.len()];
    for group in &groups {
        by_mix[group.mix].iter().for_each(|&(index, _)| counts[index] += group.members.len());
    }
    let mut parts = Vec::new();
    for ((&mass, results), dated) in listed.iter().zip(counts).zip(&latest) {
        // A certificate without a date may be newer than the results, so it lowers them no further than its class.
        let undated =
            mass.certificate.map(|own| own.max(least_certificate(mass.cement_class.or(class))));
        let identity = Identity::of_mass(
            &NamedMass { certificate: dated.map(|(_, own)| own).or(undated), ..mass.clone() },
            class,
        );
        let mut grade = identity.grade;
        if mass.cement_class.or(class).is_none() {
            grade.class = base.file().cement_class;
        }
        let tested = (results > 0).then_some(layer.materials.len());
        parts.push(Known { source: Source { ingredient: mass.ingredient, tested }, grade });
        layer.materials.extend(tested.map(|_| TestedMaterial::new(&identity, grade, results)));
    }
    let recipes = Vec::from_iter(table.mixes.iter().zip(&by_mix).map(|(tested, own)| Recipe {
        mix: tested.mix,
        parts: own.iter().map(|&(index, kg)| (parts[index], kg)).collect(),
    }));
    let cast =
        Vec::from_iter(groups.iter().map(|group| recipes[group.mix].as_batched(&group.masses)));

    let before = Vec::from_iter(groups.iter().zip(&cast).map(|(group, recipe)| {
        let (strength, factor) = base.before_layer(recipe, group.age);
        base.bounded(strength) * factor
    }));
    if let Some(absurd) = before.iter().find(|predicted| !(0.01..1000.0).contains(*predicted)) {
        return Err(format!(
            "the model `{}` predicts {absurd:.1} MPa for one of the mixes, which no calibration mends",
            base.name()
        ));
    }
    let ratio = median(groups.iter().zip(&before).map(|(group, before)| group.mean / before));
    if ratio.max(ratio.recip()) > LARGEST_RATIO {
        return Err(format!(
            "the strengths are {ratio:.2} times the model's, which points to another unit; state it with {}",
            table.wording.option("units", "UNIT")
        ));
    }
    // The scale takes the level, so that the link works where it is nearly a logarithm. The prior stays
    // where it was, but has a heavy tail on the weak side: results far below it are believed.
    let expected =
        layer.project(&base.features(&cast[0], MATURE_AGE, Default::default(), 0.0)).variance();
    let variance = layer.priors.level.powi(2) + (ratio.ln().min(0.0).powi(2) - expected).max(0.0);
    layer.scale *= ratio;
    layer.beliefs = Posterior(vec![Belief {
        term: Term::Level,
        mean: -ratio.ln(),
        loadings: vec![variance.sqrt()],
    }]);
    layer.season = results.season();
    let filled = Vec::from_iter(
        groups.iter().map(|group| group.masses.filled() + group.circumstances.entrained_air),
    );
    let (least, most) = range(filled.iter().copied());
    let shows_voids =
        least > LEAST_FILLED && most - least > NOTABLE_VOIDS && !base.formula().is_classical();
    layer.filled = shows_voids.then(|| rounded(median(filled.into_iter()), 2));

    let named = base.with_layer(layer.clone());
    let seen = groups.iter().zip(&cast).zip(&before);
    let seen = Vec::from_iter(seen.map(|((group, recipe), before)| {
        named.observation(group, recipe, before * ratio, before * ratio)
    }));
    let fitted = named.update(&mut layer, &seen, least_residual).ok_or(TOO_FAR)?;

    let level = |works: Option<usize>| {
        works.filter(|_| by_works).map_or(0.0, |index| layer.beliefs.mean(Term::Works(index)))
    };
    let summaries = Vec::from_iter(results.by_age.iter().map(|members| {
        let (summary, days, level) = results.summary(members, level);
        (table.details[members[0]].mix, summary, days, level)
    }));
    let groups =
        groups.into_iter().zip(before).enumerate().map(|(index, (group, before))| FittedGroup {
            group,
            before,
            held_out: before * ratio * base.link().factor(fitted.held_out[index]),
            surprise: fitted.surprises[index],
        });
    let mut fit = LayerFit { layer, recipes, groups: groups.collect(), summaries };
    fit.remember(base);
    Ok(fit)
}

impl LayerFit {
    /// Puts the ages, the recipes and their standard deviation into the layer, under the formula of `base`.
    pub fn remember(&mut self, base: &Model) {
        self.layer.recipes.clear();
        let (model, summaries) = (base.with_layer(self.layer.clone()), &self.summaries);
        let mut by_mix = Vec::from_iter(summaries.chunk_by(|a, b| a.0 == b.0));
        by_mix.sort_by_key(|own| {
            std::cmp::Reverse(own.iter().map(|(_, summary, ..)| summary.count).sum::<usize>())
        });
        for own in by_mix.into_iter().take(MOST_RECIPES).rev() {
            let recipe = &self.recipes[own[0].0];
            let results = own.iter().map(|&(_, summary, _, level)| {
                let predicted = rounded(model.estimate(recipe, summary.age).mean * level.exp(), 3);
                Summary { predicted: Some(predicted.clamp(1e-3, 1e4)), ..summary }
            });
            self.layer.add_recipe(recipe, results.collect(), Some(own[0].0));
        }
        self.layer.add_ages(summaries.iter().map(|(_, summary, ..)| summary.age));
        self.layer.measure_scatter(&Vec::from_iter(
            summaries.iter().map(|&(_, summary, days, _)| (summary, days)),
        ));
    }
}

impl Model {
    /// A group against `by_formula`, its strength on the layer's scale. `expected` is roughly its true mean.
    pub(super) fn observation(
        &self,
        group: &Group,
        recipe: &Recipe,
        by_formula: f64,
        expected: f64,
    ) -> Observation<Term> {
        // A single result's own noise must not decide how far up the curve it lies.
        let reliability = (group.effective_size - 1.0) / (group.effective_size + 1.0);
        let top = self
            .layer()
            .map_or(0.0, |layer| layer.top(expected * (group.mean / expected).powf(reliability)));
        let (age, base) = (AgeScale::of(group.age), scatter_base(expected));
        let freedom = group.std_dev.map_or(0.0, |_| group.count as f64 - 1.0);
        Observation {
            group: group.mix,
            features: self.features(recipe, group.age, group.circumstances, top),
            value: self.link().shift(group.mean / by_formula),
            count: group.count as f64,
            per_scatter: (group.effective_size * base * base).recip(),
            fixed: OF_AN_AGE.powi(2) * (age.late - age.early) + DRIFT.powi(2) * group.years_old,
            within: (freedom * (group.std_dev.unwrap_or(0.0) * base / expected).powi(2), freedom),
        }
    }

    /// Updates a layer by some observations. Whatever they say, strength keeps falling with water at every age.
    pub(super) fn update(
        &self,
        layer: &mut PlantLayer,
        seen: &[Observation<Term>],
        least_residual: f64,
    ) -> Option<Fitted<Term>> {
        let [youngest, oldest] = self.file().domain.age;
        let mut at_most =
            Vec::from_iter([youngest, MATURE_AGE.clamp(youngest, oldest), oldest].map(|age| {
                let slope = self.formula().curve().map_or(0.0, |curve| curve.least_fall(age));
                (features(&[(Coordinate::Water, 1.0)], age), MOST_FLATTENING * slope)
            }));
        let tested = layer
            .materials
            .iter()
            .enumerate()
            .map(|(index, each)| Source { ingredient: each.ingredient, tested: Some(index) });
        let sources =
            tested.chain([Source { ingredient: Ingredient::CoarseAggregate, tested: None }]);
        at_most.extend(
            sources
                .filter(|source| Ingredient::AGGREGATES.contains(&source.ingredient))
                .map(|source| (vec![(Term::Top(source), 1.0)], MOST_BEND)),
        );
        at_most.push((vec![(Term::Voids, 1.0)], 0.0));
        let prior = Prior {
            posterior: &layer.beliefs,
            deviation: &|term| layer.priors.deviation(term),
            residual: layer.residual,
            scatter: layer.scatter,
            least_residual: least_residual.max(LEAST_RESIDUAL),
            at_most: &at_most,
            suspect_high: Some(SUSPECT_HIGH),
        };
        let mut fitted = regress(&prior, seen)?;
        (layer.beliefs, layer.residual, layer.scatter) =
            (std::mem::take(&mut fitted.posterior), fitted.residual, fitted.scatter);
        Some(fitted)
    }
}

impl PlantLayer {
    /// Puts a recipe before the others.
    pub(super) fn add_recipe(
        &mut self,
        recipe: &Recipe,
        results: Vec<Summary>,
        tests: Option<usize>,
    ) {
        let masses = recipe
            .parts
            .iter()
            .filter_map(|(part, kg)| Some((part.source.tested?, rounded(*kg, 3))));
        self.recipes
            .insert(0, TestedRecipe { mix: recipe.mix, masses: masses.collect(), results, tests });
        self.recipes.truncate(MOST_RECIPES);
    }

    pub(super) fn add_ages(&mut self, ages: impl Iterator<Item = f64>) {
        self.ages.extend(ages);
        self.ages.sort_unstable_by(f64::total_cmp);
        self.ages.dedup_by_key(|age| age_step(*age));
    }

    /// From some recipes' results, each with the days on which they were cast, if they measure production.
    pub(super) fn measure_scatter(&mut self, summaries: &[(Summary, usize)]) {
        if let Some((std_dev, growth)) = scatter::measure(summaries) {
            (self.std_dev, self.growth) = (Some(std_dev), Some(growth));
        }
    }

    /// Goes back to the predictions and the residual of `unfitted`, and keeps what was learned of Σ.
    pub(in crate::model) fn keep_only_uncertainty(&mut self, unfitted: &Self) {
        (self.scale, self.residual) = (unfitted.scale, self.residual.max(unfitted.residual));
        self.beliefs.0.iter_mut().for_each(|belief| belief.mean = 0.0);
        self.recipes
            .iter_mut()
            .flat_map(|recipe| &mut recipe.results)
            .for_each(|summary| summary.predicted = None);
    }
}

/// Bare results as a table.
pub fn usable_of(results: &[TestResult], specimen: Option<Specimen>) -> Usable {
    let mut register = Register { specimen, ..Register::default() };
    for &TestResult { mix, age, strength } in results {
        let masses = Ingredient::ALL.map(|each| NamedMass::new(None, each, mix[each]));
        register.record(&masses).tests.push(StrengthTest { age, specimens: vec![strength] });
    }
    register.usable()
}
