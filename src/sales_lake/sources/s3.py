"""S3 for DuckDB through s3fs, in few requests: one listing answers every question but "what bytes?"."""

import functools
import math
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO
from weakref import WeakValueDictionary

import duckdb
from botocore.exceptions import BotoCoreError, ClientError
from fsspec.spec import AbstractBufferedFile
from fsspec.utils import glob_translate
from s3fs import S3File, S3FileSystem

from sales_lake.errors import Refusal
from sales_lake.sources.files import Denied, File
from sales_lake.sources.names import CSV

TAIL_BYTES = 16 * 1024
STREAM_BYTES = 2**20
EPOCH = datetime.fromtimestamp(0, UTC)

Details = dict[str, Any]

by_name: WeakValueDictionary[str, ListedS3] = WeakValueDictionary()


def attach(connection: duckdb.DuckDBPyConnection) -> ListedS3:
    """The filesystem of the connection's database. There is only one, so that DuckDB reads what was listed."""
    for name in connection.list_filesystems():
        if name in by_name:
            return by_name[name]
    filesystem = ListedS3()
    connection.register_filesystem(filesystem)
    return filesystem


@contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, BotoCoreError, ClientError) as error:
        if "(InvalidObjectState)" in str(error.__cause__):
            raise Refusal(
                f"s3://{path} is archived in Glacier, and cannot be read. Restore it, "
                "or leave it out with sales_exclude."
            ) from None
        raise Refusal(f"sales_lake: S3 failed on s3://{path}: {error}. Nothing is lost: build again.") from None


def list_objects(client: S3FileSystem, start: str, **options: str) -> Iterator[Details]:
    """The objects whose names begin with `start`, which is a bucket, a slash and a prefix."""
    bucket, _, prefix = start.partition("/")
    while True:
        try:
            page = client.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, **options)
        except (OSError, BotoCoreError) as error:
            raise (Denied if isinstance(error, PermissionError) else Refusal)(
                f"Cannot list s3://{start}: {error}. Check the bucket, the AWS credentials and AWS_ENDPOINT_URL."
            ) from None
        for each in page.get("Contents", []):
            if not each["Key"].endswith("/"):
                yield each | {"name": f"{bucket}/{each['Key']}", "size": each["Size"], "type": "file"}
        if not page["IsTruncated"]:
            return
        options["ContinuationToken"] = page["NextContinuationToken"]


def as_file(path: str, details: Details) -> File:
    modified_us = (details["LastModified"] - EPOCH) // timedelta(microseconds=1)
    is_archived = details.get("StorageClass") in ("GLACIER", "DEEP_ARCHIVE")
    return File(path, f"s3://{details['name']}", details["size"], modified_us, "data", is_archived=is_archived)


