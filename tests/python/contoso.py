"""SQLBI's Contoso, a public star schema: its settings, and its rows as the oracle takes them."""

import csv
import shutil
from datetime import date
from decimal import Decimal

import oracle
import pyarrow.csv
import pyarrow.parquet as pq
from public_data import FOLDER, require_public_data

SETTINGS = {
    "row_is": "line",
    "lookups": {
        "orders": {"source": "orders.csv", "key": "OrderKey"},
        "product": {"source": "product.csv", "key": "ProductKey"},
        "store": {"source": "store.csv", "key": "StoreKey", "match": "orders.StoreKey"},
    },
    "columns": {
        "order_id": "OrderKey",
        "order_date": "orders.OrderDate",
        "customer_id": "orders.CustomerKey",
        "currency": "orders.CurrencyCode",
        "category": "product.CategoryName",
        "country": "store.CountryName",
        "amount": "Quantity * UnitPrice",
        "discount_amount": "Quantity * (UnitPrice - NetPrice)",
        "quantity": "Quantity",
        "cost": "Quantity * UnitCost",
    },
    "dimensions": {"brand": "product.Brand"},
    "currency": "EUR",
    "rates": {
        "source": "currencyexchange.csv",
        "day": "Date",
        "currency": "FromCurrency",
        "rate": "Exchange",
        "filter": "ToCurrency = 'EUR'",
    },
    "as_of": "2024-04-30",
}
SIDE_TABLES = ("orders", "product", "store", "currencyexchange")


def read(file):
    with open(file, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def write(file, rows):
    with open(file, "w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def kept_rows(job, files=None, settings=None):
    """`files` has the lines of each file, by default those of the lake."""
    orders, products, stores, rates = (read(job.folder / f"{name}.csv") for name in SIDE_TABLES)
    orders, products = {row["OrderKey"]: row for row in orders}, {row["ProductKey"]: row for row in products}
    countries = {row["StoreKey"]: row["CountryName"] for row in stores}

    def meant(line):
        header, product, quantity = orders[line["OrderKey"]], products[line["ProductKey"]], int(line["Quantity"])
        price, net_price, cost = (Decimal(line[column]) for column in ("UnitPrice", "NetPrice", "UnitCost"))
        return {
            "order_id": line["OrderKey"],
            "order_date": date.fromisoformat(header["OrderDate"]),
            "customer_id": header["CustomerKey"],
            "currency": header["CurrencyCode"],
            "category": product["CategoryName"],
            "brand": product["Brand"].strip(),  # CSV fields are trimmed.
            "country": countries[header["StoreKey"]],
            "amount": quantity * price,
            "discount_rate": None,
            "discount_amount": quantity * (price - net_price),
            "quantity": quantity,
            "cost": quantity * cost,
        }

    files = files or {file.name: read(file) for file in job.lake.iterdir()}
    files = {name: [meant(line) for line in lines if line["OrderKey"] in orders] for name, lines in files.items()}
    to_euros = [row for row in rates if row["ToCurrency"] == "EUR"]
    rates = {(row["FromCurrency"], date.fromisoformat(row["Date"])): Decimal(row["Exchange"]) for row in to_euros}
    return oracle.kept_rows(files, settings or job.settings, rates)


TILL_NAMES = {"OrderKey": "Receipt", "Quantity": "Pieces", "UnitPrice": "Price", "NetPrice": "Paid"}
SOURCES = {
    "online": {"source": "online"},
    "stores": {
        "source": "stores",
        "lookups": {"orders": SETTINGS["lookups"]["orders"] | {"match": "Receipt"}},
        "columns": {
            "order_id": "Receipt",
            "amount": "Pieces * Price",
            "discount_amount": "Pieces * (Price - Paid)",
            "quantity": "Pieces",
            "cost": "Pieces * UnitCost",
        },
    },
    "returns": {"source": "returns", "row_is": "return"},
}


class Company:
    """Online lines in Parquet, the stores' in CSV under other names, and every fortieth line returned."""

    def __init__(self, job):
        require_public_data()
        self.job = job
        job.settings |= SETTINGS | {"source": None, "sources": SOURCES, "levels": "brand", "shared_customers": True}
        for table in SIDE_TABLES:
            shutil.copyfile(FOLDER / f"contoso/{table}.csv", job.folder / f"{table}.csv")
        online_stores = {row["StoreKey"] for row in read(job.folder / "store.csv") if row["CountryName"] == "Online"}
        online = {row["OrderKey"] for row in read(job.folder / "orders.csv") if row["StoreKey"] in online_stores}
        lines = read(FOLDER / "contoso/orderrows.csv")
        self.lines = {
            "online": [line for line in lines if line["OrderKey"] in online],
            "stores": [line for line in lines if line["OrderKey"] not in online],
            "returns": lines[::40],
        }
        self.files = {source: {} for source in SOURCES}

    def deliver(self, source, half):
        """An order's lines are in both halves."""
        lines = self.files[source][str(half)] = self.lines[source][half::2]
        file = self.job.folder / f"{source}/{half}.csv"
        file.parent.mkdir(exist_ok=True)
        names = TILL_NAMES if source == "stores" else {}
        write(file, [{names.get(column, column): value for column, value in line.items()} for line in lines])
        if source == "online":
            pq.write_table(pyarrow.csv.read_csv(file), file.with_suffix(".parquet"))
            file.unlink()

    def check(self):
        kept = []
        for source, files in self.files.items():
            settings = SETTINGS
            if source == "returns":
                columns = {role: sql for role, sql in SETTINGS["columns"].items() if role != "discount_amount"}
                settings = SETTINGS | {"row_is": "return", "columns": columns}
            kept += oracle.of_source(kept_rows(self.job, files, settings), source, shares_customers=True)
        oracle.assert_marts(lambda mart: self.job.rows(f"from {mart}"), kept, self.job.settings)


def follow_the_company(job, *flags):
    company = Company(job)
    for source in SOURCES:
        company.deliver(source, 0)
    company.deliver("returns", 1)
    job.build(*flags)
    company.deliver("online", 1)
    job.build(*flags)
    assert job.files_read == 1

    company.deliver("stores", 1)
    products = read(job.folder / "product.csv")
    write(job.folder / "product.csv", [row | {"CategoryName": "Audio"} for row in products[:300]] + products[300:])
    job.build(*flags)
    company.check()
    outcome = job.operation("verify")
    assert outcome.success, outcome.gist
