"""A scan with a batch's constants written into it gives what the plain one gives."""

import pytest

from sales_lake.engine.constants import BATCH, MARK, filled, template

CONSTANTS = {"day": "cast('2024-01-05' as date)", "code": "cast(null as varchar)"}
ROWS = f"select {CONSTANTS['day']} as day, {CONSTANTS['code']} as code, range % 2 as odd from range(5)"
FOLDED = [
    "with a as (select *, day + 1 as next from BATCH) select day, next, odd, count(*) from a group by day, next, odd",
    "select DAY, upper(code) as code, hash(day, code, odd), count(*) from BATCH group by day, code, odd",
    "select day, count(*) from BATCH where odd > 1 group by day",
    "select day, odd, count(*) from BATCH group by rollup (day, odd)",
    "select day, odd, count(*) from BATCH group by all",
]
LEFT_ALONE = [
    "with a as (select * replace (day + odd::int as day) from BATCH) select day, count(*) from a group by day",
    "with a as (select day + odd::int as day, * from BATCH) select day from a",
    "with a as (select * rename (day as old, odd as day) from BATCH) select day from a",
    "with a (code, day) as (select * from BATCH) select day from a",
    "with a as (select * from BATCH union all by name select 'x' as code) select code from a",
    "select day from BATCH as renamed (code, day)",
    "select day from BATCH right join (select date '2020-01-01' as day) using (day)",
    "select list_transform([1], lambda day: day + 1) from BATCH",
    "select odd as day from BATCH order by day desc limit 2",
    "select rows.day, odd from BATCH as rows group by day, odd",
]


@pytest.mark.parametrize("sql", FOLDED + LEFT_ALONE)
def test_the_rows_and_types_are_those_of_the_plain_query(direct, sql):
    session, plain = direct.session, sql.replace("BATCH", f"({ROWS})")
    slotted = template(session, sql.replace("BATCH", BATCH), CONSTANTS)
    fast = filled(slotted, ROWS, CONSTANTS)
    assert sorted(session.rows(fast), key=repr) == sorted(session.rows(plain), key=repr)
    assert list(session.types(fast).values()) == list(session.types(plain).values())
    assert (f"{MARK}_constant_day" in slotted) == (sql in FOLDED)


def test_no_name_of_a_users_is_taken_for_a_slot(direct):
    sql = f"select day, odd as __batch__, '__constant_day__' as note from {BATCH} where odd = 0 group by all"
    fast = filled(template(direct.session, sql, CONSTANTS), ROWS, CONSTANTS)
    assert direct.session.rows(f"select __batch__, note from ({fast})") == [(0, "__constant_day__")]
