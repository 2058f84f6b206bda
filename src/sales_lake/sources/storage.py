"""The one way in to a source's files, wherever they are."""

import builtins
import functools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import itemgetter
from typing import TYPE_CHECKING, BinaryIO

import duckdb

from sales_lake.errors import Denied, Refusal, needs_extra
from sales_lake.sources import folders, local, tables, writer_logs
from sales_lake.sources.files import File, Listing, TooManyFiles, absolute, as_file
from sales_lake.sources.names import contents_of, matching
from sales_lake.stores import scheme_of
from sales_lake.stores.protocol import Store

if TYPE_CHECKING:
    from sales_lake.stores.listed import ListedStore

# Hidden, but they say which of the files beside them count.
LOG_FOLDER = re.compile(r"_(spark_metadata|delta_log)/?$")


class Storage:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.remotes: dict[str, ListedStore] = {}

    def remote(self, place: str) -> ListedStore | None:
        """Lets DuckDB read and write in the place's cloud. None for a place on this machine."""
        if not (scheme := scheme_of(place)):
            return None
        if scheme not in self.remotes:
            from sales_lake.stores.listed import attach

            self.remotes[scheme] = attach(self.connection, scheme)
        return self.remotes[scheme]

    def store_at(self, place: str) -> Store | None:
        remote = self.remote(place)
        return remote.usual_store if remote else None

    def list(
        self, source: str, *, setting: str = "sales_source", exclude: str | None = None, max_files: int = 1_000_000
    ) -> Listing:
        """Lists afresh. `setting` is the name that messages give the source."""
        root = absolute(source)
        if root.startswith("iceberg://"):
            return self.list_table(iceberg_table(root, setting), exclude, max_files)
        if listing := self.list_folder(root, setting, exclude, max_files):
            return listing
        with needs_extra("delta"):
            from sales_lake.sources.delta import read_delta
        return self.list_table(read_delta(root, self.store_at(root)), exclude, max_files)

    def list_folder(self, root: str, setting: str, exclude: str | None, max_files: int) -> Listing | None:
        """None for a Delta table."""
        obstacles: dict[str, str] = {}
        subfolders: builtins.list[str] = []
        remote = self.remote(root)
        if remote:
            files: Iterator[File] = (as_file(each, root) for each in remote.list_place(root, max_files))
        elif os.path.isdir(f"{root}/_delta_log"):
            return None
        else:
            files = local.walk(root, obstacles, subfolders)
        found = []
        count = 0
        for count, file in enumerate(files, 1):
            if file.path.startswith("_delta_log/"):
                return None
            if count <= max_files:
                found.append(file)
        if count > max_files:
            raise TooManyFiles(root, count, max_files)
        found.sort(key=itemgetter(0))

        self.refuse_obstacles(obstacles, exclude)
        excluded = matching(self.connection, exclude, [file.path for file in found])
        uncommitted: set[str] = set()
        if found and found[0].location != root:
            folders.refuse_part_of_table(root, self.peek, setting)
            uncommitted = writer_logs.uncommitted(self, root, found, subfolders, excluded)
        listing = folders.classify(root, found, excluded, uncommitted, setting)
        folders.wait_out_coarse_times(listing.files)
        return listing

    def list_table(self, table: tables.Table, exclude: str | None, max_files: int) -> Listing:
        if len(table.files) > max_files:
            raise TooManyFiles(table.root, len(table.files), max_files)
        files = tables.find_files(table, self.remote)
        excluded = matching(self.connection, exclude, [file.path for file in files])
        files = [file._replace(kind="excluded") if file.path in excluded else file for file in files]
        return Listing(table.root, files, "parquet", True, table.schema)

    def refuse_obstacles(self, obstacles: dict[str, str], exclude: str | None) -> None:
        # A broken link may stand for a file or for a folder, so a pattern for either will do.
        forms = {path: [path.rstrip("/"), path.rstrip("/") + "/"] for path in obstacles if path}
        excluded = matching(self.connection, exclude, [form for each in forms.values() for form in each])
        for path, message in sorted(obstacles.items()):
            matters = contents_of(LOG_FOLDER.sub("", path)) != "no data"
            if matters and excluded.isdisjoint(forms.get(path, ())):
                raise Refusal(message)

    def walk(self, folder: str) -> Iterator[File]:
        """Lists afresh, with no judgement of what it finds."""
        if remote := self.remote(folder):
            return (as_file(each, folder) for each in remote.list_folder(folder))
        return local.walk(folder, {}, [])

    def peek(self, folder: str) -> Iterator[File]:
        """The files of a folder outside the source, where we may have no right to look."""
        with suppress(Denied):
            yield from self.walk(folder)

    def open(self, location: str) -> BinaryIO:
        if remote := self.remote(location):
            return remote.stream(location)
        try:
            return open(location, "rb")
        except OSError as error:
            raise Refusal(f"Cannot read {location}: {error.strerror}.") from None

    def prefetch(self, locations: Iterable[str]) -> None:
        """Fetches the footers of those that are in object storage."""
        urls = [location for location in locations if scheme_of(location)] if self.remotes else []
        for scheme, remote in builtins.list(self.remotes.items()):
            remote.prefetch_tails([url for url in urls if scheme_of(url) == scheme])

    def changed(self, files: builtins.list[File]) -> File | None:
        """The first file that is no longer as listed. A store's read itself fails, and a table's files never change."""
        plain = (file for file in files if file.keys is None and not scheme_of(file.location))
        return next(filter(local.has_changed, plain), None)

    def expect(self, schemes: Iterable[str], iceberg_urls: builtins.list[str]) -> None:
        """Readies a new connection for stored views. Only a query that reads their files asks the catalogs for keys."""

        @functools.cache
        def list_tables() -> None:
            for url in iceberg_urls:
                tables.find_files(iceberg_table(url, "sales_source"), self.remote)

        for scheme in schemes:
            if remote := self.remote(f"{scheme}://"):
                remote.before_unlisted = list_tables


def iceberg_table(url: str, setting: str) -> tables.Table:
    with needs_extra("iceberg"):
        from sales_lake.sources.iceberg import read_iceberg
    return read_iceberg(url, setting)
