"""Spark in local mode, with as many shuffle partitions as suit one machine."""

import os
import sys

from pyspark.sql import SparkSession

lake, answer, zone = sys.argv[1:]
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
spark = (
    SparkSession.builder.master("local[*]")
    .config("spark.driver.memory", "4g")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", str(os.cpu_count()))
    .config("spark.sql.codegen.aggregate.map.vectorized.enable", "true")
    .config("spark.sql.session.timeZone", zone)
    .getOrCreate()
)
spark.read.parquet(lake).createOrReplaceTempView("orders")
spark.sql("""
    select
        trunc(order_date, 'month') as month, category, country,
        count_if(amount >= 0) as total_lines, sum(amount * (1 - discount_rate)) as net_revenue
    from orders group by all
""").write.mode("overwrite").parquet(answer)
spark.stop()
