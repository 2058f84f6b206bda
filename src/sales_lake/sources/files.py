"""What a listing holds."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sales_lake.errors import Refusal
from sales_lake.stores.protocol import Stored

# Only its contents tell whether an unsure file is a table or prose.
Kind = Literal["data", "unsure", "ignored", "excluded"]
# Tables of text are CSV files and workbooks.
Format = Literal["parquet", "text"]


class Key(NamedTuple):
    """A partition value: a name in lower case, and a text that casts to the DuckDB type."""

    name: str
    value: str | None
    type: str


class Deletes(NamedTuple):
    """The rows that a table has deleted from a file without rewriting it."""

    digest: str  # It changes when they do.
    positions: Callable[[], list[int]]


class File(NamedTuple):
    path: str  # Relative to the root. A source that is one file gives its name.
    location: str  # An absolute path, or a URL in object storage.
    size_bytes: int
    modified_us: int
    kind: Kind
    keys: tuple[Key, ...] | None = None  # A table's partition values. In a plain folder, the path holds them.
    is_archived: bool = False  # In an archive tier, where it can be read only while a restored copy lasts.
    deletes: Deletes | None = None


@dataclass(frozen=True)
class TableSchema:
    """What a table says of its columns. It overrules the files."""

    columns: tuple[str, ...] = ()  # A file that lacks one reads null.
    # The present name of each column, by its Parquet field id, and by the name under which Delta stores it.
    names_by_id: tuple[tuple[int, str], ...] = ()
    stored_names: tuple[tuple[str, str], ...] = ()
    instants: tuple[str, ...] = ()
    local_times: tuple[str, ...] = ()
    # Each column that cannot be read, with the message for a mapping that uses it.
    unreadable: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Listing:
    root: str
    files: list[File]  # Sorted by path.
    format: Format
    is_table: bool = False
    schema: TableSchema = field(default_factory=TableSchema)


class TooManyFiles(Refusal):
    def __init__(self, root: str, count: int, limit: int) -> None:
        super().__init__(f"{root} has {count:,} files, and the limit is {limit:,}. Compact them.")
        self.count = count


def as_file(stored: Stored, root: str) -> File:
    folder = root.rpartition("/")[0] if stored.url == root else root
    path = stored.url.removeprefix(f"{folder}/")
    return File(path, stored.url, stored.size_bytes, stored.modified_us, "data", is_archived=stored.is_archived)


def absolute(place: str) -> str:
    """A path from the top of the disk, or a URL, with no slash at its end."""
    if "://" in place:
        return place.rstrip("/")
    return os.path.abspath(os.path.expanduser(place))
