"""Writes each mart to `<folder>/<mart>.parquet`, unless the file is as it was left and the mart has not changed.

A build claims the manifest before it replaces any file, and every replacement is conditional on the file that it
listed. Of two builds that overlap, the older therefore finds the claim of the newer, and stops.
"""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from sales_lake.errors import Changed, Refusal
from sales_lake.publish.builds import DEMO, Build
from sales_lake.publish.folders import Folder, LocalFolder
from sales_lake.publish.frozen import keep_frozen_days, may_lose_frozen_days
from sales_lake.publish.manifest import MANIFEST, Contents, read_contents, read_exported_sales, write_manifest
from sales_lake.publish.store_folder import StoreFolder
from sales_lake.stores.protocol import Store

# A larger mart is stored month by month already, and sorting it would take longer than writing it.
MOST_SORTED_ROWS = 2_000_000
ATTEMPTS = 10
SPARK_LEFTOVERS = ["_state/gate.parquet/", "_state/marker/", "rejected_rows.parquet/"]

# What `check_exports` saw, by folder and build, so that a build with nothing new looks only once.
seen_at_start: dict[tuple[str, str], Contents] = {}


@dataclass(frozen=True)
class Mart:
    name: str
    relation: str  # its SQL name
    digest: str  # changes when its rows or types do
    row_count: int

    @property
    def file(self) -> str:
        return f"{self.name}.parquet"


def check_exports(connection: duckdb.DuckDBPyConnection, folder: str, build: Build, store: Store | None) -> None:
    """Refuses a folder that is not this build's to write, before any work is done."""
    exports = Exports(connection, folder, build, store)
    with exports.folder.explained():
        seen_at_start[folder, build.id] = exports.look()


def write_exports(
    connection: duckdb.DuckDBPyConnection, folder: str, marts: list[Mart], build: Build, store: Store | None
) -> list[str]:
    """Returns the names of the marts that were written."""
    exports = Exports(connection, folder, build, store)
    seen = seen_at_start.pop((folder, build.id), None)
    if seen and exports.is_current(seen, marts):
        return []
    with exports.folder.explained():
        for _ in range(ATTEMPTS):
            try:
                return exports.write(marts)
            except Changed:
                continue
    raise Refusal(f"Another program keeps changing the exports in {folder}. Stop it, and build again.")


class Exports:
    def __init__(self, connection: duckdb.DuckDBPyConnection, location: str, build: Build, store: Store | None) -> None:
        self.connection = connection
        self.location = location.rstrip("/")
        self.build = build
        self.folder: Folder = StoreFolder(self.location, store) if store else LocalFolder(location)

    def look(self) -> Contents:
        """What the folder holds, if this build may write there."""
        contents = read_contents(self.folder, self.location)
        owner = contents.owner
        if owner and contents.has_exports and self.build.is_stranger_to(owner):
            raise self.not_ours(f"the lake {owner.source}")
        if owner and self.build.is_overtaken_by(owner):
            raise Refusal(
                f"A build that started after this one wrote the exports in {self.location}, so they stand. "
                f"Build again. If that build's clock was wrong, delete {MANIFEST} there."
            )
        if not owner and contents.has_exports and self.build.source == DEMO:
            exported = read_exported_sales(self.folder, contents)
            if not exported or not exported.is_demo:
                raise self.not_ours("what may be a real lake")
        return contents

    def not_ours(self, whose: str) -> Refusal:
        if self.build.source == DEMO:
            return Refusal(
                f"The demo would replace the exports in {self.location}, which come from {whose}. Set sales_source "
                "and SALES_DATABASE to build that lake. For the demo, work in another folder, or set sales_source "
                'to "demo" and sales_export to another place, or delete these exports.'
            )
        return Refusal(
            f"The exports in {self.location} come from {whose} and another database. Give {self.build.source} "
            f"a sales_export of its own, or delete {MANIFEST} there to let it replace them."
        )

    def is_current(self, contents: Contents, marts: list[Mart]) -> bool:
        return self.build.is_described_by(contents.owner) and not stale_marts(contents, marts)

    def write(self, marts: list[Mart]) -> list[str]:
        contents = self.look()
        self.build.give_way_to(contents.owner if contents.has_exports else None, f"the exports in {self.location}")
        if self.is_current(contents, marts):
            return []
        self.keep_frozen_days(contents)
        stale = stale_marts(contents, marts)
        with self.folder.staging() as staging:
            # All files are made before the first is replaced, so that a full disk leaves the old set.
            staged = [self.stage(mart, staging / f"{number}.tmp") for number, mart in enumerate(stale)]
            for mart in stale:
                contents.written.pop(mart.file, None)
            write_manifest(self.folder, contents, self.build.owner, staging)
            self.remove_spark_folders(contents, stale)
            for mart, file in zip(stale, staged, strict=True):
                etag = self.folder.replace(mart.file, file, contents.etags.get(mart.file))
                contents.written[mart.file] = [mart.digest, etag]
            if stale:
                write_manifest(self.folder, contents, self.build.owner, staging)
        return [mart.name for mart in stale]

    def keep_frozen_days(self, contents: Contents) -> None:
        owner = contents.owner
        if not contents.has_exports or not may_lose_frozen_days(self.build, owner):
            return
        exported = read_exported_sales(self.folder, contents)
        if exported and (owner or not exported.is_demo):
            keep_frozen_days(self.connection, exported.days, self.location, self.build, owner)
        elif owner and owner.freeze_before:
            raise Refusal(
                f"The exports in {self.location} have days frozen before {owner.freeze_before}, from another "
                "database, and no readable daily_sales to compare. Check SALES_DATABASE or --state. To replace "
                f"them, delete {MANIFEST} there."
            )

    def stage(self, mart: Mart, file: Path) -> Path:
        columns = self.connection.sql(f"from {mart.relation}").columns
        keys = ", ".join(str(position) for position, _ in enumerate(columns[:4], 1))
        order = f"order by {keys}" if mart.row_count <= MOST_SORTED_ROWS else ""
        self.connection.execute(
            f"copy (from {mart.relation} {order}) to $file "
            "(format parquet, compression zstd, row_group_size 100000, write_bloom_filter false)",
            {"file": str(file)},
        )
        return file

    def remove_spark_folders(self, contents: Contents, marts: list[Mart]) -> None:
        """Spark once wrote each mart as a folder of parts, with its own notes beside them."""
        folders = [f"{mart.file}/" for mart in marts if f"{mart.file}/" in contents.etags]
        for name in SPARK_LEFTOVERS + folders if folders else []:
            self.folder.remove_folder(name)


def stale_marts(contents: Contents, marts: list[Mart]) -> list[Mart]:
    return [mart for mart in marts if contents.written.get(mart.file) != [mart.digest, contents.etags.get(mart.file)]]
