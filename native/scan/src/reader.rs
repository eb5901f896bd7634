//! The path of one split: decoded batch, deletes, projected batch.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::SchemaRef;
use crampon_host::{Error, ErrorKind, Host, Metric, Result};
use crampon_model::{ScanDescription, SplitDescription, Transform, relocate};

use crate::Scan;
use crate::compact::Compactor;
use crate::deletes::{DeleteCache, Deletes, KeyFields};
use crate::evolution::{Absent, PartitionValues, Projection, Resolver};
use crate::format::{self, Decoded, Decoder, Request};

/// The rows of one split that survive its deletes, in file order.
pub struct SplitReader {
    state: State,
}

enum State {
    Reading(Box<Pipeline>),
    Finished,
    Failed(ErrorKind, String),
}

struct Pipeline {
    host: Host,
    path: String,
    schema: SchemaRef,
    decoder: Box<dyn Decoder>,
    keys: Projection,
    deletes: Deletes,
    output: Projection,
}

impl SplitReader {
    pub(crate) fn open(scan: &Scan, host: Host, cache: &Arc<DeleteCache>, split: &SplitDescription) -> Result<Self> {
        let description = &*scan.description;
        let path = relocate(&description.relocations, &split.path).into_owned();
        let partition = partition_values(description, split).map_err(|error| error.within(&path))?;
        let key_fields = KeyFields::of(description, split)?;

        let file = format::open(&host, &path, split.format, split.file_size)?;
        let wanted = [&scan.schema().fields[..], &key_fields.fields];
        let ([output, keys], leaves) =
            Resolver::resolve(file.fields(), description.name_mapping.as_ref(), Absent::Filled(&partition), wanted)
                .map_err(|error| error.within(&path))?;
        let decoder = file.decode(Request { leaves, bytes: byte_range(split), batch_size: description.batch_size })?;
        let deletes = Deletes::load(description, split, &key_fields, decoder.row_count(), &host, cache)?;
        let pipeline = Pipeline { host, path, schema: scan.arrow_schema(), decoder, keys, deletes, output };
        Ok(Self { state: State::Reading(Box::new(pipeline)) })
    }

    /// The next batch, which is never empty and outlives the reader; `None` at the end.
    ///
    /// The end, or an error, closes the file and frees the reader's memory. After an error every call fails.
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        // If the work below panics, the reader must not go on from the middle of a batch.
        let interrupted = State::Failed(ErrorKind::Internal, String::new());
        let (state, result) = match std::mem::replace(&mut self.state, interrupted) {
            State::Reading(mut pipeline) => match pipeline.next_batch() {
                Ok(Some(batch)) => (State::Reading(pipeline), Ok(Some(batch))),
                Ok(None) => (State::Finished, Ok(None)),
                Err(error) => (State::Failed(error.kind(), format!(": {error}")), Err(error)),
            },
            State::Finished => (State::Finished, Ok(None)),
            State::Failed(kind, cause) => {
                let error = Error::new(kind, format!("the split failed in an earlier call{cause}"));
                (State::Failed(kind, cause), Err(error))
            }
        };
        self.state = state;
        result
    }
}

impl Pipeline {
    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        loop {
            self.host.cancellation.check()?;
            let Some(decoded) = self.decoder.next_batch()? else { return Ok(None) };
            if let Some(batch) = self.finish(decoded).map_err(|error| error.within(&self.path))? {
                return Ok(Some(batch));
            }
        }
    }

    /// `None` if every row is deleted.
    fn finish(&mut self, decoded: Decoded) -> Result<Option<RecordBatch>> {
        let decoded_rows = decoded.row_count();
        let survivors = self.deletes.survivors(&decoded, &self.keys.apply(&decoded.columns, decoded_rows)?)?;
        let rows = survivors.as_ref().map_or(decoded_rows, |survivors| survivors.count_set_bits());
        self.host.metrics.add(Metric::RowsDeleted, (decoded_rows - rows) as u64);
        if rows == 0 {
            return Ok(None);
        }
        let mut columns = decoded.columns;
        if let Some(survivors) = survivors {
            let compactor = Compactor::new(survivors);
            let compact =
                |(index, column)| if self.output.uses(index) { compactor.compact(&column) } else { Ok(column) };
            columns = columns.into_iter().enumerate().map(compact).collect::<Result<_>>()?;
        }
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let batch =
            RecordBatch::try_new_with_options(self.schema.clone(), self.output.apply(&columns, rows)?, &options)
                .map_err(crate::evolution::invalid_data)?;
        self.host.metrics.add(Metric::RowsReturned, rows as u64);
        Ok(Some(batch))
    }
}

/// A split that reaches the size in the manifest takes the rest of the file, because that size can be too small.
fn byte_range(split: &SplitDescription) -> Range<u64> {
    let end = split.length.map(|length| split.start.saturating_add(length));
    let is_last = |end: &u64| split.file_size.is_some_and(|size| (split.start < size || size == 0) && *end >= size);
    split.start..end.filter(|end| !is_last(end)).unwrap_or(u64::MAX)
}

fn partition_values<'a>(scan: &ScanDescription, split: &'a SplitDescription) -> Result<PartitionValues<'a>> {
    let mut values = PartitionValues::new();
    for (field_id, value) in &split.partition {
        let spec = scan.partition_specs.iter().find(|spec| Some(spec.spec_id) == split.spec_id).ok_or_else(|| {
            Error::invalid_argument("a split with partition values needs a spec-id from the scan's partition-specs")
        })?;
        let field = spec.fields.iter().find(|field| field.field_id == *field_id).ok_or_else(|| {
            Error::invalid_argument(format!("partition spec {} has no field {field_id}", spec.spec_id))
        })?;
        if field.transform == Transform::Identity {
            values.insert(field.source_id, value);
        }
    }
    Ok(values)
}
