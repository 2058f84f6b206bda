"""A database that an earlier release stored opens whole.

stored/format_1.xz was built with SETTINGS in three steps. First from jan.parquet (order 1: lines of 1 and 2 on
January 5 and 6) and feb.parquet (4 on February 5). Then feb.parquet was rewritten with 8. Then jan.parquet expired.

Each .tar.xz is a whole working folder, with its lake and exports, after the builds that its test describes.
Never make one again: a new format adds a file of its own.
"""

import lzma
import subprocess
import sys
import tarfile
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest
from history import AS_IF_LARGE
from oracle import orders

from sales_lake.engine import migrations
from sales_lake.engine.state import State
from sales_lake.sql import Session

SETTINGS = {"freeze_before": "2024-02-01", "row_is": "line"}
STAR = SETTINGS | {
    "lookups": {"products": {"source": "products.csv", "key": "product"}},
    "columns": {"category": "products.category", "customer_id": "customer_id", "quantity": "quantity", "cost": "cost"},
    "currency": "EUR",
    "rates": {"source": "rates.csv"},
}
COMPANY = SETTINGS | {
    "source": None,
    "levels": "store",
    "sources": {
        "shops": {"source": "lake", "dimensions": {"store": "store"}},
        "trade": {"source": "trade", "row_is": "order"},
    },
}
STORED = Path(__file__).parent / "stored"
HISTORY = {
    "daily_sales": "day, category, country, total_orders, total_lines, gross_revenue, returned_amount, net_revenue",
    "monthly_totals": "month, level, name, total_orders, net_revenue",
    "restatements": "build_id, day, old_net_revenue, new_net_revenue, files_added, files_removed",
    "lake_files": "path, status, size_bytes, rows_read, rows_kept, added_build_id, removed_build_id",
}
MONTHS = "select month(month), total_orders, net_revenue from monthly_totals where level = 'all' order by 1"
KILLED_IN_A_STEP = """
import os, signal, sys, duckdb
from sales_lake.engine import migrations
from sales_lake.engine.state import State
from sales_lake.sql import Session
step = migrations.STEPS[int(sys.argv[2])]
migrations.STEPS[int(sys.argv[2])] = lambda state: (step(state), os.kill(os.getpid(), signal.SIGKILL))
migrations.open_state(State(Session(duckdb.connect(sys.argv[1])), "main_state"))
"""


def unpack(job, name, **settings):
    """The files get their times back, so they are the versions that the database knows."""
    with tarfile.open(STORED / f"{name}.tar.xz") as archive:
        archive.extractall(job.folder, filter="data")
    job.settings |= {"as_of": "2024-03-31", **settings}


def assert_a_build_changes_no_history(job):
    def history():
        return {table: job.tuples(f"select {columns} from {table} order by all") for table, columns in HISTORY.items()}

    def builds():
        return job.tuples("select build_id, status, files_read from build_runs order by started_at")

    history_before, builds_before = history(), builds()
    job.build()
    assert history() == history_before
    assert builds()[:-1] == builds_before


def contents(job):
    with duckdb.connect(job.database) as connection:
        tables = connection.sql("select schema_name || '.' || table_name from duckdb_tables()").fetchall()
        return {table: connection.sql(f"from {table} order by all").to_arrow_table() for (table,) in tables}


def test_format_1_keeps_what_the_lake_no_longer_has(job):
    job.database.write_bytes(lzma.decompress((STORED / "format_1.xz").read_bytes()))
    job.write("feb.parquet", orders("16", day="2024-02-05"))
    job.build("--full-refresh", **SETTINGS)
    assert job.tuples("select month(month), total_orders, total_lines, net_revenue from monthly_sales order by 1") == [
        (1, 1, 2, 3),
        (2, 1, 1, 16),
    ]
    assert job.tuples("select old_net_revenue, new_net_revenue from restatements order by 1") == [(4, 8), (8, 16)]
    assert job.tuples("select path, count(*) from lake_files group by all order by 1") == [
        ("feb.parquet", 3),
        ("jan.parquet", 1),
    ]
    assert job.value("select count(*) from build_runs") == 4


def test_format_1_of_order_rows_survives_a_failed_and_a_killed_migration(job, monkeypatch):
    """jan.parquet had 100 at 10% off on the web, 20 in the shop and a return of 5. feb.parquet had 4, and mar.parquet
    16 and 32. Then feb.parquet was rewritten with 8. Then jan.parquet expired."""
    unpack(job, "format_1_orders", row_is="order", freeze_before="2024-02-01", dimensions={"channel": "channel"})
    stored = contents(job)

    def fail(state):
        migrations.from_format_1(state)
        raise OSError("The disk is full")

    with monkeypatch.context() as patch, duckdb.connect(job.database) as connection:
        patch.setitem(migrations.STEPS, 1, fail)
        with pytest.raises(OSError, match="disk is full"):
            migrations.open_state(State(Session(connection), "main_state"))
    assert contents(job) == stored
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_STEP, job.database, "1"]).returncode == -9
    assert contents(job) == stored

    assert_a_build_changes_no_history(job)
    assert job.tuples(MONTHS) == [(1, 2, 105), (2, 1, 8), (3, 2, 48)]
    assert job.gross_by("channel") == {"web": 156, "shop": 20}
    assert job.tuples("select old_net_revenue, new_net_revenue from restatements") == [(4, 8)]
    assert job.rows("from frozen_changes") == []
    assert job.tuples("select category, old_net_revenue, new_net_revenue from restated_sales") == [(None, 4, 8)]


