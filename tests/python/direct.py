"""The engine without dbt, on a database in memory."""

import duckdb
from harness import write_file

from sales_lake.engine.lake import Lake
from sales_lake.engine.lakes import Lakes
from sales_lake.engine.migrations import open_state
from sales_lake.engine.state import State
from sales_lake.given import validated
from sales_lake.reader.mapping import Mapping
from sales_lake.sales_sources import sources_of
from sales_lake.sources import Storage
from sales_lake.sql import Session, text


class Direct:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "lake"
        self.session = Session(duckdb.connect())
        self.state = State(self.session, "main_state")
        open_state(self.state)

    def write(self, path, rows, **options):
        return write_file(self.root / path, rows, **options)

    def beside(self, path, rows):
        """Writes a lookup or the rates, and returns its place."""
        return str(write_file(self.folder / path, rows))

    def lakes(self, may_presume=False, **settings):
        given = {"row_is": "order"} | ({} if "sources" in settings else {"source": str(self.root)}) | settings
        settings = validated(given)
        self.session.run(f"set timezone = {text(settings.timezone)}")
        storage = Storage(self.session.connection)
        sources = sources_of(settings)
        lakes = Lakes([Lake(self.state, storage, Mapping(self.session, each), each.source) for each in sources])
        lakes.list_sales(may_presume=may_presume)
        lakes.update_side_tables()
        return lakes

    def lake(self, **settings):
        (lake,) = self.lakes(**settings).each
        return lake

    def read(self, columns, /, **settings):
        """Those columns of the reader's rows, in the order of the files."""
        lakes = self.lakes(**settings)
        for lake in lakes.each:
            for batch in lake.whole():
                lake.check(batch)
        rows = self.session.rows(f"select {columns} from ({lakes.all_sales_rows()}) order by path, file_row")
        return [row[0] if len(row) == 1 else row for row in rows]
