"""Times every page of 100 tags over HTTP, in stores of two sizes that take turns."""

import http.client
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

SIZES = (1_000, 100_000)
PAGES = 5_000
FILL = """
    WITH RECURSIVE numbers(number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers WHERE number < ?)
    INSERT INTO tags SELECT number, 'lake', printf('tag%06d', number), 1, ? FROM numbers"""


def page_times(address: str, token: str) -> Iterator[float]:
    """Goes through the listing again and again."""
    connection, page_token = http.client.HTTPConnection(address), ""
    while True:
        start = time.perf_counter()
        path = f"/polaris/v1/lake/tags?pageToken={page_token}"
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        body = connection.getresponse().read()
        yield time.perf_counter() - start
        page = json.loads(body)
        if len(page["identifiers"]) != 100:
            raise ValueError(f"not a full page: {page}")
        page_token = page["next-page-token"] or ""


@contextmanager
def serve(command: str, size: int) -> Iterator[Iterator[float]]:
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/tags.db"
        issue = [command, "tags", "token", "--store", store, "--catalog=lake", "--grant=TAG_LIST"]
        token = subprocess.check_output(issue, text=True).strip()
        with closing(sqlite3.connect(store, isolation_level=None)) as database:
            database.execute(FILL, (size, json.dumps({"values": ["a"], "target-types": ["TABLE"]})))
        start = [command, "tags", "serve", "--store", store, f"--catalog=lake={folder}", "--listen=127.0.0.1:0"]
        with subprocess.Popen(start, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield page_times(next(iter(server.stdout or [])).strip().split("//")[1], token)
            finally:
                server.terminate()


def main(command: str) -> None:
    with serve(command, SIZES[0]) as few, serve(command, SIZES[1]) as many:
        turns = [(next(few), next(many)) for _ in range(PAGES)]
    medians = [round(statistics.median(times) * 1000, 3) for times in zip(*turns, strict=True)]
    print(json.dumps([{"definitions": size, "page_ms": median} for size, median in zip(SIZES, medians, strict=True)]))


if __name__ == "__main__":
    main(sys.argv[1])
