//! The native half of the Python package. It trades mostly in JSON text, and releases the GIL as it works.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::engine::{Command, guarded};
use crate::model::{Prediction, RowPrediction};
use crate::study::RowFormat;
use crate::text::from_json;
use crate::trials::Trials;
use crate::{
    Document, Engine, Error, ErrorKind, Job, Model, Report, Study, TableFile, TableSource,
};

/// A path, or the text of a spec.
#[derive(FromPyObject)]
enum SpecSource {
    Text(String),
    File(PathBuf),
}

/// Runs `work` without the GIL. Its error becomes one of the package's exceptions.
fn detached<T: Send>(
    python: Python<'_>,
    work: impl FnOnce() -> crate::Result<T> + Send,
) -> PyResult<T> {
    python.detach(|| guarded(work)).or_else(|error| {
        let exception = python
            .import("mixwright._errors")?
            .call_method1("from_json", (error.to_json("").to_string(),))?;
        Err(PyErr::from_value(exception))
    })
}

fn document(spec: &SpecSource, overrides: Option<&str>) -> crate::Result<Document> {
    let mut document = match spec {
        SpecSource::Text(text) => Document::parse(text)?,
        SpecSource::File(path) => Document::read(path)?,
    };
    let overrides: Option<serde_json::Map<String, serde_json::Value>> =
        overrides.map(from_json).transpose()?;
    overrides.into_iter().flatten().try_for_each(|(key, value)| document.set(&key, value))?;
    Ok(document)
}

/// A table's name, and its bytes unless the name is its path.
type TableBytes = (String, Option<Vec<u8>>);
/// A table, its options as JSON, its plant and its recipes.
type TableArguments = (TableBytes, String, Option<SpecSource>, Option<TableBytes>);

type Number = Option<f64>;
/// A [`RowPrediction`]'s fields in order. For a long table, tuples cross several times faster than JSON.
type PredictionRow = (usize, Number, Number, Number, Number, Number, bool, Option<String>);

fn table((table, options, plant, recipes): TableArguments) -> crate::Result<TableSource> {
    let file = |(name, bytes): TableBytes| match bytes {
        Some(bytes) => TableFile::Bytes { name, bytes },
        None => TableFile::Path(name.into()),
    };
    Ok(TableSource {
        table: file(table),
        options: keywords(&options)?,
        plant: plant.map(|plant| document(&plant, None)).transpose()?,
        recipes: recipes.map(file),
    })
}

/// Keyword arguments, which came as JSON and so have no line.
fn keywords<T: DeserializeOwned>(text: &str) -> crate::Result<T> {
    from_json(text).map_err(Error::unplaced)
}

#[pyclass(frozen, name = "Model", module = "mixwright._core")]
struct NativeModel(Model);

#[pymethods]
impl NativeModel {
    #[new]
    fn new(python: Python<'_>, text: &str) -> PyResult<Self> {
        detached(python, || Model::from_json(text).map(Self))
    }

    #[staticmethod]
    fn load(python: Python<'_>, name_or_path: PathBuf) -> PyResult<Self> {
        detached(python, || Model::load(name_or_path).map(Self))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn label(&self) -> (&str, &str) {
        (self.0.name(), self.0.hash())
    }

    fn predict(&self, python: Python<'_>, source: TableArguments) -> PyResult<Vec<PredictionRow>> {
        let as_tuple = |row: RowPrediction| {
            let Prediction { predicted, low, high, in_domain, reason } = row.prediction;
            (row.line, row.age, row.measured, predicted, low, high, in_domain, reason)
        };
        detached(python, || {
            Ok(self
                .0
                .predict_table(&table(source)?.mixes(&self.0)?)?
                .into_iter()
                .map(as_tuple)
                .collect())
        })
    }

    fn calibrate(
        &self,
        python: Python<'_>,
        source: TableArguments,
        training: &str,
    ) -> PyResult<(Self, String)> {
        detached(python, || {
            let calibrated = table(source)?.calibrate(&self.0, &keywords(training)?)?;
            Ok((Self(calibrated.model.clone()), json!(calibrated).to_string()))
        })
    }

    fn evaluate(&self, python: Python<'_>, source: TableArguments) -> PyResult<String> {
        detached(python, || Ok(json!(table(source)?.evaluate(&self.0)?).to_string()))
    }
}

#[pyclass(frozen, name = "Engine", module = "mixwright._core")]
struct NativeEngine(Engine);

#[pymethods]
impl NativeEngine {
    #[new]
    fn new(python: Python<'_>, base: SpecSource) -> PyResult<Self> {
        detached(python, || Engine::new(document(&base, None)?).map(Self))
    }

