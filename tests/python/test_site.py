"""The site of one small shop, in a real browser, against figures worked out by hand."""

import json
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import duckdb
import pytest
from browser import MINUS, NONE, carried_data, download, screen, start_download, visit
from harness import REPOSITORY, Job
from oracle import order

from sales_lake.errors import Refusal
from sales_lake.report.site import write_report, write_site

pytestmark = pytest.mark.xdist_group("site")
NASTY = "</script><b>"
LONG = "Unbreakable" * 14


def line(id, day, amount, category="books", country="US", customer="ann", product="atlas", rate="0", cost="0"):
    row = order(amount, day, order_id=id, category=category, country=country, discount_rate=Decimal(rate))
    return row | {"customer": f"secret-{customer}", "product": product, "pieces": 2, "paid_for": Decimal(cost)}


SALES = [
    line(1, "2023-01-01", "10"),
    line(2, "2023-02-10", "100", cost="50"),
    line(3, "2023-03-05", "40"),
    line(4, "2023-03-20", "500"),
    line(5, "2024-01-04", "60", customer="bob"),
    line(6, "2024-01-20", "140", "food", "DE", customer="cy", product="rye"),
    # February 2024 nets 180 + 50 + 30 + 20 + 5 + 5 - 40 = 250, in 4 orders. Order 7 spans two weeks.
    line(7, "2024-02-04", "200", rate="0.1", cost="90"),
    line(7, "2024-02-05", "50", "electronics", product="=1+1", cost="10"),
    line(8, "2024-02-06", "30", country="JP", customer="bob", product="novel"),
    line(8, "2024-02-07", "20", country="JP", customer="bob"),
    line(9, "2024-02-08", "5", NASTY, customer="dee"),
    line(9, "2024-02-08", "5", LONG, customer="dee", product=LONG),
    line(10, "2024-02-12", "70", "Café", customer="dee"),
    line(11, "2024-02-13", "-70", "Café", customer="dee"),
    line(12, "2024-02-14", "-40", "food", "DE", product="rye"),
    line(13, "2024-03-10", "50"),
]
# Twelve days of June 2023 have 1 each, and then get 1, 2, 3 and so on more. The last late row is for a frozen day.
JUNE = [line(100 + day, f"2023-06-{day:02}", "1") for day in range(1, 13)]
LATE = [line(200 + day, f"2023-06-{day:02}", str(day)) for day in range(1, 13)] + [line(300, "2023-01-01", "7")]
TREE = {"electronics": "durables", "books": "leisure", "food": "consumables"}
TREE |= {"durables": "non-food", "leisure": "non-food"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory, artifacts):
    job = Job(tmp_path_factory.mktemp("site"), artifacts)
    job.settings |= {
        "row_is": "line",
        "as_of": "2024-03-31",
        "window_days": 55,
        "freeze_before": "2023-02-01",
        "filter": f"country != '{NASTY}<!--'",
        "columns": {"customer_id": "customer", "quantity": "pieces", "cost": "paid_for"},
        "lookups": {"members": {"source": "members.csv", "key": "customer"}},
        "dimensions": {"product": "product", "tier": "members.tier"},
    }
    (job.folder / "members.csv").write_text("customer,tier\nsecret-ann,gold\nsecret-bob,gold\nsecret-dee,new\n")
    job.write("a.parquet", [*SALES, *JUNE, line(14, "2024-02-02", "5", rate="7")])
    job.build()
    job.write(f"{NASTY}.parquet", LATE)
    job.execute(f"insert into main_state.category_tree values {str(list(TREE.items()))[1:-1]}")
    job.build("--exclude", "resource_type:seed")
    outcome = job.dbt("docs", "generate")
    assert outcome.success, outcome.log
    with duckdb.connect(job.database, read_only=True) as connection:
        write_site(connection, artifacts / "target", job.folder / "site")
    return job


@pytest.fixture(scope="module")
def open_page(browser, shop):
    with visit(browser, shop.folder / "site/index.html", now=datetime(2024, 3, 11, tzinfo=UTC)) as page:
        yield page


@pytest.fixture
def page(open_page):
    screen(open_page, tab="sales")
    return open_page


