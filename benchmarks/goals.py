"""Every speed goal beside its measured ratio."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import s3fs

from benchmarks.bench import Bench
from benchmarks.chart import draw_chart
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
    bench, size = Bench(work, "daily", rows, long_runs=3), f"{rows:,} order rows"
    ours = bench.first_build()
    peers = {name: bench.script(name) for name in ("Polars", "DuckDB script", "Spark", "Bare scan")}
    peers["Plain dbt"] = bench.plain_dbt()
    late = bench.one_more_day(is_late=True)
    for name, bound in {"Polars": 2, "DuckDB script": 2, "Plain dbt": 2, "Spark": 8}.items():
        yield Goal(f"First build, {size}, against {name}", peers[name].seconds / ours.seconds, bound, "x faster")
    fastest = min(peer.seconds for name, peer in peers.items() if name != "Bare scan")
    yield Goal("One late file on those rows, against the fastest recompute", fastest / late.seconds, 10, "x faster")
    yield Goal("Peak memory of that first build", ours.megabytes, 400, " MB")
    zoned = Bench(work, "daylight-saving", rows, long_runs=3).first_build()
    yield Goal("That first build in a zone with daylight saving, against UTC", zoned.seconds / ours.seconds, 1.7, "x")
    draw_chart({"Sales Lake": ours, "Sales Lake, one late file": late} | peers, size, work / "first_build.svg")


def small(work: Path, rows: int) -> Iterator[Goal]:
    bench = Bench(work, "daily", rows)
    empty = bench.empty_project().seconds
    yield Goal(
        f"First build, {rows:,} rows, against an empty dbt project",
        bench.first_build().seconds / empty,
        3,
        "x",
    )
    yield Goal("Nothing new, against an empty dbt project", bench.nothing_new().seconds / empty, 2, "x")
    bench.script("DuckDB script")
    bench = Bench(work, "tiny-files", rows)
    bench.first_build()
    ratio = bench.nothing_new().seconds / bench.empty_project().seconds
    yield Goal("50,000 files, nothing new, against an empty dbt project", ratio, 3, "x")


def medium(work: Path, rows: int) -> Iterator[Goal]:
    for shape in ("daily", "lines", "feed"):
        bench, size = Bench(work, shape, rows), f"{rows:,} rows ({shape})"
        ours, plain = bench.first_build(), bench.plain_dbt()
        yield Goal(
            f"First build, {size}, against plain dbt",
            plain.seconds / ours.seconds,
            1 if shape == "daily" else 2,
            "x faster",
        )
        if shape != "daily":
            ratio = plain.seconds / bench.one_more_day(is_late=False).seconds
            yield Goal(f"One new day, {size}, against plain dbt's rebuild", ratio, 5, "x faster")
        bench.environment |= ONE_GIGABYTE
        yield Goal(
            f"Peak memory, {size}, sized for 1 GB",
            bench.first_build("Sales Lake, in 1 GB").megabytes,
            1000,
            " MB",
        )


def on_s3(work: Path, rows: int) -> Iterator[Goal]:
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


def measure_goals(work: Path, rows: int) -> None:
    goals = [
        *small(work, rows // 500),
        *medium(work, rows // 10),
        *on_s3(work, rows // 10),
        *large(work, rows),
    ]
    print("\n| Work | Goal | Measured | |\n|---|---|---|---|", *goals, sep="\n")
