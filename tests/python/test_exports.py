"""The export folder, on a disk and on S3: what is written, and what is never replaced."""

import io
import os

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import s3fs
from publishing import Database
from servers import relay_to

from sales_lake.errors import Refusal
from sales_lake.publish import exports
from sales_lake.publish.exports import check_exports, write_exports
from sales_lake.stores.s3 import S3Store

BOTH = ["daily_sales", "monthly_sales"]
MANIFEST = "_sales_lake.json"
JANUARY, FEBRUARY = {"2024-01-05": 1}, {"2024-02-05": 2}
FROZEN = {"freeze_before": "2024-02-01"}
on_the_lab = pytest.mark.xdist_group("lab")


class Place:
    def __init__(self, url, files, s3=None):
        self.url = url
        self.files = files
        self.store = s3 and S3Store(s3)

    def export(self, database, build=None, **options):
        build = build or database.start(**options)
        check_exports(database.connection, self.url, build, self.store)
        return write_exports(database.connection, self.url, database.marts(), build, self.store)

    def refused(self, database, words, **options):
        before = self.everything()
        with pytest.raises(Refusal, match=words):
            self.export(database, **options)
        assert self.everything() == before

    def everything(self):
        root = self.url.removeprefix("s3://") + "/"
        return {path.removeprefix(root): self.read(path.removeprefix(root)) for path in self.files.find(self.url)}

    def read(self, name):
        with self.files.open(f"{self.url}/{name}") as file:
            return file.read()

    def put(self, name, data):
        self.files.pipe_file(f"{self.url}/{name}", data)

    def delete(self, name):
        self.files.rm_file(f"{self.url}/{name}")

    def revenue(self, mart="daily_sales"):
        return pq.read_table(io.BytesIO(self.read(f"{mart}.parquet")))["net_revenue"].to_pylist()


@pytest.fixture
def disk(tmp_path):
    return Place(f"{tmp_path}/deep/it's [an] {{export}}", fsspec.filesystem("file", auto_mkdir=True))


@pytest.fixture
def bucket(s3):
    with relay_to(os.environ["AWS_ENDPOINT_URL"]) as relay:
        client = s3fs.S3FileSystem(endpoint_url=relay.url, skip_instance_cache=True)
        place = Place(f"{s3.prefix}/it's out", s3, client)
        place.relay = relay
        yield place


@pytest.fixture(params=["disk", pytest.param("bucket", marks=on_the_lab)])
def place(request):
    return request.getfixturevalue(request.param)


def parquet(rows):
    buffer = io.BytesIO()
    pq.write_table(rows, buffer)
    return buffer.getvalue()


def old_demo(lines=(131, 199, 140, 152, 378)):
    database = Database({}, "demo")
    database.connection.execute(
        """
        insert into daily_sales
        select date '2023-06-01', category, unnest(['BR', 'DE', 'FR', 'JP', 'US']), unnest(?), 5
        from unnest(['books', 'clothing', 'electronics', 'food']) as categories (category)
        """,
        [list(lines)],
    )
    return database


def test_only_changed_missing_and_overwritten_files_are_written(place):
    database = Database(FEBRUARY | JANUARY)
    assert place.export(database) == BOTH
    assert place.revenue() == [1, 2]
    footer = pq.read_metadata(io.BytesIO(place.read("daily_sales.parquet")))
    assert footer.row_group(0).column(0).compression == "ZSTD"
    before = place.everything()
    assert set(before) == {MANIFEST, "daily_sales.parquet", "monthly_sales.parquet"}
    assert (place.export(database), place.everything()) == ([], before)

    place.delete("monthly_sales.parquet")
    assert place.export(database) == ["monthly_sales"]
    place.put("daily_sales.parquet", b"overwritten")
    assert place.export(database) == ["daily_sales"]
    database.holds({"2024-01-06": 1} | FEBRUARY)
    assert place.export(database) == ["daily_sales"]
    database.holds({})
    assert (place.export(database), place.revenue()) == (BOTH, [])


