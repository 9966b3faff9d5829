//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use mixwright::TableOptions;
use mixwright::control::ControlOptions;
use mixwright::model::Method;

use crate::design::{AdjustArguments, DesignArguments};
use crate::job::JobArguments;
use crate::output::Output;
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
    Serve(crate::serve::ServeArguments),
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

#[derive(Args)]
pub struct StreamArguments {
    /// A spec, such as a plant, that each line's keys go over
    pub base: Option<PathBuf>,
    /// The model for lines that name none
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub model: Option<String>,
    /// Override a key of the base, such as brief=true; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(Args)]
pub struct TableArguments {
    /// A table of mixes: CSV, TSV, XLSX, XLS or ODS
    pub table: PathBuf,
    #[command(flatten)]
    pub options: TableOptions,
    /// A spec whose materials the table may name by their ids, codes or names
    #[arg(long, value_name = "SPEC", help_heading = "Reading the table")]
    pub plant: Option<PathBuf>,
    /// A table with the masses of each mix code, for results that have only codes
    #[arg(long, value_name = "TABLE", help_heading = "Reading the table")]
    pub recipes: Option<PathBuf>,
}

#[derive(Args)]
pub struct ControlArguments {
    #[command(flatten)]
    pub options: ControlOptions,
    #[command(flatten)]
    pub table: TableArguments,
}

#[derive(Args)]
pub struct UseArguments {
    /// builtin, bolomey, feret, ziolkowski-2019, or a model file
    #[arg(long, default_value = "builtin", value_name = "NAME_OR_FILE")]
    pub model: PathBuf,
    #[command(flatten)]
    pub table: TableArguments,
}

#[derive(Args)]
pub struct FitArguments {
    /// The model's name [default: that of its file]
    #[arg(long)]
    pub name: Option<String>,
    /// Where the results come from [default: the table's name]
    #[arg(long, value_name = "TEXT")]
    pub data: Option<String>,
    /// Who must be credited for them
    #[arg(long, value_name = "TEXT")]
    pub credit: Option<String>,
    /// The strength class of the cement in the results: 32.5, 42.5 or 52.5 [default: the table's, or 42.5]
    #[arg(long, value_name = "CLASS")]
    pub cement_class: Option<f64>,
    #[command(flatten)]
    pub table: TableArguments,
}

#[derive(Args)]
pub struct TrainArguments {
    /// monotone, or a paper's procedure: 2019, mlm1 to mlm5, or 2023 for all five depths
    #[arg(long, default_value = "monotone")]
    pub method: Method,
    /// The same results and seed give the same model
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    #[command(flatten)]
    pub fit: FitArguments,
}

#[derive(Args)]
pub struct CalibrateArguments {
    /// The model to adapt
    #[arg(long, default_value = "builtin", value_name = "NAME_OR_FILE")]
    pub model: PathBuf,
    #[command(flatten)]
    pub fit: FitArguments,
}

#[derive(Args)]
pub struct SolveArguments {
    /// Files with a JSON problem on each line (- for standard input)
    #[arg(required = true)]
    pub problems: Vec<PathBuf>,
    /// The relative gap to prove [default: 0.0001]
    #[arg(long)]
    pub gap: Option<f64>,
    /// The most nodes for one problem [default: 2000000]
    #[arg(long, value_name = "N")]
    pub node_limit: Option<u64>,
    /// The most time for one problem
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<f64>,
}
