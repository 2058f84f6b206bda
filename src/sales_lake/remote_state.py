"""Keeps the database in object storage between builds, for workers that keep nothing themselves."""

from pathlib import Path

from sales_lake.errors import Changed, Refusal
from sales_lake.redaction import holds_credentials
from sales_lake.stores import open_store, scheme_of
from sales_lake.stores.protocol import StoreError, address_of, explained, writable
from sales_lake.stores.replacing import replace_object


class RemoteState:
    def __init__(self, url: str, file: Path) -> None:
        scheme = scheme_of(url)
        if not scheme or holds_credentials(url) or not address_of(url).key or url.endswith("/"):
            raise Refusal("--state must name one object, such as s3://bucket/state/sales.duckdb.")
        self.url = url
        self.file = file
        self.etag: str | None = None
        self.remote = writable(open_store(scheme), url)
        self.remedy = f"{self.remote.remedy} The state needs {self.remote.write_rights}."
        with explained(f"Cannot reach the state at {url}", self.remedy):
            self.remote.refuse_if_unconditional()

    def fetch(self) -> None:
        """Leaves no file if nothing is stored yet."""
        with explained(f"Cannot fetch the state at {self.url}", self.remedy):
            try:
                with self.file.open("wb") as file:
                    self.etag = self.remote.download(self.url, file)
            except StoreError as error:
                self.file.write_bytes(b"")
                if error.status == 403:
                    self.reserve(error)
                elif error.status != 404:
                    raise
            if not self.file.stat().st_size:
                self.file.unlink()

    def reserve(self, denial: StoreError) -> None:
        """Without s3:ListBucket a missing object is a denied one. Only a missing one can be created, empty for now."""
        try:
            self.etag = replace_object(self.remote, self.url, self.file, None)
        except Changed:
            raise denial from None

    def store(self) -> None:
        """Replace the object, unless it has changed since it was fetched."""
        with explained(f"Cannot store the state at {self.url}", self.remedy):
            try:
                self.etag = replace_object(self.remote, self.url, self.file, self.etag)
            except Changed:
                raise Refusal(
                    f"Another run stored {self.url} while this one worked, so its state stands. "
                    "Build again to take in anything that it missed."
                ) from None
