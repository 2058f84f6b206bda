"""All the sources of sales: listed together, and shown as one in the views."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import combinations

from sales_lake.engine.datasets import RATES, TARGETS
from sales_lake.engine.lake import Lake
from sales_lake.engine.lookups import StoredLookup
from sales_lake.engine.overlaps import Overlaps
from sales_lake.engine.rates import update_rates
from sales_lake.engine.state import VIEW
from sales_lake.engine.targets import forget_targets, update_targets
from sales_lake.errors import Refusal
from sales_lake.reader.rows import mixed_fields
from sales_lake.sales_sources import naming_source
from sales_lake.settings import Targets
from sales_lake.sql import digest

SETTING_OF_THE_SALES = re.compile(r"(?:^|(?<= with )|(?<= and )|(?<= of ))sales_(exclude|csv|sheet)\b(?!/|\.\w)")


class Lakes:
    def __init__(self, lakes: list[Lake]) -> None:
        self.each = lakes
        self.state = lakes[0].state
        self.session = lakes[0].session
        self.listings = lakes[0].listings

    def list_sales(self, afresh: bool = False, gate: str | None = None, may_presume: bool = False) -> None:
        """With `may_presume`, nothing may read a new file before a scan has."""
        for lake in self.each:
            with naming_source(lake.settings):
                lake.list_sales(afresh, gate, may_presume)
        wanted = [id for lake in self.each for id in lake.dataset_ids]
        if self.each[0].settings.rates:
            wanted.append(RATES)
        if self.each[0].settings.targets:
            wanted.append(TARGETS)
        self.listings.keep_only(wanted)
        self.refuse_shared_files()

    def refuse_shared_files(self) -> None:
        if len(self.each) == 1:
            return
        settings = {lake.name: lake.settings for lake in self.each}
        shared = f"""
            select min(location), sources from (
                select location, list(source order by source) as sources from {self.state["files"]}
                where role = 'sales' and kind = 'data' group by location having count(*) > 1
            ) group by sources order by all
        """
        for location, sources in self.session.rows(shared):
            for one, other in combinations((settings[name] for name in sources), 2):
                has_one_of_returns = one.is_of_returns != other.is_of_returns
                are_apart = (one.filter and other.filter) or (one.sheet and other.sheet and one.sheet != other.sheet)
                if not has_one_of_returns and not are_apart:
                    raise Refusal(
                        f"The sources {one.name} and {other.name} both read {location}, so its sales would count "
                        "twice. Give each a filter, or leave it out of one with exclude."
                    )

    def update_side_tables(self, build_id: str = "", summaries: str | None = None, afresh: bool = False) -> None:
        """Brings the lookups, the overlaps and the rates up to date, before any sales file is scanned."""
        for lake in self.each:
            for name in lake.settings.lookups:
                with naming_source(lake.settings), naming_settings_of(f"the lookup {name}"):
                    StoredLookup(lake, name, build_id).update(summaries, afresh)
            with naming_source(lake.settings):
                Overlaps(lake).update(afresh)
        if rates := self.each[0].settings.rates:
            with naming_settings_of("sales_rates"):
                update_rates(self.each[0], rates, afresh)
        elif self.session.value(f"select count(*) from {self.state['rates']}"):
            self.session.run(f"delete from {self.state['rates']}")

    def update_targets(self, targets: Targets | None, afresh: bool = False) -> None:
        if targets:
            with naming_settings_of("sales_targets"):
                update_targets(self.each[0], targets, afresh)
        else:
            forget_targets(self.state)

    def stop_presuming(self, gate: str | None) -> None:
        """Surveys the files that were presumed regular, and that no scan has proved so."""
        self.listings.forget_presumed()
        self.list_sales(gate=gate)
        for view in ("lake_orders", "lake_sales"):
            VIEW.forget(self.state, view)
        self.write_raw_view()
        self.write_sales_view()

    def write_raw_view(self) -> None:
        logic = [(lake.dialect.zone, lake.dialect.local_zone, sorted(lake.dialect.optional)) for lake in self.each]
        self.write_view("lake_orders", digest(logic), lambda: self.all_raw_rows(with_file_id=False))

    def write_sales_view(self) -> None:
        logic = [lake.fingerprint(is_raw=False) for lake in self.each]
        self.write_view("lake_sales", digest(logic), self.all_sales_rows)

    def write_view(self, view: str, logic: str, query: Callable[[], str]) -> None:
        """It is bound when it is queried, so that making it opens no file."""
        token = digest(logic, [(lake.name, lake.listed.digest) for lake in self.each])
        if VIEW.get(self.state, view) != token:
            with self.session.transaction():
                self.session.run(f"create or replace view {self.state[view]} with (defer_binding) as {query()}")
                VIEW.set(self.state, token, view)

    def all_raw_rows(self, with_file_id: bool) -> str:
        return "\nunion all by name\n".join(lake.all_raw_rows(with_file_id) for lake in self.each)

    def all_sales_rows(self) -> str:
        readers = []
        for lake in self.each:
            with naming_source(lake.settings):
                readers.append([lake.reader(batch).evaluated() for batch in lake.whole()])
        mixed = mixed_fields([reader for each in readers for reader in each])
        queries = (lake.rows_of(own, mixed) for lake, own in zip(self.each, readers, strict=True))
        return "\nunion all by name\n".join(queries)

    def partition_keys(self) -> list[str]:
        sql = f"""
            select distinct unnest(map_keys(partition_keys)) from {self.state["files"]}
            where role = 'sales' and kind = 'data' and row_count is distinct from 0
        """
        return sorted(self.session.column(sql))


@contextmanager
def naming_settings_of(table: str) -> Iterator[None]:
    """Its files are refused by the code that reads the sales, whose `sales_exclude` and `sales_csv` would not help."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(SETTING_OF_THE_SALES.sub(rf"\1 in {table}", str(refusal))) from None
