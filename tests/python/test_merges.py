"""The materializations, directly: a model notices a change in anything that it reads, and in nothing else."""

from decimal import Decimal

import pytest
from own_models import BATCH, ORDERS, OwnModels

from sales_lake.engine.roles import ROLES
from sales_lake.errors import Refusal

DAYS = '"main"."days"'
CHANGED = "/* changed periods of day */ true"


@pytest.fixture
def models(direct):
    return OwnModels(direct)


@pytest.fixture
def merge(direct, models):
    direct.session.run(
        "create table days as from (values (date '2024-01-05', 100), (date '2024-02-05', 10)) as days (day, net)"
    )
    models.declare("days", "table", period="day")

    def run(sql, period="day", **meta):
        outcome = models.merge("mart", "by_period", sql, period=period, **meta)
        return outcome, direct.session.column(f"select net from mart order by {period}, net")

    return run


def test_only_changed_periods_are_replaced(direct, merge):
    sql = f"select date_trunc('month', day)::date as month, sum(net) as net from {DAYS} where {CHANGED} group by all"
    assert merge(sql, "month") == ("2 months", [100, 10])
    assert merge(f"-- A comment.\n{sql}", "month") == ("unchanged", [100, 10])
    direct.session.run("insert into days values ('2024-02-06', 1)")
    assert merge(sql, "month") == ("1 months", [100, 11])
    direct.session.run("delete from days where month(day) = 1")
    assert merge(sql, "month") == ("1 months", [11])


