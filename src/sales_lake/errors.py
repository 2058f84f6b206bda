"""Errors that are the user's to mend, and are shown without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """The message names the cause and the remedy."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Refusal(f'This needs the package {error.name}. Install Sales Lake with its "{extra}" extra.') from None
