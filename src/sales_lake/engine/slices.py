"""Which shortcut a model may take, by the proof in locality.py, and its SQL for some of the periods."""

from collections.abc import Mapping
from typing import NamedTuple

from sales_lake.engine.locality import UNKNOWN, Column, Proof, Unproved
from sales_lake.sql import Node, Session, name, relation_of, walk

TIME_TYPES = ("DATE", "TIMESTAMP")


def can_be_batched(tree: Node, batch: str) -> bool:
    """Whether the query gives each file of a batch the rows that it gives that file alone."""
    try:
        Proof("file_id", {batch: [Column("file_id", is_key=True), UNKNOWN]}).check(tree)
    except Unproved:
        return False
    return True


class PeriodicInput(NamedTuple):
    types: dict[str, str]
    # The columns that say which of the reader's periods a row is in.
    keys: list[str]


def periodic_input(session: Session, relation: str, period: str, reader_period: str) -> PeriodicInput | None:
    """A table of months serves a model of days only if it has days too, each within its row's month."""
    types = session.types(f"from {relation}")
    if not has_time_column(types, period):
        return None
    keys = [period] if period in ("day", reader_period) else []
    if period == "month" and has_time_column(types, "day"):
        strays = f"from {relation} where date_trunc('month', day) is distinct from date_trunc('month', month)"
        if not session.value(f"select exists ({strays})"):
            keys.append("day")
    return PeriodicInput(types, keys) if keys else None


class PeriodQuery:
    """A query that is proved to compute each period from that period of its inputs. Making one raises Unproved."""

    def __init__(self, sql: str, tree: Node, period: str, periodic: Mapping[str, PeriodicInput]) -> None:
        self.sql = sql
        self.periodic = periodic
        inputs = {
            read: [Column(column, column in each.keys) for column in map(str.lower, each.types)]
            for read, each in periodic.items()
        }
        Proof(period, inputs).check(tree)
        nodes = list(walk(tree))
        self.mentions = [node for node in nodes if node.get("type") == "BASE_TABLE" and relation_of(node) in inputs]
        if not all(node.get("query_location_length") for node in self.mentions):
            raise Unproved("names an input outside a from clause")
        # An input is narrowed by a subquery, which has neither a schema nor row ids.
        columns = (node["column_names"] for node in nodes if node.get("class") == "COLUMN_REF")
        if any(len(path) > 2 or path[-1].lower() == "rowid" for path in columns):
            raise Unproved("names a column by more than two parts, or uses rowid")

    def narrowed(self, conditions: Mapping[str, str]) -> str:
        """The query over only those rows of each input that meet the condition on its key."""
        # DuckDB gives positions in bytes.
        sql = self.sql.encode()
        for table in sorted(self.mentions, key=lambda table: table["query_location"], reverse=True):
            start = table["query_location"]
            end = start + table["query_location_length"]
            condition = conditions[self.periodic[relation_of(table)].keys[0]]
            alias = name(table["alias"] or table["table_name"])
            rows = f"(from {sql[start:end].decode()} where {condition}) as {alias}"
            sql = sql[:start] + rows.encode() + sql[end:]
        return sql.decode()


def has_time_column(types: Mapping[str, str], column: str) -> bool:
    return any(found.lower() == column and type.startswith(TIME_TYPES) for found, type in types.items())
