//! Scan and split descriptions, and relocation.

use crampon_host::ErrorKind;
use crampon_model::{Relocation, ScanDescription, SplitDescription, relocate};
use serde_json::{Value as Json, json};

fn split() -> Json {
    json!({
        "version": 1, "path": "d", "format": "parquet", "file-size": 9, "start": 4, "length": 5,
        "spec-id": 0, "partition": {"1000": "x", "1001": null},
        "deletes": [
            {"kind": "position", "path": "p", "format": "orc"},
            {"kind": "equality", "path": "e", "format": "avro", "file-size": 3, "equality-ids": [1]},
            {"kind": "deletion-vector", "path": "v", "offset": 4, "length": 40},
        ],
    })
}

#[test]
fn a_split_survives_its_json_and_hints_are_free() {
    let mut hinted = split();
    hinted["hints"] = json!({"anything": [1]});
    let written = SplitDescription::from_json(&hinted.to_string()).unwrap().to_json().unwrap();
    assert_eq!(written.parse::<Json>().unwrap(), split());
}

#[test]
fn an_unknown_member_is_an_error_that_names_it() {
    for pointer in ["", "/deletes/0", "/deletes/1", "/deletes/2"] {
        let mut json = split();
        json.pointer_mut(pointer).unwrap()["surprise"] = 1.into();
        let error = SplitDescription::from_json(&json.to_string()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.message().contains("surprise"), "{error}");
    }
    let scan = json!({"version": 1, "schema": {"fields": []}, "surprise": 1});
    assert!(ScanDescription::from_json(&scan.to_string()).unwrap_err().message().contains("surprise"));
}

#[test]
fn a_later_version_or_type_is_unsupported_and_nonsense_is_invalid() {
    let later_type =
        json!({"version": 1, "schema": {"fields": [{"id": 1, "name": "a", "required": true, "type": "interval"}]}});
    for (text, kind) in [
        (later_type.to_string(), ErrorKind::Unsupported),
        (r#"{"version": 2}"#.to_owned(), ErrorKind::Unsupported),
        (r#"{"schema": {"fields": []}}"#.to_owned(), ErrorKind::InvalidArgument),
        (r#"{"a":"#.repeat(100_000), ErrorKind::InvalidArgument),
    ] {
        assert_eq!(ScanDescription::from_json(&text).unwrap_err().kind(), kind);
    }
}

#[test]
fn the_longest_prefix_of_whole_segments_is_relocated_once() {
    let relocations = [("s3://b/t", "/x/"), ("s3://b/t/data/", "/y"), ("/x", "/z")];
    let relocations = relocations.map(|(from, to)| Relocation { from: from.into(), to: to.into() });
    for (path, expected) in [("s3://b/t/m%20", "/x/m%20"), ("s3://b/t/data/f", "/y/f"), ("s3://b/t2/f", "s3://b/t2/f")]
    {
        assert_eq!(relocate(&relocations, path), expected);
    }
}
