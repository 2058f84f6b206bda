"""Reading files again: by the next build, or now, to find one that is damaged."""

from collections.abc import Callable
from datetime import date

import duckdb

from sales_lake.engine.lake import Lake
from sales_lake.engine.listings import REREAD, describe_again
from sales_lake.engine.state import State
from sales_lake.errors import Refusal, first_line
from sales_lake.reader.batches import Batch
from sales_lake.reader.footers import REMEDY
from sales_lake.sales_sources import naming_source


def reread(state: State, gate: str, first_day: date, last_day: date, build_id: str) -> int:
    """Their footers are read again too, and are no longer trusted. The lookups and the rates are read again whole."""
    days = f"between date '{first_day}' and date '{last_day}'"
    files = state["files"]
    versions = f"""
        select version_id from {gate} where is_listed and (day {days} or outcome = 'rejected' and day is null)
        union
        select version_id from {files} where role = 'sales' and kind = 'data' and partition_day {days}
    """
    with state.session.transaction():
        state.stamp(versions, "reread", build_id)
        describe_again(state, f"version_id in ({versions})")
        REREAD.set(state, build_id)
    return int(state.session.value(f"select count(*) from ({versions})"))


def check_files(lakes: list[Lake], say: Callable[[str], None]) -> None:
    for lake in lakes:
        with naming_source(lake.settings):
            read_every_file(lake, say)
    say("Every file is whole.")


def read_every_file(lake: Lake, say: Callable[[str], None]) -> None:
    for file in (file for batch in lake.whole() for file in batch.files):
        say(f"Reading {file.path}")
        try:
            lake.session.run(f"select max(hash(*columns(*))) from ({lake.raw_rows(Batch((file,)))})")
        except duckdb.Error as error:
            raise Refusal(f"{file.path} is damaged: {first_line(error)}\n{REMEDY}") from None
