"""Conversions that depend on a value's type, so that each type takes its cheapest exact path."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sales_lake.reader.notation import SYMBOL, Notation
from sales_lake.sql import text

INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")
TEXTS = ("VARCHAR", "JSON", "VARIANT", "BLOB")
NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DECIMAL.*|NUMERIC|DOUBLE|FLOAT|REAL")
NESTED_FLOAT = re.compile(r"\bFLOAT(?=[\],\[)])")


class Constant(str):
    """SQL that reads no column. What is built from it is a plain str again, unless it is known to be constant."""


class Value(NamedTuple):
    sql: str
    type: str

    @property
    def digits(self) -> tuple[int, int] | None:
        """A decimal's precision and scale."""
        found = re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", self.type)
        return (int(found[1]), int(found[2])) if found else None


class Id(NamedTuple):
    """A whole number is its own number, whatever its type in the file, and has no text. Any other id is its text, and
    its number is a hash that makes joins fast."""

    number: str
    text: str


NULL = Value("null", '"NULL"')


def cast(sql: str, type: str) -> Value:
    converted = f"cast({sql} as {type})"
    return Value(Constant(converted) if isinstance(sql, Constant) or sql == NULL.sql else converted, type)


def constant(value: object, type: str) -> Value:
    return cast(Constant(text(value)), type)


NO_TEXT = constant(None, "VARCHAR").sql


def without_float_noise(value: Value) -> Value:
    """A 32-bit 9.80000019 was 9.8."""
    if value.type == "FLOAT":
        # Whole cents are recognised by arithmetic, since going through text is slow.
        cents = f"round({value.sql}::double * 100) / 100"
        is_cents = f"abs({value.sql}) < 1e5 and ({cents})::float = {value.sql}"
        return Value(f"case when {is_cents} then {cents} else {value.sql}::varchar::double end", "DOUBLE")
    if NESTED_FLOAT.search(value.type):
        return cast(
            cast(value.sql, NESTED_FLOAT.sub("VARCHAR", value.type)).sql, NESTED_FLOAT.sub("DOUBLE", value.type)
        )
    return value


def as_text(value: Value) -> str:
    if value.type == "VARCHAR":
        return value.sql
    if value.type == "JSON":
        return f"({value.sql} ->> '$')"
    if value.type == "BLOB":
        return f"coalesce(try(decode({value.sql})), hex({value.sql}))"
    if value.type in ("DOUBLE", "FLOAT") or value.digits:
        # 7, 7.0 and 7.00 are one value: pandas turns integers into floats when one is missing.
        return rf"nullif(regexp_replace({value.sql}::varchar, '^(-?\d+)(\.0+|(\.\d*[1-9])0*)$', '\1\3'), 'nan')"
    return cast(value.sql, "VARCHAR").sql


def is_blank(value: Value, words: Iterable[str] = ()) -> str:
    if value.type not in TEXTS:
        return f"({value.sql} is null)"
    return f"(coalesce(trim({as_text(value)}), '') in ({', '.join(map(text, ['', *words]))}))"


def as_key(parts: list[Value]) -> Id:
    """A database pads a key of fixed length with spaces."""
    return as_id([Value(f"trim({as_text(part)})", "VARCHAR") if part.type in TEXTS else part for part in parts])


def as_id(parts: list[Value]) -> Id:
    if len(parts) == 1 and parts[0].type in (*INTEGERS, NULL.type):
        return Id(cast(parts[0].sql, "BIGINT").sql, NO_TEXT)
    whole = "(" + " || chr(31) || ".join(f"nullif({as_text(part)}, '')" for part in parts) + ")"
    hashed = f"when {whole} is not null then cast(hash({whole}) >> 1 as bigint)"
    if len(parts) > 1:
        return Id(f"case {hashed} end", whole)
    is_number = f"cast(try_cast({whole} as bigint) as varchar) = {whole}"
    number = f"case when {is_number} then cast({whole} as bigint) {hashed} end"
    return Id(number, f"if({is_number}, null, {whole})")


