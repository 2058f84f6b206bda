"""`sales-lake workbook`: marts as the sheets of one Excel file."""

import math
import tempfile
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from sales_lake.errors import Refusal, needs_extra
from sales_lake.reader.times import INSTANT
from sales_lake.reader.values import NUMBER_TYPE
from sales_lake.sql import Session, name

FOR_FINANCE = (
    "period_totals",
    "period_targets",
    "revenue_bridge",
    "monthly_totals",
    "monthly_sales",
    "category_rollup",
    "region_rollup",
    "restatements",
)
SHARES = ("attainment", "avg_discount", "month_over_month_growth", "year_over_year_growth", "retention")
# Excel's limits. The first row has the names.
MAX_ROWS = 1_048_575
MAX_CHARACTERS = 32_767
MAX_WHOLE_NUMBER = 10**15
FIRST_YEAR = 1900


def write_workbook(session: Session, file: Path, marts: Sequence[str]) -> None:
    """An earlier file is replaced only by a whole new one."""
    with needs_extra("excel"):
        from xlsxwriter import Workbook
        from xlsxwriter.exceptions import XlsxWriterException
    if file.suffix.lower() != ".xlsx":
        raise Refusal(f"A workbook's name ends in .xlsx, and {file} does not. Give the file first, then any marts.")
    sheets = checked_marts(session, marts or FOR_FINANCE)
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".sales-lake-", dir=file.parent) as scratch:
        draft = Path(scratch, file.name)
        try:
            with Workbook(draft, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as workbook:
                for mart in sheets:
                    write_sheet(session, workbook, mart)
        except XlsxWriterException as error:
            raise Refusal(f"Cannot write {file}: {error}") from None
        draft.replace(file)


def checked_marts(session: Session, wanted: Sequence[str]) -> list[str]:
    known = session.column("""
        select distinct lower(table_name) from information_schema.tables
        where table_catalog = current_database() and table_schema in current_schemas(true) order by all
    """)
    marts = list(dict.fromkeys(mart.lower() for mart in wanted))
    for mart in marts:
        if mart not in known:
            others = f", or name one of these: {', '.join(known)}" if known else ""
            raise Refusal(f"There is no mart {mart}. Run `sales-lake build` first{others}.")
        count = session.value(f"select count(*) from {name(mart)}")
        if count > MAX_ROWS:
            raise Refusal(
                f"{mart} has {count:,} rows, and a sheet holds {MAX_ROWS:,}. Name other marts, or take a part of it "
                "with `sales-lake query --format csv`."
            )
    return marts


def write_sheet(session: Session, workbook: Any, mart: str) -> None:
    sheet = workbook.add_worksheet(mart)
    types = session.types(f"from {name(mart)}")
    bold = workbook.add_format({"bold": True})
    for position, (column, type) in enumerate(types.items()):
        style = workbook.add_format({"num_format": number_format(column, type)})
        sheet.set_column(position, position, max(len(column) + 3, 19 if "TIMESTAMP" in type else 16), style)
        sheet.write_string(0, position, column, bold)
    sheet.freeze_panes(1, 0)
    items = ", ".join(as_excel_type(column, type) for column, type in types.items())
    result = session.connection.execute(f"select {items} from (from {name(mart)} order by all)")
    row_number = 0
    for row_number, row in enumerate(iter(result.fetchone, None), 1):
        for position, value in enumerate(row):
            write_cell(sheet, row_number, position, value)
    sheet.autofilter(0, 0, row_number, len(types) - 1)


def as_excel_type(column: str, type: str) -> str:
    """Excel has no zones and no lists. The session's zone is that of the marts."""
    if type == INSTANT:
        return f"cast({name(column)} as timestamp)"
    if type in ("BOOLEAN", "DATE", "TIMESTAMP") or (NUMBER_TYPE.fullmatch(type) and not type.endswith("]")):
        return name(column)
    return f"cast({name(column)} as varchar)"


def number_format(column: str, type: str) -> str:
    if type == "DATE":
        return "yyyy-mm-dd"
    if type in ("TIMESTAMP", INSTANT):
        return "yyyy-mm-dd hh:mm:ss"
    if type == "DOUBLE" and column in SHARES:
        return "0.0%"
    return "#,##0.00" if type.startswith(("DECIMAL", "DOUBLE")) else "General"


def write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    """What Excel could not hold as a number or a date is written as text."""
    match value:
        case None:
            pass
        case bool():
            sheet.write_boolean(row, column, value)
        case int() if abs(value) < MAX_WHOLE_NUMBER:
            sheet.write_number(row, column, value)
        case float() | Decimal() if math.isfinite(value):
            sheet.write_number(row, column, float(value))
        case date() if value.year >= FIRST_YEAR:
            sheet.write_datetime(row, column, value)
        case _:
            write_text(sheet, row, column, str(value))


def write_text(sheet: Any, row: int, column: int, value: str) -> None:
    if len(value) > MAX_CHARACTERS:
        raise Refusal(
            f"Row {row:,} of {sheet.name} has a text of {len(value):,} characters, and a cell holds "
            f"{MAX_CHARACTERS:,}. Name other marts, or use `sales-lake query --format csv`."
        )
    if value.startswith("<r>") and value.endswith("</r>"):
        # The library would take it for its own XML. In pieces, it is escaped.
        sheet.write_rich_string(row, column, value[0], value[1:-1], value[-1])
    else:
        sheet.write_string(row, column, value)
