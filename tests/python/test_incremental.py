"""What is read again, what is kept, and how a user finds out."""

import os
import shutil
from datetime import date

import pytest
from oracle import order, orders


@pytest.fixture
def built(job):
    job.write("date=2024-01-05/a.parquet", orders("1"))
    job.write("date=2024-02-05/a.parquet", orders("2", day="2024-02-05"))
    job.build()
    return job


def rewrite_unnoticed(file, write):
    before = file.stat()
    write()
    assert file.stat().st_size == before.st_size
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_unchanged_files_are_never_opened_again(built):
    for file in built.lake.rglob("*.parquet"):
        rewrite_unnoticed(file, lambda file=file: file.write_bytes(b"x" * file.stat().st_size))
    built.write("date=2024-01-05/late.parquet", orders("4", "8"))
    built.lake = built.lake.rename(built.folder / "moved")
    built.database = built.database.rename(built.folder / "renamed.duckdb")
    built.build(source="moved", database="renamed.duckdb", window_days=5, memory_limit="1GB")
    assert (built.gross, built.files_read) == (15, 1)


def test_exports_are_written_only_when_they_differ(built):
    export = built.folder / "export"
    stamp = (export / "daily_sales.parquet").stat().st_mtime_ns
    (export / "monthly_sales.parquet").unlink()
    (export / "monthly_totals.parquet").write_text("overwritten")
    built.build()
    assert (export / "daily_sales.parquet").stat().st_mtime_ns == stamp
    assert built.value(f"select sum(gross_revenue) from '{export}/monthly_sales.parquet'") == 3
    assert built.value(f"select sum(gross_revenue) from '{export}/monthly_totals.parquet'") == 9


def test_restatements_lead_to_the_files(built):
    built.write("date=2024-01-05/a.parquet", orders("10"))
    built.write("date=2024-03-05/new.parquet", orders("4", day="2024-03-05"))
    built.dbt("run", "--select", "+lake_files")  # As if the build had died here.
    built.build()
    (change,) = built.rows("from restatements")
    assert (change["day"], change["old_net_revenue"], change["new_net_revenue"]) == (date(2024, 1, 5), 1, 10)
    assert change["files_added"] == change["files_removed"] == ["date=2024-01-05/a.parquet"]
    assert built.value(f"select count(*) from lake_files where removed_build_id = '{change['build_id']}'") == 1

    (built.lake / "date=2024-02-05/a.parquet").rename(built.lake / "date=2024-02-05/compacted.parquet")
    built.build()
    built.build("--full-refresh")
    assert built.files_read == 3
    assert built.rows("from restatements") == [change]


def test_verify_finds_an_unnoticed_change_and_reread_mends_it(built):
    file = built.lake / "date=2024-01-05/a.parquet"
    rewrite_unnoticed(file, lambda: built.write(file, orders("7")))
    built.build()
    assert built.operation("verify", first_day="2024-02-01").success
    outcome = built.operation("verify", first_day="2024-01-01", last_day="2024-01-31")
    assert not outcome.success
    assert "1 of 1 cells differ" in outcome.log and "2024-01-05 books us" in outcome.log
    assert built.operation("reread", first_day="2024-01-01", last_day="2024-01-31").success
    built.build()
    assert (built.gross, built.files_read) == (9, 1)
    assert built.operation("verify").success


def test_a_day_is_dropped_only_by_request(built):
    (built.lake / "date=2024-01-05").rename(built.folder / "unmounted")
    words = ("2024-01-05", "sales_allow_removals", "sales_freeze_before")
    built.refused(*words)
    built.dbt("run", "--select", "int_accepted_sales+")
    assert built.gross == 3
    (built.folder / "unmounted").rename(built.lake / "date=2024-01-05")
    built.build()
    assert built.files_read == 0

    shutil.rmtree(built.lake / "date=2024-01-05")
    built.refused(*words, command=("build", "--full-refresh"))
    built.refused(*words, allow_removals="false")
    built.build(allow_removals="TRUE")
    assert built.gross_by("day") == {"2024-02-05": 2}
    assert built.tuples("select old_net_revenue, new_net_revenue from restatements") == [(1, 0)]


@pytest.mark.parametrize(("row_is", "january_orders"), [("order", 2), ("line", 1)])
def test_frozen_days_outlive_their_files_and_their_logic(job, row_is, january_orders):
    job.settings |= {"freeze_before": "2024-02-01", "row_is": row_is}
    job.write("jan.parquet", [order("1"), order("2", "2024-01-06")])
    job.write("feb.parquet", orders("4", day="2024-02-05"))
    job.build()
    (job.lake / "jan.parquet").unlink()
    assert "frozen day" not in job.build()

    job.write("late.parquet", [order("8"), order("16", "2024-02-05", order_id=2)])
    job.settings |= {"row_is": "order" if row_is == "line" else "line", "columns": {"amount": "amount * 10"}}
    job.settings["dimensions"] = {"source": "'web'"}
    for arguments in ((), ("--full-refresh",), ()):
        assert "1 frozen day(s)" in job.build(*arguments)
        assert job.tuples("select total_orders, gross_revenue from monthly_sales order by month") == [
            (january_orders, 3),
            (2, 200),
        ]
    assert job.gross_by("source") == {None: 3, "web": 200}
    assert job.tuples("select frozen_net_revenue, lake_net_revenue, paths from frozen_changes") == [
        (1, 80, ["late.parquet"])
    ]
    assert job.operation("verify").success
    job.refused("2024-01-06", "sales_allow_removals", freeze_before=None, allow_reopening=True)


