//! One Parquet file that is being written.

use std::io;

use arrow_array::RecordBatch;
use crampon_host::{Error, Result};
use crampon_model::{FileContent, WrittenFile};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::errors::ParquetError;

use crate::metrics;
use crate::output::{Output, Sink};
use crate::partitioner::Partition;
use crate::settings::Settings;

pub(crate) struct ParquetFile(ArrowWriter<Sink>);

impl ParquetFile {
    pub fn create(output: &mut Output, settings: &Settings) -> Result<Self> {
        let sink =
            output.create(if settings.content == FileContent::Data { ".parquet" } else { "-deletes.parquet" })?;
        let options = ArrowWriterOptions::new()
            .with_properties(settings.writer.clone())
            .with_parquet_schema(settings.parquet.clone())
            .with_skip_arrow_metadata(true);
        ArrowWriter::try_new_with_options(sink, settings.arrow.clone(), options).map(Self).map_err(explain)
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.0.write(batch).map_err(explain)
    }

    /// Ends the row group, after which the file holds next to no memory.
    pub fn end_group(&mut self) -> Result<()> {
        self.0.flush().map_err(explain)
    }

    /// About how large the file would be if it ended now.
    pub fn size(&self) -> usize {
        self.0.bytes_written() + self.0.in_progress_size()
    }

    pub fn memory(&self) -> usize {
        self.0.memory_size()
    }

    pub fn finish(mut self, settings: &Settings, partition: &Partition) -> Result<WrittenFile> {
        let footer = self.0.finish().map_err(explain)?;
        self.0.sync().map_err(|cause| explain(cause.into()))?;
        let sink = self.0.inner_mut();
        sink.finish()?;
        let mut file = partition.describe(settings.content, sink, "PARQUET");
        file.record_count = footer.file_metadata().num_rows();
        file.metrics = metrics::collect(&footer, &settings.metrics)?;
        file.split_offsets = footer.row_groups().iter().map(|group| group.column(0).byte_range().0 as i64).collect();
        file.equality_ids.clone_from(&settings.equality_ids);
        Ok(file)
    }
}

/// Gives back the storage's own error, which the `parquet` crate has wrapped.
fn explain(error: ParquetError) -> Error {
    let other = |cause: &dyn std::fmt::Display| Error::invalid_argument(format!("cannot write Parquet: {cause}"));
    match error {
        ParquetError::External(cause) => match cause.downcast::<io::Error>() {
            Ok(cause) => cause.downcast().unwrap_or_else(|cause| other(&cause)),
            Err(cause) => other(&cause),
        },
        cause => other(&cause),
    }
}
