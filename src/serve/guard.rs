//! Who may call: the checks of `Host`, `Origin` and the token, and the headers of every reply.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};

use super::fault::Fault;
use crate::error::{Result, ensure};

const SHORTEST_TOKEN: usize = 16;

/// Only the app's own scripts run, whatever a name in a report may hold. Charts and sheets bring
/// styles of their own.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    address: IpAddr,
    host_names: Vec<String>,
    /// Digests are compared, so that the time taken says nothing of the token.
    token_digest: Option<[u8; 32]>,
}

impl Guard {
    pub fn new(address: IpAddr, token: &Option<String>, host_names: &[String]) -> Result<Self> {
        ensure!(
            token.is_some() || address.is_loopback() && host_names.is_empty(),
            "token",
            "other machines could reach this server, so it needs a token"
        );
        ensure!(
            token.as_ref().is_none_or(|token| {
                token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic())
            }),
            "token",
            "expected at least {SHORTEST_TOKEN} letters, digits or signs of ASCII, with no space"
        );
        let token_digest = token.as_ref().map(|token| Sha256::digest(token).into());
        Ok(Self { address, host_names: host_names.to_vec(), token_digest })
    }

    /// A page that points its own name at this machine (DNS rebinding) still sends that name.
    fn is_own_host(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
            return false;
        };
        let name = authority.host().trim_matches(['[', ']']);
        let is_own_address = |address: IpAddr| {
            address.is_loopback() || address == self.address || self.address.is_unspecified()
        };
        let mut own_names = self.host_names.iter().map(String::as_str).chain(["localhost"]);
        name.parse().is_ok_and(is_own_address)
            || own_names.any(|own| own.eq_ignore_ascii_case(name))
    }

    fn check(&self, headers: &HeaderMap, is_api: bool) -> std::result::Result<(), Fault> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text("host").unwrap_or_default();
        if !self.is_own_host(host) {
            return Err(Fault::new(StatusCode::FORBIDDEN, "the Host header names another server"));
        }
        let is_own_origin = |origin: &str| {
            let site = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
            site.is_some_and(|site| site.eq_ignore_ascii_case(host))
        };
        // A foreign page's <script> or <img> sends no Origin, but the browser still tells.
        let is_embedded =
            is_api && matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_embedded || !text("origin").is_none_or(is_own_origin) {
            return Err(Fault::new(StatusCode::FORBIDDEN, "requests from other sites are refused"));
        }
        let offered = text("authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| Sha256::digest(token.trim()).into());
        if is_api && self.token_digest.is_some() && offered != self.token_digest {
            let message = "this server needs its token, as `Authorization: Bearer TOKEN`";
            return Err(Fault::new(StatusCode::UNAUTHORIZED, message));
        }
        Ok(())
    }
}

/// The app's own pages hold nothing of the folder, and so need no token.
pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response =
        match guard.check(request.headers(), request.uri().path().starts_with("/api/")) {
            Ok(()) => next.run(request).await,
            Err(fault) => fault.into_response(),
        };
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
        .headers_mut()
        .extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
