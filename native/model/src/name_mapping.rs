//! Field ids for files that were written without them.

use serde::{Deserialize, Serialize};

use crate::Field;

/// Gives ids to the fields at one level of a file by their names. Serializes as Iceberg's JSON, the value of the
/// table property `schema.name-mapping.default`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameMapping(pub Vec<MappedField>);

/// The names that one field has had.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct MappedField {
    /// The id, if the table has the field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_id: Option<i32>,
    /// The names in files.
    #[serde(default)]
    pub names: Vec<String>,
    /// The mapping for the fields inside.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<NameMapping>,
}

impl NameMapping {
    /// Maps each field, at every depth, by its current name.
    pub fn of(fields: &[Field]) -> Self {
        let map = |field: &Field| MappedField {
            field_id: Some(field.id),
            names: vec![field.name.clone()],
            fields: field.field_type.is_nested().then(|| Self::of(field.field_type.children())),
        };
        Self(fields.iter().map(map).collect())
    }

    /// The entry for a name at this level. Letter case matters.
    pub fn find(&self, name: &str) -> Option<&MappedField> {
        self.0.iter().find(|field| field.names.iter().any(|known| known == name))
    }
}
