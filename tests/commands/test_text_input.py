import json

import pytest
from command import Table, succeed

SCHEMA = "id bigint NOT NULL, name varchar, price decimal(9, 2), born date, active boolean"
CLEAN = 'id,name,price,born,active\n1,"Müller, ""Jo""",19.90,1990-02-28,true\n2,,-0.50,,false\n'
ROWS = [
    {"id": 1, "name": 'Müller, "Jo"', "price": "19.90", "born": "1990-02-28", "active": True},
    {"id": 2, "name": None, "price": "-0.50", "born": None, "active": False},
]
SEMICOLONS = 'id;name;price;born;active\n1;"Müller, ""Jo""";19.90;1990-02-28;true\n2;;-0.50;;false\n'
SAVED = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "no last line end": CLEAN.strip().encode(),
    "semicolons": SEMICOLONS.encode(),
    "spaces": SEMICOLONS.replace(";", "; ").replace('"Müller, ""Jo"""', 'Müller, "Jo"').encode(),
    "decimal commas": SEMICOLONS.replace(".", ",").encode(),
    "separator line": ("sep=;\n" + SEMICOLONS).encode(),
    "letter case": CLEAN.replace("id,name", " ID ,Name").replace("true", "TRUE").encode(),
    "empty rows": ("\n" + CLEAN.replace("\n", "\n,,,,\n\n  \n")).encode(),
    "trailing delimiters": CLEAN.replace("\n", ",,\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_as_people_save_it_loads_as_the_clean_file(table, tmp_path, form):
    file = tmp_path / "people.csv"
    file.write_bytes(SAVED[form])
    table.create(SCHEMA, [])("insert", file)
    assert table.rows() == ROWS
    inferred = Table(tmp_path / "inferred")
    inferred("create", "--from", file)
    assert [list(row.values()) for row in inferred.rows()] == [
        [1, 'Müller, "Jo"', 19.9, "1990-02-28", True],
        [2, None, -0.5, None, False],
    ]


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        (b"id,born\r\n\r\n1,2024-01-02\r\n\r\n2,01/02/2024\r\n", 'line 5, column 2 (born): "01/02/2024"'),
        (b'id,name,price\n1,"two\nlines",1\n2,x,"1,230"\n', 'line 4, column 3 (price): "1,230" could have'),
        (b"id;price\n1;1,5\n2;1.230\n", 'line 3, column 2 (price): "1.230" is ambiguous'),
        (b"id\n1.000\n", 'line 2, column 1 (id): "1.000" could have'),
        (b"id,price\n1,0.125\n", "line 2, column 2 (price)"),
        (b"id\n9223372036854775808\n", "line 2, column 1 (id)"),
        (b"id,name\n,x\n", "line 2, column 1 (id): a value is required"),
        (b"name\nx\n", "column id: it is required"),
        (b"id,name\n1,a,b\n", "line 2, column 3: the row has 3 cells"),
        (b"id,name\n1\n", "line 2, column 2 (name): the row has 1 cells"),
        (b'id,name\n1,"open\n2,b\n', "line 2, column 2 (name): a quote is never closed"),
        (b"id,name\n1,M\xfcller\n", "line 2, column 2 (name): the text is not UTF-8"),
        (b"id,nmae\n1,x\n", "line 1, column 2 (nmae): there is no column `nmae`; the nearest name to `nmae` is `name`"),
        (b'id, name\n1, "x"\n', "line 2, column 2 (name): remove the space"),
        (b"id,ID\n1,2\n", "line 1, column 2 (ID): the header has this column twice"),
        (b"id,name;price\n1,a;2\n", "--delimiter"),
        (b"", "the file is empty"),
        (b"PK\x03\x04", "a spreadsheet"),
        (b'[{"id": 1}]', "one JSON array"),
        (b'{"id": 1}\n\n{"id": 2', "line 3: EOF"),
        (b'{"id": 1, "id": 2}', "line 1: the column id is given twice"),
        (b'{"id": 1, "name": [1]}', "line 1: column name: an object or an array"),
        (b'{"id": 1.5}', "line 1: column id"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(table, tmp_path, text, mention):
    (good := tmp_path / "good.csv").write_text(CLEAN)
    (bad := tmp_path / "bad").write_bytes(text)
    table.create(SCHEMA, []).refuses(mention, "insert", good, bad)
    table.refuses(f"{bad}: ", "insert", bad)


def test_options_settle_what_is_ambiguous(table):
    table.create(SCHEMA, [])
    succeed("insert", table.folder, "-", "--decimal-comma", "--delimiter", ";", input="id;price\n1;1,230\n")
    assert table.rows("--select", "price") == [{"price": "1.23"}]


def test_inferred_types_lose_nothing(table):
    text = (
        "zip,phone,big,exact,mixed,moment,zoned,nothing\n"
        "01234,+41441234567,99999999999999999999,0.12345678901234567890,1,2024-01-01,2024-01-01T01:00:00+01:00,\n"
        "99999,+15551234567,1,1,x,2024-01-01 10:00:00,2024-01-01T00:00:00Z,\n"
    )
    succeed("create", table.folder, "--from", "/dev/stdin", input=text)
    types = [field["type"] for field in table.metadata()["schemas"][0]["fields"]]
    assert types == "string|string|decimal(38, 0)|decimal(38, 20)|string|timestamp|timestamptz|string".split("|")


@pytest.mark.parametrize("form", ["jsonl", "csv", "arrow", "parquet"])
def test_what_scan_writes_can_be_inserted(table, tmp_path, form):
    schema = (
        "a real, b decimal(38, 10), c time, d timestamp(9) with time zone, e uuid, f varbinary, g fixed(2), "
        "h row(i array(row(j map(date, double))))"
    )
    row = {
        "a": "NaN",
        "b": "-1234567890123456789012345678.0123456789",
        "c": "23:59:59.999999",
        "d": "1969-12-31T23:59:59.999999999+00:00",
        "e": "f79c3e09-677c-4bbd-a479-3f349cb785e7",
        "f": "00ff",
        "g": "0102",
        "h": {"i": [{"j": {"keys": ["2024-02-29"], "values": [0.1]}}, None, {"j": None}]},
    }
    table.create(schema, [row], "--format-version", 3)
    table("scan", "--format", form, "--output", tmp_path / "copy")
    table("insert", tmp_path / "copy")
    assert table.rows() == [row, row]


def test_json_lines_infer_nested_types(table):
    rows = [{"id": 1, "tags": [], "place": {"x": 1}}, {"id": 2, "tags": ["a"], "place": {"x": 1.5, "y": None}}]
    table("create", "--from", "-", rows=rows)
    assert json.dumps(table.rows()[0]) == '{"id": 1, "tags": [], "place": {"x": 1.0, "y": null}}'
