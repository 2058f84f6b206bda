"""A scan whose files are read on Spark. It keeps no ids in blocks, since its shuffles divide the rows by id."""

from collections.abc import Iterator, Sequence

import duckdb

from sales_lake.engine.by_file import Output, Scan
from sales_lake.engine.commits import Commits, Insert
from sales_lake.engine.fingerprints import Project
from sales_lake.engine.lake import Lake
from sales_lake.engine.spark.cluster import Cluster
from sales_lake.engine.spark.readings import PartsReadings
from sales_lake.engine.spark.snapshot import tables_in
from sales_lake.engine.spark.tasks import Job, Task, WorkerFailure, Written, task_for
from sales_lake.errors import Refusal
from sales_lake.reader.batches import Batch, PlannedFile, by_shape, in_batches

TASK_BYTES = 256 * 2**20
# Each job is one commit. More tasks in it leave fewer slots idle at its end, and lose more to a failure.
TASKS_FOR_A_SLOT = 16


class SparkScan(Scan):
    def __init__(self, project: Project, lake: Lake, outputs: Sequence[Output], cluster: Cluster) -> None:
        super().__init__(project, lake, outputs)
        self.cluster = cluster

    def read_rows(
        self, files: list[PlannedFile], outputs: Sequence[Output], commits: Commits
    ) -> Iterator[list[Insert]]:
        # Only a reading that was made on one machine, and has lost a table, can be in blocks.
        yield from super().read_rows([file for file in files if file.has_blocks], outputs, commits)
        files = [file for file in files if not file.has_blocks]
        if not files:
            return
        computed = [each for each in outputs if not each.readings.config.blocks_of]
        job = self.prepare(files, computed)
        share = sum(file.size_bytes for file in files) // self.cluster.slots
        pending = list(in_batches(files, min(TASK_BYTES * self.cluster.threads, share)))
        count = TASKS_FOR_A_SLOT * self.cluster.slots
        for start in range(0, len(pending), count):
            batches = pending[start : start + count]
            self.check(batches)
            try:
                results = [self.compute(job, output, batches) for output in computed]
            except WorkerFailure as failure:
                raise self.explain(failure, batches) from None
            read = [file for batch in batches for file in batch.files]
            with self.session.transaction():
                for output, result in zip(computed, results, strict=True):
                    self.keep(output, result)
                self.record(outputs, self.session, read)
            commits.count(len(read))

    def prepare(self, files: list[PlannedFile], outputs: Sequence[Output]) -> Job:
        for shape in by_shape(files):
            first = Batch(shape.files[:1])
            with self.blaming(first):
                for sql, readings in outputs:
                    readings.fit(sql.query(first))
        # Some shapes are read with a table of the state's, such as that of the deleted rows.
        firsts = [Batch(shape.files[:1]) for shape in by_shape(files)]
        queries = [sql.query(batch) for sql, _ in outputs for batch in firsts]
        tables = {table for query in queries for table in tables_in(self.session, query)}
        return self.cluster.job(self.session, tables)

    def check(self, batches: list[Batch]) -> None:
        for batch in [] if self.own.sql.is_raw else batches:
            with self.blaming(batch):
                self.lake.check(batch)

    def task(self, output: Output, batch: Batch) -> Task:
        with self.blaming(batch):
            queries = [f"({output.sql.query(part)}\n)" for part in self.parts(batch, self.cluster.threads)]
        locations = [file.location for file in batch.files]
        return task_for("\nunion all by name\n".join(queries), locations, self.lake.storage)

    def compute(self, job: Job, output: Output, batches: list[Batch]) -> list[bytes | Written]:
        """Workers write the rows of a model that has parts. Those of any other come back."""
        tasks = [self.task(output, batch) for batch in batches]
        if not isinstance(output.readings, PartsReadings):
            return self.cluster.map("fetch", tasks, job)
        warehouse = output.readings.parts.warehouse
        folder = warehouse.open()
        written = self.cluster.map("store", tasks, job, folder)
        warehouse.confirm(folder, [part.location for part in written])
        return written

    def keep(self, output: Output, results: list[bytes | Written]) -> None:
        from sales_lake.engine.spark import arrow

        if isinstance(output.readings, PartsReadings):
            output.readings.parts.add(each for each in results if isinstance(each, Written))
        for packed in (each for each in results if isinstance(each, bytes)):
            arrow.run_with(self.session, f"insert into {output.readings.stored.relation} by name", packed)

    def explain(self, failure: WorkerFailure, batches: list[Batch]) -> Refusal:
        """What is wrong with a file is told as on one machine. What is wrong with a worker names the worker."""
        if failure.task is None:
            return failure
        batch = batches[failure.task]
        self.refuse_changed(batch.files)
        if failure.remedy or not hasattr(duckdb, failure.kind):
            return failure
        return self.blame(batch, getattr(duckdb, failure.kind)(failure.message))
