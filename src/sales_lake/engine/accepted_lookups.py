"""Lookups change before the gate has judged them, so `sales_lines` reads the lake through those that last passed."""

import re

from sales_lake.engine.state import State
from sales_lake.sql import name

# A larger lookup would take too long to copy in every build, and is read as it is.
MAX_COPIED_ROWS = 1_000_000
MARK = "accepted lookups"


def accept_lookups(state: State, lookups: list[str]) -> None:
    """Copies the lookups that changed, and makes the view `accepted_sales`: `lake_sales` over those copies."""
    before = state.mark(MARK)
    if not lookups and not before:
        return
    loaded = {lookup: state.mark(f"lookup {lookup}") for lookup in lookups}
    copied = {lookup: mark for lookup, mark in loaded.items() if mark["rows"] <= MAX_COPIED_ROWS}
    now = {"view": state.mark("view lake_sales"), "copied": copied} if copied else None
    if now == before:
        return
    copied_before = before["copied"] if before else {}
    for lookup in copied_before.keys() - copied.keys():
        state.session.run(f"drop table if exists {state[f'accepted_lookup_{lookup}']}")
    for lookup, mark in copied.items():
        if copied_before.get(lookup) != mark:
            copy = state[f"accepted_lookup_{lookup}"]
            state.session.run(f"create or replace table {copy} as from {state[f'lookup_{lookup}']} where is_current")
    write_view(state, list(copied))
    state.set_mark(MARK, now)


def write_view(state: State, copied: list[str]) -> None:
    schema = str(state.schema)
    definition = state.session.value(
        "select sql from duckdb_views() "
        "where database_name = current_database() and schema_name = ? and view_name = 'lake_sales'",
        schema,
    )
    definition = definition.replace(".lake_sales ", ".accepted_sales ", 1)
    prefix = f"(?:{re.escape(schema)}|{re.escape(name(schema))})"
    for lookup in copied:
        definition = re.sub(rf'({prefix}\."?)(lookup_{lookup})\b', r"\1accepted_\2", definition)
    state.session.run(f"drop view if exists {state['accepted_sales']}; {definition}")


def over_accepted_lookups(state: State, sql: str) -> str:
    return sql.replace(".lake_sales)", ".accepted_sales)") if state.mark(MARK) else sql
