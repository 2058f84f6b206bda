"""A by_file model whose rows lie in the warehouse.

The model is then a view over Parquet parts, one for each task, and over a table for the rows that were read without
Spark. A part counts only for the readings that the database records for it, so one from a retried task never does.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from sales_lake.engine.fingerprints import Model
from sales_lake.engine.marks import Mark
from sales_lake.engine.spark.files import read_parquet
from sales_lake.engine.spark.tasks import Written
from sales_lake.engine.spark.warehouse import Warehouse
from sales_lake.sql import digest, name, values

COLUMNS = {
    **{"location": "varchar", "size_bytes": "bigint", "types": "varchar", "part_rows": "bigint"},
    **{"file_id": "bigint", "day": "date", "row_count": "bigint", "is_lost": "boolean"},
}


class Part(NamedTuple):
    location: str
    types: str
    row_count: int
    # The readings that still count, or None if all do.
    file_ids: list[int] | None = None


class ViewOfParts(NamedTuple):
    query: str = ""
    rows: int = 0


# By the view's relation.
IN_PARTS = Mark("parts", ViewOfParts)


class Parts:
    def __init__(self, warehouse: Warehouse, model: Model) -> None:
        self.warehouse = warehouse
        self.state = warehouse.state
        self.session = warehouse.state.session
        self.model = model
        self.local = replace(model, table=f"{model.table}_local")
        # One row for each part, reading and day.
        self.table = self.state["parts"]

    def exist(self) -> bool:
        return self.session.kind_of(self.model.schema, self.model.table) == "view"

    def create(self) -> None:
        """Puts the view in the place of the model's table, which keeps its rows."""
        model = self.model
        local = self.local
        with self.session.transaction():
            self.session.run(f"drop table if exists {local.relation}")
            if self.session.kind_of(model.schema, model.table):
                self.session.run(f"alter table {model.relation} rename to {name(local.table)}")
            self.session.run(f"create or replace table {self.table} as {values(COLUMNS, [])}")
            self.write_view()

    def add(self, parts: Iterable[Written]) -> None:
        rows = [
            (part.location, part.size_bytes, part.types, part.row_count, *each, False)
            for part in parts
            for each in part.days
        ]
        self.session.run(f"insert into {self.table} {values(COLUMNS, rows)}")
        self.write_view()

    def find_lost(self) -> bool:
        """Marks the parts that are missing or cut short, and says whether there are any."""
        recorded = self.session.rows(f"select distinct location, size_bytes, is_lost from {self.table}")
        found = self.warehouse.sizes({folder_of(location) for location, *_ in recorded})
        lost = {location for location, size, _ in recorded if found.get(location) != size}
        if lost != {location for location, _, was_lost in recorded if was_lost}:
            listed = values({"location": "varchar"}, [(location,) for location in lost])
            self.session.run(f"update {self.table} set is_lost = location in ({listed})")
        return bool(lost)

    def keep_only(self, file_ids: str) -> None:
        self.session.run(f"delete from {self.table} where file_id not in ({file_ids})")
        self.write_view()

    def holding(self, where: str = "true") -> list[Part]:
        """The parts with rows on the days that `where` picks, and how many each has there."""
        sql = f"""
            select
                location, types, sum(row_count) filter (where {where}) as wanted_rows,
                if(sum(row_count) < part_rows, list(distinct file_id order by file_id), null)
            from {self.table} where not is_lost
            group by location, types, part_rows having wanted_rows > 0 order by min(day), location
        """
        return [Part(*row) for row in self.session.rows(sql)]

    def query(self, parts: Sequence[Part]) -> str:
        """The local table comes first, since it has every column at its widest type."""
        groups: dict[tuple[str, bool], list[Part]] = {}
        for part in parts:
            groups.setdefault((part.types, part.file_ids is None), []).append(part)
        queries = [f"select * from {self.local.relation}"]
        for group in groups.values():
            query = f"select stored.* from {read_parquet(part.location for part in group)} as stored"
            if kept := [(part.location, file_id) for part in group for file_id in part.file_ids or ()]:
                query += (
                    f" semi join ({values({'location': 'varchar', 'file_id': 'bigint'}, kept)}) as kept"
                    " on stored.file_id = kept.file_id and stored.filename = kept.location"
                )
            queries.append(query)
        return "\nunion all by name\n".join(queries)

    def write_view(self) -> None:
        parts = self.holding()
        relation = self.model.relation
        query = self.query(parts)
        view = ViewOfParts(digest(query), sum(part.row_count for part in parts))
        if IN_PARTS.get(self.state, relation) != view or not self.exist():
            self.session.run(f"create or replace view {relation} with (defer_binding) as {query}")
            IN_PARTS.set(self.state, view, relation)

    def sweep(self) -> None:
        """Deletes what no reading needs: old parts, those of failed tasks, and the results of shuffles."""
        if self.warehouse.own_folders():
            needed = self.session.column(f"select distinct location from {self.table}") if self.exist() else []
            self.warehouse.keep_only(set(needed))


def folder_of(location: str) -> str:
    return location.rpartition("/")[0]
