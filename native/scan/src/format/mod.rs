//! What a file format supplies: a schema with field ids, and decoded batches with their row positions.
//!
//! Formats know nothing of schema evolution or deletes. Their errors name the file.

mod parquet;

use std::collections::BTreeMap;
use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use crampon_host::{Error, Host, Result};
use crampon_model::FileFormat;

/// A field as a file stores it.
#[derive(Debug)]
pub(crate) struct FileField {
    pub name: String,
    pub id: Option<i32>,
    pub kind: FileKind,
    /// Arrow's types cannot tell a uuid from any other sixteen bytes.
    pub is_uuid: bool,
    /// The fields of a struct, the element of a list, or the key and value of a map.
    pub children: Vec<FileField>,
    /// The leaves under this field, which are numbered depth first through the file.
    pub leaves: Range<usize>,
    /// What reading all those leaves costs.
    pub stored_bytes: u64,
}

#[derive(Debug, PartialEq)]
pub(crate) enum FileKind {
    Leaf(DataType),
    Struct,
    List,
    Map,
}

/// Leaves by number, each with the type that the caller will turn it into. A format gives the type in its schema,
/// or where that helps the wanted type or a dictionary with 32-bit keys.
pub(crate) type Leaves = BTreeMap<usize, DataType>;

/// The part of a file to decode.
pub(crate) struct Request {
    /// Under a map, either no leaves or some of both key and value.
    pub leaves: Leaves,
    /// Ranges that tile the file give each row once.
    pub bytes: Range<u64>,
    pub batch_size: usize,
}

/// Consecutive rows of a file.
pub(crate) struct Decoded {
    /// The file's columns, with every field left out that has no requested leaf.
    pub columns: Vec<ArrayRef>,
    /// Counted from the start of the file.
    pub positions: Range<u64>,
}

impl Decoded {
    pub fn row_count(&self) -> usize {
        (self.positions.end - self.positions.start) as usize
    }
}

/// A file whose footer has been read.
pub(crate) trait FormatFile {
    fn fields(&self) -> &[FileField];

    /// Fails now, not in a later batch, if the request needs something unsupported.
    fn decode(self: Box<Self>, request: Request) -> Result<Box<dyn Decoder>>;
}

pub(crate) trait Decoder: Send {
    /// The rows that the file claims to have in the requested range.
    fn row_count(&self) -> u64;

    fn next_batch(&mut self) -> Result<Option<Decoded>>;
}

pub(crate) fn open(host: &Host, path: &str, format: FileFormat, size: Option<u64>) -> Result<Box<dyn FormatFile>> {
    match format {
        FileFormat::Parquet => Ok(Box::new(parquet::ParquetFile::open(host.open(path, size)?)?)),
        FileFormat::Orc | FileFormat::Dwrf | FileFormat::Avro => {
            Err(Error::unsupported(format!("{path}: {format} files cannot be read")))
        }
    }
}
