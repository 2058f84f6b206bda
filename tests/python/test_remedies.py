"""Each refusal is met, and then each remedy that it names is followed. Others are tested beside their feature."""

import re
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from oracle import order, orders

from sales_lake.errors import Refusal
from sales_lake.given import read_settings, validated
from sales_lake.operations.seeds import read_seed

HEADER = "order_id,order_date,category,country,amount,discount_rate\n"
SALE = "1,2024-01-05,books,US,10,0\n"
GATE = ("run", "--select", "+int_gate")
LOOKUP = {"source": "a.csv", "key": "k"}
RATES = {"source": "r.csv"}

# The settings, words of their refusal, and the change that it asks for.
SETTINGS = [
    ({"columns": {"amount": "price"}}, "needs sales_row_is", {"row_is": "line"}),
    ({"row_is": "line", "columns": {"order_id": "null"}}, "needs an order_id", {"columns": {"order_id": "id"}}),
    ({"row_is": "line", "columns": {"amount": "null"}}, "needs an amount", {"columns": {"amount": "price"}}),
    (
        {"row_is": "line", "columns": {"discount_rate": "a", "discount_amount": "b"}},
        "Keep one",
        {"columns": {"discount_amount": "b"}},
    ),
    ({"row_is": "line", "columns": {"shop": "a"}}, "go in sales_dim", {"columns": {}, "dimensions": {"shop": "a"}}),
    ({"version": "v"}, "sales_version needs sales_unique_key", {"unique_key": "id"}),
    ({"is_deleted": "gone"}, "needs sales_unique_key", {"unique_key": "id", "version": "v"}),
    ({"rates": RATES}, "needs sales_currency", {"currency": "EUR"}),
    ({"currency": "EUR", "measures": {"tax": "t"}}, "is_money", {"measures": "tax: {sql: t, is_money: true}"}),
    ({"dimensions": {"my shop": "a"}}, "letters, digits and _", {"dimensions": {"my_shop": "a"}}),
    ({"lookups": {"a": LOOKUP | {"match": "a, b"}}}, "one expression", {"lookups": {"a": LOOKUP | {"match": "a"}}}),
]


@pytest.mark.parametrize(("settings", "words", "remedy"), SETTINGS, ids=[each[1] for each in SETTINGS])
def test_settings(settings, words, remedy):
    with pytest.raises(Refusal, match=words):
        validated(settings)
    assert validated(settings | remedy).model_fields_set == {*settings, *remedy}


def test_a_remote_lookup_in_ci():
    def read(**lookup):
        given = {"sales_ci_source": "fixtures", "sales_lookups": {"a": {"source": "s3://lake/a", "key": "k"} | lookup}}
        return read_settings(given.get, {}, "ci")

    with pytest.raises(Refusal, match="Give it a local ci_source"):
        read()
    assert read(ci_source="a.csv").lookups["a"].source == "a.csv"


def without(column):
    return [{name: value for name, value in order().items() if name != column}]


# The file b beside a sound one, words of its refusal, the setting that it names, and the amounts then.
FILES = [
    ("b.parquet", without("country"), '"null" if there is none', {"columns": {"country": "null"}}, [10, 10]),
    ("b.parquet", without("country"), "sales_optional_columns", {"optional_columns": "country"}, [10, 10]),
    ("b.parquet", [order(AMOUNT=1)], "letter case.*sales_exclude", {"exclude": "^b"}, [10]),
    ("b.parquet", "half written", "cannot be read as Parquet(?s:.*)sales_exclude", {"exclude": "^b"}, [10]),
    ("b.orc", "other", "is not Parquet.*sales_exclude", {"exclude": "orc$"}, [10]),
]


@pytest.mark.parametrize(("path", "rows", "words", "remedy", "amounts"), FILES, ids=range(len(FILES)))
def test_a_file_that_a_setting_mends(direct, path, rows, words, remedy, amounts):
    direct.write("a.parquet", [order()])
    direct.write(path, rows)
    with pytest.raises(Refusal, match=words):
        direct.read("amount")
    assert direct.read("amount", **remedy) == amounts


# A CSV file, words of its refusal, and the file as the message would have it.
SAVED_AGAIN = [
    (HEADER + SALE.replace("books", "a, b"), "put quotes around", HEADER + SALE.replace("books", '"a, b"')),
    (HEADER + SALE.replace("books", '"books'), "Close its quotes", HEADER + SALE.replace("books", '"books"')),
]


@pytest.mark.parametrize(("text", "words", "mended"), SAVED_AGAIN, ids=[each[1] for each in SAVED_AGAIN])
def test_a_csv_file_that_is_saved_again(direct, text, words, mended):
    direct.write("a.csv", text)
    with pytest.raises(Refusal, match=words):
        direct.read("amount")
    direct.write("a.csv", mended)
    assert direct.read("amount") == [10]


