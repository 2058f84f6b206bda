"""Whose a table is, and whether a build may replace its rows."""

import json
from dataclasses import asdict

import duckdb
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Operation, Snapshot, ancestors_of

from sales_lake.errors import Refusal
from sales_lake.publish.builds import DEMO, Build, Owner
from sales_lake.publish.frozen import days_of, keep_frozen_days, may_lose_frozen_days
from sales_lake.publish.iceberg.catalog import BUILD_ID, name_of, summary_value

OWNER = "sales-lake.owner"
SOURCE = "sales-lake.source"
STARTED_AT = "sales-lake.started-at"


def owner_notes(build: Build) -> dict[str, str]:
    """For the summary of a snapshot."""
    return {BUILD_ID: build.id, SOURCE: build.source, STARTED_AT: str(build.started_at)}


def owner_property(build: Build) -> dict[str, str]:
    """A property can change with no snapshot, as it must when days are frozen and no row changes."""
    return {OWNER: json.dumps(asdict(build.owner))}


def recorded_owner(table: Table) -> Owner | None:
    return Owner(**json.loads(table.properties[OWNER])) if OWNER in table.properties else None


def owner_of(table: Table) -> Owner | None:
    """Tables from before the property have only their snapshots to tell."""
    last = last_change(table)
    if OWNER in table.properties or not last or not summary_value(last, BUILD_ID):
        return recorded_owner(table)
    return Owner(summary_value(last, BUILD_ID), summary_value(last, SOURCE), int(summary_value(last, STARTED_AT)))


def last_change(table: Table) -> Snapshot | None:
    """Compaction by a table service changes files, but no row."""
    ancestors = ancestors_of(table.current_snapshot(), table.metadata)
    return next((each for each in ancestors if not each.summary or each.summary.operation != Operation.REPLACE), None)


def check_owner(table: Table, build: Build) -> None:
    owner = owner_of(table)
    last = last_change(table)
    if owner and build.source == DEMO and build.is_stranger_to(owner):
        raise Refusal(
            f"The demo would replace the Iceberg table {name_of(table)}, which comes from the lake {owner.source}. "
            "Set sales_source to that lake, or choose another sales_iceberg_namespace."
        )
    if build.replace:
        return
    if last and not summary_value(last, BUILD_ID):
        problem = "was changed by another program"
    elif owner and build.is_stranger_to(owner):
        problem = f"was published from another lake, {owner.source}"
    elif owner and build.is_overtaken_by(owner):
        problem = "was published by a build that started after this one"
    else:
        return
    raise Refusal(
        f"The Iceberg table {name_of(table)} {problem}. Choose another sales_iceberg_namespace, "
        "or replace its rows with `dbt build --full-refresh --select int_gate+`."
    )


def check_frozen_days(connection: duckdb.DuckDBPyConnection, daily_sales: Table, build: Build) -> None:
    owner = owner_of(daily_sales)
    recorded = recorded_owner(daily_sales)
    if owner and owner.source != DEMO and not build.knows(owner) and may_lose_frozen_days(build, recorded):
        rows = daily_sales.scan(selected_fields=("day", "total_lines", "net_revenue")).to_arrow()
        place = f"The Iceberg table {name_of(daily_sales)}"
        keep_frozen_days(connection, days_of(connection.from_arrow(rows)), place, build, recorded)
