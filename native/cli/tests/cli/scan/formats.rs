//! How rows are spelled.

use std::fs::File;

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use crampon_model::{Field, Schema, Type, Value};
use crampon_testkit::arrays;
use crampon_testkit::random::Generator;
use crampon_testkit::table::TestTable;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::LogicalType;
use serde_json::Value as Json;

use super::{bytes, numbered_table, table_of, text};

#[test]
fn jsonl_spells_each_type_in_one_way() {
    let cases = [
        ("boolean", Value::Boolean(true), "true"),
        ("int", Value::Int(i32::MIN), "-2147483648"),
        ("long", Value::Long(i64::MAX), "9223372036854775807"),
        ("float", Value::Float(0.1), "0.1"),
        ("float", Value::Float(f32::NAN), r#""NaN""#),
        ("float", Value::Float(f32::INFINITY), r#""Infinity""#),
        ("double", Value::Double(0.1 + 0.2), "0.30000000000000004"),
        ("double", Value::Double(-0.0), "-0.0"),
        ("double", Value::Double(f64::NEG_INFINITY), r#""-Infinity""#),
        ("decimal(9,3)", Value::Decimal(-50), r#""-0.050""#),
        ("decimal(38,0)", Value::Decimal(10i128.pow(37)), r#""10000000000000000000000000000000000000""#),
        ("date", Value::Int(-1), r#""1969-12-31""#),
        ("time", Value::Long(86_399_000_000), r#""23:59:59.000000""#),
        ("timestamp", Value::Long(-1), r#""1969-12-31T23:59:59.999999""#),
        ("timestamptz", Value::Long(0), r#""1970-01-01T00:00:00.000000+00:00""#),
        ("timestamp_ns", Value::Long(1), r#""1970-01-01T00:00:00.000000001""#),
        ("timestamptz_ns", Value::Long(-1), r#""1969-12-31T23:59:59.999999999+00:00""#),
        ("string", Value::String("é\"\\\n\u{1}".into()), r#""é\"\\\n\u0001""#),
        ("uuid", Value::Binary((0xa0..0xb0).collect()), r#""a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf""#),
        ("fixed[16]", Value::Binary(vec![0xab; 16]), r#""abababababababababababababababab""#),
        ("binary", Value::Binary(vec![0, 0xfe]), r#""00fe""#),
    ];
    let fields = (1..).zip(&cases).map(|(id, case)| Field::optional(id, format!("c{id}"), case.0.parse().unwrap()));
    let values = cases.iter().map(|case| Some(case.1.clone())).collect();
    let table = table_of(&fields.collect::<Vec<_>>(), &[values, vec![None; cases.len()]]);
    let line = |spell: fn(&'static str) -> &'static str| {
        let members = (1..).zip(&cases).map(|(id, case)| format!("\"c{id}\":{}", spell(case.2)));
        format!("{{{}}}\n", members.collect::<Vec<_>>().join(","))
    };
    assert_eq!(text(&[table.folder(), "--format", "jsonl"]), line(|spelling| spelling) + &line(|_| "null"));
}

fn mixed_table() -> TestTable {
    let list = Type::List(Box::new(Field::optional(5, "element", Type::Uuid)));
    let map = Type::Map(Box::new([Field::required(4, "key", Type::Int), Field::optional(6, "value", list)]));
    let fields = [
        Field::optional(1, "id", Type::Int),
        Field::optional(2, "a \"name\"", Type::String),
        Field::optional(3, "map", map),
    ];
    let name = |name: &str| Some(Value::String(name.into()));
    let entries = Value::Map(vec![(Value::Int(1), Some(Value::List(vec![None]))), (Value::Int(2), None)]);
    table_of(
        &fields,
        &[
            vec![Some(Value::Int(1)), name("東京"), Some(entries)],
            vec![Some(Value::Int(-200)), name("a,\n\u{1b}"), Some(Value::Map(Vec::new()))],
            vec![None, name(""), None],
        ],
    )
}

#[test]
fn csv_quotes_what_needs_it_and_keeps_null_apart_from_empty() {
    let expected = [
        r#"id,"a ""name""",map"#,
        r#"1,東京,"{""keys"":[1,2],""values"":[[null],null]}""#,
        "-200,\"a,\n\u{1b}\",\"{\"\"keys\"\":[],\"\"values\"\":[]}\"",
        r#","","#,
    ];
    assert_eq!(text(&[mixed_table().folder(), "--format", "csv"]), expected.join("\n") + "\n");
}

#[test]
fn the_table_format_aligns_wide_characters_and_escapes_control_characters() {
    let expected = [
        r#"  id  a "name"    map"#,
        r#"----  ----------  -------------------------------------"#,
        r#"   1  東京        {"keys":[1,2],"values":[[null],null]}"#,
        r#"-200  a,\n\u{1b}  {"keys":[],"values":[]}"#,
        r#"NULL              NULL"#,
    ];
    assert_eq!(text(&[mixed_table().folder()]), expected.join("\n") + "\n");
    let long = text(&[numbered_table(1, 2500).folder()]);
    assert!(long.lines().skip(2).map(|line| line.trim().parse::<i32>().unwrap()).eq(0..2500));
}

#[test]
fn an_empty_table_still_has_its_columns() {
    let table = TestTable::new(&Schema::new(vec![Field::required(1, "id", Type::Long)]));
    let output = |format| bytes(&[table.folder(), "--format", format]);
    assert_eq!([output("table"), output("csv"), output("jsonl")], [&b"id\n--\n"[..], b"id\n", b""]);
    assert_eq!(StreamReader::try_new(&output("arrow")[..], None).unwrap().schema().field(0).name(), "id");
    assert_eq!(text(&[&table.write("empty", output("parquet")), "--format", "csv"]), "id\n");
}

#[test]
fn parquet_output_marks_uuids() {
    let table = mixed_table();
    let path = table.write("copy", bytes(&[table.folder(), "--format", "parquet"]));
    let file = ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap();
    assert_eq!(file.parquet_schema().column(3).logical_type_ref(), Some(&LogicalType::Uuid));
}

/// Iceberg's JSON is ours, but for the names of struct members and the digits of a float.
fn keyed_by_id(json: &Json, fields: &[Field]) -> Json {
    fn convert(json: &Json, json_type: &Type) -> Json {
        let each = |json: &Json, field: &Field| {
            json.as_array().unwrap().iter().map(|item| convert(item, &field.field_type)).collect::<Json>()
        };
        match json_type {
            _ if json.is_null() => Json::Null,
            Type::Struct(fields) => keyed_by_id(json, fields),
            Type::List(element) => each(json, element),
            Type::Map(entry) => {
                serde_json::json!({"keys": each(&json["keys"], &entry[0]), "values": each(&json["values"], &entry[1])})
            }
            _ => json.clone(),
        }
    }
    fields.iter().map(|field| (field.id.to_string(), convert(&json[&field.name], &field.field_type))).collect()
}

#[test]
fn random_nested_rows_survive_jsonl_arrow_and_parquet() {
    for seed in 0..30 {
        let mut generator = Generator::new(seed);
        let fields = generator.fields(3);
        let rows: Vec<_> = (0..20).map(|_| generator.row(&fields)).collect();
        let table = table_of(&fields, &rows);
        // Compared as text, in which NaN equals itself. The limit makes the output a slice of a batch.
        let expected = format!("{:?}", &rows[..19]);
        let scan = |arguments: &[&str]| bytes(&[&[table.folder(), "--limit", "19"], arguments].concat());
        let spelled = |batch: RecordBatch| format!("{:?}", arrays::rows(&fields, &batch));

        let stream = scan(&["--format", "arrow"]);
        assert_eq!(spelled(StreamReader::try_new(&stream[..], None).unwrap().next().unwrap().unwrap()), expected);

        let path = table.path("copy.parquet");
        assert!(scan(&["--output", path.to_str().unwrap()]).is_empty());
        let mut file = ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap()).unwrap().build().unwrap();
        assert_eq!(spelled(file.next().unwrap().unwrap()), expected, "seed {seed}");

        let parse = |line: &str| {
            let json = keyed_by_id(&serde_json::from_str(line).unwrap(), &fields);
            fields
                .iter()
                .map(|field| Value::from_json(&json[field.id.to_string()], &field.field_type).unwrap())
                .collect()
        };
        let parsed: Vec<Vec<_>> = String::from_utf8(scan(&["--format", "jsonl"])).unwrap().lines().map(parse).collect();
        assert_eq!(format!("{parsed:?}"), expected, "seed {seed}");
    }
}
