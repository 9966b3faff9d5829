//! Which content of a file a call expects, by the rules of RFC 9110, section 13.

use axum::http::{HeaderMap, StatusCode};
use headers::{ETag, HeaderMapExt, IfMatch, IfNoneMatch};

use crate::serve::fault::Fault;

pub fn tag_of(version: &str) -> ETag {
    format!("\"{version}\"").parse().expect("a version is hexadecimal")
}

pub struct Precondition {
    if_match: Option<IfMatch>,
    if_none_match: Option<IfNoneMatch>,
    /// The parameter, for a save that has neither header.
    version: Option<String>,
}

impl Precondition {
    pub fn new(headers: &HeaderMap, version: Option<String>) -> Self {
        Self { if_match: headers.typed_get(), if_none_match: headers.typed_get(), version }
    }

    /// Whether `If-None-Match` names this version.
    pub fn excludes(&self, found: &str) -> bool {
        self.if_none_match.as_ref().is_some_and(|known| !known.precondition_passes(&tag_of(found)))
    }

    pub fn require_match(&self, name: &str, found: Option<&str>) -> Result<(), Fault> {
        let holds =
            |wanted: &IfMatch| found.is_some_and(|own| wanted.precondition_passes(&tag_of(own)));
        match self.if_match.as_ref().is_none_or(holds) {
            true => Ok(()),
            false => Err(refusal(StatusCode::PRECONDITION_FAILED, name, found, true)),
        }
    }

    /// A save that expects nothing may only make a new file.
    pub fn allow_save(&self, name: &str, found: Option<&str>) -> Result<(), Fault> {
        self.require_match(name, found)?;
        if found.is_some_and(|own| self.excludes(own)) {
            return Err(refusal(StatusCode::PRECONDITION_FAILED, name, found, false));
        }
        let has_header = self.if_match.is_some() || self.if_none_match.is_some();
        match self.version.as_deref() {
            None if has_header => Ok(()),
            version if version == found => Ok(()),
            version => Err(refusal(StatusCode::CONFLICT, name, found, version.is_some())),
        }
    }
}

fn refusal(status: StatusCode, name: &str, found: Option<&str>, was_read: bool) -> Fault {
    let change = match found {
        _ if !was_read => "exists already",
        None => "was removed or renamed since it was read",
        Some(_) => "was changed elsewhere since it was read",
    };
    Fault::new(status, format!("`{name}` {change}"))
}
