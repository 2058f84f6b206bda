"""Writes the site: index.html is the report, and dbt.html is dbt's docs. Neither loads anything else."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert
from jinja2.utils import htmlsafe_json_dumps

from sales_lake.errors import Refusal
from sales_lake.queries import read_database
from sales_lake.report.charts import make_charts
from sales_lake.report.figures import read_figures


def formatter(pattern: str) -> Any:
    return lambda value: "\N{EN DASH}" if value is None else format(value, pattern)


def short(value: float | None) -> str:
    """9,747,748 as 9.75M."""
    for size, unit in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if value and abs(value) >= size:
            return f"{float(value) / size:,.2f}{unit}"
    return f"{value or 0:,.0f}"


FILTERS = {
    "money": formatter(",.2f"),
    "whole": formatter(",.0f"),
    "change": formatter("+,.2f"),
    "percent": formatter(".1%"),
    "growth": formatter("+.1%"),
    "month": formatter("%b %Y"),
    "time": formatter("%Y-%m-%d %H:%M UTC"),
    "day": lambda value: f"{value.day} {value:%b %Y}",
    "short": short,
}


def write_report(manifest: dict[str, Any], file: Path) -> None:
    with read_database() as connection:
        if not connection.sql("select 1 from duckdb_tables() where table_name = 'monthly_totals'").fetchall():
            raise Refusal("There are no marts to report on yet. Run `sales-lake build` first.")
        figures = read_figures(connection)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sales_lake.report", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= FILTERS
    page = environment.get_template("report.html").render(
        **figures,
        settings=json.loads((figures["success"] or figures["builds"])[0]["settings"]),
        charts=make_charts(figures),
        definitions={doc["name"]: doc["block_contents"].replace("`", "") for doc in manifest["docs"].values()},
        vega=vl_convert.javascript_bundle(vl_version=".".join(alt.VEGALITE_VERSION.split(".")[:2])),  # type: ignore[call-arg]
        now=datetime.now(UTC),
    )
    file.write_text(page, encoding="utf-8")


def write_dbt_docs(manifest: dict[str, Any], target: Path, file: Path) -> None:
    """As `dbt docs generate --static` does, but smaller, and safe from a `</script>` in anyone's text."""
    manifest["macros"] = {
        name: macro for name, macro in manifest["macros"].items() if not macro["package_name"].startswith("dbt")
    }
    catalog = json.loads((target / "catalog.json").read_bytes())
    page = (target / "index.html").read_text(encoding="utf-8")
    # Two flaws in dbt's page would each make the browser ask for a file that is not there.
    page = re.sub(r'(?<=\s)(xlink:href=\\?"\{\{)', r'xlink:href="" ng-attr-\1', page)
    page = re.sub(r'(rel="shortcut icon" href=")[^"]*', r"\1data:,", page)
    for name, data in (("CATALOG", catalog), ("MANIFEST", manifest)):
        page = page.replace(f'"{name}.JSON INLINE DATA"', str(htmlsafe_json_dumps(data, separators=(",", ":"))))
    file.write_text(page, encoding="utf-8")


def write_site(target: Path, folder: Path) -> None:
    manifest = json.loads((target / "manifest.json").read_bytes())
    folder.mkdir(parents=True, exist_ok=True)
    write_report(manifest, folder / "index.html")
    write_dbt_docs(manifest, target, folder / "dbt.html")
