-- Ids are never used twice, since version tokens and page tokens hold them.

CREATE TABLE store (secret BLOB NOT NULL) STRICT;

CREATE TABLE tags (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  catalog TEXT NOT NULL,
  name TEXT NOT NULL,
  revision INTEGER NOT NULL,
  definition TEXT NOT NULL,
  UNIQUE (catalog, name)
) STRICT;
CREATE INDEX tags_in_order ON tags (catalog, id);

-- `target` has the names at the time of the assignment, which say where to look first.
CREATE TABLE assignments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  tag_id INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
  catalog TEXT NOT NULL,
  object TEXT NOT NULL,
  field_id INTEGER NOT NULL,
  target TEXT NOT NULL,
  value TEXT NOT NULL,
  UNIQUE (catalog, object, field_id, tag_id)
) STRICT;
CREATE INDEX assignments_of_tag ON assignments (tag_id, id);
CREATE INDEX assignments_by_value ON assignments (tag_id, value, id);

CREATE TABLE idempotency_keys (
  tag_id INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
  key TEXT NOT NULL,
  request BLOB NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (tag_id, key)
) STRICT;
CREATE INDEX idempotency_keys_by_key ON idempotency_keys (key);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires);

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  hash BLOB NOT NULL UNIQUE,
  catalog TEXT NOT NULL,
  name TEXT NOT NULL,
  privileges TEXT NOT NULL,
  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  revoked TEXT
) STRICT;

CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  catalog TEXT NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  detail TEXT NOT NULL
) STRICT;
