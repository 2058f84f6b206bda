"""The report of a company with two sources, stores, a measure, targets and products, against figures done by hand."""

from datetime import UTC, datetime

import pytest
from browser import MINUS, NONE, download, report_of, screen, start_download, visit
from harness import Job

from sales_lake.report import lists

pytestmark = pytest.mark.xdist_group("site company")
# From January to February, pens go from 10 at 2 to 20 at 3, and ink stays at 10 at 8. Maps go, and globes come.
WEB = """order_id,order_date,category,country,sku,quantity,amount,postage
1,2024-01-01,office,DE,pen,10,20,1
2,2024-02-04,office,DE,pen,15,45,2
2,2024-02-05,travel,DE,globe,1,50,3.5
3,2024-03-10,office,DE,pen,1,98765432,1
"""
SHOPS = """order_id,order_date,category,country,sku,quantity,amount,till
1,2024-01-10,office,DE,ink,10,80,Berlin
2,2024-01-11,travel,FR,map,3,30,Paris
3,2024-02-06,office,DE,ink,4,32,Berlin
3,2024-02-07,office,DE,pen,5,15,Berlin
4,2024-02-20,office,FR,ink,6,48,Paris
"""
TARGETS = """day,store,amount
2024-02-01,Berlin,40
2024-02-01,Paris,100
2024-02-01,Rome,60
2024-03-01,Berlin,197530864
"""


@pytest.fixture(scope="module")
def company(tmp_path_factory, artifacts):
    job = Job(tmp_path_factory.mktemp("company"), artifacts)
    for name, rows in {"web": WEB, "shops": SHOPS, "targets": TARGETS}.items():
        (job.folder / f"{name}.csv").write_text(rows)
    job.settings = {
        "row_is": "line",
        "currency": "EUR",
        "columns": {"quantity": "quantity", "discount_rate": 0, "currency": "'EUR'"},
        "dimensions": {"sku": "sku"},
        "sources": {
            "web": {"source": "web.csv", "measures": {"shipping_fees": {"sql": "postage", "is_money": True}}},
            "shops": {"source": "shops.csv", "dimensions": {"store": "till"}},
        },
        "levels": "store",
        "product": "sku",
        "targets": {"source": "targets.csv", "level": "store", "name": "store"},
    }
    job.build()
    return job


@pytest.fixture(scope="module")
def report(company):
    return report_of(company)


@pytest.fixture(scope="module")
def open_page(browser, report):
    with visit(browser, report, now=datetime(2024, 3, 11, tzinfo=UTC)) as page:
        yield page


@pytest.fixture
def page(open_page):
    screen(open_page, tab="sales")
    return open_page


def tiles(shown, *names):
    return [shown["tiles"][name] for name in names]


def test_a_source_or_a_level_is_a_filter_with_exact_orders(page):
    page.get_by_role("combobox", name="Source, store or sku").fill("berl")
    page.keyboard.press("Enter")
    shown = screen(page)
    assert tiles(shown, "net_revenue", "total_orders", "avg_order_value", "units") == ["47.00", "1", "47.00", "9"]
    assert shown["earlier"]["net_revenue"] == ["January 2024: 80.00"]
    assert shown["bars"]["by-sku"] == [["1", "ink", "32.00"], ["2", "pen", "15.00"]]
    assert shown["sources"]["trend"] == "period_totals"
    assert start_download(page, "headline").suggested_filename == "sales-summary-2024-02-store-Berlin.csv"
    assert download(page, "headline", "by_store", "net_revenue", "currency")[0] == ("Berlin", "47", "EUR")

    page.locator("#by-source").get_by_role("button", name="shops").click()
    assert "by-store" not in page.url
    assert tiles(screen(page), "net_revenue", "total_orders") == ["95.00", "2"]
    # The web's order 2 has a day in each of two weeks.
    for period, net_revenue in {"2024-W05": "45.00", "2024-W06": "50.00", "2024-02": "95.00"}.items():
        shown = screen(page, period=period, **{"by-source": "web"})
        assert tiles(shown, "net_revenue", "total_orders") == [net_revenue, "1"]


def test_a_level_in_one_market_has_figures_but_no_orders(page):
    shown = screen(page, market="FR", **{"by-source": "shops"})
    assert tiles(shown, "net_revenue", "total_orders") == ["48.00", NONE]
    assert "only over all categories and markets" in shown["text"]["headline"]


