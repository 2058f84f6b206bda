"""Which tables hold sales or returns, and which are their lookups. Each join is tried on the sample."""

import re
from typing import NamedTuple

from sales_lake.operations.inspection.tables import Table, plain, quoted

KEY = re.compile(r"(id|key|no|number|code|sku)$")
RETURNS = re.compile(r"return|refund|credit")
LEAST_SHARE = 0.5


class Column(NamedTuple):
    table: Table
    name: str
    sql: str


class Join(NamedTuple):
    key: str
    match: Column
    # Of the sampled values of `match`, the share that the lookup has.
    share: float


class Star:
    def __init__(self, sales: Table, others: list[Table]) -> None:
        self.sales = sales
        self.joins: dict[Table, Join] = {}
        self.tables = [sales]
        for known in self.tables:
            for table in others:
                if table not in self.tables and (join := self.join(known, table)):
                    self.tables.append(table)
                    self.joins[table] = join

    def join(self, known: Table, table: Table) -> Join | None:
        columns = {plain(column): column for column in known.types}
        for key in table.keys:
            match = next((columns[each] for each in names_of_match(table, key) if each in columns), None)
            if match and (share := table.share_held(key, known.values(match))) >= LEAST_SHARE:
                return Join(key, self.column(known, match), share)
        return None

    def column(self, table: Table, name: str) -> Column:
        return Column(table, name, quoted(name) if table is self.sales else f"{table.name}.{quoted(name)}")

    def find(self, role: str) -> Column | None:
        """In the nearest table that has one."""
        found = ((table, table.find(role)) for table in self.tables)
        return next((self.column(table, name) for table, name in found if name), None)

    def needed_for(self, columns: list[Column]) -> list[Table]:
        """The lookups that have those columns, and all that it takes to match them."""
        needed = {column.table for column in columns}
        for table in reversed(self.joins):
            if table in needed:
                needed.add(self.joins[table].match.table)
        return [table for table in self.joins if table in needed]

    @property
    def is_of_returns(self) -> bool:
        return is_of_returns(self.sales)


def names_of_match(table: Table, key: str) -> list[str]:
    """What other tables call that key. The `id` of products is their `product_id`, and never their own `id`."""
    if plain(key) != "id":
        return [plain(key)] if KEY.search(plain(key)) else []
    name = plain(table.name).removeprefix("dim")
    singulars = (name, name.removesuffix("s"), re.sub("ies$", "y", name), name[:-2])
    return [f"{singular}id" for singular in singulars]


def is_of_returns(table: Table) -> bool:
    return bool(RETURNS.search(table.name))


def is_of_rates(table: Table) -> bool:
    is_long = bool(table.find("rate") and table.find("from"))
    return is_long or bool(table.find("order_date") and currencies_in(table))


def currencies_in(table: Table) -> list[str]:
    """Its columns, if all but one are named as currencies are."""
    codes = [column for column in table.types if re.fullmatch("[A-Z]{3}", column)]
    return codes if len(codes) == len(table.types) - 1 else []


def stars_of(tables: list[Table]) -> list[Star]:
    """One for each table of sales, and then one for each of returns."""
    tables = [table for table in tables if not is_of_rates(table)] or tables
    likely = [table for table in tables if may_hold_sales(table)]
    headers = {table for table in likely for lines in likely if is_header(table, lines)}
    sales = [table for table in likely if table not in headers]
    stars = [Star(table, [other for other in tables if other not in sales]) for table in sales]
    stars = [star for star in stars if star.sales.find("total") or star.find("price")]
    if all(star.is_of_returns for star in stars):
        best = max(
            tables, key=lambda it: sum(bool(it.find(role)) for role in ("order_id", "quantity", "total", "price"))
        )
        return [Star(best, tables)]
    return sorted(stars, key=lambda star: star.is_of_returns)


def may_hold_sales(table: Table) -> bool:
    """Products have prices too, and stock has quantities."""
    has_money = table.find("total") or (table.find("price") and table.find("order_id"))
    is_of_orders = table.find("order_id") or is_of_returns(table)
    is_dated_item = table.find("order_date") and table.find("quantity") and (table.find("price") or table.find("total"))
    return bool(
        (is_of_orders and (has_money or table.find("quantity")))
        or is_dated_item
        or (has_money and table.find("order_date"))
    )


def is_header(table: Table, lines: Table) -> bool:
    if table is lines or is_of_returns(table) or is_of_returns(lines) or table.find("quantity"):
        return False
    join = Star(lines, [table]).joins.get(table)
    has_lines = lines.find("quantity") or not lines.find("order_date")
    return bool(join and has_lines and join.match.name == lines.find("order_id"))
