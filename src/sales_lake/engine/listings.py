"""Keeps the table `files`: what each dataset holds now, and what each file's footer says. A footer is read once."""

from typing import NamedTuple

from sales_lake.engine.datasets import Dataset, DatasetId, lookup_table
from sales_lake.engine.descriptions import DESCRIBED, Describer
from sales_lake.engine.marks import Mark
from sales_lake.engine.state import State, version_id
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.batches import PlannedFile, shape_from_json
from sales_lake.sources import File, Listing, Storage, TooManyFiles
from sales_lake.sources.folders import no_data_files
from sales_lake.sql import digest, text, values

MAX_FILES = 1_000_000
FILES_THAT_ALWAYS_FIT = 200_000
BYTES_PER_FILE = 2500
# The tables that say more of a file, for as long as it is listed.
OF_VERSIONS = ("surveys", "tidied", "deleted_rows", "download_keys", "overlapped")
LISTED = {"path": "VARCHAR", "location": "VARCHAR", "size_bytes": "BIGINT", "modified_us": "BIGINT", "kind": "VARCHAR"}
LISTED |= {"deletes": "VARCHAR"}


class Listed(NamedTuple):
    digest: str = ""
    # A table's columns, and the present name of each Parquet field id.
    columns: tuple[str, ...] = ()
    names_by_id: dict[int, str] = {}  # noqa: RUF012  # It is never changed.
    # A file of a lookup or of the rates is known by its path, size and time only while this stays.
    origin: str | None = None
    is_text: bool = False


# By each dataset's key.
LISTING = Mark("listing", Listed)
# The build in which `reread` was last called.
REREAD = Mark("reread", str)


def listed_facts(file: File) -> tuple[object, ...]:
    return file.path, file.location, file.size_bytes, file.modified_us, file.kind, file.deletes and file.deletes.digest


def describe_again(state: State, condition: str) -> None:
    """Makes the next listing look into the files that meet the condition, as if they were new."""
    state.session.run(f"update {state['files']} set footer_logic = null where {condition}")
    for key in LISTING.subjects(state):
        LISTING.set(state, LISTING.get(state, key)._replace(digest=""), key)


