//! The things that a tag can be assigned to.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Privilege;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum TargetType {
    Catalog,
    Namespace,
    Table,
    View,
    Column,
}

impl TargetType {
    pub const ALL: [Self; 5] = [Self::Catalog, Self::Namespace, Self::Table, Self::View, Self::Column];

    pub fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.to_string() == name)
    }

    pub fn read_privilege(self) -> Privilege {
        match self {
            Self::Catalog => Privilege::CatalogReadProperties,
            Self::Namespace => Privilege::NamespaceReadProperties,
            Self::Table | Self::View | Self::Column => Privilege::TableReadProperties,
        }
    }
}

impl fmt::Display for TargetType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_uppercase())
    }
}

/// A target by its names, as requests and responses have it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Target {
    #[serde(rename = "type")]
    pub kind: TargetType,
    /// The levels of the namespace, and then the table's name.
    pub path: Vec<String>,
    /// A column's name, or nothing.
    pub column: Vec<String>,
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            format!("{} {}", self.kind.to_string().to_lowercase(), [&self.path[..], &self.column].concat().join("."));
        formatter.write_str(text.trim_end())
    }
}

/// A target as the store has it, which no rename of a table or a column changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    /// `catalog`, `namespace:` and a path, or `table:` and a UUID.
    pub object: String,
    /// A column's field id.
    pub field_id: Option<i32>,
}

impl Identity {
    /// In the store, -1 stands for no field.
    pub fn stored_field_id(&self) -> i32 {
        self.field_id.unwrap_or(-1)
    }
}
