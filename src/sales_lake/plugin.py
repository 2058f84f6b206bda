"""The dbt-duckdb plugin of this project's profile: what SQL cannot do by itself.

The models work without it. Macros reach the functions in ACTIONS through `call_plugin`.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import TargetConfig
from dbt.adapters.events.logging import AdapterLogger
from dbt_common.exceptions import DbtRuntimeError

from sales_lake import machine, overhead

logger = AdapterLogger("Sales Lake")


def open_database(path: str, config: dict[str, Any]) -> duckdb.DuckDBPyConnection:
    """Open the database for writing, waiting while another process holds it."""
    patience = os.environ.get("SALES_LOCK_WAIT") or "600"
    if not patience.isdecimal():
        raise DbtRuntimeError(f'SALES_LOCK_WAIT must be a whole number of seconds, not "{patience}".')
    deadline = time.monotonic() + int(patience)
    is_waiting = False
    while True:
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            return duckdb.connect(path, config=config)
        except (OSError, duckdb.Error) as error:
            if "Conflicting lock" not in str(error):
                raise DbtRuntimeError(f"Cannot open the database. Check SALES_DATABASE. {error}") from None
            if time.monotonic() >= deadline:
                raise DbtRuntimeError(
                    f"Another program still holds {path} after {patience} s. Close it, or raise "
                    f"SALES_LOCK_WAIT. Readers can use the exports instead. {error}"
                ) from None
            if not is_waiting:
                logger.info(f"Another program holds {path}. Waiting up to {patience} s for it.")
                is_waiting = True
            time.sleep(0.2)


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        overhead.cut_overhead()

    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        # dbt's own connection then joins this one, so no other process can slip in between.
        self.connection = open_database(creds.path, config)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        self.connection.close()
        self.connection = conn

    def store(self, target_config: TargetConfig) -> None:
        assert target_config.location is not None
        actions: dict[str, Callable[..., Any]] = {
            "machine": machine.resources,
            "check_listable": machine.check_listable,
        }
        request: Any = target_config.config
        request["result"] = actions[target_config.location.format](**request["arguments"])
