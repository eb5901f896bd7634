//! Tag definitions.

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Session, parse};
use crate::error::Result;
use crate::target::TargetType;

pub(super) const PAGE: &str = "SELECT id, name FROM tags WHERE catalog = ? AND id > ? ORDER BY id LIMIT ?";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Definition {
    pub description: Option<String>,
    pub values: Vec<String>,
    pub target_types: Vec<TargetType>,
}

pub(crate) struct Tag {
    pub id: i64,
    pub name: String,
    pub revision: i64,
    pub definition: Definition,
}

impl Tag {
    pub(super) fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { id: row.get(0)?, name: row.get(1)?, revision: row.get(2)?, definition: parse(row, 3)? })
    }
}

impl Session<'_> {
    pub fn tag(&self, catalog: &str, name: &str) -> Result<Option<Tag>> {
        Ok(self
            .query(
                "SELECT id, name, revision, definition FROM tags WHERE catalog = ? AND name = ?",
                (catalog, name),
                Tag::read,
            )?
            .pop())
    }

    /// In order of id, which a rename between two pages does not change.
    pub fn tag_names(&self, catalog: &str, after: i64, limit: i64) -> Result<Vec<(i64, String)>> {
        self.query(PAGE, (catalog, after, limit), |row| row.try_into())
    }

    pub fn create_tag(&self, catalog: &str, name: &str, definition: Definition) -> Result<Tag> {
        let sql = "INSERT INTO tags (catalog, name, revision, definition) VALUES (?, ?, 1, ?)";
        self.execute(sql, (catalog, name, json!(definition).to_string()))?;
        Ok(Tag { id: self.0.last_insert_rowid(), name: name.into(), revision: 1, definition })
    }

    /// Stores the tag as its next revision.
    pub fn revise_tag(&self, tag: &mut Tag) -> Result<()> {
        tag.revision += 1;
        let sql = "UPDATE tags SET name = ?, revision = ?, definition = ? WHERE id = ?";
        self.execute(sql, (&tag.name, tag.revision, json!(tag.definition).to_string(), tag.id)).map(drop)
    }

    /// With its assignments and idempotency keys.
    pub fn drop_tag(&self, tag: &Tag) -> Result<()> {
        self.execute("DELETE FROM tags WHERE id = ?", [tag.id]).map(drop)
    }
}
