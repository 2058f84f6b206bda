"""Several sources in one set of marts."""

import json
import shutil
from datetime import date, datetime, timedelta

import pytest
from oracle import order, orders

from sales_lake.errors import Refusal
from sales_lake.given import checked, validated
from sales_lake.sales_sources import sources_of

TILLS = "receipt,order_date,category,country,amount,store\n"
BY_SOURCE = "select name, total_orders, net_revenue from monthly_totals where level = 'source' order by month, name"
ALL = "select total_orders, net_revenue from monthly_totals where level = 'all' order by month"


def write(job, path, text):
    (job.folder / path).parent.mkdir(exist_ok=True)
    (job.folder / path).write_text(text)


@pytest.fixture
def company(job):
    """The web and the shops both have an order 1."""
    job.write("a.parquet", [order("10"), order("20", "2024-01-06", category="food"), order("40", order_id=2)])
    write(
        job,
        "tills/a.csv",
        TILLS + "1,2024-01-05,books,DE,1,north\n1,2024-01-05,food,DE,2,north\n7,2024-01-06,food,DE,4,\n",
    )
    write(job, "refunds.csv", "refunded_at,category,country,refund\n2024-01-07,books,US,5\n2024-01-07,books,US,0\n")
    shops = {
        "source": "tills",
        "columns": {"order_id": "receipt", "discount_rate": 0},
        "dimensions": {"store": "store"},
    }
    refunds = {
        "source": "refunds.csv",
        "row_is": "return",
        "columns": {"order_date": "refunded_at", "amount": "refund"},
    }
    job.settings = {"row_is": "line", "sources": {"web": {"source": "lake"}, "shops": shops, "refunds": refunds}}
    return job


def test_sources_add_up_and_each_is_read_alone(company):
    job, sources = company, company.settings["sources"]
    job.build(sources={"web": sources["web"]})
    job.settings["levels"] = "store"
    job.build()
    assert job.files_read == 2
    assert job.tuples(BY_SOURCE) == [("refunds", 0, -5), ("shops", 2, 7), ("web", 2, 70)]
    assert job.tuples(ALL) == [(4, 72)]
    stores = "select name, total_orders, net_revenue from period_totals where level = 'store' and grain = 'year'"
    assert sorted(job.tuples(stores)) == [("Unknown", 3, 69), ("north", 1, 3)]
    assert job.gross_by("source") == {"web": 70, "shops": 7, "refunds": 0}
    assert job.tuples("select source, count(*) from sales_lines group by 1 order by 1") == [
        ("refunds", 2),
        ("shops", 3),
        ("web", 3),
    ]

    write(job, "tills/late.csv", TILLS + "7,2024-01-05,food,DE,8,south\n")
    sources["refunds"]["filter"] = "refund > 0"
    job.build()
    assert (job.files_read, job.tuples(ALL)) == (2, [(4, 80)])
    assert job.tuples("select files_added from restatements where day = '2024-01-05' order by restated_at")[-1] == (
        ["shops: late.csv"],
    )
    assert job.tuples("select source, path from lake_files where path = 'late.csv'") == [("shops", "late.csv")]
    assert job.operation("verify").success
    job.execute("update monthly_totals set total_orders = 9 where name = 'north'")
    assert "store north: monthly_totals has 9 orders; the files give 1" in job.operation("verify").log


def test_guards_work_by_source(company):
    job, sources = company, company.settings["sources"]
    job.write("many.parquet", orders(*["1"] * 200, first_id=100) + orders(*["1"] * 200, first_id=400, day="2024-01-06"))
    job.build()
    without_shops = {name: source for name, source in sources.items() if name != "shops"}
    job.refused("shops: a.csv", "SALES_ALLOW_REMOVALS", command=("run",), sources=without_shops)

    write(job, "refunds.csv", "refunded_at,category,country,refund\n2024-01-07,books,US,5\n2024-01-08,books,US,-3\n")
    job.refused("positive amounts, as in refunds: refunds.csv", "row_is: line", command=("run",))
    sources["refunds"] |= {"row_is": "line"}
    sources["refunds"]["columns"] |= {"order_id": "refunded_at", "discount_rate": 0}
    job.build()
    assert job.tuples(BY_SOURCE)[0] == ("refunds", 1, 2)

    write(job, "tills/b.csv", "receipt,order_date,category,country,amount\n9,2024-01-05,food,DE,8\n")
    job.refused(
        "In the source shops: b.csv has no column store", "sales_sources.shops.optional_columns", command=("run",)
    )
    sources["shops"]["optional_columns"] = ["store"]
    job.build(sources=without_shops, allow_removals=True)
    job.build()
    assert job.gross_by("source")["shops"] == 15


