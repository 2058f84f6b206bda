"""Brings each Iceberg table up to its mart, replacing only the months that differ.

Each snapshot records a digest of every month. The difference is therefore found from the catalog
alone, and a crash, a rerun or another machine can never count a month twice.
"""

# mypy knows the fields of pyiceberg's models only by their hyphenated aliases.
# mypy: disable-error-code="call-arg"

import json
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from pyiceberg.exceptions import CommitFailedException, TableAlreadyExistsError
from pyiceberg.io.pyarrow import UnsupportedPyArrowTypeException
from pyiceberg.table import Table
from pyiceberg.table.refs import MAIN_BRANCH, SnapshotRefType
from pyiceberg.table.snapshots import Snapshot
from pyiceberg.table.update import (
    AddSnapshotUpdate,
    SetPropertiesUpdate,
    SetSnapshotRefUpdate,
    TableUpdate,
    update_table_metadata,
)

from sales_lake.errors import Refusal
from sales_lake.publish.builds import Build
from sales_lake.publish.exports import Mart
from sales_lake.publish.iceberg import owners
from sales_lake.publish.iceberg.catalog import open_catalog, summary_value
from sales_lake.publish.iceberg.commits import commit
from sales_lake.publish.iceberg.expire import LINE, expire_states, line_of_next_state
from sales_lake.publish.iceberg.layout import layout_updates
from sales_lake.publish.iceberg.months import Months
from sales_lake.publish.iceberg.snapshots import SnapshotWriter

DIGEST = "sales-lake.digest"
DIGESTS = "sales-lake.digests"
DEFAULT_PROPERTIES = {"write.metadata.delete-after-commit.enabled": "true", "write.metadata.previous-versions-max": "5"}


def publish_marts(
    connection: duckdb.DuckDBPyConnection,
    marts: list[Mart],
    build: Build,
    *,
    catalog: str,
    namespace: str,
    database: str,
    keep_days: int,
) -> list[str]:
    """Returns the names of the tables that got a new state. Every table is checked before the first is changed."""
    published = []
    with open_catalog(catalog, database) as opened:
        if not opened.namespace_exists(namespace):
            opened.create_namespace(namespace)
        present = {identifier[-1] for identifier in opened.list_tables(namespace)}
        tables = {mart.name: opened.load_table(f"{namespace}.{mart.name}") for mart in marts if mart.name in present}
        for table in tables.values():
            owners.check_owner(table, build)
        for table in tables.values():
            build.give_way_to(owners.recorded_owner(table), f"the Iceberg tables in {namespace}")
        if "daily_sales" in tables:
            owners.check_frozen_days(connection, tables["daily_sales"], build)
        for mart in marts:
            identifier = f"{namespace}.{mart.name}"
            months = Months(connection, mart)
            with explained(identifier):
                table = tables.get(mart.name) or opened.create_table(identifier, months.schema)
                if publish_mart(table, mart, months, build):
                    expire_states(table, keep_days)
                    published.append(mart.name)
    return published


@contextmanager
def explained(identifier: str) -> Iterator[None]:
    try:
        yield
    except CommitFailedException, TableAlreadyExistsError:
        raise Refusal(
            f"Another writer changed the Iceberg table {identifier} during this build. "
            "Make sure that only one job publishes there, and build again."
        ) from None
    except UnsupportedPyArrowTypeException as error:
        raise Refusal(f"The Iceberg table {identifier} cannot hold its mart. {error}. Cast it in the mart.") from None


def publish_mart(table: Table, mart: Mart, months: Months, build: Build) -> bool:
    updates, snapshot = next_state(table, mart, months, build)
    if snapshot or not build.is_described_by(owners.recorded_owner(table)):
        missing = {name: value for name, value in DEFAULT_PROPERTIES.items() if name not in table.properties}
        updates.append(SetPropertiesUpdate(updates=missing | owners.owner_property(build)))

        def has_landed() -> bool:
            if snapshot:
                return table.snapshot_by_id(snapshot.snapshot_id) is not None
            return owners.recorded_owner(table) == build.owner

        commit(table, updates, has_landed)
    return snapshot is not None


def next_state(table: Table, mart: Mart, months: Months, build: Build) -> tuple[list[TableUpdate], Snapshot | None]:
    """Writes the files of the state that the table lacks, if any, and returns the updates that would publish it."""
    last = owners.last_change(table)
    has_columns = {field.name for field in table.schema().fields} == set(months.schema.names)
    if last and summary_value(last, DIGEST) == mart.digest and has_columns:
        return [], None
    layout = layout_updates(table, months)
    wanted = months.digests()
    # Null where another program wrote last, so that no month is taken on trust.
    present = json.loads(summary_value(last, DIGESTS) or "null") if last and not layout else None
    if wanted == present:
        return [], None
    unchanged = {month for month, _ in wanted.items() & (present or {}).items()}
    notes = owners.owner_notes(build) | {
        DIGEST: mart.digest,
        DIGESTS: json.dumps(wanted, separators=(",", ":")),
        LINE: line_of_next_state(table, build.id),
    }
    writer = SnapshotWriter(table, update_table_metadata(table.metadata, tuple(layout)) if layout else table.metadata)
    snapshot = writer.write(months, sorted(wanted.keys() - unchanged), unchanged, notes)
    main = table.refs().get(MAIN_BRANCH)
    retention = main.model_dump(include={"min_snapshots_to_keep", "max_snapshot_age_ms"}) if main else {}
    return [
        *layout,
        AddSnapshotUpdate(snapshot=snapshot),
        SetSnapshotRefUpdate(
            ref_name=MAIN_BRANCH, type=SnapshotRefType.BRANCH, snapshot_id=snapshot.snapshot_id, **retention
        ),
        SetSnapshotRefUpdate(ref_name=build.id, type=SnapshotRefType.TAG, snapshot_id=snapshot.snapshot_id),
    ], snapshot
