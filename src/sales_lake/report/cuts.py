"""The ways in which the report cuts the sales, and the marts that each is read from."""

from dataclasses import dataclass, replace
from itertools import combinations

from sales_lake.report.layout import Dimension, Layout, Measure
from sales_lake.sql import name as quoted
from sales_lake.sql import text

SCOPES = ((), ("country",), ("category",), ("category", "country"))
# A dimension with more values keeps only the figures that rankings show, unless it is a level.
MAX_DETAILED_VALUES = 1_000
RANKED_FIGURES = ("net_revenue", "gross_margin")
MAX_PAIRS_OF_DIMENSIONS = 12


def hundredths(value: str) -> str:
    return f"(round({value}, 2) * 100)::hugeint"


def whole_sum(column: str) -> str:
    """A frozen day may lack a field that other days have."""
    return f"case when count({column}) = count(net_revenue) then sum({column}) end"


# Every figure is rounded once, here, so what the page shows equals the marts to the cent.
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
NET_REVENUE = {"net_revenue": FIGURES["net_revenue"]}
SUMS = ("total_lines", "gross_revenue", "discount_amount", "returned_amount", "net_revenue", "discount_rate_sum")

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
    select span, category, region, net_revenue
    from daily_sales inner join span_days using (day) inner join sales_countries using (country)
