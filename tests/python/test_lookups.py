"""Lookups: their currencies, their changes, and rows that have no match."""

import os
from datetime import UTC, date, datetime

import duckdb
import pytest
from oracle import order, orders

from sales_lake.engine.lake import LOOKUP
from sales_lake.operations.reread import reread


def test_two_currencies_of_one_row_stop_unless_one_is_mapped_or_the_row_is_filtered(direct):
    direct.write("a.parquet", [order(order_id=id, product=1) for id in (1, 2)])
    lookups = {
        "products": {"source": direct.beside("products.csv", "product,currency\n1,USD\n"), "key": "product"},
        "orders": {"source": direct.beside("orders.csv", "order_id,currency\n1,usd\n2,JPY\n"), "key": "order_id"},
    }
    with pytest.raises(duckdb.Error, match=r"a.parquet has USD in the lookup products and JPY in the lookup orders"):
        direct.read("currency", lookups=lookups)
    assert direct.read("currency", lookups=lookups, columns={"currency": "orders.currency"}) == ["usd", "JPY"]
    assert direct.read("currency, is_included", lookups=lookups, filter="order_id = 1")[0] == ("USD", True)


def test_two_currency_columns_of_one_table_must_agree(direct):
    direct.write("a.parquet", [order(currency="", currency_code="JPY")])
    assert direct.read("currency") == ["JPY"]
    direct.write("b.parquet", [order(currency="USD", currency_code="JPY")])
    with pytest.raises(duckdb.Error, match="USD in the column currency and JPY in the column currency_code"):
        direct.read("currency")


def twin(direct, path, text):
    place = direct.beside(path, text)
    os.utime(place, (1e9, 1e9))
    return place


def test_a_file_of_equal_name_size_and_time_is_read_in_another_place_or_after_reread(direct):
    direct.write("a.parquet", [order(product=1)])

    def read(folder, products, rates):
        settings = {"columns": {"category": "p.name"}, "currency": "EUR"}
        settings["lookups"] = {"p": {"source": twin(direct, f"{folder}/p.csv", products), "key": "product"}}
        settings["rates"] = {"source": twin(direct, f"{folder}/r.csv", rates)}
        return direct.read("category, (select rate from main_state.rates)", **settings)

    assert read("a", "product,name\n1,old\n", "day,currency,rate\n2024-01-05,USD,2\n") == [("old", 2)]
    load = LOOKUP.get(direct.state, "p").load
    assert read("b", "name,product\nnew,1\n", "rate,currency,day\n3,USD,2024-01-05\n") == [("new", 3)]
    gate = "(select 0 as version_id, false as is_listed, null::date as day, '' as outcome)"
    reread(direct.state, gate, date(2024, 1, 5), date(2024, 1, 5), "a build")
    assert read("b", "product,name\n1,3rd\n", "day,currency,rate\n2024-01-05,USD,4\n") == [("3rd", 4)]
    # So only the sales files that hold a changed key are read again.
    assert LOOKUP.get(direct.state, "p").load == load


@pytest.mark.parametrize(
    ("filter", "optional", "expected"),
    [
        ("p.name is not null", None, [(None, False)] * 3),
        ("p.name is not null", False, [(None, False), ("2", False), (None, False)]),
        ("p.name = 'a'", None, [(None, False), ("2", True), (None, True)]),
        ("p.name = 'a'", True, [(None, False)] * 3),
    ],
)
def test_which_rows_are_unmatched_and_which_wait(direct, filter, optional, expected):
    direct.write("a.parquet", [order(promo=promo) for promo in (1, 2, None)])
    lookup = {"source": direct.beside("p.csv", "promo,name\n1,a\n"), "key": "promo", "optional": optional}
    assert direct.read("unmatched_in_p, is_waiting", lookups={"p": lookup}, filter=filter) == expected


def test_a_list_of_frauds_and_rare_promotions_never_warn_and_still_take_effect(job):
    job.write("a.parquet", orders("1", "2", "4", promo_id=None))
    (job.folder / "fraud.csv").write_text("order_id\n99\n")
    (job.folder / "promos.csv").write_text("promo_id,name\n7,spring\n")
    job.settings |= {"filter": "fraud.order_id is null", "dimensions": {"promo": "promos.name"}}
    job.settings["lookups"] = {
        "fraud": {"source": "fraud.csv", "key": "order_id"},
        "promos": {"source": "promos.csv", "key": "promo_id"},
    }
    job.build("--warn-error")
    assert job.gross == 7
    job.write("b.parquet", [order("8", order_id=4, promo_id=7), order("16", order_id=5, promo_id=None)])
    (job.folder / "fraud.csv").write_text("order_id\n99\n2\n")
    job.build("--warn-error")
    assert job.gross_by("promo") == {None: 21, "spring": 8}
    assert job.tuples("from unmatched_keys") == []


def test_the_remedies_for_rows_with_no_match(job):
    job.write("a.parquet", orders(*["1"] * 10, product="A") + orders(*["1"] * 10, first_id=11, product="B"))
    os.utime(job.lake / "a.parquet", (1e9, 1e9))
    (job.folder / "prices.csv").write_text("product,price\na,3\n")
    prices = {"source": "prices.csv", "key": "product"}
    job.settings |= {"row_is": "order", "columns": {"amount": "prices.price"}, "lookups": {"prices": prices}}
    run = {"command": ("run", "--select", "+int_gate")}
    job.refused("matches no row at all", "Check its key and match", **run)
    prices["match"] = "lower(product)"
    job.refused("10 of 20 rows wait for the lookup prices", "raise sales_max_rejected_share", **run)
    assert job.dbt(*run["command"], max_rejected_share=0.5).success
    prices["match"] = "nullif(lower(product), 'b')"
    job.refused("10 of 20 rows, such as in a.parquet", "their key is null", "coalesce", "sales_filter", **run)
    assert job.dbt(*run["command"], "--warn-error", filter="product != 'B'").success
    job.build("--warn-error", columns={"amount": "coalesce(prices.price, amount)"})
    assert job.gross == 40


def test_the_remedy_for_midnights_builds(job):
    for number in range(2):
        rows = orders(*["1"] * 9, first_id=10 * number, order_date=datetime(2024, 1, 5, tzinfo=UTC))
        job.write(f"{number}.parquet", rows)
    job.settings |= {"timezone": "America/New_York", "row_is": "order"}
    job.refused("map order_date: timezone('UTC', order_date).", command=("run",))
    job.build(columns={"order_date": "timezone('UTC', order_date)"})
    assert job.gross_by("day") == {"2024-01-05": 18}
