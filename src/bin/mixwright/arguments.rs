//! The command line's commands: those of the engine, and the tools around them.

use std::path::PathBuf;

use clap::{ArgMatches, Args, Subcommand, ValueEnum};
use mixwright::Command;
use mixwright::serve::ServerSettings;

use crate::flags;
use crate::output::Output;
use crate::solve::SolveArguments;
use crate::stream::StreamArguments;

const AFTER_HELP: &str = "\
Start with:  mixwright design C30/37 --exposure XC4,XF1 --consistency S3

Exit codes: 0 done; 1 no recipe was found, or the checked recipe fails or is unproven, or a mix does not conform; 2 bad input or usage.";

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub output: Output,
    /// Threads for work that comes in many pieces [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Common")]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Tool {
    /// Open the web app and the HTTP API over a folder
    Serve(ServerSettings),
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

pub fn command_line() -> clap::Command {
    let of_engine =
        Command::ALL.iter().fold(clap::Command::new("mixwright"), |parent, &command| {
            with_command(parent, command.name(), command)
        });
    Common::augment_args(Tool::augment_subcommands(of_engine))
        .about("The provably cheapest concrete recipe for a target class")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(AFTER_HELP)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

/// Adds a command under its name. A first word of several is that of its family.
fn with_command(parent: clap::Command, name: &'static str, command: Command) -> clap::Command {
    let Some((family, rest)) = name.split_once(' ') else {
        let own = flags::augment(clap::Command::new(name), command);
        return parent.subcommand(own.about(command.summary()));
    };
    let parent = match parent.find_subcommand(family) {
        Some(_) => parent,
        None => parent.subcommand(
            clap::Command::new(family)
                .about("Keep the plant's recipes, samples and decisions")
                .subcommand_required(true)
                .arg_required_else_help(true),
        ),
    };
    parent.mut_subcommand(family, |family| with_command(family, rest, command))
}

/// The engine's command with its arguments, unless a tool was chosen.
pub fn chosen_command(mut matches: &ArgMatches) -> Option<(Command, &ArgMatches)> {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    Some((words.join(" ").parse().ok()?, matches))
}
