"""Finds files that were delivered twice: byte for byte, or as the same orders in another form.

It fills the table `repeated_orders`, by which the gate's checks refuse. A set of files that has been cleared is not
looked at again until a file joins it, so the verdict never depends on the order in which they came.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from operator import attrgetter
from typing import NamedTuple

from sales_lake.engine.datasets import shown_path
from sales_lake.engine.lake import Lake
from sales_lake.reader.batches import Batch, in_batches
from sales_lake.reader.identity import identity_of
from sales_lake.reader.partitions import DATE_KEYS, NUMBER_KEYS
from sales_lake.reader.values import as_id, cast
from sales_lake.sql import text, values

SAMPLED_ROWS = 64
LEAST_REPEATS = 10
# Of a file's orders on one day.
LEAST_SHARE = "1 / 3"
LEAST_SAMPLED_SHARE = "1 / 10"
COMPACTED_SHARE = 0.9
COLUMNS = dict.fromkeys(("source", "path", "other_path"), "VARCHAR") | dict.fromkeys(("first_day", "last_day"), "DATE")
COLUMNS |= {
    "repeated_orders": "BIGINT",
    "all_orders": "BIGINT",
    "differing_keys": "VARCHAR[]",
    "is_identical": "BOOLEAN",
}


class Repeat(NamedTuple):
    path: str
    other_path: str
    # The days on which enough of its orders repeat, and its orders on those.
    first_day: date | None = None
    last_day: date | None = None
    repeated_orders: int | None = None
    all_orders: int | None = None
    # The folders' keys that tell the two files apart.
    differing_keys: list[str] | None = None
    is_identical: bool = False


class Range(NamedTuple):
    low: float
    high: float

    @classmethod
    def between(cls, low: int | None, high: int | None) -> Range:
        """An end that a footer does not give is open, so the range meets every other."""
        return cls(-math.inf if low is None else low, math.inf if high is None else high)


class Extent(NamedTuple):
    """What a file's footer says of its times and ids."""

    version_id: int
    times: Range
    ids: Range


def probe_repeats(lakes: list[Lake], file_days: str) -> None:
    """`file_days` is the table with a row for each file and day."""
    state = lakes[0].state
    table = state["repeated_orders"]
    found = [(lake.name, *repeat) for lake in lakes for repeat in Repeats(lake, file_days).find()]
    if found or state.session.value(f"select count(*) from {table}"):
        paths = ", ".join(f"{shown_path('source', path)} as {path}" for path in ("path", "other_path"))
        state.session.run(f"""
            delete from {table};
            insert into {table} by name select * exclude (source) replace ({paths}) from ({values(COLUMNS, found)})
        """)


