//! Tells Java which columns of a batch are constant, and which have the dictionary that they had in the last batch.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_data::ArrayData;
use crampon_scan::SplitReader;

/// `Batch.CONSTANT`.
const CONSTANT: i64 = -1;

/// For each column, its last dictionary and how many it has had. Holding one keeps its address from being reused.
#[derive(Default)]
pub(super) struct Encodings(Vec<(Option<ArrayData>, i64)>);

impl Encodings {
    pub fn mark(&mut self, reader: &SplitReader, batch: &RecordBatch) -> Vec<i64> {
        self.0.resize(batch.num_columns(), (None, 0));
        let columns = batch.columns().iter().zip(&mut self.0).enumerate();
        let marks = columns.map(|(index, (column, (last, count)))| {
            if reader.is_constant(index) {
                return CONSTANT;
            }
            if let Some(entries) = column.as_any_dictionary_opt().map(|dictionary| dictionary.values().to_data()) {
                *count += i64::from(!last.as_ref().is_some_and(|last| last.ptr_eq(&entries)));
                *last = Some(entries);
            }
            *count
        });
        marks.collect()
    }
}
