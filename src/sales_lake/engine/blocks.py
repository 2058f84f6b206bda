"""Ids as bitmaps. A block is 4,096 whole numbers in a row, and its bitmap has a bit for each.

The size is part of the stored format.
"""

from sales_lake.engine.lake import Lake
from sales_lake.reader.batches import Batch
from sales_lake.reader.values import INTEGERS

SHIFT = 12
IDS_IN_A_BLOCK = 2**SHIFT
BITMAP_BYTES = IDS_IN_A_BLOCK // 8
SAMPLED_ROWS = 50_000
# With fewer, the rows themselves are quicker to store.
LEAST_ROWS_FOR_A_BITMAP = 24.0
LEAST_ROWS_IN_A_BATCH = 10_000


def block_of(id: str) -> str:
    return f"({id} >> {SHIFT})"


def position_of(id: str) -> str:
    return f"cast({id} & {IDS_IN_A_BLOCK - 1} as integer)"


def bitmap_of(id: str) -> str:
    """An aggregate, over ids of one block."""
    return f"bitstring_agg({position_of(id)}, 0, {IDS_IN_A_BLOCK - 1})"


def suits_blocks(lake: Lake, batch: Batch) -> bool:
    """Judged by the first rows of its largest file. Either answer gives the same results."""
    field = lake.mapping.fields.blocks_of
    if not field or sum(file.row_count or 0 for file in batch.files) < LEAST_ROWS_IN_A_BATCH:
        return False
    largest = max(batch.files, key=lambda file: file.row_count or 0)
    reader = lake.reader(Batch((largest,)))
    if [part.type in INTEGERS for part in reader.parts[field]] != [True]:
        return False
    cell = ["day", "category", "country", *lake.mapping.fields.dimensions] if field == "order_id" else []
    ((rows, bitmaps),) = lake.session.rows(f"""
        select count(*), count(distinct hash({", ".join([*cell, block_of(field)])}))
        from (from ({lake.sales_rows(reader, is_numbered=False)}) limit {SAMPLED_ROWS})
    """)
    # DuckDB cannot spill a bitmap. It holds those of a file while it reads it, and of a month while it counts orders.
    rows_at_once = max(largest.row_count or 0, rows_in_a_month(batch) if field == "order_id" else 0)
    needed_bytes = BITMAP_BYTES * bitmaps * rows_at_once / rows
    return bool(rows >= bitmaps * LEAST_ROWS_FOR_A_BITMAP and needed_bytes < lake.session.memory_limit() / 4)


def rows_in_a_month(batch: Batch) -> float:
    rows = sum(file.row_count or 0 for file in batch.files)
    first, last = batch.days
    return rows * 31 / ((last - first).days + 1) if first and last else rows


def repeating_blocks(id: str, rows: str) -> str:
    """A query for the blocks in which an id repeats. It is far faster than counting each id, if they lie close."""
    return f"select {block_of(id)} from {rows} group by 1 having count(*) > bit_count({bitmap_of(id)})"
