"""The customers' marts in plain Python, from the oracle's kept rows."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

import pytest


def groups_of(rows, *keys):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row.get(key) for key in keys)].append(row)
    return groups


def sales_in(rows):
    return [row for row in rows if row["is_sale"]]


def order_count(rows):
    sales = sales_in(rows)
    ids = {row["order_id"] for row in sales if row["is_line"]} - {None}
    return len(ids) + sum(not row["is_line"] for row in sales)


def net_revenue(rows):
    """Each conversion may round by half a millionth."""
    net = sum((row["gross"] - row["discount"]) * (row["exchange"] or 1) for row in rows)
    conversions = sum(row["exchange"] is not None for row in rows)
    return pytest.approx(net, abs=conversions * Decimal("5e-7")) if conversions else net


def active(rows):
    return len({row["customer"] for row in sales_in(rows)})


def customers_in(kept):
    return groups_of([row for row in kept if row["customer"] is not None], "customer")


def unknown(kept, period):
    """The days or months that were frozen without customers."""
    return {row[period] for row in kept if "customer" not in row["fields"]}


def in_cohorts(kept):
    """Returns from the months before a customer's first sale are in no cohort. An unknown cohort is None."""
    first_unknown = min(unknown(kept, "month"), default=date.max)
    for rows in customers_in(kept).values():
        cohort = min((row["month"] for row in sales_in(rows) if row["month"] < first_unknown), default=None)
        yield from (row | {"cohort": cohort} for row in rows if row["month"] >= (cohort or first_unknown))


def customer_cohorts(kept):
    groups = groups_of(in_cohorts(kept), "cohort", "month")
    cohorts = {}
    for (cohort, month), rows in groups.items():
        is_known = month not in unknown(kept, "month")
        cohorts[cohort, month] = {
            "months_since": cohort and 12 * (month.year - cohort.year) + month.month - cohort.month,
            "active_customers": active(rows) if is_known else None,
            "retention": active(rows) / active(groups[cohort, cohort]) if cohort and is_known else None,
            "net_revenue": net_revenue(rows) if is_known else None,
        }
    return cohorts


def monthly_customers(kept):
    months = {}
    for (month,), rows in groups_of(in_cohorts(kept), "month").items():
        new = [row for row in rows if row["cohort"] == month]
        returning = [row for row in rows if row["cohort"] != month]
        split = {
            "new_customers": active(new),
            "returning_customers": active(returning),
            "new_net_revenue": net_revenue(new),
            "returning_net_revenue": net_revenue(returning),
        }
        is_known = month not in unknown(kept, "month")
        is_split_known = is_known and all(row["cohort"] for row in rows)
        months[month,] = {"active_customers": active(rows) if is_known else None}
        months[month,] |= split if is_split_known else dict.fromkeys(split)
    return months


def sales_customers(kept):
    unknown_days = unknown(kept, "day")
    customers = {}
    for (customer,), rows in customers_in(kept).items():
        days = {row["day"] for row in sales_in(rows)}
        first, last = min(days | unknown_days, default=None), max(days | unknown_days, default=None)
        customers[str(customer),] = {
            "first_day": first if first in days else None,
            "last_day": last if last in days else None,
            "total_orders": None if unknown_days else order_count(rows),
            "net_revenue": None if unknown_days else net_revenue(rows),
        }
    return customers
