"""Fills the room on the page with sheets, the most wanted first.

Where a cut's whole sheets do not all fit, older spans get a short sheet, or a lean one: every name, with only its net
revenue.
"""

from dataclasses import replace
from itertools import chain
from typing import Any

import duckdb

from sales_lake.report.cuts import NET_REVENUE, Cut
from sales_lake.report.names import Names
from sales_lake.report.periods import Period, by_interest
from sales_lake.report.sheets import BOTTOM, TOP, Sheet, read_sheets

# Of the room of a cut whose whole sheets do not all fit. Lean sheets get the rest.
WHOLE_SHARE = 0.45
SHORT_SHARE = 0.25
FIRST_BATCH = 4
# About as many rows as one query adds up, which bounds its memory.
BATCH_ROWS = 300_000


def fitting(sheets: list[Sheet], room: float) -> list[Sheet]:
    kept = []
    for sheet in sheets:
        if sheet.size <= room:
            kept.append(sheet)
            room -= sheet.size
    return kept


def size_of(sheets: list[Sheet]) -> float:
    return sum(sheet.size for sheet in sheets)


def fill(connection: duckdb.DuckDBPyConnection, cut: Cut, spans: list[str], room: float, is_whole: bool) -> list[Sheet]:
    """Reads as many spans at a time as should fit, and stops after a batch of which most did not fit."""
    kept: list[Sheet] = []
    count = FIRST_BATCH
    while spans:
        batch = read_sheets(connection, cut, spans[:count], is_whole)
        spans = spans[count:]
        more = fitting(batch, room - size_of(kept))
        kept += more
        if len(more) < len(batch) / 2:
            break
        count_by_room = len(kept) * (room - size_of(kept)) / size_of(kept)
        count_by_rows = len(batch) * BATCH_ROWS / (1 + sum(sheet.row_count for sheet in batch))
        count = max(FIRST_BATCH, int(min(count_by_room, count_by_rows)))
    return kept


def choose_sheets(
    connection: duckdb.DuckDBPyConnection, cut: Cut, spans: list[str], room: float
) -> dict[str, list[Sheet]]:
    """Whole sheets for the first spans, and short and lean ones for as many of the rest as fit."""
    whole = fill(connection, cut, spans, room, is_whole=True)
    if len(whole) == len(spans) or not cut.has_top:
        return {"whole": whole, "short": [], "lean": []}
    whole = fitting(whole, room * WHOLE_SHARE)
    done = {sheet.span for sheet in whole}
    rest = [span for span in spans if span not in done]
    short = fill(connection, cut, rest, room * SHORT_SHARE, is_whole=False)
    lean = fill(connection, replace(cut, figures=NET_REVENUE), rest, room - size_of(whole + short), is_whole=True)
    return {"whole": whole, "short": short, "lean": lean}


def pack_sheets(
    connection: duckdb.DuckDBPyConnection, cuts: list[Cut], periods: list[Period], names: Names, room: float
) -> dict[str, Any]:
    """The cuts' sheets and the names that they use, in about `room` compressed bytes."""
    packed = []
    for index, cut in enumerate(cuts):
        wanted = [period.span for period in periods if period.grain == cut.grain] if cut.grain else by_interest(periods)
        share = cut.share or 1 / (len(cuts) - index)
        chosen = choose_sheets(connection, cut, [str(span) for span in wanted], room * share)
        sheets = list(chain(*chosen.values()))
        room -= size_of(sheets)
        for position, column in enumerate(cut.by):
            room -= names.use(column, chain(*(sheet.numbers[position] for sheet in sheets if sheet.numbers)))
        texts = {kind: {sheet.span: sheet.text for sheet in some} for kind, some in chosen.items()}
        packed.append({"by": cut.by, "figures": list(cut.figures), **texts})
    return {"cuts": packed, "names": names.packed(), "top": TOP, "bottom": BOTTOM}
