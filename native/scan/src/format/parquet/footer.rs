//! Finding, checking and parsing the footer.

use bytes::Bytes;
use crampon_host::{Error, InputFile, Result};
use parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};

use super::thrift::{self, Cursor};
use super::{damaged, guarded};

/// Most footers fit in this, and so take one request.
const FIRST_READ: u64 = 64 << 10;
/// The footer's length and the closing magic.
const TRAILER: u64 = 8;
/// Parsing and decoding recurse over the schema, and a stack overflow cannot be caught.
const DEEPEST_SCHEMA: usize = 64;

pub(super) fn fetch(input: &mut InputFile) -> Result<Bytes> {
    let size = input.length();
    let tail = input.read(size.saturating_sub(FIRST_READ)..size)?;
    let length = match tail.last_chunk() {
        Some(&[a, b, c, d, b'P', b'A', b'R', b'1']) => u64::from(u32::from_le_bytes([a, b, c, d])),
        Some([.., b'P', b'A', b'R', b'E']) => return Err(encrypted().within(input.path())),
        _ => {
            let message = "not a Parquet file, or a truncated one: it does not end with a Parquet footer";
            return Err(Error::corrupt(message).within(input.path()));
        }
    };
    let Some(start) = size.checked_sub(length + TRAILER) else {
        return Err(damaged(format_args!("a footer of {length} bytes cannot fit in {size}")).within(input.path()));
    };
    match tail.len().checked_sub((length + TRAILER) as usize) {
        Some(offset) => Ok(tail.slice(offset..offset + length as usize)),
        None => input.read(start..start + length),
    }
}

pub(super) fn parse(footer: &[u8]) -> Result<ParquetMetaData> {
    let outline = outline(footer).ok_or_else(|| damaged("its footer is malformed"))?;
    if outline.encrypted {
        return Err(encrypted());
    }
    if outline.schema_depth > DEEPEST_SCHEMA {
        return Err(Error::unsupported(format!("the schema is nested more than {DEEPEST_SCHEMA} levels deep")));
    }
    let options = ParquetMetaDataOptions::new()
        .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_encoding_stats_as_mask(true)
        .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
    guarded(|| ParquetMetaDataReader::decode_metadata_with_options(footer, Some(&options)))
}

fn encrypted() -> Error {
    Error::unsupported("encrypted Parquet files cannot be read")
}

#[derive(Default)]
struct Outline {
    schema_depth: usize,
    encrypted: bool,
}

fn outline(footer: &[u8]) -> Option<Outline> {
    const SCHEMA: i32 = 2;
    const ENCRYPTION_ALGORITHM: i32 = 8;
    let mut outline = Outline::default();
    Cursor(footer).fields(|cursor, number, kind| {
        outline.encrypted |= number == ENCRYPTION_ALGORITHM;
        match (number, kind) {
            (SCHEMA, thrift::LIST) => outline.schema_depth = outline.schema_depth.max(schema_depth(cursor)?),
            (SCHEMA, _) => return None,
            _ => cursor.skip(kind)?,
        }
        Some(())
    })?;
    Some(outline)
}

/// The schema is a tree written depth first, in which each element gives its number of children.
fn schema_depth(cursor: &mut Cursor<'_>) -> Option<usize> {
    const CHILD_COUNT: i32 = 5;
    let mut children_to_come: Vec<usize> = Vec::new();
    let mut deepest = 0;
    for _ in 0..cursor.list()?.0 {
        let mut children = 0;
        cursor.fields(|cursor, number, kind| match (number, kind) {
            (CHILD_COUNT, thrift::I32) => cursor.size().map(|count| children = count),
            (CHILD_COUNT, _) => None,
            _ => cursor.skip(kind),
        })?;
        if let Some(siblings) = children_to_come.last_mut() {
            *siblings -= 1;
        }
        deepest = deepest.max(children_to_come.len());
        children_to_come.push(children);
        while children_to_come.pop_if(|count| *count == 0).is_some() {}
    }
    Some(deepest)
}
