"""`sales-lake preview` shows a change's effect, and makes none."""

import os

from oracle import order


def test_a_changed_filter_and_a_new_file(job):
    job.settings["iceberg_catalog"] = "local"
    job.write("a.parquet", [order("10"), order("5", order_id=2, country="DE")])
    job.build()

    def files():
        return {file: file.read_bytes() for file in job.folder.rglob("*") if file.is_file()}

    def preview(*arguments, **settings):
        before = files()
        outcome = job.run("sales-lake", "preview", *arguments, env=os.environ | job.environment(**settings))
        assert files() == before
        return outcome

    assert preview().log.endswith("No mart would change.\n")
    job.write("b.parquet", [order("1000", order_id=3, day="2024-02-05")])
    lines = preview("--format", "markdown", filter="country = 'US'", dimensions={"shop": "'north'"}).log.splitlines()
    assert "| 2024-01 | 15.00 | 10.00 | -5.00 | 2 | 1 |" in lines
    assert "| 2024-02 | 0.00 | 1,000.00 | +1,000.00 | 0 | 1 |" in lines
    assert "| daily_sales | 2 | 2 | 1 | 1 |  |" in lines
    assert "| daily_breakdown | 2 | 2 | 1 | 1 | +shop |" in lines

    refused = preview(filter="paid")
    assert not refused.success
    assert "no column paid" in refused.log


def test_the_demo_is_previewed_on_its_own_lake(job):
    job.use_a_small_demo()
    job.build()
    assert job.run("sales-lake", "preview").log.endswith("No mart would change.\n")
