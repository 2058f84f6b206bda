"""The engine's own tables. `verify`, `advise` and `dbt show` keep theirs in temporary tables, and change nothing."""

from importlib.resources import files
from string import Template
from typing import Any

from sales_lake.engine.marks import Mark
from sales_lake.sql import Session, digest, name

FORMAT = 3
TABLES = {
    "marks": "name varchar, value varchar",
    "builds": """
        build_id varchar, started_at timestamptz, command varchar, status varchar, source varchar,
        files_read bigint, rows_read bigint, bytes_read bigint, seconds double,
        peak_memory_bytes bigint, peak_spill_bytes bigint, memory_limit varchar, threads integer,
        temp_directory varchar, max_temp_size varchar, tests_passed integer, tests_failed integer,
        failed_nodes varchar, settings varchar
    """,
    "warnings": "build_id varchar, message varchar, found_by varchar, is_standing boolean",
    "files": """
        version_id bigint, dataset varchar, role varchar, source varchar, lookup varchar,
        path varchar, location varchar, size_bytes bigint,
        modified_at timestamptz, kind varchar, is_committed boolean, footer_logic varchar, shape_id varchar,
        row_count bigint, partition_keys map(varchar, varchar), partition_day date, partition_name varchar,
        first_day date, last_day date, only_day date, first_time timestamp, last_time timestamp,
        first_id bigint, last_id bigint
    """,
    "shapes": "shape_id varchar, shape varchar",
    "tidied": "version_id bigint, file_row bigint, cells varchar[]",
    "deleted_rows": "version_id bigint, file_row bigint",
    "surveys": """
        version_id bigint, decimal_mark varchar, is_mark_proved boolean, doubtful_numbers varchar[], symbols varchar[],
        other_rows bigint, other_currency varchar, encoding varchar
    """,
    "download_keys": "dataset varchar, version_id bigint, key_number bigint, key_text varchar, digest hugeint",
    "overlapped": "dataset varchar, version_id bigint, key_number bigint, key_text varchar",
    "readings": "model varchar, file_id bigint, version_id bigint, is_current boolean, build_id varchar",
    "seen": "step varchar, file_id bigint",
    "stamps": "version_id bigint, cause varchar, stamp varchar",
    "periods": "relation varchar, period date, inputs varchar, digest varchar, row_count bigint",
    "rates": "day date, currency varchar, rate decimal(24, 12), path varchar",
    "targets": "day date, grain varchar, level varchar, name varchar, amount decimal(38, 12), path varchar",
    "repeated_orders": """
        path varchar, other_path varchar, first_day date, last_day date, repeated_orders bigint, all_orders bigint,
        differing_keys varchar[], is_identical boolean
    """,
    "reported_sales": "day date, report_number integer, category varchar, country varchar, net_revenue decimal(38, 12)",
}

DEFINITIONS = Mark("definitions", str)
# A digest of what each view was made from.
VIEW = Mark("view", str)
# The schemas that have the marts.
SCHEMAS = Mark("schemas", list[str])
# The settings under which days were last reported, and what else has happened since that may restate them.
REPORTED_SETTINGS = Mark("reported settings", dict[str, Any])
CAUSES = Mark("causes", list[str])


def stable_id(*parts: str) -> str:
    """SQL for a number that no release of DuckDB changes."""
    return f"cast(md5_number_lower(concat_ws('|', {', '.join(parts)})) >> 1 as bigint)"


def version_id(dataset: str, deletes: str = "null") -> str:
    return stable_id(dataset, "path", "size_bytes", "epoch_us(modified_at)", deletes)


class State:
    def __init__(self, session: Session, schema: str | None) -> None:
        self.session = session
        self.schema = schema
        self.prefix, self.temp = (f"{name(schema)}.", "") if schema else ("temp.main.sales_lake_", "temp")

    def __getitem__(self, table: str) -> str:
        return self.prefix + table

    def create(self) -> None:
        macros = Template(files("sales_lake.reader").joinpath("conversions.sql").read_text(encoding="utf-8"))
        statements = [f"create {self.temp} table if not exists {self[table]} ({TABLES[table]})" for table in TABLES]
        statements.append(macros.substitute(schema=self.prefix, temp=self.temp))
        self.session.run(statements[0])
        if DEFINITIONS.get(self) != digest(statements):
            self.session.run(";".join(statements))
            DEFINITIONS.set(self, digest(statements))

    def note_cause(self, cause: str) -> None:
        """Remembers why days may be restated, until a build has recorded them."""
        CAUSES.set(self, sorted({*CAUSES.get(self), cause}))

    def stamp(self, versions: str, cause: str, build_id: str) -> None:
        """Makes the files that the query names new again."""
        self.session.run(f"create or replace temp table stamped as {versions}")
        if self.session.value("select count(*) from stamped"):
            self.session.run(f"delete from {self['stamps']} where cause = ? and version_id in (from stamped)", cause)
            self.session.run(f"insert into {self['stamps']} select distinct *, ?, ? from stamped", cause, build_id)
            self.note_cause(cause)
