//! Encodes Avro values and container files.

use std::io::Write;

use crampon_host::{Error, Result};
use flate2::Compression;
use flate2::write::DeflateEncoder;

use crate::{MAGIC, MARKER_BYTES};

const BLOCK_BYTES: usize = 256 << 10;

/// Encoded values. The caller follows the schema.
#[derive(Default)]
pub struct Output(Vec<u8>);

impl Output {
    /// An int or a long.
    pub fn long(&mut self, value: impl Into<i64>) {
        let value: i64 = value.into();
        let mut rest = ((value << 1) ^ (value >> 63)).cast_unsigned();
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
    }

    /// A boolean, a float, a double or a fixed value, which come with no length.
    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// Bytes or a string.
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.long(bytes.as_ref().len() as i64);
        self.raw(bytes.as_ref());
    }

    /// A union of null and another type, in that order.
    pub fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.long(value.is_some());
        if let Some(value) = value {
            write(self, value);
        }
    }

    /// An array, or the pairs of a map.
    pub fn array<T>(&mut self, items: impl ExactSizeIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        if items.len() > 0 {
            self.long(items.len() as i64);
            items.for_each(|item| write(self, item));
        }
        self.long(0);
    }
}

/// Builds a container file in memory.
pub struct ContainerWriter {
    file: Output,
    marker: [u8; MARKER_BYTES],
    block: Output,
    records: i64,
}

impl ContainerWriter {
    /// `marker` should be random, so that no data is mistaken for it.
    pub fn new(schema: &str, properties: &[(&str, String)], marker: [u8; MARKER_BYTES]) -> Self {
        let mut header = vec![("avro.schema", schema), ("avro.codec", "deflate")];
        header.extend(properties.iter().map(|(key, value)| (*key, value.as_str())));
        let mut file = Output(MAGIC.into());
        file.array(header.into_iter(), |file, (key, value)| {
            file.bytes(key);
            file.bytes(value);
        });
        file.raw(&marker);
        Self { file, marker, block: Output::default(), records: 0 }
    }

    /// Where the next record is to be written.
    pub fn record(&mut self) -> Result<&mut Output> {
        if self.block.0.len() >= BLOCK_BYTES {
            self.end_block()?;
        }
        self.records += 1;
        Ok(&mut self.block)
    }

    fn end_block(&mut self) -> Result<()> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        let compressed = encoder.write_all(&self.block.0).and_then(|()| encoder.finish());
        self.file.long(std::mem::take(&mut self.records));
        self.file.bytes(compressed.map_err(|cause| Error::internal(cause.to_string()))?);
        self.file.raw(&self.marker);
        self.block.0.clear();
        Ok(())
    }

    /// The whole file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        if self.records > 0 {
            self.end_block()?;
        }
        Ok(self.file.0)
    }
}