class Listings:
    def __init__(self, state: State, storage: Storage) -> None:
        self.state = state
        self.session = state.session
        self.storage = storage

    def look_at(self, dataset: Dataset) -> Listing:
        """A listing is held outside DuckDB's memory limit and cannot spill, so one too large is refused."""
        most = min(MAX_FILES, max(FILES_THAT_ALWAYS_FIT, self.session.memory_limit() // BYTES_PER_FILE))
        try:
            return self.storage.list(dataset.place, setting=dataset.setting, exclude=dataset.exclude, max_files=most)
        except TooManyFiles as error:
            if error.count > MAX_FILES:
                raise
            raise Refusal(
                f"The lake has {error.count:,} files, and listing them takes about "
                f"{error.count * BYTES_PER_FILE // 10**6:,} MB. Compact them, or build with more memory "
                "(sales_memory_limit)."
            ) from None

    def record(self, dataset: Dataset, listing: Listing, afresh: bool = False, may_presume: bool = False) -> None:
        state = self.state
        id = dataset.id
        for column, message in listing.schema.unreadable:
            if column.lower() in dataset.meanings.used:
                raise Refusal(message)
        origin = None if id.role == "sales" else digest(listing.root, REREAD.get(state))
        is_text = listing.format == "text"
        of_numbers = (dataset.csv.decimal, dataset.meanings.numbers)
        of_text = (dataset.csv, dataset.sheet, dataset.meanings) if is_text else None
        columns = (dataset.time_column, dataset.id_column, listing.schema)
        logic = digest(VERSION, dataset.zone, columns, of_numbers, of_text, origin)
        described = "".join(map("%s|%s|%d|%d|%s|%s\n".__mod__, map(listed_facts, listing.files)))
        whole = digest(logic, described)
        if LISTING.get(state, id.key).digest == whole and not afresh:
            return
        self.session.run(f"""
            create or replace temp table listed as
            select
                * exclude (modified_us, deletes), make_timestamptz(modified_us) as modified_at,
                {version_id(text(id.key), "deletes")} as version_id
            from ({values(LISTED, list(map(listed_facts, listing.files)))});
            create or replace temp table known as
            from {state["files"]} semi join (from listed where kind in ('data', 'unsure')) using (version_id)
            where footer_logic = {text(None if afresh else logic)} and kind != 'excluded'
                and (shape_id is not null or path in (select path from listed where kind = 'unsure'))
        """)
        unknown = self.session.rows(f"""
            select path, version_id, {may_presume} and version_id not in (select version_id from {state["readings"]})
            from listed anti join known using (version_id) where kind in ('data', 'unsure')
        """)
        versions = {path: version for path, version, _ in unknown}
        describer = Describer(state, self.storage, dataset, listing, versions)
        describer.describe_into("known", presumable={path for path, _, is_unread in unknown if is_unread})
        has_only_prose = "select count(shape_id) = 0 and exists (from listed where kind = 'unsure') from known"
        if self.session.value(has_only_prose):
            raise no_data_files(listing.root, dataset.setting)
        with self.session.transaction():
            self.replace_files(id, listing, logic)
            describer.store()
            LISTING.set(
                state, Listed(whole, listing.schema.columns, dict(listing.schema.names_by_id), origin, is_text), id.key
            )

    def replace_files(self, id: DatasetId, listing: Listing, logic: str) -> None:
        """An unsure file that was given no shape is prose."""
        state = self.state
        described = ", ".join(f"known.{each}" for each in DESCRIBED if each != "path")
        self.session.run(f"""
            delete from {state["files"]} where dataset = {text(id.key)};
            insert into {state["files"]} by name
            select
                listed.* exclude (kind),
                if(listed.kind = 'unsure', if(shape_id is null, 'ignored', 'data'), listed.kind) as kind,
                {text(id.key)} as dataset, {text(id.role)} as role, {text(id.source)} as source,
                {text(id.lookup)} as lookup, {listing.is_table} as is_committed, {text(logic)} as footer_logic,
                {described}
            from listed left join known on listed.path = known.path;
            drop table listed; drop table known
        """)
        self.drop_leftovers()

    def drop_leftovers(self) -> None:
        state = self.state
        data = f"{state['files']} where kind = 'data'"
        self.session.run(f"delete from {state['shapes']} where shape_id not in (select shape_id from {data})")
        for table in OF_VERSIONS:
            self.session.run(f"delete from {state[table]} where version_id not in (select version_id from {data})")

    def forget_presumed(self) -> None:
        """The next listing describes again each file that has neither been surveyed nor read."""
        state = self.state
        is_unread = f"version_id not in (select version_id from {state['readings']})"
        describe_again(state, f"role = 'sales' and kind = 'data' and row_count is null and {is_unread}")

    def keep_only(self, wanted: list[DatasetId]) -> None:
        """Forgets the datasets that are no longer set."""
        state = self.state
        for key in set(LISTING.subjects(state)) - {id.key for id in wanted}:
            with self.session.transaction():
                self.session.run(f"delete from {state['files']} where dataset = ?", key)
                self.session.run(f"delete from {state['marks']} where name = ?", key)
                LISTING.forget(state, key)
                self.drop_leftovers()
                if key.startswith("lookup "):
                    self.session.run(f"drop table if exists {state[lookup_table(key)]}")

    def files(self, id: DatasetId) -> str:
        """A query for a dataset's data files."""
        return f"select * from {self.state['files']} where dataset = {text(id.key)} and kind = 'data'"

    def all_planned(self, id: DatasetId) -> list[PlannedFile]:
        return self.planned(f"select *, version_id as file_id from ({self.files(id)})")

    def planned(self, files: str, trusts_statistics: bool = True) -> list[PlannedFile]:
        """`files` is a query over the table `files`, with a `file_id`. A file that was read again by request is not
        taken at its footer's word."""
        doubted = f"version_id in (select version_id from {self.state['stamps']} where cause = 'reread')"
        rows = self.session.rows(f"""
            select
                file_id, version_id, path, location, size_bytes, epoch_us(modified_at), row_count, partition_keys,
                partition_day, first_day, last_day, if({trusts_statistics} and not {doubted}, only_day, null), shape_id
            from ({files}) order by path
        """)
        used = f"from {self.state['shapes']} where shape_id in (select shape_id from ({files}))"
        stored = self.session.rows(used) if rows else []
        shapes = {shape_id: shape_from_json(shape) for shape_id, shape in stored}
        return [PlannedFile._make((*row[:-1], shapes[row[-1]])) for row in rows]
