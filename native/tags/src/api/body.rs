//! A request's JSON. No value is converted to another type, and unknown members are ignored.

use std::collections::HashSet;

use serde_json::{Map, Value as Json};

use crate::error::{Kind, Result};
use crate::target::TargetType;

const LONGEST_VALUE_BYTES: usize = 2000;
const LONGEST_NAME: usize = 256;

pub(super) struct Body(Map<String, Json>);

impl Body {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match serde_json::from_slice(bytes) {
            Ok(Json::Object(members)) => Ok(Self(members)),
            Ok(_) => Kind::ValidationError.fail("the body must be a JSON object"),
            Err(cause) => Kind::InvalidJson.fail(format!("the body is not JSON: {cause}")),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn optional_string(&self, name: &str) -> Result<Option<&str>> {
        match self.0.get(name) {
            None | Some(Json::Null) => Ok(None),
            Some(Json::String(text)) => Ok(Some(text)),
            Some(_) => Kind::ValidationError.fail(format!("{name} must be a string")),
        }
    }

    pub fn string(&self, name: &str) -> Result<&str> {
        self.optional_string(name)?.ok_or_else(|| Kind::ValidationError.error(format!("{name} is required")))
    }

    pub fn tag_name(&self, member: &str) -> Result<&str> {
        let name = self.string(member)?;
        if !(1..=LONGEST_NAME).contains(&name.len())
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            return Kind::BadRequest
                .fail(format!("{member} must be 1 to {LONGEST_NAME} ASCII letters, digits, hyphens and underscores"));
        }
        Ok(name)
    }

    /// An empty description is no description.
    pub fn description(&self) -> Result<Option<String>> {
        Ok(self.optional_string("description")?.filter(|text| !text.is_empty()).map(str::to_owned))
    }

    /// At least one, with none empty and none twice.
    fn strings(&self, name: &str) -> Result<Vec<String>> {
        let items = match self.0.get(name) {
            None | Some(Json::Null) => &[][..],
            Some(Json::Array(items)) if items.iter().all(|item| item.is_string() || item.is_null()) => items,
            Some(_) => return Kind::ValidationError.fail(format!("{name} must be an array of strings")),
        };
        let strings: Vec<_> = items.iter().map(|item| item.as_str().unwrap_or_default().to_owned()).collect();
        if strings.is_empty()
            || strings.iter().any(String::is_empty)
            || strings.iter().collect::<HashSet<_>>().len() < strings.len()
        {
            return Kind::BadRequest
                .fail(format!("{name} must have at least one member, with none empty or null and none twice"));
        }
        Ok(strings)
    }

    pub fn values(&self) -> Result<Vec<String>> {
        let values = self.strings("values")?;
        if values.iter().any(|value| value.len() > LONGEST_VALUE_BYTES) {
            return Kind::BadRequest
                .fail(format!("a member of values has more than {LONGEST_VALUE_BYTES} bytes in UTF-8"));
        }
        Ok(values)
    }

    pub fn target_types(&self) -> Result<Vec<TargetType>> {
        if !self.has("target-types") {
            return Ok(TargetType::ALL.into());
        }
        let parse = |name: &String| {
            TargetType::parse(name)
                .ok_or_else(|| Kind::ValidationError.error(format!("target-types: {name:?} is not a kind of target")))
        };
        self.strings("target-types")?.iter().map(parse).collect()
    }
}
