//! Matches delete files to data files, by the rules under "Scan Planning" in the Iceberg spec.

mod ranges;

use std::collections::{BTreeSet, HashMap};

use crampon_host::{Error, Result};
use crampon_model::{DeleteFile, Relocation, relocate};

use self::ranges::{RangeTree, Reach};
use crate::files::Files;
use crate::manifest::{self, Content, ContentFile, Entry};
use crate::manifest_list::ManifestFile;
use crate::partition::{Partition, Partitioning};

/// A snapshot's delete files, arranged so that a look-up visits few of those that do not apply.
#[derive(Default)]
pub(crate) struct DeleteIndex {
    files: Vec<DeleteFile>,
    partitions: HashMap<Partition, PartitionDeletes>,
    global_equality: Vec<Dated>,
}

#[derive(Default)]
struct PartitionDeletes {
    equality: Vec<Dated>,
    /// Vectors and position delete files that concern one data file, by its relocated path.
    by_path: HashMap<String, Vec<Dated>>,
    by_range: RangeTree,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Dated {
    sequence_number: i64,
    /// The place in [`DeleteIndex::files`].
    file: usize,
}

impl DeleteIndex {
    pub fn read(files: &Files, manifests: &[ManifestFile], partitioning: &Partitioning) -> Result<Self> {
        let mut index = Self::default();
        for manifest in manifests {
            manifest::read(files, manifest, partitioning, |entry| index.add(entry, partitioning, &files.relocations))?;
        }
        index.global_equality.sort_unstable();
        for deletes in index.partitions.values_mut() {
            deletes.equality.sort_unstable();
            deletes.by_range.seal();
        }
        Ok(index)
    }

    fn add(&mut self, entry: Entry<'_>, partitioning: &Partitioning, relocations: &[Relocation]) -> Result<()> {
        let Entry { file, partition, sequence_number } = entry;
        let dated = Dated { sequence_number, file: self.files.len() };
        self.files.push(describe(&file)?);
        let is_equality = file.content()? == Content::EqualityDeletes;
        if is_equality && partitioning.spec(partition.spec_id)?.is_unpartitioned() {
            self.global_equality.push(dated);
            return Ok(());
        }
        let deletes = self.partitions.entry(partition).or_default();
        let bounds = file.path_bounds();
        let only_path = bounds.and_then(|(lower, upper)| (lower == upper).then_some(lower));
        if is_equality {
            deletes.equality.push(dated);
        } else if let Some(path) = file.referenced_data_file.or(only_path) {
            deletes.by_path.entry(relocate(relocations, path).into_owned()).or_default().push(dated);
        } else {
            // No UTF-8 text reaches 0xff.
            let (lower, upper) =
                bounds.and_then(|bounds| relocate_range(relocations, bounds)).unwrap_or((vec![], vec![0xff]));
            deletes.by_range.push(Reach { lower, upper, sequence_number, file: dated.file });
        }
        Ok(())
    }

    /// Every field that is part of some equality key.
    pub fn equality_ids(&self) -> BTreeSet<i32> {
        let ids = self.files.iter().flat_map(|file| match file {
            DeleteFile::Equality { equality_ids, .. } => equality_ids.as_slice(),
            _ => &[],
        });
        ids.copied().collect()
    }

    /// The deletes that apply to a data file, whose `path` has been relocated.
    pub fn find(&self, path: &str, partition: &Partition, sequence_number: i64) -> Result<Vec<DeleteFile>> {
        let mut found = Vec::new();
        if let Some(deletes) = self.partitions.get(partition) {
            let own = deletes.by_path.get(path).into_iter().flatten();
            found.extend(own.filter(|dated| dated.sequence_number >= sequence_number).map(|dated| dated.file));
            let is_vector = |file: &usize| matches!(self.files[*file], DeleteFile::DeletionVector { .. });
            match found.iter().copied().filter(is_vector).count() {
                0 => _ = deletes.by_range.find(path.as_bytes(), sequence_number, &mut found),
                // A vector holds all the positions that were deleted before it.
                1 => found.retain(is_vector),
                count => {
                    return Err(Error::corrupt(format!("{path}: the snapshot has {count} deletion vectors for it")));
                }
            }
            found.extend(newer(&deletes.equality, sequence_number));
        }
        found.extend(newer(&self.global_equality, sequence_number));
        Ok(found.into_iter().map(|file| self.files[file].clone()).collect())
    }
}

fn newer(sorted: &[Dated], sequence_number: i64) -> impl Iterator<Item = usize> {
    sorted[sorted.partition_point(|dated| dated.sequence_number <= sequence_number)..].iter().map(|dated| dated.file)
}

fn describe(file: &ContentFile<'_>) -> Result<DeleteFile> {
    let (path, file_size) = (file.path.to_owned(), file.size());
    match file.content()? {
        Content::DeletionVector => match (file.referenced_data_file, file.content_offset, file.content_size) {
            (Some(_), Some(offset), Some(length)) => Ok(DeleteFile::DeletionVector { path, file_size, offset, length }),
            _ => Err(Error::corrupt("a deletion vector needs a referenced data file, an offset and a size")),
        },
        Content::EqualityDeletes => {
            let equality_ids = file.equality_ids.clone().filter(|ids| !ids.is_empty());
            let equality_ids =
                equality_ids.ok_or_else(|| Error::corrupt("an equality delete file needs equality ids"))?;
            Ok(DeleteFile::Equality { path, format: file.format()?, file_size, equality_ids })
        }
        Content::PositionDeletes => Ok(DeleteFile::Position { path, format: file.format()?, file_size }),
        Content::Data => Err(Error::internal("a data file was taken for a delete file")),
    }
}

/// Relocates bounds, if they still hold afterwards: that is, if every path between them is moved the same way.
fn relocate_range(relocations: &[Relocation], (lower, upper): (&str, &str)) -> Option<(Vec<u8>, Vec<u8>)> {
    let shared =
        &lower.as_bytes()[..lower.bytes().zip(upper.bytes()).take_while(|(left, right)| left == right).count()];
    let divided = relocations.iter().any(|relocation| relocation.from.as_bytes().starts_with(shared));
    let moved = |bound| relocate(relocations, bound).into_owned().into_bytes();
    (lower < upper && !divided).then(|| (moved(lower), moved(upper)))
}
