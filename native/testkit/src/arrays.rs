//! Rows to Arrow and back, one value at a time. This shares no code with the reader, so it can check it.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Decimal128Array, FixedSizeBinaryArray, Float32Array, Float64Array,
    Int32Array, Int64Array, ListArray, MapArray, NullArray, RecordBatch, StringArray, StructArray, make_array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, FieldRef, SchemaRef, TimeUnit};
use crampon_model::{Field, Type, Value};

use crate::Row;

/// The Arrow schema for Iceberg fields. A field with a negative id is written without one.
pub fn schema(fields: &[Field]) -> SchemaRef {
    Arc::new(arrow_schema::Schema::new(
        fields.iter().map(|field| arrow_field(field, &column(field, &[]))).collect::<Vec<_>>(),
    ))
}

/// Builds a batch.
pub fn batch(fields: &[Field], rows: &[Row]) -> RecordBatch {
    let columns = fields
        .iter()
        .enumerate()
        .map(|(index, field)| column(field, &rows.iter().map(|row| row[index].as_ref()).collect::<Vec<_>>()));
    RecordBatch::try_new(schema(fields), columns.collect()).unwrap()
}

/// Reads a batch back.
pub fn rows(fields: &[Field], batch: &RecordBatch) -> Vec<Row> {
    let row = |row| fields.iter().zip(batch.columns()).map(|(field, column)| value(field, column, row)).collect();
    (0..batch.num_rows()).map(row).collect()
}

fn arrow_field(field: &Field, array: &ArrayRef) -> FieldRef {
    let id = (field.id >= 0).then(|| ("PARQUET:field_id".to_owned(), field.id.to_string()));
    let plain = arrow_schema::Field::new(&field.name, array.data_type().clone(), !field.required);
    Arc::new(plain.with_metadata(id.into_iter().collect::<HashMap<_, _>>()))
}

fn retag(array: &dyn Array, data_type: DataType) -> ArrayRef {
    make_array(array.to_data().into_builder().data_type(data_type).build().unwrap())
}

fn column(field: &Field, values: &[Option<&Value>]) -> ArrayRef {
    macro_rules! each {
        ($variant:ident) => {
            values.iter().map(|value| {
                value.map(|value| match value {
                    Value::$variant(inner) => inner.clone(),
                    other => panic!("{other:?} is not of type {}", field.field_type),
                })
            })
        };
    }
    let longs = |data_type| retag(&each!(Long).collect::<Int64Array>(), data_type);
    let fixed = |width| Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(each!(Binary), width).unwrap());
    let nulls = Some(values.iter().map(Option::is_some).collect::<NullBuffer>());
    match &field.field_type {
        Type::Unknown => Arc::new(NullArray::new(values.len())),
        Type::Boolean => Arc::new(each!(Boolean).collect::<BooleanArray>()),
        Type::Int => Arc::new(each!(Int).collect::<Int32Array>()),
        Type::Date => retag(&each!(Int).collect::<Int32Array>(), DataType::Date32),
        Type::Long => longs(DataType::Int64),
        Type::Time => longs(DataType::Time64(TimeUnit::Microsecond)),
        Type::Timestamp => longs(DataType::Timestamp(TimeUnit::Microsecond, None)),
        Type::TimestampTz => longs(DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))),
        Type::TimestampNs => longs(DataType::Timestamp(TimeUnit::Nanosecond, None)),
        Type::TimestampTzNs => longs(DataType::Timestamp(TimeUnit::Nanosecond, Some("UTC".into()))),
        Type::Float => Arc::new(each!(Float).collect::<Float32Array>()),
        Type::Double => Arc::new(each!(Double).collect::<Float64Array>()),
        Type::Decimal { precision, scale } => {
            retag(&each!(Decimal).collect::<Decimal128Array>(), DataType::Decimal128(*precision, *scale as i8))
        }
        Type::String => Arc::new(each!(String).collect::<StringArray>()),
        Type::Uuid => fixed(16),
        Type::Fixed(width) => fixed(*width as i32),
        Type::Binary | Type::Geometry(_) | Type::Geography(_) => Arc::new(each!(Binary).collect::<BinaryArray>()),
        Type::Variant => panic!("variants cannot be generated"),
        Type::Struct(members) => {
            let structs: Vec<_> = each!(Struct).collect();
            let member = |(index, member)| {
                column(
                    member,
                    &structs.iter().map(|value| value.as_ref()?.get::<usize>(index)?.1.as_ref()).collect::<Vec<_>>(),
                )
            };
            Arc::new(structure(members, members.iter().enumerate().map(member).collect(), nulls))
        }
        Type::List(element) => {
            let lists: Vec<_> = each!(List).map(Option::unwrap_or_default).collect();
            let items = column(element, &lists.iter().flatten().map(Option::as_ref).collect::<Vec<_>>());
            let offsets = OffsetBuffer::from_lengths(lists.iter().map(Vec::len));
            Arc::new(ListArray::new(arrow_field(element, &items), offsets, items, nulls))
        }
        Type::Map(entry) => {
            let maps: Vec<_> = each!(Map).map(Option::unwrap_or_default).collect();
            let (keys, values): (Vec<_>, Vec<_>) =
                maps.iter().flatten().map(|(key, value)| (Some(key), value.as_ref())).unzip();
            let entries = structure(entry.as_slice(), vec![column(&entry[0], &keys), column(&entry[1], &values)], None);
            let entries_field = Arc::new(arrow_schema::Field::new("entries", entries.data_type().clone(), false));
            Arc::new(MapArray::new(
                entries_field,
                OffsetBuffer::from_lengths(maps.iter().map(Vec::len)),
                entries,
                nulls,
                false,
            ))
        }
    }
}

