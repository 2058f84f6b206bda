"""Opens a page of the site in Chromium, and reads what is on screen."""

import base64
import csv
import gzip
import shutil
from contextlib import contextmanager
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import urlencode

import duckdb
import pytest
from playwright.sync_api import sync_playwright

from sales_lake.report.site import write_report

MINUS = "\N{MINUS SIGN}"
NONE = "\N{EN DASH}"

SCREEN = """() => {
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const text = (selector, within) => within.querySelector(selector)?.textContent ?? null;
    const byId = (selector, read) => Object.fromEntries(all(selector).map((each) => [each.id, read(each)]));
    return {
        tiles: byId(".tile", (tile) => tile.title || text("strong", tile)),
        changes: byId(".tile", (tile) => all(".against", tile).map((line) => line.textContent)),
        earlier: byId(".tile", (tile) => all(".against", tile).map((line) => line.title)),
        bars: byId(".card", (card) => all(".bars li, .waterfall li", card).map((row) => (
            [".rank", ".name", ".amount"].map((part) => text(part, row))
        ))),
        columns: byId(".card", (card) => all(".column", card).map((column) => column.ariaLabel)),
        rows: byId(".card", (card) => all("tbody tr", card).map((row) => all("th, td", row).map((c) => c.textContent))),
        text: byId("main section", (section) => section.textContent),
        sources: byId(".card", (card) => card.querySelector(".tools a")?.href.split(".").at(-1)),
        doubts: all(".tile:has(.warn)").map((tile) => tile.id),
        banners: all(".banner").map((banner) => banner.textContent),
    };
}"""


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@contextmanager
def visit(browser, file, now=None, **options):
    """Fails if the page logs an error or asks for anything outside the site."""
    problems = []

    def allow_only_files(route):
        if route.request.url.startswith(file.parent.as_uri()):
            route.continue_()
        else:
            problems.append(route.request.url)
            route.abort()

    with browser.new_page(timezone_id="Pacific/Honolulu", **options) as page:
        page.route("**/*", allow_only_files)
        page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: problems.append(str(error)))
        if now:
            page.clock.set_fixed_time(now)
        page.goto(file.as_uri())
        page.wait_for_selector("h2")
        yield page
    assert problems == []


def screen(page, **view):
    """What the page shows, after following a link to `view` if one is given."""
    if view:
        link = urlencode({name: value for name, value in view.items() if value is not None})
        page.evaluate("link => { location.hash = link }", link)
    return page.evaluate(SCREEN)


def report_of(job, name="index.html"):
    with duckdb.connect(job.database, read_only=True) as connection:
        write_report(connection, job.folder / name)
    return job.folder / name


def start_download(page, section):
    with page.expect_download() as started:
        page.locator(f"#{section}").get_by_role("button", name="CSV").click()
    return started.value


def download(page, section, *columns):
    """Its rows, or only those columns of them."""
    with open(start_download(page, section).path(), encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return [tuple(row[column] for column in columns) for row in rows] if columns else rows


def carried_data(file):
    """All that the page carries, whether it shows it or not."""
    packed = file.read_text().split('id="figures">')[1].split("<")[0]
    return gzip.decompress(base64.b64decode(packed)).decode()


def money(value):
    rounded = Decimal(value).quantize(Decimal("0.01"), ROUND_HALF_UP) + 0
    return f"{rounded:,}".replace("-", MINUS)
