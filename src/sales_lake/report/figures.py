"""Everything that the report shows, read from the marts and packed to fit the page."""

from datetime import UTC, datetime
from typing import Any

import duckdb

from sales_lake.report.cuts import FIGURES, Cuts, name_queries
from sales_lake.report.layout import read_layout
from sales_lake.report.lists import compress, read_lists
from sales_lake.report.names import Names
from sales_lake.report.packing import pack_sheets
from sales_lake.report.periods import read_periods

# Compressed. As base64, and with the page's code, this stays under 5 MB.
MAX_BYTES = 3_600_000
SHOWN_SETTINGS = ("currency", "timezone", "window_days", "as_of", "freeze_before", "max_days_late", "quiet_days")

FACTS = """
    select
        (select min(day) from daily_sales) as first_day,
        (select max(day) from daily_sales) as last_day,
        (select count(gross_margin) > 0 from monthly_totals) as has_gross_margin,
        (select count(units) > 0 from monthly_totals) as has_units,
        (select bool_or(discount_rate_sum != 0) from monthly_totals) as has_avg_discount,
        (select round(sum(net_revenue_change), 2) from restatements) as restated_net_revenue,
        count(*) as files, epoch_ms(max(modified_at)) as newest_file_at,
        sum(rows_read) as rows_read, sum(rows_rejected) as rows_rejected, sum(rows_waiting) as rows_waiting
    from lake_files where status = 'current'
"""


def pack_figures(connection: duckdb.DuckDBPyConnection, settings: dict[str, Any]) -> bytes:
    """The page's data, as gzipped JSON of at most MAX_BYTES. `settings` are those that a build recorded."""
    relation = connection.sql(FACTS)
    facts = dict(zip(relation.columns, relation.fetchall()[0], strict=True))
    periods = read_periods(connection, is_made_of_weeks=(settings.get("sales_calendar") or "months") != "months")
    layout = read_layout(connection, expects_sources=bool(settings.get("sales_sources")))
    lists = read_lists(connection, layout)
    money_measures = [name for name, each in (settings.get("sales_measures") or {}).items() if each["is_money"]]
    data = {
        "written_at": datetime.now(UTC).timestamp() * 1000,
        "facts": facts,
        "settings": {name: settings.get(f"sales_{name}") for name in SHOWN_SETTINGS},
        "periods": [vars(period) for period in reversed(periods)],
        "dimensions": [{"name": each.name, "is_level": each.is_level} for each in layout.dimensions],
        "measures": [{"name": each.name, "is_money": each.name in money_measures} for each in layout.measures],
        "lists": lists,
    }
    figures = [figure for figure in FIGURES if facts.get(f"has_{figure}", True)]
    rows_are_lines = settings.get("sales_row_is") == "line"
    cuts = Cuts(layout, figures, rows_are_lines).in_order(has_groups=lists["parents"]["total"] > 0)
    # The size of the whole is known only afterwards.
    room = (MAX_BYTES - len(compress(data))) * 0.95
    while True:
        names = Names(connection, name_queries(layout))
        packed = compress(data | pack_sheets(connection, cuts, periods, names, room))
        if len(packed) <= MAX_BYTES or room < 1:
            return packed
        room *= 0.9 * MAX_BYTES / len(packed)
