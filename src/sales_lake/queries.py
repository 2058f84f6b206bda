"""The commands that print answers: from the database, or from a published state."""

import argparse
import csv
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sales_lake.database import open_database, open_storage
from sales_lake.engine.state import FORMAT, REPORTED_SETTINGS, SCHEMAS, State
from sales_lake.errors import Refusal, needs_extra
from sales_lake.project import database_and_state
from sales_lake.sql import Session, name, text

if TYPE_CHECKING:
    from sales_lake.publish.iceberg.history import History


def read_database() -> duckdb.DuckDBPyConnection:
    """A connection on which the marts go by their bare names, in the zone of the last build."""
    path, schema = database_and_state()
    connection = open_database(path, partial(print, file=sys.stderr), read_only=True)
    state = State(Session(connection), schema)
    if state.session.kind_of(schema, "marks"):
        present = set(state.session.column("select schema_name from duckdb_schemas()"))
        schemas = ",".join(name(each) for each in SCHEMAS.get(state) if each in present) or "main"
        zone = REPORTED_SETTINGS.get(state).get("sales_timezone", "UTC")
        state.session.run(f"set search_path = {text(schemas)}; set timezone = {text(zone)}")
    return connection


def require_current_format() -> None:
    """Only a build upgrades the database."""
    with read_database() as connection:
        state = State(Session(connection), database_and_state()[1])
        if not state.session.kind_of(str(state.schema), "format"):
            return
        if state.session.value(f"select version from {state['format']}") < FORMAT:
            raise Refusal("An earlier release wrote this database. Run `sales-lake build` first, which upgrades it.")


def last_settings(connection: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    sql = "select settings from build_runs where status = 'success' order by started_at desc limit 1"
    return next((json.loads(row[0]) for row in connection.sql(sql).fetchall()), {})


def query(options: argparse.Namespace) -> None:
    if options.as_of:
        with published() as history:
            connection = history.connect(options.sql, options.as_of)
    else:
        connection = read_database()
        open_storage(connection)
    with connection:
        show(connection, options.sql, options.format)


def workbook(options: argparse.Namespace) -> None:
    from sales_lake.workbook import write_workbook

    with read_database() as connection:
        open_storage(connection)
        write_workbook(Session(connection), options.file, options.marts)
    print(f"Wrote {options.file}")


def history(options: argparse.Namespace) -> None:
    connection = duckdb.connect()
    connection.execute("create table states (state varchar, published_at varchar, changed_tables varchar)")
    with published() as opened:
        for state, moment, tables in opened.states():
            row = [state, moment.isoformat(timespec="milliseconds"), " ".join(tables)]
            connection.execute("insert into states values (?, ?, ?)", row)
    show(connection, "from states", options.format)


def compare(options: argparse.Namespace) -> None:
    with published() as opened:
        show(opened.compare(options.mart, options.old, options.new), "from changes", options.format)


@contextmanager
def published() -> Iterator[History]:
    """The catalog that the environment names, or else the one that the last build published to."""
    with needs_extra("iceberg"):
        from sales_lake.publish.iceberg.catalog import open_catalog
        from sales_lake.publish.iceberg.history import History
    settings = {}
    (database, _) = database_and_state()
    if not os.environ.get("SALES_ICEBERG_CATALOG") and Path(database).exists():
        with read_database() as connection:
            settings = last_settings(connection)
    catalog_name, namespace = (
        os.environ.get(key.upper()) or settings.get(key) for key in ("sales_iceberg_catalog", "sales_iceberg_namespace")
    )
    if not catalog_name:
        raise Refusal("No catalog is set. Set SALES_ICEBERG_CATALOG, and build.")
    with open_catalog(catalog_name, database) as catalog:
        yield History(catalog, namespace or "analytics")


def show(connection: duckdb.DuckDBPyConnection, sql: str, format: str) -> None:
    if format == "table":
        if (relation := connection.sql(sql)) is not None:
            relation.show(max_rows=200, max_width=10_000)
        return
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(as_cell(column[0]) for column in connection.execute(sql).description)
    while rows := connection.fetchmany(10_000):
        writer.writerows(map(as_cell, row) for row in rows)


def as_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula. A leading quote keeps it text."""
    if isinstance(value, str) and re.match(r"[=@\t\r]|[+-](?![\d.]+$)", value):
        return f"'{value}"
    return f"{value:f}" if isinstance(value, Decimal) else value
