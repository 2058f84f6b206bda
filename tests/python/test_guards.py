"""Ordinary operations that would give a wrong figure, and the remedy that each message names."""

import os
import shutil
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
from oracle import order, orders


def test_currencies_are_not_added_up(job):
    job.settings |= {"row_is": "order", "columns": {"amount": "amount / 100"}}
    job.write("a.parquet", [order("10000", CurrencyCode="usd"), order("1500000", order_id=2, CurrencyCode="JPY")])
    job.refused("JPY", "USD", "sales_currency", command=("run",))
    for remedy in ({"filter": "CurrencyCode = 'usd'"}, {"columns": {"currency": "null"}}):
        assert job.dbt("run", "--select", "+int_findings", **remedy).success
    (job.folder / "rates.csv").write_text("day,currency,rate\n2023-12-28,jpy,0.0068\n")
    job.settings |= {"currency": "usd", "rates": {"source": "rates.csv"}}
    job.refused("no rate for JPY on 2024-01-05", "max_age_days", command=("run",))
    log = job.build(rates={"source": "rates.csv", "max_age_days": 8})
    assert (job.gross, job.files_read) == (202, 0)
    assert "Revenue: 202.00 USD net" in log


def test_a_rerun_job_is_refused_until_it_is_allowed(job):
    job.write("a.parquet", orders(*["10"] * 40))
    job.write("b.parquet", orders(*["10"] * 41))
    job.refused(
        "40 of the 40 orders of a.parquet", "b.parquet", "sales_unique_key", "sales_allow_repeats", command=("run",)
    )
    job.build(unique_key="order_id", version="1")
    assert job.gross == 410


def test_a_half_mounted_lake_loses_no_rows(job):
    for country, count in {"US": 30, "DE": 30, "FR": 3}.items():
        job.write(f"country={country}/a.parquet", orders(*["1"] * count, country=country))
    job.build()
    shutil.rmtree(job.lake / "country=FR")
    assert "cost 1 reported day(s) 3 of their 63 rows" in job.build()
    job.write("country=US/a.parquet", pa.Table.from_pylist(orders("1")).slice(0, 0))
    job.refused("30 of their 60 rows", "country=US/a.parquet", "SALES_ALLOW_REMOVALS=true", command=("run",))
    assert job.gross == 60
    job.build(allow_removals=True)
    assert job.gross == 30


def test_a_freeze_loses_no_hours_and_ignores_touched_files(job):
    job.settings |= {"timezone": "Asia/Tokyo", "freeze_before": "2024-02-01"}
    moments = [datetime(2024, 1, 31, 14, tzinfo=UTC), datetime(2024, 1, 31, 16, tzinfo=UTC)]
    january = job.write(
        "date=2024-01-31/a.parquet", [order(order_id=id, order_date=at) for id, at in enumerate(moments)]
    )
    job.write("date=2024-02-01/a.parquet", orders(*["1"] * 30, first_id=5, day="2024-02-01"))
    job.build()
    os.utime(january, (1e9, 1e9))
    assert "frozen day" not in job.build()
    january.rename(job.folder / "expired")
    job.refused("An expired file also holds rows on or after sales_freeze_before", command=("run",))
    job.build("--select", "+int_findings", allow_removals=True)

    job.write(january, [order(order_id=id, order_date=moments[1]) for id in range(2)])
    assert "1 frozen day(s)" in job.build()
    assert job.tuples("select day, frozen_rows, lake_rows from frozen_changes") == [(date(2024, 1, 31), 1, 0)]


def test_rows_of_unknown_meaning_stop_the_build(job):
    job.settings |= {"optional_columns": "status", "filter": "status != 'cancelled'"}
    job.write("old.parquet", orders("1"))
    job.write("new.parquet", [order(order_id=2, status="paid") | {"amount": text} for text in ("1,234.50", "1,234")])
    job.settings["row_is"] = "line"
    job.refused("new.parquet", '"1,234" (VARCHAR)', "could be two", command=("run",))
    job.settings["columns"] = {"amount": "replace(amount::varchar, ',', '')"}
    job.refused("old.parquet", "lacks a column of sales_filter", "coalesce", command=("run",))
    job.build(filter="coalesce(status, 'paid') != 'cancelled'")
    assert job.gross == 1 + 1234.5 + 1234


def test_few_rejected_rows_with_most_of_the_money(job):
    big = [order(str(5000 * (-1) ** id), order_id=1000 + id, discount_rate=15) for id in range(10)]
    job.write("a.parquet", orders(*["4"] * 240) + big)
    job.refused("10 of 250, with 98% of the amounts", '"15" (BIGINT)', "percentage", command=("run",))
    job.build(max_rejected_share=1)
    quiet = job.run("dbt", "run", "--quiet", "--warn-error", env=os.environ | job.environment(max_rejected_share=1))
    assert quiet.success and "Rejected rows: 10 in a.parquet" in quiet.log


def test_a_delete_wins_a_tie_and_needs_a_version(job):
    job.settings |= {"unique_key": "order_id", "version": "version", "is_deleted": "op = 'D'"}
    job.write("b.parquet", orders("10", "42", version=1, op="I"))
    job.write("a.parquet", orders("10", version=1, op="D"))
    job.build()
    assert job.gross == 42
    job.write("c.parquet", [order(order_id=2, version=None, op="D")])
    job.refused("c.parquet", "A delete has no version", command=("run",))


def test_the_check_for_lines_does_not_depend_on_history(job):
    for number in range(4):
        job.write(f"{number}.parquet", orders(*["1"] * 100, first_id=1000 * number))
    assert job.dbt("run", "--select", "+int_gate").success
    for number in range(4, 8):
        rows = orders(*["1"] * 100, first_id=1000 * number)
        job.write(f"{number}.parquet", rows + rows[:10])
    job.refused("40 of 440", "sales_row_is", command=("run",))


def test_a_changed_setting_is_named_and_missing_days_are_noticed(job):
    first = date(2024, 1, 1)
    days = [day for day in (first + timedelta(number) for number in range(36)) if day.isoweekday() != 6]
    rows = [row for day in days for row in orders(*["1"] * 6, day=str(day), first_id=day.toordinal() * 10)]
    job.write("a.parquet", [row | {"category": "cafe\u0301" if row["order_id"] % 2 else "caf\u00e9"} for row in rows])
    assert "WARN=0" in job.build(max_days_late=99_999)
    assert job.gross_by("category") == {"caf\u00e9": len(rows)}

    log = job.build(filter="order_date != '2024-01-30'", max_days_late=3)
    assert "WARN 1 days_have_sales" in log and "WARN 1 sales_are_recent" in log
    assert job.tuples("select day, causes, files_added, files_removed from restatements") == [
        (date(2024, 1, 30), ["sales_filter"], [], [])
    ]
