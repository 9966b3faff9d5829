//! `serve`.

use std::io::{self, Write};
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use mixwright::serve::{Server, Settings};

use crate::ending::{Ending, say};

#[derive(Args)]
pub struct ServeArguments {
    /// The folder of plants, jobs, tables and models; an empty or new one gets the samples
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = Settings::default().address.port())]
    port: u16,
    /// The address to listen on; any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Settings::default().address.ip())]
    host: IpAddr,
    /// A secret of 16 characters or more, which every call must bring
    #[arg(long, env = "MIXWRIGHT_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// A name under which others call this machine; repeatable, and needs a token
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The most time for one request
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    time_limit: Duration,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected 0.001 to 86400")
}

pub fn serve(arguments: ServeArguments) -> Result<Ending> {
    let mut settings = Settings::default();
    settings.folder = arguments.folder;
    settings.address = (arguments.host, arguments.port).into();
    settings.token = arguments.token;
    settings.host_names = arguments.allow_host;
    settings.time_limit = arguments.time_limit;
    let server = Server::bind(&settings)?;
    writeln!(io::stdout(), "http://{}", server.address())?;
    say("Open this address in a browser. Ctrl-C stops the server.");
    server.run()?;
    Ok(Ending::Done)
}
