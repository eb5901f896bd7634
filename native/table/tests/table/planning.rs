//! What a plan says of a snapshot.

use std::sync::Arc;

use crampon_host::{ErrorKind, LocalStorage};
use crampon_model::{DeleteFile, Field, FileFormat, Relocation, ScanDescription, Schema, SplitDescription, Type};
use crampon_table::SnapshotChoice::{Current, Id};
use crampon_table::{PlanOptions, Table};
use crampon_testkit::table::{Entry, Manifest, TestTable};
use serde_json::{Value as Json, json};

use crate::{assert_fails, delete_paths, open, paths, schema, splits};

#[test]
fn a_split_describes_its_file_and_each_kind_of_delete() {
    let mut table = TestTable::new(&schema());
    table.commit(&[Manifest::new([Entry::data("a%20b").with("file_format", "orc"), Entry::data("c")])]);
    table.commit(&[Manifest::new([
        Entry::position_deletes("p").with("file_format", "AVRO"),
        Entry::deletion_vector("v", "c", 4, 40),
        Entry::equality_deletes("e", &[2, 1]).with("file_size_in_bytes", -1),
    ])]);
    let file_size = Some(100);
    let equality = DeleteFile::Equality {
        path: "e".into(),
        format: FileFormat::Parquet,
        file_size: None,
        equality_ids: vec![2, 1],
    };
    let split = |path, format, positions| SplitDescription {
        file_size,
        spec_id: Some(0),
        data_sequence_number: Some(1),
        deletes: vec![positions, equality.clone()],
        ..SplitDescription::new(path, format)
    };
    let expected = [
        split("a%20b", FileFormat::Orc, DeleteFile::Position { path: "p".into(), format: FileFormat::Avro, file_size }),
        split(
            "c",
            FileFormat::Parquet,
            DeleteFile::DeletionVector { path: "v".into(), file_size, offset: 4, length: 40 },
        ),
    ];
    assert_eq!(splits(&table).unwrap(), expected);
}

#[test]
fn every_codec_is_read() {
    let names: Vec<_> = (0..10).map(|number| format!("file{number}")).collect();
    for codec in ["null", "deflate", "snappy", "zstandard"] {
        let mut table = TestTable::new(&schema());
        table.commit(&[Manifest {
            codec,
            ..Manifest::new(names.iter().map(|name| Entry::data(name)).collect::<Vec<_>>())
        }]);
        assert_eq!(paths(&table), names, "{codec}");
    }
}

#[test]
fn manifest_fields_go_by_id_and_by_name_only_without_one() {
    let swap_names = |schema: String| {
        schema.replace("file_path", "swap").replace("file_format", "file_path").replace("swap", "file_format")
    };
    for edit_schema in [swap_names, |schema: String| schema.replace("field-id", "other")] {
        let mut table = TestTable::new(&schema());
        table.add_spec(1, &[(2, 1000, "identity")]);
        let manifest =
            Manifest::partitioned(1, &[(1000, json!("string"))], [Entry::data("a").with("partition", ["x"])]);
        table.commit(&[Manifest { edit_schema, ..manifest }]);
        let split = &splits(&table).unwrap()[0];
        assert_eq!((split.path.as_str(), &split.partition[&1000]), ("a", &json!("x")));
    }
}

#[test]
fn sequence_numbers_and_row_ids_are_inherited() {
    let mut table = TestTable::new(&schema());
    let file = |name, rows: i64| Entry::data(name).with("record_count", rows);
    let entries = [
        file("inherits", 10),
        file("gone", 1000).with("status", 2),
        file("rewritten", 20).with("status", 0).with("sequence_number", 3).with("first_row_id", 7),
        file("upgraded", 30).with("status", 0).with("sequence_number", 0),
        file("backdated", 40).with("sequence_number", 5),
    ];
    let with_lineage =
        Manifest { listed: json!({"sequence_number": 9, "first_row_id": 100}), ..Manifest::new(entries) };
    table.commit(&[with_lineage, Manifest::new([file("without lineage", 1)])]);
    let mut plan = open(table.folder()).unwrap().plan(&PlanOptions::default()).unwrap();
    let numbers = std::iter::from_fn(|| plan.next_file().unwrap())
        .map(|file| (file.split.data_sequence_number.unwrap(), file.split.first_row_id));
    assert_eq!(numbers.collect::<Vec<_>>(), [(9, Some(100)), (3, Some(7)), (0, Some(110)), (5, Some(140)), (1, None)]);
}

