import json
import os

import duckdb
import pytest
from oracle import orders

from sales_lake.errors import Refusal
from sales_lake.given import misspelt_names

BAD_SETTINGS = [
    ({"timezone": "Berlin"}, "sales_timezone"),
    ({"as_of": "2024-02-30"}, "sales_as_of"),
    ({"window_days": "-1"}, "sales_window_days"),
    ({"freeze_before": "2024-02-02"}, "first of a month"),
    ({"allow_removals": "maybe"}, "sales_allow_removals"),
    ({"max_rejected_share": "5"}, "sales_max_rejected_share"),
    ({"memory_limit": "lots"}, "sales_memory_limit"),
    ({"duckdb_threads": "0"}, "sales_duckdb_threads"),
    ({"row_is": "lines"}, "sales_row_is"),
    ({"exclude": "(unclosed"}, "sales_exclude"),
    ({"columns": {"amount": "price"}}, "sales_row_is"),
    ({"columns": {"price": "amount"}, "row_is": "order"}, "unknown key price"),
    ({"columns": {"amount": "1 +"}, "row_is": "order"}, "sales_columns cannot use"),
    ({"columns": {"order_id": "null"}, "row_is": "line"}, "needs an order_id"),
    ({"dimensions": {"day": "1"}}, "sales_dimensions"),
    ({"filter": "order_date > current_date - 7"}, "changes from run to run"),
    ({"filter": "true); drop table x; select (1"}, "sales_filter"),
    ({"filter": "status = 'paid'"}, "mend sales_filter"),
    ({"version": "updated_at"}, "sales_unique_key"),
    ({"unique_key": "order_id", "version": "1", "freeze_before": "2024-01-01"}, "change feed"),
    ({"quiet_days": "2024-12-25, boxing day"}, "sales_quiet_days"),
    ({"rates": {"source": "r.csv", "layout": "tall"}, "currency": "EUR"}, "sales_rates is wrong at layout"),
    ({"calendar": "4-4-4"}, "sales_calendar"),
    ({"week_starts": "someday"}, "sales_week_starts"),
    ({"measures": {"cost": "1"}}, "sales_measures cannot have the name"),
    ({"measures": {"tax": "1"}, "currency": "EUR"}, "is_money"),
    ({"rates": {"source": "rates.csv"}}, "needs sales_currency"),
    ({"lookups": {"a": {"source": "a.csv"}}}, "sales_lookups is wrong at a.key"),
    ({"lookups": {name: {"source": "a.csv", "key": "k", "match": "b.k"} for name in "ab"}}, "must come before it"),
    ({"lookups": {f"a{n}": {"source": "a.csv", "key": "k"} for n in range(13)}}, "The limit is 12"),
]
BAD_RUNS = [
    ({"timezone": "Berlin"}, "sales_timezone"),
    ({"time_zone": "UTC"}, "Did you mean the environment variable SALES_TIMEZONE"),
    ({"export": "lake/out"}, "inside the lake"),
    ({"lock_wait": "soon"}, "SALES_LOCK_WAIT"),
    ({"database": "lake"}, "SALES_DATABASE"),
]


@pytest.mark.parametrize(("settings", "words"), BAD_SETTINGS, ids=[words for _, words in BAD_SETTINGS])
def test_a_bad_setting_is_named(direct, settings, words):
    direct.write("a.parquet", orders("1"))
    with pytest.raises(Refusal, match=words):
        direct.read("*", **{"row_is": None} | settings)


@pytest.mark.parametrize(("settings", "words"), BAD_RUNS, ids=[words for _, words in BAD_RUNS])
def test_a_build_names_a_bad_setting(job, settings, words):
    job.write("a.parquet", orders("1"))
    assert "in macro" not in job.refused(words, **settings)


def test_only_names_that_are_nearly_ours_are_taken_for_misspellings():
    variables = [
        "sales_filters",
        "sale_source",
        "SALES_TIMEZONE",
        "sales_database",
        "sales_team",
        "sales_filter",
        "start_date",
    ]
    environment = ["SALES_TIME_ZONE", "SALES_TIMEZONE", "SALES_DATABASE", "SALESFORCE_URL", "PATH"]
    assert [message.split()[-1] for message in misspelt_names(variables, environment)] == [
        *("sales_filter?", "sales_source?", "sales_timezone?", "SALES_DATABASE?", "SALES_TIMEZONE?")
    ]


def test_other_programs_variables_are_not_ours_to_judge():
    theirs = "PORT ENV FILE REPORT TARGET IMPORT DATES RATE HOST SERVICE_PORT PORT_80_TCP COLUMN"
    assert not list(misspelt_names([], ["SALESFORCE", *(f"SALES_{name}" for name in theirs.split())]))
    slips = "TIME_ZONE UNIQUE_KEYS SOURSE SOUCRE FILTERS FREEZ_BEFOR DATA_BASE"
    assert [each.split()[-1] for each in misspelt_names([], [f"SALES_{name}" for name in slips.split()])] == [
        f"SALES_{name}?"
        for name in ("TIMEZONE", "UNIQUE_KEY", "SOURCE", "SOURCE", "FILTER", "FREEZE_BEFORE", "DATABASE")
    ]


