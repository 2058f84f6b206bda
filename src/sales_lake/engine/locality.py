"""Proves that a query can be computed a slice at a time. A slice is a day, a month or a file.

Some inputs are sliced, and each has a key: the column that says which slice a row is in. Whatever reads none of them
is fixed, and may be any SQL. The proof follows the keys from the inputs to the result, through the steps that are
listed here. Each of them makes a row only from rows of one slice, and leaves a key in it. Any other step is `Unproved`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from sales_lake.sql import Node, relation_of, walk

# Expressions whose value comes from one row, or from one group of rows.
WITHIN_A_ROW = {
    *("BETWEEN", "CASE", "CAST", "COLLATE", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT", "FUNCTION"),
    *("LAMBDA", "OPERATOR", "POSITIONAL_REFERENCE", "STAR", "TYPE"),
}
# The joins in which every row has a row of that side.
FOLLOWS_THE_LEFT = {"INNER", "LEFT", "SEMI", "ANTI"}
FOLLOWS_THE_RIGHT = {"INNER", "RIGHT"}
EQUALITIES = {"COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM"}


class Unproved(Exception):
    """The message ends the sentence "The query ..."."""


class Column(NamedTuple):
    name: str | None
    is_key: bool = False


# Any number of columns, of any names.
UNKNOWN = Column(None)
Columns = list[Column]
# The columns of each CTE in sight, or None where it is fixed.
Ctes = Mapping[str, Columns | None]


@dataclass(frozen=True)
class Scope:
    """What a FROM clause offers: the columns of `*`, and those of each table."""

    columns: Columns
    tables: list[tuple[str, Columns]]
    is_sliced: bool

    def columns_of(self, table: str) -> Columns:
        found = [columns for alias, columns in self.tables if alias == table.lower()]
        return found[0] if len(found) == 1 else [UNKNOWN]

    def without_keys(self) -> Scope:
        tables = [(alias, without_keys(columns)) for alias, columns in self.tables]
        return Scope(without_keys(self.columns), tables, self.is_sliced)


class Proof:
    def __init__(self, key: str, inputs: Mapping[str, Columns]) -> None:
        """`key` is day, month or file_id. `inputs` has the columns of the sliced relations."""
        self.key = key
        self.inputs = inputs

    def check(self, tree: Node) -> None:
        """Raises Unproved, unless the result's column `key` is the slice that each row was made from."""
        columns = self.query(tree["statements"][0]["node"], {})
        if columns is None:
            raise Unproved(f"reads no model that has a {self.key} as its period")
        if Column(self.key, is_key=True) not in columns:
            raise Unproved(f"does not pass on its input's {self.key}")

    def query(self, node: Node, outer: Ctes) -> Columns | None:
        """The columns of a sliced query, or None for a fixed one."""
        entries = node["cte_map"]["map"]
        # One that is named before it is defined could be anything.
        ctes = dict(outer) | {entry["key"].lower(): [UNKNOWN] for entry in entries}
        for entry in entries:
            ctes[entry["key"].lower()] = outer.get(entry["key"].lower())
            columns = self.query(entry["value"]["query_node"], ctes)
            if columns and entry["value"]["aliases"]:
                raise Unproved("renames columns by position")
            ctes[entry["key"].lower()] = columns
        if self.is_fixed({**node, "cte_map": None}, ctes):
            return None
        if node["type"] == "SELECT_NODE":
            columns = self.select(node, ctes)
        elif node["type"] == "SET_OPERATION_NODE":
            columns = self.set_operation(node, ctes)
        else:
            raise Unproved("is recursive")
        if any(each["type"] not in ("ORDER_MODIFIER", "DISTINCT_MODIFIER") for each in node["modifiers"]):
            raise Unproved("has a limit")
        columns = as_named_outside(columns)
        if not any(column.is_key for column in columns):
            raise Unproved(f"does not pass on its input's {self.key}")
        return columns

    def is_fixed(self, tree: object, ctes: Ctes) -> bool:
        return not any(self.sliced_table(node, ctes) for node in walk(tree) if node.get("type") == "BASE_TABLE")

    def sliced_table(self, table: Node, ctes: Ctes) -> Columns | None:
        if table["schema_name"]:
            return self.inputs.get(relation_of(table))
        return ctes.get(table["table_name"].lower())

    def set_operation(self, node: Node, ctes: Ctes) -> Columns:
        """A key is what every branch has a key for."""
        if node["modifiers"]:
            self.check_clauses(node["modifiers"], Scope([], [], True), [], ctes)
        branches = []
        for child in node["children"]:
            if (columns := self.query(child, ctes)) is None:
                raise Unproved(f"adds rows that are of no {self.key}")
            branches.append(columns)
        first = branches[0]
        if node["setop_type"] == "UNION_BY_NAME":
            shared = [Column(each.name, each.is_key and all(each in branch for branch in branches)) for each in first]
            return [*shared, UNKNOWN]
        return [
            Column(each.name, all(place < len(branch) and branch[place].is_key for branch in branches))
            for place, each in enumerate(first)
        ]

    def select(self, node: Node, ctes: Ctes) -> Columns:
        """Grouping needs no rule: SQL lets a key into the result only if it is the same throughout its group."""
        if node["sample"]:
            raise Unproved("takes a sample")
        scope = self.source(node["from_table"], ctes)
        has_subtotals = len(node["group_sets"]) > 1
        columns: Columns = []
        clause_scope = scope.without_keys() if has_subtotals else scope
        for item in node["select_list"]:
            is_nulled = has_subtotals and not is_in_every_set(item, node)
            made = self.columns_made(item, scope)
            columns += without_keys(made) if is_nulled else made
            if made == [UNKNOWN] or (UNKNOWN in made and len(scope.tables) > 1):
                # It may select something under a key's name, so only a name with its table is certain.
                clause_scope = replace(clause_scope, columns=[UNKNOWN])
        clauses = [clause for part, clause in node.items() if part not in ("cte_map", "from_table")]
        self.check_clauses(clauses, clause_scope, columns, ctes)
        return columns

    def columns_made(self, item: Node, scope: Scope) -> Columns:
        if item["class"] == "STAR":
            return [UNKNOWN] if may_expand(item["replace_list"]) else self.star(item, scope)
        if may_expand(item):
            return [UNKNOWN]
        name = item["alias"] or item.get("column_names", [None])[-1]
        return [Column(name.lower(), self.is_key(item, scope))] if name else [UNKNOWN]

    def star(self, star: Node, scope: Scope) -> Columns:
        if any(star[part] for part in ("alias", "columns", "expr", "qualified_exclude_list", "rename_list")):
            return [UNKNOWN]
        columns = scope.columns_of(star["relation_name"]) if star["relation_name"] else scope.columns
        excluded = {name.lower() for name in star["exclude_list"]}
        replaced = {each["key"].lower(): self.is_key(each["value"], scope) for each in star["replace_list"]}
        kept = (column for column in columns if column.name not in excluded)
        return [Column(column.name, replaced.get(column.name, column.is_key)) for column in kept]

    def is_key(self, expression: Node, scope: Scope) -> bool:
        """A key's column, or a period's key that is cut to a date in the same period."""
        kind = expression["class"]
        if kind == "COLUMN_REF":
            *table, name = expression["column_names"]
            columns = scope.columns_of(table[0]) if table else scope.columns
            return len(table) < 2 and Column(name.lower(), is_key=True) in columns
        if self.key == "file_id":
            return False
        if kind == "CAST":
            is_date = expression["type_expr"].get("type_name", "").lower() == "date"
            return is_date and self.is_key(expression["child"], scope)
        if kind == "FUNCTION" and expression["qualified_name"]["path"] in (["date_trunc"], ["datetrunc"]):
            part, value = (argument["expression"] for argument in expression["arguments"])
            return part.get("literal", {}).get("text", "").lower() in ("day", self.key) and self.is_key(value, scope)
        return False

    def check_clauses(self, clauses: object, scope: Scope, selected: Columns, ctes: Ctes) -> None:
        for node in outside_subqueries(clauses):
            kind = node.get("class")
            if kind == "SUBQUERY":
                if not self.is_fixed(node["subquery"], ctes):
                    raise Unproved(f"has a subquery that is not held to one {self.key}")
            elif kind == "WINDOW":
                if not any(self.is_key_after_select(each, scope, selected) for each in node["partitions"]):
                    raise Unproved(f"has a window that is not partitioned by {self.key}")
            elif targets := node.get("distinct_on_targets"):
                if not any(self.is_key_after_select(each, scope, selected) for each in targets):
                    raise Unproved(f"has a distinct on that leaves out {self.key}")
            elif kind and kind not in WITHIN_A_ROW:
                raise Unproved(f"has an expression of the kind {kind}")

    def is_key_after_select(self, expression: Node, scope: Scope, selected: Columns) -> bool:
        """Here a name may stand for an input's column or for a selected one, so neither may be anything but a key."""
        meanings = [*scope.columns, *selected]
        doubtful = {column.name for column in meanings if not column.is_key}
        # An input's unknown column could hide a selected one, but would be ambiguous beside another input's.
        candidates = scope.columns if UNKNOWN in scope.columns else meanings
        columns = [column for column in candidates if column.name not in doubtful]
        return self.is_key(expression, replace(scope, columns=columns))

    def source(self, table: Node, ctes: Ctes) -> Scope:
        kind = table["type"]
        alias = (table["alias"] or table.get("table_name", "")).lower()
        if self.is_fixed(table, ctes):
            return Scope([UNKNOWN], [(alias, [UNKNOWN])], is_sliced=False)
        if table["sample"] or table.get("at_clause") or table.get("column_name_alias"):
            raise Unproved("takes a sample, or renames columns by position")
        if kind == "JOIN" and not alias:
            return self.join(table, ctes)
        if kind == "BASE_TABLE":
            columns = self.sliced_table(table, ctes)
        elif kind == "SUBQUERY":
            columns = self.query(table["subquery"]["node"], ctes)
        else:
            raise Unproved(f"selects from a {kind.lower().replace('_', ' ')}")
        return Scope(columns or [UNKNOWN], [(alias, columns or [UNKNOWN])], is_sliced=bool(columns))

    def join(self, join: Node, ctes: Ctes) -> Scope:
        """Two sliced sides must be joined on their keys. A fixed side may add columns or drop rows, but add no rows."""
        left = self.source(join["left"], ctes)
        right = self.source(join["right"], ctes)
        kind = join["join_type"]
        self.check_clauses(join["condition"], Scope([], [], True), [], ctes)
        is_plain = join["ref_type"] in ("REGULAR", "CROSS")
        if not is_plain and not (join["ref_type"] == "ASOF" and not right.is_sliced and kind in ("INNER", "LEFT")):
            raise Unproved(f"has a join of the kind {join['ref_type']}")
        if left.is_sliced and right.is_sliced:
            if not self.is_on_keys(join, left, right):
                raise Unproved(f"has a join that is not on {self.key}")
        elif kind not in (FOLLOWS_THE_LEFT if left.is_sliced else FOLLOWS_THE_RIGHT):
            raise Unproved(f"has a join that keeps rows of no {self.key}")
        return left if kind in ("SEMI", "ANTI") else joined(join, left, right)

    def is_on_keys(self, join: Node, left: Scope, right: Scope) -> bool:
        for name in join["using_columns"]:
            key = Column(name.lower(), is_key=True)
            if key in left.columns and key in right.columns:
                return True
        return any(
            self.is_key(condition[ours], left) and self.is_key(condition[theirs], right)
            for condition in conjuncts(join["condition"])
            if condition["type"] in EQUALITIES
            for ours, theirs in (("left", "right"), ("right", "left"))
        )


