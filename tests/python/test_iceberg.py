"""Publishing and time travel, on the embedded catalog and the lab's."""

import csv
import json
import os
import time
from datetime import date
from unittest import mock

import polars as pl
import pytest
from harness import MARTS
from oracle import orders
from publishing import Database, lose_one_answer
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.transforms import MonthTransform
from servers import relay_to

from sales_lake.errors import Refusal
from sales_lake.publish.iceberg import expire, publish
from sales_lake.publish.iceberg.catalog import open_catalog
from sales_lake.publish.iceberg.history import History

BOTH = ["daily_sales", "monthly_sales"]
JANUARY, FEBRUARY = {"2024-01-05": 1}, {"2024-02-05": 2}
FROZEN = {"freeze_before": "2024-02-01"}
HOUR = 3600


class Tables:
    def __init__(self, folder, catalog="local", namespace="analytics"):
        self.folder, self.namespace = folder, namespace
        self.place = {"catalog": catalog, "namespace": namespace, "database": str(folder / "sales.duckdb")}

    def publish(self, database, build=None, keep_days=30, only=None, **options):
        marts = [mart for mart in database.marts() if only in (None, mart.name)]
        build = build or database.start(**options)
        return publish.publish_marts(database.connection, marts, build, keep_days=keep_days, **self.place)

    def refused(self, database, words, **options):
        before = self.locations()
        with pytest.raises(Refusal, match=words):
            self.publish(database, **options)
        assert self.locations() == before

    def catalog(self):
        return open_catalog(self.place["catalog"], self.place["database"])

    def table(self, mart="daily_sales"):
        with self.catalog() as catalog:
            return catalog.load_table(f"{self.namespace}.{mart}")

    def history(self):
        with self.catalog() as catalog:
            return History(catalog, self.namespace)

    def locations(self):
        return {name: table.metadata_location for name, table in self.history().tables.items()}

    def rows(self, mart):
        """Read by Polars, which is not the writer."""
        return sorted(pl.scan_iceberg(self.table(mart)).collect().rows(), key=str)

    def revenue(self, mart="daily_sales"):
        return sorted(pl.scan_iceberg(self.table(mart)).collect()["net_revenue"])

    def data_files(self):
        return {task.file.file_path for task in self.table().scan().plan_files()}

    def on_disk(self, pattern):
        return {f"file://{file}" for file in (self.folder / "sales_iceberg/analytics/daily_sales").rglob(pattern)}

    def set_properties(self, properties):
        self.table().transaction().set_properties(properties).commit_transaction()

    def restate(self, database, revenue, **options):
        database.holds(JANUARY | {"2024-02-05": revenue})
        self.publish(database, only="daily_sales", **options)


@pytest.fixture
def tables(tmp_path):
    return Tables(tmp_path)


@pytest.fixture
def database(tables):
    database = Database(JANUARY | FEBRUARY)
    assert tables.publish(database) == BOTH
    return database


def printed(job, *arguments):
    outcome = job.run("sales-lake", *arguments, "--format", "csv")
    assert outcome.success, outcome.log
    return list(csv.DictReader(outcome.log.splitlines()))


def test_whole_builds_publish_tested_marts_and_every_state_can_be_read(job):
    job.settings |= {"iceberg_catalog": "local", "as_of": "2024-02-29", "window_days": 28, "allow_removals": True}
    tables = Tables(job.folder)
    job.write("jan.parquet", orders("1"))
    job.write("feb.parquet", orders("2", day="2024-02-05"))
    job.build()
    locations = tables.locations()
    assert locations.keys() >= set(MARTS)

    (job.lake / "jan.parquet").unlink()
    job.write("dec.parquet", orders("4", day="2023-12-05"))
    assert job.dbt("run").success
    assert tables.locations() == locations
    job.build()
    assert tables.revenue() == [2, 4]
    assert tables.locations()["sales_summary"] == locations["sales_summary"]

    first, _, second = (row[0] for row in job.tuples("select build_id from build_runs order by started_at"))
    assert [state["state"] for state in printed(job, "history")] == [first, second]
    sql = "select sum(gross_revenue)::int as gross, (select count(*) from sales_summary) as ranked from daily_sales"
    assert printed(job, "query", sql, "--as-of", first[:8]) == [{"gross": "3", "ranked": "1"}]
    changes = printed(job, "compare", "daily_sales", first, second)
    assert [(row["day"], row["old_total_lines"], row["new_total_lines"]) for row in changes] == [
        ("2023-12-05", "", "1"),
        ("2024-01-05", "1", ""),
    ]