def test_frozen_days_belong_to_their_source(job):
    job.settings |= {"row_is": "line", "freeze_before": "2024-02-01"}
    january = job.write("jan.parquet", orders("1", "2"))
    job.write("feb.parquet", orders("4", day="2024-02-05"))
    job.build()
    january.unlink()
    write(
        job,
        "tills/a.csv",
        "order_id,order_date,category,country,amount,discount_rate\n1,2024-01-05,a,DE,8,0\n1,2024-02-05,a,DE,16,0\n",
    )
    job.settings |= {"source": None, "sources": {"sales": {"source": "lake"}, "shops": {"source": "tills"}}}
    job.build()
    assert job.tuples(BY_SOURCE) == [("sales", 2, 3), ("sales", 1, 4), ("shops", 1, 16)]
    assert job.tuples("select paths from frozen_changes") == [(["shops: a.csv"],)]

    job.settings |= {"sources": {"web": {"source": "lake"}, "shops": {"source": "tills"}}, "allow_removals": True}
    job.refused("The source sales has frozen days", "SALES_ALLOW_REOPENING=true", command=("run",))
    job.build(freeze_before=None, allow_reopening=True)
    assert job.tuples(ALL) == [(1, 8), (2, 20)]


def test_a_source_that_stops_is_named_and_one_with_no_cost_is_mentioned(job):
    days = [date(2024, 1, 1) + timedelta(number) for number in range(30)]
    rows = [row for day in days for row in orders(*["3"] * 6, day=str(day), cost=1)]
    job.write("a.parquet", rows)
    job.write(job.folder / "tills/a.parquet", rows[:-12])
    web = {"source": "lake", "columns": {"cost": "cost"}}
    job.settings = {"row_is": "order", "sources": {"web": web, "shops": {"source": "tills"}}}
    log = job.build(max_days_late=(date.today() - days[-1]).days + 1)
    assert "Few or no sales of the source shops on 2024-01-29, 2024-01-30" in log
    assert "The newest sale of the source shops is of 2024-01-28" in log
    assert "of the source web" not in log
    assert "The source shops maps no cost" in log
    assert job.tuples("select cost, gross_margin from monthly_totals where level = 'all'") == [(180, 348 * 3 - 180)]


def test_the_ci_target_builds_each_sources_fixtures(company):
    job, sources = company, company.settings["sources"]
    shutil.copytree(job.lake, job.folder / "fixture")
    sources["web"] = {"source": "s3://real/web", "ci_source": "fixture"}
    outcome = job.dbt("build", "--target", "ci", levels="store")
    assert outcome.success, outcome.gist
    job.database = job.folder / "ci/sales.duckdb"
    assert job.tuples(ALL) == [(4, 72)]


def test_two_sources_share_a_file_only_where_nothing_counts_twice(direct):
    direct.write("a.parquet", orders("1"))
    one = {"source": str(direct.root)}
    with pytest.raises(Refusal, match=r"The sources a and b both read .*a.parquet.* Give each a filter"):
        direct.lakes(sources={"a": one, "b": one | {"filter": "amount > 0"}})
    assert (
        len(direct.lakes(sources={"a": one | {"filter": "amount < 0"}, "b": one | {"filter": "amount > 0"}}).each) == 2
    )
    assert len(direct.lakes(sources={"a": one, "b": one | {"row_is": "return"}}).each) == 2


def test_a_source_joins_only_the_lookups_that_it_needs(direct):
    direct.write("a.parquet", orders("1"))
    lookups = {"shop": {"source": "missing.csv", "key": "shop_id"}}
    assert direct.read("amount", sources={"web": {"source": str(direct.root)}}, lookups=lookups) == [1]


