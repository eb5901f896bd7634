"""The three listings page on the same terms."""

from urllib.parse import urlencode

import pytest
from tag_server import CATALOG, Refused, Server

LISTINGS = {
    "identifiers": ("tags", ""),
    "objects": ("tags/t0/assignments", ""),
    "object-tags": ("object-tags", urlencode(CATALOG)),
}


def fill(server, count, catalog="lake"):
    api = server.client(catalog=catalog)
    for number in range(count):
        api.create(f"t{number}")
        api.assign(CATALOG, name=f"t{number}")
        if number:
            (server.warehouse / f"n{number}").mkdir(exist_ok=True)
            api.assign({"target-type": "NAMESPACE", "namespace": f"n{number}"}, name="t0")
    return api


def page(api, member, query=""):
    path, target = LISTINGS[member]
    answer = api("GET", path, query=f"{target}&{query}")
    return answer[member], answer["next-page-token"]


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, "--page-size=2", "--largest-page=3", "--largest-result=5") as running:
        yield running


@pytest.fixture(params=LISTINGS)
def member(request):
    return request.param


def test_pages_are_the_default_and_add_up_to_the_whole(server, member):
    api = fill(server, 5)
    whole, token = page(api, member, "pagination=false")
    assert (len(whole), token) == (5, None)
    first, token = page(api, member)
    assert page(api, member, "pageToken=") == page(api, member, "pagination=true") == (whole[:2], token)
    second, token = page(api, member, f"pageToken={token}&pageSize=1")
    third, token = page(api, member, f"pageToken={token}")
    assert (first + second + third, token) == (whole, None)


def test_both_modes_are_bounded(server, member):
    api = fill(server, 6)
    assert [len(page(api, member, f"pageSize={size}")[0]) for size in (3, 4, 10**30)] == [3, 3, 3]
    with pytest.raises(Refused, match="400 BadRequest.*ask for pages"):
        page(api, member, "pagination=false")


def test_wrong_parameters_are_refused_by_name(server, member):
    api = fill(server, 1)
    queries = [f"pageSize={size}" for size in ("", 0, -1, "large", 1.5)]
    queries += [f"pagination={flag}" for flag in ("", "False", "no", 0)]
    queries += [f"{other}&pagination=false" for other in ("pageToken=", "pageSize=", "pageSize=1")]
    queries += [f"{it}&{it}" for it in ("pagination=true", "pageToken=", "pageSize=1")]
    queries += [f"pageToken={token}" for token in ("made-up", "1", "1-00")]
    for query in queries:
        with pytest.raises(Refused, match=f"400 BadRequest.*{query.split('=')[0]}"):
            page(api, member, query)


def test_a_token_belongs_to_its_listing_catalog_and_store(server, member, tmp_path):
    api = fill(server, 3)
    token = page(api, member)[1]
    with Server(tmp_path / "elsewhere") as elsewhere:
        attempts = [(fill(elsewhere, 3), member, token), (fill(server, 3, "other"), member, token)]
        attempts += [(api, other, token) for other in LISTINGS if other != member] + [(api, member, "1" + token)]
        for client, listing, given in attempts:
            with pytest.raises(Refused, match="400 BadRequest.*pageToken"):
                page(client, listing, f"pageToken={given}")
    server.kill()
    server.start()
    assert len(page(api, member, f"pageToken={token}")[0]) == 1


def test_changes_between_pages_hide_and_repeat_nothing(server):
    api = fill(server, 4)
    token = page(api, "identifiers")[1]
    api.drop("t1", "detach-all=true")
    api.rename(api.load("t0"), "z")
    api.rename(api.load("t3"), "a")
    assert api.names(f"pageToken={token}") == ["t2", "a"]


def test_a_page_is_bounded_without_any_setting(tmp_path):
    with Server(tmp_path) as server:
        api = server.client()
        for number in range(101):
            api.create(f"t{number}")
        assert (len(api.names()), len(api.names("pagination=false"))) == (100, 101)
