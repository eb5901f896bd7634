//! Columns of strings that C or Java lends.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::{Array, ArrayRef, make_array};
use crampon_boundary::refusal;
use crampon_collation::Strings;
use crampon_host::{Error, Result};

/// Strings in the host's memory, which the host keeps valid for as long as this lives.
pub(crate) struct HostStrings {
    strings: Strings<'static>,
    /// What `strings` borrows from, so it is dropped later.
    _array: Option<ArrayRef>,
}

impl HostStrings {
    pub(crate) fn new(offsets: &'static [i32], bytes: &'static [u8], validity: Option<&'static [u8]>) -> Result<Self> {
        let strings = Strings::new(offsets, bytes).and_then(|strings| match validity {
            Some(validity) => strings.with_validity(validity, 0),
            None => Ok(strings),
        });
        Ok(Self { strings: strings.map_err(refusal)?, _array: None })
    }

    /// Borrows an array without taking it over. The two structs must describe one valid array.
    pub(crate) unsafe fn from_arrow(array: &FFI_ArrowArray, schema: &FFI_ArrowSchema) -> Result<Self> {
        unsafe extern "C" fn leave_to_host(_: *mut FFI_ArrowArray) {}

        if array.is_released() || schema.release().is_none() {
            return Err(Error::invalid_argument("the Arrow array or its schema was already released"));
        }
        // SAFETY: the copy gets a release callback that does nothing before anything can drop it, so the host stays
        // the only owner. The rest is the caller's promise.
        let data = unsafe {
            let mut view = std::ptr::read(array);
            view.set_release(Some(leave_to_host));
            from_ffi(view, schema)
        };
        let data = data.and_then(|data| data.validate().map(|()| data));
        let array = make_array(data.map_err(|cause| Error::invalid_argument(format!("the Arrow array: {cause}")))?);
        // SAFETY: the array is on the heap and outlives `strings`, which `get` lends no longer than `self`.
        let borrowed: &'static dyn Array = unsafe { &*std::ptr::from_ref(&*array) };
        Ok(Self { strings: Strings::from_arrow(borrowed).map_err(refusal)?, _array: Some(array) })
    }

    pub(crate) fn get(&self) -> &Strings<'_> {
        &self.strings
    }
}
