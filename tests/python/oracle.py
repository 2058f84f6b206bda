"""The marts in plain Python, from the rows as the tests meant them. Shares nothing with the product."""

from collections import Counter
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import duckdb
import oracle_customers
import pyarrow.parquet as pq
import pytest
from oracle_calendar import GRAINS, a_year_after, calendar_of, period_of, sales_days
from oracle_customers import groups_of, order_count, sales_in

MONEY = ["gross_revenue", "discount_amount", "returned_amount", "net_revenue", "discount_rate_sum"]
CELL = ("category", "country")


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


def local_day(row, path, zone, local_zone=None):
    """`local_zone` is where the source's unzoned times are."""
    moment = row.get("order_date")
    if local_zone and isinstance(moment, datetime) and not moment.tzinfo:
        moment = moment.replace(tzinfo=ZoneInfo(local_zone))
    if moment is None:
        folders = [part[5:] for part in path.split("/") if part.startswith("date=")]
        return date.fromisoformat(folders[0]) if folders else None
    if isinstance(moment, datetime):
        return (moment.astimezone(ZoneInfo(zone)) if moment.tzinfo else moment).date()
    return moment


def winners(rows, key="key"):
    """The highest version. On a tie each file offers its last row, and a delete wins, and then the later path."""
    offered = {(row[key], row["version"], path): row for path, row in rows if None not in (row[key], row["version"])}
    best = {}
    for place in sorted(offered, key=lambda place: (place[1], offered[place]["deleted"], place[2])):
        best[place[0]] = place[2], offered[place]
    return [(path, row) for path, row in best.values() if not row["deleted"]]


def included_rows(files, settings):
    """`files` maps each path to its rows. The only filter that the tests use is on `channel`."""
    rows = [(path, row) for path in files for row in files[path]]
    rows = winners(rows) if settings.get("unique_key") else rows
    if not settings.get("filter"):
        return rows
    # A null filter leaves a row out, but only once it has stopped waiting.
    return [(path, row) for path, row in rows if row["channel"] != "test" and (row["channel"] or is_waiting(row))]


def looked_up(files, lookups):
    """Each lookup is (name, the rows' column, {key: the columns that it gives}). `unmatched` names those missed."""

    def joined(row):
        row = row | {"unmatched": []}
        for name, column, table in lookups:
            nulls = dict.fromkeys(next(iter(table.values())))
            row["unmatched"] += [name] * (row[column] not in table)
            row |= table.get(row[column], nulls)
        return row

    return {path: [joined(row) for row in rows] for path, rows in files.items()}


def is_waiting(row):
    """In the tests' stars, the date comes from the lookup `orders`."""
    return "orders" in row.get("unmatched", ())


class NoRate(Exception):
    pass


def exchange_rate(currency, day, settings, rates):
    """`rates` is {(currency, day): rate}. None stands for money that needs no conversion."""
    if not settings.get("rates") or currency.upper() == settings["currency"]:
        return None
    for age in range(settings["rates"].get("max_age_days", 7) + 1):
        if rate := rates.get((currency.upper(), day - timedelta(age))):
            return rate
    raise NoRate(currency.upper())


def rounded(number, places=6):
    return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def priced(row, settings):
    """The gross amount, the discount and its rate."""
    amount, is_net = row["amount"], settings.get("amount_is") == "net"
    if "discount_amount" in (settings.get("columns") or {}):
        discount = row["discount_amount"] or Decimal(0)
        gross = amount + discount if is_net else amount
        return gross, discount, rounded(discount / gross, 12) if gross else Decimal(0)
    rate = row["discount_rate"] or Decimal(0)
    if is_net:
        gross = amount if rate == 1 else rounded(amount / (1 - rate))
        return gross, gross - amount, rate
    return amount, amount * rate, rate


def as_return(row, settings):
    measures = {name: row[name] and -abs(row[name]) for name in settings.get("measures") or {}}
    return row | measures | {"amount": -abs(row["amount"]), "discount_rate": None}


def of_source(kept, name, shares_customers):
    """Its orders are its own, and so are its customers unless the sources share them."""

    def own(row):
        customer = row["customer"] if shares_customers or row["customer"] is None else f"{name}:{row['customer']}"
        order_id = None if row["order_id"] is None else (name, row["order_id"])
        return row | {"by source": name, "order_id": order_id, "customer": customer}

    return [own(row) for row in kept]


def dimensions_of(settings):
    return [*["source"] * bool(settings.get("sources")), *(settings.get("dimensions") or {})]


def levels_of(row, settings):
    further = [*["source"] * bool(settings.get("sources")), *(settings.get("levels") or "").replace(",", " ").split()]
    names = {level: row.get(f"by {level}") or "Unknown" for level in further}
    return {"all": "All", "category": row["category"], "country": row["country"]} | names


