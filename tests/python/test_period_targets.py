"""`sales_targets`: how its files are read, what is refused, and `period_targets` after whole builds."""

from datetime import date

import duckdb
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from oracle import order

from sales_lake.errors import Refusal
from sales_lake.given import read_settings

BOOKS = "day,category,amount\n2024-01-01,Books,10\n"


def read(direct, content=None, file="targets.csv", calendar="months", **targets):
    direct.write("a.parquet", [order()])
    place = direct.beside(file, content) if content else str(direct.folder / file)
    lakes = direct.lakes(calendar=calendar, targets={"source": place, "level": "category"} | targets)
    lakes.update_targets(lakes.each[0].settings.targets)
    found = direct.session.rows("select day, name, amount from main_state.targets order by all")
    return [f"{day:%m-%d} {name} {amount.normalize():f}" for day, name, amount in found]


# A further row, words of its refusal, the remedy that it names, and what the row then gives.
REFUSED = [
    ("2024-02-01,Toys,TBD", '2024-02-01 in targets.csv is "TBD"', {"filter": "category != 'Toys'"}, []),
    (
        "2024-02-01,Toys,12k",
        '"12k", which is no number',
        {"amount": "replace(amount, 'k', '000')"},
        ["02-01 Toys 12000"],
    ),
    ("2024-02-01,Toys,1e40", '"1e40", which is no number', {"filter": "amount < 1e9"}, []),
    ("02/03/2024,Toys,5", "never guessed", {"csv": {"date_format": "%d/%m/%Y"}}, ["03-02 Toys 5"]),
    ("Feb-24,Toys,5", 'the day "Feb-24", which is no date', {"csv": {"date_format": "%b-%y"}}, ["02-01 Toys 5"]),
    ("45323,Toys,5", "excel, for serial numbers", {"csv": {"date_format": "excel"}}, ["02-01 Toys 5"]),
    ("0024-02-01,Toys,5", "which is no date", {"filter": "category != 'Toys'"}, []),
    (",Toys,5", 'the day "", which is no date', {"csv": {"fill_down": "day"}}, ["01-01 Toys 5"]),
    ("2024-02-01,,5", "names no category", {"name": "coalesce(category, 'Unknown')"}, ["02-01 Unknown 5"]),
]


@pytest.mark.parametrize(("row", "words", "remedy", "more"), REFUSED, ids=[each[0] for each in REFUSED])
def test_a_refusal_and_its_remedy(direct, row, words, remedy, more):
    with pytest.raises((Refusal, duckdb.InvalidInputException), match=words):
        read(direct, f"{BOOKS}{row}\n")
    assert read(direct, f"{BOOKS}{row}\n", **remedy) == ["01-01 Books 10", *more]


def test_a_missing_column_and_a_calculation_on_text(direct):
    content = "month,group,thousands\n2024-01-01,Books,1.5\n"
    with pytest.raises(Refusal, match=r"no column amount, category, day\. It has: month, group, thousands"):
        read(direct, content)
    mapping = {"day": "month", "name": '"group"', "amount": "thousands * 1000"}
    assert read(direct, content, **mapping) == ["01-01 Books 1500"]
    with pytest.raises(Refusal, match='"soon", which is no number'):
        read(direct, content + "2024-02-01,Books,soon\n", **mapping)


def test_blanks_notes_and_totals_are_no_targets_but_a_shop_may_be_called_total(direct):
    january = "2024-01-01,Toys,5\n2024-01-01,Total,15\n"
    february = "2024-02-01,Books,\n2024-02-01,Toys,-\n2024-02-01,Total,7\n"
    below = ",Books total,10\nGrand total,,22\nApproved by,Finance,Jo\n"
    expected = ["01-01 Books 10", "01-01 Toys 5", "02-01 Total 7", "02-01 Toys 0"]
    assert read(direct, BOOKS + january + february + below) == expected


def test_an_empty_file_stops_and_a_lone_header_has_no_targets(direct):
    (direct.folder / "targets.csv").touch()
    with pytest.raises(Refusal, match=r"targets\.csv in sales_targets is empty"):
        read(direct)
    assert read(direct, "day,category,amount\n") == []


def test_a_months_name_is_a_day_only_where_periods_are_calendar_months(direct):
    content = "day,category,amount\n2024-02,Books,1\nMar 2024,Books,2\nApril 2024,Books,3\n"
    assert read(direct, content) == ["02-01 Books 1", "03-01 Books 2", "04-01 Books 3"]
    for other in ({"grain": "week"}, {"calendar": "4-4-5"}):
        with pytest.raises(Refusal, match='"2024-02", which is no date'):
            read(direct, content, **other)


def test_parquet_and_a_sheet_of_a_workbook(direct):
    rows = [{"day": date(2024, 1, 1), "category": 7.0, "amount": 0.1}]
    assert read(direct, rows, "targets.parquet") == ["01-01 7 0.1"]
    with xlsxwriter.Workbook(direct.folder / "plan.xlsx", {"default_date_format": "mmm yy"}) as book:
        for sheet_name, amount in {"Draft": 1, "Final": 2}.items():
            sheet = book.add_worksheet(sheet_name)
            sheet.write_row(1, 0, ["Day", "Category", "Amount"])
            sheet.write_row(2, 0, [date(2024, 1, 1), "Books", amount])
    with pytest.raises(Refusal, match="Name one with sheet in sales_targets"):
        read(direct, file="plan.xlsx")
    assert read(direct, file="plan.xlsx", sheet="Final") == ["01-01 Books 2"]


