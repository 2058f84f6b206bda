"""A sale takes the row of a lookup that held at its time."""

from datetime import datetime

import pytest
from oracle import order

from sales_lake.errors import Refusal

HEADER = "product,since,until,category\n"
TIMES = ["2023-06-01", "2024-01-31 23:00", "2024-02-01", "2024-02-29 12:00", "2024-03-01", "2030-01-01"]


def categories(direct, rows, **lookup):
    direct.write("a.parquet", [order(order_date=datetime.fromisoformat(time), product=1) for time in TIMES])
    file = direct.folder / "products.csv"
    file.write_text(HEADER + rows)
    lookup = {"source": str(file), "key": "product", "valid_from": "since", "valid_to": "until"} | lookup
    found = direct.read("category", lookups={"p": lookup}, columns={"category": "p.category"})
    return "".join(category or "-" for category in found)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,2024-01-01,,a\n1,2024-02-01,,b\n", "aabbbb"),
        ("1,2024-02-01,9999-12-31,b\n1,,2024-02-01,a\n", "aabbbb"),
        ("1,2024-01-01,2024-01-31,a\n1,2024-02-01,2024-02-29,b\n1,2024-03-01,,c\n", "aabbcc"),
        ("1,2024-01-01,2024-01-31,a\n1,2024-03-01,2024-03-02,c\n", "a---c-"),
        ("1,2024-01-01,,a\n1,2024-02-29 12:00,2024-03-01,b\n", "aaab--"),
        ("1,2024-01-01,,a\n1,2024-01-01,,a\n2,2024-01-01,,z\n", "aaaaaa"),
    ],
)
def test_each_sale_has_the_row_of_its_time(direct, rows, expected):
    assert categories(direct, rows) == expected


def test_doubtful_rows_stop_the_build_and_the_remedies_work(direct):
    rows = "1,2024-01-01,,a\n1,2024-02-01,,b\n"
    with pytest.raises(Refusal, match=r"repeats with other values.* give the lookup a valid_from.* give it a version"):
        categories(direct, rows, valid_from=None, valid_to=None)
    assert categories(direct, rows, valid_to=None) == "aabbbb"

    rows += "1,2024-02-01,,c\n"
    with pytest.raises(Refusal, match=r"the key 1 has two rows with one valid_from, in products.csv"):
        categories(direct, rows)
    assert categories(direct, rows, version="ascii(category)") == "aacccc"

    with pytest.raises(Exception, match=r'products.csv has "soon", which is no date'):
        categories(direct, "1,2024-01-01,soon,a\n")
    assert categories(direct, "1,2024-01-01,soon,a\n", valid_to="nullif(until, 'soon')") == "aaaaaa"


def test_a_new_version_reads_only_the_files_that_it_affects(job):
    job.write("jan.parquet", [order("1", product=1)])
    job.write("feb.parquet", [order("2", "2024-02-05", order_id=2, product=1)])
    job.write("other.parquet", [order("4", "2024-02-06", order_id=3, product=2)])
    (job.folder / "orders.csv").write_text("order_id,at\n1,2024-01-05 10:00\n2,2024-02-05 10:00\n3,2024-02-06 10:00\n")
    products = job.folder / "products.csv"
    products.write_text(HEADER + "1,2024-01-01,,books\n2,2024-01-01,,food\n")
    dated = {"source": "products.csv", "key": "product", "valid_from": "since"}
    headers = {"source": "orders.csv", "key": "order_id"}
    job.settings |= {"row_is": "order", "columns": {"category": "products.category", "order_date": "orders.at"}}
    job.refused("uses orders, which must come before", command=("run",), lookups={"products": dated, "orders": headers})
    job.settings["lookups"] = {"orders": headers, "products": dated}
    job.build()
    products.write_text(products.read_text() + "1,2024-02-05 09:00,,toys\n")
    job.build()
    assert (job.gross_by("category"), job.files_read) == ({"books": 1, "toys": 2, "food": 4}, 1)
