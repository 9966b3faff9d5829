//! `stream`: a line of JSON out for each line in, at once and in order.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mixwright::{Document, Engine, Format};

use crate::ending::Ending;
use crate::output::Output;

/// More than any spec may hold, so that the library is the one to refuse it.
const LONGEST_LINE: u64 = 5 << 20;

#[derive(Args)]
pub struct StreamArguments {
    /// A spec, such as a plant, that each line's keys go over
    base: Option<PathBuf>,
    /// The model for lines that name none
    #[arg(long, value_name = "NAME_OR_FILE")]
    model: Option<String>,
    /// Override a key of the base, such as brief=true; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

pub fn stream(arguments: &StreamArguments, output: &Output) -> Result<Ending> {
    output.format(&[Format::Json])?;
    let mut base = arguments.base.as_ref().map(Document::read).transpose()?.unwrap_or_default();
    if let Some(model) = &arguments.model {
        base.set_by_flag("model", model.as_str().into(), "--model")?;
    }
    arguments.set.iter().try_for_each(|assignment| base.assign(assignment, "--set"))?;
    output.spare(&base.files())?;
    let engine = Engine::new(base)?;

    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    output.write(|out| {
        while input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            if !line.trim_ascii().is_empty() {
                let request = String::from_utf8_lossy(&line);
                let keys = output.file.as_ref().and_then(|_| Document::parse(&request).ok());
                keys.iter().try_for_each(|keys| output.spare(&keys.files()))?;
                out.write_all((engine.answer(&request) + "\n").as_bytes())?;
                out.flush()?;
            }
            line.clear();
        }
        Ok(())
    })?;
    Ok(Ending::Done)
}
