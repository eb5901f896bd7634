//! Loads a split's deletes and says which rows of a batch survive them.

mod cache;
mod equality;
mod key_set;
mod keys;
mod position_file;
mod positions;
mod table;
mod vector;

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;
use crampon_host::{Host, Result};
use crampon_model::{DeleteFile, ScanDescription, SplitDescription, relocate};

pub(crate) use cache::DeleteCache;
pub(crate) use equality::KeyFields;

use crate::format::Decoded;

/// The rows in a batch of a delete file.
const BATCH_SIZE: usize = 8192;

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
        let mut deletes = Self {
            data_path: relocate(&scan.relocations, &split.path).into_owned(),
            position_files: Vec::new(),
            vectors: Vec::new(),
            equality: Vec::new(),
            _trim: cache::TrimOnDrop(cache.clone()),
        };
        for delete in split.deletes.iter().filter(|_| rows > 0) {
            match delete {
                DeleteFile::Position { path, format, file_size } => {
                    let path = relocate(&scan.relocations, path);
                    let load = || position_file::load(host, &path, *format, *file_size, &scan.relocations);
                    deletes.position_files.push(cache.get(
                        &format!("position {path:?} {:?}", scan.relocations),
                        host,
                        load,
                    )?);
                }
                DeleteFile::DeletionVector { path, file_size, offset, length } => {
                    let path = relocate(&scan.relocations, path);
                    let load = || vector::load(host, &path, *file_size, *offset, *length);
                    deletes.vectors.push(cache.get(&format!("vector {path:?} {offset} {length}"), host, load)?);
                }
                DeleteFile::Equality { path, format, file_size, equality_ids } => {
                    let path = relocate(&scan.relocations, path);
                    let key = keys.select(equality_ids);
                    let load = || equality::load(host, &path, *format, *file_size, &key, scan.name_mapping.as_ref());
                    let set = cache.get(&format!("equality {path:?} {}", key.signature()), host, load)?;
                    equality::KeyGroup::add(&mut deletes.equality, key, set);
                }
            }
        }
        deletes.equality.iter_mut().try_for_each(|group| group.merge_small_sets(rows, host))?;
        cache.trim();
        Ok(deletes)
    }

    /// One bit for each row, set if it survives; `None` if all do. `keys` are the batch's [`KeyFields`].
    pub fn survivors(&self, batch: &Decoded, keys: &[ArrayRef]) -> Result<Option<BooleanBuffer>> {
        let rows = batch.row_count();
        let mut deleted = vec![0u64; rows.div_ceil(64)];
        let from_files = self.position_files.iter().filter_map(|file| file.positions_in(&self.data_path));
        for bitmap in from_files.chain(self.vectors.iter().map(|vector| &vector.positions)) {
            positions::mark(bitmap, batch.positions.clone(), &mut deleted);
        }
        self.equality.iter().try_for_each(|group| group.mark(keys, &mut deleted))?;
        if deleted.iter().all(|word| *word == 0) {
            return Ok(None);
        }
        deleted.iter_mut().for_each(|word| *word = (!*word).to_le());
        Ok(Some(BooleanBuffer::new(deleted.into(), 0, rows)))
    }
}
