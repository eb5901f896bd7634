//! Finding, checking and parsing the footer.

use std::borrow::Cow;
use std::ops::Range;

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
    crate::nesting::check(outline.schema_depth)?;
    let footer = &*repaired(footer, &outline.repairs);
    let decode = |statistics| {
        let options = ParquetMetaDataOptions::new()
            .with_column_stats_policy(statistics)
            .with_encoding_stats_as_mask(true)
            .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
        guarded(|| ParquetMetaDataReader::decode_metadata_with_options(footer, Some(&options)))
    };
    // Malformed statistics, such as a null count of -1, must not make the rows unreadable.
    decode(ParquetStatisticsPolicy::KeepAll).or_else(|_| decode(ParquetStatisticsPolicy::SkipAll))
}

fn encrypted() -> Error {
    Error::unsupported("encrypted Parquet files cannot be read")
}

#[derive(Default)]
struct Outline {
    schema_depth: usize,
    encrypted: bool,
    /// Parts of the footer, in order, each with the bytes to parse in its place.
    repairs: Vec<(Range<usize>, Vec<u8>)>,
}

fn repaired<'a>(footer: &'a [u8], repairs: &[(Range<usize>, Vec<u8>)]) -> Cow<'a, [u8]> {
    if repairs.is_empty() {
        return footer.into();
    }
    let (mut copy, mut copied) = (Vec::with_capacity(footer.len()), 0);
    for (part, replacement) in repairs {
        copy.extend(footer[copied..part.start].iter().chain(replacement));
        copied = part.end;
    }
    copy.extend(&footer[copied..]);
    copy.into()
}

fn outline(footer: &[u8]) -> Option<Outline> {
    const SCHEMA: i32 = 2;
    const ROW_GROUPS: i32 = 4;
    const ENCRYPTION_ALGORITHM: i32 = 8;
    let mut outline = Outline::default();
    Cursor(footer).fields(|cursor, number, kind| {
        outline.encrypted |= number == ENCRYPTION_ALGORITHM;
        match (number, kind) {
            (SCHEMA, thrift::LIST) => outline.schema_depth = outline.schema_depth.max(schema_depth(cursor)?),
            (SCHEMA, _) => return None,
            (ROW_GROUPS, thrift::LIST) => each_column(cursor, |cursor| {
                let start = footer.len() - cursor.0.len();
                let repair = without_foreign_fields(cursor)?;
                outline.repairs.extend(repair.map(|bytes| (start..footer.len() - cursor.0.len(), bytes)));
                Some(())
            })?,
            _ => cursor.skip(kind)?,
        }
        Some(())
    })?;
    Some(outline)
}

/// Reads the list of row groups, calling `visit` to read the metadata of each column chunk.
fn each_column(cursor: &mut Cursor<'_>, mut visit: impl FnMut(&mut Cursor<'_>) -> Option<()>) -> Option<()> {
    const COLUMNS: i32 = 1;
    const METADATA: i32 = 3;
    cursor.structs(|cursor, number, kind| match (number, kind) {
        (COLUMNS, thrift::LIST) => cursor.structs(|cursor, number, kind| match (number, kind) {
            (METADATA, thrift::STRUCT) => visit(cursor),
            _ => cursor.skip(kind),
        }),
        _ => cursor.skip(kind),
    })
}

/// Some Dremio releases gave their own meanings to field numbers that the format defined later. Thrift ignores a field
/// of an unexpected type, but the `parquet` crate misreads it. Gives the metadata without such fields, if it has any.
fn without_foreign_fields(cursor: &mut Cursor<'_>) -> Option<Option<Vec<u8>>> {
    let is_foreign = |number, kind| match number {
        13 => kind != thrift::LIST,
        14 => kind != thrift::I64,
        15 => kind != thrift::I32,
        16 | 17 => kind != thrift::STRUCT,
        _ => false,
    };
    let (mut again, mut has_foreign) = (Cursor(cursor.0), false);
    cursor.fields(|cursor, number, kind| {
        has_foreign |= is_foreign(number, kind);
        cursor.skip(kind)
    })?;
    if has_foreign { again.copy_struct(|number, kind| !is_foreign(number, kind)).map(Some) } else { Some(None) }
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
