//! A hash table for sets far larger than the processor's caches.
//!
//! A general table waits for memory once or twice in each lookup. This one is flat, so it can fetch the slots for many
//! keys at once before it looks at any of them.

use crampon_host::{Error, ErrorKind, MemoryBudget, Reservation, Result};

/// How many keys to fetch together: few enough for their slots to stay in the nearest cache.
pub(super) const GROUP: usize = 256;

/// Open addressing with linear probing, at most half full. A slot of zeros is empty.
pub(super) struct Table<const N: usize> {
    slots: Vec<[u64; N]>,
    len: usize,
    memory: Reservation,
}

impl<const N: usize> Table<N> {
    pub fn new(budget: &MemoryBudget) -> Result<Self> {
        Ok(Self { slots: vec![[0; N]], len: 0, memory: budget.reserve(0)? })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        self.memory.bytes()
    }

    pub fn entries(&self) -> impl Iterator<Item = &[u64; N]> {
        self.slots.iter().filter(|slot| **slot != [0; N])
    }

    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// Brings the slots for these hashes into the cache. No load depends on another, so they overlap.
    pub fn fetch(&self, hashes: &[u64]) {
        std::hint::black_box(hashes.iter().fold(0, |all, hash| all ^ self.slots[self.home(*hash)][0]));
    }

    /// `None` if an entry matches; otherwise the empty slot where one belongs.
    #[inline]
    pub fn vacancy(&self, hash: u64, matches: impl Fn(&[u64; N]) -> bool) -> Option<usize> {
        let mut index = self.home(hash);
        while self.slots[index] != [0; N] {
            if matches(&self.slots[index]) {
                return None;
            }
            index = if index + 1 == self.slots.len() { 0 } else { index + 1 };
        }
        Some(index)
    }

    /// Fills a vacancy, for which room has been made.
    pub fn fill(&mut self, vacancy: usize, entry: [u64; N]) {
        self.slots[vacancy] = entry;
        self.len += 1;
    }

    /// Makes room for `more` entries, asking the budget first.
    pub fn make_room(&mut self, more: usize, hash: impl Fn(&[u64; N]) -> u64) -> Result<()> {
        let needed = (self.len + more) * 2;
        if needed <= self.slots.len() {
            return Ok(());
        }
        let count = needed.max(self.slots.len() * 2);
        let bytes = (count * size_of::<[u64; N]>()) as u64;
        self.memory.resize(self.memory.bytes() + bytes)?;
        let mut slots = Vec::new();
        slots.try_reserve_exact(count).map_err(|_| too_many_keys())?;
        slots.resize(count, [0; N]);
        for entry in std::mem::replace(&mut self.slots, slots).into_iter().filter(|slot| *slot != [0; N]) {
            if let Some(vacancy) = self.vacancy(hash(&entry), |_| false) {
                self.slots[vacancy] = entry;
            }
        }
        self.memory.resize(bytes)
    }
}

pub(super) fn too_many_keys() -> Error {
    Error::new(ErrorKind::MemoryLimit, "the equality delete keys do not fit in memory")
}
