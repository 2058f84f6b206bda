"""Google Cloud Storage, for reading only, through obstore."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from obstore.exceptions import BaseError
from obstore.store import GCSStore

from sales_lake.stores.protocol import Stored, StoreError, address_of


class GoogleStore:
    cloud = "Google Cloud Storage"
    remedy = "Check the bucket, and the Google credentials: GOOGLE_APPLICATION_CREDENTIALS or `gcloud auth`."

    def __init__(self) -> None:
        self.bucket = functools.cache(GCSStore)

    def list(self, start: str, *, is_shallow: bool = False) -> Iterator[Stored]:
        """obstore lists whole folders only."""
        address = address_of(start)
        folder = address.key.rpartition("/")[0] or None
        with as_store_errors():
            bucket = self.bucket(address.bucket)
            pages = [bucket.list_with_delimiter(folder)["objects"]] if is_shallow else bucket.list(folder)
            for each in chain.from_iterable(pages):
                url = f"{address.bucket_url}/{each['path']}"
                if url.startswith(start):
                    yield Stored(url, each["size"], each["last_modified"], each["e_tag"])

    def read(self, stored: Stored, start: int, end: int) -> bytes:
        address = address_of(stored.url)
        with as_store_errors():
            bucket = self.bucket(address.bucket)
            return bytes(bucket.get(address.key, options={"range": (start, end), "if_match": stored.etag}).bytes())

    def delta_options(self, url: str) -> dict[str, str]:
        """deltalake finds the same credentials by itself."""
        return {}


@contextmanager
def as_store_errors() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise StoreError(reason, 403 if "403 Forbidden" in reason else None) from None
