//! Accounting for native memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

/// A limit on the memory that readers hold together. Clones share the account.
#[derive(Clone, Debug)]
pub struct MemoryBudget(Arc<Account>);

#[derive(Debug)]
struct Account {
    limit: u64,
    used: AtomicU64,
    peak: AtomicU64,
}

impl MemoryBudget {
    /// Creates a budget of `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self(Arc::new(Account { limit, used: AtomicU64::new(0), peak: AtomicU64::new(0) }))
    }

    /// Creates a budget that only counts.
    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// Takes `bytes` from the budget until the reservation is dropped.
    pub fn reserve(&self, bytes: u64) -> Result<Reservation> {
        let mut reservation = Reservation { budget: self.clone(), bytes: 0 };
        reservation.resize(bytes)?;
        Ok(reservation)
    }

    /// The bytes reserved now.
    pub fn used(&self) -> u64 {
        self.0.used.load(Relaxed)
    }

    /// The most bytes that were ever reserved at once.
    pub fn peak(&self) -> u64 {
        self.0.peak.load(Relaxed)
    }
}

/// A share of a [`MemoryBudget`], given back on drop.
#[derive(Debug)]
pub struct Reservation {
    budget: MemoryBudget,
    bytes: u64,
}

impl Reservation {
    /// The size of the share.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Grows or shrinks the share to `bytes`. On failure it stays as it was.
    pub fn resize(&mut self, bytes: u64) -> Result<()> {
        let Account { limit, used, peak } = &*self.budget.0;
        let after = |before: u64| (before - self.bytes).checked_add(bytes).filter(|total| total <= limit);
        let before = used.fetch_update(Relaxed, Relaxed, after).map_err(|before| {
            let more = bytes.saturating_sub(self.bytes);
            let message = format!("{more} more bytes would exceed the memory limit of {limit} ({before} are in use)");
            Error::new(ErrorKind::MemoryLimit, message)
        })?;
        peak.fetch_max(before - self.bytes + bytes, Relaxed);
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.0.used.fetch_sub(self.bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_share_the_limit_and_give_it_back() {
        let budget = MemoryBudget::new(100);
        let mut first = budget.reserve(60).unwrap();
        assert_eq!(budget.reserve(41).unwrap_err().kind(), ErrorKind::MemoryLimit);
        assert_eq!(budget.reserve(u64::MAX).unwrap_err().kind(), ErrorKind::MemoryLimit);
        first.resize(10).unwrap();
        let second = budget.reserve(90).unwrap();
        assert!(first.resize(11).is_err());
        drop((first, second));
        assert_eq!((budget.used(), budget.peak()), (0, 100));
    }
}
