//! What an engine allows the searches of a request, whatever its spec asks for.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Allowance {
    /// For each design.
    pub time_limit: Option<Duration>,
    /// Stops them all once it is set.
    pub cancel: Option<Arc<AtomicBool>>,
}
