"""What one company's marts have beyond the usual columns: dimensions, levels and measures."""

from dataclasses import dataclass

import duckdb

from sales_lake.settings import MARGIN_COLUMNS, MART_COLUMNS
from sales_lake.sql import name as quoted


@dataclass(frozen=True)
class Dimension:
    name: str
    is_level: bool
    """Whether `period_totals` has it, with exact orders."""
    value_count: int

    @property
    def column(self) -> str:
        """Its name in the page's data, which no other column can have."""
        return f"dimension {self.name}"

    def value_in(self, period: str) -> str:
        """SQL for its value in the breakdown by `period`, which renames a dimension that is called the same."""
        stored = f"{self.name}_1" if self.name == period else self.name
        return f"coalesce({quoted(stored)}, 'Unknown')"


@dataclass(frozen=True)
class Measure:
    name: str
    sources: list[str] | None
    """The sources that have it, where there are several."""

    @property
    def figure(self) -> str:
        return f"measure_{self.name}"


@dataclass(frozen=True)
class Layout:
    dimensions: list[Dimension]
    measures: list[Measure]
    has_sources: bool


def read_layout(connection: duckdb.DuckDBPyConnection, expects_sources: bool) -> Layout:
    def column(sql: str) -> list[str]:
        return [value for (value,) in connection.sql(sql).fetchall()]

    columns = [(name, type) for name, type, *_ in connection.sql("from daily_breakdown").description]
    own_texts = [name for name, type in columns if type == "VARCHAR" and name not in MART_COLUMNS]
    own_numbers = [name for name, _ in columns if name not in (*MART_COLUMNS, *MARGIN_COLUMNS, *own_texts)]
    levels = column("select distinct level from period_totals")
    has_sources = expects_sources and "source" in own_texts

    dimensions = []
    for name in own_texts:
        counted = connection.sql(f"select count(*) from (select distinct {quoted(name)} from daily_breakdown)")
        dimensions.append(Dimension(name, name in levels, counted.fetchall()[0][0]))

    measures = []
    for name in own_numbers:
        having_it = f"from monthly_breakdown where {quoted(name)} is not null"
        if connection.sql(f"{having_it} limit 1").fetchall():
            measures.append(Measure(name, column(f"select distinct source {having_it}") if has_sources else None))
    return Layout(dimensions, measures, has_sources)
