//! Turns a file's Avro schema into one that is safe to decode with, and that names fields by Iceberg field id.
//!
//! With `file_path` renamed to `100`, derived deserializers resolve fields by id, whatever a writer called them.
//! Logical types are dropped, because the table's schema says what a value means.

use std::collections::HashMap;

use crampon_host::{Error, Result};
use serde_avro_fast::Schema;
use serde_avro_fast::schema::{
    Array, Fixed, Map, Name, Record, RecordField, RegularType, SchemaKey, SchemaMut, SchemaNode, Union,
};
use serde_json::Value;

/// References to named types are expanded, so these limits also stop recursive and exponential schemas.
const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 100_000;

pub(super) fn by_field_id(text: &[u8]) -> Result<Schema> {
    let json: Value = serde_json::from_slice(text).map_err(invalid)?;
    let mut builder = Builder::default();
    builder.add_repeated(&json, 0)?;
    SchemaMut::from_nodes(builder.nodes).freeze().map_err(invalid)
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::corrupt(format!("invalid Avro schema: {cause}"))
}

#[derive(Default)]
struct Builder<'a> {
    nodes: Vec<SchemaNode>,
    definitions: HashMap<&'a str, &'a Value>,
    /// How many of the nodes take at least one byte to encode.
    encoded_nodes: usize,
}

impl<'a> Builder<'a> {
    /// Adds a type that occurs as often as the file says. If it took no bytes, that could be for ever.
    fn add_repeated(&mut self, json: &'a Value, depth: usize) -> Result<SchemaKey> {
        let before = self.encoded_nodes;
        let key = self.add(json, depth)?;
        if self.encoded_nodes == before {
            return Err(invalid("a repeated type holds no data"));
        }
        Ok(key)
    }

    fn add(&mut self, json: &'a Value, depth: usize) -> Result<SchemaKey> {
        let index = self.nodes.len();
        if depth > MAX_DEPTH || index > MAX_NODES {
            return Err(invalid("it is recursive or too large"));
        }
        self.nodes.push(RegularType::Null.into());
        let kind = match json {
            Value::Array(variants) => {
                Union::new(variants.iter().map(|variant| self.add(variant, depth + 1)).collect::<Result<_>>()?).into()
            }
            _ => match json.get("type").unwrap_or(json) {
                Value::String(name) => match self.built_in(name, json, depth)? {
                    Some(kind) => kind,
                    None => return self.replace_last(self.definition(name)?, depth),
                },
                nested @ (Value::Object(_) | Value::Array(_)) => return self.replace_last(nested, depth),
                other => return Err(invalid(format_args!("{other} is not a type"))),
            },
        };
        match &kind {
            RegularType::Null | RegularType::Record(_) | RegularType::Fixed(Fixed { size: 0, .. }) => {}
            _ => self.encoded_nodes += 1,
        }
        self.nodes[index] = kind.into();
        Ok(SchemaKey::from_idx(index))
    }

    fn replace_last(&mut self, json: &'a Value, depth: usize) -> Result<SchemaKey> {
        self.nodes.pop();
        self.add(json, depth + 1)
    }

    fn built_in(&mut self, kind: &str, json: &'a Value, depth: usize) -> Result<Option<RegularType>> {
        Ok(Some(match kind {
            "null" => RegularType::Null,
            "boolean" => RegularType::Boolean,
            "int" => RegularType::Int,
            "long" => RegularType::Long,
            "float" => RegularType::Float,
            "double" => RegularType::Double,
            "bytes" => RegularType::Bytes,
            "string" => RegularType::String,
            "array" => Array::new(self.add_repeated(&json["items"], depth + 1)?).into(),
            "map" => Map::new(self.add(&json["values"], depth + 1)?).into(),
            "enum" => {
                // Iceberg has no enums, so one is only ever skipped, and it is encoded as an int.
                self.define(json);
                RegularType::Int
            }
            "fixed" => {
                let size = json["size"].as_u64().and_then(|size| usize::try_from(size).ok());
                Fixed::new(self.define(json), size.ok_or_else(|| invalid("a fixed type has no size"))?).into()
            }
            "record" => {
                let name = self.define(json);
                let fields = json["fields"].as_array().ok_or_else(|| invalid("a record has no fields"))?;
                Record::new(name, fields.iter().map(|field| self.field(field, depth)).collect::<Result<_>>()?).into()
            }
            _ => return Ok(None),
        }))
    }

    fn field(&mut self, json: &'a Value, depth: usize) -> Result<RecordField> {
        let name = match (&json["field-id"], &json["name"]) {
            (Value::Number(id), _) => id.to_string(),
            (Value::String(text), _) | (_, Value::String(text)) => text.clone(),
            _ => return Err(invalid("a field has no name")),
        };
        Ok(RecordField::new(name, self.add(&json["type"], depth + 1)?))
    }

    /// Remembers a named type for later references, and gives it a name that no other node has.
    fn define(&mut self, json: &'a Value) -> Name {
        if let Some(name) = json["name"].as_str() {
            self.definitions.insert(without_namespace(name), json);
        }
        Name::from_fully_qualified_name(format!("type{}", self.nodes.len()))
    }

    fn definition(&self, name: &str) -> Result<&'a Value> {
        self.definitions.get(without_namespace(name)).copied().ok_or_else(|| invalid(format_args!("no type `{name}`")))
    }
}

fn without_namespace(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record(name: &str, types: &[Value]) -> Value {
        let fields = types.iter().enumerate().map(|(id, kind)| json!({"name": "field", "field-id": id, "type": kind}));
        json!({"type": "record", "name": name, "fields": fields.collect::<Vec<_>>()})
    }

    fn refusal(schema: &Value) -> String {
        by_field_id(schema.to_string().as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn a_named_type_can_be_used_again() {
        let fixed = json!({"type": "fixed", "name": "pair", "namespace": "space", "size": 2, "logicalType": "decimal"});
        let schema = by_field_id(record("root", &[fixed, json!("space.pair")]).to_string().as_bytes()).unwrap();
        let values: HashMap<String, &[u8]> = serde_avro_fast::from_datum_slice(b"abcd", &schema).unwrap();
        assert_eq!((values["0"], values["1"]), (&b"ab"[..], &b"cd"[..]));
    }

    #[test]
    fn schemas_that_would_never_finish_are_refused() {
        assert!(refusal(&record("root", &[json!(["null", "root"])])).contains("recursive"));
        assert!(refusal(&record("root", &[json!({"type": "array", "items": "null"})])).contains("holds no data"));
        assert!(refusal(&record("root", &[])).contains("holds no data"));
        let mut levels = vec![record("level0", &[json!("int")])];
        levels.extend(
            (1..12).map(|level| record(&format!("level{level}"), &vec![json!(format!("level{}", level - 1)); 9])),
        );
        assert!(refusal(&record("root", &levels)).contains("too large"));
    }
}