def test_a_mart_that_cannot_be_written_leaves_every_old_file(disk):
    database = Database(JANUARY)
    disk.export(database)
    before = disk.everything()
    database.holds(FEBRUARY)
    marts = [*database.marts(), exports.Mart("broken", "(select error('midway'))", "", 1)]
    with pytest.raises(Exception, match="midway"):
        write_exports(database.connection, disk.url, marts, database.start(), None)
    assert disk.everything() == before


def test_sparks_folders_are_replaced_and_other_files_stay(place):
    database = Database(JANUARY)
    part = parquet(database.connection.table("daily_sales").to_arrow_table())
    for name in ("daily_sales.parquet", "monthly_sales.parquet", "rejected_rows.parquet", "_state/gate.parquet"):
        place.put(f"{name}/part-0.zstd.parquet", part)
        place.put(f"{name}/_SUCCESS", b"")
    place.put("_state/marker/part-0.csv", b"1")
    place.put("_state/sales.duckdb", b"the user's")
    assert place.export(database) == BOTH
    assert set(place.everything()) == {MANIFEST, "daily_sales.parquet", "monthly_sales.parquet", "_state/sales.duckdb"}
    assert (place.export(database), place.revenue()) == ([], [1])


def test_neither_the_demo_nor_another_lake_replaces_a_lakes_exports(place):
    real, other = Database(JANUARY), Database(FEBRUARY, "/other")
    place.export(real)
    with pytest.raises(Refusal, match="the lake /lake and another database"):
        check_exports(other.connection, place.url, other.start(), place.store)
    place.refused(other, MANIFEST, replace=True, allow_removals=True)
    place.refused(Database(FEBRUARY, "demo"), "The demo would replace")
    real.source = "demo"
    place.refused(real, "The demo would replace")
    place.delete(MANIFEST)
    assert (place.export(other), place.revenue()) == (BOTH, [2])


def test_deleted_exports_have_no_owner(disk):
    disk.export(Database(JANUARY), **FROZEN)
    for mart in BOTH:
        disk.delete(f"{mart}.parquet")
    disk.put("unrelated.parquet", b"")
    assert disk.export(Database(FEBRUARY, "demo")) == BOTH


def test_a_real_lake_after_the_demo_a_new_database_and_a_moved_lake(disk):
    disk.export(Database(FEBRUARY, "demo"), freeze_before="2024-03-01")
    assert disk.export(Database(JANUARY), freeze_before="2024-03-01") == BOTH
    renewed = Database(JANUARY)
    assert disk.export(renewed) == []
    renewed.source = "/moved"
    assert disk.export(renewed) == []
    assert disk.export(Database(JANUARY | FEBRUARY, "/moved")) == BOTH
    disk.refused(Database(JANUARY), "the lake /moved")


def test_exports_with_no_manifest_go_to_any_lake_but_to_the_demo_only_if_they_are_its_own(disk):
    disk.export(old_demo())
    disk.delete(MANIFEST)
    assert disk.export(Database(FEBRUARY, "demo")) == BOTH
    disk.export(old_demo())
    disk.delete(MANIFEST)
    assert disk.export(Database(JANUARY), **FROZEN) == BOTH
    disk.delete(MANIFEST)
    disk.refused(old_demo(), "what may be a real lake")
    assert disk.export(Database(FEBRUARY, "/other")) == BOTH


def test_the_demos_names_alone_do_not_make_exports_the_demos(disk):
    disk.export(old_demo(lines=[200] * 5))
    disk.delete(MANIFEST)
    disk.refused(old_demo(), "what may be a real lake")


def test_a_damaged_manifest_is_named(disk):
    disk.put(MANIFEST, b"{")
    disk.refused(Database(JANUARY), f"{MANIFEST} is damaged")
    disk.delete(MANIFEST)
    assert disk.export(Database(JANUARY)) == BOTH