class Numbers(NamedTuple):
    schema: str
    notation: Notation = Notation()
    # The SQL of the cells that the notation speaks for.
    cells: frozenset[str] = frozenset()
    # The words that stand for no number.
    blanks: tuple[str, ...] = ()

    def is_plain(self, value: Value) -> bool:
        return self.notation.is_plain and value.sql in self.cells

    def plain(self, value: Value) -> str:
        if self.is_plain(value):
            return value.sql
        spelt = as_text(value)
        if self.notation.has_symbols:
            spelt = f"regexp_replace({spelt}, {text(rf'{SYMBOL}[ \x{{a0}}]*')}, '')"
        if "-" in self.blanks:
            spelt = f"nullif(trim({spelt}), '-')"
        return f"{self.schema}plain_number({spelt}, {text(self.notation.mark)})"

    def is_blank(self, value: Value) -> str:
        return f"({value.sql} is null)" if self.is_plain(value) else is_blank(value, self.blanks)

    def unreadable(self, value: Value) -> Value:
        """Text that has a digit and is no number. Its size is unknown, so it must not be passed over."""
        if value.type not in TEXTS or self.is_plain(value):
            return NULL
        spelt = as_text(value)
        return Value(
            rf"case when {self.plain(value)} is null and regexp_matches({spelt}, '\pN') then {spelt} end", "VARCHAR"
        )

    def operand(self, value: Value, has_room: bool, days: str = "null") -> Value:
        """A column in a calculation: text becomes a number (NaN if it is none), and narrow types get room.

        `days` is what it stands for if it is a time.
        """
        if value.type in TEXTS:
            return self.from_text(value, "DOUBLE", f"coalesce({days}, 'nan'::double)")
        if value.type in INTEGERS:
            return cast(value.sql, "BIGINT")
        precision, scale = value.digits or (0, 0)
        if scale > 10 and not has_room:
            return cast(f"{value.sql}::varchar", "DOUBLE")
        return cast(value.sql, f"DECIMAL(19,{scale})") if 10 <= precision <= 18 and scale >= 3 else value

    def from_text(self, value: Value, type: str, otherwise: str) -> Value:
        number = f"coalesce(try_cast({self.plain(value)} as {type}), cast({otherwise} as {type}))"
        return Value(f"case when not {self.is_blank(value)} then {number} end", type)

    def exact(self, value: Value, digits: int = 24, scale: int = 6) -> Value:
        """Halves round away from zero. Null where the value is no number, or does not fit."""
        type = f"DECIMAL({digits},{scale})"
        if value == NULL:
            return constant(None, type)
        if value.type in TEXTS:
            # Parsing into 64 bits is far faster, and nearly always has room.
            short = f"try_cast(try_cast({self.plain(value)} as decimal(18, {scale})) as {type})"
            may_be_long = digits > 18 and not self.is_plain(value)
            return Value(f"coalesce({short}, try_cast({self.plain(value)} as {type}))" if may_be_long else short, type)
        if value.digits or "INT" in value.type:
            tried = f"try_cast({value.sql} as {type})"
            return Value(Constant(tried) if isinstance(value.sql, Constant) else tried, type)
        shortest = f"try_cast(cast({value.sql} as varchar) as {type})"
        if value.type != "DOUBLE" or scale != 6:
            return Value(shortest, type)
        # A direct cast agrees with the shortest decimal unless the value is huge or near a half.
        is_clear = f"abs({value.sql}) < 1e8 and abs({value.sql} * 1e6 - floor({value.sql} * 1e6) - 0.5) > 0.25"
        direct = f"try_cast(cast({value.sql} as decimal(18, 6)) as {type})"
        return Value(f"case when {is_clear} then {direct} else {shortest} end", type)

    def narrow(self, value: Value, most: int, otherwise: int = 24) -> Value:
        """A decimal of few digits is used as it is, which is much faster than one of 128 bits."""
        precision, scale = value.digits or (99, 99)
        return value if precision <= most and scale <= 6 else self.exact(value, otherwise)
