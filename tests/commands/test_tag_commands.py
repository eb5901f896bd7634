"""Starting and stopping the server, its store, and the client commands."""

import http.client
import itertools
import json
import os
import random
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from command import run, succeed
from tag_server import CATALOG, Client, Server


def test_nothing_is_served_without_a_catalog(tmp_path):
    for catalog, mention in (([], "--catalog"), ([f"--catalog=lake={tmp_path}/missing"], "missing")):
        result = run("tags", "serve", "--store", tmp_path / "tags.db", "--listen=127.0.0.1:0", *catalog)
        assert result.returncode != 0 and mention in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_default_address_is_loopback():
    assert "[default: 127.0.0.1:8181]" in succeed("tags", "serve", "--help")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_request_in_flight_is_answered_before_the_server_stops(server, api, stop):
    host, port = server.address.split(":")
    body = b'{"name": "late", "values": ["a"]}'
    head = f"Authorization: Bearer {api.token}\r\nContent-Length: {len(body)}\r\nExpect: 100-continue"
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        connection.sendall(f"POST /polaris/v1/lake/tags HTTP/1.1\r\nHost: {host}\r\n{head}\r\n\r\n".encode())
        assert connection.recv(1000).startswith(b"HTTP/1.1 100")
        server.process.send_signal(stop)
        time.sleep(0.1)
        connection.sendall(body)
        assert connection.recv(1000).startswith(b"HTTP/1.1 200")
    assert server.process.wait(60) == 0
    assert [path.name for path in server.store.parent.glob("tags.db*")] == ["tags.db"]


def test_killing_the_server_loses_no_acknowledged_change(server, api):
    numbers, created, assigned, delays = itertools.count(), set(), set(), random.Random(1)

    def write():
        with suppress(OSError, http.client.HTTPException):
            while True:
                created.add(name := api.create(f"t{next(numbers)}")["name"])
                api.assign(CATALOG, name=name)
                assigned.add(name)

    for _ in range(10):
        with ThreadPoolExecutor() as pool:
            before, writers = len(assigned), [pool.submit(write) for _ in range(4)]
            while len(assigned) == before and not any(writer.done() for writer in writers):
                time.sleep(0.01)
            time.sleep(delays.uniform(0, 0.1))
            server.kill()
        assert [writer.exception() for writer in writers] == [None] * 4
        server.start()
    names, tagged = api.names("pagination=false"), [entry[0] for entry in api.tags_on(CATALOG, pagination="false")]
    assert len(assigned) >= 10 and created <= set(names) and assigned <= set(tagged)
    assert len(server.operate("log")) == 1 + len(names) + len(tagged)


@pytest.mark.parametrize(
    ("script", "mention"),
    [
        ("CREATE TABLE theirs (id)", "not a tag store"),
        ("PRAGMA application_id = 0x43746167; PRAGMA user_version = 99", "version 99"),
    ],
)
def test_a_store_that_is_foreign_or_newer_is_left_as_it_is(tmp_path, script, mention):
    path = tmp_path / "tags.db"
    with closing(sqlite3.connect(path)) as store:
        store.executescript(script)
    before = path.read_bytes()
    result = run("tags", "token", "--store", path, "--catalog=lake", "--grant=TAG_READ")
    assert result.returncode == 1 and str(path) in result.stderr and mention in result.stderr
    assert path.read_bytes() == before


def test_a_store_of_version_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "tags.db")) as store:
        store.executescript(Path(__file__).with_name("tag_store_1.sql").read_text())
    with Server(tmp_path) as server:
        server.table("sales/customers").edit_metadata(table_uuid="1365a9d5-57cf-495f-ae58-95b349702986")
        api = Client(server, "stored-token", "lake")
        assert (api.load()["values"], api.load()["version"]) == (["email", "phone", "fax"], "37810da5bdee18785f553a4c")
        column = ("COLUMN sales.customers.email", "email")
        assert api.targets() == [column, ("NAMESPACE sales", "phone"), ("CATALOG", "phone")]
        assert (len(server.operate("log")), api.create("next")["id"]) == (6, "2")


def test_the_client_commands_reach_every_operation(server, api):
    environment = os.environ | {"CRAMPON_TAGS_TOKEN": api.token, "CRAMPON_TAGS_SERVER": f"http://{server.address}"}

    def tags(*arguments):
        return [json.loads(line) for line in succeed("tags", *arguments, env=environment).splitlines()]

    def refuses(mention, *arguments):
        result = run("tags", *arguments, env=environment)
        assert result.returncode == 1 and mention in result.stderr

    server.table("sales & co/orders")
    column = ["--table", "sales & co/orders", "--column", "email"]
    (first,) = tags("create", "pii", "email", "--description", "Personal", "--target-types", "column,catalog")
    assert [first] == tags("show", "pii") == [api.load()]
    assert tags("update", "pii", "email", "a&b=é")[0]["description"] == "Personal"
    refuses("not the current version", "update", "pii", "--description", "new", "--if-version", first["version"])
    tags("rename", "pii", "personal")
    tags("assign", "personal", "a&b=é", *column)
    tags("assign", "personal", "email", "--whole-catalog")
    (found,) = tags("targets", "personal", "--value", "a&b=é")
    assert found["target"] == {"type": "COLUMN", "path": ["sales & co", "orders"], "column": ["email"]}
    tags("unassign", "personal", *column)
    assert tags("on", *column) == []
    assert [it["apply-method"] for it in tags("on", "--namespace", "sales & co", "--effective")] == ["INHERITED"]
    refuses("is assigned", "drop", "personal")
    tags("drop", "personal", "--detach-all")
    created = [api.create(f"t{number}")["name"] for number in range(101)]
    assert [entry["name"] for entry in tags("list")] == created
