"""The chart in the docs."""

from pathlib import Path

import altair as alt

from benchmarks.measure import Measure


def draw_chart(measures: dict[str, Measure], size: str, file: Path) -> None:
    values = [{"name": name, "seconds": round(each.seconds, 1)} for name, each in measures.items()]
    bars = alt.Chart(alt.InlineData(values), title=f"Wall seconds for {size}", width=520).encode(
        y=alt.Y("name:N", title=None, sort=sorted(measures, key=lambda name: measures[name].seconds)),
        x=alt.X("seconds:Q", title=None),
    )
    color = alt.condition("indexof(datum.name, 'Sales Lake') == 0", alt.value("#2563a8"), alt.value("#aab4c2"))
    labels = bars.mark_text(align="left", dx=4).encode(text="seconds:Q")
    (bars.mark_bar().encode(color=color) + labels).save(file)
