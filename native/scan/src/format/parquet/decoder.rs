//! Decodes the row groups of a byte range, holding one at a time.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use arrow_array::ArrayRef;
use bytes::Bytes;
use crampon_host::{Error, Reservation, Result};
use parquet::arrow::FieldLevels;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups};
use parquet::basic::ConvertedType;
use parquet::column::page::PageIterator;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::{ParquetFile, chunk, damaged, guarded, schema};
use crate::format::{Decoded, Decoder, Request};

pub(super) struct ParquetDecoder {
    file: ParquetFile,
    leaves: Vec<usize>,
    levels: FieldLevels,
    batch_size: usize,
    /// The crate returns JSON columns as strings without checking that they are UTF-8.
    has_unchecked_text: bool,
    row_count: u64,
    waiting: VecDeque<PlannedGroup>,
    current: Option<OpenGroup>,
}

struct PlannedGroup {
    index: usize,
    positions: Range<u64>,
    chunks: Vec<Range<u64>>,
}

struct OpenGroup {
    /// Absent if no column is wanted.
    reader: Option<ParquetRecordBatchReader>,
    positions_left: Range<u64>,
    _page_memory: Reservation,
}

impl ParquetDecoder {
    pub fn new(file: ParquetFile, request: Request) -> Result<Self> {
        let levels = schema::levels(&file, &request.leaves)?;
        let leaves: Vec<_> = request.leaves.into_keys().collect();
        let waiting = plan(&file, &leaves, &request.bytes)?;
        let descriptor = file.metadata.file_metadata().schema_descr();
        Ok(Self {
            has_unchecked_text: leaves
                .iter()
                .any(|leaf| descriptor.column(*leaf).converted_type() == ConvertedType::JSON),
            row_count: waiting.iter().map(|group| group.positions.end - group.positions.start).sum(),
            batch_size: request.batch_size,
            current: None,
            file,
            leaves,
            levels,
            waiting,
        })
    }

    fn open_group(&self, planned: PlannedGroup, chunks: Vec<Bytes>) -> Result<OpenGroup> {
        let group = FetchedGroup {
            metadata: &self.file.metadata,
            group: self.file.metadata.row_group(planned.index),
            chunks: self.leaves.iter().copied().zip(chunks).collect(),
        };
        let pages = group.chunks.iter().map(|(leaf, bytes)| chunk::check_pages(group.group.column(*leaf), bytes));
        let page_memory = self.file.input.host().budget.reserve(pages.sum::<Result<u64>>()?)?;
        let batch_size = self.batch_size.min(group.num_rows());
        let start = || ParquetRecordBatchReader::try_new_with_row_groups(&self.levels, &group, batch_size, None);
        let reader = if self.leaves.is_empty() { None } else { Some(guarded(start)?) };
        Ok(OpenGroup { reader, positions_left: planned.positions, _page_memory: page_memory })
    }

    fn next_in_group(&mut self) -> Result<Option<Decoded>> {
        let Some(OpenGroup { reader, positions_left, .. }) = &mut self.current else { return Ok(None) };
        let expected = (positions_left.end - positions_left.start).min(self.batch_size as u64);
        let (columns, rows) = match reader {
            None => (Vec::new(), expected),
            Some(reader) => match guarded(|| Ok(reader.next().transpose()?))? {
                Some(batch) => (batch.columns().to_vec(), batch.num_rows() as u64),
                None => (Vec::new(), 0),
            },
        };
        // With a wrong count, every later position would be wrong, and so would the rows that deletes remove.
        if rows != expected {
            return Err(damaged("a row group does not hold the number of rows that the footer gives"));
        }
        if self.has_unchecked_text {
            columns.iter().try_for_each(|column: &ArrayRef| column.to_data().validate_full()).map_err(damaged)?;
        }
        let positions = positions_left.start..positions_left.start + rows;
        positions_left.start = positions.end;
        Ok((rows > 0).then_some(Decoded { columns, positions }))
    }
}

impl Decoder for ParquetDecoder {
    fn row_count(&self) -> u64 {
        self.row_count
    }

    fn next_batch(&mut self) -> Result<Option<Decoded>> {
        loop {
            if let Some(batch) = self.next_in_group().map_err(|error| error.within(self.file.input.path()))? {
                return Ok(Some(batch));
            }
            self.current = None;
            let Some(planned) = self.waiting.pop_front() else { return Ok(None) };
            let chunks = self.file.input.read_ranges(&planned.chunks)?;
            self.current =
                Some(self.open_group(planned, chunks).map_err(|error| error.within(self.file.input.path()))?);
        }
    }
}

/// Picks the row groups whose middle byte is in `bytes`. That is Java's rule, so the splits of one file can be shared
/// between the two readers. The file's own row total is ignored, since some writers leave it at zero.
fn plan(file: &ParquetFile, leaves: &[usize], bytes: &Range<u64>) -> Result<VecDeque<PlannedGroup>> {
    let file_size = file.input.length();
    let mut planned = VecDeque::new();
    let mut end: u64 = 0;
    for (index, group) in file.metadata.row_groups().iter().enumerate().filter(|(_, group)| group.num_rows() != 0) {
        let start = end;
        let is_backed = group.columns().iter().any(|chunk| chunk.num_values() >= group.num_rows());
        end = (u64::try_from(group.num_rows()).ok().filter(|_| is_backed).and_then(|rows| start.checked_add(rows)))
            .ok_or_else(|| damaged(format_args!("row group {index} cannot have {} rows", group.num_rows())))?;
        let all_chunks = group.columns().iter().map(|chunk| chunk::byte_range(chunk, file_size));
        let all_chunks = all_chunks.collect::<Result<Vec<_>, Error>>()?;
        let middle = all_chunks[0].start + all_chunks.iter().map(|chunk| chunk.end - chunk.start).sum::<u64>() / 2;
        if middle >= file_size {
            return Err(damaged(format_args!("row group {index} lies outside the file")));
        }
        if bytes.contains(&middle) {
            leaves.iter().try_for_each(|leaf| chunk::check_supported(group.column(*leaf)))?;
            let chunks = leaves.iter().map(|leaf| all_chunks[*leaf].clone()).collect();
            planned.push_back(PlannedGroup { index, positions: start..end, chunks });
        }
    }
    Ok(planned)
}

struct FetchedGroup<'a> {
    metadata: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    chunks: BTreeMap<usize, Bytes>,
}

impl RowGroups for FetchedGroup<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let bytes =
            self.chunks.get(&leaf).ok_or_else(|| ParquetError::General(format!("leaf {leaf} was not fetched")))?;
        chunk::pages(self.group.column(leaf), bytes.clone(), self.num_rows())
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}
