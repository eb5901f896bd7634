//! Single values, and Iceberg's binary encoding of them.

use crampon_host::{Error, Result};

use crate::Type;

/// A value that is not null, in its physical form. Its [`Type`] gives the meaning.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A boolean.
    Boolean(bool),
    /// An int or a date.
    Int(i32),
    /// A long, a time or any kind of timestamp.
    Long(i64),
    /// A float.
    Float(f32),
    /// A double.
    Double(f64),
    /// A decimal without its point.
    Decimal(i128),
    /// A string.
    String(String),
    /// A uuid, fixed, binary, geometry or geography.
    Binary(Vec<u8>),
    /// A struct's members by field id. A member that is left out has its own default.
    Struct(Vec<(i32, Option<Value>)>),
    /// A list's elements.
    List(Vec<Option<Value>>),
    /// A map's keys and values.
    Map(Vec<(Value, Option<Value>)>),
}

impl Value {
    /// Reads the binary encoding used for bounds. Bytes written before a type was promoted are known by their length.
    pub fn from_bytes(bytes: &[u8], value_type: &Type) -> Result<Self> {
        decode(bytes, value_type)
            .ok_or_else(|| Error::corrupt(format!("these {} bytes are not a value of type {value_type}", bytes.len())))
    }

    /// Writes the binary encoding, which structs, lists and maps do not have.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Boolean(value) => vec![u8::from(*value)],
            Self::Int(value) => value.to_le_bytes().into(),
            Self::Long(value) => value.to_le_bytes().into(),
            Self::Float(value) => value.to_le_bytes().into(),
            Self::Double(value) => value.to_le_bytes().into(),
            Self::Decimal(value) => {
                let sign_bits = if *value < 0 { value.leading_ones() } else { value.leading_zeros() };
                value.to_be_bytes()[(sign_bits as usize - 1) / 8..].into()
            }
            Self::String(value) => value.as_bytes().into(),
            Self::Binary(value) => value.clone(),
            Self::Struct(_) | Self::List(_) | Self::Map(_) => {
                return Err(Error::invalid_argument("a struct, list or map has no binary encoding"));
            }
        })
    }
}

fn decode(bytes: &[u8], value_type: &Type) -> Option<Value> {
    const MICROSECONDS_PER_DAY: i64 = 86_400_000_000;
    let int = || bytes.try_into().ok().map(i32::from_le_bytes);
    let long = || bytes.try_into().ok().map(i64::from_le_bytes);
    let long_or_scaled_int = |scale: i64| long().or_else(|| i64::from(int()?).checked_mul(scale)).map(Value::Long);
    let float = || bytes.try_into().ok().map(f32::from_le_bytes);
    match value_type {
        Type::Boolean => (bytes.len() == 1).then(|| Value::Boolean(bytes[0] != 0)),
        Type::Int | Type::Date => int().map(Value::Int),
        Type::Long => long_or_scaled_int(1),
        Type::Timestamp => long_or_scaled_int(MICROSECONDS_PER_DAY),
        Type::TimestampNs => long_or_scaled_int(MICROSECONDS_PER_DAY * 1000),
        Type::Time | Type::TimestampTz | Type::TimestampTzNs => long().map(Value::Long),
        Type::Float => float().map(Value::Float),
        Type::Double => bytes.try_into().ok().map(f64::from_le_bytes).or(float().map(f64::from)).map(Value::Double),
        Type::Decimal { .. } => {
            let mut wide = [if *bytes.first()? < 0x80 { 0 } else { 0xff }; 16];
            wide[16usize.checked_sub(bytes.len())?..].copy_from_slice(bytes);
            Some(Value::Decimal(i128::from_be_bytes(wide)))
        }
        Type::String => String::from_utf8(bytes.into()).ok().map(Value::String),
        Type::Uuid => (bytes.len() == 16).then(|| Value::Binary(bytes.into())),
        // The bounds of a fixed column may be truncated, so its length is not checked.
        Type::Fixed(_) | Type::Binary | Type::Geometry(_) | Type::Geography(_) => Some(Value::Binary(bytes.into())),
        Type::Unknown | Type::Variant | Type::Struct(_) | Type::List(_) | Type::Map(_) => None,
    }
}
