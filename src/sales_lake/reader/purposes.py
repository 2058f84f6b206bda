"""What each part of an expression wants of its operands: a number, a time, or whatever they are."""

import re
from typing import Literal

from sales_lake.reader.values import NUMBER_TYPE
from sales_lake.sql import Node

# `id`, `day` and `number` are whole expressions. `unreadable` is the text of a number that could not be read.
# A `term` is added or subtracted, and may be a number or a time. `digits` are tidied as text, to become a number.
# A column is `met` by others, as in a < b. Its `rank` then decides, if it is text.
Purpose = Literal[
    "plain", "operand", "term", "digits", "compared", "met", "rank", "time", "bytes", "null test",
    "id", "day", "number", "unreadable",
]  # fmt: skip

Kind = Literal["number", "time", "text", "column", "null", "other"]

PRODUCTS = {"*", "/", "//", "%"}
SUMS = {"+", "-"}
OF_NUMBERS = {"abs", "round", "floor", "ceil", "sign", "to_timestamp"}
CHOICES = {"greatest", "least", "nullif"}
OF_DIGITS = {"replace", "regexp_replace", "translate", "trim", "ltrim", "rtrim"}
OF_BYTES = {"hex", "to_hex", "base64", "to_base64", "decode", "octet_length", "md5", "sha256"}
# They take times, and give a number.
PARTS = {"year", "quarter", "month", "week", "day", "hour", "isodow", "dayofweek", "date_diff", "datediff"}
OF_TIMES = {*PARTS, "date_trunc", "strftime", "last_day", "age"}
TIMES = re.compile(r"strptime|date_trunc|last_day|age|make_date|to_(timestamp|(year|month|week|day|hour|minute)s)")
TIME_TYPE = re.compile(r"DATE|TIMESTAMP.*")


def operands_of(node: Node, purpose: Purpose) -> tuple[list[Node], Purpose]:
    """The children of a node that it uses for some purpose, and that purpose."""
    if node["class"] == "FUNCTION":
        return arguments_of(node), purpose_of_arguments(node, purpose)
    if node["class"] == "CAST":
        is_of_bytes = type_of(node) in ("BLOB", "BIT", "UUID")
        return [node["child"]], "time" if TIME_TYPE.fullmatch(type_of(node)) else "bytes" if is_of_bytes else "plain"
    if node["class"] in ("COMPARISON", "BETWEEN") or node["type"] in ("COMPARE_IN", "COMPARE_NOT_IN"):
        sides = [node[side] for side in ("left", "right", "input", "lower", "upper") if side in node]
        sides += node.get("children", [])
        return sides, purpose_among(sides, of_numbers="compared")
    if node["type"] in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL"):
        return node["children"], "null test"
    results = results_of(node)
    return results, "plain" if "text" in map(kind_of, results) else purpose


def purpose_of_arguments(node: Node, purpose: Purpose) -> Purpose:
    function = node["function_name"].lower()
    arguments = arguments_of(node)
    kinds = set(map(kind_of, arguments))
    if function in PRODUCTS | OF_NUMBERS:
        return "term" if function == "abs" and purpose != "operand" else "operand"
    if function in SUMS:
        return "time" if "time" in kinds or purpose == "time" else "operand" if purpose == "operand" else "term"
    if function in OF_DIGITS:
        return "digits" if purpose in ("operand", "digits") else "plain"
    if function in CHOICES and "text" not in kinds:
        is_settled = purpose in ("operand", "term", "compared", "time", "met")
        return purpose if is_settled else purpose_among(arguments, of_numbers="operand")
    return "bytes" if function in OF_BYTES else "time" if function in OF_TIMES else "plain"


def purpose_among(peers: list[Node], of_numbers: Purpose) -> Purpose:
    kinds = set(map(kind_of, peers)) - {"null"}
    if "number" in kinds:
        return of_numbers
    return "time" if "time" in kinds else "met" if kinds == {"column"} else "plain"


def kind_of(node: Node) -> Kind:
    """What a part gives, as far as that shows without the types of the columns."""
    if node["class"] == "COLUMN_REF":
        return "column"
    if node["class"] == "CAST":
        if NUMBER_TYPE.fullmatch(type_of(node)):
            return "number"
        return "time" if TIME_TYPE.fullmatch(type_of(node)) or type_of(node) == "INTERVAL" else "other"
    if "literal" in node:
        return kind_of_literal(node["literal"])
    function = node.get("function_name", "").lower()
    if function in PRODUCTS | PARTS:
        return "number"
    if TIMES.fullmatch(function):
        return "time"
    is_arithmetic = function in SUMS | OF_NUMBERS
    kinds = set(map(kind_of, arguments_of(node) if is_arithmetic or function in CHOICES else results_of(node)))
    if "text" in kinds and not is_arithmetic:
        return "text"
    if "time" in kinds:
        return "time"
    if "number" in kinds or is_arithmetic:
        return "number"
    return "column" if kinds - {"null"} == {"column"} else "other"


def kind_of_literal(literal: Node) -> Kind:
    if literal.get("kind") == "STRING":
        return "time" if re.match(r"\d{4}-\d\d-\d\d", literal["text"]) else "text"
    if literal.get("kind") in ("INTEGER", "NUMERIC"):
        return "number"
    return "null" if "NULL" in str(literal.get("kind")) else "other"


def arguments_of(function: Node) -> list[Node]:
    return [each["expression"] for each in function["arguments"]]


def results_of(node: Node) -> list[Node]:
    """The children of which one is the node's own value."""
    if node["class"] == "CASE":
        return [check["then_expr"] for check in node["case_checks"]] + [node["else_expr"]]
    return list(node["children"]) if node["type"] == "OPERATOR_COALESCE" else []


def type_of(cast: Node) -> str:
    return str(cast.get("type_expr", {}).get("type_name", "")).upper()