def test_credentials_in_a_url_reach_no_message_and_no_file(job, tmp_path):
    job.artifacts, url = tmp_path, "s3://me:hunter2@bucket/sales"
    for name, value in {"source": url, "lookups": {"a": {"source": url, "key": "k"}}, "rates": {"source": url}}.items():
        assert "hunter2" not in job.refused(
            f"sales_{name}", command=("build", "--log-level-file", "debug"), **{name: value}
        )
    outcome = job.run("sales-lake", "build", "--log-level-file", "debug", "--vars", f"sales_source: {url}")
    assert not outcome.success and "must not hold credentials" in outcome.log and "hunter2" not in outcome.log
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert {"partial_parse.msgpack", "dbt.log"} <= {file.name for file in files}
    assert not [file for file in files if b"hunter2" in file.read_bytes()]


def test_a_var_beats_the_environment_and_unknown_ones_stop(own_job):
    own_job.write("a.parquet", orders("1", "2"))
    own_job.build(
        "--vars",
        "{sales_filter: amount > 1, sales_as_of: 2024-01-31, sales_allow_removals: false}",
        filter="false",
    )
    assert own_job.value("select gross_revenue from sales_summary") == 2
    own_job.refused("sales_sourse", command=("build", "--vars", "{sales_sourse: lake}"))


def test_unit_tests_pass_whatever_the_user_has_set(job):
    settings = {
        "row_is": "line",
        "amount_is": "net",
        "columns": {"discount_amount": "x"},
        "dimensions": {"a": "b"},
    }
    settings |= {
        "unique_key": "a, b",
        "version": "c",
        "timezone": "Asia/Tokyo",
        "as_of": "2001-01-01",
        "window_days": 1,
    }
    outcome = job.dbt("test", "--target", "ci", "--select", "test_type:unit", ci_source="lake", **settings)
    assert outcome.success and outcome.log.count(" PASS ") == 18, outcome.log


def test_guardrails_are_in_force_inside_models(own_job):
    names = [
        "memory_limit",
        "threads",
        "temp_directory",
        "max_temp_directory_size",
        "preserve_insertion_order",
    ]
    probe = ", ".join(f"current_setting('{name}') as {name}" for name in names)
    (own_job.project / "models/probe.sql").write_text(f"select {probe} from {{{{ ref('daily_sales') }}}}")
    own_job.write("a.parquet", orders("1"))
    own_job.build(memory_limit="300MiB", duckdb_threads=3, temp_directory="spill/goes/here", max_temp_size="2GiB")
    expected = ("300.0 MiB", 3, str(own_job.folder / "spill/goes/here"), "2.0 GiB")
    assert own_job.tuples("from probe") == [(*expected, False)]
    assert own_job.tuples("select memory_limit, threads, temp_directory, max_temp_size from build_runs") == [expected]
    assert json.loads(own_job.value("select settings from build_runs"))["sales_duckdb_threads"] == 3

    # 75% of 1,024 MiB, less 220 for Python, on one core.
    environment = os.environ | own_job.environment() | {"AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "1024"}
    one_core = {min(os.sched_getaffinity(0))}
    assert own_job.run("dbt", "run", env=environment, preexec_fn=lambda: os.sched_setaffinity(0, one_core)).success
    assert own_job.tuples("select memory_limit, threads from probe") == [("548.0 MiB", 1)]


def test_a_table_of_ones_own_keeps_dbts_options(own_job):
    model = own_job.project / "models/mine.sql"
    model.write_text("{{ config(materialized='view') }} select 1 as id")
    own_job.build("--select", "mine")
    model.write_text("select 2 as id")
    own_job.build("--select", "mine")
    assert own_job.tuples("select id, 'mine' in (select table_name from duckdb_tables()) from mine") == [(2, True)]
    model.write_text("{{ config(indexes=[{'columns': ['id']}]) }} select 3 as id")
    own_job.build("--select", "mine")
    assert own_job.tuples("select id, (select count(*) from duckdb_indexes()) from mine") == [(3, 1)]


def test_secrets_are_masked_in_the_log_of_each_run(own_job, monkeypatch):
    (own_job.project / "models/mine.sql").write_text("select 'open sesame', 'swordfish'")
    for secret, other in [("open sesame", "swordfish"), ("swordfish", "open sesame")]:
        monkeypatch.setenv("DBT_ENV_SECRET_WORD", secret)
        logs = own_job.folder / f"logs-{len(secret)}"
        own_job.build("--select", "mine", "--log-level-file", "debug", "--log-path", str(logs))
        log = (logs / "dbt.log").read_text()
        assert other in log and secret not in log


def test_a_job_larger_than_the_limit_spills_and_finishes(job):
    duckdb.sql(f"""
        copy (
            select md5(id::varchar) as order_id, date '2024-01-05' as order_date, 'books' as category, 'US' as country,
                1 as amount, 0 as discount_rate
            from range(2000000) as ids (id)
        ) to '{job.lake}/a.parquet'
    """)
    job.settings |= {"row_is": "line", "memory_limit": "160MB"}
    job.refused("sales_max_temp_size", max_temp_size="1MB")
    job.refused("sales_memory_limit", memory_limit="8MB")
    job.build()
    assert job.value("select total_orders from monthly_sales") == 2_000_000
    assert job.value("select arg_max(peak_spill_bytes, started_at) from build_runs") > 10_000_000