#[test]
fn a_snapshot_has_its_own_schema_and_the_table_the_current_one() {
    let mut table = TestTable::new(&schema());
    table.commit(&[Manifest::new([Entry::data("a")])]);
    table.commit(&[Manifest::new([Entry::data("b")])]);
    let renamed = Schema { schema_id: 1, ..Schema::new(vec![Field::required(1, "key", Type::Long)]) };
    table.evolve(&renamed);
    table.save();
    let table = open(table.folder()).unwrap();
    for (snapshot, expected, files) in [(Current, renamed, 2), (Id(2), schema(), 2), (Id(1), schema(), 1)] {
        let plan = table.plan(&PlanOptions { snapshot, ..PlanOptions::default() }).unwrap();
        assert_eq!((plan.description().schema.clone(), plan.count()), (expected, files));
    }
    let plan = |snapshot, column: &str| {
        table.plan(&PlanOptions { snapshot, select: vec![column.into()], ..PlanOptions::default() })
    };
    assert_eq!(plan(Id(1), "region").unwrap().description().projection.as_ref().unwrap().fields, schema().fields[1..]);
    assert_fails(plan(Current, "region"), ErrorKind::NotFound, &["no column `region`"]);
    assert_fails(plan(Id(77), "id"), ErrorKind::NotFound, &["v4.metadata.json", "no snapshot 77"]);
}

