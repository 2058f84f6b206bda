"""One ladder of migrations, climbed in one transaction. Each step keeps what the lake cannot give back."""

import json
from collections.abc import Callable
from datetime import date

from sales_lake.engine.acceptance import ACCEPTANCE, Acceptance, id_fields
from sales_lake.engine.state import FORMAT, REPORTED_SETTINGS, State, version_id
from sales_lake.errors import Refusal
from sales_lake.settings import ONLY_SOURCE
from sales_lake.sql import name, text, values

GATE_COLUMNS_OF_2 = {
    **dict.fromkeys(("version_id", "rows_id", "rows_without_cost"), "bigint"),
    **dict.fromkeys(("source", "currency", "cost_currency", "marts_currency", "rate_problem"), "varchar"),
    **dict.fromkeys(("rate", "cost_rate"), "decimal(24, 12)"),
    **{"unmatched": "smallint", "absolute_amount": "double"},
}
DROPPED_IN_2 = (
    *("stg_files", "int_file_footers", "int_file_plan", "int_file_days", "int_file_samples", "int_repeated_keys"),
    *("int_accepted_sales", "int_order_counts", "exports", "files_done", "periods_done", "rereads"),
)
SUMS_OF_2 = ("gross_amount", "discount_amount", "discount_rate", "signed_units", "signed_cost", "rows_without_cost")


def open_state(state: State) -> None:
    session = state.session
    schema = state.schema or ""
    with session.transaction():
        if not session.kind_of(schema, "format"):
            session.run(f"create schema if not exists {name(schema)}")
            session.run(f"create table {state['format']} as select {FORMAT} as version")
        found = session.value(f"select version from {state['format']}")
        if found > FORMAT:
            raise Refusal(
                f"This database holds Sales Lake state in format {found}, and this release reads up to format "
                f"{FORMAT}. Upgrade Sales Lake, or point SALES_DATABASE at a new file."
            )
        state.create()
        for version in range(found, FORMAT):
            STEPS[version](state)
            session.run(f"update {state['format']} set version = {version + 1}")


def from_format_1(state: State) -> None:
    """What the gate accepted becomes readings of no current logic, which stay for as long as their days are frozen."""
    session = state.session
    schema = state.schema or ""
    marts = schema.removesuffix("_state")

    def widen(schema: str, table: str, added: dict[str, str], without: str = "") -> bool:
        """Adds columns. A table that was altered could not be updated in the same transaction, so it is made anew."""
        if not session.kind_of(schema, table):
            return False
        relation = f"{name(schema)}.{table}"
        items = "".join(f", {sql} as {column}" for column, sql in added.items())
        session.run(f"create or replace table {relation} as select * {without} {items} from {relation}")
        return True

    nulls = {column: f"cast(null as {type})" for column, type in GATE_COLUMNS_OF_2.items()}
    # A file was one id in every scan. Its rows were stored only where they were lines.
    known = {"version_id": version_id("''"), "rows_id": "file_id", "source": "''", "unmatched": "cast(0 as smallint)"}
    if widen(schema, "int_gate", nulls | known, "exclude (min_currency, max_currency, cells_digest)"):
        for model in ("int_file_summaries", "int_file_rows"):
            session.run(f"""
                insert into {state["readings"]}
                select distinct 'model.sales_lake.{model}', file_id, version_id, false, null
                from {state["int_gate"]} where kind = 'data';
                delete from {state[model]} where file_id not in (select file_id from {state["int_gate"]})
            """)
        widen(
            schema, "int_file_summaries", {"unmatched": "cast(0 as smallint)"}, "exclude (min_currency, max_currency)"
        )
    else:
        session.run(
            f"drop table if exists {state['int_file_summaries']}; drop table if exists {state['int_file_rows']}"
        )
    current = f"if(status = 'removed', file_id, {version_id(text(''))})"
    widen(marts, "lake_files", {"rows_waiting": "cast(0 as bigint)"}, f"replace ({current} as file_id)")
    history = dict.fromkeys(("units", "cost", "gross_margin"), "cast(null as decimal(38, 12))")
    history |= {"measures": "cast(map {} as map(varchar, decimal(38, 12)))", "causes": "cast([] as varchar[])"}
    widen(schema, "int_day_history", history)

    last = session.value(f"select arg_max(settings, started_at) from {state['builds']} where status = 'success'")
    REPORTED_SETTINGS.set(state, json.loads(last or "{}"))
    session.run(";".join(f"drop table if exists {state[table]}" for table in DROPPED_IN_2))


def from_format_2(state: State) -> None:
    """Its readings hold every id as a row, which format 3 counts as it counts its own."""
    keep_close_of_format_2(state)
    if counts := stored_table(state, "int_order_counts"):
        state.session.run(f"drop table {counts}")
    state.session.run(f"drop table if exists {state['repeats']}")
    state.session.run(f"delete from {state['marks']} where starts_with(name, 'analysis ')")
    state.session.run(f"delete from {state['seen']} where step in ('identical files', 'repeated rows')")
    for table in (state["files"], stored_table(state, "int_gate")):
        if table and "dataset" not in state.session.types(f"from {table}"):
            name_datasets(state, table)
    if files := stored_table(state, "lake_files"):
        state.session.run(f"create or replace table {files} as select *, {text(ONLY_SOURCE)} as source from {files}")


