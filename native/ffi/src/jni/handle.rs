//! Rust objects that Java owns through a `long`.
//!
//! `io.crampon.NativeHandle` counts the calls in flight and frees an object once, after the last of them. Several
//! threads may hold it at a time, so it is only ever borrowed immutably.

use jni::sys::jlong;

/// Hands `value` over to Java.
pub(super) fn new<T: Send + Sync>(value: T) -> jlong {
    Box::into_raw(Box::new(value)).expose_provenance() as jlong
}

/// Borrows an object. `handle` must have come from [`new`] for this type, and not be freed during `'a`.
#[inline]
pub(super) unsafe fn borrow<'a, T: Sync>(handle: jlong) -> &'a T {
    // SAFETY: the caller's promise.
    unsafe { &*std::ptr::with_exposed_provenance(handle as usize) }
}

/// Frees an object. `handle` must have come from [`new`] for this type, and never be used again.
pub(super) unsafe fn free<T: Send>(handle: jlong) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::<T>::from_raw(std::ptr::with_exposed_provenance_mut(handle as usize)) });
}

/// Defines the native method that frees a `$type`.
macro_rules! native_free {
    ($name:ident, $type:ty) => {
        #[unsafe(no_mangle)]
        extern "system" fn $name(env: jni::EnvUnowned, _class: jni::objects::JClass, handle: jni::sys::jlong) {
            $crate::jni::boundary::call(env, |_| {
                // SAFETY: `NativeHandle` calls this once, with an address that this class made.
                unsafe { $crate::jni::handle::free::<$type>(handle) };
                Ok(())
            })
        }
    };
}
pub(super) use native_free;
