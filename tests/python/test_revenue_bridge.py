"""`revenue_bridge` against its formulas in exact fractions, as months arrive, change and go."""

import random
import re
from collections import Counter
from fractions import Fraction

import pytest
from oracle import order

BRIDGE = """
    select
        year(month) * 12 + month(month) - 1, against, name,
        revenue_before, price, volume, mix, assortment, net_revenue
    from revenue_bridge
"""
SETTINGS = {"row_is": "order", "columns": {"quantity": "quantity"}, "dimensions": {"sku": "sku"}, "product": "sku"}


def month_of(row):
    return row["order_date"].year * 12 + row["order_date"].month - 1


def effects(earlier, later):
    revenue_0, units_0, revenue_1, units_1 = Counter(), Counter(), Counter(), Counter()
    for rows, revenue, units in ((earlier, revenue_0, units_0), (later, revenue_1, units_1)):
        for row in rows:
            revenue[row["sku"]] += Fraction(row["amount"])
            units[row["sku"]] += row["quantity"]
    comparable = [sku for sku in units_0 if units_0[sku] > 0 and units_1[sku] > 0]
    r0, u0, r1, u1 = (sum(each[sku] for sku in comparable) for each in (revenue_0, units_0, revenue_1, units_1))
    price = sum(revenue_1[sku] - units_1[sku] * revenue_0[sku] / units_0[sku] for sku in comparable)
    volume = (u1 - u0) * r0 / u0 if comparable else 0
    assortment = revenue_1.total() - revenue_0.total() - (r1 - r0)
    return [revenue_0.total(), price, volume, r1 - r0 - price - volume, assortment, revenue_1.total()]


def expected_bridge(rows):
    first = min(map(month_of, rows))
    last = max(map(month_of, rows))
    bridge = {}
    for name in {"All"} | {row["category"] for row in rows}:
        own = [row for row in rows if name in ("All", row["category"])]
        for against, gap in {"previous": 1, "year": 12}.items():
            for month in range(first + gap, last + 1):
                earlier = [row for row in own if month_of(row) == month - gap]
                later = [row for row in own if month_of(row) == month]
                if earlier or later:
                    bridge[month, against, name] = effects(earlier, later)
    return bridge


def check(job, files):
    expected = expected_bridge([row for rows in files.values() for row in rows])
    found = {row[:3]: row[3:] for row in job.tuples(BRIDGE)}
    assert found.keys() == expected.keys()
    for key, figures in found.items():
        assert sum(figures[:5]) == figures[5]
        assert list(map(float, figures)) == pytest.approx(list(map(float, expected[key])), abs=1e-5), key


def random_sales(month, seed):
    """With returns, rows of no product, and products that are in two categories."""
    draw = random.Random(seed)
    rows = []
    for _ in range(14):
        quantity = draw.choice([1, 2, 3, 7, -2])
        amount = f"{quantity * draw.uniform(1, 50):.2f}"
        facts = {"sku": draw.choice([*"abcde", None]), "category": draw.choice(["books", "food"]), "quantity": quantity}
        rows.append(order(amount, f"{month}-{draw.choice(['01', '28'])}", **facts))
    return rows


def test_the_bridge_follows_every_month_that_it_compares(job):
    job.settings |= SETTINGS
    months = ["2023-01", "2023-02", "2023-04", "2023-05", "2024-01", "2024-02", "2024-03", "2024-04"]
    files = {month: random_sales(month, seed) for seed, month in enumerate(months)}
    for month, rows in files.items():
        job.write(f"{month}.parquet", rows)
    job.build()
    check(job, files)

    files["late"] = random_sales("2023-01", seed=20)
    job.write("late.parquet", files["late"])
    assert re.search(r"int_comparable_products .*\[3 months", job.build())
    check(job, files)

    files["gap"] = random_sales("2023-03", seed=21)
    job.write("gap.parquet", files["gap"])
    del files["2023-04"]
    (job.lake / "2023-04.parquet").unlink()
    job.build(allow_removals=True)
    check(job, files)


def test_effects_are_null_beside_a_frozen_month_that_has_no_units(job):
    """March sells 2 at 15 after February's 1 at 10."""
    job.settings |= {"row_is": "order", "freeze_before": "2024-02-01"}
    for amount, day, quantity in [("8", "2024-01-05", 1), ("10", "2024-02-05", 1), ("30", "2024-03-31", 2)]:
        job.write(f"{day}.parquet", [order(amount, day, quantity=quantity)])
    job.build()
    assert job.tuples(BRIDGE) == []
    (job.lake / "2024-01-05.parquet").unlink()
    job.build(columns={"quantity": "quantity"}, product="category")
    assert job.tuples(
        "select * exclude (month, against, level) from revenue_bridge where level = 'category' order by month"
    ) == [
        ("books", 8, None, None, None, None, 10, True),
        ("books", 10, 10, 10, 0, 0, 30, False),
    ]
