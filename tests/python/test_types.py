"""No file's types affect another's. Each file here is its own category, so one build checks many."""

import os
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import pyarrow as pa
from oracle import order, orders


def typed(job, name, options=None, folder="", **columns):
    table = pa.Table.from_pylist([order(category=name)])
    for column, (value, type) in columns.items():
        table = table.drop_columns([column] if column in table.column_names else [])
        table = table.append_column(column, pa.array([value], type))
    job.write(f"{folder}{name}.parquet", table, **(options or {}))


def test_amounts_of_every_type(job):
    cases = {
        "a_narrow": (Decimal("1.20"), pa.decimal128(10, 2), "1.2"),
        "b_fine": (Decimal("1.2345"), pa.decimal128(12, 4), "1.2345"),
        "c_integer": (7, pa.int8(), "7"),
        "d_double": (0.1 + 0.2, pa.float64(), "0.3"),
        "e_large_double": (12345678901.23, pa.float64(), "12345678901.23"),
        "f_half": (1.0000005, pa.float64(), "1.000001"),
        "g_float": (9.8, pa.float32(), "9.8"),
        "h_large_float": (1234567.9, pa.float32(), "1234567.9"),
        "i_text": (" 1.5e2 ", pa.string(), "150"),
        "j_binary": (b"2.5", pa.binary(), "2.5"),
        "k_long": (Decimal("0.12345650"), pa.decimal128(38, 8), "0.123457"),
        "l_huge": (Decimal("99999999999999.9999"), pa.decimal128(18, 4), "99999999999999.9999"),
        "m_unsigned": (2**50, pa.uint64(), str(2**50)),
    }
    for name, (value, type, _) in cases.items():
        typed(job, name, amount=(value, type), discount_rate=(Decimal("0.9999"), pa.decimal128(5, 4)))
    job.build()
    assert job.tuples("select category, gross_revenue, discount_amount from daily_sales order by 1") == [
        (name, Decimal(expected), Decimal(expected) * Decimal("0.9999")) for name, (_, _, expected) in cases.items()
    ]


def test_operands_are_widened_before_the_expression_sees_them(job):
    job.settings |= {
        "row_is": "order",
        "columns": {"amount": "item.price * quantity", "discount_rate": "percent / 100"},
    }
    for name, price, quantity, percent in [
        ("floats", (9.8, pa.float32()), (1000, pa.int16()), (10, pa.int8())),
        ("small", (100, pa.int8()), (100, pa.int8()), (10.0, pa.float32())),
        ("text", (2.5, pa.float64()), ("4", pa.string()), ("10", pa.string())),
        ("unreadable", (2.5, pa.float64()), ("4", pa.string()), ("n/a", pa.string())),
    ]:
        item = ({"price": price[0]}, pa.struct({"price": price[1]}))
        typed(job, name, item=item, quantity=quantity, percent=percent)
    job.build()
    assert job.tuples("select category, net_revenue from daily_sales order by 1") == [
        ("floats", 8820),
        ("small", 9000),
        ("text", 9),
    ]
    assert job.tuples("from rejected_rows") == [("unreadable.parquet", "discount outside 0 to 1", 1)]


def test_times_of_every_type_in_any_machine_zone(job):
    late = datetime(2024, 3, 31, 3, 59, 59)  # As an instant, still the 30th in New York.
    int96 = {"use_deprecated_int96_timestamps": True}
    last_nanosecond = pd.Timestamp("2024-03-31 03:59:59.999999999")
    instants = {
        "micros": (late.replace(tzinfo=UTC), pa.timestamp("us", "Asia/Tokyo")),
        "nanos": (last_nanosecond.tz_localize("UTC"), pa.timestamp("ns", "UTC")),
        "zulu": ("2024-03-31T03:59:59Z", pa.string()),
        "offset": ("2024-03-31 09:29:59.5+05:30", pa.string()),
        "spaced": ("2024-03-31 04:59:59 +0100", pa.string()),
    }
    local = {
        "naive": (late, pa.timestamp("ms")),
        "naive_nanos": (pd.Timestamp("2024-03-31 23:59:59.999999999"), pa.timestamp("ns")),
        "date": (late.date(), pa.date32()),
        "text": ("2024-03-31 00:00", pa.string()),
        "slashes": ("2024/3/31", pa.string()),
        "number": (20240331, pa.int32()),
        "blank": (" ", pa.string()),
        "null": (None, pa.null()),
    }
    for name, column in (instants | local).items():
        typed(job, name, order_date=column, folder="date=2024-03-31/")
        typed(job, f"{name}2", {"write_statistics": False}, order_date=column, folder="date=2024-03-31/")
    typed(job, "int96", int96, order_date=(late, pa.timestamp("ns")))
    typed(job, "far", order_date=(2**31 - 2, pa.date32()))
    typed(job, "old", order_date=(datetime(1969, 12, 31, 4, 59, tzinfo=UTC), pa.timestamp("us", "UTC")))
    for name, text in {"two_digits": "24-03-31", "ambiguous": "01/02/2024", "infinite": "infinity"}.items():
        typed(job, name, order_date=(text, pa.string()), folder="date=2024-03-31/")
    environment = os.environ | job.environment(timezone="America/New_York") | {"TZ": "Pacific/Kiritimati"}
    outcome = job.run("dbt", "run", env=environment)
    assert outcome.success, outcome.log
    expected = {"int96": date(2024, 3, 30), "old": date(1969, 12, 30)}
    for names, day in ((instants, 30), (local, 31)):
        expected |= {name + suffix: date(2024, 3, day) for name in names for suffix in ("", "2")}
    assert dict(job.tuples("select category, day from daily_sales")) == expected
    assert job.tuples("select reason, sum(row_count) from rejected_rows group by 1") == [
        ("missing or unreadable date", 4)
    ]


