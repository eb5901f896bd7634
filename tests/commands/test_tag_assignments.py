"""Tags on the catalog, namespaces, tables and columns."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from tag_server import CATALOG, EMAIL, EUROPE, ORDERS, SALES, Refused

NAMES = ["CATALOG", "NAMESPACE sales", "NAMESPACE sales.europe", "TABLE sales.europe.orders"]
TARGETS = dict(zip([*NAMES, "COLUMN sales.europe.orders.email"], [CATALOG, SALES, EUROPE, ORDERS, EMAIL], strict=True))


@pytest.fixture(autouse=True)
def orders(server, api):
    api.create()
    return server.table()


def test_each_kind_of_target_is_assigned_read_and_unassigned(api):
    for name, target in TARGETS.items():
        api.assign(target, "email")
        api.assign(target, "phone")
        assert api.targets() == [(name, "phone")]
        assert api.tags_on(target) == api.tags_on(target, view="direct") == [("pii", "phone", "DIRECT", name)]
        api.unassign(target)
        assert api.targets() == api.tags_on(target) == []
        with pytest.raises(Refused, match="404 NoSuchAssignment"):
            api.unassign(target)


def test_the_effective_view_has_the_nearest_assignment_of_each_tag(api):
    api.create("owner", ["finance"])
    api.assign(CATALOG, "finance", "owner")
    for name, value in zip(NAMES, ["email", "phone"] * 2, strict=True):
        api.assign(TARGETS[name], value)
        expected = [("pii", value, "INHERITED", name), ("owner", "finance", "INHERITED", "CATALOG")]
        assert (api.tags_on(EMAIL, view="effective"), api.tags_on(EMAIL)) == (expected, [])
    api.assign(EMAIL)
    assert api.tags_on(EMAIL, view="effective")[0] == ("pii", "email", "DIRECT", "COLUMN sales.europe.orders.email")
    assert api.tags_on(SALES, view="effective")[0] == ("pii", "phone", "DIRECT", "NAMESPACE sales")


def test_the_reverse_lookup_has_direct_assignments_and_can_select_a_value(server, api):
    api.assign(SALES, "email")
    api.assign(CATALOG, "phone")
    assert api.targets() == [("NAMESPACE sales", "email"), ("CATALOG", "phone")]
    assert api.targets(query="value=phone") == [("CATALOG", "phone")]
    assert server.client(catalog="other").tags_on(SALES, view="effective") == []


def test_an_assignment_is_one_allowed_value_on_an_allowed_kind_of_target(api):
    for values in ([], ["email", "phone"], ["ssn"], ["Email"], None):
        with pytest.raises(Refused, match="400 BadRequest"):
            api("PUT", "tags/pii/assignments", {"values": values}, EMAIL)
    api.create("narrow", target_types=["COLUMN"])
    with pytest.raises(Refused, match="400 BadRequest.*target-types"):
        api.assign(ORDERS, name="narrow")
    with pytest.raises(Refused, match="404 NoSuchTag"):
        api.assign(ORDERS, name="missing")
    assert api.targets() == api.targets("narrow") == []


def test_a_target_is_named_in_the_query_and_its_type_is_never_inferred(api):
    untyped = {name: value for name, value in ORDERS.items() if name != "target-type"}
    wrong = [{}, untyped, {"target-type": "table"}, {"target-type": "NAMESPACE"}, CATALOG | {"namespace": "sales"}]
    wrong += [ORDERS | {"target-type": "COLUMN"}, EMAIL | {"target-type": "TABLE"}, EMAIL | {"target-type": "VIEW"}]
    for target in wrong:
        for attempt in (api.assign, api.unassign, api.tags_on):
            with pytest.raises(Refused, match="400 BadRequest.*target-type"):
                attempt(target)
    with pytest.raises(Refused, match="400 BadRequest.*target-type"):
        api("PUT", "tags/pii/assignments", {"values": ["email"], "target": {"type": "CATALOG"}})
    with pytest.raises(Refused, match="400 BadRequest.*view"):
        api.tags_on(CATALOG, view="all")


def test_a_target_must_exist(api):
    missing = [SALES | {"namespace": "gone"}, ORDERS | {"target-name": "gone"}, ORDERS | {"target-type": "VIEW"}]
    missing += [EMAIL | {"column": column} for column in ("gone", "city", "address.city")]
    missing += [SALES | {"namespace": "sales\x1feurope\x1forders"}, {"target-type": "TABLE", "target-name": "sales"}]
    for target in missing:
        for attempt in (api.assign, api.unassign, api.tags_on):
            with pytest.raises(Refused, match="404 NoSuchTarget"):
                attempt(target)


def test_assignments_outlive_their_value_and_the_name_of_their_tag(api):
    api.assign(CATALOG)
    api.rename(api.update(api.load(), values=["phone"]), "personal")
    assert api.tags_on(CATALOG) == [("personal", "email", "DIRECT", "CATALOG")]
    assert api.targets("personal", "value=email") == [("CATALOG", "email")]
    with pytest.raises(Refused, match="400 BadRequest"):
        api.assign(SALES, name="personal")


def test_a_tag_follows_a_renamed_column_and_skips_a_new_one_of_its_name(api, orders):
    api.assign(EMAIL)
    orders("alter", "RENAME COLUMN email TO contact, ADD COLUMN email varchar")
    assert api.targets() == [("COLUMN sales.europe.orders.contact", "email")]
    assert (len(api.tags_on(EMAIL | {"column": "contact"})), api.tags_on(EMAIL)) == (1, [])
    orders("alter", "DROP COLUMN contact, ADD COLUMN contact varchar")
    assert api.targets() == api.tags_on(EMAIL | {"column": "contact"}) == []


def test_a_tag_follows_a_moved_table_and_skips_a_new_one_in_its_place(server, api, orders):
    api.assign(EMAIL)
    orders.folder.rename(server.warehouse / "archive")
    server.table()
    assert (api.targets(), api.tags_on(EMAIL)) == ([("COLUMN archive.email", "email")], [])


def test_dropped_targets_are_not_reported_and_do_not_hold_their_tag(server, api):
    for target in (SALES, ORDERS, EMAIL):
        api.assign(target)
    shutil.rmtree(server.warehouse / "sales")
    assert api.targets() == []
    api.drop()


def test_what_cannot_be_read_does_not_count_as_dropped(server, api, orders):
    api.assign(ORDERS)
    orders.metadata_file().write_text("{")
    for _ in ("a damaged table", "no warehouse"):
        for attempt in (api.targets, api.drop):
            with pytest.raises(Refused, match="503 ServiceUnavailable"):
                attempt()
        shutil.rmtree(server.warehouse, ignore_errors=True)


def test_detach_all_removes_a_tag_from_every_read_at_once(api):
    for target in TARGETS.values():
        api.assign(target)
    with pytest.raises(Refused, match="400 TagInUse"):
        api.drop()

    def watch():
        with pytest.raises(Refused, match="404 NoSuchTag"):
            while True:
                assert len(api.targets()) == len(TARGETS)

    with ThreadPoolExecutor() as pool:
        watchers = [pool.submit(watch) for _ in range(4)]
        api.drop(query="detach-all=true")
    assert [watcher.exception() for watcher in watchers] == [None] * 4
    api.create()
    assert api.targets() == api.tags_on(EMAIL, view="effective") == []
