"""Exports and downloads through whole builds: what stops one, what is counted, and files that overlap."""

import re
from datetime import date

import duckdb
import pytest
import yaml
from harness import REPOSITORY
from oracle import order, orders

from sales_lake.engine import surveys

HEADER = "order_id,order_date,category,country,amount,discount_rate"
RUN = {"command": ("run",)}


def csv(*amounts, first_id=1, day="2024-01-05", end=""):
    rows = (f"{id},{day},books,US,{amount},0\n" for id, amount in enumerate(amounts, first_id))
    return f"{HEADER}\n{''.join(rows)}{end}"


def recipe(title):
    """The file and the settings under that heading of the manual."""
    section = (REPOSITORY / "docs/exports.md").read_text().partition(f"## {title}\n")[2].partition("\n## ")[0]
    settings = yaml.safe_load(re.search("```yaml\n(.*?)```", section, re.DOTALL)[1])["vars"]
    given = {name.removeprefix("sales_"): value for name, value in settings.items()}
    return re.findall("```csv\n(.*?)```", section, re.DOTALL), given | {"source": "lake"}


def test_the_recipe_for_shopify(job):
    (export,), job.settings = recipe("Shopify's export of orders")
    job.write("orders_export.csv", export)
    job.build()
    found = job.tuples("select day, country, total_orders, gross_revenue, net_revenue from daily_sales order by 1")
    assert found == [(date(2024, 3, 1), "US", 1, 25, 22), (date(2024, 3, 2), "CA", 1, 10, 10)]


def test_the_recipe_for_downloads_that_overlap(job):
    (early, late), job.settings = recipe("Downloads that overlap")
    job.write("2024-03-03.csv", early)
    job.build()
    job.write("2024-03-05.csv", late)
    job.build()
    assert (job.gross, job.files_read) == (10 + 20 + 5 + 40, 1)
    assert job.tuples("select rows_kept, rows_filtered from lake_files order by path") == [(3, 0), (1, 2)]

    corrected = job.write("2024-03-06.csv", late.replace(",20\n", ",25\n"))
    job.refused("2024-03-06.csv have different rows for the key 2", "sales_version: filename", **RUN)
    job.build(version="filename")
    assert job.gross == 10 + 25 + 5 + 40
    corrected.unlink()
    job.build(version="filename")
    assert job.gross == 10 + 20 + 5 + 40


def test_overlapping_downloads_stay_counted_once_when_they_expire(job):
    job.settings |= {"row_is": "line", "unique_key": "order_id"}
    january = orders("1", "2", day="2024-01-31")
    february = orders("4", first_id=3, day="2024-02-01")
    first = job.write("a.parquet", january + february)
    job.write("b.parquet", january[1:] + february + [order("8", order_id=4, day="2024-02-02")])
    job.build()
    assert job.operation("verify").success
    job.settings["freeze_before"] = "2024-02-01"
    job.build()
    first.unlink()
    job.build("--full-refresh")
    assert job.tuples("select total_orders, gross_revenue from monthly_sales order by month") == [(2, 3), (2, 12)]


def test_totals_are_counted_as_filtered_and_the_encoding_is_named(job):
    job.settings["row_is"] = "order"
    for day in range(10, 21):
        job.write(f"{day}.csv", csv(10, 5, first_id=2 * day, day=f"2024-01-{day}", end="Total,,,,15,\n"))
    for day in (21, 22):
        job.write(f"{day}.csv", csv(end="Total,,,,0,\n"))
    job.write("windows.csv", csv("$1.00", day="2024-01-23").replace("books", "Tom\u2019s").encode("cp1252"))
    job.write("unicode.csv", csv("-$2.90", first_id=2, day="2024-01-23").replace("books", "Café"))
    log = job.build("--warn-error")
    assert "1 file(s) are not UTF-8, and were read as cp1252: windows.csv" in log
    assert {name: float(gross) for name, gross in job.gross_by("category").items()} == {
        "books": 165,
        "Tom\u2019s": 1,
        "Café": 0,
    }
    counts = "select sum(rows_read), sum(rows_kept), sum(rows_filtered), sum(rows_rejected) from lake_files"
    assert job.tuples(counts) == [(37, 24, 13, 0)]
    assert job.value("select sum(gross_revenue) from sales_lines") == 166
    assert job.operation("verify").success

    job.refused("the symbol $, which does not fit sales_currency, EUR", currency="EUR", **RUN)
    job.write("euros.csv", csv("3 €", first_id=3, day="2024-01-23"))
    job.refused("several currency symbols", "Map currency", **RUN)
    job.build(columns={"currency": "'USD'"})


