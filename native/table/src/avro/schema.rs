//! Turns a file's Avro schema into one that is safe to decode with, and that names fields by Iceberg field id.
//!
//! With `file_path` renamed to `100`, derived deserializers resolve fields by id, whatever a writer called them.
//! Logical types are dropped, because the table's schema says what a value means.

use crampon_avro::{Kind, Member, Schema};
use crampon_host::Result;
use serde_avro_fast::schema::{
    Array, Fixed, Map, Name, Record, RecordField, RegularType, SchemaKey, SchemaMut, SchemaNode, Union,
};

/// Gives the schema and, if it has plain fixed types, a second one in which those are prefixed with their length.
pub(super) fn by_field_id(schema: &Schema) -> Result<(serde_avro_fast::Schema, Option<serde_avro_fast::Schema>)> {
    let mut builder = Builder::default();
    builder.add_repeated(schema)?;
    let freeze = |nodes| SchemaMut::from_nodes(nodes).freeze().map_err(Schema::invalid);
    let prefixed = (!builder.plain_fixed.is_empty()).then(|| {
        let mut nodes = builder.nodes.clone();
        builder.plain_fixed.iter().for_each(|index| nodes[*index] = RegularType::Bytes.into());
        freeze(nodes)
    });
    Ok((freeze(builder.nodes)?, prefixed.and_then(Result::ok)))
}

#[derive(Default)]
struct Builder {
    nodes: Vec<SchemaNode>,
    /// How many of the nodes take at least one byte to encode.
    encoded_nodes: usize,
    /// The nodes that are fixed and have no logical type.
    plain_fixed: Vec<usize>,
}

impl Builder {
    /// Adds a type that occurs as often as the file says. If it took no bytes, that could be for ever.
    fn add_repeated(&mut self, schema: &Schema) -> Result<SchemaKey> {
        let before = self.encoded_nodes;
        let key = self.add(schema)?;
        if self.encoded_nodes == before {
            return Err(Schema::invalid("a repeated type holds no data"));
        }
        Ok(key)
    }

    fn add(&mut self, schema: &Schema) -> Result<SchemaKey> {
        let index = self.nodes.len();
        let name = || Name::from_fully_qualified_name(format!("type{index}"));
        self.nodes.push(RegularType::Null.into());
        let kind = match &schema.kind {
            Kind::Null => RegularType::Null,
            Kind::Boolean => RegularType::Boolean,
            // Iceberg has no enums, so one is only ever skipped, and it is encoded as an int.
            Kind::Int | Kind::Enum(_) => RegularType::Int,
            Kind::Long => RegularType::Long,
            Kind::Float => RegularType::Float,
            Kind::Double => RegularType::Double,
            Kind::Bytes => RegularType::Bytes,
            Kind::String => RegularType::String,
            Kind::Fixed(size) => Fixed::new(name(), *size).into(),
            Kind::Array(element) => Array::new(self.add_repeated(&element.schema)?).into(),
            Kind::Map(entry) => Map::new(self.add(&entry[1].schema)?).into(),
            Kind::Union(branches) => {
                Union::new(branches.iter().map(|branch| self.add(branch)).collect::<Result<_>>()?).into()
            }
            Kind::Record(fields) => {
                Record::new(name(), fields.iter().map(|field| self.field(field)).collect::<Result<_>>()?).into()
            }
        };
        self.encoded_nodes += usize::from(!matches!(schema.kind, Kind::Null | Kind::Record(_) | Kind::Fixed(0)));
        if matches!(schema.kind, Kind::Fixed(_)) && schema.logical_type.is_empty() {
            self.plain_fixed.push(index);
        }
        self.nodes[index] = kind.into();
        Ok(SchemaKey::from_idx(index))
    }

    fn field(&mut self, field: &Member) -> Result<RecordField> {
        let name = field.id.map_or_else(|| field.name.clone(), |id| id.to_string());
        Ok(RecordField::new(name, self.add(&field.schema)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_could_repeat_for_ever_is_refused() {
        for schema in [r#"{"type": "array", "items": "null"}"#, r#"{"type": "record", "fields": []}"#] {
            let error = by_field_id(&Schema::parse(schema).unwrap()).unwrap_err();
            assert!(error.message().contains("holds no data"), "{error}");
        }
    }
}
