//! The C interface. cbindgen writes `mixwright.h` from this file.

use std::ffi::{CStr, CString, c_char};

use crate::engine::{Command, Engine, Format, Request};
use crate::error::{Error, ErrorKind, Result, guarded};
use crate::spec::Document;
use crate::text::Files;

/// A plant and a model, loaded once. Any number of threads may use one at the same time.
pub struct MwEngine(Engine);

/// How a call ended. The first three are the command line's exit codes.
#[repr(C)]
pub enum MwStatus {
    /// The result holds a recipe that meets every rule.
    Ok = 0,
    /// The result says why there is no recipe, why the checked one fails, or which mix does not conform.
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

/// A call's status, with its result or else its error's JSON.
fn outcome(request: &str, work: impl FnOnce() -> Result<(bool, Vec<u8>)>) -> (MwStatus, Vec<u8>) {
    let error = match guarded(work) {
        Ok((true, result)) => return (MwStatus::Ok, result),
        Ok((false, result)) => return (MwStatus::NoRecipe, result),
        Err(error) => error,
    };
    let status = match error.kind() {
        ErrorKind::NoRecipe => MwStatus::NoRecipe,
        ErrorKind::Internal => MwStatus::InternalError,
        _ => MwStatus::BadInput,
    };
    (status, error.to_json(request).to_string().into())
}

/// Hands over JSON, if there is any and the caller wants it.
///
/// # Safety
/// `out` is null or writable.
unsafe fn finish((status, json): (MwStatus, Vec<u8>), out: *mut *mut c_char) -> MwStatus {
    if !out.is_null() {
        // JSON escapes every zero byte.
        let text = CString::new(json).ok().filter(|json| !json.is_empty());
        // SAFETY: the caller promises that it is writable.
        unsafe { out.write(text.map_or(std::ptr::null_mut(), CString::into_raw)) };
    }
    status
}

/// The answer as a line of JSON, or in a `format` as it is.
///
/// # Safety
/// Each pointer is null or valid.
unsafe fn answer(
    engine: *const MwEngine,
    command: Option<Command>,
    request: *const c_char,
    format: Option<*const c_char>,
) -> (MwStatus, Vec<u8>) {
    // SAFETY: the caller promises that each is null or valid.
    let (engine, text, format) =
        unsafe { (engine.as_ref(), borrow(request), format.map(|name| borrow(name))) };
    outcome(text.clone().ok().flatten().unwrap_or_default(), || {
        let (MwEngine(engine), text) = engine
            .zip(text?)
            .ok_or_else(|| Error::new(ErrorKind::Invalid, "the engine or the request is NULL"))?;
        let format = format.map(|name| name?.unwrap_or_default().parse::<Format>()).transpose()?;
        let mut request = Request::parse(command, text, &Files::default())?;
        request.format = format.or(request.format);
        let answer = engine.run(&request)?;
        let result =
            format.map_or_else(|| Ok(answer.to_line()?.into()), |own| answer.render(own))?;
        Ok((answer.succeeded(), result))
    })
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
    let outcome = outcome("", || {
        if engine.is_null() {
            return Err(Error::new(ErrorKind::Invalid, "the place for the engine is NULL"));
        }
        // SAFETY: the caller promises a writable place and a valid string.
        unsafe {
            engine.write(std::ptr::null_mut());
            let loaded = Engine::new(Document::parse(borrow(base_spec)?.unwrap_or_default())?)?;
            engine.write(Box::into_raw(Box::new(MwEngine(loaded))));
        }
        Ok((true, Vec::new()))
    });
    // SAFETY: the caller promises that it is null or writable.
    unsafe { finish(outcome, error) }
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
    unsafe { finish(answer(engine, Some(Command::Design), request, None), result) }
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
    unsafe { finish(answer(engine, Some(Command::Check), request, None), result) }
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
    unsafe { finish(answer(engine, None, request, None), result) }
}

/// As `mw_run`, with the result in a `format` of the command line, such as `"odoo"` or `"xlsx"`.
///
/// Whatever the status, `*content` has `*length` bytes and then a zero byte, and is freed with
/// `mw_content_free`. It is an error's JSON after bad input, and where the format needs a recipe
/// and there is none. So write it over nothing unless the status is `MW_STATUS_OK`.
///
/// # Safety
/// As for `mw_design`. `format` is a C string, and `content` and `length` are NULL or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_render(
    engine: *const MwEngine,
    request: *const c_char,
    format: *const c_char,
    content: *mut *mut c_char,
    length: *mut usize,
) -> MwStatus {
    // SAFETY: the same promises.
    let (status, mut bytes) = unsafe { answer(engine, None, request, Some(format)) };
    if !content.is_null() && !length.is_null() {
        bytes.push(0);
        // SAFETY: the caller promises that both are writable.
        unsafe {
            length.write(bytes.len() - 1);
            content.write(Box::into_raw(bytes.into_boxed_slice()).cast());
        }
    }
    status
}

/// Frees what `mw_render` gave. NULL is allowed.
///
/// # Safety
/// `content` is NULL, or came from `mw_render` with that `length` and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mw_content_free(content: *mut c_char, length: usize) {
    if !content.is_null() {
        let bytes = std::ptr::slice_from_raw_parts_mut(content.cast::<u8>(), length + 1);
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(bytes) });
    }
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
