"""Azure Blob Storage, Data Lake Storage and OneLake, through Microsoft's client."""

import functools
import os
import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from azure.core import MatchConditions
from azure.core.exceptions import AzureError, ResourceNotFoundError
from azure.identity import DefaultAzureCredential
from azure.storage.blob import BlobBlock, BlobClient, BlobProperties, ContainerClient, ExponentialRetry

from sales_lake.stores import protocol
from sales_lake.stores.protocol import Expected, Stored, StoreError, Upload, address_of, parts_of

# Each setting's variables: as the `az` command names it, and as most libraries do.
VARIABLES = {
    "connection-string": ("AZURE_STORAGE_CONNECTION_STRING",),
    "account-name": ("AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"),
    "account-key": ("AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY"),
    "sas-token": ("AZURE_STORAGE_SAS_TOKEN",),
}
# A table's log may name any host, and credentials go to none but these.
DOMAINS = (".core.windows.net", ".core.usgovcloudapi.net", ".core.chinacloudapi.cn", ".fabric.microsoft.com")
TOKEN_SCOPE = "https://storage.azure.com/.default"


class AzureStore:
    cloud = "Azure"
    remedy = "Check the container, and the Azure credentials: AZURE_STORAGE_* or `az login`."
    write_rights = "the role Storage Blob Data Contributor"

    def __init__(self, settings: Mapping[str, str] | None = None) -> None:
        """`settings` are named as in VARIABLES, and stand in for those."""
        self.settings = settings or {
            setting: value for setting, names in VARIABLES.items() for name in names if (value := os.environ.get(name))
        }
        self.container = functools.cache(self.open_container)

    def open_container(self, bucket: str) -> ContainerClient:
        """`bucket` is a container, or `container@account.dfs.core.windows.net`."""
        container, _, host = bucket.partition("@")
        settings = self.settings
        account = host.partition(".")[0] or settings.get("account-name")
        # The client's own first pause is 15 seconds.
        retries = ExponentialRetry(initial_backoff=0, increment_base=2, retry_total=3, random_jitter_range=1)
        if "connection-string" in settings:
            client = ContainerClient.from_connection_string(
                settings["connection-string"], container, retry_policy=retries
            )
            if not host or client.account_name == account:
                return client
        if not account:
            raise StoreError("No account is named. Set AZURE_STORAGE_ACCOUNT")
        host = host.replace(".dfs.", ".blob.") or f"{account}.blob.core.windows.net"
        if not host.endswith(DOMAINS) or not re.fullmatch(r"[\w.-]+", host):
            raise StoreError(f"The host {host} is not one of Azure's")
        # One account's secrets are not sent to another.
        secrets = settings if settings.get("account-name", account) == account else {}
        secret = secrets.get(f"sas-token.{account}") or secrets.get("account-key") or secrets.get("sas-token")
        return ContainerClient(f"https://{host}", container, secret or DefaultAzureCredential(), retry_policy=retries)

    def blob(self, url: str) -> BlobClient:
        address = address_of(url)
        return self.container(address.bucket).get_blob_client(address.key)

    def list(self, start: str, *, is_shallow: bool = False) -> Iterator[Stored]:
        address = address_of(start)
        with as_store_errors():
            container = self.container(address.bucket)
            listing = container.walk_blobs if is_shallow else container.list_blobs
            for each in listing(address.key or None, include=["metadata"]):
                url = f"{address.bucket_url}/{each.name}"
                if not isinstance(each, BlobProperties):
                    yield Stored(url)
                # With a hierarchical namespace, each folder is listed as an empty blob too.
                elif "hdi_isfolder" not in each.metadata:
                    yield Stored(url, each.size, each.last_modified, quoted(each.etag), each.blob_tier == "Archive")

    def read(self, stored: Stored, start: int, end: int) -> bytes:
        condition = condition_of(Expected(stored.etag)) if stored.etag else {}
        with as_store_errors():
            download = self.blob(stored.url).download_blob(start, end - start, decompress=False, **condition)
            return bytes(download.readall())

    def download(self, url: str, file: BinaryIO) -> str:
        with as_store_errors():
            download = self.blob(url).download_blob()
            download.readinto(file)
        return quoted(download.properties.etag)

    def upload(self, url: str, file: Path, expected: Expected | None = None, mark: str = "") -> str:
        options: dict[str, Any] = condition_of(expected) | {"metadata": {"upload": mark} if mark else {}}
        with as_store_errors():
            blob = self.blob(url)
            if file.stat().st_size <= protocol.PART_BYTES:
                return quoted(blob.upload_blob(file.read_bytes(), overwrite=True, **options)["etag"])
            # All writers of a blob stage their blocks in one place, so each block has a name of its own.
            blocks = []
            for part in parts_of(file):
                blocks.append(BlobBlock(uuid.uuid4().hex))
                blob.stage_block(blocks[-1].id, part)
            return quoted(blob.commit_block_list(blocks, **options)["etag"])

    def last_upload(self, url: str) -> Upload:
        with as_store_errors():
            found = self.blob(url).get_blob_properties()
        return Upload(quoted(found.etag), found.metadata.get("upload"))

    def delete(self, url: str) -> None:
        with as_store_errors(), suppress(ResourceNotFoundError):
            self.blob(url).delete_blob()

    def refuse_if_unconditional(self) -> None:
        """Azure honours them everywhere."""

    def delta_options(self, url: str) -> dict[str, str]:
        container = self.container(address_of(url).bucket)
        parts = urlsplit(container.url)
        endpoint = f"{parts.scheme}://{parts.netloc}{parts.path.rpartition('/')[0]}"
        options = {"account_name": str(container.account_name), "endpoint": endpoint}
        options["allow_http"] = str(parts.scheme == "http").lower()
        if parts.query:
            return options | {"sas_token": parts.query}
        if isinstance(container.credential, DefaultAzureCredential):
            return options | {"bearer_token": container.credential.get_token(TOKEN_SCOPE).token}
        return options | {"account_key": container.credential.account_key}


def quoted(etag: object) -> str:
    """A listing leaves out the quotes that every other answer has."""
    return f'"{str(etag).strip('"')}"'


def condition_of(expected: Expected | None) -> dict[str, Any]:
    if expected is None:
        return {}
    if expected.etag:
        return {"etag": expected.etag, "match_condition": MatchConditions.IfNotModified}
    return {"match_condition": MatchConditions.IfMissing}


@contextmanager
def as_store_errors() -> Iterator[None]:
    """A ValueError is a connection string or a key that cannot be parsed."""
    try:
        yield
    except (AzureError, ValueError) as error:
        code = getattr(error, "error_code", None)
        # Azure answers 409 where the HTTP standard, and S3, have 412.
        status = 412 if code == "BlobAlreadyExists" else getattr(error, "status_code", None)
        raise StoreError(str(error).partition("\n")[0], status, is_archived=code == "BlobArchived") from None
