//! The manifests that make up a snapshot.

use crampon_host::{Error, Result};
use serde::Deserialize;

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
}

impl ManifestFile {
    pub fn holds_deletes(&self) -> bool {
        self.content == Some(1)
    }

    /// An Avro file that is cut between two blocks is still valid. Real writers get the length or the counts wrong,
    /// so it takes both to show that entries are missing.
    pub fn check_complete(&self, length: usize, live_files: i64) -> Result<()> {
        let expected_length = self.length.unwrap_or(0);
        let expected_files = self.added_files.unwrap_or(0).saturating_add(self.existing_files.unwrap_or(0));
        if (length as i64) < expected_length && live_files < expected_files {
            return Err(Error::corrupt(format!(
                "truncated: it has {length} of {expected_length} bytes and lists {live_files} of {expected_files} files"
            )));
        }
        Ok(())
    }
}

pub(crate) fn read(files: &Files, metadata_file: &str, snapshot: &Snapshot) -> Result<Vec<ManifestFile>> {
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
        manifests.push(manifest);
        Ok(())
    })?;
    if manifests.is_empty() && snapshot.added_files() {
        return Err(Error::corrupt("truncated: it lists no manifests, but its snapshot added files"));
    }
    Ok(manifests)
}
