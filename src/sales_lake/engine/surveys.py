"""Looks through each new CSV file or workbook once, and finds how to read it.

A regular file is read where it is, by DuckDB's strict reader. Any other is tidied, and its rows are kept in the
database. A large file may be presumed regular, so that the scan is the only pass over it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import batched
from typing import NamedTuple

import duckdb

from sales_lake.engine.datasets import Dataset
from sales_lake.engine.state import TABLES, State
from sales_lake.errors import Refusal, explained
from sales_lake.reader.cells import Cells
from sales_lake.reader.currencies import is_currency
from sales_lake.reader.first_lines import filled_down, refuse_unfilled
from sales_lake.reader.notation import Evidence, Notation, evidence_in
from sales_lake.reader.totals import totals_in
from sales_lake.reader.values import Numbers
from sales_lake.sources import File, Storage
from sales_lake.sources.names import is_workbook
from sales_lake.sql import values
from sales_lake.texts.decoding import decode, read_bytes
from sales_lake.texts.layouts import HEAD_BYTES, Layout, head_of_text
from sales_lake.texts.relations import strict_rows, tidied_rows
from sales_lake.texts.tidying import Table, tidy
from sales_lake.texts.workbooks import Workbook

PRESUMED_FROM_BYTES = 2**20
MAX_UNTIDY_BYTES = 10**9
ROWS_AT_ONCE = 50_000
MOST_SHOWN = 60
# Temporary tables: the rows of the file that is being tidied, and those of all that have been.
SPLIT = "split_rows"
TIDIED = "new_tidied"


@dataclass(frozen=True)
class Survey:
    layout: Layout | None = None
    notation: Notation = Notation()  # noqa: RUF009  # It cannot change.
    evidence: Evidence = Evidence()  # noqa: RUF009
    row_count: int | None = None
    # Totals and notes, which are among `row_count`, and a currency that they name.
    other_rows: int = 0
    other_currency: str | None = None
    encoding: str | None = None


class Oddities(NamedTuple):
    row_count: int = 0
    has_odd_numbers: bool = False
    has_null_words: bool = False
    has_other_rows: bool = False
    has_blanks: bool = False
    has_damage: bool = False
    has_end_mark: bool = False


class Surveyor:
    def __init__(self, state: State, storage: Storage, dataset: Dataset, versions: Mapping[str, int]) -> None:
        """`versions` has the version_id of each path."""
        self.state = state
        self.session = state.session
        self.storage = storage
        self.sheet = dataset.sheet
        self.csv = dataset.csv
        self.meanings = dataset.meanings
        self.nulls = dataset.meanings.nulls(dataset.csv)
        self.versions = versions

    def is_a_table(self, file: File) -> bool:
        with suppress(Refusal):
            head = decode(read_bytes(self.storage, file, HEAD_BYTES), file.path, self.csv.encoding)
            return head_of_text(head.text, self.meanings.used, self.csv).is_a_table
        return False

    def survey(self, files: list[File], presumable: set[str]) -> Iterator[tuple[File, Survey]]:
        """`presumable` has the paths of those that a scan will be the first to read."""
        regular = defaultdict(list)
        for file in files:
            layout = self.regular_layout(file)
            if layout is None:
                yield file, self.tidy(file)
            elif file.path in presumable and file.size_bytes >= PRESUMED_FROM_BYTES and not self.csv.fill_down:
                yield file, Survey(replace(layout, is_presumed=True), self.plain_notation)
            else:
                regular[layout].append(file)
        for layout, group in regular.items():
            yield from self.read_strictly(group, layout)

    @property
    def plain_notation(self) -> Notation:
        return Notation(self.csv.decimal or ".", is_plain=True)

    def regular_layout(self, file: File) -> Layout | None:
        """None if its head shows that the strict reader would not do."""
        if is_workbook(file.path):
            return None
        start = read_bytes(self.storage, file, HEAD_BYTES).decode("utf-8-sig", "replace")
        head = head_of_text(start, self.meanings.used, self.csv)
        return head.layout if head.layout.columns and head.suits_strict_reader else None

    def read_strictly(self, files: list[File], layout: Layout) -> Iterator[tuple[File, Survey]]:
        """Where that fails, the files are halved until the irregular ones are alone."""
        locations = [file.location for file in files]
        try:
            found = self.oddities(strict_rows(locations, layout, self.csv, self.nulls, is_numbered=False), layout)
        except duckdb.Error as error:
            if message := explained(error):
                raise Refusal(message) from None
            found = None
        if found is None and len(files) > 1:
            yield from self.read_strictly(files[: len(files) // 2], layout)
            yield from self.read_strictly(files[len(files) // 2 :], layout)
            return
        for file in files:
            if found is None or (oddities := found.get(file.location, Oddities())).has_end_mark:
                yield file, self.tidy(file)
            else:
                yield file, self.look_closer(file, replace(layout, has_null_words=oddities.has_null_words), oddities)

    def oddities(self, rows: str, layout: Layout) -> dict[object, Oddities]:
        conditions = Cells(layout, self.meanings, self.csv).oddities()
        found = ", ".join(f"bool_or({conditions[name]}) is true" for name in Oddities._fields[1:])
        return {
            file: Oddities(*row)
            for file, *row in self.session.rows(f"select file, count(*), {found} from {rows} group by 1")
        }

    def tidy(self, file: File) -> Survey:
        if is_workbook(file.path):
            return self.take(file, Workbook(self.storage, file).table(self.sheet, self.meanings.used, self.nulls))
        data = read_bytes(self.storage, file, MAX_UNTIDY_BYTES + 1) if file.size_bytes <= MAX_UNTIDY_BYTES else None
        if data is None or len(data) > MAX_UNTIDY_BYTES:
            raise Refusal(
                f"{file.path} needs tidying, and the limit for that is {MAX_UNTIDY_BYTES // 10**6:,} MB. Split it. Or "
                "save it as UTF-8, with one kind of line end and the same number of fields in each row."
            )
        text, encoding = decode(data, file.path, self.csv.encoding)
        del data
        return replace(
            self.take(file, tidy(text, file.path, self.meanings.used, self.csv, self.nulls)), encoding=encoding
        )

    def take(self, file: File, table: Table) -> Survey:
        layout = replace(table.layout, is_tidied=True)
        if not layout.columns:
            return Survey(layout, row_count=0)
        self.session.run(f"create or replace temp table {SPLIT} ({TABLES['tidied']})")
        notes = 0
        for number, rows in enumerate(batched(table.rows, ROWS_AT_ONCE, strict=False)):
            kept = [row for row in rows if row]
            notes += len(rows) - len(kept)
            self.session.run(
                f"""
                insert into {SPLIT}
                select 0, {number * ROWS_AT_ONCE} + position, list_transform(cells, lambda cell: nullif(cell, ''))
                from unnest(from_json(?, '[["VARCHAR"]]')) with ordinality as rows (cells, position)
                """,
                json.dumps(kept, ensure_ascii=False),
            )
        oddities = self.oddities(tidied_rows(SPLIT, [0], layout), layout).get(0, Oddities())
        survey = self.look_closer(file, layout, oddities)
        return replace(survey, row_count=(survey.row_count or 0) + notes, other_rows=survey.other_rows + notes)

    def look_closer(self, file: File, layout: Layout, oddities: Oddities) -> Survey:
        cells = Cells(layout, self.meanings, self.csv)
        rows = self.rows_of(file, layout, is_numbered=False)
        survey = Survey(layout, self.plain_notation, row_count=oddities.row_count)
        if layout.has_null_words:
            oddities = self.oddities(rows, layout)[file.location]
        if oddities.has_damage:
            self.refuse_damage(file, rows, cells)
        if oddities.has_odd_numbers:
            evidence = evidence_in(self.session, rows, cells.numbers)
            notation = Notation(self.mark_of(file, layout, evidence), bool(evidence.symbols))
            survey = replace(survey, notation=notation, evidence=evidence)
        rows = self.rows_of(file, layout, is_numbered=True)
        if layout.is_tidied or oddities.has_other_rows or cells.to_fill:
            survey = self.keep_rows(file, rows, cells, survey)
            rows = tidied_rows(TIDIED, [self.versions[file.path]], layout)
        if oddities.has_blanks:
            refuse_unfilled(self.session, rows, cells, file.path)
        return survey

    def rows_of(self, file: File, layout: Layout, is_numbered: bool) -> str:
        if layout.is_tidied:
            return tidied_rows(SPLIT, [0], layout)
        return strict_rows([file.location], layout, self.csv, self.nulls, is_numbered)

    def mark_of(self, file: File, layout: Layout, evidence: Evidence) -> str:
        """A workbook's own numbers come with a point, so its text can raise doubt and settle none."""
        if is_workbook(file.path):
            return "?" if evidence.proves_comma else ""
        return self.csv.decimal or evidence.mark(otherwise="." if layout.delimiter == "," else "?")

    def refuse_damage(self, file: File, rows: str, cells: Cells) -> None:
        ((rounded_id, swallowed),) = self.session.rows(
            f"select min({cells.rounded_id}), min({cells.swallowed_rows}) from {rows}"
        )
        if swallowed:
            raise Refusal(
                f"In {file.path}, the quotes around {swallowed[:MOST_SHOWN]!r} seem to hold whole rows. If quotes are "
                "plain text in this file, set the `quote` of sales_csv to ''. If that is one value, set it to '\"'."
            )
        if rounded_id:
            raise Refusal(
                f"{file.path} has the id {rounded_id}, whose last digits a spreadsheet has rounded away. Export the "
                "file again, and keep its ids as text."
            )

    def keep_rows(self, file: File, rows: str, cells: Cells, survey: Survey) -> Survey:
        """Stores the rows, but for those that are no sales."""
        session = self.session
        session.run(f"create or replace temp table own_rows as from {rows} where {cells.is_filler} is not true")
        totals = totals_in(session, "own_rows", cells, Numbers(self.state.prefix, survey.notation), file.path)
        total_rows = values({"file_row_number": "BIGINT"}, [(row,) for row in totals])
        is_other = f"({cells.is_note} is true or file_row_number in ({total_rows}))"
        named = [title.lower() for title in cells.layout.columns if is_currency(title)]
        currency = ", ".join([*cells.of(self.meanings.currencies or named), "null::varchar"])
        ((row_count, other_rows, other_currency),) = session.rows(f"""
            select count(*), count(*) filter ({is_other}), min(upper(coalesce({currency}))) filter ({is_other})
            from own_rows
        """)
        session.run(f"""
            insert into {TIDIED}
            select {self.versions[file.path]}, row_number() over (order by file_row_number) - 1,
                [{", ".join(cells.all)}]
            from {filled_down(f"(from own_rows where not {is_other})", cells)};
            drop table own_rows
        """)
        layout = Layout(cells.layout.columns, is_tidied=True)
        return replace(survey, layout=layout, row_count=row_count, other_rows=other_rows, other_currency=other_currency)
