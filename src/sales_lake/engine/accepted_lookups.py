"""Lookups change before the gate has judged them, so `sales_lines` reads the lake through those that last passed."""

import re
from typing import NamedTuple

from sales_lake.engine.lake import Lake, LoadedLookup
from sales_lake.engine.marks import Mark
from sales_lake.engine.state import VIEW, State
from sales_lake.sql import name

# A larger lookup would take too long to copy in every build, and is read as it is.
MAX_COPIED_ROWS = 1_000_000


class Copies(NamedTuple):
    view: str
    tables: dict[str, LoadedLookup]


COPIES = Mark("accepted lookups", Copies, lambda: Copies("", {}))


def accept_lookups(state: State, lakes: list[Lake]) -> None:
    """Copies the lookups that changed, and makes the view `accepted_sales`: `lake_sales` over those copies."""
    before = COPIES.get(state)
    loaded = {lake.table_of(lookup): lake.loaded(lookup) for lake in lakes for lookup in lake.settings.lookups}
    tables = {table: lookup for table, lookup in loaded.items() if lookup.rows <= MAX_COPIED_ROWS}
    now = Copies(VIEW.get(state, "lake_sales") if tables else "", tables)
    if now == before:
        return
    for table in before.tables.keys() - tables.keys():
        state.session.run(f"drop table if exists {state[f'accepted_{table}']}")
    for table, lookup in tables.items():
        if before.tables.get(table) != lookup:
            copy = state[f"accepted_{table}"]
            state.session.run(f"create or replace table {copy} as from {state[table]} where is_current")
    write_view(state, list(tables))
    COPIES.set(state, now)


def write_view(state: State, copied: list[str]) -> None:
    schema = str(state.schema)
    definition = state.session.value(
        "select sql from duckdb_views() "
        "where database_name = current_database() and schema_name = ? and view_name = 'lake_sales'",
        schema,
    )
    definition = definition.replace(".lake_sales ", ".accepted_sales ", 1)
    prefix = f"(?:{re.escape(schema)}|{re.escape(name(schema))})"
    for table in copied:
        definition = re.sub(rf'({prefix}\."?)({table})\b', r"\1accepted_\2", definition)
    state.session.run(f"drop view if exists {state['accepted_sales']}; {definition}")


def over_accepted_lookups(state: State, sql: str) -> str:
    return sql.replace(".lake_sales)", ".accepted_sales)") if COPIES.get(state).tables else sql
