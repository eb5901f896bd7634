//! A file's schema as a tree of bounded size, with the properties that Iceberg adds.

use std::collections::HashMap;

use crampon_host::{Error, Result};
use serde_json::Value as Json;

/// References to named types are expanded, so these limits also stop recursive and exponential schemas.
const MAX_DEPTH: usize = 128;
const MAX_NAMES: usize = 300_000;
const MAX_NAME_BYTES: usize = 16 << 20;

/// An Avro type.
#[derive(Debug)]
pub struct Schema {
    /// How values are encoded.
    pub kind: Kind,
    /// What they mean; empty if the schema does not say.
    pub logical_type: String,
    /// The precision and scale of a decimal.
    pub digits: Option<(u64, u64)>,
    /// Iceberg's `adjust-to-utc`.
    pub is_zoned: Option<bool>,
}

/// An encoding, named as Avro names it.
#[derive(Debug)]
#[expect(missing_docs)]
pub enum Kind {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed(usize),
    Enum(Vec<String>),
    Union(Vec<Schema>),
    Record(Vec<Member>),
    Array(Box<Member>),
    /// The key, which is a string, and the value.
    Map(Box<[Member; 2]>),
}

/// A record's field, an array's `element`, or a map's `key` or `value`.
#[derive(Debug)]
pub struct Member {
    /// The name, as it was before Iceberg made it fit Avro's rules.
    pub name: String,
    /// Iceberg's field id.
    pub id: Option<i32>,
    /// The type.
    pub schema: Schema,
}

impl Schema {
    /// Parses the JSON form.
    pub fn parse(text: &str) -> Result<Self> {
        let json: Json = serde_json::from_str(text).map_err(|cause| match cause.to_string() {
            text if text.starts_with("recursion limit") => too_large(),
            text => Self::invalid(text),
        })?;
        Parser::default().schema(&json, 0)
    }

    /// The error for a schema that cannot be right.
    pub fn invalid(cause: impl std::fmt::Display) -> Error {
        Error::corrupt(format!("invalid Avro schema: {cause}"))
    }
}

impl From<Kind> for Schema {
    fn from(kind: Kind) -> Self {
        Self { kind, logical_type: String::new(), digits: None, is_zoned: None }
    }
}

fn too_large() -> Error {
    Error::unsupported("the Avro schema is recursive, too large or too deep")
}

#[derive(Default)]
struct Parser<'a> {
    /// By full name, and by the last part of it.
    definitions: HashMap<String, &'a Json>,
    namespace: &'a str,
    names: usize,
    name_bytes: usize,
}

impl<'a> Parser<'a> {
    fn schema(&mut self, json: &'a Json, depth: usize) -> Result<Schema> {
        if depth > MAX_DEPTH {
            return Err(too_large());
        }
        let kind = match (json, json.get("type").unwrap_or(json)) {
            (Json::Array(branches), _) => {
                Kind::Union(branches.iter().map(|branch| self.schema(branch, depth + 1)).collect::<Result<_>>()?)
            }
            (_, Json::String(name)) => match self.built_in(name, json, depth + 1)? {
                Some(kind) => kind,
                None => return self.definition(name).and_then(|json| self.schema(json, depth + 1)),
            },
            (_, nested @ (Json::Object(_) | Json::Array(_))) => return self.schema(nested, depth + 1),
            (_, other) => return Err(Schema::invalid(format_args!("{other} is not a type"))),
        };
        Ok(Schema {
            kind,
            logical_type: self.keep(json["logicalType"].as_str().unwrap_or_default())?,
            digits: json["precision"].as_u64().map(|precision| (precision, json["scale"].as_u64().unwrap_or(0))),
            is_zoned: json["adjust-to-utc"].as_bool().or_else(|| json["adjust-to-utc"].as_str()?.parse().ok()),
        })
    }

    /// Copies text into the tree. Every node does so, which is how they are counted.
    fn keep(&mut self, text: &str) -> Result<String> {
        self.names += 1;
        self.name_bytes += text.len();
        if self.names > MAX_NAMES || self.name_bytes > MAX_NAME_BYTES {
            return Err(too_large());
        }
        Ok(text.to_owned())
    }

