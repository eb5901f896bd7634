"""A retry with the same Idempotency-Key."""

import sqlite3
from contextlib import closing

import pytest
from tag_server import CATALOG, Refused

KEY = "0190b6a2-7f3e-7c11-8a5d-3f1b2c4d5e6f"


def change_store(server, statement):
    with closing(sqlite3.connect(server.store, isolation_level=None)) as store:
        store.execute(statement)


def test_a_repeated_create_answers_with_the_tag_as_it_stands(api):
    current = api.update(api.create(key=KEY), description="later")
    assert api.create(key=KEY) == api.create(key=KEY.upper()) == current
    with pytest.raises(Refused, match="409 AlreadyExists"):
        api.create(values=["another request"], key=KEY)


def test_a_repeated_update_is_not_applied_again_even_after_a_restart(server, api):
    first = api.create()
    current = api.update(api.update(first, description="once", key=KEY), description="later")
    server.kill()
    server.start()
    assert api.update(first, description="once", key=KEY) == api.load() == current


def test_a_repeated_rename_is_recognized_after_both_names_were_reused(api):
    tag = api.create()
    api.rename(tag, "second", key=KEY)
    api.rename(api.load("second"), "third")
    others = [api.create("pii"), api.create("second")]
    api.rename(tag, "second", key=KEY)
    assert [api.load("pii"), api.load("second")] == others
    assert api.load("third")["id"] == tag["id"]


def test_an_update_that_changes_nothing_records_no_key(api):
    tag = api.update(api.create(), key=KEY)
    api.update(tag, description="moved on")
    with pytest.raises(Refused, match="409 TagVersionMismatch"):
        api.update(tag, key=KEY)


def test_a_key_goes_with_its_tag(api):
    first = api.create(key=KEY)
    api.drop()
    assert api.create(key=KEY)["id"] != first["id"]


def test_a_key_expires(server, api):
    api.create(key=KEY)
    change_store(server, "UPDATE idempotency_keys SET expires = expires - 29 * 60")
    api.create(key=KEY)
    change_store(server, "UPDATE idempotency_keys SET expires = expires - 60")
    with pytest.raises(Refused, match="409 AlreadyExists"):
        api.create(key=KEY)


def test_a_retry_is_authorized_like_the_first_try(server, api):
    tag = api.create()
    api.rename(tag, "second", key=KEY)
    with pytest.raises(Refused, match="403 Forbidden"):
        server.client("TAG_CREATE").rename(tag, "second", key=KEY)
    with pytest.raises(Refused, match="404 NoSuchTag"):
        server.client(catalog="other").rename(tag, "second", key=KEY)


@pytest.mark.parametrize("failing", ["idempotency_keys", "changes"])
def test_a_key_and_its_change_are_stored_together_or_not_at_all(server, api, failing):
    change_store(server, f"CREATE TRIGGER fault BEFORE INSERT ON {failing} BEGIN SELECT RAISE(FAIL, 'fault'); END")
    with pytest.raises(Refused, match="500 InternalServerError"):
        api.create(key=KEY)
    assert api.names() == []
    change_store(server, "DROP TRIGGER fault")
    assert api.create(key=KEY) == api.load()


def test_drop_and_unassign_accept_a_key_and_promise_nothing(api):
    api.create()
    api.assign(CATALOG)
    api.unassign(CATALOG, key=KEY)
    with pytest.raises(Refused, match="404 NoSuchAssignment"):
        api.unassign(CATALOG, key=KEY)
    api.drop(key=KEY)
    with pytest.raises(Refused, match="404 NoSuchTag"):
        api.drop(key=KEY)


def test_a_key_is_a_uuid_that_stands_for_one_request(api):
    tag = api.create(key=KEY)
    for key in ("not a uuid", KEY[:-1], KEY):
        with pytest.raises(Refused, match="400 InvalidIdempotencyKey"):
            api.update(tag, description="new", key=key)
    assert api.load() == tag