INPUTS = {
    "a table with a column named parent": (
        "(select parent from factors)",
        "create or replace table factors as select {} as parent",
    ),
    "a view": ("(select parent from factors)", "create or replace view factors as select {} as parent"),
    "a macro in a macro": (
        "outer_factor()",
        "create or replace macro factor() as {}; create or replace macro outer_factor() as factor()",
    ),
    "a table behind a macro": (
        "factor()",
        "create or replace table factors as select {} as f; create or replace macro factor() as (from factors)",
    ),
    "a file": ("(from read_parquet('FOLDER/f.parquet'))", "copy (select {}) to 'FOLDER/f.parquet'"),
    "a file by its name": ("(from 'FOLDER/f.csv')", "copy (select {} as f) to 'FOLDER/f.csv'"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_a_change_in_any_input_is_noticed(direct, merge, name):
    factor, change = (each.replace("FOLDER", str(direct.folder)) for each in INPUTS[name])
    sql = f"select day, net * {factor} as net from {DAYS} where {CHANGED}"
    for value in (2, 3):
        direct.session.run(change.format(value))
        assert merge(sql)[1] == [100 * value, 10 * value]
    assert merge(sql)[0] == "unchanged"


@pytest.fixture
def late(direct, merge):
    """Builds on sales of 10, 20 and 30 on 1 to 3 January, and again after a late 100 on the 1st."""
    direct.session.run("""
        create or replace table days as
        select date '2024-01-01' + range::int as day, 'US' as country, 10 * range + 10 as net from range(3);
        create table calendar as select date '2024-01-01' + range::int as day from range(4);
        create macro total(amount) as sum(amount) over ();
        create macro all_days() as table from "main"."days"
    """)

    def run(sql, period="day", **meta):
        sql = sql.replace("DAYS", DAYS).replace("CHANGED", CHANGED)
        merge(sql, period, **meta)
        direct.session.run("update days set net = net + 100 where day(day) = 1")
        return merge(sql, period, **meta)

    return run


ACROSS_PERIODS = {
    "select day, sum(net) over (order by day) as net from DAYS where CHANGED": [110, 130, 160],
    "select calendar.day, sum(net) as net from calendar join DAYS as sold "
    "on sold.day between calendar.day - 6 and calendar.day where calendar.day < '2024-01-04' group by all": [
        110,
        130,
        160,
    ],
    "select day, coalesce(net, 0) as net from calendar left join DAYS using (day) where CHANGED": [110, 20, 30, 0],
    "select distinct on (country) day, net from DAYS where CHANGED order by net": [20],
    "select * replace (day + 1 as day) from DAYS where CHANGED": [110, 20, 30],
    "select day, net + (select max(net) from DAYS) as net from DAYS where CHANGED": [220, 130, 140],
    "with d as (from DAYS) select day, net + top as net from d, (select max(net) as top from d)": [220, 130, 140],
    "select day, net from DAYS where CHANGED order by net limit 1": [20],
    "select day, total(net) as net from DAYS": [160, 160, 160],
    "select day, net + (select max(net) from all_days()) as net from DAYS": [220, 130, 140],
    "select day, sum(net) as net from DAYS group by rollup (day)": [110, 20, 30, 160],
    "select calendar.*, sold.* from calendar join DAYS as sold on calendar.day = sold.day + 1": [110, 20, 30],
    "select a.day, b.net from DAYS as a asof join DAYS as b on a.day > b.day": [110, 20],
    "select day, net from (select day + 1 as next, day, net from DAYS) as shifted (day, other)": [110, 20, 30],
    "select day, net from (select day + 1 as day, * from DAYS)": [110, 20, 30],
    "select day, net from (select * rename (day as old), day + 1 as day from DAYS)": [110, 20, 30],
    "select old as day, net from (select distinct on (day) day as old, country as day, net from DAYS order by net)": [
        20
    ],
    "select old as day, net from "
    "(select distinct on (day) day as old, net, unnest([1]) as day from DAYS order by net)": [20],
    "select day, net from DAYS union all select max(day), 0 from calendar": [110, 20, 30, 0],
    "with recursive r as (select day, net from DAYS where day(day) = 1 union all "
    "select day + 1, net from r where day(day) < 2) from r": [110, 110],
    "select DAYS.day, net from DAYS": [110, 20, 30],
    "select day, net from DAYS where rowid < 2": [110, 20],
}


@pytest.mark.parametrize("sql", ACROSS_PERIODS)
def test_what_is_not_proved_is_computed_whole(late, sql):
    outcome, nets = late(sql)
    assert nets == ACROSS_PERIODS[sql]
    assert outcome.startswith("replaced, since the query ")


WITHIN_PERIODS = {
    "select day, net from DAYS": [110, 20, 30],
    "select 'é' as note, days.day, net from DAYS": [110, 20, 30],
    "select day, sum(net) over same as net from DAYS window same as (partition by day)": [110, 20, 30],
    "select distinct on (country, day) day, net from DAYS": [110, 20, 30],
    "select sold.day, net from DAYS as sold join calendar on calendar.day = sold.day + 1": [110, 20, 30],
    "select day, a.net + b.net as net from DAYS as a full join DAYS as b using (day)": [220, 40, 60],
    # The condition is misplaced in these: on a table with no periods, on another date, and under a negation.
    "select day, net + (select count(*) from calendar where CHANGED) as net from DAYS": [114, 24, 34],
    "select day, net from (select *, day + 1 as due from DAYS) where /* changed periods of due */ true": [110, 20, 30],
    "select day, if(not CHANGED, 0, net) as net from DAYS": [110, 20, 30],
}


@pytest.mark.parametrize("sql", WITHIN_PERIODS)
def test_what_is_proved_replaces_one_day(late, sql):
    assert late(sql) == ("1 days", WITHIN_PERIODS[sql])


@pytest.mark.parametrize("package", ["shop", "sales_lake"])
def test_no_config_of_a_users_takes_the_place_of_the_proof(late, package):
    copied = {"is_local": True, "after": "accepted", "ignores": ["days"], "owner": "finance"}
    sql = "select day, sum(net) over (order by day) as net from DAYS where CHANGED"
    assert late(sql, package=package, **copied)[1] == [110, 130, 160]


def test_a_model_through_the_gate_is_narrowed_where_it_says(direct, models, merge):
    (name, *_) = (name for name, role in ROLES.items() if role.is_through_gate)
    sql = f"select day, count(*) over () as days_seen from {DAYS} where {CHANGED}"
    for _ in range(2):
        outcome = models.merge(name, "by_period", sql, package="sales_lake", period="day")
        direct.session.run("update days set net = 1 where net = 100")
    assert (outcome, direct.session.column(f"select days_seen from {name} order by day")) == ("1 days", [1, 2])


def test_times_of_day_and_rows_with_no_day_are_kept(direct, merge):
    direct.session.run("alter table days alter day type timestamp; insert into days values ('2024-02-05 18:00', 1)")
    sql = f"select day::date as day, sum(net) as net from {DAYS} group by all"
    assert merge(sql) == ("2 days", [100, 11])
    direct.session.run("insert into days values (null, 7)")
    assert merge(sql) == ("1 days", [100, 11, 7])
    direct.session.run("delete from days where day is null")
    assert merge(sql) == ("1 days", [100, 11])


def test_days_are_taken_from_a_table_of_months_only_while_they_lie_in_their_month(direct, models, merge):
    direct.session.run(f"create table months as select date_trunc('month', day)::date as month, * from {DAYS}")
    models.declare("months", "table", period="month")
    sql = 'select day, net from "main"."months"'
    assert merge(sql) == ("60 days", [100, 10])
    direct.session.run("update months set day = '2024-03-01' where net = 100")
    assert merge(sql)[1] == [10, 100]


def test_a_new_zone_is_a_change(direct, models):
    sql = "select day(timestamptz '2024-01-05 23:00:00+00') as number"
    for zone, number in {"UTC": 5, "Asia/Tokyo": 6}.items():
        direct.session.run(f"set timezone = '{zone}'")
        models.merge("mart", "on_change", sql, zone=zone)
        assert models.rows("from mart") == [(number,)]


def test_a_model_over_the_lake_follows_its_files(direct, models):
    def build():
        models.list_lake()
        return models.merge("mart", "on_change", f"select sum(net) from {ORDERS}"), models.rows("from mart")

    direct.write("a.parquet", [{"net": 60}])
    assert build() == ("replaced", [(60,)])
    assert build() == ("unchanged", [(60,)])
    direct.write("b.parquet", [{"net": 100}])
    assert build() == ("replaced", [(160,)])
    direct.state.stamp("select version_id from main_state.files", "reread", "build")
    assert build() == ("replaced", [(160,)])


BY_FILE = {
    f"select file_id, net from {BATCH} order by net limit 1": [10, 100],
    f"select file_id, sum(net) over () as net from {BATCH}": [30, 30, 100],
    f"select max(file_id) as file_id, count(*) as net from {BATCH} where net > 25": [0, 1],
    f"select file_id, (select sum(net) from {ORDERS}) as net from {BATCH} group by all": [130, 130],
}


@pytest.mark.parametrize("sql", BY_FILE)
def test_by_file_gives_what_each_file_gives_alone(direct, models, sql):
    direct.write("a.parquet", [{"net": 10}, {"net": 20}])
    gone = direct.write("b.parquet", [{"net": 3}])
    models.list_lake()
    models.scan("mart", sql)
    gone.unlink()
    direct.write("c.parquet", [{"net": 100}])
    models.list_lake()
    models.scan("mart", sql)
    assert direct.session.column("select net from mart order by net") == BY_FILE[sql]


def test_a_wrong_config_or_a_missing_column_is_named_and_the_remedy_works(direct, models, merge):
    sql = f"select day as sold_on, net from {DAYS}"
    for materialization, meta, words in [
        ("by_period", {"periode": "day"}, "mart is by_period, and its config's meta has no period. Write meta="),
        ("by_period", {"period": "week"}, "has period: 'week'. Write meta="),
        ("on_change", {"period": ["day"]}, "has period: .'day'.. Write meta="),
        ("by_period", {"period": "day"}, "must select a date in a column named day"),
    ]:
        with pytest.raises(Refusal, match=words):
            models.merge("mart", materialization, sql, **meta)
    assert merge(sql.replace("sold_on", "day")) == ("2 days", [100, 10])
    assert models.declare("plain", "table", period="weekly, by hand").config.period is None

    direct.write("a.parquet", [{"net": 10}])
    models.list_lake()
    with pytest.raises(Refusal, match="must select the column file_id"):
        models.scan("sums", f"select sum(net) from {BATCH}")
    assert models.scan("sums", f"select file_id, sum(net) from {BATCH} group by all")


def test_a_by_file_sum_keeps_the_decimal_places_of_every_file(direct, models):
    direct.write("a.parquet", [{"net": Decimal("1.25")}])
    direct.write("b.parquet", [{"net": Decimal("1.2345")}])
    models.list_lake()
    models.scan("sums", f"select file_id, sum(net) as net from {BATCH} group by all")
    assert models.rows("select net from sums") == [(Decimal("1.2345"),), (Decimal("1.25"),)]
