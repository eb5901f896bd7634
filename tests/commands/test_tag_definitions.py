"""Creating, loading, updating, renaming and dropping tags."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from openapi_spec_validator import validate
from tag_server import OPENAPI, Refused

NOT_STRINGS = [5, True, {}, ["nested"]]


def test_the_openapi_file_is_valid_and_has_the_advertised_endpoints(api):
    validate(OPENAPI)
    documented = {f"{method.upper()} {path}" for path, item in OPENAPI["paths"].items() for method in item}
    config = api("GET", "/v1/config", query="warehouse=lake")
    assert {*config["endpoints"], "GET /v1/config"} == {it for it in documented if not it.startswith("PARAMETERS")}
    assert (config["overrides"], config["idempotency-key-lifetime"]) == ({"prefix": "lake"}, "PT30M")
    assert json.loads(api.exchange("GET", "/api/catalog/v1/config")[1]) == config


def test_a_tag_reads_back_as_it_was_created(api):
    tag = api.create(description="Personal", target_types=["COLUMN", "TABLE"], unknown="ignored", id="ignored")
    expected = {"name": "pii", "description": "Personal", "values": ["email", "phone"]}
    assert tag == expected | {"target-types": ["COLUMN", "TABLE"], "id": tag["id"], "version": tag["version"]}
    assert api.load() == tag
    assert api("GET", "tags")["identifiers"] == [{"id": tag["id"], "name": "pii"}]


def test_what_is_left_out_is_filled_in(api):
    tag = api.create()
    assert (tag["description"], tag["target-types"]) == (None, ["CATALOG", "NAMESPACE", "TABLE", "VIEW", "COLUMN"])
    assert api.create("empty", description="")["description"] is None


def test_a_name_is_taken_only_within_its_catalog_and_letter_case(server, api):
    api.create()
    with pytest.raises(Refused, match="409 AlreadyExists"):
        api.create()
    api.create("PII")
    other = server.client(catalog="other")
    with pytest.raises(Refused, match="404 NoSuchTag"):
        other.load()
    assert other.create()["id"] != api.load()["id"]


def test_a_tag_may_be_named_rename(api):
    tag = api.update(api.create("rename"), description="odd")
    assert api.load("rename") == tag
    api.drop("rename")
    assert api.names() == []


def test_create_refuses_each_wrong_body(api):
    good = {"name": "pii", "values": ["a"]}
    cases = [({"values": ["a"]}, "ValidationError"), ({"name": "pii"}, "BadRequest"), ([], "ValidationError")]
    cases += [(text, "InvalidJson") for text in (b"", b"{", b'{"name": "\xff"}', b"[" * 100_000)]
    cases += [(good | {"name": name}, "BadRequest") for name in ("", "a b", "a.b", "a/b", "é", "a\n", "a" * 257)]
    cases += [(good | {"values": bad}, "BadRequest") for bad in (None, [], [""], [None], ["a", "a"])]
    cases += [(good | {"target-types": bad}, "BadRequest") for bad in (None, [], ["TABLE", "TABLE"])]
    cases += [(good | {"target-types": bad}, "ValidationError") for bad in ("TABLE", ["table"], ["MODEL"], [1])]
    cases += [(good | {"values": "a"}, "ValidationError"), (good | {"name": None}, "ValidationError")]
    for bad in NOT_STRINGS:
        cases += [(good | it, "ValidationError") for it in ({"name": bad}, {"description": bad}, {"values": [bad]})]
    for body, kind in cases:
        with pytest.raises(Refused, match=f"400 {kind}:"):
            api("POST", "tags", body)
    assert api.names() == []


def test_a_value_has_at_most_2000_bytes_however_it_is_escaped(api):
    tag = api.create(values=["é" * 1000])
    tag = api.update(tag, values=["\n" * 2000])
    for attempt in (lambda values: api.create("long", values), lambda values: api.update(tag, values=values)):
        with pytest.raises(Refused, match="400 BadRequest.*2000 bytes"):
            attempt(["é" * 1000 + "x"])
    assert api.load()["values"] == ["\n" * 2000]


def test_an_update_replaces_the_description_and_the_values(api):
    first = api.create(description="old", target_types=["TABLE"])
    second = api.update(first, description="new", values=["ssn"], unknown="ignored")
    assert second == api.load() == first | {"description": "new", "values": ["ssn"], "version": second["version"]}
    for nothing in (None, ""):
        described = api.update(api.load(), description="something")
        assert api.update(described, description=nothing)["description"] is api.load()["description"] is None


def test_update_refuses_each_wrong_body(api):
    tag = api.create()
    good = {"description": "new", "values": ["a"], "current-tag-version": tag["version"]}
    cases = [({name: good[name] for name in good if name != missing}, "ValidationError") for missing in good]
    fixed = [{"name": "pii"}, {"name": None}, {"target-types": tag["target-types"]}, {"target-types": None}]
    cases += [(good | it, "BadRequest") for it in [*fixed, {"values": []}, {"values": ["a", "a"]}]]
    for bad in NOT_STRINGS:
        wrong = ({"description": bad}, {"values": ["a", bad]}, {"current-tag-version": bad})
        cases += [(good | it, "ValidationError") for it in wrong]
    for body, kind in cases:
        with pytest.raises(Refused, match=f"400 {kind}:"):
            api("PUT", "tags/pii", body)
    assert api.load() == tag


def test_an_update_that_changes_nothing_keeps_the_version_but_must_have_it(api):
    tag = api.create()
    assert api.update(tag) == api.update(tag, description="") == tag
    with pytest.raises(Refused, match="409 TagVersionMismatch"):
        api.update(tag, current_tag_version="made up")


def test_changing_back_does_not_bring_a_version_back(api):
    first = api.create()
    second = api.update(first, description="new")
    third = api.update(second, description=None)
    assert len({it["version"] for it in (first, second, third)}) == 3
    for stale in (first, second):
        for attempt in (api.update, lambda tag: api.rename(tag, "moved")):
            with pytest.raises(Refused, match="409 TagVersionMismatch"):
                attempt(stale)


@pytest.mark.parametrize("replace", [lambda api: api.create(), lambda api: api.rename(api.create("spare"), "pii")])
def test_a_replacement_under_the_same_name_is_another_tag(api, replace):
    old = api.create()
    api.drop()
    replace(api)
    assert api.load()["id"] != old["id"]
    for attempt in (api.update, lambda tag: api.rename(tag, "moved")):
        with pytest.raises(Refused, match="409 TagVersionMismatch"):
            attempt(old)


def test_a_rename_keeps_the_id_and_frees_the_name(api):
    tag = api.create()
    api.rename(tag, "personal")
    renamed = api.load("personal")
    assert renamed["version"] != tag["version"]
    assert renamed == tag | {"name": "personal", "version": renamed["version"]}
    assert api.create()["id"] != tag["id"]


def test_rename_refuses_each_wrong_body(api):
    tag, _ = api.create(), api.create("taken")
    good = {"source": "pii", "destination": "new", "current-tag-version": tag["version"]}
    cases = [({name: good[name] for name in good if name != missing}, "400 ValidationError") for missing in good]
    cases += [(good | {name: 7}, "400 ValidationError") for name in good]
    cases += [(good | {name: "a b"}, "400 BadRequest") for name in ("source", "destination")]
    cases += [(good | {"destination": "taken"}, "409 AlreadyExists"), (good | {"source": "gone"}, "404 NoSuchTag")]
    for body, expected in cases:
        with pytest.raises(Refused, match=expected):
            api("POST", "tags/rename", body)
    assert api.load() == tag


@pytest.mark.parametrize("query", ["", "detach-all=false", "detach-all=true"])
def test_a_dropped_tag_is_gone(api, query):
    tag = api.create()
    with pytest.raises(Refused, match="400 BadRequest.*detach-all"):
        api.drop(query="detach-all=yes")
    api.drop(query=query)
    for attempt in (api.load, api.drop, api.targets, lambda: api.update(tag)):
        with pytest.raises(Refused, match="404 NoSuchTag"):
            attempt()


def test_one_of_16_racing_updates_wins(api):
    api.create()
    start = Barrier(16)

    def race(tag, description):
        start.wait()
        return api.update(tag, description=description)

    with ThreadPoolExecutor(16) as pool:
        for turn in range(5):
            tag = api.load()
            races = [pool.submit(race, tag, f"{turn} {number}") for number in range(16)]
            assert sum("409 TagVersionMismatch" in str(it.exception()) for it in races) == 15
            assert [it.result() for it in races if not it.exception()] == [api.load()]