def test_a_measure_is_added_up_over_the_sources_that_have_it(page):
    page.get_by_role("button", name="Shipping fees").click()
    shown = screen(page)
    assert shown["tiles"]["measure_shipping_fees"] == "5.50"
    assert shown["changes"]["measure_shipping_fees"] == ["+450.0% vs month before"]
    assert shown["columns"]["trend"][:2] == ["January 2024: 1.00", "February 2024: 5.50"]
    assert shown["sources"]["trend"] == "monthly_breakdown"
    assert download(page, "categories", "category", "measure_shipping_fees") == [("office", "2"), ("travel", "3.5")]
    assert screen(page, period="2024-W06")["tiles"]["measure_shipping_fees"] == "3.50"
    assert screen(page, **{"by-source": "shops"})["tiles"]["measure_shipping_fees"] == NONE


def test_attainment_stands_beside_net_revenue(page):
    shown = screen(page)
    assert list(shown["tiles"].items())[:2] == [("net_revenue", "190.00"), ("attainment", "95.0%")]
    assert shown["columns"]["trend"][1] == "February 2024: 190.00 · target 200.00"
    assert [row[1:] for row in shown["bars"]["targets"]] == [["Rome", "0.0%"], ["Paris", "48.0%"], ["Berlin", "117.5%"]]
    assert download(page, "targets", "name", "target", "variance")[1] == ("Paris", "100", "-52")
    assert download(page, "headline", "target", "attainment") == [("200", "0.95"), ("", "")]
    assert "So far" not in shown["text"]["headline"]
    assert screen(page, **{"by-store": "Berlin"})["tiles"]["attainment"] == "117.5%"


def test_the_attainment_of_a_running_period_is_marked(page):
    shown = screen(page, period="2024-03")
    assert shown["tiles"]["attainment"] == "50.0%"
    assert "So far" in page.locator("#attainment").text_content()
    assert "1 to 10 Mar 2024, against the target of the whole month" in shown["text"]["targets"]


def test_the_bridge_is_a_waterfall_from_one_month_to_the_next(page):
    """Pens and ink went from 100 to 140, in 20 and then 30 units. Pens fetched 1 more each."""
    assert [row[1:] for row in screen(page)["bars"]["bridge"]] == [
        ["Jan 2024", "130.00"],
        ["Price", "+20.00"],
        ["Volume", "+50.00"],
        ["Mix", f"{MINUS}30.00"],
        ["Assortment", "+20.00"],
        ["Feb 2024", "190.00"],
    ]
    before, price, volume, mix, assortment, after = (
        bar.bounding_box() for bar in page.locator("#bridge .lane i:not(.joint)").all()
    )
    for first, second in ((before, price), (price, volume)):
        assert second["x"] == pytest.approx(first["x"] + first["width"], abs=1)
    for first, second in ((volume, mix), (assortment, after)):
        assert second["x"] + second["width"] == pytest.approx(first["x"] + first["width"], abs=1)
    assert volume["width"] == pytest.approx(price["width"] * 50 / 20, abs=1)
    assert download(page, "bridge", "name", "assortment") == [("All", "20"), ("office", "0"), ("travel", "20")]
    assert screen(page, category="office")["bars"]["bridge"][0][2] == "100.00"
    assert "1 to 10 Mar 2024 against 1 to 29 Feb 2024" in screen(page, period="2024-03")["text"]["bridge"]


def test_targets_and_bridges_that_do_not_fit_keep_their_totals(browser, company, monkeypatch):
    """Four rows hold the total targets of February, March, the quarter and the year."""
    monkeypatch.setattr(lists, "MAX_LIST_ROWS", 4)
    with visit(browser, report_of(company, "small.html")) as page:
        shown = screen(page)
        assert shown["tiles"]["attainment"] == "95.0%"
        assert "left out" in shown["text"]["targets"]
        assert shown["bars"]["bridge"][1][2] == "+20.00"
        assert "left out" in screen(page, category="office")["text"]["bridge"]
        assert "targets" not in screen(page, period="2024-W06")["text"]


def test_a_card_with_nothing_to_say_is_absent(page):
    for period in ("2024-01", "2024-W06"):
        shown = screen(page, period=period)
        assert not {"bridge", "targets", "attainment"} & {*shown["text"], *shown["tiles"]}


def test_a_source_that_has_stopped_is_named(page):
    shown = screen(page, tab="health")
    assert "newest-sale" in shown["doubts"]
    assert shown["changes"]["newest-sale"] == ["20 Feb 2024, in the source shops"]
    assert shown["rows"]["sources"] == [["web", "10 Mar 2024", "1 day"], ["shops", "20 Feb 2024", "20 days"]]


def test_every_digit_stays_in_its_tile_at_any_width(browser, report):
    too_wide = """() => [...document.querySelectorAll("html, .tile, .card")]
        .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.id)"""
    with visit(browser, report) as page:
        assert screen(page, period="2024-03")["tiles"]["net_revenue"] == "98,765,432.00"
        for width in (390, 880, 960, 1024, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(too_wide) == [], width
