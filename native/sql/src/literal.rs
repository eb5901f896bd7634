//! Literals, and where each falls among the values that a column can hold.

use std::fmt;

use crampon_host::{Error, Result};
use crampon_model::{Field, Type, Value};

use crate::number::Scaled;
use crate::time::{self, NANOSECONDS_PER_DAY};

/// A literal as it was written. What it means depends on the column.
pub(crate) enum Literal {
    Null,
    Boolean(bool),
    Number(String),
    /// A plain string, which may spell a value of any type.
    Text(String),
    /// Hexadecimal digits.
    Bytes(String),
    /// A date or a timestamp.
    Moment(String),
    Time(String),
    Uuid(String),
}

type Constructor = fn(String) -> Literal;

/// The words that may precede a string.
pub(crate) const TYPED: [(&str, Constructor); 11] = [
    ("DATE", Literal::Moment),
    ("TIMESTAMP", Literal::Moment),
    ("TIMESTAMPTZ", Literal::Moment),
    ("TIMESTAMP_NS", Literal::Moment),
    ("TIMESTAMPTZ_NS", Literal::Moment),
    ("TIME", Literal::Time),
    ("UUID", Literal::Uuid),
    ("DECIMAL", Literal::Number),
    ("DOUBLE", Literal::Number),
    ("FLOAT", Literal::Number),
    ("REAL", Literal::Number),
];

pub(crate) enum Place {
    Null,
    At(Value),
    /// Between this value and the next that the type has.
    JustAbove(Value),
    BelowAll,
    AboveAll,
}

/// Reads text as a value of a type that is not nested, in the spellings that a string in a filter may have. There is
/// none if the type cannot hold it exactly. Bytes are hexadecimal.
pub fn parse_value(text: &str, value_type: &Type) -> Option<Value> {
    match value_type {
        Type::Binary | Type::Geometry(_) | Type::Geography(_) => hex::decode(text).ok().map(Value::Binary),
        Type::Fixed(_) => Literal::Bytes(text.to_owned()).exactly(value_type),
        _ => Literal::Text(text.to_owned()).exactly(value_type),
    }
}

impl Literal {
    pub fn exactly(&self, value_type: &Type) -> Option<Value> {
        match self.place_in(value_type)? {
            Place::At(value) => Some(value),
            _ => None,
        }
    }

    pub fn place(&self, Field { name, field_type, .. }: &Field) -> Result<Place> {
        let advice = match field_type {
            Type::Date | Type::Timestamp | Type::TimestampNs => "; write it as '2024-02-29 23:59:59.5', with no offset",
            Type::TimestampTz | Type::TimestampTzNs => "; write it as '2024-02-29 23:59:59.5+01:00'",
            _ => "",
        };
        self.place_in(field_type).ok_or_else(|| {
            Error::invalid_argument(format!(
                "cannot compare the column {name} of type {field_type} with {self}{advice}"
            ))
        })
    }

    fn place_in(&self, column: &Type) -> Option<Place> {
        use Literal::{Boolean, Bytes, Moment, Null, Number, Text, Time, Uuid};
        let int = |number: i128| number.try_into().ok().map(Value::Int);
        let long = |number: i128| number.try_into().ok().map(Value::Long);
        let moment = |text: &str, unit| {
            let (nanoseconds, has_offset) = time::parse_moment(text)?;
            let is_zoned = matches!(column, Type::TimestampTz | Type::TimestampTzNs);
            (is_zoned || !has_offset).then(|| nanoseconds.divided_by(unit))
        };
        Some(match (self, column) {
            (Null, _) => Place::Null,
            (Boolean(value), Type::Boolean) => Place::At(Value::Boolean(*value)),
            (Text(text), Type::Boolean) => Place::At(Value::Boolean(text.to_ascii_lowercase().parse().ok()?)),
            (Number(text) | Text(text), Type::Int) => among(Scaled::parse(text, 0)?, int),
            (Number(text) | Text(text), Type::Long) => among(Scaled::parse(text, 0)?, long),
            (Number(text) | Text(text), Type::Decimal { precision, scale }) => {
                let limit = 10u128.checked_pow((*precision).into())?;
                let decimal = |number: i128| (number.unsigned_abs() < limit).then_some(Value::Decimal(number));
                among(Scaled::parse(text, *scale)?, decimal)
            }
            (Number(text) | Text(text), Type::Float) => {
                let nearest: f32 = text.parse().ok()?;
                rounded(text, nearest.into(), Value::Float(nearest), Value::Float(nearest.next_down()))
            }
            (Number(text) | Text(text), Type::Double) => {
                let nearest: f64 = text.parse().ok()?;
                rounded(text, nearest, Value::Double(nearest), Value::Double(nearest.next_down()))
            }
            (Moment(text) | Text(text), Type::Date) => among(moment(text, NANOSECONDS_PER_DAY)?, int),
            (Moment(text) | Text(text), Type::Timestamp | Type::TimestampTz) => among(moment(text, 1000)?, long),
            (Moment(text) | Text(text), Type::TimestampNs | Type::TimestampTzNs) => among(moment(text, 1)?, long),
            (Time(text) | Text(text), Type::Time) => among(time::parse_time(text)?.divided_by(1000), long),
            (Text(text), Type::String) => Place::At(Value::String(text.clone())),
            (Uuid(text) | Text(text), Type::Uuid) => Place::At(Value::from_json(&text.as_str().into(), column).ok()??),
            (Bytes(digits), Type::Binary) => Place::At(Value::Binary(hex::decode(digits).ok()?)),
            (Bytes(digits), Type::Fixed(_)) => Place::At(Value::from_json(&digits.as_str().into(), column).ok()??),
            _ => return None,
        })
    }
}

/// Places a number among a type's integers. `make` refuses those out of range.
fn among(number: Scaled, make: impl Fn(i128) -> Option<Value>) -> Place {
    match make(number.floor) {
        Some(value) if number.is_exact => Place::At(value),
        Some(value) => Place::JustAbove(value),
        None if number.floor < 0 => Place::BelowAll,
        None => Place::AboveAll,
    }
}

/// A number means the nearest float, as it does when printed, unless that would turn it into zero or infinity.
fn rounded(text: &str, nearest: f64, value: Value, previous: Value) -> Place {
    let is_lost =
        Scaled::parse(text, 0).is_some_and(|number| nearest.is_infinite() || (nearest == 0.0 && !number.is_exact));
    match is_lost {
        false => Place::At(value),
        true if nearest.is_infinite() == nearest.is_sign_positive() => Place::JustAbove(previous),
        true => Place::JustAbove(value),
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => formatter.write_str("NULL"),
            Self::Boolean(value) => write!(formatter, "{value}"),
            Self::Number(text) => write!(formatter, "the number {text}"),
            Self::Text(text) => write!(formatter, "'{text}'"),
            Self::Bytes(digits) => write!(formatter, "X'{digits}'"),
            Self::Moment(text) => write!(formatter, "the date or timestamp '{text}'"),
            Self::Time(text) => write!(formatter, "the time '{text}'"),
            Self::Uuid(text) => write!(formatter, "the uuid '{text}'"),
        }
    }
}
