"""Guesses a row's amount and discount, and tries them against the table's own totals."""

import re
from decimal import Decimal
from typing import NamedTuple

from sales_lake.operations.inspection.stars import Column, Star
from sales_lake.operations.inspection.tables import plain

CENT = Decimal("0.011")


class Guess(NamedTuple):
    value: object
    doubt: str = ""


def amount_of(star: Star, per_order: set[str]) -> Guess:
    """`per_order` has the columns that only an order's first line fills."""
    name = star.sales.find("total")
    total = star.column(star.sales, name) if name and name not in per_order else None
    quantity = star.find("quantity")
    price = star.find("price")
    if quantity and price:
        product = f"{quantity.sql} * {price.sql}"
        if price.table is not star.sales:
            doubt = "it is the price in a lookup, which may have changed since the sale"
            return Guess(total.sql, tax_doubt(total)) if total else Guess(product, doubt)
        if not total or is_product(star, total, quantity, price):
            return Guess(product)
        if plain(total.name) == "total":
            return Guess(product, f"{total.name} differs from this. Does it have tax or shipping, or the whole order?")
    if total:
        return Guess(total.sql, "" if star.is_of_returns else tax_doubt(total))
    return Guess(price.sql, "no quantity was found") if price else Guess("amount", "none was found")


def tax_doubt(total: Column) -> str:
    return f"add sales_amount_is: net if the discount is already taken off. Has {total.name} tax in it?"


def is_product(star: Star, total: Column, quantity: Column, price: Column) -> bool:
    """Whether each row's total is its quantity times its price, before or after its discount."""
    sales = star.sales
    if quantity.table is not sales:
        return False
    discount = sales.find("discount")
    discounts = sales.numbers(discount) if discount else [None] * len(sales.rows)
    rows = zip(
        sales.numbers(total.name), sales.numbers(quantity.name), sales.numbers(price.name), discounts, strict=True
    )
    for given, count, each, off in rows:
        if given is not None and count is not None and each is not None:
            gross = count * each
            off = abs(off or Decimal())
            ways = (gross, gross - off, gross * (1 - off), gross * (1 - off / 100))
            if all(abs(given - way) > CENT for way in ways):
                return False
    return True


def discount_of(star: Star, per_order: set[str]) -> dict[str, Guess]:
    quantity, price, net_price = (star.find(role) for role in ("quantity", "price", "net_price"))
    if quantity and price and net_price:
        return {"discount_amount": Guess(f"{quantity.sql} * ({price.sql} - {net_price.sql})")}
    discount = star.find("discount")
    if not discount:
        return {"discount_rate": Guess(0)}
    sizes = [size for size in discount.table.numbers(discount.name) if size]
    is_above_one = max(map(abs, sizes), default=0) > 1
    if re.search("(?i)pct|percent", discount.name):
        if is_above_one:
            return {"discount_rate": Guess(f"{discount.sql} / 100")}
        return {"discount_rate": Guess(discount.sql, "divide it by 100 if 1 means 1%")}
    is_named_amount = "amount" in discount.name.lower()
    if not is_named_amount and not is_above_one:
        return {"discount_rate": Guess(discount.sql)}
    if discount.table is not star.sales:
        return {"discount_rate": Guess(0, f"{discount.sql} is not a line's own, and would count once for each")}
    doubt = "" if is_named_amount else "or is it a percentage?"
    if discount.name in per_order:
        doubt = "it is the whole order's, and must not exceed the first line's amount"
    return {"discount_amount": Guess("-" * (sum(sizes) < 0) + discount.sql, doubt)}
