"""What the nodes of one invocation of dbt share."""

import threading
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sales_lake.engine.configs import Config, config_of
from sales_lake.engine.fingerprints import Model
from sales_lake.engine.spark.cluster import Cluster
from sales_lake.reader.mapping import Mapping as ParsedMapping
from sales_lake.settings import Settings
from sales_lake.sources import Storage


def model_of(node: Mapping[str, Any], home: str | None = None) -> Model:
    """`home` is the engine's database. A model in another is a plain table to it."""
    id = node["unique_id"]
    database = node["database"]
    schema = node["schema"]
    if home and database != home:
        return Model(id, schema, node["alias"], Config(), database)
    config = config_of(id, node["config"]["materialized"], node["config"].get("meta") or {})
    # DuckDB could not tell such a schema from the database.
    is_ambiguous = schema.lower() == database.lower()
    return Model(id, schema, node["alias"], config, database if is_ambiguous else None)


class Run:
    def __init__(self, context: Mapping[str, Any], config: Any, storage: Storage) -> None:
        """`config` is dbt's configuration of the project."""
        self.build_id: str = context["invocation_id"]
        self.graph = context["graph"]
        self.config = config
        self.storage = storage
        self.database: str = context["target"]["database"]
        self.lock = threading.RLock()
        self.settings: Settings | None = None
        self.mappings: list[ParsedMapping] = []
        self.finished: set[str] = set()
        self.stage: str | None = None
        self.is_listed = self.is_prepared = self.is_exported = False
        self.is_recorded = False
        self.peak_spill_bytes = 0
        self.cluster: Cluster | None = None

    @cached_property
    def models(self) -> dict[str, Model]:
        nodes = (node for node in self.graph["nodes"].values() if node["resource_type"] in ("model", "seed"))
        models = (model_of(node, self.database) for node in nodes)
        return {model.relation: model for model in models}

    def variable_names(self) -> set[str]:
        given = self.config.vars.to_dict()
        scoped = (given.get(name) for name in ("sales_lake", self.config.project_name))
        return {*given, *self.config.cli_vars, *(name for each in scoped if isinstance(each, dict) for name in each)}
