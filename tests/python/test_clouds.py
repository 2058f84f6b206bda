"""Lakes, exports and state on real servers: SeaweedFS for S3, and Azurite."""

import io
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import oracle
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import orders
from pyiceberg.catalog import load_catalog
from random_lake import DAYS, random_rows, write_file
from servers import free_ports

pytestmark = pytest.mark.xdist_group("lab")


on_s3_only = pytest.mark.parametrize("cloud", ["amazon"], indirect=True)


@pytest.fixture
def remote(job, cloud):
    def put(path, rows):
        buffer = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(rows), buffer)
        cloud.put(f"{cloud.prefix}/sales/{path}", buffer.getvalue())

    job.put = put
    job.exported = lambda mart: pq.read_table(io.BytesIO(cloud.get(f"{cloud.prefix}/out/{mart}.parquet"))).to_pylist()
    job.settings = {"source": f"{cloud.prefix}/sales", "export": f"{cloud.prefix}/out"}
    return job


def is_listing(request):
    return "list-type" in request or "comp=list" in request


def test_files_come_change_and_go(remote, cloud):
    remote.put("date=2024-01-05/a[1] it's.parquet", orders("1"))
    remote.put("date=2024-01-05/a1 it's.parquet", orders("2"))
    remote.put("_temporary/a.parquet", orders("100"))
    cloud.put(f"{cloud.prefix}/sales_old/a.csv", b"beside the lake")
    remote.build()
    remote.put("date=2024-01-05/a[1] it's.parquet", orders("4"))
    remote.put("date=2023-01-05/late.parquet", orders("8", day="2023-01-05"))
    cloud.delete(f"{cloud.prefix}/sales/date=2024-01-05/a1 it's.parquet")
    remote.build(allow_removals=True)
    assert sorted(row["gross_revenue"] for row in remote.exported("daily_sales")) == [4, 8]
    assert remote.files_read == 2
    assert remote.operation("verify").success
    assert remote.run("sales-lake", "query", "select sum(amount)::int from stg_orders", "--format", "csv").log.endswith(
        "\n12\n"
    )
    remote.build(source=f"{cloud.prefix}/sales/date=2023-01-05/late.parquet", allow_removals=True)
    assert remote.gross == 8


