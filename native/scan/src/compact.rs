//! Removes deleted rows from decoded columns.
//!
//! Deletes are usually scattered, so the runs between them are short and of random length. Arrow's filter pays a call
//! and a mispredicted branch for each run. Numbers and short strings take loops here that have neither.

use std::cell::OnceCell;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::ByteArrayType;
use arrow_array::{Array, ArrayRef, BooleanArray, GenericByteArray, make_array};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};
use arrow_select::filter::{FilterBuilder, FilterPredicate};
use crampon_host::{Error, Result};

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

    fn nulls(&self, column: &dyn Array) -> Option<arrow_buffer::NullBuffer> {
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
        let offsets = column.value_offsets();
        let longest = offsets.iter().zip(&offsets[1..]).fold(0, |longest, (start, end)| longest.max(end - start));
        let (offsets, bytes) = match longest {
            ..=16 => self.copy_short::<16>(offsets, column.value_data()),
            17..=32 => self.copy_short::<32>(offsets, column.value_data()),
            33..=64 => self.copy_short::<64>(offsets, column.value_data()),
            _ => return self.general().filter(column),
        };
        Ok(Arc::new(GenericByteArray::<T>::try_new(
            OffsetBuffer::new(offsets.into()),
            Buffer::from_vec(bytes),
            self.nulls(column),
        )?))
    }

    /// Copies `WIDTH` bytes for every value, whatever its length. The next value overwrites the excess.
    fn copy_short<const WIDTH: usize>(&self, offsets: &[i32], bytes: &[u8]) -> (Vec<i32>, Vec<u8>) {
        let (mut kept_offsets, mut kept) = (vec![0; self.rows.len() + 1], vec![0; bytes.len() + WIDTH]);
        let mut end = 0;
        for (row, kept_offset) in self.rows.iter().zip(&mut kept_offsets[1..]) {
            let bounds = &offsets[*row as usize..*row as usize + 2];
            let (start, length) = (bounds[0] as u32 as usize, (bounds[1] - bounds[0]) as u32 as usize);
            match bytes.get(start..start + WIDTH) {
                Some(source) => kept[end..end + WIDTH].copy_from_slice(source),
                None => copy_last(&bytes[start..start + length], &mut kept[end..]),
            }
            end += length;
            *kept_offset = end as i32;
        }
        kept.truncate(end);
        (kept_offsets, kept)
    }
}

/// Kept out of line, or the compiler merges it with the fixed-width copy into one call of variable length.
#[cold]
#[inline(never)]
fn copy_last(value: &[u8], destination: &mut [u8]) {
    destination[..value.len()].copy_from_slice(value);
}
