//! Damaged, missing and wrong files give errors that name them.

use std::fs;

use crampon_host::ErrorKind::{Corrupt, NotFound, Unsupported};
use crampon_table::PlanOptions;
use crampon_testkit::table::{Entry, Manifest, TestTable, block_boundaries};
use rand::prelude::*;
use serde_json::json;

use crate::{assert_fails, open, schema, splits};

const METADATA: &str = "metadata/v3.metadata.json";
const LIST: &str = "metadata/list-2.avro";
const DATA_MANIFEST: &str = "metadata/manifest-1-0.avro";
const DELETE_MANIFEST: &str = "metadata/manifest-2-0.avro";
const FILES: [&str; 4] = [METADATA, LIST, DATA_MANIFEST, DELETE_MANIFEST];

fn sound_table(codec: &'static str) -> TestTable {
    let mut table = TestTable::new(&schema());
    table.add_spec(1, &[(2, 1000, "identity")]);
    let manifest = |entries: [Entry; 4]| Manifest {
        codec,
        ..Manifest::partitioned(1, &[(1000, json!("string"))], entries.map(|entry| entry.with("partition", ["x"])))
    };
    table.commit(&[manifest(["a", "b", "c", "d"].map(Entry::data))]);
    table.commit(&[manifest([
        Entry::position_deletes("p").with_path_bounds("a", "c"),
        Entry::deletion_vector("v", "d", 4, 40),
        Entry::equality_deletes("e", &[1, 2]),
        Entry::equality_deletes("f", &[1]),
    ])]);
    table.metadata["snapshots"][1]["summary"] = json!({"added-delete-files": "4"});
    table.write(METADATA, table.metadata.to_string());
    table
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    let table = sound_table("deflate");
    for name in FILES {
        let whole = fs::read(table.path(name)).unwrap();
        let boundaries = block_boundaries(&whole);
        assert_eq!(boundaries.is_empty(), name == METADATA);
        for length in (0..whole.len()).filter(|length| length % 13 == 0 || length + 200 > whole.len()).chain(boundaries)
        {
            table.write(name, &whole[..length]);
            assert_fails(splits(&table), Corrupt, &[name]);
        }
        table.write(name, whole);
    }
}

#[test]
fn encryption_is_refused_wherever_it_is_declared() {
    let refuses = |manifest: Manifest, key_id: Option<&str>, name: &str| {
        let mut table = TestTable::new(&schema());
        table.commit(&[manifest]);
        table.metadata["snapshots"][0]["key-id"] = json!(key_id);
        table.save();
        assert_fails(splits(&table), Unsupported, &[name, "is encrypted"]);
    };
    let plain = || Manifest::new([Entry::data("plain").with("key_metadata", "")]);
    refuses(plain(), Some("key"), "snapshot 1");
    refuses(Manifest { listed: json!({"key_metadata": "key"}), ..plain() }, None, "manifest-1-0.avro");
    for entry in [Entry::data("secret"), Entry::deletion_vector("secret", "a", 4, 40)] {
        refuses(Manifest::new([entry.with("key_metadata", "key")]), None, "secret");
    }
    let mut table = TestTable::new(&schema());
    table.commit(&[plain()]);
    assert_eq!(splits(&table).unwrap().len(), 1);
}

#[test]
fn changed_bytes_never_panic_or_hang() {
    let random = &mut StdRng::seed_from_u64(1);
    for codec in ["null", "deflate", "snappy", "zstandard"] {
        let table = sound_table(codec);
        for name in FILES {
            let whole = fs::read(table.path(name)).unwrap();
            let body = block_boundaries(&whole).first().copied().unwrap_or(0);
            let mut errors = 0;
            for round in 0..200 {
                let mut damaged = whole.clone();
                let start = random.random_range(if round % 4 == 0 { 0 } else { body }..whole.len());
                // A run of high bytes reads as an enormous length or count.
                let (byte, run) =
                    if random.random() { (random.random(), 1) } else { (0xfe, random.random_range(1..10)) };
                damaged[start..whole.len().min(start + run)].fill(byte);
                table.write(name, damaged);
                errors += usize::from(splits(&table).is_err());
            }
            assert!(errors > 100, "{codec} {name}: only {errors} errors");
            table.write(name, whole);
        }
    }
}