@pytest.mark.slow
def test_many_files_a_rewrite_and_overlapping_workers(remote, cloud):
    state = f"{cloud.prefix}/sales.duckdb"
    command = ("sales-lake", "build", "--state", state)

    def at_the_first_read(action):
        pending = [action]

        def interfere(request):
            if pending and request.endswith("/0.parquet"):
                pending.pop()()

        cloud.relay.interfere = interfere

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda id: remote.put(f"part-{id % 40}/{id}.parquet", orders(str(id))), range(1100)))
    at_the_first_read(lambda: remote.put("part-0/0.parquet", orders("1000000")))
    stopped = remote.run(*command)
    assert not stopped.success and "0.parquet: it was rewritten" in stopped.log, stopped.gist

    # One worker stands still while another runs from start to end.
    is_reading = threading.Event()
    at_the_first_read(lambda: (slow.send_signal(signal.SIGSTOP), is_reading.set()))
    slow = remote.start(*command)
    try:
        assert is_reading.wait(600)
        quick = remote.run(*command)
    finally:
        slow.send_signal(signal.SIGCONT)
    assert quick.success, quick.gist
    assert "Another run stored" in slow.communicate()[0] and slow.returncode
    assert [row["gross_revenue"] for row in remote.exported("daily_sales")] == [1099 * 1100 // 2 + 1_000_000]

    cloud.relay.requests.clear()
    assert "Files:   0 read" in remote.run(*command).log
    others = [request for request in cloud.relay.requests if not is_listing(request) and "sales.duckdb" not in request]
    assert [request.rpartition("/")[2] for request in others] == ["_sales_lake.json"]
    # The exports, and the lake in pages of 1,000 on S3 and 5,000 on Azure.
    assert sum(map(is_listing, cloud.relay.requests)) == (3 if state.startswith("s3") else 2)
    assert cloud.secret.encode() not in cloud.get(state)


def test_a_small_file_takes_one_request(remote, cloud):
    for id in range(3):
        remote.put(f"{id}.parquet", orders(str(id)))
    remote.build()
    assert (remote.gross, sum("/sales/" in request for request in cloud.relay.requests)) == (3, 3)


def test_wrong_keys_buckets_and_prefixes_are_named(remote, cloud, monkeypatch):
    remote.put("a.parquet", orders("1"))
    remote.build()
    elsewhere = cloud.prefix.replace("://lake", "://no-such-bucket")
    remote.refused(elsewhere, source=elsewhere)
    remote.refused("does not exist", source=f"{cloud.prefix}/sale")
    wrong = "notTheSecret"
    for name in ("AWS_SECRET_ACCESS_KEY", "AZURE_STORAGE_CONNECTION_STRING"):
        monkeypatch.setenv(name, os.environ.get(name, "").replace(cloud.secret, wrong))
    assert wrong not in remote.refused("Cannot list", "credentials", command=("run",))
    assert remote.gross == 1


def test_a_failing_server_costs_a_retry_or_a_build_but_no_data(remote, cloud):
    relay = cloud.relay
    remote.put("a.parquet", orders("1"))
    hiccups = [503, 500]
    relay.interfere = lambda request: hiccups.pop() if hiccups and "a.parquet" in request else None
    remote.build()
    assert not hiccups

    remote.put("b.parquet", orders("2"))
    for failing in ("prefix=", "b.parquet", "PUT"):
        relay.interfere = lambda request, failing=failing: 403 if failing in request else None
        remote.refused(cloud.prefix)
        assert [row["gross_revenue"] for row in remote.exported("daily_sales")] == [1]
    relay.interfere = lambda request: None
    remote.build()
    assert [row["gross_revenue"] for row in remote.exported("daily_sales")] == [3]


@on_s3_only
def test_frozen_days_need_no_object_that_was_archived(remote, s3, relay):
    remote.put("old.parquet", orders("1"))
    remote.put("new.parquet", orders("2", day="2024-02-05", first_id=2))
    remote.build(freeze_before="2024-02-01")
    old = f"{s3.prefix}/sales/old.parquet"
    s3.pipe_file(old, s3.cat_file(old), StorageClass="GLACIER")
    relay.interfere = lambda request: 403 if "old.parquet" in request else None
    remote.build(freeze_before="2024-02-01", columns={"amount": "amount * 10"}, row_is="order")
    assert remote.gross == 21


@pytest.mark.slow
@on_s3_only
def test_fresh_workers_take_turns_from_s3_to_the_rest_catalog(remote, s3, tmp_path):
    random, files = Random(3), {}
    namespace = f"n{s3.prefix[-8:]}"
    remote.settings |= {"row_is": "line", "max_rejected_share": 1, "as_of": "2024-04-30"}
    remote.settings |= {"iceberg_catalog": "lab", "iceberg_namespace": namespace}
    environment = {name: value for name, value in remote.environment().items() if name.startswith("SALES_")}
    for number, (days, files_read) in enumerate([(DAYS[3:], 6), (DAYS[:4], 4), ([], 0)]):
        for day in days:
            path = f"date={day:%Y-%m-%d}/a.parquet"
            files[path] = [row for _ in range(4) for row in random_rows(random, day, "instant")]
            write_file(random, tmp_path / "file", files[path], "instant")
            s3.put_file(tmp_path / "file", f"{s3.prefix}/sales/{path}")
        home = tmp_path / f"worker{number}"
        home.mkdir(mode=0o555)
        worker = {"cwd": home, "env": os.environ | environment | {"HOME": str(home)}}
        outcome = remote.run("sales-lake", "build", "--state", f"{s3.prefix}/sales.duckdb", **worker)
        assert outcome.success and f"Files:   {files_read} read" in outcome.log, outcome.log
        assert not list(home.iterdir())

        kept = oracle.kept_rows(files, remote.settings)
        settings = {"uri": os.environ["PYICEBERG_CATALOG__LAB__URI"], "warehouse": "s3://warehouse"}
        catalog = load_catalog(
            "reader", **settings, **{"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
        )
        published = {
            mart: catalog.load_table(f"{namespace}.{mart}").scan().to_arrow()
            for mart in oracle.marts([], remote.settings)
        }
        oracle.assert_marts(lambda mart, published=published: published[mart].to_pylist(), kept, remote.settings)
        oracle.assert_marts(remote.exported, kept, remote.settings)
    assert len(remote.run("sales-lake", "history", "--format", "csv", **worker).log.splitlines()) == 1 + 2
    s3.get_file(f"{s3.prefix}/sales.duckdb", remote.database)
    assert os.environ["AWS_SECRET_ACCESS_KEY"].encode() not in remote.database.read_bytes()


def test_no_credential_reaches_a_log_an_artifact_or_the_site(remote, cloud, s3):
    remote.put("a.parquet", orders("1"))
    environment = os.environ | remote.environment(iceberg_catalog="lab", iceberg_namespace=f"n{cloud.prefix[-8:]}")
    environment |= {"DBT_LOG_LEVEL_FILE": "debug", "DBT_LOG_PATH": "logs", "DBT_TARGET_PATH": "target"}
    for command in ("build", "docs"):
        outcome = remote.run("sales-lake", command, env=environment)
        assert outcome.success, outcome.log
    files = [file for file in remote.folder.rglob("*") if file.is_file()]
    assert {"dbt.log", "manifest.json", "index.html"} <= {file.name for file in files}
    assert not [file for file in files if cloud.secret.encode() in file.read_bytes()]


@pytest.mark.slow
def test_the_lab_command(job, s3):
    port = free_ports(5)
    process = job.start("sales-lake", "lab", "--port", str(port))
    try:
        assert "source lab.env" in process.stdout.readline()
        lab = dict(
            line.removeprefix("export ").split("=") for line in (job.folder / "lab.env").read_text().splitlines()
        )
        assert lab["AWS_ENDPOINT_URL"] == f"http://127.0.0.1:{port}"
        job.write("a.parquet", orders("1"))
        settings = job.environment(export="s3://lake/marts", iceberg_catalog="lab")
        assert job.run("sales-lake", "build", env=os.environ | settings | lab).success
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 0
