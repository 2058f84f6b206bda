"""Puts a scan together from the running model and those that are read with it."""

from typing import NamedTuple

from sales_lake.bridge import spark
from sales_lake.bridge.context import Context
from sales_lake.engine.by_file import Output, Scan
from sales_lake.engine.configs import ByFile
from sales_lake.engine.fingerprints import Model
from sales_lake.engine.marks import Mark
from sales_lake.engine.scan_sql import ScanSql
from sales_lake.engine.spark.scans import SparkScan
from sales_lake.errors import Refusal
from sales_lake.sql import digest


class LeftSql(NamedTuple):
    sql: str = ""
    settings: str = ""  # A digest of those that it was compiled under.


# By model. It is stored, since `dbt retry` may run the scan alone.
LEFT = Mark("sql", LeftSql)


def leave_for_scan(context: Context, sql: str) -> None:
    left = LeftSql(context.project.portable(sql), digest(context.settings.shaping()))
    LEFT.set(context.state, left, context.model.id)


def sql_left_by(context: Context, model: Model) -> str:
    left = LEFT.get(context.state, model.id)
    if left.settings != digest(context.settings.shaping()):
        raise Refusal(
            f"{model.name} is read with {context.model.name}, and has not run under these settings. "
            f"Run `dbt build`, or select +{context.model.name}."
        )
    return left.sql


def scans_of(context: Context, sql: str) -> list[Scan]:
    """One for each source."""
    project = context.project
    models = [(context.model, sql)]
    for model in sorted(project.models.values(), key=lambda model: model.id):
        if isinstance(model.config, ByFile) and f"model.sales_lake.{model.config.read_with}" == context.model.id:
            models.append((model, sql_left_by(context, model)))
    readings = {model.id: spark.readings_of(context, model) for model, _ in models}
    cluster = spark.cluster_of(context)
    scans: list[Scan] = []
    for lake in context.lakes.each:
        outputs = [Output(ScanSql(project, lake, model, query), readings[model.id]) for model, query in models]
        scans.append(SparkScan(project, lake, outputs, cluster) if cluster else Scan(project, lake, outputs))
    return scans
