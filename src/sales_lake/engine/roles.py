"""The project's own models that the engine knows by name. Only these may use the private keys of configs.py."""

from collections.abc import Collection
from typing import NamedTuple

from sales_lake.errors import Refusal

PREFIX = "model.sales_lake."


class Role(NamedTuple):
    # Ends the sentence "The engine needs it to ...".
    purpose: str
    # Whether every build needs it. Without the others, only what uses them stops.
    is_needed: bool = True
    # Whether it must have run before the lake counts as read.
    is_scan: bool = False
    # A by_period model that reads stored cells or rows only for the readings that int_gate names on the same day. A
    # reading never changes, so the gate's days stand for those large tables. This is taken on trust, in the place of
    # the proof: the model has `accepted_meta`, and narrows each input itself with `in_changed_periods`.
    is_through_gate: bool = False


ROLES = {
    "stg_orders": Role("tell whether the lake can be queried"),
    "int_file_summaries": Role("sum each file", is_scan=True),
    "int_file_rows": Role("keep each file's ids"),
    "int_file_orders": Role("keep each file's orders in blocks"),
    "int_file_keys": Role("keep the keys of a change feed in blocks"),
    "int_file_samples": Role("tell whether rows are orders or lines", is_scan=True),
    "int_repeated_keys": Role("rank the versions of a change feed", is_scan=True),
    "int_file_days": Role("describe the files that await the gate"),
    "int_findings": Role("stop a build on bad data"),
    "int_rejected_rows": Role("show a value that was rejected"),
    "int_gate": Role("record the files that the marts count"),
    "int_day_history": Role("record what each build reported"),
    "int_accepted_sales": Role("add up what the gate accepted", is_through_gate=True),
    "int_spanning_orders": Role("find the orders that span months", is_needed=False),
    "int_order_blocks": Role("tell which orders are counted by bitmaps", is_needed=False),
    "int_block_counts": Role("count orders by bitmaps", is_needed=False, is_through_gate=True),
    "int_row_counts": Role("count orders by rows", is_needed=False, is_through_gate=True),
    "int_customer_months": Role("count customers", is_needed=False, is_through_gate=True),
    "int_comparable_products": Role("tell price from volume", is_needed=False),
    "lake_files": Role("record what became of each file"),
    "frozen_changes": Role("warn of changes to frozen days"),
    "restated_sales": Role("say what a build restated"),
    "daily_sales": Role("check the exports"),
    "daily_breakdown": Role("verify the marts", is_needed=False),
    "monthly_totals": Role("verify the marts", is_needed=False),
    "sales_summary": Role("say when the summary's window is empty"),
    "period_totals": Role("find the targets that match no sales", is_needed=False),
    "period_targets": Role("find the targets that match no sales", is_needed=False),
    "sales_lines": Role("show the rows that the marts count", is_needed=False),
}
SCANS = tuple(model for model, role in ROLES.items() if role.is_scan)


def role_of(id: str) -> Role | None:
    return ROLES.get(id.removeprefix(PREFIX))


def check_roles(ids: Collection[str]) -> None:
    for model, role in ROLES.items():
        if role.is_needed and PREFIX + model not in ids:
            raise missing(model)


def missing(model: str) -> Refusal:
    purpose = f" to {ROLES[model].purpose}" if model in ROLES else ""
    return Refusal(f"Sales Lake needs its model {model}{purpose}, and it is deleted or disabled. Restore or enable it.")
