//! The result of a request, which writes itself and says whether it succeeded.

use std::any::Any;
use std::io::Write;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::content::{Content, Output};
use super::format::Format;
use crate::design::Design;
use crate::error::Result;
#[cfg(feature = "report")]
use crate::error::{Error, ErrorKind};
use crate::model::Model;

/// The result of a [`Request`](crate::Request).
///
/// A study is solved each time that it is written, so that memory does not grow with its cases.
/// Write it before you ask whether it [`succeeded`](Self::succeeded), which else solves it too.
pub struct Answer {
    pub(super) content: Box<dyn Content>,
    pub(super) formats: &'static [Format],
    /// The format that its request asked for.
    pub(crate) format: Option<Format>,
    pub(super) id: Option<Value>,
    pub(super) template: Option<PathBuf>,
}

/// An answer with its report.
#[cfg(feature = "report")]
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct View {
    /// The command's JSON. A study has none here, since it may be large.
    #[schemars(with = "Value")]
    answer: Option<Box<serde_json::value::RawValue>>,
    /// The report, as a part of a page.
    html: String,
    #[serde(flatten)]
    headline: crate::report::Headline,
}

impl Answer {
    /// False where the command line exits with 1: there is no recipe, a checked one fails or is
    /// unproven, or a mix does not conform.
    pub fn succeeded(&self) -> bool {
        self.shortfall().is_none()
    }

    /// One line on why it did not succeed.
    pub fn shortfall(&self) -> Option<String> {
        self.content.shortfall()
    }

    /// The formats that it has.
    pub fn formats(&self) -> &'static [Format] {
        self.formats
    }

    /// The whole answer in a format.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(format, &mut bytes).map(|()| bytes)
    }

    /// Writes it in a format. The rows of a study, or of predictions as CSV, go out as they come.
    ///
    /// # Errors
    /// [`NoRecipe`](crate::ErrorKind::NoRecipe), before anything is written, if the format would
    /// have nothing true to say, as a bill without a recipe. Or the answer lacks the format, writing
    /// fails, or a study is cancelled or out of time.
    pub fn write(&self, format: Format, to: &mut dyn Write) -> Result<()> {
        self.write_to(format, Output { to, is_printed: false })
    }

    /// As [`write`](Self::write), with JSON as the command line prints it: indented, with predictions
    /// as a bare list, and without a fitted model's file.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn print(&self, format: Format, to: &mut dyn Write) -> Result<()> {
        self.write_to(format, Output { to, is_printed: true })
    }

    fn write_to(&self, format: Format, output: Output<'_>) -> Result<()> {
        format.require_among(self.formats)?;
        match format {
            #[cfg(feature = "report")]
            Format::Table => output.bytes(self.content.report()?.to_text()),
            #[cfg(feature = "report")]
            Format::Html => output.bytes(self.content.report()?.to_html()),
            #[cfg(feature = "report")]
            Format::View => {
                let json = self.cases().is_none().then(|| self.render(Format::Json)).transpose()?;
                let calm = self.design().map(crate::report::Report::for_screen);
                output.json(&View {
                    answer: json.and_then(|json| serde_json::from_slice(&json).ok()),
                    html: calm.map_or_else(|| self.content.report(), Ok)?.to_fragment(),
                    headline: self.design().map(Design::headline).unwrap_or_default(),
                })
            }
            #[cfg(feature = "report")]
            Format::Batch => {
                let missing =
                    || Error::invalid("template", "the format `batch` needs the file of one");
                let template = self.template.as_ref().ok_or_else(missing)?;
                match &self.content.for_batching()?[..] {
                    [] => Err(Error::new(
                        ErrorKind::NoRecipe,
                        self.shortfall().unwrap_or("there is no recipe".to_owned()),
                    )),
                    recipes => output.bytes(crate::report::template::render(template, recipes)?),
                }
            }
            _ => self.content.write(format, output),
        }
    }

    /// What the reader of a format should be told beside it, such as the warnings that a bill has
    /// no room for. Fewer are needed if the answer itself `is_on_screen`.
    pub fn remarks(&self, format: Format, is_on_screen: bool) -> Vec<String> {
        self.content.remarks(format, is_on_screen)
    }

    /// The [stream's line](crate::Engine::answer) for it.
    pub fn to_json(&self) -> String {
        let asked = json!({ "id": self.id });
        self.to_line().unwrap_or_else(|error| error.to_json(&asked.to_string()).to_string())
    }

    /// Its JSON, or if the request named a format, an object that holds it in that format.
    pub(crate) fn to_line(&self) -> Result<String> {
        let text = |bytes| String::from_utf8(bytes).expect("only a workbook is not text");
        let Some(format) = self.format else {
            let json = text(self.render(Format::Json)?);
            // A study has a line for each row.
            return Ok(if self.cases().is_some() { json.replace('\n', "") } else { json });
        };
        let (key, content) = match (format, self.render(format)?) {
            (Format::Xlsx, bytes) => ("base64", BASE64_STANDARD.encode(bytes)),
            (_, bytes) => ("content", text(bytes)),
        };
        let (id, succeeded, remarks) = (&self.id, self.succeeded(), self.remarks(format, false));
        Ok(json!({ "id": id, "succeeded": succeeded, "remarks": remarks, key: content })
            .to_string())
    }

    /// Of a design, a check or an adjustment.
    pub fn design(&self) -> Option<&Design> {
        self.content_as()
    }

    pub(crate) fn content_as<T: Content>(&self) -> Option<&T> {
        (&*self.content as &dyn Any).downcast_ref()
    }

    /// The model that was calibrated or trained.
    pub fn model(&self) -> Option<&Model> {
        self.content.model()
    }

    /// How many rows a study has.
    pub fn cases(&self) -> Option<usize> {
        self.content.cases()
    }

    /// The files that a study's cases read, which a result must not be written over.
    pub fn files(&self) -> &[PathBuf] {
        self.content.files()
    }
}
