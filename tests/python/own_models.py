"""Users' own models through the engine's materializations, without dbt."""

from sales_lake.engine.by_file import Output, Scan, run_scans
from sales_lake.engine.by_period import Merge
from sales_lake.engine.configs import config_of
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.engine.readings import Readings
from sales_lake.engine.scan_sql import ScanSql

# As dbt renders source('lake', 'orders') and batch().
ORDERS = '(from "main_state".lake_orders)'
BATCH = '(from "main_state".lake_batch)'


class OwnModels:
    def __init__(self, direct):
        self.direct = direct
        self.session = direct.session
        self.project = Project(direct.state, {}, "build")
        self.declare("int_gate", "table", package="sales_lake")

    def declare(self, name, materialization, package="shop", **meta):
        id = f"model.{package}.{name}"
        model = Model(id, "main", name, config_of(id, materialization, meta))
        self.project.models[model.relation] = model
        return model

    def list_lake(self):
        lakes = self.direct.lakes()
        lakes.write_raw_view()
        (self.lake,) = lakes.each

    def merge(self, name, materialization, sql, zone="UTC", **meta):
        """Returns what dbt would print."""
        model = self.declare(name, materialization, **meta)
        with self.session.transaction():
            return Merge(self.project, model, sql, refresh=False, contract="", zone=zone).run()

    def scan(self, name, sql):
        """Returns whether files shared a query."""
        model = self.declare(name, "by_file")
        output = Output(ScanSql(self.project, self.lake, model, sql), Readings(self.project, model))
        scan = Scan(self.project, self.lake, [output])
        run_scans([scan], refresh=False, say=print)
        return scan.is_batched

    def rows(self, sql):
        return sorted(self.session.rows(sql), key=repr)
