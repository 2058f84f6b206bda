"""Keeps the table `files`: what each source holds now, and what each file's footer says. A footer is read once."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from sales_lake.engine.state import State, version_id
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.batches import Column, PlannedFile, Shape, shape_from_json
from sales_lake.reader.footers import Footer, FooterReader
from sales_lake.reader.partitions import partition_of
from sales_lake.settings import Csv
from sales_lake.sources import File, Listing, Storage, TooManyFiles
from sales_lake.sources.csv_files import sniff_csv
from sales_lake.sql import digest, text, values

MAX_FILES, FILES_THAT_ALWAYS_FIT, BYTES_PER_FILE, FOOTERS_AT_ONCE = 1_000_000, 200_000, 2500, 2000
LISTED = {"path": "VARCHAR", "location": "VARCHAR", "size_bytes": "BIGINT", "modified_us": "BIGINT", "kind": "VARCHAR"}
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


@dataclass(frozen=True)
class Source:
    name: str  # Empty for the sales.
    place: str
    setting: str = "sales_source"
    exclude: str | None = None
    csv: Csv = field(default_factory=Csv)
    zone: str = "UTC"
    wanted: frozenset[str] = frozenset()
    time_column: str | None = None
    id_column: str | None = None


class Listings:
    def __init__(self, state: State, storage: Storage) -> None:
        self.state, self.session, self.storage = state, state.session, storage

    def look_at(self, source: Source) -> Listing:
        """A listing is held outside DuckDB's memory limit and cannot spill, so one too large is refused."""
        limit = self.session.value("select parse_formatted_bytes(current_setting('memory_limit'))")
        most = min(MAX_FILES, max(FILES_THAT_ALWAYS_FIT, limit // BYTES_PER_FILE))
        try:
            return self.storage.list(source.place, setting=source.setting, exclude=source.exclude, max_files=most)
        except TooManyFiles as error:
            if error.count > MAX_FILES:
                raise
            raise Refusal(
                f"The lake has {error.count:,} files, and listing them takes about "
                f"{error.count * BYTES_PER_FILE // 10**6:,} MB. Compact them, or build with more memory "
                "(sales_memory_limit)."
            ) from None

    def facts(self, name: str) -> dict[str, Any]:
        """The last listing's `digest` and `origin`, and for a table its `columns` and `names_by_id`."""
        facts: dict[str, Any] = self.state.mark(f"listing {name}", {"digest": "", "columns": [], "names_by_id": {}})
        return facts

    def record(self, source: Source, listing: Listing, afresh: bool = False) -> None:
        state, run = self.state, self.session.run
        csv = (source.csv, sorted(source.wanted)) if listing.format == "csv" else None
        # A file of a lookup or of the rates is known by its path, size and time only while this stays.
        origin = digest(listing.root, state.mark("reread")) if source.name else None
        logic = digest(VERSION, source.zone, source.time_column, source.id_column, listing.names_by_id, csv, origin)
        whole = digest(logic, listing.columns, "".join(map("%s|%s|%d|%d|%s\n".__mod__, (f[:5] for f in listing.files))))
        if self.facts(source.name)["digest"] == whole and not afresh:
            return
        run(f"""
            create or replace temp table listed as
            select
                * exclude (modified_us), make_timestamptz(modified_us) as modified_at,
                {version_id(text(source.name))} as version_id
            from ({values(LISTED, [file[:5] for file in listing.files])});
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
            rows = list(self.describe(source, listing, new[start : start + FOOTERS_AT_ONCE], shapes))
            run(f"insert into known by name {values(DESCRIBED, rows)}")
        stored = values({"shape_id": "VARCHAR", "shape": "VARCHAR"}, [(id, it.to_json()) for it, id in shapes.items()])
        with self.session.transaction():
            run(f"""
                delete from {state["files"]} where source = {text(source.name)};
                insert into {state["files"]} by name
                select
                    listed.*, {text(source.name)} as source, {listing.is_table} as is_committed,
                    {text(logic)} as footer_logic, {", ".join(f"known.{each}" for each in DESCRIBED if each != "path")}
                from listed left join known on listed.path = known.path and listed.kind = 'data';
                delete from {state["shapes"]} as shapes
                where not exists (from {state["files"]} as files where files.shape_id = shapes.shape_id);
                insert into {state["shapes"]} from ({stored}) anti join {state["shapes"]} using (shape_id);
                drop table listed; drop table known
            """)
            facts = {"digest": whole, "columns": listing.columns, "names_by_id": listing.names_by_id, "origin": origin}
            state.set_mark(f"listing {source.name}", facts)

    def describe(
        self, source: Source, listing: Listing, files: list[File], shapes: dict[Shape, str]
    ) -> Iterator[tuple[Any, ...]]:
        reader = FooterReader(
            self.session, self.storage, source.zone, source.time_column, source.id_column, listing.names_by_id
        )
        footers = reader.read(files) if listing.format == "parquet" else {}
        options = source.csv.model_dump(exclude={"date_format"})
        for file in files:
            layout, footer = None, footers.get(file.location)
            if footer is None:
                layout = sniff_csv(self.storage, file, wanted=set(source.wanted), **options)
                columns = tuple(Column(each, "VARCHAR", each) for each in layout.columns)
                footer = Footer(columns, None if columns else 0)
            partition = partition_of(file.path.rpartition("/")[0], file.keys)
            shape = Shape(footer.columns, tuple(partition.types.items()), bool(partition.day), layout)
            shape_id = shapes.get(shape) or shapes.setdefault(shape, digest(shape.to_json()))
            facts = (partition.values, partition.day, partition.name, *footer.days())
            yield file.path, shape_id, footer.row_count, *facts, *footer[2:4], *footer[5:]

    def keep_only(self, names: list[str]) -> None:
        """Forgets the lookups that are no longer set."""
        for name in self.session.column(f"select name[9:] from {self.state['marks']} where name like 'listing %'"):
            if name not in names:
                with self.session.transaction():
                    self.session.run(f"delete from {self.state['files']} where source = ?", name)
                    self.session.run(f"delete from {self.state['marks']} where name in (?, ?)", f"listing {name}", name)
                    if name.startswith("lookup "):
                        self.session.run(f"drop table if exists {self.state[name.replace(' ', '_')]}")

    def files(self, source: str = "") -> str:
        """A query for a source's data files."""
        return f"select * from {self.state['files']} where source = {text(source)} and kind = 'data'"

    def all_planned(self, source: str = "") -> list[PlannedFile]:
        return self.planned(f"select *, version_id as file_id from ({self.files(source)})")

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
