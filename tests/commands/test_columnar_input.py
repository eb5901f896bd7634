"""Files from pyarrow, which also reads what is written."""

import datetime
import decimal
import subprocess
import sys

import pyarrow
import pyarrow.orc
import pyarrow.parquet
import pytest
from command import BINARY

SAMPLE = pyarrow.table(
    {
        "id": pyarrow.array([1, 2], pyarrow.int16()),
        "name": pyarrow.array(["é", None], pyarrow.large_string()),
        "price": [decimal.Decimal("1.50"), None],
        "at": pyarrow.array([datetime.datetime(1969, 1, 1, 0, 0, 0, 1), None], pyarrow.timestamp("ns")),
        "items": [[{"count": 1}, None], None],
        "traits": pyarrow.array([[("a", 1.5)], []], pyarrow.map_(pyarrow.string(), pyarrow.float32())),
    }
)


def write_arrow(rows, path, new=pyarrow.ipc.new_file):
    with new(path, rows.schema, options=pyarrow.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(rows, max_chunksize=8192)


def write_stream(rows, path):
    write_arrow(rows.set_column(1, "name", rows["name"].dictionary_encode()), path, pyarrow.ipc.new_stream)


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.orc.write_table, write_arrow, write_stream])
def test_pyarrow_gets_back_what_it_wrote(table, tmp_path, write):
    write(SAMPLE, file := str(tmp_path / "sample"))
    table("create", "--from", file)
    [written] = table.folder.glob("data/*")
    read = pyarrow.parquet.read_table(written)
    assert read.to_pylist() == SAMPLE.to_pylist()
    assert [field.metadata[b"PARQUET:field_id"] for field in read.schema] == [b"1", b"2", b"3", b"4", b"5", b"6"]


@pytest.mark.parametrize(
    ("column", "values", "mention"),
    [
        ("integer", [2**31], "2147483648"),
        ("integer", [1.5], "has no exact int"),
        ("double", [2**53 + 1], "has no exact double"),
        ("decimal(4, 1)", [decimal.Decimal("1.25")], "has no exact decimal(4, 1)"),
        ("timestamp", pyarrow.array([1], pyarrow.timestamp("ns")), "cannot be held exactly"),
        ("timestamp with time zone", pyarrow.array([1], pyarrow.timestamp("us")), "cannot be stored as timestamptz"),
        ("varchar", [1], "cannot be stored as string"),
        ("row(a integer)", [{"b": 1}], "there is no column `b`"),
        ("row(a integer NOT NULL)", pyarrow.array([{"a": 1}, {"a": None}]), "column a: it is required"),
    ],
)
def test_a_value_is_never_changed_to_fit(table, tmp_path, column, values, mention):
    write_arrow(pyarrow.table({"value": values}), file := str(tmp_path / "sample"))
    table.create(f"value {column}", []).refuses(mention, "insert", file)


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, write_arrow, write_stream])
def test_a_file_that_is_cut_short_commits_nothing(table, tmp_path, write):
    write(SAMPLE, str(file := tmp_path / "sample"))
    table("create", "--from", file)
    file.write_bytes(file.read_bytes()[:-30])
    table.refuses(str(file), "insert", file)


def test_ten_thousand_partitions_fit_in_bounded_memory(table, tmp_path):
    ids = pyarrow.array(range(400_000))
    text = pyarrow.array(["x" * 400] * 400_000)
    write_arrow(pyarrow.table({"id": ids, "text": text}), file := str(tmp_path / "rows"))
    # Through a small process, since a child's peak starts at that of whoever forked it.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    command = [BINARY, "create", table.folder, "--from", file, "--partition-by", "bucket(id, 10000)"]
    limited = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh", sys.executable, "-c", measure, *command]
    kilobytes = int(subprocess.run(limited, check=True, capture_output=True, text=True).stdout.split()[-1])
    assert kilobytes < 300_000
    assert table("scan", "--select", "id", "--format", "csv").count("\n") == 400_001
    assert len(set(table("scan", "--select", "_partition", "--format", "jsonl").splitlines())) == 10_000
