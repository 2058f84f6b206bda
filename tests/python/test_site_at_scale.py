"""A lake of many categories on a retail calendar: what the page shows equals the marts, or is said to be left out."""

import itertools
import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from unittest import mock

import duckdb
import pytest
from browser import NONE, download, money, screen, visit
from harness import Job
from oracle import order

from sales_lake.report import figures
from sales_lake.report.memory import limit_memory
from sales_lake.report.site import write_report

pytestmark = pytest.mark.xdist_group("site at scale")
SMALL = 150_000
PERIODS = ["2024-P03", "2024-W02", "2023-P11", "2023-W10", "2023"]
CHOICES = [(None, None), ("kind 150", None), (None, "land 5"), ("kind 0", "land 0"), ("kind 150", "land 5")]
PEAK_OF_DOCS = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "sales_lake", "docs"], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


@pytest.fixture(scope="module")
def marts(tmp_path_factory, artifacts):
    job = Job(tmp_path_factory.mktemp("wide"), artifacts)
    job.settings |= {"calendar": "4-5-4", "year_starts": 2, "week_starts": "sunday", "row_is": "order"}
    draw = random.Random(1)
    rows = [
        order(
            Decimal(draw.randint(-3_000, 20_000)) / 100,
            str(date(2023, 1, 29) + timedelta(draw.randrange(475))),
            order_id=id,
            category=f"kind {int(300 * draw.random() ** 2)}",
            country=f"land {int(6 * draw.random() ** 2)}",
            discount_rate=Decimal(draw.choice(["0", "0.15"])),
        )
        for id in range(15_000)
    ]
    job.write("a.parquet", rows)
    job.build()
    with duckdb.connect(job.database, read_only=True) as connection:
        write_report(connection, job.folder / "whole.html")
        with mock.patch.object(figures, "MAX_BYTES", SMALL):
            write_report(connection, job.folder / "small.html")
        yield connection, job.folder


def days_of(label, category, country):
    return f"""
        from daily_sales
        semi join (from period_totals where label = '{label}' and level = 'all') on day between first_day and last_day
        where category like '{category or "%"}' and country like '{country or "%"}'
    """


def check_view(connection, shown, label, category, country):
    """Asserts that all on screen is true, and returns how much of it there is."""
    seen = []
    net, gross, orders, paid = connection.sql(f"""
        select sum(net_revenue), sum(gross_revenue), sum(total_orders), sum(gross_revenue - discount_amount)
        {days_of(label, category, country)}
    """).fetchall()[0]
    if not shown["tiles"]:
        is_empty = "no sales or returns" in shown["text"]["headline"]
        assert net is None if is_empty else "left out" in shown["text"]["headline"]
        seen.append("no sales" if is_empty else "no tiles")
    elif shown["changes"]["gross_revenue"] == ["Left out of this page"]:
        assert shown["tiles"]["net_revenue"] == money(net)
        seen.append("only net revenue")
    else:
        tiles = [shown["tiles"][name] for name in ("net_revenue", "gross_revenue", "total_orders", "avg_order_value")]
        assert tiles == [money(net), money(gross), f"{orders:,}", money(paid / orders) if orders else NONE]
        seen.append("all tiles")

    for card, column, days in (
        ("categories", "category", days_of(label, None, country)),
        ("markets", "country", days_of(label, category, None)),
    ):
        ranking = connection.sql(f"""
            select rank() over (order by round(sum(net_revenue), 2) desc) as place, {column}, sum(net_revenue)
            {days} group by {column} order by place, {column}
        """).fetchall()
        expected = [[str(place), name, money(amount)] for place, name, amount in ranking]
        bars, text = shown["bars"].get(card, []), shown["text"].get(card, "")
        if "This ranking is left out" in text:
            seen.append("no ranking")
            continue
        assert bars[:10] == expected[:10]
        for bar in bars[10:]:
            assert bar in expected or (bar[0] == "…" and bar[1:] in [row[1:] for row in expected[-3:]])
        assert len(bars) == len(expected) or f"of the {len(expected)}" in text or f"of {len(expected)}:" in text
        seen.append("top only" if "The top 10" in text else "whole ranking")
    return seen


def check_page(browser, marts, name):
    connection, folder = marts
    seen = Counter()
    with visit(browser, folder / name, now=datetime(2024, 5, 18, tzinfo=UTC)) as page:
        for label, (category, country) in itertools.product(PERIODS, CHOICES):
            shown = screen(page, period=label, category=category, market=country)
            assert shown["banners"] == []
            seen.update(check_view(connection, shown, label, category, country))
    return set(seen)


def test_a_page_with_room_has_every_figure(browser, marts):
    assert check_page(browser, marts, "whole.html") == {"all tiles", "no sales", "whole ranking"}


def test_a_page_without_room_says_what_it_leaves_out(browser, marts):
    seen = check_page(browser, marts, "small.html")
    assert seen >= {"all tiles", "only net revenue", "no tiles", "whole ranking", "top only", "no ranking"}