def name_datasets(state: State, table: str) -> None:
    """Format 2 had one source, and `source` was the key of a dataset."""
    state.session.run(f"""
        create or replace table {table} as
        select
            * exclude (source), source as dataset,
            case source when '' then 'sales' when 'rates' then 'rates' else 'lookup' end as role,
            if(source = 'rates', null, {text(ONLY_SOURCE)}) as source,
            if(starts_with(source, 'lookup '), source[8:], null) as lookup
        from {table}
    """)


def keep_close_of_format_2(state: State) -> None:
    """Format 3 stores the freeze, the fields that each accepted day has, and each report by category and country."""
    gate = stored_table(state, "int_gate")
    history = stored_table(state, "int_day_history")
    if gate:
        learn_acceptance(state, gate, history)
        learn_mapped_fields(state, gate)
    if history:
        learn_reported_sales(state, history)


def stored_table(state: State, table: str) -> str | None:
    """A project may have given the models other schemas, which the record of their merges then names."""
    merged = f"select name[8:] from {state['marks']} where name like 'merged %' and ends_with(name, ?)"
    recorded = state.session.column(merged, f".{name(table)}")
    usual = (str(state.schema), str(state.schema).removesuffix("_state"))
    present = state.session.column(
        "select schema_name from duckdb_tables() where database_name = current_database() and table_name = ?", table
    )
    relations = [f"{name(schema)}.{name(table)}" for schema in present]
    expected = [*recorded, *(f"{name(schema)}.{name(table)}" for schema in usual)]
    return next((relation for relation in expected if relation in relations), None)


def learn_acceptance(state: State, gate: str, history: str | None) -> None:
    """The last report names its freeze. A later build that died may have frozen more, which the gate shows."""
    session = state.session
    reported = REPORTED_SETTINGS.get(state).get("sales_freeze_before")
    shown = session.value(f"select last_day(max(day)) + 1 from {gate} where is_counted and not is_listed")
    freezes = [day for day in (reported and date.fromisoformat(reported), shown) if day]
    has_reported = f"build_id in (select build_id from {history})" if history else "true"
    ((is_demo, is_only_demo),) = session.rows(f"""
        select arg_max(source, started_at) = 'demo', bool_and(source = 'demo') from {state["builds"]}
        where {has_reported}
    """)
    ACCEPTANCE.set(state, Acceptance(max(freezes, default=None), bool(is_demo), not is_only_demo))


def learn_mapped_fields(state: State, gate: str) -> None:
    """The days of a month were read under one mapping, and have the fields that their summaries show."""
    session = state.session
    summaries = stored_table(state, "int_file_summaries")
    customers = stored_table(state, "int_customer_months")
    columns = REPORTED_SETTINGS.get(state).get("sales_columns") or {}
    # A month may have had only guests.
    always_had_customers = session.value(f"""
        select bool_and(lower(coalesce(settings ->> '$.sales_columns.customer_id', 'null')) != 'null')
        from {state["builds"]} where files_read is distinct from 0
    """)
    customer_months = session.column(f"select distinct month from {customers}") if customers else []
    months = []
    if summaries:
        stored = session.types(f"from {summaries}")
        fields = [each for each in stored if each in SUMS_OF_2 or each.startswith(("dimension_", "measure_"))]
        found = ", ".join(f"if(count({name(field)}) > 0, {text(field)}, null)" for field in fields)
        for month, is_line, has in session.rows(f"""
            select date_trunc('month', day)::date, not bool_and(is_whole_order), list_distinct([{found}])
            from {summaries} semi join (from {gate} where is_counted) using (file_id, day) group by 1
        """):
            has_customers = bool(always_had_customers) or month in customer_months
            months.append((month, sorted(has + id_fields(columns, is_line, has_customers))))
    session.run(f"""
        create or replace table {gate} as
        select gate.*, false as lacks_currency, mapped_fields from {gate} as gate
        left join ({values({"month": "DATE", "mapped_fields": "VARCHAR[]"}, months)})
            on month = date_trunc('month', gate.day)::date
    """)


def learn_reported_sales(state: State, history: str) -> None:
    """`daily_sales` has the last report of each day, unless a build died between the two. No first report was late."""
    session = state.session
    if sales := stored_table(state, "daily_sales"):
        session.run(f"""
            insert into {state["reported_sales"]}
            select day, report_number, category, country, sales.net_revenue
            from {sales} as sales
            join (from {history} qualify report_number = max(report_number) over (partition by day)) as latest
                using (day)
            qualify sum(sales.net_revenue) over (partition by day) = latest.net_revenue
        """)
    session.run(f"""
        create or replace table {history} as
        select
            *, report_number > 1 as is_restatement,
            cells_digest is null or (day, report_number) in (
                select (day, report_number) from {state["reported_sales"]}
            ) as has_cells,
            build_id as recorded_by
        from {history}
    """)


STEPS: dict[int, Callable[[State], None]] = {1: from_format_1, 2: from_format_2}
