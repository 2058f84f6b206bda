"""Crashes and company. Each ends in a message or a wait, and the next build is exact."""

import os
import resource
import shutil
import signal
import threading
import time
from random import Random

import duckdb
import pyarrow.parquet as pq
import pytest
from oracle import order, orders


@pytest.fixture
def behind(job):
    """A built job whose lake has since gone from a gross of 1 to 3."""
    job.write("a.parquet", orders("1"))
    job.build()
    job.write("b.parquet", orders("2"))
    return job


@pytest.mark.parametrize(
    ("settings", "victims"),
    [
        ({"row_is": "line"}, ["int_file_summaries", "int_gate", "int_row_counts", "exports"]),
        (
            {"unique_key": "order_id", "version": "amount"},
            ["int_file_summaries", "int_repeated_keys", "int_accepted_sales", "daily_sales "],
        ),
    ],
    ids=["lines", "feed"],
)
@pytest.mark.slow
def test_kill_9_at_any_point(job, settings, victims):
    job.settings |= settings
    random = Random(5)
    job.write("0.parquet", orders("1", first_id=0))
    job.build()
    for number, victim in enumerate(victims, 1):
        job.write(f"{number}.parquet", orders(str(2**number), first_id=number))
        process = job.start("dbt", "build", "--exclude-resource-type", "unit_test")
        next(line for line in process.stdout if "START sql" in line and victim in line)
        time.sleep(random.uniform(0, 0.03))
        process.kill()
        process.communicate()
        assert pq.read_table(job.folder / "export/daily_sales.parquet").num_rows == 1
    job.build()
    assert job.tuples(f"select total_orders, gross_revenue from '{job.folder}/export/monthly_sales.parquet'") == [
        (5, 31)
    ]
    assert job.value("select count(*) from build_runs where status = 'interrupted'") >= 3


