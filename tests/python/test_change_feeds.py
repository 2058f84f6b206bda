from datetime import UTC, datetime

import pytest
from oracle import order


@pytest.fixture
def feed(job):
    job.settings |= {
        "unique_key": "order_id",
        "version": "version",
        "is_deleted": "op = 'D'",
        "allow_removals": True,
    }
    return job


def version(number, amount="10", op="U", **changes):
    return order(amount, version=number, op=op, **changes)


def cells(job):
    return job.tuples("select day(day), category, gross_revenue from daily_sales order by all")


def test_corrections_move_orders_and_withdrawals_bring_them_back(feed):
    feed.write("c.parquet", [version(2, "20", day="2024-01-06", category="food")])
    feed.write("other.parquet", [version(1, "1", order_id=2)])
    feed.build()
    feed.write("d.parquet", [version(1)])
    feed.build()
    assert cells(feed) == [(5, "books", 1), (6, "food", 20)]
    feed.write("a.parquet", [version(3, op="D", order_date=None) | {"amount": None}])
    feed.build()
    assert cells(feed) == [(5, "books", 1)]
    assert feed.rows("from rejected_rows") == []
    (feed.lake / "a.parquet").unlink()
    (feed.lake / "c.parquet").unlink()
    feed.build()
    assert (cells(feed), feed.files_read) == ([(5, "books", 11)], 0)
    assert feed.operation("verify").success


def test_the_winner_is_chosen_before_it_is_filtered_or_validated(feed):
    rows = [version(1, order_id=1), version(2, order_id=1, country="XX")]
    rows += [version(1, order_id=2), version(2, order_id=2, discount_rate=2)]
    rows += [version(1, order_id=3, discount_rate=2), version(2, "5", order_id=3)]
    rows += [version(None, order_id=3), version(1, order_id=None)]
    feed.write("a.parquet", rows)
    feed.build(filter="country != 'XX'")
    assert feed.gross == 5
    assert feed.tuples("select rows_read, rows_kept, rows_filtered, rows_rejected from lake_files") == [(8, 1, 4, 3)]
    reasons = ["discount outside 0 to 1", "missing key", "missing version"]
    assert feed.tuples("select reason, row_count from rejected_rows order by 1") == [(reason, 1) for reason in reasons]


def test_lines_with_a_compound_key_and_times_as_versions(feed):
    feed.settings |= {"row_is": "line", "unique_key": "(order_id, line)", "timezone": "Europe/Berlin"}
    noon = datetime(2024, 1, 5, 12, tzinfo=UTC)
    feed.write(
        "a.parquet",
        [version(noon, "1", line=1), version(noon, "2", line=2), version(noon, "4", order_id=11, line=1)],
    )
    feed.write("b.parquet", [version("2024-01-05T12:59:00+01:00", "100", line="1")])
    feed.write("c.parquet", [version(datetime(2024, 1, 5, 13, 1), "8", line=2.0)])
    feed.build()
    assert feed.tuples("select total_orders, total_lines, gross_revenue from monthly_sales") == [(2, 3, 13)]
    assert feed.operation("verify").success


def test_a_refused_correction_reaches_no_mart_under_select(feed):
    feed.write("a.parquet", [version(1)])
    feed.build()
    feed.write("b.parquet", [version(2, "99")] + [version(1, order_id=id, discount_rate=5) for id in range(2, 12)])
    feed.refused("Too many rows")
    feed.refused("gate", command=("run", "--full-refresh", "--select", "int_accepted_sales+"))
    feed.build("--full-refresh", "--select", "daily_sales")
    assert feed.gross == 10
