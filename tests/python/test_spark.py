"""The Spark target on a standalone master and worker, against the oracle and against DuckDB."""

import os
import shutil
import subprocess
import time
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from random import Random
from unittest import mock

import oracle
import pyarrow.parquet as pq
import pytest
from harness import MARTS, Job
from oracle import order, orders
from public_data import MAPPINGS, assert_monthly_sales, daily_files
from random_lake import DAYS, FEED, random_rows, write_file
from servers import free_ports, is_free

pytestmark = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pyspark = pytest.importorskip("pyspark", reason="needs the spark extra: uv run --extra spark pytest")
    if not shutil.which("java"):
        pytest.skip("Java is not on the PATH")
    folder, home, port = tmp_path_factory.mktemp("spark"), Path(pyspark.__file__).parent, free_ports(3)
    master = f"spark://127.0.0.1:{port}"
    environment = {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    roles = [
        ["master.Master", "--port", str(port), "--webui-port", str(port + 1)],
        [
            "worker.Worker",
            "--webui-port",
            str(port + 2),
            "--work-dir",
            folder,
            "--cores",
            "2",
            "--memory",
            "2g",
            master,
        ],
    ]
    with mock.patch.dict(os.environ, environment, SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false"):
        servers = []
        try:
            for role, *options in roles:
                command = [
                    home / "bin/spark-class",
                    f"org.apache.spark.deploy.{role}",
                    "--host",
                    "127.0.0.1",
                    *options,
                ]
                servers.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
                while is_free(port) and servers[0].poll() is None:
                    time.sleep(0.2)
            yield (
                {"spark_master": master, "spark_warehouse": folder / "warehouse", "spark_memory": "1g"},
                folder,
            )
            session = pyspark.sql.SparkSession.builder.getOrCreate()
            assert session.sparkContext.master == master
            session.stop()
        finally:
            for server in servers:
                server.terminate()
                server.wait()


class SparkJob(Job):
    def dbt(self, *arguments, **settings):
        return super().dbt(*arguments, "--target", "spark", **settings)

    def exported(self, mart):
        return pq.read_table(self.folder / "from_spark" / f"{mart}.parquet")


@pytest.fixture
def spark(tmp_path, cluster):
    job = SparkJob(tmp_path, cluster[1])
    job.settings = cluster[0] | {"source": job.lake, "export": tmp_path / "from_spark"}
    return job


def assert_parity(spark, job):
    job.build(**spark.settings | {"export": "export"})
    for mart in MARTS:
        tables = [spark.exported(mart), pq.read_table(job.folder / "export" / f"{mart}.parquet")]
        assert [(field.name, field.type) for field in tables[0].schema] == [
            (field.name, field.type) for field in tables[1].schema
        ]
        ours, theirs = (
            table.sort_by([(name, "ascending") for name in table.column_names[:4]]).to_pylist() for table in tables
        )
        close = [
            {name: pytest.approx(value) if isinstance(value, float) else value for name, value in row.items()}
            for row in theirs
        ]
        assert ours == close, mart


MODES = {
    "orders": {"row_is": "order", "timezone": "America/New_York", "dimensions": {"channel": "channel"}},
    "net lines": {
        "row_is": "line",
        "amount_is": "net",
        "timezone": "Europe/Berlin",
        "filter": "channel != 'test'",
    },
    "feed of lines": {"row_is": "line", **FEED},
}


@pytest.mark.parametrize("mode", MODES)
def test_mixed_files_give_the_oracles_marts(spark, job, mode):
    random, files = Random(mode), {}
    spark.settings |= {"as_of": "2024-03-31", "window_days": 25, "max_rejected_share": 1, **MODES[mode]}
    for number, day in enumerate(DAYS):
        clock = ["instant", "local", "instant", "date", "none"][number % 5]
        path = f"date={day:%Y-%m-%d}/it's {{a}}, [{number}] +%20.parquet"
        files[path] = [row for _ in range(3) for row in random_rows(random, day, clock)]
        write_file(random, spark.lake / path, files[path], clock, has_nanoseconds=False)
    extra = {
        "channel": "web",
        "version": 1,
        "deleted": False,
        "order_date": datetime(2024, 3, 10, 7, tzinfo=UTC),
    }
    amounts = {"A": "1.000001", "B": "1.000001", "C": "0.5", "D": "NaN", "E": "Infinity"}
    files["ties.parquet"] = [
        order(
            amount,
            category="tied",
            country=country,
            key=100 + ord(country),
            discount_rate=Decimal("0.123456"),
            **extra,
        )
        for country, amount in amounts.items()
    ]
    spark.write(
        "ties.parquet",
        [row | {"amount": float(row["amount"]), "order_id": row["key"]} for row in files["ties.parquet"]],
    )
    files["ties.parquet"] = [row | {"order_id": row["key"]} for row in files["ties.parquet"]]
    spark.write("_temporary/ignored.parquet", orders("1000"))

    outcome = spark.dbt("build") if mode == "orders" else spark.dbt("build", "--exclude-resource-type", "unit_test")
    assert outcome.success, outcome.log
    oracle.assert_marts(
        lambda mart: spark.exported(mart).to_pylist(), oracle.kept_rows(files, spark.settings), spark.settings
    )
    assert_parity(spark, job)


@pytest.mark.parametrize("name", MAPPINGS)
def test_the_public_data_sets(spark, job, name):
    for path, table in daily_files(name).items():
        spark.write(path, table)
    spark.settings |= {"row_is": "line", "columns": MAPPINGS[name]}
    spark.build()
    assert_monthly_sales(name, spark.exported("monthly_sales").to_pylist())
    assert_parity(spark, job)

    if name == "northwind":
        next(spark.lake.rglob("*.parquet")).unlink()
        spark.refused("sales_allow_removals")
        assert_monthly_sales(name, spark.exported("monthly_sales").to_pylist())


def test_what_spark_cannot_honour_is_refused_by_name(spark):
    file = spark.write("a.parquet", orders("1"))
    for name, value in {
        "freeze_before": "2024-01-01",
        "iceberg_catalog": "local",
        "memory_limit": "1GB",
    }.items():
        spark.refused(f"Spark cannot honour sales_{name}", **{name: value})
    scan, gate = (("build", "--select", f"+{model}") for model in ("int_file_summaries", "int_gate"))
    shutil.copy(file, spark.lake / "b.parquet")
    spark.refused("a.parquet and b.parquet", command=gate)
    spark.write("b.parquet", [{name: value for name, value in order().items() if name != "discount_rate"}])
    spark.refused("b.parquet has no column discount_rate", command=scan)
    spark.write("_delta_log/0.json", orders("1"))
    spark.refused("Delta", command=scan)


def test_text_that_is_no_number_is_not_taken_for_no_discount(spark):
    rows = [("10", "SALE"), ("", "SALE"), ("n/a", "SALE"), ("20", "NONE")]
    spark.write("a.parquet", [order("100", percent=percent, code=code) for percent, code in rows])
    spark.build(row_is="order", columns={"discount_rate": "case when code = 'SALE' then percent / 100 end"})
    assert spark.exported("daily_sales")["net_revenue"].to_pylist() == [90 + 100 + 100]
    assert spark.exported("rejected_rows").to_pylist() == [
        {"path": "a.parquet", "reason": "discount outside 0 to 1", "row_count": 1}
    ]


def test_duckdb_reads_what_spark_writes(spark, job):
    """INT96 times, escaped and null partition values, checksum files and _SUCCESS."""
    assert spark.dbt("show", "--inline", "select 1").success
    session = pytest.importorskip("pyspark.sql").SparkSession.builder.getOrCreate()
    session.sql("""
        select 1 as order_id, timestamp '2024-01-05 23:30:00Z' as order_date, 'books' as category, country,
            cast(9.8 as float) as amount, cast(0.5 as decimal(20, 3)) as discount_rate
        from values ('a/b:c'), (null) as countries (country)
    """).write.mode("overwrite").partitionBy("country").parquet(str(job.lake))
    job.build(timezone="Asia/Tokyo")
    assert job.tuples("select day(day), country, net_revenue from daily_sales order by 2") == [
        (6, "Unknown", Decimal("4.9")),
        (6, "a/b:c", Decimal("4.9")),
    ]
