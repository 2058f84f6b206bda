"""A batch of CSV files or workbooks as one relation."""

from collections.abc import Sequence

from sales_lake.reader.batches import PlannedFile
from sales_lake.reader.cells import Cells
from sales_lake.reader.meanings import Meanings
from sales_lake.settings import Csv
from sales_lake.texts.layouts import Layout
from sales_lake.texts.relations import strict_rows, tidied_rows


def text_rows(
    files: Sequence[PlannedFile], layout: Layout, schema: str, meanings: Meanings, csv: Csv, is_numbered: bool
) -> str:
    if layout.is_tidied:
        return tidied_rows(f"{schema}tidied", (file.version_id for file in files), layout)
    is_odd = Cells(layout, meanings, csv).may_be_odd if layout.is_presumed else ""
    return strict_rows((file.location for file in files), layout, csv, meanings.nulls(csv), is_numbered, is_odd)
