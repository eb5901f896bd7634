"""Tokens, privileges and the bounds on a request."""

import json

import pytest
from tag_server import CATALOG, EMAIL, EVERYTHING, ORDERS, SALES, Client, Refused

READS = {"CATALOG_READ_PROPERTIES", "NAMESPACE_READ_PROPERTIES", "TABLE_READ_PROPERTIES"}
METADATA = {"TAG_LIST", "TAG_READ", "TAG_CREATE", "TAG_WRITE", "TAG_DROP"}
ALL = READS | METADATA | {"TAG_FULL_METADATA", "TAG_ATTACH", "TAG_DETACH"}
COVERED_BY = {"TAG_LIST": {"TAG_READ", "TAG_CREATE", "TAG_WRITE"}, "TAG_READ": {"TAG_WRITE"}}

# The tag pii is on a column, and the tag spare is on nothing.
OPERATIONS = {
    "list": (["TAG_LIST"], lambda api, _: api.names()),
    "create": (["TAG_CREATE"], lambda api, _: api.create("new")),
    "load": (["TAG_READ"], lambda api, _: api.load()),
    "update": (["TAG_WRITE"], lambda api, tag: api.update(tag, description="new")),
    "rename": (["TAG_DROP", "TAG_CREATE"], lambda api, tag: api.rename(tag, "new")),
    "drop": (["TAG_DROP"], lambda api, _: api.drop("spare")),
    "detach-all": (["TAG_DROP", "TAG_DETACH"], lambda api, _: api.drop("spare", "detach-all=true")),
    "assign": (["TAG_ATTACH"], lambda api, _: api.assign(ORDERS)),
    "unassign": (["TAG_DETACH"], lambda api, _: api.unassign(EMAIL)),
    "targets": (["TAG_READ", "TABLE_READ_PROPERTIES"], lambda api, _: api.targets()),
    "on the catalog": (["CATALOG_READ_PROPERTIES"], lambda api, _: api.tags_on(CATALOG)),
    "on a namespace": (["NAMESPACE_READ_PROPERTIES"], lambda api, _: api.tags_on(SALES)),
    "on a column": (["TABLE_READ_PROPERTIES"], lambda api, _: api.tags_on(EMAIL)),
}


def tag_changes(server):
    return [change for change in map(json.loads, server.operate("log")) if "token" not in change["action"]]


@pytest.mark.parametrize(("needed", "operation"), OPERATIONS.values(), ids=OPERATIONS)
def test_an_operation_needs_a_token_with_exactly_its_privileges(server, api, needed, operation):
    server.table()
    tag, _, _ = api.create(), api.create("spare"), api.assign(EMAIL)
    refused = [(Client(server, token, "lake"), "401 Unauthorized") for token in (None, "made-up")]
    refused += [(Client(server, api.token, "other"), "403 Forbidden")]
    refused += [(Client(server, api.token, "unknown"), "404 NoSuchCatalog")]
    for missing in needed:
        covering = COVERED_BY.get(missing, set()) | ({"TAG_FULL_METADATA"} if missing in METADATA else set())
        refused += [(server.client(",".join(ALL - covering - {missing})), f"403 Forbidden.*{missing}")]
    for client, expected in refused:
        with pytest.raises(Refused, match=expected):
            operation(client, tag)
    assert len(tag_changes(server)) == 3
    operation(server.client(",".join(needed)), tag)


def test_the_config_route_needs_a_token_for_its_catalog(server, api):
    with pytest.raises(Refused, match="401 Unauthorized"):
        Client(server, None, "lake")("GET", "/v1/config")
    for catalog, expected in (("other", "403 Forbidden"), ("unknown", "404 NoSuchCatalog")):
        with pytest.raises(Refused, match=expected):
            api("GET", "/v1/config", query={"warehouse": catalog})


def test_full_metadata_covers_the_definitions(server):
    api = server.client("TAG_FULL_METADATA")
    api.rename(api.update(api.create(), description="new"), "personal")
    assert (api.names(), api.load("personal")["description"]) == (["personal"], "new")
    api.drop("personal")


def test_a_token_is_stored_hashed_and_can_be_revoked_at_once(server, api):
    api.create()
    stored = b"".join(path.read_bytes() for path in server.store.parent.glob("tags.db*"))
    assert b"tester" in stored and api.token[-32:].encode() not in stored
    (token,) = map(json.loads, server.operate("tokens"))
    assert (token["privileges"], token["revoked"]) == ([EVERYTHING], None)
    server.operate("revoke", token["id"])
    with pytest.raises(Refused, match="401 Unauthorized"):
        api.load()


def test_every_change_is_logged_with_who_made_it(server):
    steward, job = server.client(name="steward"), server.client(name="nightly job")
    tag = steward.create()
    job.assign(CATALOG)
    job.unassign(CATALOG)
    steward.rename(steward.update(steward.update(tag), description="new"), "personal")
    job.drop("personal")
    first, second = "token 1 steward", "token 2 nightly job"
    actions = ["create", "assign", "unassign", "update", "rename", "drop"]
    log = [(change["action"], change["actor"], change["detail"]["tag"]["id"]) for change in tag_changes(server)]
    assert log == list(zip(actions, [first, second, second, first, first, second], [tag["id"]] * 6, strict=True))


def test_an_oversized_body_is_refused(api):
    with pytest.raises(Refused, match="400 BadRequest.*1048576 bytes"):
        api.create(description="x" * 2**20)
    assert len(api.create(description="x" * (2**20 - 100))["description"]) == 2**20 - 100


def test_no_path_leaves_the_warehouse(server, api):
    outside = server.table("../outside/table").folder
    (server.warehouse / "link").symlink_to(outside.parent)
    (server.warehouse / "shell").mkdir()
    (server.warehouse / "shell/metadata").symlink_to(outside / "metadata")
    api.create()
    namespaces = ["..", "..\x1foutside", "../outside", str(outside.parent), ".", "", "a\x00", "link"]
    targets = [{"target-type": "NAMESPACE", "namespace": it} for it in namespaces]
    targets += [{"target-type": "TABLE", "namespace": it, "target-name": "table"} for it in namespaces]
    targets += [{"target-type": "TABLE", "target-name": it} for it in ("../outside/table", str(outside), "shell")]
    for target in targets:
        for attempt in (api.assign, api.unassign, api.tags_on):
            with pytest.raises(Refused, match="400 BadRequest"):
                attempt(target)


@pytest.mark.parametrize(
    ("method", "path", "status", "kind"),
    [
        ("GET", "other", 404, "NoSuchRoute"),
        ("PATCH", "tags", 405, "MethodNotAllowed"),
        ("POST", "tags/pii", 405, "MethodNotAllowed"),
    ],
)
def test_what_is_no_operation_gets_an_error_body(api, method, path, status, kind):
    response, body = api.exchange(method, f"/polaris/v1/lake/{path}")
    assert (response.status, json.loads(body)["error"]["type"]) == (status, kind)
