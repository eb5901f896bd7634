//! Removes deleted rows from decoded columns.

use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::BooleanBuffer;
use arrow_select::filter::{FilterBuilder, FilterPredicate};
use crampon_host::{Error, Result};

pub(crate) struct Compactor(FilterPredicate);

impl Compactor {
    pub fn new(survivors: BooleanBuffer) -> Self {
        Self(FilterBuilder::new(&BooleanArray::new(survivors, None)).optimize().build())
    }

    pub fn compact(&self, column: ArrayRef) -> Result<ArrayRef> {
        self.0.filter(&column).map_err(|cause| Error::internal(cause.to_string()))
    }
}
