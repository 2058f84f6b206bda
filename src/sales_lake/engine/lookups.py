"""Keeps each lookup as a table with one current row for each key, and finds the sales files that a change touches."""

import uuid
from functools import partial

from sales_lake.engine.lake import Lake
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.batches import Batch, by_shape, in_batches
from sales_lake.reader.columns import Columns
from sales_lake.reader.matches import QUIET_BIT
from sales_lake.reader.midnights import Midnights
from sales_lake.reader.side_rows import LookupRows
from sales_lake.reader.values import NULL, Value, as_text
from sales_lake.sql import digest, text

MAX_ROWS = 2_000_000_000


class StoredLookup:
    def __init__(self, lake: Lake, name: str, build_id: str) -> None:
        self.lake, self.name, self.build_id = lake, name, build_id
        self.state, self.session = lake.state, lake.session
        self.source, self.table = f"lookup {name}", lake.state[f"lookup_{name}"]
        self.lookup = lake.settings.lookups[name]
        self.rows = LookupRows(self.session, name, self.lookup, lake.mapping.uses_of(name))
        self.used = [f"use_{number}" for number in range(len(self.rows.uses))]

    def update(self, summaries: str | None, afresh: bool) -> None:
        """`summaries` is the table that tells which readings had rows with no match."""
        listings, session, state = self.lake.listings, self.session, self.state
        self.dialect = self.lake.list_side_table(self.source, self.rows.title, self.lookup, self.rows.wanted, afresh)
        expressions = [(each.template, each.uses, each.macros) for each in self.rows.expressions]
        matches = [(each.template, each.uses, each.macros) for each in self.lake.mapping.matches[self.name]]
        facts = listings.facts(self.source)
        logic = digest(
            VERSION, expressions, matches, self.rows.uses, self.dialect.zone, self.dialect.csv, facts["names_by_id"]
        )
        before = state.mark(self.source, {})
        if (before.get("logic"), before.get("listing")) == (logic, facts["digest"]) and not afresh:
            return

        files = f"select *, version_id as file_id from ({listings.files(self.source)})"
        planned = listings.planned(files)
        if sum(file.row_count or 0 for file in planned) > MAX_ROWS:
            raise Refusal(f"The lookup {self.name} has more than {MAX_ROWS:,} rows, which is the limit.")
        self.types = self.common_types(by_shape(planned) or [Batch()])
        is_whole = afresh or (before.get("logic"), before.get("types")) != (logic, self.types)
        seen = f"{state['seen']} where step = {text(self.source)}"
        with session.transaction():
            if is_whole:
                columns = ", ".join(
                    f"{column} {'BOOLEAN' if type == NULL.type else type}" for column, type in self.types.items()
                )
                session.run(f"create or replace {state.temp} table {self.table} ({columns}, is_current boolean)")
                session.run(f"delete from {seen}")
            elif before.get("origin") != facts["origin"]:
                # All its rows count as those of one file that went, so every file is read and compared with them.
                session.run(f"update {self.table} set version_id = 0; delete from {seen}")
                session.run(f"insert into {state['seen']} values (?, 0)", self.source)
            known = set(session.column(f"select file_id from {seen}"))
            for batch in in_batches(file for file in planned if file.version_id not in known):
                self.load(batch)
            session.run(f"""
                create or replace temp table came as select file_id from ({files}) except select file_id from {seen};
                create or replace temp table went as select file_id from {seen} except select file_id from ({files});
                delete from {seen} and file_id in (from went);
                insert into {state["seen"]} select {text(self.source)}, file_id from came
            """)
            if is_whole:
                self.choose_winners("true")
                if before.get("logic") == logic and not afresh:
                    state.note_cause(self.source)
            else:
                self.apply_changes(summaries)
            load = uuid.uuid4().hex if is_whole else before["load"]
            rows = session.value(f"select count(*) from {self.table}")
            after = {"logic": logic, "listing": facts["digest"], "types": self.types, "load": load, "rows": rows}
            state.set_mark(self.source, after | {"origin": facts["origin"]})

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
                all_files = partial(self.lake.listings.all_planned, self.source)
                Midnights(use.path, ".".join((self.name, *use.path)), all_files).check(columns)
        items = ", ".join(f"{self.fitted(name, value)} as {name}" for name, value in self.rows.values(columns).items())
        self.session.run(f"""
            insert into {self.table}
            select *, not is_deleted from (select {items} from {columns.relation(self.rows.is_feed)})
            where key_number is not null
        """)

    def fitted(self, column: str, value: Value) -> str:
        return as_text(value) if self.types[column] == "VARCHAR" else value.sql

    def apply_changes(self, summaries: str | None) -> None:
        is_touched = "key_number in (from touched)"
        winners = f"select key_number, key_text, hash({', '.join([*self.used, '0'])}) as digest from {self.table}"
        winners += f" where is_current and {is_touched}"
        self.session.run(f"""
            create or replace temp table touched as
            select distinct key_number from {self.table} where version_id in (from came union all from went);
            create or replace temp table old_winners as {winners} and version_id not in (from came);
            delete from {self.table} where version_id in (from went)
        """)
        self.choose_winners(is_touched)
        self.session.run(f"""
            create or replace temp table changed_keys as
            select coalesce(old.key_number, new.key_number) as key_number, old.digest is null as is_added
            from old_winners as old full join ({winners}) as new
                on old.key_number = new.key_number and old.key_text is not distinct from new.key_text
            where old.digest is distinct from new.digest
        """)
        self.stamp_holders(summaries)

    def choose_winners(self, among: str) -> None:
        """As in a feed of sales: the highest version, each file's last row, then a delete, then the later path."""
        session, files = self.session, self.state["files"]
        key = "coalesce(replace(key_text, chr(31), ', '), key_number::varchar)"
        if self.rows.is_feed:
            sql = f"select {key}, path from {self.table} join {files} using (version_id) where version is null limit 1"
            for spelt, path in session.rows(sql):
                raise Refusal(f"In the lookup {self.name}, the key {spelt} in {path} has no version. Mend it.")
        session.run(f"""
            create or replace temp table contested as
            select
                stored.rowid as row_id, stored.*, path,
                file_row = max(file_row) over (partition by key_number, key_text, version, version_id) as is_last
            from {self.table} as stored join {files} using (version_id)
            where key_number in (
                select key_number from {self.table} where {among} group by 1 having count(*) > 1
                    or not bool_or(is_current)
            )
        """)
        if not self.rows.is_feed:
            for spelt, first, last in session.rows(f"""
                select {key}, min(path), max(path) from contested group by key_number, key_text
                having count(distinct hash({", ".join([*self.used, "0"])})) > 1 order by 1 limit 1
            """):
                raise Refusal(
                    f"In the lookup {self.name}, the key {spelt} repeats with other values, in "
                    f"{first if first == last else f'{first} and {last}'}. Keep one row for each key, add columns to "
                    "its key, or give the lookup a version."
                )
        session.run(f"""
            update {self.table} as stored set is_current = ranked.wins
            from (
                select row_id, not is_deleted and row_number() over (
                    partition by key_number, key_text order by version desc, is_last desc, is_deleted desc, path desc
                ) = 1 as wins
                from contested
            ) as ranked
            where stored.rowid = ranked.row_id and stored.is_current != ranked.wins
        """)

    def stamp_holders(self, summaries: str | None) -> None:
        """A new key can matter only to a file that had rows with no match. Other changes need a look at every file."""
        session, listings, readings = self.session, self.lake.listings, self.state["readings"]
        ((changes, are_all_new),) = session.rows("select count(*), bool_and(is_added) from changed_keys")
        if not changes:
            return
        was_read = f"select distinct version_id from {readings}"
        candidates = was_read
        if are_all_new and summaries:
            bits = 2 ** list(self.lake.settings.lookups).index(self.name) | QUIET_BIT
            candidates += f" where file_id in (select file_id from {summaries} where unmatched & {bits} != 0)"
        files = f"select *, version_id as file_id from ({listings.files()}) where version_id in ({candidates})"
        # A file that is away cannot be looked into, and may come back.
        session.run(
            f"create or replace temp table holders as {was_read} except select version_id from ({listings.files()})"
        )
        for batch in in_batches(listings.planned(files)):
            keys = self.lake.reader(batch, self.name).match_numbers(self.name)
            session.run(
                f"insert into holders select distinct version_id from ({keys}) semi join changed_keys "
                "using (key_number)"
            )
        self.state.stamp("from holders", self.source, self.build_id)
