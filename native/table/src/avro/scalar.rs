//! A primitive Avro value, as found in a partition tuple.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// A value in a form that type promotion does not change, so that equal partitions have equal tuples.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Null,
    Boolean(bool),
    Integer(i64),
    /// The bits of a double, with one spelling of NaN. The two zeros differ, as the Iceberg spec requires.
    Float(u64),
    /// A string, a binary or fixed value, or a decimal's unscaled value.
    Bytes(Vec<u8>),
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor)
    }
}

struct ScalarVisitor;

impl Visitor<'_> for ScalarVisitor {
    type Value = Scalar;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a primitive value")
    }

    fn visit_unit<E: Error>(self) -> Result<Scalar, E> {
        Ok(Scalar::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Scalar, E> {
        Ok(Scalar::Boolean(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Scalar, E> {
        Ok(Scalar::Integer(value))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Scalar, E> {
        Ok(Scalar::Float(if value.is_nan() { f64::NAN } else { value }.to_bits()))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Scalar, E> {
        self.visit_bytes(value.as_bytes())
    }

    fn visit_bytes<E: Error>(self, value: &[u8]) -> Result<Scalar, E> {
        Ok(Scalar::Bytes(value.to_vec()))
    }
}
