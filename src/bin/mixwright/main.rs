//! The command line: arguments, files, progress and exit codes. No engineering.

mod arguments;
mod design;
mod files;
mod job;
mod lab;
mod output;
mod progress;
mod serve;
mod setup;
mod solve;
mod stream;
mod study;
mod trials;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use arguments::{Cli, Command};

/// A design makes many small vectors, and the system's allocator takes a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How a command ended, as its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Done,
    NoRecipe,
    BadInput,
}

fn main() -> ExitCode {
    let ending = run(Cli::parse()).unwrap_or_else(|error| {
        if files::is_closed_pipe(&error) {
            return Ending::Done;
        }
        say(format_args!("error: {error:#}"));
        Ending::BadInput
    });
    ExitCode::from(ending as u8)
}

fn run(cli: Cli) -> anyhow::Result<Ending> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match cli.command {
        Command::Design(arguments) => design::design(&arguments, &cli.output),
        Command::Check(arguments) => design::check(&arguments, &cli.output),
        Command::Adjust(arguments) => design::adjust(arguments, &cli.output),
        Command::Study(arguments) => study::study(&arguments, &cli.output),
        Command::Trials(arguments) => trials::trials(&arguments, &cli.output),
        Command::Stream(arguments) => stream::stream(&arguments, &cli.output),
        Command::Predict(arguments) => lab::predict(&arguments, &cli.output),
        Command::Train(arguments) => lab::train(&arguments, &cli.output),
        Command::Calibrate(arguments) => lab::calibrate(&arguments, &cli.output),
        Command::Evaluate(arguments) => lab::evaluate(&arguments, &cli.output),
        Command::Control(arguments) => lab::control(&arguments, &cli.output),
        Command::Model { model, flag } => lab::card(&flag.unwrap_or(model), &cli.output),
        Command::Serve(arguments) => serve::serve(arguments),
        Command::Solve(arguments) => solve::solve(&arguments, &cli.output),
        Command::Init { file } => setup::init(file.as_deref(), &cli.output),
        Command::Schema { of } => setup::schema(of, &cli.output),
        Command::Completions { shell } => setup::completions(shell, &cli.output),
    }
}

/// A message on standard error. Unlike `eprintln!`, it survives a closed stream.
fn say(message: impl std::fmt::Display) {
    let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    writeln!(io::stderr(), "{message}").ok();
}
