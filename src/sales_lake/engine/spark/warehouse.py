"""One database's folder in sales_spark_warehouse, on a shared disk or in object storage."""

import os
import uuid
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from sales_lake.engine.marks import Mark
from sales_lake.engine.state import State
from sales_lake.errors import Refusal
from sales_lake.sources import Storage, absolute
from sales_lake.sql import digest
from sales_lake.stores import scheme_of


class Known(NamedTuple):
    """The database's own id, and the folders that it has written in."""

    id: str
    folders: tuple[str, ...] = ()


KNOWN = Mark("warehouse", Known, lambda: Known(uuid.uuid4().hex))


class Warehouse:
    def __init__(self, state: State, storage: Storage, root: str, database: str) -> None:
        """A copy of a database has the same id, so its path, `database`, is part of the folder's name too."""
        self.state = state
        self.storage = storage
        self.root = root
        self.database = database

    def name_of(self, id: str) -> str:
        # The underscore hides it from a listing, should the warehouse lie inside the lake.
        return f"_sales_lake_{digest(id, self.database)}"

    def open(self) -> str:
        """Returns the folder to write in. It is recorded first, so that what a failed build leaves is found."""
        known = KNOWN.get(self.state)
        folder = f"{absolute(self.root)}/{self.name_of(known.id)}"
        if not scheme_of(folder):
            try:
                Path(folder).mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise Refusal(f"Cannot make {folder}: {error.strerror}. Check sales_spark_warehouse.") from None
        if folder not in known.folders:
            KNOWN.set(self.state, Known(known.id, (*known.folders, folder)))
        return folder

    def sizes(self, folders: Iterable[str]) -> dict[str, int]:
        """Lists afresh, which also lets DuckDB see what workers have put in a store."""
        return {file.location: file.size_bytes for folder in folders for file in self.storage.walk(folder)}

    def confirm(self, folder: str, written: list[str]) -> None:
        if missing := set(written) - self.sizes([folder]).keys():
            raise Refusal(
                f"A Spark worker wrote {min(missing)}, and it is not there on this machine. Point "
                "sales_spark_warehouse at a folder that all of them share, or at S3 or Azure."
            )

    def own_folders(self) -> list[str]:
        known = KNOWN.get(self.state)
        return [folder for folder in known.folders if folder.endswith(self.name_of(known.id))]

    def keep_only(self, locations: Collection[str]) -> None:
        for location in self.sizes(self.own_folders()).keys() - locations:
            remote = self.storage.remote(location)
            (remote.rm_file if remote else os.remove)(location)
