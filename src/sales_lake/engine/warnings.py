"""What builds warned of. A warning stands until the model or test that found it runs again."""

from collections.abc import Iterable

from sales_lake.engine.state import State
from sales_lake.redaction import redacted


def record_warning(state: State, build_id: str, message: str, found_by: str | None) -> None:
    """`found_by` is the id of a node. With none, the warning stands until the next build ends."""
    state.session.run(f"insert into {state['warnings']} values (?, ?, ?, true)", build_id, redacted(message), found_by)


def clear_earlier_warnings(state: State, build_id: str, nodes_left_out: Iterable[str]) -> None:
    state.session.run(
        f"""
        update {state["warnings"]} set is_standing = false
        where is_standing and build_id != ? and not list_contains(?::varchar[], coalesce(found_by, ''))
        """,
        build_id,
        list(nodes_left_out),
    )
