"""What files are there: in a folder, in object storage, or in a Delta or Iceberg table."""

from sales_lake.sources.files import File, Key, Listing, TooManyFiles, absolute
from sales_lake.sources.storage import Storage

__all__ = ["File", "Key", "Listing", "Storage", "TooManyFiles", "absolute"]