def test_edited_models_macros_and_seeds_take_effect_by_themselves(own_job):
    def edit(path, old, new):
        file = own_job.project / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        own_job.build()
        return own_job.files_read

    own_job.write("a.parquet", orders("1", "200"))
    own_job.build()
    assert edit("models/intermediate/int_batch_rows.sql", "with own_rows", "-- A comment.\nwith own_rows") == 0
    assert edit("models/intermediate/int_batch_rows.sql", "when amount is null", "when amount > 100") == 1
    assert own_job.gross == 1
    assert edit("macros/metrics.sql", "nullif(upper(trim({{ column }})), '')", "upper({{ column }})") == 1
    assert edit("macros/metrics.sql", "coalesce(nullif(nfc_normalize(", "coalesce(nullif(upper(") == 0
    assert own_job.gross_by("category") == {"BOOKS": 1}
    assert edit("macros/metrics.sql", "nullif(sum(total_lines), 0)", "nullif(sum(total_lines), 0) + 1") == 0
    assert own_job.value("select avg_discount from daily_sales") == 1
    assert edit("seeds/category_tree.csv", "parent\n", "parent\nbooks,paper\n") == 0
    assert own_job.tuples("select category from category_rollup order by 1") == [("BOOKS",), ("PAPER",)]


def test_a_table_that_the_scan_looks_values_up_in_takes_effect_when_it_changes(own_job):
    (own_job.project / "models/names.sql").write_text("select content as name from read_text('name.txt')")
    rules = own_job.project / "models/intermediate/int_batch_rows.sql"
    lookup = "* replace ((select name from {{ ref('names') }}) as category),\n        coalesce"
    rules.write_text(rules.read_text().replace("*,\n        coalesce", lookup))
    own_job.write("a.parquet", orders("1"))
    for name in ("old", "new"):
        (own_job.folder / "name.txt").write_text(name)
        own_job.build()
        assert own_job.gross_by("category") == {name: 1}


def test_a_failing_test_holds_the_exports_back(own_job):
    own_job.write("a.parquet", orders("1"))
    own_job.build()
    before = own_job.results()["daily_sales.parquet"]
    (own_job.project / "tests/small.sql").write_text("select * from {{ ref('monthly_sales') }} where gross_revenue > 1")
    own_job.write("b.parquet", orders("2"))
    own_job.refused("small")
    assert "Nothing was exported" in own_job.dbt("run").log
    assert "untested, so not written" in own_job.build("--select", "exports")
    assert own_job.results()["daily_sales.parquet"] == before


def test_the_reconciliation_tests_catch_a_wrong_mart(job):
    job.settings["as_of"] = "2024-01-31"
    job.write("a.parquet", orders("1"))
    job.build()
    for mart in ("daily_sales", "monthly_sales", "daily_breakdown", "sales_summary"):
        job.execute(f"update {mart} set net_revenue = 1.000001")
        job.refused("FAIL", "match", command=("test",))
        job.execute(f"update {mart} set net_revenue = 1")
    job.execute("update daily_sales set net_revenue = 2")
    job.build("--full-refresh")


def test_reread_trusts_no_statistics(job):
    file = job.write("a.parquet", [order("1", "2024-01-05"), order("2", "2024-01-06", order_id=2)])
    content = file.read_bytes()
    start = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    fifth, sixth = ((date(2024, 1, day) - date(1970, 1, 1)).days.to_bytes(4, "little") for day in (5, 6))
    file.write_bytes(content[:start] + content[start:].replace(sixth, fifth))
    job.build()
    assert "reread" in job.operation("verify").log
    assert job.operation("reread").success
    job.build()
    assert job.gross_by("day") == {"2024-01-05": 1, "2024-01-06": 2}


def test_a_merged_model_enforces_its_contract_as_it_changes(own_job):
    def declare(type, check):
        columns = f"{{name: day, data_type: date}}, {{name: lines, data_type: {type}, constraints: [{check}]}}"
        (own_job.project / "models/mine.yml").write_text(
            f"models: [{{name: mine, config: {{contract: {{enforced: true}}}}, columns: [{columns}]}}]"
        )

    (own_job.project / "models/mine.sql").write_text(
        "{{ config(materialized='by_period', meta={'period': 'day'}) }} select day, total_lines as lines "
        "from {{ ref('daily_sales') }} where {{ in_changed_periods('day') }}"
    )
    own_job.write("a.parquet", orders("1", "2"))
    declare("bigint", "")
    own_job.build()
    declare("varchar", "")
    own_job.refused("contract", command=("run", "--select", "mine"))
    declare("bigint", "{type: check, expression: lines < 2}")
    own_job.refused("CHECK constraint", command=("run", "--select", "mine"))
    assert own_job.value("select lines from mine") == 2
