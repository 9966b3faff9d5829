//! A spec as text, with any overrides, before it is validated.

#[cfg(feature = "serve")]
mod draft;
mod overlay;
mod parted;
mod revision;

pub use parted::Parted;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::job::Job;
use super::materials::{SAMPLE_PLANT, unknown_material};
use super::plant::Plant;
use super::price_list::PriceList;
use super::schema::{MaterialSpec, Spec};
use crate::book::Book;
use crate::error::{Cause, Error, ErrorKind, Result, ensure};
use crate::model::Model;
use crate::standards::Standard;
use crate::text::tree::{self, Tree, after};
use crate::text::{Files, Source, typed};
use crate::units::{Dimension, Units};

/// Deeper than any key of a spec.
const MOST_KEY_PARTS: usize = 16;
/// Setting one key of a pair removes the other.
const ALTERNATIVES: [[&str; 2]; 2] =
    [["concrete.consistency", "concrete.slump"], ["measured.slump", "measured.flow"]];

/// The keys that can name a file.
pub const FILE_KEYS: [&str; 13] = [
    "book",
    "template",
    "study.revise",
    "study.revise.recipes",
    "study.stock.products",
    "study.offers.products",
    "model",
    "materials",
    "prices",
    "concrete.standard",
    "study.audit",
    "study.order_book.products",
    "study.catalogue.products",
];

/// The absolute path of a file, or the name itself if it is that of a model or a standard.
fn from_working_directory(name: &str) -> String {
    let is_named = Model::is_named(name) || Standard::named(name).is_some();
    let is_path = !is_named && (Path::new(name).extension().is_some() || Path::new(name).exists());
    let path = std::path::absolute(name).ok().filter(|_| is_path);
    path.map_or_else(|| name.to_owned(), |path| path.to_string_lossy().into_owned())
}

fn book_in(tree: &Value, files: &Files) -> Result<Option<Book>> {
    let path = tree.get("book").and_then(Value::as_str).map(|name| files.path(name)).transpose()?;
    Ok(path.map(std::path::absolute).transpose()?.map(Book::new))
}

/// A spec as it was written, in TOML or JSON. Its errors name the file, the line and the key.
///
/// ```
/// use mixwright::Document;
///
/// let mut document = Document::parse("concrete.class = 'C25/30'")?;
/// document.set("materials.cem_i.price", 160.into())?;
/// assert!(document.job()?.design()?.cost.is_some());
///
/// let error = Document::parse("[concrete]\nclas = 'C25/30'")?.job().unwrap_err();
/// assert_eq!(error.to_string(), "line 2: concrete.clas: unknown key `clas`; did you mean `class`?");
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Document {
    tree: Value,
    source: Arc<Source>,
    files: Files,
    plant: Option<PlantFile>,
    prices: Option<PriceList>,
    book: Option<Book>,
    /// The keys that were set afterwards, each with what set it.
    overrides: Vec<(String, String)>,
    /// A request's own keys, if it names a `recipe` over a base.
    beside_the_code: Option<Arc<Value>>,
}

/// Where the materials came from, if not from the spec itself.
#[derive(Clone, Debug)]
struct PlantFile {
    source: Option<Arc<Source>>,
    units: Option<Units>,
    files: Files,
    /// Whether a request may have changed them, so that its faults are not the plant's.
    is_merged: bool,
}

impl Default for Document {
    fn default() -> Self {
        let source = Arc::new(Source::new(None, ""));
        Self {
            tree: Map::new().into(),
            source,
            files: Files::default(),
            plant: None,
            prices: None,
            book: None,
            overrides: Vec::new(),
            beside_the_code: None,
        }
    }
}

