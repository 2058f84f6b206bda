"""A small database with marts, for calling the publishers directly."""

import itertools
from datetime import date

import duckdb
from servers import Relay

from sales_lake.publish.builds import Build
from sales_lake.publish.exports import Mart

clock = itertools.count(1)


class Database:
    """`sales` gives each day's revenue, as in {"2024-01-05": 1}."""

    def __init__(self, sales, source="/lake"):
        self.connection, self.source, self.ids = duckdb.connect(), source, []
        self.holds(sales)

    def holds(self, sales):
        self.connection.execute("""
            create or replace table daily_sales (
                day date, category varchar, country varchar, total_lines bigint, net_revenue decimal(38, 12)
            )
        """)
        for day, revenue in sales.items():
            self.connection.execute("insert into daily_sales values (?, 'books', 'US', 1, ?)", [day, revenue])
        self.define(
            "monthly_sales",
            "select date_trunc('month', day)::date as month, sum(net_revenue) as net_revenue "
            "from daily_sales group by 1",
        )

    def define(self, name, sql):
        self.connection.execute(f"create or replace table {name} as {sql}")

    def marts(self):
        sql = "select concat(sum(hash(_row)), typeof(any_value(_row))), count(*) from {} as _row"
        names = [name for (name,) in self.connection.sql("show tables").fetchall()]
        return [Mart(name, f'"main"."{name}"', *self.connection.sql(sql.format(name)).fetchall()[0]) for name in names]

    def start(self, freeze_before=None, replace=False, allow_removals=False):
        now = next(clock)
        self.ids.append(f"build-{now:06}")
        freeze = freeze_before and date.fromisoformat(freeze_before)
        return Build(self.ids[-1], self.source, now, list(self.ids), replace, freeze, "daily_sales", allow_removals)


def lose_one_answer(relay, method, status):
    """The next request with `method` reaches the server, but its client sees `status`. Returns what is left to lose."""
    pending = [status]

    class Losing(Relay):
        def send_response_only(self, code, message=None):
            is_lost = pending and self.command == method and code in (200, 201)
            super().send_response_only(pending.pop() if is_lost else code, message)

    relay.RequestHandlerClass = Losing
    return pending
