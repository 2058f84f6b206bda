"""Compares the marts with what the plain rules make of the raw files."""

from datetime import date
from typing import NamedTuple

from sales_lake.engine.lake import Lake
from sales_lake.errors import Refusal
from sales_lake.fields import MartFields
from sales_lake.operations.plain_rules import folded, plain_daily_sales, plain_level_orders
from sales_lake.sql import Session, name

MOST_SHOWN = 50
# Each unit of the last place of a converted sum may be off by one, since the rates are multiplied as floats here.
LEEWAY = "2e-6 * conversions + 1e-14 * converted_size"
REMEDY = (
    "Run `dbt build`. If they still differ, a file changed but kept its size and time, or its footer is wrong: run "
    "`dbt run-operation reread` for these days, then build."
)


class Marts(NamedTuple):
    daily_sales: str
    daily_breakdown: str
    monthly_totals: str


def verify(lakes: list[Lake], fields: MartFields, marts: Marts, first_day: date, last_day: date) -> str:
    session = lakes[0].session
    days = f"day between date '{first_day}' and date '{last_day}'"
    rows = {lake: lake.all_sales_rows(lake.settings.is_change_feed) for lake in lakes}
    cells = " union all by name ".join(f"({plain_daily_sales(lake, rows[lake], days)})" for lake in lakes)
    count = compare_cells(session, fields, marts, cells, days)
    orders = [plain_level_orders(lake, rows[lake], days, *level) for lake in lakes for level in fields.levels.items()]
    if orders:
        whole_months = f"month >= date '{first_day}' and last_day(month) <= date '{last_day}'"
        compare_levels(session, fields, marts, " union all ".join(orders), whole_months)
    return f"All {count:,} cells of daily_sales in this range equal the raw files."


def compare_cells(session: Session, fields: MartFields, marts: Marts, cells: str, days: str) -> int:
    """Returns how many there are."""
    columns = {
        "orders": "total_orders",
        "lines": "total_lines",
        "gross": "gross_revenue",
        "discount": "discount_amount",
        "net": "net_revenue",
    }
    columns |= {each: each for each in ("units", "cost") if f"signed_{each}" in fields.columns}
    columns |= {each.column: each.column for each in fields.measures}
    differs = " or ".join(
        f"(stored.{column} is not distinct from files.{figure} or conversions > 0 "
        f"and abs(stored.{column} - files.{figure}) <= {LEEWAY}) is not true"
        for figure, column in columns.items()
    )
    in_marts = ", ".join(f"'{figure} ' || stored.{column}" for figure, column in columns.items())
    in_files = ", ".join(f"'{figure} ' || files.{figure}" for figure in columns)
    measures = "".join(f", sum({name(each.shown_as)}) as {each.column}" for each in fields.measures)
    ((count, differing, details),) = session.rows(f"""
        select
            count(*), count(*) filter ({differs}),
            min(format(
                '{{}} {{}} {{}}: daily_sales has {{}}; the files give {{}}', day, category_key, country_key,
                coalesce(nullif(concat_ws(', ', {in_marts}), ''), 'nothing'),
                coalesce(nullif(concat_ws(', ', {in_files}), ''), 'nothing')
            ), {MOST_SHOWN}) filter ({differs})
        from (
            select *, {folded("category")} as category_key, {folded("country")} as country_key from {marts.daily_sales}
            left join (
                select day, category, country {measures} from {marts.daily_breakdown} where {days} group by 1, 2, 3
            ) using (day, category, country)
            where {days}
        ) as stored
        full join (
            select day, category_key, country_key, sum(columns(* exclude (day, category_key, country_key)))
            from ({cells}) group by 1, 2, 3
        ) as files using (day, category_key, country_key)
    """)
    if differing:
        raise Refusal("\n".join([f"{differing:,} of {count:,} cells differ:", *details, REMEDY]))
    return int(count)


def compare_levels(session: Session, fields: MartFields, marts: Marts, orders: str, months: str) -> None:
    details = session.column(f"""
        select format(
            '{{}} {{}} {{}}: monthly_totals has {{}} orders; the files give {{}}',
            month, level, name, coalesce(total_orders, 0), coalesce(orders, 0)
        )
        from (from {marts.monthly_totals} where list_contains({list(fields.levels)}, level))
        full join (select month, level, name, sum(orders) as orders from ({orders}) group by all)
            using (month, level, name)
        where {months} and coalesce(total_orders, 0) != coalesce(orders, 0)
        order by all limit {MOST_SHOWN}
    """)
    if details:
        raise Refusal("\n".join(["The orders of some levels differ:", *details, REMEDY]))
