"""Exports in which only an order's first line has the order's own columns, as Shopify's."""

import json

from sales_lake.errors import Refusal
from sales_lake.reader.cells import Cells
from sales_lake.sql import Session


def filled_down(rows: str, cells: Cells) -> str:
    """A blank takes the value above it in its order. A blank id takes the one above it in the file."""
    ids = cells.order_ids
    rows = with_values_above(rows, [cell for cell in cells.to_fill if cell in ids], "")
    # A row with no id is an order of its own.
    lone_row = f"case when coalesce({', '.join(ids)}) is null then file_row_number end"
    partition = f"partition by {', '.join(ids)}, {lone_row}" if ids else ""
    return with_values_above(rows, [cell for cell in cells.to_fill if cell not in ids], partition)


def with_values_above(rows: str, cells: list[str], partition: str) -> str:
    if not cells:
        return rows
    items = ", ".join(f"last_value({cell} ignore nulls) over above as {cell}" for cell in cells)
    return f"""(
        select * replace ({items}) from {rows}
        window above as ({partition} order by file_row_number rows unbounded preceding)
    )"""


def refuse_unfilled(session: Session, rows: str, cells: Cells, path: str) -> None:
    """Refuses a column that is filled on the first line of some order of several, and on no later line of any."""
    needed = cells.on_every_line
    if not needed:
        return
    ids = ", ".join(cells.order_ids)
    on_first = (f"arg_min({cell} is not null, file_row_number) as first_{cell}" for cell in needed)
    on_later = (f"count({cell}) > first_{cell}::integer as later_{cell}" for cell in needed)
    verdicts = (f"bool_or(first_{cell}) and not bool_or(later_{cell})" for cell in needed)
    (found,) = session.rows(f"""
        select {", ".join(verdicts)} from (
            select {", ".join([*on_first, *on_later])} from {rows} where coalesce({ids}) is not null
            group by {ids} having count(*) > 1
        )
    """)
    if unfilled := [cells.titles[cell] for cell, is_unfilled in zip(needed, found, strict=True) if is_unfilled]:
        setting = json.dumps([cells.titles[cell] for cell in cells.to_fill] + unfilled, ensure_ascii=False)
        raise Refusal(
            f"In {path}, only the first line of an order has {' and '.join(unfilled)}. To give the other lines the "
            f"same, set the `fill_down` of sales_csv to {setting}. If the blanks are real, set it to []."
        )
