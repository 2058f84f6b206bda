"""From what the user gave, as dbt vars and environment variables, to checked settings."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from sales_lake.errors import Refusal
from sales_lake.sales_sources import combined
from sales_lake.settings import SHAPING, Measure, Settings, Targets, as_mapping, validate

ENVIRONMENT_ONLY = ("database", "lock_wait", "lake_is_stateless", "lake_preview")
# What the ci target leaves aside: always, and unless it has a lake of the user's own to build.
REAL_PLACES = ("source", "export", "iceberg_catalog", "freeze_before", "max_days_late")
LAKE_MAPPING = (*(key for key in SHAPING if key != "timezone"), "levels", "as_of", "targets", "product")
DEMO_COLUMNS = ("quantity", "cost", "customer_id")
DEMO_DIMENSIONS = ("product", "channel")
DEMO_MEASURES = {"shipping_fees": Measure(sql="if(channel = 'web' and amount between 0 and 50, 4.9, 0)", is_money=True)}
# Its source stands for a file in the demo lake, whose place depends on the target.
DEMO_TARGETS = Targets(source="demo", level="category")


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
    if settings.is_demo:
        settings = for_the_demo(settings)
    check_levels(settings)
    check_product(settings)
    return settings


def for_the_demo(settings: Settings) -> Settings:
    """The demo lake describes itself. Its further columns are optional, as a lake on disk may predate them."""
    lacks_quantity = "quantity" in settings.columns and not settings.maps("quantity")
    return settings.model_copy(
        update={
            "columns": {key: key for key in DEMO_COLUMNS} | settings.columns,
            "dimensions": {key: key for key in DEMO_DIMENSIONS} | settings.dimensions,
            "measures": DEMO_MEASURES | settings.measures,
            "optional_columns": (*DEMO_COLUMNS, *DEMO_DIMENSIONS, *settings.optional_columns),
            "row_is": settings.row_is or "order",
            "levels": settings.levels or ("channel",),
            "targets": settings.targets or DEMO_TARGETS,
            "product": settings.product or (None if lacks_quantity else "product"),
        }
    )


def overridden(settings: Settings, variables: Mapping[str, Any]) -> Settings:
    """A unit test has one source and no further level, whatever the project has."""
    settings = settings.model_copy(update={"sources": {}, "levels": ()})
    given = {key: variables[f"sales_{key}"] for key in Settings.model_fields if f"sales_{key}" in variables}
    parsed = validated({key: value for key, value in given.items() if value != ""})
    return settings.model_copy(update={key: getattr(parsed, key) for key in given})


def for_ci(given: dict[str, Any]) -> dict[str, Any]:
    sources = as_mapping(given.get("sources") or {})
    entries = [each for each in sources.values() if isinstance(each, dict)] if isinstance(sources, dict) else []
    has_fixtures = any("ci_source" in each for each in entries or [given])
    is_demo = given.get("source", "demo") == "demo" and not sources
    aside = REAL_PLACES + (() if has_fixtures or is_demo else LAKE_MAPPING)
    kept = {key: value for key, value in given.items() if key not in aside}
    if not has_fixtures:
        return kept
    kept = dict(with_fixture_lookups(kept), allow_removals=True)
    for table in kept.keys() & {"rates", "targets"}:
        kept[table] = with_fixture(as_mapping(kept[table]), f"sales_{table}")
    if isinstance(sources, dict) and sources:
        fixtures = {name: with_fixture(entry, f"The source {name}") for name, entry in sources.items()}
        return kept | {"sources": {name: with_fixture_lookups(entry) for name, entry in fixtures.items()}}
    return kept | {"source": given["ci_source"]}


def with_fixture_lookups(given: Any) -> Any:
    lookups = as_mapping(given.get("lookups")) if isinstance(given, dict) else None
    if not isinstance(lookups, dict):
        return given
    return given | {"lookups": {name: with_fixture(table, f"The lookup {name}") for name, table in lookups.items()}}


def with_fixture(table: Any, title: str) -> Any:
    if not isinstance(table, dict):
        return table
    source = table.get("ci_source", table.get("source"))
    if "://" in str(source):
        raise Refusal(f"{title} is remote, and --target ci touches nothing real. Give it a local ci_source.")
    return table | {"source": source}


def validated(given: dict[str, Any]) -> Settings:
    return combined(validate(Settings, given))


def check_levels(settings: Settings) -> None:
    known = [*settings.dimensions, *["source"] * bool(settings.sources)]
    for level in settings.levels:
        if level not in known:
            raise Refusal(f"sales_levels names {level}, which is no dimension. Map it in sales_dimensions.")
    levels = dict.fromkeys(["all", "category", "country", *settings.levels, *["source"] * bool(settings.sources)])
    if settings.targets and settings.targets.level not in levels:
        raise Refusal(
            f"sales_targets has the unknown level {settings.targets.level}. The levels are {', '.join(levels)}. "
            "To make one of a dimension, list it in sales_levels."
        )


def check_product(settings: Settings) -> None:
    if settings.product is None:
        return
    if settings.product not in ("category", *settings.dimensions):
        raise Refusal(
            f"sales_product names {settings.product}, which is no dimension. Map it in sales_dimensions, or name "
            "category."
        )
    if not settings.maps("quantity"):
        raise Refusal("sales_product needs units, to tell price from volume. Map quantity in sales_columns.")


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
        previous = row
        row = [index]
        for position, other in enumerate(second):
            inserted = row[-1] + 1
            deleted = previous[position + 1] + 1
            replaced = previous[position] + (letter != other)
            row.append(min(inserted, deleted, replaced))
    return row[-1]
