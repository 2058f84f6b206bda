"""Frozen days stay until they are reopened, and the audit explains every change."""

import shutil
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from oracle import order, orders
from test_docs import blocks, run

FEBRUARY = "2024-02-01"
MONTHS = "select month(month), net_revenue from monthly_totals where level = 'all' order by 1"
RESTATED = "select day(day), category, old_net_revenue, new_net_revenue from restated_sales order by all"
CUSTOMERS = (
    "select month(month), active_customers, new_customers, returning_customers from monthly_customers order by 1"
)
PRODUCTS = {
    "lookups": {"products": {"source": "products.csv", "key": "product"}},
    "columns": {"category": "products.category"},
    "row_is": "order",
}


def closed(job):
    job.settings["freeze_before"] = FEBRUARY
    job.write("jan.parquet", orders("250"))
    job.write("feb.parquet", orders("4", day="2024-02-05", first_id=2))
    job.build()
    return job


@pytest.mark.slow
def test_the_page_on_closing_a_month(job):
    close, look, reopen = blocks("close.md", "sh")
    warning, restated = blocks("close.md", "text")
    job.write("jan.parquet", orders("250", day="2026-01-10"))
    job.write("feb.parquet", orders("4", day="2026-02-05", first_id=2))
    run(job, "bash", "-ec", close)

    job.settings["freeze_before"] = "2026-02-01"
    job.write("late.parquet", orders("600", day="2026-01-20", first_id=3))
    output = run(job, "bash", "-ec", look)
    assert warning.strip() in output and output.count("late.parquet") == 2
    assert job.tuples(MONTHS) == [(1, 250), (2, 4)]

    assert restated.strip() in run(job, "bash", "-ec", reopen)
    assert job.tuples(MONTHS) == [(1, 850), (2, 4)]
    job.refused("The days before 2026-02-01 are frozen", freeze_before="2026-01-01")


def test_a_freeze_moves_back_only_with_consent(job):
    closed(job).write("late.parquet", orders("600", first_id=3))
    assert "the marts have 600.00 less net revenue than the lake" in job.refused(command=("build", "--warn-error"))
    log = job.build("--warn-error")
    assert "1 frozen day(s): 2024-01-05" in log and "Warning" not in log

    before = job.results()
    for command in (("build",), ("build", "--full-refresh"), ("run", "--select", "int_gate+")):
        job.refused("Set it to 2024-02-01", "sales_allow_reopening", command=command, freeze_before=None)
    job.refused("is 2024-01-01", freeze_before="2024-01-01", allow_removals=True)
    job.refused("already", command=("run",), columns={"amount": "error('already')"}, row_is="order")
    assert "sales_allow_reopening" in job.dbt("retry", freeze_before=None).log
    # Consent that never reached the gate is not kept.
    job.build("--select", "+int_findings", freeze_before=None, allow_reopening=True)
    job.refused("sales_allow_reopening", command=("run", "--select", "int_gate+"), freeze_before=None)
    job.refused("settings changed", command=("run", "--select", "int_gate+"))
    assert job.results() == before
    assert job.dbt("run-operation", "verify", freeze_before=None).success

    job.settings["freeze_before"] = None
    assert "Restated 1 day(s) by +600.00 net." in job.build(allow_reopening=True)
    assert job.tuples("select causes from restatements") == [(["sales_freeze_before"],)]
    assert "Restated" not in job.build()
    assert job.tuples(MONTHS) == [(1, 850), (2, 4)]


def test_reopening_loses_no_rows_that_a_table_deleted(job):
    from deltalake import DeltaTable, write_deltalake

    write_deltalake(job.lake, pa.Table.from_pylist([order("250"), order("4", "2024-02-05", order_id=2)]))
    job.build(freeze_before=FEBRUARY)
    DeltaTable(job.lake).delete("order_id = 1")
    job.refused("sales_allow_reopening")
    job.refused("Reopening would cost 1 frozen day(s) 1 of their 1 rows", "sales_allow_removals", allow_reopening=True)
    job.build(freeze_before=FEBRUARY)
    assert job.gross == 254
    job.build(allow_reopening=True, allow_removals=True)
    assert job.gross == 4


