"""Writes one whole state of a table: its new data files, one manifest, and the snapshot that names it.

pyiceberg's own overwrite takes two snapshots, and carries the manifests of deleted files along for ever.
"""

# mypy knows the fields of pyiceberg's models only by their hyphenated aliases.
# mypy: disable-error-code="call-arg"

import itertools
import uuid
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyiceberg.io.pyarrow import schema_to_pyarrow, write_file
from pyiceberg.manifest import (
    DataFile,
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.partitioning import PartitionFieldValue, PartitionKey
from pyiceberg.table import Table, WriteTask
from pyiceberg.table.metadata import TableMetadata
from pyiceberg.table.snapshots import Operation, Snapshot, SnapshotSummaryCollector, Summary

from sales_lake.publish.iceberg.months import Months, month_number, month_of


class SnapshotWriter:
    def __init__(self, table: Table, metadata: TableMetadata) -> None:
        """`metadata` is the table's, with the layout that is committed along with the snapshot."""
        self.table = table
        self.metadata = metadata
        self.id = metadata.new_snapshot_id()
        self.uuid = uuid.uuid4()

    def write(self, months: Months, changed: Iterable[str], unchanged: set[str], notes: dict[str, str]) -> Snapshot:
        """Keeps the files of the `unchanged` months, drops all others, and adds the rows of the `changed`."""
        parent = self.table.current_snapshot()
        kept: list[ManifestEntry] = []
        dropped: list[ManifestEntry] = []
        for manifest in parent.manifests(self.table.io) if parent else []:
            for entry in (
                manifest.fetch_manifest_entry(self.table.io) if manifest.content == ManifestContent.DATA else []
            ):
                (kept if unchanged and month_of(entry.data_file) in unchanged else dropped).append(entry)
        added = list(self.write_rows(months, changed))
        specs = {entry.data_file.spec_id for entry in kept + dropped} | {file.spec_id for file in added}
        manifests = [self.write_manifest(spec_id, added, kept, dropped) for spec_id in sorted(specs)]
        snapshot = Snapshot(
            snapshot_id=self.id,
            parent_snapshot_id=parent.snapshot_id if parent else None,
            sequence_number=self.metadata.next_sequence_number(),
            manifest_list=self.location(f"snap-{self.id}-0-{self.uuid}.avro"),
            summary=Summary(
                Operation.OVERWRITE if parent else Operation.APPEND, **self.counts(added, kept, dropped), **notes
            ),
            schema_id=self.metadata.current_schema_id,
        )
        with write_manifest_list(
            self.metadata.format_version,
            self.table.io.new_output(snapshot.manifest_list),
            self.id,
            snapshot.parent_snapshot_id,
            snapshot.sequence_number,
            "deflate",
        ) as writer:
            writer.add_manifests(manifests)
        return snapshot

    def write_rows(self, months: Months, changed: Iterable[str]) -> Iterator[DataFile]:
        schema = self.metadata.schema()
        spec = self.metadata.spec()
        numbers = itertools.count()
        columns = schema_to_pyarrow(schema, include_field_ids=False)
        for month in changed:
            value = month_number(month)
            key = PartitionKey([PartitionFieldValue(spec.fields[0], value)], spec, schema) if spec.fields else None
            for batch in months.rows(month):
                rows = pa.Table.from_batches([batch]).select(columns.names).cast(columns)
                task = WriteTask(self.uuid, next(numbers), schema, rows.to_batches(), partition_key=key)
                for file in write_file(self.table.io, self.metadata, iter([task])):
                    file.spec_id = spec.spec_id
                    yield file

    def write_manifest(
        self, spec_id: int, added: list[DataFile], kept: list[ManifestEntry], dropped: list[ManifestEntry]
    ) -> ManifestFile:
        output = self.table.io.new_output(self.location(f"{self.uuid}-m{spec_id}.avro"))
        spec = self.metadata.specs()[spec_id]
        schema = self.metadata.schema()
        new = [ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file) for file in added]
        with write_manifest(self.metadata.format_version, spec, schema, output, self.id, "deflate") as writer:
            for note, entries in [(writer.add, new), (writer.existing, kept), (writer.delete, dropped)]:
                for entry in entries:
                    if entry.data_file.spec_id == spec_id:
                        note(entry)
        return writer.to_manifest_file()

    def counts(self, added: list[DataFile], kept: list[ManifestEntry], dropped: list[ManifestEntry]) -> dict[str, str]:
        """Engines plan by these."""
        changes = SnapshotSummaryCollector()
        schema = self.metadata.schema()
        specs = self.metadata.specs()
        for file in added:
            changes.add_file(file, schema, specs[file.spec_id])
        for entry in dropped:
            changes.remove_file(entry.data_file, schema, specs[entry.data_file.spec_id])
        live = added + [entry.data_file for entry in kept]
        totals = {
            "total-data-files": len(live),
            "total-records": sum(file.record_count for file in live),
            "total-files-size": sum(file.file_size_in_bytes for file in live),
            **dict.fromkeys(["total-delete-files", "total-position-deletes", "total-equality-deletes"], 0),
        }
        return changes.build() | {name: str(total) for name, total in totals.items()}

    def location(self, name: str) -> str:
        return self.table.location_provider().new_metadata_location(name)
