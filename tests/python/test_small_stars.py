from decimal import Decimal

from oracle import order


def test_the_example_star_gives_the_figures_worked_out_by_hand(job):
    job.use_the_example_star()
    job.build()
    sql = "select total_orders, units, net_revenue, cost from monthly_totals where level = 'all' order by month"
    # March is 20 + 50 + 12 * 0.92, at Friday's rate for a Saturday, and 10 in a shop.
    # April is 10 - 50 + 120 * 0.9, and a refund of 10.
    assert job.tuples(sql) == [(3, 8, Decimal("91.04"), Decimal("52.44")), (2, 4, 58, 31)]
    assert job.gross_by("brand") == {"Folio": Decimal("31.04"), "Volt": 158, "Orchard": 20}
    assert job.tuples("select new_customers, returning_customers from monthly_customers order by month") == [
        (2, 0),
        (1, 1),
    ]


def test_a_new_key_reaches_rows_that_missed_an_earlier_lookup(job):
    job.write("a.parquet", [order("1", product=1), order("2", product=2)])
    (job.folder / "products.csv").write_text("product,shelf\n1,a\n")
    (job.folder / "shelves.csv").write_text("shelf,name\na,books\n")
    shelves = {"source": "shelves.csv", "key": "shelf", "match": "coalesce(products.shelf, 'other')"}
    job.settings |= {"row_is": "order", "columns": {"category": "shelves.name"}}
    job.settings["lookups"] = {"products": {"source": "products.csv", "key": "product"}, "shelves": shelves}
    job.build()
    assert job.gross_by("category") == {"books": 1, "Unknown": 2}
    (job.folder / "shelves.csv").write_text("shelf,name\na,books\nother,sundries\n")
    job.build()
    assert job.gross_by("category") == {"books": 1, "sundries": 2}
