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
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 7] = [
        Self::FilesOpened,
        Self::RangesRead,
        Self::BytesRead,
        Self::RowsReturned,
        Self::RowsDeleted,
        Self::DeletesLoaded,
        Self::DeleteCacheHits,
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
