//! Adapts a model to one mix whose mean strength is known.

use super::fit::LARGEST_RATIO;
use super::groups::Group;
use crate::concrete::{Ingredient, Material};
use crate::error::{Error, Result, ensure};
use crate::model::file::{Calibration, ModelFile};
use crate::model::loaded::Model;
use crate::model::strength::{Circumstances, Summary};

/// The deviations from a model's other results at which a known mix is at odds with them.
const AT_ODDS: f64 = 4.0;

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
        let mut layer = self.layer().cloned().unwrap_or_else(Self::usual_layer);
        self.enlist(&mut layer, materials, |index| kg[index] > 0.0, results);
        // The age decides whether a cement keeps the hardening that it is fitted with.
        layer.add_ages([age].into_iter());
        let named = self.with_layer(layer.clone());
        let recipe = named.stock(materials, false).recipe(kg);
        let is_concrete =
            recipe.mix[Ingredient::Cement] > 0.0 && recipe.mix[Ingredient::Water] > 0.0;
        ensure!(is_concrete, "recipe", "expected cement and water in it");
        let predicted = named.estimate(&recipe, age).mean;
        ensure!(
            (mean / predicted).max(predicted / mean) <= LARGEST_RATIO,
            "mean",
            "expected something near {predicted:.0} MPa for this recipe, found {mean:.1} MPa; state its unit"
        );

        let (count, circumstances) = (results.max(1), Circumstances::default());
        let (masses, effective_size) = (recipe.mix, count as f64);
        let group = Group {
            mix: 0,
            members: Vec::new(),
            age,
            circumstances,
            masses,
            mean,
            count,
            effective_size,
            std_dev,
            years_old: 0.0,
        };
        let (strength, factor) = named.before_layer(&recipe, age);
        let seen = named.observation(&group, &recipe, strength * factor, mean);
        if named
            .update(&mut layer, &[seen], 0.0)
            .is_none_or(|fitted| fitted.surprises[0].abs() > AT_ODDS * effective_size.sqrt())
        {
            let message = format!(
                "{mean:.1} MPa is at odds with the model's other results, which give {predicted:.1} MPa"
            );
            return Err(Error::invalid("mean", message));
        }
        let predicted = Some(self.with_layer(layer.clone()).estimate(&recipe, age).mean);
        let summary = Summary { age, count, mean, std_dev, measured: None, predicted };
        layer.add_recipe(&recipe, vec![summary], None);
        layer.measure_scatter(&[(summary, count)]);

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
