//! Removes deleted rows from decoded columns.
//!
//! Deletes are usually scattered, so the runs between them are short and of random length. Arrow's filter pays a call
//! and a mispredicted branch for each run. Numbers and short strings take loops here that have neither.

use std::cell::OnceCell;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, Int32Type};
use arrow_array::{Array, ArrayRef, BooleanArray, DictionaryArray, GenericByteArray, make_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::{ArrowError, DataType};
use arrow_select::filter::{FilterBuilder, FilterPredicate};
use crampon_host::{Error, Result};

use crate::short_strings;

/// With no more than one row in this many deleted, runs of numbers are long enough to copy whole.
const LONG_RUN: usize = 48;

/// Applies one batch's survivors to each of its columns.
pub(crate) struct Compactor {
    survivors: BooleanBuffer,
    rows: Vec<u32>,
    general: OnceCell<FilterPredicate>,
}

impl Compactor {
    pub fn new(survivors: BooleanBuffer) -> Self {
        let mut rows = Vec::with_capacity(survivors.len());
        rows.extend(survivors.set_indices_u32());
        Self { survivors, rows, general: OnceCell::new() }
    }

    pub fn compact(&self, column: &ArrayRef) -> Result<ArrayRef> {
        let has_long_runs = (self.survivors.len() - self.rows.len()) * LONG_RUN <= self.survivors.len();
        let compacted = match (column.data_type(), column.data_type().primitive_width()) {
            (DataType::Utf8, _) => self.strings(column.as_string::<i32>()),
            (DataType::Binary, _) => self.strings(column.as_binary::<i32>()),
            (DataType::Dictionary(..), _) => {
                let dictionary = column.as_any_dictionary();
                let keys = self.compact(&make_array(dictionary.keys().to_data()))?;
                DictionaryArray::<Int32Type>::try_new(keys.as_primitive().clone(), dictionary.values().clone())
                    .map(|dictionary| Arc::new(dictionary) as ArrayRef)
            }
            (_, Some(4)) if !has_long_runs => self.numbers::<u32>(column),
            (_, Some(8)) if !has_long_runs => self.numbers::<u64>(column),
            (_, Some(16)) if !has_long_runs => self.numbers::<i128>(column),
            _ => self.general().filter(column),
        };
        compacted.map_err(|cause| Error::corrupt(format!("cannot remove deleted rows: {cause}")))
    }

    fn general(&self) -> &FilterPredicate {
        self.general
            .get_or_init(|| FilterBuilder::new(&BooleanArray::new(self.survivors.clone(), None)).optimize().build())
    }

    fn nulls(&self, column: &dyn Array) -> Option<NullBuffer> {
        column.nulls().filter(|nulls| nulls.null_count() > 0).and_then(|nulls| self.general().filter_nulls(Some(nulls)))
    }

    fn numbers<T: ArrowNativeType>(&self, column: &ArrayRef) -> Result<ArrayRef, ArrowError> {
        let data = column.to_data();
        let values = data.buffer::<T>(0);
        let kept: Vec<T> = self.rows.iter().map(|row| values[*row as usize]).collect();
        let builder = data.into_builder().offset(0).len(kept.len()).nulls(self.nulls(column));
        builder.buffers(vec![Buffer::from_vec(kept)]).build().map(make_array)
    }

    fn strings<T: ByteArrayType<Offset = i32>>(&self, column: &GenericByteArray<T>) -> Result<ArrayRef, ArrowError> {
        let (offsets, bytes) = (column.value_offsets(), column.value_data());
        short_strings::gather::<T>(offsets, bytes, &self.rows, self.nulls(column))
            .unwrap_or_else(|| self.general().filter(column))
    }
}
