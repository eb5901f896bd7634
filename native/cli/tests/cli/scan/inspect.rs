//! `crampon inspect`, on the tables that the tests of `scan` build.

use std::process::{Command, Output};

use crampon_model::{Field, Schema, Type, Value};
use crampon_testkit::table::{Entry, Manifest, TestTable};
use serde_json::json;

use super::numbered_table;

fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_crampon")).arg("inspect").args(arguments).arg("--format=csv").output().unwrap()
}

#[track_caller]
fn lines(arguments: &[&str]) -> Vec<String> {
    let output = run(arguments);
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn a_table_is_described_without_its_data_files() {
    let id = Field { initial_default: Some(Value::Int(7)), ..Field::required(1, "id", Type::Int) };
    let tags = Field::optional(2, "a.b", Type::List(Box::new(Field::optional(3, "element", Type::String))));
    let mut table = TestTable::new(&Schema::new(vec![id, tags]));
    table.add_spec(1, &[(1, 1000, "bucket[4]")]);
    table.metadata["default-spec-id"] = json!(1);
    let file = Entry::data("a").with("partition", [3]).with("record_count", 12);
    table.commit(&[Manifest::partitioned(1, &[(1000, json!("int"))], [file])]);
    table.commit(&[Manifest::new([Entry::equality_deletes("e", &[1])])]);
    table.metadata["snapshots"][1]["timestamp-ms"] = json!(1500);
    table.metadata["snapshots"][1]["parent-snapshot-id"] = json!(1);
    table.metadata["snapshots"][1]["summary"] = json!({"operation": "delete"});
    table.save();

    let schema = ["1,id,int,true,7,", r#"2,"""a.b""",list,false,,"#, r#"3,"""a.b"".element",string,false,,"#];
    assert_eq!(lines(&[table.folder(), "schema"])[1..], schema);
    assert_eq!(lines(&[table.folder(), "snapshots"])[2], "2,1,1970-01-01T00:00:01.500000+00:00,delete,0,main");
    assert_eq!(lines(&[table.folder(), "files"])[1..], [r#"12,100,1,1,parquet,"{""part1000"":3}",a"#]);
    assert!(lines(&[table.folder(), "files", "--snapshot=1"])[1].starts_with("12,100,0,"));
    let summary = lines(&[table.folder()]);
    for line in ["format-version,2", "partitioning,bucket[4](id)", "rows-before-deletes,12", "delete-files,1"] {
        assert!(summary.contains(&line.to_owned()), "{line} is not in {summary:?}");
    }
}

#[test]
fn a_single_file_has_only_a_schema() {
    let table = numbered_table(1, 1);
    let file = format!("{}/data0", table.folder());
    assert_eq!(lines(&[&file]), ["id,path,type,required,default,doc", "1,id,long,false,,"]);
    assert_eq!(run(&[&file, "snapshots"]).status.code(), Some(2));
}

#[test]
fn an_orc_file_of_any_name_is_inspected_and_scanned() {
    let fields = [Field::optional(7, "id", Type::Long), Field::optional(8, "key", Type::Uuid)];
    let rows: Vec<_> = (0..5).map(|id| vec![Some(Value::Long(id)), None]).collect();
    let table = numbered_table(1, 1);
    let file = table.write("stripes", crampon_testkit::orc_data::file(&fields, &rows, 2));
    assert_eq!(lines(&[&file])[1..], ["7,id,long,false,,", "8,key,uuid,false,,"]);
    assert_eq!(super::ids(&[&file, "--select", "_pos", "--where", "id > 2"]), [3, 4]);
}
