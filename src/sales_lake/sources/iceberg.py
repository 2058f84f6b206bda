"""The live files of an Iceberg table's current snapshot."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError
from pyiceberg.io.pyarrow import pyarrow_to_schema
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestEntry
from pyiceberg.schema import Schema, index_name_by_id
from pyiceberg.table import Table as IcebergTable
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import NestedField
from pyiceberg.utils.config import Config

from sales_lake.errors import Refusal
from sales_lake.redaction import redacted
from sales_lake.sources.files import Key, TableSchema
from sales_lake.sources.folders import ICEBERG_FORM
from sales_lake.sources.iceberg_deletes import REWRITE, position_deletes, refuse_equality_deletes
from sales_lake.sources.iceberg_stores import catalog_store
from sales_lake.sources.tables import LiveFile, Table, location_of
from sales_lake.stores import scheme_of

TYPES = {"string": "varchar", "long": "bigint", "int": "integer"}
TYPES |= {name: name for name in ("boolean", "float", "double", "date", "time", "timestamp", "timestamptz")}


def read_iceberg(url: str, setting: str) -> Table:
    if not (parts := re.fullmatch(r"iceberg://([^/@]+)/([^/]+\.[^/]+)", url)):
        raise Refusal(f"{setting} must name an Iceberg table as {ICEBERG_FORM}, not {url}.")
    catalog_name, name = parts.groups()
    properties: dict[str, Any] = {}
    try:
        # Read afresh: pyiceberg keeps the configuration that it found when it was imported.
        properties = dict(Config().get_catalog_config(catalog_name.lower()) or {})
        with load_catalog(catalog_name, **properties) as catalog:
            return describe(catalog.load_table(name), url)
    except NoSuchTableError, NoSuchNamespaceError:
        raise Refusal(f'The Iceberg catalog "{catalog_name}" has no table {name}. Check {setting}.') from None
    except Refusal:
        raise
    except Exception as error:  # Each kind of catalog raises its own client's errors.
        raise Refusal(
            f"Cannot read {url} ({setting}): {redacted(str(error), properties)}\n"
            "Check the catalog's PYICEBERG_CATALOG__* variables or .pyiceberg.yaml."
        ) from None


def describe(table: IcebergTable, url: str) -> Table:
    entries = live_entries(table)
    files = data_files(entries, url)
    refuse_equality_deletes(entries, url)
    deletes = position_deletes(table.io, entries)
    if names_may_mislead(table):
        for file in files:
            refuse_misleading_names(table, file, url)
    columns = {field.field_id: field for field in table.schema().fields}
    identities = {
        spec_id: [
            (position, columns[field.source_id])
            for position, field in enumerate(spec.fields)
            if isinstance(field.transform, IdentityTransform) and field.source_id in columns
        ]
        for spec_id, spec in table.specs().items()
    }
    defaults = {
        field.field_id: key
        for field in fields_with_defaults(table, url)
        if (key := key_of(field, field.initial_default))
    }
    live = []
    for file in files:
        # A file need not hold the columns that it is partitioned by, nor those added with a default since.
        keys = defaults | {
            field.field_id: key for at, field in identities[file.spec_id] if (key := key_of(field, file.partition[at]))
        }
        location = location_of(file.file_path)
        live.append(LiveFile(location, file.file_size_in_bytes, tuple(keys.values()), deletes.get(file.file_path)))
    store = catalog_store(scheme_of(live[0].location), table.io.properties) if live else None
    data_path = table.properties.get("write.data.path")
    return Table(location_of(table.location()), live, schema_of(table), store, data_path and location_of(data_path))


def data_files(entries: list[ManifestEntry], url: str) -> list[DataFile]:
    files = [entry.data_file for entry in entries if entry.data_file.content == DataFileContent.DATA]
    for file in files:
        if file.file_format != FileFormat.PARQUET:
            raise Refusal(f"{file.file_path} of {url} is not Parquet. Set write.format.default. {REWRITE}")
    return files


def live_entries(table: IcebergTable) -> list[ManifestEntry]:
    """Of data files and of delete files."""
    snapshot = table.current_snapshot()
    with ThreadPoolExecutor(16) as pool:
        listed = pool.map(
            lambda it: it.fetch_manifest_entry(table.io), snapshot.manifests(table.io) if snapshot else []
        )
        return [entry for entries in listed for entry in entries]


def schema_of(table: IcebergTable) -> TableSchema:
    fields = table.schema().fields
    return TableSchema(
        columns=tuple(field.name for field in fields),
        names_by_id=tuple((field.field_id, field.name) for field in fields),
        instants=tuple(field.name for field in fields if str(field.field_type) in ("timestamptz", "timestamptz_ns")),
        local_times=tuple(field.name for field in fields if str(field.field_type) in ("timestamp", "timestamp_ns")),
    )


def duckdb_type(field: NestedField) -> str | None:
    kind = str(field.field_type)
    return kind.replace(" ", "") if kind.startswith("decimal") else TYPES.get(kind)


def key_of(field: NestedField, value: Any) -> Key | None:
    if not (kind := duckdb_type(field)):
        return None
    if isinstance(value, int) and kind in ("date", "time", "timestamp", "timestamptz"):
        value = IdentityTransform[int]().to_human_string(field.field_type, value)
    return Key(field.name.lower(), None if value is None else str(value), kind.upper())


def fields_with_defaults(table: IcebergTable, url: str) -> list[NestedField]:
    schema = table.schema()
    fields = [field for field in map(schema.find_field, schema.field_ids) if field.initial_default is not None]
    for field in fields:
        if field not in schema.fields or not duckdb_type(field):
            raise Refusal(
                f"{schema.find_column_name(field.field_id)} of {url} has a default, which is read only for top-level "
                "numbers, times and text. Copy the rows to a new table."
            )
    return fields


def names_may_mislead(table: IcebergTable) -> bool:
    """The reader goes by name for nested fields, and in files that were added without field ids."""
    by_id = not table.name_mapping()
    return any(misleading_name(schema, table.schema(), by_id) for schema in table.schemas().values())


def misleading_name(stored: Schema, now: Schema, by_id: bool) -> str | None:
    """A field that would be read under another name than its present one, or as another field."""
    names = index_name_by_id(now)
    taken = set(names.values())
    for column in stored.fields:
        if by_id and column.field_id not in names:
            continue
        read_as = column.model_copy(update={"name": names[column.field_id]}) if by_id else column
        for field_id, name in index_name_by_id(Schema(read_as)).items():
            if names[field_id] != name if field_id in names else name in taken:
                return name
    return None


def refuse_misleading_names(table: IcebergTable, file: DataFile, url: str) -> None:
    with table.io.new_input(file.file_path).open() as stream:
        arrow = pq.read_schema(stream)
    has_ids = all(b"PARQUET:field_id" in (field.metadata or {}) for field in arrow)
    stored = pyarrow_to_schema(arrow, table.name_mapping(), downcast_ns_timestamp_to_us=True)
    if name := misleading_name(stored, table.schema(), by_id=has_ids):
        raise Refusal(
            f"{url} has renamed or replaced {name} since {file.file_path} was written. That is followed only for "
            f"top-level columns in files with field ids. {REWRITE}"
        )
