//! A file as a manifest lists it.

use std::collections::BTreeMap;

use crampon_host::Result;
use serde_json::{Value as Json, json};

use crate::{Type, Value};

/// What a file holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileContent {
    /// Rows.
    #[default]
    Data,
    /// Positions of deleted rows, in a delete file or a deletion vector.
    PositionDeletes,
    /// Keys of deleted rows.
    EqualityDeletes,
}

/// Statistics by field id. Bounds are in Iceberg's binary encoding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "they have Iceberg's names")]
pub struct ColumnMetrics {
    pub column_sizes: BTreeMap<i32, i64>,
    pub value_counts: BTreeMap<i32, i64>,
    pub null_value_counts: BTreeMap<i32, i64>,
    pub nan_value_counts: BTreeMap<i32, i64>,
    pub lower_bounds: BTreeMap<i32, Vec<u8>>,
    pub upper_bounds: BTreeMap<i32, Vec<u8>>,
}

/// A data file, a delete file or a deletion vector, with all that a commit needs to know.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WrittenFile {
    /// What it holds.
    pub content: FileContent,
    /// Its path.
    pub path: String,
    /// `PARQUET`, or `PUFFIN` for a deletion vector.
    pub format: String,
    /// The spec that `partition` follows.
    pub spec_id: i32,
    /// A value and its type for each field of that spec.
    pub partition: Vec<(Option<Value>, Type)>,
    /// Its rows, positions or keys.
    pub record_count: i64,
    /// The size of the whole file.
    pub file_size: i64,
    /// Its columns' statistics.
    pub metrics: ColumnMetrics,
    /// Where its row groups start.
    pub split_offsets: Vec<i64>,
    /// The key of equality deletes.
    pub equality_ids: Vec<i32>,
    /// The one data file that these positions are in.
    pub referenced_data_file: Option<String>,
    /// The offset and the length of a deletion vector in its file.
    pub vector: Option<(i64, i64)>,
}

impl WrittenFile {
    /// Writes the `ContentFile` of Iceberg's REST protocol, which Iceberg Java's `ContentFileParser` reads.
    pub fn to_json(&self) -> Result<String> {
        let partition = self.partition.iter().map(|(value, value_type)| match value {
            Some(value) => value.to_json(value_type),
            None => Ok(Json::Null),
        });
        let mut json = json!({
            "content": match self.content {
                FileContent::Data => "data",
                FileContent::PositionDeletes => "position-deletes",
                FileContent::EqualityDeletes => "equality-deletes",
            },
            "file-path": self.path,
            "file-format": self.format.to_ascii_lowercase(),
            "spec-id": self.spec_id,
            "partition": partition.collect::<Result<Vec<_>>>()?,
            "record-count": self.record_count,
            "file-size-in-bytes": self.file_size,
        });
        let counts = |counts: &BTreeMap<i32, i64>| by_field(counts, |count| json!(count));
        let bounds = |bounds: &BTreeMap<i32, Vec<u8>>| by_field(bounds, |bound| json!(hex::encode_upper(bound)));
        let optional = [
            ("column-sizes", counts(&self.metrics.column_sizes)),
            ("value-counts", counts(&self.metrics.value_counts)),
            ("null-value-counts", counts(&self.metrics.null_value_counts)),
            ("nan-value-counts", counts(&self.metrics.nan_value_counts)),
            ("lower-bounds", bounds(&self.metrics.lower_bounds)),
            ("upper-bounds", bounds(&self.metrics.upper_bounds)),
            ("split-offsets", (!self.split_offsets.is_empty()).then(|| json!(self.split_offsets))),
            ("equality-ids", (!self.equality_ids.is_empty()).then(|| json!(self.equality_ids))),
            ("referenced-data-file", self.referenced_data_file.as_deref().map(Json::from)),
            ("content-offset", self.vector.map(|(offset, _)| offset.into())),
            ("content-size-in-bytes", self.vector.map(|(_, length)| length.into())),
        ];
        for (name, value) in optional.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            json[name] = value;
        }
        Ok(json.to_string())
    }
}

fn by_field<T>(map: &BTreeMap<i32, T>, write: impl Fn(&T) -> Json) -> Option<Json> {
    let (keys, values): (Vec<_>, Vec<_>) = map.iter().map(|(id, value)| (*id, write(value))).unzip();
    (!keys.is_empty()).then(|| json!({"keys": keys, "values": values}))
}
