import pytest

pytest.register_assert_rewrite("command", "tag_server")

from command import Table  # noqa: E402
from tag_server import Server  # noqa: E402


@pytest.fixture
def table(tmp_path):
    return Table(tmp_path / "table")


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as running:
        yield running


@pytest.fixture
def api(server):
    return server.client()
