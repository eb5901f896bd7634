//! The live files of one manifest.

use crampon_host::{Error, Result};
use crampon_model::FileFormat;
use serde::Deserialize;

use crate::avro::Container;
use crate::files::Files;
use crate::manifest_list::ManifestFile;
use crate::partition::{Partition, Partitioning, TypedSpec, WrittenPartition};
use crate::statistics::{ByField, look_up};

const EXISTING: i32 = 0;
const ADDED: i32 = 1;
const DELETED: i32 = 2;
/// The field id of `file_path` in a position delete file.
const DELETED_PATH_ID: i32 = 2_147_483_546;

/// A file that is part of the snapshot, with everything inherited filled in.
pub(crate) struct Entry<'a> {
    pub file: ContentFile<'a>,
    pub spec: &'a TypedSpec,
    pub partition: Partition,
    pub sequence_number: i64,
}

/// Fields are named by field id; the aliases serve writers that give none. What is not listed is skipped.
#[derive(Deserialize)]
struct WrittenEntry<'a> {
    #[serde(rename = "0", alias = "status")]
    status: i32,
    #[serde(rename = "3", alias = "sequence_number")]
    sequence_number: Option<i64>,
    #[serde(rename = "2", alias = "data_file", borrow)]
    file: ContentFile<'a>,
}

#[derive(Deserialize)]
pub(crate) struct ContentFile<'a> {
    #[serde(rename = "134", alias = "content")]
    content: Option<i32>,
    #[serde(rename = "100", alias = "file_path")]
    pub path: &'a str,
    #[serde(rename = "101", alias = "file_format")]
    format: &'a str,
    #[serde(rename = "102", alias = "partition")]
    partition: Option<WrittenPartition>,
    #[serde(rename = "103", alias = "record_count")]
    pub record_count: i64,
    #[serde(rename = "104", alias = "file_size_in_bytes")]
    size: Option<i64>,
    #[serde(rename = "109", alias = "value_counts")]
    pub value_counts: ByField<i64>,
    #[serde(rename = "110", alias = "null_value_counts")]
    pub null_counts: ByField<i64>,
    #[serde(rename = "137", alias = "nan_value_counts")]
    pub nan_counts: ByField<i64>,
    #[serde(rename = "125", alias = "lower_bounds", borrow)]
    pub lower_bounds: ByField<&'a [u8]>,
    #[serde(rename = "128", alias = "upper_bounds", borrow)]
    pub upper_bounds: ByField<&'a [u8]>,
    #[serde(rename = "131", alias = "key_metadata")]
    key_metadata: Option<&'a [u8]>,
    #[serde(rename = "132", alias = "split_offsets")]
    split_offsets: Option<Vec<i64>>,
    #[serde(rename = "135", alias = "equality_ids")]
    pub equality_ids: Option<Vec<i32>>,
    #[serde(rename = "142", alias = "first_row_id")]
    pub first_row_id: Option<i64>,
    #[serde(rename = "143", alias = "referenced_data_file")]
    pub referenced_data_file: Option<&'a str>,
    #[serde(rename = "144", alias = "content_offset")]
    pub content_offset: Option<u64>,
    #[serde(rename = "145", alias = "content_size_in_bytes")]
    pub content_size: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Data,
    PositionDeletes,
    DeletionVector,
    EqualityDeletes,
}

impl<'a> ContentFile<'a> {
    pub fn content(&self) -> Result<Content> {
        match self.content.unwrap_or(0) {
            0 => Ok(Content::Data),
            1 if self.format.eq_ignore_ascii_case("puffin") => Ok(Content::DeletionVector),
            1 => Ok(Content::PositionDeletes),
            2 => Ok(Content::EqualityDeletes),
            other => Err(Error::corrupt(format!("the content type {other} is not known"))),
        }
    }

