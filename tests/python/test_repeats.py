"""Rows that were delivered twice, directly."""

from datetime import UTC, datetime
from random import Random

import pytest
from oracle import order, orders

from sales_lake.engine.repeats import Repeats, probe_repeats


def repeats(direct, **settings):
    lake = direct.lake(**settings)
    direct.session.run(f"""
        create or replace table file_days as
        select hash(version_id, '{lake.fingerprint(False)}') >> 1 as file_id, version_id, day,
            true as is_listed, '' as dataset, 'data' as kind, 'sale' as status,
            count(*) as row_count, sum(amount) as net_amount
        from ({lake.all_sales_rows()}) group by all
    """)
    probe_repeats([lake], "file_days")
    return direct.session.rows("select path, repeated_rows, row_count from main_state.repeats order by 1")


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
    [lambda time: {"loaded_at": time}, lambda time: {"synced": time.isoformat()}, lambda time: {"_batch": time.hour}],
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
        direct.write(f"lines/{part}.parquet", orders(*["10"] * 40, day="2024-01-06", product=part))
        direct.write(
            f"country=C{part}/a.parquet",
            [{key: row[key] for key in row if key != "country"} for row in orders(*["10"] * 40, day="2024-01-07")],
        )
        direct.write(f"few/{part}.parquet", orders(*["10"] * 9, day="2024-01-08", _part=part))
        direct.write(
            f"half/{part}.parquet",
            orders(*["10"] * 20, day="2024-01-09") + orders(*["1"] * 20, first_id=100 * (part + 1), day="2024-01-09"),
        )
    assert repeats(direct) == []


def test_files_whose_ids_do_not_overlap_are_not_opened(direct, monkeypatch):
    for part in range(3):
        direct.write(f"{part}.parquet", orders(*["10"] * 40, first_id=40 * part))
    monkeypatch.setattr(Repeats, "rows_of", lambda *_: pytest.fail("a file was probed"))
    assert repeats(direct) == []