#[test]
fn a_missing_or_wrong_file_is_named() {
    for (name, wrong, cause) in [
        (METADATA, LIST, "not valid Iceberg table metadata"),
        (LIST, METADATA, "not an Avro file"),
        (LIST, DATA_MANIFEST, "not a valid manifest list"),
        (DATA_MANIFEST, LIST, "not a valid manifest"),
        (DATA_MANIFEST, DELETE_MANIFEST, "not of the kind"),
        (DELETE_MANIFEST, DATA_MANIFEST, "not of the kind"),
    ] {
        let table = sound_table("null");
        fs::copy(table.path(wrong), table.path(name)).unwrap();
        assert_fails(splits(&table), Corrupt, &[name, cause]);
        if name != METADATA {
            fs::remove_file(table.path(name)).unwrap();
            assert_fails(splits(&table), NotFound, &[name]);
        }
    }
}

#[test]
fn an_error_ends_the_plan() {
    let mut table = TestTable::new(&schema());
    table.commit(&[
        Manifest::new([Entry::data("a"), Entry::data("b").with("status", 7)]),
        Manifest::new([Entry::data("c")]),
    ]);
    let mut plan = open(table.folder()).unwrap().plan(&PlanOptions::default()).unwrap();
    assert_fails(plan.next().unwrap(), Corrupt, &[DATA_MANIFEST, "the entry for b", "status 7"]);
    assert!(plan.next().is_none());
}

#[test]
fn metadata_that_contradicts_itself_is_an_error() {
    for (pointer, value, kind, cause) in [
        ("/format-version", json!(4), Unsupported, "format version 4"),
        ("/format-version", json!("two"), Corrupt, "not valid Iceberg table metadata"),
        ("/schemas", json!([]), Corrupt, "no schema"),
        ("/schemas/0/fields/0/type", json!("vector"), Unsupported, "vector"),
        ("/schemas/0/fields/0/id", json!(2), Corrupt, "field id 2 twice"),
        ("/schemas/0/fields/0/id", json!(5), Corrupt, "equality deletes use field 1"),
        ("/schemas/0/fields/1/type", json!("int"), Corrupt, "no valid int"),
        ("/current-schema-id", json!(9), Corrupt, "no schema 9"),
        ("/current-snapshot-id", json!(9), Corrupt, "snapshot, 9,"),
        ("/partition-specs/1/spec-id", json!(9), Corrupt, "no partition spec 1"),
        ("/snapshots/1/manifest-list", json!(null), Corrupt, "no manifest list"),
    ] {
        let mut table = sound_table("null");
        *table.metadata.pointer_mut(pointer).unwrap() = value;
        table.save();
        assert_fails(splits(&table), kind, &[table.folder(), cause]);
    }
}

#[test]
fn deeply_nested_metadata_does_not_overflow_the_stack() {
    let table = sound_table("null");
    table.write(
        METADATA,
        format!(r#"{{"format-version": 2, "schema": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000)),
    );
    assert_fails(splits(&table), Corrupt, &[METADATA, "recursion limit"]);
}

#[test]
fn entries_that_cannot_be_applied_are_errors() {
    let one = |entry| Manifest::new([entry]);
    let listed = |listed, entry| Manifest { listed, ..one(entry) };
    for (manifest, kind, cause) in [
        (one(Entry::data("a").with("status", 0)), Corrupt, "no sequence number"),
        (one(Entry::data("a").with("content", 3)), Corrupt, "content type 3"),
        (one(Entry::data("a").with("file_format", "lance")), Unsupported, "`lance`"),
        (one(Entry::equality_deletes("e", &[])), Corrupt, "equality ids"),
        (one(Entry::deletion_vector("v", "a", 4, 40).with("content_offset", json!(null))), Corrupt, "an offset"),
        (listed(json!({"content": 2}), Entry::data("a")), Corrupt, "content type 2"),
        (listed(json!({"first_row_id": i64::MAX}), Entry::data("a")), Corrupt, "row ids"),
        (Manifest { spec_id: 1, ..one(Entry::data("a")) }, Corrupt, "no value for part1000"),
        (Manifest { codec: "xz", ..one(Entry::data("a")) }, Unsupported, "`xz`"),
    ] {
        let mut table = TestTable::new(&schema());
        table.add_spec(1, &[(2, 1000, "identity")]);
        table.commit(&[manifest]);
        assert_fails(splits(&table), kind, &[DATA_MANIFEST, cause]);
    }
}

#[test]
fn an_encrypted_manifest_is_unsupported() {
    let table = sound_table("null");
    table.write(DATA_MANIFEST, b"AGS1\x00\x00\x10\x00 and cipher text");
    assert_fails(splits(&table), Unsupported, &[DATA_MANIFEST, "encrypted"]);
}
