"""What an export folder holds, and whose it is."""

import json
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import duckdb

from sales_lake.errors import Refusal
from sales_lake.publish.builds import Owner
from sales_lake.publish.folders import Folder
from sales_lake.publish.frozen import Days, days_of

MANIFEST = "_sales_lake.json"
DAILY_SALES = "daily_sales.parquet"

# The demo as it was when exports had no manifest: its categories, and each country's share of its lines.
DEMO_CATEGORIES = {"books", "clothing", "electronics", "food"}
DEMO_SHARES = {"US": 0.38, "DE": 0.20, "JP": 0.15, "FR": 0.14, "BR": 0.13}


@dataclass
class Contents:
    etags: dict[str, str]
    owner: Owner | None
    written: dict[str, list[str]]  # For each file, its mart's digest and its own etag.

    @property
    def has_exports(self) -> bool:
        """Other Parquet files may share the folder."""
        names = self.written.keys() | {DAILY_SALES, "monthly_sales.parquet", "daily_breakdown.parquet"}
        return any(name.rstrip("/") in names for name in self.etags)


def read_contents(folder: Folder, location: str) -> Contents:
    etags = folder.etags()
    if MANIFEST not in etags:
        return Contents(etags, None, {})
    try:
        manifest = json.loads(folder.read(MANIFEST))
        return Contents(etags, Owner(**manifest["owner"]), manifest["files"])
    except ValueError, KeyError, TypeError:
        raise Refusal(f"{location}/{MANIFEST} is damaged. If these exports are this lake's, delete it.") from None


def write_manifest(folder: Folder, contents: Contents, owner: Owner, staging: Path) -> None:
    staged = staging / MANIFEST
    staged.write_text(json.dumps({"owner": asdict(owner), "files": contents.written}, indent=1))
    contents.etags[MANIFEST] = folder.replace(MANIFEST, staged, contents.etags.get(MANIFEST))


@dataclass(frozen=True)
class ExportedSales:
    days: Days
    is_demo: bool


def read_exported_sales(folder: Folder, contents: Contents) -> ExportedSales | None:
    """What the exported `daily_sales` says, or None if it is missing or unreadable."""
    names = [DAILY_SALES] if DAILY_SALES in contents.etags else []
    if f"{DAILY_SALES}/" in contents.etags:
        names += [f"{DAILY_SALES}/{name}" for name in folder.etags(f"{DAILY_SALES}/") if name.endswith(".parquet")]
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as connection:
        for number, name in enumerate(names):
            Path(scratch, f"{number}.parquet").write_bytes(folder.read(name))
        try:
            rows = connection.read_parquet(f"{scratch}/*.parquet")
            return ExportedSales(days_of(rows), is_demo(rows))
        except duckdb.Error:
            return None


def is_demo(daily_sales: duckdb.DuckDBPyRelation) -> bool:
    categories = {name for (name,) in daily_sales.project("category").distinct().fetchall()}
    lines = dict(daily_sales.aggregate("country, sum(total_lines)", "country").fetchall())
    if categories != DEMO_CATEGORIES or lines.keys() != DEMO_SHARES.keys():
        return False
    total = sum(lines.values())
    return all(abs(lines[country] - share * total) < 0.015 * total for country, share in DEMO_SHARES.items())
