"""What each materialization takes from a model's `meta`. Any other key there is the user's own, and is left alone."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from sales_lake.engine.roles import role_of
from sales_lake.errors import Refusal
from sales_lake.fields import Fields

Period = Literal["day", "month"]
Stage = Literal["listed", "read", "checked", "accepted"]
PERIODS = ("day", "month")
# How far the last listing has come, in order.
STAGES: tuple[Stage, ...] = ("listed", "read", "checked", "accepted")
# All other keys are private. They are claims that the engine cannot check, so only the models of roles.py make them.
PUBLIC_KEYS = ("period", "headers")


class Config(BaseModel):
    """The keys that any of the materializations takes."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    # The column that dates its rows. A by_period model after it then sees which periods changed.
    period: Period | None = None
    # The stage that it needs, or that every scan ran in this build. Then the stage that it reaches.
    after: Stage | Literal["scans"] | None = None
    reaches: Stage | None = None
    # Models and state tables whose changes always show in its other inputs too.
    ignores: tuple[str, ...] = ()
    # The id by which Spark may split its work.
    shuffle_by: str | None = None


class OnChange(Config):
    pass


class ByPeriod(OnChange):
    period: Period
    # A month is also made from those that lie so many months before it. This is taken on trust, in the place of the
    # proof, and the model narrows its inputs itself with `in_changed_periods`.
    looks_back: tuple[PositiveInt, ...] = ()


class ByFile(Config):
    # It reads no file unless the settings call for this.
    when: Literal["needs_rows", "needs_sample"] | None = None
    # Or unless the settings let this id be kept in blocks.
    blocks_of: Literal["order_id", "key_id"] | None = None
    # The model whose pass over a file fills this one's table too. That model must depend on this one.
    read_with: str | None = None
    # It reads only so many of the largest files.
    largest: PositiveInt | None = None
    # The column of int_gate that keeps a reading after its file is gone.
    kept_as: Literal["file_id", "rows_id"] | None = None

    def is_on(self, fields: Fields) -> bool:
        if self.blocks_of:
            return self.blocks_of == fields.blocks_of
        return {None: True, "needs_rows": fields.needs_rows, "needs_sample": fields.needs_sample}[self.when]


class ByKey(Config):
    rows: str
    key: str
    files: Literal["listed", "accepted"]
    across: str | None = None


class LazyView(Config):
    # A view over the lake changes just when these models do.
    follows: tuple[str, ...] = ()
    # It reads the lake through the lookups that last passed the gate.
    lookups: Literal["accepted"] | None = None


class Seed(Config):
    headers: tuple[str, ...] = ()


CONFIGS: dict[str, type[Config]] = {
    "on_change": OnChange,
    "by_period": ByPeriod,
    "by_file": ByFile,
    "by_key": ByKey,
    "lazy_view": LazyView,
    "seed": Seed,
}


def config_of(id: str, materialization: str, meta: Mapping[str, Any]) -> Config:
    given = {key: value for key, value in meta.items() if key in PUBLIC_KEYS or role_of(id)}
    # On a model that is not merged, any other `period` is a note of the user's.
    if materialization not in ("on_change", "by_period") and given.get("period") not in PERIODS:
        given.pop("period", None)
    try:
        return CONFIGS.get(materialization, Config).model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0]
        start = f"{id.rpartition('.')[2]} is {materialization}, and its config's meta"
        found = f"has no {key}" if problem["type"] == "missing" else f"has {key}: {problem['input']!r}"
        remedy = "Write meta={'period': 'day'} or meta={'period': 'month'}" if key == "period" else problem["msg"]
        raise Refusal(f"{start} {found}. {remedy}.") from None