def test_the_demo_takes_nothing_from_a_real_database(job):
    closed(job).write("feb.parquet", orders("8", day="2024-02-05", first_id=2))
    (job.lake / "jan.parquet").unlink()
    job.build()
    settings = job.settings
    job.use_a_small_demo()
    job.settings = settings
    job.build("--select", "+stg_orders", source="demo")
    job.refused("another folder", command=("run",), source="demo", allow_removals=True)
    job.refused("built from a real lake", command=("run",), source=None)
    job.build()
    assert job.tuples(MONTHS) == [(1, 250), (2, 8)]
    assert job.tuples(RESTATED) == [(5, "books", 4, 8)]


def test_the_tables_that_hold_frozen_days_are_not_replaced(own_job):
    job = closed(own_job)
    (job.lake / "jan.parquet").unlink()
    gate = job.project / "models/intermediate/int_gate.sql"
    shipped = gate.read_text()
    gate.write_text(shipped.replace("'on_change'", "'view'"))
    job.refused("int_gate holds", "Leave it materialized as on_change")
    gate.write_text(shipped.replace("'on_change',", "'on_change', alias='other',"))
    job.refused("is missing", "alias back")
    gate.write_text(shipped)
    job.build()
    assert job.gross == 254

    job.execute("drop table main_state.int_file_summaries")
    job.refused("int_file_summaries held", "SALES_ALLOW_REOPENING=true and SALES_ALLOW_REMOVALS=true")
    job.build(freeze_before=None, allow_reopening=True, allow_removals=True)
    assert job.gross == 4


def test_sales_lines_has_the_lakes_rows_on_frozen_days(job):
    text = "order_id,order_date,category,country,amount,discount_rate\n1,2024-01-05,books,US,1,0\n"
    (job.lake / "orders.csv").write_text(text)
    job.build(freeze_before=FEBRUARY)
    (job.lake / "orders.csv").write_text(f"{text}2,2024-02-05,books,US,2,0\n3,2024-01-06,toys,US,4,0\n")
    job.build(freeze_before=FEBRUARY)
    assert job.tuples("select category, net_revenue, is_frozen from sales_lines order by order_id") == [
        ("books", 1, True),
        ("books", 2, False),
        ("toys", 4, True),
    ]


def test_a_field_that_is_mapped_after_a_close_is_filled_in_or_null(job):
    """Customer 7 buys for 10 at a cost of 4 in each month, and customer 8 in April."""
    job.settings |= {"freeze_before": "2024-04-01", "row_is": "line"}

    def sale(month, customer=7):
        return order("10", f"2024-0{month}-05", order_id=10 * month + customer, buyer=customer, paid=4)

    for month in (1, 2, 3):
        job.write(f"{month}.parquet", [sale(month)])
    job.write("4.parquet", [sale(4), sale(4, customer=8)])
    job.build()
    # January's file is joined by a late one, February's is away, and March's has another name.
    job.write("late.parquet", [sale(1, customer=9)])
    (job.lake / "2.parquet").rename(job.folder / "away")
    (job.lake / "3.parquet").rename(job.lake / "compacted.parquet")
    job.settings["columns"] = {"customer_id": "buyer", "cost": "paid"}
    margins = "select gross_margin from period_totals where level = 'all' and grain in ('month', 'year')"
    margins += " order by grain, first_day"
    customers = "from sales_customers order by 1"
    job.build()
    assert job.tuples(margins) == [(6,), (None,), (6,), (12,), (None,)]
    assert job.tuples(CUSTOMERS) == [(1, 1, 1, 0), (3, 1, 0, 1), (4, 2, None, None)]
    assert job.tuples(customers) == [
        ("7", date(2024, 1, 5), date(2024, 4, 5), None, None),
        ("8", None, date(2024, 4, 5), None, None),
    ]
    assert job.run("sales-lake", "docs").success

    (job.folder / "away").rename(job.lake / "2.parquet")
    job.build()
    (job.lake / "2.parquet").unlink()
    job.build("--full-refresh")
    assert job.tuples(margins) == [(6,), (6,), (6,), (12,), (30,)]
    assert job.tuples(CUSTOMERS) == [(1, 1, 1, 0), (2, 1, 0, 1), (3, 1, 0, 1), (4, 2, 1, 1)]
    assert [row[3:] for row in job.tuples(customers)] == [(4, 40), (1, 10)]
    assert job.tuples(MONTHS) == [(1, 10), (2, 10), (3, 10), (4, 20)]
    assert job.tuples("select day from frozen_changes") == [(date(2024, 1, 5),)]


