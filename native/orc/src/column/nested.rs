//! Structs, lists, maps and unions.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, ListArray, MapArray, StructArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow_schema::{Field, Fields};
use crampon_host::limits::row_too_large;
use crampon_host::{Error, Result};

use super::nulls::spread_bits;
use super::output::{Offsets, Output};
use super::{ColumnReader, Meter, Values};
use crate::damaged;
use crate::encoding::{ByteRuns, Integers};
use crate::simd::offset_buffer;

#[derive(Default)]
pub(super) struct Children {
    names: Vec<String>,
    readers: Vec<ColumnReader>,
    /// Known from the first batch on.
    fields: Option<Fields>,
}

impl Children {
    pub fn push(&mut self, name: String, reader: ColumnReader) {
        self.names.push(name);
        self.readers.push(reader);
    }

    fn assemble(&mut self, arrays: Vec<ArrayRef>, nulls: Option<NullBuffer>, valid: usize) -> Result<ArrayRef> {
        let length = nulls.as_ref().map_or(valid, NullBuffer::len);
        let field = |(name, array): (&String, &ArrayRef)| Field::new(name, array.data_type().clone(), true);
        let fields = self.fields.get_or_insert_with(|| self.names.iter().zip(&arrays).map(field).collect());
        Ok(Arc::new(StructArray::try_new_with_length(fields.clone(), arrays, nulls, length).map_err(damaged)?))
    }
}

pub(super) struct Structs {
    children: Children,
    /// A struct may have no fields to tell its length.
    count: usize,
}

impl Structs {
    pub fn new(children: Children) -> Self {
        Self { children, count: 0 }
    }
}

impl Values for Structs {
    fn read(&mut self, count: usize, meter: &mut Meter) -> Result<()> {
        self.count += count;
        self.children.readers.iter_mut().try_for_each(|child| child.read(count, meter))
    }

    fn skip(&mut self, count: usize, meter: &mut Meter) -> Result<()> {
        self.children.readers.iter_mut().try_for_each(|child| child.skip(count, meter))
    }

    fn seek(&mut self, group: usize) -> Result<()> {
        self.children.readers.iter_mut().try_for_each(|child| child.seek(group))
    }

    fn finish(&mut self, nulls: Option<NullBuffer>, meter: &mut Meter) -> Result<ArrayRef> {
        let arrays = self.children.readers.iter_mut().map(|child| child.finish(nulls.as_ref(), meter));
        let arrays = arrays.collect::<Result<_>>()?;
        self.children.assemble(arrays, nulls, std::mem::take(&mut self.count))
    }
}

/// Lists if there is one child, and maps if there are two.
pub(super) struct Lists {
    offsets: Offsets,
    children: Vec<ColumnReader>,
}

impl Lists {
    pub fn new(lengths: Integers, children: Vec<ColumnReader>) -> Self {
        Self { offsets: Offsets::new(lengths), children }
    }
}

impl Values for Lists {
    fn read(&mut self, count: usize, meter: &mut Meter) -> Result<()> {
        let elements = self.offsets.read(count, meter)?;
        meter.foresee(elements)?;
        if self.offsets.has_overflowed() {
            self.children[0].skip(elements.min(1 << 31), meter)?;
            return Err(row_too_large());
        }
        self.children.iter_mut().try_for_each(|child| child.read(elements, meter))
    }

    fn skip(&mut self, count: usize, meter: &mut Meter) -> Result<()> {
        let elements = self.offsets.skip(count)?;
        self.children.iter_mut().try_for_each(|child| child.skip(elements, meter))
    }

    fn seek(&mut self, group: usize) -> Result<()> {
        self.offsets.lengths.seek(group)?;
        self.children.iter_mut().try_for_each(|child| child.seek(group))
    }

    fn finish(&mut self, nulls: Option<NullBuffer>, meter: &mut Meter) -> Result<ArrayRef> {
        let offsets = self.offsets.finish(nulls.as_ref(), meter)?;
        let first = self.children[0].finish(None, meter)?;
        if let Some(values) = self.children.get_mut(1) {
            return map_array(offsets, first, values.finish(None, meter)?, nulls);
        }
        let field = Arc::new(Field::new("element", first.data_type().clone(), true));
        Ok(Arc::new(ListArray::try_new(field, offset_buffer(offsets)?, first, nulls).map_err(damaged)?))
    }
}

pub(super) fn map_array(
    offsets: ScalarBuffer<i32>,
    keys: ArrayRef,
    values: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    if keys.null_count() > 0 {
        return Err(Error::unsupported("a map has a null key, which Arrow cannot hold"));
    }
    let fields =
        vec![Field::new("key", keys.data_type().clone(), false), Field::new("value", values.data_type().clone(), true)];
    let entries = StructArray::try_new(fields.into(), vec![keys, values], None).map_err(damaged)?;
    let field = Arc::new(Field::new("entries", entries.data_type().clone(), false));
    Ok(Arc::new(MapArray::try_new(field, offset_buffer(offsets)?, entries, nulls, false).map_err(damaged)?))
}

/// Read as structs, with a null in each branch that is not taken.
pub(super) struct Unions {
    stream: ByteRuns,
    branch_count: usize,
    children: Children,
    /// The tag of each child.
    branches: Vec<usize>,
    tags: Output<u8>,
}

impl Unions {
    pub fn new(stream: ByteRuns, branch_count: usize, children: Children, branches: Vec<usize>) -> Self {
        Self { stream, branch_count, children, branches, tags: Output::default() }
    }

    /// Reads tags, and returns how many rows take each branch.
    fn tally(&mut self, count: usize, meter: &mut Meter) -> Result<[usize; 256]> {
        let (tags, mut counts) = (self.tags.room(count, meter)?, [0; 256]);
        self.stream.read(count, |more| {
            tags.extend_from_slice(more);
            more.iter().for_each(|tag| counts[usize::from(*tag)] += 1);
        })?;
        if counts[self.branch_count..].iter().any(|count| *count > 0) {
            return Err(damaged("a union takes a branch that it does not have"));
        }
        Ok(counts)
    }
}

impl Values for Unions {
    fn read(&mut self, count: usize, meter: &mut Meter) -> Result<()> {
        let counts = self.tally(count, meter)?;
        self.children
            .readers
            .iter_mut()
            .zip(&self.branches)
            .try_for_each(|(child, tag)| child.read(counts[*tag], meter))
    }

    fn skip(&mut self, count: usize, meter: &mut Meter) -> Result<()> {
        let counts = self.tally(count, meter)?;
        self.tags.values.truncate(self.tags.values.len() - count);
        self.children
            .readers
            .iter_mut()
            .zip(&self.branches)
            .try_for_each(|(child, tag)| child.skip(counts[*tag], meter))
    }

    fn seek(&mut self, group: usize) -> Result<()> {
        self.stream.seek(group)?;
        self.children.readers.iter_mut().try_for_each(|child| child.seek(group))
    }

    fn finish(&mut self, nulls: Option<NullBuffer>, meter: &mut Meter) -> Result<ArrayRef> {
        let tags = self.tags.take();
        let finish = |(child, tag): (&mut ColumnReader, &usize)| {
            let taken = BooleanBuffer::collect_bool(tags.len(), |row| usize::from(tags[row]) == *tag);
            child.finish(Some(&NullBuffer::new(spread_bits(taken, nulls.as_ref()))), meter)
        };
        let arrays = self.children.readers.iter_mut().zip(&self.branches).map(finish).collect::<Result<_>>()?;
        self.children.assemble(arrays, nulls, tags.len())
    }
}