def test_downloads_have_true_figures_and_say_what_is_left_out(browser, marts):
    connection, folder = marts
    seen = set()
    with visit(browser, folder / "small.html") as page:
        for label in PERIODS:
            if not screen(page, period=label)["bars"]["categories"]:
                continue
            sql = f"select category, sum(net_revenue), sum(gross_revenue) {days_of(label, None, None)} group by 1"
            expected = {name: (money(net), money(gross)) for name, net, gross in connection.sql(sql).fetchall()}
            rows = download(page, "categories", "category", "out_of", "net_revenue", "gross_revenue")
            for name, out_of, net, gross in rows:
                assert int(out_of) == len(expected)
                assert money(net) == expected[name][0]
                assert gross == "left out" or money(gross) == expected[name][1]
                seen.add("only net revenue" if gross == "left out" else "every figure")
            seen.add("every name" if len(rows) == len(expected) else "top only")
    assert seen == {"every figure", "only net revenue", "every name", "top only"}


def test_a_download_has_the_periods_of_a_retail_calendar(browser, marts):
    """2023 starts on Sunday 29 January, in periods of 4, 5 and 4 weeks. The last one has the 53rd week."""
    with visit(browser, marts[1] / "whole.html") as page:
        periods = download(page, "trend", "period", "first_day", "last_day")
    assert periods[1] == ("Period 2, 2023", "2023-02-26", "2023-04-01")
    assert periods[11] == ("Period 12, 2023", "2023-12-31", "2024-02-03")


def test_movers_beyond_the_first_five_are_added_up_and_can_be_shown(browser, marts):
    connection, folder = marts
    now, before = (days_of(label, None, None) for label in ("2024-P03", "2024-P02"))
    falls = connection.sql(f"""
        select sum(amount) as move
        from (
            select category, round(sum(net_revenue), 2) as amount {now} group by 1
            union all select category, -round(sum(net_revenue), 2) {before} group by 1
        )
        group by category having move < 0 order by move
    """).fetchall()
    with visit(browser, folder / "whole.html") as page:
        side = page.locator("#movers .falls")
        assert f"And {len(falls) - 5} others: {money(sum(move for (move,) in falls[5:]))}" in side.text_content()
        side.get_by_role("button", name="Show more").click()
        side.get_by_role("button", name="kind").nth(20).click()
        assert side.locator(".amount").all_text_contents() == [money(move) for (move,) in falls[:25]]


def test_the_queries_get_what_python_leaves_of_the_memory_limit(monkeypatch):
    def limits(**recorded):
        connection = duckdb.connect()
        limit_memory(connection, recorded)
        return connection.sql("select current_setting('memory_limit'), current_setting('threads')").fetchall()[0]

    assert limits(sales_memory_limit="660MiB") == ("300.0 MiB", 1)
    monkeypatch.setenv("SALES_MEMORY_LIMIT", "100MiB")
    assert limits(sales_memory_limit="660MiB", sales_duckdb_threads=3) == ("100.0 MiB", 3)


@pytest.mark.slow
def test_a_dimension_of_150_000_values_is_written_within_the_memory_limit(job):
    duckdb.sql("""
        select
            id as order_id, date '2024-01-01' + (id % 97)::integer as order_date, 'kind ' || id % 20 as category,
            'US' as country, (hash(id) % 20000 / 100)::decimal(9, 2) as amount, 0 as discount_rate,
            'item ' || id % 150000 as sku
        from range(600000) as ids (id)
    """).write_parquet(str(job.lake / "a.parquet"))
    job.settings |= {"dimensions": {"sku": "sku"}, "memory_limit": "500MB"}
    job.build()
    # A small parent, since a child's peak starts at that of the process which it was forked from.
    outcome = job.run("python", "-c", PEAK_OF_DOCS)
    assert outcome.success, outcome.log
    assert int(outcome.log.split()[-1]) < 500_000_000


def test_the_limit_keeps_a_page_under_5_mb(marts):
    page = (marts[1] / "small.html").read_bytes()
    packed = page.split(b'id="figures">')[1].split(b"<")[0]
    assert len(packed) <= SMALL * 4 / 3 + 4 < (marts[1] / "whole.html").stat().st_size - len(page) + len(packed)
    assert len(page) - len(packed) + figures.MAX_BYTES * 4 / 3 < 5_000_000


def test_the_year_before_is_that_of_the_marts_after_a_53_week_year(browser, marts):
    connection, folder = marts
    expected = connection.sql("""
        select label, prior_year_net_revenue from period_totals
        where level = 'all' and label like '2024%' and (grain != 'week' or label in ('2024-W01', '2024-W15'))
    """).fetchall()
    assert len(expected) == 9
    with visit(browser, folder / "whole.html") as page:
        assert page.locator("h2").first.text_content() == "Period 3, 2024"
        assert set(screen(page)["text"]) == {"headline", "trend", "days", "movers", "categories", "markets"}
        assert "gross_margin" not in screen(page)["tiles"]
        for label, amount in expected:
            assert screen(page, period=label)["earlier"]["net_revenue"][-1].endswith(f": {money(amount)}")
