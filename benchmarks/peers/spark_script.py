"""Spark in local mode, with as many shuffle partitions as suit one machine."""

import os

from pyspark.sql import SparkSession

from benchmarks.peers.task import given_task

task = given_task()
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.memory", "4g")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", str(os.cpu_count()))
    .config("spark.sql.codegen.aggregate.map.vectorized.enable", "true")
    .config("spark.sql.session.timeZone", task.zone)
    .getOrCreate()
)
spark.read.parquet(task.lake).createOrReplaceTempView("orders")
spark.sql("""
    select
        trunc(order_date, 'month') as month, category, country,
        count_if(amount >= 0) as total_orders, count_if(amount >= 0) as total_lines,
        sum(amount * (1 - discount_rate)) as net_revenue
    from orders group by all
""").write.mode("overwrite").parquet(task.answer)
spark.stop()
