"""Turns the engine's errors into ones that dbt prints as one plain message."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
from dbt_common.exceptions import DbtRuntimeError

from sales_lake.errors import Refusal, explained
from sales_lake.redaction import redacted


@contextmanager
def as_dbt_errors(every: bool = True) -> Iterator[None]:
    """Unless `every`, an error that is a query's own is left for dbt to show."""
    try:
        yield
    except Refusal as refusal:
        raise DbtRuntimeError(str(refusal)) from None
    except Exception as error:
        if isinstance(error, duckdb.Error | OSError) and ((message := explained(error)) or every):
            raise DbtRuntimeError(redacted(message or str(error).partition("\n\nLINE ")[0])) from None
        # dbt would log it with all its causes.
        quoted = "\n".join(f"{type(cause).__name__}: {cause}" for cause in causes_of(error))
        if redacted(quoted) != quoted:
            raise DbtRuntimeError(redacted(quoted)) from None
        raise


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that its traceback shows."""
    while error is not None:
        yield error
        error = error.__cause__ if error.__suppress_context__ else error.__context__


class Explained:
    """An object whose properties and methods raise only such errors."""

    def __init__(self, inner: object) -> None:
        self.inner = inner

    def __getattr__(self, name: str) -> Any:
        with as_dbt_errors():
            found = getattr(self.inner, name)
        return as_dbt_errors()(found) if callable(found) else found
