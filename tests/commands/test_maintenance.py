import shutil

import pytest
from command import Table


@pytest.fixture
def history(table):
    table.create("id bigint, region varchar", [{"id": 0, "region": "south"}], "--partition-by", "region")
    for number in range(1, 5):
        table("insert", "-", rows=[{"id": number, "region": "north"}, {"id": -number, "region": "north"}])
    table("delete", "--where", "id < 0")
    return table


def snapshot_ids(table):
    return [snapshot["snapshot-id"] for snapshot in table.metadata()["snapshots"]]


def test_compaction_packs_files_and_drops_their_deletes(history):
    rows, files = history.rows(), history.files()
    *paths, said = history("compact", "--dry-run").splitlines()
    assert len(paths) == 4 and said.endswith("and drop 4 delete files.") and history.files() == files
    assert "by 1, and dropped 4 delete files" in history("compact")
    assert history.rows() == rows
    assert history("compact") == "There is nothing to compact.\n"
    history("expire", "--keep", 1)
    assert len(list(history.folder.glob("data/*"))) == 2 and history.rows() == rows


def test_expiry_honours_branches_and_tags(history):
    history("compact")
    ids = snapshot_ids(history)
    refs = {
        "kept": {"type": "tag", "snapshot-id": ids[0]},
        "side": {"type": "branch", "snapshot-id": ids[3], "min-snapshots-to-keep": 2},
    }
    history.edit_metadata(refs=history.metadata()["refs"] | refs)
    rows = {name: history.rows("--ref", name) for name in ["main", "kept", "side"]}
    files = history.files()
    *paths, said = history("expire", "--keep", 1, "--dry-run").splitlines()
    assert said.startswith("Would expire 3 snapshots") and history.files() == files
    history("expire", "--keep", 1)
    assert snapshot_ids(history) == [ids[0], ids[2], ids[3], ids[6]]
    assert {str(path) for path in set(files) - set(history.files())} == set(paths)
    assert {name: history.rows("--ref", name) for name in rows} == rows


def test_expiry_by_time_keeps_the_current_snapshot(history):
    assert history("expire", "--older-than", "2001-01-01").startswith("Expired 0 snapshots")
    third = history.metadata()["snapshots"][2]["timestamp-ms"]
    assert history("expire", "--older-than", third).startswith("Expired 2 snapshots")
    assert history("expire", "--older-than", "2999-01-01").startswith("Expired 3 snapshots")
    assert len(history.rows()) == 5


def test_unknown_members_and_statistics_survive_every_commit(history, tmp_path):
    def statistics(name, snapshot, path):
        path.write_text(name)
        return {"snapshot-id": snapshot, "statistics-path": str(path), "file-size-in-bytes": 1, "later": True}

    ids, snapshots = snapshot_ids(history), history.metadata()["snapshots"]
    old, outside, current = history.folder / "old.stats", tmp_path / "outside.stats", history.folder / "current.stats"
    kept = statistics("current", ids[-1], current)
    snapshots[-1]["vendor"] = [1.5, 2**64 - 1]
    history.edit_metadata(
        vendor={"a": None},
        snapshots=snapshots,
        statistics=[statistics("old", ids[0], old), kept],
        partition_statistics=[statistics("outside", ids[0], outside), kept],
        refs=history.metadata()["refs"] | {"tag": {"type": "tag", "snapshot-id": ids[-1], "vendor": 1}},
    )
    history("update", "--set", "id = 9", "--where", "id = 1")
    history("alter", "ADD COLUMN more date")
    history("compact")
    assert len(history.metadata()["statistics"]) == 2
    assert "outside.stats stays" in history("expire", "--keep", 1)
    metadata = history.metadata()
    assert (metadata["vendor"], metadata["snapshots"][0], metadata["refs"]["tag"]["vendor"]) == (
        {"a": None},
        snapshots[-1],
        1,
    )
    assert metadata["statistics"] == metadata["partition-statistics"] == [kept]
    assert [path.exists() for path in (old, outside, current)] == [False, True, True]


def test_tables_that_are_not_ours_to_change_are_refused(history, tmp_path):
    history.refuses("there is a table already", "create", "--schema", "id bigint")
    Table(tmp_path / "nothing").refuses("not an Iceberg table", "compact")
    Table(history.metadata_file()).refuses("name its folder", "compact")
    Table(shutil.copytree(history.folder, tmp_path / "copy")).refuses("copied or moved", "expire", "--keep", 1)
    history.edit_metadata(properties={"gc.enabled": "false"})
    history.refuses("gc.enabled", "expire", "--keep", 1)
    history.edit_metadata(format_version=1)
    history.refuses("format versions 2 and 3", "compact")
    (history.folder / "metadata/00007-0c6e6a4e-2f5e-4b1b-9d55-5d2f0a3c7e11.metadata.json").touch()
    history.refuses("belongs to another catalog", "delete", "--where", "true")
    history.refuses("belongs to another catalog", "create", "--schema", "id bigint")


def test_old_metadata_is_compressed_and_removed_if_the_table_says_so(table):
    settings = ["compression-codec=gzip", "previous-versions-max=1", "delete-after-commit.enabled=true"]
    table.create("id bigint", [], *(f"--property=write.metadata.{setting}" for setting in settings))
    for number in range(3):
        table("insert", "-", rows=[{"id": number}])
    assert sorted(path.name for path in table.folder.glob("metadata/*.json")) == [
        "v3.gz.metadata.json",
        "v4.gz.metadata.json",
    ]
    assert len(table.rows()) == 3
