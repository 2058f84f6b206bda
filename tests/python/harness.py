"""Drives dbt in this process, on a lake in a scratch folder."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from sales_lake.operations.demo import write_orders
from sales_lake.sql import Session

REPOSITORY = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
NO_UNIT_TESTS = ("--exclude-resource-type", "unit_test")
MARTS = [
    "daily_sales",
    "monthly_sales",
    "sales_summary",
    "monthly_totals",
    "category_rollup",
    "region_rollup",
    "daily_breakdown",
]


def write_file(file, rows, **options):
    """Text and bytes are written as they are, and rows or a table as Parquet."""
    file.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(rows, str | bytes):
        file.write_bytes(rows.encode() if isinstance(rows, str) else rows)
    else:
        pq.write_table(pa.Table.from_pylist(rows) if isinstance(rows, list) else rows, file, **options)
    return file


@dataclass
class Outcome:
    success: bool
    log: str

    @property
    def gist(self):
        return re.sub(r"(?m)^.*\d of \d+ (START|OK|PASS|SKIP|NO-OP) .*\n", "", self.log)


class Job:
    """One user's working folder: lake/, sales.duckdb and export/."""

    def __init__(self, folder, artifacts, project=REPOSITORY):
        self.folder, self.artifacts, self.project = folder, artifacts, project
        self.lake = folder / "lake"
        self.database = folder / "sales.duckdb"
        self.settings = {"source": "lake"}
        self.lake.mkdir(parents=True, exist_ok=True)

    def write(self, path, rows, **options):
        return write_file(self.lake / path, rows, **options)

    def use_a_small_demo(self):
        """4,000 orders in 40 files, which builds take for the demo lake."""
        self.settings, folder = {}, self.folder / "sales_demo_lake"
        write_orders(Session(duckdb.connect()), str(folder), "orders", 1, 4000, (40, 1), customers=800)
        (folder / "_SUCCESS").touch()

    def use_the_example_star(self):
        shutil.copytree(REPOSITORY / "examples/star", self.folder, dirs_exist_ok=True)
        given = yaml.safe_load((self.folder / "settings.yml").read_text())
        self.settings |= {"source": None} | {name.removeprefix("sales_"): value for name, value in given.items()}
        self.settings["levels"] = ", ".join(self.settings["levels"])

    def environment(self, **settings):
        """Settings go by environment, since other --vars would make dbt parse everything again."""
        environment = {
            "DBT_PROJECT_DIR": str(self.project),
            "DBT_PROFILES_DIR": str(self.project),
            "DBT_TARGET_PATH": str(self.artifacts / "target"),
            "DBT_LOG_PATH": str(self.artifacts / "logs"),
            "DBT_LOG_LEVEL_FILE": "none",
            "DBT_USE_COLORS": "false",
        }
        for name, value in (self.settings | settings).items():
            if value is not None:
                environment[f"SALES_{name.upper()}"] = json.dumps(value) if isinstance(value, dict) else str(value)
        return environment

    def dbt(self, *arguments, on_event=None, **settings):
        lines = []

        def record(event):
            if event.info.level != "debug":
                lines.append(event.info.msg)
            if on_event:
                on_event(event)

        with mock.patch.dict(os.environ, self.environment(**settings)), contextlib.chdir(self.folder):
            result = dbtRunner(callbacks=[record]).invoke(list(arguments))
            DuckDBConnectionManager.close_all_connections()
        return Outcome(result.success, "\n".join([*lines, str(result.exception or "")]))

    def build(self, *arguments, **settings):
        outcome = self.dbt("build", "--no-write-json", *NO_UNIT_TESTS, *arguments, **settings)
        assert outcome.success, outcome.gist
        return outcome.log

    def refused(self, *words, command=("build",), **settings):
        outcome = self.dbt(*command, *(NO_UNIT_TESTS if command[0] != "run" else ()), **settings)
        assert not outcome.success, outcome.gist
        assert "Traceback" not in outcome.log, outcome.gist
        for word in words:
            assert word in outcome.log, outcome.gist
        return outcome.log

    def operation(self, name, **arguments):
        return self.dbt("run-operation", name, "--args", json.dumps(arguments))

    def start(self, program, *arguments, **options):
        """A program of this environment as a process of its own."""
        return subprocess.Popen(
            [BIN / program, *arguments],
            **{"cwd": self.folder, "env": os.environ | self.environment(), "text": True} | options,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, program, *arguments, **options):
        process = self.start(program, *arguments, **options)
        log = process.communicate(timeout=600)[0]
        return Outcome(process.returncode == 0, log)

    def rows(self, sql):
        with duckdb.connect(self.database) as connection:
            return connection.sql(sql).to_arrow_table().to_pylist()

    def execute(self, sql):
        with duckdb.connect(self.database) as connection:
            connection.execute(sql)

    def tuples(self, sql):
        return [tuple(row.values()) for row in self.rows(sql)]

    def value(self, sql):
        return self.tuples(sql)[0][0]

    @property
    def gross(self):
        return self.value("select sum(gross_revenue) from daily_sales")

    @property
    def files_read(self):
        return self.value("select arg_max_null(files_read, started_at) from build_runs")

    def gross_by(self, column):
        sql = f"select {column}::varchar, sum(gross_revenue) from daily_breakdown group by 1"
        return dict(self.tuples(sql))

    def results(self):
        """Everything that an analyst can see."""
        marts = {mart: self.tuples(f"select * from {mart} order by all") for mart in MARTS}
        return marts | {file.name: file.read_bytes() for file in (self.folder / "export").glob("*.parquet")}
