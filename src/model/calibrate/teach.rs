//! From a table's results to a plant layer.

use std::collections::HashMap;

use crate::concrete::{Ingredient, Specimen, TestResult};
use crate::model::Model;
use crate::model::layer::cells::{Cell, age_step};
use crate::model::layer::fall::Fall;
use crate::model::layer::fit::{Observation, Verdict};
use crate::model::layer::matching::{Identity, Powder, is_powder};
use crate::model::layer::terms::{Source, Term};
use crate::model::layer::{
    Belief, MOST_MATERIALS, MOST_RECIPES, PlantLayer, TestedMaterial, TestedRecipe, scatter,
};
use crate::model::strength::Recipe;
use crate::record::{NamedMass, Register, StrengthTest, TestedMix, Usable};
use crate::statistics::median;

/// Materials do not make results this many times stronger or weaker than the model's.
pub const LARGEST_RATIO: f64 = 3.5;

/// Kilograms by the index of the powder.
type Masses = Vec<(usize, f64)>;

pub struct Lesson {
    pub layer: PlantLayer,
    /// One for each of the table's mixes.
    pub recipes: Vec<Recipe>,
    pub cells: Vec<Judged>,
    pub falls: Vec<Fall>,
}

/// A cell with its strength in MPa before the fit, and with its mix left out of the fit.
pub struct Judged {
    pub cell: Cell,
    pub before: f64,
    pub held_out: f64,
    pub is_odd: bool,
}

/// Fits the untaught layer of `base` to a table. `class` is that of cements which state none.
pub fn teach(
    base: &Model,
    table: &Usable,
    class: Option<f64>,
    least_leftover: f64,
) -> Result<Lesson, String> {
    let mut layer = base.layer().cloned().unwrap_or_else(PlantLayer::usual);
    let (listed, by_mix) = powders_of(&table.mixes);
    if listed.len() > MOST_MATERIALS {
        return Err(format!(
            "the results name {} cements and additions, and a model takes {MOST_MATERIALS}",
            listed.len()
        ));
    }
    let (mut cells, falls) = Cell::all(table);
    // A classical formula knows no other age.
    cells.retain(|cell| base.is_network() || age_step(cell.summary.age) == 0);
    if cells.is_empty() {
        return Err(format!(
            "the model `{}` needs results at 28 days, and there are none",
            base.name()
        ));
    }
    let mut counts = vec![0; listed.len()];
    for cell in &cells {
        by_mix[cell.mix].iter().for_each(|&(index, _)| counts[index] += cell.members.len());
    }
    // A powder of a batch without a strength is not tested.
    let mut powders = Vec::new();
    for (mass, results) in listed.iter().zip(counts) {
        let (ingredient, mut grade) = (mass.ingredient, Identity::of_mass(mass, class).grade);
        if mass.cement_class.or(class).is_none() {
            grade.class = base.file().cement_class;
        }
        let tested = (results > 0).then_some(layer.materials.len());
        powders.push(Powder { source: Source { ingredient, tested }, grade });
        let grade = (ingredient == Ingredient::Cement).then_some(grade);
        layer.materials.extend(tested.map(|_| TestedMaterial {
            name: mass.name.clone(),
            ingredient,
            grade,
            results,
        }));
    }
    let recipe = |(tested, own): (&TestedMix, &Masses)| Recipe {
        mix: tested.mix,
        powders: own.iter().map(|&(index, kg)| (powders[index], kg)).collect(),
    };
    let recipes = Vec::from_iter(table.mixes.iter().zip(&by_mix).map(recipe));

    let before = Vec::from_iter(cells.iter().map(|cell| {
        let (strength, factor) = base.before_layer(&recipes[cell.mix], cell.summary.age);
        base.bounded(strength) * factor
    }));
    if let Some(absurd) = before.iter().find(|predicted| !(0.01..1000.0).contains(*predicted)) {
        return Err(format!(
            "the model `{}` predicts {absurd:.1} MPa for one of the mixes, which no calibration mends",
            base.name()
        ));
    }
    let ratio = median(cells.iter().zip(&before).map(|(cell, before)| cell.recent_mean / before));
    if ratio.max(ratio.recip()) > LARGEST_RATIO {
        return Err(format!(
            "the strengths are {ratio:.2} times the model's, which points to another unit; state it with {}",
            table.wording.option("units", "UNIT")
        ));
    }
    // The scale takes the level, so that the link works where it is nearly a logarithm. The prior
    // stays where it was.
    let link = base.link();
    layer.scale *= ratio;
    let loadings = vec![layer.priors.level];
    layer.beliefs = vec![Belief { term: Term::Level, mean: -ratio.ln(), loadings }];
    let seen = Vec::from_iter(cells.iter().zip(&before).map(|(cell, before)| Observation {
        cell,
        features: base.features(&recipes[cell.mix], cell.summary.age),
        miss: link.shift(cell.recent_mean / (before * ratio)),
        expected: before * ratio,
    }));
    let verdicts = layer
        .learn(&seen, least_leftover)
        .ok_or("the results are too far from the model to calibrate it")?;
    let judged = |((cell, before), verdict): ((Cell, f64), Verdict)| Judged {
        cell,
        before,
        held_out: before * ratio * link.factor(verdict.held_out),
        is_odd: verdict.is_odd,
    };
    let cells = Vec::from_iter(cells.into_iter().zip(before).zip(verdicts).map(judged));
    let sound = Vec::from_iter(cells.iter().filter(|each| !each.is_odd).map(|each| &each.cell));
    layer.remember(&sound, &recipes);
    Ok(Lesson { layer, recipes, cells, falls })
}

