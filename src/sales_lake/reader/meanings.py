"""What the expressions over a table use each of its columns for."""

from collections.abc import Iterable
from dataclasses import dataclass

from sales_lake.reader.expressions import Use
from sales_lake.settings import Csv

NULL_WORDS = ("NULL", "null", "\\N")
# These are null only where a number or a date is expected.
NOT_AVAILABLE = ("N/A", "n/a")
OF_NUMBERS = ("number", "operand", "term", "compared", "digits", "met")


@dataclass(frozen=True)
class Meanings:
    """Each field has lower-case names of columns, in order."""

    used: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    # As in rates with a column for each currency.
    are_others_numbers: bool = False
    # The texts that the expressions name, of those that could stand for null.
    words: tuple[str, ...] = ()

    # Only sales have the rest.
    order_ids: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()
    amounts: tuple[str, ...] = ()
    currencies: tuple[str, ...] = ()
    # Those that each line of an order needs, unlike a fee that is added up.
    on_every_line: tuple[str, ...] = ()

    def is_number(self, column: str) -> bool:
        return column in self.numbers or (self.are_others_numbers and column not in self.used)

    def nulls(self, csv: Csv) -> list[str]:
        return [word for word in (NULL_WORDS if csv.nulls is None else csv.nulls) if word not in self.words]

    def not_available(self, csv: Csv) -> tuple[str, ...]:
        return tuple(word for word in NOT_AVAILABLE if csv.nulls is None and word not in self.words)


def columns_of(uses: Iterable[Use], *purposes: str) -> tuple[str, ...]:
    return tuple(sorted({use.path[0] for use in uses if not purposes or use.purpose in purposes}))


def meanings_of(uses: Iterable[Use], texts: Iterable[str], csv: Csv) -> Meanings:
    """`texts` are all those that the expressions name."""
    uses = list(uses)
    words = set(texts).intersection([*NULL_WORDS, *NOT_AVAILABLE, *(csv.nulls or ())])
    return Meanings(
        used=columns_of(uses),
        numbers=columns_of(uses, *OF_NUMBERS),
        ids=columns_of(uses, "id"),
        words=tuple(sorted(words)),
    )
