"""Rows that were delivered twice, directly."""

from datetime import UTC, datetime
from random import Random

import pyarrow.parquet as pq
import pytest
from oracle import order, orders
from public_data import FOLDER

from sales_lake.engine.repeats import Repeats, probe_repeats


def repeats(direct, **settings):
    lake = direct.lake(**settings)
    direct.session.run(f"""
        create or replace table file_days as
        select hash(version_id, '{lake.fingerprint(False)}') >> 1 as file_id, version_id, day,
            true as is_listed, '' as dataset, 'data' as kind, 'sale' as status, 'kept' as outcome,
            count(*) as row_count, sum(amount) as net_amount
        from ({lake.all_sales_rows()}) group by all
    """)
    probe_repeats([lake], "file_days")
    return direct.session.rows("select path, repeated_orders, all_orders from main_state.repeated_orders order by 1")


FORTY = orders(*["10"] * 40)


def test_a_job_that_ran_again(direct):
    direct.write("a.parquet", FORTY)
    assert repeats(direct) == []
    direct.write("b.parquet", orders(*["10"] * 41))
    assert repeats(direct) == [("a.parquet", 40, 40), ("b.parquet", 40, 41)]
    assert repeats(direct, allow_repeats=True) == []
    assert repeats(direct, columns={"order_id": "null"}) == []
    assert repeats(direct, unique_key="order_id", version="1") == []
    assert len(repeats(direct)) == 2


def test_a_compaction_seen_half_way_whichever_file_came_first(direct):
    direct.write("compacted.parquet", orders(*["10"] * 20_000))
    assert repeats(direct) == []
    direct.write("part.parquet", orders(*["10"] * 12, first_id=7000))
    assert repeats(direct) == [("part.parquet", 12, 12)]


def test_a_compaction_of_lines_that_were_dealt_over_its_parts(direct):
    parts = [orders(*[amount] * 40) for amount in ("1", "2")]
    for number, rows in enumerate(parts):
        direct.write(f"part-{number}.parquet", rows)
    assert repeats(direct, row_is="line") == []
    direct.write("whole.parquet", parts[0] + parts[1])
    assert [row[1:] for row in repeats(direct, row_is="line")] == [(40, 40)] * 3


def test_copies_in_another_codec_folder_or_type(direct):
    direct.write("date=2024-01-05/a.parquet", FORTY)
    direct.write(
        "date=2024-01-06/a.parquet",
        [row | {"order_id": str(row["order_id"]), "amount": 10.0} for row in FORTY],
        compression="gzip",
    )
    assert [row[1] for row in repeats(direct)] == [40, 40]


@pytest.mark.parametrize(
    "stamp",
    [lambda time: {"loaded_at": time}, lambda time: {"synced": time.isoformat()}, lambda time: {"run_id": time.hour}],
)
def test_syncs_that_differ_only_in_when_they_ran(direct, stamp):
    for hour in range(3):
        direct.write(f"{hour}.parquet", [row | stamp(datetime(2024, 2, 1, hour, tzinfo=UTC)) for row in FORTY])
    assert [row[1] for row in repeats(direct)] == [40, 40, 40]


def test_ordinary_lakes_pass(direct):
    random = Random(1)
    for part in range(3):
        direct.write(
            f"chance/{part}.parquet",
            [order(str(random.randrange(9999)), order_id=random.randrange(50)) for _ in range(200)],
        )
        direct.write(f"lines/{part}.parquet", orders(*["10"] * 40, day="2024-01-06", category=f"kind {part}"))
        direct.write(
            f"country=C{part}/a.parquet",
            [{key: row[key] for key in row if key != "country"} for row in orders(*["10"] * 40, day="2024-01-07")],
        )
        direct.write(f"few/{part}.parquet", orders(*["10"] * 9, day="2024-01-08", _part=part))
        direct.write(
            f"under_a_third/{part}.parquet",
            orders(*["10"] * 20, day="2024-01-09") + orders(*["1"] * 41, first_id=100 * (part + 1), day="2024-01-09"),
        )
    assert repeats(direct) == []


def days_of_march(first, last, count):
    days = range(first, last + 1)
    return [row for day in days for row in orders(*["10"] * count, first_id=day * 10**6, day=f"2024-03-{day:02}")]


@pytest.mark.parametrize("count", [10, 3000])
def test_downloads_that_share_one_day_of_many(direct, count):
    direct.write("a.parquet", days_of_march(1, 15, count))
    direct.write("b.parquet", days_of_march(15, 30, count))
    assert repeats(direct) == [("a.parquet", count, count), ("b.parquet", count, count)]
    assert repeats(direct, filter="order_date != '2024-03-15'") == []


def test_files_that_share_under_half_of_their_orders(direct):
    direct.write("a.parquet", orders(*["10"] * 1000))
    direct.write("b.parquet", orders(*["10"] * 1000, first_id=521))
    assert [row[1:] for row in repeats(direct)] == [(480, 1000)] * 2


def test_a_real_shops_lines_dealt_over_three_files_pass(direct):
    if not FOLDER.is_dir():
        pytest.skip(f"the public data sets are not in {FOLDER}; set PUBLIC_SALES_DATA")
    lines = pq.read_table(FOLDER / "online_retail.parquet")
    for part in range(3):
        direct.write(f"{part}.parquet", lines.take(list(range(part, len(lines), 3))))
    columns = {"order_id": "InvoiceNo", "order_date": "InvoiceDate", "amount": "Quantity * UnitPrice"}
    assert repeats(direct, row_is="line", columns=columns | {"category": "null", "discount_rate": "0"}) == []


def test_files_whose_ids_do_not_overlap_are_not_opened(direct, monkeypatch):
    for part in range(3):
        direct.write(f"{part}.parquet", orders(*["10"] * 40, first_id=40 * part))
    monkeypatch.setattr(Repeats, "rows_of", lambda *_: pytest.fail("a file was probed"))
    assert repeats(direct) == []