class ListedS3(S3FileSystem):  # type: ignore[misc]
    cachable = False

    def __init__(self, **settings: Any) -> None:
        """fsspec passes in its own settings for S3, such as the FSSPEC_S3_* variables."""
        ours = {"default_cache_type": "none", "use_listings_cache": False}
        super().__init__(**settings | ours | {"version_aware": False, "local_expiry_check": False})
        self.s3_additional_kwargs: dict[str, Any] = self.s3_additional_kwargs | self.req_kw
        # DuckDB gives back only a filesystem's name, which is its first protocol.
        self.protocol = (f"listed-s3-{id(self)}", "s3")
        by_name[self.protocol[0]] = self
        self.objects: dict[str, Details] = {}
        self.listed_folders: set[str] = set()
        self.listed_names: set[str] = set()
        self.cached_tail = functools.lru_cache(maxsize=2048)(self.fetch_tail)
        # s3fs sets these on the instance, as blocking forms of its coroutines.
        self.__dict__.update(glob=self.listed_glob, info=self.listed_info, modified=self.listed_time)
        self.__dict__.update(
            size=lambda path: self.listed_info(path)["size"], isfile=self.is_listed, exists=self.is_listed
        )

    def unstrip_protocol(self, name: str) -> str:
        return f"s3://{self._strip_protocol(name)}"

    def files_below(self, url: str, most: float = math.inf) -> Iterator[File]:
        """Lists a folder afresh. Only the first `most` objects are remembered."""
        root = self._strip_protocol(url)
        objects: dict[str, Details] = {}
        for each in list_objects(self, f"{root}/"):
            if len(objects) < most:
                objects[each["name"]] = each
            yield as_file(each["name"][len(root) + 1 :], each)
        # In place, and the new ones first, since other threads may be reading or listing.
        self.objects.update(objects)
        for name in list(self.objects):
            if name not in objects and name.startswith(f"{root}/"):
                self.objects.pop(name, None)
        self.listed_folders.add(f"{root}/")
        if objects:  # A folder is not also a file.
            self.listed_names.add(root)

    def files_at(self, url: str, most: float = math.inf) -> Iterator[File]:
        """Lists afresh the folder or the one object that `url` names."""
        is_folder = False
        for file in self.files_below(url, most):
            is_folder = True
            yield file
        if not is_folder:
            # A policy may allow only the prefixes within a folder, and this one may be empty.
            with suppress(Denied):
                if details := self.list_one(self._strip_protocol(url)):
                    yield as_file(url.rpartition("/")[2], details)

    def list_one(self, path: str) -> Details | None:
        found = list_objects(self, path, Delimiter="/") if "/" in path else ()
        if details := next((each for each in found if each["name"] == path), None):
            self.objects[path] = details
        else:
            self.objects.pop(path, None)
        self.listed_names.add(path)
        return details

    def list_afresh(self, url: str) -> None:
        for _ in self.files_below(url):
            pass

    def table_files(self, folder: str, sizes: dict[str, int], client: S3FileSystem | None) -> dict[str, File]:
        """Those of a table's files that exist, by location. `client` has the catalog's own endpoint and keys."""
        names = {self._strip_protocol(location): size for location, size in sizes.items()}
        try:
            found = list(list_objects(client or self, f"{self._strip_protocol(folder)}/"))
        except Denied:
            # Keys that a catalog hands out may only read. The table has told all that matters, bar the time.
            found = [
                {"name": name, "size": size, "type": "file", "LastModified": EPOCH} for name, size in names.items()
            ]
        objects = {each["name"]: each | {"client": client} for each in found if each["name"] in names}
        self.objects.update(objects)
        return {f"s3://{name}": as_file(name, each) for name, each in objects.items()}

    def listed_glob(self, pattern: str, **_: Any) -> list[str]:
        pattern = self._strip_protocol(pattern)
        literal = re.match(r"(\[[\[*?]\]|[^\[*?])*", pattern)
        assert literal
        start = re.sub(r"\[([\[*?])\]", r"\1", literal[0])
        if literal[0] == pattern:
            return [start] if self.is_listed(start) else []
        if not start.startswith(tuple(self.listed_folders)):
            self.list_afresh(start.rpartition("/")[0])
        return sorted(filter(re.compile(glob_translate(pattern)).match, list(self.objects)))

    def is_listed(self, path: str) -> bool:
        path = self._strip_protocol(path)
        is_known = path in self.objects or path in self.listed_names or path.startswith(tuple(self.listed_folders))
        if not is_known:
            self.list_one(path)
        return path in self.objects

    def listed_info(self, path: str, **_: Any) -> Details:
        if not self.is_listed(path):
            raise FileNotFoundError(path)
        return self.objects[self._strip_protocol(path)]

    def listed_time(self, path: str) -> datetime:
        modified: datetime = self.listed_info(path)["LastModified"]
        return modified

    def fetch(self, path: str, start: int, end: int) -> bytes:
        """Fails if the object is no longer the listed one."""
        data: bytes
        with naming(path):
            if client := self.listed_info(path).get("client"):
                data = client.cat_file(path, start=start, end=end)
            else:
                data = S3File(self, path, cache_type="none", requester_pays=self.requester_pays)._fetch_range(
                    start, end
                )
        return data

    def fetch_tail(self, path: str, etag: str | None) -> bytes:
        size = self.listed_info(path)["size"]
        return self.fetch(path, max(0, size - TAIL_BYTES), size)

    def prefetch_tails(self, urls: list[str]) -> None:
        """Many at once, since a footer's cost is the wait for it, and DuckDB asks for one on each core."""
        objects = [self.listed_info(url) for url in urls if self.is_listed(url)]
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda each: self.cached_tail(each["name"], each.get("ETag")), objects))

    def stream(self, url: str) -> BinaryIO:
        path = self._strip_protocol(url)
        with naming(path):
            file: BinaryIO = ListedFile(self, path, cache_type="readahead", block_size=STREAM_BYTES)
        return file

    def _open(self, path: str, mode: str = "rb", **options: Any) -> Any:
        if mode == "rb":
            return self.stream(path) if CSV.search(path.lower()) else SharedFile(self, path, cache_type="none")
        return (WholeParquetFile if path.endswith(".parquet") else S3File)(
            self, path, mode, requester_pays=self.requester_pays
        )


class ListedFile(AbstractBufferedFile):  # type: ignore[misc]
    """The end of a file, where a footer is read twice, is fetched once."""

    def _fetch_range(self, start: int, end: int) -> bytes:
        tail_start = max(0, self.size - TAIL_BYTES)
        if start < tail_start:
            return bytes(self.fs.fetch(self.path, start, end))
        tail: bytes = self.fs.cached_tail(self.path, self.details.get("ETag"))
        return tail[start - tail_start : end - tail_start]


class SharedFile(ListedFile):
    """DuckDB's threads seek and read in one Parquet file at once, so each needs a position of its own.
    In a CSV file they take turns, and each goes on from where the last one stopped."""

    @property
    def loc(self) -> int:
        position: int = self.__dict__.get(f"loc_{threading.get_ident()}", 0)
        return position

    @loc.setter
    def loc(self, position: int) -> None:
        self.__dict__[f"loc_{threading.get_ident()}"] = position


class WholeParquetFile(S3File):  # type: ignore[misc]
    """DuckDB closes a file after a failed write too. Only one with its footer may replace the object."""

    is_whole = False

    def write(self, data: bytes) -> int:
        written: int = super().write(data)
        self.is_whole = self.tell() > 4 and data.endswith(b"PAR1")
        return written

    def commit(self) -> None:
        if self.is_whole:
            with naming(self.path):
                super().commit()
        else:
            self.discard()
