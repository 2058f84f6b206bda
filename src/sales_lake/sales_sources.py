"""Several sources of sales. Each has settings of its own: those at the top, with its entry laid over them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sales_lake.errors import Refusal
from sales_lake.settings import ONLY_SOURCE, SOURCE_KEYS, Settings, SourceSettings, as_mapping, validate

MERGED_KEYS = ("csv", "columns", "dimensions", "measures", "lookups")
NEVER_INHERITED = ("source", "ci_source", "exclude")
DISCOUNTS = {"discount_rate", "discount_amount"}
SETTING = re.compile(rf"\bsales_({'|'.join(key for key in SOURCE_KEYS if key != 'timezone')})\b(?!/|\.\w)")


def sources_of(settings: Settings) -> list[SourceSettings]:
    """`settings` is what `combined` returned."""
    shared = dict(settings)
    if not settings.sources:
        return [SourceSettings.model_construct(**shared, name=ONLY_SOURCE)]
    shared = {key: value for key, value in shared.items() if key not in (*SOURCE_KEYS, "sources", "levels")}
    return [source_of(name, own, shared | {"timezone": settings.timezone}) for name, own in settings.sources.items()]


def source_of(name: str, own: dict[str, Any], shared: dict[str, Any]) -> SourceSettings:
    zone = own.get("timezone", shared["timezone"])
    given = own | shared | {"name": name, "is_named": True, "local_zone": None if zone == shared["timezone"] else zone}
    try:
        return validate(SourceSettings, given)
    except Refusal as refusal:
        raise named(name, refusal) from None


def combined(top: Settings) -> Settings:
    """The settings as the marts see them: with every dimension, measure and field that any source has."""
    if not top.sources:
        return top
    inherited = top.model_dump(mode="json", include=set(SOURCE_KEYS) - {*NEVER_INHERITED}, exclude_defaults=True)
    whole = top.model_copy(
        update={"sources": {name: laid_over(inherited, name, it) for name, it in top.sources.items()}}
    )
    sources = sources_of(whole)
    check_together(sources, top)
    feeds = [source for source in sources if source.is_change_feed]
    return whole.model_copy(
        update={
            "columns": {role: sql for it in sources for role, sql in it.columns.items() if it.maps(role)},
            "dimensions": {name: sql for it in sources for name, sql in it.dimensions.items()},
            "measures": {name: measure for it in sources for name, measure in it.measures.items()},
            "row_is": "line" if any(source.row_is == "line" for source in sources) else "order",
            "unique_key": feeds[0].unique_key if feeds else (),
            "version": feeds[0].version if feeds else None,
        }
    )


def laid_over(inherited: dict[str, Any], name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, other keys replace, and null unsets."""
    for key in sorted(entry.keys() - SOURCE_KEYS):
        raise Refusal(f"The source {name} has the unknown key {key}. The keys are {', '.join(SOURCE_KEYS)}.")
    if not entry.get("source") or entry["source"] == "demo":
        raise Refusal(f"The source {name} needs the key source, which says where its files are.")
    own = inherited | entry
    for key in MERGED_KEYS:
        given = as_mapping(entry.get(key, {}))
        if isinstance(given, dict):
            base = inherited_columns(inherited, given, own) if key == "columns" else inherited.get(key, {})
            # For a column, null is the SQL that says there is none.
            own[key] = {each: it for each, it in (base | given).items() if it is not None or key == "columns"}
    return {key: value for key, value in own.items() if value is not None}


def inherited_columns(inherited: dict[str, Any], given: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    left_out = set(DISCOUNTS) if DISCOUNTS & given.keys() else set()
    if own.get("row_is") == "return":
        left_out = DISCOUNTS | {"order_id"}
    return {role: sql for role, sql in inherited.get("columns", {}).items() if role not in left_out}


def check_together(sources: list[SourceSettings], top: Settings) -> None:
    with_customers = [source.name for source in sources if source.maps("customer_id")]
    if len(with_customers) > 1 and top.shared_customers is None:
        raise Refusal(
            f"The sources {' and '.join(with_customers[:2])} both map customer_id. Set sales_shared_customers to true "
            "if equal ids are one customer, and to false if each source has its own."
        )
    dimensions = {name for source in sources for name in source.dimensions}
    is_money: dict[str, bool | None] = {}
    for source in sources:
        if "source" in (*source.dimensions, *source.measures):
            raise Refusal(
                f'The source {source.name} has a column named "source", which is taken by its name. Rename it.'
            )
        for name, measure in source.measures.items():
            if name in dimensions or bool(is_money.setdefault(name, measure.is_money)) != bool(measure.is_money):
                raise Refusal(
                    f"The measure {name} of the source {source.name} is a dimension of another source, or differs from "
                    "it in is_money. Give each its own name."
                )


def named(name: str, refusal: Refusal) -> Refusal:
    start = f"In the source {name}: "
    message = SETTING.sub(rf"sales_sources.{name}.\1", str(refusal).removeprefix(start))
    return Refusal(start + message)


def in_source(settings: SourceSettings, refusal: Refusal) -> Refusal:
    """It says which source it is about, and where its settings are."""
    return named(settings.name, refusal) if settings.is_named else refusal


@contextmanager
def naming_source(settings: SourceSettings) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise in_source(settings, refusal) from None
