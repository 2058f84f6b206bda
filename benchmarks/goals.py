"""Every speed goal beside its measured ratio."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest import mock

import s3fs

from benchmarks import star
from benchmarks.bench import HERE, Bench
from sales_lake.lab import running_lab

# Sales Lake sizes itself for this much memory, as it does in a container with that limit.
ONE_GIGABYTE = {"AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "953"}


@dataclass
class Goal:
    work: str
    measured: float
    bound: float
    unit: str

    def __str__(self) -> str:
        is_floor = self.unit == "x faster"
        is_met = self.measured >= self.bound if is_floor else self.measured <= self.bound
        goal = f"{'at least' if is_floor else 'at most'} {self.bound:g}{self.unit}"
        measured = f"{self.measured:.{0 if 'MB' in self.unit else 2}f}"
        return f"| {self.work} | {goal} | {measured} | {'met' if is_met else 'missed'} |"


def large(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "daily", rows)
    ours = bench.first_build()
    polars, script, limit = (bench.script(name).seconds for name in ("Polars", "DuckDB script", "The limit"))
    bench.plain_dbt()
    bench.plain_dbt_nightly()
    late = bench.one_more_day(is_late=True)
    yield Goal(f"First build, {rows:,} order rows, against Polars", polars / ours.seconds, 2, "x faster")
    yield Goal("The same, against the DuckDB script", script / ours.seconds, 1, "x faster")
    yield Goal("The same, against the limit", ours.seconds / limit, 1.4, "x")
    yield Goal("Peak memory of that first build", ours.megabytes, 300, " MB")
    yield Goal("One late file on those rows, against a recompute by Polars", polars / late.seconds, 12, "x faster")
    yield new_day(bench)


def new_day(bench: Bench) -> Goal:
    ratio = bench.one_more_day(is_late=False).seconds / bench.empty_project().seconds
    return Goal(f"One new day, {bench.title}, against an empty dbt project", ratio, 1.6, "x")


def on_spark(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "daily", rows)
    bench.environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SALES_EXPORT": "export"}
    ours = bench.first_build("Sales Lake, on Spark", "--target", "spark")
    yield Goal(
        f"--target spark, {rows:,} rows, against Spark SQL", bench.script("Spark").seconds / ours.seconds, 3, "x faster"
    )


def small(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "daily", rows // 500)
    empty = bench.empty_project().seconds
    cold = bench.first_build_uncached().seconds
    yield Goal(
        f"First build, {bench.rows:,} rows, nothing cached, against an empty dbt project", cold / empty, 2.5, "x"
    )
    bench.first_build()
    yield Goal("Nothing new, against an empty dbt project", bench.nothing_new().seconds / empty, 1.3, "x")
    bench = Bench(work, "tiny-files", rows // 500)
    bench.first_build()
    yield Goal("50,000 files, nothing new, against an empty dbt project", bench.nothing_new().seconds / empty, 2, "x")


def lines(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "lines", rows // 10)
    yield against_the_best_script(bench, 2)
    yield Goal("Its database", bench.database_bytes / bench.rows, 3, " bytes a line")
    yield new_day(bench)


def feed(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "feed", rows // 10)
    yield against_the_best_script(bench, 1.5)
    yield new_day(bench)


def with_lookups(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "star", rows * 6 // 100)
    yield against_the_best_script(bench, 1.5)
    bench.after("a corrected rate", partial(star.write_rates, bench.lake))
    bench.after("ten new products", lambda step: star.write_products(bench.lake, bench.shape.products + 10 * step))
    yield new_day(bench)


def csv(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "csv", rows // 20)
    ratio = bench.first_build().seconds / bench.best_script().seconds
    yield Goal(f"First build, {bench.title}, against the best script", ratio, 2.5, "x")
    yield new_day(bench)


def ten_sources(work: Path, rows: int) -> Iterator[Goal]:
    """The same files, with each tenth of the days as a source of its own."""
    bench = Bench(work, "lines", rows // 10)
    one = bench.first_build()
    partitions = sorted(bench.lake.glob("date=*"))
    sources = {}
    with tempfile.TemporaryDirectory(dir=work) as folder:
        for number, partition in enumerate(partitions):
            source = Path(folder, f"source_{number * 10 // len(partitions)}")
            source.mkdir(exist_ok=True)
            (source / partition.name).symlink_to(partition)
            sources[source.name] = {"source": str(source)}
        bench.environment |= {"SALES_SOURCE": "", "SALES_SOURCES": json.dumps(sources)}
        ten = bench.first_build("Sales Lake, as ten sources")
        bench.nothing_new()
    yield Goal(f"First build, {bench.title}, as ten sources against one", ten.seconds / one.seconds, 1, "x")


def against_the_best_script(bench: Bench, bound: float) -> Goal:
    ours = bench.first_build().seconds
    ratio = bench.best_script().seconds / ours
    return Goal(f"First build, {bench.title}, against the best script", ratio, bound, "x faster")


def in_one_gigabyte(work: Path, rows: int) -> Iterator[Goal]:
    for shape in ("lines", "feed", "star"):
        bench = Bench(work, shape, rows // 10)
        bench.environment |= ONE_GIGABYTE
        yield Goal(
            f"Peak memory, {bench.title}, sized for 1 GB",
            bench.first_build("Sales Lake, in 1 GB").megabytes,
            1000,
            " MB",
        )


def verifying(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "daily", rows // 10)
    first = bench.first_build()
    verify = bench.report("verify", lambda: bench.dbt(HERE.parent, "run-operation", "verify"))
    yield Goal(f"verify, {bench.rows:,} rows, against a first build", verify.seconds / first.seconds, 2, "x")


def on_s3(work: Path, rows: int) -> Iterator[Goal]:
    rows //= 10
    bench = Bench(work, "daily", rows)
    bench.environment |= ONE_GIGABYTE
    local = bench.first_build()
    with tempfile.TemporaryDirectory(dir=work) as folder, running_lab(Path(folder), 18433) as lab:
        with mock.patch.dict(os.environ, lab):
            s3fs.S3FileSystem().put(f"{bench.lake}/", "lake/sales/", recursive=True, batch_size=4)
        bench.environment |= lab | {"SALES_SOURCE": "s3://lake/sales"}
        remote = bench.first_build("Sales Lake, from S3")
        bench.nothing_new()
    yield Goal(f"First build, {rows:,} rows on S3, against local disk", remote.seconds / local.seconds, 2, "x")
    yield Goal("Peak memory of that build", remote.megabytes, 1000, " MB")


GROUPS: dict[str, Callable[[Path, int], Iterator[Goal]]] = {
    "small": small,
    "large": large,
    "lines": lines,
    "feed": feed,
    "star": with_lookups,
    "csv": csv,
    "sources": ten_sources,
    "verify": verifying,
    "memory": in_one_gigabyte,
    "spark": on_spark,
    "s3": on_s3,
}


def measure_goals(work: Path, rows: int, groups: list[str]) -> None:
    """`rows` is the size of the largest lake. The others are in proportion."""
    goals = [goal for group in groups for goal in GROUPS[group](work, rows)]
    print("\n| Work | Goal | Measured | |\n|---|---|---|---|", *goals, sep="\n")
