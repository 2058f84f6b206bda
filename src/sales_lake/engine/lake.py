"""The sales, their lookups and their rates: listed, and ready to be read."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from sales_lake.engine.listings import Listings, Source
from sales_lake.engine.state import State
from sales_lake.reader.batches import Batch, by_shape
from sales_lake.reader.columns import Columns, Dialect
from sales_lake.reader.mapping import Mapping
from sales_lake.reader.midnights import Midnights
from sales_lake.reader.rows import Reader
from sales_lake.reader.times import INSTANT, NANO_INSTANT
from sales_lake.settings import Settings, SideTable
from sales_lake.sources import Storage
from sales_lake.sql import digest, text

LARGE_LOOKUP_ROWS = 1_000_000


class Lake:
    def __init__(self, state: State, storage: Storage, settings: Settings, root: str) -> None:
        self.state, self.session, self.storage, self.settings, self.root = state, state.session, storage, settings, root
        self.listings = Listings(state, storage)

    @cached_property
    def mapping(self) -> Mapping:
        return Mapping(self.session, self.settings)

    @cached_property
    def source(self) -> Source:
        mapping, settings = self.mapping, self.settings
        columns = frozenset(mapping.own_columns()), mapping.bare_column("order_date"), mapping.bare_column("order_id")
        return Source("", self.root, "sales_source", settings.exclude, settings.csv, settings.timezone, *columns)

    def list_sales(self, afresh: bool = False, gate: str | None = None) -> None:
        """An archived file whose days are all frozen in `gate` counts as expired, so that it is never asked for."""
        listing = self.listings.look_at(self.source)
        if gate and self.settings.freeze_before and any(file.is_archived for file in listing.files):
            frozen = f"select path from {gate} where is_counted group by 1 having max(day) < ?"
            expired = set(self.session.column(frozen, self.settings.freeze_before))
            files = [
                it._replace(kind="ignored") if it.is_archived and it.path in expired else it for it in listing.files
            ]
            listing = replace(listing, files=files)
        self.listings.record(self.source, listing, afresh)

    def write_view(self, view: str, logic: str, query: Callable[[], str]) -> None:
        """It is bound when it is queried, so that making it opens no file."""
        token = digest(logic, self.listings.facts("")["digest"])
        if self.state.mark(f"view {view}") != token:
            with self.session.transaction():
                self.session.run(f"create or replace view {self.state[view]} with (defer_binding) as {query()}")
                self.state.set_mark(f"view {view}", token)

    def list_side_table(self, name: str, title: str, table: SideTable, wanted: Iterable[str], afresh: bool) -> Dialect:
        source = Source(name, table.source, title, table.exclude, table.csv, wanted=frozenset(wanted))
        self.listings.record(source, self.listings.look_at(source), afresh)
        return replace(self.dialect_of(name), csv=table.csv, csv_setting=f"csv in {title}")

    def dialect_of(self, source: str) -> Dialect:
        """A table's older files may lack any of its columns."""
        optional = (*self.settings.optional_columns, *self.listings.facts(source)["columns"])
        lowered = frozenset(column.strip('"').lower() for column in optional)
        return Dialect(self.state.prefix, self.settings.timezone, csv=self.settings.csv, optional=lowered)

    @cached_property
    def dialect(self) -> Dialect:
        return self.dialect_of("")

    def reader(self, batch: Batch, before: str | None = None) -> Reader:
        """With `before`, it knows only the lookups before that one, which is enough to match it."""
        names = takewhile(lambda name: name != before, self.settings.lookups)
        types = {name: self.state.mark(f"lookup {name}")["types"] for name in names}
        return Reader(self.session, batch, self.mapping, self.dialect, types)

    def fingerprint(self, is_raw: bool) -> str:
        """All that decides a file's rows, but for the contents of lookups. Stored ids hold DuckDB's hashes."""
        names = self.listings.facts("")["names_by_id"]
        if is_raw:
            return digest(names, self.settings.csv, self.settings.timezone)
        used = {id: name for id, name in names.items() if name.lower() in self.mapping.own_columns()}
        loads = [self.state.mark(f"lookup {name}")["load"] for name in self.settings.lookups]
        canary = self.session.value("select hash('any text that is not very short')")
        return digest(self.mapping.fingerprint(), used, self.settings.csv, loads, canary)

    def raw_rows(self, batch: Batch, with_file_id: bool = True) -> str:
        return Columns(self.session, batch, self.dialect).all_columns(with_file_id)

    def sales_rows(self, reader: Reader, is_numbered: bool) -> str:
        ranges = {}
        for name in self.settings.lookups:
            if reader.batch.files and self.state.mark(f"lookup {name}")["rows"] > LARGE_LOOKUP_ROWS:
                bounds = "coalesce(min(key_number), 0), coalesce(max(key_number), 0)"
                (ranges[name],) = self.session.rows(f"select {bounds} from ({reader.match_numbers(name)})")
        return reader.select(reader.items(), None, is_numbered, ranges)

    def check(self, batch: Batch) -> None:
        if column := self.mapping.bare_column("order_date"):
            spelt = self.settings.columns.get("order_date", column)
            Midnights((column,), spelt, self.listings.all_planned).check(Columns(self.session, batch, self.dialect))

    def whole(self) -> list[Batch]:
        """The lake as one batch for each shape."""
        files = f"select *, version_id as file_id from ({self.listings.files()})"
        return by_shape(self.listings.planned(files, trusts_statistics=False), f"({files})") or [Batch()]

    def all_raw_rows(self, with_file_id: bool) -> str:
        return "\nunion all by name\n".join(self.raw_rows(batch, with_file_id) for batch in self.whole())

    def all_sales_rows(self, is_numbered: bool = True) -> str:
        readers = [self.reader(batch) for batch in self.whole()]
        mixed = {field for field in readers[0].values if len({each.values[field].type for each in readers}) > 1}
        queries = []
        for reader in readers:
            items = reader.items(mixed) | reader.evidence() | reader.partition_items()
            queries.append(reader.select(items, None, is_numbered) + self.zone_check(reader))
        return "\nunion all by name\n".join(queries)

    def zone_check(self, reader: Reader) -> str:
        """A view runs in the zone of whoever queries it, and a user's expression over an instant may depend on that."""
        zone, groups = self.settings.timezone, self.mapping.expressions.values()
        uses = [use for group in groups for each in group if not each.is_bare for use in each.uses]
        types = {(reader.looked_up.get(use) or reader.columns.raw(use.path)).type for use in uses}
        if not types & {INSTANT, NANO_INSTANT}:
            return ""
        message = text(f"The mapping works on instants. First run: set timezone = '{zone}'")
        spellings = ", ".join(map(text, (zone, f"Etc/{zone}")))
        return f"\nwhere case when current_setting('TimeZone') in ({spellings}) then true else error({message}) end"

    def partition_keys(self) -> list[str]:
        sql = (
            f"select distinct unnest(map_keys(partition_keys)) from ({self.listings.files()}) "
            "where row_count is distinct from 0"
        )
        return sorted(self.session.column(sql))
