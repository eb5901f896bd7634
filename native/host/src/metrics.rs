//! Counters of the work done.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Something that is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// Files opened through storage.
    FilesOpened,
    /// Ranges requested from storage, after coalescing.
    RangesRead,
    /// Bytes requested from storage.
    BytesRead,
    /// Rows handed to the caller.
    RowsReturned,
    /// Rows that a delete removed.
    RowsDeleted,
    /// Delete files and deletion vectors parsed.
    DeletesLoaded,
    /// Times that parsed deletes were found in the cache.
    DeleteCacheHits,
    /// Rows that were decoded and failed the filter.
    RowsFiltered,
    /// Rows of row groups and pages that were pruned, and so never decoded.
    RowsSkipped,
    /// Row groups of data files from which rows were decoded.
    RowGroupsRead,
    /// Row groups ruled out by their bounds and null counts, by those of all their pages, or by a constant column.
    RowGroupsPrunedByStatistics,
    /// Row groups ruled out by a bloom filter.
    RowGroupsPrunedByBloomFilter,
    /// Row groups ruled out by a dictionary.
    RowGroupsPrunedByDictionary,
    /// Row groups skipped because position deletes cover them.
    RowGroupsDeleted,
    /// Pages of filter columns ruled out by the page index.
    PagesPrunedByStatistics,
    /// Pages left unread in the pass that returns rows, because none of their rows was wanted.
    PagesSkipped,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 16] = [
        Self::FilesOpened,
        Self::RangesRead,
        Self::BytesRead,
        Self::RowsReturned,
        Self::RowsDeleted,
        Self::DeletesLoaded,
        Self::DeleteCacheHits,
        Self::RowsFiltered,
        Self::RowsSkipped,
        Self::RowGroupsRead,
        Self::RowGroupsPrunedByStatistics,
        Self::RowGroupsPrunedByBloomFilter,
        Self::RowGroupsPrunedByDictionary,
        Self::RowGroupsDeleted,
        Self::PagesPrunedByStatistics,
        Self::PagesSkipped,
    ];

    /// The name that users see.
    pub fn name(self) -> &'static str {
        match self {
            Self::FilesOpened => "files-opened",
            Self::RangesRead => "ranges-read",
            Self::BytesRead => "bytes-read",
            Self::RowsReturned => "rows-returned",
            Self::RowsDeleted => "rows-deleted",
            Self::DeletesLoaded => "deletes-loaded",
            Self::DeleteCacheHits => "delete-cache-hits",
            Self::RowsFiltered => "rows-filtered",
            Self::RowsSkipped => "rows-skipped",
            Self::RowGroupsRead => "row-groups-read",
            Self::RowGroupsPrunedByStatistics => "row-groups-pruned-by-statistics",
            Self::RowGroupsPrunedByBloomFilter => "row-groups-pruned-by-bloom-filter",
            Self::RowGroupsPrunedByDictionary => "row-groups-pruned-by-dictionary",
            Self::RowGroupsDeleted => "row-groups-deleted",
            Self::PagesPrunedByStatistics => "pages-pruned-by-statistics",
            Self::PagesSkipped => "pages-skipped",
        }
    }
}

/// One counter for each [`Metric`]. Clones share the counters.
#[derive(Clone, Debug, Default)]
pub struct Metrics(Arc<[AtomicU64; Metric::ALL.len()]>);

impl Metrics {
    /// Adds to a counter.
    pub fn add(&self, metric: Metric, amount: u64) {
        self.0[metric as usize].fetch_add(amount, Ordering::Relaxed);
    }

    /// Reads a counter.
    pub fn get(&self, metric: Metric) -> u64 {
        self.0[metric as usize].load(Ordering::Relaxed)
    }
}
