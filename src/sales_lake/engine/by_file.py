"""Runs a model's SELECT over the files that it has not read yet, and deletes the rows of files that are gone.

A reading is one version of a file, read by one logic, and `file_id` names it. New logic makes new readings, so
nothing that the gate accepted is ever overwritten. Each batch commits with its record, so a long load resumes.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import duckdb

from sales_lake.engine import constants
from sales_lake.engine.configs import ByFile
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.engine.lake import Lake
from sales_lake.engine.state import stable_id
from sales_lake.errors import Refusal, explained, first_line
from sales_lake.reader.batches import Batch, PlannedFile, in_batches
from sales_lake.reader.footers import REMEDY
from sales_lake.sources import File
from sales_lake.sql import Session, digest, name, text, values

# A file of this many rows for each thread is worth a query of its own.
ROWS_FOR_A_THREAD = 500_000


class Scan:
    def __init__(self, project: Project, lake: Lake, model: Model, sql: str) -> None:
        self.project, self.lake, self.model, self.sql = project, lake, model, sql
        self.state, self.session = lake.state, lake.session
        # The table that takes the rows which this process reads.
        self.stored = model
        self.readings = f"{self.state['readings']} where model = {text(model.id)}"
        self.templates: dict[frozenset[str], str] = {}
        self.is_table = bool(lake.listings.facts("")["columns"])
        self.is_raw = self.source("lake_sales") not in sql
        if self.is_raw and self.source("lake_batch") not in sql:
            raise Refusal(f"{model.name} is by_file, so it must select from {{{{ sales_lake.batch() }}}}.")
        self.config = model.config_as(ByFile)
        self.database = self.session.database()
        self.analysis = project.analyse(model, sql)

    def source(self, view: str) -> str:
        """As `source()` renders it."""
        return f"(from {self.state[view]})"

    def query(self, batch: Batch) -> str:
        """A query that is not proved to keep its file's id is given it, so that its rows go when the file does."""
        if self.analysis.is_batched or not batch.files:
            return self.over(batch)
        file_id = f"cast({batch.files[0].file_id} as bigint)"
        return f"select * replace ({file_id} as file_id) from ({self.over(batch)}\n)"

    def over(self, batch: Batch) -> str:
        """The model's SQL, with the batch in the place of the whole lake."""
        if self.is_raw:
            return self.sql.replace(self.source("lake_batch"), f"({self.lake.raw_rows(batch)})")
        reader = self.lake.reader(batch)
        known = reader.constants()
        if (names := frozenset(known)) not in self.templates:
            sql = self.sql.replace(self.source("lake_sales"), constants.BATCH)
            self.templates[names] = constants.template(self.session, sql, names)
        return constants.filled(self.templates[names], self.lake.sales_rows(reader, "file_row" in self.sql), known)

    def plan(self, refresh: bool) -> list[PlannedFile]:
        """Forgets what is stale, and returns the files that are yet to be read."""
        state, session, model = self.state, self.session, self.model
        with session.transaction():
            if refresh:
                state.set_mark(f"refresh {model.id}", self.project.build_id)
            analysis = self.analysis
            contents = [self.project.contents(read) for read in self.project.inputs(model, analysis)]
            code = analysis.code if analysis.is_batched else f"{analysis.code}, file by file"
            logic = digest(code, contents, self.lake.fingerprint(self.is_raw), state.mark(f"refresh {model.id}"))
            session.run(f"create or replace temp table wanted as {self.wanted(logic)}")
            kind = session.kind_of(model.schema, self.stored.table)
            self.forget_stale(kind == "table")
        unread = f"from wanted where file_id not in (select file_id from {self.readings})"
        files = self.lake.listings.planned(f"from ({unread}) join {state['files']} using (version_id)")
        if kind != "table" or state.mark(f"scanned {model.id}") != logic:
            first = next(in_batches(files), Batch())
            with self.blaming(first):
                self.require_file_id(first)
                query = self.query(first)
                if not session.value(f"select count(*) from {self.readings}"):
                    session.run(f"drop {kind or 'table'} if exists {self.stored.relation}")
                self.fit_table(query)
            state.set_mark(f"scanned {model.id}", logic)
        return files

    def require_file_id(self, batch: Batch) -> None:
        if not self.analysis.is_batched and "file_id" not in map(str.lower, self.session.types(self.over(batch))):
            raise Refusal(f"{self.model.name} is by_file, so it must select the column file_id of its batch.")

    def wanted(self, logic: str) -> str:
        config, stamps = self.config, self.state["stamps"]
        is_on = config.is_on(self.lake.mapping.fields)
        order = "order by row_count desc nulls last, size_bytes desc, path desc"
        largest = f"{order} limit {config.largest}" if config.largest else ""
        return f"""
            select version_id, {stable_id("version_id", text(logic), "stamp")} as file_id
            from ({self.lake.listings.files()} and {is_on} {largest})
            left join (select version_id, string_agg(stamp, '' order by cause) as stamp from {stamps}
            group by 1) using (version_id)
        """

    def forget_stale(self, exists: bool) -> None:
        """A reading stays while the lake has it, or the gate names it in the column `kept_as`."""
        session, gate = self.session, self.project.named("int_gate")
        kept = "select file_id from wanted"
        if (column := self.config.kept_as) and self.project.exists(gate):
            kept += f" union all select {column} from {gate.relation} where {column} is not null"
        stale = f"{self.readings} and not ({exists} and file_id in ({kept}))"
        outdated = "is_current != (file_id in (select file_id from wanted))"
        if session.value(f"select exists (from {stale}) or exists (from {self.readings} and {outdated})"):
            if exists:
                session.run(f"delete from {self.stored.relation} where file_id in (select file_id from {stale})")
            session.run(f"""
                delete from {stale};
                update {self.state["readings"]} set is_current = not is_current
                where model = {text(self.model.id)} and {outdated}
            """)

    def fit_table(self, query: str) -> None:
        """Adds and widens columns, so that no batch is rounded to the types of an earlier one."""
        session, relation = self.session, self.stored.relation
        if not self.project.exists(self.stored):
            session.run(f"create table {relation} as from ({query}\n) limit 0")
            return
        present = session.types(f"from {relation}")
        for column, type in session.types(f"from {relation} union all by name ({query}\n)").items():
            if present.get(column) != type:
                change = f"alter {name(column)} type" if column in present else f"add {name(column)}"
                session.run(f"alter table {relation} {change} {type}")

    def run(self, refresh: bool, say: Callable[[str], None]) -> int:
        """Returns the number of files that it read."""
        files = self.plan(refresh)
        if empty := [file for file in files if file.row_count == 0]:
            self.record(empty)
        done = len(empty)
        for count in self.read_all(files):
            done += count
            if count < len(files) - len(empty):
                say(f"{self.model.name}: read {done:,} of {len(files):,} files")
        return len(files)

    def read_all(self, files: list[PlannedFile]) -> Iterator[int]:
        """Yields the number of files in each commit."""
        for batch in in_batches(files):
            with self.blaming(batch):
                self.read(batch)
            yield len(batch.files)

    def read(self, batch: Batch) -> None:
        if not self.is_raw:
            self.lake.check(batch)
        work = [(part, self.query(part)) for part in self.parts(batch)]
        self.fit_table(work[0][1])
        # A user's model may read temporary tables of its own connection.
        if self.is_raw or len(work) == 1:
            self.insert(self.session, work)
            return
        # Two at a time, so that one is planned while the other is read.
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(self.insert_beside, (work[::2], work[1::2])))

    def insert(self, session: Session, work: list[tuple[Batch, str]]) -> None:
        with session.transaction():
            for _, query in work:
                session.run(f"insert into {self.stored.relation} by name ({query}\n)")
            self.record([file for part, _ in work for file in part.files], session)

    def insert_beside(self, work: list[tuple[Batch, str]]) -> None:
        with self.lake.storage.connection.cursor() as cursor:
            session = Session(cursor)
            session.run(f"use {name(self.database)}")
            session.run(f"set session timezone = {text(self.lake.settings.timezone)}")
            self.insert(session, work)

    def parts(self, batch: Batch, threads: int = 0) -> Iterator[Batch]:
        """A large file is read alone, which makes its id and its day constants. With no proof, every file is."""
        threads = threads or self.session.value("select current_setting('threads')")
        large = ROWS_FOR_A_THREAD * threads if self.analysis.is_batched else 0
        if small := tuple(file for file in batch.files if (file.row_count or 0) < large):
            yield replace(batch, files=small)
        yield from (replace(batch, files=(file,)) for file in batch.files if (file.row_count or 0) >= large)

    def record(self, files: list[PlannedFile], session: Session | None = None) -> None:
        self.refuse_changed(files)
        read = values({"file_id": "BIGINT", "version_id": "BIGINT"}, [file[:2] for file in files])
        model, build = text(self.model.id), text(self.project.build_id)
        (session or self.session).run(
            f"insert into {self.state['readings']} select {model}, *, true, {build} from ({read})"
        )

    def refuse_changed(self, files: list[PlannedFile]) -> None:
        listed = [File(file.path, file.location, file.size_bytes, file.modified_us, "data") for file in files]
        if changed := self.lake.storage.changed([] if self.is_table else listed):
            raise Refusal(f"{changed.path} changed or vanished during the build. Run `dbt build` again.")

    @contextmanager
    def blaming(self, batch: Batch) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            if not batch.files:
                raise
            raise self.blame(batch, error) from None

    def blame(self, batch: Batch, error: duckdb.Error) -> Refusal:
        """DuckDB names no file for a damaged page or a failed cast, so the batch is halved until one is left."""
        if message := explained(error):
            return Refusal(message)
        self.refuse_changed(list(batch.files))
        middle = len(batch.files) // 2
        for half in (batch.files[:middle], batch.files[middle:]) if middle else ():
            try:
                self.session.run(f"select max(hash(*columns(*))) from ({self.query(Batch(half))}\n)")
            except duckdb.Error as narrower:
                return self.blame(Batch(half), narrower)
        path = batch.files[0].path + (f" or one of the {len(batch.files) - 1} files after it" if middle else "")
        if not batch.shape.csv and (
            isinstance(error, duckdb.ConversionException | duckdb.OutOfRangeException | duckdb.ProgrammingError)
            and not isinstance(error, duckdb.InvalidInputException)
        ):
            return Refusal(f"The mapping or the SQL of {self.model.name} fails on {path}: {first_line(error)}")
        detail = str(error).partition("\nPossible")[0].strip() if batch.shape.csv else first_line(error)
        return Refusal(f"Reading {path} failed: {detail}\n{REMEDY} `dbt run-operation check_files` checks every file.")
