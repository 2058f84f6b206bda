"""Frozen days live only in the database and in what it published. A database that lacks them must not replace that."""

from datetime import date
from decimal import Decimal

import duckdb

from sales_lake.errors import Refusal
from sales_lake.publish.builds import DEMO, Build, Owner

Days = dict[date, tuple[int, Decimal]]


def days_of(rows: duckdb.DuckDBPyRelation) -> Days:
    """The lines and net revenue of each day in a `daily_sales`."""
    totals = rows.aggregate("day, sum(total_lines), sum(net_revenue)", "day").fetchall()
    return {day: (lines, revenue) for day, lines, revenue in totals}


def may_lose_frozen_days(build: Build, owner: Owner | None) -> bool:
    """`owner` is None for marts that were published with no record of their freeze."""
    if owner is None:
        return not is_waived(build, owner)
    if owner.source == DEMO or build.knows(owner) or is_waived(build, owner):
        return False
    return bool(owner.freeze_before or build.freeze_before)


def is_waived(build: Build, owner: Owner | None) -> bool:
    # Where removals are allowed in every build, allowing them in this one is no decision about frozen days.
    return build.allow_removals and (build.replace or not (owner and owner.allow_removals))


def keep_frozen_days(
    connection: duckdb.DuckDBPyConnection, published: Days, place: str, build: Build, owner: Owner | None
) -> None:
    """Refuses if this database's `daily_sales` lacks a frozen day of `published`, or has other figures for it."""
    built = days_of(connection.sql(f"from {build.daily_sales}"))
    limits = [build.freeze_before or date.min]
    if owner and owner.freeze_before:
        limits.append(date.fromisoformat(owner.freeze_before))
    elif not owner and published.items() & built.items():
        # The same lake, by its figures. The days before its first file can only have been kept by a freeze.
        limits.append(min(built))
    frozen = [day for day in sorted(published) if day < max(limits)]
    lost = [day for day in frozen if built.get(day) != published[day]]
    if lost and not owner and build.day_history:
        # Figures that this database once reported came from it, and its own guards let them change.
        reported = set(connection.sql(f"select day, total_lines, net_revenue from {build.day_history}").fetchall())
        lost = [day for day in lost if (day, *published[day]) not in reported]
    if lost:
        flag = " and --full-refresh" if owner and owner.allow_removals else ""
        raise Refusal(
            f"{place} may hold the last copy of {len(lost)} frozen day(s), from {lost[0]} to {lost[-1]}, which this "
            "database lacks or reports differently. Check SALES_DATABASE or --state, or restore the database from "
            f"a backup. To give those figures up, build once with SALES_ALLOW_REMOVALS=true{flag}."
        )
