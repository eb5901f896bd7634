//! What a manifest entry says about the values in its file.

use crampon_model::{ColumnSummary, Schema, Type, Value};
use serde::Deserialize;

/// One pair of a map that is keyed by field id.
#[derive(Deserialize)]
pub(crate) struct Keyed<T> {
    #[serde(rename = "126", alias = "129", alias = "119", alias = "121", alias = "138", alias = "key")]
    field_id: i32,
    #[serde(rename = "127", alias = "130", alias = "120", alias = "122", alias = "139", alias = "value")]
    value: Option<T>,
}

pub(crate) type ByField<T> = Option<Vec<Keyed<T>>>;

pub(crate) fn look_up<T: Copy>(map: &ByField<T>, field_id: i32) -> Option<T> {
    map.as_ref()?.iter().find(|pair| pair.field_id == field_id)?.value
}

/// A column whose statistics can be used.
pub(crate) struct Column {
    id: i32,
    column_type: Type,
    is_in_struct: bool,
}

impl Column {
    pub fn find(schema: &Schema, id: i32) -> Option<Self> {
        let path = schema.path_to(id)?;
        let column_type = path.last()?.field_type.clone();
        let is_plain = !column_type.is_nested() && !matches!(column_type, Type::Variant | Type::Unknown);
        is_plain.then_some(Self { id, column_type, is_in_struct: path.len() > 1 })
    }

    pub fn is_floating(&self) -> bool {
        is_floating(&self.column_type)
    }

    /// A file from before the column was added has no statistics for it, which says nothing: it may have a default.
    pub fn summarize(&self, file: &crate::manifest::ContentFile<'_>) -> ColumnSummary {
        let count = |map| look_up(map, self.id).and_then(|count: i64| u64::try_from(count).ok());
        let values = count(&file.value_counts).filter(|values| Ok(*values) == file.record_count.try_into());
        // Some counts leave out the rows in which a struct around the column is null.
        let nulls = count(&file.null_counts).filter(|_| values.is_some() || !self.is_in_struct);
        let nans = if self.is_floating() { count(&file.nan_counts) } else { Some(0) };
        ColumnSummary {
            lower: bound(look_up(&file.lower_bounds, self.id), &self.column_type),
            upper: bound(look_up(&file.upper_bounds, self.id), &self.column_type),
            ..ColumnSummary::from_counts(values, nulls, nans)
        }
    }
}

pub(crate) fn is_floating(value_type: &Type) -> bool {
    matches!(value_type, Type::Float | Type::Double)
}

/// A bound that cannot be decoded is no bound.
pub(crate) fn bound(bytes: Option<&[u8]>, value_type: &Type) -> Option<Value> {
    match value_type {
        // Iceberg Java has ordered uuids as signed numbers, and a shape's bounds are corners of a box.
        Type::Uuid | Type::Geometry(_) | Type::Geography(_) => None,
        _ => Value::from_bytes(bytes?, value_type).ok(),
    }
}
