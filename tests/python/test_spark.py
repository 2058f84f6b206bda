"""The Spark target on a standalone master with two workers, against the oracle."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random
from unittest import mock

import oracle
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from contoso import follow_the_company
from deltalake import write_deltalake
from oracle import order, orders
from random_lake import DAYS, FEED, random_rows, write_file
from servers import free_ports, is_free
from test_downloads import csv
from test_table_schemas import NO_OTHERS, written_by_spark

# One group, so that one process starts both the cluster and the lab.
pytestmark = [pytest.mark.xdist_group("lab"), pytest.mark.slow]

SPARK = ("--target", "spark")
SCAN = ("run", *SPARK, "--select", "+int_file_summaries")
WINDOW = {"as_of": "2024-03-31", "window_days": 45, "max_rejected_share": 1, "allow_removals": True}
# The first task to find the fuse takes its whole worker down, after writing a part and before reporting it.
SELF_DESTRUCT = """
import contextlib, os, shutil, signal

def move(source, target, move=shutil.move):
    move(source, target)
    with contextlib.suppress(FileNotFoundError):
        os.remove(os.environ["FUSE"])
        with open(os.environ["FUSE"] + ".blown", "w") as note:
            note.write(f"{os.environ['WORKER']} {target}")
        os.killpg(os.getsid(0), signal.SIGKILL)
        os._exit(1)

