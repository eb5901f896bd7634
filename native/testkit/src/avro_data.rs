//! Avro data and delete files, in the form that the Iceberg spec gives each type.

use crampon_model::{Field, Type, Value};
use serde_json::{Value as Json, json};

use crate::Row;
pub use crate::table::avro::container;

/// A file of rows. A field with a negative id is written without one, and a variant is given as a struct of its parts.
pub fn file(fields: &[Field], rows: &[Row], codec: &str, rows_per_block: usize) -> Vec<u8> {
    let records: Vec<_> = rows.iter().map(|row| members(fields, row.iter().map(Option::as_ref))).collect();
    container(&record("table", fields), codec, &[], &records, rows_per_block)
}

fn id(field: &Field) -> Option<i32> {
    (field.id >= 0).then_some(field.id)
}

fn record(name: &str, fields: &[Field]) -> Json {
    let fields = fields.iter().map(|field| json!({"name": field.name, "field-id": id(field), "type": schema(field)}));
    json!({"type": "record", "name": name, "fields": fields.collect::<Json>()})
}

fn decimal_width(precision: u8) -> usize {
    (10u128.pow(precision.into()).ilog2() as usize + 1) / 8 + 1
}

fn schema(field: &Field) -> Json {
    let name = format!("r{}", field.id.unsigned_abs());
    let timestamp = |unit, is_zoned| json!({"type": "long", "logicalType": unit, "adjust-to-utc": is_zoned});
    let schema = match &field.field_type {
        Type::Unknown => return json!("null"),
        Type::Binary | Type::Geometry(_) | Type::Geography(_) => json!("bytes"),
        Type::Date => json!({"type": "int", "logicalType": "date"}),
        Type::Time => json!({"type": "long", "logicalType": "time-micros"}),
        Type::Timestamp => timestamp("timestamp-micros", false),
        Type::TimestampTz => timestamp("timestamp-micros", true),
        Type::TimestampNs => timestamp("timestamp-nanos", false),
        Type::TimestampTzNs => timestamp("timestamp-nanos", true),
        Type::Uuid => json!({"type": "fixed", "name": name, "size": 16, "logicalType": "uuid"}),
        Type::Fixed(size) => json!({"type": "fixed", "name": name, "size": size}),
        Type::Decimal { precision, scale } => json!({
            "type": "fixed", "name": name, "size": decimal_width(*precision),
            "logicalType": "decimal", "precision": precision, "scale": scale,
        }),
        Type::Variant => {
            let mut parts = record(&name, &["metadata", "value"].map(|part| Field::required(-1, part, Type::Binary)));
            parts["logicalType"] = "variant".into();
            parts
        }
        Type::Struct(fields) => record(&name, fields),
        Type::List(element) => json!({"type": "array", "element-id": id(element), "items": schema(element)}),
        Type::Map(entry) if entry[0].field_type == Type::String => {
            json!({"type": "map", "key-id": id(&entry[0]), "value-id": id(&entry[1]), "values": schema(&entry[1])})
        }
        Type::Map(entry) => json!({"type": "array", "logicalType": "map", "items": record(&name, entry.as_slice())}),
        same_name => same_name.to_string().into(),
    };
    match (field.required, field.id % 3) {
        (true, _) => schema,
        // Iceberg puts null first, but other writers need not.
        (false, 0) => json!([schema, "null"]),
        (false, _) => json!(["null", schema]),
    }
}

fn members<'a>(fields: &[Field], values: impl IntoIterator<Item = Option<&'a Value>>) -> Json {
    fields.iter().zip(values).map(|(field, member)| value(field, member)).collect()
}

fn value(field: &Field, given: Option<&Value>) -> Json {
    let Some(given) = given else { return Json::Null };
    let inner = field.field_type.children();
    match (given, &field.field_type) {
        (Value::Boolean(given), _) => json!(given),
        (Value::Int(given), _) => json!(given),
        (Value::Long(given), _) => json!(given),
        (Value::Float(given), _) => f64::from(*given).to_string().into(),
        (Value::Double(given), _) => given.to_string().into(),
        (Value::Decimal(given), Type::Decimal { precision, .. }) => {
            json!(given.to_be_bytes()[16 - decimal_width(*precision)..])
        }
        (Value::String(given), _) => json!(given),
        (Value::Binary(given), _) => json!(given),
        (Value::Struct(parts), Type::Variant) => parts.iter().map(|(_, part)| value(field, part.as_ref())).collect(),
        (Value::Struct(given), _) => members(inner, given.iter().map(|(_, member)| member.as_ref())),
        (Value::List(items), _) => items.iter().map(|item| value(&inner[0], item.as_ref())).collect(),
        (Value::Map(pairs), _) => pairs.iter().map(|(key, item)| members(inner, [Some(key), item.as_ref()])).collect(),
        (other, _) => panic!("{other:?} is not of type {}", field.field_type),
    }
}
