"""Makes lakes of a given size and shape."""

import json
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

from benchmarks import star
from benchmarks.peers.task import Kind

LAST_DAY = date(2025, 12, 31)


@dataclass(frozen=True)
class Shape:
    days: int = 365
    files_per_day: int = 1  # 0 puts everything in one file.
    compression: str = "zstd"
    categories: int = 4
    countries: int = 5
    extra_columns: int = 0
    has_floats: bool = False
    has_text_ids: bool = False
    is_lines: bool = False
    is_feed: bool = False
    # A feed corrects 1% of the day before, as of today. With this, it corrects that many days back, on their own dates.
    days_corrected: int = 0
    is_skewed: bool = False  # One order has half of each day's lines.
    days_to_ship: int = 0  # An order's lines lie on any of this many days, and so in several files.
    has_returns: bool = True
    zone: str = "UTC"
    # A star keeps order headers, this many products, and rates beside its lines.
    products: int = 0
    format: str = "parquet"

    @property
    def kind(self) -> Kind:
        if self.products:
            return "star"
        if self.is_lines:
            return "lines"
        if self.is_feed:
            return "feed"
        return "csv" if self.format == "csv" else "orders"

    def settings(self, lake: Path) -> dict[str, str]:
        settings = {"SALES_TIMEZONE": self.zone, "SALES_AS_OF": str(LAST_DAY + timedelta(1))}
        if self.is_lines:
            settings["SALES_ROW_IS"] = "line"
        if self.is_feed:
            settings |= {"SALES_UNIQUE_KEY": "order_id", "SALES_VERSION": "version"}
        return settings | {"SALES_SOURCE": str(lake)} | (star.settings(lake) if self.products else {})


# The scripts count an order whatever its amount, so these have no returns.
COMPANY = Shape(categories=20, has_returns=False)
LINES = replace(COMPANY, is_lines=True)
FEED = replace(COMPANY, is_feed=True)
SHAPES = {
    "daily": Shape(),
    "hourly": Shape(files_per_day=24),
    "one-file": Shape(files_per_day=0),
    "tiny-files": Shape(files_per_day=137),
    "100-columns": Shape(extra_columns=94),
    "snappy": Shape(compression="snappy"),
    "floats": Shape(has_floats=True),
    "many-cells": Shape(categories=1000, countries=200),
    "ten-years": Shape(days=3650),
    "daylight-saving": Shape(zone="America/New_York"),
    "lines": LINES,
    "lines-text-ids": replace(LINES, has_text_ids=True),
    "lines-skewed": replace(LINES, is_skewed=True),
    "lines-spread": replace(LINES, days_to_ship=7),
    "feed": FEED,
    "feed-text-ids": replace(FEED, has_text_ids=True),
    "feed-scattered": replace(FEED, days_corrected=365),
    "star": replace(LINES, products=20_000),
    "star-200k-products": replace(LINES, products=200_000),
    "csv": replace(COMPANY, format="csv"),
}


def draw(seed: str, salt: int, size: int) -> str:
    return f"(hash(({seed}) * 16 + {salt}) % {size})::bigint"


def name(seed: str, salt: int, usual: list[str], count: int) -> str:
    number = draw(seed, salt, count)
    return (
        f"{json.dumps(usual).replace(chr(34), chr(39))}[1 + {number}]"
        if count == len(usual)
        else f"'{usual[0]} ' || {number}"
    )


