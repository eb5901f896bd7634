//! Columns that tell where a row came from. A projection asks for them by the ids that Iceberg reserves.

use std::collections::BTreeMap;

use crampon_host::{Error, Result};

use crate::{Field, ScanDescription, Schema, Transform, Type};

/// A column that every table has without storing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataColumn {
    /// `_file`: the data file's path, as the manifest spells it.
    File,
    /// `_pos`: the row's position in that file.
    Position,
    /// `_deleted`: whether a delete applies. A scan with this column returns deleted rows too.
    Deleted,
    /// `_spec_id`: the file's partition spec.
    SpecId,
    /// `_partition`: the file's partition values, in a struct whose members have partition field ids.
    Partition,
    /// `_row_id`: the row's identity in a table of format version 3.
    RowId,
    /// `_last_updated_sequence_number`: the commit that last changed the row, in such a table.
    LastUpdatedSequenceNumber,
}

const COLUMNS: [(MetadataColumn, i32, &str); 7] = [
    (MetadataColumn::File, i32::MAX - 1, "_file"),
    (MetadataColumn::Position, i32::MAX - 2, "_pos"),
    (MetadataColumn::Deleted, i32::MAX - 3, "_deleted"),
    (MetadataColumn::SpecId, i32::MAX - 4, "_spec_id"),
    (MetadataColumn::Partition, i32::MAX - 5, "_partition"),
    (MetadataColumn::RowId, i32::MAX - 107, "_row_id"),
    (MetadataColumn::LastUpdatedSequenceNumber, i32::MAX - 108, "_last_updated_sequence_number"),
];

impl MetadataColumn {
    /// The column that a field id is reserved for.
    pub fn with_id(id: i32) -> Option<Self> {
        COLUMNS.iter().find(|(_, reserved, _)| *reserved == id).map(|(column, ..)| *column)
    }

    /// The column that has this name, in any letter case.
    pub fn with_name(name: &str) -> Option<Self> {
        COLUMNS.iter().find(|(.., reserved)| reserved.eq_ignore_ascii_case(name)).map(|(column, ..)| *column)
    }

    /// The column's field. That of `_partition` has no members, since they depend on the table.
    pub fn field(self) -> Field {
        let (_, id, name) = COLUMNS[self as usize];
        match self {
            Self::File => Field::required(id, name, Type::String),
            Self::Position => Field::required(id, name, Type::Long),
            Self::Deleted => Field::required(id, name, Type::Boolean),
            Self::SpecId => Field::required(id, name, Type::Int),
            Self::Partition => Field::optional(id, name, Type::Struct(Vec::new())),
            Self::RowId | Self::LastUpdatedSequenceNumber => Field::optional(id, name, Type::Long),
        }
    }
}

impl ScanDescription {
    /// The projection for column paths, which may name metadata columns too. A table's own column hides a metadata
    /// column of the same name.
    pub fn select(&self, paths: &[impl AsRef<str>]) -> Result<Schema> {
        let paths: Vec<_> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        let mut all = self.schema.clone();
        for (column, id, name) in COLUMNS {
            if self.schema.fields.iter().all(|field| field.name != name && field.id != id) {
                all.fields.push(column.field());
            }
        }
        let is_partition = |field: &&mut Field| MetadataColumn::with_id(field.id) == Some(MetadataColumn::Partition);
        let Some(partition) = all.fields[self.schema.fields.len()..].iter_mut().find(is_partition) else {
            return all.select_paths(&paths);
        };
        // A wide table has columns with the ids of partition fields, so those are negated while ids do the choosing.
        if paths.iter().any(|path| path.trim_start_matches('"').starts_with(&partition.name)) {
            partition.field_type = Type::Struct(negated(&self.partition_members()?));
        }
        let mut selected = all.select_paths(&paths)?;
        if let Some(partition) = selected.fields.iter_mut().find(is_partition) {
            partition.field_type = Type::Struct(negated(partition.field_type.children()));
        }
        Ok(selected)
    }

    /// The fields of all specs whose source column still exists, in order of id and under their newest names.
    fn partition_members(&self) -> Result<Vec<Field>> {
        let mut specs: Vec<_> = self.partition_specs.iter().collect();
        specs.sort_by_key(|spec| spec.spec_id);
        let mut members = BTreeMap::<i32, Field>::new();
        for field in specs.into_iter().flat_map(|spec| &spec.fields) {
            let Some(source) = self.schema.field(field.source_id) else { continue };
            let field_type = match members.remove(&field.field_id) {
                // Format version 1 drops a field by making it void, and older files still have values for it.
                Some(older) if field.transform == Transform::Void => older.field_type,
                _ => field.transform.result_type(&source.field_type).ok_or_else(|| {
                    Error::unsupported(format!(
                        "_partition has no type: the transform {} is not known",
                        field.transform
                    ))
                })?,
            };
            members.insert(field.field_id, Field::optional(field.field_id, &field.name, field_type));
        }
        Ok(members.into_values().collect())
    }
}

fn negated(fields: &[Field]) -> Vec<Field> {
    fields.iter().map(|field| Field { id: field.id.wrapping_neg(), ..field.clone() }).collect()
}
