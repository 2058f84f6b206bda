"""Whole builds with users' own models, and with the project's models moved or deleted."""

import json
import re
import shutil

import pyarrow.parquet as pq
from oracle import orders

from sales_lake.engine.configs import CONFIGS, PUBLIC_KEYS, Config
from sales_lake.engine.roles import PREFIX, ROLES, role_of

SHORTCUTS = {
    "int_file_summaries": "1 files",
    "int_accepted_sales": "1 days",
    # Orders are counted a month at a time, so all of January's days follow.
    **dict.fromkeys(("daily_sales", "daily_breakdown", "int_daily_totals"), "31 days"),
    **dict.fromkeys(("monthly_sales", "monthly_breakdown", "int_row_counts", "int_customer_months"), "1 months"),
    "int_block_counts": "unchanged",  # Files this small keep their ids as rows.
}


def outcomes(log):
    return dict(re.findall(r"OK created sql \w+ model \S+\.(\w+) \.* ?\[(.*) in [\d.]+s\]", log))


def test_own_models_are_right_and_the_shipped_ones_replace_only_what_changed(own_job):
    job, folder = own_job, own_job.project / "models"
    config_line = (folder / "marts/daily_sales.sql").read_text().splitlines()[0]
    running = "select day, sum(net_revenue) over (order by day) as net from {{ ref('daily_sales') }} "
    running += "where month(day) = 1 and {{ in_changed_periods('day') }}"
    on_change = "{{ config(materialized='on_change') }} select sum(amount) as net from "
    for name, sql in {
        "running": config_line + running,
        "trusting": "{{ config(materialized='by_period', meta=accepted_meta('day')) }}" + running,
        "raw": on_change + "{{ source('lake', 'orders') }}",
        "all_typed": on_change + "{{ source('lake', 'sales') }}",
    }.items():
        (folder / f"{name}.sql").write_text(sql)
    job.settings |= {"row_is": "line", "dimensions": {"__batch__": "category"}}
    for number, (day, amount) in enumerate({"01-01": "10", "01-02": "20", "01-03": "30", "03-01": "5"}.items()):
        job.write(f"{day}.parquet", orders(amount, day=f"2024-{day}", first_id=number))
    job.build()

    job.write("late.parquet", orders("100", day="2024-01-01", first_id=9))
    (job.project / "tests/small.sql").write_text("select * from {{ ref('sales_lines') }} where net_revenue > 99")
    done = outcomes(job.refused("FAIL 1 small"))
    assert sum(pq.read_table(job.folder / "export/daily_sales.parquet")["net_revenue"].to_pylist()) == 65
    assert {name: done[name] for name in SHORTCUTS} == SHORTCUTS
    assert done["int_file_samples"] == "0 files"
    for name in ("running", "trusting"):
        assert job.tuples(f"select net from {name} order by day") == [(110,), (130,), (160,)]
    assert job.tuples("from raw union all from all_typed") == [(165,), (165,)]
    assert job.gross_by("__batch__") == {"books": 165}

    # A key that is misspelt, or private to other models, would be passed over without a word.
    nodes = json.loads((job.artifacts / "target/manifest.json").read_text())["nodes"]
    assert {PREFIX + name for name in ROLES} <= set(nodes)
    for id, node in nodes.items():
        if "/" in node["path"] and node["resource_type"] == "model":
            known = CONFIGS.get(node["config"]["materialized"], Config).model_fields if role_of(id) else PUBLIC_KEYS
            assert set(node["config"]["meta"]) <= {*known, "dagster"}, id


def test_a_deleted_model_and_a_wrong_config_stop_the_build_at_its_start(own_job):
    job, folder = own_job, own_job.project / "models"
    job.write("a.parquet", orders("1"))
    mine = "{{ config(materialized='by_period', meta={'period': 'week'}) }} from {{ ref('daily_sales') }}"
    (folder / "mine.sql").write_text(mine)
    assert not outcomes(job.refused("mine is by_period", "meta={'period': 'day'}"))
    (folder / "mine.sql").write_text(mine.replace("week", "day"))

    view, exports = folder / "staging/stg_orders.sql", folder / "exports/exports.sql"
    exports.write_text(exports.read_text().replace("'stg_orders',", ""))
    shutil.rmtree(job.project / "analyses")
    view.rename(job.folder / view.name)
    assert not outcomes(job.refused("needs its model stg_orders to", "Restore"))
    (job.folder / view.name).rename(view)
    assert outcomes(job.build())["mine"] == "1 days"


def add_to_profile(job, *lines):
    profile = job.project / "profiles.yml"
    added = "".join(f"      {line}\n" for line in lines)
    profile.write_text(profile.read_text().replace("      type: duckdb\n", f"      type: duckdb\n{added}"))


def add_own_models(job, config=""):
    for name, sql in {
        "mine": f"{{{{ config(materialized='by_period', meta={{'period': 'day'}}{config}) }}}} "
        "select day, net_revenue from {{ ref('daily_sales') }}",
        "after": "{{ config(materialized='on_change') }} select sum(net_revenue) as net from {{ ref('mine') }}",
        "plain": "select sum(amount) as net from {{ source('lake', 'orders') }}",
    }.items():
        (job.project / f"models/{name}.sql").write_text(sql)


def build_twice(job):
    job.write("a.parquet", orders("1"))
    job.build()
    job.write("b.parquet", orders("2", day="2024-01-06", first_id=2))
    done = outcomes(job.build())
    assert sum(pq.read_table(job.folder / "export/daily_sales.parquet")["net_revenue"].to_pylist()) == 3
    return done


def test_a_schema_named_like_the_database_and_a_model_in_another(own_job):
    job = own_job
    add_to_profile(job, "schema: sales", "attach: [{path: other.duckdb}]")
    add_own_models(job, config=", database='other'")
    assert build_twice(job)["daily_sales"] == "1 days"
    assert job.tuples("from sales.sales.after union all from sales.sales.plain") == [(3,), (3,)]
    assert job.value("select sum(net_revenue) from sales.sales.sales_lines") == 3
    assert job.tuples("from sales.sales.restatements") == []
    assert job.operation("verify").success


def test_a_profile_whose_database_is_an_attached_one(own_job):
    job = own_job
    add_to_profile(job, "attach: [{path: other.duckdb}]")
    project = job.project / "dbt_project.yml"
    plain = project.read_text()
    project.write_text(plain.replace("    +materialized: table\n", "    +materialized: table\n    +database: other\n"))
    job.refused("must be in the target's database", "set `database: other` in the profile")

    project.write_text(plain)
    add_to_profile(job, "database: other")
    add_own_models(job)
    assert build_twice(job)["mine"] == "1 days"
    assert job.operation("verify").success
    assert job.tuples("select table_name from duckdb_tables()") == []
    job.database = job.folder / "other.duckdb"
    assert job.tuples("from after union all from plain") == [(3,), (3,)]
    assert job.value("select sum(net_revenue) from sales_lines") == 3
