"""A batch of a lookup's files as typed rows."""

from sales_lake.reader.columns import Columns
from sales_lake.reader.currencies import agreed_currency, currency_columns
from sales_lake.reader.expressions import Expression, Use, parse_expression
from sales_lake.reader.mapping import ANY_CURRENCY
from sales_lake.reader.values import TEXTS, Value, as_id, cast
from sales_lake.settings import Lookup
from sales_lake.sql import Session


class LookupRows:
    def __init__(self, session: Session, name: str, lookup: Lookup, uses: list[Use]) -> None:
        self.title, self.uses = f"the lookup {name}", uses
        self.key = [parse_expression(session, source, f"The lookup {name}", "id") for source in lookup.key]
        self.version, self.is_deleted = (
            parse_expression(session, source, f"The lookup {name}")
            for source in (lookup.version or "null", lookup.is_deleted or "false")
        )
        self.expressions = [*self.key, self.version, self.is_deleted]
        self.wanted = columns_in(self.expressions) | {use.path[0] for use in uses if use != ANY_CURRENCY}

    def values(self, columns: Columns) -> dict[str, Value]:
        """Each used column is converted for its use here, once, and not for every row that matches it."""
        columns.require(dict.fromkeys(sorted(self.wanted), self.title))
        number, spelt = as_id([columns.evaluate(part, self.title) for part in self.key])
        is_deleted = columns.evaluate(self.is_deleted, self.title).sql
        return {
            "version_id": columns.fact("version_id"),
            "file_row": Value("stored.file_row_number", "BIGINT") if self.is_feed else cast("null", "BIGINT"),
            "key_number": Value(number, "BIGINT"),
            "key_text": Value(spelt, "VARCHAR"),
            "version": cast(columns.times.version(columns.evaluate(self.version, self.title)), "DECIMAL(38,9)"),
            "is_deleted": Value(f"coalesce(cast({is_deleted} as boolean), false)", "BOOLEAN"),
        } | {f"use_{number}": stored_value(columns, use) for number, use in enumerate(self.uses)}

    @property
    def is_feed(self) -> bool:
        return self.version.template != "null"


def stored_value(columns: Columns, use: Use) -> Value:
    if use == ANY_CURRENCY:
        return agreed_currency(currency_columns(columns), columns.fact("path"))
    value = columns.use(use)
    if use.purpose == "day":
        return columns.times.day(value)
    return columns.numbers.operand(value, True) if use.purpose == "number" and value.type in TEXTS else value


def columns_in(expressions: list[Expression]) -> set[str]:
    return {use.path[0] for expression in expressions for use in expression.uses}
