"""The SQL of by_file models, with one batch in the place of the whole lake."""

import re
from collections.abc import Callable, Mapping

from sales_lake.engine import constants
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.engine.lake import Lake
from sales_lake.errors import Refusal
from sales_lake.reader.batches import Batch
from sales_lake.sql import Node, Session

# dbt gives this name to the CTE of an ephemeral model.
EPHEMERAL = "__dbt__cte__"
# Takes a query for the reader's rows, and returns one for some of them.
RowFilter = Callable[[str], str]
# As the macro `for_each_source` writes a union of the sources' queries.
EACH_SOURCE = re.compile(r"/\* each source \*/.*?/\* end of sources \*/", re.DOTALL)


def only_for(source: str, sql: str) -> str:
    """Of each union, just that source's query. Its logic then says nothing of any other."""
    own = re.compile(rf"/\* source {source} \*/(.*?)/\* end of source \*/", re.DOTALL)
    return EACH_SOURCE.sub(lambda union: own.findall(union[0])[0], sql)


class ScanSql:
    """One model's SQL."""

    def __init__(self, project: Project, lake: Lake, model: Model, sql: str) -> None:
        self.lake = lake
        self.model = model
        self.sql = only_for(lake.name, sql)
        self.analysis = project.analyse(model, self.sql, lake.name)
        self.is_raw = self.source("lake_sales") not in sql
        if self.is_raw and self.source("lake_batch") not in sql:
            raise Refusal(f"{model.name} is by_file, so it must select from {{{{ sales_lake.batch() }}}}.")
        self.templates: dict[frozenset[str], str] = {}

    def source(self, view: str) -> str:
        """As `source()` renders it."""
        return f"(from {self.lake.state[view]})"

    def template(self, names: frozenset[str]) -> str:
        if names not in self.templates:
            sql = self.sql.replace(self.source("lake_sales"), constants.BATCH)
            self.templates[names] = constants.template(self.lake.session, sql, names)
        return self.templates[names]

    def as_written(self, batch: Batch, only: RowFilter | None = None) -> str:
        if self.is_raw:
            return self.sql.replace(self.source("lake_batch"), f"({self.lake.raw_rows(batch)})")
        reader = self.lake.reader(batch)
        rows = self.lake.sales_rows(reader, "file_row" in self.analysis.columns)
        template = self.template(frozenset(reader.constants))
        return constants.filled(template, only(rows) if only else rows, reader.constants)

    def query(self, batch: Batch, only: RowFilter | None = None) -> str:
        """A query that is not proved to keep its file's id is given it, so that its rows go when the file does."""
        sql = self.as_written(batch, only)
        if self.analysis.is_batched or not batch.files:
            return sql
        return f"select * replace (cast({batch.files[0].file_id} as bigint) as file_id) from ({sql}\n)"

    def require_file_id(self, batch: Batch) -> None:
        if self.analysis.is_batched:
            return
        if "file_id" not in map(str.lower, self.lake.session.types(self.as_written(batch))):
            raise Refusal(f"{self.model.name} is by_file, so it must select the column file_id of its batch.")


class Inserts:
    """Fills the tables of several models from one pass over a batch."""

    def __init__(self, lake: Lake, models: Mapping[str, ScanSql]) -> None:
        """`models` goes by the relation that takes each one's rows."""
        self.lake = lake
        self.models = models
        self.templates: dict[frozenset[str], str] = {}

    def statement(self, batch: Batch) -> str:
        models = self.models
        if len(models) == 1 or not all(each.analysis.is_batched for each in models.values()):
            return ";".join(insert(relation, each.query(batch)) for relation, each in models.items())
        reader = self.lake.reader(batch)
        names = frozenset(reader.constants)
        if names not in self.templates:
            queries = {relation: each.template(names) for relation, each in models.items()}
            self.templates[names] = in_one_statement(self.lake.session, queries)
        is_numbered = any("file_row" in each.analysis.columns for each in models.values())
        return constants.filled(self.templates[names], self.lake.sales_rows(reader, is_numbered), reader.constants)


def insert(relation: str, query: str) -> str:
    return f"insert into {relation} by name ({query}\n)"


def in_one_statement(session: Session, queries: Mapping[str, str]) -> str:
    """Each ephemeral model is written once, at the top, and DuckDB then streams its rows to all that read it."""
    shared: dict[str, Node] = {}
    inserts = []
    for relation, sql in queries.items():
        tree = session.parse(sql)
        ctes = ctes_of(tree)
        shared |= {cte["key"]: cte for cte in ctes if cte["key"].startswith(EPHEMERAL)}
        ctes[:] = [cte for cte in ctes if cte["key"] not in shared]
        inserts.append(insert(relation, session.unparse(tree)))
    top = session.parse("with start as (select 1) select 1")
    ctes_of(top).extend(shared.values())
    beside = "".join(f", insert_{number} as ({each})" for number, each in enumerate(inserts[1:]))
    with_clause = session.unparse(top).removesuffix("SELECT 1")
    return f"{with_clause}{beside} {inserts[0]}"


def ctes_of(tree: Node) -> list[Node]:
    ctes: list[Node] = tree["statements"][0]["node"]["cte_map"]["map"]
    return ctes
