"""Tells the rows that add up others from the sales that only resemble them."""

from decimal import Decimal
from typing import NamedTuple

from sales_lake.errors import Refusal
from sales_lake.reader.cells import Cells
from sales_lake.reader.values import Numbers, Value
from sales_lake.sql import Session, values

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
    is_suspect = f"{cells.looks_like_total} is true"
    found = session.rows(f"""
        select
            file_row_number, concat_ws(', ', {", ".join(cells.all)}), {cells.looks_like_sale} is true,
            [{", ".join(amounts)}]
        from {rows} where {is_suspect} order by 1
    """)
    running = Running(0, [Decimal()] * len(amounts))
    if not found:
        return [], running
    suspect_rows = values({"suspect": "BIGINT"}, [row[:1] for row in found])
    # By the suspect that comes next, and None after the last.
    stretches = {
        suspect: Running(count, sums)
        for suspect, count, *sums in session.rows(f"""
            select suspect, count(*), {", ".join(f"coalesce(sum({amount}), 0)" for amount in amounts)}
            from (from {rows} where not ({is_suspect})) asof left join ({suspect_rows}) on file_row_number < suspect
            group by 1
        """)
    }
    suspects = []
    for row in found:
        running = running.plus(stretches[row[0]]) if row[0] in stretches else running
        suspects.append(Suspect._make((*row, running)))
    return suspects, running.plus(stretches[None]) if None in stretches else running


def is_sum(suspect: Suspect, first: Running, last: Running) -> bool:
    """What may be a sale must close at least two rows, exactly."""
    count = last.rows - first.rows
    if suspect.looks_like_sale and count < 2:
        return False
    leeway = 0 if suspect.looks_like_sale else LEEWAY_FOR_A_ROW * count
    sums = (after - before for before, after in zip(first.sums, last.sums, strict=True))
    return any(own is not None and abs(own - sum) <= leeway for own, sum in zip(suspect.amounts, sums, strict=True))
