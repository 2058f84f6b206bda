"""Keeps the table `files`: what each dataset holds now, and what each file's footer says. A footer is read once."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from sales_lake.engine.datasets import Dataset, DatasetId, lookup_table
from sales_lake.engine.marks import Mark
from sales_lake.engine.state import State, version_id
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.batches import Column, PlannedFile, Shape, shape_from_json
from sales_lake.reader.footers import Footer, FooterReader
from sales_lake.reader.partitions import partition_of
from sales_lake.sources import File, Listing, Storage, TooManyFiles
from sales_lake.sources.csv_files import sniff_csv
from sales_lake.sql import digest, text, values

MAX_FILES, FILES_THAT_ALWAYS_FIT, BYTES_PER_FILE, FOOTERS_AT_ONCE = 1_000_000, 200_000, 2500, 2000
LISTED = {"path": "VARCHAR", "location": "VARCHAR", "size_bytes": "BIGINT", "modified_us": "BIGINT", "kind": "VARCHAR"}
listed_facts = attrgetter(*LISTED)
DESCRIBED = {
    **{"path": "VARCHAR", "shape_id": "VARCHAR", "row_count": "BIGINT", "partition_keys": "MAP(VARCHAR, VARCHAR)"},
    **{"partition_day": "DATE", "partition_name": "VARCHAR", "first_day": "DATE", "last_day": "DATE"},
    **{
        "only_day": "DATE",
        "first_time": "TIMESTAMP",
        "last_time": "TIMESTAMP",
        "first_id": "BIGINT",
        "last_id": "BIGINT",
    },
}


class Listed(NamedTuple):
    digest: str = ""
    # A table's columns, and the present name of each Parquet field id.
    columns: tuple[str, ...] = ()
    names_by_id: dict[int, str] = {}  # noqa: RUF012  # It is never changed.
    # A file of a lookup or of the rates is known by its path, size and time only while this stays.
    origin: str | None = None


# By each dataset's key.
LISTING = Mark("listing", Listed)
# The build in which `reread` was last called.
REREAD = Mark("reread", str)


class Listings:
    def __init__(self, state: State, storage: Storage) -> None:
        self.state, self.session, self.storage = state, state.session, storage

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

    def record(self, dataset: Dataset, listing: Listing, afresh: bool = False) -> None:
        state, run = self.state, self.session.run
        csv = (dataset.csv, sorted(dataset.wanted)) if listing.format == "csv" else None
        id = dataset.id
        origin = None if id.role == "sales" else digest(listing.root, REREAD.get(state))
        logic = digest(VERSION, dataset.zone, dataset.time_column, dataset.id_column, listing.names_by_id, csv, origin)
        described = "".join(map("%s|%s|%d|%d|%s\n".__mod__, map(listed_facts, listing.files)))
        whole = digest(logic, listing.columns, described)
        if LISTING.get(state, id.key).digest == whole and not afresh:
            return
        run(f"""
            create or replace temp table listed as
            select
                * exclude (modified_us), make_timestamptz(modified_us) as modified_at,
                {version_id(text(id.key))} as version_id
            from ({values(LISTED, list(map(listed_facts, listing.files)))});
            create or replace temp table known as
            from {state["files"]} semi join listed using (version_id)
            where kind = 'data' and footer_logic = {text(None if afresh else logic)}
        """)
        unknown = set(
            self.session.column("select path from listed anti join known using (version_id) where kind = 'data'")
        )
        shapes: dict[Shape, str] = {}
        new = [file for file in listing.files if file.path in unknown]
        for start in range(0, len(new), FOOTERS_AT_ONCE):
            rows = list(self.describe(dataset, listing, new[start : start + FOOTERS_AT_ONCE], shapes))
            run(f"insert into known by name {values(DESCRIBED, rows)}")
        stored = values(
            {"shape_id": "VARCHAR", "shape": "VARCHAR"}, [(key, it.to_json()) for it, key in shapes.items()]
        )
        with self.session.transaction():
            run(f"""
                delete from {state["files"]} where dataset = {text(id.key)};
                insert into {state["files"]} by name
                select
                    listed.*, {text(id.key)} as dataset, {text(id.role)} as role, {text(id.source)} as source,
                    {text(id.lookup)} as lookup, {listing.is_table} as is_committed,
                    {text(logic)} as footer_logic, {", ".join(f"known.{each}" for each in DESCRIBED if each != "path")}
                from listed left join known on listed.path = known.path and listed.kind = 'data';
                delete from {state["shapes"]} as shapes
                where not exists (from {state["files"]} as files where files.shape_id = shapes.shape_id);
                insert into {state["shapes"]} from ({stored}) anti join {state["shapes"]} using (shape_id);
                drop table listed; drop table known
            """)
            LISTING.set(state, Listed(whole, listing.columns, listing.names_by_id, origin), id.key)

    def describe(
        self, dataset: Dataset, listing: Listing, files: list[File], shapes: dict[Shape, str]
    ) -> Iterator[tuple[Any, ...]]:
        reader = FooterReader(
            self.session, self.storage, dataset.zone, dataset.time_column, dataset.id_column, listing.names_by_id
        )
        footers = reader.read(files) if listing.format == "parquet" else {}
        options = dataset.csv.model_dump(exclude={"date_format"})
        for file in files:
            layout, footer = None, footers.get(file.location)
            if footer is None:
                layout = sniff_csv(self.storage, file, wanted=set(dataset.wanted), **options)
                columns = tuple(Column(each, "VARCHAR", each) for each in layout.columns)
                footer = Footer(columns, None if columns else 0)
            partition = partition_of(file.path.rpartition("/")[0], file.keys)
            shape = Shape(footer.columns, tuple(partition.types.items()), bool(partition.day), layout)
            shape_id = shapes.get(shape) or shapes.setdefault(shape, digest(shape.to_json()))
            of_folders = (partition.values, partition.day, partition.name)
            bounds = (footer.first_time, footer.last_time, footer.first_id, footer.last_id)
            yield file.path, shape_id, footer.row_count, *of_folders, *footer.days(), *bounds

    def keep_only(self, wanted: list[DatasetId]) -> None:
        """Forgets the datasets that are no longer set."""
        state = self.state
        for key in set(LISTING.subjects(state)) - {id.key for id in wanted}:
            with self.session.transaction():
                self.session.run(f"delete from {state['files']} where dataset = ?", key)
                self.session.run(f"delete from {state['marks']} where name = ?", key)
                LISTING.forget(state, key)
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
        stored = self.session.rows(f"from {self.state['shapes']}") if rows else []
        shapes = {shape_id: shape_from_json(shape) for shape_id, shape in stored}
        return [PlannedFile._make((*row[:-1], shapes[row[-1]])) for row in rows]
