"""A by_file model's table, and the record of the readings that it holds.

A reading is one version of a file, read by one logic, and `file_id` names it. New logic makes new readings, so
nothing that the gate accepted is ever overwritten. A file whose ids are kept in blocks has other rows than one whose
ids are not, so that is a reading of its own, with the same `file_id` but negative.
"""

from collections.abc import Sequence

from sales_lake.engine.configs import ByFile
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.reader.batches import PlannedFile
from sales_lake.reader.values import Value
from sales_lake.sql import Session, name, text, values


class Readings:
    def __init__(self, project: Project, model: Model) -> None:
        self.project = project
        self.model = model
        self.config = model.config_as(ByFile)
        self.state = project.state
        self.session = project.state.session
        # The table that takes the rows which this process reads.
        self.stored = model
        self.recorded = f"{self.state['readings']} where model = {text(model.id)}"

    def exists(self) -> bool:
        return self.project.exists(self.stored)

    def forget_stale(self, wanted: str, keeps_any: bool) -> None:
        """A reading stays while it is among those `wanted`, or the gate names it in the column `kept_as`."""
        session = self.session
        gate = self.project.named("int_gate")
        is_wanted = f"abs(file_id) in ({wanted})"
        is_kept = is_wanted
        if (column := self.config.kept_as) and self.project.exists(gate):
            is_kept += f" or file_id in (select {column} from {gate.relation} where {column} is not null)"
        exists = self.exists()
        is_stale = f"not ({exists and keeps_any} and ({is_kept}))"
        is_outdated = f"is_current != ({is_wanted})"
        if not session.value(f"select exists (from {self.recorded} and ({is_stale} or {is_outdated}))"):
            return
        if exists:
            stale = f"select file_id from {self.recorded} and {is_stale}"
            session.run(f"delete from {self.stored.relation} where file_id in ({stale})")
        session.run(f"""
            delete from {self.recorded} and {is_stale};
            update {self.state["readings"]} set is_current = not is_current
            where model = {text(self.model.id)} and {is_outdated}
        """)

    def drop_if_empty(self) -> None:
        """So that it takes the columns of new logic, and none of the old."""
        if not self.session.value(f"select exists (from {self.recorded})"):
            kind = self.session.kind_of(self.stored.schema, self.stored.table)
            self.session.run(f"drop {kind or 'table'} if exists {self.stored.relation}")

    def fit(self, query: str) -> None:
        """Adds and widens columns, so that no batch is rounded to the types of an earlier one."""
        session = self.session
        relation = self.stored.relation
        if not self.exists():
            session.run(f"create table {relation} as from ({query}\n) limit 0")
            return
        present = session.types(f"from {relation}")
        given = session.types(query)
        if given.items() <= present.items():
            return
        for column, united in session.types(f"from {relation} union all by name ({query}\n)").items():
            type = with_all_places(united, [present.get(column, ""), given.get(column, "")])
            if present.get(column) != type:
                change = f"alter {name(column)} type" if column in present else f"add {name(column)}"
                session.run(f"alter table {relation} {change} {type}")

    def record(self, session: Session, files: Sequence[PlannedFile]) -> None:
        read = values({"file_id": "BIGINT", "version_id": "BIGINT"}, [(it.file_id, it.version_id) for it in files])
        model = text(self.model.id)
        build = text(self.project.build_id)
        session.run(f"insert into {self.state['readings']} select {model}, *, true, {build} from ({read})")


def with_all_places(united: str, types: list[str]) -> str:
    """Where two decimals do not fit in 38 digits, DuckDB keeps those before the point, and would round."""
    digits = Value("", united).digits
    scale = max((Value("", type).digits or (0, 0))[1] for type in types)
    return f"DECIMAL(38,{scale})" if digits and digits[1] < scale else united
