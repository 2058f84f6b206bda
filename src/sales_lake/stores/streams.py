"""The open files that a listed store hands to DuckDB."""

import tempfile
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fsspec.spec import AbstractBufferedFile

from sales_lake.stores.protocol import Stored

if TYPE_CHECKING:
    from sales_lake.stores.listed import ListedStore

TAIL_BYTES = 16 * 1024


class ReadFile(AbstractBufferedFile):  # type: ignore[misc]
    """The end of a file, where a footer is read twice, is fetched once."""

    def __init__(self, filesystem: ListedStore, stored: Stored, **options: Any) -> None:
        self.stored = stored
        super().__init__(filesystem, stored.url, size=stored.size_bytes, **options)

    def _fetch_range(self, start: int, end: int) -> bytes:
        tail_start = max(0, self.size - TAIL_BYTES)
        if start < tail_start:
            return bytes(self.fs.fetch(self.stored, start, min(end, self.size)))
        tail: bytes = self.fs.tail(self.stored)
        return tail[start - tail_start : end - tail_start]


class SharedFile(ReadFile):
    """DuckDB's threads seek and read in one Parquet file at once, so each needs a position of its own.
    In a CSV file they take turns, and each goes on from where the last one stopped."""

    @property
    def loc(self) -> int:
        position: int = self.__dict__.get(f"loc_{threading.get_ident()}", 0)
        return position

    @loc.setter
    def loc(self, position: int) -> None:
        self.__dict__[f"loc_{threading.get_ident()}"] = position


class NewFile(AbstractBufferedFile):  # type: ignore[misc]
    """Gathered on the disk, and uploaded when it is closed.
    DuckDB closes a file after a failed write too, so Parquet replaces the object only if it has its footer."""

    def __init__(self, filesystem: ListedStore, url: str) -> None:
        super().__init__(filesystem, url, "wb")
        self.folder = tempfile.TemporaryDirectory(prefix="sales-lake-")
        self.file = Path(self.folder.name, "new")
        self.ending = b""

    def _upload_chunk(self, final: bool = False) -> None:
        chunk = self.buffer.getvalue()
        self.ending = (self.ending + chunk[-4:])[-4:]
        with self.file.open("ab") as file:
            file.write(chunk)
        if final:
            with self.folder:
                has_footer = self.ending == b"PAR1" and self.tell() > 4
                if has_footer or not self.path.endswith(".parquet"):
                    self.fs.upload(self.file, self.path)
