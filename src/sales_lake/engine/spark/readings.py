"""The readings of a model that has parts in the warehouse. What this process reads goes into the table beside them."""

from datetime import date

from sales_lake.engine.fingerprints import Project
from sales_lake.engine.readings import Readings
from sales_lake.engine.spark.parts import Parts, folder_of
from sales_lake.errors import Refusal


class PartsReadings(Readings):
    def __init__(self, project: Project, parts: Parts, freeze_before: date | None) -> None:
        super().__init__(project, parts.model)
        self.parts = parts
        self.stored = parts.local
        self.freeze_before = freeze_before

    def forget_stale(self, wanted: str, keeps_any: bool) -> None:
        """A lost reading is read again if the lake still has its file."""
        lost = f"select file_id from {self.parts.table} where is_lost"
        if self.parts.find_lost():
            self.session.run(f"delete from {self.recorded} and file_id in ({lost} intersect {wanted})")
        super().forget_stale(wanted, keeps_any)
        self.parts.keep_only(f"select file_id from {self.recorded}")
        self.refuse_lost_frozen_rows(f"(select file_id from {self.recorded} except {lost}) union all {wanted}")

    def refuse_lost_frozen_rows(self, available: str) -> None:
        gate = self.project.named("int_gate")
        if not self.freeze_before or not self.project.exists(gate):
            return
        column = self.config.kept_as
        sql = f"""
            select path, day, location from {gate.relation} as gate
            left join (select distinct file_id, location from {self.parts.table}) as parts on {column} = parts.file_id
            where is_counted and day < ? and {column} is not null and {column} not in ({available})
            order by all limit 1
        """
        for path, day, location in self.session.rows(sql, self.freeze_before):
            raise Refusal(
                f"sales_spark_warehouse has lost the rows of {path} for the frozen day {day}, and the lake cannot give "
                f"them back. Restore {folder_of(location) if location else 'it'}, or build once without "
                "sales_freeze_before and with SALES_ALLOW_REOPENING=true and SALES_ALLOW_REMOVALS=true, which takes "
                "every day from the lake as it is now."
            )
