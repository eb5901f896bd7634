//! Which value of which tag a target has.

use rusqlite::Row;
use serde_json::json;

use super::{Session, Tag, parse};
use crate::error::Result;
use crate::target::{Identity, Target};

pub(crate) struct Assignment {
    pub id: i64,
    pub identity: Identity,
    /// Its names when it was assigned.
    pub target: Target,
    pub value: String,
}

impl Session<'_> {
    pub fn assign(&self, catalog: &str, tag: &Tag, identity: &Identity, target: &Target, value: &str) -> Result<()> {
        let sql = "INSERT INTO assignments (tag_id, catalog, object, field_id, target, value) VALUES (?, ?, ?, ?, ?, ?) \
            ON CONFLICT DO UPDATE SET target = excluded.target, value = excluded.value";
        self.execute(
            sql,
            (tag.id, catalog, &identity.object, identity.stored_field_id(), json!(target).to_string(), value),
        )
        .map(drop)
    }

    /// Gives whether there was one.
    pub fn unassign(&self, catalog: &str, tag: &Tag, identity: &Identity) -> Result<bool> {
        let sql = "DELETE FROM assignments WHERE catalog = ? AND object = ? AND field_id = ? AND tag_id = ?";
        self.execute(sql, (catalog, &identity.object, identity.stored_field_id(), tag.id))
    }

    /// In order of id, with those of dropped targets.
    pub fn assignments(&self, tag: &Tag, value: Option<&str>, after: i64, limit: i64) -> Result<Vec<Assignment>> {
        let read = |row: &Row<'_>| {
            let identity = Identity { object: row.get(1)?, field_id: Some(row.get(2)?).filter(|id| *id >= 0) };
            Ok(Assignment { id: row.get(0)?, identity, target: parse(row, 3)?, value: row.get(4)? })
        };
        let test = if value.is_some() { "value = ?" } else { "? IS NULL" };
        let sql = format!(
            "SELECT id, object, field_id, target, value FROM assignments WHERE tag_id = ? AND {test} AND id > ? ORDER BY id LIMIT ?"
        );
        self.query(&sql, (tag.id, value, after, limit), read)
    }

    /// The id, the name and the value of each tag that is assigned to a target itself, in order of id.
    pub fn tags_on(
        &self,
        catalog: &str,
        identity: &Identity,
        after: i64,
        limit: i64,
    ) -> Result<Vec<(i64, String, String)>> {
        let sql = "SELECT tag_id, name, value FROM assignments JOIN tags ON tags.id = tag_id \
            WHERE assignments.catalog = ? AND object = ? AND field_id = ? AND tag_id > ? ORDER BY tag_id LIMIT ?";
        self.query(sql, (catalog, &identity.object, identity.stored_field_id(), after, limit), |row| row.try_into())
    }
}
