"""What runs in a Spark task: a query in a DuckDB of its own, sized for the task's slot."""

import json
import os
import pickle
import socket
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import SparkFiles, TaskContext

from sales_lake import machine
from sales_lake.engine.spark import arrow
from sales_lake.engine.spark.files import write_parquet
from sales_lake.engine.spark.tasks import FAILURE, Job, Task, Written
from sales_lake.errors import Refusal
from sales_lake.sources import Storage
from sales_lake.sql import Session, name, text

LEAST_MEMORY_BYTES = 256 * 2**20
ROWS_AT_ONCE = 500_000


class Slot(NamedTuple):
    session: Session
    storage: Storage
    scratch: Path

    def prepare(self, task: Task) -> str:
        for stored in task.objects:
            if remote := self.storage.remote(stored.url):
                remote.objects[stored.url] = stored
        return task.query

    def write(self, query: str, folder: str, by_day: bool = False) -> Written:
        """Each attempt has a name of its own, so one that Spark gave up on cannot touch the one that counts."""
        location = f"{folder}/{uuid.uuid4().hex}.parquet"
        return write_parquet(self.session, self.storage, query, self.scratch, location, by_day)


@contextmanager
def slot(job: Job, number: int | None = None) -> Iterator[Slot]:
    """Every failure is raised, so that Spark may try the task again."""
    disk = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0] or None
    try:
        with (
            tempfile.TemporaryDirectory(dir=disk) as scratch,
            duckdb.connect(config=limits(job, scratch)) as connection,
        ):
            connection.execute(f"""
                attach {text(SparkFiles.get(job.snapshot))} as {name(job.database)} (read_only);
                use {name(job.database)};
                set global timezone = {text(job.zone)};
                set enable_progress_bar = false
            """)
            yield Slot(Session(connection), Storage(connection), Path(scratch))
    except (duckdb.Error, OSError, Refusal) as error:
        facts = [socket.gethostname(), type(error).__name__, str(error).partition("\n\nLINE ")[0], number]
        raise RuntimeError(FAILURE + json.dumps(facts)) from None


def limits(job: Job, scratch: str) -> dict[str, str | bool | int | float | list[str]]:
    """DuckDB lives outside Java's heap, so it takes its cores' share of only half of the machine."""
    task = TaskContext.get()
    resources = machine.resources(scratch)
    threads = task.cpus() if task else 1
    share = resources["memory_bytes"] // 2 * threads // max(threads, resources["cores"])
    return {
        "threads": threads,
        "memory_limit": f"{max(LEAST_MEMORY_BYTES, min(job.memory_bytes, share))}B",
        "temp_directory": f"{scratch}/spill",
        "preserve_insertion_order": False,
        "enable_external_file_cache": False,
        "arrow_lossless_conversion": True,
    }


def fetch(packed: bytes, job: Job) -> bytes:
    number, task = pickle.loads(packed)
    with slot(job, number) as here:
        return arrow.pack(here.session.connection.sql(here.prepare(task)).to_arrow_table())


def store(packed: bytes, job: Job, folder: str) -> Written:
    number, task = pickle.loads(packed)
    with slot(job, number) as here:
        return here.write(here.prepare(task), folder, by_day=True)


def split(numbers: Iterator[pa.RecordBatch], job: Job, tasks: list[Task]) -> Iterator[pa.RecordBatch]:
    """Each query gives rows in the order of their bucket. They cross Spark in blocks, which it need not decode."""
    for number in (number for batch in numbers for number in batch["id"].to_pylist()):
        with slot(job) as here:
            for rows in here.session.connection.sql(here.prepare(tasks[number])).to_arrow_reader(ROWS_AT_ONCE):
                runs = pc.run_end_encode(rows["bucket"])
                start = 0
                for index, end in enumerate(runs.run_ends.to_pylist()):
                    block = arrow.pack(rows.slice(start, end - start).drop_columns("bucket"))
                    yield pa.record_batch({"bucket": runs.values.slice(index, 1), "rows": [block]})
                    start = end


def combine(blocks: pa.Table, job: Job, query: str, table: str, folder: str) -> pa.Table:
    """Runs the query with one bucket's rows in the temporary table `table`."""
    with slot(job) as here:
        for index, block in enumerate(blocks["rows"]):
            statement = f"insert into {table}" if index else f"create temp table {table} as"
            arrow.run_with(here.session, statement, block.as_py())
        return pa.table({"location": [here.write(query, folder).location]})
