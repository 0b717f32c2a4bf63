//! All of the crate's unsafe code. Each function that it exports is safe to call.

mod handles;
mod inspection;
mod scan;

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use librocksdb_sys::{rocksdb_free, rocksdb_options_t};
use rocksdb::Options;

use crate::Error;
pub use handles::HasHandle;
pub use inspection::inspect;
pub use scan::Scan;

type Errors = *mut *mut c_char;
type Setter = unsafe extern "C" fn(*mut rocksdb_options_t, *const c_char, Errors);

unsafe extern "C" {
    fn aleph_rust_set_policy(options: *mut rocksdb_options_t, text: *const c_char, errors: Errors);
    fn aleph_rust_set_memtable(
        options: *mut rocksdb_options_t,
        text: *const c_char,
        errors: Errors,
    );
    fn aleph_options_add_scan_filter(
        options: *mut rocksdb_options_t,
        text: *const c_char,
        errors: Errors,
    );
    fn aleph_options_add_listener(options: *mut rocksdb_options_t, errors: Errors);
}

pub fn set_policy(options: &mut Options, text: &str) -> Result<(), Error> {
    set(aleph_rust_set_policy, options, text)
}

pub fn set_memtable(options: &mut Options, text: &str) -> Result<(), Error> {
    set(aleph_rust_set_memtable, options, text)
}

pub fn add_scan_filter(options: &mut Options, text: &str) -> Result<(), Error> {
    set(aleph_options_add_scan_filter, options, text)
}

pub fn add_listener(options: &mut Options) -> Result<(), Error> {
    let handle = options.handle()?;
    // SAFETY: `options` is borrowed mutably, so nothing else uses its handle.
    checked(|errors| unsafe { aleph_options_add_listener(handle, errors) })
}

fn set(setter: Setter, options: &mut Options, text: &str) -> Result<(), Error> {
    let text = CString::new(text).map_err(|_| Error(format!("{text:?} has a NUL byte")))?;
    let handle = options.handle()?;
    // SAFETY: `options` is borrowed mutably, and each setter copies the text.
    checked(|errors| unsafe { setter(handle, text.as_ptr(), errors) })
}

/// Calls a C function that reports errors as those of `rocksdb/c.h` do.
fn checked<T>(call: impl FnOnce(Errors) -> T) -> Result<T, Error> {
    let mut message = ptr::null_mut();
    let result = call(&raw mut message);
    if message.is_null() {
        return Ok(result);
    }
    // SAFETY: the function stored a C string from malloc(), which is now ours.
    unsafe {
        let error = Error(copy_text(message));
        rocksdb_free(message.cast());
        Err(error)
    }
}

/// # Safety
///
/// `text` must point to a C string.
unsafe fn copy_text(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }
        .to_string_lossy()
        .into_owned()
}

/// Like `slice::from_raw_parts`, but an empty array's pointer may be null.
///
/// # Safety
///
/// `first` must point to `count` items, which stay unchanged for `'a`.
unsafe fn array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(first, count) }
}
