"""Shows what a source holds, and the settings that would read it."""

import re
from collections import defaultdict
from dataclasses import replace

import duckdb

from sales_lake.engine.lake import Lake
from sales_lake.engine.state import State
from sales_lake.errors import Refusal
from sales_lake.given import validated
from sales_lake.operations.guesses import Star, Table
from sales_lake.reader.batches import by_shape
from sales_lake.reader.mapping import Mapping
from sales_lake.sales_sources import sources_of
from sales_lake.sources import File, Storage, absolute
from sales_lake.sql import Session

SAMPLE_FILES, SAMPLE_ROWS, SHOWN_VALUES, MOST_TABLES = 8, 20_000, 3, 20


def inspect(source: str, csv: str | None = None) -> str:
    """`csv` is the setting sales_csv, as given."""
    with duckdb.connect() as connection:
        state = State(Session(connection), None)
        state.create()
        (settings,) = sources_of(validated({"source": source, "csv": csv or {}}))
        lake = Lake(state, Storage(connection), Mapping(state.session, settings), absolute(source))
        tables = tables_in(lake, source.rstrip("/"))
    lines = []
    for table in tables:
        width, type_width = max(map(len, table.types)), max(map(len, table.types.values()))
        lines.append(f"# {table.source}")
        for column, type in table.types.items():
            samples = list(dict.fromkeys(repr(str(value))[1:-1][:30] for value in table.values(column)))[:SHOWN_VALUES]
            lines.append(f"#   {column:{width}}  {type:{type_width}}  {', '.join(samples)}")
        lines.append("")
    return "\n".join([*lines, "# For dbt_project.yml. CHECK marks what could not be told.", *Star(tables).settings()])


def tables_in(lake: Lake, source: str) -> list[Table]:
    """A folder is one table, unless the files or folders in it have mostly other columns."""
    listing = lake.listings.look_at(lake.dataset)
    entries: dict[str, list[File]] = defaultdict(list)
    for file in listing.files:
        if file.kind == "data":
            entries[file.path.partition("/")[0]].append(file)

    def sampled(name: str, place: str, files: list[File]) -> Table | None:
        lake.listings.record(lake.dataset, replace(listing, files=files[-SAMPLE_FILES:]))
        planned = lake.all_planned()
        if not (batches := by_shape(planned)):
            return None
        query = lake.raw_rows(max(batches, key=lambda batch: len(batch.files)), with_file_id=False)
        types = lake.session.types(query)
        found = lake.session.rows(f"select cast(columns(*) as varchar) from ({query}) limit {SAMPLE_ROWS}")
        rows = [dict(zip(types, row, strict=True)) for row in found]
        keys = {column for column in types if len({row[column] for row in rows}) == len(rows)}
        return Table(re.sub(r"\W|^\d", "_", name.partition(".")[0].lower()), place, types, rows, keys)

    if 1 < len(entries) <= MOST_TABLES and not listing.is_table and not any("=" in entry for entry in entries):
        tables = [table for entry, files in entries.items() if (table := sampled(entry, f"{source}/{entry}", files))]
        names = [{column.lower() for column in table.types} for table in tables]
        if any(len(each & names[0]) < len(each | names[0]) / 2 for each in names):
            return tables
    if whole := sampled("sales", source, [file for files in entries.values() for file in files]):
        return [whole]
    raise Refusal(f"The newest files of {source} have no rows to look at. Inspect one file that has.")
