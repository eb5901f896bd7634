//! One column's bytes in one row group.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use crampon_host::{Error, Result};
use parquet::basic::Compression;
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::damaged;
use super::delta::CheckedPages;
use super::thrift::{self, Cursor};

/// A page up to this size is believed even if the footer gives its chunk a smaller one.
const PLAUSIBLE_PAGE: usize = 16 << 20;

/// Writers without a dictionary page give its offset as nothing, as zero or as that of the data.
fn dictionary_offset(chunk: &ColumnChunkMetaData) -> Option<i64> {
    chunk.dictionary_page_offset().filter(|offset| (1..chunk.data_page_offset()).contains(offset))
}

pub(super) fn byte_range(chunk: &ColumnChunkMetaData, file_size: u64) -> Result<Range<u64>> {
    let start = dictionary_offset(chunk).unwrap_or(chunk.data_page_offset());
    match (u64::try_from(start), u64::try_from(chunk.compressed_size())) {
        (Ok(start), Ok(length)) if start + length <= file_size => Ok(start..start + length),
        _ => Err(damaged(format_args!("column {} lies outside the file", chunk.column_path()))),
    }
}

pub(super) fn check_supported(chunk: &ColumnChunkMetaData) -> Result<()> {
    let reason = match chunk.compression() {
        Compression::LZO => "is compressed with LZO",
        _ if chunk.file_path().is_some_and(|path| !path.is_empty()) => "is kept in another file",
        _ => return Ok(()),
    };
    Err(Error::unsupported(format!("column {} {reason}", chunk.column_path())))
}

/// Checks the sizes and checksums of a chunk's pages, and returns the memory that decoding them takes: the largest
/// page and the dictionary.
pub(super) fn check_pages(chunk: &ColumnChunkMetaData, bytes: &[u8]) -> Result<u64> {
    let fault = |what: &str| damaged(format_args!("a page of column {} {what}", chunk.column_path()));
    let largest_allowed = usize::try_from(chunk.uncompressed_size()).unwrap_or(0).max(PLAUSIBLE_PAGE);
    let (mut largest, mut dictionary) = (0, 0);
    let mut cursor = Cursor(bytes);
    while !cursor.0.is_empty() {
        let header = PageHeader::read(&mut cursor).ok_or_else(|| fault("has a malformed header"))?;
        let body = cursor.take(header.stored_size).ok_or_else(|| fault("runs past the column's end"))?;
        if header.size > largest_allowed || header.dictionary_values.is_some_and(|count| count > header.size * 8) {
            return Err(fault("claims an impossible size"));
        }
        if header.checksum.is_some_and(|checksum| checksum != crc32fast::hash(body)) {
            return Err(fault("fails its checksum"));
        }
        let slot = if header.dictionary_values.is_some() { &mut dictionary } else { &mut largest };
        *slot = header.size.max(*slot);
    }
    Ok((largest + dictionary) as u64)
}

#[derive(Default)]
struct PageHeader {
    size: usize,
    stored_size: usize,
    checksum: Option<u32>,
    dictionary_values: Option<usize>,
}

impl PageHeader {
    fn read(cursor: &mut Cursor<'_>) -> Option<Self> {
        let mut header = Self::default();
        cursor.fields(|cursor, number, kind| match (number, kind) {
            (2, thrift::I32) => cursor.size().map(|size| header.size = size),
            (3, thrift::I32) => cursor.size().map(|size| header.stored_size = size),
            (4, thrift::I32) => cursor.int().map(|checksum| header.checksum = Some(checksum as u32)),
            (7, thrift::STRUCT) => cursor.fields(|cursor, number, kind| match number {
                1 => cursor.size().map(|count| header.dictionary_values = Some(count)),
                _ => cursor.skip(kind),
            }),
            (2..=4 | 7, _) => None,
            _ => cursor.skip(kind),
        })?;
        Some(header)
    }
}

/// Gives the `parquet` crate the pages of a chunk whose bytes have been fetched.
pub(super) fn pages(
    chunk: &ColumnChunkMetaData,
    bytes: Bytes,
    rows: usize,
) -> Result<Box<dyn PageIterator>, ParquetError> {
    let dictionary_offset = dictionary_offset(chunk);
    let from_zero = (chunk.clone().into_builder())
        .set_dictionary_page_offset(dictionary_offset.map(|_| 0))
        .set_data_page_offset(dictionary_offset.map_or(0, |offset| chunk.data_page_offset() - offset))
        .build()?;
    let pages = SerializedPageReader::new(Arc::new(bytes), &from_zero, rows, None)?;
    Ok(Box::new(OneChunk(Some(Box::new(CheckedPages::new(pages, chunk))))))
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}
