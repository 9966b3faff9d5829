//! The command line: arguments, files, progress and exit codes. No engineering.

mod arguments;
mod ending;
mod files;
mod flags;
mod output;
mod request;
mod setup;
mod solve;
mod stream;
mod threads;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::FromArgMatches;
use mixwright::serve::Server;

use arguments::{Common, Tool};
use ending::{Ending, say};

/// A design makes many small vectors, and the system's allocator takes a third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let ending = run().unwrap_or_else(|error| {
        if files::is_closed_pipe(&error) {
            return Ending::Done;
        }
        say(format_args!("error: {error:#}"));
        Ending::BadInput
    });
    ExitCode::from(ending as u8)
}

fn run() -> anyhow::Result<Ending> {
    let matches = arguments::command_line().get_matches();
    let Common { output, threads } = Common::from_arg_matches(&matches)?;
    threads::start(threads.map(usize::from))?;
    if let Some((command, matches)) = arguments::chosen_command(&matches) {
        return request::run(flags::request(command, matches)?, matches, &output);
    }
    match Tool::from_arg_matches(&matches)? {
        Tool::Stream(arguments) => stream::stream(&arguments, &output),
        Tool::Serve(settings) => {
            let server = Server::bind(&settings)?;
            writeln!(io::stdout(), "http://{}", server.address())?;
            say("Open this address in a browser. Ctrl-C stops the server.");
            Ok(server.run().map(|()| Ending::Done)?)
        }
        Tool::Solve(arguments) => solve::solve(&arguments, &output),
        Tool::Init { file } => setup::init(file.as_deref(), &output),
        Tool::Schema { of } => setup::schema(of, &output),
        Tool::Completions { shell } => setup::completions(shell, &output),
    }
}
