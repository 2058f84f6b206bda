"""Finds the tables in a source, and takes a sample of each."""

import os
import re
from dataclasses import replace

from sales_lake.engine.datasets import Dataset, DatasetId
from sales_lake.engine.listings import Listings
from sales_lake.engine.state import State
from sales_lake.errors import Refusal
from sales_lake.operations.inspection.tables import Table
from sales_lake.reader.batches import by_shape
from sales_lake.reader.columns import Columns, Dialect
from sales_lake.settings import Csv
from sales_lake.sources import Storage, absolute
from sales_lake.sources.names import contents_of, is_workbook
from sales_lake.stores import scheme_of
from sales_lake.texts.workbooks import Workbook

SAMPLE_FILES = 8
SAMPLE_ROWS = 20_000
MOST_TABLES = 100


class Sampler:
    def __init__(self, state: State, storage: Storage, csv: Csv) -> None:
        self.state = state
        self.storage = storage
        self.csv = csv
        self.listings = Listings(state, storage)
        self.count = 0
        # Why each place could not be sampled.
        self.left_out: dict[str, str] = {}

    def tables_in(self, source: str) -> list[Table]:
        """A folder is one table, unless the files or folders in it have other columns."""
        entries = self.entries(source)
        if not entries:
            return self.sample(source)
        groups: list[dict[str, Table]] = []
        sheets = []
        for entry in entries:
            tables = self.sample_or_leave(f"{source}/{entry}")
            if len(tables) != 1:
                sheets += tables
            elif group := next((each for each in groups if are_alike(tables[0], *each.values())), None):
                group[entry] = tables[0]
            else:
                groups.append({entry: tables[0]})
        if not groups and not sheets:
            raise Refusal("\n".join(f"{place}: {reason}" for place, reason in self.left_out.items()))
        return [as_one(group, source, entries, is_only=len(groups) == 1 and not sheets) for group in groups] + sheets

    def entries(self, source: str) -> list[str]:
        """The files and folders in it that could each be a table. None if it is plainly one."""
        root = absolute(source)
        is_folder = bool(scheme_of(root)) or os.path.isdir(root)
        names: set[str] = set()
        for file in self.storage.peek(root) if is_folder else ():
            name, slash, _ = file.path.partition("/")
            if "=" in name or name in ("_delta_log", "_spark_metadata") or len(names) > MOST_TABLES:
                return []
            if contents_of(f"{name}/a.parquet" if slash else name) != "no data":
                names.add(name)
        return sorted(names) if len(names) > 1 or any(map(is_workbook, names)) else []

    def sample_or_leave(self, place: str) -> list[Table]:
        try:
            tables = self.sample(place)
        except Refusal as refusal:
            self.left_out[place] = str(refusal).partition("\n")[0]
            return []
        if place.lower().endswith(".txt") and len(tables[0].types) < 3:
            self.left_out[place] = "It is no table."
            return []
        return tables

    def sample(self, source: str) -> list[Table]:
        """One table, or one for each sheet."""
        dataset = Dataset(DatasetId("sales"), source, "sales_source", csv=self.csv)
        listing = self.listings.look_at(dataset)
        listing = replace(
            listing, files=[each for each in listing.files if each.kind in ("data", "unsure")][-SAMPLE_FILES:]
        )
        newest = listing.files[-1:]
        sheets = Workbook(self.storage, newest[0]).reader.sheet_names if newest and is_workbook(newest[0].path) else []
        tables = []
        for sheet in sheets if len(sheets) > 1 else [None]:
            self.count += 1
            dataset = replace(dataset, id=DatasetId("sales", f"sample_{self.count}"), sheet=sheet)
            self.listings.record(dataset, listing)
            if table := self.table_of(dataset, is_text=listing.format == "text"):
                tables.append(table)
        if not tables:
            raise Refusal(f"The newest files of {source} have no rows to look at. Inspect one file that has.")
        return tables

    def table_of(self, dataset: Dataset, is_text: bool) -> Table | None:
        session = self.state.session
        batches = by_shape(self.listings.all_planned(dataset.id))
        if not batches:
            return None
        batch = max(batches, key=lambda each: len(each.files))
        query = Columns(session, batch, Dialect(self.state.prefix, "UTC", csv=self.csv)).all_columns(with_file_id=False)
        types = session.types(query)
        found = session.rows(f"select cast(columns(*) as varchar) from ({query}) limit {SAMPLE_ROWS}")
        rows = [dict(zip(types, row, strict=True)) for row in found]
        title = dataset.sheet or dataset.place.rpartition("/")[2].partition(".")[0]
        place = {"source": dataset.place} | ({"sheet": dataset.sheet} if dataset.sheet else {})
        name = re.sub(r"\W|^(?=\d)", "_", title.lower())
        return Table(session, self.state.prefix, name, place, query, types, rows, is_text)


def are_alike(table: Table, other: Table, *_: Table) -> bool:
    """Later files of a table may have gained some columns."""
    fewer, more = sorted(({column.lower() for column in each.types} for each in (table, other)), key=len)
    return table.is_text == other.is_text and fewer <= more and len(fewer) > len(more) / 2


def as_one(group: dict[str, Table], source: str, entries: list[str], is_only: bool) -> Table:
    """Several entries of a folder are read as the folder, less the others."""
    table = min(group.values(), key=lambda each: len(each.types))
    if len(group) == 1 and not (is_only and len(entries) == 1):
        return table
    others = "|".join(re.escape(entry) for entry in entries if entry not in group)
    place = {"source": source} | ({"exclude": f"^({others})(/|$)"} if others else {})
    name = table.name.rstrip("_0123456789") or table.name
    # Files of one table may be split by year, and their rows together show more of it.
    rows = [{column.lower(): value for column, value in row.items()} for each in group.values() for row in each.rows]
    together = [{column: row[column.lower()] for column in table.types} for row in rows]
    query = " union all by name ".join(f"({each.query})" for each in group.values())
    return replace(table, name=name, place=place, rows=together, query=query)
