"""The running node's view of the job: its settings, its places, and the engine's parts on its own cursor."""

import os
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

import duckdb

from sales_lake.bridge.run import Run, model_of
from sales_lake.engine.acceptance import Acceptance
from sales_lake.engine.fingerprints import Model, Project
from sales_lake.engine.lake import Lake
from sales_lake.engine.side_tables import update_side_tables
from sales_lake.engine.state import State
from sales_lake.errors import Refusal
from sales_lake.fields import Fields
from sales_lake.given import overridden, read_settings, validated
from sales_lake.settings import Settings
from sales_lake.sources import absolute
from sales_lake.sql import Session, text


class Context:
    def __init__(self, run: Run, cursor: duckdb.DuckDBPyConnection, jinja: Mapping[str, Any]) -> None:
        self.run, self.session, self.jinja = run, Session(cursor), jinja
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
    def fields(self) -> Fields:
        return Fields(self.settings)

    @cached_property
    def model(self) -> Model:
        return model_of(self.jinja["model"])

    @cached_property
    def project(self) -> Project:
        return Project(self.state, self.run.models, self.run.build_id)

    @cached_property
    def root(self) -> str:
        demo = f"{self.target['path'].removesuffix('.duckdb')}_demo_lake"
        return absolute(demo if self.settings.is_demo else str(self.settings.source))

    @property
    def demo_orders(self) -> int:
        return 20_000 if self.target["name"] == "ci" else 2_000_000

    @property
    def source_name(self) -> str:
        return "demo" if self.settings.is_demo else self.root

    @property
    def export_folder(self) -> str:
        return absolute(
            self.settings.export or {"ci": "ci/export", "spark": "export/spark"}.get(self.target["name"], "export")
        )

    @property
    def frozen_before(self) -> date | None:
        """The freeze that the gate last accepted, whatever this run's settings say."""
        has_state = self.session.kind_of(str(self.state.schema), "marks")
        return Acceptance.read(self.state).frozen_before if has_state else None

    @cached_property
    def lake(self) -> Lake:
        return Lake(self.state, self.run.storage, self.settings, self.root)

    def scratch_lake(self, with_side_tables: bool = True) -> Lake:
        """The lake as it is now, described in temporary tables."""
        self.use_zone()
        state = State(self.session, None)
        state.create()
        lake = Lake(state, self.run.storage, self.settings, self.root)
        lake.list_sales()
        if with_side_tables:
            update_side_tables(lake)
        return lake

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

    def warn(self, message: str, is_news: bool = True) -> None:
        """It is printed under --quiet too. Only news counts for --warn-error."""
        if self.jinja["invocation_args_dict"].get("quiet"):
            self.jinja["print"](f"Warning: {message}")
        if is_news:
            self.jinja["exceptions"]["warn"](message)
        else:
            self.say(f"Warning: {message}")
