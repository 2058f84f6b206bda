"""The database as an object on S3."""

import pytest
from publishing import lose_one_answer

from sales_lake.errors import Refusal
from sales_lake.publish import objects
from sales_lake.remote_state import RemoteState

pytestmark = pytest.mark.xdist_group("lab")


@pytest.fixture
def worker(s3, tmp_path):
    def fetched(name):
        state = RemoteState(f"{s3.prefix}/sales.duckdb", tmp_path / name)
        state.fetch()
        return state

    return fetched


@pytest.mark.parametrize("part_bytes", [2**30, 5 * 2**20], ids=["one request", "multipart"])
def test_two_workers_never_overwrite_each_other(s3, worker, monkeypatch, part_bytes):
    monkeypatch.setattr(objects, "PART_BYTES", part_bytes)
    for round in range(2):
        first, second = worker("a"), worker("b")
        for number, each in enumerate((first, second)):
            each.file.write_bytes(bytes([2 * round + number]) * 6 * 2**20)
        first.store()
        with pytest.raises(Refusal, match="Another run"):
            second.store()
        assert worker("c").file.read_bytes() == s3.cat_file(first.url) == first.file.read_bytes()


def test_a_lost_answer_is_not_blamed_on_another_run(s3, relay, worker):
    for content in (b"first", b"second"):
        pending = lose_one_answer(relay, "PUT", 500)
        state = worker("a")
        state.file.write_bytes(content)
        state.store()
        assert (pending, s3.cat_file(state.url)) == ([], content)


def test_a_conflict_that_changed_nothing_is_tried_again(s3, relay, worker):
    conflicts = [409]
    relay.interfere = lambda request: conflicts.pop() if conflicts and request.startswith("PUT") else None
    state = worker("a")
    state.file.write_bytes(b"database")
    state.store()
    assert (conflicts, s3.cat_file(state.url)) == ([], b"database")


def test_a_first_run_needs_no_right_to_list(s3, relay, worker):
    url = f"{s3.prefix}/sales.duckdb"

    def without_listing(request):
        is_read = request.startswith(("GET", "HEAD"))
        return 403 if "list-type" in request or (is_read and not s3.exists(url)) else None

    relay.interfere = without_listing
    assert not worker("killed").file.exists()
    state = worker("a")
    assert not state.file.exists()
    state.file.write_bytes(b"database")
    state.store()
    assert worker("b").file.read_bytes() == b"database"


def test_a_state_that_may_not_be_read_is_not_taken_for_a_missing_one(s3, relay, worker):
    s3.pipe(f"{s3.prefix}/sales.duckdb", b"database")
    relay.interfere = lambda request: None if request.startswith("PUT") else 403
    with pytest.raises(Refusal, match=r"Cannot fetch the state.*s3:GetObject"):
        worker("a")
    assert s3.cat_file(f"{s3.prefix}/sales.duckdb") == b"database"


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(Refusal, match="must name one object"):
        RemoteState("s3://bucket/state/", tmp_path / "a")


def test_a_server_that_ignores_conditions_is_refused_by_name(relay, worker, monkeypatch):
    monkeypatch.setattr("sales_lake.remote_state.GOOGLE_HOST", "127.0.0.1")
    with pytest.raises(Refusal, match="Google Cloud Storage"):
        worker("a")
    assert relay.requests == []
