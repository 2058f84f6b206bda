"""Writes the site: index.html is the report, and dbt.html is dbt's docs. Neither loads anything else."""

import base64
import json
from pathlib import Path
from string import Template

import duckdb

from sales_lake.errors import Refusal
from sales_lake.report.dbt_docs import write_dbt_docs
from sales_lake.report.figures import pack_figures
from sales_lake.report.memory import limit_memory
from sales_lake.report.page import read_page_file

# They become one script, in this order, and each uses only those before it.
SCRIPTS = (
    *("format", "data", "filters", "place", "view", "downloads", "elements", "charts", "bars", "picker", "controls"),
    *("targets", "headline", "trend", "rankings", "groups", "movers", "bridge", "best-months", "customers"),
    *("alerts", "restatements", "health", "main"),
)
SETTINGS = "select settings from build_runs order by status = 'success' desc, started_at desc limit 1"


def write_report(connection: duckdb.DuckDBPyConnection, file: Path) -> None:
    try:
        settings = json.loads(connection.sql(SETTINGS).fetchall()[0][0])
        limit_memory(connection, settings)
        figures = pack_figures(connection, settings)
    except duckdb.CatalogException as error:
        cause = str(error).splitlines()[0]
        raise Refusal(f"A table that the report needs is missing. Run `sales-lake build` first. {cause}") from None
    page = Template(read_page_file("report.html")).substitute(
        style=read_page_file("report.css"),
        figures=base64.b64encode(figures).decode(),
        script="\n".join(read_page_file(f"{name}.js") for name in SCRIPTS),
    )
    file.write_text(page, encoding="utf-8")


def write_site(connection: duckdb.DuckDBPyConnection, target: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_report(connection, folder / "index.html")
    write_dbt_docs(target, folder / "dbt.html")
