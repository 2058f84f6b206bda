"""`sales-lake preview`: builds on a copy of the database, and shows what would change."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import duckdb

from sales_lake import project
from sales_lake.database import open_database
from sales_lake.operations.demo import demo_lake_of
from sales_lake.sql import Session, name, text

# It names the folder for the copies. While it is set, nothing is published.
PREVIEW = "SALES_LAKE_PREVIEW"
# They change with every build.
AUDIT = ("build_runs", "frozen_changes", "lake_files", "rejected_rows", "restated_sales", "unmatched_keys")


class Section(NamedTuple):
    title: str
    header: Sequence[str]
    rows: list[list[str]]


def path_to_build(path: str, say: Callable[[str], None]) -> str:
    """The profile's own, or in a preview a copy of it. The copies keep its name, which DuckDB knows it by."""
    folder = os.environ.get(PREVIEW)
    if not folder or Path(path).is_relative_to(folder):
        return path
    before, after = (Path(folder, side) for side in ("before", "after"))
    before.mkdir()
    if Path(path).exists():
        # No build can change it while it is open.
        with open_database(path, say, read_only=True):
            for file in filter(Path.exists, (Path(path), Path(f"{path}.wal"))):
                shutil.copyfile(file, before / file.name)
    shutil.copytree(before, after)
    copy = str(after / Path(path).name)
    if os.path.isdir(demo_lake_of(path)):
        os.symlink(demo_lake_of(path), demo_lake_of(copy))
    return copy


def preview(format: str, dbt_flags: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="sales-lake-") as scratch:
        os.environ.pop("DBT_ENGINE_TARGET_PATH", None)
        os.environ.update({PREVIEW: scratch, "DBT_TARGET_PATH": f"{scratch}/target"})
        with redirect_stdout(sys.stderr):
            exit_code = project.run_dbt(["build", "--quiet", *dbt_flags])
        if exit_code:
            return exit_code
        with duckdb.connect() as connection:
            session = Session(connection)
            for file in Path(scratch, "after").glob("*"):
                if file.is_file() and file.suffix != ".wal":
                    session.run(
                        f"attach {text(file)} as after; attach {text(file.parents[1] / 'before' / file.name)} as before"
                    )
            sections = [section for section in (months(session), marts(session)) if section.rows]
    show = as_markdown if format == "markdown" else as_text
    print("\n\n".join("\n".join(show(section)) for section in sections) or "No mart would change.")
    return 0


def tables_in(session: Session, side: str) -> dict[str, str]:
    """By the name to show, the SQL name of each table but the working ones."""
    found = session.rows(
        """
        select schema_name, table_name from duckdb_tables()
        where database_name = ? and not ends_with(schema_name, '_state') and not list_contains(?, table_name)
        """,
        side,
        list(AUDIT),
    )
    return {
        f"{schema}.{table}".removeprefix("main."): f"{side}.{name(schema)}.{name(table)}" for schema, table in found
    }


def marts(session: Session) -> Section:
    before = tables_in(session, "before")
    after = tables_in(session, "after")
    rows = []
    for mart, new in sorted(after.items()):
        old = before.get(mart)
        old_columns = session.types(f"from {old}") if old else {}
        new_columns = session.types(f"from {new}")
        counts = [session.value(f"select count(*) from {each}") if each else 0 for each in (old, new)]
        gone, come = counts
        if shared := [column for column in new_columns if old_columns.get(column) == new_columns[column]]:
            old_rows, new_rows = (f"select {', '.join(map(name, shared))} from {each}" for each in (old, new))
            gone = session.value(f"select count(*) from ({old_rows} except all {new_rows})")
            come = session.value(f"select count(*) from ({new_rows} except all {old_rows})")
        columns = [f"+{each}" for each in new_columns if each not in shared]
        columns += [f"-{each}" for each in old_columns if each not in shared]
        if gone or come or columns:
            numbers = (f"{each:,}" for each in (*counts, gone, come))
            rows.append([mart, *numbers, ", ".join(columns) if old else "a new mart"])
    return Section("Marts", ("mart", "rows before", "rows after", "rows that go", "rows that come", "columns"), rows)


def months(session: Session) -> Section:
    """Those whose net revenue or orders differ, in any of the project's schemas."""
    figures: dict[str, dict[tuple[str, str], tuple[Decimal, int]]] = {"before": {}, "after": {}}
    for side, found in figures.items():
        for mart, relation in tables_in(session, side).items():
            if mart.rpartition(".")[2] == "monthly_totals":
                sql = f"select strftime(month, '%Y-%m'), net_revenue, total_orders from {relation} where level = 'all'"
                found.update({(mart, month): (net, orders or 0) for month, net, orders in session.rows(sql)})
    rows = []
    for key in sorted(figures["before"].keys() | figures["after"].keys()):
        old_net, old_orders = figures["before"].get(key, (Decimal(), 0))
        new_net, new_orders = figures["after"].get(key, (Decimal(), 0))
        if (old_net, old_orders) != (new_net, new_orders):
            money = (f"{old_net:,.2f}", f"{new_net:,.2f}", f"{new_net - old_net:+,.2f}")
            rows.append([key[1], *money, f"{old_orders:,}", f"{new_orders:,}"])
    header = ("month", "net revenue before", "net revenue after", "change", "orders before", "orders after")
    return Section("Months", header, rows)


def as_text(section: Section) -> Iterator[str]:
    table = [section.header, *section.rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    yield section.title
    for row in table:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def as_markdown(section: Section) -> Iterator[str]:
    yield f"### {section.title}\n"
    for row in (section.header, ["---"] * len(section.header), *section.rows):
        cells = (re.sub(r"([\\|`*<\[&@])", r"\\\1", " ".join(cell.split())) for cell in row)
        yield f"| {' | '.join(cells)} |"
