"""`sales-lake inspect` gives settings that read the source."""

from datetime import date
from decimal import Decimal

import pytest
import yaml
from oracle import order
from public_data import FOLDER
from test_downloads import recipe
from test_workbooks import workbook

from sales_lake.operations.inspection.printout import inspect


def settings_for(source):
    return {name.removeprefix("sales_"): value for name, value in yaml.safe_load(inspect(str(source)))["vars"].items()}


def test_it_shows_samples_and_marks_what_it_cannot_tell(direct):
    direct.write("a.csv", "Shop report\n\nOrder No;Order Date;Qty;Unit Price;Discount Pct\nA1;03/04/2024;2;1,50;10\n")
    printed = inspect(str(direct.root))
    assert "1,50" in printed
    assert {line.split(":")[0].strip() for line in printed.splitlines() if "# CHECK:" in line} == {
        *("sales_row_is", "sales_csv", "category", "country")
    }
    settings = settings_for(direct.root) | {"csv": {"date_format": "%d/%m/%Y"}}
    assert direct.read("order_text, month(day), amount, discount", **settings) == [("A1", 4, 3, Decimal("0.1"))]


def test_files_with_much_the_same_columns_are_one_table(direct):
    direct.write("a.parquet", [order("1"), order("2")])
    direct.write("b.parquet", [order("4", note="later")])
    settings = settings_for(direct.root)
    assert (settings["source"], "lookups" in settings) == (str(direct.root), False)
    assert direct.read("amount", **settings) == [1, 2, 4]


NET = {"online_retail.parquet": "9747747.934", "northwind.parquet": "1265793.0395", "contoso": "7305939.027495"}


@pytest.mark.parametrize("name", NET)
def test_the_public_data_sets_need_no_edit(direct, name):
    if not FOLDER.is_dir():
        pytest.skip(f"the public data sets are not in {FOLDER}; set PUBLIC_SALES_DATA")
    settings = settings_for(FOLDER / name)
    direct.root = settings["source"]
    net = "amount - discount" if "discount_amount" in settings["columns"] else "amount * (1 - discount)"
    assert direct.session.value(f"select sum({net}) from ({direct.lake(**settings).all_sales_rows()})") == Decimal(
        NET[name]
    )
    assert settings["row_is"] == "line"


def checks_in(source):
    return {line.split(":")[0].strip() for line in inspect(str(source)).splitlines() if "# CHECK:" in line}


def test_a_folder_with_two_tables_of_sales_returns_and_files_that_nothing_needs(direct):
    columns = "SalesOrderNumber,OrderDate,ProductKey,OrderQuantity,UnitPrice,TotalProductCost,SalesAmount"
    direct.write(
        "InternetSales.csv", f"{columns},CustomerKey\nSO1,2024-01-05,1,2,5,4,10,7\nSO1,2024-01-05,2,1,1,1,1,7\n"
    )
    direct.write("ResellerSales.csv", f"{columns},ResellerKey,Country/Region\nSO2,2024-01-06,2,3,10,9,30,1,France\n")
    direct.write("Returns.csv", "ReturnDate,ProductKey,RefundAmount\n2024-01-07,1,5\n")
    direct.write("Product.parquet", [{"ProductKey": key, "ProductCategoryKey": 10 * key} for key in (1, 2)])
    direct.write("Category.csv", "ProductCategoryKey,EnglishProductCategoryName\n10,Bikes\n20,Socks\n")
    direct.write("Employee.csv", "EmployeeKey,Name\n1,Ann\n")
    direct.write("backup.zip", "not a table")
    printed = inspect(str(direct.root))
    assert all(f"Left out: {direct.root}/{name}" in printed for name in ("Employee.csv", "backup.zip"))
    assert sorted(direct.read("source, order_text, category, country, amount, cost", **settings_for(direct.root))) == [
        ("internetsales", "SO1", "Bikes", None, 10, 4),
        ("internetsales", "SO1", "Socks", None, 1, 1),
        ("resellersales", "SO2", "Socks", "France", 30, 9),
        ("returns", None, "Bikes", None, 5, None),
    ]
    assert settings_for(direct.root)["sources"]["returns"]["row_is"] == "return"


def test_shopifys_export(direct):
    (export,), _ = recipe("Shopify's export of orders")
    direct.write("orders_export.csv", export)
    found = direct.read("order_text, country, currency, amount", **settings_for(direct.root))
    assert found[:3] == [("#1001", "US", "USD", 20), ("#1001", "US", "USD", 5), ("#1002", "CA", "USD", 10)]
    assert "sales_timezone" in checks_in(direct.root)


def test_tables_whose_key_is_id_and_sales_that_are_split_by_year(direct):
    header = "id,order_id,product_id,quantity,price\n"
    direct.write("items_2023.csv", f"{header}1,2,2,1,3\n2,2,1,1,4\n")
    direct.write("items_2024.csv", f"{header}3,1,3,1,5\n")
    direct.write("orders.csv", "id,created_at,total\n1,08.11.2024,5\n2,08.11.2023,7\n")
    direct.write("products.csv", "id,category\n1,books\n2,toys\n")
    found = direct.read("day, category, amount", **settings_for(direct.root))
    assert found == [(date(2023, 11, 8), "toys", 3), (date(2023, 11, 8), "books", 4), (date(2024, 11, 8), None, 5)]
    assert "products" in checks_in(direct.root)


@pytest.mark.parametrize(
    "rates", ["date,currency,rate\n2024-01-05,JPY,160\n", "Date,JPY,USD,\n2024-01-05,160,1.1,\n"], ids=["long", "wide"]
)
def test_rates_in_units_for_one_euro(direct, rates):
    direct.write("sales.csv", "order_id,date,amount,currency\n1,2024-01-05,10,EUR\n2,2024-01-05,1600,JPY\n")
    direct.write("rates.csv", rates)
    direct.lake(**settings_for(direct.root))
    assert direct.session.value("select 1600 * rate from main_state.rates where currency = 'JPY'") == 10
    assert "sales_rates" in checks_in(direct.root)


def test_it_repeats_what_it_was_told_and_proves_a_date_format(direct):
    direct.write("a.csv", "order_id:date:amount\n1:03/04/2024:1\n2:03/14/2024:1\n")
    given = yaml.safe_load(inspect(str(direct.root), "{delimiter: ':'}"))["vars"]
    assert given["sales_csv"] == {"delimiter": ":", "date_format": "%m/%d/%Y"}


def test_the_sheets_of_a_workbook(direct):
    orders = [
        ["Order ID", "Order Date", "Country/Region", "Category", "Sales"],
        ["A", date(2024, 1, 5), "US", "Toys", 2.5],
    ]
    place = direct.write("shop.xlsx", workbook(People=[["Person", "Region"], ["Ann", "West"]], Orders=orders))
    assert f"Left out: {place}, sheet People" in inspect(str(place))
    assert direct.read("country, amount", **settings_for(place)) == [("US", Decimal("2.5"))]
