"""What the cells of exported files mean: comparisons, nulls, numbers, times, totals and first lines."""

from datetime import date
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from oracle import order

from sales_lake.errors import Refusal

HEADER = "order_id,order_date,category,country,amount,discount_rate"
DAY = "date=2024-01-05/a.csv"
# Without a second reading, a file's line ends decide whether it is tidied.
either_way = pytest.mark.parametrize("end", ["\n", "\r\r\n"], ids=["regular", "tidied"])


def sales(*rests, more="", end="\n"):
    """Each row goes on from the amount."""
    rows = (f"{id},2024-01-05,books,US,{rest}" for id, rest in enumerate(rests, 1))
    return end.join([HEADER + more, *rows, ""])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("refunded < amount", [True, False, None]),
        ("refunded = amount", [False, True, None]),
        ("amount between refunded and cap", [True, False, False]),
        ("coalesce(refunded, cap) < amount", [True, False, True]),
        ("coalesce(refunded, 0) < amount", [True, False, True]),
        ("amount - refunded > cap - amount", [False, True, None]),
        ("greatest(refunded, cap) > amount", [True, False, False]),
        ("nullif(refunded, amount) is null", [False, True, True]),
        ("category < country", [False, False, False]),
    ],
)
def test_columns_of_numbers_compare_as_numbers(direct, condition, expected):
    direct.write("a.csv", sales("100.00,0,25.00,900", "20,0,20.0,3", "10,0,,9", more=",refunded,cap"))
    assert direct.read("is_included", filter=condition) == expected


def test_columns_of_dates_compare_as_dates(direct):
    direct.write("a.csv", sales("10,0,28/01/2024,02/02/2024", "10,0,09/03/2024,", more=",ordered,shipped"))
    settings = {"csv": {"date_format": "%d/%m/%Y"}}
    latest = direct.read("day", columns={"order_date": "greatest(ordered, shipped)"}, **settings)
    assert latest == [date(2024, 2, 2), date(2024, 3, 9)]
    for condition in ("ordered < shipped", "shipped - ordered = 5", "ordered + interval 4 day < shipped"):
        assert direct.read("is_included", filter=condition, **settings) == [True, None], condition
    with pytest.raises(duckdb.Error, match="day and month are never guessed"):
        direct.read("is_included", filter="ordered < shipped")


@pytest.mark.parametrize("name", ["p.csv", "p.parquet"])
def test_a_column_meets_one_of_a_lookup(direct, name):
    rows = "category;minimum;since\nbooks;9,5;06.01.2024\n"
    if name == "p.parquet":
        rows = [{"category": "books    ", "minimum": 9.5, "since": date(2024, 1, 6)}]
    lookups = {"p": {"source": direct.beside(name, rows), "key": "category", "csv": {"date_format": "%d.%m.%Y"}}}
    direct.write("a.csv", sales("10,0,10", "10,0,9", more=",qty"))
    assert direct.read("is_included", filter="qty >= p.minimum", lookups=lookups) == [True, False]
    assert direct.read("is_included", filter="order_date < p.since", lookups=lookups) == [True, True]


def test_a_comparison_leaves_the_result_as_it_was(direct):
    direct.write("a.csv", sales("10,0,0.0", "10,0,C7", "10,0,123456789012345679", more=",buyer"))
    assert direct.read("customer_id", columns={"customer_id": "nullif(buyer, 0)"}) == [None, "C7", "123456789012345679"]


def test_days_can_be_added_to_a_date_that_has_its_type(direct):
    direct.write("a.parquet", pa.Table.from_pylist([order()]).append_column("wait", pa.array([2], pa.int32())))
    assert direct.read("day", columns={"order_date": "order_date + wait"}) == [date(2024, 1, 7)]


def test_a_padded_key_matches(direct):
    direct.write("a.parquet", [order(sku="AB1   ")])
    lookups = {"p": {"source": direct.beside("p.csv", "sku,name\nAB1   ,mug\n"), "key": "sku"}}
    assert direct.read("category", columns={"category": "p.name"}, lookups=lookups) == ["mug"]


@either_way
def test_words_for_null(direct, end):
    rows = ("10,NULL,NULL", "10, -   ,N/A", "10,N/A,2024-01-06", "10,#N/A,\\N")
    direct.write("a.csv", sales(*rows, more=",cancelled_at", end=end).replace("US", "NA"))
    found = direct.read("discount, is_discount_unreadable, is_included, country", filter="cancelled_at is null")
    assert found == [
        (None, False, True, "NA"),
        (0, False, True, "NA"),
        (None, False, False, "NA"),
        (None, True, True, "NA"),
    ]
    assert direct.read("is_included", filter="cancelled_at = 'NULL'") == [True, False, False, None]


