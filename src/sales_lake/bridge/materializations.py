"""What the materializations ask of the engine."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from sales_lake.bridge import spark
from sales_lake.bridge.context import Context
from sales_lake.bridge.run import model_of
from sales_lake.bridge.scans import leave_for_scan, scans_of
from sales_lake.bridge.start import PROGRESS, Progress, list_lake, set_stage, this_build
from sales_lake.engine.blame import WronglyPresumed
from sales_lake.engine.by_file import Scan, run_scans
from sales_lake.engine.by_key import Ranking
from sales_lake.engine.by_period import Merge
from sales_lake.engine.configs import STAGES, ByFile, ByKey
from sales_lake.engine.contested import ContestedKeys
from sales_lake.engine.roles import SCANS, check_roles, role_of
from sales_lake.engine.spill import SpillMeter
from sales_lake.engine.state import VIEW
from sales_lake.errors import Refusal, needs_extra
from sales_lake.operations.seeds import load_seed
from sales_lake.publish.builds import Build, LeftAlone
from sales_lake.publish.exports import Mart, write_exports
from sales_lake.sales_sources import naming_source
from sales_lake.sql import digest, for_a_view

CLONES = r"""
    select schema_name, view_name from duckdb_views()
    where database_name = current_database()
        and regexp_extract(sql, ' AS \(?SELECT \* FROM [^ ]+\."?(\w+)"?\)?;$', 1) = view_name