"""
DAYS = "select span, day::varchar as day, category, country, net_revenue from daily_sales join span_days using (day)"


@dataclass(frozen=True)
class Cut:
    """Figures for each span and each value of `by`. The last of `by` is the one that gets ranked."""

    by: tuple[str, ...]
    rows: str
    """A query of the rows to add up. It may read `spans` and `span_days`."""
    figures: dict[str, str]
    """The SQL that adds up each figure."""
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


def together(*queries: str) -> str:
    return " union all by name ".join(f"from ({query})" for query in queries)


def months_of(mart: str, columns: str = "*") -> str:
    return f"select month as first_day, last_day(month) as last_day, {columns} from {mart}"


def periods_of(level: str, column: str) -> str:
    return f"select *, name as {quoted(column)} from period_totals where level = {text(level)}"


def breakdown_days(dimensions: tuple[Dimension, ...], columns: list[str]) -> str:
    values = [f"{each.value_in('day')} as {quoted(each.column)}" for each in dimensions]
    return f"select day, category, country, {', '.join([*values, *columns])} from daily_breakdown"


def breakdown_rows(dimensions: tuple[Dimension, ...], columns: list[str]) -> str:
    values = [f"{each.value_in('month')} as {quoted(each.column)}" for each in dimensions]
    months = months_of("monthly_breakdown", ", ".join(["category", "country", *values, *columns]))
    return in_spans(months, breakdown_days(dimensions, columns))


def measure_columns(measure: Measure) -> list[str]:
    """A source that never has the measure adds nothing to it. A frozen day that lacks it makes its sum unknown."""
    value = quoted(measure.name)
    should_have_it = f"source in ({', '.join(map(text, measure.sources))})" if measure.sources else "true"
    return [f"{value} as {quoted(measure.figure)}", f"{value} is null and {should_have_it} as {lacking(measure)}"]


def lacking(measure: Measure) -> str:
    return quoted(f"lacks {measure.name}")


def measure_sum(measure: Measure) -> str:
    return hundredths(f"case when not bool_or({lacking(measure)}) then sum({quoted(measure.figure)}) end")


def name_queries(layout: Layout) -> dict[str, str]:
    """A query of the values that each column of a cut can have."""
    return {
        "category": "select category from monthly_sales",
        "country": "select country from monthly_sales",
        "day": "select day::varchar from daily_sales",
        "group": "select parent from category_rollup union all select ''",
        "region": "select region from sales_countries",
    } | {each.column: f"select {each.value_in('month')} from monthly_breakdown" for each in layout.dimensions}


class Cuts:
    """The cuts of one company's marts. `figures` are those of FIGURES that it has."""

    def __init__(self, layout: Layout, figures: list[str], rows_are_lines: bool) -> None:
        self.layout = layout
        self.figures = {name: FIGURES[name] for name in figures}
        self.figures |= {measure.figure: measure_sum(measure) for measure in layout.measures}
        self.measures = [column for measure in layout.measures for column in measure_columns(measure)]
        # An order of several lines can span days, so its count must come from a mart of that very period.
        self.days = f"select * {'replace (null::bigint as total_orders)' if rows_are_lines else ''} from daily_sales"
        # The breakdowns count no orders, and lack a metric whose name a dimension has taken.
        taken = {dimension.name for dimension in layout.dimensions}
        self.breakdown_sums = [*SUMS, "null::bigint as total_orders"]
        self.breakdown_sums += [f"null as {name}" if name in taken else name for name in ("units", "gross_margin")]

    def in_order(self, has_groups: bool) -> list[Cut]:
        """As they get room on the page."""
        dimensions = self.layout.dimensions
        others = [each for each in dimensions if not each.is_level]
        cells = self.with_measures(in_spans(months_of("monthly_sales"), self.days))
        return [
            Cut((), self.totals("all"), self.figures, share=1, has_top=False),
            by_day(()),
            Cut(("region",), REGIONS, NET_REVENUE),
            Cut(("country",), self.totals("country"), self.figures, share=0.15),
            *(self.level(each) for each in dimensions if each.is_level),
            Cut(("category",), self.totals("category"), self.figures, share=0.45),
            Cut(("country", "category"), cells, self.figures, share=0.5 if dimensions else 0.85),
            *(replace(self.breakdown((), each), share=0.5 / len(others)) for each in others),
            *(Cut((*scope, "group"), GROUPS, NET_REVENUE, has_top=False) for scope in SCOPES[:2] if has_groups),
            Cut(("category", "region"), REGIONS, NET_REVENUE),
            *(by_day(scope) for scope in SCOPES[1:]),
            *(dimension_by_day(each) for each in dimensions),
            *(self.breakdown((), *pair) for pair in pairs_of(dimensions)),
            *(self.breakdown(scope, each) for scope in SCOPES[1:] for each in dimensions),
        ]

    def with_measures(self, rows: str, *dimensions: Dimension) -> str:
        """Only the breakdowns have measures."""
        return together(rows, breakdown_rows(dimensions, self.measures)) if self.measures else rows

    def totals(self, level: str) -> str:
        return self.with_measures(in_spans(periods_of(level, level), self.days))

    def level(self, dimension: Dimension) -> Cut:
        days = breakdown_days((dimension,), self.breakdown_sums)
        rows = in_spans(periods_of(dimension.name, dimension.column), days)
        return Cut((dimension.column,), self.with_measures(rows, dimension), self.figures, share=0.1)

    def breakdown(self, scope: tuple[str, ...], *dimensions: Dimension) -> Cut:
        by = (*scope, *(each.column for each in dimensions))
        rows = breakdown_rows(dimensions, self.breakdown_sums + self.measures)
        is_detailed = len(dimensions) == 1 and (
            dimensions[0].is_level or dimensions[0].value_count <= MAX_DETAILED_VALUES
        )
        figures = {name: sql for name, sql in self.figures.items() if is_detailed or name in RANKED_FIGURES}
        return Cut(by, rows, figures)


def by_day(scope: tuple[str, ...], rows: str = DAYS) -> Cut:
    return Cut((*scope, "day"), rows, NET_REVENUE, has_top=False, grain="month")


def dimension_by_day(dimension: Dimension) -> Cut:
    days = breakdown_days((dimension,), ["net_revenue"])
    rows = f"select * replace (day::varchar as day) from ({days}) inner join span_days using (day)"
    return by_day((dimension.column,), rows)


def pairs_of(dimensions: list[Dimension]) -> list[tuple[Dimension, Dimension]]:
    """Such as the products of a store. The one with fewer values leads, and pairs with a level come first."""
    pairs = combinations(sorted(dimensions, key=lambda each: each.value_count), 2)
    return sorted(pairs, key=lambda pair: not any(each.is_level for each in pair))[:MAX_PAIRS_OF_DIMENSIONS]
