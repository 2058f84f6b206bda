"""Keeps the report's queries within the limits that builds have."""

import os
from pathlib import Path
from typing import Any

import duckdb

from sales_lake import machine
from sales_lake.given import validated
from sales_lake.sql import Session, text

LIMITS = ("memory_limit", "duckdb_threads", "temp_directory", "max_temp_size")
MEBIBYTE = 2**20
# What dbt, which has just run in this process, and the page's data take beside DuckDB.
PYTHON_BYTES = 360 * MEBIBYTE
# With less, the queries of a large dimension could fail.
LEAST_BYTES = 128 * MEBIBYTE
BYTES_PER_THREAD = 200 * MEBIBYTE


def limit_memory(connection: duckdb.DuckDBPyConnection, recorded: dict[str, Any]) -> None:
    """Each limit is the environment's, or else the one in `recorded`, the settings of the last build."""
    given = {key: os.environ.get(f"SALES_{key.upper()}") or recorded.get(f"sales_{key}") for key in LIMITS}
    limits = validated({key: value for key, value in given.items() if value})
    session = Session(connection)
    available = machine.resources(".")
    all_bytes = available["memory_bytes"] * 3 // 4
    if limits.memory_limit:
        all_bytes = session.value("select parse_formatted_bytes(?)", limits.memory_limit)
    duckdb_bytes = max(all_bytes - PYTHON_BYTES, min(all_bytes, LEAST_BYTES))
    threads = limits.duckdb_threads or max(1, min(available["cores"], duckdb_bytes // BYTES_PER_THREAD))
    session.run(f"set memory_limit = '{duckdb_bytes}B'; set threads = {threads}")
    if limits.max_temp_size:
        session.run(f"set max_temp_directory_size = {text(limits.max_temp_size)}")
    if limits.temp_directory:
        folder = Path(limits.temp_directory).expanduser()
        folder.parent.mkdir(parents=True, exist_ok=True)
        session.run(f"set temp_directory = {text(folder)}")