def test_days_are_cut_right_around_clock_changes(job):
    moments = ["03-30 22:59", "03-30 23:00", "03-31 21:59", "03-31 22:00", "10-27 22:59", "10-27 23:00"]
    rows = [
        order(str(2**index), order_id=index, order_date=datetime.fromisoformat(f"2024-{moment}Z"))
        for index, moment in enumerate(moments)
    ]
    job.write("a.parquet", rows)
    job.build(timezone="Europe/Berlin")
    assert job.gross_by("day") == {
        "2024-03-30": 1,
        "2024-03-31": 6,
        "2024-04-01": 8,
        "2024-10-27": 16,
        "2024-10-28": 32,
    }


def test_a_nested_int96_time_is_an_instant(job):
    table = pa.Table.from_pylist([order(meta={"at": datetime(2024, 1, 5, 23)})])
    job.write("a.parquet", table, use_deprecated_int96_timestamps=True)
    job.build(timezone="Asia/Tokyo", row_is="order", columns={"order_date": "meta.at"})
    assert job.gross_by("day") == {"2024-01-06": 10}


def test_an_order_id_is_the_same_in_any_type(job):
    for name, id in enumerate(
        [(7, pa.int32()), ("7", pa.string()), (7.0, pa.float64()), ("007", pa.string()), ("", pa.string())]
    ):
        typed(job, f"file{name}", order_id=id, category=("books", pa.string()))
    job.build(row_is="line")
    assert job.tuples("select total_orders, total_lines from daily_sales") == [(2, 5)]


def test_text_saved_as_binary_and_categories_saved_as_numbers(job):
    typed(job, "a", category=("café".encode(), pa.binary()))
    typed(job, "b", category=("CAFÉ\u00a0", pa.dictionary(pa.int8(), pa.string())))
    typed(job, "c", category=(12, pa.int64()))
    typed(job, "d", category=(12.0, pa.float64()))
    typed(job, "e", category=("board games", pa.string()))
    typed(job, "f", category=("board\u00a0games", pa.string()))
    job.build()
    assert job.gross_by("category") == {"CAFÉ": 20, "12": 20, "board games": 20}
    assert job.operation("verify").success


def test_dimensions_from_struct_json_and_variant(job):
    job.write("a.parquet", orders("1"))
    duckdb.sql(f"""
        copy (
            select *, {{'size': 'XL'}} as item, '{{"channel": "web"}}'::json as attributes,
                {{'tier': 3}}::variant as customer
            from '{job.lake}/a.parquet'
        ) to '{job.lake}/a.parquet'
    """)
    dimensions = {
        "size": "item.size",
        "channel": "attributes.channel",
        "tier": "customer.tier",
        "order": "' Raw '",
    }
    dimensions["items"] = "list_sum(list_transform([1, 2], lambda x: x * order_id))"
    job.build(dimensions=dimensions)
    assert job.tuples('select size, channel, tier, "order", items, gross_revenue from daily_breakdown') == [
        ("XL", "web", "3", " Raw ", "3", 1)
    ]


def test_discount_amounts_gross_and_net(job):
    job.write("a.parquet", [order("80", rebate=20.0), order("-40", rebate=-10.0), order("5", rebate=None)])
    job.settings |= {"row_is": "order", "columns": {"discount_amount": "rebate"}}
    figures = "select gross_revenue, discount_amount, returned_amount, avg_discount from daily_sales"
    job.build()
    assert job.tuples(figures) == [(85, 20, 30, 0.125)]
    assert "All 1 cells" in job.operation("verify").log
    job.settings["amount_is"] = "net"
    job.build()
    assert job.tuples(figures) == [(105, 20, 40, 0.1)]
    assert "All 1 cells" in job.operation("verify").log


def test_wrong_statistics_change_nothing(job):
    """Some writers order decimals by their bytes, which makes the least amount look positive."""
    rows = [order("-7.77", discount_rate=Decimal("0.00")), order("2.22", discount_rate=Decimal("0.00"))]
    rows += [order("900.01", discount_rate=Decimal("0.00")), order("5.00", discount_rate=Decimal("7.77"))]
    rows = [row | dict.fromkeys(["Note", "note", "", " ", "it's", 'a."b', " c ", "É", "é"], "x") for row in rows]
    file = job.write("a.parquet", rows, store_decimal_as_integer=True)
    content = file.read_bytes()
    start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    footer = content[start:]
    for true, stated in [(-777, 222), (90001, 300), (777, 0)]:
        true, stated = (value.to_bytes(4, "little", signed=True) for value in (true, stated))
        assert true in footer
        footer = footer.replace(true, stated)
    file.write_bytes(content[:start] + footer)
    job.build(row_is="order")
    assert job.tuples("select total_lines, gross_revenue, returned_amount from daily_sales") == [
        (2, Decimal("902.23"), Decimal("7.77"))
    ]
    assert "All 1 cells" in job.operation("verify").log
