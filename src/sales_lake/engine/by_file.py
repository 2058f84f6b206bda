"""Runs models' SELECTs over the files that they have not read yet, and deletes the rows of files that are gone.

A scan fills the table of its own model, and those of the models that are `read_with` it, in one pass over each file.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import NamedTuple

import duckdb

from sales_lake.engine.blame import blame
from sales_lake.engine.blocks import suits_blocks
from sales_lake.engine.commits import Commits, Insert
from sales_lake.engine.fingerprints import Project
from sales_lake.engine.lake import Lake
from sales_lake.engine.marks import Mark
from sales_lake.engine.readings import Readings
from sales_lake.engine.scan_sql import Inserts, RowFilter, ScanSql, insert
from sales_lake.engine.state import stable_id
from sales_lake.errors import Refusal
from sales_lake.reader.batches import Batch, PlannedFile, in_batches, in_parts
from sales_lake.sales_sources import in_source, naming_source
from sales_lake.sources import File
from sales_lake.sql import Session, digest, text

# A file of this many rows for each thread is worth a query of its own.
ROWS_FOR_A_THREAD = 500_000
# Bitmaps and a lookup's rows are held in memory while a query runs, so smaller files share one only up to this.
ROWS_FOR_A_QUERY = 2_000_000
# A row with its header and customer takes about a quarter of this. The rest is left for a second query, and the tables.
BYTES_FOR_A_ROW = 500
# By model: the last build that was a full refresh, and the logic that its tables were last fitted to.
REFRESHED = Mark("refresh", str)
FITTED = Mark("scanned", str)


class Output(NamedTuple):
    sql: ScanSql
    readings: Readings


def run_scans(scans: Sequence[Scan], refresh: bool, say: Callable[[str], None]) -> int:
    """Takes one scan for each source, all of one model, and returns the number of files that they read."""
    first = scans[0]
    state = first.state
    tables = [output.readings for output in first.outputs]
    with state.session.transaction():
        if refresh:
            REFRESHED.set(state, first.project.build_id, first.model.id)
        wanted = " union all ".join(scan.wanted() for scan in scans)
        state.session.run(f"create or replace temp table wanted as {wanted}")
        keeps_any = tables[0].exists()
        for table in tables:
            sources = [scan.lake.name for scan in scans if table.config.is_on(scan.lake.mapping.fields)]
            table.forget_stale(f"select file_id from wanted where list_contains({sources}, source)", keeps_any)
    logic = digest([scan.logic for scan in scans])
    if FITTED.get(state, first.model.id) != logic or not all(table.exists() for table in tables):
        for table in tables:
            table.drop_if_empty()
        for scan in scans:
            with naming_source(scan.lake.settings):
                scan.fit_tables()
        FITTED.set(state, logic, first.model.id)
    count = sum(len(scan.unread) for scan in scans)
    commits = Commits(first.lake, first.model.name, count, say)
    for scan in scans:
        for inserts in scan.read_new(commits):
            commits.add(inserts)
    commits.flush()
    return count


class Scan:
    """The part of a scan that reads one source."""

    def __init__(self, project: Project, lake: Lake, outputs: Sequence[Output]) -> None:
        """The first output is the scan's own model."""
        self.project = project
        self.lake = lake
        self.state = lake.state
        self.session = lake.session
        # Asked now, since a commit on a second connection cannot use this one.
        self.is_table = bool(lake.listed.columns)
        self.outputs = outputs
        self.own = outputs[0]
        self.model = self.own.sql.model
        self.active = [each for each in outputs if each.readings.config.is_on(lake.mapping.fields)]
        self.is_batched = all(each.sql.analysis.is_batched for each in self.active)

    def read_new(self, commits: Commits) -> Iterator[list[Insert]]:
        """Yields the inserts of each batch."""
        with naming_source(self.lake.settings):
            for output in self.active[1:]:
                # Its table or its parts were lost, while the others kept theirs.
                lacking = self.planned(f"from {self.own.readings.recorded} and is_current and not {self.is_in(output)}")
                if lacking:
                    commits.say(f"{output.sql.model.name}: reading some files again")
                    commits.total += len(lacking)
                    yield from self.read_files(lacking, [output], commits)
            yield from self.read_files(self.unread, self.active, commits)

    @cached_property
    def unread(self) -> list[PlannedFile]:
        return self.planned(f"from wanted where not {self.is_in(self.own)}") if self.active else []

    def fit_tables(self) -> None:
        first = next(in_batches(self.unread), Batch())
        with self.blaming(first):
            for sql, readings in self.outputs:
                sql.require_file_id(first)
                readings.fit(sql.query(first))

    @cached_property
    def logic(self) -> str:
        """All that decides the rows of a file, but for its contents and those of the lookups."""
        parts: list[object] = [self.lake.fingerprint(self.own.sql.is_raw), REFRESHED.get(self.state, self.model.id)]
        for sql, _ in self.outputs:
            contents = [self.project.contents(read) for read in self.project.inputs(sql.model, sql.analysis)]
            parts.append((sql.analysis.code, sql.analysis.is_batched, contents))
        return digest(*parts)

    def wanted(self) -> str:
        most = self.own.readings.config.largest
        largest = f"order by row_count desc nulls last, size_bytes desc, path desc limit {most}" if most else ""
        stamps = f"select version_id, string_agg(stamp, '' order by cause) as stamp from {self.state['stamps']}"
        return f"""
            select source, version_id, {stable_id("version_id", text(self.logic), "stamp")} as file_id
            from ({self.lake.files} {largest}) left join ({stamps} group by 1) using (version_id)
        """

    def is_in(self, output: Output) -> str:
        return f"abs(file_id) in (select abs(file_id) from {output.readings.recorded})"

    def planned(self, readings: str) -> list[PlannedFile]:
        return self.lake.listings.planned(f"from ({readings}) join ({self.lake.files}) using (version_id)")

    def read_files(
        self, files: list[PlannedFile], outputs: Sequence[Output], commits: Commits
    ) -> Iterator[list[Insert]]:
        if empty := [file for file in files if file.row_count == 0]:
            with self.session.transaction():
                self.record(outputs, self.session, empty)
            commits.count(len(empty))
        if filled := [file for file in files if file.row_count != 0]:
            yield from self.read_rows(filled, outputs, commits)

    def read_rows(
        self, files: list[PlannedFile], outputs: Sequence[Output], commits: Commits
    ) -> Iterator[list[Insert]]:
        statements = Inserts(self.lake, {readings.stored.relation: sql for sql, readings in outputs})
        may_use_blocks = outputs[0] is self.own and any(each.readings.config.blocks_of for each in outputs)
        record = partial(self.record, outputs)
        for batch in in_batches(files):
            with self.blaming(batch):
                if not self.own.sql.is_raw:
                    self.lake.check(batch)
                in_blocks = may_use_blocks and suits_blocks(self.lake, batch)
                parts = list(self.parts(batch.in_blocks() if in_blocks else batch))
                for sql, readings in outputs:
                    readings.fit(sql.query(parts[0]))
                inserts = [
                    Insert(statements.statement(part), part, self.can_run_beside(part), record, self.blame)
                    for part in parts
                ]
            yield inserts

    def can_run_beside(self, part: Batch) -> bool:
        """A user's model may read temporary tables of its own connection."""
        return not self.own.sql.is_raw and sum(file.likely_rows for file in part.files) <= self.rows_that_fit

    def parts(self, batch: Batch, threads: int = 0) -> Iterator[Batch]:
        """A large file is read alone, which makes its id and its day constants. With no proof, every file is."""
        threads = threads or self.session.value("select current_setting('threads')")
        alone_from = ROWS_FOR_A_THREAD * threads if self.is_batched else 0
        return in_parts(batch, alone_from, min(ROWS_FOR_A_QUERY, self.rows_that_fit // 2))

    @cached_property
    def rows_that_fit(self) -> int:
        return self.session.memory_limit() // BYTES_FOR_A_ROW

    def fetch(self, output: Output, files: list[PlannedFile], only: RowFilter) -> None:
        """Adds rows to readings that were made without them. It works in the caller's transaction."""
        for batch in in_batches(files):
            rows = batch.in_rows()
            with self.blaming(rows):
                for part in [rows] if self.is_batched else self.parts(rows):
                    self.session.run(insert(output.readings.stored.relation, output.sql.query(part, only)))
            self.refuse_changed(batch.files)

    def record(self, outputs: Sequence[Output], session: Session, files: Sequence[PlannedFile]) -> None:
        self.refuse_changed(files)
        for output in outputs:
            output.readings.record(session, files)

    def refuse_changed(self, files: Sequence[PlannedFile]) -> None:
        listed = [File(file.path, file.location, file.size_bytes, file.modified_us, "data") for file in files]
        if not self.is_table and (changed := self.lake.storage.changed(listed)):
            refusal = Refusal(f"{changed.path} changed or vanished during the build. Run `dbt build` again.")
            raise in_source(self.lake.settings, refusal)

    @contextmanager
    def blaming(self, batch: Batch) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            if not batch.files:
                raise
            raise self.blame(batch, error) from None

    def blame(self, batch: Batch, error: duckdb.Error) -> Refusal:
        self.refuse_changed(batch.files)
        return in_source(self.lake.settings, blame(self.model.name, batch, error, self.try_reading))

    def try_reading(self, batch: Batch) -> None:
        for sql, _ in self.active:
            self.session.run(f"select max(hash(*columns(*))) from ({sql.query(batch)}\n)")
