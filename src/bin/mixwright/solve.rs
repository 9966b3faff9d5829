//! `solve`: a line of JSON for each problem, in order.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use mixwright::Format;
use mixwright::solver::{Outcome, Problem, Settings};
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
    settings.time_limit = arguments
        .time_limit
        .map(Duration::try_from_secs_f64)
        .transpose()
        .context("--time-limit")?;
    settings.validate()?;

    let mut all_read = true;
    output.write(|out| {
        for path in &arguments.problems {
            let input: Box<dyn Read> = match path.to_str() {
                Some("-") => Box::new(io::stdin()),
                _ => Box::new(File::open(path).map_err(|error| {
                    anyhow::anyhow!("{}: cannot read the file: {error}", path.display())
                })?),
            };
            all_read &= solve_file(path, &mut BufReader::new(input), &settings, out)?;
        }
        Ok(())
    })?;
    Ok(if all_read { Ending::Done } else { Ending::BadInput })
}

/// Returns whether every line was a well-formed problem.
fn solve_file(
    path: &Path,
    input: &mut dyn BufRead,
    settings: &Settings,
    out: &mut dyn Write,
) -> Result<bool> {
    let (mut number, mut all_read) = (0, true);
    loop {
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while lines.len() < LINES_AT_ONCE && bytes < BYTES_AT_ONCE {
            let mut line = Vec::new();
            let length = input.take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut line);
            number += 1;
            match length.map_err(|error| {
                anyhow::anyhow!("{}: cannot read the file: {error}", path.display())
            })? {
                0 => break,
                length if length > LONGEST_LINE => bail!(
                    "{}:{number}: the line is longer than the limit of {} MiB",
                    path.display(),
                    LONGEST_LINE >> 20
                ),
                length => bytes += length,
            }
            lines.extend((!line.trim_ascii().is_empty()).then_some((number, line)));
        }
        if lines.is_empty() && bytes == 0 {
            return Ok(all_read);
        }
        let solve_line = |(number, line): &(usize, Vec<u8>)| {
            answer(line, settings)
                .map_err(|(name, error)| (name, error.in_file(path).on_line(*number)))
        };
        for answer in lines.par_iter().map(solve_line).collect::<Vec<_>>() {
            let line = match answer {
                Ok(answer) => serde_json::to_string(&answer)?,
                Err((name, error)) => {
                    all_read = false;
                    say(format_args!("error: {error}"));
                    json!({ "name": name, "status": "error", "error": error.to_string() })
                        .to_string()
                }
            };
            out.write_all((line + "\n").as_bytes())?;
        }
        out.flush()?;
    }
}

fn answer(
    line: &[u8],
    settings: &Settings,
) -> Result<SolvedProblem, (Option<String>, mixwright::Error)> {
    let problem =
        Problem::from_json(&encoding_rs::UTF_8.decode(line).0).map_err(|error| (None, error))?;
    let start = Instant::now();
    match mixwright::solver::solve(&problem, settings) {
        Ok(outcome) => Ok(SolvedProblem {
            seconds: start.elapsed().as_secs_f64(),
            name: problem.name,
            outcome,
        }),
        Err(error) => Err((Some(problem.name), error)),
    }
}