def test_it_opens_on_the_last_whole_month_against_the_month_and_the_year_before(page):
    shown = screen(page)
    assert page.locator("h2").first.text_content() == "February 2024"
    assert shown["tiles"] == {
        "net_revenue": "250.00",
        "gross_margin": "150.00",
        "total_orders": "4",
        "avg_order_value": "90.00",
        "gross_revenue": "380.00",
        "units": "10",
        "avg_discount": "1.43%",
        "returned_amount": "110.00",
    }
    assert shown["changes"]["net_revenue"] == ["+25.0% vs month before", "+150.0% vs year before"]
    assert page.locator("#gross_margin .rate").text_content() == "60.0%"
    assert shown["columns"]["trend"][-2] == "February 2024: 250.00 · year before 100.00"
    assert shown["columns"]["days"][3:5] == ["Sun 4 Feb 2024: 180.00", "Mon 5 Feb 2024: 50.00"]
    assert shown["banners"] == []


def test_a_running_period_is_compared_with_as_many_days(page):
    shown = screen(page, period="2024-03")
    assert "Part of the period" in shown["text"]["headline"]
    assert shown["earlier"]["net_revenue"] == ["1 to 10 Feb 2024: 290.00", "1 to 10 Mar 2023: 40.00"]
    assert screen(page, period="2024-Q1")["earlier"]["net_revenue"][1] == "1 Jan to 10 Mar 2023: 150.00"


def test_a_period_before_the_sales_began_is_no_comparison(page):
    shown = screen(page, period="2023-02")
    assert shown["changes"]["net_revenue"] == ["+900.0% vs month before"]
    assert "start on 1 Jan 2023, too late to compare with the year before." in shown["text"]["headline"]
    # Of the week before, only Sunday 1 January has figures.
    headline = screen(page, period="2023-W01")["text"]["headline"]
    assert "Compared with" not in headline
    assert "too late to compare with the week before or the year before." in headline


def test_every_figure_follows_the_choice_or_says_that_it_does_not(page):
    page.locator("#markets").get_by_role("button", name="JP").click()
    page.locator("#category").fill("BOO")
    page.keyboard.press("Enter")
    shown = screen(page)
    assert (shown["tiles"]["net_revenue"], shown["tiles"]["total_orders"]) == ("50.00", "1")
    assert shown["bars"]["by-product"] == [["1", "novel", "30.00"], ["2", "atlas", "20.00"]]
    assert shown["bars"]["markets"] == [["1", "US", "180.00"], ["2", "JP", "50.00"]]
    assert shown["columns"]["days"][3] == "Sun 4 Feb 2024: no sales"
    assert [row[:2] for row in shown["rows"]["best-months"]] == [["books", "JP"]]
    for card in ("customers", "cohorts"):
        assert "All categories and markets" in shown["text"][card]
    assert "All categories" in shown["text"]["groups"]
    assert "All markets" in shown["text"]["regions"]
    assert shown["bars"]["regions"] == [["1", "Americas", "180.00"], ["2", "Asia-Pacific", "50.00"]]

    # Adding up its two days would count the one order twice.
    shown = screen(page, period="2024-W06", category="books", market="JP")
    assert (shown["tiles"]["net_revenue"], shown["tiles"]["total_orders"]) == ("50.00", NONE)
    assert "counted only by calendar month" in shown["text"]["headline"]


def test_the_view_is_in_the_address(page):
    page.get_by_role("button", name="Week", exact=True).click()
    page.select_option("#period", label="Week 6, 2024")
    page.locator("#total_orders").click()
    page.locator("#category").fill("cafe")
    page.get_by_role("option", name="Café").click()
    page.get_by_label("Later period").click()
    assert page.url.endswith("period=2024-W07&chart=total_orders&category=Caf%C3%A9")
    page.reload()
    assert page.locator("#trend .readout").text_content() == "Week 7, 2024: 1 · year before 0"
    page.go_back()
    page.get_by_role("heading", name="Week 6, 2024").wait_for()
    assert "the market “Mars”" in screen(page, market="Mars")["banners"][0]


def test_movers_include_what_stopped_selling(page):
    moves = screen(page, movers="by-product")["bars"]["movers"]
    assert [row[1:] for row in (moves[0], moves[-1])] == [["atlas", "+145.00"], ["rye", f"{MINUS}180.00"]]
    moves = screen(page, period="2024-03", movers="markets")["bars"]["movers"]
    assert [row[1:] for row in moves] == [["US", f"{MINUS}190.00"], ["JP", f"{MINUS}50.00"]]
    assert screen(page, movers="markets", against="year")["bars"]["movers"][0][1:] == ["US", "+140.00"]


def test_movers_give_the_whole_change_against_any_period(page):
    """March 2023 had 540 of books. Its 250 of February 2024 are 230 of books, 50, 5, 5 and 0 of others, and -40."""
    screen(page, movers="categories")
    page.get_by_label("Compare with").select_option(label="March 2023")
    movers = screen(page)["text"]["movers"]
    assert f"In all {MINUS}290.00, from 540.00 to 250.00" in movers
    assert "3 rose: +60.00" in movers
    assert f"2 fell: {MINUS}350.00" in movers
    assert download(page, "movers", "category", "compared_with", "change")[-1] == ("books", "March 2023", "-310")
    screen(page, against="2024-03")
    assert page.get_by_text("* March 2024 has sales only for 1 to 10 Mar 2024.").is_visible()