    /// A design, a check or an adjustment: as JSON, or else as the page that `render` names.
    fn answer(
        &self,
        python: Python<'_>,
        spec: SpecSource,
        overrides: Option<&str>,
        model: Option<&NativeModel>,
        command: &str,
        render: Option<&str>,
    ) -> PyResult<String> {
        detached(python, || {
            let request = document(&spec, overrides)?;
            let job = self.0.job(&request, model.map(|model| &model.0))?;
            let work = match keywords(&json!(command).to_string())? {
                Command::Check => Job::check,
                Command::Adjust => Job::adjust,
                _ => Job::design,
            };
            let design = work(&job).map_err(|error| request.locate(error))?;
            Ok(match render {
                Some("submittal") => Report::submittal(&design)
                    .ok_or_else(|| {
                        Error::new(
                            ErrorKind::Invalid,
                            "a submittal needs a recipe, with its reasons",
                        )
                    })?
                    .to_html(),
                Some(_) => Report::from(&design).to_html(),
                None => design.to_json(),
            })
        })
    }
}

#[pyfunction]
fn study(
    python: Python<'_>,
    spec: SpecSource,
    overrides: Option<&str>,
    model: Option<&NativeModel>,
) -> PyResult<Vec<u8>> {
    let mut interruption = None;
    let written = detached(python, || {
        let study =
            Study::with_model(&document(&spec, overrides)?, model.map(|model| model.0.clone()))?;
        let mut text = Vec::new();
        let mut heed_signals = |_| {
            Python::attach(|python| python.check_signals())
                .map_err(|signal| std::io::Error::other(interruption.insert(signal).to_string()))
        };
        study
            .write(RowFormat::Json, &mut text, &mut heed_signals)
            .map_err(|error| Error::new(ErrorKind::Io, error))?;
        Ok(text)
    });
    interruption.map_or(written, Err)
}

/// The result as JSON, and the sheet to fill in as CSV.
#[pyfunction]
fn trials(
    python: Python<'_>,
    spec: SpecSource,
    overrides: Option<&str>,
    model: Option<&NativeModel>,
    options: &str,
) -> PyResult<(String, Vec<u8>)> {
    detached(python, || {
        let model = model.map(|model| model.0.clone());
        let trials = Trials::new(&document(&spec, overrides)?, model, &keywords(options)?)?;
        Ok((json!(trials).to_string(), trials.to_csv()))
    })
}

#[pyfunction]
fn train(
    python: Python<'_>,
    source: TableArguments,
    training: &str,
) -> PyResult<(NativeModel, String)> {
    detached(python, || {
        let trained = table(source)?.train(&keywords(training)?, &|_| {})?;
        Ok((NativeModel(trained.model.clone()), json!(trained).to_string()))
    })
}

#[pyfunction]
fn read_table(python: Python<'_>, source: TableArguments) -> PyResult<String> {
    detached(python, || Ok(json!(table(source)?.reading()?).to_string()))
}

/// The result as JSON or as a page.
#[pyfunction]
fn control(
    python: Python<'_>,
    source: TableArguments,
    options: &str,
    as_page: bool,
) -> PyResult<String> {
    detached(python, || {
        let control = table(source)?.control(&keywords(options)?)?;
        Ok(if as_page { Report::from(&control).to_html() } else { json!(control).to_string() })
    })
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{NativeEngine, NativeModel, control, read_table, study, train, trials};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
