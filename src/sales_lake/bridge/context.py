"""The running node's view of the job: its settings, its places, and the engine's parts on its own cursor."""

import os
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

import duckdb

from sales_lake.bridge.run import Run, model_of
from sales_lake.engine.acceptance import ACCEPTANCE
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.engine.lake import Lake
from sales_lake.engine.lakes import Lakes
from sales_lake.engine.state import State
from sales_lake.engine.warnings import record_warning
from sales_lake.errors import Refusal
from sales_lake.fields import MartFields
from sales_lake.given import DEMO_TARGETS, overridden, read_settings, validated
from sales_lake.operations.demo import TARGETS_FILE, demo_lake_of
from sales_lake.preview import PREVIEW
from sales_lake.reader.mapping import Mapping as ParsedMapping
from sales_lake.sales_sources import naming_source, sources_of
from sales_lake.settings import Settings, Targets
from sales_lake.sources import absolute
from sales_lake.sql import Session, text


class Context:
    def __init__(self, run: Run, cursor: duckdb.DuckDBPyConnection, jinja: Mapping[str, Any]) -> None:
        self.run = run
        self.session = Session(cursor)
        self.jinja = jinja
        self.target: Mapping[str, Any] = jinja["target"]
        self.is_package: bool = run.config.project_name != "sales_lake"
        self.state = State(self.session, f"{self.target['schema']}_state")

    @cached_property
    def settings(self) -> Settings:
        """All nodes have the same, but for what a unit test overrides."""
        overrides = ((self.jinja.get("model") or {}).get("overrides") or {}).get("vars")
        if overrides:
            return overridden(self.run.settings or validated({}), overrides)
        self.run.settings = self.run.settings or read_settings(self.jinja["var"], os.environ, self.target["name"])
        return self.run.settings

    @cached_property
    def mappings(self) -> list[ParsedMapping]:
        """One for each source. They are parsed once in a run."""
        is_usual = self.settings is self.run.settings
        if is_usual and self.run.mappings:
            return self.run.mappings
        mappings = []
        for source in sources_of(self.settings):
            with naming_source(source):
                mappings.append(ParsedMapping(self.session, source))
        if is_usual:
            self.run.mappings = mappings
        return mappings

    @cached_property
    def fields(self) -> MartFields:
        return MartFields(self.settings, [mapping.settings for mapping in self.mappings])

    @cached_property
    def model(self) -> Model:
        return model_of(self.jinja["model"])

    @cached_property
    def project(self) -> Project:
        return Project(self.state, self.run.models, self.run.build_id)

    @property
    def is_preview(self) -> bool:
        return PREVIEW in os.environ

    @property
    def demo_root(self) -> str:
        return demo_lake_of(self.target["path"])

    def root_of(self, source: Settings) -> str:
        return self.demo_root if self.settings.is_demo else absolute(str(source.source))

    @property
    def roots(self) -> list[str]:
        return [self.root_of(mapping.settings) for mapping in self.mappings]

    @property
    def sales_targets(self) -> Targets | None:
        if self.settings.is_demo and self.settings.targets == DEMO_TARGETS:
            return DEMO_TARGETS.model_copy(update={"source": f"{self.demo_root}/{TARGETS_FILE}"})
        return self.settings.targets

    @property
    def demo_orders(self) -> int:
        return 20_000 if self.target["name"] == "ci" else 2_000_000

    @property
    def source_name(self) -> str:
        return "demo" if self.settings.is_demo else ", ".join(self.roots)

    @property
    def export_folder(self) -> str:
        return absolute(
            self.settings.export or {"ci": "ci/export", "spark": "export/spark"}.get(self.target["name"], "export")
        )

    @property
    def frozen_before(self) -> date | None:
        """The freeze that the gate last accepted, whatever this run's settings say."""
        has_state = self.session.kind_of(str(self.state.schema), "marks")
        return ACCEPTANCE.get(self.state).frozen_before if has_state else None

    @cached_property
    def lakes(self) -> Lakes:
        return self.lakes_in(self.state)

    def lakes_in(self, state: State) -> Lakes:
        return Lakes([Lake(state, self.run.storage, each, self.root_of(each.settings)) for each in self.mappings])

    def scratch_state(self) -> State:
        self.use_zone()
        state = State(self.session, None)
        state.create()
        return state

    def scratch_lakes(self, with_side_tables: bool = True) -> Lakes:
        """The sources as they are now, described in temporary tables."""
        lakes = self.lakes_in(self.scratch_state())
        lakes.list_sales()
        if with_side_tables:
            lakes.update_side_tables()
        return lakes

    def use_zone(self) -> None:
        self.session.run(f"set session timezone = {text(self.settings.timezone)}")

    def earlier(self, name: str) -> str | None:
        """One of the project's tables as it stands, or None before its first build."""
        model = self.project.named(name)
        return model.relation if self.session.kind_of(model.schema, model.table) else None

    def built(self, name: str) -> str:
        if not self.session.kind_of(str(self.state.schema), "marks") or not (relation := self.earlier(name)):
            raise Refusal("There is nothing to work on yet. Run `dbt build` first.")
        return relation

    def say(self, message: str) -> None:
        self.jinja["log"](message, info=True)

    def warn(self, message: str, is_news: bool = True, found_by: str | None = None) -> None:
        self.record_warning(message, found_by)
        self.print_warning(message, is_news)

    def record_warning(self, message: str, found_by: str | None) -> None:
        """For `build_runs` and the report. Commands that do not build record nothing."""
        if self.run.is_recorded:
            record_warning(self.state, self.run.build_id, message, found_by)

    def print_warning(self, message: str, is_news: bool) -> None:
        """It is printed under --quiet too. Only news counts for --warn-error."""
        if self.jinja["invocation_args_dict"].get("quiet"):
            self.jinja["print"](f"Warning: {message}")
        if is_news:
            self.jinja["exceptions"]["warn"](message)
        else:
            self.say(f"Warning: {message}")
