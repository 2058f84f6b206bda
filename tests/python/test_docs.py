"""The docs' examples run as they are written: every `sh` and `python` block, a page at a time."""

import os
import re
import subprocess
import sys

import pytest
from harness import BIN, REPOSITORY
from oracle import orders

NO_SEMAPHORES = """
import _multiprocessing

class Missing:
    SEM_VALUE_MAX = 1

    def __new__(cls, *arguments):
        raise OSError(38, "Function not implemented")

_multiprocessing.SemLock = Missing
"""


def blocks(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (REPOSITORY / "docs" / page).read_text())
    assert found
    return found


def run(job, *command, **environment):
    environment = os.environ | job.environment() | {"PATH": f"{BIN}:{os.environ['PATH']}"} | environment
    done = subprocess.run(command, cwd=job.folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_shell(job, *pages):
    return run(job, "bash", "-eo", "pipefail", "-c", "".join(block for page in pages for block in blocks(page, "sh")))


def test_operations_the_report_and_advice(job):
    job.write("a.parquet", orders("1", day="2026-03-05"))
    job.build()
    output = run_shell(job, "operations.md", "report.md", "spark.md", "targets.md")
    assert all(words in output for words in ("All 1 cells", "read 1 file(s) again", "Wrote site/index.html", "Stay."))
    assert "Wrote days.xlsx" in output
    assert run(job, sys.executable, "-c", blocks("install.md", "python")[0] + "print(len(pandas_frame))") == "1\n"


def test_a_mart_of_ones_own(own_job):
    budget, mine, _, by_file = blocks("install.md", "sql")
    (own_job.project / "seeds/budget.csv").write_text("month,budget\n2024-01-01,5\n2024-02-01,1\n")
    (own_job.project / "models/marts/against_budget.sql").write_text(budget)
    (own_job.project / "models/marts/mine.sql").write_text(mine)
    for number, day in enumerate(["2024-01-05", "2024-03-05"]):
        own_job.write(f"{number}.parquet", orders("2", day=day))
        log = own_job.build()
    assert own_job.tuples("select month(day), net_revenue from mine order by 1") == [(1, 2), (3, 2)]
    assert re.search(r"main\.mine .*\[1 days", log)
    assert own_job.tuples("select actual, variance from against_budget order by month") == [(2, -3), (0, -1)]
    assert by_file.split() == ((REPOSITORY / "examples/consumer/models/largest_sales_by_file.sql").read_text().split())


@pytest.mark.slow
def test_iceberg(job):
    job.use_a_small_demo()
    assert "new_net_revenue" in run_shell(job, "iceberg.md")


@pytest.mark.xdist_group("lab")
@pytest.mark.slow
def test_s3_and_scheduling(job, s3):
    job.use_a_small_demo()
    assert re.search(r"40 │ +4000", run_shell(job, "s3.md"))
    assert "Stored the state" in run_shell(job, "scheduling.md")

    (job.folder / "sitecustomize.py").write_text(NO_SEMAPHORES)
    handler = blocks("scheduling.md", "python")[0] + f"handler({{'state': '{s3.prefix}/sales.duckdb'}}, None)"
    path = os.pathsep.join([str(job.folder), os.environ.get("PYTHONPATH", "")])
    assert "Stored the state" in run(job, sys.executable, "-c", handler, PYTHONPATH=path, SALES_SOURCE="s3://lake/demo")
