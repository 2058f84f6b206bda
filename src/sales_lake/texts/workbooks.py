"""A sheet of an Excel workbook as a table of text."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from typing import Any

from sales_lake.errors import Refusal, first_line, needs_extra
from sales_lake.sources import File, Storage
from sales_lake.texts.decoding import read_bytes
from sales_lake.texts.layouts import RECORDS_LOOKED_AT, Head, head_of_records
from sales_lake.texts.records import Record
from sales_lake.texts.tidying import Table

MAX_BYTES = 200 * 10**6
ERRORS = {"NA": "#N/A", "Div0": "#DIV/0!", "Ref": "#REF!", "Value": "#VALUE!", "Name": "#NAME?", "Num": "#NUM!"}
MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d) 00:00:00")
# As text, the library gives a number only nine decimal places.
FINE_NUMBER = re.compile(r"-?\d+\.\d{7,9}")
# Excel keeps 15 digits.
LONG_NUMBER = re.compile(r"[1-9]\d{15,}")


class Workbook:
    def __init__(self, storage: Storage, file: File) -> None:
        with needs_extra("excel"):
            import fastexcel
            import pyarrow  # noqa: F401  # Error cells come only with Arrow.
        self.path = file.path
        if file.size_bytes > MAX_BYTES:
            raise Refusal(
                f"{file.path} has {file.size_bytes // 10**6:,} MB, and the limit for a workbook is "
                f"{MAX_BYTES // 10**6} MB. Save it as CSV."
            )
        self.library_error = fastexcel.FastExcelError
        with self.reading():
            self.reader = fastexcel.read_excel(read_bytes(storage, file, MAX_BYTES))

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except self.library_error as error:
            raise Refusal(
                f"Cannot read {self.path} as a workbook: {first_line(error)}. Save it again from Excel, with no "
                "password."
            ) from None

    def load(self, sheet: str, type: Any = "string") -> Any:
        with self.reading():
            return self.reader.load_sheet(sheet, header_row=None, dtypes=type, schema_sample_rows=None)

    def table(self, sheet: str | None, wanted: Collection[str], nulls: Collection[str]) -> Table:
        names = self.reader.sheet_names
        named = [name for name in names if sheet is None or name.strip().lower() == sheet.strip().lower()]
        if not named:
            raise Refusal(f"{self.path} has no sheet {sheet}. Name one of these with sales_sheet: {', '.join(names)}.")
        loaded = {name: self.load(name) for name in named}
        heads = {name: head_of_sheet(each, wanted) for name, each in loaded.items()}
        ranks = {
            name: (head.wanted_found, bool(head.layout.columns), loaded[name].visible == "visible")
            for name, head in heads.items()
        }
        chosen, *rivals = [name for name in named if ranks[name] == max(ranks.values())]
        layout = heads[chosen].layout
        if rivals and layout.columns:
            raise Refusal(
                f"The sheets {', '.join([chosen, *rivals])} of {self.path} could each be the table. Name one with "
                "sales_sheet. To count the sales of several, make each an entry of sales_sources."
            )
        columns = self.columns(chosen, loaded[chosen])[: len(layout.columns)]
        rows = islice(zip(*columns, strict=True), layout.skip, None)
        return Table(layout, (["" if cell in nulls else cell for cell in row] for row in rows))

    def columns(self, name: str, sheet: Any) -> list[list[str]]:
        batch, errors = sheet.to_arrow_with_errors()
        columns = [[spelt(cell) for cell in column.to_pylist()] for column in batch.columns]
        for error in errors.errors if errors else ():
            row, column = error.offset_position
            kind = re.search(r"Error\((\w+)\)", error.detail)
            columns[column][row] = ERRORS.get(kind[1] if kind else "", "#ERROR!")
        if any(any(map(FINE_NUMBER.fullmatch, column)) for column in columns):
            numbers = self.load(name, "float").to_arrow().columns
            columns = [
                list(map(exact, cells, each.to_pylist(), strict=True))
                for cells, each in zip(columns, numbers, strict=True)
            ]
        return list(map(with_rounding_shown, columns))


def head_of_sheet(sheet: Any, wanted: Collection[str]) -> Head:
    columns = [column.to_pylist() for column in sheet.to_arrow().slice(0, RECORDS_LOOKED_AT).columns]
    rows = enumerate(zip(*columns, strict=True), 1)
    return head_of_records((Record(number, list(map(spelt, row))) for number, row in rows), wanted)


def spelt(cell: str | None) -> str:
    """Excel has no dates but midnights."""
    if not cell:
        return ""
    return cell[:10] if len(cell) == 19 and MIDNIGHT.fullmatch(cell) else cell.strip()


def exact(cell: str, number: float | None) -> str:
    if number is None or not FINE_NUMBER.fullmatch(cell) or float(cell) == number:
        return cell
    return f"{Decimal(f'{number:.15g}'):f}"


def with_rounding_shown(cells: list[str]) -> list[str]:
    """Long numbers that have all lost their last digits are written as Excel shows them, and pass for no id."""
    long_numbers = (cell for cell in cells if len(cell) > 15 and LONG_NUMBER.fullmatch(cell))
    shown = {cell: f"{float(cell):.14E}" for cell in long_numbers}
    if not shown or any(f"{float(short):.0f}" != cell for cell, short in shown.items()):
        return cells
    return [shown.get(cell, cell) for cell in cells]
