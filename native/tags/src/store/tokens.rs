//! Bearer tokens. They are long and random, so a plain hash keeps them secret.

use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::{Session, Store, parse, random_bytes};
use crate::Privilege;
use crate::error::{Kind, Result};

/// The holder of a token.
pub(crate) struct Caller {
    /// As the log names it.
    pub actor: String,
    pub catalog: String,
    privileges: Vec<Privilege>,
}

impl Caller {
    pub fn require(&self, needed: Privilege) -> Result<()> {
        if self.privileges.iter().any(|held| held.covers(needed)) {
            return Ok(());
        }
        Kind::Forbidden.fail(format!("this needs the privilege {needed} in the catalog {}", self.catalog))
    }
}

fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

impl Session<'_> {
    pub fn caller(&self, token: &str) -> Result<Caller> {
        let sql = "SELECT id, name, catalog, privileges FROM tokens WHERE hash = ? AND revoked IS NULL";
        let mut callers = self.query(sql, [hash(token)], |row| {
            let actor = format!("token {} {}", row.get::<_, i64>(0)?, row.get::<_, String>(1)?).trim_end().to_owned();
            let privileges = parse::<Vec<String>>(row, 3)?.iter().flat_map(|name| name.parse()).collect();
            Ok(Caller { actor, catalog: row.get(2)?, privileges })
        })?;
        callers.pop().ok_or_else(|| Kind::Unauthorized.error("the bearer token is not known, or has been revoked"))
    }
}

impl Store {
    /// Creates a token, which cannot be read again. `name` says whose it is, and `actor` who issued it.
    pub fn issue_token(&self, catalog: &str, name: &str, privileges: &[Privilege], actor: &str) -> Result<String> {
        let token = format!("crampon_{}", hex::encode(random_bytes()?));
        let privileges = json!(privileges.iter().map(Privilege::to_string).collect::<Vec<_>>());
        self.transact(true, |session| {
            let sql = "INSERT INTO tokens (hash, catalog, name, privileges) VALUES (?, ?, ?, ?)";
            session.execute(sql, (hash(&token), catalog, name, privileges.to_string()))?;
            let detail = json!({"id": session.0.last_insert_rowid(), "name": name, "privileges": privileges});
            session.log(catalog, actor, "issue-token", &detail)
        })?;
        Ok(token)
    }

    /// Describes every token, revoked or not.
    pub fn tokens(&self) -> Result<Vec<Json>> {
        self.transact(false, |session| {
            session.query("SELECT id, catalog, name, created, revoked, privileges FROM tokens ORDER BY id", [], |row| {
                let (id, catalog, name, created, revoked): (i64, String, String, String, Option<String>) = row.try_into()?;
                let privileges: Json = parse(row, 5)?;
                Ok(json!({"id": id, "catalog": catalog, "name": name, "created": created, "revoked": revoked, "privileges": privileges}))
            })
        })
    }

    /// Takes effect with the next request, also in a server that is running.
    pub fn revoke_token(&self, id: i64, actor: &str) -> Result<()> {
        self.transact(true, |session| {
            let sql = "UPDATE tokens SET revoked = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = ? AND revoked IS NULL RETURNING catalog";
            match session.query(sql, [id], |row| row.get::<_, String>(0))?.pop() {
                Some(catalog) => session.log(&catalog, actor, "revoke-token", &json!({"id": id})),
                None => Kind::BadRequest.fail(format!("there is no token {id}, or it has been revoked")),
            }
        })
    }
}
