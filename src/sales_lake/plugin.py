"""The dbt-duckdb plugin: it opens the database, and hands the engine to the macro `engine()`."""

import os
import re
import threading
from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import TargetConfig
from dbt.adapters.events.logging import AdapterLogger
from dbt.adapters.factory import get_adapter_by_type
from dbt.flags import get_flags

from sales_lake.bridge import patches
from sales_lake.bridge.engine import Engine
from sales_lake.bridge.errors import Explained, as_dbt_errors
from sales_lake.bridge.run import Run
from sales_lake.database import open_database, open_storage
from sales_lake.errors import Refusal
from sales_lake.preview import PREVIEW, path_to_build
from sales_lake.sql import name

logger = AdapterLogger("Sales Lake")
LAKE_SOURCE = re.compile(r'\(from "[^"]*_state"\.(lake_orders|lake_batch|lake_sales)\)')


class Cursor:
    """What dbt's own statements run on."""

    def __init__(self, raw: duckdb.DuckDBPyConnection, attached: str | None) -> None:
        self.raw = raw
        self.attached = attached

    def __getattr__(self, name: str) -> Any:
        return getattr(self.raw, name)

    def execute(self, sql: str, *parameters: Any) -> duckdb.DuckDBPyConnection:
        """A build lists the lake as it starts. For any other command, the sources are the lake as it is now."""
        if ".lake_" in sql and get_flags().WHICH not in ("build", "run", "retry"):
            macro = get_adapter_by_type("duckdb").execute_macro
            sql = LAKE_SOURCE.sub(lambda found: macro("lake_now", project="sales_lake", kwargs={"view": found[1]}), sql)
        elif self.attached:
            sql = LAKE_SOURCE.sub(lambda found: found[0].replace("(from ", f"(from {self.attached}.", 1), sql)
        with as_dbt_errors(every=False):
            return self.raw.execute(sql, *parameters)


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        patches.cut_overhead()
        self.run: Run | None = None
        self.lock = threading.Lock()

    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        # The profile's `database`, quoted, where it is not the file that is opened.
        is_attached = creds.database != creds.path_derived_database_name(creds.path)
        self.attached = name(creds.database) if is_attached else None
        # dbt's own connection then joins this one, so no other process can slip in between.
        with as_dbt_errors():
            if PREVIEW in os.environ and any(not each.read_only for each in creds.attach or ()):
                raise Refusal("preview copies only the profile's own file, and this profile attaches others to write.")
            creds.path = path_to_build(creds.path, logger.info)
            self.first_connection = open_database(creds.path, logger.info, config=config)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        self.first_connection.close()
        with as_dbt_errors():
            self.storage = open_storage(conn)

    def modify_cursor(self, cursor: duckdb.DuckDBPyConnection) -> Cursor:
        return Cursor(cursor, self.attached)

    def store(self, target_config: TargetConfig) -> None:
        context: Any = target_config.config
        found: Any = target_config.column_list
        adapter = get_adapter_by_type("duckdb")
        cursor = adapter.connections.get_thread_connection().handle.cursor()
        if self.attached:
            cursor.raw.execute(f"use {self.attached}")
        with self.lock:
            if self.run is None or self.run.build_id != context["invocation_id"]:
                self.run = Run(context, adapter.config, self.storage)
        found.append(Explained(Engine(self.run, cursor.raw, context)))
