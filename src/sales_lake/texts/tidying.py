"""The one way to read a CSV file that DuckDB's strict reader cannot."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from sales_lake.errors import Refusal
from sales_lake.settings import Csv
from sales_lake.texts.layouts import Layout, extent, head_of_text
from sales_lake.texts.records import Record, Splitter

DIGIT = re.compile(r"\d")
NUMBER_START = re.compile(r"\W*\d")
TOTAL_WORD = r"((grand|sub)[ -]?)?(totals?|totale|totaal|totalt|sum|summe|gesamt(summe|ergebnis)?|ergebnis)"
ROW_COUNT = re.compile(r"\d+ (record|row|line)(s|\(s\)) \D*$")
MOST_SHOWN = 80


@dataclass(frozen=True)
class Table:
    layout: Layout
    # Each has one cell for each column. None stands for a line of notes.
    rows: Iterable[list[str] | None]


def tidy(
    text: str, path: str, wanted: Collection[str], csv: Csv, nulls: Collection[str], may_end_early: bool = False
) -> Table:
    """With `may_end_early`, a row may leave out its last cells, as one that was typed by hand does."""
    text = text.rstrip("\x1a")
    if csv.escape is None and f"\\{csv.quote_mark}" in text:
        csv = with_fitting_escape(text, path, wanted, csv)
    head = head_of_text(text, wanted, csv)
    layout = head.layout
    if not layout.columns:
        return Table(layout, [])
    records = Splitter(layout.delimiter, csv.quote_mark, csv.escape_mark, nulls).records(text)
    header = head.records[layout.skip - 1]
    body: Iterable[Record] = islice(records, layout.skip, None)
    if may_end_early:
        length = len(layout.columns) + layout.trailing
        body = (each._replace(cells=each.cells + [""] * (length - len(each.cells))) for each in body)
    return Table(layout, fitted(body, layout, len(header.cells), path))


def with_fitting_escape(text: str, path: str, wanted: Collection[str], csv: Csv) -> Csv:
    """Most programs double a quote within quotes. Spark puts a backslash before it."""
    doubling = csv.model_copy(update={"escape": csv.quote_mark})
    try:
        for _ in tidy(text, path, wanted, doubling, ()).rows:
            pass
    except Refusal:
        return csv.model_copy(update={"escape": "\\"})
    return doubling


def fitted(records: Iterable[Record], layout: Layout, header_length: int, path: str) -> Iterator[list[str] | None]:
    """A spreadsheet may have remarks in columns with no name, within `header_length`. They are dropped."""
    width = len(layout.columns)
    length = width + layout.trailing
    previous: list[str] = []
    is_apart = False
    for record in records:
        cells = record.cells
        if not any(cells):
            is_apart = True
        elif record.has_broken_quotes:
            remedy = "Close its quotes. If quotes are plain text in this file, set the `quote` of sales_csv to ''"
            raise misfit(record, layout, path, remedy)
        elif is_apart and ROW_COUNT.match(" ".join(cells)):
            yield None
        elif len(cells) == length and (length == width or has_no_overflow(cells, previous, width, header_length)):
            previous = cells
            is_apart = False
            yield cells[:width]
        elif is_note(record, previous, width, is_apart):
            yield None
        elif [cell.strip('\ufeff"') for cell in cells[: extent(cells)]] != list(layout.columns):
            problem = f"It has {len(cells)} fields, for {width} columns"
            remedy = f"Mend it, and put quotes around any value that holds {layout.delimiter!r}"
            raise misfit(record, layout, path, f"{problem}. {remedy}")


def has_no_overflow(cells: list[str], previous: list[str], width: int, header_length: int) -> bool:
    """A value past the columns is a remark, unless the row's others have been pushed out of their places."""
    filled = extent(cells)
    return filled <= width or (filled <= header_length and not differs(cells[:width], previous))


def is_note(record: Record, previous: list[str], width: int, is_apart: bool) -> bool:
    """A row that was cut short starts as the one before it does. `is_apart` says that a blank line is between them."""
    cells = record.cells
    if is_apart and not any(map(DIGIT.search, cells)):
        return True
    is_heading = bool(record.end) and (extent(cells) == 1 or bool(re.match(TOTAL_WORD, cells[0], re.IGNORECASE)))
    starts_otherwise = differs(cells[:2], previous) if previous else not DIGIT.search(cells[0]) or is_apart
    return len(cells) < width and (is_apart or is_heading) and starts_otherwise


def differs(cells: list[str], others: list[str]) -> bool:
    pairs = zip(cells, others, strict=False)
    return any(kind_of(one) != kind_of(other) for one, other in pairs if one and other)


def kind_of(cell: str) -> str:
    if NUMBER_START.match(cell):
        return "number"
    return "code" if DIGIT.search(cell) and " " not in cell else "words"


def misfit(record: Record, layout: Layout, path: str, remedy: str) -> Refusal:
    shown = layout.delimiter.join(record.cells)[:MOST_SHOWN]
    return Refusal(f"Cannot read line {record.line} of {path}: {shown!r}. {remedy}.")
