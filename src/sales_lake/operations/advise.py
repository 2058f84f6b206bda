"""Estimates a first build, and says whether this machine is enough."""

import math
import re
import time
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import NamedTuple

from sales_lake.engine.lake import Lake
from sales_lake.engine.lakes import Lakes
from sales_lake.engine.state import State
from sales_lake.errors import Refusal
from sales_lake.operations.plain_rules import plain_daily_sales
from sales_lake.reader.batches import by_shape
from sales_lake.sources import File

SAMPLE_FILES = 400
SAMPLE_BYTES = 150 * 10**6
SAMPLE_ROWS = 15 * 10**6
# What a build costs beyond its scan: dbt itself, and each cell's way through the marts, in thread-seconds.
DBT_SECONDS = 3.5
CELL_SECONDS = 8e-6
# The share of the ideal speed-up that more cores give, and the largest machine that is easy to rent.
EFFICIENCY = 0.7
MOST_CORES = 128


class Estimate(NamedTuple):
    files: int
    size_bytes: int
    rows: float
    seconds: float
    spill_bytes: float
    evidence: str


def advise(lakes: Lakes, state: State, source: str, given_minutes: object) -> list[str]:
    """`lakes` are described in temporary tables, and `state` has the past builds."""
    session = state.session
    if not re.fullmatch(r"\d*\.?\d+", str(given_minutes)) or (minutes := float(str(given_minutes))) <= 0:
        raise Refusal("minutes must be a number above 0.")
    settings = ", ".join(
        f"current_setting('{each}')" for each in ("threads", "memory_limit", "max_temp_directory_size")
    )
    ((threads, memory, spill),) = session.rows(f"select {settings}")
    estimate = from_samples(lakes, threads)
    estimate = from_past_build(state, source, threads, estimate) or estimate
    room = session.value("select try(parse_formatted_bytes(?))", spill) or math.inf
    return [
        f"Lake:     {estimate.files:,} files, {estimate.size_bytes / 1e9:,.2f} GB, about {estimate.rows:,.0f} rows",
        f"Machine:  {threads} thread(s), {memory} of memory for DuckDB, {spill} of spill space",
        f"Estimate: a first build takes about {estimate.seconds:,.0f} s, judging by {estimate.evidence}",
        f"Advice:   {verdict(estimate, minutes, threads, room)}",
    ]


def from_samples(lakes: Lakes, threads: int) -> Estimate:
    start = time.perf_counter()
    lakes.update_side_tables()
    side_seconds = time.perf_counter() - start
    samples = [from_sample(lake, threads) for lake in lakes.each]
    return Estimate(
        files=sum(each.files for each in samples),
        size_bytes=sum(each.size_bytes for each in samples),
        rows=sum(each.rows for each in samples),
        seconds=DBT_SECONDS + side_seconds + sum(each.seconds for each in samples),
        spill_bytes=0,
        evidence=" and ".join(each.evidence for each in samples),
    )


def from_sample(lake: Lake, threads: int) -> Estimate:
    """Times the reader and a plain aggregation on a few files of one source."""
    moments = [time.perf_counter()]
    listing = lake.listings.look_at(lake.dataset)
    moments.append(time.perf_counter())
    files = [file for file in listing.files if file.kind in ("data", "unsure")]
    sample = sample_of(files)
    lake.listings.record(lake.dataset, replace(listing, files=sample))
    moments.append(time.perf_counter())
    planned = lake.all_planned()
    rows = cells = 0
    for batch in by_shape(planned):
        query = f"from ({lake.sales_rows(lake.reader(batch), is_numbered=True)}) where file_row < {SAMPLE_ROWS}"
        cells += lake.session.value(f"select count(*), sum(net), sum(orders) from ({plain_daily_sales(lake, query)})")
        rows += sum(min(file.row_count or 0, SAMPLE_ROWS) for file in batch.files)
    moments.append(time.perf_counter())
    all_rows: float = sum(file.row_count or 0 for file in planned)
    if listing.format == "text":
        rows = int(all_rows)  # No row of text can be skipped.
    size = sum(file.size_bytes for file in files)
    all_rows = all_rows * size / max(1, sum(file.size_bytes for file in sample))
    once, footers, scan = (later - earlier for earlier, later in pairwise(moments))
    all_footers = footers * len(files) / max(1, len(sample))
    sample_seconds = scan + CELL_SECONDS * cells / threads
    scaled = all_footers + sample_seconds * all_rows / max(1, rows)
    return Estimate(len(files), size, all_rows, once + scaled, 0, f"a timed sample of {rows:,} rows")


def sample_of(files: list[File]) -> list[File]:
    sample = []
    size = 0
    for file in Random(0).sample(files, min(len(files), SAMPLE_FILES)):
        if size < SAMPLE_BYTES:
            sample.append(file)
            size += file.size_bytes
    return sorted(sample)


def from_past_build(state: State, source: str, threads: int, sampled: Estimate) -> Estimate | None:
    """Only a build that read much of this lake with today's threads says more than a sample does."""
    if not state.session.kind_of(str(state.schema), "builds"):
        return None
    sql = f"""
        select seconds, bytes_read, coalesce(peak_memory_bytes, 0), coalesce(peak_spill_bytes, 0)
        from {state["builds"]}
        where status = 'success' and source = ? and threads = ? and bytes_read > 0 and bytes_read >= ? / 2
        order by started_at desc limit 1
    """
    for seconds, size, memory, spill in state.session.rows(sql, source, threads, sampled.size_bytes):
        scale = sampled.size_bytes / size
        evidence = (
            f"a build that read {size / 1e9:,.2f} GB in {seconds:,.0f} s, with {memory / 1e6:,.0f} MB of memory "
            f"and {spill / 1e6:,.0f} MB of spill"
        )
        return sampled._replace(seconds=seconds * scale, spill_bytes=spill * scale, evidence=evidence)
    return None


def verdict(estimate: Estimate, minutes: float, threads: int, spill_room: float) -> str:
    cores = math.ceil(threads * estimate.seconds / (minutes * 60) / EFFICIENCY)
    if estimate.spill_bytes > spill_room:
        return (
            f"Get a bigger machine. The build would spill about {estimate.spill_bytes / 1e9:.0f} GB, "
            "and there is less room."
        )
    if estimate.seconds <= minutes * 60:
        return f"Stay. That is within {minutes:g} minutes, and later builds read only new files."
    if cores <= MOST_CORES:
        return (
            f"Get a bigger machine. About {cores} cores would finish within {minutes:g} minutes, "
            "and only the first build needs them."
        )
    return (
        f"Move to Spark (--target spark) for the first build: about {cores:,} cores would finish within {minutes:g} "
        "minutes. Later builds read only new files, and can go on from this machine."
    )
