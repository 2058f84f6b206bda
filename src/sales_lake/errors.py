"""Errors that are the user's to mend, and are shown without a traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sales_lake.redaction import redacted


class Refusal(Exception):
    """The message names the cause and the remedy. It may quote a client's error, and never shows a secret."""

    def __init__(self, message: str) -> None:
        super().__init__(redacted(message))


class Denied(Refusal):
    """The credentials may not list a place."""


class Changed(Exception):
    """A file is no longer the one that was listed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Refusal(f'This needs the package {error.name}. Install Sales Lake with its "{extra}" extra.') from None


def first_line(error: Exception) -> str:
    """DuckDB goes on to quote the query."""
    return str(error).partition("\n")[0]


def explained(error: Exception) -> str | None:
    """The message for an error of DuckDB's that is no fault of any one query."""
    _, is_refusal, refusal = str(error).rpartition("Refusal: ")
    if is_refusal:
        return refusal.partition("\n\nLINE ")[0].strip()
    remedies = {
        "max_temp_directory_size": "The job needs more spill space. Raise sales_max_temp_size or sales_memory_limit.",
        "Out of Memory": "The job does not fit in memory. Raise sales_memory_limit, or lower sales_duckdb_threads.",
        "No space left|File too large|quota exceeded": (
            "The disk is full. Free some space, or move SALES_DATABASE, sales_temp_directory or sales_export."
        ),
        "^INTERRUPT": "The build was interrupted.",
    }
    found = (remedy for pattern, remedy in remedies.items() if re.search(pattern, str(error)))
    return next((f"{remedy} The next build resumes. ({first_line(error)})" for remedy in found), None)