def test_only_changed_months_are_committed(tables, database):
    locations, before = tables.locations(), tables.data_files()
    assert (tables.publish(database), tables.locations()) == ([], locations)
    database.holds({"2023-12-05": 4} | FEBRUARY)
    assert tables.publish(database) == BOTH
    assert (tables.revenue(), len(before & tables.data_files())) == ([2, 4], 1)
    first, _, second = database.ids
    daily, history = tables.table(), tables.history()
    assert (set(daily.refs()), len(daily.snapshots())) == ({"main", first, second}, 2)
    assert daily.current_snapshot().summary["total-records"] == "2"
    assert daily.scan("day >= '2024-02-01'").to_arrow()["net_revenue"].to_pylist() == [2]
    for state, expected in [(first, 3), (second, 6), (history.states()[0][1].isoformat(), 3)]:
        assert sum(history.read("daily_sales", state)["net_revenue"].to_pylist()) == expected
    with pytest.raises(Refusal, match="no state as old"):
        history.read("daily_sales", "2020-01-01")


@pytest.mark.parametrize(
    ("old", "new", "is_same_column"),
    [
        ("7::int", "5000000000", True),
        ("7::bigint", "8::int", True),
        ("1.5::float", "2.25::double", True),
        ("1.5::decimal(4, 1)", "12345.5::decimal(20, 1)", True),
        ("1.5::decimal(4, 1)", "1.25::decimal(20, 2)", False),
        ("7", "'seven'", False),
    ],
)
def test_a_column_may_change_its_type(tables, old, new, is_same_column):
    database, ids = Database({}), set()
    for value in (old, new):
        database.define("mine", f"select date '2024-01-05' as day, {value} as figure")
        assert tables.publish(database, only="mine") == ["mine"]
        assert tables.rows("mine") == database.connection.table("mine").fetchall()
        ids.add(tables.table("mine").schema().find_field("figure").field_id)
    assert (len(ids) == 1) == is_same_column
    assert tables.publish(database, only="mine") == []


def test_columns_come_and_go(tables):
    database = Database({})
    for columns, row in [
        ("", ()),
        (", 'web' as channel, null::decimal(38, 12) as cost", ("web", None)),
        ("", ()),
        (", 'shop' as channel", ("shop",)),
    ]:
        database.define("mine", f"select date '2024-01-05' as day, 1 as total_lines {columns}")
        tables.publish(database, only="mine")
        assert tables.rows("mine") == [(date(2024, 1, 5), 1, *row)]
    assert tables.history().compare("mine", *database.ids[:2]).sql("from changes").fetchall() == []


def test_marts_of_any_shape_are_published_and_compared(tables):
    database = Database({})
    database.connection.execute("set TimeZone = 'Asia/Tokyo'")
    for number in (1, 2):
        database.define(
            "periods",
            f"""from (values ('year', date '2024-01-01', date '2024-12-31', {number}), ('all', null, null, 9))
            as periods (grain, "first day", last_day, active_customers)""",
        )
        database.define("undated", f"select 'a' as mart, {number} / 2 as share, to_timestamp(0) as seen_at")
        database.define("unkeyed", f"from (values (2023, 5), (2024, {number})) as years (year, orders)")
        database.define("emptied", f"select date '2024-01-01' as month, 3 as orders where {number} = 1")
        tables.publish(database)
    periods = tables.table("periods")
    assert [periods.schema().find_column_name(each.source_id) for each in periods.spec().fields] == ["first day"]
    assert (tables.table("undated").spec().fields, tables.rows("emptied"), tables.rows("daily_sales")) == ((), [], [])
    assert tables.rows("unkeyed") == [(2023, 5), (2024, 2)]

    history = tables.history()
    for mart, columns, expected in [
        ("periods", "grain, old_active_customers, new_active_customers", [("year", 1, 2)]),
        ("undated", "mart, old_share, new_share", [("a", 0.5, 1)]),
        ("unkeyed", "*", [(2024, 1, "old"), (2024, 2, "new")]),
        ("emptied", "old_orders, new_orders", [(3, None)]),
        ("daily_sales", "*", []),
    ]:
        assert history.compare(mart, *database.ids).sql(f"select {columns} from changes").fetchall() == expected

    database.define("undated", "select 'a' as mart, date '2024-01-05' as day")
    assert (tables.publish(database), tables.rows("undated")) == (["undated"], [("a", date(2024, 1, 5))])
    database.define("undated", "select 'a' as mart")
    tables.refused(database, "analytics.undated is not partitioned by.*Drop the table")
    with tables.catalog() as catalog:
        catalog.drop_table("analytics.undated")
    assert tables.publish(database) == ["undated"]


