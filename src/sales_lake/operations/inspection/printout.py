"""Prints the tables of a source, and the settings that would read them."""

import math
from collections.abc import Iterator
from typing import Any

import duckdb
import yaml

from sales_lake.engine.state import State
from sales_lake.given import validated
from sales_lake.operations.inspection.amounts import Guess
from sales_lake.operations.inspection.guesses import Guesses
from sales_lake.operations.inspection.samples import Sampler
from sales_lake.operations.inspection.tables import Table
from sales_lake.sources import Storage
from sales_lake.sql import Session

SHOWN_VALUES = 3


def inspect(source: str, csv: str | None = None) -> str:
    """`csv` is the setting sales_csv, as given."""
    given = validated({"source": source, "csv": csv or {}}).csv
    with duckdb.connect() as connection:
        state = State(Session(connection), None)
        state.create()
        sampler = Sampler(state, Storage(connection), given)
        tables = sampler.tables_in(source.rstrip("/"))
        guesses = Guesses(tables, given.model_dump(mode="json", exclude_defaults=True))
        settings = guesses.settings()
    unused = {table.title: "No setting below needs it." for table in tables if table not in guesses.used}
    comments = [line for table in tables for line in described(table)]
    comments += [f"Left out: {place}. {reason}" for place, reason in sorted((sampler.left_out | unused).items())]
    comments += ["", "For dbt_project.yml. CHECK marks what the sample could not prove."]
    variables = {f"sales_{key}": value for key, value in settings.items()}
    header = [line and f"# {one_line(line)}" for line in comments]
    return "\n".join([*header, *as_yaml({"vars": variables})])


def described(table: Table) -> Iterator[str]:
    width = max(map(len, table.types))
    type_width = max(map(len, table.types.values()))
    yield table.title
    for column, type in table.types.items():
        samples = list(dict.fromkeys(value[:30] for value in table.values(column)))[:SHOWN_VALUES]
        yield f"  {column:{width}}  {type:{type_width}}  {', '.join(samples)}"
    yield ""


def one_line(text: str) -> str:
    """No value may end its comment."""
    return "".join(each if each.isprintable() else " " for each in text)


def as_yaml(settings: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, item in settings.items():
        if isinstance(item, Guess):
            value = yaml.safe_dump(
                [item.value], default_flow_style=True, width=math.inf, sort_keys=False, allow_unicode=True
            )
            check = item.doubt and f"  # CHECK: {one_line(item.doubt)}"
            yield f"{indent}{key}: {value.strip()[1:-1]}{check}"
        else:
            yield f"{indent}{key}:"
            yield from as_yaml(item, f"{indent}  ")
