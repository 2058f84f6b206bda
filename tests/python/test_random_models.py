"""Models from a small grammar equal their plain SQL after late files, whether or not they take a shortcut.

Every relation of the grammar has the columns KEY, country and net, where KEY is day, month or file_id.
"""

import random
from datetime import date

import pytest
from own_models import BATCH, ORDERS, OwnModels

DAILY, MONTHLY, BUDGET = '"main"."daily"', '"main"."monthly"', '"main"."budget"'
SOURCES = {
    "day": [f"from {DAILY}", f"from {DAILY} where /* changed periods of day */ true"],
    "month": [f"from {MONTHLY}", f"select date_trunc('month', day)::date as month, country, net from {DAILY}"],
    "file_id": [f"select file_id, country, net from {BATCH}"],
}
# Steps over {a} and {b}. Those of the first list look only within a slice.
WITHIN = [
    "select KEY, country, sum(net) as net from {a} group by all",
    "select KEY, 'all' as country, max(net) as net from {a} group by 1 having count(*) > 0",
    "select KEY, country, sum(net) as net from {a} group by KEY, rollup (country)",
    "select * replace (net * 2 as net) from {a} where net > 3",
    "select KEY, country, sum(net) over (partition by KEY order by country) as net from {a}",
    "from {a} qualify rank() over (partition by country, KEY order by net) = 1",
    "select distinct on (KEY) * from {a} order by net, country",
    "select a.KEY, a.country, a.net + coalesce(b.net, 0) as net from {a} as a SIDE join {b} as b on a.KEY = b.KEY",
    "select KEY, country, coalesce(a.net, b.net) as net from {a} as a SIDE join {b} as b using (KEY, country)",
    "select a.* from {a} as a anti join {b} as b on a.KEY = b.KEY and a.net < b.net",
    f"select a.KEY, a.country, a.net + b.net as net from {{a}} as a left join {BUDGET} as b using (country)",
    f"select KEY, country, net + (select max(net) from {BUDGET}) as net from {{a}}",
    "from {a} union all by name select net, country, KEY from {b}",
    "from {a} except from {b}",
]
ACROSS = [
    "select * replace (KEY + 1 as KEY) from {a}",
    "select KEY - 31 as KEY, country, net from {a}",
    "select max(KEY) as KEY, country, sum(net) as net from {a} group by country",
    "select KEY, country, sum(net) as net from {a} group by cube (KEY, country)",
    "select KEY, country, sum(net) over (order by KEY) as net from {a}",
    "select KEY, country, sum(net) over (partition by country) as net from {a}",
    "select distinct on (country) * from {a} order by net desc, KEY",
    "from {a} order by net desc, KEY, country limit 2",
    "select KEY, country, net + (select max(net) from {b}) as net from {a}",
    "select a.KEY, a.country, sum(b.net) as net from {a} as a join {b} as b on b.KEY between a.KEY - 6 and a.KEY "
    "group by all",
    "select a.KEY, a.country, b.net from {a} as a SIDE join {b} as b on a.KEY = b.KEY + 1",
    "select a.KEY, a.country, b.net from {a} as a SIDE join {b} as b on a.KEY = b.KEY or a.net = b.net",
    "select a.KEY, country, b.net from {a} as a SIDE join {b} as b using (country)",
    "select b.KEY, a.country, a.net from {a} as a left join {b} as b on a.KEY = b.KEY and a.net < b.net",
    f"select KEY, b.country, a.net from (select KEY, country from {BUDGET}) as b SIDE join {{a}} as a using (KEY)",
    f"select a.KEY, b.country, b.net from {{a}} as a SIDE join {BUDGET} as b on a.net = b.net",
    f"from {{a}} union all select KEY, country, net from {BUDGET}",
]
DAYS = [date(2024, 1, 1), date(2024, 1, 2), date(2024, 1, 3), date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 5)]
MODELS = 12
pytestmark = pytest.mark.parametrize("seed", range(2))


