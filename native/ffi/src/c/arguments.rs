//! Checks that turn C's pointers into references, naming the argument when they fail.
//!
//! Each function here is `unsafe` for the same reason: a pointer that is neither null nor misaligned must be what the
//! header says it is, and stay so for the lifetime that the caller picks.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use crampon_boundary::guard;
use crampon_host::{Error, Result};

#[inline]
fn check<T>(pointer: *const T, length: u64, name: &str) -> Result<()> {
    #[cold]
    fn refuse(name: &str, fault: &str) -> Result<()> {
        Err(Error::invalid_argument(format!("argument `{name}` {fault}")))
    }
    if pointer.is_null() {
        refuse(name, "is null")
    } else if !pointer.is_aligned() {
        refuse(name, "is misaligned")
    } else if length > (isize::MAX as usize / size_of::<T>().max(1)) as u64 {
        refuse(name, "has an impossible length")
    } else {
        Ok(())
    }
}

/// Borrows a handle or a struct.
#[inline]
pub(crate) unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, 1, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { &*pointer })
}

/// Borrows an array, which may be null when it is empty.
#[inline]
pub(crate) unsafe fn slice<'a, T>(pointer: *const T, length: u64, name: &str) -> Result<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    check(pointer, length, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(pointer, length as usize) })
}

/// Borrows an array to update, which may be null when it is empty.
#[inline]
pub(crate) unsafe fn slice_mut<'a, T>(pointer: *mut T, length: u64, name: &str) -> Result<&'a mut [T]> {
    if length == 0 {
        return Ok(&mut []);
    }
    check(pointer, length, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, length as usize) })
}

/// Borrows an array for results, which C need not have initialized. All-zero bytes must be a valid `T`.
#[inline]
pub(crate) unsafe fn results<'a, T>(pointer: *mut T, length: u64, name: &str) -> Result<&'a mut [T]> {
    // SAFETY: the caller's promise; zeroing makes the array initialized.
    unsafe {
        slice_mut(pointer.cast::<MaybeUninit<T>>(), length, name)?.fill_with(MaybeUninit::zeroed);
        slice_mut(pointer, length, name)
    }
}

/// Borrows a pointer-and-length string of any bytes.
#[inline]
pub(crate) unsafe fn bytes<'a>(pointer: *const c_char, length: u64, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    unsafe { slice(pointer.cast(), length, name) }
}

/// Borrows a pointer-and-length string that must be UTF-8.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, length: u64, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { bytes(pointer, length, name) }?;
    str::from_utf8(bytes).map_err(|cause| Error::invalid_argument(format!("argument `{name}` is not UTF-8: {cause}")))
}

/// Borrows a place for one result, which C need not have initialized.
#[inline]
pub(crate) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, 1, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { &mut *pointer.cast() })
}

/// Copies a table of callbacks, once the size that it starts with says that it is all there.
pub(crate) unsafe fn callback_table<T: Copy>(table: *const T, type_name: &str) -> Result<T> {
    // SAFETY: the caller's promise.
    unsafe {
        match *reference(table.cast::<u64>(), "callbacks")? {
            size if size < size_of::<T>() as u64 => {
                Err(Error::invalid_argument(format!("`callbacks->size` is {size}, not sizeof({type_name})")))
            }
            _ => Ok(*table),
        }
    }
}

/// A path for a callback.
pub(crate) fn terminated(path: &str) -> Result<CString> {
    CString::new(path).map_err(|_| Error::invalid_argument("a path cannot hold NUL").within(path))
}

/// Stores a new handle in `*pointer`, or null if `create` fails.
pub(crate) unsafe fn new_handle<T>(pointer: *mut *mut T, name: &str, create: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: the caller's promise.
    let handle = unsafe { output(pointer, name) }?.write(std::ptr::null_mut());
    *handle = Box::into_raw(Box::new(create()?));
    Ok(())
}

/// Frees what [`new_handle`] made. Does nothing with null.
pub(crate) unsafe fn free_handle<T>(handle: *mut T) {
    // A `_free` function has no way to report a panic, so the guard only keeps it from unwinding.
    let _: Result<()> = guard(|| {
        if !handle.is_null() {
            // SAFETY: the caller gives up a pointer that came from `Box::into_raw`.
            drop(unsafe { Box::from_raw(handle) });
        }
        Ok(())
    });
}
