"""Object storage: one protocol, and a store for each cloud."""

from sales_lake.errors import needs_extra
from sales_lake.stores.protocol import Store

SCHEMES = ("s3", "az", "abfs", "abfss", "gs")


def scheme_of(place: str) -> str | None:
    """None for anything but a place in object storage."""
    scheme, separator, _ = place.partition("://")
    return scheme if separator and scheme in SCHEMES else None


def open_store(scheme: str) -> Store:
    """With the cloud's usual credentials."""
    if scheme == "s3":
        with needs_extra("s3"):
            from sales_lake.stores.s3 import S3Store
        return S3Store()
    if scheme == "gs":
        with needs_extra("gcs"):
            from sales_lake.stores.google import GoogleStore
        return GoogleStore()
    with needs_extra("azure"):
        from sales_lake.stores.azure import AzureStore
    return AzureStore()
