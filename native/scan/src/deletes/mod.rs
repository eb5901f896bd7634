//! Loads a split's deletes and says which rows of a batch survive them.

mod cache;
mod dense_set;
mod equality;
mod key_set;
mod keys;
mod position_file;
mod positions;
mod table;
mod vector;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;
use crampon_host::{Host, Result};
use crampon_model::{DeleteFile, Relocation, ScanDescription, SplitDescription, relocate};

pub(crate) use cache::DeleteCache;
pub(crate) use equality::KeyFields;
pub use position_file::position_fields;
pub use positions::{Positions, bytes as position_bytes, insert as insert_positions};
pub use vector::MAGIC as VECTOR_MAGIC;

use crate::Context;
use crate::format::{Runs, count_rows, push_run};

/// The rows in a batch of a delete file.
const BATCH_SIZE: usize = 8192;

/// Rows are left undecoded because of position deletes in blocks of this many.
const BLOCK: usize = 4096;

/// All the deletes of one split.
pub(crate) struct Deletes {
    /// The data file's path after relocation.
    data_path: String,
    position_files: Vec<Arc<position_file::PositionFile>>,
    vectors: Vec<Arc<vector::DeletionVector>>,
    equality: Vec<equality::KeyGroup>,
    /// Last, so that it runs once the fields above are gone.
    _trim: cache::TrimOnDrop,
}

/// The rows of a split's file that position deletes and deletion vectors remove.
pub fn deleted_positions(context: &Context, host: &Host, split: &SplitDescription) -> Result<Positions> {
    let mut deletes = Deletes::none(split.path.clone(), &context.delete_cache);
    split.deletes.iter().try_for_each(|delete| deletes.add_positions(delete, &[], host, &context.delete_cache))?;
    let mut all = Positions::new();
    for (high, bitmap) in deletes.bitmaps().flatten() {
        *all.entry(*high).or_default() |= bitmap;
    }
    Ok(all)
}

impl Deletes {
    /// `rows` is the number of rows in the split.
    pub fn load(
        scan: &ScanDescription,
        split: &SplitDescription,
        keys: &KeyFields,
        rows: u64,
        host: &Host,
        cache: &Arc<DeleteCache>,
    ) -> Result<Self> {
        let mut deletes = Self::none(relocate(&scan.relocations, &split.path).into_owned(), cache);
        for delete in split.deletes.iter().filter(|_| rows > 0) {
            deletes.add_positions(delete, &scan.relocations, host, cache)?;
            if let DeleteFile::Equality { path, format, file_size, equality_ids } = delete {
                let path = relocate(&scan.relocations, path);
                let key = keys.select(equality_ids);
                let load = || equality::load(host, &path, *format, *file_size, &key, scan.name_mapping.as_ref());
                let set = cache.get(&format!("equality {path:?} {}", key.signature()), host, load)?;
                equality::KeyGroup::add(&mut deletes.equality, key, set);
            }
        }
        deletes.equality.iter_mut().try_for_each(|group| group.merge_small_sets(rows, host))?;
        cache.trim();
        Ok(deletes)
    }

    fn none(data_path: String, cache: &Arc<DeleteCache>) -> Self {
        let _trim = cache::TrimOnDrop(cache.clone());
        Self { data_path, position_files: Vec::new(), vectors: Vec::new(), equality: Vec::new(), _trim }
    }

    fn add_positions(
        &mut self,
        delete: &DeleteFile,
        relocations: &[Relocation],
        host: &Host,
        cache: &Arc<DeleteCache>,
    ) -> Result<()> {
        match delete {
            DeleteFile::Position { path, format, file_size } => {
                let path = relocate(relocations, path);
                let load = || position_file::load(host, &path, *format, *file_size, relocations);
                self.position_files.push(cache.get(&format!("position {path:?} {relocations:?}"), host, load)?);
            }
            DeleteFile::DeletionVector { path, file_size, offset, length } => {
                let path = relocate(relocations, path);
                let load = || vector::load(host, &path, *file_size, *offset, *length);
                self.vectors.push(cache.get(&format!("vector {path:?} {offset} {length}"), host, load)?);
            }
            DeleteFile::Equality { .. } => {}
        }
        Ok(())
    }

    fn bitmaps(&self) -> impl Iterator<Item = &positions::Positions> {
        let from_files = self.position_files.iter().filter_map(|file| file.positions_in(&self.data_path));
        from_files.chain(self.vectors.iter().map(|vector| &vector.positions))
    }

    /// `range` without the blocks in which every position is deleted.
    pub fn live_runs(&self, range: Range<u64>) -> Runs {
        let bitmaps: Vec<_> = self.bitmaps().collect();
        let is_deleted = |block: &Range<u64>| {
            let (rows, mut bits) = (block.end - block.start, [0; BLOCK / 64]);
            bitmaps.iter().map(|bitmap| positions::count(bitmap, block.clone())).sum::<u64>() >= rows && {
                bitmaps.iter().for_each(|bitmap| positions::mark(bitmap, block.clone(), &mut bits, 0));
                bits.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() == rows
            }
        };
        let blocks = range.clone().step_by(BLOCK).map(|start| start..range.end.min(start.saturating_add(BLOCK as u64)));
        let mut runs = Runs::new();
        blocks.filter(|block| !is_deleted(block)).for_each(|block| push_run(&mut runs, block));
        runs
    }

    /// One bit for each row of `runs`, set if it survives; `None` if all do. `keys` are those rows' [`KeyFields`].
    pub fn survivors(&self, runs: &[Range<u64>], keys: &[ArrayRef]) -> Result<Option<BooleanBuffer>> {
        let rows = count_rows(runs) as usize;
        let mut deleted = vec![0u64; rows.div_ceil(64)];
        for bitmap in self.bitmaps() {
            let mut first_bit = 0;
            for run in runs {
                positions::mark(bitmap, run.clone(), &mut deleted, first_bit);
                first_bit += (run.end - run.start) as usize;
            }
        }
        self.equality.iter().try_for_each(|group| group.mark(keys, &mut deleted))?;
        if deleted.iter().all(|word| *word == 0) {
            return Ok(None);
        }
        deleted.iter_mut().for_each(|word| *word = (!*word).to_le());
        Ok(Some(BooleanBuffer::new(deleted.into(), 0, rows)))
    }
}
