//! The read rules of the Iceberg spec, applied to one row at a time.

use crampon_model::{Field, Type, Value};

use crate::Row;

/// What a row that was written with `written` looks like under `wanted`.
pub fn evolve(row: &Row, written: &[Field], wanted: &[Field]) -> Row {
    let evolve_field = |field: &Field| match written.iter().position(|old| old.id == field.id) {
        Some(index) => {
            row[index].as_ref().map(|value| evolve_value(value, &written[index].field_type, &field.field_type))
        }
        None => field.initial_default.clone(),
    };
    wanted.iter().map(evolve_field).collect()
}

fn evolve_value(value: &Value, written: &Type, wanted: &Type) -> Value {
    let child = |index: usize, value: &Value| {
        evolve_value(value, &written.children()[index].field_type, &wanted.children()[index].field_type)
    };
    match (value, wanted) {
        (Value::Int(value), Type::Long) => Value::Long((*value).into()),
        (Value::Int(days), Type::Timestamp) => Value::Long(i64::from(*days) * 86_400_000_000),
        (Value::Int(days), Type::TimestampNs) => Value::Long(i64::from(*days) * 86_400_000_000_000),
        (Value::Float(value), Type::Double) => Value::Double((*value).into()),
        (Value::Struct(members), Type::Struct(fields)) => {
            let row = members.iter().map(|(_, value)| value.clone()).collect();
            Value::Struct(fields.iter().map(|field| field.id).zip(evolve(&row, written.children(), fields)).collect())
        }
        (Value::List(items), _) => {
            Value::List(items.iter().map(|item| item.as_ref().map(|item| child(0, item))).collect())
        }
        (Value::Map(pairs), _) => Value::Map(
            pairs.iter().map(|(key, value)| (child(0, key), value.as_ref().map(|value| child(1, value)))).collect(),
        ),
        _ => value.clone(),
    }
}

/// The values of the fields `ids` in a row, as text that is equal just when the keys are.
pub fn key(row: &Row, fields: &[Field], ids: &[i32]) -> String {
    fn find(members: &[(i32, Option<Value>)], id: i32) -> Option<&Value> {
        members.iter().find_map(|member| match member {
            (_, Some(Value::Struct(inner))) => find(inner, id),
            (member_id, value) => value.as_ref().filter(|_| *member_id == id),
        })
    }
    let members: Vec<_> = fields.iter().map(|field| field.id).zip(row.iter().cloned()).collect();
    format!("{:?}", ids.iter().map(|id| find(&members, *id)).collect::<Vec<_>>())
}