def random_query(chance, key, sources, depth=2):
    if depth == 0:
        return chance.choice(sources)
    step = chance.choice(WITHIN if chance.random() < 0.7 else ACROSS)
    step = step.replace("KEY", key).replace("SIDE", chance.choice(["inner", "left", "right", "full"]))
    first = random_query(chance, key, sources, depth - 1)
    second = random_query(chance, key, sources, chance.randrange(depth))
    if chance.random() < 0.5:
        return step.format(a=f"({first})", b=f"({second})")
    # The second side is sometimes the first again.
    return f"with first as ({first}), second as ({second}) " + step.format(
        a="first", b=chance.choice(["first", "second"])
    )


def write_file(direct, chance, name, days):
    rows = [
        {"order_date": day, "country": chance.choice(["US", "DE"]), "net": chance.randrange(1, 12)} for day in days * 2
    ]
    direct.write(name, rows)


def builds(direct, chance):
    """Yields after each change of the lake: a first load, a late file, and one that takes the place of another."""
    models = OwnModels(direct)
    direct.session.run("""
        create table budget as from (
            values (date '2024-01-02', date '2024-01-01', 7, 'US', 5), ('2024-04-09', '2024-04-01', 8, 'FR', 9)
        ) as budget (day, month, file_id, country, net)
    """)
    write_file(direct, chance, "a.parquet", DAYS[:4])
    write_file(direct, chance, "b.parquet", DAYS[2:])
    write_file(direct, chance, "c.parquet", [date(2024, 1, 4), None])
    for step in ("first", "late", "replaced"):
        if step != "first":
            write_file(direct, chance, f"{step}.parquet", [chance.choice(DAYS)])
        if step == "replaced":
            (direct.root / "c.parquet").unlink()
        models.list_lake()
        daily = f"select order_date as day, country, sum(net) as net from {ORDERS} group by all"
        models.merge("daily", "on_change", daily, period="day")
        monthly = f"select date_trunc('month', day)::date as month, country, sum(net) as net from {DAILY} group by all"
        models.merge("monthly", "by_period", monthly, period="month")
        yield models


@pytest.mark.parametrize("period", ["day", "month"])
def test_by_period(direct, seed, period):
    chance = random.Random(f"{period} {seed}")
    queries = [random_query(chance, period, SOURCES[period]) for _ in range(2 * MODELS)]
    for models in builds(direct, chance):
        outcomes = [models.merge(f"m{n}", "by_period", sql, period=period) for n, sql in enumerate(queries)]
        for n, sql in enumerate(queries):
            assert models.rows(f"from m{n}") == models.rows(sql), sql
    shortcuts = [outcome for outcome in outcomes if outcome.endswith(f" {period}s") and outcome[0].isdigit()]
    assert len(queries) // 8 <= len(shortcuts) < len(queries)
    # The last change touched at most two days, and the rows with none.
    assert all(int(outcome.split()[0]) <= 3 for outcome in shortcuts)


def test_on_change(direct, seed):
    chance = random.Random(seed)
    sources = [*SOURCES["day"], f"select order_date as day, country, net from {ORDERS}"]
    queries = [random_query(chance, "day", sources) for _ in range(MODELS // 2)]
    for models in builds(direct, chance):
        for n, sql in enumerate(queries):
            models.merge(f"m{n}", "on_change", sql)
            assert models.rows(f"from m{n}") == models.rows(sql), sql
    assert {models.merge(f"m{n}", "on_change", sql) for n, sql in enumerate(queries)} == {"unchanged"}


def test_by_file(direct, seed):
    chance = random.Random(seed)
    queries = [random_query(chance, "file_id", SOURCES["file_id"]) for _ in range(MODELS)]
    for models in builds(direct, chance):
        are_batched = [models.scan(f"m{n}", sql) for n, sql in enumerate(queries)]
    readings = "select path, file_id from main_state.readings join main_state.files using (version_id) where model = ?"
    for n, sql in enumerate(queries):
        ids = dict(direct.session.rows(readings, f"model.shop.m{n}"))
        expected = []
        for file in direct.root.iterdir():
            alone = sql.replace(BATCH, f"(select {ids[file.name]} as file_id, * from read_parquet('{file}'))")
            expected += [(ids[file.name], *row[1:]) for row in direct.session.rows(alone)]
        assert models.rows(f"from m{n}") == sorted(expected, key=repr), sql
    assert len(queries) // 8 <= sum(are_batched) < len(queries)
