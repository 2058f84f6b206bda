"""The live files of a Delta table."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any
from urllib.parse import unquote

from deltalake import DeltaTable

from sales_lake.errors import Refusal
from sales_lake.sources.files import Deletes, Key, TableSchema
from sales_lake.sources.tables import LiveFile, Table, location_of
from sales_lake.sql import digest
from sales_lake.stores import scheme_of
from sales_lake.stores.protocol import Store, address_of

# DuckDB knows the other types by Delta's names for them.
TYPES = {
    "string": "varchar",
    "long": "bigint",
    "short": "smallint",
    "byte": "tinyint",
    "binary": "blob",
    "timestamp": "timestamptz",
    "timestamp_ntz": "timestamp",
}

Field = dict[str, Any]


def read_delta(root: str, store: Store | None) -> Table:
    with reading(root):
        table = DeltaTable(root, storage_options=store.delta_options(root) if store else None)
        fields = json.loads(table.schema().to_json())["fields"]
        actions = table.get_add_actions()

    def column(name: str) -> list[Any]:
        return list(actions.column(name).to_pylist()) if name in actions.column_names else [None] * actions.num_rows

    types = {field["name"]: field["type"] for field in fields}
    vectors = Vectors(table, root)
    files = []
    for path, size, partition, vector in zip(
        *map(column, ("path", "size_bytes", "partition", "deletion_vector")), strict=True
    ):
        location = located(root, path)
        keys = tuple(key_of(name, value, types[name]) for name, value in (partition or {}).items())
        deletes = vector and Deletes(digest(vector), partial(vectors.positions, location, vector["cardinality"]))
        files.append(LiveFile(location, size, keys, deletes))
    is_mapped = table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none"
    return Table(root, files, schema_of(root, fields, is_mapped))


@contextmanager
def reading(root: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The errors of Arrow's streams have no class of their own.
        reason = str(error).strip().partition("\n")[0]
        raise Refusal(f"Cannot read the Delta table {root}: {reason}\nCheck its _delta_log, and your access.") from None


def located(root: str, path: str) -> str:
    if ":/" in path:
        return location_of(unquote(path))
    bucket = address_of(root).bucket_url if scheme_of(root) else ""
    return bucket + unquote(path) if path.startswith("/") else f"{root}/{unquote(path)}"


class Vectors:
    """A table's deletion vectors. They are fetched only in a build that finds a new one."""

    def __init__(self, table: DeltaTable, root: str) -> None:
        self.table = table
        self.root = root

    @cached_property
    def masks(self) -> dict[str, Any]:
        """By the file's real path: whether each row is kept."""
        with reading(self.root):
            found = self.table.deletion_vectors().read_all()
        paths = found.column("filepath").to_pylist()
        masks = found.column("selection_vector")
        return {real_path(located(self.root, path)): masks[number] for number, path in enumerate(paths)}

    def positions(self, location: str, count: int) -> list[int]:
        mask = self.masks.get(real_path(location))
        positions = [position for position, is_kept in enumerate([] if mask is None else mask.as_py()) if not is_kept]
        if len(positions) != count:
            raise Refusal(
                f"The deletion vector of {location} has {len(positions):,} rows, and the table's log says {count:,}. "
                "Repair the table."
            )
        return positions


def real_path(location: str) -> str:
    """deltalake follows links."""
    return location if "://" in location else os.path.realpath(location)


def key_of(name: str, value: Any, kind: str) -> Key:
    if isinstance(value, bytes):
        value = "".join(f"\\x{byte:02X}" for byte in value)
    return Key(name.lower(), None if value is None else str(value), TYPES.get(kind, kind).upper())


def schema_of(root: str, fields: list[Field], is_mapped: bool) -> TableSchema:
    """Under column mapping, files hold made-up names. Those from before it was turned on have no field ids."""
    mapped = fields if is_mapped else []
    remedy = "Such column mapping is read only for top-level columns. Set delta.columnMapping.mode to none."
    return TableSchema(
        columns=tuple(field["name"] for field in fields),
        names_by_id=tuple((int(field["metadata"]["delta.columnMapping.id"]), field["name"]) for field in mapped),
        stored_names=tuple((stored_name(field), field["name"]) for field in mapped),
        instants=tuple(field["name"] for field in fields if field["type"] == "timestamp"),
        local_times=tuple(field["name"] for field in fields if field["type"] == "timestamp_ntz"),
        unreadable=tuple(
            (field["name"], f"The Delta table {root} stores {nested['name']} under another name. {remedy}")
            for field in mapped
            for nested in fields_within(field["type"])
            if stored_name(nested) != nested["name"]
        ),
    )


def stored_name(field: Field) -> str:
    return str(field["metadata"].get("delta.columnMapping.physicalName", field["name"]))


def fields_within(kind: str | dict[str, Any]) -> Iterator[Field]:
    if isinstance(kind, dict):
        for field in kind.get("fields", []):
            yield field
            yield from fields_within(field["type"])
        for part in ("elementType", "keyType", "valueType"):
            yield from fields_within(kind.get(part, ""))
