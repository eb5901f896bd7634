import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from command import run, succeed

COMMANDS = {
    "create": ["--from", "rows.csv", "--partition-by", "id"],
    "insert": ["rows.csv"],
    "delete": ["--where", "id < 2"],
    "update": ["--set", "count = 5", "--where", "id = 1"],
    "merge": ["rows.csv", "--on", "id"],
    "alter": ["RENAME COLUMN count TO total"],
    "compact": [],
    "expire": ["--keep", "1"],
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", source, "-o", path, "-ldl"], check=True)
    return path


def state(table):
    """What a reader sees: how many snapshots there are, and the rows of the last."""
    if not list(table.folder.glob("metadata/v*.metadata.json")):
        return None
    return len(table.metadata()["snapshots"]), table.rows()


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_fault_at_any_step_leaves_the_old_table_or_the_new(table, tmp_path, library, command, fault):
    (tmp_path / "rows.csv").write_text("id,count\n1,1\n7,1\n")
    table.folder.mkdir()
    if command != "create":
        table.create(
            "id bigint, count bigint",
            [{"id": number} for number in range(4)],
            "--format-version",
            2 + (fault == "kill"),
        )
        table("update", "--set", "count = 0", "--where", "id = 3")
    old, old_files, saved = state(table), table.files(), shutil.copytree(table.folder, tmp_path / "saved")

    def attempt(step, **more):
        shutil.rmtree(table.folder)
        shutil.copytree(saved, table.folder)
        faults = {"LD_PRELOAD": str(library), "FAULT": fault, "FAULT_STEP": str(step)}
        return run(command, table.folder, *COMMANDS[command], cwd=tmp_path, env=os.environ | faults | more)

    steps = attempt(10**6, FAULT_LOG="1").stderr.split()
    new, commit = state(table), steps.index("link")
    assert new != old
    # Each file and its name are on disk before the commit, and the commit is before the command ends.
    assert " ".join(steps[:commit]).count("write fsync fsync") == steps[:commit].count("create")
    assert "fsync" in steps[commit : steps.index("create", commit)]
    for step in range(len(steps)):
        result = attempt(step + 1)
        assert state(table) == (old if step <= commit else new), steps[: step + 1]
        if fault == "kill":
            assert result.returncode == -9
        elif step <= commit:
            assert result.returncode == 1 and "No space left" in result.stderr and table.files() == old_files
        else:
            assert result.returncode == 0 or "may have been committed" in result.stderr
        if step in (commit, commit + 1):
            carry_on = ["insert", table.folder] if state(table) else ["create", table.folder, "--from"]
            succeed(*carry_on, "-", input='{"id": 9}')


@pytest.mark.parametrize("version", [2, 3])
def test_concurrent_writers_lose_no_commit_and_bring_no_row_back(table, version):
    rounds = range(8)
    table.create(
        "id bigint, count bigint", [{"id": number, "count": 0} for number in range(-9, 1)], "--format-version", version
    )
    writers = [
        lambda turn: table("insert", "-", rows=[{"id": 100 + turn}]),
        lambda turn: table("merge", "-", "--on", "id", rows=[{"id": 200 + turn // 2}]),
        lambda turn: table("delete", "--where", f"id = {-1 - turn}"),
        lambda _: table("update", "--set", "count = count + 1", "--where", "id = 0"),
        lambda _: table("update", "--set", "count = count + 100", "--where", "id = 0"),
        lambda _: table("compact"),
        lambda _: table("expire", "--keep", 2),
    ]
    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(lambda writer: [writer(turn) for turn in rounds], writers))
    expected = [(-9, 0), (0, 808), *((100 + turn, None) for turn in rounds), *((200 + turn, None) for turn in range(4))]
    assert [tuple(row.values()) for row in table.rows()] == expected
