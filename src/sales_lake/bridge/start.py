"""The start of a build: its checks, its record, and the listing."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from sales_lake.bridge.context import Context
from sales_lake.bridge.freeze import check_freeze, forget_demo
from sales_lake.bridge.run import Run, model_of
from sales_lake.engine.acceptance import ACCEPTANCE
from sales_lake.engine.marks import Mark
from sales_lake.engine.migrations import open_state
from sales_lake.engine.state import SCHEMAS
from sales_lake.errors import Refusal
from sales_lake.given import misspelt_names
from sales_lake.operations.demo import write_demo_lake
from sales_lake.operations.seeds import load_seed
from sales_lake.project import POINTER
from sales_lake.publish.builds import Build
from sales_lake.publish.exports import check_exports
from sales_lake.settings import Settings
from sales_lake.sql import digest


class Progress(NamedTuple):
    """How far the last listing has come, and a digest of the settings that it was made under."""

    stage: str = "listed"
    settings: str | None = None


PROGRESS = Mark("stage", Progress)
LAKE_SOURCES = "source.sales_lake.lake."
OWN_READERS = ("model.sales_lake.int_batch_rows", "model.sales_lake.stg_orders")


def start_build(context: Context) -> None:
    arguments = context.jinja["invocation_args_dict"]
    session = context.session
    state = context.state
    if arguments.get("empty") or arguments.get("sample"):
        raise Refusal(
            "--empty and --sample would look like a lake that lost its rows. For a quick trial use `dbt build "
            "--target ci`; in another project add `--exclude package:sales_lake+`."
        )
    check_names(context)
    _ = context.mappings  # A mistake in one is refused before anything is written.
    open_state(state)
    accepted = ACCEPTANCE.get(state)
    has_read_real_data = session.value(f"""
        select arg_max(source, started_at) != 'demo' from {state["builds"]}
        where status = 'success' or source != 'demo' and files_read is distinct from 0
    """)
    check_places(context, bool(has_read_real_data) or (accepted.has_real_history and not accepted.is_demo))
    with session.transaction():
        if accepted.is_demo and not context.settings.is_demo:
            accepted = forget_demo(context, accepted)
        record_start(context)
    context.run.is_recorded = True

    nodes = [context.run.graph["nodes"].get(id) for id in context.jinja["selected_resources"]]
    try:
        check_freeze(context, accepted)
        has_export = any(node and node["config"]["materialized"] == "export" for node in nodes)
        if arguments["which"] == "build" and has_export and not context.is_preview:
            folder = context.export_folder
            check_exports(session.connection, folder, this_build(context), context.run.storage.store_at(folder))
        parents = (parent for node in nodes if node for parent in node["depends_on"].get("nodes", ()))
        if any(parent.startswith(LAKE_SOURCES) for parent in parents):
            load_missing_seeds(context)
            list_lake(context)
    except Exception:
        session.run(f"update {state['builds']} set status = 'failed', files_read = 0 where status = 'running'")
        raise


def check_names(context: Context) -> None:
    known = [f"sales_{key}" for key in Settings.model_fields]
    messages = list(misspelt_names(sorted(context.run.variable_names()), os.environ))
    if context.is_package:
        for message in messages:
            context.warn(message)
        return
    unknown = [name for name in context.run.config.cli_vars if name.lower().startswith("sales_") and name not in known]
    for message in messages + [
        f"Unknown setting {name}. The settings are {', '.join(sorted(known))}." for name in unknown
    ]:
        raise Refusal(message)


def check_places(context: Context, holds_real_data: bool) -> None:
    settings = context.settings
    export = f"{context.export_folder}/"
    for lake in context.lakes.each:
        below = export.removeprefix(f"{lake.root}/")
        if below != export and not re.search("(^|/)[._]", below) and not lake.settings.exclude:
            raise Refusal(
                f"The export folder {export} is inside the lake, where the marts would be read as sales. "
                "Point sales_export elsewhere."
            )
    if settings.iceberg_catalog == "local" and os.environ.get("SALES_LAKE_IS_STATELESS"):
        raise Refusal("sales_iceberg_catalog: local would vanish with the worker. With --state, name a remote catalog.")
    risks = {
        "the prod target builds only real data": context.target["name"] == "prod",
        "a package does not fall back on demo data": context.is_package,
        "demo data would overwrite the exports in sales_export": settings.export,
        "demo data would be published to sales_iceberg_catalog": settings.iceberg_catalog not in (None, "local"),
        "this database was built from a real lake": holds_real_data,
    }
    for reason, is_at_risk in risks.items():
        if is_at_risk and settings.source is None and not settings.sources and context.target["name"] != "ci":
            raise Refusal(
                f'sales_source is not set, and {reason}. Set sales_source to your lake, or to "demo" for the demo lake.'
            )


def record_start(context: Context) -> None:
    session = context.session
    state = context.state
    run = context.run
    session.run(f"update {state['builds']} set status = 'interrupted' where status = 'running'")
    session.run(
        f"""
        insert into {state["builds"]} by name
        select
            ? as build_id, cast(? as timestamptz) as started_at, ? as command, 'running' as status, ? as source,
            ? as settings, current_setting('memory_limit') as memory_limit, current_setting('threads') as threads,
            current_setting('temp_directory') as temp_directory,
                current_setting('max_temp_directory_size') as max_temp_size
        """,
        run.build_id,
        str(context.jinja["run_started_at"]),
        context.jinja["flags"].WHICH,
        context.source_name,
        json.dumps(context.settings.recorded()),
    )
    schemas = list(
        dict.fromkeys(context.project.named(name).schema for name in ("daily_sales", "lake_files", "stg_orders"))
    )
    SCHEMAS.set(state, schemas)
    if context.is_package:
        pointer = Path(run.config.project_target_path, POINTER)
        pointer.parent.mkdir(parents=True, exist_ok=True)
        database = session.value("select path from duckdb_databases() where database_name = current_database()")
        pointer.write_text(json.dumps({"database": os.path.abspath(database), "state": state.schema}))


def list_lake(context: Context) -> None:
    """Once in a run."""
    run = context.run
    with run.lock:
        if run.is_listed:
            return
        if context.settings.is_demo:
            write_demo_lake(context.session, context.demo_root, context.demo_orders, context.say)
        set_stage(context, "listed")
        refresh = context.jinja["flags"].FULL_REFRESH
        context.lakes.list_sales(refresh, context.earlier("int_gate"), may_presume=not is_read_by_others(run))
        context.lakes.write_raw_view()
        run.is_listed = True


def is_read_by_others(run: Run) -> bool:
    """Whether a user's own model or test reads the lake's sources, which it may do before the scan."""
    nodes = (node for id, node in run.graph["nodes"].items() if id not in OWN_READERS)
    parents = (parent for node in nodes for parent in node["depends_on"].get("nodes", ()))
    return any(parent.startswith(LAKE_SOURCES) for parent in parents)


def set_stage(context: Context, stage: str) -> None:
    context.run.stage = stage
    PROGRESS.set(context.state, Progress(stage, digest(context.settings.shaping())))


def load_missing_seeds(context: Context) -> None:
    """So that a first `dbt run`, which loads no seeds, works too."""
    for id, node in context.run.graph["nodes"].items():
        if id.startswith("seed.sales_lake.") and id not in context.jinja["selected_resources"]:
            seed = model_of(node)
            if not context.project.exists(seed):
                load_seed(context.session, seed, Path(node["root_path"], node["original_file_path"]))


def this_build(context: Context) -> Build:
    builds = context.state["builds"]
    settings = context.settings
    return Build(
        id=context.run.build_id,
        source=context.source_name,
        started_at=context.session.value(
            f"select epoch_us(started_at) from {builds} where build_id = ?", context.run.build_id
        ),
        known_ids=context.session.column(f"select build_id from {builds}"),
        replace=bool(context.jinja["flags"].FULL_REFRESH),
        freeze_before=max(filter(None, (settings.freeze_before, context.frozen_before)), default=None),
        daily_sales=context.project.named("daily_sales").relation,
        allow_removals=settings.allow_removals,
        day_history=context.earlier("int_day_history"),
        target=context.target["name"],
        schema=context.target["schema"],
        database=digest(os.path.realpath(context.target["path"])),
    )
