//! Parquet, decoded by the `parquet` crate from bytes that we fetch and check.

mod allowance;
mod checked_pages;
mod chunk;
mod decoder;
mod encodings;
mod evidence;
mod fetcher;
mod footer;
mod footprint;
mod groups;
mod page_index;
mod plain;
mod schema;
mod thrift;

use std::panic::{AssertUnwindSafe, catch_unwind};

use crampon_host::{Error, InputFile, Reservation, Result};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;

use super::whole_groups::WholeGroups;
use super::{Decoder, FileField, FormatFile, Request};

pub(super) struct ParquetFile {
    input: InputFile,
    metadata: ParquetMetaData,
    arrow_fields: arrow_schema::Fields,
    fields: Vec<FileField>,
    batch_size: usize,
    fetcher: fetcher::Fetcher,
    decoder: Option<decoder::GroupDecoder>,
    _metadata_memory: Reservation,
}

impl ParquetFile {
    pub fn open(mut input: InputFile) -> Result<Self> {
        let footer = footer::fetch(&mut input)?;
        let parse = || {
            let metadata = footer::parse(&footer)?;
            let memory = input.host().budget.reserve(metadata.memory_size() as u64)?;
            Ok((schema::read(&metadata)?, metadata, memory))
        };
        let ((arrow_fields, fields), metadata, memory) = parse().map_err(|error: Error| error.within(input.path()))?;
        let (batch_size, fetcher, decoder) = Default::default();
        Ok(Self { input, metadata, arrow_fields, fields, batch_size, fetcher, decoder, _metadata_memory: memory })
    }
}

impl FormatFile for ParquetFile {
    fn fields(&self) -> &[FileField] {
        &self.fields
    }

    fn decode(self: Box<Self>, request: Request) -> Result<Box<dyn Decoder>> {
        Ok(Box::new(WholeGroups::new(*self, request)?))
    }
}

/// Runs a call into the `parquet` crate, which meets some kinds of damage with a panic.
fn guarded<T>(call: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(ParquetError::NYI(feature))) => Err(Error::unsupported(feature)),
        Ok(Err(cause)) => Err(damaged(cause)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(damaged(text.unwrap_or("the decoder gave up")))
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::corrupt(format!("the Parquet file is damaged: {cause}"))
}
