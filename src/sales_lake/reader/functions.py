"""What DuckDB's catalog says of the functions in a query: which of them vary, and which are the user's macros."""

from collections.abc import Iterator
from typing import NamedTuple

from sales_lake.sql import Node, Session, text, walk

# SQL writes these without brackets, so the parser takes them for columns.
CLOCKS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
# "Consistent within a query" also covers all that depends on the zone. Those with no argument read the clock.
CATALOG = """
    select
        function_name, len(parameters), macro_definition, internal,
        stability = 'VOLATILE' and function_name != 'error'
        or stability = 'CONSISTENT_WITHIN_QUERY' and (
            len(parameters) = 0 and varargs is null
            or len(parameters) = 1 and function_name in ('age', 'getvariable', 'current_setting')
        )
    from duckdb_functions()
"""


class Overload(NamedTuple):
    arguments: int
    body: str | None
    is_built_in: bool
    varies: bool


class Calls(NamedTuple):
    varying: list[str]
    macros: list[Node]


built_in: dict[str, list[Overload]] = {}


def overloads(session: Session, function: str) -> list[Overload]:
    """Reading the catalog is slow, so DuckDB's own functions are read once. A user's macro can change at any time."""
    if not built_in:
        found: dict[str, list[Overload]] = {}
        for name, *overload in session.rows(f"{CATALOG} where internal"):
            found.setdefault(name, []).append(Overload(*overload))
        built_in.update(found | {name: [] for name in ("unnest", "unlist", "list", "try") if name not in found})
    if function in built_in:
        return built_in[function]
    return [Overload(*row[1:]) for row in session.rows(f"{CATALOG} where lower(function_name) = {text(function)}")]


def calls_in(session: Session, tree: Node) -> Calls:
    """Follows macros into their bodies."""
    calls = Calls([], [])
    seen = set[tuple[str, int]]()
    pending = [tree]
    while pending:
        for function, arguments in sorted(set(functions_of(pending.pop())) - seen):
            seen.add((function, arguments))
            if function in CLOCKS:
                calls.varying.append(function)
                continue
            for overload in overloads(session, function):
                if overload.varies and overload.arguments == arguments:
                    calls.varying.append(function)
                if overload.body and (not overload.is_built_in or "current_" in overload.body):
                    is_query = overload.body.upper().startswith(("SELECT", "WITH"))
                    pending.append(session.parse(overload.body if is_query else f"select {overload.body}"))
                    calls.macros.extend([] if overload.is_built_in else pending[-1:])
    return calls


def functions_of(tree: Node) -> Iterator[tuple[str, int]]:
    for node in walk(tree):
        if node.get("class") == "FUNCTION" and not node["is_operator"]:
            yield node["function_name"].lower(), len(node["arguments"])
        elif node.get("class") == "COLUMN_REF" and node["column_names"][0].lower() in CLOCKS:
            yield node["column_names"][0].lower(), 0