"""


class Materializations(Context):
    def check_models(self) -> None:
        """Before a build changes anything. Loading the models checks their configs."""
        check_roles({model.id for model in self.run.models.values()})
        for id, node in self.run.graph["nodes"].items():
            if role_of(id):
                self.require_home(node)

    def clones_in_the_way(self) -> list[dict[str, str]]:
        """`dbt clone` leaves views of another schema. Only those of marts that this build does not make may stay."""
        cloned = self.session.rows(CLONES)
        selected = self.jinja["selected_resources"]
        clones = []
        for id, node in self.run.graph["nodes"].items():
            is_clone = node["package_name"] == "sales_lake" and (node["schema"], node.get("alias")) in cloned
            if is_clone and (id in selected or node.get("access") != "public"):
                clones.append({"database": node["database"], "schema": node["schema"], "identifier": node["alias"]})
        return clones

    def require_home(self, node: Mapping[str, Any]) -> None:
        """A model commits with the engine's record of it, and DuckDB commits to one database at a time."""
        if node["database"] != self.run.database:
            raise Refusal(
                f"{node['name']} must be in the target's database, {self.run.database}, beside Sales Lake's state. "
                f"Remove `database` from its config. To move it all, set `database: {node['database']}` in the profile."
            )

    def start_model(self) -> None:
        node = self.jinja["model"]
        if node["config"]["materialized"] != "export":
            self.require_home(node)
        self.require_stage()
        if self.model.is_merged and "source.sales_lake.lake.sales" in node["depends_on"]["nodes"]:
            list_lake(self)
            with self.working():
                self.prepare_sales(self.jinja["flags"].FULL_REFRESH)

    def require_stage(self) -> None:
        """Under --select, a model must not mix what one build read with what another accepted."""
        needed = self.model.config.after
        run = self.run
        remedy = f"Run `dbt build`, or select +{self.model.name}."
        if needed == "scans":
            if not run.finished.issuperset(SCANS):
                raise Refusal(f"The lake has not been read in full in this run. {remedy}")
        elif needed:
            stage, settings = Progress(run.stage) if run.stage else PROGRESS.get(self.state)
            if STAGES.index(stage) < STAGES.index(needed):
                raise Refusal(
                    f"The lake was listed again, and has not been read and passed by the gate since. {remedy}"
                )
            if settings and settings != digest(self.settings.shaping()):
                raise Refusal(f"The settings changed after the lake was read. {remedy}")

    def awaits_first_scan(self) -> bool:
        """A model that is read with a scan has no table until that scan first runs."""
        model = self.model
        if not isinstance(model.config, ByFile) or not model.config.read_with:
            return False
        return self.session.kind_of(model.schema, model.table) is None

    def finish_model(self) -> None:
        if self.model.id.startswith("model.sales_lake."):
            self.run.finished.add(self.model.name)
            self.run.stage = self.model.config.reaches or self.run.stage

    @contextmanager
    def working(self) -> Iterator[None]:
        self.use_zone()
        with SpillMeter(self.run.storage.connection) as meter:
            yield
        self.run.peak_spill_bytes = max(self.run.peak_spill_bytes, meter.peak_bytes)

    def by_file(self, sql: str, refresh: bool) -> str:
        if scan_name := self.model.config_as(ByFile).read_with:
            leave_for_scan(self, sql)
            return f"read with {scan_name}"
        list_lake(self)
        with self.working():
            scans = scans_of(self, sql)
            if not scans[0].own.sql.is_raw:
                self.prepare_sales(refresh)
            try:
                count = run_scans(scans, refresh, self.say)
            except WronglyPresumed:
                self.say(f"{self.model.name}: some CSV files need a closer look")
                self.lakes.stop_presuming(self.earlier("int_gate"))
                scans = scans_of(self, sql)
                count = run_scans(scans, refresh, self.say)
            for scan in scans:
                self.settle_contested_keys(scan)
        return f"{count:,} files" if all(scan.is_batched for scan in scans) else f"{count:,} files, one at a time"

    def settle_contested_keys(self, scan: Scan) -> None:
        for output in scan.active:
            if output.sql.model == self.project.named("int_file_rows"):
                with naming_source(scan.lake.settings):
                    ContestedKeys(self.project, scan.lake).settle(partial(scan.fetch, output))

    def prepare_sales(self, refresh: bool) -> None:
        """The targets, the lookups, the rates and the view over the whole lake, once in a run."""
        with self.run.lock:
            if not self.run.is_prepared:
                self.lakes.update_targets(self.sales_targets, refresh)
                self.lakes.update_side_tables(self.run.build_id, self.earlier("int_file_summaries"), refresh)
                self.lakes.write_sales_view()
                self.run.is_prepared = True

    def by_key(self, sql: str, refresh: bool) -> str:
        config = self.model.config_as(ByKey)
        if config.files == "accepted":
            files = f"select rows_id from {self.project.named('int_gate').relation} where is_counted"
        else:
            if not self.run.is_listed:
                set_stage(self, "listed")
            files = " union all ".join(ContestedKeys(self.project, lake).compared() for lake in self.lakes.each)
        with self.working():
            return f"{Ranking(self.project, self.model, sql, files).run(refresh, spark.shuffle(self)):,} files"

    def plan_merge(self, sql: str, refresh: bool) -> Merge:
        node = self.jinja["model"]
        declared = [(each["name"], each.get("data_type"), each.get("constraints")) for each in node["columns"].values()]
        contract = digest(declared, node.get("constraints")) if node["config"]["contract"]["enforced"] else ""
        return Merge(self.project, self.model, sql, refresh=refresh, contract=contract, zone=self.settings.timezone)

    def merge(self, merge: Merge, columns: str) -> str:
        if not merge.has_work:
            return "unchanged"
        with self.working():
            return merge.run(columns, spark.shuffle(self))

    def lazy_view(self, sql: str) -> str:
        """It is bound when it is queried, so that making it opens no file. It outlives a renaming of the database."""
        model = self.model
        sql = for_a_view(sql, self.run.database)
        kind = self.session.kind_of(model.schema, model.table)
        if kind == "view" and VIEW.get(self.state, model.relation) == digest(sql):
            return "unchanged"
        self.session.run(f"drop {kind or 'view'} if exists {model.relation}")
        self.session.run(f"create view {model.relation} with (defer_binding) as {sql}\n")
        VIEW.set(self.state, digest(sql), model.relation)
        return "replaced"

    def load_seed(self) -> str:
        node = self.jinja["model"]
        return f"{load_seed(self.session, self.model, Path(node['root_path'], node['original_file_path']))} rows"

    def export(self, sql: str) -> str:
        """The SQL lists the marts, and is kept as a view. Whatever else the model refers to is only waited for."""
        self.session.run(f"create or replace view {self.jinja['this']} as {sql}\n")
        if self.is_preview:
            return "a preview, so not written"
        listed = self.session.column(sql)
        parents = (self.run.graph["nodes"].get(id) for id in self.jinja["model"]["depends_on"]["nodes"])
        models = [model_of(node, self.run.database) for node in parents if node and node["alias"] in listed]
        if not self.are_tested([model.id for model in models]):
            self.warn(
                "Nothing was exported, since the marts' tests did not run. Run one whole `dbt build`.", is_news=False
            )
            return "untested, so not written"
        if self.jinja["invocation_args_dict"].get("defer"):
            self.warn("Left the exports alone, as every build under --defer does.", is_news=False)
            return "deferred, so not written"
        models.sort(key=lambda model: model.table)
        marts = [Mart(model.table, model.relation, *self.project.summary(model.relation)) for model in models]
        build = this_build(self)
        outcomes = []
        with self.run.lock:
            for publish in [self.write_files, *([self.write_tables] if self.settings.iceberg_catalog else [])]:
                try:
                    outcomes.append(publish(marts, build))
                except LeftAlone as reason:
                    remedy = "To publish this build, give it a sales_export and a sales_iceberg_namespace of its own."
                    self.warn(f"{reason} {remedy}", is_news=False)
        return ", ".join(outcomes) or "left alone"

    def write_files(self, marts: list[Mart], build: Build) -> str:
        folder = self.export_folder
        written = write_exports(self.session.connection, folder, marts, build, self.run.storage.store_at(folder))
        self.run.is_exported = True
        return f"{len(written)} files"

    def write_tables(self, marts: list[Mart], build: Build) -> str:
        with needs_extra("iceberg"):
            from sales_lake.publish.iceberg.publish import publish_marts
        published = publish_marts(
            self.session.connection,
            marts,
            build,
            catalog=str(self.settings.iceberg_catalog),
            namespace=self.settings.iceberg_namespace,
            database=self.target["path"],
            keep_days=self.settings.iceberg_keep_days,
        )
        return f"{len(published)} Iceberg tables"

    def are_tested(self, marts: list[str]) -> bool:
        """In `dbt build` a failed test skips what follows it. `dbt run` and a selection can leave tests out."""
        selected = set(self.jinja["selected_resources"])
        left_out = (
            node for id, node in self.run.graph["nodes"].items() if id.startswith("test.") and id not in selected
        )
        blocking = (
            test for test in left_out if test["config"]["enabled"] and test["config"]["severity"].lower() == "error"
        )
        is_whole = not selected or all(set(marts).isdisjoint(test["depends_on"]["nodes"]) for test in blocking)
        return is_whole and self.jinja["flags"].WHICH == "build"
