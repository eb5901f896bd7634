//! Parsed deletes, shared between splits and threads.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crampon_host::{Error, Host, Metric, Result};

/// How often a thread that waits for another's load looks at its own cancellation flag.
const CANCELLATION_INTERVAL: Duration = Duration::from_millis(20);
/// Charged for each entry on top of its key and value, so that empty entries are bounded too.
const ENTRY_BYTES: u64 = 256;

/// Something that the cache can hold.
pub(super) trait Cached: Any + Send + Sync {
    fn bytes(&self) -> u64;
}

/// Loads each key once, however many threads ask, and drops the least recently used entries beyond its capacity.
/// An entry stays while a split uses it, since dropping it would free nothing.
pub(crate) struct DeleteCache {
    capacity: u64,
    state: Mutex<State>,
    load_ended: Condvar,
}

#[derive(Default)]
struct State {
    /// `None` while some thread is loading.
    entries: HashMap<String, Option<Entry>>,
    bytes: u64,
    clock: u64,
}

struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: u64,
    last_used: u64,
}

impl DeleteCache {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, state: Mutex::default(), load_ended: Condvar::new() }
    }

    /// `key` must hold everything that the value depends on. Failures are not cached.
    pub(super) fn get<T: Cached>(&self, key: &str, host: &Host, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut state = self.lock();
        loop {
            state.clock += 1;
            let now = state.clock;
            match state.entries.get_mut(key) {
                None => break,
                Some(Some(entry)) => {
                    entry.last_used = now;
                    host.metrics.add(Metric::DeleteCacheHits, 1);
                    return entry
                        .value
                        .clone()
                        .downcast()
                        .map_err(|_| Error::internal("two kinds of delete share a key"));
                }
                Some(None) => {
                    host.cancellation.check()?;
                    state = self
                        .load_ended
                        .wait_timeout(state, CANCELLATION_INTERVAL)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0;
                }
            }
        }
        state.entries.insert(key.to_owned(), None);
        drop(state);

        let mut claim = Claim { cache: self, key, loaded: None };
        let value = Arc::new(load()?);
        host.metrics.add(Metric::DeletesLoaded, 1);
        claim.loaded = Some((value.clone(), value.bytes() + key.len() as u64 + ENTRY_BYTES));
        Ok(value)
    }

    /// Drops unused entries if the cache is over its capacity.
    pub(super) fn trim(&self) {
        let mut state = self.lock();
        if state.bytes <= self.capacity {
            return;
        }
        let entries = state.entries.iter().filter_map(|(key, entry)| Some((key, entry.as_ref()?)));
        let mut unused: Vec<_> = entries.filter(|(_, entry)| Arc::strong_count(&entry.value) == 1).collect();
        unused.sort_unstable_by_key(|(_, entry)| entry.last_used);
        // Going a little below the capacity spreads the cost of sorting over many loads.
        let (target, mut bytes) = (self.capacity - self.capacity / 16, state.bytes);
        let mut dropped = Vec::new();
        for (key, entry) in unused {
            if bytes > target {
                bytes -= entry.bytes;
                dropped.push(key.clone());
            }
        }
        state.bytes = bytes;
        for key in dropped {
            state.entries.remove(&key);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The right to load one key. Dropping it wakes the waiters, after an error or a panic too.
struct Claim<'a> {
    cache: &'a DeleteCache,
    key: &'a str,
    loaded: Option<(Arc<dyn Any + Send + Sync>, u64)>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut state = self.cache.lock();
        if let Some((value, bytes)) = self.loaded.take() {
            let last_used = state.clock;
            state.bytes += bytes;
            state.entries.insert(self.key.to_owned(), Some(Entry { value, bytes, last_used }));
        } else {
            state.entries.remove(self.key);
        }
        self.cache.load_ended.notify_all();
    }
}

/// Trims the cache when a split has let go of its deletes.
pub(super) struct TrimOnDrop(pub Arc<DeleteCache>);

impl Drop for TrimOnDrop {
    fn drop(&mut self) {
        self.0.trim();
    }
}
