"""Writes a batch's constants into a scan. DuckDB would test them, and group by them, for every row."""

import re
import uuid
from collections.abc import Collection, Mapping

from sales_lake.sql import Node, Session, walk

# Random, so that no name or text of a user's can hold it.
MARK = f"slot{uuid.uuid4().hex}"
BATCH = f"{MARK}_batch"
SLOT = re.compile(rf"{BATCH}|{MARK}_constant_(\w+)")


def template(session: Session, sql: str, constants: Collection[str]) -> str:
    """`sql` selects from BATCH. Each column in `constants` becomes a slot, where that provably means the same."""
    tree = session.parse(sql)
    root = tree["statements"][0]["node"]
    results = root["children"] if root["type"] == "SET_OPERATION_NODE" else [root]
    names = passed_through(root, results, constants)
    if not names:
        return sql
    selects = [node for node in walk(root) if node.get("type") == "SELECT_NODE"]
    for item in (item for select in selects for item in select["select_list"] if column_of(item) in names):
        item["alias"] = item["alias"] or item["column_names"][0]
    for result in results:
        varying = [group for group in result["group_expressions"] if column_of(group) not in names]
        if varying and len(result["group_sets"]) == 1:
            result.update(group_expressions=varying, group_sets=[list(range(len(varying)))])
    for node in walk(root):
        if column_of(node) in names:
            node["column_names"] = [f"{MARK}_constant_{column_of(node)}"]
    return session.unparse(tree)


def filled(template: str, rows: str, constants: Mapping[str, str]) -> str:
    return SLOT.sub(lambda slot: f"({constants[slot[1]] if slot[1] else rows})", template)


def column_of(node: Node) -> str | None:
    return ".".join(node["column_names"]).lower() if node.get("class") == "COLUMN_REF" else None


def passed_through(root: Node, results: list[Node], columns: Collection[str]) -> set[str]:
    """Those that reach the last selects unchanged: each must stand on a plain chain of `select *, more`."""
    nodes = list(walk(root))
    ctes = [entry for node in nodes if "cte_map" in node for entry in node["cte_map"]["map"]]
    sources = {BATCH, *(cte["key"] for cte in ctes if not cte["value"]["aliases"])}
    names = set(columns)
    for node in nodes:
        if node.get("class") in ("LAMBDA", "SUBQUERY") or "." in (column_of(node) or ""):
            return set()
        is_union_of_results = node is root and "children" in node and not node["modifiers"]
        if "cte_map" not in node or is_union_of_results:
            continue
        table = node.get("from_table", {})
        if table.get("table_name") not in sources or table["schema_name"] or table["column_name_alias"]:
            return set()
        if node["modifiers"] or node["having"] or node["qualify"]:
            return set()
        if not any(node is result for result in results):
            if not is_plain_star(node["select_list"][0]):
                return set()
            names -= {item["alias"].lower() for item in node["select_list"]}
    return names


def is_plain_star(item: Node) -> bool:
    changes = ("columns", "exclude_list", "qualified_exclude_list", "replace_list", "rename_list")
    return item["class"] == "STAR" and not any(item[change] for change in changes)
