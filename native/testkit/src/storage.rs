//! Storage that lives in memory and remembers what was read.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crampon_host::{Error, ErrorKind, ReadRequest, Result, Storage, StorageFile};

/// Files in memory. Clones share them. It asserts that callers keep the contract of [`StorageFile::read_ranges`].
#[derive(Clone, Default)]
pub struct MemoryStorage(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    files: HashMap<String, Arc<Vec<u8>>>,
    reads: Vec<(String, Range<u64>)>,
    open_files: usize,
    is_broken: bool,
}

impl MemoryStorage {
    /// Adds or replaces a file.
    pub fn put(&self, path: &str, content: Vec<u8>) {
        self.0.lock().unwrap().files.insert(path.to_owned(), Arc::new(content));
    }

    /// A storage with the same files, that shares nothing else.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self(Arc::new(Mutex::new(State { files: self.0.lock().unwrap().files.clone(), ..State::default() })))
    }

    /// A copy of a file.
    pub fn content(&self, path: &str) -> Vec<u8> {
        self.0.lock().unwrap().files[path].to_vec()
    }

    /// The ranges read from a file so far, in order.
    pub fn reads(&self, path: &str) -> Vec<Range<u64>> {
        let state = self.0.lock().unwrap();
        state.reads.iter().filter(|(read, _)| read == path).map(|(_, range)| range.clone()).collect()
    }

    /// How many files are open.
    pub fn open_files(&self) -> usize {
        self.0.lock().unwrap().open_files
    }

    /// Makes every later read fail, with a timeout as its source.
    pub fn break_reads(&self) {
        self.0.lock().unwrap().is_broken = true;
    }
}

impl Storage for MemoryStorage {
    fn open(&self, path: &str, _length_hint: Option<u64>) -> Result<Box<dyn StorageFile>> {
        let mut state = self.0.lock().unwrap();
        let content = state.files.get(path).cloned();
        let content = content.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("{path}: no such file")))?;
        state.open_files += 1;
        Ok(Box::new(MemoryFile { storage: self.clone(), path: path.to_owned(), content }))
    }
}

struct MemoryFile {
    storage: MemoryStorage,
    path: String,
    content: Arc<Vec<u8>>,
}

impl StorageFile for MemoryFile {
    fn length(&self) -> u64 {
        self.content.len() as u64
    }

    fn read_ranges(&mut self, requests: &mut [ReadRequest<'_>]) -> Result<()> {
        if self.storage.0.lock().unwrap().is_broken {
            let cause = std::io::Error::from(std::io::ErrorKind::TimedOut);
            return Err(Error::io(&self.path, &cause).with_source(cause));
        }
        let mut end = 0;
        for ReadRequest { offset, buffer } in requests {
            assert!(*offset >= end && !buffer.is_empty(), "requests must be ascending, disjoint and not empty");
            end = *offset + buffer.len() as u64;
            buffer.copy_from_slice(&self.content[*offset as usize..end as usize]);
            self.storage.0.lock().unwrap().reads.push((self.path.clone(), *offset..end));
        }
        Ok(())
    }
}

impl Drop for MemoryFile {
    fn drop(&mut self) {
        self.storage.0.lock().unwrap().open_files -= 1;
    }
}
