"""Keeps a build from losing frozen days, of which the database may hold the only copy."""

from sales_lake.bridge.context import Context
from sales_lake.bridge.run import model_of
from sales_lake.engine.acceptance import ACCEPTANCE, Acceptance
from sales_lake.errors import Refusal

GATE = "model.sales_lake.int_gate"
HISTORY = ("int_day_history", "lake_files")


def check_freeze(context: Context, accepted: Acceptance) -> None:
    if not accepted.frozen_before:
        return
    check_keepers(context, accepted)
    settings = context.settings
    selected = context.jinja["selected_resources"]
    # `dbt retry` has an empty selection. A build that stops short of the gate can change no frozen day.
    if selected and GATE not in selected:
        return
    if settings.is_demo and not accepted.is_demo:
        raise Refusal(
            f"This database holds a real lake's days, frozen before {accepted.frozen_before}, and the demo would mix "
            "with them. Build the demo in another folder."
        )
    if accepted.is_reopened_by(settings.freeze_before) and not settings.allow_reopening:
        raise Refusal(
            f"The days before {accepted.frozen_before} are frozen, but sales_freeze_before is "
            f"{settings.freeze_before or 'not set'}. Set it to {accepted.frozen_before}. To reopen those days, and "
            "take them from the lake as it is now, build once with SALES_ALLOW_REOPENING=true (sales_allow_reopening)."
        )


def check_keepers(context: Context, accepted: Acceptance) -> None:
    """Frozen days live in the gate, and in the models whose readings it names."""
    settings = context.settings
    if settings.allow_reopening and settings.allow_removals and not settings.freeze_before:
        return
    have_read = context.session.column(f"select distinct model from {context.state['readings']}")
    for id, node in context.run.graph["nodes"].items():
        if id != GATE and not (id in have_read and "kept_as" in node["config"]["meta"]):
            continue
        model = model_of(node)
        materialization = "on_change" if id == GATE else "by_file"
        if node["config"]["materialized"] != materialization:
            raise Refusal(
                f"{model.name} holds the days frozen before {accepted.frozen_before}, and would lose them as a "
                f"{node['config']['materialized']}. Leave it materialized as {materialization}."
            )
        if not context.session.kind_of(model.schema, model.table):
            raise Refusal(
                f"{model.name} held the days frozen before {accepted.frozen_before}, but {model.relation} is missing. "
                "Set its schema and alias back, or restore the database. To take every day from the lake as it is "
                "now, build once without sales_freeze_before, and with SALES_ALLOW_REOPENING=true and "
                "SALES_ALLOW_REMOVALS=true."
            )


def forget_demo(context: Context, accepted: Acceptance) -> Acceptance:
    """The demo's days must not be protected or frozen, nor restated unless a real lake's history is among them."""
    models = ["int_gate"]
    if not accepted.has_real_history:
        models += HISTORY
        context.session.run(f"truncate {context.state['reported_sales']}")
    for name in models:
        context.session.run(f"drop table if exists {context.project.named(name).relation}")
    forgotten = Acceptance(has_real_history=accepted.has_real_history)
    ACCEPTANCE.set(context.state, forgotten)
    return forgotten


def record_acceptance(context: Context) -> None:
    settings = context.settings
    before = ACCEPTANCE.get(context.state)
    now = Acceptance(settings.freeze_before, settings.is_demo, before.has_real_history or not settings.is_demo)
    ACCEPTANCE.set(context.state, now)
