"""Splits text into records. Unlike a strict reader, it takes any line ends, and a quote within a cell's own text."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

LINE = re.compile(r"([^\r\n]*)(\r?\r\n|\n|\r|\Z)")
LINE_END = re.compile(r"\r?\r\n|\n|\r")


class Record(NamedTuple):
    line: int
    cells: list[str]  # Without the spaces around them. A word for null is empty.
    end: str = "\n"  # Empty for a last line that has none.
    has_broken_quotes: bool = False


class Splitter:
    def __init__(self, delimiter: str, quote: str, escape: str, nulls: Collection[str] = ()) -> None:
        """With an empty `quote`, quotes are text like any other."""
        self.delimiter = delimiter
        self.quote = quote
        self.nulls = frozenset(nulls)
        between, around, before = map(re.escape, (delimiter, quote or '"', escape or quote or '"'))
        self.escaped = re.compile(f"{before}([{around}{before}])")
        within = f"(?:[^{around}{before}]++|{before}[{around}{before}]|(?!{around}){before})*+"
        self.cell = re.compile(rf" *+{around}({within}){around} *+(?![^{between}\r\n])|([^{between}\r\n]*)")

    def records(self, text: str) -> Iterator[Record]:
        position = 0
        number = 1
        while position < len(text):
            line = LINE.match(text, position)
            assert line
            if self.quote and self.quote in line[1]:
                record, end = self.quoted_record(text, position, number)
                number += len(LINE_END.findall(text, position, end))
            else:
                stripped = map(str.strip, line[1].split(self.delimiter))
                cells = ["" if cell in self.nulls else cell for cell in stripped]
                record = Record(number, cells, line[2])
                end = line.end()
                number += 1
            position = end
            yield record

    def quoted_record(self, text: str, position: int, number: int) -> tuple[Record, int]:
        """The record that starts at `position`, and where it ends."""
        cells = []
        has_broken_quotes = False
        while True:
            found = self.cell.match(text, position)
            assert found
            quoted, bare = found.groups()
            if quoted is not None:
                cells.append((self.escaped.sub(r"\1", quoted) if self.escaped.search(quoted) else quoted).strip())
            else:
                bare = bare.strip()
                cells.append("" if bare in self.nulls else bare)
                has_broken_quotes = has_broken_quotes or self.is_broken(bare)
            position = found.end()
            if not text.startswith(self.delimiter, position):
                break
            position += 1
        rest = LINE.match(text, position)
        assert rest
        return Record(number, cells, rest[2], has_broken_quotes), rest.end()

    def is_broken(self, bare: str) -> bool:
        """`"Best Dad" mug` is whole. A quote that is never closed, or is escaped in another way, is not."""
        return bare.startswith(self.quote) and (bare.count(self.quote) % 2 == 1 or f"\\{self.quote}" in bare)
