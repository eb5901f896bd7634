//! Single values in Parquet's plain encoding, as statistics, dictionaries and bloom filters have them.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float32Array, Float64Array, Int32Array, Int64Array,
    make_array,
};
use arrow_schema::DataType;
use crampon_model::{Type, Value};
use parquet::basic::Type as Physical;
use parquet::schema::types::ColumnDescriptor;

/// An array of values, with a null for each that is absent or malformed. `None` for unsigned integers, half floats
/// and INT96, whose order writers have disagreed on.
pub(super) fn decode(column: &ColumnDescriptor, stored: &DataType, values: &[Option<&[u8]>]) -> Option<ArrayRef> {
    fn each<const N: usize, T>(values: &[Option<&[u8]>], read: fn([u8; N]) -> T) -> impl Iterator<Item = Option<T>> {
        values.iter().map(move |bytes| Some(read((*bytes)?.try_into().ok()?)))
    }
    let (ints, longs) = (|| each(values, i32::from_le_bytes), || each(values, i64::from_le_bytes));
    let retag =
        |array: &dyn Array| array.to_data().into_builder().data_type(stored.clone()).build().ok().map(make_array);
    match (column.physical_type(), stored) {
        (Physical::BOOLEAN, _) => Some(Arc::new(BooleanArray::from_iter(each(values, |[byte]| byte != 0)))),
        (Physical::INT32, DataType::Int8 | DataType::Int16) => Some(Arc::new(Int32Array::from_iter(ints()))),
        (Physical::INT32, DataType::Int32 | DataType::Date32 | DataType::Time32(_)) => {
            retag(&Int32Array::from_iter(ints()))
        }
        (Physical::INT64, DataType::Int64 | DataType::Time64(_) | DataType::Timestamp(..)) => {
            retag(&Int64Array::from_iter(longs()))
        }
        (Physical::FLOAT, _) => Some(Arc::new(Float32Array::from_iter(each(values, f32::from_le_bytes)))),
        (Physical::DOUBLE, _) => Some(Arc::new(Float64Array::from_iter(each(values, f64::from_le_bytes)))),
        (Physical::INT32, DataType::Decimal128(..)) => {
            retag(&Decimal128Array::from_iter(ints().map(|value| value.map(i128::from))))
        }
        (Physical::INT64, DataType::Decimal128(..)) => {
            retag(&Decimal128Array::from_iter(longs().map(|value| value.map(i128::from))))
        }
        (Physical::FIXED_LEN_BYTE_ARRAY, DataType::Decimal128(..)) => {
            // A truncated number is no bound.
            let whole = values.iter().map(|bytes| bytes.filter(|bytes| bytes.len() == column.type_length() as usize));
            retag(&Decimal128Array::from_iter(whole.map(|bytes| unscaled(bytes?))))
        }
        (_, DataType::Utf8 | DataType::Binary | DataType::FixedSizeBinary(_)) => {
            let total: usize = values.iter().flatten().map(|bytes| bytes.len()).sum();
            i32::try_from(total).ok().map(|_| Arc::new(BinaryArray::from_iter(values)) as ArrayRef)
        }
        _ => None,
    }
}

fn unscaled(bytes: &[u8]) -> Option<i128> {
    match Value::from_bytes(bytes, &Type::Decimal { precision: 38, scale: 0 }) {
        Ok(Value::Decimal(value)) => Some(value),
        _ => None,
    }
}

/// The first `count` values of a dictionary page.
pub(super) fn split<'a>(column: &ColumnDescriptor, mut page: &'a [u8], count: u32) -> Option<Vec<Option<&'a [u8]>>> {
    let mut next = || {
        let length = match column.physical_type() {
            Physical::INT32 | Physical::FLOAT => 4,
            Physical::INT64 | Physical::DOUBLE => 8,
            Physical::FIXED_LEN_BYTE_ARRAY => column.type_length().try_into().ok().filter(|length| *length > 0)?,
            Physical::BYTE_ARRAY => u32::from_le_bytes(page.split_off(..4)?.try_into().ok()?) as usize,
            Physical::BOOLEAN | Physical::INT96 => return None,
        };
        page.split_off(..length)
    };
    (0..count).map(|_| next().map(Some)).collect()
}

/// The bytes that a writer hashed for this value; `None` if it could have been stored in several ways.
pub(super) fn encode(column: &ColumnDescriptor, value: &Value) -> Option<Vec<u8>> {
    let integer = || match value {
        Value::Int(value) => Some(i128::from(*value)),
        Value::Long(value) => Some(i128::from(*value)),
        Value::Decimal(value) => Some(*value),
        _ => None,
    };
    let number = || match value {
        Value::Float(value) => Some(f64::from(*value)),
        Value::Double(value) => Some(*value),
        _ => None,
    };
    let number = || number().filter(|number| *number != 0.0 && !number.is_nan());
    Some(match (column.physical_type(), value) {
        (Physical::INT32, _) => i32::try_from(integer()?).ok()?.to_le_bytes().into(),
        (Physical::INT64, _) => i64::try_from(integer()?).ok()?.to_le_bytes().into(),
        (Physical::FLOAT, _) => (number()? as f32).to_le_bytes().into(),
        (Physical::DOUBLE, _) => number()?.to_le_bytes().into(),
        (Physical::FIXED_LEN_BYTE_ARRAY, Value::Decimal(value)) => {
            value.to_be_bytes()[16usize.checked_sub(column.type_length() as usize)?..].into()
        }
        (Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY, _) => value.as_bytes()?.into(),
        (Physical::BOOLEAN | Physical::INT96, _) => return None,
    })
}
