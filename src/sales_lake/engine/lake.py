"""One source of sales, with its lookups: listed, and ready to be read."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

from sales_lake.engine.datasets import Dataset, DatasetId, lookup_table, shown_path
from sales_lake.engine.listings import LISTING, Listed, Listings
from sales_lake.engine.marks import Mark
from sales_lake.engine.state import State
from sales_lake.reader.batches import Batch, PlannedFile, by_shape
from sales_lake.reader.columns import Columns, Dialect
from sales_lake.reader.expressions import Expression
from sales_lake.reader.mapping import Mapping
from sales_lake.reader.meanings import Meanings
from sales_lake.reader.midnights import Midnights
from sales_lake.reader.rows import JoinedLookup, Reader, mixed_fields
from sales_lake.reader.times import INSTANT, NANO_INSTANT
from sales_lake.settings import SideTable
from sales_lake.sources import Storage
from sales_lake.sql import digest, text

LARGE_LOOKUP_ROWS = 1_000_000


class LoadedLookup(NamedTuple):
    logic: str = ""
    listing: str = ""
    types: dict[str, str] | None = None
    # It changes when the whole lookup is loaded anew, and so every file that uses it is read anew.
    load: str = ""
    rows: int = 0
    origin: str | None = None


# By the lookup's key, less its first word.
LOOKUP = Mark("lookup", LoadedLookup)


class Lake:
    def __init__(self, state: State, storage: Storage, mapping: Mapping, root: str) -> None:
        self.state = state
        self.session = state.session
        self.storage = storage
        self.mapping = mapping
        self.settings = mapping.settings
        self.name = self.settings.name
        self.root = root
        self.id = DatasetId("sales", self.name)
        self.listings = Listings(state, storage)

    def lookup_id(self, lookup: str) -> DatasetId:
        return DatasetId("lookup", self.name, lookup)

    @property
    def dataset_ids(self) -> list[DatasetId]:
        return [self.id, *map(self.lookup_id, self.settings.lookups)]

    @cached_property
    def dataset(self) -> Dataset:
        settings = self.settings
        return Dataset(
            self.id,
            self.root,
            "sales_source",
            settings.exclude,
            settings.csv,
            settings.timezone,
            settings.sheet,
            self.mapping.meanings,
            # A footer's unzoned times are taken for those of sales_timezone.
            time_column=None if settings.local_zone else self.mapping.bare_column("order_date"),
            id_column=self.mapping.bare_column("order_id"),
        )

    @property
    def listed(self) -> Listed:
        return LISTING.get(self.state, self.id.key)

    @property
    def files(self) -> str:
        """A query for its data files."""
        return self.listings.files(self.id)

    def all_planned(self) -> list[PlannedFile]:
        return self.listings.all_planned(self.id)

    def list_sales(self, afresh: bool = False, gate: str | None = None, may_presume: bool = False) -> None:
        """An archived file whose days are all frozen in `gate` counts as expired, so that it is never asked for."""
        listing = self.listings.look_at(self.dataset)
        if gate and self.settings.freeze_before and any(file.is_archived for file in listing.files):
            frozen = f"select path from {gate} where is_counted group by 1 having max(day) < ?"
            expired = set(self.session.column(frozen, self.settings.freeze_before))
            prefix = self.session.value(f"select {shown_path(text(self.name), text(''))}")
            files = [
                file._replace(kind="ignored") if file.is_archived and prefix + file.path in expired else file
                for file in listing.files
            ]
            listing = replace(listing, files=files)
        self.listings.record(self.dataset, listing, afresh, may_presume and not self.settings.has_overlaps)

    def list_side_table(self, id: DatasetId, title: str, table: SideTable, meanings: Meanings, afresh: bool) -> Dialect:
        dataset = Dataset(id, table.source, title, table.exclude, table.csv, sheet=table.sheet, meanings=meanings)
        self.listings.record(dataset, self.listings.look_at(dataset), afresh)
        return replace(self.dialect_of(id), csv=table.csv, meanings=meanings, csv_setting=f"csv in {title}")

    def dated_batches(self, id: DatasetId, dialect: Dialect, day: Expression, spelt: str) -> Iterator[Columns]:
        """All files of the rates or the targets. `spelt` is the day as the setting gives it."""
        all_files = partial(self.listings.all_planned, id)
        for batch in by_shape(all_files()):
            columns = Columns(self.session, batch, dialect)
            if day.is_bare:
                Midnights(day.uses[0].path, spelt, all_files, f"day in sales_{id.role}").check(columns)
            yield columns

    def dialect_of(self, id: DatasetId) -> Dialect:
        """A table's older files may lack any of its columns."""
        settings = self.settings
        optional = (*settings.optional_columns, *LISTING.get(self.state, id.key).columns)
        return Dialect(
            self.state.prefix,
            settings.timezone,
            csv=settings.csv,
            optional=frozenset(column.strip('"').lower() for column in optional),
            local_zone=settings.local_zone if id.source else None,
            meanings=self.mapping.meanings,
        )

    @cached_property
    def dialect(self) -> Dialect:
        return self.dialect_of(self.id)

    def lookup_subject(self, lookup: str) -> str:
        return self.lookup_id(lookup).key.removeprefix("lookup ")

    def loaded(self, lookup: str) -> LoadedLookup:
        return LOOKUP.get(self.state, self.lookup_subject(lookup))

    def table_of(self, lookup: str) -> str:
        return lookup_table(self.lookup_id(lookup).key)

    def reader(self, batch: Batch, before: str | None = None) -> Reader:
        """With `before`, it knows only the lookups before that one, which is enough to match it."""
        names = takewhile(lambda name: name != before, self.settings.lookups)
        lookups = {name: JoinedLookup(self.state[self.table_of(name)], self.loaded(name).types or {}) for name in names}
        return Reader(self.session, batch, self.mapping, self.dialect, lookups)

    def fingerprint(self, is_raw: bool) -> str:
        """All that decides a file's rows, but for the contents of lookups. Stored ids hold DuckDB's hashes."""
        names = self.listed.names_by_id
        of_text = (self.settings.csv, self.settings.sheet)
        if is_raw:
            meanings = self.mapping.meanings if self.listed.is_text else None
            return digest(names, of_text, meanings, self.settings.timezone, self.settings.local_zone)
        used = {id: name for id, name in names.items() if name.lower() in self.mapping.own_columns()}
        loads = [self.loaded(name).load for name in self.settings.lookups]
        canary = self.session.value("select hash('any text that is not very short')")
        return digest(self.mapping.fingerprint(), used, of_text, loads, canary)

    def raw_rows(self, batch: Batch, with_file_id: bool = True) -> str:
        return Columns(self.session, batch, self.dialect).all_columns(with_file_id)

    def sales_rows(self, reader: Reader, is_numbered: bool) -> str:
        ranges = {}
        for name in self.settings.lookups:
            if reader.batch.files and self.loaded(name).rows > LARGE_LOOKUP_ROWS:
                bounds = "coalesce(min(key_number), 0), coalesce(max(key_number), 0)"
                (ranges[name],) = self.session.rows(f"select {bounds} from ({reader.match_numbers(name)})")
        return reader.select(reader.own_items, None, is_numbered, ranges)

    def check(self, batch: Batch) -> None:
        if column := self.mapping.bare_column("order_date"):
            spelt = self.settings.columns.get("order_date", column)
            Midnights((column,), spelt, self.all_planned).check(Columns(self.session, batch, self.dialect))

    def whole(self) -> list[Batch]:
        """The lake as one batch for each shape."""
        files = f"select *, version_id as file_id from ({self.files})"
        return by_shape(self.listings.planned(files, trusts_statistics=False), f"({files})") or [Batch()]

    def all_raw_rows(self, with_file_id: bool) -> str:
        return "\nunion all by name\n".join(self.raw_rows(batch, with_file_id) for batch in self.whole())

    def all_sales_rows(self, is_numbered: bool = True) -> str:
        readers = [self.reader(batch) for batch in self.whole()]
        return self.rows_of(readers, mixed_fields(readers), is_numbered)

    def rows_of(self, readers: list[Reader], mixed: Collection[str], is_numbered: bool = True) -> str:
        queries = []
        for reader in readers:
            items = reader.items(mixed) | reader.evidence() | reader.partition_items()
            queries.append(reader.select(items, None, is_numbered) + self.zone_check(reader))
        return "\nunion all by name\n".join(queries)

    def zone_check(self, reader: Reader) -> str:
        """A view runs in the zone of whoever queries it, and a user's expression over an instant may depend on that."""
        zone = self.settings.timezone
        groups = self.mapping.expressions.values()
        uses = [use for group in groups for each in group if not each.is_bare for use in each.uses]
        types = {(reader.looked_up.get(use) or reader.columns.raw(use.path)).type for use in uses}
        if not types & {INSTANT, NANO_INSTANT}:
            return ""
        message = text(f"The mapping works on instants. First run: set timezone = '{zone}'")
        spellings = ", ".join(map(text, (zone, f"Etc/{zone}")))
        return f"\nwhere case when current_setting('TimeZone') in ({spellings}) then true else error({message}) end"
