"""Names the file that a scan failed on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import duckdb

from sales_lake.errors import Refusal, explained, first_line
from sales_lake.reader.batches import Batch
from sales_lake.reader.footers import REMEDY

OF_THE_SQL = (duckdb.ConversionException, duckdb.OutOfRangeException, duckdb.ProgrammingError)


class WronglyPresumed(Exception):
    """The files need a survey, which either finds how to read them or names their fault."""


@contextmanager
def blaming(model: str, batch: Batch, try_reading: Callable[[Batch], None]) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise blame(model, batch, error, try_reading) from None


def blame(model: str, batch: Batch, error: duckdb.Error, try_reading: Callable[[Batch], None]) -> Refusal:
    """DuckDB names no file for a damaged page or a failed cast, so the batch is halved until one is left."""
    if message := explained(error):
        return Refusal(message)
    if batch.shape.is_presumed:
        raise WronglyPresumed(first_line(error))
    middle = len(batch.files) // 2
    halves = (batch.files[:middle], batch.files[middle:]) if middle else ()
    for half in map(batch.only, halves):
        try:
            try_reading(half)
        except duckdb.Error as narrower:
            return blame(model, half, narrower, try_reading)
    path = batch.files[0].path
    if middle:
        path += f" or one of the {len(batch.files) - 1} files after it"
    is_of_the_sql = isinstance(error, OF_THE_SQL) and not isinstance(error, duckdb.InvalidInputException)
    if is_of_the_sql:
        return Refusal(f"The mapping or the SQL of {model} fails on {path}: {first_line(error)}")
    return Refusal(
        f"Reading {path} failed: {first_line(error)}\n{REMEDY} `dbt run-operation check_files` checks every file."
    )
