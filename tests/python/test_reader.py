"""The reader, directly: expressions, numbers and times as files really hold them."""

import json
import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import pyarrow as pa
import pytest
from oracle import order, orders

from sales_lake.errors import Refusal
from sales_lake.reader.batches import Batch
from sales_lake.reader.footers import columns_of
from sales_lake.reader.partitions import partition_of
from sales_lake.reader.times import INSTANT, Times
from sales_lake.reader.values import Value
from sales_lake.sources.files import TableSchema
from sales_lake.sql import values

HEADER = "order_id;order_date;category;country;amount;discount_rate\n"


def with_column(name, values, type):
    table = pa.Table.from_pylist(orders(*["1"] * len(values)))
    return table.drop_columns([name] if name in table.column_names else []).append_column(name, pa.array(values, type))


def test_a_column_keeps_its_type_in_every_other_expression(direct):
    ids = ["123456789012345678", "123456789012345679", "999"]
    direct.write(
        "a.parquet", [order(order_id=id, store=store) for id, store in zip(ids, ["007", "A12", "999"], strict=True)]
    )
    found = direct.read(
        "order_number, dimension_store, is_included",
        filter="order_id > 1000 and store <> 999",
        dimensions={"store": "store"},
    )
    assert found == [(123456789012345678, "007", True), (123456789012345679, "A12", True), (999, "999", False)]
    assert direct.read("is_included", filter="order_id in (123456789012345679)") == [False, True, False]


NUMBERS = {
    "1,234.50": "1234.5",
    "1.234,50": "1234.5",
    "12,5": "12.5",
    "1 234,50": "1234.5",
    "1'234.5": "1234.5",
    "$12": "12",
    "1,234,567": "1234567",
    "12,34,567.5": "1234567.5",
    "(12.50)": "-12.5",
    "12.50-": "-12.5",
    "\u221212": "-12",
    "0,125": "0.125",
}


def test_text_is_read_where_it_can_be_only_one_number(direct):
    unclear = ["1,234", "1.234", "12 EUR", "1.2.3"]
    direct.write("a.parquet", with_column("amount", [*NUMBERS, *unclear, "n/a", ""], pa.string()))
    expected = (
        [(Decimal(each), None) for each in NUMBERS.values()] + [(None, each) for each in unclear] + [(None, None)] * 2
    )
    assert direct.read("amount, unreadable_number") == expected
    assert direct.read("amount, unreadable_number", columns={"amount": "amount * 1"}) == expected


def test_text_in_a_branch_that_is_not_taken_is_no_fault(direct):
    direct.write(
        "a.parquet",
        [order(code=code, percent=percent) for code, percent in [("SALE", "10"), ("NONE", "x1"), ("SALE", "x1")]],
    )
    found = direct.read(
        "discount, unreadable_number",
        columns={"discount_rate": "case when code = 'SALE' then percent / 100 else 0 end"},
    )
    assert found == [(Decimal("0.1"), None), (0, None), (None, "x1")]


def test_sparks_wide_decimals_can_be_multiplied(direct):
    wide = pa.decimal128(38, 18)
    direct.write(
        "a.parquet", with_column("price", [Decimal("59.99")], wide).append_column("n", pa.array([Decimal(3)], wide))
    )
    assert direct.read("amount", columns={"amount": "price * n"}) == [Decimal("179.97")]


def test_bytes_are_text_unless_the_mapping_decodes_them(direct):
    direct.write(
        "a.parquet", [order(order_id=bytes([255, n] * 8), cents=(1999).to_bytes(2), state=b"paid") for n in (0, 1)]
    )
    found = direct.read(
        "order_text, amount, is_included",
        columns={"amount": "('0x' || hex(cents))::integer / 100"},
        filter="upper(state) = 'PAID'",
    )
    assert found == [("FF00" * 8, Decimal("19.99"), True), ("FF01" * 8, Decimal("19.99"), True)]


def test_the_date_may_come_from_plain_folders(direct):
    direct.write("2025/03/01/a.parquet", orders("1"))
    direct.write("2025/03/02/a.parquet", orders("1"))
    assert direct.read("day", columns={"order_date": "filename[:10]"}) == [date(2025, 3, 1), date(2025, 3, 2)]


