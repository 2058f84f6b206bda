"""The end of a build: its record, its warnings, and a few lines on what it did."""

import resource
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

import duckdb

from sales_lake.bridge import spark
from sales_lake.bridge.context import Context
from sales_lake.bridge.start import set_stage
from sales_lake.engine.datasets import shown_path
from sales_lake.engine.fingerprints import MERGED
from sales_lake.engine.marks import Mark
from sales_lake.engine.warnings import clear_earlier_warnings
from sales_lake.errors import Refusal
from sales_lake.sql import digest, text

MOST_DAYS_SHOWN = 5
MOST_FILES_SHOWN = 5
MOST_NAMES_SHOWN = 5
# A digest of the frozen changes that a build last warned of.
TOLD_CHANGES = Mark("frozen changes", str)


def end_build(context: Context, results: list[Any]) -> None:
    session = context.session
    state = context.state
    run = context.run
    spark.finish(context)
    failures = [result for result in results if result.status in ("error", "fail", "skipped")]
    tests = [result.status for result in results if result.node.resource_type in ("test", "unit_test")]
    failed_nodes = ", ".join(result.node.name for result in failures if result.status != "skipped")
    with session.transaction():
        if run.stage:
            set_stage(context, run.stage)
        (build,) = session.rows(f"""
            update {state["builds"]}
            set
                status = '{"failed" if failures else "success"}', seconds = round(epoch(now() - started_at), 2),
                files_read = read.files, rows_read = read.row_count, bytes_read = read.bytes,
                tests_passed = {tests.count("pass")}, tests_failed = {tests.count("fail") + tests.count("error")},
                failed_nodes = {text(failed_nodes or None)}, peak_memory_bytes = {peak_memory_bytes()},
                peak_spill_bytes = {run.peak_spill_bytes}
            from (
                select count(*), coalesce(sum(coalesce(row_count, {counted_rows(context)})), 0),
                    coalesce(sum(size_bytes), 0)
                from {state["files"]} as files where version_id in ({read_now(context)})
            ) as read (files, row_count, bytes)
            where build_id = {text(run.build_id)}
            returning files_read, rows_read, seconds, threads, memory_limit
        """)
        review_warnings(context, results)
    if not failures and "int_gate" in run.finished:
        warn(context)
        summarise(context, *build)


def review_warnings(context: Context, results: list[Any]) -> None:
    """Clears what this build looked for again, and records the tests that found rows. Ours name their own days."""
    finished = {result.node.unique_id for result in results if result.status not in ("error", "skipped")}
    clear_earlier_warnings(context.state, context.run.build_id, context.run.graph["nodes"].keys() - finished)
    for result in results:
        test = result.node
        names_its_days = test.package_name == "sales_lake" and "missing_data" in test.tags
        if result.status in ("warn", "fail") and not names_its_days:
            context.record_warning(f"The test {test.name} found {result.failures} row(s).", test.unique_id)


def peak_memory_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def counted_rows(context: Context) -> str:
    """Only the scan has counted those of a CSV file that was presumed regular."""
    if "int_file_days" not in context.run.finished:
        return "0"
    days = context.project.named("int_file_days").relation
    return (
        f"(select sum(days.row_count) from {days} as days where days.is_listed and days.version_id = files.version_id)"
    )


def read_now(context: Context) -> str:
    model = text("model.sales_lake.int_file_summaries")
    build = text(context.run.build_id)
    return f"select version_id from {context.state['readings']} where model = {model} and build_id = {build}"


def with_sample(context: Context, problem: str, path: str | None, reason: str | None) -> str:
    """Shows a rejected value, which takes reading its file again."""
    sample = None
    if path and reason:
        rejected = context.project.named("int_rejected_rows").relation
        with suppress(duckdb.Error):
            context.use_zone()
            sample = context.session.value(
                f"select sample from {rejected} where path = ? and reason = ? limit 1", path, reason
            )
    return problem.replace("<sample>", f", such as {sample}" if sample else "", 1)


def refuse_findings(context: Context) -> None:
    sql = (
        f"select problem, path, reason from {context.model.relation} where severity = 'error' order by problem limit 5"
    )
    if problems := [with_sample(context, *row) for row in context.session.rows(sql)]:
        raise Refusal("\n".join(problems))


def warn(context: Context) -> None:
    session = context.session
    named = context.project.named
    for severity, problem, path, reason, is_new in session.rows(f"""
        select severity, problem, path, reason,
            path in (
                select {shown_path("source", "path")} from {context.state["files"]}
                where version_id in ({read_now(context)})
            )
        from {named("int_findings").relation} order by problem
    """):
        # A rejected value may be anything, such as a customer's id, so it is printed and never stored.
        context.record_warning(problem.replace("<sample>", "", 1), named("int_gate").id)
        context.print_warning(with_sample(context, problem, is_new and path, reason), severity == "warning" or is_new)
    if context.settings.freeze_before and "frozen_changes" in context.run.finished:
        tell_frozen_changes(context)


