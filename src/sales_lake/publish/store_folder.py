"""An export folder in object storage."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sales_lake.stores.protocol import Store, StoreError, explained, writable
from sales_lake.stores.replacing import replace_object


class StoreFolder:
    def __init__(self, url: str, store: Store) -> None:
        self.url = f"{url}/"
        self.store = writable(store, url)

    def etags(self, below: str = "") -> dict[str, str]:
        folder = self.url + below
        return {each.url.removeprefix(folder): each.etag or "" for each in self.store.list(folder, is_shallow=True)}

    def read(self, name: str) -> bytes:
        contents = io.BytesIO()
        self.store.download(self.url + name, contents)
        return contents.getvalue()

    @contextmanager
    def staging(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="sales-lake-") as folder:
            yield Path(folder)

    def replace(self, name: str, staged: Path, etag: str | None) -> str:
        try:
            return replace_object(self.store, self.url + name, staged, etag)
        except StoreError as error:
            if error.status != 501:
                raise
        # This server has no conditional writes. It cannot hold --state either, without which builds take turns.
        return self.store.upload(self.url + name, staged)

    def remove_folder(self, name: str) -> None:
        urls = [each.url for each in self.store.list(self.url + name)]
        # Some servers keep real folders, and an empty one would stand in the way of a file.
        for url in [*urls, self.url + name]:
            self.store.delete(url)

    def explained(self) -> AbstractContextManager[None]:
        return explained(
            f"{self.store.cloud} failed on the exports in {self.url}",
            f"{self.store.remedy} Exports need the right to list there, and {self.store.write_rights}.",
        )
