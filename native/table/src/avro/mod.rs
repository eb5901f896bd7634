//! Reads the Avro container files that hold manifests and manifest lists.
//!
//! `serde_avro_fast` decodes every value, straight into the caller's structs and borrowing from the block. Blocks are
//! inflated here instead of by its container reader, which puts no bound on their size and cannot lend from them.

mod codec;
mod scalar;
mod schema;

use std::collections::HashMap;
use std::io::BufRead;
use std::sync::LazyLock;

use crampon_host::{Error, Result};
use serde::Deserialize;
use serde_avro_fast::Schema;
use serde_avro_fast::de::DeserializerState;
use serde_avro_fast::de::read::SliceRead;

use self::codec::Codec;
pub(crate) use self::codec::read_at_most;
pub(crate) use self::scalar::Scalar;

/// A record has one snapshot id, and each repair decodes the record again.
const MAX_REPAIRS: usize = 1;

static HEADER: LazyLock<Schema> =
    LazyLock::new(|| framing(r#"{"name": "metadata", "type": {"type": "map", "values": "bytes"}}"#));
static BLOCK: LazyLock<Schema> =
    LazyLock::new(|| framing(r#"{"name": "count", "type": "long"}, {"name": "data", "type": "bytes"}"#));

/// A container's header and blocks are themselves Avro records, each of which ends with a marker.
fn framing(fields: &str) -> Schema {
    let marker = r#"{"name": "marker", "type": {"type": "fixed", "name": "marker", "size": 16}}"#;
    let schema = format!(r#"{{"type": "record", "name": "framing", "fields": [{fields}, {marker}]}}"#);
    schema.parse().expect("the framing schemas are constant and valid")
}

#[derive(Deserialize)]
struct Header<'a> {
    #[serde(borrow)]
    metadata: HashMap<&'a str, &'a [u8]>,
    marker: &'a [u8],
}

#[derive(Deserialize)]
struct Block<'a> {
    count: u64,
    data: &'a [u8],
    marker: &'a [u8],
}

/// An Avro file in memory. Its record fields are named by their Iceberg field ids, where they have them.
pub(crate) struct Container<'a> {
    header: Header<'a>,
    schema: Schema,
    codec: Codec,
    blocks: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        if file.starts_with(b"AGS1") {
            return Err(Error::unsupported("the file is encrypted"));
        }
        let mut blocks = file.strip_prefix(b"Obj\x01").ok_or_else(|| Error::corrupt("not an Avro file"))?;
        let header: Header = take(&mut blocks, &HEADER, "header")?;
        let schema =
            header.metadata.get("avro.schema").ok_or_else(|| Error::corrupt("the Avro header has no schema"))?;
        let schema = schema::by_field_id(schema)?;
        let codec = Codec::named(header.metadata.get("avro.codec").copied().unwrap_or(b"null"))?;
        Ok(Self { header, schema, codec, blocks })
    }

    /// A text value from the header.
    pub fn property(&self, key: &str) -> Option<&'a str> {
        self.header.metadata.get(key).and_then(|value| str::from_utf8(value).ok())
    }

    /// Calls `visit` for each record, which it must read before it does anything else.
    pub fn for_each(&self, mut visit: impl FnMut(Record<'_, '_, '_>) -> Result<()>) -> Result<()> {
        let mut blocks = self.blocks;
        let mut buffer = Vec::new();
        while !blocks.is_empty() {
            let block: Block = take(&mut blocks, &BLOCK, "block")?;
            if block.marker != self.header.marker {
                return Err(Error::corrupt("an Avro block does not end with the file's marker"));
            }
            self.codec.decompress(block.data, &mut buffer)?;
            let mut start = 0;
            // A record takes at least one byte, so a wild count ends in an error and not in a long loop.
            for _ in 0..block.count {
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

/// Decodes a value from the front of `input`, and moves past it.
fn take<'a, T: Deserialize<'a>>(input: &mut &'a [u8], schema: &Schema, part: &str) -> Result<T> {
    let mut state = DeserializerState::from_slice(input, schema);
    let value = T::deserialize(state.deserializer())
        .map_err(|cause| Error::corrupt(format!("truncated or damaged Avro {part}: {cause}")))?;
    *input = &input[input.len() - remaining(&mut state)..];
    Ok(value)
}

fn remaining(state: &mut DeserializerState<'_, SliceRead<'_>>) -> usize {
    state.fill_buf().map_or(0, <[u8]>::len)
}
