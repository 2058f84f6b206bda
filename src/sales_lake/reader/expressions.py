"""A user's expression, parsed by DuckDB into a template and the uses that it makes of columns.

A column is converted for each use. `order_id > 1000` compares a text id as a number, and leaves it text elsewhere.
"""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

from sales_lake.errors import Refusal
from sales_lake.reader.functions import CLOCKS, calls_in
from sales_lake.reader.purposes import Purpose, arguments_of, operands_of
from sales_lake.sql import Node, Session, walk

BARE = re.compile(r'(?!(?:null|true|false)$)([a-z_]\w*)|"([^"]+)"', re.IGNORECASE)
ZONE_CHANGE = re.compile(r"""(\w+\.)?"?timezone"?\('[^']*', __use_0__\)""")
EQUALITIES = {f"COMPARE_{each}" for each in ("EQUAL", "NOTEQUAL", "IN", "NOT_IN", "DISTINCT_FROM", "NOT_DISTINCT_FROM")}
# Text that does not fit the format costs its row, and not the build.
UNREADABLE = "case when a is not null then timestamp 'infinity' end"
STRPTIME = f"coalesce(try_strptime(a, b), {UNREADABLE})"
STRPTIME_IN_ZONE = f"coalesce(try_strptime(__with_offset__(a, __offsets__), replace(b, '%Z', '%z')), {STRPTIME})"


class Use(NamedTuple):
    path: tuple[str, ...]
    purpose: Purpose


class Meeting(NamedTuple):
    """Columns that are compared with each other, by the numbers of their uses."""

    uses: tuple[int, ...]
    is_ordered: bool
    # Whether one of them is the result, as in greatest(a, b).
    is_choice: bool


@dataclass(frozen=True)
class Expression:
    template: str
    uses: tuple[Use, ...] = ()
    functions: frozenset[str] = frozenset()
    macros: tuple[str, ...] = ()
    meetings: tuple[Meeting, ...] = ()
    texts: tuple[str, ...] = ()

    @property
    def is_bare(self) -> bool:
        return self.template == "__use_0__"

    @property
    def builds_a_time(self) -> bool:
        """Whether a timestamp that it gives has a time of day, and comes from no column that is a time already."""
        if self.is_bare or "timezone" in self.functions or any(use.purpose == "time" for use in self.uses):
            return False
        return "strptime" not in self.functions or bool(re.search("%-?[HITXc]", self.template))

    @property
    def only_changes_zone(self) -> bool:
        return bool(ZONE_CHANGE.fullmatch(self.template))

    def filled(self, values: Iterable[str], others: Mapping[str, str]) -> str:
        """`others` has the SQL for each placeholder that is no use."""
        given = {f"use_{number}": f"({sql})" for number, sql in enumerate(values)} | dict(others)
        return re.sub(r"__(\w+?)__", lambda found: given.get(found[1], found[0]), self.template)


def parse_expression(session: Session, source: str, setting: str, purpose: Purpose = "plain") -> Expression:
    if source.lower() in ("null", "true", "false"):
        return Expression(source.lower())
    if (bare := BARE.fullmatch(source)) and source.lower() not in CLOCKS:
        return Expression("__use_0__", (Use(((bare[1] or bare[2]).lower(),), purpose),))
    tree = session.parse(f"select ({source}\n)")
    functions = frozenset(node["function_name"].lower() for node in walk(tree) if "function_name" in node)
    calls = calls_in(session, tree)
    if problem := problem_of(source, tree, functions, calls.varying):
        raise Refusal(f'{setting} cannot use "{source}": {problem}.')
    (root,) = tree["statements"][0]["node"]["select_list"]
    texts = tuple(texts_in(root))
    rewriter = Rewriter(session)
    is_column = root["class"] == "COLUMN_REF"
    rewriter.visit(root, purpose if is_column else "operand" if purpose == "number" else "plain", frozenset())
    template = session.unparse(tree).removeprefix("SELECT ")
    macros = tuple(map(session.unparse, calls.macros))
    return Expression(template, tuple(rewriter.uses), functions, macros, tuple(rewriter.meetings), texts)


