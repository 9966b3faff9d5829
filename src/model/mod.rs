//! Strength models: a formula or a network, a plant layer that corrects it and holds its doubt, and
//! its domain and provenance.

mod air;
mod builtin;
pub(crate) mod calibrate;
pub(crate) mod card;
mod curve;
pub(crate) mod domain;
mod draws;
mod equation;
pub(crate) mod evaluate;
pub(crate) mod file;
mod grade;
mod held_out;
pub(crate) mod layer;
pub(crate) mod net;
pub(crate) mod papers;
pub(crate) mod predict;
pub(crate) mod quantity;
mod released;
pub(crate) mod response;
mod specimen;
mod strength;
pub(crate) mod train;
mod water;

use std::path::Path;
use std::sync::Arc;

pub use calibrate::{Calibrated, Gain, OddResult, Ranged, Worth};
pub use card::Card;
pub use evaluate::{ErrorSpread, Errors, Evaluation};
pub use papers::Procedure;
pub use predict::{Prediction, RowPrediction};
pub use train::{Method, Rival, Trained};

use crate::concrete::Ingredient;
use crate::error::{Error, ErrorKind, Result, ensure_at_most};
use crate::text::{read_text, unknown};
use curve::BinderCurve;
use file::{Formula, ModelFile};
use layer::PlantLayer;

const LARGEST_FILE: usize = 8 << 20;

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
pub struct Model {
    file: Arc<ModelFile>,
    hash: Arc<str>,
}

impl Model {
    pub(crate) fn new(file: ModelFile) -> Self {
        Self { hash: file.hash().into(), file: Arc::new(file) }
    }

    /// One of `builtin`, `bolomey`, `feret` and `ziolkowski-2019`, or else the model in that file.
    ///
    /// # Errors
    /// There is no such name or file, or the file is damaged or of a later version.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if let Some(model) = builtin::named(&name) {
            return Ok(model());
        }
        if !name.contains(['.', '/', '\\']) && !path.exists() {
            return Err(Error::new(
                ErrorKind::Invalid,
                unknown("model", &name, &builtin::NAMED.map(|each| each.0)),
            ));
        }
        Self::from_json(&read_text(path, LARGEST_FILE as u64)?).map_err(|error| error.in_file(path))
    }

    pub(crate) fn is_named(name: &str) -> bool {
        builtin::named(name).is_some()
    }

    /// Reads the text of a model file.
    ///
    /// # Errors
    /// The text is damaged, too long or of a later version.
    pub fn from_json(text: &str) -> Result<Self> {
        ensure_at_most("bytes", text.len(), LARGEST_FILE)?;
        ModelFile::from_json(text).map(Self::new)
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
        &self.hash
    }

    /// The standard deviation of the plant's results in MPa, where enough of them repeat a recipe.
    pub fn std_dev(&self) -> Option<f64> {
        self.layer()?.std_dev
    }

    /// The factor on that deviation for mixes of this mean, as stronger ones often scatter more.
    pub(crate) fn scatter_growth(&self, mean: f64) -> f64 {
        self.layer().and_then(|layer| layer.growth).map_or(1.0, |growth| growth.factor(mean))
    }

    /// Whether a table must give the aggregate's masses for it.
    pub(crate) fn needs_aggregate(&self) -> bool {
        self.is_network() && self.knows(Ingredient::CoarseAggregate)
    }

    /// Whether it was adapted to a plant's own strengths.
    pub fn is_calibrated(&self) -> bool {
        self.file().calibration.is_some()
    }

    /// Whether it was calibrated or trained on a plant's own strengths.
    pub(crate) fn has_own_results(&self) -> bool {
        self.is_calibrated() || self.layer().is_some_and(PlantLayer::is_local)
    }

    pub(crate) fn layer(&self) -> Option<&PlantLayer> {
        self.file().layer.as_ref()
    }

    fn curve(&self) -> Option<&BinderCurve> {
        match &self.file().formula {
            Formula::Curve(curve) => Some(curve),
            _ => None,
        }
    }

    pub(crate) fn file(&self) -> &ModelFile {
        &self.file
    }
}
