//! The C interface, with a base before the first form feed and a request after it.
#![no_main]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

unsafe extern "C" {
    fn mw_engine_new(
        base: *const c_char,
        engine: *mut *mut c_void,
        error: *mut *mut c_char,
    ) -> c_int;
    fn mw_design(engine: *const c_void, request: *const c_char, result: *mut *mut c_char) -> c_int;
    fn mw_check(engine: *const c_void, request: *const c_char, result: *mut *mut c_char) -> c_int;
    fn mw_run(engine: *const c_void, request: *const c_char, result: *mut *mut c_char) -> c_int;
    fn mw_string_free(text: *mut c_char);
    fn mw_engine_free(engine: *mut c_void);
}

const BAD_INPUT: c_int = 2;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == 0x0c).map(CString::new);
    let (Some(Ok(base)), Some(Ok(request))) = (parts.next(), parts.next()) else { return };
    // Links the library, which is otherwise named only through its C symbols.
    std::hint::black_box(mixwright::Document::default());
    let (mut engine, mut text) = (null_mut(), null_mut());
    // SAFETY: every pointer is null or valid, and each result is freed once.
    unsafe {
        assert!(mw_engine_new(base.as_ptr(), &mut engine, &mut text) <= BAD_INPUT);
        assert_ne!(engine.is_null(), text.is_null());
        mw_string_free(text);
        for call in [mw_design, mw_check, mw_run] {
            let status = call(engine, request.as_ptr(), &mut text);
            let result: serde_json::Value =
                serde_json::from_slice(CStr::from_ptr(text).to_bytes()).unwrap();
            assert_eq!(status == BAD_INPUT, result["status"] == "error");
            mw_string_free(text);
        }
        mw_engine_free(engine);
    }
});
