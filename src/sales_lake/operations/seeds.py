"""Loads a seed that was saved by a spreadsheet: with any separator, a title, empty rows, or columns moved or added."""

from pathlib import Path

from sales_lake.engine.configs import Seed
from sales_lake.engine.fingerprints import Model
from sales_lake.errors import Refusal
from sales_lake.reader.meanings import NULL_WORDS
from sales_lake.settings import Csv
from sales_lake.sql import Session, values
from sales_lake.texts.decoding import decode
from sales_lake.texts.tidying import tidy


def read_seed(file: Path, headers: list[str]) -> list[list[str | None]]:
    path = f"seeds/{file.name}"
    table = tidy(decode(file.read_bytes(), path, None).text, path, headers, Csv(), NULL_WORDS, may_end_early=True)
    names = [name.lower() for name in table.layout.columns]
    if not set(headers) <= set(names):
        raise Refusal(f"{path} needs a header row with the columns {' and '.join(headers)}.")
    records = (dict(zip(names, row, strict=True)) for row in table.rows if row)
    return [[each[name] or None for name in headers] for each in records if each[headers[0]]]


def load_seed(session: Session, seed: Model, file: Path) -> int:
    headers = list(seed.config_as(Seed).headers)
    rows = read_seed(file, headers)
    session.run(f"create or replace table {seed.relation} as {values(dict.fromkeys(headers, 'VARCHAR'), rows)}")
    return len(rows)
