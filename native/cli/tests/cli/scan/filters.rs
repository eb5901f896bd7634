//! `--where`, time travel, parallel splits, and what `--explain` reports of them.

use std::collections::HashMap;

use crampon_model::{Field, Schema, Type, Value};
use crampon_testkit::table::{Entry, Manifest, TestTable};
use crampon_testkit::{Row, arrays, files};
use serde_json::json;

use super::{ids, numbered_table, run, table_of, write_parquet};

#[track_caller]
fn explained(arguments: &[&str]) -> HashMap<String, u64> {
    let output = run(&[arguments, &["--explain", "--format", "arrow"]].concat());
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{report}");
    let pairs = report.lines().map(|line| line.split_once(' ').unwrap());
    pairs.map(|(name, count)| (name.to_owned(), count.trim().parse().unwrap())).collect()
}

/// Bytes that do not compress.
fn noise(seed: i64, length: usize) -> Value {
    let states =
        std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1)));
    Value::Binary(states.skip(2).map(|state| (state >> 56) as u8).take(length).collect())
}

#[test]
fn where_filters_a_table_and_a_file() {
    let person = Type::Struct(vec![Field::optional(3, "name", Type::String)]);
    let fields = [Field::required(1, "id", Type::Long), Field::optional(2, "person", person)];
    let row = |(name, id): (Option<&str>, i64)| {
        vec![Some(Value::Long(id)), name.map(|name| Value::Struct(vec![(3, Some(Value::String(name.into())))]))]
    };
    let rows: Vec<_> = [Some("Müller"), Some("muller"), None, Some("Miller")].into_iter().zip(0..).map(row).collect();
    let table = table_of(&fields, &rows);
    for source in [table.folder(), table.path("data").to_str().unwrap()] {
        for (filter, expected) in [
            ("person.name COLLATE de_CI_AI = 'muller'", &[0, 1][..]),
            ("person.name NOT LIKE 'M_ller'", &[1]),
            ("person IS NULL OR id BETWEEN 0.5 AND 1.5", &[1, 2]),
            ("-1e30 < id AND person.name <> 'muller'", &[0, 3]),
            ("id NOT IN (1, NULL)", &[]),
        ] {
            assert_eq!(ids(&[source, "--select", "id", "--where", filter]), expected, "{filter}");
        }
        let output = run(&[source, "--where", "person.nmae = 'a'"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8(output.stderr).unwrap().contains("the nearest name to `nmae` is `name`"));
    }
}

#[test]
fn a_version_is_chosen_by_ref_or_by_time_but_not_both() {
    let mut table = numbered_table(1, 2);
    let deletes = files::position_deletes(&[(&format!("{}/data0", table.folder()), 0)]);
    table.commit(&[Manifest::new([Entry::position_deletes(&write_parquet(&table, "deletes", deletes))])]);
    table.metadata["refs"] = json!({"before": {"snapshot-id": 1, "type": "tag"}});
    table.metadata["snapshot-log"] =
        json!([{"snapshot-id": 1, "timestamp-ms": 1000}, {"snapshot-id": 2, "timestamp-ms": 3_600_000}]);
    table.save();
    for (option, expected) in [
        ("--ref=before", &[0, 1][..]),
        ("--ref=main", &[1]),
        ("--as-of=1970-01-01 01:00", &[1]),
        ("--as-of=1970-01-01T01:30:00+01:00", &[0, 1]),
        ("--as-of=3599999", &[0, 1]),
    ] {
        assert_eq!(ids(&[table.folder(), option]), expected, "{option}");
    }
    assert_eq!(explained(&[table.folder()])["rows-deleted"], 1);
    for options in [["--ref=main", "--snapshot=1"], ["--as-of=soon", "--limit=1"]] {
        assert_eq!(run(&[table.folder(), options[0], options[1]]).status.code(), Some(2));
    }
}

#[test]
fn a_pruned_file_is_not_opened() {
    let mut table = numbered_table(1, 3);
    let missing = Entry::data("missing").with("lower_bounds", json!([[1, 100i64.to_le_bytes()]]));
    table.commit(&[Manifest::new([missing])]);
    let report = explained(&[table.folder(), "--where", "id < 2"]);
    let counts = ["data-files-kept", "data-files-pruned-by-statistics", "rows-returned"].map(|name| report[name]);
    assert_eq!(counts, [1, 1, 2]);
}

#[test]
fn a_path_reads_only_its_own_leaves() {
    let point = Type::Struct(vec![Field::optional(6, "x", Type::Binary), Field::optional(7, "y", Type::Binary)]);
    let map = Type::Map(Box::new([Field::required(4, "key", Type::Int), Field::optional(5, "value", point)]));
    let element = Type::Struct(vec![Field::optional(3, "my_map", map), Field::optional(8, "other", Type::Binary)]);
    let fields = [Field::optional(1, "my_col", Type::List(Box::new(Field::optional(2, "element", element))))];
    let row = |id: i64| {
        let point = Value::Struct(vec![(6, Some(noise(id, 2000))), (7, Some(noise(id, 500)))]);
        let map = Value::Map(vec![(Value::Int(1), Some(point))]);
        vec![Some(Value::List(vec![Some(Value::Struct(vec![(3, Some(map)), (8, Some(noise(id, 1000)))]))]))]
    };
    let table = table_of(&fields, &(0..1000).map(row).collect::<Vec<_>>());
    for (path, leaves) in [
        ("my_col.element.my_map.value.y", 500_000),
        ("my_col.element.other", 1_000_000),
        ("my_col.element.my_map", 2_500_000),
    ] {
        let read = explained(&[table.folder(), "--select", path])["bytes-read"];
        // The rest is the footer, the keys and page headers.
        assert!((leaves..leaves + 100_000).contains(&read), "{path}: {read}");
    }
}

#[test]
fn threads_share_one_large_file() {
    let fields = [Field::required(1, "id", Type::Long), Field::required(2, "padding", Type::Binary)];
    let rows: Vec<Row> = (0..350).map(|id| vec![Some(Value::Long(id)), Some(noise(id, 100_000))]).collect();
    let mut table = TestTable::new(&Schema::new(fields.to_vec()));
    let bytes = files::parquet([arrays::batch(&fields, &rows)], files::row_groups_of(20));
    let path = table.write("data", &bytes);
    // The recorded size is wrong, so that the last splits lie past the end.
    table.commit(&[Manifest::new([Entry::data(&path).with("file_size_in_bytes", 2 * bytes.len())])]);
    for (source, splits) in [(table.folder(), 5), (&path, 3)] {
        let arguments = [source, "--select", "id", "--threads", "3"];
        let mut all = ids(&arguments);
        all.sort_unstable();
        assert!(all.into_iter().eq(0..350));
        assert_eq!(explained(&arguments)["files-opened"], splits);
    }
}
