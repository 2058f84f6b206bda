"""The one way in to a source's files, wherever they are."""

import builtins
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import itemgetter
from typing import TYPE_CHECKING, BinaryIO

import duckdb

from sales_lake.errors import Refusal, needs_extra
from sales_lake.sources import folders, local, tables, writer_logs
from sales_lake.sources.files import Denied, File, Listing, TooManyFiles, absolute
from sales_lake.sources.names import contents_of, matching

if TYPE_CHECKING:
    from sales_lake.sources.s3 import ListedS3

# Hidden, but they say which of the files beside them count.
LOG_FOLDER = re.compile(r"_(spark_metadata|delta_log)/?$")


class Storage:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.s3: ListedS3 | None = None

    def connect(self, url: str) -> None:
        """Lets DuckDB read and write at `url`."""
        self.s3_for(url)

    def s3_for(self, url: str) -> ListedS3 | None:
        if not url.startswith("s3://"):
            return None
        if self.s3 is None:
            with needs_extra("s3"):
                from sales_lake.sources.s3 import attach
            self.s3 = attach(self.connection)
        return self.s3

    def list(
        self, source: str, *, setting: str = "sales_source", exclude: str | None = None, max_files: int = 1_000_000
    ) -> Listing:
        """Lists afresh. `setting` is the name that messages give the source."""
        root = absolute(source)
        if root.startswith("iceberg://"):
            with needs_extra("iceberg"):
                from sales_lake.sources.iceberg import read_iceberg
            return self.list_table(read_iceberg(root, setting), exclude, max_files)
        if listing := self.list_folder(root, setting, exclude, max_files):
            return listing
        with needs_extra("delta"):
            from sales_lake.sources.delta import read_delta
        return self.list_table(read_delta(root, self.s3_for(root)), exclude, max_files)

    def list_folder(self, root: str, setting: str, exclude: str | None, max_files: int) -> Listing | None:
        """None for a Delta table."""
        obstacles: dict[str, str] = {}
        subfolders: builtins.list[str] = []
        s3 = self.s3_for(root)
        if not s3 and os.path.isdir(f"{root}/_delta_log"):
            return None
        found, count = [], 0
        for count, file in enumerate(
            s3.files_at(root, max_files) if s3 else local.walk(root, obstacles, subfolders), 1
        ):
            if s3 and file.path.startswith("_delta_log/"):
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
        files = tables.find_files(table, self.s3_for)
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

    def peek(self, folder: str) -> Iterator[File]:
        """The files of a folder outside the source, where we may have no right to look."""
        s3 = self.s3_for(folder)
        with suppress(Denied):
            yield from s3.files_below(folder) if s3 else local.walk(folder, {}, [])

    def open(self, location: str) -> BinaryIO:
        if s3 := self.s3_for(location):
            return s3.stream(location)
        try:
            return open(location, "rb")
        except OSError as error:
            raise Refusal(f"Cannot read {location}: {error.strerror}.") from None

    def prefetch(self, locations: Iterable[str]) -> None:
        """Fetches the footers of those that are on S3."""
        if self.s3:
            self.s3.prefetch_tails([location for location in locations if location.startswith("s3://")])

    def changed(self, files: builtins.list[File]) -> File | None:
        """The first file that is no longer as listed. On S3 the read itself fails, and a table's files never change."""
        plain = (file for file in files if file.keys is None and not file.location.startswith("s3://"))
        return next(filter(local.has_changed, plain), None)