    pub fn format(&self) -> Result<FileFormat> {
        use FileFormat::{Avro, Dwrf, Orc, Parquet};
        let formats = [("parquet", Parquet), ("orc", Orc), ("dwrf", Dwrf), ("avro", Avro)];
        let known = formats.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(self.format));
        Ok(known.ok_or_else(|| Error::unsupported(format!("the file format `{}` is not supported", self.format)))?.1)
    }

    pub fn size(&self) -> Option<u64> {
        self.size?.try_into().ok().filter(|size| *size > 0)
    }

    /// Where the row groups start, or nothing if one of the numbers is negative.
    pub fn offsets(&self) -> Vec<u64> {
        let offsets = self.split_offsets.iter().flatten().map(|offset| u64::try_from(*offset));
        offsets.collect::<Result<_, _>>().unwrap_or_default()
    }

    pub fn check_not_encrypted(&self) -> Result<()> {
        match self.key_metadata {
            None | Some([]) => Ok(()),
            Some(_) => Err(Error::unsupported("the file is encrypted")),
        }
    }

    /// The least and greatest data file path that a position delete file can hold.
    pub fn path_bounds(&self) -> Option<(&'a str, &'a str)> {
        let text = |bounds| str::from_utf8(look_up(bounds, DELETED_PATH_ID)?).ok();
        text(&self.lower_bounds).zip(text(&self.upper_bounds))
    }
}

/// Calls `visit` for each live file, in the manifest's order.
pub(crate) fn read(
    files: &Files,
    manifest: &ManifestFile,
    partitioning: &Partitioning,
    mut visit: impl FnMut(Entry<'_>) -> Result<()>,
) -> Result<()> {
    files.parse_recorded(&manifest.path, |bytes| {
        let container = Container::parse(bytes)?;
        let spec_id = manifest.spec_id.or_else(|| container.property("partition-spec-id")?.parse().ok());
        let spec = partitioning.spec(spec_id.unwrap_or(0))?;
        let mut inheritance =
            Inheritance { sequence_number: manifest.sequence_number.unwrap_or(0), next_row_id: manifest.first_row_id };
        let mut live_files = 0;
        container.for_each(|record| {
            let WrittenEntry { status, sequence_number, mut file } =
                record.read().map_err(|error| error.within("not a valid manifest"))?;
            if status == DELETED {
                return Ok(());
            }
            live_files += 1;
            let path = file.path;
            let complete = || {
                if (file.content()? != Content::Data) != manifest.holds_deletes() {
                    return Err(Error::corrupt("its content is not of the kind that the manifest list declares"));
                }
                let sequence_number = inheritance.sequence_number(status, sequence_number)?;
                file.first_row_id = inheritance.first_row_id(&file)?;
                visit(Entry { partition: spec.partition(file.partition.take())?, spec, sequence_number, file })
            };
            complete().map_err(|error| error.within(format_args!("the entry for {path}")))
        })?;
        manifest.check_complete(bytes.len(), live_files)
    })
}

/// What entries leave out because it is not known until their commit succeeds.
struct Inheritance {
    sequence_number: i64,
    next_row_id: Option<i64>,
}

impl Inheritance {
    fn sequence_number(&self, status: i32, written: Option<i64>) -> Result<i64> {
        match (status, written) {
            (EXISTING | ADDED, Some(number)) => Ok(number),
            (ADDED, None) => Ok(self.sequence_number),
            // Everything in a version 1 manifest has the number 0.
            (EXISTING, None) if self.sequence_number == 0 => Ok(0),
            (EXISTING, None) => Err(Error::corrupt("a file carried over from an older commit has no sequence number")),
            _ => Err(Error::corrupt(format!("the status {status} is not known"))),
        }
    }

    fn first_row_id(&mut self, file: &ContentFile<'_>) -> Result<Option<i64>> {
        match (self.next_row_id, file.first_row_id) {
            (Some(next), None) => {
                let end = next.checked_add(file.record_count).filter(|end| *end >= next);
                self.next_row_id = Some(end.ok_or_else(|| Error::corrupt("its record count gives no valid row ids"))?);
                Ok(Some(next))
            }
            (_, written) => Ok(written),
        }
    }
}
