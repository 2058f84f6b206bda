"""What the gate last accepted: whose lake, and under which freeze. It commits with the gate's rows."""

from dataclasses import dataclass
from datetime import date

from sales_lake.engine.state import State

MARK = "acceptance"


@dataclass(frozen=True)
class Acceptance:
    frozen_before: date | None = None
    is_demo: bool = False
    # Whether a real lake has ever passed the gate, so that the history is worth keeping.
    has_real_history: bool = False

    @classmethod
    def read(cls, state: State) -> "Acceptance":
        stored = state.mark(MARK)
        if not stored:
            return cls()
        frozen_before = date.fromisoformat(stored["frozen_before"]) if stored["frozen_before"] else None
        return cls(frozen_before, stored["is_demo"], stored["has_real_history"])

    def write(self, state: State) -> None:
        frozen_before = self.frozen_before.isoformat() if self.frozen_before else None
        state.set_mark(MARK, vars(self) | {"frozen_before": frozen_before})

    def is_reopened_by(self, freeze_before: date | None) -> bool:
        return (freeze_before or date.min) < (self.frozen_before or date.min)


def id_fields(columns: dict[str, str], is_line: bool, has_customers: bool) -> list[str]:
    """The ids in the gate's `mapped_fields`. No sum shows that ids have changed, so each goes with its expression."""
    fields = []
    if is_line:
        fields.append(f"order_id = {columns.get('order_id', 'order_id')}")
    if has_customers:
        fields += ["customer_id", f"customer_id = {columns.get('customer_id')}"]
    return fields
