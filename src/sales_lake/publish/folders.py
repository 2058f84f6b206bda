"""The few things that exports ask of a folder, and how a local one does them."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from sales_lake.errors import Changed, Refusal


class Folder(Protocol):
    def etags(self, below: str = "") -> dict[str, str]:
        """Each file's name with a text that changes when the file does. The names of folders end in a slash."""

    def read(self, name: str) -> bytes: ...

    def staging(self) -> AbstractContextManager[Path]:
        """A local folder for files that `replace` will take."""

    def replace(self, name: str, staged: Path, etag: str | None) -> str:
        """Puts a whole file in place and returns its etag. Raises `Changed` unless the old one has `etag`."""

    def remove_folder(self, name: str) -> None: ...

    def explained(self) -> AbstractContextManager[None]:
        """Turns a failure of the storage into a refusal."""


class LocalFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path)

    def etags(self, below: str = "") -> dict[str, str]:
        folder = self.path / below
        entries = folder.iterdir() if folder.exists() else []
        return {entry.name + "/" * entry.is_dir(): etag for entry in entries if (etag := etag_of(entry))}

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """Inside the folder, since only a rename within one disk is atomic. The lock makes writers take turns."""
        self.path.mkdir(parents=True, exist_ok=True)
        staged = self.path / ".sales_lake_staging"
        handle = os.open(self.path, os.O_RDONLY)
        try:
            with suppress(OSError):  # Some network disks have no locks. The etags are still compared.
                fcntl.flock(handle, fcntl.LOCK_EX)
            staged.mkdir(exist_ok=True)
            yield Path(tempfile.mkdtemp(dir=staged))
        finally:
            shutil.rmtree(staged, ignore_errors=True)
            os.close(handle)

    def replace(self, name: str, staged: Path, etag: str | None) -> str:
        if etag_of(self.path / name) != etag:
            raise Changed(name)
        return str(etag_of(staged.replace(self.path / name)))

    def remove_folder(self, name: str) -> None:
        folder = self.path / name
        if folder.exists():
            shutil.rmtree(folder)
            if folder.parent != self.path and not any(folder.parent.iterdir()):
                folder.parent.rmdir()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Refusal(f"Cannot use the export folder {self.path}: {error}. Check sales_export.") from None


def etag_of(path: Path) -> str | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return f"{status.st_size} {status.st_mtime_ns}"
