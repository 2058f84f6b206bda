"""Tells the rows that add up others from the sales that only resemble them."""

from decimal import Decimal
from typing import NamedTuple

from sales_lake.errors import Refusal
from sales_lake.reader.cells import Cells
from sales_lake.reader.values import Numbers, Value
from sales_lake.sql import Session

# A total may have been added up before its rows were rounded to cents.
LEEWAY_FOR_A_ROW = Decimal("0.005")


class Running(NamedTuple):
    """The rows up to some point, and the sum of each column of the amount."""

    rows: int
    sums: list[Decimal]

    def plus(self, other: Running) -> Running:
        return Running(self.rows + other.rows, [one + two for one, two in zip(self.sums, other.sums, strict=True)])


class Suspect(NamedTuple):
    row: int
    shown: str
    looks_like_sale: bool
    amounts: list[Decimal | None]
    above: Running


def totals_in(session: Session, rows: str, cells: Cells, numbers: Numbers, path: str) -> list[int]:
    """The numbers of those rows. Refuses one that looks like a total, and is neither that nor a whole sale."""
    if not cells.amounts:
        return []
    suspects, whole = suspects_in(session, rows, cells, numbers)
    start = Running(0, [Decimal()] * len(cells.amounts))
    ends = [start]
    totals = []
    # The suspects that turned out to be sales.
    cleared = start
    for suspect in suspects:
        above = suspect.above.plus(cleared)
        # It closes the rows since any earlier total, or stands above them all.
        closes_rows = any(is_sum(suspect, end, above) for end in reversed(ends))
        is_label = not suspect.looks_like_sale and not any(suspect.amounts)
        if closes_rows or is_label or (not suspect.looks_like_sale and is_sum(suspect, start, whole)):
            totals.append(suspect.row)
            ends.append(above)
        elif suspect.looks_like_sale:
            cleared = cleared.plus(Running(1, [amount or Decimal() for amount in suspect.amounts]))
        else:
            closed = above.sums[0] - ends[-1].sums[0]
            raise Refusal(
                f'The row "{suspect.shown}" of {path} looks like a total, but the rows that it closes add up to '
                f"{closed.normalize():f}. If rows are missing, export the file again. Otherwise delete that row, or if "
                "it is a sale, give it an id and a date."
            )
    return totals


def suspects_in(session: Session, rows: str, cells: Cells, numbers: Numbers) -> tuple[list[Suspect], Running]:
    """Also the sums of the whole file. No suspect counts in any of the sums."""
    amounts = [numbers.exact(Value(cell, "VARCHAR")).sql for cell in cells.amounts]
    positions = range(1, len(amounts) + 1)

    def sums(window: str) -> str:
        items = (f"coalesce(sum(amounts[{each}]) filter (not is_suspect) over {window}, 0)" for each in positions)
        return f"count(*) filter (not is_suspect) over {window}, [{', '.join(items)}]"

    found = session.rows(f"""
        select file_row_number, shown, looks_like_sale, amounts, {sums("above")}, {sums("()")}
        from (
            select
                file_row_number, [{", ".join(amounts)}] as amounts, {cells.looks_like_total} is true as is_suspect,
                case when is_suspect then concat_ws(', ', {", ".join(cells.all)}) end as shown,
                case when is_suspect then {cells.looks_like_sale} is true end as looks_like_sale
            from {rows}
        )
        window above as (order by file_row_number rows unbounded preceding)
        qualify is_suspect order by file_row_number
    """)
    suspects = [Suspect._make((*row[:4], Running(*row[4:6]))) for row in found]
    return suspects, Running(*found[0][6:]) if found else Running(0, [])


def is_sum(suspect: Suspect, first: Running, last: Running) -> bool:
    """What may be a sale must close at least two rows, exactly."""
    count = last.rows - first.rows
    if suspect.looks_like_sale and count < 2:
        return False
    leeway = 0 if suspect.looks_like_sale else LEEWAY_FOR_A_ROW * count
    sums = (after - before for before, after in zip(first.sums, last.sums, strict=True))
    return any(own is not None and abs(own - sum) <= leeway for own, sum in zip(suspect.amounts, sums, strict=True))
