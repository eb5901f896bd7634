//! The file's schema, and the Arrow types that its leaves are decoded to.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, TimeUnit};
use crampon_host::{Error, Result};
use crampon_model::Type;
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::{EdgeInterpolationAlgorithm, LogicalType, Type as PhysicalType};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::Type as ParquetType;

use super::{ParquetFile, chunk, damaged, guarded};
use crate::arrow_types::{FIELD_ID_KEY, WIDEST_FIXED};
use crate::format::{FileField, FileKind, Leaves};

/// An Arrow schema that the writer embedded is ignored: the table decides the types.
pub(super) fn read(metadata: &ParquetMetaData) -> Result<(Fields, Vec<FileField>)> {
    let descriptor = metadata.file_metadata().schema_descr();
    let arrow_fields = guarded(|| parquet_to_arrow_schema(descriptor, None))?.fields;
    if metadata.row_groups().iter().any(|group| group.num_columns() != descriptor.num_columns()) {
        return Err(damaged("a row group's columns are not those of the schema"));
    }
    let (mut variants, mut next_leaf) = (HashSet::new(), 0);
    find_variants(descriptor.root_schema(), &mut 0, &mut variants);
    let fields = arrow_fields.iter().map(|field| describe(field, metadata, &variants, &mut next_leaf)).collect();
    Ok((arrow_fields, fields))
}

/// Groups that are marked as variants, each known by the leaves under it, since the Arrow schema drops that mark.
type Variants = HashSet<Range<usize>>;

fn find_variants(node: &ParquetType, next_leaf: &mut usize, variants: &mut Variants) {
    let first_leaf = *next_leaf;
    match node {
        ParquetType::PrimitiveType { .. } => *next_leaf += 1,
        ParquetType::GroupType { basic_info, fields } => {
            fields.iter().for_each(|field| find_variants(field, next_leaf, variants));
            if matches!(basic_info.logical_type_ref(), Some(LogicalType::Variant { .. })) {
                variants.insert(first_leaf..*next_leaf);
            }
        }
    }
}

fn annotation(logical_type: Option<&LogicalType>) -> Option<Type> {
    Some(match logical_type? {
        LogicalType::Uuid => Type::Uuid,
        LogicalType::Geometry(geometry) => Type::Geometry(geometry.crs.clone().unwrap_or_default()),
        LogicalType::Geography(geography) => Type::Geography(match (&geography.crs, geography.algorithm) {
            (crs, None | Some(EdgeInterpolationAlgorithm::SPHERICAL)) => crs.clone().unwrap_or_default(),
            (crs, Some(edges)) => {
                format!("{}, {}", crs.as_deref().unwrap_or("OGC:CRS84"), edges.to_string().to_lowercase())
            }
        }),
        _ => return None,
    })
}

fn describe(field: &FieldRef, metadata: &ParquetMetaData, variants: &Variants, next_leaf: &mut usize) -> FileField {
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
    let children: Vec<_> = children.iter().map(|child| describe(child, metadata, variants, next_leaf)).collect();
    let has_metadata = |child: &FileField| child.name == "metadata" && matches!(child.kind, FileKind::Leaf(_));
    let annotation = match kind {
        FileKind::Leaf(_) => annotation(metadata.file_metadata().schema_descr().column(first_leaf).logical_type_ref()),
        _ => {
            (variants.contains(&(first_leaf..*next_leaf)) && children.iter().any(has_metadata)).then_some(Type::Variant)
        }
    };
    let chunks = metadata.row_groups().iter().flat_map(|group| &group.columns()[first_leaf..*next_leaf]);
    FileField {
        name: field.name().clone(),
        // Some writers spell "no id" as -1.
        id: field.metadata().get(FIELD_ID_KEY).and_then(|id| id.parse().ok()).filter(|id| *id >= 0),
        annotation,
        kind,
        children,
        leaves: first_leaf..*next_leaf,
        stored_bytes: chunks.fold(0, |total, chunk| total.saturating_add(chunk.compressed_size() as u64)),
    }
}

/// Tells the `parquet` crate which leaves to decode, and to what in `group`.
pub(super) fn levels(file: &ParquetFile, leaves: &Leaves, group: Option<&RowGroupMetaData>) -> Result<FieldLevels> {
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
        let column = descriptor.column(leaf);
        let may_be_shredded = || column.path().parts().iter().any(|name| name == "typed_value");
        let is_all_dictionary = || chunk::is_all_dictionary(group?.column(leaf));
        let dictionary = || DataType::Dictionary(Box::new(DataType::Int32), Box::new(stored.clone()));
        match (leaves.get(&leaf), column.physical_type()) {
            (Some(wanted @ DataType::Timestamp(..)), PhysicalType::INT96) => wanted.clone(),
            (Some(DataType::Dictionary(..)), PhysicalType::BYTE_ARRAY)
                if matches!(stored, DataType::Utf8 | DataType::Binary) && is_all_dictionary() != Some(false) =>
            {
                dictionary()
            }
            // Removing deleted rows from the keys and expanding the rest is quicker than decoding every string.
            (Some(DataType::Utf8), _)
                if *stored == DataType::Utf8 && !may_be_shredded() && is_all_dictionary() == Some(true) =>
            {
                dictionary()
            }
            _ => stored.clone(),
        }
    };
    let hints: Fields = file.arrow_fields.iter().map(|field| retype(field, &mut choose)).collect();
    let mask = ProjectionMask::leaves(descriptor, leaves.keys().copied());
    // Hints are passed only if they say something: the crate cannot match them to a schema with an empty group.
    guarded(|| parquet_to_arrow_field_levels(descriptor, mask, (hints != file.arrow_fields).then_some(&hints)))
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
