"""Puts a scan together from the running model and those that are read with it."""

from sales_lake.bridge import spark
from sales_lake.bridge.context import Context
from sales_lake.engine.by_file import Output, Scan
from sales_lake.engine.configs import ByFile
from sales_lake.engine.fingerprints import Model
from sales_lake.engine.scan_sql import ScanSql
from sales_lake.engine.spark.scans import SparkScan
from sales_lake.errors import Refusal
from sales_lake.sql import digest


def leave_for_scan(context: Context, sql: str) -> None:
    """It is stored, since `dbt retry` may run the scan alone."""
    mark = f"sql {context.model.id}"
    left = {"sql": context.project.portable(sql), "settings": digest(context.settings.shaping())}
    if context.state.mark(mark) != left:
        context.state.set_mark(mark, left)


def sql_left_by(context: Context, model: Model) -> str:
    left = context.state.mark(f"sql {model.id}", {})
    if left.get("settings") != digest(context.settings.shaping()):
        raise Refusal(
            f"{model.name} is read with {context.model.name}, and has not run under these settings. "
            f"Run `dbt build`, or select +{context.model.name}."
        )
    return str(left["sql"])


def scan_of(context: Context, sql: str) -> Scan:
    project = context.project
    queries = [ScanSql(project, context.lake, context.model, sql)]
    for model in sorted(project.models.values(), key=lambda model: model.id):
        if isinstance(model.config, ByFile) and f"model.sales_lake.{model.config.read_with}" == context.model.id:
            queries.append(ScanSql(project, context.lake, model, sql_left_by(context, model)))
    outputs = [Output(each, spark.readings_of(context, each.model)) for each in queries]
    if cluster := spark.cluster_of(context):
        return SparkScan(project, context.lake, outputs, cluster)
    return Scan(project, context.lake, outputs)
