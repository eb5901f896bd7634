//! Filters, and the outputs that go with collation.

mod dynamic;
mod model;
mod outputs;
mod pruning;
mod rules;
mod statistics;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use crampon_host::Metric;
use crampon_model::{Field, MetadataColumn, Predicate, ScanDescription, Schema, SplitDescription};
use crampon_scan::Context;
use serde_json::{Value as Json, json};

use crate::support::{Fixture, scan_of};

fn test(field_id: i32, operator: &str, value: impl Into<Json>) -> Json {
    let member = if operator == "in" { "values" } else { "value" };
    json!({"op": operator, "field-id": field_id, member: value.into()})
}

fn collated(field_id: i32, operator: &str, value: impl Into<Json>, collation: &str) -> Json {
    let mut json = test(field_id, operator, value);
    json["collation"] = collation.into();
    json
}

fn is(field_id: i32, what: &str) -> Json {
    json!({"op": format!("is-{what}"), "field-id": field_id})
}

fn not(filter: Json) -> Json {
    json!({"op": "not", "arg": filter})
}

fn join(operator: &str, parts: &[Json]) -> Json {
    json!({"op": operator, "args": parts})
}

/// A scan of `_pos`, and then of the columns `ids`.
fn filtered(fields: &[Field], ids: &[i32], filter: &Json) -> ScanDescription {
    let scan = scan_of(fields);
    let fields = [vec![MetadataColumn::Position.field()], scan.schema.select(ids).unwrap().fields].concat();
    let filter = Some(Predicate::from_json(filter, &scan.schema).unwrap());
    ScanDescription { filter, projection: Some(Schema::new(fields)), ..scan }
}

fn positions_in(batch: &RecordBatch) -> Vec<i64> {
    batch.column(0).as_primitive::<Int64Type>().values().to_vec()
}

impl Fixture {
    /// Reads with fresh metrics.
    fn matching(&mut self, scan: &ScanDescription, split: &SplitDescription) -> Vec<i64> {
        self.context = Context::default();
        self.batches(scan, split).unwrap().iter().flat_map(positions_in).collect()
    }

    fn metric(&self, metric: Metric) -> u64 {
        self.context.metrics().get(metric)
    }

    /// Checks each filter with no column projected, and with all.
    #[track_caller]
    fn assert_matches(&mut self, fields: &[Field], split: &SplitDescription, cases: &[(Json, &[i64])]) {
        for (filter, expected) in cases {
            for ids in [Vec::new(), fields.iter().map(|field| field.id).collect()] {
                assert_eq!(self.matching(&filtered(fields, &ids, filter), split), *expected, "{filter}");
            }
        }
    }
}
