//! The commands. Each has its flags in its own file.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::design::{AdjustArguments, DesignArguments};
use crate::job::JobArguments;
use crate::lab::{CalibrateArguments, ControlArguments, TrainArguments, UseArguments};
use crate::output::Output;
use crate::serve::ServeArguments;
use crate::solve::SolveArguments;
use crate::stream::StreamArguments;
use crate::trials::TrialArguments;

/// The provably cheapest concrete recipe for a target class.
#[derive(Parser)]
#[command(
    name = "mixwright",
    version,
    after_help = "\
Start with:  mixwright design C30/37 --exposure XC4,XF1 --consistency S3

Exit codes: 0 done; 1 no recipe was found, or the checked recipe fails or is unproven, or a mix does not conform; 2 bad input or usage."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub output: Output,
    /// Threads for work that comes in many pieces [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Common")]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the cheapest recipe for a class or a spec
    Design(DesignArguments),
    /// Judge a spec's [recipe] against every limit, and show what the optimum would save
    Check(JobArguments),
    /// Correct a spec's [recipe] for a batch's measured slump or flow, air and density
    Adjust(AdjustArguments),
    /// Run a spec's [study]: a catalogue, a sweep, the carbon front, price risk, an order book or an audit
    Study(JobArguments),
    /// Choose the trial batches that most lower the cost of a spec's job, or of all in its [study]
    Trials(TrialArguments),
    /// Predict the strength of each mix in a CSV file or a workbook
    Predict(UseArguments),
    /// Fit a strength model to a table of results, and write it to -o
    Train(TrainArguments),
    /// Adapt a model to a few local results, and write it to -o
    Calibrate(CalibrateArguments),
    /// Measure a model's errors on a table of results
    Evaluate(UseArguments),
    /// Judge a register of results: conformity, drift, forecasts and the next safe cut
    Control(ControlArguments),
    /// Show a model's card: data, domain, error and equation
    Model {
        /// builtin, bolomey, feret, ziolkowski-2019, or a model file
        #[arg(default_value = "builtin")]
        model: PathBuf,
        /// The same, as a flag
        #[arg(long = "model", value_name = "NAME_OR_FILE", conflicts_with = "model")]
        flag: Option<PathBuf>,
    },
    /// Open the web app and the HTTP API over a folder
    Serve(ServeArguments),
    /// Read a JSON spec from each line, and answer each with a line of JSON
    Stream(StreamArguments),
    /// Solve problem files, for audits and benchmarks
    Solve(SolveArguments),
    /// Print a commented starter spec, or write it to a new file
    Init {
        /// A file to create
        file: Option<PathBuf>,
    },
    /// Print a JSON Schema
    Schema {
        /// Which format
        #[arg(default_value = "spec")]
        of: Schema,
    },
    /// Print completions for a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    Spec,
    Design,
    Problem,
}
