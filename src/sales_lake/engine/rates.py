"""Keeps the table `rates`, and refuses the rows that would convert money wrongly."""

from dataclasses import replace

from sales_lake.engine.datasets import RATES
from sales_lake.engine.lake import Lake
from sales_lake.engine.listings import LISTING
from sales_lake.engine.marks import Mark
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.rates import RateRows
from sales_lake.settings import Rates
from sales_lake.sql import Session, digest, text

MAX_CURRENCIES = 1000
# A digest of all that the table was loaded from.
LOADED = Mark("rates", str)
# As EUR, USDT, or the number that a warehouse has for one.
CODE = "[A-Z0-9]{3,10}|[0-9]+"
LEAVE_OUT = "leave it out with the filter of sales_rates"


def update_rates(lake: Lake, rates: Rates, afresh: bool) -> None:
    """They are few, so any change reads them all."""
    session = lake.session
    state = lake.state
    rows = RateRows(session, rates)
    base = str(rates.base or lake.settings.currency)
    dialect = lake.list_side_table(RATES, "sales_rates", rates, rows.meanings, afresh)
    dialect = replace(dialect, is_dash_blank=True)
    macros = [each.macros for each in rows.expressions]
    logic = digest(VERSION, rates, base, macros, dialect.zone, LISTING.get(state, RATES.key))
    before = LOADED.get(state)
    if before == logic and not afresh:
        return
    contents = f"select sum(hash(day, currency, rate)) from {state['rates']}"
    with session.transaction():
        old_contents = session.value(contents)
        session.run(f"delete from {state['rates']}")
        for columns in lake.dated_batches(RATES, dialect, rows.day, rates.day):
            session.run(f"create or replace temp table read_rates as {rows.select(columns)}")
            refuse_unreadable(session)
            session.run("delete from read_rates where rate is null")
            refuse_bad_codes(session)
            refuse_another_base(session, base)
            session.run(f"insert into {state['rates']} select day, currency, rate, path from read_rates")
        count = session.value(f"select count(distinct currency) from {state['rates']}")
        if count > MAX_CURRENCIES:
            raise Refusal(
                f"sales_rates has {count:,} currencies, and the limit is {MAX_CURRENCIES:,}. Check its currency."
            )
        LOADED.set(state, logic)
        if before and session.value(contents) != old_contents:
            state.note_cause("sales_rates")


def refuse_unreadable(session: Session) -> None:
    """A row with neither a day nor a rate is a note."""
    for path, currency, unreadable in session.rows("""
        select path, currency, unreadable from read_rates
        where currency is not null and if(isfinite(day), rate is null and unreadable is not null, rate is not null)
        order by all limit 1
    """):
        problem = f'"{unreadable}", which is no number or could be two' if unreadable else "no readable day"
        raise Refusal(
            f"A rate of {currency} in {path} has {problem}. Mend it, set decimal or date_format under csv in "
            f"sales_rates, or {LEAVE_OUT}."
        )


def refuse_bad_codes(session: Session) -> None:
    """The day would silently take an older rate. A row with neither a day nor a currency is no rate."""
    for path, day, code in session.rows(f"""
        select path, day, coalesce(currency, '') as code from read_rates
        where isfinite(day) and not regexp_full_match(code, {text(CODE)})
        order by all limit 1
    """):
        raise Refusal(
            f'A rate of {day} in {path} has the currency "{code}", which cannot be a code. Mend it, convert it with '
            f"the currency of sales_rates, or {LEAVE_OUT}."
        )


def refuse_another_base(session: Session, base: str) -> None:
    for path, day, rate in session.rows(
        f"select path, day, rate from read_rates where currency = {text(base)} and rate != 1 order by all limit 1"
    ):
        raise Refusal(
            f"{path} gives {base} the rate {rate.normalize():f} on {day}, but the rates are taken to be in {base}, "
            "whose own is 1. Set base in sales_rates to the currency that they are in. If the file has rates in "
            "several, keep those of one with the filter of sales_rates."
        )
