"""The ways in which the report cuts the sales, and the marts that each is read from."""

from dataclasses import dataclass

import duckdb

from sales_lake.sql import name as quoted

SCOPES = ((), ("country",), ("category",), ("category", "country"))


def hundredths(value: str) -> str:
    return f"(round({value}, 2) * 100)::hugeint"


def whole_sum(column: str) -> str:
    """A frozen day may lack a field that other days have."""
    return f"case when count({column}) = count(*) then sum({column}) end"


# Every figure is rounded once, here. The page adds nothing up, so what it shows equals the marts to the cent.
FIGURES = {
    "net_revenue": hundredths("sum(net_revenue)"),
    "gross_margin": hundredths(whole_sum("gross_margin")),
    "units": hundredths(whole_sum("units")),
    "gross_revenue": hundredths("sum(gross_revenue)"),
    "avg_order_value": hundredths("sum(gross_revenue - discount_amount) / nullif(sum(total_orders), 0)"),
    "total_orders": "sum(total_orders) * 100",
    "returned_amount": hundredths("sum(returned_amount)"),
    "avg_discount": hundredths("100 * sum(discount_rate_sum) / nullif(sum(total_lines), 0)"),
}

GROUPS = """
    with recursive tree as (select distinct category, parent from category_rollup),
    ancestors as (
        select category, category as node from tree
        union
        select ancestors.category, tree.parent
        from ancestors inner join tree on ancestors.node = tree.category and tree.parent is not null
    ),
    members as (from ancestors where node in (select parent from tree))
    select span, country, coalesce(node, '') as "group", net_revenue
    from daily_sales inner join span_days using (day) left join members using (category)
"""
REGIONS = """
    select span, region, net_revenue
    from region_rollup inner join spans on month between date_trunc('month', first_day) and last_day
"""
DAYS = "select span, day::varchar as day, category, country, net_revenue from daily_sales join span_days using (day)"


@dataclass(frozen=True)
class Cut:
    """Figures for each span and each value of `by`. The last of `by` is the one that gets ranked."""

    by: tuple[str, ...]
    rows: str
    """A query of the rows to add up. It may read `spans` and `span_days`."""
    figures: tuple[str, ...] = ("net_revenue",)
    share: float | None = None
    """The most that it takes of the room that is left. By default, as much as each cut after it."""
    has_top: bool = True
    """Whether its largest values are worth showing without the rest."""
    grain: str | None = None
    """The only grain that needs it."""


def in_spans(periods: str, days: str) -> str:
    """A span's rows from `periods` if it is one of those, and else from `days`."""
    return f"""
        with periods as not materialized ({periods})
        select * from periods inner join spans using (first_day, last_day)
        union all by name
        select * from ({days}) inner join span_days using (day)
        where span not in (select span from spans semi join periods using (first_day, last_day))
    """


def months_of(mart: str, columns: str = "*") -> str:
    return f"select month as first_day, last_day(month) as last_day, {columns} from {mart}"


def read_dimensions(connection: duckdb.DuckDBPyConnection) -> list[str]:
    columns = connection.sql("from daily_breakdown").description
    return [name for name, type, *_ in columns if type == "VARCHAR" and name not in ("category", "country")]


def name_queries(dimensions: list[str]) -> dict[str, str]:
    """A query of the values that each column of a cut can have."""
    return {
        "category": "select category from monthly_sales",
        "country": "select country from monthly_sales",
        "day": "select day::varchar from daily_sales",
        "group": "select parent from category_rollup union all select ''",
        "region": "select region from region_rollup",
    } | {
        f"dimension {name}": f"select coalesce({quoted(name)}, 'Unknown') from monthly_breakdown" for name in dimensions
    }


def list_cuts(figures: tuple[str, ...], dimensions: list[str], rows_are_lines: bool, has_groups: bool) -> list[Cut]:
    """In the order in which they get room on the page."""
    # An order of several lines can span days, so its count must come from a mart of that very period.
    days = "select * replace (null::bigint as total_orders) from daily_sales" if rows_are_lines else "from daily_sales"

    def totals(level: str) -> str:
        return in_spans(f"select *, name as {quoted(level)} from period_totals where level = '{level}'", days)

    def breakdown(name: str, scope: tuple[str, ...]) -> Cut:
        sums = tuple(figure for figure in ("net_revenue", "gross_margin") if figure in {*figures} - {*dimensions})
        column = f"dimension {name}"
        columns = ", ".join([*scope, *sums, f"coalesce({quoted(name)}, 'Unknown') as {quoted(column)}"])
        rows = in_spans(months_of("monthly_breakdown", columns), f"select day, {columns} from daily_breakdown")
        return Cut((*scope, column), rows, sums)

    def by_day(scope: tuple[str, ...]) -> Cut:
        return Cut((*scope, "day"), DAYS, has_top=False, grain="month")

    return [
        Cut((), totals("all"), figures, share=1, has_top=False),
        by_day(()),
        Cut(("region",), REGIONS),
        Cut(("country",), totals("country"), figures, share=0.15),
        Cut(("category",), totals("category"), figures, share=0.45),
        Cut(
            ("country", "category"),
            in_spans(months_of("monthly_sales"), days),
            figures,
            share=0.5 if dimensions else 0.85,
        ),
        *(Cut((*scope, "group"), GROUPS, has_top=False) for scope in SCOPES[:2] if has_groups),
        *(by_day(scope) for scope in SCOPES[1:]),
        *(breakdown(name, scope) for scope in SCOPES for name in dimensions),
    ]
