//! The interfaces for other languages.

#[allow(unsafe_code, reason = "a C interface takes raw pointers")]
mod c;
#[cfg(feature = "python")]
mod python;