class Repeats:
    """Those of one source."""

    def __init__(self, lake: Lake, file_days: str) -> None:
        self.lake = lake
        self.state = lake.state
        self.session = lake.session
        is_own = f"dataset = {text(lake.id.key)}"
        is_read = "kind = 'data' and row_count > 0 and outcome != 'filtered'"
        self.days = f"(from {file_days} where is_listed and {is_own} and {is_read})"

    def find(self) -> list[Repeat]:
        settings = self.lake.settings
        if settings.unique_key:
            return []
        found = self.check("identical files", self.identical_files)
        if not found and not settings.allow_repeats:
            found = self.check("repeated orders", self.repeated_orders)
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
        return [Repeat(paths[0], paths[-1], is_identical=True) for paths in copies.values() if len(paths) > 1]

    def repeated_orders(self, is_new: str) -> list[Repeat]:
        """Looks up a few orders of each file and day in the other files, and counts in full only where those repeat."""
        session = self.session
        new = f"select version_id from {self.days} where {is_new}"
        near = self.overlapping(self.sharing_a_day(self.sharing_a_day(new)))
        sizes = session.rows(f"select version_id, sum(row_count) from {self.days} group by 1") if near else []
        if not any(version in near and count >= LEAST_REPEATS for version, count in sizes):
            return []
        rows = self.rows_of(near)
        stride = f"greatest(1, sum(row_count) // {SAMPLED_ROWS})"
        strides = f"select version_id, day, {stride} as stride from {self.days} group by all"
        session.run("create or replace temp table sampled_ids (id bigint)")
        for query in rows:
            session.run(f"""
                insert into sampled_ids
                select id from ({query}) join ({strides}) using (version_id, day)
                where hash(file_row) % cast(stride as ubigint) = 0
            """)
        self.count_orders(rows, "id in (from sampled_ids)")
        suspects = f"select version_id from order_counts where repeated_orders >= all_orders * {LEAST_SAMPLED_SHARE}"
        near &= set(session.column(self.sharing_a_day(suspects)))
        if not near:
            return []
        self.count_orders(self.rows_of(near), "true")
        return self.verdicts()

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
        for day, version_id, first_time, last_time, first_id, last_id in rows:
            times = Range.between(first_time, last_time)
            by_day[day].append(Extent(version_id, times, Range.between(first_id, last_id)))
        found: set[int] = set()
        for files in by_day.values():
            for same_times in clusters(files, attrgetter("times")):
                for same_ids in clusters(same_times, attrgetter("ids")):
                    found.update(file.version_id for file in same_ids)
        return found

    def rows_of(self, versions: set[int]) -> list[str]:
        listed = values({"version_id": "BIGINT"}, [(each,) for each in versions])
        files = f"select *, version_id as file_id from {self.state['files']} semi join ({listed}) using (version_id)"
        return [self.identified_rows(batch) for batch in in_batches(self.lake.listings.planned(files))]

    def identified_rows(self, batch: Batch) -> str:
        """The rows that have an order's id and pass the filter."""
        reader = self.lake.reader(batch)
        mapping = reader.mapping
        items = {
            "version_id": reader.columns.fact("version_id").sql,
            "file_row": "stored.file_row_number",
            "day": reader.day(),
            "id": as_id(reader.parts["order_id"]).number,
            "is_included": cast(reader.values["is_included"].sql, "BOOLEAN").sql,
            "identity": identity_of(reader),
        }
        expressions = [
            each for field in ("order_date", "order_id", "is_included") for each in mapping.expressions[field]
        ]
        needed = mapping.with_earlier(mapping.lookups_in(expressions))
        rows = reader.select(items, [name for name in reader.lookups if name in needed], is_numbered=True)
        return f"from ({rows}) where id is not null and day is not null and is_included"

    def count_orders(self, rows: list[str], which: str) -> None:
        """Fills `order_counts`, by file and day.

        An order repeats if another file has just the same lines of it. A compaction joins an order's lines from several
        files, so they also repeat in a file of which nearly every order has all its lines in others.
        """
        session = self.session
        columns = "version_id bigint, day date, id bigint, identity ubigint, copies bigint"
        session.run(f"create or replace temp table held ({columns})")
        for query in rows:
            session.run(f"""
                insert into held
                select version_id, min(day), id, identity, count(*) from ({query}) where {which}
                group by version_id, id, identity
            """)
        another = "if(version_id = one, another, one)"
        session.run(f"""
            create or replace temp table order_counts as
            with shared_lines as (
                select
                    id, identity, max(copies, 2)[2] as copies_in_two,
                    min(version_id) as one, max(version_id) as another
                from held group by all having one != another
            ),
            orders as (
                select
                    version_id, id, min(day) as day, sum(identity::hugeint * copies) as lines,
                    bool_and(copies <= copies_in_two is true) as is_in_others, min({another}) as holder
                from held left join shared_lines using (id, identity) group by all
            ),
            shared_orders as (
                select day, id, lines, min(version_id) as one, max(version_id) as another
                from orders where is_in_others group by all having one != another
            ),
            compacted as (
                select version_id from orders group by 1 having avg(is_in_others::integer) >= {COMPACTED_SHARE}
            )
            select
                version_id, day, mode(coalesce({another}, holder)) as other, count(*) as all_orders,
                count(*) filter (one is not null or is_in_others and version_id in (from compacted)) as repeated_orders
            from orders left join shared_orders using (day, id, lines) group by all;
            drop table held
        """)

    def verdicts(self) -> list[Repeat]:
        files = self.state["files"]
        found = self.session.rows(f"""
            select
                own.path, others.path, counts.* exclude (version_id, other), own.partition_keys, others.partition_keys
            from (
                select
                    version_id, arg_max(other, (repeated_orders, day)) as other, min(day), max(day),
                    sum(repeated_orders) as repeated, sum(all_orders)
                from order_counts where repeated_orders + 1e-9 >= all_orders * {LEAST_SHARE}
                group by 1 having repeated >= {LEAST_REPEATS}
            ) as counts
            join {files} as own using (version_id) join {files} as others on counts.other = others.version_id
        """)
        return [Repeat._make((*row, differing_keys(own, others), False)) for *row, own, others in found]


def differing_keys(own: dict[str, str], others: dict[str, str]) -> list[str]:
    return [key for key in own if own[key] != others.get(key) and key not in DATE_KEYS + NUMBER_KEYS]


def clusters(files: list[Extent], range_of: Callable[[Extent], Range]) -> list[list[Extent]]:
    """Groups of two or more files whose ranges chain together."""
    groups: list[list[Extent]] = []
    reach = -math.inf
    for file in sorted(files, key=range_of):
        if not groups or range_of(file).low > reach:
            groups.append([])
        groups[-1].append(file)
        reach = max(reach, range_of(file).high)
    return [group for group in groups if len(group) > 1]
