"""One fingerprint, of what runs: a model's SQL, and the contents of every table, file and macro that it reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from sales_lake.engine.configs import ByFile, Config, LazyView, OnChange
from sales_lake.engine.marks import Mark
from sales_lake.engine.roles import PREFIX, missing
from sales_lake.engine.slices import can_be_batched
from sales_lake.engine.state import VIEW, State
from sales_lake.errors import Refusal
from sales_lake.reader.functions import calls_in
from sales_lake.sql import Node, Session, digest, name, relation_of, walk, without_database

# The views that stand for the lake's files. A by_file model gets a batch in the place of the first that it reads.
BATCH_VIEWS = ("lake_sales", "lake_batch")
LAKE_VIEWS = (*BATCH_VIEWS, "lake_orders")
AnyConfig = TypeVar("AnyConfig", bound=Config)


@dataclass(frozen=True)
class Model:
    id: str
    schema: str
    table: str
    config: Config = field(default_factory=Config)
    # Only where the schema alone would not find it.
    database: str | None = None

    @property
    def relation(self) -> str:
        return ".".join(name(part) for part in (self.database, self.schema, self.table) if part)

    @property
    def name(self) -> str:
        return self.id.rpartition(".")[2]

    @property
    def is_merged(self) -> bool:
        """Whether the engine merges it, and so has a record of its contents."""
        return isinstance(self.config, OnChange)

    @property
    def has_bitmaps(self) -> bool:
        return isinstance(self.config, ByFile) and bool(self.config.blocks_of)

    def config_as(self, kind: type[AnyConfig]) -> AnyConfig:
        assert isinstance(self.config, kind)
        return self.config


class Analysis(NamedTuple):
    code: str
    reads: list[str]
    columns: list[str]
    varies: bool
    # A macro of the user's can hide anything from a proof.
    calls_macros: bool
    # For a by_file model: whether it is proved that several files can share a query.
    is_batched: bool


class Merged(NamedTuple):
    """Digests of what a table was last merged from, of its definition, and of its contents."""

    inputs: str = ""
    shape: str = ""
    digest: str = ""
    rows: int = 0


# By model and source: its last analysis, under a digest of the SQL that was analysed.
ANALYSES = Mark("analysis", dict[str, Analysis])
# By relation.
MERGED = Mark("merged", Merged)


@dataclass(frozen=True)
class Project:
    """The models, by their relation."""

    state: State
    models: Mapping[str, Model]
    build_id: str

    def named(self, model: str) -> Model:
        for each in self.models.values():
            if each.id == PREFIX + model:
                return each
        raise missing(model)

    def exists(self, model: Model) -> bool:
        return self.state.session.kind_of(model.schema, model.table) == "table"

    def portable(self, sql: str) -> str:
        """The SQL without the database's name, so that renaming the file changes nothing."""
        return without_database(sql, self.state.session.database())

    def state_table(self, table: str) -> str:
        """As `Analysis.reads` spells it."""
        return f"{name(str(self.state.schema))}.{name(table)}"

    def analyse(self, model: Model, sql: str, source: str = "") -> Analysis:
        """Parsing takes longer than a model with nothing to do, so the result is kept while the SQL stays."""
        session = self.state.session
        sql = self.portable(sql)
        is_by_file = isinstance(model.config, ByFile)
        subject = f"{model.id} {source}"
        analysed = digest(sql, is_by_file)
        if kept := ANALYSES.get(self.state, subject).get(analysed):
            return kept
        tree = session.parse(sql)
        if tree["error"]:
            raise Refusal(f"The SQL of {model.name} does not parse: {tree['error_message']}")
        calls = calls_in(session, tree)
        trees = [tree, *calls.macros]
        reads = sorted({read for each in trees for read in reads_in(session, each)})
        analysis = Analysis(
            code=digest(*map(session.unparse, trees)),
            reads=reads,
            columns=sorted({node["column_names"][-1].lower() for node in walk(tree) if node.get("column_names")}),
            varies=bool(calls.varying),
            calls_macros=bool(calls.macros),
            is_batched=is_by_file and not calls.macros and can_be_batched(tree, self.batch_in(reads)),
        )
        if not calls.macros:
            ANALYSES.set(self.state, {analysed: analysis}, subject)
        return analysis

    def batch_in(self, reads: list[str]) -> str:
        return next((view for view in map(self.state_table, BATCH_VIEWS) if view in reads), "")

    def inputs(self, model: Model, analysis: Analysis) -> list[str]:
        """What it reads, but for itself, its batch, and what its config ignores."""
        ignored = {model.relation}
        if isinstance(model.config, ByFile):
            ignored.add(self.batch_in(analysis.reads))
        for table in model.config.ignores:
            ignored.update(each.relation for each in self.models.values() if each.id == PREFIX + table)
            ignored.add(self.state_table(table))
        return [read for read in analysis.reads if read not in ignored]

    def contents(self, read: str) -> str:
        """A digest that changes when the relation does. A view over the lake is judged without reading it."""
        for view in LAKE_VIEWS:
            if read == self.state_table(view):
                return self.lake_contents(view)
        config = self.models[read].config if read in self.models else None
        if isinstance(config, LazyView) and config.follows:
            followed = [self.contents(self.named(each).relation) for each in config.follows]
            return digest(VIEW.get(self.state, read), followed)
        return self.summary(read)[0]

    def lake_contents(self, view: str) -> str:
        """The view's own mark covers the files of sales. Lookups have files too, and `reread` leaves stamps."""
        state = self.state
        files = state.session.value(f"select sum(hash(version_id)) from {state['files']} where role != 'targets'")
        stamps = state.session.value(f"select sum(hash(hash(version_id, stamp))) from {state['stamps']}")
        return digest(VIEW.get(state, view), view == "lake_sales" and files, stamps)

    def summary(self, read: str) -> tuple[str, int]:
        """A digest of a relation's rows and types, and the number of rows."""
        if read in self.models and self.models[read].is_merged and (merged := MERGED.get(self.state, read)).digest:
            return merged.digest, merged.rows
        sql = f"select sum(hash(hash(*columns(*)))), count(*) from {read}"
        ((rows, count),) = self.state.session.rows(sql)
        return digest(rows, self.state.session.types(f"from {read}")), count


def reads_in(session: Session, tree: Node) -> Iterator[str]:
    """Each table, view, file and table function that a query reads, as SQL to select from, once for each mention."""
    nodes = list(walk(tree))
    own = {entry["key"].lower() for node in nodes if "cte_map" in node for entry in node["cte_map"]["map"]}
    for node in nodes:
        if node.get("type") == "BASE_TABLE":
            if node["schema_name"] or node["table_name"].lower() not in own:
                yield relation_of(node)
        elif node.get("type") == "TABLE_FUNCTION" and "function" in node:
            function = node["function"]["function_name"].lower()
            if function.startswith(("read_", "parquet_", "glob", "query")) or function.endswith(("_scan", "_query")):
                query = session.parse("from placeholder")
                query["statements"][0]["node"]["from_table"] = node
                yield f"({session.unparse(query)})"