def test_tables_of_the_first_format_go_on(tables):
    """They have no owner in their properties. The digests are those that that format's publisher gave these rows."""
    database = Database(JANUARY | FEBRUARY)
    rows = database.connection.table("daily_sales").to_arrow_table()
    digests = {"2024-01": "47b9e84aa2b6f4aa", "2024-02": "2da48984afeeeab4"}
    notes = {"build-id": "old", "source": "/lake", "started-at": "0", "digests": json.dumps(digests)}
    with tables.catalog() as catalog:
        catalog.create_namespace("analytics")
        table = catalog.create_table("analytics.daily_sales", rows.schema)
        table.update_spec().add_field("day", MonthTransform(), "period_month").commit()
        table.append(rows, {f"sales-lake.{name}": value for name, value in notes.items()})
        table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "old").commit()
    before = tables.data_files()
    tables.refused(Database(JANUARY, "/other"), "published from another lake, /lake")
    tables.refused(Database(FEBRUARY), "1 frozen day")
    assert tables.publish(database) == ["monthly_sales"]
    tables.restate(database, 5, keep_days=0)
    assert (tables.revenue(), len(before & tables.data_files())) == ([1, 5], 1)
    assert tables.on_disk("*.parquet") == tables.data_files()


def test_a_crash_between_tables_or_a_lost_database_never_counts_twice(tables, database):
    sales = {"2024-01-05": 5} | FEBRUARY
    database.holds(sales)
    with mock.patch.object(publish, "expire_states", side_effect=OSError("power cut")), pytest.raises(Refusal):
        tables.publish(database)
    assert tables.publish(Database(sales)) == ["monthly_sales"]
    assert tables.revenue() == tables.revenue("monthly_sales") == [2, 5]
    assert len(tables.table().snapshots()) == 2


def test_other_writers_are_noticed(tables, database):
    def append_a_row(mart):
        other = tables.table(mart)
        other.append(other.scan(limit=1).to_arrow())

    append_a_row("monthly_sales")
    database.holds(JANUARY)
    tables.refused(database, "analytics.monthly_sales was changed by another program.*--full-refresh")
    tables.publish(database, replace=True)
    assert tables.revenue("monthly_sales") == [1]

    def commit_after_another(*arguments, commit=publish.commit):
        append_a_row("daily_sales")
        commit(*arguments)

    database.holds(FEBRUARY)
    with mock.patch.object(publish, "commit", commit_after_another), pytest.raises(Refusal, match="Another writer"):
        tables.publish(database)
    assert tables.revenue() == [1, 1]


def test_tables_belong_to_their_lake_and_never_go_backwards(tables):
    tables.publish(Database(FEBRUARY, "demo"))
    older, real = Database(FEBRUARY), Database(JANUARY)
    overtaken = older.start()
    assert tables.publish(real) == BOTH
    tables.refused(older, "started after this one", build=overtaken)
    tables.refused(Database(FEBRUARY, "demo"), "The demo would replace", replace=True)
    real.source = "/moved"
    assert tables.publish(real) == []
    tables.refused(older, "published from another lake, /moved")
    assert Tables(tables.folder, namespace="other").publish(older) == BOTH
    assert (tables.publish(older, replace=True), tables.revenue()) == (BOTH, [2])


def test_a_new_database_does_not_take_the_last_copy_of_frozen_days(tables, database):
    assert tables.publish(database, **FROZEN) == []
    lost = Database({"2024-02-05": 3})
    for options in (FROZEN, {}, {"replace": True}):
        tables.refused(lost, r"analytics.daily_sales may hold the last copy of 1 frozen day", **options)
    assert tables.publish(Database(JANUARY), **FROZEN) == BOTH
    assert (tables.publish(lost, allow_removals=True), tables.revenue()) == (BOTH, [3])


def test_a_commit_that_conflicts_with_its_own_resend_stands(tables, database):
    def twice(catalog, *arguments, commit_table=SqlCatalog.commit_table):
        commit_table(catalog, *arguments)
        raise CommitFailedException("the first copy came first")

    with mock.patch.object(SqlCatalog, "commit_table", twice):
        tables.restate(database, 5, keep_days=0)
    assert (tables.revenue(), set(tables.table().refs())) == ([1, 5], {"main", database.ids[-1]})
    assert tables.on_disk("*.parquet") == tables.data_files()


