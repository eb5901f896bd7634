"""Checks that `crampon scan` gives pyarrow's values for each Parquet file in a folder.

usage: compare_parquet.py CRAMPON FOLDER
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def plain(array: Any) -> list[Any]:
    """The values of an array, in a form that does not depend on widths or units, and in which NaN equals itself."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return plain(array.storage)
    if pa.types.is_dictionary(kind):
        return plain(array.dictionary_decode())
    values: list[Any]
    if pa.types.is_struct(kind):
        members = {field.name: plain(array.field(index)) for index, field in enumerate(kind)}
        values = [{name: column[row] for name, column in members.items()} for row in range(len(array))]
    elif pa.types.is_nested(kind):
        items, offsets = plain(array.values), array.offsets.to_pylist()
        if pa.types.is_map(kind):
            items = [tuple(entry.values()) for entry in items]
        values = [items[offsets[row] : offsets[row + 1]] for row in range(len(array))]
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        ticks = array.view(pa.int64() if kind.bit_width == 64 else pa.int32()).fill_null(0).to_pylist()
        values = [f"{tick * NANOSECONDS[kind.unit]} ns, zoned: {bool(getattr(kind, 'tz', None))}" for tick in ticks]
    else:
        values = [str(value) for value in array.to_pylist()]
    return [value if valid else None for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)]


def rows(table: Any) -> list[Any]:
    """The rows of a table, each as a dictionary."""
    return [row for batch in table.to_batches() for row in plain(batch.to_struct_array())]


def expected_rows(file: Path) -> list[Any]:
    """The rows by pyarrow, but for the two differences that docs/scans.md explains."""
    if file.name == "incorrect_map_schema.parquet":
        return [{"my_map": [("parent", "another"), ("name", "report")]}]
    expected = rows(pq.ParquetFile(file, coerce_int96_timestamp_unit="us").read())
    if file.name == "int96_from_spark.parquet":
        expected[5]["a"] = "9089380393200000000000 ns, zoned: False"
    return expected


def fault(crampon: str, file: Path) -> str | None:
    """What is wrong with the scan of a file, if anything."""
    run = subprocess.run([crampon, "scan", file, "--format", "arrow"], capture_output=True, check=False)
    if run.returncode != 0:
        return run.stderr.decode()
    table = pa.ipc.open_stream(run.stdout).read_all()
    table.validate(full=True)
    actual = rows(table)
    expected = expected_rows(file)
    for number, (ours, theirs) in enumerate(zip(actual, expected, strict=False)):
        if ours != theirs:
            return f"row {number} is {ours}, not {theirs}"
    return None if len(actual) == len(expected) else f"{len(actual)} rows, not {len(expected)}"


def main() -> int:
    """Prints each fault, and fails if there is one or if the folder has no files."""
    crampon, folder = sys.argv[1:]
    files = sorted(Path(folder).glob("*.parquet"))
    faults = [f"{file.name}: {text}" for file in files if (text := fault(crampon, file))]
    print(*faults, f"{len(files) - len(faults)} of {len(files)} files agree", sep="\n")
    return int(bool(faults) or not files)


if __name__ == "__main__":
    sys.exit(main())