def test_a_dash_is_no_rate_and_notes_are_no_rates(direct):
    direct.write("a.csv", sales("10,0"))
    text = "day,currency,rate\n2024-01-04,GBP,2\n2024-01-05,GBP,-\nTotal,,2\nSource:,The bank,table 1.2.3\n"
    direct.lake(currency="EUR", rates={"source": direct.beside("r.csv", text)})
    assert direct.session.rows("select day, rate from main_state.rates") == [(date(2024, 1, 4), 2)]


def test_one_decimal_mark_holds_for_a_file(direct):
    direct.write("a.csv", sales("15.990,0", "1.299.990,0", "990,0"))
    assert sum(direct.read("amount")) == 1_316_970
    direct.write("a.csv", sales("1.200,0", "950,0").replace(",", ";").replace("books", "1.1"))
    assert direct.read("amount, unreadable_number") == [(None, "1.200"), (950, None)]
    with pytest.raises(duckdb.Error, match=r'"1.200", which could be two numbers'):
        direct.read("is_included", filter="amount > 1000")
    (direct.root / "a.csv").unlink()
    direct.write("a.parquet", [order() | {"amount": each} for each in ("12,50", "1.234,50", "2.500")])
    assert sum(direct.read("amount")) == 3747


def test_the_marks_of_a_number_that_the_mapping_tidies_count_too(direct):
    direct.write("a.csv", sales('"12,50 EUR",0', "1.234 EUR,0"))
    assert direct.read("amount", columns={"amount": "replace(amount, 'EUR', '')"}) == [Decimal("12.5"), 1234]


@pytest.mark.parametrize("by", ["date_format", "strptime"])
def test_abbreviations_of_zones(direct, by):
    form = "%b %d %Y %I:%M:%S %p %Z"
    given = (
        {"csv": {"date_format": form}}
        if by == "date_format"
        else {"columns": {"order_date": f"strptime(order_date, '{form}')"}}
    )

    def days(zone, *times):
        direct.write(f"{zone[:4]}.csv", HEADER + "".join(f"\n1,{time},a,US,1,0" for time in times))
        found = direct.read("day", timezone=zone, source=str(direct.root / f"{zone[:4]}.csv"), **given)
        return [day.day for day in found]

    pacific = ("Mar 1 2024 11:30:00 PM PST", "Jul 1 2024 11:30:00 PM PDT", "Jul 1 2024 12:30:00 AM PDT")
    assert days("America/Los_Angeles", *pacific) == [1, 1, 1]
    assert days("UTC", *pacific) == [2, 2, 1]
    assert days("Europe/London", "Jul 1 2024 12:30:00 AM BST") == [1]
    with pytest.raises(duckdb.Error, match="is in BST, which could be several zones"):
        days("Asia/Tokyo", "Jul 1 2024 12:30:00 AM BST")


def test_several_date_formats_and_excels_numbers(direct):
    direct.write(
        "a.csv", HEADER + "".join(f"\n1,{day},a,US,1,0" for day in ("45717", "45717.99", "02/03/2025", "2025-03-03"))
    )
    assert [day.day for day in direct.read("day", csv={"date_format": ["excel", "%d/%m/%Y"]})] == [1, 1, 2, 3]


def test_the_usual_forms_of_an_instant_fall_on_their_local_day(direct):
    times = ("2024-01-05T23:30:00Z", "2024-01-05 22:30:00.5-01:00", "2024-01-06 00:30:00+02", "2024-01-05 23:30:00")
    direct.write(
        DAY,
        HEADER
        + "".join(
            f"\n1,{time},a,US,1,0" for time in (*times, "2024-01-05 18:30:00 -0500", "2024-01-05 11:30:00 PM-01")
        ),
    )
    assert direct.read("day(day)", timezone="Europe/Berlin") == [6, 6, 5, 5, 6, None]


BOOKS = "1,,books,US,10,0\n2,,books,US,10,0\n"
TOYS = "3,,toys,US,10,0\n"


