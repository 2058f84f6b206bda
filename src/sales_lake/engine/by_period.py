"""Replaces the days or months of a table whose inputs changed. A table with no periods is one period."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from itertools import groupby

from sales_lake.engine.configs import PERIODS, ByPeriod, OnChange
from sales_lake.engine.fingerprints import MERGED, Merged, Model, Project
from sales_lake.engine.locality import Unproved
from sales_lake.engine.roles import role_of
from sales_lake.engine.slices import PeriodicInput, PeriodQuery, has_time_column, periodic_input
from sales_lake.engine.spark.parts import IN_PARTS
from sales_lake.errors import Refusal
from sales_lake.sql import digest, name, text, values

CHANGED_PERIODS = re.compile(r"/\* changed periods of (\S+) \*/ true")
# Past this, a month at a time, so that memory does not grow with the history.
LARGE_ROWS = 2_000_000
ROWS_OF_A_BITMAP = 16
# By each period's first day. Rows with no date are in the period None.
Periods = dict[date | None, str]
# Takes a query, and a condition on the stored rows that it needs. Runs it elsewhere and returns a query for the
# result, or else returns None.
Compute = Callable[[str, str], str | None]


def in_time(period: date | None) -> date:
    return period or date.min


def length_of(start: date, grain: str) -> int:
    return calendar.monthrange(start.year, start.month)[1] if grain == "month" else 1


def months_before(month: date, count: int) -> date:
    year, month_index = divmod(month.year * 12 + month.month - 1 - count, 12)
    return date(max(year, date.min.year), month_index + 1, 1)


def overlapping(start: date | None, grain: str, other_grain: str) -> list[date | None]:
    """The periods of the other grain that share a day with this one."""
    if start is None:
        return [None]
    if other_grain == "month":
        return [start.replace(day=1)]
    return [start + timedelta(offset) for offset in range(length_of(start, grain))]


def within_days(starts: list[date], grain: str, column: str) -> str:
    """The range lets DuckDB skip what lies outside it. The column may hold times of day."""
    span = (starts[-1] - starts[0]).days + length_of(starts[-1], grain)
    condition = f"{column} >= date '{starts[0]}' and {column} < date '{starts[0]}' + {span}"
    if sum(length_of(start, grain) for start in starts) == span:
        return condition
    listed = f"select unnest(cast(string_split({text(','.join(map(str, starts)))}, ',') as date[]))"
    return f"{condition} and cast(date_trunc('{grain}', {column}) as date) in ({listed})"


class Merge:
    """Plans when it is made, and works in the caller's transaction when it is run."""

    def __init__(self, project: Project, model: Model, sql: str, *, refresh: bool, contract: str, zone: str) -> None:
        self.project = project
        self.model = model
        self.sql = sql
        self.state = project.state
        self.session = project.state.session
        self.config = model.config_as(OnChange)
        self.grain = self.config.period
        role = role_of(model.id)
        self.is_through_gate = bool(role and role.is_through_gate)
        self.looks_back = self.config.looks_back if isinstance(self.config, ByPeriod) else ()
        self.analysis = project.analyse(model, sql)
        self.reads = self.analysis.reads
        self.contents = {read: project.contents(read) for read in project.inputs(model, self.analysis)}
        self.definition = digest(self.analysis.code, contract, self.grain)
        self.logic = digest(self.definition, zone, self.analysis.varies and project.build_id)
        self.inputs = digest(self.logic, self.contents)

        self.kind = self.session.kind_of(model.schema, model.table)
        before = MERGED.get(self.state, model.relation) if self.kind == "table" and not refresh else Merged()
        self.has_work = before.inputs != self.inputs
        self.types = self.session.types(sql) if self.has_work else {}
        self.is_redefined = self.has_work and before.shape != digest(self.definition, self.types)
        if self.has_work and self.grain and not has_time_column(self.types, self.grain):
            raise Refusal(
                f"{model.name} has the period {self.grain}, so it must select a date in a column named {self.grain}."
            )

    def run(self, columns: str = "", compute: Compute | None = None) -> str:
        """`columns` declares the table where it has a contract. `compute` may run a query elsewhere."""
        if not self.has_work:
            return "unchanged"
        relation = self.model.relation
        run = self.session.run
        self.record = f"{self.state['periods']} where relation = {text(relation)}"
        if relation in self.reads:
            run(f"create or replace temp table next_rows as {self.sql}\n")
            self.sql = "from next_rows"
        if self.is_redefined:
            typed = ", ".join(f"{name(column)} {type}" for column, type in self.types.items())
            declared = columns or f"({typed})"
            run(f"drop {self.kind or 'table'} if exists {relation}; create table {relation} {declared}")
            run(f"delete from {self.record}")
        try:
            outcome = self.replace_periods(compute) if isinstance(self.config, ByPeriod) else self.replace_all(compute)
        except Unproved as reason:
            outcome = f"{self.replace_all(compute)}, since the query {reason}"
        ((total, rows),) = self.session.rows(f"select sum(hash(period, digest)), sum(row_count) from {self.record}")
        shape = digest(self.definition, self.types)
        MERGED.set(self.state, Merged(self.inputs, shape, digest(self.types, total), int(rows or 0)), relation)
        return outcome

    def replace_all(self, compute: Compute | None) -> str:
        relation = self.model.relation
        run = self.session.run
        sql = (compute and compute(self.sql, "true")) or self.sql
        run(f"truncate {relation}; insert into {relation} by name from ({sql}\n); delete from {self.record}")
        run(
            f"insert into {self.state['periods']} "
            f"select {text(relation)}, period, 'whole', digest, row_count from ({self.digests()})"
        )
        return "replaced"

    def replace_periods(self, compute: Compute | None) -> str:
        """Raises Unproved before it changes anything."""
        relation = self.model.relation
        run = self.session.run
        grain = str(self.grain)
        periodic = self.periodic_inputs()
        query = None if self.is_through_gate or self.looks_back else self.proved(periodic)
        wanted = self.wanted(periodic)
        built = dict(self.session.rows(f"select period, inputs from {self.record}"))
        changed = [period for period in wanted.keys() | built.keys() if wanted.get(period) != built.get(period)]
        if not changed:
            return f"0 {grain}s"
        changed.sort(key=in_time)
        run(f"delete from {relation} where {self.within(changed, grain)}")
        run(f"delete from {self.record} and {self.within(changed, 'period')}")
        present = [period for period in changed if period in wanted]
        is_large = not compute and self.largest_input() > LARGE_ROWS
        for _, group in groupby(present, lambda period: is_large and in_time(period).replace(day=1)):
            step = list(group)
            sql = query.narrowed({key: self.within(step, key) for key in PERIODS}) if query else self.marked(step)
            sql = (compute and compute(sql, self.within(step, "day"))) or sql
            run(f"insert into {relation} by name from ({sql}\n) where {self.within(step, grain)}")
        done = values({"period": "DATE", "inputs": "VARCHAR"}, [(period, wanted[period]) for period in present])
        run(f"""
            insert into {self.state["periods"]}
            select {text(relation)}, done.period, inputs, digest, coalesce(row_count, 0)
            from ({done}) as done
            left join ({self.digests(self.within(changed, grain))}) as made
                on done.period is not distinct from made.period
        """)
        return f"{len(changed):,} {grain}s"

    def periodic_inputs(self) -> dict[str, PeriodicInput]:
        """A change in any other input replaces all periods."""
        found = {}
        for read in self.contents:
            period = self.project.models[read].config.period if read in self.project.models else None
            if period and (periodic := periodic_input(self.session, read, period, str(self.grain))):
                found[read] = periodic
        return found

    def proved(self, periodic: dict[str, PeriodicInput]) -> PeriodQuery:
        if self.model.relation in self.reads:
            raise Unproved("reads its own table")
        if self.analysis.calls_macros:
            raise Unproved("calls a macro of the database")
        sql = self.project.portable(self.sql)
        return PeriodQuery(sql, self.session.parse(sql), str(self.grain), periodic)

    def marked(self, periods: list[date | None]) -> str:
        """The SQL with a condition wherever it has `in_changed_periods`."""
        return CHANGED_PERIODS.sub(lambda found: self.within(periods, found[1]), self.sql)

    def wanted(self, periodic: dict[str, PeriodicInput]) -> Periods:
        """A signature of each period's inputs."""
        parts: dict[date | None, list[object]] = {}
        for read in periodic:
            parent = self.project.models[read]
            periods = self.periods_of(parent)
            for start in sorted(periods, key=in_time):
                for period in overlapping(start, str(parent.config.period), str(self.grain)):
                    parts.setdefault(period, []).append((read, in_time(start).toordinal(), periods[start]))
        if self.is_through_gate:
            parts.pop(None, None)  # The gate counts no row that has no day.
        fixed = [contents for read, contents in self.contents.items() if read not in periodic]
        logic = digest(self.logic, fixed, periodic)
        wanted = {}
        for period, own in parts.items():
            earlier = [parts.get(months_before(period, count)) for count in self.looks_back if period]
            wanted[period] = digest(logic, own, *earlier)
        return wanted

    def periods_of(self, parent: Model) -> Periods:
        if parent.is_merged and MERGED.get(self.state, parent.relation).digest:
            sql = (
                f"select period, digest from {self.state['periods']} where relation = {text(parent.relation)} "
                "and row_count > 0"
            )
        else:
            sql = f"select period, digest from ({digests_of(parent, 'true')})"
        return dict(self.session.rows(sql))

    def digests(self, where: str = "true") -> str:
        return digests_of(self.model, where)

    def within(self, periods: list[date | None], column: str) -> str:
        days = [period for period in periods if period]
        conditions = [within_days(days, str(self.grain), column)] if days else []
        if None in periods:
            conditions.append(f"{column} is null")
        return f"({' or '.join(conditions)})"

    def largest_input(self) -> int:
        """In rows, of which a bitmap takes the memory of several."""
        models = [self.project.models[read] for read in self.reads if read in self.project.models]
        sizes = dict(self.session.rows("select table_name, max(estimated_size) from duckdb_tables() group by 1"))
        inside = [sizes.get(each.table, 0) * (ROWS_OF_A_BITMAP if each.has_bitmaps else 1) for each in models]
        # Rows that Spark left in its warehouse are in no table.
        outside = (IN_PARTS.get(self.state, read).rows for read in self.reads)
        return int(max([0, *inside, *outside]))


def digests_of(model: Model, where: str) -> str:
    grain = model.config.period
    period = f"cast(date_trunc('{grain}', {grain}) as date)" if grain else "null::date"
    return f"""
        select period, cast(sum(row_hash) as varchar) as digest, count(*) as row_count
        from (select {period} as period, hash(hash(*columns(*))) as row_hash from {model.relation} where {where})
        group by 1
    """
