//! Stopping readers from another thread.

use crampon_host::Cancellation;

use super::arguments::{free_handle, new_handle};
use super::error::{CramponError, CramponStatus, call};

/// A flag that readers check before each batch and each read. Any number of readers may share one.
pub struct CramponCancellation(pub(super) Cancellation);

/// Creates a flag that is not set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_cancellation_new(
    cancellation: *mut *mut CramponCancellation,
    error: *mut *mut CramponError,
) -> CramponStatus {
    // SAFETY: the header's pointer rules.
    unsafe { call(error, || new_handle(cancellation, "cancellation", || Ok(CramponCancellation(Cancellation::new())))) }
}

/// Sets the flag for good, and returns at once. Does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_cancellation_cancel(cancellation: *const CramponCancellation) {
    // SAFETY: the header's pointer rules.
    if let Some(CramponCancellation(flag)) = unsafe { cancellation.as_ref() } {
        flag.cancel();
    }
}

/// Frees a flag without setting it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn crampon_cancellation_free(cancellation: *mut CramponCancellation) {
    // SAFETY: the header's pointer rules.
    unsafe { free_handle(cancellation) }
}
