"""What a file's name says about its contents."""

import re
from typing import Literal

import duckdb

from sales_lake.errors import Refusal

CSV = re.compile(r"\.([ctp]sv|txt)(\.gz)?$")
WORKBOOK = re.compile(r"\.xls[xmb]?$")
COMPRESSED = r"(\.(gz|bz2|zst|xz|lz4|snappy|deflate))"
OTHER_DATA = re.compile(
    rf"\.([ctp]sv|jsonl|ndjson|orc|avro|feather|arrow|ipc|xls[xmb]?|ods|zip|tar|tgz){COMPRESSED}?$"
    rf"|\.(json|txt){COMPRESSED}$"
)
NOT_DATA = re.compile(
    r"\.(crc|md5|sha1|sha256|tmp|temp|part|partial|inprogress|crdownload|filepart|swp|bak|lock|done|success|manifest"
    r"|json|md|rst|log|ya?ml|toml|ini|xml|html?|pdf|docx?|png|jpe?g|svg|sql|sh|py|ipynb|avsc|duckdb|wal|_copying_)$"
    r"|^(readme|license|success|manifest|thumbs\.db)(\.txt)?$|(~|_\$folder\$)$|^~\$"
)

Contents = Literal["parquet", "text", "text or prose", "other data", "no data"]


def contents_of(path: str) -> Contents:
    """An unknown ending counts as Parquet, since Athena gives its files none."""
    parts = f"/{path}/"
    if "/." in parts or "/_" in parts or "/lost+found/" in parts:
        return "no data"
    if path.endswith(".parquet"):
        return "parquet"
    name = path.rpartition("/")[2].lower()
    if NOT_DATA.search(name):
        return "no data"
    if name.endswith(".txt"):
        return "text or prose"
    if CSV.search(name) or is_workbook(name):
        return "text"
    return "other data" if OTHER_DATA.search(name) else "parquet"


def is_workbook(path: str) -> bool:
    return bool(WORKBOOK.search(path.lower()))


def matching(connection: duckdb.DuckDBPyConnection, pattern: str | None, paths: list[str]) -> set[str]:
    """The paths that an RE2 pattern matches. They travel as one text, which DuckDB takes much faster than a list."""
    if not pattern or not paths:
        return set()
    query = "select path from unnest(string_split($1, chr(0))) as paths (path) where regexp_matches(path, $2)"
    with connection.cursor() as cursor:
        try:
            return {path for (path,) in cursor.execute(query, ["\0".join(paths), pattern]).fetchall()}
        except duckdb.InvalidInputException as error:
            raise Refusal(f"sales_exclude is not a regular expression (RE2): {error}") from None
