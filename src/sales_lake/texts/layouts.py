"""Finds a table's delimiter, and its header below any titles."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from statistics import multimode
from typing import NamedTuple

from sales_lake.settings import Csv
from sales_lake.texts.records import Record, Splitter

HEAD_BYTES = 2**16
HEADER_WITHIN = 50
RECORDS_LOOKED_AT = 100
DELIMITERS = ",;\t|"
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t|]*[\r\n]', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    delimiter: str = ","
    skip: int = 0  # The records up to and including the header.
    trailing: int = 0  # The empty fields that end every row, past the columns.
    has_null_words: bool = False
    # Its rows are read from the table `tidied`, and not from the file.
    is_tidied: bool = False
    # Only its head has been looked at. Reading it fails at any row that would need a closer look.
    is_presumed: bool = False


class Head(NamedTuple):
    """The start of a table, as one delimiter splits it."""

    wanted_found: int
    rows_that_fit: int
    layout: Layout
    records: list[Record]

    @property
    def rank(self) -> tuple[int, int, int]:
        return self.wanted_found, self.rows_that_fit, len(self.layout.columns)

    @property
    def is_a_table(self) -> bool:
        """Prose has commas too, but not as many on each line."""
        rows = sum(any(record.cells) for record in self.records[self.layout.skip - 1 :])
        is_regular = len(self.layout.columns) >= 3 and self.rows_that_fit >= max(2, 0.8 * rows)
        return self.wanted_found >= 2 or is_regular

    @property
    def suits_strict_reader(self) -> bool:
        """DuckDB would skip the wrong lines, and not say so, after a stray quote or a line end of another kind."""
        start = self.records[: self.layout.skip + 1]
        has_one_line_end = {record.end for record in start} - {""} in ({"\n"}, {"\r\n"}, {"\r"})
        cells = (cell for record in start[: self.layout.skip] for cell in record.cells)
        is_whole = self.layout.skip < len(self.records) and start[self.layout.skip - 1].line == self.layout.skip
        return is_whole and has_one_line_end and not any(re.search('["\r\n\0\ufffd]', cell) for cell in cells)


def head_of_text(text: str, wanted: Collection[str], csv: Csv) -> Head:
    """`wanted` are lower-case names of columns, which show the header."""
    declared = SEP_LINE.match(text)
    start = text[:HEAD_BYTES]
    delimiters = csv.delimiter or (declared[1] if declared else [each for each in DELIMITERS if each in start] or ",")
    heads = (
        head_of_records(Splitter(each, csv.quote_mark, csv.escape_mark).records(text), wanted, each, bool(declared))
        for each in delimiters
    )
    return max(heads, key=lambda head: head.rank)


def head_of_records(
    records: Iterable[Record], wanted: Collection[str], delimiter: str = "", has_sep_line: bool = False
) -> Head:
    first = list(islice(records, RECORDS_LOOKED_AT))
    rows = {number: each.cells for number, each in enumerate(first, 1) if any(each.cells) and number > has_sep_line}
    if not rows:
        return Head(0, 0, Layout((), delimiter), first)
    full = max(multimode(map(extent, rows.values())))

    def found(number: int) -> int:
        return len({name.lower() for name in rows[number]}.intersection(wanted))

    skip = max(list(rows)[:HEADER_WITHIN], key=lambda number: (found(number), extent(rows[number]) >= full))
    header = rows[skip]
    width = extent(header)
    fitting = [
        row for number, row in rows.items() if number > skip and extent(row) <= len(header) and len(row) >= width
    ]
    trailing = min(multimode(len(row) - width for row in fitting), default=0)
    layout = Layout(tuple(header[:width]), delimiter, skip, trailing)
    return Head(found(skip), 1 + len(fitting) if width > 1 else 0, layout, first)


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    count = len(cells)
    while count and not cells[count - 1]:
        count -= 1
    return count