fn structure(fields: &[Field], columns: Vec<ArrayRef>, nulls: Option<NullBuffer>) -> StructArray {
    StructArray::new(
        fields.iter().zip(&columns).map(|(field, column)| arrow_field(field, column)).collect(),
        columns,
        nulls,
    )
}

fn value(field: &Field, array: &ArrayRef, row: usize) -> Option<Value> {
    if array.data_type() == &DataType::Null || array.is_null(row) {
        return None;
    }
    let all = |field, array: &ArrayRef| (0..array.len()).map(|row| value(field, array, row)).collect::<Vec<_>>();
    let inner = field.field_type.children();
    Some(match array.data_type() {
        DataType::Boolean => Value::Boolean(array.as_boolean().value(row)),
        DataType::Int32 | DataType::Date32 => {
            Value::Int(retag(array, DataType::Int32).as_primitive::<Int32Type>().value(row))
        }
        DataType::Int64 | DataType::Time64(_) | DataType::Timestamp(..) => {
            Value::Long(retag(array, DataType::Int64).as_primitive::<Int64Type>().value(row))
        }
        DataType::Float32 => Value::Float(array.as_primitive::<Float32Type>().value(row)),
        DataType::Float64 => Value::Double(array.as_primitive::<Float64Type>().value(row)),
        DataType::Decimal128(..) => Value::Decimal(array.as_primitive::<Decimal128Type>().value(row)),
        DataType::Utf8 => Value::String(array.as_string::<i32>().value(row).to_owned()),
        DataType::Binary => Value::Binary(array.as_binary::<i32>().value(row).to_owned()),
        DataType::FixedSizeBinary(_) => Value::Binary(array.as_fixed_size_binary().value(row).to_owned()),
        DataType::Struct(_) => {
            let members = inner.iter().zip(array.as_struct().columns());
            Value::Struct(members.map(|(member, column)| (member.id, value(member, column, row))).collect())
        }
        DataType::List(_) => Value::List(all(&inner[0], &array.as_list::<i32>().value(row))),
        DataType::Map(..) => {
            let entries = array.as_map().value(row);
            let keys = all(&inner[0], entries.column(0)).into_iter().map(Option::unwrap);
            Value::Map(keys.zip(all(&inner[1], entries.column(1))).collect())
        }
        other => panic!("no Iceberg type is returned as {other}"),
    })
}
