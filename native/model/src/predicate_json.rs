//! The JSON form of predicates, in which values have Iceberg's encoding.

use crampon_host::{Error, Result};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::predicate::{DEEPEST, testable_field, too_deep};
use crate::{Comparison, Condition, Predicate, Schema, Test, Value};

const COMPARISONS: [(&str, Comparison); 6] = [
    ("eq", Comparison::Equal),
    ("not-eq", Comparison::NotEqual),
    ("lt", Comparison::Less),
    ("lt-eq", Comparison::LessOrEqual),
    ("gt", Comparison::Greater),
    ("gt-eq", Comparison::GreaterOrEqual),
];

impl Predicate {
    /// Reads the JSON form, and checks it against `schema`.
    pub fn from_json(json: &Json, schema: &Schema) -> Result<Self> {
        let predicate = read(json, schema, 1).map_err(|error| error.within("filter"))?;
        predicate.check(schema)?;
        Ok(predicate)
    }

    /// Writes the JSON form.
    pub fn to_json(&self, schema: &Schema) -> Result<Json> {
        self.check(schema)?;
        write(self, schema)
    }
}

/// An object that notes which of its members were asked for.
struct Members<'a> {
    json: &'a Json,
    known: Vec<&'static str>,
}

impl<'a> Members<'a> {
    fn raw(&mut self, name: &'static str) -> &'a Json {
        self.known.push(name);
        &self.json[name]
    }

    fn get<T: Deserialize<'a>>(&mut self, name: &'static str) -> Result<T> {
        T::deserialize(self.raw(name)).map_err(|cause| Error::invalid_argument(format!("{name:?}: {cause}")))
    }

    fn array(&mut self, name: &'static str) -> Result<&'a Vec<Json>> {
        self.raw(name).as_array().ok_or_else(|| Error::invalid_argument(format!("{name:?} must be an array")))
    }
}

fn read(json: &Json, schema: &Schema, depth: usize) -> Result<Predicate> {
    if depth > DEEPEST {
        return Err(too_deep());
    }
    let mut members = Members { json, known: Vec::new() };
    let operator: &str = members.get("op")?;
    let predicate = match operator {
        "true" | "false" | "null" => Predicate::Constant(operator.parse().ok()),
        "and" | "or" => {
            let parts = members.array("args")?.iter().map(|part| read(part, schema, depth + 1));
            let parts = parts.collect::<Result<_>>()?;
            if operator == "and" { Predicate::And(parts) } else { Predicate::Or(parts) }
        }
        "not" => Predicate::Not(Box::new(read(members.raw("arg"), schema, depth + 1)?)),
        _ => Predicate::Condition(read_condition(operator, &mut members, schema)?),
    };
    let mut names = json.as_object().into_iter().flat_map(|object| object.keys());
    match names.find(|name| !members.known.contains(&name.as_str())) {
        Some(name) => Err(Error::invalid_argument(format!("{operator:?} has no member {name:?}"))),
        None => Ok(predicate),
    }
}

fn read_condition(operator: &str, members: &mut Members<'_>, schema: &Schema) -> Result<Condition> {
    let field_id = members.get("field-id")?;
    let value = |json: &Json| {
        let field = testable_field(schema, field_id)?;
        let value = Value::from_json(json, &field.field_type).map_err(|error| error.within(&field.name))?;
        value.ok_or_else(|| Error::invalid_argument(format!("{operator:?} needs a value that is not null")))
    };
    let test = match operator {
        "is-null" => Test::IsNull,
        "is-nan" => Test::IsNan,
        "in" => Test::In(members.array("values")?.iter().map(value).collect::<Result<_>>()?),
        "starts-with" => Test::StartsWith(members.get("value")?),
        "ends-with" => Test::EndsWith(members.get("value")?),
        "contains" => Test::Contains(members.get("value")?),
        "like" => Test::Like { pattern: members.get("value")?, escape: members.get("escape")? },
        _ => match COMPARISONS.iter().find(|(name, _)| *name == operator) {
            Some((_, comparison)) => Test::Compare(*comparison, value(members.raw("value"))?),
            None => return Err(Error::unsupported(format!("the operator {operator:?} is not known"))),
        },
    };
    Ok(Condition { field_id, test, collation: members.get("collation")? })
}

fn write(predicate: &Predicate, schema: &Schema) -> Result<Json> {
    let all = |parts: &[Predicate]| parts.iter().map(|part| write(part, schema)).collect::<Result<Json>>();
    Ok(match predicate {
        Predicate::Constant(value) => json!({"op": json!(value).to_string()}),
        Predicate::And(parts) => json!({"op": "and", "args": all(parts)?}),
        Predicate::Or(parts) => json!({"op": "or", "args": all(parts)?}),
        Predicate::Not(part) => json!({"op": "not", "arg": write(part, schema)?}),
        Predicate::Condition(condition) => write_condition(condition, schema)?,
    })
}

fn write_condition(condition: &Condition, schema: &Schema) -> Result<Json> {
    let field_type = &testable_field(schema, condition.field_id)?.field_type;
    let mut json = match &condition.test {
        Test::IsNull => json!({"op": "is-null"}),
        Test::IsNan => json!({"op": "is-nan"}),
        Test::Compare(comparison, value) => {
            let name = COMPARISONS.iter().find(|(_, known)| known == comparison).map(|(name, _)| name);
            json!({"op": name, "value": value.to_json(field_type)?})
        }
        Test::In(set) => {
            let values = set.values().iter().map(|value| value.to_json(field_type));
            json!({"op": "in", "values": values.collect::<Result<Json>>()?})
        }
        Test::StartsWith(text) => json!({"op": "starts-with", "value": text}),
        Test::EndsWith(text) => json!({"op": "ends-with", "value": text}),
        Test::Contains(text) => json!({"op": "contains", "value": text}),
        Test::Like { pattern, escape: None } => json!({"op": "like", "value": pattern}),
        Test::Like { pattern, escape } => json!({"op": "like", "value": pattern, "escape": escape}),
    };
    json["field-id"] = condition.field_id.into();
    if let Some(collation) = &condition.collation {
        json["collation"] = collation.as_str().into();
    }
    Ok(json)
}
