"""A sample of a table, and the roles that the names of its columns suggest."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

from sales_lake.reader.times import Times
from sales_lake.sql import Session, name, values

# For each role, the names that people give it, best first, without case or punctuation.
NAMES = {
    "order_id": r"(sales)?order(id|key|no|num|number)|amazonorderid"
    r"|(invoice|receipt|transaction|sale|ticket)(id|key|no|num|number)?|order",
    "order_date": r"(return|refund)(date|edat)|order(date|time|edat)|(invoice|sale|transaction|purchase)(date|time)"
    r"|(created|sold)(at|on)|date|datetime|timestamp|day",
    "category": r"(english)?(product)?category(name)?|department|producttype",
    "country": r"countryname|(ship|shipping|billing|salesterritory)?country|(english)?countryregion(name)?|market"
    r"|countrycode",
    "customer_id": r"(customer|client|buyer|user)(id|key|no|number)",
    "currency": r"currency(code)?",
    "quantity": r"(order|lineitem|return)?(quantity|qty)|units",
    "total": r"(refund|return)(ed)?(amount|total)|amount|(line|gross|sales?)(total|amount)|total|revenue|sales|refund",
    "price": r"(unit|item|lineitem)price|(product)?price",
    "net_price": r"netprice",
    "cost": r"(total|line)(product)?cost|cogs",
    "unit_cost": r"unitcost",
    "discount": r"discountamount|discount(rate|pct|percent)?",
    "rate": r"(exchange|fx)?rate|exchange",
    "from": r"(from|source|base)currency|currency(code)?",
    "to": r"(to|target|quote)currency",
}
DATE_FORMATS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%b %d, %Y %I:%M:%S %p %Z", "excel"),
)


def plain(column: str) -> str:
    return re.sub(r"[\W_]", "", column.lower())


def quoted(column: str) -> str:
    return column if re.fullmatch(r"[A-Za-z_]\w*", column) else name(column)


@dataclass(eq=False)
class Table:
    session: Session
    schema: str  # Where the conversions are.
    name: str
    # The settings that say where it is: `source`, and perhaps `exclude` and `sheet`.
    place: dict[str, str]
    query: str  # For all the rows of the sampled files.
    types: dict[str, str]
    rows: list[dict[str, str | None]]
    is_text: bool

    @property
    def title(self) -> str:
        return self.place["source"] + (f", sheet {self.place['sheet']}" if "sheet" in self.place else "")

    @cached_property
    def keys(self) -> list[str]:
        """The columns that are unique in the sample."""
        return [column for column in self.types if len(set(self.values(column))) == len(self.rows)]

    def find(self, role: str) -> str | None:
        columns = {plain(column): column for column in self.types}
        choices = re.findall(r"(?:\([^)]*\)|[^|(])+", NAMES[role])
        found = (columns[each] for choice in choices for each in columns if re.fullmatch(choice, each))
        # Shopify calls an order's number its name.
        return next(found, columns.get("name") if role == "order_id" and "lineitemprice" in columns else None)

    def values(self, column: str) -> list[str]:
        return [value for row in self.rows if (value := row[column]) is not None]

    def numbers(self, column: str) -> list[Decimal | None]:
        """One for each row."""
        spelt = rf"{self.schema}plain_number(regexp_replace(value, '\p{{Sc}}', ''), '')"
        return self.converted([row[column] for row in self.rows], f"try_cast({spelt} as decimal(24, 6))")

    def converted(self, texts: list[Any], sql: str) -> list[Any]:
        given = values({"position": "INTEGER", "value": "VARCHAR"}, list(enumerate(texts)))
        return self.session.column(f"select {sql} from ({given}) order by position")

    def date_formats(self, column: str) -> list[str] | None:
        """Those that read nearly every value which needs one. None if no value does."""
        times = Times(self.schema, "UTC")
        spellings = [value for value in dict.fromkeys(self.values(column)) if re.search(r"\d", value)]
        usual = self.converted(spellings, f"coalesce({', '.join(times.readings('value'))}) is not null")
        others = [value for value, is_usual in zip(spellings, usual, strict=True) if not is_usual]
        if len(others) <= len(spellings) / 10:
            return None

        def count(format: str) -> int:
            # A year of two digits would pass for one of four.
            return sum(filter(None, self.converted(others, f"year({times.by_format('value', format)}) >= 1900")))

        has_clock = any(re.search("[AP]M [A-Z]", value) for value in others)
        counts = {format: count(format) for format in DATE_FORMATS if has_clock or "%Z" not in format}
        return [format for format, read in counts.items() if read == max(counts.values()) >= 0.9 * len(others)]

    def share_held(self, key: str, wanted: list[str]) -> float:
        """Of the wanted values, the share that its column `key` has."""
        given = values({"value": "VARCHAR"}, [(each,) for each in set(wanted)])
        held = f"select {comparable(name(key))} from ({self.query})"
        share = self.session.value(f"select avg(({comparable('value')} in ({held}) is true)::integer) from ({given})")
        return float(share or 0)

    def first_line_only(self, order_id: str) -> set[str]:
        """The columns that some order of several lines has on its first, and none on a later one."""
        first_lines: dict[str | None, dict[str, str | None]] = {}
        on_first: set[str] = set()
        on_later: set[str] = set()
        for row in self.rows:
            first = first_lines.setdefault(row[order_id], row)
            if first is not row and row[order_id] is not None:
                on_first.update(column for column, value in first.items() if value is not None)
                on_later.update(column for column, value in row.items() if value is not None)
        return on_first - on_later


def comparable(column: str) -> str:
    return rf"regexp_replace(trim(cast({column} as varchar)), '\.0$', '')"
