"""Guesses the settings for a lake from the names of its columns and a sample of its rows."""

import re
from typing import Any

from sales_lake.operations.inspection.amounts import Guess, amount_of, discount_of
from sales_lake.operations.inspection.stars import Column, Star, currencies_in, is_of_rates, stars_of
from sales_lake.operations.inspection.tables import Table, quoted

# No currency is worth five euros or dollars, but many are worth under a fifth of one.
MOST_A_UNIT_IS_WORTH = 5
ROLES = ("order_id", "order_date", "category", "country", "quantity", "customer_id", "currency", "cost", "unit_cost")
OFFSET = re.compile(r":\d\d(\.\d+)? ?([AP]M )?([+-]\d\d(:?\d\d)?|Z|[A-Z]{3,4})$")


class Guesses:
    def __init__(self, tables: list[Table], csv: dict[str, Any]) -> None:
        """`csv` is what the user has set already."""
        self.tables = tables
        self.csv = csv
        self.stars = stars_of(tables)
        # The tables that the settings read.
        self.used = {star.sales for star in self.stars}

    def settings(self) -> dict[str, Any]:
        """By their names without `sales_`."""
        sources = {star.sales.name: self.source(star) for star in self.stars}
        settings: dict[str, Any] = next(iter(sources.values())) if len(sources) == 1 else {"sources": sources}
        if sum("customer_id" in source["columns"] for source in sources.values()) > 1:
            settings["shared_customers"] = Guess(False, "true, if equal ids in two sources are one customer")
        dates = [date for star in self.stars if (date := star.find("order_date"))]
        if any(OFFSET.search(value) for date in dates for value in date.table.values(date.name)[:100]):
            settings["timezone"] = Guess("UTC", "the zone in which your days begin")
        return settings | self.currencies()

    def source(self, star: Star) -> dict[str, Any]:
        sales = star.sales
        order_id = sales.find("order_id")
        is_line = bool(order_id) and order_id not in sales.keys and not star.is_of_returns
        per_order = sales.first_line_only(order_id) if order_id and is_line and sales.is_text else set()
        found = {role: column for role in ROLES if (column := star.find(role))}
        columns = self.columns(star, found, per_order)
        mapped = " ".join(str(guess.value) for guess in columns.values())
        of_lookups = (star.column(table, name) for table in star.joins for name in table.types)
        needed = star.needed_for([column for column in of_lookups if column.sql in mapped])
        self.used.update(needed)

        source: dict[str, Any] = {key: Guess(value) for key, value in sales.place.items()}
        if star.is_of_returns:
            source["row_is"] = Guess("return")
        else:
            source["row_is"] = Guess("line") if is_line else Guess("order", "line, if an order can have several rows")
        to_fill = [it.name for role, it in found.items() if it.name in per_order and role not in ("cost", "quantity")]
        csv = self.csv_of(sales, found.get("order_date"), {"fill_down": to_fill} if to_fill else {})
        source |= {"csv": csv} if csv.value else {}
        source |= (
            {"lookups": {it.name: self.lookup(star, it, found.get("order_date")) for it in needed}} if needed else {}
        )
        return source | {"columns": columns}

    def columns(self, star: Star, found: dict[str, Column], per_order: set[str]) -> dict[str, Guess]:
        columns = {role: Guess(found[role].sql) for role in ROLES[:4] if role in found}
        if "order_id" not in found and "id" in map(str.lower, star.sales.keys):
            columns["order_id"] = Guess("id", "is each row an order?")
        for role in ("order_id", "category", "country"):
            columns.setdefault(role, Guess("null", "none was found"))
        columns.setdefault("order_date", Guess("order_date", "none was found, so date= folders must give it"))
        columns["amount"] = amount_of(star, per_order)
        if not star.is_of_returns:
            columns |= discount_of(star, per_order)
        if "cost" in found:
            columns["cost"] = Guess(found["cost"].sql)
        elif "quantity" in found and "unit_cost" in found:
            columns["cost"] = Guess(f"{found['quantity'].sql} * {found['unit_cost'].sql}")
        return columns | {
            role: Guess(found[role].sql) for role in ("quantity", "customer_id", "currency") if role in found
        }

    def csv_of(self, table: Table, date: Column | None, more: dict[str, Any]) -> Guess:
        csv = more | self.csv
        formats = table.date_formats(date.name) if date and date.table is table and "date_format" not in csv else None
        if date is None or formats is None:
            return Guess(csv)
        if len(formats) == 1:
            return Guess(csv | {"date_format": formats[0]})
        choices = " or ".join(formats) or "a format"
        return Guess(csv | {"date_format": "?"}, f"{choices}, for dates such as {table.values(date.name)[0]!r}")

    def lookup(self, star: Star, table: Table, date: Column | None) -> Guess:
        join = star.joins[table]
        lookup: dict[str, Any] = table.place | {"key": quoted(join.key)}
        lookup |= {} if join.match.sql == lookup["key"] else {"match": join.match.sql}
        csv = self.csv_of(table, date, {})
        lookup |= {"csv": csv.value} if csv.value else {}
        gap = f"{1 - join.share:.1%} of the sampled values of {join.match.sql} have no match" if join.share < 1 else ""
        return Guess(lookup, "; ".join(filter(None, (csv.doubt, gap))))

    def currencies(self) -> dict[str, Guess]:
        columns = [column for star in self.stars if (column := star.find("currency"))]
        seen = sorted({value.strip().upper() for column in columns for value in column.table.values(column.name)})
        if len(seen) < 2:
            return {}
        code = "EUR" if "EUR" in seen else seen[0]
        rates = next(filter(is_of_rates, self.tables), None)
        return {
            "currency": Guess(code, f"the currency of the marts. The sales have {', '.join(seen)}"),
            "rates": self.rates(rates, code)
            if rates
            else Guess({"source": "rates.csv"}, "a table of day, currency and rate"),
        }

    def rates(self, table: Table, code: str) -> Guess:
        self.used.add(table)
        day = table.find("order_date") or "day"
        csv = self.csv_of(table, Column(table, day, day) if day in table.types else None, {})
        rates: dict[str, Any] = table.place | {"day": quoted(day)} | ({"csv": csv.value} if csv.value else {})
        if currencies_in(table):
            rates |= {"layout": "wide", "rate": "1 / rate", "base": "EUR"}
            return Guess(rates, f"these are taken for units that one euro buys, as the ECB's are. {csv.doubt}".strip())
        rate = str(table.find("rate"))
        rates |= {"currency": quoted(str(table.find("from"))), "rate": quoted(rate)}
        if to := table.find("to"):
            return Guess(rates | {"filter": f"{quoted(to)} = '{code}'"}, csv.doubt)
        if max(filter(None, table.numbers(rate)), default=0) > MOST_A_UNIT_IS_WORTH:
            rates["rate"] = f"1 / {quoted(rate)}"
        doubt = (
            f"rate must be what one unit is worth in {code}. For units that one {code} buys, it is 1 / {quoted(rate)}"
        )
        return Guess(rates, f"{doubt}. {csv.doubt}".strip())
