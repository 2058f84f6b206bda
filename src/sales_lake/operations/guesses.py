"""Guesses the settings for a lake from the names of its columns and a sample of its rows."""

import re
from dataclasses import dataclass, field
from typing import Any

# For each role, the names that people give it, best first, without case or punctuation.
NAMES = {
    "order_id": r"order(id|key|no|num|number)|(invoice|receipt|transaction|sale|ticket)(id|key|no|num|number)?|order",
    "order_date": r"order(date|time|edat)|(invoice|sale|transaction|purchase)(date|time)"
    r"|(created|sold)(at|on)|date|timestamp|day",
    "category": r"(product)?category(name)?|department|producttype",
    "country": r"countryname|(ship|shipping|billing)?country|market|countrycode",
    "customer_id": r"(customer|client|buyer|user)(id|key|no|number)",
    "currency": r"currency(code)?",
    "quantity": r"quantity|qty|units",
    "total": r"amount|(line|gross|sales?)(total|amount)|total|revenue|sales",
    "price": r"(unit|item)price|price",
    "net_price": r"netprice",
    "cost": r"(total|line)cost|cogs",
    "unit_cost": r"unitcost",
    "discount": r"discount(rate|pct|percent|amount)?",
    "rate": r"(exchange|fx)?rate|exchange",
    "from": r"(from|source|base)currency|currency(code)?",
    "to": r"(to|target|quote)currency",
}
DOUBT = "  # CHECK: "


@dataclass
class Table:
    name: str
    source: str
    types: dict[str, str]
    rows: list[dict[str, Any]]
    keys: set[str] = field(default_factory=set)  # The columns that are unique in the sample.

    def find(self, role: str) -> str | None:
        plain = {re.sub(r"[\W_]", "", column.lower()): column for column in self.types}
        choices = re.findall(r"(?:\([^)]*\)|[^|(])+", NAMES[role])
        return next((plain[name] for choice in choices for name in plain if re.fullmatch(choice, name)), None)

    def values(self, column: str) -> list[Any]:
        return [row[column] for row in self.rows if row[column] is not None]


def quoted(column: str) -> str:
    return column if re.fullmatch(r"[A-Za-z_]\w*", column) else '"' + column.replace('"', '""') + '"'


def scalar(value: str) -> str:
    """As YAML."""
    is_plain = re.fullmatch(r"[\w/.][\w/.*() =-]*", value) and value != "null"
    return value if is_plain else "'" + value.replace("'", "''") + "'"


