"""Dates that were stored as instants at midnight UTC, which a zone west of it would put on the day before."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sales_lake.errors import Refusal
from sales_lake.reader.batches import Batch, PlannedFile, by_shape
from sales_lake.reader.columns import Columns
from sales_lake.reader.times import INSTANT, in_microseconds
from sales_lake.sql import text

ENOUGH_ROWS = 10
MOST_WITNESSES = 1000


@dataclass(frozen=True)
class Midnights:
    """The check of one column of one source."""

    path: tuple[str, ...]
    spelt: str  # The column as the mapping names it.
    all_files: Callable[[], list[PlannedFile]]
    field: str = "order_date"

    def check(self, columns: Columns) -> None:
        """A file of enough rows speaks for itself. Smaller ones are judged together with the source's others."""
        zone = ZoneInfo(columns.dialect.zone)
        offsets = (datetime(2024, month, 1, tzinfo=zone).utcoffset() or timedelta() for month in (1, 7))
        if min(offsets) >= timedelta():
            return
        suspects = self.suspects(columns)
        large = [file for file in suspects if not is_small(file)]
        if large or (suspects and self.are_most_small_files_suspect(columns)):
            raise self.refusal(columns, (large or suspects)[0])

    def suspects(self, columns: Columns) -> list[PlannedFile]:
        """The files whose every time is such a midnight. Most files are cleared by their first few rows."""
        if not self.has_instants(columns):
            return []
        time = in_microseconds(columns.raw(self.path)).sql
        are_midnights = f"bool_and(epoch_us({time}) % 86400000000 = 0)"
        would_move = f"bool_or(epoch_us(timezone({text(columns.dialect.zone)}, {time})) < epoch_us({time}))"
        files = files_with(columns, f"stored.file_row_number < {ENOUGH_ROWS}", f"{are_midnights} is not false")
        if not files:
            return []
        narrowed = beside(columns, replace(columns.batch, files=tuple(files)))
        return files_with(narrowed, "true", f"{are_midnights} and {would_move}")

    def are_most_small_files_suspect(self, columns: Columns) -> bool:
        """Among many files of a row or two, a few true instants fall on midnight by chance."""
        others = [file for file in self.all_files() if is_small(file)][-MOST_WITNESSES:]
        witnesses = {file.path: file for file in (*others, *columns.batch.files) if is_small(file)}
        rows = 0
        suspect_rows = 0
        for batch in by_shape(witnesses.values()):
            witness = beside(columns, batch)
            if self.has_instants(witness):
                rows += sum(file.row_count or 0 for file in batch.files)
                suspect_rows += sum(file.row_count or 0 for file in self.suspects(witness))
        return suspect_rows >= ENOUGH_ROWS and 2 * suspect_rows > rows

    def has_instants(self, columns: Columns) -> bool:
        return in_microseconds(columns.raw(self.path)).type == INSTANT

    def refusal(self, columns: Columns, file: PlannedFile) -> Refusal:
        zone = columns.dialect.zone
        # Given a local time, `timezone` converts the other way.
        is_uniform = all(self.has_instants(beside(columns, batch)) for batch in by_shape(self.all_files()))
        instant = self.spelt if is_uniform else f"{self.spelt}::timestamptz"
        return Refusal(
            f"Every {self.spelt} in {file.path} is an instant at midnight UTC, which is the day before in {zone}. "
            f"If they stand for dates, map {self.field}: timezone('UTC', {instant}). "
            f"If they are true instants, map {self.field}: timezone('{zone}', {instant})."
        )


def is_small(file: PlannedFile) -> bool:
    return file.row_count is not None and file.row_count < ENOUGH_ROWS


def beside(columns: Columns, batch: Batch) -> Columns:
    """The columns of other files of the same source."""
    return Columns(columns.session, batch, columns.dialect)


def files_with(columns: Columns, rows: str, condition: str) -> list[PlannedFile]:
    sql = f"select {columns.fact('path').sql} from {columns.relation()} where {rows} group by 1 having {condition}"
    paths = set(columns.session.column(sql))
    return [file for file in columns.batch.files if file.path in paths]