def test_format_1_of_a_feed_keeps_every_version(job):
    """a.parquet has order 1 with lines of 1 and 2 in January, and orders of 4 and 8 in February. Then b.parquet
    corrected the 4 to 16, and deleted the 8."""
    unpack(job, "format_1_feed", row_is="line", unique_key="key", version="version", is_deleted="deleted")
    assert_a_build_changes_no_history(job)
    assert job.tuples(MONTHS) == [(1, 1, 3), (2, 1, 16)]
    (job.lake / "b.parquet").unlink()
    job.build(allow_removals=True)
    assert job.tuples(MONTHS) == [(1, 1, 3), (2, 2, 12)]
    assert job.tuples("select old_net_revenue, new_net_revenue from restatements order by 1") == [(12, 16), (16, 12)]


def test_format_2_keeps_frozen_money_and_looked_up_values(job):
    """jan.parquet had customer 7's order of 100 USD of books and 20 USD of food, and customer 8's of 4 EUR of books.
    feb.parquet has customer 7's 40 USD of books. Each line costs 1. A dollar was worth 0.5. Then jan.parquet and its
    rate expired, and February's was corrected to 0.25."""
    unpack(job, "format_2", **STAR)
    assert_a_build_changes_no_history(job)
    (job.folder / "products.csv").write_text("product,category\n1,toys\n")
    job.build("--full-refresh")
    assert job.tuples(MONTHS) == [(1, 2, 64), (2, 1, 10)]
    assert job.gross_by("category") == {"books": 54, "food": 10, "toys": 10}
    assert job.tuples("select sum(units), sum(cost) from daily_sales") == [(4, 2.25)]
    assert job.tuples("select customer_id, total_orders, net_revenue from sales_customers order by 1") == [
        ("7", 2, 70),
        ("8", 1, 4),
    ]
    moved = "select category, old_net_revenue, new_net_revenue from restated_sales where category is not null"
    assert sorted(job.tuples(moved)) == [("books", 10, 0), ("toys", 0, 10)]


def test_format_2_survives_a_killed_migration_and_its_frozen_orders_meet_bitmaps(job, monkeypatch):
    """A late line, in February, of customer 7's January order, whose file is gone."""
    unpack(job, "format_2", **STAR)
    stored = contents(job)
    assert subprocess.run([sys.executable, "-c", KILLED_IN_A_STEP, job.database, "2"]).returncode == -9
    assert contents(job) == stored

    january = "from main_state.int_file_rows where month(day) = 1 and customer_number = 7"
    line = pq.read_table(job.lake / "feb.parquet").to_pylist()[0]
    job.write("late.parquet", [line | {"order_id": job.value(f"select order_number {january}")}])
    for threshold, value in AS_IF_LARGE.items():
        monkeypatch.setattr(f"sales_lake.engine.{threshold}", value)
    job.build()
    assert job.value("select count(*) from main_state.int_file_orders") == 2
    assert job.tuples(MONTHS) == [(1, 2, 64), (2, 2, 20)]
    assert job.value("select total_orders from period_totals where grain = 'year' and level = 'all'") == 3
    assert job.tuples("select customer_id, total_orders from sales_customers order by 1") == [("7", 2), ("8", 1)]


def test_format_3_keeps_the_frozen_bitmaps_of_a_source(job):
    """The shops' jan.parquet had order 1 with lines of 1 in the north and 2 in the south, and order 2 of 4 in the
    north. It has expired. Their feb.parquet has 8 in the north. In February, trade's a.parquet has orders of 16 and 32,
    and its b.parquet one of 64. The shops' ids are in bitmaps. Order 1 then gets a late line."""
    unpack(job, "format_3", **COMPANY)
    assert_a_build_changes_no_history(job)
    assert job.tuples(MONTHS) == [(1, 2, 7), (2, 4, 120)]

    job.write("late.parquet", orders("100", day="2024-02-07", store="south"))
    (job.folder / "trade/b.parquet").unlink()
    job.build("--full-refresh", allow_removals=True)
    assert job.tuples(MONTHS) == [(1, 2, 7), (2, 4, 156)]
    stores = "select name, total_orders, net_revenue from period_totals where grain = 'year' and level = 'store'"
    assert sorted(job.tuples(stores)) == [("Unknown", 2, 48), ("north", 3, 13), ("south", 1, 102)]


def test_format_1_with_a_day_that_is_now_rejected(job):
    """a.parquet has 1 on 30 December 1899, 2 in January and 4 in February. Nothing was frozen."""
    unpack(job, "format_1_of_1899")
    outcome = job.run("sales-lake", "docs")
    assert not outcome.success and "Run `sales-lake build` first" in outcome.log and "Traceback" not in outcome.log
    job.build()
    assert job.value(f"select sum(net_revenue) from '{job.folder}/export/daily_sales.parquet'") == 6
    assert job.tuples("select year(day), category, old_net_revenue, new_net_revenue from restated_sales") == [
        (1899, "books", 1, 0)
    ]


@pytest.mark.parametrize("name", ["format_1_orders", "format_2"])
def test_an_upgrade_learns_the_freeze(job, name):
    unpack(job, name, **(STAR if name == "format_2" else SETTINGS))
    job.refused("The days before 2024-02-01 are frozen", freeze_before=None, allow_removals=True)


def test_state_in_a_newer_format_is_refused(job):
    unpack(job, "format_1_feed")
    job.execute("update main_state.format set version = 4")
    job.refused("format 4", "Upgrade")
