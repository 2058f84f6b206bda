"""Runs a model on Spark whose result for an id depends only on that id's stored rows. It sees no row without an id."""

import math
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from sales_lake.engine.spark.cluster import Cluster, on_worker
from sales_lake.engine.spark.files import read_parquet, write_parquet
from sales_lake.engine.spark.parts import Part, Parts
from sales_lake.engine.spark.snapshot import tables_in
from sales_lake.engine.spark.tasks import task_for
from sales_lake.sql import name

ROWS_FOR_A_TASK = 4_000_000


class Shuffle:
    def __init__(self, cluster: Cluster, parts: Parts, key: str) -> None:
        self.cluster = cluster
        self.parts = parts
        self.key = key
        self.session = parts.session
        self.warehouse = parts.warehouse
        self.storage = parts.warehouse.storage

    def compute(self, sql: str, where: str) -> str | None:
        """Returns None if no row has an id. The result's files last until the build ends."""
        session = self.session
        cluster = self.cluster
        rows = self.parts.model
        parts = self.parts.holding(where)
        wanted = f"{self.key} is not null and {where}"
        if rows.relation not in sql or not self.any_in(self.parts.query(parts), wanted):
            return None
        folder = self.warehouse.open()
        parts += self.local_rows(wanted, folder)
        total = sum(part.row_count for part in parts)
        buckets = max(cluster.slots, math.ceil(total / ROWS_FOR_A_TASK))
        # Hashed twice, or a bucket's ids would crowd the same slots of DuckDB's own hash tables.
        bucket = f"cast(hash(hash({self.key})) % {buckets} as integer) as bucket"
        tasks = [
            task_for(
                f"select {bucket}, * from ({self.parts.query(group)}) where {wanted} order by bucket",
                [part.location for part in group],
                self.storage,
            )
            for group in in_groups(parts, total / buckets)
        ]
        job = cluster.job(session, tables_in(session, sql) - {(rows.schema, rows.table)})
        table = f"temp.main.{name(rows.table)}"
        query = sql.replace(f"{name(job.database)}.{rows.relation}", rows.relation).replace(rows.relation, table)
        split = on_worker("split", job, tasks)
        combine = on_worker("combine", job, query, table, folder)
        results = cluster.shuffle(split, len(tasks), combine, buckets)
        self.warehouse.confirm(folder, results)
        types = session.types(sql)
        items = (f"cast({name(column)} as {type}) as {name(column)}" for column, type in types.items())
        return f"select {', '.join(items)} from {read_parquet(results)}"

    def any_in(self, query: str, wanted: str) -> bool:
        return bool(self.session.rows(f"select 1 from ({query}) where {wanted} limit 1"))

    def local_rows(self, wanted: str, folder: str) -> list[Part]:
        """The rows that were read without Spark join the others for this one shuffle."""
        local = f"from {self.parts.local.relation}"
        if not self.any_in(local, wanted):
            return []
        location = f"{folder}/{uuid.uuid4().hex}.parquet"
        with tempfile.TemporaryDirectory() as scratch:
            part = write_parquet(self.session, self.storage, f"{local} where {wanted}", Path(scratch), location, False)
        self.warehouse.confirm(folder, [location])
        return [Part(location, part.types, part.row_count)]


def in_groups(parts: list[Part], rows: float) -> Iterator[list[Part]]:
    group = []
    count = 0
    for part in parts:
        group.append(part)
        count += part.row_count
        if count >= rows or part is parts[-1]:
            yield group
            group = []
            count = 0
