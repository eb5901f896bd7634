//! `crampon scan`.

mod corpus;
mod failures;
mod filters;
mod formats;
mod inspect;
mod tables;
mod types;

use std::process::{Command, Output};

use arrow_array::RecordBatch;
use crampon_model::{Field, Schema, Type, Value};
use crampon_testkit::table::{Entry, Manifest, TestTable};
use crampon_testkit::{Row, arrays, files};

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crampon"));
    command.arg("scan").args(arguments);
    command
}

fn run(arguments: &[&str]) -> Output {
    command(arguments).output().unwrap()
}

/// The standard output of a run that must succeed without a word on standard error.
#[track_caller]
fn bytes(arguments: &[&str]) -> Vec<u8> {
    let output = run(arguments);
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(0), ""));
    output.stdout
}

#[track_caller]
fn text(arguments: &[&str]) -> String {
    String::from_utf8(bytes(arguments)).unwrap()
}

fn write_parquet(table: &TestTable, name: &str, batch: RecordBatch) -> String {
    table.write(name, files::parquet([batch], files::row_groups_of(10_000)))
}

/// A table of one data file, `data`.
fn table_of(fields: &[Field], rows: &[Row]) -> TestTable {
    let mut table = TestTable::new(&Schema::new(fields.into()));
    let path = write_parquet(&table, "data", arrays::batch(fields, rows));
    table.commit(&[Manifest::new([Entry::data(&path)])]);
    table
}

/// A table whose `id` counts up from 0 through the files `data0`, `data1` and so on.
fn numbered_table(files: i64, rows_per_file: i64) -> TestTable {
    let fields = [Field::required(1, "id", Type::Long)];
    let mut table = TestTable::new(&Schema::new(fields.to_vec()));
    let entries = (0..files).map(|file| {
        let rows: Vec<_> = (0..rows_per_file).map(|row| vec![Some(Value::Long(file * rows_per_file + row))]).collect();
        Entry::data(&write_parquet(&table, &format!("data{file}"), arrays::batch(&fields, &rows)))
    });
    table.commit(&[Manifest::new(entries.collect::<Vec<_>>())]);
    table
}

/// The first column of a scan, in the order printed.
#[track_caller]
fn ids(arguments: &[&str]) -> Vec<i64> {
    let csv = text(&[arguments, &["--format", "csv"]].concat());
    csv.lines().skip(1).map(|line| line.split(',').next().unwrap().parse().unwrap()).collect()
}
