//! Equality delete files, and the key columns that they need from data files.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBuffer;
use crampon_host::{Error, Host, Result};
use crampon_model::{DeleteFile, Field, FileFormat, NameMapping, ScanDescription, SplitDescription, Type};

use super::BATCH_SIZE;
use super::key_set::KeySet;
use super::keys::{KeyColumn, Keys};
use crate::evolution::{Absent, Resolver};
use crate::format::{self, Request};

/// Every key field of a split's equality deletes, in order of id.
#[derive(Default)]
pub(crate) struct KeyFields {
    ids: Vec<i32>,
    /// Each key field, alone inside the structs that lead to it.
    pub fields: Vec<Field>,
}

/// The key of one delete file.
pub(super) struct Key {
    /// Indexes into the split's [`KeyFields`].
    columns: Vec<usize>,
    fields: Vec<Field>,
}

impl KeyFields {
    pub fn of(scan: &ScanDescription, split: &SplitDescription) -> Result<Self> {
        let mut keys = Self::default();
        for delete in &split.deletes {
            let DeleteFile::Equality { path, equality_ids, .. } = delete else { continue };
            if equality_ids.is_empty() {
                return Err(Error::invalid_argument(format!("{path}: an equality delete needs equality-ids")));
            }
            for id in equality_ids {
                if let Err(index) = keys.ids.binary_search(id) {
                    keys.ids.insert(index, *id);
                    keys.fields.insert(index, key_field(scan, *id).map_err(|error| error.within(path))?);
                }
            }
        }
        Ok(keys)
    }

    pub(super) fn select(&self, ids: &[i32]) -> Key {
        let columns: Vec<_> = (0..self.ids.len()).filter(|index| ids.contains(&self.ids[*index])).collect();
        Key { fields: columns.iter().map(|index| self.fields[*index].clone()).collect(), columns }
    }
}

/// Takes the newest schema that has the field: its type is at least as wide as that in any file.
fn key_field(scan: &ScanDescription, id: i32) -> Result<Field> {
    let mut schemas = [&scan.schema].into_iter().chain(scan.other_schemas.iter().rev()).chain(&scan.projection);
    let Some((leaf, parents)) =
        schemas.find_map(|schema| schema.path_to(id)).and_then(|mut path| Some((path.pop()?, path)))
    else {
        return Err(Error::invalid_argument(format!("equality field {id} is in none of the scan's schemas")));
    };
    let is_primitive = !leaf.field_type.is_nested() && leaf.field_type != Type::Variant;
    if !is_primitive || parents.iter().any(|parent| !matches!(parent.field_type, Type::Struct(_))) {
        let name = &leaf.name;
        return Err(Error::unsupported(format!("the equality key {name} is not a primitive outside lists and maps")));
    }
    // Data files that were written before the field was added, or after it was dropped, do not have it.
    let leaf = Field { required: false, ..leaf.clone() };
    Ok(parents.into_iter().rev().fold(leaf, |child, parent| Field {
        initial_default: parent.initial_default.clone(),
        ..Field::optional(parent.id, &parent.name, Type::Struct(vec![child]))
    }))
}

impl Key {
    fn leaves(&self) -> impl Iterator<Item = &Field> {
        self.fields
            .iter()
            .filter_map(|field| std::iter::successors(Some(field), |field| field.field_type.children().first()).last())
    }

    /// Tells apart the ways in which one delete file can be parsed.
    pub fn signature(&self) -> String {
        self.leaves().map(|leaf| format!("{}:{};", leaf.id, leaf.field_type)).collect()
    }
}

/// Unwraps a key from its structs. It is null if any of them is.
fn key_column(mut array: &ArrayRef) -> Result<KeyColumn> {
    let mut nulls = array.logical_nulls();
    while let Some(parent) = array.as_struct_opt() {
        array = parent.column(0);
        nulls = NullBuffer::union(nulls.as_ref(), array.logical_nulls().as_ref());
    }
    KeyColumn::new(array, nulls)
}

pub(super) fn load(
    host: &Host,
    path: &str,
    format: FileFormat,
    size: Option<u64>,
    key: &Key,
    mapping: Option<&NameMapping>,
) -> Result<KeySet> {
    let file = format::open(host, path, format, size)?;
    let named = |error: Error| error.within(path);
    let ([mut projection], leaves) =
        Resolver::resolve(file.fields(), mapping, Absent::Refused, [&key.fields]).map_err(named)?;
    let mut decoder = file.decode(Request::whole_file(leaves, BATCH_SIZE))?;
    let mut set = KeySet::new(&host.budget)?;
    while let Some(batch) = decoder.next_batch()? {
        host.cancellation.check()?;
        let arrays = projection.apply(&batch.columns, batch.row_count()).map_err(named)?;
        let columns = arrays.iter().map(key_column).collect::<Result<Vec<_>>>()?;
        set.insert(&Keys::new(&columns), decoder.row_count()).map_err(named)?;
    }
    Ok(set)
}

/// The delete files of a split that have the same key.
pub(super) struct KeyGroup {
    columns: Vec<usize>,
    sets: Vec<Arc<KeySet>>,
}

impl KeyGroup {
    pub fn add(groups: &mut Vec<Self>, key: Key, set: Arc<KeySet>) {
        match groups.iter_mut().find(|group| group.columns == key.columns) {
            Some(group) => group.sets.push(set),
            None => groups.push(Self { columns: key.columns, sets: vec![set] }),
        }
    }

    /// Streaming writers leave many small delete files. Copying a set that is smaller than the split costs less than
    /// probing it with every row, so time grows with rows plus keys and not with rows times files.
    pub fn merge_small_sets(&mut self, rows: u64, host: &Host) -> Result<()> {
        let is_small = |set: &Arc<KeySet>| (set.len() as u64) < rows / 2;
        if self.sets.iter().filter(|set| is_small(set)).count() > 1 {
            let mut merged = KeySet::new(&host.budget)?;
            for set in self.sets.extract_if(.., |set| is_small(set)) {
                host.cancellation.check()?;
                merged.absorb(&set)?;
            }
            self.sets.push(Arc::new(merged));
        }
        Ok(())
    }

    /// Sets the bit of each row whose key is deleted.
    pub fn mark(&self, keys: &[ArrayRef], deleted: &mut [u64]) -> Result<()> {
        let columns = self.columns.iter().map(|index| key_column(&keys[*index])).collect::<Result<Vec<_>>>()?;
        let keys = Keys::new(&columns);
        self.sets.iter().for_each(|set| set.mark(&keys, deleted));
        Ok(())
    }
}