def joined(join: Node, left: Scope, right: Scope) -> Scope:
    """A side that can be missing has no keys. A column of USING is the left's, the right's, or whichever is there."""
    kind = join["join_type"]
    using = {name.lower() for name in join["using_columns"]}
    kept_left = left if kind in FOLLOWS_THE_LEFT else left.without_keys()
    kept_right = right if kind in FOLLOWS_THE_RIGHT else right.without_keys()
    givers = {"INNER": [left], "LEFT": [left], "RIGHT": [right]}.get(kind, [left, right])
    merged = {name: all(Column(name, is_key=True) in side.columns for side in givers) for name in using}
    columns = [Column(column.name, merged.get(column.name, column.is_key)) for column in kept_left.columns]
    columns += [column for column in kept_right.columns if column.name not in using]
    return Scope(columns, kept_left.tables + kept_right.tables, is_sliced=True)


def may_expand(expression: object) -> bool:
    """Whether it can stand for several columns."""
    parts = outside_subqueries(expression)
    return any(part.get("class") == "STAR" or part.get("function_name") in ("unnest", "unlist") for part in parts)


def without_keys(columns: Columns) -> Columns:
    return [Column(column.name) for column in columns]


def as_named_outside(columns: Columns) -> Columns:
    """DuckDB renames a column whose name is taken, so names are certain only up to a repeated or an unknown one."""
    certain: Columns = []
    for column in columns:
        if column == UNKNOWN or any(column.name == earlier.name for earlier in certain):
            return [*certain, UNKNOWN]
        certain.append(column)
    return certain


def is_in_every_set(item: Node, select: Node) -> bool:
    """Whether no subtotal of a rollup, a cube or grouping sets puts null in this column."""
    groups = [group.get("column_names") for group in select["group_expressions"]]
    name = item.get("column_names")
    return bool(name) and all(name in (groups[index] for index in each) for each in select["group_sets"])


def conjuncts(condition: Node | None) -> Iterator[Node]:
    if condition and condition["type"] == "CONJUNCTION_AND":
        for child in condition["children"]:
            yield from conjuncts(child)
    elif condition:
        yield condition


def outside_subqueries(tree: object) -> Iterator[Node]:
    return walk(tree, skip="subquery")