def test_ctrl_c_and_a_truncated_template_cache_leave_no_trace(behind):
    process = behind.start("sales-lake", "build")
    next(line for line in process.stdout if "START sql" in line and "int_file_summaries" in line)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[0]
    templates = list((behind.artifacts / "target/templates").iterdir())
    assert templates
    for file in templates:
        os.truncate(file, file.stat().st_size // 2)
    outcome = behind.run("sales-lake", "build")
    assert outcome.success and behind.gross == 3, outcome.gist


def test_a_long_load_logs_progress_and_resumes(job, monkeypatch):
    monkeypatch.setattr("sales_lake.engine.commits.COMMIT_FILES", 2)
    for number in range(4):
        job.write(f"{number}.parquet", [order("1", **{f"column_{number}": 1})])
    job.settings["row_is"] = "order"

    def spoil_the_rest(event):
        if "int_file_summaries: read 2 of 4 files" in event.info.msg:
            job.lake.rename(job.folder / "away")

    assert not job.dbt("run", on_event=spoil_the_rest).success
    (job.folder / "away").rename(job.lake)
    job.build()
    assert (job.gross, job.files_read) == (4, 2)


@pytest.mark.parametrize("is_rewritten", [True, False])
def test_a_file_that_changes_or_vanishes_mid_build(behind, is_rewritten):
    file = behind.lake / "b.parquet"
    original = shutil.copy2(file, behind.folder / "original")

    def interfere(event):
        if "START" in event.info.msg and "int_file_summaries" in event.info.msg:
            behind.write(file, orders("5")) if is_rewritten else file.unlink()

    outcome = behind.dbt("run", on_event=interfere)
    assert not outcome.success and "b.parquet" in outcome.log and "`dbt build` again" in outcome.log
    shutil.copy2(original, file)
    behind.build()
    assert behind.gross == 3


def test_a_full_disk(behind):
    behind.write("many.parquet", [order("0", order_id=id, category=f"{Random(id).random()}") for id in range(30_000)])
    room = behind.database.stat().st_size

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    outcome = behind.run("dbt", "--no-write-json", "run", preexec_fn=limit_file_size)
    assert not outcome.success
    assert "disk is full" in outcome.log and "Traceback" not in outcome.log, outcome.log
    behind.build()
    assert behind.gross == 3


def test_commands_that_only_look_change_nothing(behind):
    def state():
        tables = behind.tuples("select schema_name || '.' || table_name from duckdb_tables()")
        return behind.results(), {table: behind.tuples(f"from {table} order by all") for (table,) in tables}

    before = state()
    for command in (
        ["compile"],
        ["docs", "generate"],
        ["show", "--select", "resource_type:model", "--limit", "1"],
        ["test"],
        ["source", "freshness"],
    ):
        outcome = behind.dbt(*command)
        assert outcome.success, outcome.log
    behind.refused("--target ci", command=("build", "--empty"))
    behind.refused("--target ci", command=("run", "--sample", "3 days"))
    assert state() == before


def test_docs_and_compile_work_before_any_build(job):
    job.settings = {}
    outcome = job.dbt("docs", "generate")
    assert outcome.success, outcome.log
    assert not (job.folder / "sales_demo_lake").exists()


def test_select_cannot_mix_old_listings_with_new_settings(behind):
    behind.refused("settings changed", command=("run", "--select", "int_gate+"), amount_is="net")
    behind.build("--select", "int_file_summaries")
    behind.refused("has not been read", command=("run", "--select", "int_file_days+"))
    behind.refused("has not been read", command=("run", "--select", "int_gate+"))
    behind.build()
    assert behind.gross == 3


def test_no_selection_reads_a_file_without_its_order_ids(job):
    job.write("a.parquet", orders("1"))
    job.build()
    job.settings["row_is"] = "line"
    job.write("b.parquet", orders("2", first_id=2) + orders("4", first_id=2))
    job.refused("int_file_rows is read with", "+int_file_summaries", command=("run", "--exclude", "int_file_rows"))
    job.build("--select", "+int_file_summaries")
    job.build("--exclude", "int_file_rows")
    assert job.value("select total_orders from daily_sales") == 2


def test_a_header_that_arrives_after_a_partial_run_counts(job):
    job.settings |= {"row_is": "line", "lookups": {"orders": {"source": "orders.csv", "key": "order_id"}}}
    job.settings["columns"] = {"order_date": "orders.day"}
    headers = job.folder / "orders.csv"
    headers.write_text("order_id,day\n1,2024-01-05\n")
    job.write("a.parquet", orders("1"))
    job.build()
    job.write("b.parquet", orders("2", first_id=2))
    job.build("--select", "int_file_rows")
    headers.write_text("order_id,day\n1,2024-01-05\n2,2024-01-05\n")
    job.build()
    assert job.value("select total_orders from daily_sales") == 2


def test_retry_finishes_a_refused_build(own_job):
    own_job.write("a.parquet", orders(*["1"] * 10, discount_rate=2) + orders("5", first_id=99))
    assert not own_job.dbt("build").success
    own_job.settings |= {"max_rejected_share": 1, "memory_limit": "300MiB"}
    outcome = own_job.run("dbt", "retry")
    assert outcome.success and "memory limit of 300.0 MiB" in outcome.log, outcome.log
    assert pq.read_table(own_job.folder / "export/daily_sales.parquet")["gross_revenue"].to_pylist() == [5]


def test_two_builds_at_once_take_turns(behind):
    processes = [behind.start("dbt", "run") for _ in range(2)]
    logs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], logs
    assert (behind.gross, behind.value("select sum(files_read) from build_runs")) == (3, 2)


def test_a_reader_makes_the_build_wait(behind):
    with duckdb.connect(behind.database, read_only=True):
        impatient = behind.run("dbt", "run", env=os.environ | behind.environment(lock_wait=0))
        assert not impatient.success and "SALES_LOCK_WAIT" in impatient.log and "Traceback" not in impatient.log
        patient = behind.start("dbt", "run")
        next(line for line in patient.stdout if "Waiting" in line)
    patient.communicate()
    assert (patient.returncode, behind.gross) == (0, 3)


def test_readers_of_the_exports_see_only_whole_files(behind):
    behind.write("many.parquet", [order("0", order_id=id, category=f"c{id}") for id in range(30_000)])
    process = behind.start("dbt", "build", "--exclude-resource-type", "unit_test")
    threading.Thread(target=process.communicate).start()
    seen = set()
    while process.returncode is None:
        with open(behind.folder / "export/daily_sales.parquet", "rb") as file:
            seen.add(pq.read_metadata(file).num_rows)
        time.sleep(0.001)
    assert seen == {1, 30_001}


def test_a_listing_that_would_not_fit_in_memory_is_refused(job):
    job.write("a.parquet", orders("1"))
    (job.lake / "_logs").mkdir()
    for number in range(500):
        (job.lake / "_logs" / str(number)).touch()
    for number in range(400):
        (job.lake / f"_link{number}").symlink_to("_logs")
    job.refused("200,501 files", "501 MB", "sales_memory_limit", memory_limit="400MB")