LATE = datetime(2024, 1, 5, 20)


@pytest.mark.parametrize(
    ("columns", "order_date", "day"),
    [
        ({"at": LATE}, "at", 6),
        ({"at": "2024-01-05 20:00"}, "at", 6),
        ({"at": "05/01/2024 20:00"}, "strptime(at, '%d/%m/%Y %H:%M')", 6),
        ({"on_day": LATE.date(), "at": LATE.time()}, "on_day + at", 6),
        ({"at": LATE}, "coalesce(at, at)", 6),
        ({"at": "2024-01-05T20:00:00+01:00"}, "at", 5),
        ({"at": LATE.date()}, "at", 5),
        ({"at": "2024-01-05"}, "at", 5),
        ({"at": "05/01/2024"}, "strptime(at, '%d/%m/%Y')", 5),
    ],
)
def test_unzoned_times_are_in_the_sources_zone_and_dates_stay(direct, columns, order_date, day):
    """20:00 in New York is 02:00 in Berlin, and midnight in Tokyo is the day before there."""
    direct.write("a.parquet", [order() | {"sold_" + name: value for name, value in columns.items()}])
    order_date = order_date.replace("at", "sold_at").replace("on_day", "sold_on_day")
    for zone, expected in {"America/New_York": day, "Asia/Tokyo": 5}.items():
        source = {"source": str(direct.root), "timezone": zone, "columns": {"order_date": order_date}}
        assert direct.read("day(day)", sources={"shop": source}, timezone="Europe/Berlin") == [expected]


def test_an_entry_is_laid_over_the_top():
    top = {
        "row_is": "line",
        "filter": "paid",
        "exclude": "old",
        "columns": {"order_id": "id", "amount": "total", "discount_rate": "off"},
        "dimensions": {"brand": "brand", "size": "size"},
    }
    sources = {
        "web": {"source": "w", "filter": None, "columns": {"discount_amount": "rebate"}, "dimensions": {"size": None}},
        "refunds": {"source": "r", "row_is": "return"},
    }
    web, refunds = sources_of(validated(top | {"sources": sources}))
    assert web.columns == {"order_id": "id", "amount": "total", "discount_amount": "rebate"}
    assert (web.filter, web.exclude, web.dimensions) == (None, None, {"brand": "brand"})
    assert (refunds.columns, refunds.filter) == ({"amount": "total"}, "paid")


WITH_CUSTOMERS = {"source": "x", "row_is": "order", "columns": {"customer_id": "id"}}
MISTAKES = {
    "Give sales_source or sales_sources": {"source": "x", "sources": {"a": {"source": "y"}}},
    "The source a has the unknown key colums": {"sources": {"a": {"source": "y", "colums": {}}}},
    "The source a needs the key source": {"sources": {"a": {"row_is": "line"}}},
    "In the source a: sales_sources.a.row_is must be order": {"sources": {"a": {"source": "y", "row_is": "sale"}}},
    "In the source a: timezone must be an IANA": {"sources": {"a": {"source": "y", "timezone": "Paris"}}},
    "In the source a: sales_sources.a.source must be a local": {"sources": {"a": {"source": "s3://me:secret@b/p"}}},
    "Set sales_shared_customers": {"sources": {"a": WITH_CUSTOMERS, "b": WITH_CUSTOMERS}},
    'a column named "source"': {"sources": {"a": {"source": "y", "dimensions": {"source": "utm"}}}},
    "has 101 entries. The limit is 100": {"sources": {f"s{number}": {"source": "y"} for number in range(101)}},
    "sales_levels names store, which is no dimension": {"source": "x", "levels": "store"},
    'sales_levels cannot have the name "country"': {"source": "x", "levels": ["country"]},
    "sales_levels has 9 entries": {"source": "x", "levels": list("abcdefghi")},
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_names_the_source_and_the_key(words):
    with pytest.raises(Refusal, match=words) as refusal:
        checked(json.dumps(MISTAKES[words]), "dev")
    assert "secret" not in str(refusal.value)
