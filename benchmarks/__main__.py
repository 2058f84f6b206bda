"""The benchmark's command line."""

import argparse
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.bench import HERE, Bench
from benchmarks.formats import compare_formats
from benchmarks.goals import GROUPS, measure_goals
from benchmarks.lakes import SHAPES

UNPATCHED = (
    "from sales_lake import cli; from sales_lake.bridge import patches; patches.TESTED_RELEASES = {}; cli.main()"
)


def row_count(text: str) -> int:
    return int(float(text.upper().replace("K", "e3").replace("M", "e6").replace("B", "e9")))


def compare(bench: Bench, with_spark: bool) -> None:
    bench.first_build()
    bench.nothing_new()
    # The scripts count an order on each of its days.
    if not bench.shape.days_to_ship:
        bench.best_script()
    if bench.shape.kind != "csv":
        bench.plain_dbt()
    if bench.shape.kind == "orders" and with_spark:
        bench.script("Spark")
    print("All answers agree.")
    bench.one_more_day(is_late=False)


def scale(work: Path, shapes: list[str], rows: int) -> None:
    for shape in shapes:
        for size in (rows // 10, rows):
            bench = Bench(work, shape, size, repeat=False)
            bench.first_build()
            if size == rows:
                bench.one_more_day(is_late=False)


def advise(bench: Bench) -> None:
    (bench.folder / "sales.duckdb").unlink(missing_ok=True)
    bench.command("sales-lake", "dbt", "parse")
    bench.report("sales-lake advise", partial(bench.command, "sales-lake", "advise"))
    print(*re.findall("Estimate:.*", (bench.folder / "output.log").read_text()))
    bench.first_build()


def features(bench: Bench) -> None:
    bench.first_build()
    bench.command("sales-lake", "build")
    for arguments in (["build"], ["docs"], ["verify"], ["query", "from monthly_totals"]):
        bench.report(f"sales-lake {arguments[0]}", partial(bench.command, "sales-lake", *arguments))
    bench.report("sales-lake build, unpatched dbt", partial(bench.command, "python", "-c", UNPATCHED, "build"))
    bench.environment["SALES_ICEBERG_CATALOG"] = "local"
    shutil.rmtree(bench.folder / "sales_iceberg", ignore_errors=True)
    bench.report("Iceberg, first publication", partial(bench.command, "sales-lake", "build"))
    bench.report("Iceberg, nothing new", partial(bench.command, "sales-lake", "build"))
    del bench.environment["SALES_ICEBERG_CATALOG"]
    bench.as_package()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument(
        "suite",
        choices=["compare", "goals", "scale", "advise", "features", "formats"],
        help="compare: one lake beside the peers; goals: every speed goal; "
        "scale: each shape at a tenth of its size and in full; advise: its estimate beside a real build; "
        "features: the other commands; formats: Delta and Iceberg beside Polars",
    )
    parser.add_argument("--rows", type=row_count, help="such as 2M or 1B (default: 1B for goals, else 20M)")
    parser.add_argument("--shape", choices=SHAPES, action="append", help="default: daily, or all for scale")
    parser.add_argument("--group", choices=GROUPS, action="append", help="which goals (default: all)")
    parser.add_argument("--spark", action="store_true", help="include Spark in compare")
    parser.add_argument("--work", type=Path, default=HERE / "work", help="where lakes are kept between runs")
    options = parser.parse_args()
    work = options.work.absolute()
    rows = options.rows or 20_000_000
    if options.suite == "goals":
        measure_goals(work, options.rows or 10**9, options.group or list(GROUPS))
    elif options.suite == "formats":
        compare_formats(work, rows)
    elif options.suite == "scale":
        scale(work, options.shape or list(SHAPES), rows)
    else:
        suites: dict[str, Callable[[Bench], None]] = {"advise": advise, "features": features}
        suites["compare"] = partial(compare, with_spark=options.spark)
        for shape in options.shape or ["daily"]:
            suites[options.suite](Bench(work, shape, rows, repeat=options.suite == "compare"))


main()