shutil.move = move
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.port, self.servers = folder, free_ports(4), {}
        self.master = f"spark://127.0.0.1:{self.port}"
        (folder / "sitecustomize.py").write_text(SELF_DESTRUCT)

    def start(self, name, port, role, *options):
        environment = {
            "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
            "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
            "SPARK_LOCAL_DIRS": str(self.folder),
            "PYTHONPATH": str(self.folder),
            "FUSE": str(self.folder / "fuse"),
            "WORKER": str(name),
            "AWS_CONFIG_FILE": str(self.folder / "aws_config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(self.folder / "aws_credentials"),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = [f"{os.environ['SPARK_HOME']}/bin/spark-class", f"org.apache.spark.deploy.{role}"]
        with (self.folder / f"{name}.log").open("w") as log:
            self.servers[name] = subprocess.Popen(
                [*command, "--host", "127.0.0.1", "--webui-port", str(port), *options],
                env={key: value for key, value in os.environ.items() if not key.startswith("AWS_")} | environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        while is_free(port):
            assert self.servers[name].poll() is None, (self.folder / f"{name}.log").read_text()
            time.sleep(0.1)

    def start_worker(self, number):
        options = ["--work-dir", self.folder / f"work_{number}", "--cores", "1", "--memory", "1g", self.master]
        self.start(number, self.port + 1 + number, "worker.Worker", *options)

    def kill(self, name):
        with suppress(ProcessLookupError):
            os.killpg(self.servers[name].pid, signal.SIGKILL)
        self.servers.pop(name).wait()

    def context(self):
        """Executors take seconds to start, so most builds borrow these."""
        from pyspark import SparkConf, SparkContext

        settings = {
            "spark.executor.memory": "600m",
            "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.cores.max": "2",
            "spark.ui.enabled": "false",
            "spark.log.level": "OFF",
        }
        return SparkContext.getOrCreate(SparkConf().setMaster(self.master).setAll(list(settings.items())))

    def stop_context(self):
        if context := sys.modules["pyspark"].SparkContext._active_spark_context:
            context.stop()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    pyspark = pytest.importorskip("pyspark", reason="needs the spark extra: uv run --extra spark pytest")
    if not shutil.which("java"):
        pytest.skip("Java is not on the PATH")
    home = str(Path(pyspark.__file__).parent)
    environment = {"SPARK_HOME": home, "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    with mock.patch.dict(os.environ, environment, PYSPARK_PYTHON=sys.executable):
        cluster = Cluster(tmp_path_factory.mktemp("spark"))
        try:
            cluster.start("master", cluster.port + 1, "master.Master", "--port", str(cluster.port))
            for number in (1, 2):
                cluster.start_worker(number)
            yield cluster
        finally:
            cluster.stop_context()
            for name in list(cluster.servers):
                cluster.kill(name)


@pytest.fixture
def job(job, cluster):
    job.settings |= {"spark_master": cluster.master, "spark_memory": "600m", **WINDOW}
    return job


class Lake:
    """Random files from mixed writers, and the rows that they stand for."""

    def __init__(self, job, seed):
        self.job, self.random, self.files = job, Random(seed), {}

    def add(self, *numbers):
        for number in numbers:
            day, clock = DAYS[number % len(DAYS)], ["instant", "local", "date"][number % 3]
            path = f"date={day:%Y-%m-%d}/it's [{number}].parquet"
            self.files[path] = [row for _ in range(4) for row in random_rows(self.random, day, clock)]
            for row in self.files[path]:
                row["version"] = row["version"] and row["version"] * 100 + number
                row["customer_id"] = row["key"]
            write_file(self.random, self.job.lake / path, self.files[path], clock)

    def remove(self, path):
        (self.job.lake / path).unlink()
        del self.files[path]

    def kept(self):
        return oracle.kept_rows(self.files, self.job.settings)

    def check(self, kept=None):
        oracle.assert_marts(lambda mart: self.job.rows(f"from {mart}"), kept or self.kept(), self.job.settings)


def parts(job):
    return set((job.folder / "spark-warehouse").rglob("*.parquet"))


def jobs_run(cluster):
    return max(cluster.context().statusTracker().getJobIdsForGroup(), default=-1)


def test_order_rows_with_a_lookup_and_a_macro(job, cluster):
    regions = {"web": "Online", "Web": "Online", "shop": "Street"}
    pq.write_table(pa.table({"channel": list(regions), "region": list(regions.values())}), job.folder / "shops.parquet")
    job.execute("create macro shouted(word, ending := '!') as upper(word) || ending")
    job.settings |= {"row_is": "order", "timezone": "America/New_York", "columns": {"country": "shouted(shop.region)"}}
    job.settings["lookups"] = {"shop": {"source": "shops.parquet", "key": "channel"}}
    lake = Lake(job, "orders")

    def check():
        shown = {channel: f"{region.upper()}!" for channel, region in regions.items()}
        lake.check([row | {"country": shown.get(row["channel"])} for row in lake.kept()])

    lake.add(*range(6))
    cluster.stop_context()
    assert f"Starting Spark on {cluster.master}" in job.build(*SPARK)
    assert "Registered app Sales Lake" in (cluster.folder / "master.log").read_text()
    check()
    assert pq.read_table(job.folder / "export/spark/daily_sales.parquet").num_rows == len(job.rows("from daily_sales"))
    assert "Starting Spark" not in job.build(*SPARK)

    before = jobs_run(cluster)
    lake.add(6)
    job.build(*SPARK)
    assert (job.files_read, jobs_run(cluster) - before) == (1, 1)
    lake.add(7)
    job.build()
    assert job.files_read == 1
    check()
    assert not (job.folder / "spark-warehouse").exists()


def test_the_example_star_with_its_lines_in_a_delta_table(job, cluster):
    job.use_the_example_star()
    for file in (job.folder / "lines").iterdir():
        write_deltalake(job.folder / "table", pyarrow.csv.read_csv(file), mode="append", schema_mode="merge")
    job.settings["sources"]["web"]["source"] = "table"
    cluster.context()
    job.build(*SPARK)
    assert parts(job)
    # March is 20 + 50 + 12 * 0.92 + 10, and April 10 - 50 + 120 * 0.9 - 10.
    sql = "select total_orders, net_revenue from monthly_totals where level = 'all' order by month"
    assert job.tuples(sql) == [(3, Decimal("91.04")), (2, 58)]


def test_tidied_files_overlaps_and_deleted_rows_reach_the_workers(job, cluster):
    table = written_by_spark("table-with-dv-small", job.folder)
    job.write("a.csv", csv(100, 200, end="Total,,,,300,\n").replace("books", "Café").encode("cp1252"))
    job.write("b.csv", csv(200, 400, first_id=2).replace("books", "Café"))
    deleted = {"source": str(table), "columns": NO_OTHERS | {"amount": "value"}}
    job.settings = {"row_is": "order", "sources": {"a": {"source": "lake", "unique_key": "order_id"}, "b": deleted}}
    cluster.context()
    job.build(*SPARK)
    assert job.gross == 700 + 36


def test_contoso_as_a_company_of_three_sources(job, cluster):
    cluster.context()
    follow_the_company(job, *SPARK)
    assert parts(job)


def test_lines_and_customers_go_back_and_forth_and_keep_frozen_days(job, cluster):
    job.settings |= {"row_is": "line", "timezone": "Europe/Berlin", "columns": {"customer_id": "key"}}
    lake = Lake(job, "lines")
    cluster.context()
    lake.add(4)
    job.build()
    lake.add(0, 1, 2, 3, 5, 6)
    job.build(*SPARK)
    assert job.files_read == 6
    lake.check()
    revenue = Counter()
    for row in (row for row in lake.kept() if row["key"] is not None):
        revenue[str(row["key"])] += row["gross"] - row["discount"]
    assert dict(job.tuples("select customer_id::varchar, net_revenue from sales_customers")) == revenue
    stored = "select count(*) from main_state.int_file_rows"
    first, *others = map(len, lake.files.values())
    assert (job.value(f"{stored}_local"), job.value(stored)) == (first, first + sum(others))
    assert sum(pq.read_metadata(part).num_rows for part in parts(job)) == sum(others)

    # Orders span months, so a new file makes a frozen month count its rows again, those of a file that is gone too.
    job.settings["freeze_before"] = "2024-03-01"
    frozen = [row for row in lake.kept() if row["day"] < date(2024, 3, 1)]
    gone = next(path for path in lake.files if "02-01" in path)
    lake.remove(gone)
    lake.add(15)
    job.build(*SPARK)
    assert job.files_read == 1
    lake.check(frozen + [row for row in lake.kept() if row["day"] >= date(2024, 3, 1)])

    lake.add(17)
    with mock.patch.dict(sys.modules, {name: None for name in sys.modules if name.startswith("pyspark")}):
        job.build()
    lake.check(frozen + [row for row in lake.kept() if row["day"] >= date(2024, 3, 1)])

    shutil.rmtree(job.folder / "spark-warehouse")
    job.refused(f"has lost the rows of {gone}", "without sales_freeze_before")
    job.build(freeze_before=None, allow_reopening=True, allow_removals=True)
    lake.check()


def test_a_feed_on_s3_with_the_warehouse_there_too(job, cluster, s3):
    job.settings |= {"row_is": "line", "source": f"{s3.prefix}/lake", "spark_warehouse": f"{s3.prefix}/work", **FEED}
    lake = Lake(job, "feed")
    cluster.context()

    def deliver(*numbers):
        before = set(lake.files)
        lake.add(*numbers)
        for path in lake.files.keys() - before:
            s3.pipe_file(f"{s3.prefix}/lake/{path}", (job.lake / path).read_bytes())

    deliver(*range(5))
    (cluster.folder / "aws_config").write_text(f"[default]\nendpoint_url = {os.environ['AWS_ENDPOINT_URL']}\n")
    job.refused("On the Spark worker", "needs the cloud's credentials of its own", command=SCAN)
    keys = (f"{name.lower()} = {os.environ[name]}\n" for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))
    (cluster.folder / "aws_credentials").write_text("[default]\n" + "".join(keys))
    log = job.build(*SPARK)
    lake.check()
    rows = sum(pq.read_metadata(part, filesystem=s3).num_rows for part in s3.find(f"{s3.prefix}/work"))
    assert rows == sum(map(len, lake.files.values()))

    for target, number in (("spark", 5), ("dev", 6)):
        deliver(number)
        log += job.build("--target", target)
        assert job.files_read == 1
        lake.check()
    logs = [file.read_text() for file in cluster.folder.glob("work_*/*/*/stderr")]
    assert logs
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in str([log, logs, cluster.context().getConf().getAll()])


def test_a_killed_worker_counts_nothing_twice_and_old_parts_go(job, cluster):
    job.settings["row_is"] = "line"
    files = {f"{number}.parquet": orders("1", "2", "4", first_id=2 * number) for number in range(6)}
    for path, rows in files.items():
        job.write(path, rows)
    cluster.context()
    (cluster.folder / "fuse").touch()
    job.build(*SPARK)
    number, orphan = (cluster.folder / "fuse.blown").read_text().split(" ", 1)
    assert cluster.servers[int(number)].poll() == -signal.SIGKILL
    cluster.start_worker(int(number))
    totals = "select total_orders, total_lines, gross_revenue from daily_sales"
    assert job.tuples(totals) == [(13, 18, 42)]
    assert Path(orphan) not in parts(job)

    # A file that leaves and comes back is one reading again, and its old rows are still in a shared part.
    (job.lake / "0.parquet").rename(job.folder / "away")
    job.build()
    job.build()
    assert job.tuples(totals) == [(11, 15, 35)]
    (job.folder / "away").rename(job.lake / "0.parquet")
    job.build()
    assert job.value("select count(*) from main_state.int_file_rows") == 18

    held = parts(job)
    shutil.copy(job.database, job.folder / "copy.duckdb")
    for database, left in (("copy.duckdb", held), ("sales.duckdb", set())):
        job.build(database=database, row_is="order")
        job.build(database=database, row_is="order")
        assert parts(job) == left


def test_a_worker_without_the_package_or_with_another_release(job, cluster):
    job.write("a.parquet", orders("1"))
    (job.folder / "sales_lake-0.0.1.dist-info").mkdir()
    (job.folder / "sales_lake-0.0.1.dist-info/METADATA").write_text("Name: sales-lake\nVersion: 0.0.1\n")
    pythons = {
        "lacks the package sales-lake": f'exec "{sys.executable}" -S "$@"',
        "has sales-lake 0.0.1": f'PYTHONPATH="{job.folder}:$PYTHONPATH" exec "{sys.executable}" "$@"',
    }
    for number, (problem, script) in enumerate(pythons.items()):
        python = job.folder / f"python_{number}"
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
        with mock.patch.object(cluster.context(), "pythonExec", str(python)):
            lines = job.refused(command=SCAN).splitlines()
        assert any(all(words in line for words in ("On the Spark worker", problem, "PYSPARK_PYTHON")) for line in lines)


def test_refusals_name_the_file(job, cluster):
    cluster.context()
    for number in range(4):
        file = job.write(f"{number}.parquet", [order(order_id=number, code="x" if number == 2 else "1")])
    job.refused("fails on 2.parquet", command=SCAN, filter="cast(code as integer) = 1")

    def touch(event):
        if "START" in event.info.msg and "int_file_summaries" in event.info.msg:
            os.utime(file, (0, 0))

    job.refused("3.parquet changed or vanished", command=SCAN, on_event=touch)
    midnight = pa.scalar(1_704_067_200, pa.timestamp("s", "UTC")).as_py()
    job.write("dates.parquet", orders(*"1234567891", order_date=midnight))
    job.refused("in dates.parquet is an instant at midnight UTC", command=SCAN, timezone="America/Chicago")


def test_duckdb_reads_what_spark_writes(job, cluster):
    """INT96 times, escaped and null partition values, checksum files and _SUCCESS."""
    session = pytest.importorskip("pyspark.sql").SparkSession(cluster.context())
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
