"""Data health, from real builds of a lake that goes wrong and is mended."""

from datetime import UTC, date, datetime, timedelta

import pytest
from browser import carried_data, download, report_of, screen, visit
from harness import Job
from oracle import order

pytestmark = pytest.mark.xdist_group("site health")
DAYS = [date(2020, 1, 1) + timedelta(number) for number in range(70)]
MISSING = DAYS[45:62]
NEXT_MORNING = datetime(2020, 3, 11, 8, tzinfo=UTC)


def sale(id, day, sku="pen", **changes):
    return order("1", str(day), order_id=id) | {"sku": sku} | changes


def six_a_day(days):
    return [sale(day.toordinal() * 10 + number, day) for day in days for number in range(6)]


@pytest.fixture(scope="module")
def pages(tmp_path_factory, artifacts):
    """The report after each build."""
    job = Job(tmp_path_factory.mktemp("health"), artifacts)
    job.settings |= {
        "row_is": "order",
        "lookups": {"prices": {"source": "prices.csv", "key": "sku"}},
        "columns": {"amount": "amount * prices.price"},
        "quiet_days": "2020-03-12",
    }
    prices = job.folder / "prices.csv"
    prices.write_text("sku,price\npen,2\n")
    job.write("sales.parquet", six_a_day(day for day in DAYS if day not in MISSING))
    job.write("ink.parquet", [sale(1, DAYS[-1], "ink"), sale(2, DAYS[-1], "ink")])
    unreadable = job.write("bad.parquet", [sale(3, DAYS[-1], order_date="secret-day")])
    assert "secret-day" in job.build()
    pages = {"warned": report_of(job, "warned.html")}

    job.build("--select", "sales_days")
    pages["partly built"] = report_of(job, "partly.html")

    broken = job.write("broken.parquet", "not Parquet at all")
    job.refused("broken.parquet")
    pages["failed"] = report_of(job, "failed.html")

    broken.unlink()
    unreadable.unlink()
    prices.write_text("sku,price\npen,2\nink,5\n")
    job.write("missing.parquet", six_a_day(MISSING))
    for number in range(4):
        job.write(f"late {number}.parquet", [sale(10 + number, DAYS[0])])
    job.build()
    return pages | {"mended": report_of(job, "mended.html")}


@pytest.mark.parametrize("build", ["warned", "partly built"])
def test_a_warning_and_its_days_are_shown_until_its_test_runs_again(browser, pages, build):
    with visit(browser, pages[build], now=NEXT_MORNING) as page:
        assert screen(page)["banners"][0].startswith("1 check of the sales warned")
        assert page.get_by_label("needs a look").is_visible()
        shown = screen(page, tab="health")
        assert shown["tiles"]["checks"] == "1 warned"
        assert shown["tiles"]["last-build"] == "3 warnings"
        assert shown["doubts"] == ["last-build", "checks", "rejected-rows", "waiting-rows"]
        assert shown["rows"]["builds"][-1][1] == "Built, with 3 warnings"
        days = f"Few or no sales on {', '.join(map(str, MISSING))}."
        assert shown["rows"]["warnings"][0][0].startswith(days)
        assert download(page, "warnings")[0]["message"].startswith(days)


def test_rows_that_do_not_count_are_listed_without_their_values(browser, pages):
    with visit(browser, pages["warned"]) as page:
        assert screen(page, tab="health")["tiles"]["waiting-rows"] == "2"
        assert download(page, "unmatched", "lookup", "row_count", "path") == [("prices", "2", "ink.parquet")]
        assert download(page, "rejections", "reason", "row_count", "path") == [
            ("missing or unreadable date", "1", "bad.parquet")
        ]
        assert download(page, "gaps") == [{"first_day": "2020-02-15", "last_day": "2020-03-02", "days": "17"}]
    assert "secret-day" not in carried_data(pages["warned"])


def test_a_failed_build_is_announced_over_the_figures_from_before_it(browser, pages):
    with visit(browser, pages["failed"], now=NEXT_MORNING) as page:
        shown = screen(page, period="2020-01")
        assert "did not succeed" in shown["banners"][0]
        assert shown["tiles"]["net_revenue"] == f"{31 * 6 * 2}.00"
        shown = screen(page, tab="health")
        assert shown["tiles"]["last-build"] == "Failed"
        assert shown["tiles"]["checks"] == "1 warned"


def test_a_mended_lake_looks_well(browser, pages):
    with visit(browser, pages["mended"], now=NEXT_MORNING) as page:
        shown = screen(page, tab="health")
        assert shown["banners"] == []
        assert shown["doubts"] == []
        assert "warnings" not in shown["rows"]
        assert page.get_by_label("needs a look").count() == 0


@pytest.mark.parametrize(("days", "has_stopped"), [(3, False), (4, True), (989, True)])
def test_fresh_files_do_not_hide_that_the_sales_have_stopped(browser, pages, days, has_stopped):
    """Two days are allowed, and 12 March is a quiet day."""
    with visit(browser, pages["mended"], now=NEXT_MORNING + timedelta(days - 1)) as page:
        shown = screen(page, tab="health")
        assert shown["tiles"]["newest-sale"] == f"{days} days"
        assert shown["doubts"] == ["newest-sale"] * has_stopped
        assert shown["banners"] == [f"The newest sale is {days} days old, from 10 Mar 2020."] * has_stopped


def test_restated_days_have_their_causes_and_all_their_files(browser, pages):
    late = [f"late {number}.parquet" for number in range(4)]
    with visit(browser, pages["mended"]) as page:
        screen(page, tab="health")
        days = {row["day"]: row for row in download(page, "restatements")}
        assert days["2020-01-01"]["change"] == "8"
        assert days["2020-01-01"]["files_added"] == "; ".join(late)
        assert days["2020-03-10"]["change"] == "10"
        assert "prices" in days["2020-03-10"]["causes"]
        page.locator("#restatements").get_by_role("button", name="Show more").click()
        assert "prices" in page.get_by_role("row", name="12.00 22.00 +10.00").text_content()
        page.get_by_label("Look up a day").fill("2020-01-01")
        page.get_by_text("and 2 more").click()
        assert page.get_by_text(", ".join(late[2:])).is_visible()


def test_a_lake_with_no_sales_whose_own_test_warns(browser, own_job):
    (own_job.project / "tests/sales_exist.sql").write_text(
        "{{ config(severity='warn') }} select 1 where not exists (from {{ ref('daily_sales') }})"
    )
    own_job.write("a.parquet", [order(discount_rate=2)])
    own_job.build()
    with visit(browser, report_of(own_job)) as page:
        shown = screen(page)
        assert page.locator("#coverage").text_content() == "No sales yet"
        assert "newest-sale" in shown["doubts"]
        assert shown["rows"]["warnings"][0][0] == "The test sales_exist found 1 row(s)."
