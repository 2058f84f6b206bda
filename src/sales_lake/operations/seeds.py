"""Loads a seed that was saved by a spreadsheet: with any separator, a title, empty rows, or columns moved or added."""

import csv
from pathlib import Path

from sales_lake.engine.configs import Seed
from sales_lake.engine.fingerprints import Model
from sales_lake.errors import Refusal
from sales_lake.sql import Session, values


def read_seed(file: Path, headers: list[str]) -> list[list[str | None]]:
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeError:
        raise Refusal(f"seeds/{file.name} is not UTF-8. Save it as CSV in UTF-8.") from None
    for separator in ",;\t|":
        rows = ([cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True))
        for row in rows:
            names = [cell.lower() for cell in row]
            if set(headers) <= set(names):
                records = (dict(zip(names, record, strict=False)) for record in rows)
                return [[each.get(name) or None for name in headers] for each in records if each.get(headers[0])]
    raise Refusal(f"seeds/{file.name} needs a header row with the columns {' and '.join(headers)}.")


def load_seed(session: Session, seed: Model, file: Path) -> int:
    headers = list(seed.config_as(Seed).headers)
    rows = read_seed(file, headers)
    session.run(f"create or replace table {seed.relation} as {values(dict.fromkeys(headers, 'VARCHAR'), rows)}")
    return len(rows)
