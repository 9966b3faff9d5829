//! Adapts a model to one mix whose mean strength is known.

use crate::concrete::{Ingredient, Material};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::model::Model;
use crate::model::file::{Calibration, ModelFile};
use crate::model::layer::cells::Cell;
use crate::model::layer::fit::Observation;
use crate::model::layer::{PlantLayer, Summary};
use crate::model::strength::Conditions;

impl Model {
    /// Adds what `results` results of one recipe say, to any that the model already has. `mean` and
    /// `std_dev` are in MPa on the model's specimen, as they would be without entrained air.
    ///
    /// # Errors
    /// The recipe has no cement or no water, or its strength is out of all proportion to it.
    pub(crate) fn with_known_mix(
        &self,
        materials: &[Material],
        kg: &[f64],
        mean: f64,
        age: f64,
        results: usize,
        std_dev: Option<f64>,
    ) -> Result<Self> {
        let mut layer = self.layer().cloned().unwrap_or_else(PlantLayer::usual);
        layer.enlist(materials, |index| kg[index] > 0.0, results);
        // The age decides whether a cement keeps the hardening that it is fitted with.
        layer.ages.push(age);
        let named = Self::new(ModelFile { layer: Some(layer.clone()), ..self.file().clone() });
        let recipe =
            named.response(&named.stock(materials), &[], age, &Conditions::USUAL).recipe(kg);
        let is_concrete =
            recipe.mix[Ingredient::Cement] > 0.0 && recipe.mix[Ingredient::Water] > 0.0;
        ensure!(is_concrete, "recipe", "expected cement and water in it");
        let predicted = named.estimate(&recipe, age).mean;
        ensure!(
            (mean / predicted).max(predicted / mean) <= super::teach::LARGEST_RATIO,
            "mean",
            "expected something near {predicted:.0} MPa for this recipe, found {mean:.1} MPa; state its unit"
        );

        let cell =
            Cell::of_summary(Summary { age, count: results.max(1), mean, std_dev, measured: None });
        let (strength, factor) = named.before_layer(&recipe, age);
        let miss = named.link().shift(mean / (strength * factor));
        let seen = Observation {
            cell: &cell,
            features: named.features(&recipe, age),
            miss,
            expected: mean,
        };
        let is_sound = layer.learn(&[seen], 0.0).is_some_and(|verdicts| !verdicts[0].is_odd);
        if !is_sound {
            let message = format!(
                "{mean:.1} MPa is at odds with the model's other results, which give {predicted:.1} MPa"
            );
            return Err(Error::new(ErrorKind::Invalid, message).under("mean"));
        }
        layer.remember(&[&cell], &[recipe]);
        let calibration = match self.file().calibration.clone() {
            Some(old) => Calibration {
                data: format!("{} and a known mix", old.data),
                results: old.results + results,
                mixes: old.mixes + 1,
                ..old
            },
            None => Calibration {
                data: "a known mix".to_owned(),
                results,
                mixes: 1,
                bolomey: None,
                specimen: self.specimen_note().is_none().then(|| self.specimen()),
            },
        };
        let file =
            ModelFile { layer: Some(layer), calibration: Some(calibration), ..self.file().clone() };
        file.validate()?;
        Ok(Self::new(file))
    }
}
