//! Status codes, the error object, and the wrapper around every fallible C function.

use std::ffi::{CString, c_char};

use crampon_boundary::guard;
use crampon_host::{Error, ErrorKind, Result};

use super::arguments::{free_handle, slice};

/// The outcome of a call. Treat a code that you do not know as a failure.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CramponStatus {
    /// The call succeeded.
    Ok = 0,
    /// The caller passed something that cannot be right.
    InvalidArgument = 1,
    /// The input is valid but Crampon cannot handle it. Raised before any row, so that an engine can fall back.
    Unsupported = 2,
    /// A file, snapshot or column does not exist.
    NotFound = 3,
    /// Storage failed.
    Io = 4,
    /// A file is damaged or is not what it should be.
    Corrupt = 5,
    /// The memory budget would be exceeded.
    MemoryLimit = 6,
    /// The work was cancelled.
    Cancelled = 7,
    /// The object was used after it was closed.
    Closed = 8,
    /// Another writer got there first.
    Conflict = 9,
    /// A bug in Crampon.
    Internal = 10,
}

impl From<ErrorKind> for CramponStatus {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::InvalidArgument => Self::InvalidArgument,
            ErrorKind::Unsupported => Self::Unsupported,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::Io => Self::Io,
            ErrorKind::Corrupt => Self::Corrupt,
            ErrorKind::MemoryLimit => Self::MemoryLimit,
            ErrorKind::Cancelled => Self::Cancelled,
            ErrorKind::Closed => Self::Closed,
            ErrorKind::Conflict => Self::Conflict,
            ErrorKind::Internal => Self::Internal,
        }
    }
}

/// Why a call failed. Immutable.
pub struct CramponError {
    message: CString,
}

/// Returns a NUL-terminated UTF-8 message that names the file or argument and the cause. It lives as long as `error`.
/// The message of NULL is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_error_message(error: *const CramponError) -> *const c_char {
    // SAFETY: the header's pointer rules.
    unsafe { error.as_ref() }.map_or(c"", |error| &error.message).as_ptr()
}

/// Creates an error for a storage callback to report. Returns NULL, which callbacks may report too, if `message` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_error_new(message: *const c_char, message_length: u64) -> *mut CramponError {
    guard(|| {
        // SAFETY: the header's pointer rules.
        let bytes = unsafe { slice(message.cast::<u8>(), message_length, "message") }?;
        Ok::<_, Error>(if message.is_null() { std::ptr::null_mut() } else { export(&String::from_utf8_lossy(bytes)) })
    })
    .unwrap_or(std::ptr::null_mut())
}

/// Frees an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_error_free(error: *mut CramponError) {
    // SAFETY: the header's pointer rules.
    unsafe { free_handle(error) }
}

/// Runs the body of a C function inside the guard, and reports its outcome as a status and in `*error`.
///
/// `error` must be null or writable.
#[inline]
pub(crate) unsafe fn call(error: *mut *mut CramponError, work: impl FnOnce() -> Result<()>) -> CramponStatus {
    let outcome = guard(work);
    if !error.is_null() {
        let report = outcome.as_ref().err().map_or(std::ptr::null_mut(), |failure| export(failure.message()));
        // SAFETY: the caller's promise.
        unsafe { error.write_unaligned(report) };
    }
    outcome.map_or_else(|failure| failure.kind().into(), |()| CramponStatus::Ok)
}

#[cold]
fn export(message: &str) -> *mut CramponError {
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    Box::into_raw(Box::new(CramponError { message }))
}

/// Takes over what a callback reported. `error` must be null or an error that the host gives up.
pub(super) unsafe fn import(status: i32, error: *mut CramponError) -> Result<()> {
    // SAFETY: the caller's promise.
    let error = (!error.is_null()).then(|| unsafe { Box::from_raw(error) });
    if status == CramponStatus::Ok as i32 {
        return Ok(());
    }
    // These are the kinds that storage can mean. An engine would act wrongly on, say, a late "unsupported".
    let kinds = [ErrorKind::NotFound, ErrorKind::Corrupt, ErrorKind::MemoryLimit, ErrorKind::Cancelled];
    let kind = kinds.into_iter().find(|kind| CramponStatus::from(*kind) as i32 == status).unwrap_or(ErrorKind::Io);
    Err(match error {
        Some(error) => Error::new(kind, error.message.to_string_lossy()),
        None => Error::new(kind, format!("the storage callback failed with status {status}")),
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn outcome(work: impl FnOnce() -> Result<()>) -> (CramponStatus, String) {
        let mut error = std::ptr::dangling_mut();
        // SAFETY: `error` is writable, and is freed once, after its message was copied.
        unsafe {
            let status = call(&raw mut error, work);
            let message = CStr::from_ptr(crampon_error_message(error)).to_str().unwrap().to_owned();
            crampon_error_free(error);
            (status, message)
        }
    }

    #[test]
    fn success_clears_the_error() {
        assert_eq!(outcome(|| Ok(())), (CramponStatus::Ok, String::new()));
    }

    #[test]
    fn a_panic_is_reported_as_internal() {
        let (status, message) = outcome(|| panic!("out of bounds"));
        assert_eq!(status, CramponStatus::Internal);
        assert!(message.ends_with("out of bounds"), "{message}");
    }

    #[test]
    fn a_nul_does_not_cut_the_message_short() {
        assert_eq!(outcome(|| Err(Error::corrupt("a\0b: bad"))), (CramponStatus::Corrupt, "a\\0b: bad".to_owned()));
    }
}
