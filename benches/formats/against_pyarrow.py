"""Times Crampon's C interface against Apache ORC C++, as pyarrow calls it, and prints a line of JSON.

usage: against_pyarrow.py LIBCRAMPON FILE      (FILE.json is the scan description)
"""

import ctypes
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.dataset  # type: ignore[import-untyped]
import pyarrow.orc  # type: ignore[import-untyped]

RUNS = 7
# Enough for an ArrowArray or an ArrowSchema.
ArrowStruct = ctypes.c_uint64 * 10


class Crampon:
    """The few calls that reading one file takes."""

    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        self.library.crampon_error_message.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: Any) -> None:
        """Calls a function that ends in an error argument."""
        error = ctypes.c_void_p()
        if self.library[f"crampon_{name}"](*arguments, ctypes.byref(error)) != 0:
            raise RuntimeError(self.library.crampon_error_message(error).decode())

    def batches(self, file: Path) -> Iterator[Any]:
        """Every row of an ORC file."""
        context, scan, reader, exported = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p(), ArrowStruct()
        split = json.dumps({"version": 1, "path": str(file), "format": "orc"})
        self.call("context_new", *text("{}"), ctypes.byref(context))
        self.call("scan_new", context, None, *text(Path(f"{file}.json").read_text()), ctypes.byref(scan))
        self.call("scan_schema", scan, exported)
        schema = pa.Schema._import_from_c(ctypes.addressof(exported))
        self.call("reader_new", scan, *text(split), None, ctypes.byref(reader))
        while True:
            self.call("reader_next", reader, exported)
            release_callback = exported[8]
            if not release_callback:
                break
            yield pa.RecordBatch._import_from_c(ctypes.addressof(exported), schema)
        self.library.crampon_reader_free(reader)
        self.library.crampon_scan_free(scan)
        self.library.crampon_context_free(context)


def text(string: str) -> tuple[bytes, ctypes.c_uint64]:
    """A string as the two arguments that the C interface takes."""
    return string.encode(), ctypes.c_uint64(len(string.encode()))


def by_stripe(file: Path) -> Iterator[Any]:
    """One of pyarrow's two ways to read without holding the whole file."""
    reader = pyarrow.orc.ORCFile(file)
    return (reader.read_stripe(stripe) for stripe in range(reader.nstripes))


def by_batch(file: Path) -> Iterator[Any]:
    """The other, in batches of Crampon's size."""
    yield from pyarrow.dataset.dataset(file, format="orc").to_batches(batch_size=8192, use_threads=False)


def milliseconds(read: Callable[[Path], Iterable[Any]], file: Path, rows: int) -> float:
    """The time that reading takes, provided that it gives this many rows."""
    start = time.perf_counter()
    if sum(batch.num_rows for batch in read(file)) != rows:
        sys.exit(f"{file}: wrong number of rows")
    return (time.perf_counter() - start) * 1000


def main() -> None:
    """Checks that every value agrees, then times the readers by turns."""
    crampon, file = Crampon(sys.argv[1]), Path(sys.argv[2])
    pa.set_cpu_count(1)
    pa.set_io_thread_count(1)
    table = pa.Table.from_batches(crampon.batches(file))
    if not pyarrow.orc.read_table(file).cast(table.schema).equals(table):
        sys.exit(f"{file}: the rows differ from pyarrow's")
    rows = table.num_rows
    del table
    runs = [[milliseconds(read, file, rows) for read in (crampon.batches, by_stripe, by_batch)] for _ in range(RUNS)]
    ours, *theirs = (statistics.median(times) for times in zip(*runs, strict=True))
    figures = {"baseline_ms": round(min(theirs), 1), "crampon_ms": round(ours, 1), "speedup": min(theirs) / ours}
    print(json.dumps({"case": "orc-cpp", "variant": file.name, **figures}))


if __name__ == "__main__":
    main()
