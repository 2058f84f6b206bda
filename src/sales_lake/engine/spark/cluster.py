"""The driver's side of Spark. It starts with the first job, so a build with nothing to do needs no Java."""

import atexit
import os
import pickle
import re
import shutil
import sys
import tempfile
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sales_lake.engine.spark.snapshot import Table, write_snapshot
from sales_lake.engine.spark.tasks import FAILURE, Job, Task, failure_in
from sales_lake.errors import Refusal, needs_extra
from sales_lake.settings import Settings
from sales_lake.sql import Session

# Stored ids hold DuckDB's hashes, so its release must match too.
SAME_EVERYWHERE = ("sales-lake", "duckdb")
# A site's spark-defaults.conf may say otherwise.
DEFAULTS = {"spark.log.level": "OFF", "spark.ui.enabled": "false", "spark.sql.catalogImplementation": "in-memory"}


class Cluster:
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self.settings = settings
        self.say = say
        self.lock = threading.Lock()
        self.started: Any = None
        self.is_own = False

    @property
    def context(self) -> Any:
        with self.lock:
            if not self.started:
                self.started = self.start()
                self.folder = Path(tempfile.mkdtemp(prefix="sales_lake_"))
                atexit.register(shutil.rmtree, self.folder, ignore_errors=True)
        return self.started

    def start(self) -> Any:
        """A program that calls dbt with Spark already running lends its own, and keeps it."""
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        with needs_extra("spark"):
            from pyspark import SparkConf, SparkContext
        if SparkContext._active_spark_context:
            return SparkContext.getOrCreate()
        master = self.settings.spark_master
        memory = self.settings.spark_memory
        self.say(f"Starting Spark on {master}. It waits for workers with {memory} of memory free.")
        conf = SparkConf().setMaster(master).setAppName("Sales Lake").set("spark.ui.showConsoleProgress", "false")
        conf.set("spark.driver.memory", memory).set("spark.executor.memory", memory)
        try:
            # Only once Java runs does a SparkConf show the site's settings.
            SparkContext._ensure_initialized(conf=conf)
            site = SparkConf()
            context = SparkContext(conf=conf.setAll([item for item in DEFAULTS.items() if not site.contains(item[0])]))
        except Exception as error:
            raise Refusal(
                f"Spark did not start on {master}. Check sales_spark_master, and that Java 17 or later is on the "
                f"PATH. ({cause_of(error)})"
            ) from None
        if master.startswith("local") and "PYSPARK_PYTHON" not in os.environ:
            context.pythonExec = sys.executable
        self.is_own = True
        return context

    def stop(self) -> None:
        if self.is_own:
            self.started.stop()
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def threads(self) -> int:
        """Of each task."""
        return int(self.context.getConf().get("spark.task.cpus", "1"))

    @property
    def slots(self) -> int:
        """How many tasks run at once, on the executors that have joined so far."""
        return max(1, int(self.context.defaultParallelism) // self.threads)

    def job(self, session: Session, tables: set[Table]) -> Job:
        context = self.context
        zone = self.settings.timezone
        memory = self.settings.spark_memory
        file = self.folder / f"snapshot_{uuid.uuid4().hex}.duckdb"
        write_snapshot(session, tables, zone, file)
        with self.explaining():
            context.addFile(str(file))
        memory_bytes = int(memory[:-1]) << {"m": 20, "g": 30}[memory[-1]]
        return Job(file.name, session.value("select current_database()"), zone, memory_bytes)

    def map(self, function: str, tasks: list[Task], *shared: object) -> list[Any]:
        """The result of one attempt at each task, in order."""
        call = on_worker(function, *shared)
        numbered = [pickle.dumps(each) for each in enumerate(tasks)]
        with self.explaining():
            return list(self.context.parallelize(numbered, len(tasks)).map(call).collect())

    def shuffle(
        self, split: Callable[[Any], Any], tasks: int, combine: Callable[[Any], Any], buckets: int
    ) -> list[str]:
        """`split` turns tasks' numbers into rows for each bucket, and `combine` writes a file for a bucket's rows."""
        with self.explaining():
            from pyspark.sql import SparkSession

            numbers = SparkSession(self.context).range(tasks, numPartitions=tasks)
            pieces = numbers.mapInArrow(split, "bucket int, rows binary").repartitionById(buckets, "bucket")
            return [row.location for row in pieces.groupBy("bucket").applyInArrow(combine, "location string").collect()]

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Py4J's, Spark's, or a lost connection to Java.
            raise failure_in(str(error)) or Refusal(
                f"Spark failed on {self.settings.spark_master}: {cause_of(error)}. Check that the master is up, and "
                'that PYSPARK_PYTHON names a Python on each worker that has Sales Lake with its "spark" extra. '
                "The next build resumes."
            ) from None


def cause_of(error: Exception) -> str:
    """The last error that a trace from Java or Python names."""
    causes = re.findall(r"(?m)^(?:: |Caused by: )?[\w.]+(?:Exception|Error): (.+)", str(error))
    lines = causes or str(error).splitlines() or [repr(error)]
    return str(lines[-1]).strip().rstrip(".")[:400]


def on_worker(function: str, *shared: object) -> Callable[[Any], Any]:
    """Calls a function of `worker`. Spark sends the closure's own code, so it runs where the package is missing."""
    wanted = {package: version(package) for package in SAME_EVERYWHERE}
    packed = pickle.dumps(shared)
    prefix = FAILURE

    def call(given):  # type: ignore[no-untyped-def]  # Spark would read meaning into annotations.
        import json
        import socket
        from importlib import import_module, metadata

        try:
            found = {package: metadata.version(package) for package in wanted}
            problems = [
                f"has {each} {found[each]}, not {wanted[each]}" for each in wanted if found[each] != wanted[each]
            ]
            worker = None if problems else import_module("sales_lake.engine.spark.worker")
        except ImportError as error:
            problems = [f"lacks the package {error.name}"]
        if problems:
            message = (
                f'{sys.executable} {problems[0]}. Install the driver\'s release of Sales Lake there, with its "spark" '
                "extra, or set PYSPARK_PYTHON to a Python that has it."
            )
            raise RuntimeError(prefix + json.dumps([socket.gethostname(), "", message]))
        return getattr(worker, function)(given, *pickle.loads(packed))

    return call
