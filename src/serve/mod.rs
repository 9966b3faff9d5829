//! The web app and the HTTP API, over one folder of plants, jobs, tables and models.

mod api;
mod context;
mod fault;
mod guard;
mod openapi;
mod pages;
mod reply;
mod store;
mod tasks;

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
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

/// What to serve, and to whom.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// No request reads or writes outside it. An empty one gets the sample plant and a job.
    pub folder: PathBuf,
    /// Where to listen. Port 0 picks a free one.
    pub address: SocketAddr,
    /// What every call of the API must bring as `Authorization: Bearer`. Any address but loopback
    /// needs one.
    pub token: Option<String>,
    /// The names under which the server may be called, besides its address and `localhost`.
    pub host_names: Vec<String>,
    /// The most time for one request's search.
    pub time_limit: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            folder: ".".into(),
            address: (IpAddr::from(Ipv4Addr::LOCALHOST), 8206).into(),
            token: None,
            host_names: Vec::new(),
            time_limit: Duration::from_secs(20),
        }
    }
}

/// A server that has its port, and answers once it is [run](Self::run).
///
/// ```no_run
/// use mixwright::serve::{Server, Settings};
///
/// let server = Server::bind(&Settings::default())?;
/// println!("http://{}", server.address());
/// server.run()?;
/// # Ok::<(), mixwright::Error>(())
/// ```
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
    pub fn bind(settings: &Settings) -> Result<Self> {
        let guard =
            Arc::new(Guard::new(settings.address.ip(), &settings.token, &settings.host_names)?);
        let cannot_listen = |error| {
            Error::new(ErrorKind::Io, format!("cannot listen on {}: {error}", settings.address))
        };
        let listener = TcpListener::bind(settings.address).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let context = Arc::new(Context::new(&settings.folder, settings.time_limit)?);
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
        let router = api::routes()
            .merge(openapi::routes())
            .merge(pages::routes())
            .layer(middleware::map_response(fault::as_error_object))
            .layer(middleware::from_fn_with_state(self.guard, guard::admit))
            .with_state(self.context);
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), router).await
        };
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().thread_stack_size(STACK_BYTES).build();
        runtime
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(|error| Error::new(ErrorKind::Io, format!("cannot serve: {error}")))
    }
}
