"""Finds the keys of a change feed that have several versions, and fetches their rows from files that kept only keys."""

from collections.abc import Callable

from sales_lake.engine.blocks import bitmap_of, block_of, position_of
from sales_lake.engine.fingerprints import Project
from sales_lake.engine.lake import Lake
from sales_lake.engine.state import stable_id
from sales_lake.reader.batches import PlannedFile
from sales_lake.sql import text

# A reading that was forgotten and made again has lost what was fetched for it.
MADE = stable_id("file_id", "build_id")


class ContestedKeys:
    def __init__(self, project: Project, lake: Lake) -> None:
        self.lake = lake
        self.state = lake.state
        self.session = lake.session
        rows = project.named("int_file_rows")
        self.rows = rows.relation
        self.keys = project.named("int_file_keys").relation
        self.step = f"contested keys of {lake.name}"
        self.seen = f"{self.state['seen']} where step = {text(self.step)}"
        self.readings = f"""
            select file_id, version_id, {MADE} as made, made in (select file_id from {self.seen}) as is_compared
            from {self.state["readings"]} semi join ({lake.files}) using (version_id)
            where model = {text(rows.id)} and is_current and {lake.settings.is_change_feed}
        """

    def compared(self) -> str:
        """A query for the readings that have a row for each key that they share with another of them."""
        return f"select file_id from ({self.readings}) where is_compared"

    def settle(self, fetch: Callable[[list[PlannedFile], Callable[[str], str]], None]) -> None:
        """`fetch` stores those rows of some files that a filter lets through."""
        session = self.session
        is_feed = self.lake.settings.is_change_feed
        if not is_feed or not session.value(f"select exists (from ({self.readings}) where not is_compared)"):
            return
        with session.transaction():
            session.run(f"create or replace temp table feed_readings as {self.readings}")
            if session.value(f"select exists (from {self.keys})"):
                self.find_missing()
                holders = "select file_id, version_id from feed_readings semi join missing_keys using (file_id)"
                files = f"from ({holders}) join {self.state['files']} using (version_id)"
                fetch(self.lake.listings.planned(files), only_missing)
            session.run(f"delete from {self.seen}")
            session.run(f"insert into {self.state['seen']} select {text(self.step)}, made from feed_readings")

    def find_missing(self) -> None:
        """A bitmap does not say which key repeats within its own file, so then all its keys count as contested."""
        numbered_rows = f"(from {self.rows} where key_number is not null and key_text is null)"
        is_new = "file_id in (select file_id from feed_readings where not is_compared)"
        is_current = "file_id in (select file_id from feed_readings)"
        self.session.run(f"""
            create or replace temp table missing_keys as
            with touched as (
                select block from {self.keys} where {is_new}
                union
                select {block_of("key_number")} from {numbered_rows} where {is_new}
            ),
            indexed as (
                from {self.keys} where {is_current} and block in (from touched)
            ),
            stored as (
                select file_id, {block_of("key_number")} as block, {bitmap_of("key_number")} as keys
                from {numbered_rows} where {is_current} and block in (select block from indexed)
                group by all
            ),
            compared as (
                select
                    file_id, block, indexed.keys as own, stored.keys as fetched,
                    indexed.row_count > bit_count(own) as repeats_within,
                    bit_or(coalesce(own, fetched)) over other_files as others
                from indexed full join stored using (file_id, block)
                window other_files as (
                    partition by block rows between unbounded preceding and unbounded following exclude current row
                )
            ),
            contested as (
                select file_id, block, fetched, if(repeats_within, own, own & others) as keys from compared
            ),
            missing as (
                select file_id, block, coalesce(keys & ~fetched, keys) as keys from contested
            )
            from missing where bit_count(keys) > 0
        """)


def only_missing(rows: str) -> str:
    return f"""
        select rows.* from ({rows}) as rows
        join missing_keys on rows.file_id = missing_keys.file_id and {block_of("rows.key_number")} = missing_keys.block
        where get_bit(missing_keys.keys, {position_of("rows.key_number")}) = 1
    """
