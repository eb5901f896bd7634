//! The one place where panics are stopped, since unwinding into C or the JVM would abort the host.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crampon_host::Error;

/// Runs `work`, turning a panic into an internal error.
#[inline]
pub fn guard<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    // Mutable state that outlives a call sits behind a mutex, whose poisoning records the panic.
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(describe(payload).into()))
}

#[cold]
fn describe(payload: Box<dyn Any + Send>) -> Error {
    // A host's collator reports its failure this way, so that comparisons need not return a result.
    let payload = match payload.downcast::<Error>() {
        Ok(error) => return *error,
        Err(other) => other,
    };
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let error = Error::internal(format!("a bug in Crampon caused a panic: {}", text.unwrap_or("no message")));
    if text.is_none() {
        // An unknown payload's destructor could panic again, this time outside the guard.
        std::mem::forget(payload);
    }
    error
}

#[cfg(test)]
mod tests {
    use crampon_host::{ErrorKind, Result};

    use super::*;

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let row = 7;
        let error = guard(|| -> Result<()> { panic!("row {row} is odd") }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().ends_with("row 7 is odd"), "{error}");
    }

    #[test]
    fn a_payload_that_panics_when_dropped_is_contained() {
        struct Bomb;
        impl Drop for Bomb {
            fn drop(&mut self) {
                panic!("second panic");
            }
        }
        let error = guard(|| -> Result<()> { std::panic::panic_any(Bomb) }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
    }
}
