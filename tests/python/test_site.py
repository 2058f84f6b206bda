"""The site, in a real browser."""

import json
import re
import shutil
from contextlib import contextmanager

import duckdb
import pytest
from harness import Job
from oracle import order
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.xdist_group("site")
NASTY = "</script><b>"


def write_site(job):
    job.build()
    outcome = job.run("sales-lake", "docs")
    assert outcome.success, outcome.log
    return job.folder / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory, artifacts):
    job = Job(tmp_path_factory.mktemp("site"), artifacts)
    job.settings |= {"as_of": "2024-03-31", "row_is": "order", "filter": f"country != '{NASTY}<!--'"}
    rows = [order("100", "2024-01-01"), order("20", "2024-01-01", category=NASTY, country="DE")]
    rows += [order("200", "2024-02-01"), order("50", "2024-03-10", country="DE"), order("5", discount_rate=7)]
    job.write("a.parquet", rows)
    job.build()
    job.write(f"{NASTY}.parquet", [order("40", "2024-02-01", country="DE")])
    return write_site(job)


@contextmanager
def visit(file, width=1280):
    """Fails if the page logs an error or asks for anything outside the site."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    problems = []

    def allow_only_files(route):
        if route.request.url.startswith(file.parent.as_uri()):
            route.continue_()
        else:
            problems.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(timezone_id="Pacific/Honolulu", viewport={"width": width, "height": 900})
        page.route("**/*", allow_only_files)
        page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(file.as_uri())
        yield page
    assert problems == []


def bars(page, chart):
    """Each bar's name and net revenue, as a screen reader hears them."""
    expect(page.locator(f"#{chart} svg")).to_be_visible()
    labels = page.locator(f"#{chart} [aria-roledescription=bar]").evaluate_all("all => all.map(bar => bar.ariaLabel)")
    found = (re.search(r"(?:Month|Day|Category|Country): (.*); Net revenue: ([\d.]+)", label) for label in labels)
    return {match[1]: float(match[2]) for match in found}


def test_the_report_shows_the_figures_on_their_dates(site):
    with visit(site / "index.html") as page:
        expect(page.locator("#period")).to_contain_text("1 Jan 2024 to 10 Mar 2024")
        expect(page.locator("#headline .tile").first).to_have_text("Net revenue410")
        assert bars(page, "monthly") == {"January 2024": 120, "February 2024": 240, "March 2024": 50}
        assert bars(page, "daily")["Mon 1 January 2024"] == 120
        assert bars(page, "categories") == {"books": 390, NASTY: 20}
        expect(page.locator("#months tr").nth(1)).to_contain_text("Mar 2024partial50-79.2%*")
        expect(page.locator("#months tr").nth(2)).to_contain_text("Feb 2024240+100.0%\N{EN DASH}")
        for text in (
            "Days without sales67",
            "discount outside 0 to 1",
            "200.00240.00+40.00",
            f"{NASTY}.parquet",
            "15 passed",
        ):
            expect(page.locator("#health")).to_contain_text(text)
        assert page.locator("b").count() == 0


def test_the_filters_narrow_the_charts_and_the_ranking(site):
    with visit(site / "index.html") as page:
        page.select_option("#country", label="DE")
        expect(page.locator("#ranked tr:visible")).to_have_count(1 + 3)
        assert bars(page, "monthly") == {"January 2024": 20, "February 2024": 40, "March 2024": 50}
        assert bars(page, "categories") == {"books": 90, NASTY: 20}
        page.select_option("#category", label=NASTY)
        expect(page.locator("#ranked tr:visible")).to_have_count(1 + 1)
        assert bars(page, "monthly") == {"January 2024": 20}


def test_the_report_fits_a_phone(site):
    with visit(site / "index.html", width=375) as page:
        assert bars(page, "countries") == {"US": 300, "DE": 110}
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_report_and_dbt_docs_link_both_ways(site):
    with visit(site / "index.html") as page:
        page.get_by_role("link", name="monthly_totals").click()
        expect(page.get_by_text("Orders are counted once in each total").first).to_be_visible()
        page.goto((site / "dbt.html").as_uri())
        page.get_by_role("link", name="sales report").click()
        expect(page.locator("h1")).to_have_text("Sales report")


def test_everything_is_described(site, artifacts):
    manifest, catalog = (
        json.loads((artifacts / f"target/{name}.json").read_text()) for name in ("manifest", "catalog")
    )
    things = {**manifest["nodes"], **manifest["sources"], **manifest["macros"], **manifest["exposures"]}
    ours = {id: thing for id, thing in things.items() if re.match(r"(?!test|operation)\w+\.sales_lake\.", id)}
    assert [id for id, thing in ours.items() if not thing["description"]] == []
    for id, relation in catalog["nodes"].items():
        described = {name for name, column in ours[id]["columns"].items() if column["description"]}
        assert set(relation["columns"]) <= described, id
    assert len(ours["source.sales_lake.lake.orders"]["columns"]) >= 6


def test_a_lake_with_no_rows_has_a_report(job):
    job.write("a.parquet", [order(discount_rate=2)])
    with visit(write_site(job) / "index.html") as page:
        expect(page.locator("#period")).to_have_text("No sales yet")


def test_many_categories_and_countries_keep_the_site_small(job):
    duckdb.sql(f"""
        copy (
            select id as order_id, current_date - (hash(id) % 700)::integer as order_date,
                'category ' || id % 1000 as category,
                'country ' || id // 1000 as country, 1 + hash(id + 1) % 1000 as amount, 0 as discount_rate
            from range(200000) as ids (id)
        ) to '{job.lake}/a.parquet'
    """)
    site = write_site(job)
    assert sum(file.stat().st_size for file in site.iterdir()) < 5_000_000
    with visit(site / "index.html") as page:
        expect(page.locator("#category option").last).to_contain_text("The other")
        labels = page.locator("#monthly [aria-roledescription=bar]")
        expect(labels.first).to_be_attached()
        shown = [
            float(re.search(r"Net revenue: ([\d,.]+)", label)[1].replace(",", ""))
            for label in labels.evaluate_all("all => all.map(bar => bar.ariaLabel)")
        ]
        assert sum(shown) == job.value(f"select sum(amount) from '{job.lake}/a.parquet'")