impl PlantLayer {
    /// Adds the ages and the recipes of some cells, and takes the standard deviation from them.
    pub(super) fn remember(&mut self, cells: &[&Cell], recipes: &[Recipe]) {
        self.ages.extend(cells.iter().map(|cell| cell.summary.age));
        self.ages.sort_unstable_by(f64::total_cmp);
        self.ages.dedup_by_key(|age| age_step(*age));

        let mut mixes = Vec::from_iter(cells.chunk_by(|a, b| a.mix == b.mix));
        let count = |cells: &[&Cell]| cells.iter().map(|cell| cell.summary.count).sum::<usize>();
        mixes.sort_by_key(|cells| std::cmp::Reverse(count(cells)));
        let kept = mixes.iter().take(MOST_RECIPES).map(|cells| {
            let Recipe { mix, powders } = &recipes[cells[0].mix];
            let powders = powders.iter().filter_map(|(each, kg)| Some((each.source.tested?, *kg)));
            let results = cells.iter().map(|cell| cell.summary).collect();
            TestedRecipe { mix: *mix, powders: powders.collect(), results }
        });
        self.recipes.splice(..0, kept);
        self.recipes.truncate(MOST_RECIPES);

        if let Some((std_dev, growth)) = scatter::measure(cells) {
            (self.std_dev, self.growth) = (Some(std_dev), Some(growth));
        }
    }

    /// Goes back to the predictions and the leftover of `untaught`, and keeps what was learned of Σ.
    pub(in crate::model) fn keep_only_doubt(&mut self, untaught: &Self) {
        (self.scale, self.leftover) = (untaught.scale, self.leftover.max(untaught.leftover));
        self.beliefs.iter_mut().for_each(|belief| belief.mean = 0.0);
    }
}

/// The distinct powders of some mixes, and each mix's kilograms by their index.
pub fn powders_of(mixes: &[TestedMix]) -> (Vec<&NamedMass>, Vec<Masses>) {
    let (mut listed, mut known, mut by_mix) = (Vec::new(), HashMap::new(), Vec::new());
    for mix in mixes {
        let powders = mix.materials.iter().filter(|mass| is_powder(mass.ingredient));
        by_mix.push(Vec::from_iter(powders.map(|mass| {
            let index = *known.entry((&mass.name, mass.ingredient)).or_insert_with(|| {
                listed.push(mass);
                listed.len() - 1
            });
            (index, mass.kg)
        })));
    }
    (listed, by_mix)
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