def test_a_value_of_a_dimension_can_be_opened(page):
    screen(page, movers="by-product")
    page.locator("#movers").get_by_role("button", name="atlas").click()
    shown = screen(page)
    assert shown["tiles"]["net_revenue"] == "205.00"
    assert shown["tiles"]["total_orders"] == NONE
    assert "only if that is in sales_levels" in shown["text"]["headline"]
    assert shown["bars"]["markets"] == [["1", "US", "185.00"], ["2", "JP", "20.00"]]
    assert shown["bars"]["by-tier"] == [["1", "gold", "200.00"], ["2", "new", "5.00"]]
    assert shown["columns"]["days"][4:7:2] == ["Mon 5 Feb 2024: no sales", "Wed 7 Feb 2024: 20.00"]
    assert "Any product" in shown["text"]["regions"]


def test_regions_follow_a_week(page):
    """The week of 29 January has only the 180 of 4 February."""
    assert screen(page, period="2024-W05")["bars"]["regions"] == [["1", "Americas", "180.00"]]


def test_the_table_has_the_charted_figure(page):
    """February 2024 has 4 orders, January 2, and February 2023 has 1."""
    february = screen(page, chart="total_orders")["rows"]["trend"][1]
    assert february[:4] == ["February 2024", "4", "+100.0%", "+300.0%"]


@pytest.mark.parametrize(
    ("period", "grain", "expected"),
    [
        ("2024-02", "Week", "Week 8, 2024"),
        ("2024-02", "Quarter", "Q1 2024"),
        ("2024-02", "Year", "2024"),
        ("2023", "Month", "December 2023"),
        ("2024-W09", "Month", "March 2024"),
        ("all", "Month", "February 2024"),
    ],
)
def test_another_grain_stays_within_the_period(page, period, grain, expected):
    screen(page, period=period)
    page.get_by_role("button", name=grain, exact=True).click()
    assert page.locator("#headline h2").text_content().removesuffix("Part of the period") == expected


def test_source_names_the_table_that_has_the_figures(page):
    def sources(**view):
        return [screen(page, **view)["sources"][card] for card in ("trend", "categories")]

    assert sources(category="books") == ["period_totals", "period_totals"]
    assert sources(category="books", market="JP") == ["monthly_sales", "monthly_sales"]
    assert sources(period="2024-W06", category="books", market="JP") == ["daily_sales", "daily_sales"]
    assert sources(**{"by-product": "atlas"}) == ["monthly_breakdown", "monthly_breakdown"]


def test_losses_are_shown_and_nothing_is_not_drawn(page):
    assert screen(page)["bars"]["markets"][-1] == ["3", "DE", f"{MINUS}40.00"]
    assert screen(page, category="Café")["tiles"]["net_revenue"] == "0.00"
    assert "nothing to chart" in screen(page)["text"]["trend"]
    assert page.locator("#categories .chosen .track i").bounding_box()["width"] == 0
    shown = screen(page, category="electronics", market="DE")
    assert shown["tiles"] == {} and "no sales or returns" in shown["text"]["headline"]
    assert shown["columns"]["trend"] == [] and "nothing to chart" in shown["text"]["trend"]


def test_groups_are_a_tree_whose_roots_add_up(page):
    depths = page.locator("#groups li").evaluate_all("all => all.map(row => +row.style.getPropertyValue('--depth'))")
    assert [(depth, *row[1:]) for depth, row in zip(depths, screen(page)["bars"]["groups"], strict=True)] == [
        (0, "non-food", "280.00"),
        (1, "leisure", "230.00"),
        (1, "durables", "50.00"),
        (0, "In no group", "10.00"),
        (0, "consumables", f"{MINUS}40.00"),
    ]


def test_a_month_that_the_window_cuts_is_marked(page):
    """The window starts on 5 February, so it lacks the books of the 4th."""
    best = [(row[0], row[2], row[-1]) for row in screen(page, market="US")["rows"]["best-months"]]
    assert best[1:3] == [("books", "Mar 2024part", "50.00"), ("electronics", "Feb 2024part", "50.00")]


