"""Replaces an object only if it is still the one that was seen."""

import time
import uuid
from contextlib import suppress
from pathlib import Path

from sales_lake.errors import Changed
from sales_lake.stores.protocol import Expected, StoreError, WritableStore

PAUSES = (0.2, 1, 3)


def replace_object(store: WritableStore, url: str, file: Path, etag: str | None) -> str:
    """Returns the new ETag. Raises `Changed` unless the object had `etag`, or was absent if that is None."""
    mark = uuid.uuid4().hex
    try:
        return upload_patiently(store, url, file, Expected(etag), mark)
    except StoreError as error:
        is_changed = error.status == 412
        with suppress(StoreError):
            last = store.last_upload(url)
            # When an answer is lost the client sends the request again, and that fails against its own first copy.
            if last.mark == mark:
                return last.etag
            # On Azure another writer's upload discards our parts, which is reported as a bad request.
            is_changed = is_changed or last.etag != etag
        if is_changed:
            raise Changed(url) from None
        raise


def upload_patiently(store: WritableStore, url: str, file: Path, expected: Expected, mark: str) -> str:
    """A 409 says only that another request was under way. If that changed the object, the next try gets a 412."""
    for pause in PAUSES:
        try:
            return store.upload(url, file, expected, mark)
        except StoreError as error:
            if error.status != 409:
                raise
        time.sleep(pause)
    return store.upload(url, file, expected, mark)