impl Document {
    /// Reads a spec file. Paths in it are relative to its folder.
    ///
    /// # Errors
    /// The file, or the file of materials that it names, cannot be read or is not TOML or JSON.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path, &Files::default())
    }

    /// As [`read`](Self::read), for a spec that may name only the `files` allowed.
    pub(crate) fn read_with(name: impl AsRef<Path>, files: &Files) -> Result<Self> {
        let path = files.path(name)?;
        Self::new(Source::read(&path)?, files.beside(&path))
    }

    /// Reads a spec from TOML or JSON. Paths in it are relative to the working directory.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, &Files::default())
    }

    /// As [`parse`](Self::parse), with its paths resolved by `files`.
    pub(crate) fn parse_with(text: &str, files: &Files) -> Result<Self> {
        Self::new(Source::new(None, text), files.clone())
    }

    /// A plant of materials that a program has in hand, each with its id.
    ///
    /// # Errors
    /// Two have the same id.
    pub fn of_materials(
        materials: impl IntoIterator<Item = (impl Into<String>, MaterialSpec)>,
    ) -> Result<Self> {
        let mut by_id = Map::new();
        for (id, material) in materials {
            let (id, Tree(keys)) = (id.into(), typed(&json!(material))?);
            ensure!(
                by_id.insert(id.clone(), keys).is_none(),
                "materials",
                "two have the id `{id}`"
            );
        }
        Ok(Self { tree: json!({ "materials": by_id }), ..Self::default() })
    }

    fn new(source: Source, files: Files) -> Result<Self> {
        let mut document =
            Self { tree: source.tree()?, source: Arc::new(source), files, ..Self::default() };
        document.include_materials()?;
        document.include_prices()?;
        document.include_book()?;
        Ok(document)
    }

    /// Overrides a dotted key such as `materials.sand.price`. Null removes it.
    ///
    /// # Errors
    /// The key lies inside something that is not a table, or inside a material that is not there.
    pub fn set(&mut self, key: &str, value: Value) -> Result<()> {
        self.set_from(key, value, "override")
    }

    /// As [`set`](Self::set). Errors at the key are put down to `origin`.
    pub(crate) fn set_from(&mut self, key: &str, value: Value, origin: &str) -> Result<()> {
        self.overrides.push((key.replace('"', ""), origin.to_owned()));
        self.apply(key, value).map_err(|error| error.in_file(origin))
    }

    /// As [`set`](Self::set), for a command line: errors at the key are put down to the `flag`, and
    /// a path is relative to the working directory.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn set_by_flag(&mut self, key: &str, value: Value, flag: &str) -> Result<()> {
        let path = value.as_str().filter(|_| FILE_KEYS.contains(&key)).map(from_working_directory);
        self.set_from(key, path.map_or(value, Value::from), flag)
    }

    /// As [`set_by_flag`](Self::set_by_flag) for `KEY=VALUE`, where the value is TOML or else a plain string.
    ///
    /// # Errors
    /// There is no `=`, or as for [`set`](Self::set).
    pub fn assign(&mut self, assignment: &str, origin: &str) -> Result<()> {
        let Some((key, text)) = assignment.split_once('=') else {
            let message = format!("expected KEY=VALUE, found `{assignment}`");
            return Err(Error::new(ErrorKind::Syntax, message).in_file(origin));
        };
        let (key, text) = (key.trim(), text.trim());
        let parsed =
            toml::de::ValueDeserializer::parse(text).and_then(serde::Deserialize::deserialize);
        self.set_by_flag(key, parsed.map_or_else(|_| text.into(), |Tree(value)| value), origin)
    }

    /// Removes a top-level key that is no part of a spec, and gives its value.
    pub(crate) fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.tree.as_object_mut().and_then(|keys| keys.shift_remove(key));
        value.as_ref().map(typed).transpose().map_err(|error| self.locate(error.under(key)))
    }

    /// Removes the top-level keys that a type has, and gives their value.
    pub(crate) fn take_keys_of<T: DeserializeOwned + schemars::JsonSchema>(&mut self) -> Result<T> {
        let schema = schemars::schema_for!(T);
        let names =
            schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
        let taken = names.filter_map(|name| self.tree.as_object_mut()?.shift_remove_entry(name));
        typed(&Value::Object(taken.collect())).map_err(|error| self.locate(error))
    }

    fn apply(&mut self, key: &str, value: Value) -> Result<()> {
        // Each part is a level of recursion, and a closing quote ends one as a dot does.
        ensure!(
            !key.is_empty() && key.split(['.', '"']).count() <= MOST_KEY_PARTS,
            key,
            "this is no key of a spec"
        );
        if let Some(inner) = key.strip_prefix("materials.") {
            if self.tree.get("materials").is_none() {
                self.adopt_plant(SAMPLE_PLANT.tree.clone(), None, &Files::default())?;
            }
            let known = self.tree["materials"].as_object().into_iter().flat_map(Map::keys);
            let inner = inner.replace('"', "");
            if let Some((id, field)) = inner.split_once('.')
                && field != "kind"
                && !known.clone().any(|id| after(&inner, id).is_some())
            {
                return Err(unknown_material(key, id, known));
            }
        }
        if let Some(pair) = ALTERNATIVES.iter().find(|pair| pair.contains(&key)) {
            let removed =
                pair.iter().try_for_each(|other| tree::set(&mut self.tree, other, Value::Null));
            removed.map_err(|cause| Error::invalid(key, cause))?;
        }
        tree::set(&mut self.tree, key, value).map_err(|cause| Error::invalid(key, cause))?;
        if key == "materials" {
            (self.plant, self.book) = (None, None);
            self.include_materials()?;
        }
        if key == "book" {
            self.book = None;
        }
        if key == "book" || key == "materials" {
            self.include_book()?;
        }
        if key == "prices" {
            self.include_prices()?;
        }
        Ok(())
    }

    /// Replaces the path of a file of materials by what it holds.
    fn include_materials(&mut self) -> Result<()> {
        let Some(path) = self.tree.get("materials").and_then(Value::as_str) else { return Ok(()) };
        let path = self.files.path(path)?;
        let source = Source::read(&path)?;
        self.adopt_plant(
            source.remembered_tree()?,
            Some(Arc::new(source)),
            &self.files.beside(&path),
        )
    }

    fn include_book(&mut self) -> Result<()> {
        self.book = book_in(&self.tree, &self.files)?.or(self.book.take());
        Ok(())
    }

    /// The book that it or its plant names.
    pub(crate) fn book(&self) -> Option<&Book> {
        self.book.as_ref()
    }

    fn include_prices(&mut self) -> Result<()> {
        let path = self.tree.get("prices").and_then(Value::as_str);
        let read = |name: &str| PriceList::read(self.files.path(name)?);
        self.prices = path.map(read).transpose()?;
        Ok(())
    }

    /// What resolves the paths in it.
    pub(crate) fn resolver(&self) -> &Files {
        &self.files
    }

    /// Its keys as any type, for a request that is no spec.
    pub(crate) fn keys<T: DeserializeOwned>(&self) -> Result<T> {
        typed(&self.tree).map_err(|error| self.locate(error))
    }

    /// Its materials alone, so that it need not be a whole job.
    pub(crate) fn plant(&self) -> Result<Plant> {
        Plant::new(&self.spec()?).map_err(|error| self.locate(error))
    }

    /// `files` resolves the plant's own paths.
    fn adopt_plant(
        &mut self,
        mut plant: Value,
        source: Option<Arc<Source>>,
        files: &Files,
    ) -> Result<()> {
        let locate = |error: Error| source.iter().fold(error, |error, source| source.locate(error));
        let units = plant.get("units").map(typed).transpose();
        let units = units.map_err(|error| locate(error.under("units")))?;
        if !plant["materials"].is_object() {
            let expected = "expected [materials.ID] tables in this file";
            return Err(locate(Error::invalid("materials", expected)));
        }
        self.tree["materials"] = plant["materials"].take();
        if let Some(kg) = plant["works_co2"].as_f64() {
            plant["works_co2"] = format!(
                "{kg} {}",
                Dimension::Carbon.symbol(
                    units
                        .or(self.tree.get("units").and_then(|own| typed(own).ok()))
                        .unwrap_or_default()
                )
            )
            .into();
        }
        for key in ["currency", "works_co2"] {
            if self.tree.get(key).is_none() && !plant[key].is_null() {
                self.tree[key] = plant[key].take();
            }
        }
        self.book = self.book.take().or(book_in(&plant, files)?);
        self.plant = Some(PlantFile { source, files: files.clone(), units, is_merged: false });
        Ok(())
    }

    /// The typed spec, with its paths resolved.
    ///
    /// # Errors
    /// A key is unknown, or a value is of the wrong kind.
    pub fn spec(&self) -> Result<Spec> {
        if let Some(code) =
            self.tree.get("recipe").and_then(|code| crate::text::scalar_text(code.clone()).ok())
        {
            return self.with_revision(&code).map_err(|error| self.locate(error));
        }
        let mut spec: Spec = self.keys()?;
        (spec.book, spec.origin.book) = (None, self.book.clone());
        let material_files = self.plant.as_ref().map_or(&self.files, |plant| &plant.files);
        for epd in
            spec.materials.iter_mut().flatten().filter_map(|(_, material)| material.epd.as_mut())
        {
            *epd = material_files.path(&*epd)?.to_string_lossy().into_owned();
        }
        // A misspelt name of a model is left as it is, so that the error can offer the right one.
        let is_path = |name: &str| {
            name.contains(['.', '/', '\\'])
                || self.files.is_fenced()
                || self.files.path(name).is_ok_and(|path| path.is_file())
        };
        let model = spec.model.iter_mut().filter(|name| !Model::is_named(name) && is_path(name));
        let annex = spec.concrete.standard.iter_mut().filter(|name| Standard::is_file(name));
        for name in model.chain(annex) {
            *name = self.files.path(&*name)?.to_string_lossy().into_owned();
        }
        if let Some(plant) = &self.plant {
            spec.origin.material_units = plant.units;
            spec.origin.sample_prices = plant.source.is_none();
        }
        if let Some(list) = &self.prices {
            spec.set_prices(list).map_err(|error| self.locate(error))?;
            // A price that was set afterwards goes before the list's.
            for (id, material) in spec.materials.iter_mut().flatten() {
                if self.overrides.iter().any(|(key, _)| *key == format!("materials.{id}.price")) {
                    material.listing.price = None;
                }
            }
        }
        Ok(spec)
    }

    /// The validated job.
    ///
    /// # Errors
    /// Anything is wrong with the spec, or with the files that it names.
    pub fn job(&self) -> Result<Job> {
        Job::new(self.spec()?).map_err(|error| self.locate(error))
    }

    /// As [`job`](Self::job), with a model that is already loaded in place of the spec's.
    ///
    /// # Errors
    /// As for [`job`](Self::job).
    pub fn job_with(&self, model: &Model) -> Result<Job> {
        Job::with_model(self.spec()?, model).map_err(|error| self.locate(error))
    }

    /// Adds the file and the line to an error that names a key of this spec.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let key = error.location().key.as_deref().unwrap_or_default();
        // An unknown table that an override made is reported at the table, above the override's key.
        let unknown = error.is_caused_by(Cause::UnknownKey);
        let caused = |set: &str| {
            set != "materials"
                && (after(key, set).is_some() || unknown && after(set, key).is_some())
        };
        if let Some((_, origin)) = self.overrides.iter().rfind(|(set, _)| caused(set)) {
            return error.in_file(origin);
        }
        let is_the_plants =
            |plant: &&PlantFile| !plant.is_merged && after(key, "materials").is_some();
        match self.plant.as_ref().filter(is_the_plants) {
            Some(PlantFile { source: Some(source), .. }) => source.locate(error),
            Some(_) => error.in_file("the sample plant"),
            None => self.source.locate(error),
        }
    }

    /// The files that it is read from or names, which a result must not be written over.
    pub fn files(&self) -> Vec<PathBuf> {
        let plant = self.plant.iter().flat_map(|plant| &plant.source);
        let sources = [&self.source].into_iter().chain(plant).filter_map(|source| source.name());
        let read = sources
            .map(Path::new)
            .chain(self.prices.iter().filter_map(PriceList::path))
            .chain(self.book.iter().map(Book::path));
        let keys =
            ["/model", "/concrete/standard", "/control/standard", "/table", "/recipes", "/plant"];
        let named = keys.map(|key| self.files.path(self.tree.pointer(key)?.as_str()?).ok());
        read.map(PathBuf::from)
            .chain(named.into_iter().flatten().filter(|path| path.is_file()))
            .collect()
    }

    #[cfg(feature = "serve")]
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.tree.as_object().into_iter().flat_map(Map::values)
    }

    /// The value of a top-level key as it was written.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.tree.get(key)
    }
}
