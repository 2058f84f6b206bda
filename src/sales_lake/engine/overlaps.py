"""Downloads that overlap: of the files that hold a key, one counts, with all its rows of that key.

The table `overlapped` has the keys that each file must leave out. A file is read again when they change, so its
summaries stand alone, and can be frozen.
"""

from sales_lake.engine.blame import blaming
from sales_lake.engine.lake import Lake
from sales_lake.engine.listings import REREAD
from sales_lake.engine.marks import Mark
from sales_lake.errors import Refusal
from sales_lake.reader.batches import Batch, in_batches
from sales_lake.reader.identity import identity_of
from sales_lake.reader.values import as_id
from sales_lake.sql import digest, text

# By source: the logic that its keys were loaded by, and a digest of all that its overlaps follow from.
LOADED = Mark("download keys", str)
SETTLED = Mark("overlaps", str)
CAUSE = "overlap"


class Overlaps:
    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self.state = lake.state
        self.session = lake.session
        self.dataset = text(lake.id.key)
        self.keys = f"{self.state['download_keys']} where dataset = {self.dataset}"
        self.overlapped = f"{self.state['overlapped']} where dataset = {self.dataset}"

    def update(self, afresh: bool) -> None:
        lake = self.lake
        state = self.state
        if not lake.settings.has_overlaps:
            if LOADED.get(state, lake.name):
                self.forget()
            return
        logic = digest(lake.fingerprint(is_raw=False), REREAD.get(state))
        inputs = digest(logic, lake.listed.digest, lake.settings.is_by_filename)
        if SETTLED.get(state, lake.name) == inputs and not afresh:
            return
        if afresh or LOADED.get(state, lake.name) != logic:
            self.forget()
            LOADED.set(state, logic, lake.name)
        self.load_keys()
        with self.session.transaction():
            self.settle()
            SETTLED.set(state, inputs, lake.name)

    def forget(self) -> None:
        with self.session.transaction():
            self.session.run(f"delete from {self.keys}; delete from {self.overlapped}")
            LOADED.forget(self.state, self.lake.name)
            SETTLED.forget(self.state, self.lake.name)

    def load_keys(self) -> None:
        lake = self.lake
        new = f"select *, version_id as file_id from ({lake.files}) anti join (from {self.keys}) using (version_id)"
        for batch in in_batches(lake.listings.planned(new)):
            with blaming("sales_unique_key", batch, self.try_reading):
                self.session.run(f"insert into {self.state['download_keys']} {self.keys_of(batch)}")

    def try_reading(self, batch: Batch) -> None:
        self.session.run(f"select max(digest) from ({self.keys_of(batch)})")

    def keys_of(self, batch: Batch) -> str:
        reader = self.lake.reader(batch)
        key = as_id(reader.parts["key_id"])
        items = {"version_id": reader.columns.fact("version_id").sql, "key_number": key.number, "key_text": key.text}
        return f"""
            select {self.dataset}, version_id, key_number, key_text, sum(identity) as digest
            from ({reader.select(items | {"identity": identity_of(reader)}, ())})
            where key_number is not null group by all
        """

    def settle(self) -> None:
        """Of equal rows the first file's count, so that a new download has no older one read again."""
        state = self.state
        winner = "max" if self.lake.settings.is_by_filename else "min"
        self.session.run(f"""
            create or replace temp table holders as
            select keys.*, path from (from {self.keys}) as keys join {state["files"]} using (version_id)
            where key_number in (select key_number from {self.keys} group by 1 having count(*) > 1)
        """)
        if not self.lake.settings.is_by_filename:
            self.refuse_differences()
        self.session.run(f"""
            delete from {self.overlapped};
            insert into {state["overlapped"]}
            select dataset, version_id, key_number, key_text from holders
            qualify path != {winner}(path) over (partition by key_number, key_text);
            delete from {state["stamps"]}
            where cause = '{CAUSE}' and version_id in (select version_id from ({self.lake.files}));
            insert into {state["stamps"]}
            select version_id, '{CAUSE}', sum(hash(hash(key_number, key_text))) from {self.overlapped} group by 1;
            drop table holders
        """)

    def refuse_differences(self) -> None:
        for key, one, other in self.session.rows("""
            select
                coalesce(replace(key_text, chr(31), ', '), key_number::varchar),
                arg_min(path, (digest, path)), arg_max(path, (digest, path))
            from holders group by key_number, key_text having min(digest) != max(digest) order by all limit 1
        """):
            raise Refusal(
                f"{min(one, other)} and {max(one, other)} have different rows for the key {key}. To let the path that "
                "sorts last win, set sales_version: filename. If a column tells which is newer, set that instead."
            )