#[test]
fn a_dropped_column_still_serves_as_equality_key_and_partition_source() {
    let mut table = TestTable::new(&schema());
    table.add_spec(1, &[(2, 1000, "identity"), (99, 1001, "identity"), (1, 1002, "future[3]")]);
    let types = [(1000, json!("string")), (1001, json!("int")), (1002, json!("int"))];
    let manifest =
        |entry: Entry, last| Manifest::partitioned(1, &types, [entry.with("partition", json!(["x", 1, last]))]);
    table.commit(&[manifest(Entry::data("a"), 1), manifest(Entry::data("b"), 2)]);
    table.commit(&[manifest(Entry::equality_deletes("e", &[2]), 1)]);
    table.evolve(&Schema { schema_id: 1, ..Schema::new(schema().fields[..1].into()) });
    table.metadata["properties"] = json!({"schema.name-mapping.default": r#"[{"field-id": 1, "names": ["old"]}]"#});
    table.save();

    let scan = open(table.folder()).unwrap().plan(&PlanOptions::default()).unwrap().description().clone();
    assert_eq!(scan.other_schemas, [schema()]);
    assert_eq!(scan.name_mapping.as_ref().unwrap().find("old").unwrap().field_id, Some(1));
    assert_eq!(ScanDescription::from_json(&scan.to_json().unwrap()).unwrap(), scan);
    let splits = splits(&table).unwrap();
    assert_eq!(json!(splits[0].partition), json!({"1000": "x"}));
    assert_eq!(splits.iter().map(delete_paths).collect::<Vec<_>>(), [vec!["e"], vec![]]);
}

fn fixed(size: usize) -> Json {
    json!({"type": "fixed", "name": "value", "size": size})
}

fn table_partitioned_by(column_type: &str) -> TestTable {
    let mut table = TestTable::new(&Schema::new(vec![Field::optional(1, "value", column_type.parse().unwrap())]));
    table.add_spec(1, &[(1, 1000, "identity")]);
    table
}

fn manifest_of(entry: Entry, (avro_type, value): (Json, Json)) -> Manifest {
    Manifest::partitioned(1, &[(1000, avro_type)], [entry.with("partition", [value])])
}

#[test]
fn identity_values_of_every_type_are_spelled_as_iceberg_json() {
    let uuid = "01010101-0101-0101-0101-010101010101";
    let wide =
        json!({"type": "fixed", "name": "wide", "size": 16, "logicalType": "decimal", "precision": 38, "scale": 2});
    for (column_type, avro_type, written, expected) in [
        ("boolean", json!("boolean"), json!(true), json!(true)),
        ("int", json!("int"), json!(-3), json!(-3)),
        ("long", json!("int"), json!(7), json!(7)),
        ("float", json!("float"), json!("NaN"), json!("NaN")),
        ("double", json!("float"), json!(1.5), json!(1.5)),
        ("decimal(38, 2)", wide, json!((1 - 10i128.pow(38)).to_be_bytes()), json!(format!("-{}.99", "9".repeat(36)))),
        ("date", json!({"type": "int", "logicalType": "date"}), json!(-1), json!("1969-12-31")),
        ("time", json!("long"), json!(1), json!("00:00:00.000001")),
        ("timestamptz", json!("long"), json!(-1), json!("1969-12-31T23:59:59.999999+00:00")),
        ("timestamp_ns", json!("long"), json!(1), json!("1970-01-01T00:00:00.000000001")),
        ("string", json!("string"), json!("é%20"), json!("é%20")),
        ("string", json!("string"), json!(null), json!(null)),
        ("uuid", fixed(16), json!(vec![1; 16]), json!(uuid)),
        ("uuid", json!("string"), json!(uuid), json!(uuid)),
        ("fixed[2]", fixed(2), json!([0, 255]), json!("00ff")),
        ("binary", json!("bytes"), json!([171]), json!("ab")),
    ] {
        let mut table = table_partitioned_by(column_type);
        table.commit(&[manifest_of(Entry::data("a"), (avro_type, written))]);
        assert_eq!(splits(&table).unwrap()[0].partition[&1000], expected, "{column_type}");
    }
}

#[test]
fn a_fixed_partition_value_may_have_a_length_before_it() {
    // Each of these also decodes the other way, to a wrong value and record count.
    for (written, expected) in [(json!([2]), "02"), (json!([2, 0x90]), "90")] {
        let mut table = table_partitioned_by("fixed[1]");
        let manifest = manifest_of(Entry::data("a").with("record_count", 100), (fixed(1), written));
        table.commit(&[Manifest { listed: json!({"added_rows_count": 100, "existing_rows_count": 0}), ..manifest }]);
        assert_eq!(splits(&table).unwrap()[0].partition[&1000], expected);
    }
}

#[test]
fn partitions_are_compared_as_the_spec_says_even_after_promotion() {
    let double = |value| (json!("double"), value);
    for (column_type, data, deletes, applies) in [
        ("long", (json!("int"), json!(5)), (json!("long"), json!(5)), true),
        ("double", (json!("float"), json!(1.5)), double(json!(1.5)), true),
        ("double", (json!("float"), json!("NaN")), double(json!("-NaN")), true),
        ("double", double(json!(0.0)), double(json!(-0.0)), false),
        ("decimal(9, 2)", (fixed(1), json!([254])), (fixed(4), json!([255, 255, 255, 254])), true),
        ("binary", (json!("bytes"), json!([0, 1])), (json!("bytes"), json!([1])), false),
        ("string", (json!("string"), json!(null)), (json!("string"), json!(null)), true),
        ("string", (json!("string"), json!(null)), (json!("string"), json!("")), false),
    ] {
        let mut table = table_partitioned_by(column_type);
        table.commit(&[manifest_of(Entry::data("a"), data), manifest_of(Entry::position_deletes("p"), deletes)]);
        assert_eq!(splits(&table).unwrap()[0].deletes.len(), usize::from(applies), "{column_type}");
    }
}

#[test]
fn partition_values_go_by_id_rather_than_position() {
    let mut table = TestTable::new(&schema());
    table.add_spec(1, &[(1, 1000, "identity"), (2, 1001, "identity")]);
    let entry = Entry::data("a").with("partition", json!(["x", 5]));
    table.commit(&[Manifest::partitioned(1, &[(1001, json!("string")), (1000, json!("long"))], [entry])]);
    assert_eq!(json!(splits(&table).unwrap()[0].partition), json!({"1000": 5, "1001": "x"}));
}

#[test]
fn the_slips_of_real_writers_are_tolerated() {
    let mut table = TestTable::new(&schema());
    table.add_spec(1, &[(2, 1000, "identity")]);
    let partitioned = Manifest::partitioned(1, &[(1000, json!("string"))], [Entry::data("d").with("partition", ["x"])]);
    table.commit(&[
        Manifest::new([Entry::data("a").with("partition", json!(null)).with("record_count", -1)]),
        Manifest { listed: json!({"manifest_length": 1_000_000}), ..Manifest::new([Entry::data("b")]) },
        Manifest { listed: json!({"manifest_length": 9, "added_files_count": 0}), ..Manifest::new([Entry::data("c")]) },
        Manifest { has_header: false, listed: json!({"added_files_count": 50}), ..partitioned },
        Manifest::new([Entry::deletion_vector("v", "gone", 4, 40)]),
    ]);
    assert_eq!(paths(&table), ["a", "b", "c", "d"]);
    let splits = splits(&table).unwrap();
    assert_eq!(splits[3].partition[&1000], "x");
    assert!(splits.iter().all(|split| split.deletes.is_empty()));
}

#[test]
fn a_moved_table_is_read_through_its_relocations() {
    let mut table = TestTable::new(&schema());
    table.metadata["location"] = json!("old://bucket/t");
    table.commit(&[
        Manifest::new([Entry::data("/t/a")]),
        Manifest::new([Entry::deletion_vector("v", "old://bucket/t/a", 4, 9)]),
    ]);
    assert_fails(splits(&table), ErrorKind::Unsupported, &["old://bucket/t/metadata/list-1.avro"]);

    let relocations = ["old://bucket/t", "/t"].map(|from| Relocation { from: from.into(), to: table.folder().into() });
    let moved = Table::open(Arc::new(LocalStorage), table.folder(), relocations.to_vec()).unwrap();
    let mut plan = moved.plan(&PlanOptions::default()).unwrap();
    assert_eq!(plan.description().relocations, relocations);
    let split = plan.next().unwrap().unwrap();
    assert_eq!((split.path.as_str(), delete_paths(&split)), ("/t/a", vec!["v"]));
}

#[test]
fn a_null_partition_struct_gives_no_values() {
    let mut table = table_partitioned_by("int");
    let entry = Entry::data("a").with("partition", json!(null));
    table.commit(&[Manifest::partitioned(1, &[(1000, json!("int"))], [entry])]);
    assert!(splits(&table).unwrap()[0].partition.is_empty());
}

#[test]
fn a_long_of_65_bits_loses_its_highest() {
    let mut table = TestTable::new(&schema());
    let entries = ["a", "b", "c"].map(|path| Entry::data(path).with("file_size_in_bytes", (1u64 << 63) + 5));
    table.commit(&[Manifest { listed: json!({"manifest_length": u64::MAX}), ..Manifest::new(entries) }]);
    assert_eq!(splits(&table).unwrap().iter().map(|split| split.file_size).collect::<Vec<_>>(), [Some(5); 3]);
}