def problem_of(source: str, tree: Node, functions: frozenset[str], varying: list[str]) -> str | None:
    if tree["error"]:
        is_name = re.fullmatch(r"[\w -]+", source) and " " in source
        return f"""a name with a space needs double quotes, as in '"{source}"'""" if is_name else tree["error_message"]
    query = tree["statements"][0]["node"]
    is_one = len(tree["statements"]) == 1 and len(query.get("select_list", ())) == 1
    if not is_one or any(node.get("class") in ("SUBQUERY", "WINDOW", "STAR") for node in walk(tree)):
        return "it must be one expression over one row, without a query"
    if "unnest" in functions:
        return (
            "unnest would make several rows of one. Write the items as rows of their own, or add them up, "
            "as in list_sum([item.price for item in items])"
        )
    return f"{varying[0]} changes from run to run, and each file is read only once" if varying else None


class Rewriter:
    """Puts a numbered placeholder in the place of each column, and notes what the column is used for."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.uses: list[Use] = []
        self.meetings: list[Meeting] = []
        # The uses of each meeting that is still being visited.
        self.open_meetings: list[list[int]] = []

    def visit(self, node: Any, purpose: Purpose, parameters: frozenset[str]) -> None:
        if not isinstance(node, dict | list):
            return
        if isinstance(node, list) or "class" not in node:
            for child in node if isinstance(node, list) else node.values():
                self.visit(child, "plain", parameters)
        elif node["class"] == "COLUMN_REF":
            path = tuple(part.lower() for part in node["column_names"])
            if path[0] not in parameters:
                self.place(node, Use(path, purpose))
        elif node["class"] == "LAMBDA" and node["syntax_type"] == "LAMBDA_KEYWORD":
            names = {each["column_names"][0].lower() for each in walk(node["lhs"]) if "column_names" in each}
            self.visit(node["expr"], "plain", parameters | names)
        else:
            self.visit_operation(node, purpose, parameters)

    def place(self, node: Node, use: Use) -> None:
        if use.purpose == "met":
            self.open_meetings[-1].append(len(self.uses))
        node["column_names"] = [f"__use_{len(self.uses)}__"]
        self.uses.append(use)

    def visit_operation(self, node: Node, purpose: Purpose, parameters: frozenset[str]) -> None:
        if node.get("function_name") == "nullif" and len(pair := arguments_of(node)) == 2:
            # It uses its first argument twice, for two purposes.
            self.replace(node, "case when a = b then null else a end", dict(zip("ab", pair, strict=True)))
        operands, their_purpose = operands_of(node, purpose)
        # A lambda's parameter is not converted, so nothing that it meets can be.
        names = {each["column_names"][0].lower() for each in walk(operands) if "column_names" in each}
        if their_purpose == "met" and purpose != "met" and names & parameters:
            their_purpose = "plain"
        opens_meeting = their_purpose == "met" and purpose != "met"
        if opens_meeting:
            self.open_meetings.append([])
        for operand in operands:
            self.visit(operand, their_purpose, parameters)
        # Placeholders are passed over, so this reaches only what is left.
        placed = {f"__use_{number}__" for number in range(len(self.uses))}
        self.visit(list(node.values()), "plain", parameters | placed)
        if opens_meeting:
            self.close_meeting(node)
        elif node.get("function_name") == "strptime":
            arguments = dict(zip("ab", arguments_of(node), strict=False))
            has_abbreviation = any("%Z" in each for each in texts_in(arguments.get("b")))
            self.replace(node, STRPTIME_IN_ZONE if has_abbreviation else STRPTIME, arguments)

    def close_meeting(self, node: Node) -> None:
        is_choice = node["class"] == "FUNCTION"
        is_ordered = is_choice or node["type"] not in EQUALITIES
        if is_choice:
            self.replace(node, f"__choice_{len(self.meetings)}__(a)", {"a": dict(node)})
        self.meetings.append(Meeting(tuple(self.open_meetings.pop()), is_ordered, is_choice))

    def replace(self, node: Node, sql: str, arguments: dict[str, Node]) -> None:
        """`arguments` take the places of the columns that `sql` names."""
        (replacement,) = self.session.parse(f"select {sql}")["statements"][0]["node"]["select_list"]
        for column in [each for each in walk(replacement) if each.get("column_names", [""])[0] in ("a", "b")]:
            argument = arguments.get(column["column_names"][0], {})
            column.clear()
            column.update(deepcopy(argument))
        node.clear()
        node.update(replacement)


def texts_in(tree: Any) -> list[str]:
    literals = (node["literal"] for node in walk(tree) if "literal" in node)
    return [literal["text"] for literal in literals if literal.get("kind") == "STRING"]
