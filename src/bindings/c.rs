//! The C interface. cbindgen writes `mixwright.h` from this file.

use std::ffi::{CStr, CString, c_char};

use crate::engine::{Command, Engine, guarded};
use crate::error::{Error, ErrorKind, Result};
use crate::spec::Document;

/// A plant and a model, loaded once. Any number of threads may use one at the same time.
pub struct MwEngine(Engine);

/// How a call ended. The first three are the command line's exit codes.
#[repr(C)]
pub enum MwStatus {
    /// The result holds a recipe that meets every rule.
    Ok = 0,
    /// The result says why there is no recipe, or why the checked one fails.
    NoRecipe = 1,
    /// The result has `"status": "error"`, and names the fault in the input.
    BadInput = 2,
    /// The result has `"status": "error"`, and describes a fault in mixwright itself.
    InternalError = 3,
}

/// # Safety
/// `text` is null, or points at a string that ends in a zero byte.
unsafe fn borrow<'a>(text: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: the caller promises a valid string.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| Error::new(ErrorKind::Syntax, "the text is not UTF-8"))
}

/// Hands over a result's or an error's JSON, unless the caller wants none.
///
/// # Safety
/// `out` is null or writable.
unsafe fn finish(
    outcome: Result<(MwStatus, Option<String>)>,
    request: &str,
    out: *mut *mut c_char,
) -> MwStatus {
    let (status, json) = outcome.unwrap_or_else(|error| {
        let status = if error.kind() == ErrorKind::Internal {
            MwStatus::InternalError
        } else {
            MwStatus::BadInput
        };
        (status, Some(error.to_json(request).to_string()))
    });
    if !out.is_null() {
        // JSON escapes every zero byte.
        let text = json
            .and_then(|json| CString::new(json).ok())
            .map_or(std::ptr::null_mut(), CString::into_raw);
        // SAFETY: the caller promises that it is writable.
        unsafe { out.write(text) };
    }
    status
}

/// # Safety
/// As for `mw_design`.
unsafe fn answer(
    engine: *const MwEngine,
    request: *const c_char,
    result: *mut *mut c_char,
    command: Option<Command>,
) -> MwStatus {
    // SAFETY: the caller promises that each is null or valid.
    let (engine, request) = unsafe { (engine.as_ref(), borrow(request)) };
    let outcome = guarded(|| {
        let (engine, request) = engine
            .zip(request.clone()?)
            .ok_or_else(|| Error::new(ErrorKind::Invalid, "the engine or the request is NULL"))?;
        let answer = engine.0.run_text(command, request)?;
        let status = if answer.succeeded() { MwStatus::Ok } else { MwStatus::NoRecipe };
        Ok((status, Some(answer.to_json())))
    });
    // SAFETY: as above.
    unsafe { finish(outcome, request.ok().flatten().unwrap_or_default(), result) }
}

/// Loads a base spec: UTF-8 JSON or TOML, such as `{"materials": "plant.toml", "model": "plant.json"}`.
/// NULL gives the sample plant and the built-in model.
///
/// On success `*engine` is set and `*error` is NULL. Otherwise `*engine` is NULL and `*error` is JSON,
/// to be freed with `mw_string_free`. `error` may be NULL.
///
/// # Safety
/// `base_spec` is NULL or a C string, `engine` is writable, and `error` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_engine_new(
    base_spec: *const c_char,
    engine: *mut *mut MwEngine,
    error: *mut *mut c_char,
) -> MwStatus {
    let outcome = guarded(|| {
        if engine.is_null() {
            return Err(Error::new(ErrorKind::Invalid, "the place for the engine is NULL"));
        }
        // SAFETY: the caller promises a writable place and a valid string.
        unsafe {
            engine.write(std::ptr::null_mut());
            let loaded = Engine::new(Document::parse(borrow(base_spec)?.unwrap_or_default())?)?;
            engine.write(Box::into_raw(Box::new(MwEngine(loaded))));
        }
        Ok((MwStatus::Ok, None))
    });
    // SAFETY: the caller promises that it is null or writable.
    unsafe { finish(outcome, "", error) }
}

/// Designs for a request: a spec in UTF-8 JSON or TOML, whose keys go over the base's.
///
/// Whatever the status, `*result` is JSON, to be freed with `mw_string_free`.
///
/// # Safety
/// `engine` is from `mw_engine_new`, `request` is a C string, and `result` is NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_design(
    engine: *const MwEngine,
    request: *const c_char,
    result: *mut *mut c_char,
) -> MwStatus {
    // SAFETY: the same promises.
    unsafe { answer(engine, request, result, Some(Command::Design)) }
}

/// As `mw_design`, but judges the request's `recipe`.
///
/// # Safety
/// As for `mw_design`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_check(
    engine: *const MwEngine,
    request: *const c_char,
    result: *mut *mut c_char,
) -> MwStatus {
    // SAFETY: the same promises.
    unsafe { answer(engine, request, result, Some(Command::Check)) }
}

/// As `mw_design`, for the request that its key `command` names, such as `"trials"` or `"control"`.
///
/// # Safety
/// As for `mw_design`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_run(
    engine: *const MwEngine,
    request: *const c_char,
    result: *mut *mut c_char,
) -> MwStatus {
    // SAFETY: the same promises.
    unsafe { answer(engine, request, result, None) }
}

/// Frees a result or an error. NULL is allowed.
///
/// # Safety
/// `text` is NULL, or came from this library and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_string_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `CString::into_raw`.
        drop(unsafe { CString::from_raw(text) });
    }
}

/// Frees an engine. NULL is allowed.
///
/// # Safety
/// `engine` is NULL, or came from `mw_engine_new` and no thread uses it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_engine_free(engine: *mut MwEngine) {
    if !engine.is_null() {
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(engine) });
    }
}

/// The library's version. Do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn mw_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
