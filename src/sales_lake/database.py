"""Opens the DuckDB file, which one process at a time may hold for writing."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb

from sales_lake.errors import Refusal
from sales_lake.sources import Storage

OWN_VIEWS_ON_S3 = """
    select 1 from duckdb_views()
    where ends_with(schema_name, '_state') and view_name in ('lake_orders', 'lake_sales') and contains(sql, 's3://')
"""


def open_database(path: str, say: Callable[[str], None], **options: Any) -> duckdb.DuckDBPyConnection:
    """Connect, waiting while another process holds the file."""
    patience = os.environ.get("SALES_LOCK_WAIT") or "600"
    if not patience.isdecimal():
        raise Refusal(f'SALES_LOCK_WAIT must be a whole number of seconds, not "{patience}".')
    if options.get("read_only") and not Path(path).exists():
        raise Refusal(f"There is no database at {path}. Run `sales-lake build`, or set SALES_DATABASE.")
    deadline = time.monotonic() + int(patience)
    is_waiting = False
    while True:
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            return duckdb.connect(path, **options)
        except (OSError, duckdb.Error) as error:
            if "Conflicting lock" not in str(error):
                raise Refusal(f"Cannot open the database. Check SALES_DATABASE. {error}") from None
            if time.monotonic() >= deadline:
                raise Refusal(
                    f"Another program still holds {path} after {patience} s. Close it, or raise "
                    f"SALES_LOCK_WAIT. Readers can use the exports instead. {error}"
                ) from None
            if not is_waiting:
                say(f"Another program holds {path}. Waiting up to {patience} s for it.")
                is_waiting = True
            time.sleep(0.2)


def open_storage(connection: duckdb.DuckDBPyConnection) -> Storage:
    """Ready for the views over a lake on S3, where there are any."""
    storage = Storage(connection)
    if connection.execute(OWN_VIEWS_ON_S3).fetchall():
        storage.connect("s3://")
    return storage
