//! Runs a request of the engine, and writes its answer.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mixwright::{Answer, Document, Engine, ErrorKind, Format, Request};

use crate::ending::{Ending, say};
use crate::files;
use crate::output::Output;

/// A study of up to this many cases runs to its end though nobody reads on, so that its exit code is true.
const MOST_FINISHED_UNREAD: usize = 20_000;
const PROGRESS_STEPS: f64 = 1e12;

pub fn run(mut request: Request, matches: &ArgMatches, output: &Output) -> Result<Ending> {
    // The file of a command that fits a model is that model, and the report goes to the screen.
    let formats = request.command.formats();
    let is_fit = formats.contains(&Format::Model);
    let report = if is_fit { &output.on_screen() } else { output };
    let format = *request.format.insert(report.format(formats)?);
    let is_named = request.keys.get("training").is_some_and(|own| own["name"].is_string());
    if output.file.is_none() {
        ensure!(format != Format::Xlsx, "a workbook needs a file: add -o FILE.xlsx");
        // A book keeps its own calibration.
        let is_on_book = request.command == mixwright::Command::Calibrate
            && request.table.as_ref().is_some_and(|source| source.is_of_book());
        ensure!(
            !is_fit || is_on_book || format == Format::Model,
            "name the model file to write: -o MODEL.json"
        );
    } else if is_fit && !is_named {
        let stem = output.file.as_deref().and_then(Path::file_stem);
        request.keys.set("training.name", stem.map(|stem| stem.to_string_lossy()).into())?;
    }
    output.spare(&request.files())?;

    let bar = progress_bar(request.command.name());
    let shown = bar.clone();
    request.progress = Some(Arc::new(move |share| shown.inc((share * PROGRESS_STEPS) as u64)));
    let answer = Engine::new(Document::default())?.run(&request)?;
    output.spare(answer.files())?;
    if let Ok(Some(file)) = matches.try_get_one::<String>("emit-problem") {
        emit_problems(&request, file.as_ref(), output)?;
    }
    if is_fit && output.file.is_some() {
        write(&answer, Format::Model, output, &bar)?;
        if format == Format::Model {
            return Ok(Ending::Done);
        }
    }

    let withheld = write(&answer, format, report, &bar)?;
    let is_on_screen = report.file.is_none();
    answer.remarks(format, is_on_screen).into_iter().for_each(say);
    let Some(shortfall) = withheld.or_else(|| answer.shortfall()) else { return Ok(Ending::Done) };
    if format != Format::Table || !is_on_screen {
        say(shortfall);
    }
    Ok(Ending::NoRecipe)
}

/// Returns why nothing was written, if the format has nothing true to say.
fn write(
    answer: &Answer,
    format: Format,
    output: &Output,
    bar: &ProgressBar,
) -> Result<Option<String>> {
    let goes_on_unread = answer.cases().is_none_or(|cases| cases <= MOST_FINISHED_UNREAD);
    let written = output.write(|to| {
        let in_the_way = Some(bar).filter(|_| output.file.is_none() && io::stdout().is_terminal());
        let mut watched = Watched { to, goes_on_unread, in_the_way, failure: None };
        let printed = answer.print(format, &mut watched);
        bar.finish_and_clear();
        watched.failure.map_or(Ok(()), Err)?;
        Ok(printed?)
    });
    let Err(error) = written else { return Ok(None) };
    match error.downcast_ref::<mixwright::Error>() {
        Some(refusal) if refusal.kind() == ErrorKind::NoRecipe => Ok(Some(refusal.to_string())),
        _ if goes_on_unread && files::is_closed_pipe(&error) => Ok(None),
        _ => Err(error),
    }
}

/// Keeps the system's own error, of which the library would pass on only the words.
struct Watched<'a> {
    to: &'a mut dyn Write,
    /// Whether to drop what a closed pipe no longer takes.
    goes_on_unread: bool,
    /// A progress bar on the terminal that the answer goes to.
    in_the_way: Option<&'a ProgressBar>,
    failure: Option<io::Error>,
}

impl Watched<'_> {
    fn watch(&mut self, result: io::Result<()>) -> io::Result<()> {
        match result {
            Err(error) if !self.goes_on_unread || error.kind() != io::ErrorKind::BrokenPipe => {
                Err(self.failure.insert(error).kind().into())
            }
            _ => Ok(()),
        }
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.in_the_way.take().inspect(|bar| bar.finish_and_clear());
        let written = self.to.write_all(bytes);
        self.watch(written).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.to.flush();
        self.watch(flushed)
    }
}

/// It is on standard error, only on a terminal, and only once there is progress to show.
fn progress_bar(command: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {percent} %, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(PROGRESS_STEPS as u64)
        .with_style(style.progress_chars("=> "))
        .with_message(command)
        .with_finish(ProgressFinish::AndClear)
}

fn emit_problems(request: &Request, file: &Path, output: &Output) -> Result<()> {
    let in_use = request.files().into_iter().chain(output.file.clone());
    files::ensure_writable(file, &Vec::from_iter(in_use))?;
    let problems = request.keys.job()?.problems();
    files::write_file(file, |out| {
        problems.iter().try_for_each(|each| Ok(writeln!(out, "{}", serde_json::to_string(each)?)?))
    })
}
