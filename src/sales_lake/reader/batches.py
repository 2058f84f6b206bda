"""Files that one query can read together."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from sales_lake.reader.notation import Notation
from sales_lake.texts.layouts import Layout

BATCH_BYTES = 2**30
BATCH_FILES = 2000
BYTES_OF_A_CSV_ROW = 60


class Column(NamedTuple):
    name: str
    type: str
    stored_name: str
    # The fields, by their path within the column, that hold instants which DuckDB takes for local times.
    instants: tuple[tuple[str, ...], ...] = ()
    # Its table says that it holds local times, though its file takes them for instants in UTC.
    is_local: bool = False


@dataclass(frozen=True)
class Shape:
    """All that decides how a file is read. No file is ever read with the types of another."""

    columns: tuple[Column, ...] = ()
    key_types: tuple[tuple[str, str], ...] = ()
    has_partition_day: bool = False
    layout: Layout | None = None  # Only a table of text has one.
    notation: Notation = Notation()  # noqa: RUF009  # It cannot change.
    has_deletes: bool = False  # The table `deleted_rows` has some of its rows.

    @property
    def is_presumed(self) -> bool:
        return bool(self.layout and self.layout.is_presumed)

    def to_json(self) -> str:
        layout = self.layout and asdict(self.layout)
        return json.dumps(
            [self.columns, self.key_types, self.has_partition_day, layout, self.notation, self.has_deletes]
        )


@lru_cache(maxsize=1024)
def shape_from_json(stored: str) -> Shape:
    columns, key_types, has_partition_day, layout, notation, has_deletes = json.loads(stored)
    return Shape(
        tuple(
            Column(name, type, stored, tuple(map(tuple, paths)), is_local)
            for name, type, stored, paths, is_local in columns
        ),
        tuple(map(tuple, key_types)),
        has_partition_day,
        layout and Layout(**layout | {"columns": tuple(layout["columns"])}),
        Notation(*notation),
        has_deletes,
    )


class PlannedFile(NamedTuple):
    file_id: int
    version_id: int
    path: str
    location: str
    size_bytes: int
    modified_us: int
    row_count: int | None  # Unknown for a CSV file that is presumed regular.
    partition_keys: dict[str, str | None]
    partition_day: date | None
    first_day: date | None
    last_day: date | None
    only_day: date | None  # The day of every row, where the footer proves that there is just one.
    shape: Shape

    @property
    def has_blocks(self) -> bool:
        return self.file_id < 0

    @property
    def likely_rows(self) -> int:
        return self.size_bytes // BYTES_OF_A_CSV_ROW if self.row_count is None else self.row_count


@dataclass(frozen=True)
class Batch:
    """With no files, it stands for a query that has the columns and no rows."""

    files: tuple[PlannedFile, ...] = ()
    # A table that describes the files, where their facts are too many to write into the query.
    table: str | None = None
    # It asks for the rows themselves of readings that are in blocks.
    wants_rows: bool = False

    @property
    def has_blocks(self) -> bool:
        return bool(self.files) and self.files[0].has_blocks and not self.wants_rows

    def in_blocks(self) -> Batch:
        return self.only(file._replace(file_id=-file.file_id) for file in self.files)

    def in_rows(self) -> Batch:
        return replace(self, wants_rows=True)

    def only(self, files: Iterable[PlannedFile]) -> Batch:
        return replace(self, files=tuple(files))

    @property
    def shape(self) -> Shape:
        return self.files[0].shape if self.files else Shape()

    @property
    def is_one_day_each(self) -> bool:
        return bool(self.files) and all(file.only_day for file in self.files)

    @property
    def days(self) -> tuple[date | None, date | None]:
        """Where its rows are likely to lie."""
        days = [day for file in self.files for day in (file.first_day, file.last_day, file.partition_day) if day]
        return min(days, default=None), max(days, default=None)


def by_shape(files: Iterable[PlannedFile], table: str | None = None) -> list[Batch]:
    """One batch for each shape. Files with no rows are left out."""
    groups: dict[tuple[Shape, bool, bool], list[PlannedFile]] = {}
    for file in files:
        if file.row_count != 0:
            groups.setdefault((file.shape, file.only_day is None, file.has_blocks), []).append(file)
    return [Batch(tuple(group), table) for group in groups.values()]


def in_batches(files: Iterable[PlannedFile], max_bytes: int = BATCH_BYTES) -> Iterator[Batch]:
    for whole in by_shape(files):
        part: list[PlannedFile] = []
        size = 0
        for file in whole.files:
            part.append(file)
            size += file.size_bytes
            if size >= max_bytes or len(part) == BATCH_FILES or file is whole.files[-1]:
                yield Batch(tuple(part))
                part = []
                size = 0


def in_parts(batch: Batch, alone_from: int, most_rows: int) -> Iterator[Batch]:
    """A file of `alone_from` rows is a part of its own. The others share parts of about `most_rows`."""
    part: list[PlannedFile] = []
    rows = 0
    for file in batch.files:
        if file.likely_rows >= alone_from:
            yield batch.only([file])
            continue
        part.append(file)
        rows += file.likely_rows
        if rows >= most_rows:
            yield batch.only(part)
            part = []
            rows = 0
    if part:
        yield batch.only(part)
