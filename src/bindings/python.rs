//! The native half of the Python package. It trades mostly in JSON text, and releases the GIL as it works.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use serde_json::{Map, Value};

use crate::engine::{Answer, Engine, Format, Predictions, Request, TableFile, TableSource};
use crate::error::{Error, Result, guarded};
use crate::model::{Model, Prediction, RowPrediction};
use crate::spec::Document;
use crate::text::from_json;

/// A path, or the text of a spec.
#[derive(FromPyObject)]
enum SpecSource {
    Text(String),
    File(PathBuf),
}

/// A table's name, and its bytes unless the name is its path.
type TableBytes = (String, Option<Vec<u8>>);
/// A table, its options as JSON, its plant and its recipes.
type TableArguments = (TableBytes, String, Option<SpecSource>, Option<TableBytes>);

type Number = Option<f64>;
/// A [`RowPrediction`]'s fields in order. For a long table, tuples cross several times faster than JSON.
type PredictionRow = (usize, Number, Number, Number, Number, Number, bool, Option<String>);

/// Runs `work` without the GIL. Its error becomes one of the package's exceptions.
fn detached<T: Send>(python: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    python.detach(|| guarded(work)).or_else(|error| {
        let exception = python
            .import("mixwright._errors")?
            .call_method1("from_json", (error.to_json("").to_string(),))?;
        Err(PyErr::from_value(exception))
    })
}

fn document(spec: &SpecSource) -> Result<Document> {
    match spec {
        SpecSource::Text(text) => Document::parse(text),
        SpecSource::File(path) => Document::read(path),
    }
}

fn table_source((table, options, plant, recipes): TableArguments) -> Result<TableSource> {
    let file = |(name, bytes): TableBytes| match bytes {
        Some(bytes) => TableFile::Bytes { name, bytes },
        None => TableFile::Path(name.into()),
    };
    Ok(TableSource {
        table: file(table),
        more: Vec::new(),
        // They were keyword arguments, and so have no line.
        options: from_json(&options).map_err(Error::unplaced)?,
        plant: plant.as_ref().map(document).transpose()?,
        recipes: recipes.map(file),
    })
}

/// Lets Ctrl-C cancel a request. Gives the place where the exception of that signal is kept.
fn heed_signals(request: &mut Request) -> Arc<OnceLock<PyErr>> {
    let (signal, cancel) = (Arc::new(OnceLock::new()), Arc::new(AtomicBool::new(false)));
    let (kept, caller) = (signal.clone(), std::thread::current().id());
    request.cancel = Some(cancel.clone());
    request.progress = Some(Arc::new(move |_| {
        if std::thread::current().id() == caller
            && let Err(raised) = Python::attach(|python| python.check_signals())
        {
            kept.get_or_init(|| raised);
            cancel.store(true, Ordering::Relaxed);
        }
    }));
    signal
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
}

#[pyclass(frozen, name = "Engine", module = "mixwright._core")]
struct NativeEngine(Engine);

#[pymethods]
impl NativeEngine {
    #[new]
    fn new(python: Python<'_>, base: SpecSource) -> PyResult<Self> {
        detached(python, || Engine::new(document(&base)?).map(Self))
    }

    /// `overrides` is JSON, with dotted keys that go over `keys`, `command` and `format` among them.
    fn run(
        &self,
        python: Python<'_>,
        keys: SpecSource,
        overrides: &str,
        model: Option<&NativeModel>,
        table: Option<TableArguments>,
    ) -> PyResult<NativeAnswer> {
        detached(python, || {
            let mut keys = document(&keys)?;
            let overrides: Map<String, Value> = from_json(overrides)?;
            overrides.into_iter().try_for_each(|(key, value)| keys.set(&key, value))?;
            let mut request = Request::from_keys(None, keys)?;
            request.model = model.map(|model| model.0.clone());
            request.table = table.map(table_source).transpose()?;
            let signal = heed_signals(&mut request);
            Ok(NativeAnswer { answer: self.0.run(&request)?, signal })
        })
    }
}

#[pyclass(frozen, name = "Answer", module = "mixwright._core")]
struct NativeAnswer {
    answer: Answer,
    signal: Arc<OnceLock<PyErr>>,
}

#[pymethods]
impl NativeAnswer {
    /// Its content in a format, or else in the request's; whether it succeeded; and its remarks.
    fn render(
        &self,
        python: Python<'_>,
        format: Option<&str>,
    ) -> PyResult<(Vec<u8>, bool, Vec<String>)> {
        let rendered = detached(python, || {
            let format = format.map(str::parse).transpose()?.or(self.answer.format);
            let format = format.unwrap_or(Format::Json);
            let content = self.answer.render(format)?;
            Ok((content, self.answer.succeeded(), self.answer.remarks(format, false)))
        });
        self.signal.get().map_or(rendered, |signal| Err(signal.clone_ref(python)))
    }

    fn model(&self) -> Option<NativeModel> {
        self.answer.model().cloned().map(NativeModel)
    }

    fn predictions(&self, python: Python<'_>) -> PyResult<Vec<PredictionRow>> {
        let as_tuple = |row: RowPrediction| {
            let Prediction { predicted, low, high, in_domain, reason } = row.prediction;
            (row.line, row.age, row.measured, predicted, low, high, in_domain, reason)
        };
        let rows = || self.answer.content_as().map_or(Ok(Vec::new()), Predictions::rows);
        detached(python, || Ok(rows()?.into_iter().map(as_tuple).collect()))
    }
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{NativeAnswer, NativeEngine, NativeModel};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
