"""DuckDB, by someone who knows its fast paths, and that an order lies in one day and one country."""

import duckdb

from benchmarks.peers.task import given_task

task = given_task()
connection = duckdb.connect(config={"preserve_insertion_order": False, "enable_external_file_cache": False})
connection.execute("set timezone = ?", [task.zone])

SALES = f"read_parquet('{task.lake}/date=*/*.parquet', hive_partitioning = true)"
CSV_TYPES = {
    "order_id": "bigint",
    "order_date": "timestamptz",
    "category": "varchar",
    "country": "varchar",
    "amount": "decimal(10, 2)",
    "discount_rate": "decimal(3, 2)",
}
# A plain cast of an instant to a date looks the zone up for every row.
DAY_OF_TIME = "make_timestamp(epoch_us(order_date))::date" if task.zone == "UTC" else "order_date::date"
DAY = "date" if task.trusts_folders else DAY_OF_TIME
SUMS = "count(*) filter (amount >= 0) as lines, sum(amount) as gross, sum(amount * discount_rate) as discount"
SUMS_AGAIN = "count(*) as orders, sum(lines) as lines, sum(gross) as gross, sum(discount) as discount"


def sum_days(rows: str) -> None:
    connection.execute(f"""
        create table days as select {DAY} as day, category, country, {SUMS}, lines as orders from {rows} group by all
    """)


def orders() -> None:
    sum_days(f"read_parquet('{task.lake}/**/*.parquet')")


def csv() -> None:
    options = f"auto_detect = false, header = true, hive_partitioning = true, columns = {CSV_TYPES}"
    sum_days(f"read_csv('{task.lake}/*/*.csv', {options})")


def feed() -> None:
    connection.execute(f"""
        create table newest as select order_id, max(version) as newest from {SALES} group by 1 having count(*) > 1
    """)
    sum_days(f"{SALES} left join newest using (order_id) where newest is null or version = newest")


def lines() -> None:
    connection.execute(f"""
        create table parts as select order_id, {DAY} as day, country, category, {SUMS} from {SALES} group by all;
        create table days as select day, country, category, {SUMS_AGAIN} from parts group by all;
        create table totals as select day, country, count(distinct order_id) as orders from parts group by all
    """)


def star() -> None:
    side = f"{task.lake}/_side"
    connection.execute(f"""
        create table parts as
        select
            order_id, date as day, country, customer_id, category, lines,
            gross * coalesce(rate, 1) as gross, discount * coalesce(rate, 1) as discount
        from (
            select order_id, category, {SUMS}
            from {SALES} join '{side}/products.parquet' using (product_id) group by all
        )
        join read_parquet('{side}/orders/*/*.parquet', hive_partitioning = true) as headers using (order_id)
        left join '{side}/rates.parquet' as rates on rates.currency = headers.currency and rates.day = headers.date;

        create table days as select day, country, category, {SUMS_AGAIN} from parts group by all;
        create table whole as
        select order_id, day, country, customer_id, sum(gross - discount) as net from parts group by all;
        create table totals as select day, country, count(*) as orders from whole group by all;

        create table months as
        select
            customer_id, date_trunc('month', day) as month, min(day) as first_day, max(day) as last_day,
            count(*) as orders, sum(net) as net
        from whole group by all;
        create table customers as
        select customer_id, min(first_day) as first_day, max(last_day), sum(orders), sum(net) from months group by 1;
        create table cohorts as
        select date_trunc('month', customers.first_day), month, count(*), sum(net)
        from months join customers using (customer_id) group by all
    """)


{"orders": orders, "csv": csv, "feed": feed, "lines": lines, "star": star}[task.kind]()
connection.sql("""
    select
        date_trunc('month', day)::date as month, category, country,
        sum(orders) as total_orders, sum(lines) as total_lines, sum(gross - discount) as net_revenue
    from days group by all
""").write_parquet(f"{task.answer}/answer.parquet")