def kept_rows(files, settings, rates=None, since=date.min):
    """A kept row carries all that the settings made of it, so that a frozen one outlives them."""
    kept, mapped = [], settings.get("columns") or {}
    roles = {"quantity": "units", "cost": "cost", "customer_id": "customer"}
    fields = {column for role, column in roles.items() if role in mapped} | {*(settings.get("measures") or {})}
    fields |= {f"by {name}" for name in settings.get("dimensions") or {}}
    fields |= {"order_id"} if settings.get("row_is") == "line" else set()
    is_of_returns = settings.get("row_is") == "return"
    for path, row in included_rows(files, settings):
        day = local_day(row, path, settings.get("timezone") or "UTC", settings.get("local_zone"))
        if is_waiting(row) or row["amount"] is None or not row["amount"].is_finite() or day is None or day < since:
            continue
        row = as_return(row, settings) if is_of_returns else row
        gross, discount, rate = priced(row, settings)
        if not 0 <= rate <= 1:
            continue
        made = {"path": path, "day": day, "month": day.replace(day=1), "gross": gross, "discount": discount}
        made |= {"rate": rate, "is_sale": gross >= 0 and not is_of_returns, "is_line": settings.get("row_is") == "line"}
        made |= {"customer": row["customer_id"] if "customer_id" in mapped else None, "fields": fields}
        made |= {f"by {name}": row[name] for name in settings.get("dimensions") or {}}
        made |= {name: row[name] or Decimal(0) for name in settings.get("measures") or {}}
        for column, role in (("units", "quantity"), ("cost", "cost")):
            given = Decimal(row[role] or 0) if role in mapped else None
            made[column] = -abs(given) if given and not made["is_sale"] else given
        currencies = row.get("currency"), row["cost_currency"] if "cost_currency" in mapped else row.get("currency")
        made["exchange"] = exchange_rate(currencies[0], day, settings, rates)
        made["cost_exchange"] = exchange_rate(currencies[1], day, settings, rates)
        kept.append(row | made | {"currencies": tuple(currency and currency.upper() for currency in currencies)})
    return kept


def converted(kept, settings):
    """Money is converted and rounded in sums. The first row of each sum takes it all."""
    money = {"gross": "exchange", "discount": "exchange", "cost": "cost_exchange"}
    for name, measure in (settings.get("measures") or {}).items():
        money |= {name: "exchange"} if isinstance(measure, dict) and measure["is_money"] else {}
    rows = [row | {"spelt": tuple((row[key] or "").strip() or "Unknown" for key in CELL)} for row in kept]
    dimensions = [f"by {name}" for name in dimensions_of(settings)]
    for group in groups_of(rows, "day", "spelt", "currencies", "is_sale", *dimensions).values():
        for column, rate in money.items():
            if group[0][rate] and group[0][column] is not None:
                total = rounded(sum(row[column] for row in group) * group[0][rate])
                for row in group:
                    row[column], total = total, Decimal(0)
    return rows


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


def total(rows, column):
    """Null if any row lacks the field."""
    values = [row.get(column) for row in rows]
    return None if None in values else sum(values)


def metrics(rows, measures=()):
    sales = sales_in(rows)
    gross, discount = sum(row["gross"] for row in sales), sum(row["discount"] for row in sales)
    returned = sum(row["discount"] - row["gross"] for row in rows if not row["is_sale"])
    rates, cost = sum(row["rate"] for row in sales), total(rows, "cost")
    return {
        "total_orders": order_count(rows),
        "total_lines": len(sales),
        "gross_revenue": gross,
        "discount_amount": discount,
        "returned_amount": returned,
        "net_revenue": gross - discount - returned,
        "discount_rate_sum": rates,
        "avg_discount": pytest.approx(float(rates) / len(sales)) if sales else None,
        "units": total(rows, "units"),
        "cost": cost,
        "gross_margin": None if cost is None else gross - discount - returned - cost,
    } | {name: total(rows, name) for name in measures}


def grouped(rows, keys, measures=()):
    return {key: metrics(members, measures) for key, members in groups_of(rows, *keys).items()}


def breakdown(rows, period, settings):
    dimensions = dimensions_of(settings)
    cells = grouped(rows, (period, *CELL, *(f"by {name}" for name in dimensions)), settings.get("measures") or {})
    for values in cells.values():
        del values["total_orders"]
    return (period, *CELL, *dimensions), cells


