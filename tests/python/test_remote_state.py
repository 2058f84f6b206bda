"""The database as an object in S3 or Azure."""

import itertools

import pytest
from publishing import lose_one_answer

from sales_lake.errors import Refusal
from sales_lake.remote_state import RemoteState
from sales_lake.stores import protocol

pytestmark = pytest.mark.xdist_group("lab")


@pytest.fixture
def worker(cloud, tmp_path):
    def fetched(name):
        state = RemoteState(f"{cloud.prefix}/sales.duckdb", tmp_path / name)
        state.fetch()
        return state

    return fetched


@pytest.mark.parametrize("part_bytes", [2**30, 5 * 2**20], ids=["one request", "multipart"])
def test_two_workers_never_overwrite_each_other(cloud, worker, monkeypatch, part_bytes):
    monkeypatch.setattr(protocol, "PART_BYTES", part_bytes)
    for round in range(2):
        first, second = worker("a"), worker("b")
        for number, each in enumerate((first, second)):
            each.file.write_bytes(bytes([2 * round + number]) * 6 * 2**20)
        first.store()
        with pytest.raises(Refusal, match="Another run"):
            second.store()
        assert worker("c").file.read_bytes() == cloud.get(first.url) == first.file.read_bytes()


def test_parts_of_two_uploads_at_once_are_never_mixed(cloud, worker, monkeypatch):
    monkeypatch.setattr(protocol, "PART_BYTES", 5 * 2**20)
    slow, quick = worker("a"), worker("b")
    slow.file.write_bytes(b"s" * 6 * 2**20)
    quick.file.write_bytes(b"q" * 6 * 2**20)
    puts = itertools.count()
    cloud.relay.interfere = lambda request: quick.store() if request.startswith("PUT") and next(puts) == 1 else None
    with pytest.raises(Refusal, match="Another run"):
        slow.store()
    assert cloud.get(quick.url) == quick.file.read_bytes()


def test_a_lost_answer_is_not_blamed_on_another_run(cloud, worker):
    for content in (b"first", b"second"):
        pending = lose_one_answer(cloud.relay, "PUT", 500)
        state = worker("a")
        state.file.write_bytes(content)
        state.store()
        assert (pending, cloud.get(state.url)) == ([], content)


def test_a_conflict_that_changed_nothing_is_tried_again(cloud, worker):
    conflicts = [409]
    cloud.relay.interfere = lambda request: conflicts.pop() if conflicts and request.startswith("PUT") else None
    state = worker("a")
    state.file.write_bytes(b"database")
    state.store()
    assert (conflicts, cloud.get(state.url)) == ([], b"database")


def test_a_first_run_needs_no_right_to_list(cloud, worker):
    url = f"{cloud.prefix}/sales.duckdb"

    def without_listing(request):
        is_read = request.startswith(("GET", "HEAD"))
        return 403 if "list-type" in request or (is_read and not cloud.exists(url)) else None

    cloud.relay.interfere = without_listing
    assert not worker("killed").file.exists()
    state = worker("a")
    assert not state.file.exists()
    state.file.write_bytes(b"database")
    state.store()
    assert worker("b").file.read_bytes() == b"database"


def test_a_state_that_may_not_be_read_is_not_taken_for_a_missing_one(cloud, worker):
    cloud.put(f"{cloud.prefix}/sales.duckdb", b"database")
    cloud.relay.interfere = lambda request: None if request.startswith("PUT") else 403
    with pytest.raises(Refusal, match=r"Cannot fetch the state.*(s3:GetObject|Blob Data)"):
        worker("a")
    assert cloud.get(f"{cloud.prefix}/sales.duckdb") == b"database"


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(Refusal, match="must name one object"):
        RemoteState("s3://bucket/state/", tmp_path / "a")


def test_a_server_that_ignores_conditions_is_refused_by_name(relay, tmp_path, monkeypatch):
    monkeypatch.setattr("sales_lake.stores.s3.GOOGLE_HOST", "127.0.0.1")
    with pytest.raises(Refusal, match="Google Cloud Storage"):
        RemoteState("s3://lake/sales.duckdb", tmp_path / "a")
    assert relay.requests == []
