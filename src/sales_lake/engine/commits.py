"""Runs the inserts of a scan, each commit with the record of its files, so that a long load resumes.

Small batches share a commit, whichever source they are of. DuckDB writes a large transaction straight to its table,
and a small one to its log first, which takes twice as long.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

import duckdb

from sales_lake.engine.lake import Lake
from sales_lake.errors import Refusal
from sales_lake.reader.batches import BATCH_BYTES, BATCH_FILES, Batch, PlannedFile
from sales_lake.sql import Session, name, text

COMMIT_BYTES = BATCH_BYTES
COMMIT_FILES = BATCH_FILES


class Insert(NamedTuple):
    statement: str
    batch: Batch
    # Whether it may run on a second connection, while another insert does.
    can_run_beside: bool
    record: Callable[[Session, Sequence[PlannedFile]], None]
    blame: Callable[[Batch, duckdb.Error], Refusal]


class Failure(NamedTuple):
    insert: Insert
    error: duckdb.Error


class Commits:
    def __init__(self, lake: Lake, title: str, total: int, say: Callable[[str], None]) -> None:
        """`total` is the number of files to read."""
        self.lake = lake
        self.database = lake.session.database()
        self.title = title
        self.total = total
        self.say = say
        self.done = 0
        self.pending: list[Insert] = []

    def add(self, inserts: Sequence[Insert]) -> None:
        self.pending += inserts
        files = [file for each in self.pending for file in each.batch.files]
        if len(files) >= COMMIT_FILES or sum(file.size_bytes for file in files) >= COMMIT_BYTES:
            self.flush()

    def flush(self) -> None:
        inserts = self.pending
        self.pending = []
        if not inserts:
            return
        if len(inserts) > 1 and all(each.can_run_beside for each in inserts):
            # Two at a time, so that one is planned while the other is read.
            with ThreadPoolExecutor(2) as pool:
                failures = list(pool.map(self.commit_beside, (inserts[::2], inserts[1::2])))
        else:
            failures = [commit(self.lake.session, inserts)]
        for insert, error in filter(None, failures):
            raise insert.blame(insert.batch, error)
        self.count(sum(len(each.batch.files) for each in inserts))

    def commit_beside(self, inserts: list[Insert]) -> Failure | None:
        with self.lake.storage.connection.cursor() as cursor:
            session = Session(cursor)
            session.run(f"use {name(self.database)}")
            session.run(f"set session timezone = {text(self.lake.settings.timezone)}")
            return commit(session, inserts)

    def count(self, files: int) -> None:
        self.done += files
        if self.done < self.total:
            self.say(f"{self.title}: read {self.done:,} of {self.total:,} files")


def commit(session: Session, inserts: list[Insert]) -> Failure | None:
    running = inserts[0]
    try:
        with session.transaction():
            for running in inserts:
                session.run(running.statement)
            for record, own in groupby(inserts, lambda each: each.record):
                record(session, [file for each in own for file in each.batch.files])
    except duckdb.Error as error:
        return Failure(running, error)
    return None
