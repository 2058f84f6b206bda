"""dbt's docs without the working models. dbt only greys a hidden model in its graph, so here they are taken out."""

from functools import cache
from typing import Any

Manifest = dict[str, Any]
# It decides whether a build goes on, and gives the marts none of their rows.
CHECKS = "model.sales_lake.int_findings"
# A source cannot be hidden by its config. These two of the engine's tables are the user's own data.
STATE = "source.sales_lake.state."
USERS_STATE = (f"{STATE}rates", f"{STATE}targets")


def drop_hidden(manifest: Manifest) -> None:
    hidden = hidden_ids(manifest)
    parents = shown_parents(manifest["parent_map"], hidden)
    manifest["parent_map"] = parents
    manifest["child_map"] = {id: [child for child in parents if id in parents[child]] for id in parents}
    for kind in ("nodes", "sources", "exposures", "unit_tests"):
        manifest[kind] = {id: node for id, node in manifest[kind].items() if id not in hidden}
        for id, node in manifest[kind].items():
            if "depends_on" in node:
                node["depends_on"]["nodes"] = parents[id]


def hidden_ids(manifest: Manifest) -> set[str]:
    """Our own hidden models, the engine's tables, and the tests of either."""
    ours = {id: node for id, node in manifest["nodes"].items() if id.startswith("model.sales_lake.")}
    hidden = {id for id, node in ours.items() if not node["docs"]["show"]}
    hidden |= {id for id in manifest["sources"] if id.startswith(STATE) and id not in USERS_STATE}
    for id, parents in manifest["parent_map"].items():
        if id.startswith(("test.", "unit_test.")) and parents and hidden.issuperset(parents):
            hidden.add(id)
    return hidden


def shown_parents(parent_map: dict[str, list[str]], hidden: set[str]) -> dict[str, list[str]]:
    """A hidden parent gives way to its own parents, but for those that another path already leads to."""

    @cache
    def nearest_shown(id: str) -> frozenset[str]:
        parents = (parent for parent in parent_map[id] if parent != CHECKS)
        return frozenset().union(*(nearest_shown(parent) if parent in hidden else {parent} for parent in parents))

    @cache
    def ancestors(id: str) -> frozenset[str]:
        return nearest_shown(id).union(*map(ancestors, nearest_shown(id)))

    shown = {}
    for id in parent_map.keys() - hidden:
        implied = frozenset().union(*map(ancestors, nearest_shown(id))).difference(parent_map[id])
        shown[id] = sorted(nearest_shown(id) - implied)
    return dict(sorted(shown.items()))
