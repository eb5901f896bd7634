//! Writes small Iceberg tables, the odd and the wrong ones too. Data and delete files are the caller's to write.

pub(crate) mod avro;
mod manifests;

use std::fs;
use std::path::PathBuf;

use crampon_model::Schema;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub use self::avro::block_boundaries;
pub use self::manifests::{Entry, Manifest};

/// A table in a temporary folder, in the Hadoop layout.
pub struct TestTable {
    folder: TempDir,
    /// The metadata that the next [`TestTable::save`] writes.
    pub metadata: Json,
    /// The records of the current manifest list.
    listed: Vec<Json>,
    version: usize,
}

impl TestTable {
    /// Creates an unpartitioned version 2 table with no snapshot, and saves it as `v1`.
    pub fn new(schema: &Schema) -> Self {
        let folder = TempDir::new().unwrap();
        let metadata = json!({
            "format-version": 2, "location": folder.path(), "schemas": [schema], "current-schema-id": schema.schema_id,
            "partition-specs": [{"spec-id": 0, "fields": []}], "current-snapshot-id": -1, "snapshots": [],
        });
        let mut table = Self { folder, metadata, listed: Vec::new(), version: 0 };
        table.save();
        table
    }

    /// The table's real folder.
    pub fn folder(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    /// The real path of a file in the table.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file in the table, and returns its path under the metadata's `location`.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        format!("{}/{name}", self.metadata["location"].as_str().unwrap())
    }

    /// Adds a schema and makes it current.
    pub fn evolve(&mut self, schema: &Schema) {
        self.metadata["current-schema-id"] = schema.schema_id.into();
        self.push("schemas", json!(schema));
    }

    /// Adds a spec, from the source id, field id and transform of each field.
    pub fn add_spec(&mut self, spec_id: i32, fields: &[(i32, i32, &str)]) {
        let fields = fields.iter().map(|(source, id, transform)| {
            json!({"source-id": source, "field-id": id, "name": format!("part{id}"), "transform": transform})
        });
        self.push("partition-specs", json!({"spec-id": spec_id, "fields": fields.collect::<Vec<_>>()}));
    }

    /// Writes a manifest, and returns its recorded path.
    pub fn write_manifest(&self, name: &str, manifest: &Manifest) -> String {
        self.write(name, manifest.encode())
    }

    /// Saves a snapshot that adds `manifests` to the last one's. The Nth commit has N as its snapshot id and sequence
    /// number, and writes `metadata/list-N.avro` and `metadata/manifest-N-0.avro` onwards.
    pub fn commit(&mut self, manifests: &[Manifest]) {
        let number = self.metadata["snapshots"].as_array().unwrap().len() + 1;
        for (index, manifest) in manifests.iter().enumerate() {
            let file = manifest.encode();
            let path = self.write(&format!("metadata/manifest-{number}-{index}.avro"), &file);
            self.listed.push(manifest.describe(&path, file.len(), number));
        }
        let list = self.write(&format!("metadata/list-{number}.avro"), manifests::encode_list(&self.listed));
        let snapshot = json!({
            "snapshot-id": number, "sequence-number": number, "manifest-list": list,
            "schema-id": self.metadata["current-schema-id"],
        });
        self.push("snapshots", snapshot);
        self.metadata["current-snapshot-id"] = number.into();
        self.save();
    }

    /// Writes the next metadata file and the version hint.
    pub fn save(&mut self) {
        self.version += 1;
        self.write(&format!("metadata/v{}.metadata.json", self.version), self.metadata.to_string());
        self.write("metadata/version-hint.text", self.version.to_string());
    }

    fn push(&mut self, list: &str, item: Json) {
        self.metadata[list].as_array_mut().unwrap().push(item);
    }
}
