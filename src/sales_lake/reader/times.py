"""Times of every type as local days, and versions as numbers. Nothing here depends on the session's zone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from sales_lake.reader.values import INTEGERS, NULL, Value, as_text, is_blank
from sales_lake.reader.zones import offsets_in
from sales_lake.sql import text

INSTANT = "TIMESTAMP WITH TIME ZONE"
NANO_INSTANT = "TIMESTAMPTZ_NS"
DAY_OR_MONTH_FIRST = r"^\d\d?[-/.]\d\d?[-/.]\d\d"
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
# A day outside these is taken for a mistake.
FIRST_DAY = date(1900, 1, 1)
LAST_DAY = date(2199, 12, 31)
STEP = timedelta(hours=6)
DAY_US = 86_400_000_000
FEW_DAYS = 3


def plausible(day: str) -> str:
    return f"case when {day} between date '{FIRST_DAY}' and date '{LAST_DAY}' then {day} end"


def in_microseconds(value: Value) -> Value:
    if value.type == NANO_INSTANT:
        return Value(f"make_timestamptz(epoch_ns({value.sql}) // 1000)", INSTANT)
    if value.type == "TIMESTAMP_NS":
        return Value(
            f"case when isfinite({value.sql}) then make_timestamp(epoch_ns({value.sql}) // 1000) end", "TIMESTAMP"
        )
    return value


@dataclass(frozen=True)
class Times:
    schema: str
    zone: str
    days: tuple[date | None, date | None] = (None, None)
    date_formats: tuple[str, ...] = ()
    # Set for text tables, where a date in doubt is a fault of the whole file: SQL for the start of the message.
    complaint: str | None = None
    # Where unzoned times are, if that is not `zone`.
    local_zone: str | None = None
    # The words that stand for no time.
    blanks: tuple[str, ...] = ()

    def placed(self, value: Value) -> Value:
        """An unzoned time of another zone, as the instant that it is."""
        if not self.local_zone or not re.fullmatch(r"TIMESTAMP(_[MN]?S)?", value.type):
            return value
        return Value(f"timezone({text(self.local_zone)}, cast({in_microseconds(value).sql} as timestamp))", INSTANT)

    def from_clock(self, parsed: str, has_time: str) -> str:
        """Text with no offset, as a time in the zone. A date stays as it is."""
        if not self.local_zone:
            return parsed
        return f"if({has_time}, {self.local(self.placed(Value(parsed, 'TIMESTAMP')))}, {parsed})"

    def local(self, value: Value) -> str:
        """Any time as the clock in the zone shows it. Null if it is none."""
        value = in_microseconds(value)
        if value.type == INSTANT:
            return f"timezone({text(self.zone)}, {value.sql})"
        if value.type.startswith(("DATE", "TIMESTAMP", NULL.type)):
            return f"cast({value.sql} as timestamp)"
        spelt = as_text(value)
        ways = self.readings(spelt)
        if self.complaint and not self.date_formats:
            ways.append(self.doubt(spelt))
        return f"coalesce({', '.join(ways)})"

    def readings(self, spelt: str) -> list[str]:
        """The ways to read a text as a time. The slowest to fail comes last."""
        has_time = f"contains({spelt}, ':')"
        return [
            *(self.by_format(spelt, format) for format in self.date_formats),
            self.from_clock(f"{self.schema}local_time({spelt})", has_time),
            self.local(Value(f"{self.schema}instant({spelt})", INSTANT)),
            self.from_clock(f"{self.schema}worded_time({spelt})", has_time),
        ]

    def by_format(self, spelt: str, format: str) -> str:
        if format.lower() == "excel":
            return self.from_clock(f"{self.schema}excel_time({spelt})", f"regexp_matches({spelt}, '[.,]')")
        forms = [format] if "%M" in format else [format + clock for clock in CLOCKS]
        parsed = f"try_strptime({spelt}, [{', '.join(map(text, forms))}])"
        if "%Z" in format:
            with_offset = f"{self.schema}with_offset({spelt}, {self.offsets})"
            parsed = f"coalesce(try_strptime({with_offset}, {text(format.replace('%Z', '%z'))}), {parsed})"
        if "%z" in format.lower():
            return self.local(Value(parsed, INSTANT))
        return self.from_clock(parsed, "true" if "%H" in format else f"contains({spelt}, ':')")

    @property
    def offsets(self) -> str:
        """A map from abbreviations to offsets."""
        known = offsets_in(self.local_zone or self.zone)
        entries = ", ".join(f"{text(name)}: {text(offset)}" for name, offset in known.items())
        return f"map {{{entries}}}"

    def doubt(self, spelt: str) -> str:
        """Stops at a date whose day and month could be taken for each other."""
        problem = f"{self.complaint} || {spelt} || '\", and day and month are never guessed.'"
        remedy = '\' Give its date_format, such as "%d/%m/%Y" or "%m/%d/%Y".\''
        return f"case when regexp_matches({spelt}, '{DAY_OR_MONTH_FIRST}') then error({problem} || {remedy}) end"

    def day(self, value: Value) -> Value:
        """Null for a blank, and infinity for what is no time."""
        value = in_microseconds(value)
        if value.type.startswith(("DATE", "TIMESTAMP", NULL.type)):
            return Value(self.day_of_instant(value) if value.type == INSTANT else f"cast({value.sql} as date)", "DATE")
        unreadable = f"case when not {is_blank(value, self.blanks)} then date 'infinity' end"
        return Value(f"coalesce(cast({self.local(value)} as date), {unreadable})", "DATE")

    def day_of_instant(self, instant: Value) -> str:
        """Looking up the zone for every row costs more than the rest of the scan, so likely offsets are added."""
        today = date.today()
        first = self.days[0] or date(today.year - 10, 1, 1)
        last = self.days[1] or date(today.year + 1, 1, 1)
        spans = offset_spans(self.zone, max(first, date(1970, 1, 5)), min(last, date(2100, 1, 1)))
        looked_up = f"cast({self.local(instant)} as date)"
        if not spans:
            return looked_up
        offsets = " ".join(f"when {instant.sql} >= make_timestamptz({start}) then {offset}" for start, offset in spans)
        added = f"(epoch_us({instant.sql}) + case {offsets} end) // {DAY_US}"
        day = f"coalesce(date '1970-01-01' + cast({added} as integer), {looked_up})"
        # Among a few days, comparing is faster still.
        compared = " ".join(
            f"when {instant.sql} between make_timestamptz({start}) and make_timestamptz({start + DAY_US - 1}) "
            f"then date '{each}'"
            for each, start in (plain_days(self.zone, first, last) if (last - first).days < FEW_DAYS else ())
        )
        return f"case {compared} else {day} end" if compared else day

    def version(self, value: Value) -> str:
        """A number as it is, a time as microseconds since 1970. Whole ones stay integers, which store faster."""
        if value.type in (*INTEGERS, NULL.type):
            return f"cast({value.sql} as bigint)"
        if value.type.endswith("_NS"):
            whole = self.version(in_microseconds(value))
            return f"cast(cast({whole} as decimal(19, 0)) + epoch_ns({value.sql}) % 1000 * 0.001 as decimal(38, 9))"
        if value.type == INSTANT:
            return f"epoch_us({value.sql})"
        local = self.local(value)
        instant = local if self.zone == "UTC" else f"timezone({text(self.zone)}, {local})"
        from_local = f"epoch_us({instant})"
        if value.type.startswith(("DATE", "TIMESTAMP")):
            return from_local
        spelt = as_text(value)
        return f"coalesce(try_cast({spelt} as decimal(38, 9)), epoch_us({self.schema}instant({spelt})), {from_local})"


def plain_days(zone: str, first: date, last: date) -> Iterator[tuple[date, int]]:
    """Each day that has no change of offset in or beside it, and its start in microseconds. The latest comes first."""
    for back in range((last - first).days + 1):
        start = datetime.combine(last - timedelta(back), time(), ZoneInfo(zone))
        if len({(start + STEP * step).utcoffset() for step in range(-1, 6)}) == 1:
            yield start.date(), int(start.timestamp()) * 10**6


@lru_cache(maxsize=64)
def offset_spans(zone: str, first: date, last: date) -> list[tuple[int, str]]:
    """From when each offset holds, in microseconds and latest first. It is null around a change, and at the end."""
    start = datetime(first.year, first.month, first.day, tzinfo=UTC) - timedelta(2)
    rules = ZoneInfo(zone)
    moments = [start + STEP * step for step in range(((last - first).days + 5) * 4)]
    offsets = [moment.astimezone(rules).utcoffset() or timedelta() for moment in moments]
    spans: list[tuple[int, str]] = []
    for moment, offset, following in zip(moments, offsets, [*offsets[1:], None], strict=False):
        held = str(offset // timedelta(microseconds=1)) if offset == following else "null"
        if not spans or spans[-1][1] != held:
            spans.append((int(moment.timestamp()) * 10**6, held))
    return spans[::-1] if len(spans) > 1 else []