def test_customers_are_counted_and_never_named(page, shop):
    shown = screen(page)
    assert shown["columns"]["customers"][-1].startswith("February 2024: 3 customers · 2 returning")
    unpacked = carried_data(shop.folder / "site/index.html")
    assert "atlas" in unpacked
    assert shop.value("select sample_keys from unmatched_keys") == ["secret-cy"]
    assert "secret-" not in unpacked + (shop.folder / "site/dbt.html").read_text()


def test_each_cohort_runs_to_the_end_of_the_sales(page):
    """Ann first bought in January 2023, and last in March 2024. Of January 2024's Bob and Cy, Bob came back."""
    assert screen(page, period="2024-01")["rows"]["cohorts"][0][:5] == ["Jan 2024", "2", "50% 1", "50% 1", "0%* 0"]
    (ann,) = screen(page, period="2023-01")["rows"]["cohorts"]
    assert ann[:3] == ["Jan 2023", "1", "100% 1"]
    assert ann[3 + 11 :] == ["0% 0", "100% 1", "100%* 1"]


def test_the_customers_of_a_running_month_are_hatched(page):
    screen(page, period="2024-03")
    assert page.locator("#customers .column.partial").get_attribute("aria-label").startswith("March 2024 (part)")


def test_a_download_is_named_after_the_view_and_has_the_days_that_it_covers(page):
    screen(page, period="2024-03", category="books")
    assert start_download(page, "headline").suggested_filename == "sales-summary-2024-03-books.csv"
    assert download(page, "headline", "first_day", "last_day")[0] == ("2024-03-01", "2024-03-10")
    assert download(page, "markets", "last_day") == [("2024-03-10",)]
    screen(page, category=NASTY)
    assert start_download(page, "markets").suggested_filename == "sales-markets-2024-02-script-b.csv"


def test_downloads_have_the_numbers_and_keep_text_as_text(page):
    products = {row["name"]: (row["rank"], row["net_revenue"]) for row in download(page, "by-product")}
    assert products == {
        "atlas": ("1", "205"),
        "'=1+1": ("2", "50"),
        "novel": ("3", "30"),
        LONG: ("4", "5"),
        "rye": ("5", "-40"),
    }
    summary = [(row["first_day"], row["net_revenue"], row["total_orders"]) for row in download(page, "headline")]
    assert summary == [("2024-02-01", "250", "4"), ("2024-01-01", "200", "2"), ("2023-02-01", "100", "1")]
    assert NASTY in [row[1] for row in screen(page)["bars"]["categories"]]
    assert page.locator("b").count() == 0


def test_data_health_and_any_restated_day(page):
    page.get_by_role("button", name="Data health").click()
    shown = screen(page)
    assert [shown["tiles"][name] for name in ("rejected-rows", "restated-days", "frozen-days")] == ["1", "12", "1"]
    assert shown["rows"]["rejections"] == [["Discount outside 0 to 1", "1", "1", "a.parquet"]]
    assert shown["rows"]["unmatched"] == [["members", "1", "1", "a.parquet"]]
    assert shown["rows"]["frozen"] == [["1 Jan 2023", "10.00", "17.00", "1", "2"]]
    assert download(page, "frozen", "day", "frozen_net_revenue", "lake_net_revenue") == [("2023-01-01", "10", "17")]
    assert "12 days changed after being reported, by +78.00" in shown["text"]["restatements"]
    assert "1 Jun 2023" not in [row[0] for row in shown["rows"]["restatements"]]
    page.get_by_label("Look up a day").fill("2023-06-01")
    assert screen(page)["rows"]["restatements"][0][1:] == ["1.00", "2.00", "+1.00", f"Added {NASTY}.parquet"]
    page.get_by_label("Look up a day").fill("2023-06-20")
    assert "20 Jun 2023 has not been restated" in screen(page)["text"]["restatements"]


def test_typing_a_day_adds_nothing_to_the_history(page):
    page.get_by_role("button", name="Data health").click()
    page.get_by_label("Look up a day").focus()
    page.keyboard.type("06012023")
    assert page.url.endswith("day=2023-06-01")
    page.go_back()
    page.get_by_role("heading", name="February 2024").wait_for()


def test_the_keyboard_keeps_its_place_through_choices_and_back(page):
    def focused():
        return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")

    japan = page.locator("#markets").get_by_role("button", name="JP")
    japan.focus()
    top = japan.bounding_box()["y"]
    page.keyboard.press("Enter")
    assert page.url.endswith("market=JP")
    assert focused() == "JP"
    assert japan.bounding_box()["y"] == pytest.approx(top, abs=1)

    page.get_by_role("button", name="Data health").dispatch_event("click")
    assert page.evaluate("scrollY") == 0
    page.go_back()
    japan.wait_for()
    assert focused() == "JP"
    assert japan.bounding_box()["y"] == pytest.approx(top, abs=1)

    page.locator("#trend .column.chosen").focus()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    assert "period=2024-01" in page.url
    assert focused().startswith("January 2024")

    page.locator("#category").focus()
    page.keyboard.type("food")
    page.keyboard.press("Enter")
    assert focused() == "Category"
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "category" not in page.url
    assert focused() == "Category"