def settings_from(target="dev", **given):
    return read_settings(lambda name, _: ({"source": "lake"} | given).get(name.removeprefix("sales_")), {}, target)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"targets": {"source": "t.csv", "level": "store"}}, "unknown level store. The levels are all, category"),
        ({"targets": {"source": "t.csv", "level": "store"}, "dimensions": {"store": "s"}}, "list it in sales_levels"),
        ({"targets": {"source": "t.csv", "name": "category"}}, "needs a level"),
        ({"targets": {"source": "t.csv", "grain": "day"}}, "sales_targets is wrong at grain"),
        ({"product": "sku"}, "sku, which is no dimension"),
        ({"product": "category"}, "Map quantity"),
    ],
)
def test_settings_that_cannot_work(given, words):
    with pytest.raises(Refusal, match=words):
        settings_from(**given)


def test_ci_takes_the_targets_fixture_or_else_the_demos():
    targets = {"source": "s3://real/targets.csv", "ci_source": "fixture.csv"}
    assert settings_from("ci", ci_source="fixtures", targets=targets).targets.source == "fixture.csv"
    assert settings_from("ci", targets=targets).targets.source == "demo"


def test_targets_through_whole_builds(job):
    sales = [("60", "2024-01-01", "Books"), ("40", "2024-01-20", "Food"), ("30", "2024-02-10", "Books")]
    job.write("a.parquet", [order(amount, day, category=category) for amount, day, category in sales])
    job.settings |= {"row_is": "order", "currency": "EUR", "targets": {"source": "targets.csv", "level": "category"}}
    file = job.folder / "targets.csv"
    content = "day,category,amount\n2024-01-01,books,50\n2024-01-31,BOOKS,30\n2024-02-01,Books,20\n2025-03-01,Boks,9\n"
    file.write_text(content)
    assert "1 name(s) have never had a sale: Boks" in job.build("--warn-error")
    figures = "select first_day::varchar, name, target, net_revenue, attainment, is_partial from period_targets"
    assert job.tuples(f"{figures} where grain = 'month' order by all") == [
        ("2024-01-01", "All", 80, 100, 1.25, False),
        ("2024-01-01", "Books", 80, 60, 0.75, False),
        ("2024-02-01", "All", 20, 30, 1.5, True),
        ("2024-02-01", "Books", 20, 30, 1.5, True),
        ("2025-03-01", "All", 9, 0, 0, True),
        ("2025-03-01", "Boks", 9, 0, 0, True),
    ]
    assert (
        job.tuples(f"{figures} where grain != 'month' and name = 'Books'")
        == [("2024-01-01", "Books", 100, 90, 0.9, True)] * 2
    )

    before = job.results()
    file.write_text(content + "2024-03-01,Books,lots\n")
    job.refused('2024-03-01 in targets.csv is "lots"')
    file.write_text(content + "2024-03-01,Books,$5\n")
    job.refused("targets.csv have the symbol $", "Give the targets in the marts' currency")
    assert job.results() == before
    assert job.value("select max(target) from period_targets") == 100

    file.write_text(content + "2024-03-01,Books,€5\n")
    job.build("--warn-error")
    assert (job.files_read, job.value("select count(*) from restatements")) == (0, 0)
    assert max(pq.read_table(job.folder / "export/period_targets.parquet")["target"].to_pylist()) == 105
    changed = {name for name, result in job.results().items() if result != before[name]}
    assert changed == {"period_targets.parquet"}

    job.build(targets=None)
    assert job.tuples("select count(*) from period_targets union all select count(*) from sales_days") == [(0,), (366,)]


def test_weeks_of_a_level_add_up_to_a_retail_calendar_only(job):
    """2024-P01 of the 4-5-4 calendar runs from 4 February to 2 March."""
    job.write("web/a.parquet", [order("6", "2024-03-01", shop=7)])
    job.write("tills/a.parquet", [order("9", "2024-02-05", shop=7), order("1", "2024-02-05", shop=None)])
    (job.folder / "targets.csv").write_text("day,store,amount\n2024-02-06,7,8\n2024-03-02,7,12\n2024-02-06,Unknown,4\n")
    job.settings = {
        "sources": {"web": {"source": "lake/web"}, "tills": {"source": "lake/tills"}},
        "row_is": "order",
        "dimensions": {"store": "shop"},
        "levels": "store",
        "week_starts": "sunday",
        "targets": {"source": "targets.csv", "grain": "week", "level": "store"},
    }
    job.build(calendar="4-5-4", year_starts=2)
    figures = "select grain, first_day::varchar, name, target, net_revenue from period_targets where level = 'store'"
    weeks = [
        ("week", "2024-02-04", "7", 8, 9),
        ("week", "2024-02-04", "Unknown", 4, 1),
        ("week", "2024-02-25", "7", 12, 6),
    ]
    longer = [
        (grain, "2024-02-04", *row)
        for grain in ("month", "quarter", "year")
        for row in [("7", 20, 15), ("Unknown", 4, 1)]
    ]
    assert sorted(job.tuples(figures)) == sorted(weeks + longer)
    job.build()
    assert sorted(job.tuples(figures)) == weeks
