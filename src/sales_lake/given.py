"""From what the user gave, as dbt vars and environment variables, to checked settings."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from sales_lake.errors import Refusal
from sales_lake.settings import SHAPING, Settings, as_mapping

ENVIRONMENT_ONLY = ("database", "lock_wait", "lake_is_stateless")
# What the ci target leaves aside: always, and unless it has a lake of the user's own to build.
REAL_PLACES = ("source", "export", "iceberg_catalog", "freeze_before", "max_days_late")
LAKE_MAPPING = (*(key for key in SHAPING if key != "timezone"), "as_of")
DEMO_COLUMNS, DEMO_DIMENSIONS = ("quantity", "cost", "customer_id"), ("product", "channel")


def read_settings(var: Callable[[str, None], Any], environment: Mapping[str, str], target: str) -> Settings:
    given = {}
    for key in Settings.model_fields:
        value = var(f"sales_{key}", None)
        value = environment.get(f"SALES_{key.upper()}", "") if value is None else value
        if value != "":
            given[key] = value
    return checked(json.dumps(given, default=str), target)


@lru_cache(maxsize=32)
def checked(given_as_json: str, target: str) -> Settings:
    given = json.loads(given_as_json)
    settings = validated(for_ci(given) if target == "ci" else given)
    if not settings.is_demo:
        return settings
    # The demo lake describes itself. Its further columns are optional, as a lake on disk may predate them.
    return settings.model_copy(
        update={
            "columns": {key: key for key in DEMO_COLUMNS} | settings.columns,
            "dimensions": {key: key for key in DEMO_DIMENSIONS} | settings.dimensions,
            "optional_columns": (*DEMO_COLUMNS, *DEMO_DIMENSIONS, *settings.optional_columns),
            "row_is": settings.row_is or "order",
        }
    )


def overridden(settings: Settings, variables: Mapping[str, Any]) -> Settings:
    given = {key: variables[f"sales_{key}"] for key in Settings.model_fields if f"sales_{key}" in variables}
    parsed = validated({key: value for key, value in given.items() if value != ""})
    return settings.model_copy(update={key: getattr(parsed, key) for key in given})


def for_ci(given: dict[str, Any]) -> dict[str, Any]:
    has_fixtures = "ci_source" in given
    aside = REAL_PLACES + (() if has_fixtures or given.get("source", "demo") == "demo" else LAKE_MAPPING)
    kept = {key: value for key, value in given.items() if key not in aside}
    if has_fixtures:
        kept |= {"source": given["ci_source"], "allow_removals": True}
        if isinstance(lookups := as_mapping(kept.get("lookups")), dict):
            kept["lookups"] = {name: with_fixture(table, f"The lookup {name}") for name, table in lookups.items()}
        if "rates" in kept:
            kept["rates"] = with_fixture(as_mapping(kept["rates"]), "sales_rates")
    return kept


def with_fixture(table: Any, title: str) -> Any:
    if not isinstance(table, dict):
        return table
    source = table.get("ci_source", table.get("source"))
    if "://" in str(source):
        raise Refusal(f"{title} is remote, and --target ci touches nothing real. Give it a local ci_source.")
    return table | {"source": source}


def validated(given: dict[str, Any]) -> Settings:
    try:
        return Settings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        key, *within = map(str, first["loc"])
        if within:
            reason = first["msg"].removeprefix("Value error, ")
            raise Refusal(f"sales_{key} is wrong at {'.'.join(within)}: {reason}.") from None
        # A URL may hold credentials, so it is not repeated.
        shown = "" if "://" in str(given[key]) else f', not "{given[key]}"'
        raise Refusal(f"sales_{key} must be {Settings.model_fields[key].description}{shown}.") from None


def misspelt_names(project_vars: Iterable[str], environment: Iterable[str]) -> Iterator[str]:
    """A message for each name that is not ours, but nearly."""
    variables = [f"sales_{key}" for key in Settings.model_fields]
    only_in_environment = [f"SALES_{key.upper()}" for key in ENVIRONMENT_ONLY]
    for name in project_vars:
        if name not in variables and (meant := nearest(name, variables + only_in_environment)):
            yield unknown(name, meant)
    known = [each.upper() for each in variables] + only_in_environment
    for name in environment:
        if name not in known and (meant := nearest(name, known)) and is_slip(name, meant):
            yield unknown(name, meant)


def unknown(name: str, meant: str) -> str:
    kind = "the environment variable " if meant.isupper() else ""
    return f"Unknown setting {name}. Did you mean {kind}{meant}?"


def letters_of(name: str) -> str:
    return name.lower().replace("_", "")


def nearest(name: str, known: list[str]) -> str | None:
    """The known name, if any, within two edits."""
    letters = letters_of(name)
    if not 7 <= len(letters) <= 24 or edits(letters[:5], "sales") > 2:
        return None
    distance, meant = min((edits(letters, letters_of(each)), each) for each in known)
    return meant if distance <= 2 else None


def is_slip(name: str, meant: str) -> bool:
    """Other programs share the environment, and one plain word is often near another: PORT, REPORT and EXPORT."""
    given = letters_of(name)
    ours = letters_of(meant)
    has_several_words = meant.count("_") > 1
    if has_several_words or sorted(given) == sorted(ours):
        return True
    is_short = len(meant.removeprefix("SALES_")) < 6
    is_singular = f"{given}s" == ours
    return edits(given, ours) == 1 and not is_short and not is_singular


def edits(first: str, second: str) -> int:
    """Levenshtein's distance."""
    row = list(range(len(second) + 1))
    for index, letter in enumerate(first, 1):
        previous, row = row, [index]
        for position, other in enumerate(second):
            row.append(min(row[-1] + 1, previous[position + 1] + 1, previous[position] + (letter != other)))
    return row[-1]