def test_an_old_page_says_how_old_it_is(browser, shop):
    with visit(browser, shop.folder / "site/index.html", now=datetime.now(UTC) + timedelta(days=44, hours=1)) as page:
        assert screen(page)["banners"][0] == "This page was written 44 days ago. Newer sales are not in it."
        assert screen(page, tab="health")["tiles"]["newest-file"] == "44 days"
        assert page.locator("#newest-file .warn").count() == 1


def test_a_phone_shows_everything_and_a_tap_gives_the_value(browser, shop):
    beyond_the_edge = """() => [...document.querySelectorAll("body *:not(.scroll *, .segments *)")]
        .filter((each) => each.getBoundingClientRect().right > 390).map((each) => each.textContent)"""
    with visit(
        browser, shop.folder / "site/index.html", viewport={"width": 390, "height": 800}, has_touch=True
    ) as page:
        page.get_by_label("Sun 4 Feb 2024").tap()
        assert page.locator("#days .readout").text_content() == "Sun 4 Feb 2024: 180.00"
        page.get_by_text("Show as a table").tap()
        for view in ({"chart": "units"}, {"category": LONG}, {"tab": "health", "day": "2023-06-01"}):
            screen(page, **view)
            assert page.evaluate(beyond_the_edge) == []

        screen(page, tab="sales")
        page.locator("#markets").get_by_role("button", name="JP").tap()
        chip = page.get_by_label("Clear the filter JP")
        assert page.evaluate("scrollY") > 800
        assert 0 <= chip.bounding_box()["y"] < 50
        chip.tap()
        assert "market" not in page.url

        page.locator("#trend").get_by_role("link", name="Source").tap()
        page.get_by_text("prior_year_net_revenue").first.wait_for()
        assert page.locator(".app-content").bounding_box()["width"] == 390
        description = page.locator("tr", has_text="total_orders").first.locator("td").nth(2)
        assert description.bounding_box()["width"] > 200


def test_the_report_and_dbt_docs_link_both_ways(browser, shop):
    with visit(browser, shop.folder / "site/index.html") as page:
        page.locator("#trend").get_by_role("link", name="Source").click()
        page.get_by_text("prior_year_net_revenue").first.wait_for()
        assert page.url.endswith("model.sales_lake.period_totals")
        page.evaluate("location.hash = '!/overview'")
        page.get_by_role("link", name="sales report").click()
        assert page.locator("#headline h2").text_content() == "February 2024"


def test_everything_is_described(shop, artifacts):
    manifest, catalog = (
        json.loads((artifacts / f"target/{name}.json").read_text()) for name in ("manifest", "catalog")
    )
    things = {**manifest["nodes"], **manifest["sources"], **manifest["macros"], **manifest["exposures"]}
    ours = {id: thing for id, thing in things.items() if re.match(r"(?!test|operation)\w+\.sales_lake\.", id)}
    undescribed = [id for id, thing in ours.items() if not thing["description"]]
    for id, relation in catalog["nodes"].items():
        described = {name for name, column in ours[id]["columns"].items() if column["description"]}
        undescribed += [f"{id}.{name}" for name in relation["columns"] if name not in described]
    # Columns that are named after the shop's own dimensions and lookup cannot be described in advance.
    undescribed = [name for name in undescribed if not name.endswith(("product", "tier", "members"))]
    assert not undescribed, "\n".join(undescribed)
    assert len(ours["source.sales_lake.lake.orders"]["columns"]) >= 6


def test_the_examples_for_notebooks_and_bi_tools_run(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    names = {}
    for block in re.findall(r"(?ms)^```python\n(.*?)^```", (REPOSITORY / "docs/tools.md").read_text()):
        exec(block, names)
    assert names["quarters"].fetchall()[-1] == ("2024-Q1", True, 500, pytest.approx(500 / 150 - 1))
    assert dict(names["weeks"].collect().rows())["2024-W06"] == 110
    with duckdb.connect("bi.duckdb") as connection:
        assert connection.sql("select sum(net_revenue) from daily_sales where country = 'JP'").fetchall() == [(50,)]


def test_a_database_with_no_marts_is_refused(tmp_path):
    with pytest.raises(Refusal, match="Run `sales-lake build` first"):
        write_report(duckdb.connect(), tmp_path / "index.html")