def test_filling_in_changes_no_frozen_figure(job):
    job.settings |= {"freeze_before": FEBRUARY, "row_is": "line"}
    job.write("a.parquet", [order("10", basket=basket, paid=4) for basket in (1, 2)])
    job.build()
    job.build(columns={"cost": "paid", "order_id": "basket"})
    assert job.tuples("select total_orders, cost from daily_sales") == [(1, None)]
    job.build(columns={"cost": "paid", "category": "'toys'"})
    assert job.tuples("select category, cost from daily_sales") == [("books", None)]


def test_a_late_day_is_restated_from_zero(job):
    days = ["2024-01-10", "2024-01-30", "2152-01-01"]
    job.write("a.parquet", [order("10", day, order_id=id) for id, day in enumerate(days)])
    job.build()
    job.write("b.parquet", [order("50", "2024-01-20", order_id=4), order("7", "2024-01-31", order_id=5)])
    assert "Restated 1 day(s) by +50.00 net." in job.build()
    assert job.tuples("select day(day), old_net_revenue, net_revenue_change, files_added from restatements") == [
        (20, 0, 50, ["b.parquet"])
    ]
    assert job.tuples(RESTATED) == [(20, "books", 0, 50)]


def test_a_moved_product_shows_by_category_and_a_refused_one_nowhere(job):
    job.settings |= PRODUCTS | {"freeze_before": FEBRUARY}
    products = job.folder / "products.csv"
    products.write_text("product,category\n1,books\n2,food\n")
    rows = [order("10", product=1), order("20", "2024-02-06", product=1), order("1", "2024-02-06", product=2)]
    job.write("a.parquet", rows)
    job.build()
    lines = job.tuples("from sales_lines order by all")
    assert len(lines) == 3

    products.write_text("product,category\nP1,books\n")
    job.refused("matches no row")
    assert job.tuples("from sales_lines order by all") == lines

    products.write_text("product,category\n1,toys\n2,FOOD\n")
    log = job.build()
    assert "Restated 1 day(s) by +0.00 net, and 20.00 moved between categories or countries" in log
    assert "10.00 moved between" in log
    assert job.tuples(RESTATED) == [(6, "books", 20, 0), (6, "toys", 0, 20)]
    assert job.tuples(
        "select moved_net_revenue, unnest(changes, recursive := true) from frozen_changes order by 2"
    ) == [
        (10, "books", "US", 10, 0),
        (10, "toys", "US", 0, 10),
    ]
    assert job.tuples("select category from sales_lines order by net_revenue") == [("FOOD",), ("toys",), ("toys",)]


def test_an_order_that_leaves_a_frozen_day_warns_of_its_amount(job):
    job.settings |= {"freeze_before": FEBRUARY, "row_is": "line", "columns": {"order_date": "orders.placed"}}
    job.settings["lookups"] = {"orders": {"source": "headers", "key": "order_id", "version": "version"}}
    job.write("a.parquet", orders("30"))
    job.write("../headers/1.parquet", [{"order_id": 1, "placed": date(2024, 1, 31), "version": 1}])
    job.build()
    job.write("../headers/2.parquet", [{"order_id": 1, "placed": date(2024, 2, 1), "version": 2}])
    assert "the marts have 30.00 more net revenue than the lake" in job.build()
    assert job.gross == 60


def test_frozen_money_keeps_its_currency_and_outlives_its_rate(job):
    job.settings |= {"freeze_before": FEBRUARY, "currency": "EUR", "rates": {"source": "rates.csv"}}
    rates = job.folder / "rates.csv"
    rates.write_text("day,currency,rate\n2024-01-05,USD,0.5\n")
    job.write("a.parquet", [order("10", currency="USD"), order("0", order_id=2, currency=None)])
    job.build()
    rates.write_text("day,currency,rate\n2024-02-05,USD,0.25\n")
    assert "frozen day" not in job.build()
    assert job.value("select sum(net_revenue) from sales_lines") == job.gross == 5

    job.write("b.parquet", [order("0.01", "2024-02-05", order_id=3, currency=None)])
    job.refused("Rows of b.parquet have no currency", "coalesce(currency, 'EUR')", command=("run",))
    job.settings |= {"row_is": "order", "columns": {"currency": "coalesce(currency, 'EUR')"}}
    job.build()
    assert job.gross == Decimal("5.01")

    shutil.move(job.lake / "b.parquet", job.folder)
    job.settings |= {"currency": "USD", "rates": None, "columns": {"currency": "'USD'"}, "allow_removals": True}
    job.refused("sales_currency cannot change", "SALES_ALLOW_REOPENING=true", command=("run",))
    job.build(freeze_before=None, allow_reopening=True)
    assert job.gross == 10
