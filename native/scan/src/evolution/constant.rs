//! Columns that have one value in every row: defaults, partition values and nulls.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Decimal128Array, FixedSizeBinaryArray, Float32Array, Float64Array,
    Int32Array, Int64Array, ListArray, MapArray, StringArray, StructArray, UInt32Array, make_array, new_empty_array,
    new_null_array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, DataType};
use crampon_host::limits::check_allocation;
use crampon_host::{Error, ErrorKind, Result};
use crampon_model::{Field, Type, Value};

use super::invalid_data;
use crate::arrow_types;

pub(crate) struct Constant {
    /// As long as the longest run asked for so far. Batches are slices of it.
    repeated: ArrayRef,
    row_bytes: usize,
}

impl Constant {
    pub fn new(value: Option<&Value>, field: &Field) -> Result<Self> {
        let data_type = arrow_types::data_type(&field.field_type)?;
        let repeated = one_row(value, &field.field_type, &data_type).map_err(|cause| {
            Error::invalid_argument(format!("the default or partition value does not fit the column: {cause}"))
        })?;
        Ok(Self { row_bytes: repeated.to_data().get_slice_memory_size().map_err(invalid_data)?, repeated })
    }

    pub fn repeat(&mut self, rows: usize) -> Result<ArrayRef> {
        if self.repeated.len() < rows {
            check_size(rows, self.row_bytes)?;
            self.repeated = if self.repeated.logical_null_count() > 0 {
                new_null_array(self.repeated.data_type(), rows)
            } else {
                arrow_select::take::take(&self.repeated, &UInt32Array::from_value(0, rows), None)
                    .map_err(invalid_data)?
            };
        }
        Ok(self.repeated.slice(0, rows))
    }
}

/// For a column that the file does not pay for, whose size nothing else has bounded.
pub(super) fn check_size(rows: usize, row_bytes: usize) -> Result<()> {
    let bytes = (rows as u64).saturating_mul(row_bytes as u64);
    if bytes > i32::MAX as u64 {
        let message = format!("{rows} values of {row_bytes} bytes would exceed 2 GiB; use a smaller batch-size");
        return Err(Error::new(ErrorKind::MemoryLimit, message));
    }
    check_allocation(bytes)
}

fn one_row(value: Option<&Value>, iceberg: &Type, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
    let Some(value) = value else { return Ok(new_null_array(data_type, 1)) };
    let mismatch = || ArrowError::InvalidArgumentError(format!("{value:?} is not of type {iceberg}"));
    let retag = |array: &dyn Array| array.to_data().into_builder().data_type(data_type.clone()).build().map(make_array);
    Ok(match (value, data_type) {
        (Value::Boolean(value), DataType::Boolean) => Arc::new(BooleanArray::from(vec![*value])),
        (Value::Int(value), DataType::Int32 | DataType::Date32) => retag(&Int32Array::from_value(*value, 1))?,
        (Value::Long(value), DataType::Int64 | DataType::Time64(_) | DataType::Timestamp(..)) => {
            retag(&Int64Array::from_value(*value, 1))?
        }
        (Value::Float(value), DataType::Float32) => Arc::new(Float32Array::from_value(*value, 1)),
        (Value::Double(value), DataType::Float64) => Arc::new(Float64Array::from_value(*value, 1)),
        (Value::Decimal(value), DataType::Decimal128(..)) => retag(&Decimal128Array::from_value(*value, 1))?,
        (Value::String(value), DataType::Utf8) => Arc::new(StringArray::from_iter_values([value])),
        (Value::Binary(value), DataType::Binary) => Arc::new(BinaryArray::from_iter_values([value])),
        (Value::Binary(value), DataType::FixedSizeBinary(width)) if value.len() == *width as usize => {
            Arc::new(FixedSizeBinaryArray::try_from_iter([value].into_iter())?)
        }
        (Value::Struct(given), DataType::Struct(fields)) => {
            let members = iceberg.children().iter().zip(fields).map(|(member, field)| {
                let value =
                    given.iter().find(|(id, _)| *id == member.id).map_or(&member.initial_default, |(_, value)| value);
                one_row(value.as_ref(), &member.field_type, field.data_type())
            });
            Arc::new(StructArray::try_new_with_length(fields.clone(), members.collect::<Result<_, _>>()?, None, 1)?)
        }
        (Value::List(items), DataType::List(field)) => {
            let values = rows(items.iter().map(Option::as_ref), &iceberg.children()[0], field.data_type())?;
            Arc::new(ListArray::try_new(field.clone(), OffsetBuffer::from_lengths([items.len()]), values, None)?)
        }
        (Value::Map(pairs), DataType::Map(field, _)) => {
            let (DataType::Struct(fields), [key, value]) = (field.data_type(), iceberg.children()) else {
                return Err(mismatch());
            };
            let keys = rows(pairs.iter().map(|pair| Some(&pair.0)), key, fields[0].data_type())?;
            let values = rows(pairs.iter().map(|pair| pair.1.as_ref()), value, fields[1].data_type())?;
            let entries = StructArray::try_new(fields.clone(), vec![keys, values], None)?;
            Arc::new(MapArray::try_new(field.clone(), OffsetBuffer::from_lengths([pairs.len()]), entries, None, false)?)
        }
        _ => return Err(mismatch()),
    })
}

fn rows<'a>(
    values: impl Iterator<Item = Option<&'a Value>>,
    field: &Field,
    data_type: &DataType,
) -> Result<ArrayRef, ArrowError> {
    let rows = values.map(|value| one_row(value, &field.field_type, data_type)).collect::<Result<Vec<_>, _>>()?;
    if rows.is_empty() {
        return Ok(new_empty_array(data_type));
    }
    arrow_select::concat::concat(&rows.iter().map(AsRef::as_ref).collect::<Vec<_>>())
}
