//! The manifests that make up a snapshot.

use crampon_host::{Error, Result};
use serde::{Deserialize, Deserializer};

use crate::avro::Container;
use crate::files::Files;
use crate::metadata::Snapshot;

/// One record of a manifest list. Fields are named by field id; the aliases serve writers that give none.
#[derive(Default, Deserialize)]
pub(crate) struct ManifestFile {
    #[serde(rename = "500", alias = "manifest_path")]
    pub path: String,
    #[serde(rename = "501", alias = "manifest_length")]
    length: Option<i64>,
    /// Absent when there is no manifest list; the manifest's header then gives it.
    #[serde(rename = "502", alias = "partition_spec_id")]
    pub spec_id: Option<i32>,
    #[serde(rename = "517", alias = "content")]
    content: Option<i32>,
    #[serde(rename = "515", alias = "sequence_number")]
    pub sequence_number: Option<i64>,
    #[serde(rename = "504", alias = "added_files_count", alias = "added_data_files_count")]
    added_files: Option<i64>,
    #[serde(rename = "505", alias = "existing_files_count", alias = "existing_data_files_count")]
    existing_files: Option<i64>,
    #[serde(rename = "520", alias = "first_row_id")]
    pub first_row_id: Option<i64>,
    /// One for each field of the spec.
    #[serde(rename = "507", alias = "partitions")]
    pub partitions: Option<Vec<FieldSummary>>,
    #[serde(rename = "519", alias = "key_metadata", default, deserialize_with = "owned_bytes")]
    key_metadata: Option<Vec<u8>>,
}

/// The values that one partition field has in a manifest.
#[derive(Deserialize)]
pub(crate) struct FieldSummary {
    #[serde(rename = "509", alias = "contains_null")]
    pub contains_null: Option<bool>,
    #[serde(rename = "518", alias = "contains_nan")]
    pub contains_nan: Option<bool>,
    #[serde(rename = "510", alias = "lower_bound", default, deserialize_with = "owned_bytes")]
    pub lower: Option<Vec<u8>>,
    #[serde(rename = "511", alias = "upper_bound", default, deserialize_with = "owned_bytes")]
    pub upper: Option<Vec<u8>>,
}

/// Serde would take a `Vec<u8>` for an array of numbers.
fn owned_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<u8>>, D::Error> {
    Ok(Option::<&[u8]>::deserialize(deserializer)?.map(Vec::from))
}

impl ManifestFile {
    pub fn holds_deletes(&self) -> bool {
        self.content == Some(1)
    }

    /// As the manifest list has it, which may be wrong.
    pub fn live_files(&self) -> i64 {
        self.added_files.unwrap_or(0).saturating_add(self.existing_files.unwrap_or(0))
    }

    /// An Avro file that is cut between two blocks is still valid. Real writers get the length or the counts wrong,
    /// so it takes both to show that entries are missing.
    pub fn check_complete(&self, length: usize, live_files: i64) -> Result<()> {
        let expected_length = self.length.unwrap_or(0);
        let expected_files = self.live_files();
        if (length as i64) < expected_length && live_files < expected_files {
            return Err(Error::corrupt(format!(
                "truncated: it has {length} of {expected_length} bytes and lists {live_files} of {expected_files} files"
            )));
        }
        Ok(())
    }
}

pub(crate) fn read(files: &Files, metadata_file: &str, snapshot: &Snapshot) -> Result<Vec<ManifestFile>> {
    if let Some(key) = &snapshot.key_id {
        let message = format!("snapshot {} is encrypted, with the key `{key}`", snapshot.snapshot_id.0);
        return Err(Error::unsupported(message).within(metadata_file));
    }
    match (&snapshot.manifest_list, &snapshot.manifests) {
        (Some(path), _) => files.parse_recorded(path, |file| parse(file, snapshot)),
        (None, Some(paths)) => {
            Ok(paths.iter().map(|path| ManifestFile { path: path.clone(), ..ManifestFile::default() }).collect())
        }
        (None, None) => {
            Err(Error::corrupt(format!("{metadata_file}: snapshot {} has no manifest list", snapshot.snapshot_id.0)))
        }
    }
}

fn parse(file: &[u8], snapshot: &Snapshot) -> Result<Vec<ManifestFile>> {
    let mut manifests = Vec::new();
    Container::parse(file)?.for_each(|record| {
        let manifest: ManifestFile = record.read().map_err(|error| error.within("not a valid manifest list"))?;
        if let Some(content @ (..0 | 2..)) = manifest.content {
            return Err(Error::corrupt(format!("{} has the unknown content type {content}", manifest.path)));
        }
        if manifest.key_metadata.as_ref().is_some_and(|key| !key.is_empty()) {
            return Err(Error::unsupported(format!("the manifest {} is encrypted", manifest.path)));
        }
        manifests.push(manifest);
        Ok(())
    })?;
    if manifests.is_empty() && snapshot.added_files() {
        return Err(Error::corrupt("truncated: it lists no manifests, but its snapshot added files"));
    }
    Ok(manifests)
}
