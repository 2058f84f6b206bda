"""The marts in plain Python, from the rows as the tests meant them. Shares nothing with the product."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import pytest

MONEY = ["gross_revenue", "discount_amount", "returned_amount", "net_revenue", "discount_rate_sum"]


def order(amount="10", day="2024-01-05", **changes):
    """One clean source row."""
    return {
        "order_id": 1,
        "order_date": date.fromisoformat(day),
        "category": "books",
        "country": "US",
        "amount": Decimal(amount),
        "discount_rate": 0,
    } | changes


def orders(*amounts, first_id=1, **changes):
    return [order(amount, order_id=first_id + index, **changes) for index, amount in enumerate(amounts)]


def local_day(row, path, zone):
    moment = row.get("order_date")
    if moment is None:
        folders = [part[5:] for part in path.split("/") if part.startswith("date=")]
        return date.fromisoformat(folders[0]) if folders else None
    if isinstance(moment, datetime):
        return (moment.astimezone(ZoneInfo(zone)) if moment.tzinfo else moment).date()
    return moment


def winners(rows):
    best = {}
    for position, (path, row) in enumerate(rows):
        if row["key"] is not None and row["version"] is not None:
            rank = (row["version"], path, position)
            if row["key"] not in best or rank > best[row["key"]][0]:
                best[row["key"]] = (rank, path, row)
    return [(path, row) for _, path, row in best.values() if not row["deleted"]]


def kept_rows(files, settings):
    """`files` maps each path to its rows. The only filter that the tests use is on `channel`."""
    rows = [(path, row) for path in files for row in files[path]]
    kept = []
    for path, row in winners(rows) if settings.get("unique_key") else rows:
        amount, rate = row["amount"], row["discount_rate"] or Decimal(0)
        day = local_day(row, path, settings.get("timezone") or "UTC")
        if settings.get("filter") and row["channel"] in (None, "test"):
            continue
        if amount is None or not amount.is_finite() or not 0 <= rate <= 1 or day is None:
            continue
        gross, discount = amount, amount * rate
        if settings.get("amount_is") == "net":
            gross = amount if rate == 1 else (amount / (1 - rate)).quantize(Decimal("1e-6"), ROUND_HALF_UP)
            discount = gross - amount
        kept.append(row | {"day": day, "month": day.replace(day=1), "gross": gross, "discount": discount, "rate": rate})
    return kept


def respelled(rows):
    for dimension in ("category", "country"):
        rows = [row | {dimension: (row[dimension] or "").strip() or "Unknown"} for row in rows]
        shown = {}
        for spelling, _ in sorted(
            Counter(row[dimension] for row in rows).items(), key=lambda item: (-item[1], item[0])
        ):
            shown.setdefault(spelling.lower(), spelling)
        rows = [row | {dimension: shown[row[dimension].lower()]} for row in rows]
    return rows


def metrics(rows, is_line):
    sales = [row for row in rows if row["gross"] >= 0]
    gross, discount = sum(row["gross"] for row in sales), sum(row["discount"] for row in sales)
    returned = sum(row["discount"] - row["gross"] for row in rows if row["gross"] < 0)
    rates = sum(row["rate"] for row in sales)
    return {
        "total_orders": len({row["order_id"] for row in sales} - {None}) if is_line else len(sales),
        "total_lines": len(sales),
        "gross_revenue": gross,
        "discount_amount": discount,
        "returned_amount": returned,
        "net_revenue": gross - discount - returned,
        "discount_rate_sum": rates,
        "avg_discount": pytest.approx(float(rates) / len(sales)) if sales else None,
    }


def grouped(rows, keys, is_line):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return {key: metrics(members, is_line) for key, members in groups.items()}


def marts(kept, settings):
    """Each mart as {key columns: {key: metrics}}."""
    rows, is_line = respelled(kept), settings.get("row_is") == "line"
    as_of = date.fromisoformat(settings["as_of"])
    first_day = as_of - timedelta(settings.get("window_days", 90))
    cell = ("category", "country")
    summary = grouped([row for row in rows if first_day <= row["day"] <= as_of], ("month", *cell), is_line)
    for key, values in summary.items():
        rivals = [other["gross_revenue"] for other_key, other in summary.items() if other_key[1] == key[1]]
        values["revenue_rank"] = 1 + sum(gross > values["gross_revenue"] for gross in rivals)
    levels = [row | {"level": level, "name": row.get(level, "All")} for row in rows for level in ("all", *cell)]
    breakdown_key = ("day", *cell, *(settings.get("dimensions") or {}))
    breakdown = grouped(rows, breakdown_key, is_line)
    for values in breakdown.values():
        del values["total_orders"]
    return {
        "daily_sales": (("day", *cell), grouped(rows, ("day", *cell), is_line)),
        "monthly_sales": (("month", *cell), grouped(rows, ("month", *cell), is_line)),
        "sales_summary": (("month", *cell), summary),
        "monthly_totals": (("month", "level", "name"), grouped(levels, ("month", "level", "name"), is_line)),
        "daily_breakdown": (breakdown_key, breakdown),
    }


def assert_marts(read, kept, settings):
    """`read(mart)` gives a mart's rows as dictionaries."""
    for mart, (keys, expected) in marts(kept, settings).items():
        columns = next(iter(expected.values()), {})
        rows = read(mart)
        actual = {tuple(row[key] for key in keys): {name: row[name] for name in columns} for row in rows}
        assert actual == expected, mart
        assert len(rows) == len(expected), mart
