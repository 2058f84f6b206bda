"""Chooses where a model runs. A database that Spark built needs its warehouse on any target, but Spark only on one."""

import os

from sales_lake.bridge.context import Context
from sales_lake.engine.by_period import Compute
from sales_lake.engine.fingerprints import Model
from sales_lake.engine.readings import Readings
from sales_lake.engine.spark.cluster import Cluster
from sales_lake.engine.spark.parts import Parts
from sales_lake.engine.spark.readings import PartsReadings
from sales_lake.engine.spark.shuffle import Shuffle
from sales_lake.engine.spark.warehouse import Warehouse
from sales_lake.errors import Refusal

ROWS = "int_file_rows"


def readings_of(context: Context, model: Model) -> Readings:
    parts = parts_of(context)
    if model.id == parts.model.id:
        if cluster_of(context) and context.fields.needs_rows and not parts.exist():
            parts.create()
        if parts.exist():
            return PartsReadings(context.project, parts, context.settings.freeze_before)
    return Readings(context.project, model)


def shuffle(context: Context) -> Compute | None:
    key = context.model.config.shuffle_by
    if key and (cluster := cluster_of(context)) and (parts := parts_of(context)).exist():
        # The rows have only the ids that the settings need.
        has_key = key in context.session.types(f"from {parts.model.relation}")
        return Shuffle(cluster, parts, key).compute if has_key else None
    return None


def finish(context: Context) -> None:
    if context.run.cluster:
        context.run.cluster.stop()
    try:
        parts_of(context).sweep()
    except (OSError, Refusal) as error:
        context.warn(f"Could not tidy sales_spark_warehouse, so the next build will try again: {error}", is_news=False)


def cluster_of(context: Context) -> Cluster | None:
    run = context.run
    with run.lock:
        if context.target["name"] == "spark" and not run.cluster:
            run.cluster = Cluster(context.settings, context.say)
    return run.cluster


def parts_of(context: Context) -> Parts:
    database = os.path.realpath(context.target["path"])
    warehouse = Warehouse(context.state, context.run.storage, context.settings.spark_warehouse, database)
    return Parts(warehouse, context.project.named(ROWS))
