"""A user's expression, parsed by DuckDB into a template and the uses that it makes of columns.

A column is converted for each use. `order_id > 1000` compares a text id as a number, and leaves it text elsewhere.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sales_lake.errors import Refusal
from sales_lake.reader.functions import CLOCKS, calls_in
from sales_lake.sql import Node, Session, walk

# `id`, `day` and `number` are whole expressions. `unreadable` is the text of a number that could not be read.
Purpose = Literal["plain", "operand", "compared", "time", "bytes", "null test", "id", "day", "number", "unreadable"]

BARE = re.compile(r'(?!(?:null|true|false)$)([a-z_]\w*)|"([^"]+)"', re.IGNORECASE)
ZONE_CHANGE = re.compile(r"""(\w+\.)?"?timezone"?\('[^']*', __use_0__\)""")
PRODUCTS, SUMS = {"*", "/", "//", "%"}, {"+", "-", "abs", "round", "floor", "ceil", "sign", "greatest", "least"}
OF_BYTES = {"hex", "to_hex", "base64", "to_base64", "decode", "octet_length", "md5", "sha256"}
OF_TIMES = {"year", "quarter", "month", "week", "day", "hour", "isodow", "dayofweek", "date_trunc", "strftime"}
STRPTIME = "select coalesce(try_strptime(a, b), case when a is not null then timestamp 'infinity' end)"


class Use(NamedTuple):
    path: tuple[str, ...]
    purpose: Purpose


@dataclass(frozen=True)
class Expression:
    template: str
    uses: tuple[Use, ...] = ()
    functions: frozenset[str] = frozenset()
    macros: tuple[str, ...] = ()

    @property
    def is_bare(self) -> bool:
        return self.template == "__use_0__"

    @property
    def only_changes_zone(self) -> bool:
        return bool(ZONE_CHANGE.fullmatch(self.template))

    def filled(self, values: Iterable[str]) -> str:
        given = list(values)
        return re.sub(r"__use_(\d+)__", lambda found: f"({given[int(found[1])]})", self.template)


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
    rewriter = Rewriter(session)
    is_column = root["class"] == "COLUMN_REF"
    rewriter.visit(root, purpose if is_column else "operand" if purpose == "number" else "plain", frozenset())
    template = session.unparse(tree).removeprefix("SELECT ")
    return Expression(template, tuple(rewriter.uses), functions, tuple(map(session.unparse, calls.macros)))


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

    def visit(self, node: Any, purpose: Purpose, parameters: frozenset[str]) -> None:
        if not isinstance(node, dict | list):
            return
        if isinstance(node, list) or "class" not in node:
            for child in node if isinstance(node, list) else node.values():
                self.visit(child, "plain", parameters)
        elif node["class"] == "COLUMN_REF":
            path = tuple(part.lower() for part in node["column_names"])
            if path[0] not in parameters:
                node["column_names"] = [f"__use_{len(self.uses)}__"]
                self.uses.append(Use(path, purpose))
        elif node["class"] == "LAMBDA" and node["syntax_type"] == "LAMBDA_KEYWORD":
            names = {each["column_names"][0].lower() for each in walk(node["lhs"]) if "column_names" in each}
            self.visit(node["expr"], "plain", parameters | names)
        else:
            operands, their_purpose = operands_of(node, purpose)
            for operand in operands:
                self.visit(operand, their_purpose, parameters)
            # Placeholders are passed over, so this reaches only what is left.
            placed = {f"__use_{number}__" for number in range(len(self.uses))}
            self.visit(list(node.values()), "plain", parameters | placed)
            if node.get("function_name") == "strptime":
                self.forgive_strptime(node)

    def forgive_strptime(self, node: Node) -> None:
        """Text that does not fit the format costs its row, and not the build."""
        (replacement,) = self.session.parse(STRPTIME)["statements"][0]["node"]["select_list"]
        arguments = dict(zip("ab", (each["expression"] for each in node["arguments"]), strict=False))
        for column in [each for each in walk(replacement) if "column_names" in each]:
            argument = arguments.get(column["column_names"][0], {})
            column.clear()
            column.update(argument)
        node.clear()
        node.update(replacement)


def operands_of(node: Node, purpose: Purpose) -> tuple[list[Node], Purpose]:
    """The children of a node that it uses for some purpose, and that purpose."""
    if node["class"] == "FUNCTION":
        function, arguments = node["function_name"].lower(), [each["expression"] for each in node["arguments"]]
        is_number = purpose in ("operand", "compared") or "number" in map(literal_kind, arguments)
        if function in PRODUCTS or function == "to_timestamp" or (function in SUMS and is_number):
            return arguments, "operand"
        return arguments, "bytes" if function in OF_BYTES else "time" if function in OF_TIMES else "plain"
    if node["class"] == "CAST":
        type = node.get("type_expr", {}).get("type_name", "").upper()
        is_time = type.startswith(("DATE", "TIMESTAMP"))
        return [node["child"]], "time" if is_time else "bytes" if type in ("BLOB", "BIT", "UUID") else "plain"
    if node["class"] in ("COMPARISON", "BETWEEN") or node["type"] in ("COMPARE_IN", "COMPARE_NOT_IN"):
        sides = [node[side] for side in ("left", "right", "input", "lower", "upper") if side in node]
        sides += node.get("children", [])
        kinds = set(map(literal_kind, sides))
        return sides, "compared" if "number" in kinds else "time" if "time" in kinds else "plain"
    if node["type"] in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"):
        return node["children"], "null test"
    if node["class"] == "CASE":
        results = [check["then_expr"] for check in node["case_checks"]] + [node["else_expr"]]
    else:
        results = node["children"] if node["type"] == "OPERATOR_COALESCE" else []
    return results, "plain" if "text" in map(literal_kind, results) else purpose


def literal_kind(node: Node) -> str | None:
    if node["class"] == "CAST":
        return "time" if literal_kind(node["child"]) == "time" else None
    if node["class"] == "FUNCTION":
        return "number" if node["function_name"] in PRODUCTS else None
    literal = node.get("literal", {})
    if literal.get("kind") == "STRING":
        return "time" if re.match(r"\d{4}-\d\d-\d\d", literal["text"]) else "text"
    return "number" if literal.get("kind") in ("INTEGER", "NUMERIC") else None
