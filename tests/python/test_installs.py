"""The ways to get Sales Lake other than a checkout: a wheel, a git URL, a copy, and a dbt package."""

import json
import os
import shutil
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import REPOSITORY, Job
from oracle import orders

STAR, STAR_NET = REPOSITORY / "examples/star/settings.yml", "select sum(net_revenue) from daily_sales"
# March is 20 + 50 + 12 * 0.92 + 10, and April 10 - 50 + 120 * 0.9 - 10.
STAR_NET_BY_HAND = Decimal("149.04")


def run(*command, cwd, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_below(folder):
    return {
        file: file.stat().st_mtime_ns
        for file in folder.rglob("*")
        if "__pycache__" not in file.parts and file.is_file()
    }


def use_as_a_new_user(environment, job):
    shutil.copytree(REPOSITORY / "examples/star", job.folder, dirs_exist_ok=True)
    before, given = files_below(environment), set(job.folder.iterdir())
    for arguments in (["build", "--vars", STAR.read_text()], ["docs"], ["query", STAR_NET, "--format", "csv"]):
        output = run(environment / "bin/sales-lake", *arguments, cwd=job.folder, PYTHONPATH="")
    assert Decimal(output.splitlines()[1]) == STAR_NET_BY_HAND
    assert {path.name for path in set(job.folder.iterdir()) - given} == {
        "sales.duckdb",
        "export",
        "site",
        "target",
        "logs",
    }
    assert files_below(environment) == before


def dbt_version(environment):
    script = "import dbt.version; print(dbt.version.__version__)"
    return run(environment / "bin/python", "-c", script, cwd=environment).strip()


@pytest.mark.slow
def test_a_later_dbt_core_is_kept_without_its_parser(tmp_path, artifacts):
    (tmp_path / "excludes.txt").write_text("dbt-core-experimental-parser")
    run("uv", "venv", "--python", sys.executable, ".venv", cwd=tmp_path)
    install = ("uv", "pip", "install", "--python", ".venv/bin/python", "--excludes", "excludes.txt")
    run(*install, "dbt-core==1.12.5", cwd=tmp_path, PYTHONPATH="")
    run(*install, REPOSITORY, cwd=tmp_path, PYTHONPATH="")
    assert dbt_version(tmp_path / ".venv") == "1.12.5"
    use_as_a_new_user(tmp_path / ".venv", Job(tmp_path / "job", artifacts))


@pytest.mark.slow
def test_plain_pip_installs_a_wheel_and_a_git_url(tmp_path, artifacts):
    run("uv", "build", "--out-dir", tmp_path / "dist", cwd=REPOSITORY)
    run("uv", "venv", "--seed", "--python", sys.executable, "venv", cwd=tmp_path)
    pip = (tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile")
    run(*pip, *(tmp_path / "dist").glob("*.whl"), cwd=tmp_path, PYTHONPATH="")
    assert dbt_version(tmp_path / "venv") == "1.12.0"
    use_as_a_new_user(tmp_path / "venv", Job(tmp_path / "from_wheel", artifacts))
    run(*pip, "--force-reinstall", "--no-deps", f"git+{REPOSITORY.as_uri()}", cwd=tmp_path, PYTHONPATH="")
    use_as_a_new_user(tmp_path / "venv", Job(tmp_path / "from_git", artifacts))


def test_init_makes_a_copy_that_is_built_instead(job):
    assert "build" in job.run("sales-lake", "--help").log
    assert job.run("sales-lake", "init", "mine").success
    assert "already has" in job.run("sales-lake", "init", "mine").log
    copy = Job(job.folder / "mine", job.artifacts)
    (copy.folder / "models/marts/mine.sql").write_text("select sum(net_revenue) as net from {{ ref('daily_sales') }}")
    copy.write("a.parquet", orders("1.005", "2"))
    outcome = copy.run("sales-lake", "build", "--vars", "{sales_source: lake}", env=os.environ)
    assert outcome.success, outcome.log
    assert copy.value("from mine") == Decimal("3.005")


@pytest.mark.slow
def test_the_command_passes_on_dbts_own_state_and_target_path(job):
    job.write("a.parquet", orders("1"))
    job.build()
    environment = os.environ | job.environment() | {"DBT_ENGINE_TARGET_PATH": "earlier"}
    shutil.copytree(job.artifacts / "target", job.folder / "earlier")
    assert "Wrote site/index.html" in job.run("sales-lake", "docs", env=environment).log
    outcome = job.run("sales-lake", "build", "--defer", "--state", job.folder / "earlier", "--select", "state:modified")
    assert outcome.success and "Nothing to do" in outcome.log, outcome.log


def test_the_command_refuses_without_a_traceback(job):
    for arguments, words in [
        (["query", "select 1"], "no database"),
        (["docs"], "no database"),
        (["build", "--nope"], "--nope"),
    ]:
        outcome = job.run("sales-lake", *arguments)
        assert not outcome.success and words in outcome.log and "Traceback" not in outcome.log


def test_the_marts_keep_their_types_in_arrow_polars_and_pandas(job):
    job.write("a.parquet", orders("0.1", "0.2"))
    job.build()
    file = job.folder / "export/daily_sales.parquet"
    schema = pq.read_schema(file)
    assert [schema.field(name).type for name in ("day", "total_orders", "net_revenue")] == [
        pa.date32(),
        pa.int64(),
        pa.decimal128(38, 12),
    ]
    for frame in (pl.read_parquet(file), pd.read_parquet(file, dtype_backend="pyarrow")):
        assert (frame["day"][0], frame["net_revenue"][0]) == (date(2024, 1, 5), Decimal("0.3"))


def consumer(tmp_path, package):
    folder = shutil.copytree(REPOSITORY / "examples/consumer", tmp_path / "shop")
    (folder / "packages.yml").write_text(f"packages:\n  - {package}\n")
    job = Job(folder, folder, folder)
    job.settings, job.database = {}, folder / "shop.duckdb"
    job.write("a.parquet", orders("1", "7"))
    return job


def test_as_a_package_with_the_consumers_profile_and_a_by_file_model(tmp_path):
    job = consumer(tmp_path, f"local: {REPOSITORY}")
    (job.folder / "models/engine.sql").write_text("select current_setting('preserve_insertion_order') as is_untouched")
    assert job.run("dbt", "deps").success
    outcome = job.run("dbt", "build")
    assert outcome.success, outcome.log
    assert job.tuples("from analytics.engine") == [(True,)]
    assert job.tuples("from analytics.stg_orders") == [(1, "the shop's own")]
    assert pq.read_table(job.folder / "export/yearly_sales.parquet")["net_revenue"].to_pylist() == [8]
    for command, words in {"verify": "All 1 cells", "docs": "Wrote site/index.html"}.items():
        assert words in job.run("sales-lake", command).log

    job.write("b.parquet", orders("7.125"))
    assert "[1 files" in next(
        line for line in job.build().splitlines() if "OK" in line and "largest_sales_by_file" in line
    )
    assert job.tuples("from analytics.largest_sales") == [("US", Decimal("7.125"))]
    (job.lake / "b.parquet").unlink()
    job.build(allow_removals=True)
    assert job.tuples("from analytics.largest_sales") == [("US", 7)]
    assert job.tuples("select year, net_revenue from analytics.yearly_sales") == [(2024, 8)]

    job.build("--select", "engine", "--empty", timezone="not ours to check")
    job.refused("sales_source is not set", "package", command=("build", "--vars", "{sales_source: null}"))
    profile = job.folder / "profiles.yml"
    profile.write_text(profile.read_text().partition("      plugins:")[0])
    job.refused("module: sales_lake.plugin")


@pytest.mark.slow
def test_another_schema_modifies_nothing_and_can_be_cloned_into(tmp_path):
    job = consumer(tmp_path, f"local: {REPOSITORY}")
    assert job.run("dbt", "deps").success
    assert job.dbt("build").success
    production = shutil.copytree(job.folder / "target", tmp_path / "production")
    nodes = json.loads((production / "manifest.json").read_bytes())["nodes"]
    assert nodes["model.sales_lake.stg_orders"]["config"]["meta"]["dagster"]["asset_key"] == ["stg_sales_lake__orders"]

    profile = job.folder / "profiles.yml"
    profile.write_text(profile.read_text().replace("analytics", "pr_7"))
    state = ("--state", str(production))
    assert "No nodes selected" in job.dbt("list", "--select", "state:modified+", *state).log
    job.write("b.parquet", orders("2", first_id=3))
    cloned = job.dbt("clone", *state)
    assert cloned.success, cloned.gist
    job.build("--select", "yearly_sales")
    assert job.value("select net_revenue from pr_7.yearly_sales") == 8
    job.build()
    assert job.value("select net_revenue from pr_7.yearly_sales") == 10
    assert job.value("select net_revenue from analytics.yearly_sales") == 8


@pytest.mark.slow
def test_as_a_package_from_a_git_url_with_custom_schemas(tmp_path):
    job = consumer(tmp_path, f"{{git: '{REPOSITORY.as_uri()}', warn-unpinned: false}}")
    with (job.folder / "dbt_project.yml").open("a") as project:
        project.write("models:\n  +persist_docs: {relation: true, columns: true}\n")
        project.write("  sales_lake: {+schema: sales, intermediate: {+post-hook: 'from {{ this }} limit 0'}}\n")
    for command in ("deps", "run"):
        outcome = job.run("dbt", command)
        assert outcome.success, outcome.gist
    assert job.tuples("select year, net_revenue from analytics.yearly_sales") == [(2024, 8)]
    assert job.run(
        "sales-lake", "query", "select sum(net_revenue)::int from daily_sales", "--format", "csv"
    ).log.endswith("\n8\n")

    (job.folder / "macros").mkdir()
    (job.folder / "macros/schemas.sql").write_text(
        "{% macro generate_schema_name(custom, node) %}{{ generate_schema_name_for_env(custom, node) }}{% endmacro %}"
    )
    outcome = job.run("dbt", "build")
    assert outcome.success, outcome.gist
    assert job.value("select sum(net_revenue) from analytics.daily_sales") == 8


@pytest.mark.slow
def test_as_a_package_on_the_example_star(tmp_path):
    job = consumer(tmp_path, f"local: {REPOSITORY}")
    shutil.copytree(STAR.parent, job.folder, dirs_exist_ok=True)
    assert job.run("dbt", "deps").success
    job.build("--select", "package:sales_lake", "--vars", STAR.read_text() + "sales_source: null")
    assert job.value(STAR_NET.replace("daily", "analytics.daily")) == STAR_NET_BY_HAND


def test_a_pull_request_builds_the_users_own_mapping_on_fixtures(job):
    job.settings = {"source": "s3://real/lake", "export": "s3://real/marts", "ci_source": "lake", "row_is": "line"}
    job.settings["lookups"] = {"shop": {"source": "s3://real/shops", "ci_source": "shops.csv", "key": "shop"}}
    job.write("a.parquet", orders("1", price=4, shop=7))
    (job.folder / "shops.csv").write_text("shop,land\n7,=1+1 Côte\n")
    job.refused("no column prize", command=("build", "--target", "ci"), columns={"amount": "prize"})
    job.build("--target", "ci", columns={"amount": "price", "country": "shop.land"})
    assert sorted(path.name for path in job.folder.iterdir()) == ["ci", "lake", "shops.csv"]

    ascii_only = os.environ | {
        "SALES_DATABASE": "ci/sales.duckdb",
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    sql = "select country, -net_revenue::int from daily_sales"
    assert job.run("sales-lake", "query", sql, "--format", "csv", env=ascii_only).log.endswith("\n'=1+1 Côte,-4\n")
