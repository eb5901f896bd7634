"""Runs the built `crampon` command as a user does."""

import json
import os
import subprocess
from pathlib import Path

BINARY = os.environ.get("CRAMPON", str(Path(__file__).parents[2] / "target/debug/crampon"))


def run(*arguments, **options):
    return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


class Table:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, command, *arguments, rows=()):
        return succeed(command, self.folder, *arguments, input=lines(rows))

    def create(self, schema, rows, *arguments):
        self("create", "--schema", schema, *(["--from", "-"] if rows else []), *arguments, rows=rows)
        return self

    def rows(self, *arguments):
        rows = map(json.loads, self("scan", "--format", "jsonl", *arguments).splitlines())
        return sorted(rows, key=lambda row: json.dumps(row))

    def files(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def metadata_file(self):
        return max(self.folder.glob("metadata/v*.metadata.json"), key=lambda path: int(path.name[1:].split(".")[0]))

    def metadata(self):
        return json.loads(self.metadata_file().read_text())

    def edit_metadata(self, **members):
        changed = {name.replace("_", "-"): value for name, value in members.items()}
        self.metadata_file().write_text(json.dumps(self.metadata() | changed))

    def refuses(self, mention, command, *arguments, rows=()):
        before = self.files()
        result = run(command, self.folder, *arguments, input=lines(rows))
        assert result.returncode == 1 and mention in result.stderr, result.stderr
        assert self.files() == before
