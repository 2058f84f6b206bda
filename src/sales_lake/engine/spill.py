"""Measures how much DuckDB spills to disk."""

import threading
from typing import Self

import duckdb

SECONDS_BETWEEN_LOOKS = 0.1


class SpillMeter:
    """DuckDB reports only what is on disk at the moment, so a thread keeps asking."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self.peak_bytes = 0
        self.is_over = threading.Event()
        self.thread = threading.Thread(target=self.watch, daemon=True)

    def __enter__(self) -> Self:
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over.set()
        self.thread.join()

    def watch(self) -> None:
        while not self.is_over.wait(SECONDS_BETWEEN_LOOKS):
            try:
                with self.connection.cursor() as cursor:
                    sizes = cursor.execute("select size from duckdb_temporary_files()").fetchall()
            except duckdb.Error:
                continue
            self.peak_bytes = max(self.peak_bytes, sum(size for (size,) in sizes))
