"""What a file says of itself before any row is read."""

import json
import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import duckdb

from sales_lake.errors import Refusal, first_line
from sales_lake.reader.batches import Column
from sales_lake.reader.times import FIRST_DAY, LAST_DAY
from sales_lake.sources import File, Storage
from sales_lake.sources.files import TableSchema
from sales_lake.sql import Session, patterns, text

FOOTERS = """
    select
        parquet_file_metadata[1].file_name,
        parquet_file_metadata[1].num_rows,
        to_json([
            [node.name, node.duckdb_type, node.type, node.num_children::varchar, node.field_id::varchar,
                if(node.logical_type is null, node.converted_type, null)]
            for node in parquet_schema
        ]),
        {time}, {id}
    from parquet_full_metadata({files})
"""
BOUNDS = """[
    [chunk.stats_min_value, chunk.stats_max_value, chunk.stats_null_count::varchar]
    for chunk in parquet_metadata if lower(chunk.path_in_schema) = {} and chunk.num_values > 0
]"""
# An empty data frame is saved with no columns at all, which DuckDB cannot open.
NO_COLUMNS = re.compile(rb"PAR1\x15.\x19\x1c.*PAR1", re.DOTALL)
REMEDY = "Replace a damaged or half-written file, wait for its writer, or leave it out with sales_exclude."


class Footer(NamedTuple):
    columns: tuple[Column, ...] = ()
    row_count: int | None = 0
    first_time: datetime | None = None
    last_time: datetime | None = None
    has_every_time: bool = False
    first_id: int | None = None
    last_id: int | None = None

    def days(self) -> tuple[date | None, date | None, date | None]:
        """The first day, the last, and the only one."""
        if not self.first_time or not self.last_time:
            return None, None, None
        first = self.first_time.date()
        last = self.last_time.date()
        return first, last, first if first == last and self.has_every_time else None


class FooterReader(NamedTuple):
    session: Session
    storage: Storage
    zone: str
    time_column: str | None
    id_column: str | None
    schema: TableSchema

    def read(self, files: list[File]) -> dict[str, Footer]:
        """By location."""
        try:
            return self.read_together(files)
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error as error:
            if len(files) > 1:
                half = len(files) // 2
                return self.read(files[:half]) | self.read(files[half:])
            if "Refusal: " in str(error):
                raise
            with self.storage.open(files[0].location) as file:
                if NO_COLUMNS.fullmatch(file.read(4000)):
                    return {files[0].location: Footer()}
            raise Refusal(f"{files[0].path} cannot be read as Parquet: {first_line(error)}\n{REMEDY}") from None

    def read_together(self, files: list[File]) -> dict[str, Footer]:
        locations = [file.location for file in files]
        self.storage.prefetch(locations)
        bounds = (BOUNDS.format(text(column)) for column in (self.time_column, self.id_column))
        sql = FOOTERS.format(time=next(bounds), id=next(bounds), files=patterns(locations))
        return {
            location: self.footer(columns_of(schema, self.schema), row_count, times, ids)
            for location, row_count, schema, times, ids in self.session.rows(sql)
        }

    def footer(self, columns: tuple[Column, ...], row_count: int, times: list[Any], ids: list[Any]) -> Footer:
        footer = Footer(columns, row_count)
        for column in columns:
            # Statistics go by the stored name, and those of INT96 are not in the order of time.
            name = column.name.lower() if column.name == column.stored_name else ""
            is_as_stored = not column.instants and not column.is_local
            if name == self.time_column and column.type.startswith(("DATE", "TIMESTAMP")) and is_as_stored:
                moments = [local_time(bound, self.zone) for chunk in times for bound in chunk[:2]]
                if moments and all(moments):
                    known = sorted(filter(None, moments))
                    is_date = column.type == "DATE"
                    has_every_time = all(chunk[2] == "0" for chunk in times)
                    last = known[-1].replace(hour=23, minute=59, second=59) if is_date else known[-1]
                    footer = footer._replace(first_time=known[0], last_time=last, has_every_time=has_every_time)
            elif name == self.id_column and column.type in ("INTEGER", "BIGINT"):
                numbers = [bound for chunk in ids for bound in chunk[:2]]
                if numbers and all(numbers):
                    footer = footer._replace(first_id=min(map(int, numbers)), last_id=max(map(int, numbers)))
        return footer


def local_time(bound: str | None, zone: str) -> datetime | None:
    if not bound or not re.fullmatch(r"[12]\d{3}-[-\d :.+]+", bound):
        return None
    moment = datetime.fromisoformat(bound)
    if moment.tzinfo:
        moment = moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None)
    return moment if FIRST_DAY.year <= moment.year <= LAST_DAY.year else None


@lru_cache(maxsize=1024)
def columns_of(schema: str, table: TableSchema) -> tuple[Column, ...]:
    """A schema is a tree, listed depth first."""
    nodes = iter(json.loads(schema)[1:])
    columns = []
    for node in nodes:
        stored_name, type, _, _, field_id, _ = node
        name = present_name(stored_name, field_id, table)
        column = Column(name, type, stored_name, tuple(instants_in(node, nodes, ())))
        is_zoned = type.endswith(("TIME ZONE", "TZ_NS"))
        if name in table.instants and type.startswith("TIMESTAMP") and not is_zoned:
            column = column._replace(instants=((),))
        elif name in table.local_times and (is_zoned or column.instants):
            column = column._replace(instants=(), is_local=True)
        columns.append(column)
    return tuple(columns)


def present_name(stored_name: str, field_id: str | None, table: TableSchema) -> str:
    """A table's column is nameless once it has been dropped."""
    if table.names_by_id and field_id:
        return dict(table.names_by_id).get(int(field_id), "")
    return dict(table.stored_names).get(stored_name, "") if table.stored_names else stored_name


def instants_in(node: list[Any], later: Iterator[list[Any]], path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """INT96, and a time with only Parquet's older annotation, are instants by the format's definition."""
    _, type, stored_as, children, _, old_annotation = node
    if stored_as == "INT96" or old_annotation in ("TIMESTAMP_MILLIS", "TIMESTAMP_MICROS"):
        yield path
    for _ in range(int(children or 0)):
        child = next(later)
        found = list(instants_in(child, later, (*path, child[0])))
        if type and type.startswith("STRUCT") and not type.endswith("]"):
            yield from found
