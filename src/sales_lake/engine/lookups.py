"""Keeps each lookup as a table with one current row for each key, and finds the sales files that a change touches."""

import uuid
from functools import partial

from sales_lake.engine.blocks import block_of, lie_close, repeating_blocks
from sales_lake.engine.lake import LOOKUP, Lake, LoadedLookup
from sales_lake.engine.listings import LISTING, Listed
from sales_lake.engine.validity import changed_spans, settle_spans
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.batches import Batch, PlannedFile, by_shape, in_batches
from sales_lake.reader.columns import Columns
from sales_lake.reader.matches import QUIET_BIT
from sales_lake.reader.midnights import Midnights
from sales_lake.reader.side_rows import LookupRows
from sales_lake.reader.values import NULL, Value, as_text
from sales_lake.sql import digest, text

MAX_ROWS = 2_000_000_000
CHANGED_KEYS = """
    select coalesce(old.key_number, new.key_number) as key_number, old.digest is null as is_added
    from old_winners as old full join new_winners as new
        on old.key_number = new.key_number and old.key_text is not distinct from new.key_text
    where old.digest is distinct from new.digest
"""


class StoredLookup:
    def __init__(self, lake: Lake, name: str, build_id: str) -> None:
        self.lake = lake
        self.name = name
        self.build_id = build_id
        self.state = lake.state
        self.session = lake.session
        self.id = lake.lookup_id(name)
        self.table = lake.state[lake.table_of(name)]
        self.seen = f"{self.state['seen']} where step = {text(self.id.key)}"
        self.lookup = lake.settings.lookups[name]
        self.rows = LookupRows(self.session, name, self.lookup, lake.mapping.uses_of(name), lake.mapping.texts)
        self.used = [f"use_{number}" for number in range(len(self.rows.uses))]
        # One row stands for each of these.
        self.identity = "key_number, key_text" + ", valid_from" * self.rows.is_dated

    def update(self, summaries: str | None, afresh: bool) -> None:
        """`summaries` is the table that tells which readings had rows with no match."""
        self.dialect = self.lake.list_side_table(self.id, self.rows.title, self.lookup, self.rows.meanings, afresh)
        listed = LISTING.get(self.state, self.id.key)
        logic = self.logic(listed)
        before = self.lake.loaded(self.name)
        if (before.logic, before.listing) == (logic, listed.digest) and not afresh:
            return

        planned = self.lake.listings.all_planned(self.id)
        if sum(file.row_count or 0 for file in planned) > MAX_ROWS:
            raise Refusal(f"The lookup {self.name} has more than {MAX_ROWS:,} rows, which is the limit.")
        self.types = self.common_types(by_shape(planned) or [Batch()])
        is_whole = afresh or (before.logic, before.types) != (logic, self.types)
        with self.session.transaction():
            if is_whole:
                self.start_anew()
            elif before.origin != listed.origin:
                # All its rows count as those of one file that went, so every file is read and compared with them.
                self.session.run(f"update {self.table} set version_id = 0; delete from {self.seen}")
                self.session.run(f"insert into {self.state['seen']} values (?, 0)", self.id.key)
            self.load_new(planned)
            if not is_whole:
                self.apply_changes(summaries)
            else:
                self.choose_winners("true")
                if before.logic == logic and not afresh:
                    self.state.note_cause(self.cause)
            load = uuid.uuid4().hex if is_whole else before.load
            rows = self.session.value(f"select count(*) from {self.table}")
            after = LoadedLookup(logic, listed.digest, self.types, load, rows, listed.origin)
            LOOKUP.set(self.state, after, self.lake.lookup_subject(self.name))

    @property
    def cause(self) -> str:
        return f"lookup {self.name}"

    def logic(self, listed: Listed) -> str:
        expressions = [*self.rows.expressions, *self.lake.mapping.matches[self.name]]
        meanings = [(each.template, each.uses, each.macros) for each in expressions]
        dialect = self.dialect
        reading = (dialect.zone, dialect.local_zone, dialect.csv, dialect.meanings, self.lookup.sheet)
        return digest(VERSION, meanings, self.rows.uses, reading, listed.names_by_id)

    def start_anew(self) -> None:
        columns = [f"{column} {'BOOLEAN' if type == NULL.type else type}" for column, type in self.types.items()]
        self.session.run(
            f"create or replace {self.state.temp} table {self.table} ({', '.join(columns)}, is_current bool)"
        )
        self.session.run(f"delete from {self.seen}")

    def load_new(self, planned: list[PlannedFile]) -> None:
        """It leaves the versions that came and went in temporary tables of those names."""
        known = set(self.session.column(f"select file_id from {self.seen}"))
        for batch in in_batches(file for file in planned if file.version_id not in known):
            self.load(batch)
        listed = f"select version_id as file_id from ({self.lake.listings.files(self.id)})"
        self.session.run(f"""
            create or replace temp table came as {listed} except select file_id from {self.seen};
            create or replace temp table went as select file_id from {self.seen} except {listed};
            delete from {self.seen} and file_id in (from went);
            insert into {self.state["seen"]} select {text(self.id.key)}, file_id from came
        """)

    def common_types(self, batches: list[Batch]) -> dict[str, str]:
        """A column that is text in any file is text in all. The types follow from the files that are there now."""
        every = [self.rows.values(Columns(self.session, batch, self.dialect)) for batch in batches]
        types = {}
        for column in every[0]:
            found = sorted({each[column].type for each in every} - {NULL.type}) or [NULL.type]
            union = " union all ".join(f"select null::{type} as value" for type in found)
            types[column] = found[0] if len(found) == 1 else self.session.types(union)["value"]
        return types

    def load(self, batch: Batch) -> None:
        columns = Columns(self.session, batch, self.dialect)
        for use in self.rows.uses:
            if use.purpose == "day":
                all_files = partial(self.lake.listings.all_planned, self.id)
                Midnights(use.path, ".".join((self.name, *use.path)), all_files).check(columns)
        found = self.rows.values(columns)
        items = ", ".join(f"{self.fitted(name, value)} as {name}" for name, value in found.items())
        self.session.run(f"""
            insert into {self.table}
            select *, not is_deleted from (select {items} from {columns.relation(self.rows.is_feed)})
            where key_number is not null
        """)

    def fitted(self, column: str, value: Value) -> str:
        return as_text(value) if self.types[column] == "VARCHAR" else value.sql

    def apply_changes(self, summaries: str | None) -> None:
        is_touched = "key_number in (from touched)"
        spans = "starts_at, ends_at, " * self.rows.is_dated
        winners = f"""
            select key_number, key_text, {spans}hash({", ".join([*self.used, "0"])}) as digest
            from {self.table} where is_current and {is_touched}
        """
        self.session.run(f"""
            create or replace temp table touched as
            select distinct key_number from {self.table} where version_id in (from came union all from went);
            create or replace temp table old_winners as {winners} and version_id not in (from came);
            delete from {self.table} where version_id in (from went)
        """)
        self.choose_winners(is_touched)
        changes = changed_spans("old_winners", "new_winners") if self.rows.is_dated else CHANGED_KEYS
        self.session.run(f"""
            create or replace temp table new_winners as {winners};
            create or replace temp table changed_keys as {changes}
        """)
        self.stamp_holders(summaries)

    def choose_winners(self, among: str) -> None:
        """As in a feed of sales: the highest version, each file's last row, then a delete, then the later path."""
        session = self.session
        files = self.state["files"]
        key = "coalesce(replace(key_text, chr(31), ', '), key_number::varchar)"
        if self.rows.is_feed:
            sql = f"select {key}, path from {self.table} join {files} using (version_id) where version is null limit 1"
            for spelt, path in session.rows(sql):
                raise Refusal(f"In the lookup {self.name}, the key {spelt} in {path} has no version. Mend it.")
        session.run(f"""
            create or replace temp table contested as
            select
                stored.rowid as row_id, stored.*, path,
                file_row = max(file_row) over (partition by {self.identity}, version, version_id) as is_last
            from {self.table} as stored join {files} using (version_id)
            where key_number in (
                select key_number from {self.table} where {among} and {self.may_be_contested(among)}
                group by 1 having count(*) > 1 or not bool_or(is_current)
            )
        """)
        if not self.rows.is_feed:
            self.refuse_rivals(key)
        session.run(f"""
            update {self.table} as stored set is_current = ranked.wins
            from (
                select row_id, not is_deleted and row_number() over (
                    partition by {self.identity} order by version desc, is_last desc, is_deleted desc, path desc
                ) = 1 as wins
                from contested
            ) as ranked
            where stored.rowid = ranked.row_id and stored.is_current != ranked.wins
        """)
        if self.rows.is_dated:
            settle_spans(session, self.table, among)

    def may_be_contested(self, among: str) -> str:
        """A condition that clears most keys of a large lookup at once, if they lie close together as headers' do."""
        rows = f"{self.table} where {among}"
        if not self.session.value(f"select {lie_close('key_number')} from {rows}"):
            return "true"
        return f"(not is_current or {block_of('key_number')} in ({repeating_blocks('key_number', rows)}))"

    def refuse_rivals(self, key: str) -> None:
        values = [*self.used, "valid_to" if self.rows.is_dated else "0"]
        for spelt, first, last in self.session.rows(f"""
            select {key}, min(path), max(path) from contested group by {self.identity}
            having count(distinct hash({", ".join(values)})) > 1 order by 1 limit 1
        """):
            start = f"In the lookup {self.name}, the key {spelt}"
            place = first if first == last else f"{first} and {last}"
            if self.rows.is_dated:
                raise Refusal(f"{start} has two rows with one valid_from, in {place}. Keep one, or give it a version.")
            raise Refusal(
                f"{start} repeats with other values, in {place}. Keep one row for each key, or add columns to its key. "
                "If each row holds from some day on, give the lookup a valid_from. If the newest is right for all "
                "sales, old ones too, give it a version."
            )

    def stamp_holders(self, summaries: str | None) -> None:
        """A new key can matter only to a file that had rows with no match. Other changes need a look at every file."""
        session = self.session
        lake = self.lake
        ((changes, are_all_new),) = session.rows("select count(*), bool_and(is_added) from changed_keys")
        if not changes:
            return
        was_read = f"select distinct version_id from {self.state['readings']}"
        candidates = was_read
        if are_all_new and summaries:
            bits = 2 ** list(lake.settings.lookups).index(self.name) | QUIET_BIT
            candidates += f" where file_id in (select file_id from {summaries} where unmatched & {bits} != 0)"
        files = f"select *, version_id as file_id from ({lake.files}) where version_id in ({candidates})"
        # A file that is away cannot be looked into, and may come back.
        present = f"select version_id from {self.state['files']} where kind = 'data'"
        session.run(f"create or replace temp table holders as {was_read} except {present}")
        is_affected = "rows.key_number = changed_keys.key_number"
        if self.rows.is_dated:
            is_affected += " and sale_time >= starts_at and sale_time < ends_at"
        for batch in in_batches(lake.listings.planned(files)):
            keys = lake.reader(batch, self.name).match_numbers(self.name)
            session.run(f"""
                insert into holders
                select distinct version_id from ({keys}) as rows semi join changed_keys on {is_affected}
            """)
        self.state.stamp("from holders", self.cause, self.build_id)
