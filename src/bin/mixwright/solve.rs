//! `solve`: a line of JSON for each problem, in order.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use mixwright::Format;
use mixwright::solver::{self, Outcome, Problem, Settings};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::ending::{Ending, say};
use crate::output::Output;

const LONGEST_LINE: usize = 64 << 20;
/// Lines are solved together up to either of these.
const LINES_AT_ONCE: usize = 256;
const BYTES_AT_ONCE: usize = 16 << 20;

#[derive(Args)]
pub struct SolveArguments {
    /// Files with a JSON problem on each line (- for standard input)
    #[arg(required = true)]
    problems: Vec<PathBuf>,
    /// The relative gap to prove [default: 0.0001]
    #[arg(long)]
    gap: Option<f64>,
    /// The most nodes for one problem [default: 2000000]
    #[arg(long, value_name = "N")]
    node_limit: Option<u64>,
    /// The most time for one problem
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
}

#[derive(Serialize)]
struct SolvedProblem {
    name: String,
    #[serde(flatten)]
    outcome: Outcome,
    seconds: f64,
}

pub fn solve(arguments: &SolveArguments, output: &Output) -> Result<Ending> {
    output.format(&[Format::Json])?;
    output.spare(&arguments.problems)?;
    let mut settings = Settings::default();
    settings.gap = arguments.gap.unwrap_or(settings.gap);
    settings.node_limit = arguments.node_limit.unwrap_or(settings.node_limit);
    let time_limit = arguments.time_limit.map(Duration::try_from_secs_f64);
    settings.time_limit = time_limit.transpose().context("--time-limit")?;
    settings.validate()?;

    let mut all_read = true;
    output.write(|out| {
        for path in &arguments.problems {
            all_read &= solve_file(path, &settings, out)?;
        }
        Ok(())
    })?;
    Ok(if all_read { Ending::Done } else { Ending::BadInput })
}

/// Returns whether every line was a well-formed problem.
fn solve_file(path: &Path, settings: &Settings, out: &mut dyn Write) -> Result<bool> {
    let unreadable = |error| anyhow!("{}: cannot read the file: {error}", path.display());
    let mut input: Box<dyn BufRead> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(File::open(path).map_err(unreadable)?)),
    };
    let (mut number, mut all_read) = (0, true);
    loop {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while lines.len() < LINES_AT_ONCE && bytes < BYTES_AT_ONCE {
            let (mut line, mut bounded) =
                (Vec::new(), input.by_ref().take(LONGEST_LINE as u64 + 1));
            if bounded.read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
                break;
            }
            (number, bytes) = (number + 1, bytes + line.len());
            let (file, limit) = (path.display(), LONGEST_LINE >> 20);
            ensure!(
                line.len() <= LONGEST_LINE,
                "{file}:{number}: the line is longer than the limit of {limit} MiB"
            );
            lines.extend((!line.trim_ascii().is_empty()).then_some((number, line)));
        }
        if bytes == 0 {
            return Ok(all_read);
        }
        let answers: Vec<_> = lines.par_iter().map(|(_, line)| answer(line, settings)).collect();
        for ((number, _), answer) in lines.iter().zip(answers) {
            let line = answer.unwrap_or_else(|(name, error)| {
                let error = error.in_file(path).on_line(*number).to_string();
                all_read = false;
                say(format_args!("error: {error}"));
                json!({ "name": name, "status": "error", "error": error }).to_string()
            });
            out.write_all((line + "\n").as_bytes())?;
        }
        out.flush()?;
    }
}

/// A problem's outcome as JSON, or its name with its fault.
fn answer(line: &[u8], settings: &Settings) -> Result<String, (Option<String>, mixwright::Error)> {
    let (text, ..) = encoding_rs::UTF_8.decode(line);
    let problem = Problem::from_json(&text).map_err(|error| (None, error))?;
    let (start, name) = (Instant::now(), problem.name.clone());
    let outcome = solver::solve(&problem, settings).map_err(|error| (Some(problem.name), error))?;
    Ok(json!(SolvedProblem { seconds: start.elapsed().as_secs_f64(), name, outcome }).to_string())
}
