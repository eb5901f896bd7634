//! Schemas, selections and partition specs.

use crampon_host::ErrorKind;
use crampon_model::{PartitionSpec, Schema, Transform, Type};
use serde_json::{Value as Json, json};

fn nested() -> Json {
    let point = json!({"type": "struct", "fields": [
        {"id": 6, "name": "x", "required": true, "type": "int", "initial-default": 1, "write-default": 2},
        {"id": 7, "name": "y", "required": false, "type": "geography(srid:4326, karney)", "doc": "where"},
    ]});
    let map =
        json!({"type": "map", "key-id": 4, "key": "string", "value-id": 5, "value-required": false, "value": point});
    json!({"type": "struct", "schema-id": 3, "identifier-field-ids": [1], "fields": [
        {"id": 1, "name": "id", "required": true, "type": "decimal(9, 2)"},
        {"id": 2, "name": "all", "required": false, "type": {"type": "list", "element-id": 3, "element-required": true, "element": map}},
    ]})
}

#[test]
fn a_schema_survives_its_json() {
    assert_eq!(Schema::from_json(&nested()).unwrap().to_json().unwrap(), nested());
}

#[test]
fn a_selection_keeps_what_surrounds_a_field() {
    let schema = Schema::from_json(&nested()).unwrap();
    let select = |ids| Type::Struct(schema.select(ids).unwrap().fields).to_string();
    assert_eq!(select(&[6, 1]), "struct<all: list<map<string, struct<x: int>>>, id: decimal(9, 2)>");
    assert_eq!(select(&[4]), select(&[2, 6]));
    assert_eq!(schema.select(&[9]).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn malformed_types_and_repeated_ids_are_invalid() {
    for name in ["decimal(39, 0)", "decimal", "fixed[-1]", "int(3)"] {
        assert_eq!(name.parse::<Type>().unwrap_err().kind(), ErrorKind::InvalidArgument, "{name}");
    }
    let mut json = nested();
    json["fields"][0]["id"] = 7.into();
    assert!(Schema::from_json(&json).unwrap_err().message().contains("id 7 twice"));
}

#[test]
fn partition_specs_of_every_version_are_read() {
    let spec: PartitionSpec = serde_json::from_value(json!({"fields": [
        {"source-id": 1, "name": "a", "transform": "bucket[16]"},
        {"source-ids": [2, 3], "field-id": 1005, "name": "b", "transform": "zorder"},
    ]}))
    .unwrap();
    let fields: Vec<_> =
        spec.fields.iter().map(|field| (field.source_id, field.field_id, field.transform.clone())).collect();
    assert_eq!(fields, [(1, 1000, Transform::Bucket(16)), (2, 1005, Transform::Unknown("zorder".into()))]);
    assert_eq!(serde_json::from_value::<PartitionSpec>(json!(spec)).unwrap(), spec);
}
