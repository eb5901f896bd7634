//! The bytes of data files and delete files.

use std::sync::Arc;

use arrow_array::{Int64Array, RecordBatch, StringArray};
use crampon_model::{Field, Type};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use roaring::RoaringTreemap;

use crate::arrays;

/// Writer settings with zstd, as Iceberg has by default, and row groups of at most `rows`.
pub fn row_groups_of(rows: usize) -> WriterPropertiesBuilder {
    WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_max_row_group_row_count(Some(rows))
}

/// A Parquet file of one or more batches.
pub fn parquet(batches: impl IntoIterator<Item = RecordBatch>, properties: WriterPropertiesBuilder) -> Vec<u8> {
    let mut batches = batches.into_iter().peekable();
    let schema = batches.peek().expect("a file needs a batch for its schema").schema();
    let mut writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties.build())).unwrap();
    batches.for_each(|batch| writer.write(&batch).unwrap());
    writer.into_inner().unwrap()
}

/// The rows of a position delete file.
pub fn position_deletes(deletes: &[(&str, i64)]) -> RecordBatch {
    let fields =
        [Field::required(2_147_483_546, "file_path", Type::String), Field::required(2_147_483_545, "pos", Type::Long)];
    let paths = StringArray::from_iter_values(deletes.iter().map(|(path, _)| path));
    let positions = Int64Array::from_iter_values(deletes.iter().map(|(_, position)| *position));
    RecordBatch::try_new(arrays::schema(&fields), vec![Arc::new(paths), Arc::new(positions)]).unwrap()
}

/// A `deletion-vector-v1` blob.
pub fn deletion_vector(positions: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bitmap: RoaringTreemap = positions.into_iter().collect();
    bitmap.optimize();
    let mut body = 1_681_511_377u32.to_le_bytes().to_vec();
    bitmap.serialize_into(&mut body).unwrap();
    [&(body.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat()
}
