//! Decodes chosen columns of chosen rows in one row group.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, TimeUnit};
use bytes::Bytes;
use crampon_host::{Reservation, Result};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups, RowSelection};
use parquet::basic::ConvertedType;
use parquet::column::page::{PageIterator, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use super::fetcher::Pieces;
use super::page_index::Page;
use super::{ParquetFile, chunk, damaged, guarded, schema};
use crate::format::{Batch, Group, Leaves, Runs, count_rows, push_run};

/// Wide rows come in smaller batches, of about this many bytes.
const BATCH_BYTES: u128 = 32 << 20;

pub(super) struct GroupDecoder {
    /// Absent if no column is wanted.
    reader: Option<ParquetRecordBatchReader>,
    runs_left: VecDeque<Range<u64>>,
    batch_size: u64,
    /// The crate returns JSON columns as strings without checking that they are UTF-8.
    has_unchecked_text: bool,
    _page_memory: Reservation,
}

/// The part of one column that is needed.
struct Selection {
    /// All its pages, if only some are read.
    pages: Option<Vec<Page>>,
    ranges: Vec<Range<u64>>,
    bytes: Vec<Bytes>,
    skipped_pages: u64,
}

impl GroupDecoder {
    /// Also returns the number of pages left unread.
    pub fn start(file: &mut ParquetFile, group: &Group, leaves: &Leaves, runs: &[Range<u64>]) -> Result<(Self, u64)> {
        let rows = widen(runs, group.positions.start);
        let numbers: Vec<_> = leaves.keys().copied().collect();
        let is_whole = count_rows(&rows) == group.rows;
        let mut pages = if is_whole { Vec::new() } else { file.locate_pages(group, &numbers)? }.into_iter();
        let select = |leaf: &usize| Ok((*leaf, Selection::new(file, group, *leaf, pages.next().flatten(), &rows)?));
        let columns = numbers.iter().map(select).collect::<Result<BTreeMap<_, _>>>();
        let mut columns = columns.map_err(|error| error.within(file.input.path()))?;

        let ranges: Vec<_> = columns.values().flat_map(|column| column.ranges.clone()).collect();
        let mut bytes = file.fetch(group, &ranges)?.into_iter();
        columns.values_mut().for_each(|column| column.bytes.extend(bytes.by_ref().take(column.ranges.len())));
        let skipped_pages = columns.values().map(|column| column.skipped_pages).sum();
        let fetched =
            FetchedGroup { metadata: &file.metadata, group: file.metadata.row_group(group.index), leaves, columns };
        let decoder =
            Self::new(file, group, &fetched, leaves, rows).map_err(|error| error.within(file.input.path()))?;
        Ok((decoder, skipped_pages))
    }

    fn new(file: &ParquetFile, group: &Group, fetched: &FetchedGroup<'_>, leaves: &Leaves, rows: Runs) -> Result<Self> {
        let chunk = |leaf: &usize| fetched.group.column(*leaf);
        let sizes = fetched.columns.iter().map(|(leaf, column)| chunk::check_pages(chunk(leaf), &column.bytes));
        let page_memory = file.input.host().budget.reserve(sizes.sum::<Result<u64>>()?)?;
        let levels = schema::levels(file, leaves, Some(fetched.group))?;
        let stored: u128 = leaves.keys().map(|leaf| chunk(leaf).uncompressed_size().max(0) as u128).sum();
        let affordable = (BATCH_BYTES * u128::from(group.rows) / stored.max(1)).clamp(1, file.batch_size as u128);
        let batch_size = count_rows(&rows).min(affordable as u64);
        let selection = rows.last().filter(|_| count_rows(&rows) < group.rows).map(|last| {
            let ranges = rows.iter().map(|run| run.start as usize..run.end as usize);
            RowSelection::from_consecutive_ranges(ranges, last.end as usize)
        });
        let start =
            || ParquetRecordBatchReader::try_new_with_row_groups(&levels, fetched, batch_size as usize, selection);
        let first = group.positions.start;
        Ok(Self {
            reader: if leaves.is_empty() { None } else { Some(guarded(start)?) },
            runs_left: rows.iter().map(|run| first + run.start..first + run.end).collect(),
            batch_size,
            has_unchecked_text: leaves
                .keys()
                .any(|leaf| chunk(leaf).column_descr().converted_type() == ConvertedType::JSON),
            _page_memory: page_memory,
        })
    }

    pub fn next_batch(&mut self) -> Result<Option<Batch>> {
        let (mut runs, mut expected) = (Runs::new(), 0);
        while let Some(run) = self.runs_left.front_mut().filter(|_| expected < self.batch_size) {
            let rows = (run.end - run.start).min(self.batch_size - expected);
            runs.push(run.start..run.start + rows);
            (run.start, expected) = (run.start + rows, expected + rows);
            if run.is_empty() {
                self.runs_left.pop_front();
            }
        }
        let (columns, rows) = match &mut self.reader {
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
        Ok((rows > 0).then_some(Batch { columns, runs }))
    }
}

/// Counts rows from the start of the group, and closes short gaps, the one before the first run too. Given many short
/// gaps the crate decodes through all of them, which would take it into pages that were not fetched.
fn widen(runs: &[Range<u64>], first: u64) -> Runs {
    let mut rows = Runs::new();
    push_run(&mut rows, 0..0);
    runs.iter().for_each(|run| push_run(&mut rows, run.start - first..run.end - first));
    rows.retain(|run| !run.is_empty());
    rows
}

impl Selection {
    fn new(file: &ParquetFile, group: &Group, leaf: usize, pages: Option<Vec<Page>>, rows: &Runs) -> Result<Self> {
        let chunk = file.chunk(group, leaf);
        let whole = chunk::byte_range(chunk, file.input.length())?;
        let is_wanted = |page: &&Page| {
            let next = rows.get(rows.partition_point(|run| run.end <= page.rows.start));
            next.is_some_and(|run| run.start < page.rows.end)
        };
        let mut ranges = Vec::new();
        let mut skipped_pages = 0;
        if let Some(pages @ [first, ..]) = pages.as_deref() {
            ranges.push(whole.start..first.bytes.start);
            ranges.extend(pages.iter().filter(is_wanted).map(|page| page.bytes.clone()));
            skipped_pages = (pages.len() + 1 - ranges.len()) as u64;
        } else {
            let dictionary = chunk::dictionary_range(chunk).filter(|range| range.end < whole.end);
            let is_page = |bytes| chunk::check_pages(chunk, [&bytes]).is_ok();
            let held = dictionary.filter(|range| file.fetcher.held(group.index, range).is_some_and(is_page));
            let rest = held.as_ref().map_or(whole.start, |range| range.end)..whole.end;
            ranges.extend(held.into_iter().chain([rest]));
        }
        ranges.retain(|range| !range.is_empty());
        Ok(Self { pages, ranges, bytes: Vec::new(), skipped_pages })
    }
}

struct FetchedGroup<'a> {
    metadata: &'a ParquetMetaData,
    group: &'a RowGroupMetaData,
    leaves: &'a Leaves,
    columns: BTreeMap<usize, Selection>,
}

impl RowGroups for FetchedGroup<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let column =
            self.columns.get(&leaf).ok_or_else(|| ParquetError::General(format!("leaf {leaf} was not fetched")))?;
        let pieces = Pieces(column.ranges.iter().map(|range| range.start).zip(column.bytes.iter().cloned()).collect());
        let locations = column.pages.as_ref().map(|pages| pages.iter().map(Page::location).collect());
        let as_nanoseconds = matches!(self.leaves.get(&leaf), Some(DataType::Timestamp(TimeUnit::Nanosecond, _)));
        let pages = chunk::pages(self.group.column(leaf), pieces, self.num_rows(), locations, as_nanoseconds)?;
        Ok(Box::new(OneChunk(Some(pages))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}
