"""One lake, and each contender run on it."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from unittest import mock

import duckdb

from benchmarks.lakes import SHAPES, make_lake, write_day
from benchmarks.measure import Measure, measure
from benchmarks.peers.task import Task

HERE = Path(__file__).parent
BIN = Path(sys.executable).parent
SCRIPTS = {
    "DuckDB script": "duckdb_script",
    "Polars": "polars_script",
    "The limit": "duckdb_script",
    "Spark": "spark_script",
}
FIGURES = "month::date, category, country, total_lines::bigint, total_orders::bigint"


def typical(run: Callable[[], Measure]) -> Measure:
    """The median of three runs under 15 s, and else the only one."""
    runs = [run()]
    count = 3 if runs[0].seconds < 15 else 1
    runs += [run() for _ in range(count - 1)]
    return sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]


class Bench:
    def __init__(self, work: Path, shape_name: str, rows: int, repeat: bool = True) -> None:
        self.shape = SHAPES[shape_name]
        self.rows = rows
        self.title = f"{shape_name}, {rows:,} rows"
        self.lake = make_lake(work, shape_name, rows)
        self.folder = work / "run"
        self.folder.mkdir(exist_ok=True)
        self.environment = self.shape.settings(self.lake) | {"PYTHONPATH": f"{HERE.parent}:{HERE.parent}/src"}
        self.repeat = typical if repeat else lambda run: run()

    def warm_the_page_cache(self) -> None:
        for file in self.lake.rglob(f"*.{self.shape.format}"):
            with file.open("rb") as warmed:
                while warmed.read(2**24):
                    pass

    def report(self, name: str, run: Callable[[], Measure]) -> Measure:
        def warm_run() -> Measure:
            self.warm_the_page_cache()
            return run()

        result = self.repeat(warm_run)
        print(f"{self.title:38} {name:32} {result}", flush=True)
        return result

    def command(self, *arguments: str) -> Measure:
        return measure([str(BIN / arguments[0]), *arguments[1:]], self.folder, self.environment)

    def dbt(self, project: Path, verb: str = "build", *flags: str) -> Measure:
        profiles = project if (project / "profiles.yml").exists() else project.parent
        places = ["--project-dir", project, "--profiles-dir", profiles, "--log-path", self.folder / "logs"]
        return self.command(
            "dbt", verb, *flags, *map(str, places), "--target-path", str(self.folder / f"target-{project.name}")
        )

    def from_scratch(self, name: str, project: Path, database: str, *flags: str) -> Measure:
        """The project has been parsed before, as it has on any machine that has run it once."""
        self.dbt(project, "parse", *flags)

        def run() -> Measure:
            self.clear(database)
            return self.dbt(project, "build", *flags)

        return self.report(name, run)

    def clear(self, database: str) -> None:
        (self.folder / database).unlink(missing_ok=True)
        if database != "plain.duckdb":
            shutil.rmtree(self.folder / "export", ignore_errors=True)

    @property
    def database_bytes(self) -> int:
        return (self.folder / "sales.duckdb").stat().st_size

    def first_build(self, name: str = "Sales Lake, first build", *flags: str) -> Measure:
        return self.from_scratch(name, HERE.parent, "sales.duckdb", *flags)

    def first_build_uncached(self) -> Measure:
        def run() -> Measure:
            self.clear("sales.duckdb")
            shutil.rmtree(self.folder / f"target-{HERE.parent.name}", ignore_errors=True)
            return self.dbt(HERE.parent)

        return self.report("Sales Lake, nothing cached", run)

    def after(self, name: str, change: Callable[[int], None]) -> Measure:
        """Builds after each of several changes. Change 0 puts things back."""
        numbers = iter(range(1, 10))

        def run() -> Measure:
            change(next(numbers))
            return self.dbt(HERE.parent)

        try:
            return self.report(f"Sales Lake, {name}", run)
        finally:
            change(0)

    def nothing_new(self) -> Measure:
        return self.report("Sales Lake, nothing new", lambda: self.dbt(HERE.parent))

    def one_more_day(self, is_late: bool) -> Measure:
        """Builds after each of several new files. The lake and its marts are left as they were."""
        prefixes = (f"added-{number}" for number in range(9))

        def run() -> Measure:
            number = next(prefixes)
            day = (self.shape.days // 3 if is_late else self.shape.days) + int(number[-1])
            # A late file has orders of its own, or it would be refused as a copy of the day's first.
            write_day(self.lake, self.shape, self.rows, day, number, id_offset=self.rows if is_late else 0)
            return self.dbt(HERE.parent)

        with self.restoring_lake():
            return self.report(f"Sales Lake, one {'late file' if is_late else 'new day'}", run)

    @contextmanager
    def restoring_lake(self) -> Iterator[None]:
        try:
            yield
        finally:
            for file in self.lake.rglob("added-*"):
                file.unlink()
        with mock.patch.dict(self.environment, SALES_ALLOW_REMOVALS="true"):
            self.dbt(HERE.parent)

    def as_package(self) -> Measure:
        project = self.folder / "consumer"
        shutil.copytree(HERE.parent / "examples/consumer", project, dirs_exist_ok=True)
        (project / "packages.yml").write_text(f"packages: [local: {json.dumps(str(HERE.parent))}]")
        (project / "dbt_project.yml").write_text(
            "{name: shop, profile: shop, flags: {send_anonymous_usage_stats: false}}"
        )
        self.command("dbt", "deps", "--project-dir", str(project), "--profiles-dir", str(project))
        return self.from_scratch("As a package, first build", project, "shop.duckdb")

    def empty_project(self) -> Measure:
        (self.folder / "plain.duckdb").unlink(missing_ok=True)
        self.dbt(HERE / "plain_dbt/empty")
        return self.report("An empty dbt project", lambda: self.dbt(HERE / "plain_dbt/empty"))

    def plain_dbt(self) -> Measure:
        project = "marts" if self.shape.is_lines or self.shape.is_feed else "orders"
        result = self.from_scratch("Plain dbt, first build", HERE / "plain_dbt" / project, "plain.duckdb")
        with duckdb.connect(self.folder / "plain.duckdb") as connection:
            self.check("Plain dbt", connection, "monthly_sales")
        return result

    def plain_dbt_nightly(self) -> Measure:
        """On order rows, after its first build. It reads the last three days, and so misses a late file."""
        return self.report("Plain dbt, nightly", lambda: self.dbt(HERE / "plain_dbt/orders"))

    def best_script(self) -> Measure:
        return min((self.script(name) for name in ("DuckDB script", "Polars")), key=lambda each: each.seconds)

    def script(self, name: str) -> Measure:
        answer = self.folder / "answer"
        shutil.rmtree(answer, ignore_errors=True)
        answer.mkdir()
        shape = self.shape
        # On order rows, only the limit trusts the folders. Elsewhere every script does, where that is right.
        trusts_folders = name == "The limit" or (shape.kind != "orders" and not shape.days_corrected)
        task = Task(shape.kind, self.environment["SALES_SOURCE"], str(answer), shape.zone, trusts_folders)
        arguments = ["-m", f"benchmarks.peers.{SCRIPTS[name]}", json.dumps(task)]
        result = self.report(name, lambda: self.command("python", *arguments))
        connection = duckdb.connect()
        connection.read_parquet(f"{answer}/*.parquet").create_view("answer")
        self.check(name, connection, "answer")
        return result

    def check(self, name: str, connection: duckdb.DuckDBPyConnection, table: str) -> None:
        """A peer's monthly figures must be those that the last build exported."""
        connection.read_parquet(str(self.folder / "export/monthly_sales.parquet")).create_view("exported")
        ours, theirs = (
            {row[:-1]: row[-1] for row in connection.sql(f"select {FIGURES}, net_revenue from {each}").fetchall()}
            for each in ("exported", table)
        )
        # Only converted money is rounded, and the peers round elsewhere.
        leeway = 0.001 if self.shape.products or self.shape.has_floats else 0
        wrong = [
            key
            for key in ours.keys() | theirs.keys()
            if key not in ours or key not in theirs or abs(ours[key] - Decimal(theirs[key])) > leeway
        ]
        if wrong or not ours:
            raise SystemExit(f"{name} disagrees, for example on {sorted(wrong)[:2]}")
