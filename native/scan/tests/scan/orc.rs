//! What is peculiar to ORC's types. The tests in `tests/formats` cover real writers, and pruning.

use std::sync::Arc;

use crampon_host::ErrorKind;
use crampon_model::{Field, FileFormat, NameMapping, Predicate, ScanDescription, Schema, Test};
use crampon_scan::describe_file;
use crampon_testkit::random::Generator;
use serde_json::json;

use crate::support::{Fixture, assert_fails, field, scan_of, structure};

#[test]
fn a_lone_file_is_described_by_its_attributes() {
    let (fixture, mut generator) = (Fixture::of(FileFormat::Orc, 10), Generator::new(0));
    let mut fields: Vec<_> = (1..200).map(|id| Field::optional(id, format!("f{id}"), generator.primitive())).collect();
    fields.push(field(200, "payload", "variant"));
    fixture.write("data", &fields, &[vec![None; fields.len()]]);
    let (scan, split) = describe_file(Arc::new(fixture.storage.clone()), "data").unwrap();
    assert_eq!((scan.schema, split.format), (Schema::new(fields), FileFormat::Orc));
}

#[test]
fn a_time_beyond_nanoseconds_is_an_error_only_where_nanoseconds_are_wanted() {
    let fixture = Fixture::of(FileFormat::Orc, 10);
    let written = [structure(-1, "outer", &[field(-2, "end", "timestamp")])];
    let split = fixture.data("data", &written, json!([[null], [{"-2": "9999-12-31T00:00:00"}]]));
    let scan = |type_name| {
        let fields = [field(3, "absent", "int"), structure(1, "outer", &[field(2, "end", type_name)])];
        ScanDescription { name_mapping: Some(NameMapping::of(&fields)), ..scan_of(&fields) }
    };
    fixture.assert_reads(&scan("timestamp"), &split, json!([[null, null], [null, {"2": "9999-12-31T00:00:00"}]]));
    assert_fails(fixture.rows(&scan("timestamp_ns"), &split), ErrorKind::Corrupt, &["data", "2262"]);
    let null_structs = ScanDescription {
        projection: Some(Schema::default()),
        filter: Some(Predicate::test(1, Test::IsNull)),
        ..scan("timestamp_ns")
    };
    assert_eq!(fixture.count(&null_structs, &split), 1);
}

#[test]
fn a_struct_that_stores_no_field_is_still_null_or_present() {
    let (fixture, fields) =
        (Fixture::of(FileFormat::Orc, 10), [structure(1, "outer", &[field(2, "later", "unknown")])]);
    let rows = json!([[null], [{"2": null}]]);
    fixture.assert_reads(&scan_of(&fields), &fixture.data("data", &fields, rows.clone()), rows);
}
