//! JSON values. They are taken apart one level at a time, so that a number keeps its digits.

use std::fmt;

use crampon_host::{Error, Result};
use crampon_model::{Field, Type, Value, find_by_name};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::inference::Shape;
use super::text::{check_required, scalar};

const DEEPEST: usize = 64;

/// An object's members in order, repeated names included.
pub struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;
        impl<'de> Visitor<'de> for Object {
            type Value = Members<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| object.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
            }
        }
        deserializer.deserialize_map(Object)
    }
}

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    // The caller knows the line; serde knows only this piece of it.
    serde_json::from_str(text)
        .map_err(|cause| Error::invalid_argument(cause.to_string().replace(" at line 1 column ", " at character ")))
}

/// The values of an object, in the order of `fields`. One that is left out has its default.
pub fn members(text: &str, fields: &[Field]) -> Result<Vec<Option<Value>>> {
    let mut given = vec![None; fields.len()];
    for (name, json) in parse::<Members>(text)?.0 {
        if given[find_by_name(fields, &name)?].replace(json).is_some() {
            return Err(Error::invalid_argument(format!("the column {name} is given twice")));
        }
    }
    let values = fields.iter().zip(given).map(|(field, json)| {
        let value =
            json.map_or_else(|| check_required(field, field.write_default.clone()), |json| value(json.get(), field));
        value.map_err(|error| error.within(format_args!("column {}", field.name)))
    });
    values.collect()
}

pub fn value(text: &str, field: &Field) -> Result<Option<Value>> {
    let items = |text, field| {
        parse::<Vec<&RawValue>>(text)?.iter().map(|item| value(item.get(), field)).collect::<Result<Vec<_>>>()
    };
    Ok(Some(match &field.field_type {
        _ if text == "null" => return check_required(field, None),
        Type::Struct(fields) => {
            Value::Struct(fields.iter().map(|member| member.id).zip(members(text, fields)?).collect())
        }
        Type::List(element) => Value::List(items(text, element)?),
        Type::Map(entry) => {
            let (keys, values) = match &parse::<Members>(text)?.0[..] {
                // As `crampon scan` writes a map.
                [(one, keys), (other, values)]
                    if (one.as_str(), other.as_str()) == ("keys", "values") && keys.get().starts_with('[') =>
                {
                    (items(keys.get(), &entry[0])?, items(values.get(), &entry[1])?)
                }
                pairs => {
                    let pair = |(key, json): &(String, &RawValue)| {
                        Ok((Some(scalar(key, &entry[0].field_type)?), value(json.get(), &entry[1])?))
                    };
                    pairs.iter().map(pair).collect::<Result<_>>()?
                }
            };
            let mut seen = std::collections::HashSet::new();
            if keys.len() != values.len() || !keys.iter().all(|key| seen.insert(format!("{key:?}"))) {
                return Err(Error::invalid_argument("a map needs one value for each key, and no key twice"));
            }
            Value::Map(keys.into_iter().flatten().zip(values).collect())
        }
        plain if text.starts_with(['{', '[']) => {
            return Err(Error::invalid_argument(format!("an object or an array cannot be stored as {plain}")));
        }
        plain if text.starts_with('"') => scalar(&parse::<String>(text)?, plain)?,
        plain => scalar(text, plain)?,
    }))
}

pub fn shape(text: &str, depth: usize) -> Result<Shape> {
    if depth > DEEPEST {
        return Err(Error::unsupported(format!("values may be nested at most {DEEPEST} deep")));
    }
    Ok(match text.as_bytes().first() {
        Some(b'{') => {
            let members =
                parse::<Members>(text)?.0.into_iter().map(|(name, json)| Ok((name, shape(json.get(), depth + 1)?)));
            Shape::Struct(members.collect::<Result<_>>()?)
        }
        Some(b'[') => {
            let mut element = Shape::Nothing;
            parse::<Vec<&RawValue>>(text)?.iter().try_for_each(|item| element.add(shape(item.get(), depth + 1)?))?;
            Shape::List(element.into())
        }
        Some(b'"') => Shape::of_text(&parse::<String>(text)?),
        Some(b't' | b'f') => Shape::Plain(Type::Boolean),
        Some(b'n') => Shape::Nothing,
        _ => Shape::of_number(text).unwrap_or(Shape::Plain(Type::String)),
    })
}
