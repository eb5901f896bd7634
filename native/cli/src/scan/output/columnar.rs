//! The `arrow` and `parquet` formats.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use arrow_array::RecordBatch;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;
use crampon_model::{Schema, Type};
use crampon_scan::Scan;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter};
use parquet::basic::{Compression, LogicalType, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::schema::types::{SchemaDescriptor, Type as ParquetType, TypePtr};

use super::{Sink, Writer, lock};

/// The writer holds one row group in memory.
const ROW_GROUP_BYTES: usize = 128 << 20;

pub struct Arrow(Mutex<StreamWriter<Writer>>);

impl Arrow {
    pub fn new(scan: &Scan, writer: Writer) -> io::Result<Self> {
        Ok(Self(Mutex::new(StreamWriter::try_new(writer, &scan.arrow_schema()).map_err(from_arrow)?)))
    }
}

impl Sink for Arrow {
    fn write(&self, batch: &RecordBatch) -> io::Result<()> {
        lock(&self.0)?.write(batch).map_err(from_arrow)
    }

    fn finish(&self) -> io::Result<()> {
        let mut stream = lock(&self.0)?;
        stream.finish().map_err(from_arrow)?;
        stream.get_mut().flush()
    }
}

pub struct Parquet(Mutex<ArrowWriter<Writer>>);

impl Parquet {
    pub fn new(scan: &Scan, writer: Writer) -> io::Result<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
            .build();
        let open = || {
            let plain = ArrowSchemaConverter::new().convert(&scan.arrow_schema())?;
            let schema = SchemaDescriptor::new(annotate(&plain.root_schema_ptr(), scan.schema())?);
            let options = ArrowWriterOptions::new().with_properties(properties).with_parquet_schema(schema);
            ArrowWriter::try_new_with_options(writer, scan.arrow_schema(), options)
        };
        Ok(Self(Mutex::new(open().map_err(from_parquet)?)))
    }
}

/// Marks the types that only the Iceberg schema tells apart from plain bytes or a plain struct.
fn annotate(node: &TypePtr, schema: &Schema) -> Result<TypePtr, ParquetError> {
    let info = node.get_basic_info();
    let id = info.has_id().then(|| info.id());
    let crs = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let annotation = id.and_then(|id| schema.field(id)).and_then(|field| match &field.field_type {
        Type::Uuid => Some(LogicalType::Uuid),
        Type::Variant => Some(LogicalType::variant(Some(1))),
        Type::Geometry(parameters) => Some(LogicalType::geometry(crs(parameters))),
        Type::Geography(parameters) => {
            let edges = |name: &str| name.trim().to_uppercase().parse().ok();
            Some(match parameters.rsplit_once(',').and_then(|(name, last)| Some((name, edges(last)?))) {
                Some((name, edges)) => LogicalType::geography(crs(name), Some(edges)),
                None => LogicalType::geography(crs(parameters), None),
            })
        }
        _ => None,
    });
    Ok(Arc::new(match (&**node, annotation) {
        (ParquetType::GroupType { basic_info, fields }, None) => ParquetType::GroupType {
            basic_info: basic_info.clone(),
            fields: fields.iter().map(|field| annotate(field, schema)).collect::<Result<_, _>>()?,
        },
        (ParquetType::GroupType { fields, .. }, annotation) => {
            let builder = ParquetType::group_type_builder(info.name()).with_fields(fields.clone());
            builder.with_id(id).with_repetition(info.repetition()).with_logical_type(annotation).build()?
        }
        (ParquetType::PrimitiveType { physical_type, type_length, .. }, annotation @ Some(_)) => {
            let builder = ParquetType::primitive_type_builder(info.name(), *physical_type).with_length(*type_length);
            builder.with_id(id).with_repetition(info.repetition()).with_logical_type(annotation).build()?
        }
        _ => return Ok(node.clone()),
    }))
}

impl Sink for Parquet {
    fn write(&self, batch: &RecordBatch) -> io::Result<()> {
        lock(&self.0)?.write(batch).map_err(from_parquet)
    }

    fn finish(&self) -> io::Result<()> {
        let mut file = lock(&self.0)?;
        file.finish().map_err(from_parquet)?;
        file.inner_mut().flush()
    }
}

/// Unwraps an I/O error, so that a closed pipe is known for what it is.
fn from_arrow(error: ArrowError) -> io::Error {
    match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    }
}

fn from_parquet(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
