//! Turns a snapshot into the descriptions of a scan and its splits.

use std::collections::{BTreeMap, VecDeque};

use crampon_host::{Error, ErrorKind, Result};
use crampon_model::{ScanDescription, Schema, SplitDescription, relocate};

use crate::deletes::DeleteIndex;
use crate::files::Files;
use crate::manifest::{self, Entry};
use crate::manifest_list::{self, ManifestFile};
use crate::metadata::{Metadata, Snapshot};
use crate::partition::{Partition, Partitioning};
use crate::table::Table;

/// What to read of a table.
#[derive(Clone, Debug, Default)]
pub struct PlanOptions {
    /// A snapshot, read with the schema that it was written under. If absent, the current snapshot and schema.
    pub snapshot_id: Option<i64>,
    /// Column paths, as [`Schema::find`] takes them. If empty, every column.
    pub select: Vec<String>,
}

/// A scan's description, and an iterator over its splits: one for each data file. An error ends the iteration.
///
/// It holds the snapshot's delete entries and the entries of one data manifest, and does not borrow from its table.
pub struct Plan {
    scan: ScanDescription,
    files: Files,
    partitioning: Partitioning,
    deletes: DeleteIndex,
    manifests: VecDeque<ManifestFile>,
    /// Deletes are attached only on the way out, since thousands may apply to every file.
    pending: VecDeque<(PlannedFile, Partition)>,
}

/// A split, with what the manifests say of its data file.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedFile {
    /// The whole file and its deletes.
    pub split: SplitDescription,
    /// The data sequence number.
    pub sequence_number: i64,
    /// The row id of the file's first row, in a table with row lineage.
    pub first_row_id: Option<i64>,
}

impl Plan {
    pub(crate) fn new(table: &Table, options: &PlanOptions) -> Result<Self> {
        let Table { files, metadata, .. } = table;
        let in_metadata = |error: Error| error.within(table.metadata_file());
        let (snapshot, schema) = choose_snapshot(metadata, options.snapshot_id).map_err(in_metadata)?;
        let projection = (!options.select.is_empty()).then(|| schema.select_paths(&options.select)).transpose()?;
        let manifests =
            snapshot.map_or(Ok(Vec::new()), |snapshot| manifest_list::read(files, table.metadata_file(), snapshot))?;
        let (delete_manifests, manifests): (Vec<_>, _) = manifests.into_iter().partition(ManifestFile::holds_deletes);
        let partitioning = Partitioning::new(metadata, schema);
        let deletes = DeleteIndex::read(files, &delete_manifests, &partitioning)?;
        let scan = ScanDescription {
            projection,
            other_schemas: schemas_of_dropped_keys(metadata, schema, &deletes).map_err(in_metadata)?,
            partition_specs: metadata.specs.clone(),
            name_mapping: metadata.name_mapping.clone(),
            relocations: files.relocations.clone(),
            ..ScanDescription::new(schema.clone())
        };
        let (manifests, pending) = (manifests.into(), VecDeque::new());
        Ok(Self { scan, files: files.clone(), partitioning, deletes, manifests, pending })
    }

    /// What all the splits have in common.
    pub fn description(&self) -> &ScanDescription {
        &self.scan
    }

    /// Like [`Iterator::next`], with the numbers that the file has from its manifest.
    pub fn next_file(&mut self) -> Result<Option<PlannedFile>> {
        self.advance().inspect_err(|_| {
            self.manifests.clear();
            self.pending.clear();
        })
    }

    fn advance(&mut self) -> Result<Option<PlannedFile>> {
        loop {
            if let Some((mut file, partition)) = self.pending.pop_front() {
                let path = relocate(&self.files.relocations, &file.split.path);
                file.split.deletes = self.deletes.find(&path, &partition, file.sequence_number)?;
                return Ok(Some(file));
            }
            let Some(manifest) = self.manifests.pop_front() else { return Ok(None) };
            manifest::read(
                &self.files,
                &manifest,
                &self.partitioning,
                |Entry { file, partition, sequence_number }| {
                    let split = SplitDescription {
                        file_size: file.size(),
                        spec_id: Some(partition.spec_id),
                        partition: self.partitioning.spec(partition.spec_id)?.describe(&partition)?,
                        ..SplitDescription::new(file.path, file.format()?)
                    };
                    self.pending.push_back((
                        PlannedFile { split, sequence_number, first_row_id: file.first_row_id },
                        partition,
                    ));
                    Ok(())
                },
            )?;
        }
    }
}

impl Iterator for Plan {
    type Item = Result<SplitDescription>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_file().map(|file| file.map(|file| file.split)).transpose()
    }
}

fn choose_snapshot(metadata: &Metadata, id: Option<i64>) -> Result<(Option<&Snapshot>, &Schema)> {
    let Some(id) = id else {
        let current = metadata.current_snapshot_id.and_then(|id| metadata.snapshot(id));
        return Ok((current, metadata.schema(metadata.current_schema_id)?));
    };
    let missing = || Error::new(ErrorKind::NotFound, format!("the table has no snapshot {id}"));
    let snapshot = metadata.snapshot(id).ok_or_else(missing)?;
    Ok((Some(snapshot), metadata.schema(snapshot.schema_id.unwrap_or(metadata.current_schema_id))?))
}

/// An equality delete still applies after its key column is dropped, so the reader needs that column's type.
fn schemas_of_dropped_keys(metadata: &Metadata, schema: &Schema, deletes: &DeleteIndex) -> Result<Vec<Schema>> {
    let mut schemas = BTreeMap::new();
    for id in deletes.equality_ids().into_iter().filter(|id| schema.field(*id).is_none()) {
        let missing = || Error::corrupt(format!("equality deletes use field {id}, which is in none of the schemas"));
        let (holder, _) = metadata.last_definition(id).ok_or_else(missing)?;
        schemas.insert(holder.schema_id, holder);
    }
    Ok(schemas.into_values().cloned().collect())
}
