"""A batch of the rates' files as typed rows."""

from collections.abc import Collection
from dataclasses import replace

from sales_lake.errors import Refusal
from sales_lake.reader.cells import says_total
from sales_lake.reader.columns import Columns
from sales_lake.reader.expressions import Use, parse_expression
from sales_lake.reader.meanings import columns_of, meanings_of
from sales_lake.reader.values import Value, as_text
from sales_lake.settings import Rates
from sales_lake.sql import Session, text, values

UNPIVOTED = ("currency", "rate")


class WideColumns(Columns):
    """Files with a column for each currency, seen as a row for each, with the columns `currency` and `rate`."""

    def __init__(self, stored: Columns, used: Collection[str]) -> None:
        super().__init__(stored.session, stored.batch, stored.dialect)
        names = (column.name for column in self.shape.columns)
        self.currencies = {name: stored.column(name.lower()) for name in names if name and name.lower() not in used}
        self.names += UNPIVOTED

    def column(self, wanted: str) -> Value:
        if wanted == "currency":
            return Value("wide.currency", "VARCHAR")
        if wanted == "rate":
            rates = " ".join(f"when {text(name)} then {as_text(rate)}" for name, rate in self.currencies.items())
            return Value(f"case wide.currency {rates} end", "VARCHAR")
        return super().column(wanted)

    def relation(self, is_numbered: bool = False) -> str:
        currencies = values({"currency": "VARCHAR"}, [(name,) for name in self.currencies])
        return f"{super().relation(is_numbered)}\ncross join ({currencies}) as wide"


class RateRows:
    def __init__(self, session: Session, rates: Rates) -> None:
        self.is_wide = rates.layout == "wide"
        self.day = parse_expression(session, rates.day, "sales_rates")
        self.currency = parse_expression(session, rates.currency, "sales_rates")
        self.rate = parse_expression(session, rates.rate, "sales_rates", "number")
        self.filter = parse_expression(session, rates.filter, "sales_rates")
        self.expressions = [self.day, self.currency, self.rate, self.filter]
        uses = [use for each in self.expressions for use in each.uses]
        self.used = set(columns_of(uses))
        stored = [use for use in uses if not self.is_wide or use.path[0] not in UNPIVOTED]
        texts = [text for each in self.expressions for text in each.texts]
        self.meanings = replace(meanings_of(stored, texts, rates.csv), are_others_numbers=self.is_wide)

    def select(self, stored: Columns) -> str:
        """A blank rate is no rate, and neither is a total. `unreadable` has the text of one that is no number."""
        columns = self.fitted(stored)
        day, currency, rate, is_included = (columns.evaluate(each, "sales_rates") for each in self.expressions)
        numbers = [use for use in self.rate.uses if use.purpose in ("operand", "number")]
        unreadable = [columns.use(Use(use.path, "unreadable")).sql for use in numbers]
        # The inverse of a rate of 0 is as unusable, and must not pass for a blank.
        is_infinite = f"isinf(try_cast({rate.sql} as double))"
        return f"""
            select
                {columns.times.day(day).sql} as day,
                upper(trim({as_text(currency)})) as currency,
                if({is_infinite}, 0, {columns.numbers.exact(rate, 24, 12).sql}) as rate,
                cast(coalesce({", ".join([*unreadable, "null"])}) as varchar) as unreadable,
                {columns.fact("path").sql} as path
            from {columns.relation()}
            where cast({is_included.sql} as boolean) and {says_total(as_text(day))} is not true
        """

    def fitted(self, stored: Columns) -> Columns:
        """The columns as the expressions see them. Refuses files of another layout."""
        has = f"It has: {', '.join(stored.found)}."
        path = stored.batch.files[0].path
        columns = stored
        if self.is_wide:
            columns = WideColumns(stored, self.used)
            if not columns.currencies or any(map(stored.has, UNPIVOTED)):
                raise Refusal(f"{path} has no column for each currency. {has} Take layout: wide out of sales_rates.")
        if missing := [each for each in sorted(self.used - stored.dialect.optional) if not columns.has(each)]:
            raise Refusal(
                f"{path} has no column {', '.join(missing)}. {has} Name its columns with day, currency and rate in "
                f"sales_rates.{'' if self.is_wide else ' If it has a column for each currency, set layout: wide.'}"
            )
        columns.require(dict.fromkeys(sorted(self.used), "sales_rates"))
        return columns
