-- A store as version 1 left it, which every later build must open. Never change it.
PRAGMA application_id = 0x43746167;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "assignments" VALUES(1,1,'lake','table:1365a9d5-57cf-495f-ae58-95b349702986',2,'{"column":["email"],"path":["sales","customers"],"type":"COLUMN"}','email');
INSERT INTO "assignments" VALUES(2,1,'lake','namespace:sales',-1,'{"column":[],"path":["sales"],"type":"NAMESPACE"}','phone');
INSERT INTO "assignments" VALUES(3,1,'lake','catalog',-1,'{"column":[],"path":[],"type":"CATALOG"}','phone');
CREATE TABLE changes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  catalog TEXT NOT NULL,
  actor TEXT NOT NULL,
  action TEXT NOT NULL,
  detail TEXT NOT NULL
) STRICT;
INSERT INTO "changes" VALUES(1,'2026-12-26T09:59:41.798Z','lake','local user admin','issue-token','{"id":1,"name":"admin","privileges":["CATALOG_MANAGE_CONTENT"]}');
INSERT INTO "changes" VALUES(2,'2026-12-26T09:59:43.858Z','lake','token 1 admin','create','{"definition":{"description":"Personal data","target-types":["CATALOG","NAMESPACE","TABLE","VIEW","COLUMN"],"values":["email","phone"]},"name":"pii","tag":{"id":"1","name":"pii"}}');
INSERT INTO "changes" VALUES(3,'2026-12-26T09:59:43.889Z','lake','token 1 admin','assign','{"tag":{"id":"1","name":"pii"},"target":{"column":["email"],"path":["sales","customers"],"type":"COLUMN"},"value":"email"}');
INSERT INTO "changes" VALUES(4,'2026-12-26T09:59:44.023Z','lake','token 1 admin','assign','{"tag":{"id":"1","name":"pii"},"target":{"column":[],"path":["sales"],"type":"NAMESPACE"},"value":"phone"}');
INSERT INTO "changes" VALUES(5,'2026-12-26T09:59:44.053Z','lake','token 1 admin','assign','{"tag":{"id":"1","name":"pii"},"target":{"column":[],"path":[],"type":"CATALOG"},"value":"phone"}');
INSERT INTO "changes" VALUES(6,'2026-12-26T09:59:44.103Z','lake','token 1 admin','update','{"current-tag-version":"c15943c91054f6dce8cdc326","description":"Personal data","name":"pii","tag":{"id":"1","name":"pii"},"values":["email","phone","fax"]}');
CREATE TABLE idempotency_keys (
  tag_id INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
  key TEXT NOT NULL,
  request BLOB NOT NULL,
  expires INTEGER NOT NULL,
  PRIMARY KEY (tag_id, key)
) STRICT;
CREATE TABLE store (secret BLOB NOT NULL) STRICT;
INSERT INTO "store" VALUES(X'7A94979525146CFE4286E6976F83E2C6F33D4F641CB10F79C85D67DB6166DA5E');
CREATE TABLE tags (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  catalog TEXT NOT NULL,
  name TEXT NOT NULL,
  revision INTEGER NOT NULL,
  definition TEXT NOT NULL,
  UNIQUE (catalog, name)
) STRICT;
INSERT INTO "tags" VALUES(1,'lake','pii',2,'{"description":"Personal data","target-types":["CATALOG","NAMESPACE","TABLE","VIEW","COLUMN"],"values":["email","phone","fax"]}');
CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  hash BLOB NOT NULL UNIQUE,
  catalog TEXT NOT NULL,
  name TEXT NOT NULL,
  privileges TEXT NOT NULL,
  created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  revoked TEXT
) STRICT;
INSERT INTO "tokens" VALUES(1,X'6F69975ABE580DB31E8A48E3CA38DE5354A28EA506D59D02138A22F422506F93','lake','admin','["CATALOG_MANAGE_CONTENT"]','2026-12-26T09:59:41.798Z',NULL);
CREATE INDEX tags_in_order ON tags (catalog, id);
CREATE INDEX assignments_of_tag ON assignments (tag_id, id);
CREATE INDEX assignments_by_value ON assignments (tag_id, value, id);
CREATE INDEX idempotency_keys_by_key ON idempotency_keys (key);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tokens',1);
INSERT INTO "sqlite_sequence" VALUES('changes',6);
INSERT INTO "sqlite_sequence" VALUES('tags',1);
INSERT INTO "sqlite_sequence" VALUES('assignments',3);
COMMIT;
