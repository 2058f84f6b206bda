"""Reads sheets from the marts. A sheet is one cut of one span, as JSON: a list of numbers for each column.

Names are given by number, and figures in hundredths. A whole sheet has every name. A short one has the top of each
ranking and its length, so that the page can tell "sold nothing" from "left out".
"""

import json
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import duckdb

from sales_lake.report.cuts import Cut
from sales_lake.report.names import names_table
from sales_lake.sql import name as quoted

TOP = 10
BOTTOM = 3
MAX_ROWS = 150_000
ROWS_AT_A_TIME = 10_000

# These are stored as their difference from a good guess, which halves the page. data.js adds the guess back.
GUESSES = {
    "gross_revenue": "net_revenue",
    "avg_order_value": "(net_revenue + returned_amount) * 100 // nullif(total_orders, 0)",
}

# Each row starts with its span's position in $spans, and with how many rows that span has in all. A span whose rows
# are all left out gives one row of nulls.
ROWS = """
    with spans as (
        select span, days[:10]::date as first_day, days[12:]::date as last_day
        from unnest($spans) with ordinality as given (days, span)
    ),
    span_days as (
        select span, unnest(generate_series(first_day, last_day, interval 1 day))::date as day from spans
    ),
    sums as (select {keys}, {sums} from ({rows}) group by all),
    numbered as materialized (select span, {numbers} from sums {names}),
    sizes as (select span, count(*) as row_count from numbered group by span),
    kept as ({kept})
    select span, row_count, {stored} from sizes left join kept using (span) order by {keys}
"""
WHOLE = f"from numbered where span in (select span from sizes where row_count <= {MAX_ROWS})"
# Sorting every row would take most of the time, so the limits of each ranking are found first.
SHORT = f"""
    with limits as (
        select
            {{scope}}, count(*) as ranked,
            list_min(max(net_revenue, {TOP})) as top_limit, list_max(min(net_revenue, {BOTTOM})) as bottom_limit
        from numbered group by all
    ),
    leaders as (
        select span, {{last}} from numbered where {{has_leaders}} group by span, {{last}}
        qualify row_number() over (partition by span order by sum(net_revenue) desc, {{last}}) <= {TOP}
    )
    select numbered.*, ranked, leaders.span is not null as is_leader
    from numbered inner join limits using ({{scope}}) left join leaders using (span, {{last}})
    where is_leader or net_revenue >= top_limit or (net_revenue < 0 and net_revenue <= bottom_limit)
    window ranking as (partition by {{scope}})
    qualify
        is_leader
        or row_number() over (ranking order by net_revenue desc, {{last}}) <= {TOP}
        or (net_revenue < 0 and row_number() over (ranking order by net_revenue, {{last}} desc) <= {BOTTOM})
"""


@dataclass(frozen=True)
class Sheet:
    span: str
    text: str
    size: float
    """Compressed. It is infinite where the span has too many rows for a sheet."""
    row_count: int
    """Of the whole cut in this span."""
    numbers: list[array[int]]
    """The names that it uses, for each column of the cut."""


def rows_query(cut: Cut, is_whole: bool) -> str:
    by = [quoted(column) for column in cut.by]
    kept = WHOLE
    stored = [*by, *(f"try_cast({quoted(name)} - {GUESSES.get(name, 0)} as bigint)" for name in cut.figures)]
    if not is_whole:
        # The largest categories stay in every market, so that their markets can be ranked too.
        has_leaders = cut.by == ("country", "category")
        kept = SHORT.format(has_leaders=has_leaders, last=by[-1], scope=", ".join(["span", *by[:-1]]))
        stored += ["ranked", "is_leader::integer"]
    numbers = [f"{names_table(column)}.number as {quoted(column)}" for column in cut.by]
    joins = [f"join {names_table(column)} on {quoted(column)} = {names_table(column)}.name" for column in cut.by]
    return ROWS.format(
        rows=cut.rows,
        keys=", ".join(["span", *by]),
        sums=", ".join(f"{sql} as {quoted(name)}" for name, sql in cut.figures.items()),
        numbers=", ".join([*numbers, *map(quoted, cut.figures)]),
        names=" ".join(joins),
        kept=kept,
        stored=", ".join(stored),
    )


def streamed(result: duckdb.DuckDBPyConnection) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(ROWS_AT_A_TIME):
        yield from rows


def as_sheet(span: str, row_count: int, columns: list[list[Any]], name_count: int) -> Sheet:
    """Each name is stored as the step from the one before it."""
    names = columns[:name_count]
    steps = [[number - before for before, number in pairwise([0, *numbers])] for numbers in names]
    text = json.dumps(steps + columns[name_count:], separators=(",", ":"))
    size = len(zlib.compress(text.encode())) + len(span) // 2
    return Sheet(span, text, size, row_count, [array("i", set(numbers)) for numbers in names])


def read_sheets(connection: duckdb.DuckDBPyConnection, cut: Cut, spans: list[str], is_whole: bool) -> list[Sheet]:
    """One for each span, in their order."""
    sheets = {span: as_sheet(span, 0, [], 0) for span in spans}
    result = connection.execute(rows_query(cut, is_whole), {"spans": spans})
    for (position, row_count), rows in groupby(streamed(result), itemgetter(0, 1)):
        span = spans[position - 1]
        if is_whole and row_count > MAX_ROWS:
            sheets[span] = Sheet(span, "", float("inf"), row_count, [])
        else:
            columns = [list(column) for column in zip(*rows, strict=True)]
            sheets[span] = as_sheet(span, row_count, columns[2:], len(cut.by))
    return list(sheets.values())
