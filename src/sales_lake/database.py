"""Opens the DuckDB file, which one process at a time may hold for writing."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb

from sales_lake.errors import Refusal
from sales_lake.sources import Storage
from sales_lake.sql import name
from sales_lake.stores import SCHEMES

OWN_VIEWS = """
    select schema_name, sql from duckdb_views()
    where ends_with(schema_name, '_state') and view_name in ('lake_orders', 'lake_sales') and contains(sql, '://')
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
    """Ready for the views over a lake in object storage, where there are any."""
    storage = Storage(connection)
    for state, view in connection.execute(OWN_VIEWS).fetchall():
        schemes = [scheme for scheme in SCHEMES if f"'{scheme}://" in view]
        storage.expect(schemes, iceberg_sources(connection, state))
    return storage


def iceberg_sources(connection: duckdb.DuckDBPyConnection, state: str) -> list[str]:
    """Among the last build's settings."""
    found = connection.execute(f"""
        select distinct leaves.value ->> '$'
        from (select arg_max(settings, started_at) as settings from {name(state)}.builds),
            json_tree(settings) as leaves
        where leaves.key in ('source', 'sales_source') and starts_with(leaves.value ->> '$', 'iceberg://')
    """)
    return [url for (url,) in found.fetchall()]
