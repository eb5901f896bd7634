//! Batches that C or Java hands over through the Arrow C Data Interface.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::{Array, RecordBatch, StructArray};
use arrow_schema::DataType;
use crampon_host::{Error, Result};

/// Moves the array out of `array`, even if this fails. The two structs must describe one array.
pub(crate) unsafe fn take(array: &mut FFI_ArrowArray, schema: &FFI_ArrowSchema) -> Result<RecordBatch> {
    let array = std::mem::replace(array, FFI_ArrowArray::empty());
    if array.is_released() || schema.release().is_none() {
        return Err(Error::invalid_argument("the Arrow array or its schema was already released"));
    }
    // SAFETY: the caller's promise. Offsets and strings are checked before anything relies on them.
    let data = unsafe { from_ffi(array, schema) }.and_then(|data| data.validate_full().map(|()| data));
    let data = data.map_err(|cause| Error::invalid_argument(format!("the Arrow array: {cause}")))?;
    let rows = matches!(data.data_type(), DataType::Struct(_)).then(|| StructArray::from(data));
    let rows = rows.filter(|rows| rows.null_count() == 0);
    rows.map(RecordBatch::from)
        .ok_or_else(|| Error::invalid_argument("a batch must be a struct array with no null rows"))
}
