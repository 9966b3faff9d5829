//! The web app and the HTTP API, over one folder of plants, jobs, tables and models.

mod admission;
mod api;
mod context;
mod fault;
mod guard;
mod openapi;
mod pages;
mod reply;
mod store;
mod tasks;

use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::middleware;
use axum::serve::ListenerExt;

use crate::error::{Error, ErrorKind, Result};
use context::Context;
use guard::Guard;

/// As much as a program's main thread has, so that the server reads whatever the command line does.
const STACK_BYTES: usize = 8 << 20;
const A_CENTURY: Duration = Duration::from_hours(100 * 365 * 24);

/// What to serve, and to whom. These are the flags of `mixwright serve`.
#[derive(Clone, Debug, clap::Args)]
pub struct ServerSettings {
    /// The folder of plants, jobs, tables and models; an empty or new one gets the samples
    #[arg(default_value = ".")]
    pub folder: PathBuf,
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = 8206)]
    pub port: u16,
    /// The address to listen on; any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub host: IpAddr,
    /// A secret of 16 characters or more, which every call must bring
    #[arg(long, env = "MIXWRIGHT_TOKEN", hide_env_values = true)]
    pub token: Option<String>,
    /// A name under which others call this machine; repeatable, and needs a token
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// The most time for one request
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub time_limit: Duration,
    /// The memory that all requests together may take
    #[arg(long, value_name = "MIB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(256..))]
    pub memory: u32,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected 0.001 to 86400")
}

/// A server that has its port, and answers once it is [run](Self::run).
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    guard: Arc<Guard>,
    context: Arc<Context>,
}

impl Server {
    /// Opens the folder and takes the port.
    ///
    /// # Errors
    /// The address needs a token, the port is taken, or the folder cannot be opened.
    pub fn bind(settings: &ServerSettings) -> Result<Self> {
        let guard = Arc::new(Guard::new(settings.host, &settings.token, &settings.allow_host)?);
        let wanted = SocketAddr::from((settings.host, settings.port));
        let cannot_listen =
            |error| Error::new(ErrorKind::Io, format!("cannot listen on {wanted}: {error}"));
        let listener = TcpListener::bind(wanted).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let context = Arc::new(Context::new(
            &settings.folder,
            settings.time_limit,
            settings.memory as usize,
        )?);
        Ok(Self { listener, address, guard, context })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests until the process ends. One thread moves the bytes, and others do the work.
    ///
    /// # Errors
    /// The system refuses a thread or the socket.
    pub fn run(self) -> Result<()> {
        let admission = self.context.admission.clone();
        let router = api::routes()
            .with_state(self.context)
            .layer(middleware::from_fn_with_state(admission, admission::hold_body))
            .merge(openapi::routes())
            .merge(pages::routes())
            .layer(middleware::map_response(fault::as_error_object))
            .layer(middleware::from_fn_with_state(self.guard, guard::admit));
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), router).await
        };
        let mut builder = tokio::runtime::Builder::new_current_thread();
        // Once one thread works and never ends, tokio queues the work for which the system refuses another.
        builder.enable_all().thread_stack_size(STACK_BYTES).thread_keep_alive(A_CENTURY);
        let cannot_serve = |error| Error::new(ErrorKind::Io, format!("cannot serve: {error}"));
        let runtime = builder.build().map_err(cannot_serve)?;
        // Tokio would panic if the system refused it this first one.
        let probe = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| ());
        drop(probe.map_err(cannot_serve)?.join());
        runtime.spawn_blocking(|| ());
        runtime.block_on(serve).map_err(cannot_serve)
    }
}
