"""Keeps a table about the keys that repeat in a by_file model, by recomputing those in files that came or went."""

import re

from sales_lake.engine.by_period import Compute
from sales_lake.engine.configs import ByKey
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.engine.marks import Mark
from sales_lake.sql import digest, text

CHANGED_KEYS = re.compile(r"/\* changed keys of (\S+) \*/ true")
KEYS_AT_ONCE = 4_000_000
MOST_RANGES = 32
# By model: the logic that its table was made by.
RANKED = Mark("ranked", str)


class Ranking:
    """meta.rows is the model, and meta.key its column. With meta.across, a key repeats only if that differs."""

    def __init__(self, project: Project, model: Model, sql: str, files: str) -> None:
        """`files` is a query for the readings of meta.rows that count."""
        self.project = project
        self.model = model
        self.sql = sql
        self.files = files
        self.state = project.state
        self.session = project.state.session
        self.config = model.config_as(ByKey)
        self.key = self.config.key
        self.rows = project.named(self.config.rows).relation

    def run(self, refresh: bool, compute: Compute | None = None) -> int:
        """Works in the caller's transaction, and returns the number of files that came or went.

        `compute` may run the whole query elsewhere, and then takes any large change too.
        """
        session = self.session
        model = self.model
        project = self.project
        key = self.key
        analysis = project.analyse(model, self.sql)
        logic = digest(analysis.code, [project.contents(read) for read in project.inputs(model, analysis)])
        seen = f"{self.state['seen']} where step = {text(model.id)}"
        is_new = refresh or not project.exists(model) or RANKED.get(self.state, model.id) != logic
        session.run(f"""
            create or replace temp table ranked_files as
            select file_id, wanted.file_id is not null as is_wanted, known.file_id is null
                or not is_wanted as is_changed
            from (select distinct * from ({self.files}) as files (file_id) where file_id is not null) as wanted
            full join (select file_id from {seen} and not {is_new}) as known using (file_id)
        """)
        ((changed, kept),) = session.rows("select count_if(is_changed), count_if(not is_changed) from ranked_files")
        if not changed and not is_new:
            return 0
        narrowed = CHANGED_KEYS.sub(r"\1 in (from changed_keys)", self.sql)
        came_or_went = "file_id in (select file_id from ranked_files where is_changed)"
        changed_rows = f"select count({key}) from {self.rows} where {came_or_went}"
        if kept and changed < kept and not (compute and session.value(changed_rows) > KEYS_AT_ONCE):
            session.run(f"""
                create or replace temp table changed_keys as
                select {key} from {self.rows} where {came_or_went} union select {key} from {model.relation}
                where {came_or_went};
                delete from {model.relation} where {key} in (from changed_keys);
                insert into {model.relation} by name ({narrowed}\n)
            """)
        else:
            if not (computed := compute and compute(self.sql, "true")):
                self.find_repeated_keys()
            session.run(f"create or replace table {model.relation} as {computed or narrowed}\n")
        session.run(f"""
            delete from {seen};
            insert into {self.state["seen"]} select {text(model.id)}, file_id from ranked_files where is_wanted
        """)
        RANKED.set(self.state, logic, model.id)
        return int(changed or 0)

    def find_repeated_keys(self) -> None:
        """Counting a range of keys at a time takes less time, and far less memory, than all at once."""
        session = self.session
        key = self.key
        across = self.config.across
        session.run("create or replace temp table changed_keys (key bigint)")
        if not session.value("select count(*) from ranked_files where is_wanted"):
            return
        repeats = f"min({across}) != max({across})" if across else "count(*) > 1"
        rows = f"{self.rows} where file_id in (select file_id from ranked_files where is_wanted)"
        # A range of ids with few gaps is then counted in an array.
        session.run(f"set session perfect_ht_threshold = {KEYS_AT_ONCE.bit_length()}")
        for first, last in self.overlaps(across) if across else [(-(2**63), 2**63 - 1)]:
            for low, high in self.ranges(first, last):
                session.run(f"""
                    insert into changed_keys
                    select {key} from {rows} and {key} between {low} and {high} group by 1 having {repeats}
                """)
        session.run("reset session perfect_ht_threshold")

    def overlaps(self, across: str) -> list[tuple[int, int]]:
        """The ranges of keys that two groups have in common. Ids that rise with time have next to none."""
        sql = (
            f"select min({self.key}), max({self.key}) from {self.rows} where {self.key} is not null "
            f"group by {across} order by 1"
        )
        found: list[tuple[int, int]] = []
        reach = None
        for low, high in self.session.rows(sql):
            if reach is not None and low <= reach:
                start, end = found.pop() if found and low <= found[-1][1] else (low, low)
                found.append((start, max(end, min(high, reach))))
            reach = high if reach is None else max(reach, high)
        return found

    def ranges(self, first: int, last: int) -> list[tuple[int, int]]:
        if last - first < KEYS_AT_ONCE:
            return [(first, last)]
        sample = (
            f"(select {self.key} as key from {self.rows} using sample 1 percent (system)) "
            f"where key between {first} and {last}"
        )
        self.session.run(f"create or replace temp table sampled_keys as from {sample}")
        parts = min(MOST_RANGES, self.session.value("select count(*) from sampled_keys") * 100 // KEYS_AT_ONCE + 1)
        shares = [part / parts for part in range(1, parts)]
        cuts = self.session.value(f"select quantile_disc(key, {shares}) from sampled_keys") if shares else []
        starts = sorted({first, *cuts})
        return list(zip(starts, [*(start - 1 for start in starts[1:]), last], strict=True))
