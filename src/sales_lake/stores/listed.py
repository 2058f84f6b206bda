"""A store as DuckDB's filesystem, in few requests: one listing answers every question but "what bytes?"."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO
from weakref import WeakValueDictionary

import duckdb
from fsspec.spec import AbstractFileSystem
from fsspec.utils import glob_translate

from sales_lake.errors import Denied, Refusal
from sales_lake.sources.names import CSV
from sales_lake.stores import open_store
from sales_lake.stores.protocol import Store, Stored, StoreError, address_of, writable
from sales_lake.stores.streams import TAIL_BYTES, NewFile, ReadFile, SharedFile

STREAM_BYTES = 2**20

by_name: WeakValueDictionary[str, ListedStore] = WeakValueDictionary()


def attach(connection: duckdb.DuckDBPyConnection, scheme: str) -> ListedStore:
    """The database has only one for each scheme, so that DuckDB reads what was listed."""
    for name in connection.list_filesystems():
        if name in by_name and scheme in by_name[name].protocol:
            return by_name[name]
    filesystem = ListedStore(scheme)
    connection.register_filesystem(filesystem)
    return filesystem


class ListedStore(AbstractFileSystem):  # type: ignore[misc]
    cachable = False

    def __init__(self, scheme: str) -> None:
        super().__init__()
        # DuckDB gives back only a filesystem's name, which is its first protocol.
        self.protocol = (f"listed-{id(self)}", scheme)
        by_name[self.protocol[0]] = self
        self.usual_store = open_store(scheme)
        # A catalog may have its own endpoint or keys for a table's folders.
        self.catalog_stores: dict[str, Store] = {}
        self.before_unlisted: Callable[[], None] = lambda: None
        self.objects: dict[str, Stored] = {}
        self.listed_folders: set[str] = set()
        self.listed_names: set[str] = set()
        self.tail = functools.lru_cache(maxsize=2048)(self.fetch_tail)

    def store_of(self, url: str) -> Store:
        own = (store for folder, store in list(self.catalog_stores.items()) if url.startswith(folder))
        return next(own, self.usual_store)

    def listing(self, start: str, *, is_shallow: bool = False) -> Iterator[Stored]:
        store = self.store_of(start)
        try:
            yield from store.list(start, is_shallow=is_shallow)
        except StoreError as error:
            refusal = Denied if error.status == 403 else Refusal
            raise refusal(f"Cannot list {start}: {error}. {store.remedy}") from None

    def list_folder(self, folder: str, most: float = math.inf) -> Iterator[Stored]:
        """Lists afresh. Only the first `most` objects are remembered."""
        objects: dict[str, Stored] = {}
        for each in self.listing(f"{folder}/"):
            if each.url.endswith("/"):
                continue
            if len(objects) < most:
                objects[each.url] = each
            yield each
        # In place, and the new ones first, since other threads may be reading or listing.
        self.objects.update(objects)
        for url in list(self.objects):
            if url not in objects and url.startswith(f"{folder}/"):
                self.objects.pop(url, None)
        self.listed_folders.add(f"{folder}/")
        if objects:  # A folder is not also a file.
            self.listed_names.add(folder)

    def list_one(self, url: str) -> Stored | None:
        found = self.listing(url, is_shallow=True) if address_of(url).key else ()
        if stored := next((each for each in found if each.url == url), None):
            self.objects[url] = stored
        else:
            self.objects.pop(url, None)
        self.listed_names.add(url)
        return stored

    def list_place(self, url: str, most: float = math.inf) -> Iterator[Stored]:
        """Lists afresh the folder or the one object that `url` names."""
        is_folder = False
        for each in self.list_folder(url, most):
            is_folder = True
            yield each
        if not is_folder:
            # A policy may allow only the prefixes within a folder, and this one may be empty.
            with suppress(Denied):
                if stored := self.list_one(url):
                    yield stored

    def list_table(self, folder: str, sizes: dict[str, int], store: Store | None) -> list[Stored]:
        """Those of a table's files that exist. `store` has the catalog's own endpoint and keys."""
        if store:
            self.catalog_stores[f"{folder}/"] = store
        try:
            found = [each for each in self.listing(f"{folder}/") if each.url in sizes]
        except Denied:
            # Keys that a catalog hands out may only read. The table has told all that matters, bar the time.
            found = [Stored(url, size) for url, size in sizes.items()]
        self.objects.update({each.url: each for each in found})
        return found

    def is_known(self, url: str) -> bool:
        return url in self.objects or url in self.listed_names or url.startswith(tuple(self.listed_folders))

    def stored(self, url: str) -> Stored:
        if not self.isfile(url):
            raise FileNotFoundError(url)
        return self.objects[url]

    @contextmanager
    def naming(self, url: str) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            if error.is_archived:
                raise Refusal(
                    f"{url} is archived, and cannot be read. Restore it, or leave it out with sales_exclude."
                ) from None
            reason = "it was rewritten after the listing" if error.status == 412 else error
            cloud = self.usual_store.cloud
            raise Refusal(f"sales_lake: {cloud} failed on {url}: {reason}. Nothing is lost: build again.") from None

    def fetch(self, stored: Stored, start: int, end: int) -> bytes:
        if start >= end:
            return b""
        with self.naming(stored.url):
            return self.store_of(stored.url).read(stored, start, end)

    def fetch_tail(self, stored: Stored) -> bytes:
        return self.fetch(stored, max(0, stored.size_bytes - TAIL_BYTES), stored.size_bytes)

    def prefetch_tails(self, urls: list[str]) -> None:
        """Many at once, since a footer's cost is the wait for it, and DuckDB asks for one on each core."""
        objects = [self.stored(url) for url in urls if self.isfile(url)]
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(self.tail, objects))

    def stream(self, url: str) -> BinaryIO:
        file: BinaryIO = ReadFile(self, self.stored(url), cache_type="readahead", block_size=STREAM_BYTES)
        return file

    def upload(self, file: Path, url: str) -> None:
        with self.naming(url):
            writable(self.usual_store, url).upload(url, file)
        self.forget(url)

    def forget(self, url: str) -> None:
        """After a write, so that the next read lists it."""
        self.objects.pop(url, None)
        self.listed_names.discard(url)
        self.listed_folders -= {folder for folder in list(self.listed_folders) if url.startswith(folder)}

    # The rest is what DuckDB calls, for our queries and for those of users' own models.

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path

    def unstrip_protocol(self, name: str) -> str:
        return name

    def glob(self, path: str, **_: Any) -> list[str]:
        literal = re.match(r"(\[[\[*?]\]|[^\[*?])*", path)
        assert literal
        start = re.sub(r"\[([\[*?])\]", r"\1", literal[0])
        if literal[0] == path:
            return [start] if self.isfile(start) else []
        if not start.startswith(tuple(self.listed_folders)):
            list(self.list_folder(start.rpartition("/")[0]))
        return sorted(filter(re.compile(glob_translate(path)).match, list(self.objects)))

    def isfile(self, path: str) -> bool:
        if not self.is_known(path):
            self.before_unlisted()
        if not self.is_known(path):
            self.list_one(path)
        return path in self.objects

    def isdir(self, path: str) -> bool:
        return any(self.listing(f"{path.rstrip('/')}/", is_shallow=True))

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        return {"name": path, "size": self.stored(path).size_bytes, "type": "file"}

    def modified(self, path: str) -> datetime:
        return self.stored(path).modified

    def ls(self, path: str, detail: bool = False, **_: Any) -> list[str]:
        return [each.url.rstrip("/") for each in self.listing(f"{path.rstrip('/')}/", is_shallow=True)]

    def rm_file(self, path: str) -> None:
        with self.naming(path):
            writable(self.usual_store, path).delete(path)
        self.forget(path)

    def rm(self, path: str, recursive: bool = False, **_: Any) -> None:
        for each in list(self.list_place(path)) if recursive else [Stored(path)]:
            self.rm_file(each.url)

    def _open(self, path: str, mode: str = "rb", **_: Any) -> Any:
        if mode != "rb":
            return NewFile(self, path)
        return self.stream(path) if CSV.search(path.lower()) else SharedFile(self, self.stored(path), cache_type="none")