def tell_frozen_changes(context: Context) -> None:
    """A warning in the build that finds them, and a mention after that."""
    relation = context.project.named("frozen_changes").relation
    changes = context.session.rows(f"""
        select day, frozen_net_revenue - lake_net_revenue, moved_net_revenue, frozen_rows, lake_rows, changes
        from {relation} order by day
    """)
    is_news = TOLD_CHANGES.get(context.state) != digest(changes)
    TOLD_CHANGES.set(context.state, digest(changes))
    if not changes:
        return
    days, excesses, moves, *_ = zip(*changes, strict=True)
    excess = sum(excesses, Decimal())
    message = (
        f"The lake now gives other figures for {len(days)} frozen day(s): {some_days(days)}. On them the marts have "
        f"{money(context, abs(excess))} {'less' if excess < 0 else 'more'} net revenue than the lake"
        f"{moved(context, sum(moves, Decimal()))}. The table frozen_changes shows both."
    )
    if is_news:
        context.warn(message)
    else:
        context.say(message)


def some_days(days: Sequence[date]) -> str:
    shown = ", ".join(map(str, days[:MOST_DAYS_SHOWN]))
    return shown if len(days) <= MOST_DAYS_SHOWN else f"{shown} and more, up to {days[-1]}"


def money(context: Context, amount: Decimal, sign: str = "") -> str:
    return f"{amount:{sign},.2f} {context.settings.currency or ''}".rstrip()


def moved(context: Context, amount: Decimal) -> str:
    return f", and {money(context, amount)} moved between categories or countries" if amount else ""


def restated_lines(context: Context) -> list[str]:
    if "restated_sales" not in context.run.finished:
        return []
    named = context.project.named
    reports = f"""
        select build_id, day from {named("int_day_history").relation}
        where is_restatement and recorded_by = {text(context.run.build_id)}
    """
    count = context.session.value(f"select count(*) from ({reports})")
    if not count:
        return []
    ((change, moves),) = context.session.rows(f"""
        select coalesce(sum(gained - lost), 0), coalesce(sum(least(gained, lost)), 0)
        from (
            select
                sum(greatest(new_net_revenue - old_net_revenue, 0)) as gained,
                sum(greatest(old_net_revenue - new_net_revenue, 0)) as lost
            from {named("restated_sales").relation} semi join ({reports}) using (build_id, day) group by day
        )
    """)
    return [
        f"Restated {count:,} day(s) by {money(context, change, '+')} net{moved(context, moves)}. "
        "See restatements and restated_sales."
    ]


def target_lines(context: Context) -> list[str]:
    """Such a name is a new shop's, or else a misspelling."""
    if not context.settings.targets or "period_targets" not in context.run.finished:
        return []
    named = context.project.named
    names = context.session.column(f"""
        select distinct name from {named("period_targets").relation}
        anti join {named("period_totals").relation} using (level, name)
        where level != 'all' order by name
    """)
    shown = ", ".join(names[:MOST_NAMES_SHOWN]) + ", and more" * (len(names) > MOST_NAMES_SHOWN)
    return [f"Targets: {len(names):,} name(s) have never had a sale: {shown}"] if names else []


def encoding_lines(context: Context) -> list[str]:
    state = context.state
    found = context.session.rows(f"""
        select encoding, count(*), min(path, {MOST_FILES_SHOWN})
        from {state["surveys"]} join {state["files"]} using (version_id)
        where encoding is not null group by 1 order by 1
    """)
    return [
        f"Text:    {count:,} file(s) are not UTF-8, and were read as {encoding}: {', '.join(paths)}"
        + ", and more" * (count > len(paths))
        for encoding, count, paths in found
    ]


def summarise(context: Context, files_read: int, rows_read: int, seconds: float, threads: int, memory: str) -> None:
    settings = context.settings
    named = context.project.named
    ((data_files, other_files, rows, net, first, last),) = context.session.rows(f"""
        select
            count(distinct version_id) filter (is_listed and kind = 'data'),
            count(distinct version_id) filter (is_listed and kind != 'data'),
            coalesce(sum(row_count) filter (is_kept), 0), coalesce(sum(net_amount) filter (is_kept), 0),
            min(day) filter (is_kept), max(day) filter (is_kept)
        from (select *, is_counted and outcome = 'kept' as is_kept from {named("int_gate").relation})
        where role = 'sales'
    """)
    exports = f" and {context.export_folder}" if context.run.is_exported else " (no exports were written)"
    lines = [
        f"Lake:    {'the demo lake, ' if settings.is_demo else ''}{', '.join(context.roots)}",
        f"Files:   {files_read:,} read, {data_files - files_read:,} skipped as unchanged, {other_files:,} ignored",
        f"Rows:    {rows_read:,} read; the marts cover {rows:,}" + (f" from {first} to {last}" if first else ""),
        f"Revenue: {money(context, net)} net",
        f"Time:    {seconds:.1f} s with {threads} thread(s) and a memory limit of {memory}",
        f"Results: {context.target['path']}{exports}",
        *encoding_lines(context),
        *target_lines(context),
        *restated_lines(context),
    ]
    summary = MERGED.get(context.state, named("sales_summary").relation)
    if last and summary.digest and summary.rows == 0:
        lines.append(
            f"sales_summary is empty: its window starts on {settings.window_first_day} and holds no sales. "
            f"Set sales_as_of (the last day with sales is {last}) or sales_window_days."
        )
    for line in lines:
        context.say(line)