def test_a_date_that_does_not_fit_costs_only_its_row(direct):
    direct.write(
        "date=2020-01-01/a.parquet", with_column("order_date", ["03/01/2025", "", "03/01/25", None], pa.string())
    )
    assert direct.read("day", columns={"order_date": "strptime(order_date, '%m/%d/%Y')"}) == [
        date(2025, 3, 1),
        None,
        None,
        date(2020, 1, 1),
    ]


def test_placeholder_years_are_no_days(direct):
    days = [date(1, 1, 1), date(1899, 12, 31), date(1900, 1, 1), date(2199, 12, 31), date(9999, 12, 31)]
    for number, day in enumerate(days):
        direct.write(f"{number}.parquet", [order(order_date=day)])
    assert direct.read("day") == [None, None, *days[2:4], None]
    assert direct.session.column("select only_day from main_state.files order by path") == [
        None,
        None,
        *days[2:4],
        None,
    ]


def test_a_time_with_only_the_older_annotation_is_an_instant():
    schema = json.dumps([[], *(["at", "TIMESTAMP", "INT64", None, None, old] for old in ("TIMESTAMP_MILLIS", None))])
    assert [column.instants for column in columns_of(schema, TableSchema())] == [((),), ()]


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("America/New_York", date(2025, 3, 9)),
        ("America/Sao_Paulo", date(2018, 11, 4)),  # It skips midnight.
        ("America/St_Johns", date(2006, 10, 29)),  # It goes back to the day before.
        ("Pacific/Apia", date(2011, 12, 30)),  # It skips the day.
    ],
)
def test_a_batch_of_a_few_days_is_cut_right_whatever_its_footers_say(direct, zone, change):
    start = datetime.combine(change - timedelta(4), time(), UTC)
    moments = [start + timedelta(minutes=30 * step, microseconds=-early) for step in range(384) for early in (0, 1)]
    rows = values({"moment": "TIMESTAMPTZ"}, [(moment,) for moment in moments])
    for first in (change + timedelta(offset) for offset in range(-3, 3)):
        day = Times("", zone, (first, first + timedelta(1))).day(Value("moment", INSTANT))
        found = direct.session.column(f"select {day.sql} from ({rows})")
        assert found == [moment.astimezone(ZoneInfo(zone)).date() for moment in moments]


def test_epoch_numbers_must_be_instants_outside_utc(direct):
    direct.write("a.parquet", [order(millis=int(datetime(2025, 3, 2, 2, tzinfo=UTC).timestamp() * 1000))])
    with pytest.raises(Refusal, match=r"to_timestamp\(millis / 1000\)"):
        direct.read("day", timezone="America/New_York", columns={"order_date": "epoch_ms(millis)"})
    assert direct.read("day", timezone="America/New_York", columns={"order_date": "to_timestamp(millis / 1000)"}) == [
        date(2025, 3, 1)
    ]
    assert direct.read("day", columns={"order_date": "epoch_ms(millis)"}) == [date(2025, 3, 2)]


def test_dates_stored_as_midnights_are_not_moved_to_the_day_before(direct):
    midnight, int96 = datetime(2024, 1, 5), {"use_deprecated_int96_timestamps": True}
    direct.write("few.parquet", with_column("order_date", [midnight] * 9, pa.timestamp("ns")), **int96)
    direct.write(
        "true.parquet",
        with_column("order_date", [midnight] * 10 + [midnight.replace(hour=9)], pa.timestamp("ns")),
        **int96,
    )
    assert direct.read("day", timezone="America/Chicago")[0] == date(2024, 1, 4)
    direct.write("dates.parquet", with_column("order_date", [midnight] * 10, pa.timestamp("ns")), **int96)
    with pytest.raises(
        Refusal, match=r"dates.parquet.*timezone\('UTC', order_date\).*timezone\('America/Chicago', order_date\)"
    ):
        direct.read("day", timezone="America/Chicago")
    for zone, day in (("UTC", 5), ("America/Chicago", 4)):
        mapping = {"order_date": f"timezone('{zone}', order_date)"}
        assert direct.read("day", timezone="America/Chicago", columns=mapping)[0] == date(2024, 1, day)
    assert direct.read("day", timezone="Europe/Berlin")[0] == date(2024, 1, 5)


