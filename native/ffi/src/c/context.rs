//! The memory budget, metrics and delete cache.

use std::ffi::c_char;

use crampon_boundary::objects;
use crampon_scan::Context;

use super::arguments::{free_handle, new_handle, output, reference, text};
use super::error::{CramponError, CramponStatus, call};

/// A memory budget, metrics, and a cache of parsed deletes that scans share. Deletes are cached by path, so within
/// one context a path must always name the same content.
pub struct CramponContext(pub(super) Context);

/// Creates a context. `options` is empty or a JSON object with any of:
/// - "memory-limit": the most bytes that open readers and cached deletes may hold together. By default, no limit.
/// - "delete-cache-bytes": the most bytes of parsed deletes to keep for later splits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_context_new(
    options: *const c_char,
    options_length: u64,
    context: *mut *mut CramponContext,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        call(error, || {
            new_handle(context, "context", || {
                objects::new_context(text(options, options_length, "options")?).map(CramponContext)
            })
        })
    }
}

/// Reads a metric, such as "rows-deleted" or "memory-used". The error for an unknown name lists them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_context_metric(
    context: *const CramponContext,
    name: *const c_char,
    name_length: u64,
    value: *mut u64,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe {
        call(error, || {
            let current = objects::metric(&reference(context, "context")?.0, text(name, name_length, "name")?)?;
            output(value, "value")?.write(current);
            Ok(())
        })
    }
}

/// Frees a context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_context_free(context: *mut CramponContext) {
    // SAFETY: the header's pointer rules.
    unsafe { free_handle(context) }
}
