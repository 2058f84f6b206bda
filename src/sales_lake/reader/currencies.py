"""The currency of a row where none is mapped: that of its columns which are named like one."""

import re
from collections.abc import Mapping

from sales_lake.reader.columns import Columns
from sales_lake.reader.values import NULL, TEXTS, Value, as_text
from sales_lake.sql import text


def is_currency(column: str) -> bool:
    return re.sub(r"[\W_]", "", column.lower()) in ("currency", "currencycode")


def currency_columns(columns: Columns) -> dict[str, Value]:
    """By the words that a message has for them."""
    return {f"the column {name}": columns.column(name) for name in columns.names if is_currency(name)}


def agreed_currency(candidates: Mapping[str, Value], path: Value, is_included: str = "true") -> Value:
    """A row whose candidates differ stops the build, since nothing says which of them its amount is in."""
    texts = {
        place: as_text(value)
        for place, value in candidates.items()
        if value.type in TEXTS or value.type.endswith(("INT", "INTEGER"))
    }
    if not texts:
        return NULL
    if len(texts) == 1:
        return Value(next(iter(texts.values())), "VARCHAR")
    codes = {place: f"nullif(upper(trim({sql})), '')" for place, sql in texts.items()}
    every = ", ".join(codes.values())
    shown = ", ".join(f"{code} || {text(f' in {place}')}" for place, code in codes.items())
    remedy = ". Map currency in sales_columns to the one that the amounts are in."
    message = f"'Refusal: A row of ' || {path.sql} || ' has ' || concat_ws(' and ', {shown}) || {text(remedy)}"
    differ = f"least({every}) != greatest({every}) and cast({is_included} as boolean)"
    return Value(f"case when {differ} then error({message}) else coalesce({every}) end", "VARCHAR")