def test_what_only_a_second_file_shows(job):
    job.settings |= {"row_is": "order", "filter": "category = 'books'"}
    job.write("a.csv", csv("15.990"))
    job.write("b.csv", csv("1.299.990", first_id=2))
    job.refused('a.csv would read 15.990 with the decimal mark "."', "b.csv", **RUN)
    job.build(csv={"decimal": ","})
    assert job.gross == 1_315_980
    for name, code in (("a", "GBP"), ("b", "SEK")):
        job.write(
            f"{name}.csv", f"{HEADER},currency\n,2024-01-05,summary,,,,{code}\n{ord(name)},2024-01-05,books,US,10,0,\n"
        )
    job.refused("several currencies, such as GBP in a.csv and SEK in b.csv", **RUN)


def test_a_small_file_whose_rows_are_all_rejected(job):
    job.settings["row_is"] = "order"
    job.write("a.csv", csv(*[10] * 5, day="45717"))
    job.refused("5 of 5", '"45717"', "date_format: excel", **RUN)
    job.build(max_rejected_share=1)
    job.build(csv={"date_format": "excel"})
    assert job.tuples("select day, gross_revenue from daily_sales") == [(date(2025, 3, 1), 50)]


def test_equal_tickets_of_two_sites_and_a_feeds_file_delivered_twice(job):
    job.settings["row_is"] = "order"
    for site in "ab":
        job.write(f"site={site}/tickets.parquet", orders(*["10"] * 10))
    job.refused("If each site has its own orders, map site", **RUN)
    job.build(dimensions={"site": "site"}, columns={"order_id": "site || order_id"})
    assert job.gross == 200
    job.write("site=a/again.parquet", orders(*["10"] * 10))
    job.build(unique_key="site, order_id", version="1")
    assert job.gross == 200


ODD_ENDS = {
    "total": ("Total,,,,2000.00,\n", 0),
    "thousands": ('999,2024-01-05,books,US,"1,234",0\n', 1234),
    "null word": ("999,2024-01-05,books,US,7,NULL\n", 7),
    "line end": ("999,2024-01-05,books,US,7,0\r\n", 7),
    "encoding": ("999,2024-01-05,Café,US,7,0\n", 7),
}


def test_a_large_file_that_is_not_as_its_head_promised(job, monkeypatch):
    monkeypatch.setattr(surveys, "PRESUMED_FROM_BYTES", 0)
    job.settings["row_is"] = "order"
    amounts = ["10.00"] * 200
    job.write("plain.csv", csv(*amounts, day="2023-12-31"))
    assert "closer look" not in job.build()
    for number, (name, (end, _)) in enumerate(ODD_ENDS.items(), 1):
        text = csv(*amounts, end=end).replace("2024-01-05", f"2024-02-0{number}")
        job.write(f"{name}.csv", text.encode("cp1252"))
    assert "closer look" in job.build()
    assert job.files_read == len(ODD_ENDS)
    assert (
        job.gross
        == job.value("select sum(amount) from stg_orders")
        == 6 * 2000 + sum(added for _, added in ODD_ENDS.values())
    )
    job.write("cut.csv", csv(*amounts, day="2024-03-01", end="999,2024-03"))
    job.refused("line 202 of cut.csv", **RUN)


@pytest.mark.parametrize("end", [end for end, _ in ODD_ENDS.values()] + ["1,,books,,7,0\n", "5.1E+17,,a,US,1,0\n"])
def test_each_oddity_breaks_the_presumption(direct, monkeypatch, end):
    monkeypatch.setattr(surveys, "PRESUMED_FROM_BYTES", 0)
    direct.write("a.csv", csv(*["10.00"] * 200, end=end).encode("cp1252"))
    (lake,) = direct.lakes(may_presume=True, row_is="line").each
    with pytest.raises(duckdb.Error):
        direct.session.rows(f"select count(*) from ({lake.all_raw_rows(with_file_id=False)})")
