//! A checked scan description.

use std::sync::Arc;

use arrow_schema::SchemaRef;
use crampon_host::{Cancellation, Error, Host, Result, Storage};
use crampon_model::{ScanDescription, Schema, SplitDescription};

use crate::{Context, SplitReader, arrow_types};

const LARGEST_BATCH: usize = 1 << 20;

/// What the splits of a scan have in common, prepared once. It is immutable and cheap to clone.
#[derive(Clone, Debug)]
pub struct Scan {
    pub(crate) description: Arc<ScanDescription>,
    arrow_schema: SchemaRef,
}

impl Scan {
    /// Checks a description. A column of a type that cannot be read is unsupported.
    pub fn new(description: ScanDescription) -> Result<Self> {
        if !(1..=LARGEST_BATCH).contains(&description.batch_size) {
            let size = description.batch_size;
            return Err(Error::invalid_argument(format!("batch-size must be from 1 to {LARGEST_BATCH}, not {size}")));
        }
        let fields = arrow_types::fields(&output_schema(&description).fields)?;
        Ok(Self { description: Arc::new(description), arrow_schema: Arc::new(arrow_schema::Schema::new(fields)) })
    }

    /// The Iceberg schema of the batches.
    pub fn schema(&self) -> &Schema {
        output_schema(&self.description)
    }

    /// The Arrow schema of the batches, which is the same for every split.
    pub fn arrow_schema(&self) -> SchemaRef {
        self.arrow_schema.clone()
    }

    /// Opens a split: reads the data file's footer and loads the deletes. Whatever is unsupported fails here.
    pub fn open(
        &self,
        context: &Context,
        storage: Arc<dyn Storage>,
        split: &SplitDescription,
        cancellation: Cancellation,
    ) -> Result<SplitReader> {
        let host = Host { storage, budget: context.budget().clone(), metrics: context.metrics().clone(), cancellation };
        SplitReader::open(self, host, &context.delete_cache, split)
    }
}

fn output_schema(description: &ScanDescription) -> &Schema {
    description.projection.as_ref().unwrap_or(&description.schema)
}