def write_instants(direct, path, *hours):
    direct.write(path, [order(order_date=datetime(2024, 1, 5, hour, tzinfo=UTC)) for hour in hours])


def test_small_files_of_midnights_are_judged_with_the_rest_of_the_lake(direct):
    for number in range(2):
        write_instants(direct, f"a{number}.parquet", *[0] * 9)
    lake = direct.lake(timezone="America/New_York")
    newest = lake.whole()[0].files[-1]
    with pytest.raises(Refusal, match=r"a1.parquet is an instant at midnight UTC"):
        lake.check(Batch((newest,)))
    for number in range(3):
        write_instants(direct, f"b{number}.parquet", *range(9, 18))
    assert direct.read("day", timezone="America/New_York") == [date(2024, 1, 4)] * 18 + [date(2024, 1, 5)] * 27


@pytest.mark.parametrize("other", [date(2024, 1, 5), datetime(2024, 1, 5), "2024-01-05"], ids=type)
def test_the_remedy_for_midnights_suits_the_lakes_other_files(direct, other):
    write_instants(direct, "a.parquet", *[0] * 10)
    direct.write("b.parquet", [order(order_date=other)])
    with pytest.raises(Refusal) as caught:
        direct.read("day", timezone="America/New_York")
    remedy = re.search(r"for dates, map order_date: (.*?\))\.", str(caught.value))[1]
    assert direct.read("day", timezone="America/New_York", columns={"order_date": remedy}) == [date(2024, 1, 5)] * 11


def test_a_date_stays_as_it_is_under_a_change_of_zone(direct):
    direct.write("a.parquet", [order(day="2024-01-05")])
    for sql in ("timezone('UTC', order_date)", "order_date at time zone 'UTC'"):
        assert direct.read("day", timezone="America/New_York", columns={"order_date": sql}) == [date(2024, 1, 5)]


def test_an_absent_column_fits_any_function(direct):
    settings = {"optional_columns": "shipped, wait", "columns": {"order_date": "timezone('UTC', order_date)"}}
    settings["filter"] = "coalesce(year(shipped - to_days(wait)) = 2024, true)"
    direct.write("a.parquet", [order()])
    assert direct.read("is_included", **settings) == [True]
    lake = direct.lake(**settings)
    assert direct.session.rows(lake.sales_rows(lake.reader(Batch()), is_numbered=False)) == []


def test_a_view_refuses_a_zone_that_would_change_the_mapping(direct):
    direct.write("a.parquet", [order(order_date=datetime(2024, 1, 5, 23, 30, tzinfo=UTC))])
    plain, cast = (
        direct.lake(timezone="Asia/Tokyo", columns={"order_date": sql}).all_sales_rows()
        for sql in ("order_date", "order_date::date")
    )
    direct.session.run("set timezone = 'UTC'")
    assert direct.session.value(f"select day from ({plain})") == date(2024, 1, 6)
    with pytest.raises(duckdb.Error, match="set timezone = 'Asia/Tokyo'"):
        direct.session.value(f"select day from ({cast})")


BAD_EXPRESSIONS = {
    "order_date > ago(interval 7 day)": "changes from run to run",
    "order_date < transaction_timestamp()": "changes from run to run",
    "age(order_date) > interval 1 day": "changes from run to run",
    "random() < 0.5": "changes from run to run",
    "is_recent(order_date)": "changes from run to run",
    "(select true)": "without a query",
    "Order ID": "double quotes",
    "unnest(items).price > 0": "unnest",
    "items.price > 0": "unnest",
    "upper(amount) = 'A'": "does not fit the column types of a.parquet",
    "paid and shipped": "no column paid, shipped",
}