class Star:
    """The sales are the table with most of their roles. A table whose key they hold is a lookup."""

    def __init__(self, tables: list[Table]) -> None:
        self.sales = max(
            tables, key=lambda it: sum(bool(it.find(role)) for role in ("order_id", "quantity", "total", "price"))
        )
        others = [table for table in tables if table is not self.sales]
        self.rates = next((table for table in others if table.find("rate") and table.find("from")), None)
        self.joined, self.matches = [self.sales], dict[str, tuple[str, str]]()
        for known in self.joined:
            for table in others:
                shared = [
                    key
                    for key in table.types
                    if key in table.keys and key in known.types and re.search("(?i)(key|id|no|code)$", key)
                ]
                if shared and table is not self.rates and table not in self.joined:
                    self.joined.append(table)
                    self.matches[table.name] = shared[0], self.spelt(known, shared[0])
        self.used = {self.sales.name}

    def spelt(self, table: Table, column: str) -> str:
        return quoted(column) if table is self.sales else f"{table.name}.{quoted(column)}"

    def find(self, role: str) -> tuple[str, list[Any]] | None:
        """Its expression, and its values in the sample."""
        found = ((table, table.find(role)) for table in self.joined)
        return next(((self.spelt(table, column), table.values(column)) for table, column in found if column), None)

    def columns(self) -> dict[str, tuple[str, str]]:
        """Each role's expression, and what is in doubt about it."""
        found = {role: each[0] for role in NAMES if (each := self.find(role))}
        columns: dict[str, tuple[str, str]] = {
            role: (found[role], "") for role in ("order_id", "order_date", "category", "country") if role in found
        }
        for role in ("order_id", "category", "country"):
            columns.setdefault(role, ("null", "none was found"))
        columns.setdefault("order_date", ("order_date", "none was found, so date= folders must give it"))
        quantity, price = found.get("quantity"), found.get("price")
        if total := self.sales.find("total"):
            columns["amount"] = quoted(total), "add sales_amount_is: net if the discount is already taken off"
        elif price:
            columns["amount"] = (f"{quantity} * {price}", "") if quantity else (price, "no quantity was found")
        else:
            columns["amount"] = "amount", "none was found"
        if quantity and price and "net_price" in found and not total:
            columns["discount_amount"] = f"{quantity} * ({price} - {found['net_price']})", ""
        else:
            columns |= self.discount()
        if "cost" in found or (quantity and "unit_cost" in found):
            columns["cost"] = found.get("cost") or f"{quantity} * {found['unit_cost']}", ""
        return columns | {role: (found[role], "") for role in ("quantity", "customer_id", "currency") if role in found}

    def discount(self) -> dict[str, tuple[str, str]]:
        column, values = self.find("discount") or ("0", [])
        sizes = [
            float(number[0].replace(",", "."))
            for value in values
            if (number := re.fullmatch(r"-?\d+[.,]?\d*", str(value)))
        ]
        if re.search("(?i)pct|percent", column):
            return {"discount_rate": (f"{column} / 100", "")}
        if "amount" in column.lower() or max(map(abs, sizes), default=0) > 1:
            sign = "-" if sum(sizes) < 0 else ""
            return {"discount_amount": (sign + column, "" if "amount" in column.lower() else "or is it a percentage?")}
        return {"discount_rate": (column, "")}

    def settings(self) -> list[str]:
        columns, order_id = self.columns(), self.sales.find("order_id")
        is_line = order_id and order_id not in self.sales.keys
        lines = ["vars:", f"  sales_source: {scalar(self.sales.source)}"]
        lines.append(
            "  sales_row_is: line"
            if is_line
            else f"  sales_row_is: order{DOUBT}line, if an order can have several rows"
        )
        if any("TIME ZONE" in type for type in self.sales.types.values()):
            lines.append(f"  sales_timezone: UTC{DOUBT}the zone in which your days begin")
        dates = (self.find("order_date") or ("", []))[1]
        if any(re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d", str(value)) for value in dates):
            lines.append(f"  sales_csv: {{date_format: '?'}}{DOUBT}%d/%m/%Y or %m/%d/%Y, for dates such as {dates[0]}")
        if self.matches:
            lines.append("  sales_lookups:")
        for table in self.joined[1:]:
            key, match = self.matches[table.name]
            more = "" if match == quoted(key) else f", match: {scalar(match)}"
            lines.append(f"    {table.name}: {{source: {scalar(table.source)}, key: {scalar(quoted(key))}{more}}}")
        lines.append("  sales_columns:")
        lines += [f"    {role}: {scalar(sql)}{doubt and DOUBT + doubt}" for role, (sql, doubt) in columns.items()]
        return lines + self.currencies()

    def currencies(self) -> list[str]:
        seen = sorted({str(value).strip().upper() for value in (self.find("currency") or ("", []))[1]})
        if len(seen) < 2:
            return []
        code = "EUR" if "EUR" in seen else seen[0]
        lines = [f"  sales_currency: {code}{DOUBT}the currency of the marts. The sales have {', '.join(seen)}"]
        if not (rates := self.rates):
            return [*lines, f"  sales_rates: {{source: rates.csv}}{DOUBT}a table of day, currency and rate"]
        roles = {"day": "order_date", "currency": "from", "rate": "rate"}
        parts = [f"{key}: {scalar(quoted(rates.find(role) or key))}" for key, role in roles.items()]
        parts += [f"filter: {scalar(f'{quoted(to)} = {code!r}')}"] if (to := rates.find("to")) else []
        return [*lines, f"  sales_rates: {{source: {scalar(rates.source)}, {', '.join(parts)}}}"]
