//! A model in memory.

use std::sync::{Arc, OnceLock};

use super::file::ModelFile;
use super::formula::Formula;
use super::strength::PlantLayer;
use crate::concrete::Ingredient;

/// A strength model. Cloning is cheap, and one model serves any number of threads.
///
/// ```
/// use mixwright::{Ingredient::*, Mix, Model};
///
/// let mix = Mix::from_iter([(Cement, 320.0), (Water, 180.0), (FineAggregate, 780.0), (CoarseAggregate, 1050.0)]);
/// let model = Model::builtin();
/// assert!(model.strength(&mix, 7.0) < model.strength(&mix, 28.0));
/// ```
#[derive(Clone, Debug)]
pub struct Model(Arc<(ModelFile, OnceLock<String>)>);

impl Model {
    pub(crate) fn new(file: ModelFile) -> Self {
        Self(Arc::new((file, OnceLock::new())))
    }

    /// The text of its model file.
    pub fn to_json(&self) -> String {
        self.file().to_json()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.file().name
    }

    /// A fingerprint of all that can change a design.
    pub fn hash(&self) -> &str {
        let (file, hash) = &*self.0;
        hash.get_or_init(|| file.hash())
    }

    /// The standard deviation of the plant's results in MPa, where enough of them repeat a recipe.
    pub fn std_dev(&self) -> Option<f64> {
        self.layer()?.std_dev
    }

    /// Whether it was adapted to a plant's own strengths.
    pub fn is_calibrated(&self) -> bool {
        self.file().calibration.is_some()
    }

    /// Whether both are clones of one.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The factor on that deviation for mixes of this mean, as stronger ones often scatter more.
    pub(crate) fn scatter_growth(&self, mean: f64) -> f64 {
        self.layer().and_then(|layer| layer.growth).map_or(1.0, |growth| growth.factor(mean))
    }

    /// What the plant's results suggest of their scatter in MPa, even if too few repeat a recipe to measure it.
    pub(crate) fn suggested_scatter(&self) -> Option<f64> {
        self.layer().filter(|layer| layer.is_local()).map(|layer| layer.scatter)
    }

    /// Whether an ingredient can earn strength.
    pub(crate) fn knows(&self, ingredient: Ingredient) -> bool {
        self.formula().knows(ingredient, &self.file().domain)
    }

    /// Whether a table must give the aggregate's masses for it.
    pub(crate) fn needs_aggregate(&self) -> bool {
        self.file().domain.knows(Ingredient::CoarseAggregate)
    }

    /// Whether it was calibrated or trained on a plant's own strengths.
    pub(crate) fn has_own_results(&self) -> bool {
        self.is_calibrated() || self.layer().is_some_and(PlantLayer::is_local)
    }

    /// The works that its results name, if they name several.
    pub(crate) fn works(&self) -> &[String] {
        self.layer().map_or(&[], |layer| &layer.works)
    }

    pub(crate) fn layer(&self) -> Option<&PlantLayer> {
        self.file().layer.as_ref()
    }

    pub(crate) fn formula(&self) -> &Formula {
        &self.file().formula
    }

    pub(crate) fn file(&self) -> &ModelFile {
        &self.0.0
    }

    /// The same with another layer.
    pub(super) fn with_layer(&self, layer: PlantLayer) -> Self {
        Self::new(ModelFile { layer: Some(layer), ..self.file().clone() })
    }
}
