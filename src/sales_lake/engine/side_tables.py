"""Brings the lookups and the rates up to date, before any sales file is read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sales_lake.engine.lake import Lake
from sales_lake.engine.lookups import StoredLookup
from sales_lake.engine.rates import update_rates
from sales_lake.errors import Refusal

SETTING_OF_THE_SALES = re.compile(r"(?:^|(?<= with )|(?<= and )|(?<= of ))sales_(exclude|csv)\b(?!/|\.\w)")


def update_side_tables(lake: Lake, build_id: str = "", summaries: str | None = None, afresh: bool = False) -> None:
    settings, state = lake.settings, lake.state
    lake.listings.keep_only(["", *(f"lookup {name}" for name in settings.lookups), *["rates"] * bool(settings.rates)])
    for name in settings.lookups:
        with naming_settings_of(f"the lookup {name}"):
            StoredLookup(lake, name, build_id).update(summaries, afresh)
    if settings.rates:
        with naming_settings_of("sales_rates"):
            update_rates(lake, settings.rates, afresh)
    elif lake.session.value(f"select count(*) from {state['rates']}"):
        lake.session.run(f"delete from {state['rates']}")


@contextmanager
def naming_settings_of(table: str) -> Iterator[None]:
    """Its files are refused by the code that reads the sales, whose `sales_exclude` and `sales_csv` would not help."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(SETTING_OF_THE_SALES.sub(rf"\1 in {table}", str(refusal))) from None