@pytest.mark.parametrize("title", ["the lookup p", "sales_rates"])
def test_a_side_tables_refusal_names_its_own_settings(direct, title):
    direct.write("a.parquet", [order(currency="USD")])
    text = "day,currency,rate,name\n2024-01-05,USD,2,\u3001\n"
    Path(direct.beside("side/sales_csv.csv", "")).write_bytes(text.encode("shift_jis"))

    def read(**keys):
        table = {"source": str(direct.folder / "side")} | keys
        if title == "sales_rates":
            return direct.read("(select rate from main_state.rates)", currency="EUR", rates=table)
        return direct.read("amount", lookups={"p": table | {"key": "currency"}}, columns={"amount": "p.rate"})

    with pytest.raises(Refusal, match=f"^sales_csv.csv is not utf-8.*`encoding` of csv in {title} "):
        read()
    assert read(csv={"encoding": "shift_jis"}) == [2]
    direct.beside("side/sales_csv.csv", text)
    direct.beside("side/twice.csv", text.replace("name", "RATE"))
    with pytest.raises(Refusal, match=f"leave it out with exclude in {title}"):
        read()
    with pytest.raises(Refusal, match=f"^exclude in {title} is not a regular expression"):
        read(exclude="(")
    assert read(exclude="twice") == [2]


def test_a_lookups_repeated_key(direct):
    direct.write("a.parquet", [order(product=1)])
    text = "product,country,name,edited\n1,US,old,1\n1,DE,new,2\n"

    def read(text, **keys):
        lookup = {"source": direct.beside("p.csv", text), "key": "product"} | keys
        return direct.read("category", lookups={"p": lookup}, columns={"category": "p.name"})

    with pytest.raises(Refusal, match=r"add columns to its key\. .* give it a version"):
        read(text)
    assert read(text, key="product, country") == ["old"]
    assert read(text, version="edited") == ["new"]
    with pytest.raises(Refusal, match="has no version"):
        read(text + "1,FR,newer,\n", version="edited")
    assert read(text + "1,FR,newer,3\n", version="edited") == ["newer"]
    assert read("product,name\n1,one\n") == ["one"]


def test_lookups_in_the_wrong_order(direct):
    direct.write("a.parquet", [order(product=1)])
    shelves = {"source": direct.beside("s.csv", "shelf,name\n7,top\n"), "key": "shelf", "match": "p.shelf"}
    products = {"source": direct.beside("p.csv", "product,shelf\n1,7\n"), "key": "product"}
    with pytest.raises(Refusal, match="must come before it"):
        direct.read("category", lookups={"s": shelves, "p": products}, columns={"category": "s.name"})
    assert direct.read("category", lookups={"p": products, "s": shelves}, columns={"category": "s.name"}) == ["top"]


def test_midnights_in_a_lookup_and_in_the_rates(direct):
    direct.write("a.parquet", [order()])
    midnight = datetime(2024, 1, 5, tzinfo=UTC)
    rows = [{"order_id": id, "day": midnight, "currency": "USD", "rate": 2} for id in range(10)]
    table = {"source": str(direct.write("../side.parquet", rows))}
    settings = {"timezone": "America/New_York", "currency": "EUR", "lookups": {"o": table | {"key": "order_id"}}}
    with pytest.raises(Refusal, match=re.escape("map order_date: timezone('UTC', o.day).")):
        direct.read("day", columns={"order_date": "o.day"}, **settings)
    settings["columns"] = {"order_date": "timezone('UTC', o.day)"}
    with pytest.raises(Refusal, match=re.escape("map day in sales_rates: timezone('UTC', day).")):
        direct.read("day", rates=table, **settings)
    settings["rates"] = table | {"day": "timezone('UTC', day)"}
    assert direct.read("day, (select min(day) from main_state.rates)", **settings) == [(date(2024, 1, 5),) * 2]


def test_a_name_with_a_space(direct):
    direct.write("a.parquet", [order(**{"Net Price": 3})])
    with pytest.raises(Refusal) as caught:
        direct.read("amount", columns="amount: Net Price")
    remedy = str(caught.value).rpartition("as in ")[2].removesuffix(".")
    assert direct.read("amount", columns=f"amount: {remedy}") == [3]


def test_a_view_in_another_zone(direct):
    direct.write("a.parquet", [order(order_date=datetime(2024, 1, 5, 23, 30, tzinfo=UTC))])
    view = direct.lake(timezone="Asia/Tokyo", columns={"order_date": "order_date::date"}).all_sales_rows()
    direct.session.run("set timezone = 'UTC'")
    with pytest.raises(Exception, match="First run: ") as caught:
        direct.session.run(view)
    direct.session.run(str(caught.value).partition("First run: ")[2])
    assert direct.session.value(f"select day from ({view})") == date(2024, 1, 6)


@pytest.mark.parametrize(
    ("given", "sql"), [("1704456000", "to_timestamp(order_date)"), ("5 1 2024", "strptime(order_date, '%d %m %Y')")]
)
def test_the_functions_that_are_offered_for_dates_take_text(direct, given, sql):
    direct.write("a.csv", HEADER + SALE.replace("2024-01-05", given))
    assert direct.read("day") == [None]
    assert direct.read("day", columns={"order_date": sql}) == [date(2024, 1, 5)]


