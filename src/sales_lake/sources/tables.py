"""What Delta and Iceberg tables have in common."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from sales_lake.errors import Refusal
from sales_lake.sources import local
from sales_lake.sources.files import Deletes, File, Key, TableSchema, as_file
from sales_lake.stores import scheme_of
from sales_lake.stores.protocol import Store

if TYPE_CHECKING:
    from sales_lake.stores.listed import ListedStore


class LiveFile(NamedTuple):
    location: str
    size_bytes: int
    keys: tuple[Key, ...]
    deletes: Deletes | None = None


@dataclass(frozen=True)
class Table:
    root: str
    files: list[LiveFile]
    schema: TableSchema
    store: Store | None = None  # If the catalog has its own endpoint or keys.
    data_folder: str | None = None  # Where its writers put their files, if that is not below `root`.


def location_of(uri: str) -> str:
    """Tables keep the scheme that their writer used."""
    location = re.sub(r"^s3[an]://", "s3://", re.sub(r"^file:/*", "/", uri)).rstrip("/")
    if not (location.startswith("/") or scheme_of(location)):
        raise Refusal(f"Cannot read {uri}. A table's files must be on this machine or in object storage.")
    return location


def find_files(table: Table, remote_of: Callable[[str], ListedStore | None]) -> list[File]:
    """Sizes and times come from the storage, since a table's own record of them changes with its upkeep."""
    sizes_by_folder: dict[str, dict[str, int]] = defaultdict(dict)
    for file in table.files:
        sizes_by_folder[folder_to_list(table, file.location)][file.location] = file.size_bytes
    stored: dict[str, File | None] = {}
    for folder, sizes in sizes_by_folder.items():
        if remote := remote_of(folder):
            stored.update((each.url, as_file(each, folder)) for each in remote.list_table(folder, sizes, table.store))
        else:
            stored.update((location, local.file_at(location)) for location in sizes)

    files: dict[str, File] = {}
    for location, _, keys, deletes in table.files:
        if not (found := stored.get(location)):
            raise Refusal(
                f"The table {table.root} needs {location}, which is missing. Restore it, or repair the table."
            )
        path = location.removeprefix(f"{table.root}/")
        if path in files:
            raise Refusal(f"The table {table.root} holds {location} twice, so its sales would count twice. Repair it.")
        files[path] = found._replace(path=path, keys=keys, deletes=deletes)
    return [files[path] for path in sorted(files)]


def folder_to_list(table: Table, location: str) -> str:
    """One folder for many files: the table's own, or else the one above the file's partitions."""
    for folder in filter(None, (table.data_folder, f"{table.root}/data", table.root)):
        if location.startswith(f"{folder}/"):
            return folder
    return re.sub(r"(/[^/]*=[^/]*)*/[^/]*$", "", location)
