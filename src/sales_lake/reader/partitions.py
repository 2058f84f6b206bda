"""The `key=value` folders of a relative path."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from sales_lake.sources import Key

DATE_KEYS = ("order_date", "date", "dt", "ds", "day")
NUMBER_KEYS = ("year", "month", "day", "hour")
# Strict: 24-01-06 and 2024-01-04_old are not dates.
DATE = re.compile(r"(?:(\d{4})-(\d\d?)-(\d\d?)|(\d{4})(\d\d)(\d\d))(?:[ T]00:00:00(?:\.0+)?)?")


class Partition(NamedTuple):
    values: dict[str, str | None]
    types: dict[str, str]
    day: date | None

    @property
    def name(self) -> str | None:
        """None outside the partitions, and in one like date=2024-01-04_old."""
        is_unclear = not self.values or not self.values.keys().isdisjoint(("date", "dt", "ds"))
        return None if is_unclear and not self.day else repr(sorted(self.values.items()))


def as_date(value: str | None) -> date | None:
    with suppress(ValueError):
        if found := DATE.fullmatch(value or ""):
            return date(*map(int, filter(None, found.groups())))
    return None


def decoded(part: str) -> str:
    with suppress(UnicodeDecodeError):
        return unquote(part, errors="strict")
    return part


def typed(name: str, value: str) -> Key:
    """Dates and their parts are typed, so that they can be compared. All else stays text: 007 is not 7."""
    if value == "__HIVE_DEFAULT_PARTITION__":
        return Key(name, None, '"NULL"' if name in DATE_KEYS + NUMBER_KEYS else "VARCHAR")
    if name in NUMBER_KEYS and re.fullmatch(r"\d{1,4}", value):
        return Key(name, value, "BIGINT")
    if name in DATE_KEYS and (day := as_date(value)):
        return Key(name, day.isoformat(), "DATE")
    return Key(name, value, "VARCHAR")


@lru_cache(maxsize=4096)
def partition_of(folder: str, given: tuple[Key, ...] | None = None) -> Partition:
    """A table gives its keys itself. Of two folders with one name, the deeper counts."""
    pairs = (part.split("=", 1) for part in folder.split("/") if "=" in part[1:])
    keys = (typed(decoded(name).lower(), decoded(value)) for name, value in pairs) if given is None else given
    by_name = dict(sorted({key.name: key for key in keys}.items()))
    values = {name: key.value for name, key in by_name.items()}
    year_month_day = "-".join(str(values.get(name)) for name in NUMBER_KEYS[:3])
    spellings = [*map(values.get, DATE_KEYS), year_month_day]
    day = next(filter(None, map(as_date, spellings)), None)
    return Partition(values, {name: key.type for name, key in by_name.items()}, day)
