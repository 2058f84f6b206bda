"""The names in the sheets, such as categories. Each has a number, and the page carries only those that are used."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import duckdb

from sales_lake.sql import name as quoted


def names_table(column: str) -> str:
    return quoted(f"report names of {column}")


class Names:
    def __init__(self, connection: duckdb.DuckDBPyConnection, queries: dict[str, str]) -> None:
        """`queries` give the values of each column."""
        self.connection = connection
        self.used: dict[str, dict[int, str]] = {column: {} for column in queries}
        for column, query in queries.items():
            connection.execute(f"""
                create or replace temp table {names_table(column)} as
                select name, row_number() over (order by lower(name), name) as number
                from (select distinct name from ({query}) as given (name) where name is not null)
            """)

    def use(self, column: str, numbers: Iterable[int]) -> int:
        """Returns about how many compressed bytes that adds to the page."""
        new_numbers = set(numbers) - self.used[column].keys()
        if not new_numbers:
            return 0
        rows = self.connection.sql(f"select number, name from {names_table(column)} order by number").fetchall()
        added = {number: name for number, name in rows if number in new_numbers}
        self.used[column] |= added
        return len(zlib.compress(json.dumps(added).encode()))

    def packed(self) -> dict[str, Any]:
        return {
            column: {
                "total": len(self.connection.sql(f"from {names_table(column)}")),
                "by_number": dict(sorted(used.items())),
            }
            for column, used in self.used.items()
        }
