//! Strength models: a formula or a network, with its domain, its held-out error and its provenance.

mod builtin;
pub(crate) mod calibrate;
pub(crate) mod card;
pub(crate) mod domain;
mod equation;
pub(crate) mod evaluate;
pub(crate) mod file;
mod held_out;
pub(crate) mod net;
pub(crate) mod papers;
pub(crate) mod predict;
pub(crate) mod quantity;
pub(crate) mod response;
mod specimen;
pub(crate) mod statistics;
mod strength;
pub(crate) mod train;
mod water;

use std::path::Path;
use std::sync::Arc;

pub use calibrate::Calibrated;
pub use card::Card;
pub use evaluate::{ErrorSpread, Errors, Evaluation};
pub use papers::Procedure;
pub use predict::{Prediction, RowPrediction};
pub(crate) use strength::{Conditions, Demand};
pub use train::{Method, Rival, Trained};

use crate::error::{Error, ErrorKind, Result, ensure_at_most};
use crate::text::{read_text, unknown};
use file::ModelFile;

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

    pub(crate) fn file(&self) -> &ModelFile {
        &self.file
    }
}
