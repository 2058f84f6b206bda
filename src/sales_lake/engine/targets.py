"""Keeps the table `targets`, and refuses the rows that cannot be read."""

from sales_lake.engine.datasets import TARGETS
from sales_lake.engine.lake import Lake
from sales_lake.engine.listings import LISTING
from sales_lake.engine.marks import Mark
from sales_lake.engine.state import State
from sales_lake.errors import Refusal
from sales_lake.reader import VERSION
from sales_lake.reader.cells import says_total
from sales_lake.reader.targets import SETTING, TargetRows
from sales_lake.settings import Targets
from sales_lake.sql import Session, digest, text
from sales_lake.texts.tidying import TOTAL_WORD

# A digest of all that the table was loaded from.
LOADED = Mark("targets", str)
LEAVE_OUT = f"leave it out with the filter of {SETTING}"


def update_targets(lake: Lake, targets: Targets, afresh: bool) -> None:
    """They are few, so any change reads them all."""
    session = lake.session
    state = lake.state
    rows = TargetRows(session, targets, has_calendar_months=lake.settings.calendar == "months")
    dialect = lake.list_side_table(TARGETS, SETTING, targets, rows.meanings, afresh)
    macros = [each.macros for each in rows.expressions]
    logic = digest(VERSION, targets, rows.takes_months, macros, dialect.zone, LISTING.get(state, TARGETS.key))
    if LOADED.get(state) == logic and not afresh:
        return
    refuse_empty_files(state)
    with session.transaction():
        session.run(f"delete from {state['targets']}")
        for columns in lake.dated_batches(TARGETS, dialect, rows.day, targets.day):
            session.run(f"create or replace temp table read_targets as {rows.select(columns)}")
            drop_other_rows(session)
            refuse_unreadable(session, targets.level)
            session.run(
                f"insert into {state['targets']} select day, ?, ?, name, amount, path from read_targets",
                targets.grain,
                targets.level,
            )
        LOADED.set(state, logic)


def forget_targets(state: State) -> None:
    if state.session.value(f"select count(*) from {state['targets']}"):
        with state.session.transaction():
            state.session.run(f"delete from {state['targets']}")
            LOADED.forget(state)


def refuse_empty_files(state: State) -> None:
    """A failed export leaves one."""
    for path in state.session.column(f"""
        select path from {state["files"]}
        where role = 'targets' and kind not in ('ignored', 'excluded') and size_bytes = 0 order by path
    """):
        raise Refusal(f"{path} in {SETTING} is empty. Export it again. To have no targets, leave its header in it.")


def drop_other_rows(session: Session) -> None:
    """Blanks, notes and totals. A shop may be called Total, so a dated row must also be the sum of the others."""
    is_named_total = f"regexp_full_match(name, {text(rf'(?i)\W*{TOTAL_WORD}\W*')})"
    session.run(rf"""
        delete from read_targets where given_amount is null;
        delete from read_targets where day is null and not regexp_matches(given_amount, '\pN');
        delete from read_targets where day is null and {says_total("name")};
        delete from read_targets
        where {is_named_total} and (path, day, amount) in (
            select (path, day, sum(amount)) from read_targets where not {is_named_total} group by path, day
        )
    """)


def refuse_unreadable(session: Session, level: str) -> None:
    first = "select path, coalesce(given_day, ''), given_amount from read_targets where {} order by all limit 1"
    for path, day, amount in session.rows(first.format("day is null")):
        raise Refusal(
            f'The target of {amount} in {path} has the day "{day}", which is no date. Mend it, set date_format under '
            f"csv in {SETTING} (excel, for serial numbers), or {LEAVE_OUT}."
        )
    for path, day, amount in session.rows(first.format("amount is null")):
        raise Refusal(
            f'The target for {day} in {path} is "{amount}", which is no number or could be two. Mend it, set decimal '
            f"under csv in {SETTING}, or {LEAVE_OUT}."
        )
    for path, day, amount in session.rows(first.format("coalesce(trim(name), '') = ''")):
        raise Refusal(
            f"The target of {amount} for {day} in {path} names no {level}. Fill it in, with Unknown for the sales "
            f"that have none, or {LEAVE_OUT}."
        )
