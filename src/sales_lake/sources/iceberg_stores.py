"""The store for a table's files, where its catalog has an endpoint or keys of its own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pyiceberg.io.fsspec import FsspecFileIO

from sales_lake.errors import needs_extra
from sales_lake.stores.protocol import Store

if TYPE_CHECKING:
    from s3fs import S3FileSystem


def catalog_store(scheme: str | None, properties: Mapping[str, str]) -> Store | None:
    """None where the files are read like any others in that cloud."""
    if scheme == "s3" and any(name.startswith(("s3.", "client.")) for name in properties):
        with needs_extra("s3"):
            from sales_lake.stores.s3 import S3Store
        client = FsspecFileIO(dict(properties)).get_fs("s3")
        role = properties.get("s3.role-arn") or properties.get("client.role-arn")
        name = properties.get("s3.role-session-name") or properties.get("client.role-session-name")
        return S3Store(in_role(client, role, name or "sales-lake") if role else client)
    if scheme in ("az", "abfs", "abfss") and (settings := azure_settings(properties)):
        with needs_extra("azure"):
            from sales_lake.stores.azure import AzureStore
        return AzureStore(settings)
    return None


def azure_settings(properties: Mapping[str, str]) -> dict[str, str]:
    """A token that a catalog hands out is named after its account's host, as in adls.sas-token.<account>.dfs..."""
    own = (name for name in properties if name.startswith("adls."))
    return {".".join(name.split(".")[1:3]): properties[name] for name in own}


def in_role(client: S3FileSystem, role: str, session_name: str) -> S3FileSystem:
    """pyiceberg assumes the role for the table's metadata, but not in its s3fs client. The keys renew themselves."""
    from aiobotocore.credentials import AioAssumeRoleCredentialFetcher, AioDeferredRefreshableCredentials
    from aiobotocore.session import AioSession
    from s3fs import S3FileSystem

    fetcher = AioAssumeRoleCredentialFetcher(
        AioSession().create_client, client.s3._get_credentials(), role, {"RoleSessionName": session_name}
    )
    session = AioSession()
    session._credentials = AioDeferredRefreshableCredentials(fetcher.fetch_credentials, "assume-role")
    options: dict[str, Any] = client.storage_options
    without_keys = {name: value for name, value in options["client_kwargs"].items() if not name.startswith("aws_")}
    return S3FileSystem(**options | {"client_kwargs": without_keys}, session=session, skip_instance_cache=True)
