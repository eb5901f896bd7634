//! Idempotency keys, each stored with the tag that its request changed.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{Session, Tag};
use crate::error::{Kind, Result};

pub(crate) const KEY_LIFETIME_MINUTES: i64 = 30;

fn digest(request: &Json) -> Vec<u8> {
    Sha256::digest(request.to_string()).to_vec()
}

impl Session<'_> {
    /// The tag as it is now, if this request has changed it under this key already.
    pub fn already_done(&self, catalog: &str, key: &str, request: &Json) -> Result<Option<Tag>> {
        let sql = "SELECT id, name, revision, definition FROM idempotency_keys CROSS JOIN tags ON id = tag_id \
            WHERE key = ? AND request = ? AND expires > unixepoch() AND catalog = ?";
        Ok(self.query(sql, (key, digest(request), catalog), Tag::read)?.pop())
    }

    pub fn record_key(&self, tag: &Tag, key: &str, request: &Json) -> Result<()> {
        self.execute("DELETE FROM idempotency_keys WHERE expires <= unixepoch()", [])?;
        let sql = "INSERT INTO idempotency_keys VALUES (?, ?, ?, unixepoch() + 60 * ?) ON CONFLICT DO NOTHING";
        if !self.execute(sql, (tag.id, key, digest(request), KEY_LIFETIME_MINUTES))? {
            return Kind::InvalidIdempotencyKey
                .fail(format!("the key {key} was used for another request about this tag"));
        }
        Ok(())
    }
}
