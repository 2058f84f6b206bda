"""A dataset is one thing that is listed: a source's sales, one of its lookups, the rates, or the targets."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sales_lake.reader.meanings import Meanings
from sales_lake.settings import ONLY_SOURCE, Csv


class DatasetId(NamedTuple):
    role: Literal["sales", "lookup", "rates", "targets"]
    source: str | None = None
    lookup: str | None = None

    @property
    def key(self) -> str:
        """It is part of each file's version_id, so its spelling is part of the stored format."""
        if self.role == "lookup":
            return f"lookup {self.lookup}" + ("" if self.source == ONLY_SOURCE else f" of {self.source}")
        if self.role == "sales":
            return "" if self.source == ONLY_SOURCE else f"source {self.source}"
        return self.role


RATES = DatasetId("rates")
TARGETS = DatasetId("targets")


@dataclass(frozen=True)
class Dataset:
    id: DatasetId
    place: str
    setting: str
    exclude: str | None = None
    csv: Csv = field(default_factory=Csv)
    zone: str = "UTC"
    sheet: str | None = None
    meanings: Meanings = field(default_factory=Meanings)
    time_column: str | None = None
    id_column: str | None = None


def lookup_table(key: str) -> str:
    return key.replace(" ", "_")


def shown_path(source: str, path: str) -> str:
    """SQL for a path that says which source it is in. Two sources may have files of one name."""
    return f"if({source} = '{ONLY_SOURCE}', {path}, {source} || ': ' || {path})"
