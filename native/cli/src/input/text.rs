//! What CSV and JSON Lines share: decoding, single values, and gathering rows into batches.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use crampon_host::{Error, Result};
use crampon_model::{Field, Type, Value};
use crampon_scan::shared::{array_of, fields};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Write;

const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: usize = 16 << 20;

/// Drops a byte order mark, and turns UTF-16 that has one into UTF-8. Other bytes pass as they are.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn open(path: &Path) -> Result<impl Read + use<>> {
    File::open(path).map(decoded).map_err(|cause| Error::io(path.display(), &cause))
}

pub fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| Error::invalid_argument("the text is not UTF-8; save the file as UTF-8"))
}

pub fn scalar(text: &str, value_type: &Type) -> Result<Value> {
    if *value_type == Type::String {
        return Ok(Value::String(text.to_owned()));
    }
    let text = text.trim();
    crampon_sql::parse_value(text, value_type).ok_or_else(|| {
        let example = match value_type {
            Type::Boolean => "true or false",
            Type::Int | Type::Long => "a whole number within the type's range, with no separators",
            Type::Float | Type::Double => "such as -1234.5 or 1.5e10, with no separators",
            Type::Decimal { .. } => "such as -1234.5, with no separators and no more digits than the type has",
            Type::Date => "such as 2024-02-29",
            Type::Time => "such as 23:59:59.5",
            Type::Timestamp | Type::TimestampNs => "such as 2024-02-29 23:59:59.5, with no offset",
            Type::TimestampTz | Type::TimestampTzNs => "such as 2024-02-29 23:59:59.5+01:00",
            Type::Uuid | Type::Fixed(_) | Type::Binary | Type::Geometry(_) | Type::Geography(_) => "hexadecimal digits",
            _ => "Parquet or Arrow instead of text",
        };
        let shown: String = text.chars().take(60).collect();
        Error::invalid_argument(format!("{shown:?} is not a value of type {value_type}; expected {example}"))
    })
}

pub fn check_required(field: &Field, value: Option<Value>) -> Result<Option<Value>> {
    if field.required && value.is_none() { Err(Error::invalid_argument("a value is required")) } else { Ok(value) }
}

/// Rows on their way to the writer.
pub struct Rows<'a> {
    fields: Vec<Field>,
    schema: SchemaRef,
    columns: Vec<Vec<Option<Value>>>,
    bytes: usize,
    write: Write<'a>,
}

impl<'a> Rows<'a> {
    pub fn new(columns: Vec<Field>, write: Write<'a>) -> Result<Self> {
        let schema = Arc::new(arrow_schema::Schema::new(fields(&columns)?));
        Ok(Self { columns: vec![Vec::new(); columns.len()], fields: columns, schema, bytes: 0, write })
    }

    /// `bytes` is the length of the row's text.
    pub fn push(&mut self, row: Vec<Option<Value>>, bytes: usize) -> Result<()> {
        self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        self.bytes += bytes;
        if self.len() < BATCH_ROWS && self.bytes < BATCH_BYTES { Ok(()) } else { self.flush() }
    }

    fn len(&self) -> usize {
        self.columns.first().map_or(0, Vec::len)
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.len() == 0 {
            return Ok(());
        }
        let arrays = self.columns.iter().zip(&self.fields).zip(self.schema.fields()).map(|((values, field), arrow)| {
            let values: Vec<_> = values.iter().map(Option::as_ref).collect();
            array_of(&values, &field.field_type, arrow.data_type(), |member| &member.write_default)
        });
        let batch =
            arrays.collect::<Result<_, _>>().and_then(|arrays| RecordBatch::try_new(self.schema.clone(), arrays));
        self.columns.iter_mut().for_each(Vec::clear);
        self.bytes = 0;
        (self.write)(&batch.map_err(|cause| Error::invalid_argument(cause.to_string()))?)
    }
}
