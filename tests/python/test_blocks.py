"""Ids that are kept as bitmaps give the counts that rows give, however the two are mixed."""

from datetime import date, timedelta
from random import Random

import oracle
import pytest
from oracle import order, orders

from sales_lake.engine.blocks import suits_blocks
from sales_lake.reader.batches import Batch

# Both ends of a block, its neighbours, and the ends of the whole range.
IDS = [-(2**63), -4097, -4096, -1, 0, 1, 2, 4095, 4096, 4097, 9001, 2**40, 2**63 - 1]
DAYS = [date(2023, 12, 29) + timedelta(offset) for offset in (0, 1, 3, 4, 33, 34, 35, 70)]
IN_BLOCKS = "select count(*) from main_state.readings where model like '%int_file_summaries' and file_id < 0"


@pytest.fixture
def job(job, monkeypatch):
    monkeypatch.setattr("sales_lake.engine.blocks.LEAST_ROWS_IN_A_BATCH", 0)
    monkeypatch.setattr("sales_lake.engine.blocks.LEAST_ROWS_FOR_A_BITMAP", 0)
    monkeypatch.setattr("sales_lake.engine.blocks.MOST_IDS_FOR_A_ROW", 1e30)
    job.settings |= {"as_of": "2024-03-31", "window_days": 60, "allow_removals": True, "allow_repeats": True}
    return job


class Lake:
    def __init__(self, job):
        self.job = job
        self.random = Random(1)
        self.files = {}

    def add(self, path, days=DAYS, ids=IDS, as_text=False):
        """A file whose ids are typed as text keeps them as rows."""
        draw = self.random.choice
        self.files[path] = [
            order(
                draw(["1", "20", "-3"]),
                str(draw(days)),
                order_id=draw([*ids, None]),
                category=draw(["books", "Books", "food"]),
                country=draw(["US", "DE"]),
                customer_id=draw([1, 2, None]),
                key=draw(ids),
                version=draw([1, 2, 3]),
                deleted=self.random.random() < 0.1,
            )
            for _ in range(30)
        ]

        def spell(id):
            return str(id) if as_text and id is not None else id

        rows = [row | {"key": spell(row["key"])} for row in self.files[path]]
        self.job.write(path, [row | {"order_id": spell(row["order_id"])} for row in rows])

    def remove(self, path):
        (self.job.lake / path).unlink()
        del self.files[path]

    def kept(self):
        return oracle.kept_rows(self.files, self.job.settings)

    def check(self, kept=None):
        self.job.build()
        oracle.assert_job(self.job, kept or self.kept())


def test_orders_across_days_months_and_both_forms(job):
    job.settings |= {"row_is": "line", "columns": {"customer_id": "customer_id"}}
    lake = Lake(job)
    lake.add("rows.parquet", ids=[*IDS, "A7", 20_000], as_text=True)
    lake.check()
    lake.add("late.parquet", DAYS[4:])
    lake.check()
    assert job.value(IN_BLOCKS) == 1

    # An earlier file changes what is new in the later months, and is then frozen and gone.
    lake.add("early.parquet", DAYS[:4])
    lake.check()
    job.settings["freeze_before"] = "2024-02-01"
    frozen = [row for row in lake.kept() if row["day"] < date(2024, 2, 1)]
    lake.remove("early.parquet")
    lake.remove("late.parquet")
    lake.add("last.parquet", DAYS[4:], as_text=True)
    lake.check(frozen + [row for row in lake.kept() if row["day"] >= date(2024, 2, 1)])


def test_a_feed_keeps_only_the_rows_of_keys_that_repeat(job):
    job.settings |= {"row_is": "order", "unique_key": "order_id", "version": "version"}
    job.write("a.parquet", orders(*["1"] * 3000, version=1))
    job.write("b.parquet", orders("10", "10", first_id=3000, version=2))
    job.build()
    assert job.gross == 2999 + 20
    assert job.tuples("select key_number from main_state.int_file_rows") == [(3000,), (3000,)]

    job.write("c.parquet", orders("100", first_id=7, version=2))
    (job.lake / "b.parquet").unlink()
    job.build()
    assert (job.gross, job.files_read) == (2999 + 100, 1)


def test_a_feed_in_both_forms(job):
    job.settings |= {"row_is": "order", "unique_key": "key", "version": "version", "is_deleted": "deleted"}
    lake = Lake(job)
    lake.add("b.parquet", ids=[*IDS, *range(50_000, 900_000, 9000)])
    lake.check()
    lake.add("c.parquet", ids=[*IDS, "A7", *range(50_000, 900_000, 18_000)], as_text=True)
    lake.check()
    lake.add("a.parquet", ids=[*IDS, *range(50_000, 900_000, 27_000)])
    lake.remove("c.parquet")
    lake.check()
    assert job.value(IN_BLOCKS) == 2


def test_a_lost_table_is_filled_again_under_the_same_reading(job):
    job.settings["row_is"] = "line"
    job.write("a.parquet", orders("1", "2") + orders("4"))
    job.build()
    job.execute("drop table main_state.int_file_orders")
    job.write("b.parquet", orders("8", "16", first_id=2))
    job.build()
    assert job.tuples("select total_orders, total_lines from daily_sales") == [(3, 5)]


@pytest.mark.parametrize(
    ("ids", "categories", "settings", "expected"),
    [
        ("range // 3", 20, {"row_is": "line"}, True),
        ("range // 3", 20_000, {"row_is": "line"}, False),
        ("range // 3 * 1000", 20, {"row_is": "line"}, False),
        ("(range // 3)::varchar", 20, {"row_is": "line"}, False),
        ("range", 20, {"row_is": "order"}, False),
        ("range - if(range % 100 = 0, 50000, 0)", 20, {"unique_key": "order_id", "version": "1"}, True),
        ("range - if(range = 49999, 9000000, 0)", 20, {"unique_key": "order_id", "version": "1"}, False),
    ],
)
def test_blocks_are_chosen_only_where_they_pay(direct, ids, categories, settings, expected):
    direct.root.mkdir()
    direct.session.run(f"""
        copy (
            select
                {ids} as order_id, date '2024-01-05' as order_date, range % {categories} as category,
                'US' as country, 1 as amount, 0 as discount_rate
            from range(50000)
        ) to '{direct.root}/a.parquet'
    """)
    lake = direct.lake(**settings)
    assert suits_blocks(lake, Batch(tuple(lake.all_planned()))) is expected


def test_bitmaps_of_another_source_or_an_earlier_logic_bring_no_loser_back(job):
    """The correction moves the only line of order 1 to order 2."""
    job.write("a.parquet", [order(key=1, version=1), order(order_id=2, key=2, version=1)])
    job.write("b.parquet", [order(order_id=2, key=1, version=2)])
    job.write(job.folder / "tills/a.parquet", orders("1"))
    sources = {"web": {"source": "lake"}, "shops": {"source": "tills"}}
    job.settings |= {"source": None, "row_is": "line", "sources": sources}
    job.build()
    assert job.value("select total_orders from daily_sales") == 3
    sources["web"] |= {"unique_key": "key", "version": "version"}
    job.build()
    assert job.value("select total_orders from daily_sales") == 2
