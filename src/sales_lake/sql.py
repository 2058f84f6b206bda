"""Quoting, and a thin typed front for a DuckDB connection."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

Node = dict[str, Any]


def text(value: object) -> str:
    return "null" if value is None else "'" + str(value).replace("'", "''") + "'"


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def patterns(locations: Iterable[str]) -> str:
    """Paths as a constant list. DuckDB expands every path as a pattern, so its wildcards are escaped."""
    escaped = re.sub(r"[\[*?]", r"[\g<0>]", "\\".join(locations))
    # No listed name holds a backslash, and one text parses far faster than a list of them.
    return f"string_split({text(escaped)}, '\\')"


def values(columns: Mapping[str, str], rows: Sequence[Sequence[Any]]) -> str:
    """Python rows as a query. They travel as JSON, which is quick and needs no Arrow."""
    arrays = zip(*rows, strict=True) if rows else [()] * len(columns)
    items = (
        f"unnest(from_json({text(json.dumps(array, default=str))}, {text(json.dumps([type]))})) as {name(column)}"
        for (column, type), array in zip(columns.items(), arrays, strict=True)
    )
    return f"select {', '.join(items)}"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def walk(tree: Any, skip: str | None = None) -> Iterator[Node]:
    """Every node of a syntax tree, but for those below a part named `skip`."""
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending.extend(item.values() if skip not in item else (item | {skip: None}).values())
        elif isinstance(item, list):
            pending.extend(item)


def relation_of(table: Node) -> str:
    """A table in a syntax tree, by its quoted name."""
    return ".".join(name(table[part]) for part in ("catalog_name", "schema_name", "table_name") if table[part])


def without_database(sql: str, database: str) -> str:
    """Takes the name out of `"database"."schema".table`. It stays before a schema of that name, which needs it."""
    prefix = re.escape(f"{name(database)}.")
    return re.sub(rf'(?<!\.){prefix}(?!{prefix})(?="[^"]*"\.)', "", sql)


def for_a_view(sql: str, database: str) -> str:
    """A view drops the database from a table's name, but not from a text. A schema of the same name needs it."""
    prefix = re.escape(f"{name(database)}.{name(database)}.")
    portable = without_database(sql, database)
    return re.sub(rf'{prefix}"[^"]*"', lambda table: f"query_table({text(table[0])})", portable)


class Session:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def rows(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        return (self.connection.execute(sql, parameters) if parameters else self.connection.execute(sql)).fetchall()

    def run(self, sql: str, *parameters: object) -> None:
        self.rows(sql, *parameters)

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def database(self) -> str:
        return str(self.value("select current_database()"))

    def memory_limit(self) -> int:
        """In bytes."""
        return int(self.value("select parse_formatted_bytes(current_setting('memory_limit'))"))

    def types(self, query: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self.rows(f"describe select * from ({query}\n)")}

    def kind_of(self, schema: str, table: str) -> str | None:
        """`table`, `view`, or None if there is no such relation."""
        where = "database_name = current_database() and lower(schema_name) = lower($1)"
        for kind in ("table", "view"):
            if self.rows(
                f"select 1 from duckdb_{kind}s() where {where} and lower({kind}_name) = lower($2)", schema, table
            ):
                return kind
        return None

    def parse(self, sql: str) -> Node:
        """DuckDB's own syntax tree. It has `error_message` if the SQL is not a query."""
        tree: Node = json.loads(self.value("select json_serialize_sql(?)", sql))
        return tree

    def unparse(self, tree: Node) -> str:
        return str(self.value("select json_deserialize_sql(?)", json.dumps(tree)))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("begin")
        try:
            yield
        except BaseException:
            with suppress(duckdb.Error):
                self.run("rollback")
            raise
        self.run("commit")
