"""The demo lake: two years of orders up to yesterday, the same on every machine."""

from collections.abc import Callable
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from sales_lake.sources import absolute
from sales_lake.sql import Session, patterns, text

# A listing of the sales passes over a folder that starts with "_".
TARGETS_FILE = "_targets/targets.csv"


def demo_lake_of(database: str) -> str:
    return absolute(f"{database.removesuffix('.duckdb')}_demo_lake")


def write_demo_lake(session: Session, folder: str, orders: int, say: Callable[[str], None]) -> None:
    marker = Path(folder, "_SUCCESS")
    if not marker.exists():
        say(f"Writing a demo lake of {orders:,} orders to {folder}")
        write_orders(session, folder, "orders", 1, orders, (730, 1), customers=orders // 5)
        marker.touch()
    if not Path(folder, TARGETS_FILE).exists():
        write_targets(session, folder)


def write_targets(session: Session, folder: str) -> None:
    file = Path(folder, TARGETS_FILE)
    file.parent.mkdir(exist_ok=True)
    query = files(__package__).joinpath("demo_targets.sql").read_text(encoding="utf-8")
    query = query.replace("$files", stored_files(folder))
    session.run(f"copy ({query}) to {text(file)} (format csv, use_tmp_file)")


def stored_files(folder: str) -> str:
    return patterns(map(str, Path(folder).glob("*/*.parquet")))


def add_demo_orders(session: Session, folder: str) -> str:
    last = session.value(f"select max(order_id) from read_parquet({stored_files(folder)})")
    write_orders(session, folder, f"new_{last}", last + 1, 10_000, (0, 0), customers=last // 5)
    write_orders(session, folder, f"late_{last}", last + 10_001, 190_000, (120, 1), customers=last // 5)
    return "Added 10,000 orders for today and 190,000 late ones for the last 120 days. Run `dbt build` to merge them."


def write_orders(
    session: Session, folder: str, name: str, first_id: int, orders: int, days_back: tuple[int, int], customers: int
) -> None:
    query = files(__package__).joinpath("demo.sql").read_text(encoding="utf-8")
    options = (
        f"format parquet, compression zstd, partition_by date, filename_pattern '{name}_{{i}}', overwrite_or_ignore"
    )
    today = datetime.now(UTC).date()
    session.run(f"copy ({query}) to {text(folder)} ({options})", today, *days_back, first_id, orders, customers)
