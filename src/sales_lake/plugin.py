"""The dbt-duckdb plugin of this project's profile: what SQL cannot do by itself.

The models work without it. Macros reach the actions in `store` through the macro `call_plugin`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.duckdb.utils import TargetConfig
from dbt.adapters.events.logging import AdapterLogger
from dbt_common.exceptions import DbtRuntimeError

from sales_lake import machine, overhead
from sales_lake.database import attach_s3, has_views_on_s3, open_database
from sales_lake.errors import Refusal, needs_extra

logger = AdapterLogger("Sales Lake")


@contextmanager
def refusals_as_dbt_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise DbtRuntimeError(str(refusal)) from None


class PlainErrors:
    """DuckDB quotes the whole traceback when our S3 code refuses something. This keeps only the message."""

    def __init__(self, cursor: duckdb.DuckDBPyConnection) -> None:
        self.cursor = cursor

    def __getattr__(self, name: str) -> Any:
        return getattr(self.cursor, name)

    def execute(self, *arguments: Any) -> duckdb.DuckDBPyConnection:
        try:
            return self.cursor.execute(*arguments)
        except duckdb.Error as error:
            _, is_refusal, message = str(error).rpartition("Refusal: ")
            if is_refusal:
                raise DbtRuntimeError(message) from None
            raise


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        overhead.cut_overhead()

    def update_connection_config(self, creds: DuckDBCredentials, config: dict[str, Any]) -> None:
        # dbt's own connection then joins this one, so no other process can slip in between.
        with refusals_as_dbt_errors():
            self.connection = open_database(creds.path, logger.info, config=config)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        self.connection.close()
        self.connection = conn
        with refusals_as_dbt_errors():
            self.s3 = attach_s3(conn) if has_views_on_s3(conn) else None

    def modify_cursor(self, cursor: duckdb.DuckDBPyConnection) -> "PlainErrors":
        return PlainErrors(cursor)

    def store(self, target_config: TargetConfig) -> None:
        assert target_config.location is not None
        actions: dict[str, Callable[..., Any]] = {
            "machine": machine.resources,
            "survey": machine.survey,
            "connect_s3": self.connect_s3,
            "prefetch_footers": lambda urls: self.s3.prefetch_tails(urls) if self.s3 else None,
            "publish": self.publish,
        }
        request: Any = target_config.config
        with refusals_as_dbt_errors():
            request["result"] = actions[target_config.location.format](**request["arguments"])

    def connect_s3(self, url: str) -> None:
        self.s3 = self.s3 or attach_s3(self.connection)
        self.s3.list_afresh(url)

    def publish(self, **arguments: Any) -> list[str]:
        with needs_extra("iceberg"):
            from sales_lake.iceberg.publish import publish_marts
        with self.connection.cursor() as cursor:
            return publish_marts(cursor, **arguments)