@either_way
@pytest.mark.parametrize(
    "rows",
    [
        f"{BOOKS},,books Total,,20,\n{TOYS},,toys Total,,10,\n,,Grand Total,,30,\n",
        f"{BOOKS}{TOYS}Total,,,,30.00,\n",
        f"{BOOKS}{TOYS},Summe:,,,30,\n",
        f"{BOOKS}{TOYS},,,,30,\n",
        f"Total,,,,30,\n{BOOKS}{TOYS}",
        f"Our books,,,,,\n{BOOKS}{TOYS}\n3,record(s) downloaded,,,,\n",
        f"{BOOKS},2024-01-05,books Total,US,20,0\n{TOYS}",
    ],
    ids=range(7),
)
def test_totals_and_notes_are_left_out(direct, rows, end):
    direct.write(DAY, f"{HEADER}\n{rows}".replace("\n", end))
    assert direct.read("order_number, amount") == [(1, 10), (2, 10), (3, 10)]


def test_a_long_file_with_a_total_for_each_order(direct):
    rows = "".join(f"{id},,books,US,{id},0\n{id},,toys,US,1,0\n,,Total,,{id + 1},\n" for id in range(20_000))
    direct.write(DAY, f"{HEADER}\n{rows}")
    query = f"select count(*), sum(amount) from ({direct.lake().all_sales_rows()})"
    assert direct.session.rows(query) == [(40_000, 20_000 * 20_001 // 2)]


def test_sales_that_resemble_totals_stay(direct):
    rows = "7,,Total,US,20,0\n,2024-01-05,Colgate Total,US,5,0\n,,toys,US,45,0\n8,,,,,\nTotal,,,,90,\n"
    direct.write(DAY, f"{HEADER}\n{BOOKS}{rows}")
    assert direct.read("amount") == [10, 10, 20, 5, 45, None]


def test_a_total_that_is_not_the_sum_stops(direct):
    direct.write(DAY, f"{HEADER}\n{BOOKS},,books Total,,25,\n")
    with pytest.raises(Refusal, match=r'"books Total, 25" of date=2024-01-05/a.csv looks like a total.*add up to 20\.'):
        direct.read("amount")
    direct.write(DAY, f"{HEADER}\n{BOOKS}9,2024-01-05,books Total,,25,\n")
    assert direct.read("amount") == [10, 10, 25]


SHOPIFY = (
    f"{HEADER},status,shipping\n1,2024-01-05,books,US,10,,paid,4\n1,2024-01-05,toys,,5,,,\n"
    "2,2024-01-05,books,DE,10,,paid,\n3,2024-01-05,books,,7,,void,\n3,2024-01-05,toys,,7,,,\n"
)


@either_way
def test_columns_that_only_an_orders_first_line_fills(direct, end):
    direct.write("a.csv", SHOPIFY.replace("\n", end))
    settings = {"row_is": "line", "filter": "status = 'paid'", "measures": {"shipping": "shipping"}}
    with pytest.raises(Refusal, match=r'`fill_down` of sales_csv to \["country", "status"\]'):
        direct.read("amount", **settings)
    with pytest.raises(Refusal, match=r'has country\. .* to \["status", "country"\]'):
        direct.read("amount", csv={"fill_down": "Status"}, **settings)
    found = direct.read("is_included, country, measure_shipping", csv={"fill_down": ["country", "status"]}, **settings)
    assert found == [(True, "US", 4), (True, "US", None), (True, "DE", None), (False, None, None), (False, None, None)]
    assert direct.read("is_included", csv={"fill_down": []}, **settings) == [True, None, True, False, None]


def test_blanks_that_some_later_line_fills_are_real(direct):
    direct.write("a.csv", SHOPIFY + "2,2024-01-05,toys,DE,1,,paid,\n")
    assert direct.read("country", row_is="line") == ["US", None, "DE", None, None, "DE"]


def test_an_id_that_is_written_once_can_be_filled_down(direct):
    direct.write("a.csv", f"{HEADER}\n1,2024-01-05,books,US,1,0\n,,toys,,2,0\n2,2024-01-06,toys,DE,4,0\n")
    found = direct.read("order_number, country", row_is="line", csv={"fill_down": "order_id, order_date, country"})
    assert found == [(1, "US"), (1, "US"), (2, "DE")]


def test_a_txt_file_is_read_if_it_is_a_table(direct):
    direct.write("README.txt", sales("1,0"))
    direct.write("about.txt", "These are the reports, as sent.\nAsk Ann, Bob or Cy.\n")
    with pytest.raises(Refusal, match="no data files"):
        direct.read("amount")
    direct.write("report.txt", sales("10,0").replace(",", "\t").encode("utf-16"))
    assert direct.read("amount") == [10]
    assert direct.session.column("select kind from main_state.files order by path") == ["ignored", "ignored", "data"]
    direct.write("a.parquet", [order("2")])
    with pytest.raises(Refusal, match=r"report\.txt is not Parquet"):
        direct.read("amount")
    assert direct.read("amount", exclude="report") == [2]
