"""Frozen days and the audit in plain Python, from the oracle's kept rows."""

from collections import Counter

from oracle_customers import groups_of


def spelt(row):
    return tuple((row[key] or "").strip() or "Unknown" for key in ("category", "country"))


def facts(rows, fields):
    """All that the marts make of these rows, if they have only those fields."""
    keys = ["is_sale", "is_line", "gross", "discount", "rate", "exchange", *sorted(fields - {"customer", "order_id"})]
    keys += ["cost_exchange"] if "cost" in fields else []
    return Counter((spelt(row), *(row[key] for key in keys)) for row in rows)


def conversions(rows, fields):
    """The number of sums in which money is converted and rounded."""
    rates = ["exchange", "cost_exchange"] if "cost" in fields else ["exchange"]
    converted = [row for row in rows if any(row[rate] for rate in rates)]
    return len({(spelt(row), row["is_sale"], row["currencies"], row.get("by channel")) for row in converted})


def can_fill(frozen, offered):
    """Whether the rows `offered` give all that a frozen day has, and more."""
    fields = frozen[0]["fields"]
    return (
        bool(offered)
        and fields < offered[0]["fields"]
        and facts(offered, fields) == facts(frozen, fields)
        and conversions(offered, fields) == conversions(frozen, fields)
    )


def revenue_by_cell(daily_sales):
    return {
        (day, category.lower(), country.lower()): row["net_revenue"] for (day, category, country), row in daily_sales
    }


def changes(before, after):
    """The differences between two mappings of amounts, in which a missing one is 0."""
    differences = {key: after.get(key, 0) - before.get(key, 0) for key in before.keys() | after.keys()}
    return {key: difference for key, difference in differences.items() if difference}


def added_up(rows, *keys):
    """The changes of net revenue in rows of `restatements` or `restated_sales`."""
    folded = [row | {key: row[key].lower() for key in keys if key != "day"} for row in rows]
    groups = groups_of(folded, *keys).items()
    return changes({}, {key: sum(row["new_net_revenue"] - row["old_net_revenue"] for row in it) for key, it in groups})
