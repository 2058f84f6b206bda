"""Conditions on one row of a text table, as SQL."""

from collections.abc import Callable, Iterable

from sales_lake.reader.meanings import Meanings
from sales_lake.reader.notation import is_odd_number
from sales_lake.settings import Csv
from sales_lake.sql import text
from sales_lake.texts.layouts import Layout
from sales_lake.texts.relations import cell_names
from sales_lake.texts.tidying import TOTAL_WORD

TOTAL = rf"(?i)^\W*{TOTAL_WORD}[ :]|(^\W*| ){TOTAL_WORD}\W*$"
WORDS = r"\pL.* |\s.*\pL|^\D*\pL\D*$"
ROUNDED_ID = r"-?\d([.,]\d+)?E\+\d\d"


def any_of(conditions: Iterable[str]) -> str:
    return f"({' or '.join(conditions) or 'false'})"


def all_of(conditions: Iterable[str]) -> str:
    return f"({' and '.join(conditions) or 'true'})"


def first_of(cases: Iterable[tuple[str, str]]) -> str:
    """The value of the first case whose condition holds."""
    return f"case when false then null::varchar {' '.join(f'when {test} then {value}' for test, value in cases)} end"


class Cells:
    def __init__(self, layout: Layout, meanings: Meanings, csv: Csv) -> None:
        self.layout = layout
        self.meanings = meanings
        self.csv = csv
        self.titles = dict(zip(cell_names(layout), layout.columns, strict=True))
        self.all = list(self.titles)
        self.numbers = [cell for cell, title in self.titles.items() if meanings.is_number(title.lower())]
        self.amounts = [cell for cell in self.of(meanings.amounts) if cell in self.numbers]
        self.dates = self.of(meanings.dates)
        self.order_ids = self.of(meanings.order_ids)
        self.to_fill = self.of(csv.fill_down or ())
        # An empty fill_down says that the blanks are real.
        is_checked = bool(self.order_ids) and csv.fill_down != ()
        needed = self.of(meanings.on_every_line) if is_checked else []
        self.on_every_line = [cell for cell in needed if cell not in (*self.order_ids, *self.to_fill)]

    def of(self, columns: Iterable[str]) -> list[str]:
        return [cell for cell, title in self.titles.items() if title.lower() in columns]

    def oddities(self) -> dict[str, str]:
        """Each gives a row's file a closer look. A file with none is read as it is."""
        nulls = ", ".join(map(text, self.meanings.nulls(self.csv)))
        return {
            "has_odd_numbers": any_of(map(is_odd_number, self.numbers)),
            "has_null_words": any_of(f"{cell} in ({nulls})" for cell in self.all if nulls),
            "has_other_rows": any_of([self.is_filler, self.is_note, self.looks_like_total]),
            "has_blanks": any_of(f"{cell} is null" for cell in self.on_every_line),
            "has_damage": f"({self.rounded_id} is not null or {self.swallowed_rows} is not null)",
            "has_end_mark": f"suffix({self.all[-1]}, chr(26))",
        }

    @property
    def may_be_odd(self) -> str:
        """It holds wherever one of the oddities does, and is quicker. It is for cells that are not yet trimmed."""
        texts = [cell for cell in self.all if cell not in self.numbers]
        nulls = ", ".join(map(text, self.meanings.nulls(self.csv)))
        first = self.all[0]
        # A filler or a note has no amount that a cast could read.
        may_be_filler = f"{may_be_blank(first)} or contains({first}, {text(self.titles[first])})"
        return any_of(
            [
                *(f"{is_odd_number(cell)} and {cell} != ''" for cell in self.numbers if cell not in self.amounts),
                *([is_odd_number(cell) for cell in self.amounts] or [may_be_filler]),
                *(f"suffix({cell}, ' ')" for cell in self.numbers),
                *(f"{cell} in ({nulls})" for cell in texts if nulls),
                self.lacks_id(lambda cell: f"({may_be_blank(cell)} or {says_total(cell)})"),
                *map(may_be_blank, self.on_every_line),
                *(f"contains({cell}, 'E+')" for cell in self.of(self.meanings.ids)),
                *map(self.holds_rows, texts),
                f"suffix({self.all[-1]}, chr(26))",
            ]
        )

    @property
    def is_filler(self) -> str:
        """An empty row, or the header once more."""
        around = text(' "\ufeff')
        named = {cell: text(title) for cell, title in self.titles.items() if title}
        is_header = all_of(f"trim({cell}, {around}) = {title}" for cell, title in named.items())
        cell, title = next(iter(named.items()))
        is_empty = f"coalesce({', '.join(self.all)}) is null"
        return f"case when {cell} is null then {is_empty} when contains({cell}, {title}) then {is_header} end"

    @property
    def is_note(self) -> str:
        """It has no amount, and only a few words: in one cell, or in the place of its date and one more."""
        if not self.amounts or len(self.all) < 3:
            return "false"
        filled = " + ".join(f"({cell} is not null)::integer" for cell in self.all)
        is_lone = f"regexp_matches(coalesce({', '.join(self.all)}), {text(WORDS)})"
        is_no_date = any_of(rf"regexp_matches({cell}, '^\D*\pL\D*$')" for cell in self.dates)
        lacks_amount = all_of(f"{cell} is null" for cell in self.amounts)
        return f"case when {lacks_amount} then case {filled} when 1 then {is_lone} when 2 then {is_no_date} end end"

    @property
    def looks_like_total(self) -> str:
        """It lacks an id, or a date where sales have no id. And it says "total", or has nothing but numbers."""
        if not self.amounts:
            return "false"
        others = [cell for cell in self.all if cell not in self.numbers]
        lacks_id = self.lacks_id(lambda cell: f"{says_total(cell)} is not false")
        is_bare = f"coalesce({', '.join(others)}) is null" if len(others) > 1 else "false"
        return f"case when {lacks_id} then {any_of([is_bare, *map(says_total, others)])} end"

    def lacks_id(self, is_no_id: Callable[[str], str]) -> str:
        """Most ids are cleared without `is_no_id`, by starting with a digit."""
        return all_of(
            f"if({cell} >= '0' and {cell} < ':' and not contains({cell}, ' '), false, {is_no_id(cell)})"
            for cell in self.order_ids or self.dates
        )

    @property
    def looks_like_sale(self) -> str:
        """It has a date and all else that is used, but perhaps for its id."""
        needed = [cell for cell in self.of(self.meanings.used) if cell not in (*self.order_ids, *self.numbers)]
        is_only_total = text(rf"(?i)\W*{TOTAL_WORD}\W*")
        has_date = any_of(rf"regexp_matches({cell}, '\d') and not {says_total(cell)}" for cell in self.dates)
        return all_of([has_date, *(f"not regexp_full_match({cell}, {is_only_total})" for cell in needed)])

    @property
    def rounded_id(self) -> str:
        return first_of(
            (f"contains({cell}, 'E+') and regexp_full_match({cell}, {text(ROUNDED_ID)})", cell)
            for cell in self.of(self.meanings.ids)
        )

    @property
    def swallowed_rows(self) -> str:
        return first_of((self.holds_rows(cell), cell) for cell in self.all)

    def holds_rows(self, cell: str) -> str:
        """A cell between two stray quotes has just as many delimiters as its lines would as rows."""
        if self.csv.quote is not None or not self.layout.delimiter:
            return "false"
        delimiter = text(self.layout.delimiter)
        delimiters = f"len(string_split({cell}, {delimiter})) - 1"
        line_ends = rf"len(regexp_extract_all({cell}, '[\r\n]+'))"
        for_a_line = len(self.all) + self.layout.trailing - 1
        return f"case when contains({cell}, {delimiter}) then {delimiters} = {line_ends} * {for_a_line} end"


def may_be_blank(cell: str) -> str:
    """A space of any script is below "!" or above "~"."""
    return f"case when {cell} >= '!' and {cell} < '~' then false else trim({cell}) = '' end"


def says_total(cell: str) -> str:
    return f"regexp_matches({cell}, {text(TOTAL)})"