def select_rows(shape: Shape, per_day: int, first: int, stop: int) -> str:
    """Rows `first` to `stop` of an endless lake. Orders have three lines, and 1% of a feed's rows are corrections."""
    order = "row // 3 * 3" if shape.is_lines else "row"
    if shape.days_to_ship:
        order = f"greatest(0, {order} - {per_day} * {draw('row', 0, shape.days_to_ship)})"
    if shape.is_skewed:
        order = f"if(row % 2 = 0, row // {per_day} * {per_day}, {order})"
    if shape.is_feed:
        back = draw("row", 0, shape.days_corrected * per_day) if shape.days_corrected else per_day
        order = f"if(row % 100 = 0 and row > {back}, row - 1 - {back}, row)"
    dated_by = "id" if shape.days_corrected else "row"
    hours = max(1, shape.files_per_day)
    start = f"epoch_us(date '{LAST_DAY - timedelta(shape.days - 1)}') + {dated_by} // {per_day} * 86400000000"
    within_day = f"(id % {per_day} * {hours} // {per_day} * 1000000 + {draw('id', 1, 10**6)}) * 86400 // {hours}"
    order_id = "id // 3" if shape.is_lines else "id"
    if shape.has_text_ids:
        order_id = f"md5(({order_id})::varchar)"
    money = ("double", "double") if shape.has_floats else ("decimal(10, 2)", "decimal(3, 2)")
    extras = "".join(f", (row // {1000 + number})::integer as extra_{number}" for number in range(shape.extra_columns))
    return f"""
        select
            {order_id} as order_id,
            make_timestamptz({start} + {within_day}) as order_date,
            {name("row", 2, ["electronics", "clothing", "food", "books"], shape.categories)} as category,
            {name("id", 3, ["US", "DE", "FR", "BR", "JP"], shape.countries)} as country,
            (({draw("row", 4, 50000)} + {-1000 if shape.has_returns else 500}) * 0.01)::{money[0]} as amount,
            ({draw("row", 5, 31)} * 0.01)::{money[1]} as discount_rate
            {", row as version" if shape.is_feed else ""} {extras}
        from (select row, {order} as id from range({first}, {stop}) as rows (row))
    """


def write_file(sql: str, file: Path, shape: Shape) -> None:
    options = "format csv" if shape.format == "csv" else f"format parquet, compression {shape.compression}"
    duckdb.execute(f"copy ({sql}) to $1 ({options})", [str(file)]).fetchall()


def write_day(folder: Path, shape: Shape, rows: int, day: int, prefix: str = "part", id_offset: int = 0) -> list[Path]:
    """Day `shape.days` is the one after the lake's last."""
    per_day = max(3, rows // shape.days // 3 * 3)
    partition = folder / f"date={LAST_DAY - timedelta(shape.days - 1 - day)}"
    partition.mkdir(parents=True, exist_ok=True)
    sql = select_rows(shape, per_day, day * per_day, (day + 1) * per_day)
    if id_offset:
        sql = f"select * replace (order_id + {id_offset} as order_id) from ({sql})"
    files = [partition / f"{prefix}-{number}.{shape.format}" for number in range(max(1, shape.files_per_day))]
    if shape.products:
        headers = star.side_folder(folder) / "orders" / files[0].relative_to(folder)
        headers.parent.mkdir(parents=True, exist_ok=True)
        write_file(star.headers(sql, rows), headers, shape)
        sql = star.lines(sql, shape.products)
    if len(files) == 1:
        write_file(sql, files[0], shape)
        return files
    relation = duckdb.sql(sql)
    assert relation is not None
    table = relation.to_arrow_table()
    bounds = [-(-per_day * number // len(files)) for number in range(len(files) + 1)]
    for file, start, stop in zip(files, bounds, bounds[1:], strict=False):
        pq.write_table(table[start:stop], file, compression=shape.compression, store_decimal_as_integer=True)
    return files


def make_lake(work: Path, shape_name: str, rows: int) -> Path:
    """Reuses the lake that an earlier run made."""
    shape = replace(SHAPES[shape_name], zone="UTC")
    folder = work / "lakes" / f"{next(name for name in SHAPES if SHAPES[name] == shape)}-{rows}"
    if not (folder / "_SUCCESS").exists():
        print(f"Writing {folder}", flush=True)
        duckdb.execute("set enable_progress_bar = false")
        folder.mkdir(parents=True, exist_ok=True)
        if shape.files_per_day == 0:
            per_day = rows // shape.days
            write_file(select_rows(shape, per_day, 0, per_day * shape.days), folder / "all.parquet", shape)
        for day in range(shape.days if shape.files_per_day else 0):
            write_day(folder, shape, rows, day)
        if shape.products:
            star.write_products(folder, shape.products)
            star.write_rates(folder)
        (folder / "_SUCCESS").touch()
    for leftover in folder.rglob("added-*"):
        leftover.unlink()
    return folder
