"""What Sales Lake asks of a cloud's storage. Objects are named by their whole URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol, runtime_checkable

from sales_lake.errors import Refusal

EPOCH = datetime.fromtimestamp(0, UTC)
PART_BYTES = 32 * 2**20


class Stored(NamedTuple):
    """An object, as a listing describes it."""

    url: str
    size_bytes: int = 0
    modified: datetime = EPOCH
    etag: str | None = None
    is_archived: bool = False

    @property
    def modified_us(self) -> int:
        return (self.modified - EPOCH) // timedelta(microseconds=1)


class Address(NamedTuple):
    bucket_url: str  # Such as s3://bucket or abfss://container@account.dfs.core.windows.net.
    bucket: str
    key: str


class Expected(NamedTuple):
    """The condition of a write: the object has this ETag, or is absent if it is None."""

    etag: str | None


class Upload(NamedTuple):
    """The write that made an object."""

    etag: str
    mark: str | None


class StoreError(Exception):
    """Any failure of a cloud's client."""

    def __init__(self, message: str, status: int | None = None, *, is_archived: bool = False) -> None:
        super().__init__(message.rstrip("."))
        self.status = status  # Of the HTTP answer, if there was one.
        self.is_archived = is_archived


class Store(Protocol):
    """Each method retries what may pass, and then raises a StoreError."""

    cloud: str
    remedy: str  # What to check when it cannot be reached.

    def list(self, start: str, *, is_shallow: bool = False) -> Iterator[Stored]:
        """The objects whose URLs begin with `start`. A shallow listing gives each folder once, ending in a slash."""

    def read(self, stored: Stored, start: int, end: int) -> bytes:
        """Fails if the object is no longer the listed one."""

    def delta_options(self, url: str) -> dict[str, str]:
        """The same endpoint and credentials for deltalake, which has a client of its own."""


@runtime_checkable
class WritableStore(Store, Protocol):
    write_rights: str

    def download(self, url: str, file: BinaryIO) -> str:
        """Returns the ETag."""

    def upload(self, url: str, file: Path, expected: Expected | None = None, mark: str = "") -> str:
        """Replaces the object in one step, and returns its ETag. `mark` is kept with it."""

    def last_upload(self, url: str) -> Upload: ...

    def delete(self, url: str) -> None:
        """A missing object is no error."""

    def refuse_if_unconditional(self) -> None:
        """Refuses a server that is known to ignore the conditions of a write."""


def address_of(url: str) -> Address:
    scheme, _, path = url.partition("://")
    bucket, _, key = path.partition("/")
    return Address(f"{scheme}://{bucket}", bucket, key)


def parts_of(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while part := stream.read(PART_BYTES):
            yield part


def writable(store: Store, url: str) -> WritableStore:
    if not isinstance(store, WritableStore):
        raise Refusal(f"Cannot write to {url}: {store.cloud} is for reading only. Use a disk, S3 or Azure.")
    return store


@contextmanager
def explained(failure: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (StoreError, OSError) as error:
        raise Refusal(f"{failure}: {error}. {remedy}") from None
