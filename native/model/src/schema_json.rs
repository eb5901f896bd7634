//! Iceberg's JSON encoding of schemas. Members that the format does not define are ignored, as Iceberg Java does.

use crampon_host::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value as Json, json};

use crate::{Field, Schema, Type, Value};

impl Schema {
    /// Reads Iceberg's JSON encoding. A type from a later format version is unsupported.
    pub fn from_json(json: &Json) -> Result<Self> {
        let schema = Self {
            schema_id: member::<Option<_>>(json, "schema-id")?.unwrap_or_default(),
            identifier_field_ids: member::<Option<_>>(json, "identifier-field-ids")?.unwrap_or_default(),
            fields: read_fields(json)?,
        };
        schema.check_ids_are_unique()?;
        Ok(schema)
    }

    /// Writes Iceberg's JSON encoding. Fails if a default does not fit its field's type.
    pub fn to_json(&self) -> Result<Json> {
        let mut json = write_struct(&self.fields)?;
        json["schema-id"] = self.schema_id.into();
        if !self.identifier_field_ids.is_empty() {
            json["identifier-field-ids"] = self.identifier_field_ids.clone().into();
        }
        Ok(json)
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Json::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

fn member<'a, T: Deserialize<'a>>(json: &'a Json, name: &str) -> Result<T> {
    T::deserialize(&json[name]).map_err(|cause| Error::invalid_argument(format!("{name:?} in a schema: {cause}")))
}

fn read_fields(json: &Json) -> Result<Vec<Field>> {
    let fields =
        json["fields"].as_array().ok_or_else(|| Error::invalid_argument("a schema or struct has no \"fields\""))?;
    fields.iter().map(read_field).collect()
}

fn read_field(json: &Json) -> Result<Field> {
    let name: &str = member(json, "name")?;
    let read = || {
        let field_type = read_type(&json["type"])?;
        Ok(Field {
            id: member(json, "id")?,
            name: name.to_owned(),
            required: member(json, "required")?,
            doc: member(json, "doc")?,
            initial_default: Value::from_json(&json["initial-default"], &field_type)?,
            write_default: Value::from_json(&json["write-default"], &field_type)?,
            field_type,
        })
    };
    read().map_err(|error: Error| error.within(format_args!("field {name}")))
}

fn read_type(json: &Json) -> Result<Type> {
    if let Some(name) = json.as_str() {
        return name.parse();
    }
    let child = |name: &str| -> Result<Field> {
        let required = name == "key" || member(json, &format!("{name}-required"))?;
        Ok(Field { required, ..Field::optional(member(json, &format!("{name}-id"))?, name, read_type(&json[name])?) })
    };
    match member(json, "type")? {
        "struct" => Ok(Type::Struct(read_fields(json)?)),
        "list" => Ok(Type::List(Box::new(child("element")?))),
        "map" => Ok(Type::Map(Box::new([child("key")?, child("value")?]))),
        other => Err(Error::unsupported(format!("the type {other:?} is not known"))),
    }
}

fn write_struct(fields: &[Field]) -> Result<Json> {
    Ok(json!({"type": "struct", "fields": fields.iter().map(write_field).collect::<Result<Vec<_>>>()?}))
}

fn write_field(field: &Field) -> Result<Json> {
    let mut json =
        json!({"id": field.id, "name": field.name, "required": field.required, "type": write_type(&field.field_type)?});
    if let Some(doc) = &field.doc {
        json["doc"] = doc.as_str().into();
    }
    for (name, default) in [("initial-default", &field.initial_default), ("write-default", &field.write_default)] {
        if let Some(default) = default {
            json[name] = default.to_json(&field.field_type)?;
        }
    }
    Ok(json)
}

fn write_type(field_type: &Type) -> Result<Json> {
    Ok(match field_type {
        Type::Struct(fields) => write_struct(fields)?,
        Type::List(element) => json!({
            "type": "list",
            "element-id": element.id, "element-required": element.required, "element": write_type(&element.field_type)?,
        }),
        Type::Map(entry) => {
            let [key, value] = &**entry;
            json!({
                "type": "map",
                "key-id": key.id, "key": write_type(&key.field_type)?,
                "value-id": value.id, "value-required": value.required, "value": write_type(&value.field_type)?,
            })
        }
        primitive => primitive.to_string().into(),
    })
}
