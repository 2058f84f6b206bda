"""What the gate last accepted: whose lake, and under which freeze. It commits with the gate's rows."""

from dataclasses import dataclass
from datetime import date

from sales_lake.engine.marks import Mark


@dataclass(frozen=True)
class Acceptance:
    frozen_before: date | None = None
    is_demo: bool = False
    # Whether a real lake has ever passed the gate, so that the history is worth keeping.
    has_real_history: bool = False

    def is_reopened_by(self, freeze_before: date | None) -> bool:
        return (freeze_before or date.min) < (self.frozen_before or date.min)


ACCEPTANCE = Mark("acceptance", Acceptance)


def id_fields(columns: dict[str, str], is_line: bool, has_customers: bool) -> list[str]:
    """The ids in the gate's `mapped_fields`. No sum shows that ids have changed, so each goes with its expression."""
    fields = []
    if is_line:
        fields.append(f"order_id = {columns.get('order_id', 'order_id')}")
    if has_customers:
        fields += ["customer_id", f"customer_id = {columns.get('customer_id')}"]
    return fields