def period_totals(levels, calendar):
    days = {row["day"] for row in levels}
    first_sold, last_sold = min(days, default=None), max(days, default=None)
    totals = {}
    for grain in GRAINS:
        periods, prior = {}, {}
        for row in levels:
            periods.setdefault((period_of(row["day"], grain, calendar), row["level"], row["name"]), []).append(row)
            later = a_year_after(row["day"], grain == "week" or calendar[0] != "months")
            if later <= last_sold:
                key = period_of(later, grain, calendar), row["level"], row["name"]
                prior[key] = prior.get(key, 0) + row["gross"] - row["discount"]
        for key, rows in periods.items():
            (first, last, label), level, name = key
            totals[grain, first, level, name] = metrics(rows) | {
                "last_day": last,
                "label": label,
                "is_partial": first < first_sold or last > last_sold or last >= date.today(),
                "prior_year_net_revenue": prior.get(key),
            }
    return totals


def marts(kept, settings):
    """Each exported mart as (key columns, {key: metrics})."""
    rows, calendar = respelled(converted(kept, settings)), calendar_of(settings)
    as_of = date.fromisoformat(settings["as_of"])
    first_day = as_of - timedelta(settings.get("window_days", 90))
    summary = grouped([row for row in rows if first_day <= row["day"] <= as_of], ("month", *CELL))
    for key, values in summary.items():
        rivals = [other["gross_revenue"] for other_key, other in summary.items() if other_key[1] == key[1]]
        values["revenue_rank"] = 1 + sum(gross > values["gross_revenue"] for gross in rivals)
    levels = [row | {"level": level, "name": name} for row in rows for level, name in levels_of(row, settings).items()]
    return {
        "daily_sales": (("day", *CELL), grouped(rows, ("day", *CELL))),
        "monthly_sales": (("month", *CELL), grouped(rows, ("month", *CELL))),
        "sales_summary": (("month", *CELL), summary),
        "monthly_totals": (("month", "level", "name"), grouped(levels, ("month", "level", "name"))),
        "daily_breakdown": breakdown(rows, "day", settings),
        "monthly_breakdown": breakdown(rows, "month", settings),
        "sales_days": (("day",), sales_days({row["day"] for row in rows}, calendar)),
        "period_totals": (("grain", "first_day", "level", "name"), period_totals(levels, calendar)),
        "monthly_customers": (("month",), oracle_customers.monthly_customers(kept)),
        "customer_cohorts": (("cohort_month", "month"), oracle_customers.customer_cohorts(kept)),
    }


def assert_mart(mart, rows, keys, expected):
    columns = next(iter(expected.values()), {})
    actual = {tuple(row[key] for key in keys): {name: row[name] for name in columns} for row in rows}
    assert actual.keys() == expected.keys(), (mart, actual.keys() ^ expected.keys())
    for key, values in expected.items():
        differing = {name: (actual[key][name], value) for name, value in values.items() if actual[key][name] != value}
        assert not differing, f"{mart} {key} has, and should have: {differing}"
    assert len(rows) == len(expected), mart


def assert_marts(read, kept, settings):
    """`read(mart)` gives a mart's rows as dictionaries."""
    for mart, expected in marts(kept, settings).items():
        assert_mart(mart, read(mart), *expected)


def assert_job(job, kept):
    """The marts in the database and in the exports, and the customers, who are never exported."""
    exports = job.folder / "export"
    with duckdb.connect(job.database) as connection:
        for mart, expected in marts(kept, job.settings).items():
            assert_mart(mart, connection.table(mart).to_arrow_table().to_pylist(), *expected)
            assert_mart(f"{mart}.parquet", pq.read_table(exports / f"{mart}.parquet").to_pylist(), *expected)
        customers = connection.table("sales_customers").to_arrow_table().to_pylist()
    assert_mart("sales_customers", customers, ("customer_id",), oracle_customers.sales_customers(kept))
    assert not (exports / "sales_customers.parquet").exists()


def assert_sales_lines(job, kept):
    """The view has just those rows, and their money to within a rounding of each."""
    columns = ["total_lines", "net_revenue", "units", "cost", *(job.settings.get("measures") or {})]
    sums = ", ".join(f"sum({column}) as {column}" for column in columns)
    cell = "lower(category) as category, lower(country) as country"
    sql = f"select day, {cell}, is_frozen, count(*) as n, {sums} from sales_lines group by all"
    expected = {}
    for (day, *names), rows in groups_of(respelled(converted(kept, job.settings)), "day", *CELL).items():
        figures = metrics(rows, columns[4:])
        leeway = len(rows) * Decimal("2e-6") if job.settings.get("rates") else 0
        values = {"n": len(rows), "is_frozen": str(day) < (job.settings.get("freeze_before") or "")}
        values |= {name: pytest.approx(figures[name], abs=leeway) for name in columns}
        expected[day, *map(str.lower, names)] = values
    assert_mart("sales_lines", job.rows(sql), ("day", *CELL), expected)
    spellings = "select category, country from {} where day in (select day from sales_lines where not is_frozen)"
    assert set(job.tuples(spellings.format("sales_lines"))) == set(job.tuples(spellings.format("daily_sales")))