    fn built_in(&mut self, kind: &str, json: &'a Json, depth: usize) -> Result<Option<Kind>> {
        let list = |name| json[name].as_array().ok_or_else(|| Schema::invalid(format_args!("a {kind} has no {name}")));
        let outer = self.namespace;
        if matches!(kind, "enum" | "fixed" | "record") {
            self.define(json)?;
        }
        let kind = match kind {
            "null" => Kind::Null,
            "boolean" => Kind::Boolean,
            "int" => Kind::Int,
            "long" => Kind::Long,
            "float" => Kind::Float,
            "double" => Kind::Double,
            "bytes" => Kind::Bytes,
            "string" => Kind::String,
            "array" => Kind::Array(Box::new(self.member("element", &json["element-id"], &json["items"], depth)?)),
            "map" => {
                let key = Member { name: self.keep("key")?, id: id(&json["key-id"]), schema: Kind::String.into() };
                Kind::Map(Box::new([key, self.member("value", &json["value-id"], &json["values"], depth)?]))
            }
            "enum" => {
                let symbols = list("symbols")?.iter().map(|symbol| self.keep(symbol.as_str().unwrap_or_default()));
                Kind::Enum(symbols.collect::<Result<_>>()?)
            }
            "fixed" => {
                let size = json["size"].as_u64().and_then(|size| usize::try_from(size).ok());
                Kind::Fixed(size.ok_or_else(|| Schema::invalid("a fixed type has no size"))?)
            }
            "record" => {
                let fields = list("fields")?.iter().map(|field| {
                    let name = field["iceberg-field-name"].as_str().or(field["name"].as_str());
                    let name = name.ok_or_else(|| Schema::invalid("a field has no name"))?;
                    self.member(name, &field["field-id"], &field["type"], depth)
                });
                Kind::Record(fields.collect::<Result<_>>()?)
            }
            _ => return Ok(None),
        };
        self.namespace = outer;
        Ok(Some(kind))
    }

    fn member(&mut self, name: &str, field_id: &Json, json: &'a Json, depth: usize) -> Result<Member> {
        Ok(Member { name: self.keep(name)?, id: id(field_id), schema: self.schema(json, depth)? })
    }

    /// Remembers a named type for later references, and enters its namespace.
    fn define(&mut self, json: &'a Json) -> Result<()> {
        let name = json["name"].as_str().unwrap_or_default();
        let inherited = json["namespace"].as_str().unwrap_or(self.namespace);
        let (namespace, name) = name.rsplit_once('.').unwrap_or((inherited, name));
        self.namespace = namespace;
        let full_name = self.keep(&format!("{namespace}.{name}"))?;
        self.definitions.extend([(full_name, json), (name.to_owned(), json)]);
        Ok(())
    }

    /// Some writers of manifests are careless with namespaces, so the last part of a name is tried as well.
    fn definition(&mut self, name: &str) -> Result<&'a Json> {
        let (namespace, last) = name.rsplit_once('.').unwrap_or((self.namespace, name));
        let full_name = self.keep(&format!("{namespace}.{last}"))?;
        let found = self.definitions.get(&full_name).or_else(|| self.definitions.get(last));
        found.copied().ok_or_else(|| Schema::invalid(format_args!("no type `{name}`")))
    }
}

fn id(json: &Json) -> Option<i32> {
    json.as_i64().or_else(|| json.as_str()?.parse().ok())?.try_into().ok().filter(|id| *id >= 0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record(name: &str, types: &[Json]) -> Json {
        let fields: Vec<_> = types.iter().map(|kind| json!({"name": "field", "type": kind})).collect();
        json!({"type": "record", "name": name, "fields": fields})
    }

    #[test]
    fn a_named_type_is_found_again_in_its_own_namespace() {
        let fixed = |name, size| json!({"type": "fixed", "name": name, "size": size});
        let types = [fixed("pair", 2), fixed("other.pair", 3), json!("pair"), json!("other.pair"), json!("home.pair")];
        let Kind::Record(fields) = Schema::parse(&record("home.root", &types).to_string()).unwrap().kind else {
            panic!("not a record")
        };
        let kinds: Vec<_> = fields.iter().map(|field| &field.schema.kind).collect();
        assert_eq!(format!("{kinds:?}"), "[Fixed(2), Fixed(3), Fixed(2), Fixed(3), Fixed(2)]");
    }

    #[test]
    fn schemas_that_would_never_finish_are_refused() {
        let mut levels = vec![record("level0", &[json!("int")])];
        levels.extend(
            (1..12).map(|level| record(&format!("level{level}"), &vec![json!(format!("level{}", level - 1)); 9])),
        );
        let recursive = record("root", &[json!(["null", "root"])]);
        for schema in [recursive.to_string(), record("root", &levels).to_string(), "[".repeat(1 << 20)] {
            assert_eq!(Schema::parse(&schema).unwrap_err().to_string(), too_large().to_string());
        }
    }
}
