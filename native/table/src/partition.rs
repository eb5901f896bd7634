//! Partition tuples: as keys that match deletes to data, and as values for the reader.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crampon_host::{Error, Result};
use crampon_model::{PartitionField, Schema, Transform, Type, Value};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;

use crate::avro::Scalar;
use crate::metadata::Metadata;

/// Equal exactly when the Iceberg spec says that two files are in the same partition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Partition {
    pub spec_id: i32,
    /// One for each field of the spec, or none if the manifest gives no tuple or the spec has only void fields.
    values: Vec<Scalar>,
}

/// A table's specs, with the types that their values have in one schema.
pub(crate) struct Partitioning(HashMap<i32, TypedSpec>);

pub(crate) struct TypedSpec {
    spec_id: i32,
    /// There is no type if the transform is not known, or if no schema has the source column any more.
    fields: Vec<(PartitionField, Option<Type>)>,
}

impl Partitioning {
    pub fn new(metadata: &Metadata, schema: &Schema) -> Self {
        let typed = |field: &PartitionField| {
            let source = schema.field(field.source_id).or_else(|| Some(metadata.last_definition(field.source_id)?.1));
            (field.clone(), source.and_then(|source| field.transform.result_type(&source.field_type)))
        };
        let specs = metadata.specs.iter().map(|spec| {
            (spec.spec_id, TypedSpec { spec_id: spec.spec_id, fields: spec.fields.iter().map(typed).collect() })
        });
        Self(specs.collect())
    }

    pub fn spec(&self, id: i32) -> Result<&TypedSpec> {
        self.0.get(&id).ok_or_else(|| Error::corrupt(format!("the table has no partition spec {id}")))
    }
}

impl TypedSpec {
    /// Version 1 cannot remove a field from a spec, and makes it void instead.
    pub fn is_unpartitioned(&self) -> bool {
        self.fields.iter().all(|(field, _)| field.transform == Transform::Void)
    }

    /// Puts a manifest's tuple in the order of this spec.
    pub fn partition(&self, written: Option<WrittenPartition>) -> Result<Partition> {
        // A null tuple is not a tuple of nulls, which the reader would put in the place of the file's own values.
        let Some(WrittenPartition(mut written)) = written.filter(|_| !self.is_unpartitioned()) else {
            return Ok(Partition { spec_id: self.spec_id, values: Vec::new() });
        };
        let place_of = |written: &[(Option<i32>, Scalar)], id| written.iter().position(|(known, _)| *known == Some(id));
        // Some writers leave the ids out, and version 1 did not require them to agree with the spec.
        let by_position = written.len() == self.fields.len()
            && self.fields.iter().any(|(field, _)| place_of(&written, field.field_id).is_none());
        let values = self.fields.iter().enumerate().map(|(position, (field, value_type))| {
            let place = if by_position { Some(position) } else { place_of(&written, field.field_id) };
            match (place.map(|place| std::mem::replace(&mut written[place].1, Scalar::Null)), value_type) {
                // Widening a decimal lengthens its fixed-size encoding.
                (Some(Scalar::Bytes(bytes)), Some(decimal @ Type::Decimal { .. })) => {
                    Ok(Scalar::Bytes(Value::from_bytes(&bytes, decimal)?.to_bytes()?))
                }
                (Some(value), _) => Ok(value),
                (None, _) if field.transform == Transform::Void => Ok(Scalar::Null),
                (None, _) => Err(Error::corrupt(format!("its partition has no value for {}", field.name))),
            }
        });
        Ok(Partition { spec_id: self.spec_id, values: values.collect::<Result<_>>()? })
    }

    /// The values as a split description gives them.
    pub fn describe(&self, partition: &Partition) -> Result<BTreeMap<i32, Json>> {
        let mut values = BTreeMap::new();
        for ((field, value_type), value) in self.fields.iter().zip(&partition.values) {
            let Some(value_type) = value_type else { continue };
            match to_json(value, value_type) {
                Some(json) => _ = values.insert(field.field_id, json),
                None if field.transform == Transform::Identity => {
                    return Err(Error::corrupt(format!("its partition value {} is no valid {value_type}", field.name)));
                }
                // A derived value never becomes part of a row, and truncation can take it out of its type's range.
                None => {}
            }
        }
        Ok(values)
    }
}

fn to_json(scalar: &Scalar, value_type: &Type) -> Option<Json> {
    let value = match (scalar, value_type) {
        (Scalar::Null, _) => return Some(Json::Null),
        (Scalar::Boolean(value), _) => Value::Boolean(*value),
        (Scalar::Integer(value), Type::Int | Type::Date) => Value::Int((*value).try_into().ok()?),
        (Scalar::Integer(value), _) => Value::Long(*value),
        (Scalar::Float(bits), Type::Float) => Value::Float(f64::from_bits(*bits) as f32),
        (Scalar::Float(bits), _) => Value::Double(f64::from_bits(*bits)),
        // Avro's own uuid type is a string.
        (Scalar::Bytes(text), Type::Uuid) if text.len() != 16 => {
            Value::from_json(&str::from_utf8(text).ok()?.into(), value_type).ok()??
        }
        (Scalar::Bytes(bytes), Type::String | Type::Decimal { .. } | Type::Uuid | Type::Fixed(_) | Type::Binary) => {
            Value::from_bytes(bytes, value_type).ok()?
        }
        (Scalar::Bytes(_), _) => return None,
    };
    value.to_json(value_type).ok()
}

/// A tuple as a manifest has it, each value with its field id if it has one.
pub(crate) struct WrittenPartition(Vec<(Option<i32>, Scalar)>);

impl<'de> Deserialize<'de> for WrittenPartition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(WrittenPartition(Vec::new()))
    }
}

impl<'de> Visitor<'de> for WrittenPartition {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a partition tuple")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = fields.next_entry::<String, Scalar>()? {
            self.0.push((name.parse().ok(), value));
        }
        Ok(self)
    }
}
