"""The README's first steps, with every dbt test, as a process of its own."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pyarrow.parquet as pq
from harness import MARTS, Job
from oracle import orders

UNPATCHED = """
from sales_lake import cli
from sales_lake.bridge import patches
patches.TESTED_RELEASES = {}
cli.main()
"""


def test_demo_builds_then_merges(job):
    job.settings = {}
    first = job.run("dbt", "build", "--warn-error", "--no-partial-parse", "--show-all-deprecations")
    assert first.success, first.log
    assert "730 read, 0 skipped" in first.log
    assert str(job.folder / "export") in first.log
    source = pq.read_table(job.folder / "sales_demo_lake")
    assert source.num_rows == 2_000_000
    assert set(source["country"].unique().to_pylist()) == {"US", "DE", "FR", "BR", "JP"}
    assert job.value("select min(day) from daily_sales") == datetime.now(UTC).date() - timedelta(730)
    assert job.gross == sum(amount for amount in source["amount"].to_pylist() if amount > 0)
    assert job.value("select sum(returned_amount) from daily_sales") > 0
    for mart in MARTS:
        footer = pq.read_metadata(job.folder / "export" / f"{mart}.parquet")
        assert footer.num_rows == job.value(f"select count(*) from {mart}") > 0
        assert footer.row_group(0).column(0).compression == "ZSTD"

    assert job.operation("add_demo_orders").success
    assert "Rows:    200,000 read" in job.build()
    assert job.value("select count(*) from restatements") == 120
    assert job.operation("verify").success

    job.write("a.parquet", orders("7"))
    job.build(source="lake", freeze_before="2999-01-01")
    assert (job.gross, job.value("select count(*) from restatements")) == (7, 0)


def test_the_demo_is_deterministic_and_ci_keeps_to_itself(tmp_path, artifacts):
    results = []
    for name in ("a", "b"):
        job = Job(tmp_path / name, artifacts)
        real = {
            "source": "/real/lake",
            "export": "real",
            "columns": {"amount": "price"},
            "database": "real.duckdb",
        }
        outcome = job.dbt("build", "--target", "ci", **real)
        assert outcome.success, outcome.log
        assert sorted(path.name for path in job.folder.iterdir()) == ["ci", "lake"]
        results.append(pq.read_table(job.folder / "ci/export/daily_sales.parquet"))
    assert results[0] == results[1]


def test_the_demo_is_no_fallback_where_real_results_could_be_lost(job):
    job.refused("sales_source is not set", "sales_export", source=None, export="out")
    job.refused("sales_source is not set", "sales_iceberg_catalog", source=None, iceberg_catalog="remote")
    job.write("a.parquet", orders("1"))
    job.build()
    job.refused("built from a real lake", source=None)
    job.refused("prod", source=None, command=("build", "--target", "prod"))
    assert job.gross == 1


def test_the_source_can_be_queried_and_has_freshness(job):
    job.lake = job.folder / "it's {a} $lake [1]"
    job.settings["source"] = job.lake
    job.write("date=2024-01-05/a.parquet", orders("7", "8"))
    shown = job.dbt("show", "--inline", "select sum(amount) as total from {{ source('lake', 'orders') }}")
    assert shown.success and "15" in shown.log
    assert job.dbt("source", "freshness").success
    result = json.loads((job.artifacts / "target/sources.json").read_text())["results"][0]
    assert 0 <= result["max_loaded_at_time_ago_in_s"] < 600
    job.build()
    assert job.gross == job.value("select sum(amount) from stg_orders") == 15


def test_the_patches_of_dbt_change_no_result(job):
    job.use_the_example_star()
    job.build()
    patched = job.results()
    job.database.unlink()
    shutil.rmtree(job.folder / "export")
    outcome = job.run("python", "-c", UNPATCHED, "build")
    assert outcome.success, outcome.gist
    assert job.results() == patched
