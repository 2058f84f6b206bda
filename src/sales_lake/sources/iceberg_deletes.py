"""The rows that an Iceberg table has deleted without rewriting their files."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc
from pyiceberg.io import FileIO
from pyiceberg.io.pyarrow import _read_deletes
from pyiceberg.manifest import DataFileContent, ManifestEntry

from sales_lake.errors import Refusal
from sales_lake.sources.files import Deletes
from sales_lake.sql import digest

REWRITE = "Rewrite its files, as Spark's rewrite_data_files does with rewrite-all."


def of_content(entries: list[ManifestEntry], content: DataFileContent) -> list[ManifestEntry]:
    return [entry for entry in entries if entry.data_file.content == content]


def position_deletes(io: FileIO, entries: list[ManifestEntry]) -> dict[str, Deletes]:
    """By the data file's path. A delete file may serve a whole partition, so only its rows tell what it touches."""
    ages = {entry.data_file.file_path: sequence_of(entry) for entry in of_content(entries, DataFileContent.DATA)}
    # One Puffin file holds the vectors of many data files. A newer vector has all the rows of the one before it.
    holders = {entry.data_file.file_path: entry for entry in of_content(entries, DataFileContent.POSITION_DELETES)}
    chunks: dict[str, list[pa.Array]] = defaultdict(list)
    with ThreadPoolExecutor(16) as pool:
        contents = pool.map(lambda entry: _read_deletes(io, entry.data_file), holders.values())
        for entry, by_path in zip(holders.values(), contents, strict=True):
            for path, positions in by_path.items():
                if path in ages and ages[path] <= sequence_of(entry):
                    chunks[path] += positions.cast(pa.int64()).chunks
    return {path: deletes_of(each) for path, each in chunks.items()}


def deletes_of(chunks: list[pa.Array]) -> Deletes:
    positions = pc.unique(pa.chunked_array(chunks, pa.int64())).sort()
    raw_bytes = positions.buffers()[1][: 8 * len(positions)].to_pybytes()
    return Deletes(digest(raw_bytes), positions.to_pylist)


def refuse_equality_deletes(entries: list[ManifestEntry], url: str) -> None:
    """One applies to the older files of its partition, or to all older files if it has no partition."""
    oldest: dict[object, int] = {}
    deletes = of_content(entries, DataFileContent.EQUALITY_DELETES)
    for entry in of_content(entries, DataFileContent.DATA) if deletes else ():
        for scope in (None, partition_of(entry)):
            oldest[scope] = min(sequence_of(entry), oldest.get(scope, sequence_of(entry)))
    for entry in deletes:
        if oldest.get(partition_of(entry), sequence_of(entry)) < sequence_of(entry):
            raise Refusal(f"{url} has equality delete files, so deleted rows would count. {REWRITE}")


def partition_of(entry: ManifestEntry) -> object:
    file = entry.data_file
    return (file.spec_id, file.partition) if len(file.partition) else None


def sequence_of(entry: ManifestEntry) -> int:
    return entry.sequence_number or 0
