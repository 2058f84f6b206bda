"""A public star schema, unjoined and with no model edited, against its published answers and the oracle."""

import shutil
from datetime import date
from decimal import Decimal
from random import Random

import oracle
import pytest
from contoso import SETTINGS, SIDE_TABLES, follow_the_company, kept_rows, read, write
from public_data import FOLDER, require_public_data


def assert_published_answers(job):
    lines, figures = read(FOLDER / "contoso_monthly.csv"), ("total_orders", "units", "net_revenue", "cost")
    expected = {
        (line["category"], line["country"], date.fromisoformat(line["month"])): {
            figure: pytest.approx(Decimal(line[figure]), abs=Decimal("0.001")) for figure in figures
        }
        for line in lines
    }
    oracle.assert_mart("monthly_sales", job.rows("from monthly_sales"), ("category", "country", "month"), expected)
    assert job.value("select count(*) from sales_customers") == 3165


def change(job, table, edit):
    """Builds with a side table edited, and returns the days that were restated and their causes."""
    file = job.folder / f"{table}.csv"
    write(file, [row for row in map(edit, read(file)) if row])
    job.build()
    oracle.assert_job(job, kept_rows(job))
    last_build = "select arg_max(build_id, started_at) from build_runs"
    return dict(job.tuples(f"select day, causes from restatements where build_id = ({last_build})"))


def test_contoso_through_late_lines_and_corrections(job):
    require_public_data()
    job.settings |= SETTINGS
    for table in SIDE_TABLES:
        shutil.copyfile(FOLDER / f"contoso/{table}.csv", job.folder / f"{table}.csv")
    lines = read(FOLDER / "contoso/orderrows.csv")
    Random(1).shuffle(lines)
    files = {f"part-{number}.csv": lines[number::8] for number in range(8)}
    for batch in (list(files)[::2], list(files)[1::2]):
        for name in batch:
            write(job.lake / name, files[name])
        job.build()
        assert job.files_read == len(batch)
    assert_published_answers(job)

    # The first order, 233000, is in dollars and has one line, of product 1483.
    first_day, rate = date(2021, 5, 18), {"Date": "2021-05-18", "FromCurrency": "USD", "ToCurrency": "EUR"}
    causes = change(
        job, "currencyexchange", lambda row: row | {"Exchange": "0.5"} if rate.items() < row.items() else row
    )
    assert (job.files_read, causes) == (0, {first_day: ["sales_rates"]})

    holders = [name for name in files if any(line["ProductKey"] == "1483" for line in files[name])]
    causes = change(job, "product", lambda row: row | {"CategoryName": "Audio"} if row["ProductKey"] == "1483" else row)
    assert job.files_read == len(holders) < len(files)
    assert causes.keys() >= {first_day} and all(cause == ["lookup product"] for cause in causes.values())

    causes = change(job, "orders", lambda row: row["OrderKey"] != "233000" and row)
    assert (job.files_read, causes) == (1, {first_day: ["lookup orders"]})
    assert job.tuples("select lookup, row_count, sample_keys from unmatched_keys") == [("orders", 1, ["233000"])]
    oracle.assert_sales_lines(job, kept_rows(job))
    outcome = job.operation("verify")
    assert outcome.success, outcome.gist


def test_contoso_as_a_company_of_three_sources(job):
    follow_the_company(job)
