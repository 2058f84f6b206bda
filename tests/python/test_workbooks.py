"""Excel workbooks as sources, lookups and rates."""

import io
from datetime import date, datetime
from decimal import Decimal

import pytest
import xlsxwriter
import xlwt

from sales_lake.errors import Refusal
from sales_lake.texts import workbooks

HEADER = ["order_id", "order_date", "category", "country", "amount", "discount_rate"]
DAY = date(2024, 1, 5)


def sale(id=1, amount=10, discount=0, day=DAY):
    return [id, day, "books", "US", amount, discount]


def workbook(**sheets):
    """A text that starts with # is an error cell."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows, 2):
                for column, cell in enumerate(cells, 1):
                    if str(cell).startswith("#"):
                        sheet.write_formula(row, column, "=NA()", None, cell)
                    else:
                        sheet.write(row, column, cell)
    return file.getvalue()


def test_a_sheet_with_a_title_a_total_and_mixed_cells(direct):
    rows = [sale(id, 1.125) for id in range(1200)] + [sale("A7", "2.50", day=datetime(2024, 1, 6, 23, 59))]
    orders = [["Sales"], [], HEADER, *rows, [], ["Total", None, None, None, 1352.5], ["Made by Ann"]]
    direct.write("a.xlsx", workbook(Notes=[["Ask", "Ann"]], Orders=orders))
    direct.write("~$a.xlsx", "Excel's lock")
    direct.write("b.csv", ",".join(HEADER) + "\n7,2024-01-05,books,US,4,0\n")
    found = direct.read("order_number, order_text, day, amount")
    assert found[:1200] == [(id, None, DAY, Decimal("1.125")) for id in range(1200)]
    assert [row[1:] for row in found[1200:]] == [("A7", date(2024, 1, 6), Decimal("2.5")), (None, DAY, 4)]


def test_an_error_cell_is_not_a_blank(direct):
    direct.write(
        f"date={DAY}/a.xlsx", workbook(S=[HEADER, sale(discount=None), sale(discount="#N/A"), sale(day="#REF!")])
    )
    assert direct.read("is_discount_unreadable, day") == [(False, DAY), (True, DAY), (False, None)]


def test_the_sheet_is_named_where_several_fit(direct):
    place = str(direct.write("a.xlsx", workbook(Jan=[HEADER, sale(amount=1)], Feb=[HEADER, sale(amount=2)])))
    with pytest.raises(Refusal, match=r"The sheets Jan, Feb of a.xlsx .* sales_sheet"):
        direct.read("amount")
    with pytest.raises(Refusal, match="no sheet Mar"):
        direct.read("amount", sheet="Mar")
    assert direct.read("amount", sheet="feb") == [2]
    sources = {name: {"source": place, "sheet": name} for name in ("jan", "feb")}
    assert sorted(direct.read("source, amount", sources=sources)) == [("feb", 2), ("jan", 1)]


def test_a_lookup_and_rates_in_one_workbook(direct):
    direct.write("a.xlsx", workbook(S=[HEADER, sale(id=7)]))
    rates = [["day", "currency", "rate"], [DAY, "VND", 0.000036781234]]
    place = direct.beside("side.xlsx", workbook(Orders=[["order_id", "shop"], [7, "north"]], Rates=rates))
    settings = {"lookups": {"o": {"source": place, "key": "order_id"}}, "dimensions": {"shop": "o.shop"}}
    found = direct.read("dimension_shop", currency="EUR", rates={"source": place, "sheet": "Rates"}, **settings)
    assert found == ["north"]
    assert direct.session.rows("select day, rate from main_state.rates") == [(DAY, Decimal("0.000036781234"))]


def test_long_ids_are_read_only_as_text(direct):
    direct.write("a.xlsx", workbook(S=[HEADER, sale("576123456789012345"), sale("576123456789012346")]))
    assert direct.read("order_number") == [576123456789012345, 576123456789012346]
    direct.write("a.xlsx", workbook(S=[HEADER, sale(576123456789012000)]))
    with pytest.raises(Refusal, match=r"the id 5.76123456789012E\+17"):
        direct.read("amount")


def test_the_older_format(direct):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Orders")
    for row, cells in enumerate([HEADER, sale(amount=2.5)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, xlwt.easyxf(num_format_str="yyyy-mm-dd" if cell == DAY else "General"))
    book.save(direct.write("a.xls", b""))
    assert direct.read("day, amount") == [(DAY, Decimal("2.5"))]


def test_a_damaged_workbook_and_one_past_the_limit(direct, monkeypatch):
    whole = workbook(S=[HEADER, sale()])
    for length in (0, 10, len(whole) // 2):
        direct.write("a.xlsx", whole[:length])
        with pytest.raises(Refusal, match=r"Cannot read a\.xlsx as a workbook"):
            direct.read("amount")
    direct.write("a.xlsx", whole)
    monkeypatch.setattr(workbooks, "MAX_BYTES", 1000)
    with pytest.raises(Refusal, match="the limit for a workbook"):
        direct.read("amount")