@pytest.mark.xdist_group("lab")
def test_the_rest_catalog_takes_new_columns_and_expiry_and_may_lose_its_answers(s3, tmp_path, monkeypatch):
    tables, database = Tables(tmp_path, "lab", f"n{s3.prefix[-8:]}"), Database(JANUARY)
    with relay_to(os.environ["PYICEBERG_CATALOG__LAB__URI"]) as relay:
        monkeypatch.setenv("PYICEBERG_CATALOG__LAB__URI", relay.url)
        tables.publish(database, only="daily_sales")
        for revenue, status in enumerate([409, 504], 5):
            pending = lose_one_answer(relay, "POST", status)
            database.holds(JANUARY | {"2024-02-05": revenue})
            database.define("daily_sales", f"select *, null::decimal(38, 12) as cost_{status} from daily_sales")
            assert (tables.publish(database, only="daily_sales"), pending) == (["daily_sales"], [])
            assert sorted(tables.history().read("daily_sales", database.ids[-1])["net_revenue"].to_pylist()) == [
                1,
                revenue,
            ]
        tables.restate(database, 7, keep_days=0)
        table = tables.table()
    assert (len(table.snapshots()), sorted(table.scan().to_arrow()["net_revenue"].to_pylist())) == (1, [1, 7])


def test_old_states_expire_with_their_files_unless_another_tag_holds_them(tables, database):
    table, pinned = tables.table(), tables.data_files()
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "audit").commit()
    for revenue in (4, 5):
        tables.restate(database, revenue, keep_days=0)
    assert (set(tables.table().refs()), tables.revenue()) == ({"main", "audit", database.ids[-1]}, [1, 5])
    assert tables.on_disk("*.parquet") == tables.data_files() | pinned
    assert len(tables.on_disk("*.avro")) == 2 * 2


def test_expiry_keeps_the_files_that_a_rollback_brought_back(tables, database, monkeypatch):
    first = tables.table().current_snapshot().snapshot_id
    tables.restate(database, 5)
    tables.table().manage_snapshots().rollback_to_snapshot(first).commit()
    database.holds({"2024-01-05": 3} | FEBRUARY)
    monkeypatch.setattr(expire, "RECENT_STATES", 2)
    tables.publish(database)
    assert tables.revenue() == [2, 3]


@pytest.mark.parametrize(
    ("properties", "states"),
    [
        ({}, 1),
        ({"gc.enabled": "false"}, 3),
        ({"history.expire.min-snapshots-to-keep": "2"}, 2),
        ({"history.expire.max-snapshot-age-ms": str(10**10)}, 3),
    ],
)
def test_expiry_honours_the_tables_own_properties(tables, database, properties, states):
    tables.set_properties(properties)
    for revenue in (4, 5):
        tables.restate(database, revenue, keep_days=0)
    assert (len(tables.table().snapshots()), len(tables.on_disk("*.parquet"))) == (states, 1 + states)


def test_frequent_builds_leave_the_newest_states_and_one_a_day(tables, monkeypatch):
    monkeypatch.setattr(expire, "RECENT_STATES", 2)
    database, start = Database({}), time.time() // (24 * HOUR) * 24 * HOUR
    for number in range(12):  # At 03:00, 11:00 and 19:00, for four days.
        monkeypatch.setattr(time, "time", lambda number=number: start + (3 + 8 * number) * HOUR)
        tables.restate(database, number, keep_days=2)
    table, history = tables.table(), tables.history()
    kept = {number: database.ids[number] for number in (5, 8, 10, 11)}
    assert set(table.refs()) == {"main", *kept.values()}
    for number, state in kept.items():
        assert sorted(history.read("daily_sales", state)["net_revenue"].to_pylist()) == [1, number]
    third_day = date.fromordinal(date(1970, 1, 1).toordinal() + int(start) // (24 * HOUR) + 2)
    assert sorted(history.read("daily_sales", f"{third_day}T02:59")["net_revenue"].to_pylist()) == [1, 5]
    with pytest.raises(Refusal, match=f"has expired.*try {third_day}T23:59:59.999"):
        history.read("daily_sales", f"{third_day}T03:00")
    assert len(history.read("daily_sales", f"{third_day}T23:59:59.999")) > 0
    assert [len(tables.on_disk(pattern)) for pattern in ("*.parquet", "*.avro", "*.json")] == [1 + 4, 2 * 4, 1 + 5]


def test_s3_tables_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PYICEBERG_CATALOG__AWS__TYPE", "in-memory")
    monkeypatch.setenv("PYICEBERG_CATALOG__AWS__GLUE__ID", "000000000000:s3tablescatalog/sales")
    with pytest.raises(Refusal, match="Amazon S3 Tables"):
        Tables(tmp_path, "aws").publish(Database(JANUARY))