@pytest.mark.parametrize("expression", BAD_EXPRESSIONS)
def test_an_expression_that_cannot_work_is_refused_by_its_cause(direct, expression):
    direct.write("a.parquet", [order(items=[{"price": 1}])])
    direct.session.run("create macro is_recent(day) as day > current_date - 7")
    with pytest.raises(Refusal, match=BAD_EXPRESSIONS[expression]):
        direct.read("is_included", filter=expression)


def test_functions_that_only_depend_on_the_zone_are_fine_and_macros_are_in_the_fingerprint(direct):
    direct.write("a.parquet", [order(items=[{"price": 1}, {"price": 2}])])
    settings = {"filter": "year(order_date) = 2024 and age(order_date, order_date) is not null"}
    settings["columns"] = {"amount": "taxed(list_sum([item.price for item in items]))"}
    fingerprints = set()
    for factor in (2, 3, 2):
        direct.session.run(f"create or replace macro taxed(x) as x * {factor}")
        assert direct.read("amount, is_included", **settings) == [(3 * factor, True)]
        fingerprints.add(direct.lake(**settings).fingerprint(is_raw=False))
    assert len(fingerprints) == 2


@pytest.mark.parametrize("column", ["currency", "Currency Code", "CURRENCY_CODE", "currencyCode"])
def test_a_currency_column_is_found_however_it_is_spelt(direct, column):
    direct.write("a.parquet", [order(**{column: "JPY"})])
    assert direct.read("currency", columns={"amount": "amount / 100"}) == ["JPY"]
    assert direct.read("currency", columns={"amount": f"""if("{column}" = 'JPY', amount / 150, amount)"""}) == [None]
    assert direct.read("currency", columns={"currency": "null"}) == [None]


def test_csv_numbers_follow_the_decimal_mark_that_the_file_proves(direct):
    direct.write("a.csv", HEADER + "007;2024-01-05;books;US;1.234;10 %\n7;5 Jan 2024;books;US;12,50;0,1\n")
    direct.write("b.csv", HEADER + "1;2024-01-05;books;US;1.234;0\n")
    day, tenth = date(2024, 1, 5), Decimal("0.1")
    columns = "order_text, day, amount, discount, unreadable_number"
    assert direct.read(columns) == [
        ("007", day, 1234, tenth, None),
        (None, day, Decimal("12.5"), tenth, None),
        (None, day, None, 0, "1.234"),
    ]
    assert direct.read("amount", csv={"decimal": ","})[2] == 1234


def test_csv_ids_saved_as_floats_and_a_row_of_totals(direct):
    direct.write("date=2024-01-05/a.csv", HEADER + "7.0;;books;US;1;0\n7.10;;books;US;2;0\nTotal;;;;3;\n")
    day = date(2024, 1, 5)
    assert direct.read("coalesce(order_text, order_number::varchar), day") == [
        ("7", day),
        ("7.10", day),
    ]


def test_day_and_month_are_never_guessed_in_csv(direct):
    direct.write("a.csv", HEADER + "1;01/02/2024;books;US;1;0\n2;31/01/2024 23:30;books;US;1;0\n")
    with pytest.raises(duckdb.Error, match=r'a.csv \(sales_csv\) has the date "01/02/2024".*date_format'):
        direct.read("day")
    found = direct.read("day, is_included", csv={"date_format": "%d/%m/%Y"}, filter="order_date >= '2024-02-01'")
    assert found == [(date(2024, 2, 1), True), (date(2024, 1, 31), False)]


def test_partition_folders():
    partition = partition_of("YEAR=2024/Month=1/day=02/store=007/Country=C%C3%B4te/country=__HIVE_DEFAULT_PARTITION__")
    assert partition.values == {"year": "2024", "month": "1", "day": "02", "store": "007", "country": None}
    assert (partition.day, partition.types["day"], partition.types["store"]) == (date(2024, 1, 2), "BIGINT", "VARCHAR")
    assert [partition_of(f"date={each}").day for each in ("20240107", "24-01-06", "2024-01-04_old", "2024-02-30")] == [
        date(2024, 1, 7),
        None,
        None,
        None,
    ]