def test_a_backslash_in_a_name_and_a_streams_broken_log(direct):
    folder = direct.write("shop=a\\b/a.parquet", [order()]).parent
    with pytest.raises(Refusal, match="percent-encode"):
        direct.read("amount")
    folder.rename(folder.with_name("shop=a%5Cb"))
    assert direct.read("dimension_shop", dimensions={"shop": "shop"}) == ["a\\b"]
    direct.write("_spark_metadata/1", "v1")
    with pytest.raises(Refusal, match="delete _spark_metadata to count every file"):
        direct.read("amount")
    shutil.rmtree(direct.root / "_spark_metadata")
    assert direct.read("amount") == [10]


def test_part_of_a_delta_table(direct):
    from deltalake import write_deltalake

    write_deltalake(direct.root, pa.Table.from_pylist([order("1"), order("2", country="DE")]), partition_by=["country"])
    direct.root /= "country=DE"
    with pytest.raises(Refusal, match="choose rows with a filter") as caught:
        direct.read("amount")
    direct.root = Path(re.search("Set sales_source to (.*?), and", str(caught.value))[1])
    assert direct.read("amount, is_included", filter="country = 'DE'") == [(2, True), (1, False)]


def test_a_seed_that_is_saved_again(tmp_path):
    file = tmp_path / "tree.csv"
    file.write_bytes(b"\x81,food\n")
    with pytest.raises(Refusal, match="Save it as UTF-8"):
        read_seed(file, ["category", "parent"])
    file.write_text("Café,food\n", encoding="utf-8-sig")
    with pytest.raises(Refusal, match="header row with the columns category and parent"):
        read_seed(file, ["category", "parent"])
    file.write_text("category,parent\nCafé,food\n", encoding="utf-8-sig")
    assert read_seed(file, ["category", "parent"]) == [["Café", "food"]]


def test_the_hints_for_rows_that_cannot_be_used(job):
    """Each remedy uncovers the next fault."""
    feed = {"updated_at": 1, "deleted_at": None, "discount": -1}
    job.write("a.parquet", orders(*["10"] * 10, **feed))
    job.write("b.parquet", [order(order_id=1) | feed | {"updated_at": None, "deleted_at": 2}])
    job.write("c.parquet", [order(order_id=11) | feed | {"amount": "1,234"}])
    columns = {"discount_amount": "discount"}
    job.settings |= {"row_is": "order", "columns": columns, "unique_key": "order_id", "version": "updated_at"}
    job.settings["is_deleted"] = "deleted_at is not null"
    log = job.refused("A delete has no version", "map -discount", command=GATE)
    job.settings["version"] = re.search(r"as in (coalesce\(.*?\))", log)[1]
    columns["discount_amount"] = "-discount"
    log = job.refused("could be two", command=GATE)
    columns["amount"] = re.search(r"\(as in (try_cast.*?\)\))\),", log)[1]
    job.build()
    assert job.value("select sum(net_revenue) from daily_sales") == 9 * 9 + 1233


def test_the_remedies_for_too_many_rejected_rows(job):
    job.write("a.parquet", orders("100", discount_rate=0))
    job.write("b.parquet", orders(*["10"] * 10, first_id=2, discount_rate=15))
    job.settings["row_is"] = "order"
    job.refused("divide a percentage by 100", "sales_filter or sales_exclude", command=GATE)
    assert job.dbt(*GATE, "--warn-error", exclude="^b").success
    assert job.dbt(*GATE, "--warn-error", filter="discount_rate <= 1").success
    job.build(columns={"discount_rate": "discount_rate / 100"})
    assert job.value("select sum(net_revenue) from daily_sales") == 185


def test_the_remedies_for_what_was_delivered_twice(job):
    lines = orders(*["1"] * 20) * 2
    shutil.copy(job.write("a.parquet", lines), job.lake / "copy.parquet")
    job.write("b.parquet", [*lines, order("0.5", order_id=99)])
    job.refused("byte for byte", "leave it out with sales_exclude", "Set sales_row_is to line", command=GATE)
    job.settings |= {"exclude": "copy", "row_is": "line"}
    job.refused("set sales_allow_repeats", command=GATE)
    job.build(allow_repeats=True)
    assert job.tuples("select total_orders, gross_revenue from daily_sales") == [(21, Decimal("80.5"))]


def test_the_remedies_for_an_iceberg_table_of_another_lake(job):
    job.settings["iceberg_catalog"] = "local"
    job.write("a.parquet", orders("1"))
    job.build()
    job.database.unlink()
    job.lake = job.folder / "other"
    job.write("a.parquet", orders("2"))
    job.settings |= {"source": "other", "export": "other_export"}
    log = job.refused("published from another lake", "Choose another sales_iceberg_namespace")
    command = re.search("`dbt build (.*?)`", log)[1].split()
    assert re.search(r"[1-9]\d* Iceberg tables", job.build(*command))
    assert "0 Iceberg tables" in job.build()
