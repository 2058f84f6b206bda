"""Where columns of text meet, numbers compare as numbers and times as times. Any other text compares as text."""

from collections.abc import Sequence

from sales_lake.reader.expressions import Meeting
from sales_lake.reader.notation import DOUBTFUL
from sales_lake.reader.times import DAY_US, Times
from sales_lake.reader.values import NULL, NUMBER_TYPE, TEXTS, Numbers, Value, as_text, is_blank
from sales_lake.sql import text

RANK = "DECIMAL(38,9)"
# A time's rank is its microseconds from this one, above all numbers. Text that is neither sorts last, as NaN does.
EPOCH_RANK = 10**27
LAST_RANK = "9" * 29


def rank_of(value: Value, numbers: Numbers, times: Times) -> Value:
    """Null for text that is neither a number nor a time."""
    if value.type in TEXTS:
        spelt = as_text(value)
        ranks = [f"try_cast({numbers.plain(value)} as {RANK})", f"{EPOCH_RANK} + {microseconds(value, times)}"]
        return Value(
            rf"case when regexp_matches({spelt}, '\d|^ *- *$') then coalesce({', '.join(ranks)}, {doubt(spelt)}) end",
            RANK,
        )
    if value.type.startswith(("DATE", "TIMESTAMP")):
        return Value(f"cast({EPOCH_RANK} + epoch_us({times.local(value)}) as {RANK})", RANK)
    return Value(f"try_cast({value.sql if NUMBER_TYPE.fullmatch(value.type) else 'null'} as {RANK})", RANK)


def microseconds(value: Value, times: Times) -> str:
    return f"epoch_us(coalesce({', '.join(times.readings(as_text(value)))}))"


def days_of(value: Value, times: Times) -> str:
    """What a time stands for in a sum, as in shipped - ordered."""
    return f"epoch_us({times.local(value)}) / {DAY_US}"


def doubt(spelt: str) -> str:
    remedy = text('", which could be two numbers. Set the decimal of sales_csv.')
    message = f"'Refusal: A comparison has \"' || {spelt} || {remedy}"
    return f"case when regexp_full_match({spelt}, {text(DOUBTFUL)}) then error({message}) end"


def compared(value: Value, numbers: Numbers, times: Times) -> Value:
    """A column beside a number. It is exact for long ids too."""
    if value.type not in TEXTS:
        return value
    days = f"{microseconds(value, times)} / {DAY_US}"
    otherwise = f"coalesce(cast({days} as {RANK}), {doubt(as_text(value))}, {LAST_RANK})"
    return numbers.from_text(value, RANK, otherwise)


def met(meeting: Meeting, values: Sequence[Value], ranks: Sequence[Value], times: Times) -> list[Value]:
    """The values of a meeting, in a form in which they compare rightly. A column that has a type sets the form."""
    types = {value.type for value in values} - {*TEXTS, NULL.type}

    def converted(value: Value, rank: str) -> Value:
        spelt = as_text(value)
        is_given = f"not {is_blank(value, times.blanks)}"
        if meeting.is_ordered and times.complaint and not times.date_formats:
            rank = f"coalesce({rank}, {times.doubt(spelt)})"
        if not types:
            fields = {"rank": rank, "text": f"case when {rank} is null then {spelt} end"}
            fields |= {"spelt": spelt} if meeting.is_choice else {}
            packed = ", ".join(f"{field} := {sql}" for field, sql in fields.items())
            typed = ", ".join(f'"{field}" {RANK if field == "rank" else "VARCHAR"}' for field in fields)
            return Value(f"case when {is_given} then struct_pack({packed}) end", f"STRUCT({typed})")
        if all(map(NUMBER_TYPE.fullmatch, types)):
            return Value(f"case when {is_given} then coalesce({rank}, {LAST_RANK}) end", RANK)
        if all(type.startswith(("DATE", "TIMESTAMP")) for type in types):
            return Value(f"make_timestamp(try_cast({rank} - {EPOCH_RANK} as bigint))", "TIMESTAMP")
        return value

    return [
        converted(value, rank.sql) if value.type in TEXTS else value for value, rank in zip(values, ranks, strict=True)
    ]
