"""Finds files that were delivered twice: byte for byte, or as the same rows in another form.

It fills the table `repeats`, by which the gate's checks refuse. A set of files that has been cleared is not looked
at again until a file joins it, so the verdict never depends on the order in which they came.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from sales_lake.engine.datasets import shown_path
from sales_lake.engine.lake import Lake
from sales_lake.reader.batches import in_batches
from sales_lake.reader.identity import identified_rows
from sales_lake.sql import text, values

SAMPLED_ROWS, LEAST_REPEATS = 64, 10
Repeat = tuple[str, str, int | None, int | None, bool]
COLUMNS = dict.fromkeys(("source", "path", "other_path"), "VARCHAR")
COLUMNS |= {"repeated_rows": "BIGINT", "row_count": "BIGINT", "is_identical": "BOOLEAN"}


def probe_repeats(lakes: list[Lake], file_days: str) -> None:
    """`file_days` is the table with a row for each file and day."""
    state = lakes[0].state
    found = [(lake.name, *repeat) for lake in lakes for repeat in Repeats(lake, file_days).find()]
    if found or state.session.value(f"select count(*) from {state['repeats']}"):
        paths = ", ".join(shown_path("source", path) for path in ("path", "other_path"))
        state.session.run(f"""
            delete from {state["repeats"]};
            insert into {state["repeats"]}
            select {paths}, repeated_rows, row_count, is_identical from ({values(COLUMNS, found)})
        """)


class Repeats:
    """Those of one source."""

    def __init__(self, lake: Lake, file_days: str) -> None:
        self.lake = lake
        self.state = lake.state
        self.session = lake.session
        is_own = f"dataset = {text(lake.id.key)}"
        self.days = f"(from {file_days} where is_listed and {is_own} and kind = 'data' and row_count > 0)"

    def find(self) -> list[Repeat]:
        settings = self.lake.settings
        found = self.check("identical files", self.identical_files)
        if not found and not settings.allow_repeats and not settings.is_change_feed:
            found = self.check("repeated rows", self.repeated_rows)
        return found

    def check(self, what: str, find: Callable[[str], list[Repeat]]) -> list[Repeat]:
        name = f"{what} of {self.lake.name}"
        cleared = f"{self.state['seen']} where step = {text(name)}"
        is_new = f"file_id not in (select file_id from {cleared})"
        if not self.session.value(f"select exists (from {self.days} where {is_new})"):
            return []
        found = find(is_new)
        if not found:
            self.session.run(f"""
                delete from {cleared};
                insert into {self.state["seen"]} select distinct {text(name)}, file_id from {self.days}
            """)
        return found

    def identical_files(self, is_new: str) -> list[Repeat]:
        """Only files of one partition with equal sizes and totals are read. One in no partition may be from any."""
        suspects = self.session.rows(f"""
            with totals as (
                select version_id, bool_or({is_new}) as is_new,
                    sum(hash(hash(day, status, row_count, net_amount))) as totals
                from {self.days} group by 1
            ),
            files as (
                select path, location, is_new, concat_ws('|', size_bytes, totals, case
                    when bool_and(partition_name is not null) over (partition by size_bytes, totals) then partition_name
                end) as delivery
                from {self.state["files"]} join totals using (version_id)
            )
            select path, location, delivery from files
            qualify count(*) over (partition by delivery) > 1 and bool_or(is_new) over (partition by delivery)
            order by path
        """)
        copies = defaultdict(list)
        for path, location, delivery in suspects:
            with self.lake.storage.open(location) as file:
                copies[delivery, hashlib.file_digest(file, "sha256").digest()].append(path)  # type: ignore[call-overload]
        return [(paths[0], paths[-1], None, None, True) for paths in copies.values() if len(paths) > 1]

    def repeated_rows(self, is_new: str) -> list[Repeat]:
        """Looks up a few ids of each file in the others, and counts in full only where those rows repeat."""
        session = self.session
        near = self.overlapping(
            self.sharing_a_day(self.sharing_a_day(f"select version_id from {self.days} where {is_new}"))
        )
        sizes = self.session.rows(f"select version_id, sum(row_count) from {self.days} group by 1") if near else []
        if not any(version in near and count >= LEAST_REPEATS for version, count in sizes):
            return []
        rows = self.rows_of(near)
        stride = f"greatest(1, coalesce(row_count, size_bytes // 200) // {SAMPLED_ROWS})"
        session.run("create or replace temp table sampled_ids (id bigint)")
        for query in rows:
            session.run(
                f"insert into sampled_ids select id from ({query}) where file_row % {stride} = 0 and id is not null"
            )
        sampled = self.shares(rows, "id in (from sampled_ids)", "repeated_rows > row_count / 4")
        if not sampled:
            return []
        suspects = f"select unnest({[row[0] for row in sampled]}) as version_id"
        near &= set(session.column(self.sharing_a_day(suspects)))
        most = f"repeated_rows > row_count / 2 and repeated_rows >= {LEAST_REPEATS}"
        found = self.shares(self.rows_of(near), "id is not null", most)
        return [(path, other, repeated, count, False) for _, path, other, repeated, count in found]

    def sharing_a_day(self, versions: str) -> str:
        days = f"select day from {self.days} where version_id in ({versions})"
        return f"select distinct version_id from {self.days} where day in ({days})"

    def overlapping(self, versions: str) -> set[int]:
        """Those whose ranges of times, and then of ids, meet another's within a day."""
        rows = self.session.rows(f"""
            select day, version_id, epoch_us(first_time), epoch_us(last_time), first_id, last_id
            from (select distinct day, version_id from {self.days} where day is not null and version_id in ({versions}))
            join {self.state["files"]} using (version_id)
            qualify count(*) over (partition by day) > 1
        """)
        by_day = defaultdict(list)
        for day, *file in rows:
            by_day[day].append(file)
        by_time = (group for files in by_day.values() for group in clusters(files, 1))
        return {file[0] for files in by_time for group in clusters(files, 3) for file in group}

    def rows_of(self, versions: set[int]) -> list[str]:
        listed = values({"version_id": "BIGINT"}, [(each,) for each in versions])
        files = f"select *, version_id as file_id from {self.state['files']} semi join ({listed}) using (version_id)"
        queries = (identified_rows(self.lake.reader(batch)) for batch in in_batches(self.lake.listings.planned(files)))
        return [query for query in queries if query]

    def shares(self, rows: list[str], which: str, condition: str) -> list[tuple[Any, ...]]:
        """For each file that meets the condition: its version, its path, another's, and its repeated and all rows."""
        self.session.run("create or replace temp table identities (version_id bigint, identity ubigint)")
        for query in rows:
            self.session.run(f"insert into identities select version_id, identity from ({query}) where {which}")
        return self.session.rows(f"""
            with shared as (
                select identity, min(version_id) as one, max(version_id) as another
                from identities group by 1 having one != another
            ),
            counts as (
                select version_id, max(if(version_id = one, another, one)) as other, count(one) as repeated_rows,
                    count(*) as row_count
                from identities left join shared using (identity) group by 1
            )
            select counts.version_id, own.path, others.path, repeated_rows, counts.row_count
            from (from counts where {condition}) as counts
            join {self.state["files"]} as own using (version_id)
            join {self.state["files"]} as others on counts.other = others.version_id
        """)


def clusters(files: list[Any], low: int) -> Iterator[list[Any]]:
    """Groups of two or more whose ranges, in the positions `low` and the next, chain together. No range meets all."""
    bounded = sorted((float("-inf") if file[low] is None else file[low], index) for index, file in enumerate(files))
    group: list[Any] = []
    reach = float("-inf")
    for start, index in bounded:
        if start > reach:
            yield from [group] if len(group) > 1 else []
            group = []
        group.append(files[index])
        end = files[index][low + 1]
        reach = max(reach, float("inf") if end is None else end)
    yield from [group] if len(group) > 1 else []
