"""The same rows as a Delta table and as an Iceberg table, each beside Polars."""

import os
from pathlib import Path

import pyarrow.dataset
import pyarrow.parquet as pq
from deltalake import write_deltalake
from pyiceberg.catalog import load_catalog

from benchmarks.bench import Bench


def compare_formats(work: Path, rows: int) -> None:
    for name, make in {"Delta": as_delta, "Iceberg": as_iceberg}.items():
        bench = Bench(work, "daily", rows)
        bench.title = f"{name}, {rows:,} rows"
        bench.environment |= make(bench.lake, work / "lakes" / f"{name.lower()}-{rows}")
        bench.first_build()
        bench.script("Polars")
        bench.nothing_new()


def as_delta(lake: Path, folder: Path) -> dict[str, str]:
    if not folder.exists():
        rows = pyarrow.dataset.dataset(lake, partitioning="hive").scanner().to_reader()
        write_deltalake(folder, rows, partition_by="date")
    return {"SALES_SOURCE": str(folder)}


def as_iceberg(lake: Path, folder: Path) -> dict[str, str]:
    properties = {"type": "sql", "uri": f"sqlite:///{folder}/catalog.db", "warehouse": folder.as_uri()}
    if not folder.exists():
        os.makedirs(folder)
        files = sorted(map(str, lake.glob("*/*.parquet")))
        catalog = load_catalog("bench", **properties)
        catalog.create_namespace("shop")
        catalog.create_table("shop.sales", pq.read_schema(files[0])).add_files(files)
    variables = {f"PYICEBERG_CATALOG__BENCH__{name.upper()}": value for name, value in properties.items()}
    return variables | {"SALES_SOURCE": "iceberg://bench/shop.sales"}
