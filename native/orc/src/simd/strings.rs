//! Builds arrays of strings, with Arrow's checks made a vector at a time.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BinaryArray, StringArray};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use crampon_host::{Error, Result};

use super::accelerated;
use crate::damaged;

pub(crate) fn offset_buffer(offsets: ScalarBuffer<i32>) -> Result<OffsetBuffer<i32>> {
    let is_ascending = |first: &i32| {
        accelerated(
            #[inline(always)]
            || offsets.iter().zip(&offsets[1..]).fold(*first >= 0, |so_far, (start, end)| so_far & (start <= end)),
        )
    };
    if !offsets.first().is_some_and(is_ascending) {
        return Err(Error::internal("offsets are out of order"));
    }
    // SAFETY: there is an offset, none is negative, and they ascend.
    Ok(unsafe { OffsetBuffer::new_unchecked(offsets) })
}

/// An array of strings if `is_text`, and otherwise of binary values.
pub(crate) fn byte_array(
    offsets: ScalarBuffer<i32>,
    bytes: Buffer,
    nulls: Option<NullBuffer>,
    is_text: bool,
) -> Result<ArrayRef> {
    let array = BinaryArray::try_new(offset_buffer(offsets)?, bytes, nulls).map_err(damaged)?;
    if !is_text {
        return Ok(Arc::new(array));
    }
    let bytes = array.value_data();
    let is_ascii = accelerated(
        #[inline(always)]
        || bytes.iter().fold(0, |all, byte| all | byte) < 0x80,
    );
    let is_whole = |text: &str| array.value_offsets().iter().all(|offset| text.is_char_boundary(*offset as usize));
    if !is_ascii && !simdutf8::basic::from_utf8(bytes).is_ok_and(is_whole) {
        return Err(damaged("a string is not UTF-8"));
    }
    let (offsets, bytes, nulls) = array.into_parts();
    // SAFETY: the parts made a valid binary array, and each of its values is UTF-8.
    Ok(Arc::new(unsafe { StringArray::new_unchecked(offsets, bytes, nulls) }))
}

/// The most that is copied for a string without looking at its length.
const WIDEST_COPY: usize = 32;

/// A dictionary, laid out for copying its strings in whole vectors.
pub(crate) struct Gatherer {
    /// Each string's start and length, and then those of an empty one.
    entries: Vec<[u32; 2]>,
    /// Ends with `WIDEST_COPY` bytes of padding.
    bytes: Vec<u8>,
    longest: usize,
}

impl Gatherer {
    pub fn new(values: &BinaryArray) -> Self {
        let mut entries = Vec::with_capacity(values.len() + 1);
        entries.extend(values.value_offsets().windows(2).map(|ends| [ends[0] as u32, (ends[1] - ends[0]) as u32]));
        entries.push([0, 0]);
        let longest = entries.iter().map(|[_, length]| *length as usize).max().unwrap_or(0);
        Self { entries, bytes: [values.value_data(), &[0; WIDEST_COPY]].concat(), longest }
    }

    #[inline(always)]
    fn entry(entries: &[[u32; 2]], key: i32) -> [usize; 2] {
        entries[(key as usize).min(entries.len() - 1)].map(|number| number as usize)
    }

    /// The spare capacity with which [`Self::gather`] need not allocate.
    pub fn room(&self, keys: &[i32]) -> usize {
        WIDEST_COPY
            + match self.longest {
                ..=WIDEST_COPY => keys.len() * self.longest,
                _ => keys.iter().map(|key| Self::entry(&self.entries, *key)[1]).sum(),
            }
    }

    /// Appends the string for each key to `output`, and replaces the key with the offset at which its string ends.
    pub fn gather(&self, keys: &mut [i32], output: &mut Vec<u8>) {
        match self.longest {
            ..=8 => self.copy::<8, false>(keys, output),
            9..=16 => self.copy::<16, false>(keys, output),
            17..=WIDEST_COPY => self.copy::<WIDEST_COPY, false>(keys, output),
            _ => self.copy::<WIDEST_COPY, true>(keys, output),
        }
    }

    /// Copies in steps of `WIDTH` bytes, at least one. The next string overwrites the excess.
    fn copy<const WIDTH: usize, const ARE_LONG: bool>(&self, keys: &mut [i32], output: &mut Vec<u8>) {
        output.reserve(self.room(keys));
        let (entries, source) = (&self.entries[..], self.bytes.as_ptr());
        let (target, mut end) = (output.as_mut_ptr(), output.len());
        let end = accelerated(
            #[inline(always)]
            move || {
                for key in keys {
                    let [start, length] = Self::entry(entries, *key);
                    let mut done = 0;
                    loop {
                        // SAFETY: a step passes the end of a string by at most `WIDEST_COPY` bytes, which both the
                        // source's padding and the reserved room allow for.
                        unsafe { source.add(start + done).copy_to_nonoverlapping(target.add(end + done), WIDTH) };
                        done += WIDTH;
                        if !ARE_LONG || done >= length {
                            break;
                        }
                    }
                    end += length;
                    *key = end as i32;
                }
                end
            },
        );
        // SAFETY: every byte up to `end` has been written, as no string is longer than `WIDTH` unless `ARE_LONG`.
        unsafe { output.set_len(end) };
    }
}
