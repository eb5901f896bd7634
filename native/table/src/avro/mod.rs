//! Reads the Avro container files that hold manifests and manifest lists.
//!
//! `serde_avro_fast` decodes every value, straight into the caller's structs and borrowing from the block. Blocks are
//! inflated here instead of by its container reader, which puts no bound on their size and cannot lend from them.

mod scalar;
mod schema;

use std::io::BufRead;

pub(crate) use crampon_avro::read_at_most;
use crampon_avro::{BlockHead, Codec, Header};
use crampon_host::{Error, Result};
use serde::Deserialize;
use serde_avro_fast::Schema;
use serde_avro_fast::de::DeserializerState;
use serde_avro_fast::de::read::SliceRead;

pub(crate) use self::scalar::Scalar;

/// A record has one snapshot id, and each repair decodes the record again.
const MAX_REPAIRS: usize = 1;

/// An Avro file in memory. Its record fields are named by their Iceberg field ids, where they have them.
pub(crate) struct Container<'a> {
    header: Header<'a>,
    schema: Schema,
    prefixed_schema: Option<Schema>,
    codec: Codec,
    blocks: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let header = Header::parse(file)?.ok_or_else(Header::damaged)?;
        let (schema, prefixed_schema) = schema::by_field_id(&header.schema()?)?;
        Ok(Self { schema, prefixed_schema, codec: header.codec()?, blocks: &file[header.length..], header })
    }

    /// Iceberg Java 1.12 writes a length before each fixed partition value, which is not Avro and can still decode
    /// as Avro, to wrong values. Switches to that encoding if the file `fits` it.
    pub fn try_prefixed_fixed(&mut self, fits: impl FnOnce(&Self) -> bool) {
        let Some(prefixed) = self.prefixed_schema.take() else { return };
        let standard = std::mem::replace(&mut self.schema, prefixed);
        if !fits(self) {
            self.schema = standard;
        }
    }

    /// A text value from the header.
    pub fn property(&self, key: &str) -> Option<&'a str> {
        self.header.property(key)
    }

    /// Calls `visit` for each record, which it must read before it does anything else.
    pub fn for_each(&self, mut visit: impl FnMut(Record<'_, '_, '_>) -> Result<()>) -> Result<()> {
        let mut blocks = self.blocks;
        let mut buffer = Vec::new();
        while !blocks.is_empty() {
            let block = BlockHead::parse(blocks, blocks.len() as u64)?;
            self.codec.decompress(block.data(blocks, &self.header.marker)?, &mut buffer)?;
            blocks = &blocks[block.length..];
            let mut start = 0;
            // A record takes at least one byte, so a wild count ends in an error and not in a long loop.
            for _ in 0..block.records {
                start += self.visit_first(&mut buffer[start..], &mut visit)?;
            }
            if start != buffer.len() {
                return Err(Error::corrupt("an Avro block holds more records than it declares"));
            }
        }
        Ok(())
    }

    /// Visits the record at the front of `records`, and gives its length.
    fn visit_first(
        &self,
        records: &mut [u8],
        mut visit: impl FnMut(Record<'_, '_, '_>) -> Result<()>,
    ) -> Result<usize> {
        let mut repairs = 0;
        loop {
            let mut state = DeserializerState::from_slice(records, &self.schema);
            let outcome = visit(Record(&mut state));
            let end = records.len() - remaining(&mut state);
            if outcome.is_ok() || repairs == MAX_REPAIRS || !narrow_long(&mut records[end..]) {
                return outcome.map(|()| end);
            }
            repairs += 1;
        }
    }
}

/// Some writers encode an unsigned snapshot id in 65 bits, at which the decoder stops. Avro's Java decoder drops the
/// excess bits, and so does this. Returns whether `bytes` began with such a number.
fn narrow_long(bytes: &mut [u8]) -> bool {
    match bytes.get_mut(..10) {
        Some([first @ .., last @ 2..0x80]) if first.iter().all(|byte| *byte >= 0x80) => {
            *last &= 1;
            true
        }
        _ => false,
    }
}

/// One record that has not been decoded yet.
pub(crate) struct Record<'state, 'schema, 'block>(&'state mut DeserializerState<'schema, SliceRead<'block>>);

impl<'block> Record<'_, '_, 'block> {
    pub fn read<T: Deserialize<'block>>(self) -> Result<T> {
        T::deserialize(self.0.deserializer()).map_err(|cause| Error::corrupt(cause.to_string()))
    }
}

fn remaining(state: &mut DeserializerState<'_, SliceRead<'_>>) -> usize {
    state.fill_buf().map_or(0, <[u8]>::len)
}
