"""Commits to the catalog. pyiceberg's transactions delete their files on a conflict, even one with themselves."""

# mypy knows the fields of pyiceberg's models only by their hyphenated aliases.
# mypy: disable-error-code="call-arg"

from collections.abc import Callable
from contextlib import suppress

from pyiceberg.table import Table
from pyiceberg.table.refs import MAIN_BRANCH
from pyiceberg.table.update import AssertCurrentSchemaId, AssertRefSnapshotId, AssertTableUUID, TableUpdate
from pyiceberg.utils.properties import property_as_bool


def commit(table: Table, updates: list[TableUpdate], has_landed: Callable[[], bool]) -> None:
    """Applies `updates` unless another writer came first, and brings `table` up to date.

    When an answer is lost, the client's resend conflicts with its first copy. So after any failure the table is
    read again, and `has_landed` has the last word.
    """
    before = table.metadata
    requirements = (
        AssertTableUUID(uuid=before.table_uuid),
        AssertRefSnapshotId(ref=MAIN_BRANCH, snapshot_id=before.current_snapshot_id),
        AssertCurrentSchemaId(current_schema_id=before.current_schema_id),
    )
    try:
        answer = table.catalog.commit_table(table, requirements, tuple(updates))
        table.metadata = answer.metadata
        table.metadata_location = answer.metadata_location
    except Exception:
        table.refresh()
        if not has_landed():
            raise
    if may_delete(table) and property_as_bool(table.properties, "write.metadata.delete-after-commit.enabled", False):
        logged = {entry.metadata_file for entry in table.metadata.metadata_log}
        delete_files(table, {entry.metadata_file for entry in before.metadata_log} - logged)


def may_delete(table: Table) -> bool:
    return property_as_bool(table.properties, "gc.enabled", True)


def delete_files(table: Table, paths: set[str]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):  # Some catalogs delete them too.
            table.io.delete(path)
