//! The file's schema, and the Arrow types that its leaves are decoded to.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, TimeUnit};
use crampon_host::{Error, Result};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{Encoding, LogicalType, Type as PhysicalType};
use parquet::file::metadata::ParquetMetaData;

use super::{ParquetFile, damaged, guarded};
use crate::arrow_types::{FIELD_ID_KEY, WIDEST_FIXED};
use crate::format::{FileField, FileKind, Leaves};

/// An Arrow schema that the writer embedded is ignored: the table decides the types.
pub(super) fn read(metadata: &ParquetMetaData) -> Result<(Fields, Vec<FileField>)> {
    let descriptor = metadata.file_metadata().schema_descr();
    let arrow_fields = guarded(|| parquet_to_arrow_schema(descriptor, None))?.fields;
    if metadata.row_groups().iter().any(|group| group.num_columns() != descriptor.num_columns()) {
        return Err(damaged("a row group's columns are not those of the schema"));
    }
    let mut next_leaf = 0;
    let fields = arrow_fields.iter().map(|field| describe(field, metadata, &mut next_leaf)).collect();
    Ok((arrow_fields, fields))
}

fn describe(field: &FieldRef, metadata: &ParquetMetaData, next_leaf: &mut usize) -> FileField {
    let first_leaf = *next_leaf;
    let (kind, children) = match field.data_type() {
        DataType::Struct(members) => (FileKind::Struct, &members[..]),
        DataType::List(element) => (FileKind::List, std::slice::from_ref(element)),
        DataType::Map(entries, _) => match entries.data_type() {
            DataType::Struct(key_and_value) => (FileKind::Map, &key_and_value[..]),
            _ => (FileKind::List, std::slice::from_ref(entries)),
        },
        data_type => {
            *next_leaf += 1;
            // Microseconds hold the years that writers put into INT96; nanoseconds end in 2262.
            let is_int96 =
                metadata.file_metadata().schema_descr().column(first_leaf).physical_type() == PhysicalType::INT96;
            let data_type = if is_int96 { DataType::Timestamp(TimeUnit::Microsecond, None) } else { data_type.clone() };
            (FileKind::Leaf(data_type), &[][..])
        }
    };
    let children = children.iter().map(|child| describe(child, metadata, next_leaf)).collect();
    let chunks = metadata.row_groups().iter().flat_map(|group| &group.columns()[first_leaf..*next_leaf]);
    FileField {
        name: field.name().clone(),
        // Some writers spell "no id" as -1.
        id: field.metadata().get(FIELD_ID_KEY).and_then(|id| id.parse().ok()).filter(|id| *id >= 0),
        is_uuid: matches!(kind, FileKind::Leaf(_))
            && metadata.file_metadata().schema_descr().column(first_leaf).logical_type_ref()
                == Some(&LogicalType::Uuid),
        kind,
        children,
        leaves: first_leaf..*next_leaf,
        stored_bytes: chunks.fold(0, |total, chunk| total.saturating_add(chunk.compressed_size() as u64)),
    }
}

/// Tells the `parquet` crate which leaves to decode, and to what.
pub(super) fn levels(file: &ParquetFile, leaves: &Leaves) -> Result<FieldLevels> {
    let descriptor = file.metadata.file_metadata().schema_descr();
    let mut columns = leaves.keys().map(|leaf| descriptor.column(*leaf));
    if let Some(column) = columns.find(|column| {
        column.physical_type() == PhysicalType::FIXED_LEN_BYTE_ARRAY && column.type_length() as u32 > WIDEST_FIXED
    }) {
        return Err(Error::unsupported(format!("column {} is {} bytes wide", column.path(), column.type_length())));
    }
    let mut all_leaves = 0..;
    let mut choose = |stored: &DataType| {
        let leaf = all_leaves.next().unwrap_or_default();
        match (leaves.get(&leaf), descriptor.column(leaf).physical_type()) {
            (Some(wanted @ DataType::Timestamp(..)), PhysicalType::INT96) => wanted.clone(),
            (Some(DataType::Dictionary(key, _)), PhysicalType::BYTE_ARRAY) => {
                DataType::Dictionary(key.clone(), Box::new(stored.clone()))
            }
            // Removing deleted rows from the keys and expanding the rest is quicker than decoding every string.
            (Some(DataType::Utf8), _) if *stored == DataType::Utf8 && is_dictionary_column(&file.metadata, leaf) => {
                DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8))
            }
            _ => stored.clone(),
        }
    };
    let hints: Fields = file.arrow_fields.iter().map(|field| retype(field, &mut choose)).collect();
    let mask = ProjectionMask::leaves(descriptor, leaves.keys().copied());
    // Hints are passed only if they say something: the crate cannot match them to a schema with an empty group.
    guarded(|| parquet_to_arrow_field_levels(descriptor, mask, (hints != file.arrow_fields).then_some(&hints)))
}

/// Whether a leaf is a top-level column with no page that falls back from the dictionary.
fn is_dictionary_column(metadata: &ParquetMetaData, leaf: usize) -> bool {
    let column = metadata.file_metadata().schema_descr().column(leaf);
    let mut encodings = metadata.row_groups().iter().map(|group| group.column(leaf).page_encoding_stats_mask());
    column.path().parts().len() == 1
        && column.max_rep_level() == 0
        && encodings.all(|used| {
            used.is_some_and(|used| used.is_only(Encoding::RLE_DICTIONARY) || used.is_only(Encoding::PLAIN_DICTIONARY))
        })
}

fn retype(field: &FieldRef, choose: &mut impl FnMut(&DataType) -> DataType) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(members) => DataType::Struct(members.iter().map(|member| retype(member, choose)).collect()),
        DataType::List(element) => DataType::List(retype(element, choose)),
        DataType::Map(entries, sorted) => DataType::Map(retype(entries, choose), *sorted),
        leaf => choose(leaf),
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}
