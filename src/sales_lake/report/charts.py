"""The report's charts, as Vega-Lite. Times use the `utc…` units, so the reader's zone moves no date."""

from datetime import date
from typing import Any

import altair as alt

from sales_lake.report.figures import Rows

BLUE, PALE, INK, GRID = "#2563a8", "#b4cbe6", "#4a5568", "#e8ecf1"
NET = alt.Tooltip("net_revenue:Q", title="Net revenue", format=",.2f")
MONEY_AXIS = alt.Axis(labelExpr="replace(format(datum.value, '~s'), 'G', 'B')", tickCount=5, domain=False, ticks=False)
TOP = 12


def dataset(name: str, **types: str) -> alt.NamedData:
    return alt.NamedData(name=name, format=alt.CsvDataFormat(type="csv", parse=alt.Parse(**types)))


def as_csv(rows: Rows) -> str:
    """Only dates and numbers: names reach the charts as a list, by their number."""
    lines = [
        ",".join(f"{value:.2f}" if name == "net_revenue" else str(value) for name, value in row.items()) for row in rows
    ]
    return "\n".join([",".join(rows[0]), *lines])


def cells(*dimensions: str) -> alt.Chart:
    """The monthly cells, narrowed by the page's filters on `dimensions`. A filter of -1 is off."""
    chart = alt.Chart(dataset("cells", month="date", category="number", country="number", net_revenue="number"))
    for dimension in dimensions:
        chart = chart.transform_filter(f"{dimension} < 0 || datum.{dimension} == {dimension}")
    return chart


def monthly_chart(months: Rows) -> alt.Chart:
    partial = [str(month["month"]) for month in months if month["is_partial_month"]]
    first, last = (month["month"].year * 12 + month["month"].month - 1 for month in (months[-1], months[0]))
    labels = [f"{date(index // 12, index % 12 + 1, 1):%b %Y}" for index in range(max(first, last - 1200), last + 1)]
    chart: alt.Chart = (
        cells("category", "country")
        .transform_aggregate(net_revenue="sum(net_revenue)", groupby=["month"])
        .transform_calculate(
            kind=f"indexof({partial}, utcFormat(datum.month, '%Y-%m-%d')) < 0 ? 'Whole month' : 'Partial month'"
        )
        .transform_calculate(label="utcFormat(datum.month, '%b %Y')")
        .mark_bar()
        .encode(
            x=alt.X("label:O", title=None)
            .scale(domain=labels)
            .axis(labelAngle=0, labelOverlap="greedy", labelSeparation=12, ticks=False, labelPadding=6),
            y=alt.Y("net_revenue:Q", title=None, axis=MONEY_AXIS),
            color=alt.Color("kind:N", title=None).scale(domain=["Whole month", "Partial month"], range=[BLUE, PALE]),
            tooltip=[alt.Tooltip("utcyearmonth(month):T", title="Month", format="%B %Y"), NET],
        )
        .properties(height=260)
    )
    return chart


def ranking_chart(dimension: str, other: str, names: list[str]) -> alt.Chart:
    chart: alt.Chart = (
        cells(other)
        .add_params(alt.param("names", value=names))
        .transform_aggregate(net_revenue="sum(net_revenue)", groupby=[dimension])
        .transform_window(place="row_number()", sort=[alt.SortField("net_revenue", "descending")])
        .transform_filter(f"datum.place <= {TOP} || datum.{dimension} == {dimension}")
        .transform_calculate(name=f"names[datum.{dimension}]")
        .mark_bar(cornerRadiusEnd=2)
        .encode(
            y=alt.Y("name:N", title=None, sort="-x").axis(domain=False, ticks=False, labelLimit=130, labelPadding=6),
            x=alt.X("net_revenue:Q", title=None, axis=MONEY_AXIS),
            color=alt.condition(
                f"{dimension} < 0 || datum.{dimension} == {dimension}", alt.value(BLUE), alt.value(PALE)
            ),
            tooltip=[alt.Tooltip("name:N", title=dimension.title()), NET],
        )
        .properties(height=alt.Step(26))
    )
    return chart


def daily_chart() -> alt.Chart:
    chart: alt.Chart = (
        alt.Chart(dataset("days", day="date", net_revenue="number"))
        .mark_bar(color=BLUE, binSpacing=0)
        .encode(
            x=alt.X("utcyearmonthdate(day):T", title=None).axis(
                format="%-d %b %Y", grid=False, tickCount=6, labelSeparation=8
            ),
            y=alt.Y("net_revenue:Q", title=None, axis=MONEY_AXIS),
            tooltip=[alt.Tooltip("utcyearmonthdate(day):T", title="Day", format="%a %-d %B %Y"), NET],
        )
        .properties(height=190)
    )
    return chart


def make_charts(figures: dict[str, Any]) -> dict[str, Any]:
    """Each chart's spec by the id of its place on the page, and the data that they share."""
    if not figures["cells"]:
        return {"specs": {}, "datasets": {}}
    charts = {
        "monthly": monthly_chart(figures["months"]),
        "categories": ranking_chart("category", "country", figures["choices"]["category"]),
        "countries": ranking_chart("country", "category", figures["choices"]["country"]),
        "daily": daily_chart(),
    }
    if len(figures["choices"]["category"]) == 1:
        del charts["categories"]
    specs = {
        name: chart.add_params(alt.param("category", value=-1), alt.param("country", value=-1))
        .properties(width="container", autosize=alt.AutoSizeParams(type="fit-x", contains="padding"))
        .configure(font="system-ui, sans-serif", background="transparent")
        .configure_view(stroke=None)
        .configure_axis(labelColor=INK, labelFontSize=12, gridColor=GRID, domainColor=PALE, tickColor=PALE)
        .configure_legend(orient="top", labelColor=INK, labelFontSize=12)
        .to_dict()
        for name, chart in charts.items()
    }
    return {"specs": specs, "datasets": {name: as_csv(figures[name]) for name in ("cells", "days")}}