@pytest.mark.parametrize("has_manifest", [True, False])
@pytest.mark.parametrize("settings", [FROZEN, {}], ids=["frozen", "freeze forgotten"])
def test_a_new_database_does_not_take_the_last_copy_of_frozen_days(place, settings, has_manifest):
    first = Database(JANUARY | FEBRUARY)
    place.export(first)
    place.export(first, **FROZEN)
    if not has_manifest:
        place.delete(MANIFEST)
    lost = Database(FEBRUARY)
    for replace in (False, True):
        place.refused(lost, r"1 frozen day\(s\), from 2024-01-05.*SALES_ALLOW_REMOVALS", replace=replace, **settings)
    assert (place.export(lost, allow_removals=True, **settings), place.revenue()) == (BOTH, [2])


def test_a_new_database_with_the_frozen_figures_goes_on(disk):
    disk.export(Database(JANUARY | FEBRUARY), **FROZEN)
    disk.refused(Database({"2024-01-05": 7}), "frozen day", **FROZEN)
    renewed = Database(JANUARY)
    assert disk.export(renewed, **FROZEN) == BOTH
    disk.put("daily_sales.parquet", parquet(pa.table({"other": [1]})))
    disk.refused(Database(FEBRUARY), "no readable daily_sales")
    renewed.holds(FEBRUARY)
    assert disk.export(renewed) == BOTH


def test_removals_that_are_always_allowed_do_not_give_up_frozen_days(disk):
    disk.export(Database(JANUARY | FEBRUARY), allow_removals=True, **FROZEN)
    disk.refused(Database(FEBRUARY), "and --full-refresh", allow_removals=True, **FROZEN)
    assert disk.export(Database(FEBRUARY), allow_removals=True, replace=True, **FROZEN) == BOTH


@pytest.mark.parametrize("step", range(4), ids=["claim", "first file", "second file", "last manifest"])
@on_the_lab
def test_the_older_of_two_builds_never_wins(bucket, s3, step):
    bucket.export(Database(JANUARY))
    older, newer = Database({"2024-01-05": 2}), Database({"2024-01-05": 3})
    build, puts = older.start(), iter(range(99))

    def overtake(request):
        if request.startswith("PUT") and next(puts) == step:
            Place(bucket.url, s3, s3).export(newer)

    bucket.relay.interfere = overtake
    with pytest.raises(Refusal, match="started after this one"):
        bucket.export(older, build)
    assert bucket.revenue() == bucket.revenue("monthly_sales") == [3]
    assert bucket.export(newer) == []


def test_a_build_that_is_overtaken_while_it_works_stops(disk):
    older = Database(JANUARY)
    build = older.start()
    check_exports(older.connection, disk.url, build, None)
    disk.export(Database(FEBRUARY))
    with pytest.raises(Refusal, match="started after this one"):
        write_exports(older.connection, disk.url, older.marts(), build, None)
    assert disk.revenue() == [2]
    assert disk.export(older) == BOTH


@on_the_lab
def test_the_newer_build_writes_again_over_a_late_file_of_the_older(bucket):
    bucket.export(Database(JANUARY))
    late = [b"from an older build"]
    bucket.relay.interfere = lambda request: (
        bucket.put("monthly_sales.parquet", late.pop()) if late and "monthly_sales" in request else None
    )
    assert (bucket.export(Database(FEBRUARY)), bucket.revenue("monthly_sales")) == (BOTH, [2])


@on_the_lab
def test_nothing_new_takes_one_listing_and_one_get_within_the_prefix(bucket):
    database = Database(JANUARY)
    bucket.relay.interfere = lambda request: 403 if "list-type" in request and "out%2F" not in request else None
    bucket.export(database)
    bucket.relay.requests.clear()
    bucket.export(database)
    listing, get = bucket.relay.requests
    assert "list-type=2" in listing and get.startswith("GET") and get.endswith(MANIFEST)


@on_the_lab
def test_a_denied_write_is_named_and_a_server_without_conditions_is_served(bucket):
    bucket.relay.interfere = lambda request: 403 if request.startswith("PUT") else None
    bucket.refused(Database(JANUARY), "s3://lake/.*s3:PutObject")
    answers = iter([501, None] * 4)
    bucket.relay.interfere = lambda request: next(answers) if request.startswith("PUT") else None
    assert (bucket.export(Database(JANUARY)), bucket.revenue()) == (BOTH, [1])
