"""Describes new files: Parquet by its footer, and tables of text by a survey."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import batched
from typing import Any

import duckdb

from sales_lake.engine.datasets import Dataset
from sales_lake.engine.state import TABLES, State
from sales_lake.engine.surveys import TIDIED, Survey, Surveyor
from sales_lake.errors import Refusal, explained, first_line
from sales_lake.reader.batches import Column, Shape
from sales_lake.reader.footers import REMEDY, Footer, FooterReader
from sales_lake.reader.notation import Notation, evidence_in
from sales_lake.reader.partitions import partition_of
from sales_lake.sources import File, Listing, Storage
from sales_lake.sources.files import Deletes
from sales_lake.sources.folders import stray
from sales_lake.sql import digest, name, patterns, values

FILES_AT_ONCE = 2000
NO_SURVEY = Survey()
DELETED = "new_deleted_rows"
DESCRIBED = {
    **{"path": "VARCHAR", "shape_id": "VARCHAR", "row_count": "BIGINT", "partition_keys": "MAP(VARCHAR, VARCHAR)"},
    **{"partition_day": "DATE", "partition_name": "VARCHAR", "first_day": "DATE", "last_day": "DATE"},
    **{"only_day": "DATE", "first_time": "TIMESTAMP", "last_time": "TIMESTAMP"},
    **{"first_id": "BIGINT", "last_id": "BIGINT"},
}
SURVEYED = {
    **{"version_id": "BIGINT", "decimal_mark": "VARCHAR", "is_mark_proved": "BOOLEAN", "doubtful_numbers": "VARCHAR[]"},
    **{"symbols": "VARCHAR[]", "other_rows": "BIGINT", "other_currency": "VARCHAR", "encoding": "VARCHAR"},
}


class Describer:
    def __init__(
        self, state: State, storage: Storage, dataset: Dataset, listing: Listing, versions: Mapping[str, int]
    ) -> None:
        """`versions` has the version_id of each file to describe, by its path."""
        self.state = state
        self.session = state.session
        self.storage = storage
        self.dataset = dataset
        self.listing = listing
        self.versions = versions
        self.surveyor = Surveyor(state, storage, dataset, versions)
        self.shapes: dict[Shape, str] = {}
        self.surveyed: list[tuple[Any, ...]] = []

    def describe_into(self, table: str, presumable: set[str]) -> None:
        self.session.run(f"create or replace temp table {TIDIED} ({TABLES['tidied']})")
        self.session.run(f"create or replace temp table {DELETED} ({TABLES['deleted_rows']})")
        new = [file for file in self.listing.files if file.path in self.versions]
        tables = [file for file in new if file.kind == "data" or self.surveyor.is_a_table(file)]
        is_text = self.listing.format == "text"
        if not is_text and (strays := [file.path for file in tables if file.kind == "unsure"]):
            raise stray(strays, "parquet", self.dataset.setting)
        for files in batched(tables, FILES_AT_ONCE, strict=False):
            found = self.of_text(list(files), presumable) if is_text else self.of_parquet(list(files))
            self.session.run(f"insert into {table} by name {values(DESCRIBED, [self.row(*each) for each in found])}")

    def of_text(self, files: list[File], presumable: set[str]) -> Iterator[tuple[File, Footer, Survey]]:
        for file, survey in self.surveyor.survey(files, presumable):
            assert survey.layout
            columns = tuple(Column(each, "VARCHAR", each) for each in survey.layout.columns)
            yield file, Footer(columns, survey.row_count), survey

    def of_parquet(self, files: list[File]) -> Iterator[tuple[File, Footer, Survey]]:
        dataset = self.dataset
        reader = FooterReader(
            self.session, self.storage, dataset.zone, dataset.time_column, dataset.id_column, self.listing.schema
        )
        footers = reader.read(files)
        for file in files:
            footer = footers[file.location]
            if file.deletes:
                footer = footer._replace(row_count=(footer.row_count or 0) - self.note_deleted(file, file.deletes))
            yield file, footer, self.numbers_as_text(file, footer)

    def note_deleted(self, file: File, deletes: Deletes) -> int:
        """Returns the number of rows."""
        positions = deletes.positions()
        self.session.run(
            f"""insert into {DELETED} select ?, unnest(from_json(?, '["BIGINT"]'))""",
            self.versions[file.path],
            json.dumps(positions),
        )
        return len(positions)

    def numbers_as_text(self, file: File, footer: Footer) -> Survey:
        texts = (column for column in footer.columns if column.type == "VARCHAR" and column.stored_name)
        numbers = [name(column.stored_name) for column in texts if self.dataset.meanings.is_number(column.name.lower())]
        if not numbers:
            return NO_SURVEY
        try:
            evidence = evidence_in(
                self.session, f"read_parquet({patterns([file.location])}, hive_partitioning = false)", numbers
            )
        except duckdb.Error as error:
            raise Refusal(explained(error) or f"Reading {file.path} failed: {first_line(error)}\n{REMEDY}") from None
        mark = self.dataset.csv.decimal or (evidence.mark("") if evidence.proves_comma else "")
        return replace(NO_SURVEY, notation=Notation(mark, bool(evidence.symbols)), evidence=evidence)

    def row(self, file: File, footer: Footer, survey: Survey) -> tuple[Any, ...]:
        """It has the columns of DESCRIBED."""
        self.note(file, survey)
        partition = partition_of(file.path.rpartition("/")[0], file.keys)
        keys = tuple(partition.types.items())
        shape = Shape(footer.columns, keys, bool(partition.day), survey.layout, survey.notation, bool(file.deletes))
        shape_id = self.shapes.get(shape) or self.shapes.setdefault(shape, digest(shape.to_json()))
        of_folders = (partition.values, partition.day, partition.name)
        bounds = (footer.first_time, footer.last_time, footer.first_id, footer.last_id)
        return file.path, shape_id, footer.row_count, *of_folders, *footer.days(), *bounds

    def note(self, file: File, survey: Survey) -> None:
        """Keeps what the checks need, if there is any such thing."""
        evidence = survey.evidence
        if any(evidence) or survey.other_rows or survey.encoding:
            mark = None if self.dataset.csv.decimal or survey.notation.is_plain else survey.notation.mark or "."
            of_numbers = (mark, evidence.proves_point or evidence.proves_comma, evidence.doubtful, evidence.symbols)
            others = (survey.other_rows, survey.other_currency, survey.encoding)
            self.surveyed.append((self.versions[file.path], *of_numbers, *others))

    def store(self) -> None:
        """It works in the transaction that records the files."""
        state = self.state
        shapes = values(
            {"shape_id": "VARCHAR", "shape": "VARCHAR"}, [(id, it.to_json()) for it, id in self.shapes.items()]
        )
        versions = values({"version_id": "BIGINT"}, [(each,) for each in self.versions.values()])
        self.session.run(f"""
            insert into {state["shapes"]} from ({shapes}) anti join {state["shapes"]} using (shape_id);
            create or replace temp table described as {versions};
            delete from {state["surveys"]} where version_id in (from described);
            insert into {state["surveys"]} by name {values(SURVEYED, self.surveyed)};
            delete from {state["tidied"]} where version_id in (from described);
            insert into {state["tidied"]} from {TIDIED};
            delete from {state["deleted_rows"]} where version_id in (from described);
            insert into {state["deleted_rows"]} from {DELETED};
            drop table described; drop table {TIDIED}; drop table {DELETED}
        """)
