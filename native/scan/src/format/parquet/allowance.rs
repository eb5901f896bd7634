//! Admits pages to the batch being decoded, or refuses one before the `parquet` crate can allocate for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crampon_host::limits::{LARGE_BATCH, ORDINARY_ALLOCATION, batch_ceiling, check_allocation, row_too_large};
use crampon_host::{Error, MemoryBudget, Reservation, Result};

/// Shared by the decoder of a row group and the page readers of its columns.
#[derive(Clone)]
pub(super) struct Allowance {
    /// The most rows in a batch.
    pub rows: u64,
    /// A bound on a page that is good enough, however many columns come near it.
    pub share: u64,
    budget: MemoryBudget,
    /// Never contended: the lock only lets a reader move between threads.
    state: Arc<Mutex<State>>,
}

struct State {
    columns: Vec<Pages>,
    total: u64,
    /// The number of runs of rows in the batch.
    runs: u64,
    memory: Reservation,
    refusal: Option<Error>,
}

/// The bounds on one column's pages in this batch.
#[derive(Clone, Copy, Default)]
struct Pages {
    latest: u64,
    read: u64,
    /// Those opened while skipping, of which at most one for each run is read too.
    skipped: u64,
    largest_skipped: u64,
}

impl Pages {
    fn total(&self, runs: u64) -> u64 {
        self.read + self.skipped.min(self.largest_skipped.saturating_mul(runs))
    }
}

impl Allowance {
    pub fn new(budget: &MemoryBudget, columns: usize, rows: u64) -> Result<Self> {
        let memory = budget.reserve(0)?;
        let state = State { columns: Vec::new(), total: 0, runs: 1, memory, refusal: None };
        let share = LARGE_BATCH / 4 / columns.max(1) as u64;
        Ok(Self { rows, share, budget: budget.clone(), state: Arc::new(Mutex::new(state)) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A clone for another column, and that column's number.
    pub fn add_column(&self) -> (Self, usize) {
        let columns = &mut self.state().columns;
        columns.push(Pages::default());
        (self.clone(), columns.len() - 1)
    }

    /// The latest page of each column may last into this batch.
    pub fn begin_batch(&self, runs: usize) {
        let state = &mut *self.state();
        for pages in &mut state.columns {
            *pages = Pages { latest: pages.latest, read: pages.latest, ..Pages::default() };
        }
        (state.total, state.runs) = (state.columns.iter().map(|pages| pages.read).sum(), runs as u64);
    }

    /// Counts a page from which the batch can take `bytes`. If this gives false, [`Self::refusal`] says why.
    pub fn admit(&self, column: usize, bytes: u64, is_skipping: bool) -> bool {
        let (state, ceiling) = (&mut *self.state(), batch_ceiling(self.rows));
        let (pages, bytes) = (&mut state.columns[column], bytes.min(ceiling + 1));
        state.total -= pages.total(state.runs);
        pages.latest = bytes;
        if is_skipping {
            (pages.skipped, pages.largest_skipped) = (pages.skipped + bytes, pages.largest_skipped.max(bytes));
        } else {
            pages.read += bytes;
        }
        state.total += pages.total(state.runs);
        let outcome = if state.total > ceiling || bytes > i32::MAX as u64 {
            Err(row_too_large())
        } else {
            // A growing vector can take twice what it holds.
            let charged = state.memory.resize(state.total.saturating_sub(ORDINARY_ALLOCATION));
            charged.and_then(|()| check_allocation(2 * state.total))
        };
        state.refusal = outcome.err();
        state.refusal.is_none()
    }

    /// Memory that a page needs however few rows are read. If this gives none, [`Self::refusal`] says why.
    pub fn reserve(&self, bytes: u64) -> Option<Reservation> {
        let memory = check_allocation(bytes).and_then(|()| self.budget.reserve(bytes));
        memory.map_err(|error| self.state().refusal = Some(error)).ok()
    }

    /// The crate keeps only the text of a page reader's error.
    pub fn refusal(&self) -> Option<Error> {
        self.state().refusal.take()
    }
}
