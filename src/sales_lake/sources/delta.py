"""The live files of a Delta table."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from deltalake import DeltaTable
from deltalake.exceptions import DeltaError

from sales_lake.errors import Refusal
from sales_lake.sources.files import Key
from sales_lake.sources.tables import LiveFile, Table, location_of

if TYPE_CHECKING:
    from sales_lake.sources.s3 import ListedS3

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


def read_delta(root: str, s3: ListedS3 | None) -> Table:
    try:
        table = DeltaTable(root, storage_options=storage_options(s3) if s3 else None)
        fields = json.loads(table.schema().to_json())["fields"]
        actions = table.get_add_actions()
    except (DeltaError, OSError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise Refusal(f"Cannot read the Delta table {root}: {reason}\nCheck its _delta_log, and your access.") from None

    def column(name: str) -> list[Any]:
        return list(actions.column(name).to_pylist()) if name in actions.column_names else [None] * actions.num_rows

    types = {field["name"]: field["type"] for field in fields}
    files = []
    for path, size, partition, vector in zip(
        *map(column, ("path", "size_bytes", "partition", "deletion_vector")), strict=True
    ):
        location = location_of(unquote(path)) if ":/" in path else f"{root}/{unquote(path)}"
        if vector:
            raise Refusal(
                f"{location} has a deletion vector, so its deleted rows would count. Turn off the Delta table's "
                "delta.enableDeletionVectors, and run REORG TABLE ... APPLY (PURGE)."
            )
        keys = tuple(key_of(name, value, types[name]) for name, value in (partition or {}).items())
        files.append(LiveFile(location, size, keys))
    is_mapped = table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none"
    return Table(root, files, tuple(types), names_by_id(root, fields) if is_mapped else {})


def key_of(name: str, value: Any, kind: str) -> Key:
    if isinstance(value, bytes):
        value = "".join(f"\\x{byte:02X}" for byte in value)
    return Key(name.lower(), None if value is None else str(value), TYPES.get(kind, kind).upper())


def names_by_id(root: str, fields: list[Field]) -> dict[int, str]:
    """Under column mapping, files hold made-up names and field ids. Files from before it was turned on have no ids."""
    are_all_mapped = all(stored_name(field).startswith("col-") for field in fields)
    nested = [each for field in fields for each in fields_within(field["type"])]
    for field in nested if are_all_mapped else fields + nested:
        if stored_name(field) != field["name"]:
            raise Refusal(
                f"The Delta table {root} stores {field['name']} under another name. Such column mapping is read only "
                "for top-level columns, in a table that always had it. Set delta.columnMapping.mode to none."
            )
    return {int(field["metadata"]["delta.columnMapping.id"]): field["name"] for field in fields}


def stored_name(field: Field) -> str:
    return str(field["metadata"].get("delta.columnMapping.physicalName", field["name"]))


def fields_within(kind: str | dict[str, Any]) -> Iterator[Field]:
    if isinstance(kind, dict):
        for field in kind.get("fields", []):
            yield field
            yield from fields_within(field["type"])
        for part in ("elementType", "keyType", "valueType"):
            yield from fields_within(kind.get(part, ""))


def storage_options(s3: ListedS3) -> dict[str, str]:
    """deltalake has an S3 client of its own. It gets the endpoint and the keys that s3fs found."""
    from fsspec.asyn import sync

    client = s3.s3
    options = {"aws_region": client.meta.region_name.replace("aws-global", "us-east-1")}
    if not client.meta.endpoint_url.endswith(".amazonaws.com"):
        options |= {"aws_endpoint_url": client.meta.endpoint_url, "aws_allow_http": "true"}
    if s3.requester_pays:
        options["aws_request_payer"] = "true"
    if s3.anon:
        return options | {"aws_skip_signature": "true"}
    keys = sync(s3.loop, client._get_credentials().get_frozen_credentials)
    options |= {"aws_access_key_id": keys.access_key, "aws_secret_access_key": keys.secret_key}
    return options | ({"aws_session_token": keys.token} if keys.token else {})
