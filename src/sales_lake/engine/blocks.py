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
# Ids lie close if their range is within this. Their bitmaps then take at most a byte for each row.
MOST_IDS_FOR_A_ROW = 8.0


def block_of(id: str) -> str:
    return f"({id} >> {SHIFT})"


def position_of(id: str) -> str:
    return f"cast({id} & {IDS_IN_A_BLOCK - 1} as integer)"


def bitmap_of(id: str) -> str:
    """An aggregate, over ids of one block."""
    return f"bitstring_agg({position_of(id)}, 0, {IDS_IN_A_BLOCK - 1})"


def lie_close(id: str) -> str:
    """An aggregate."""
    return f"max({id})::hugeint - min({id}) < count(*) * {MOST_IDS_FOR_A_ROW}"


def suits_blocks(lake: Lake, batch: Batch) -> bool:
    """Judged by the last of its larger files. Either answer gives the same results."""
    field = lake.mapping.fields.blocks_of
    sizes = [file.row_count or 0 for file in batch.files]
    if not field or sum(sizes) < LEAST_ROWS_IN_A_BATCH:
        return False
    sample = [file for file in batch.files if 2 * (file.row_count or 0) >= max(sizes)][-1]
    reader = lake.reader(Batch((sample,)))
    if [part.type in INTEGERS for part in reader.parts[field]] != [True]:
        return False
    rows = lake.sales_rows(reader, is_numbered=False)
    return keys_lie_close(lake, rows) if field == "key_id" else orders_fill_bitmaps(lake, batch, rows)


def keys_lie_close(lake: Lake, rows: str) -> bool:
    """Corrections that reach far back would have most files looked into every night. Such a feed keeps its rows."""
    return bool(lake.session.value(f"select {lie_close('key_number')} from ({rows})"))


def orders_fill_bitmaps(lake: Lake, batch: Batch, rows: str) -> bool:
    place = ", ".join(["day", "category", "country", *lake.mapping.fields.dimensions, block_of("order_number")])
    sql = f"select count(*) / count(distinct hash({place})) from (from ({rows}) limit {SAMPLED_ROWS})"
    rows_for_a_bitmap = lake.session.value(sql)
    # DuckDB cannot spill a bitmap. It holds those of a file while it reads it, and of a month while it counts orders.
    rows_at_once = max(rows_in_a_month(batch), *(file.row_count or 0 for file in batch.files))
    needed_bytes = BITMAP_BYTES * rows_at_once / rows_for_a_bitmap
    return bool(rows_for_a_bitmap >= LEAST_ROWS_FOR_A_BITMAP and needed_bytes < lake.session.memory_limit() / 4)


def rows_in_a_month(batch: Batch) -> float:
    rows = sum(file.row_count or 0 for file in batch.files)
    first, last = batch.days
    return rows * 31 / ((last - first).days + 1) if first and last else rows


def repeating_blocks(id: str, rows: str) -> str:
    """A query for the blocks in which an id repeats. It is far faster than counting each id, if they lie close."""
    return f"select {block_of(id)} from {rows} group by 1 having count(*) > bit_count({bitmap_of(id)})"
