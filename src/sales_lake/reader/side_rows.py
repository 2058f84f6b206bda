"""A batch of a lookup's files as typed rows."""

from sales_lake.reader.columns import Columns
from sales_lake.reader.currencies import agreed_currency, currency_columns
from sales_lake.reader.expressions import Expression, Use, parse_expression
from sales_lake.reader.mapping import ANY_CURRENCY
from sales_lake.reader.meanings import meanings_of
from sales_lake.reader.values import TEXTS, Value, as_key, as_text, cast, is_blank
from sales_lake.settings import Lookup
from sales_lake.sql import Session, text


class LookupRows:
    def __init__(self, session: Session, name: str, lookup: Lookup, uses: list[Use], texts: list[str]) -> None:
        """`uses` and `texts` are those of the expressions over the sales."""
        self.title = f"the lookup {name}"
        self.uses = uses
        self.key = [parse_expression(session, source, f"The lookup {name}", "id") for source in lookup.key]
        self.version, self.is_deleted = (
            parse_expression(session, source, f"The lookup {name}")
            for source in (lookup.version or "null", lookup.is_deleted or "false")
        )
        self.is_dated = bool(lookup.valid_from)
        self.valid_from = parse_expression(session, lookup.valid_from or "null", f"The lookup {name}", "time")
        self.valid_to = parse_expression(session, lookup.valid_to or "null", f"The lookup {name}", "time")
        self.expressions = [*self.key, self.version, self.is_deleted, self.valid_from, self.valid_to]
        all_uses = [use for use in uses if use != ANY_CURRENCY] + [
            use for each in self.expressions for use in each.uses
        ]
        all_texts = texts + [text for each in self.expressions for text in each.texts]
        self.meanings = meanings_of(all_uses, all_texts, lookup.csv)

    def values(self, columns: Columns) -> dict[str, Value]:
        """Each used column is converted for its use here, once, and not for every row that matches it."""
        columns.require(dict.fromkeys(self.meanings.used, self.title))
        number, spelt = as_key([columns.evaluate(part, self.title) for part in self.key])
        is_deleted = columns.evaluate(self.is_deleted, self.title).sql
        version = columns.times.version(columns.evaluate(self.version, self.title))
        uses = {f"use_{number}": stored_value(columns, use) for number, use in enumerate(self.uses)}
        own = {
            "version_id": columns.fact("version_id"),
            "file_row": Value("stored.file_row_number", "BIGINT") if self.is_feed else cast("null", "BIGINT"),
            "key_number": Value(number, "BIGINT"),
            "key_text": Value(spelt, "VARCHAR"),
            "version": cast(version, "DECIMAL(38,9)" if self.is_feed else "TINYINT"),
            "is_deleted": Value(f"coalesce(cast({is_deleted} as boolean), false)", "BOOLEAN"),
        }
        return own | uses | (self.validity(columns) if self.is_dated else {})

    def validity(self, columns: Columns) -> dict[str, Value]:
        """A null, or the year 9999, is open. `starts_at` and `ends_at` are filled in once a key's rows are known."""
        end = self.moment(columns, self.valid_to)
        return {
            "valid_from": Value(
                f"coalesce({self.moment(columns, self.valid_from)}, timestamp '-infinity')", "TIMESTAMP"
            ),
            "valid_to": Value(f"if({end} < timestamp '9999-01-01', {end}, timestamp 'infinity')", "TIMESTAMP"),
            "starts_at": cast("null", "TIMESTAMP"),
            "ends_at": cast("null", "TIMESTAMP"),
        }

    def moment(self, columns: Columns, expression: Expression) -> str:
        value = columns.time_of(expression, self.title)
        given = columns.raw(expression.uses[0].path) if expression.is_bare else value
        start = text(f"Refusal: In {self.title}, ")
        remedy = text('", which is no date. Mend it, or convert it in valid_from or valid_to.')
        message = f"{start} || {columns.fact('path').sql} || ' has \"' || {as_text(given)} || {remedy}"
        local = columns.times.local(value)
        is_unreadable = f"{local} is null and not {is_blank(given, columns.blanks)}"
        return f"case when {is_unreadable} then error({message}) else {local} end"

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
