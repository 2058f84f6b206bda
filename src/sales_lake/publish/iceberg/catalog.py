"""Opens the catalog, and finds the whole states of a table in it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Snapshot
from pyiceberg.utils.config import Config

from sales_lake.errors import Refusal
from sales_lake.redaction import redacted

BUILD_ID = "sales-lake.build-id"
REPLACED_AT = "sales-lake.replaced-at"
S3_TABLES = re.compile(r"//s3tables\.[\w-]+\.amazonaws\.com|:s3tablescatalog/")


@contextmanager
def open_catalog(name: str, database: str) -> Iterator[Catalog]:
    # Read afresh: pyiceberg keeps the configuration that it found when it was imported.
    properties: dict[str, Any] = dict(Config().get_catalog_config(name) or {})
    if name == "local":
        folder = Path(database.removesuffix(".duckdb") + "_iceberg").absolute()
        if re.search("[#?%]", str(folder)):
            raise Refusal(f"Iceberg locations are URLs, so {folder} cannot hold #, ? or %. Move SALES_DATABASE.")
        folder.mkdir(exist_ok=True)
        properties = {"type": "sql", "uri": f"sqlite:///{folder}/catalog.db", "warehouse": f"file://{folder}"}
    if any(S3_TABLES.search(str(value)) for value in properties.values()):
        raise Refusal(
            f'The Iceberg catalog "{name}" (sales_iceberg_catalog) is Amazon S3 Tables, whose upkeep of snapshots '
            "stops at the tags that name each state. Use a catalog over an ordinary bucket, such as Glue."
        )
    try:
        with load_catalog(name, **properties) as catalog:
            yield catalog
    except Refusal, duckdb.Error:
        raise
    except Exception as error:  # Each kind of catalog raises its own client's errors.
        reason = redacted(str(error), properties)
        raise Refusal(
            f'The Iceberg catalog "{name}" (sales_iceberg_catalog) failed: {reason}\n'
            "Check its PYICEBERG_CATALOG__* variables or .pyiceberg.yaml. The next build publishes what is missing."
        ) from None


def name_of(table: Table) -> str:
    return ".".join(table.name())


def summary_value(snapshot: Snapshot, key: str) -> str:
    return str(snapshot.summary.additional_properties.get(key, "")) if snapshot.summary else ""


def states_of(table: Table) -> list[Snapshot]:
    """The snapshots that builds have published and that have not expired, oldest first."""
    snapshots = [each for each in table.snapshots() if summary_value(each, BUILD_ID) in table.refs()]
    return sorted(snapshots, key=lambda each: (each.sequence_number or 0, each.timestamp_ms))


def replaced_at(table: Table) -> dict[str, int]:
    """For each state whose successor has expired, the time in milliseconds until which it was current."""
    return dict(json.loads(table.properties.get(REPLACED_AT, "{}")))
