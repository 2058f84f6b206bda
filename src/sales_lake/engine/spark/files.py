"""Puts a query's rows into the warehouse."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from sales_lake.engine.spark.tasks import Written
from sales_lake.errors import Refusal
from sales_lake.sources import Storage
from sales_lake.sql import Session, digest, name, patterns, text


def read_parquet(locations: Iterable[str]) -> str:
    return f"read_parquet({patterns(locations)}, hive_partitioning = false)"


def write_parquet(
    session: Session, storage: Storage, query: str, scratch: Path, location: str, by_day: bool
) -> Written:
    """The file is made in `scratch`, where looking into it is cheap, and then moved."""
    file = scratch / "rows.parquet"
    types = session.types(query)
    # DuckDB would write the widest integers as floats.
    items = (
        f"cast({name(column)} as decimal(38, 0)) as {name(column)}" if type.endswith("HUGEINT") else name(column)
        for column, type in types.items()
    )
    row_count = session.value(f"copy (select {', '.join(items)} from ({query}\n)) to {text(file)} (format parquet)")
    days = f"select file_id, day, count(*) from {read_parquet([str(file)])} group by all"
    written = Written(location, file.stat().st_size, digest(types), row_count, session.rows(days) if by_day else [])
    if remote := storage.remote(location):
        remote.upload(file, location)
    else:
        try:
            shutil.move(file, location)
        except OSError as error:
            raise Refusal(f"Cannot write {location} in sales_spark_warehouse: {error.strerror}.") from None
    return written
