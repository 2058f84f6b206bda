"""Several sources of every kind, with levels and a dated lookup, equal the oracle through random changes."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from random import Random
from zoneinfo import ZoneInfo

import oracle
from history import AS_IF_LARGE, MODES
from random_lake import COLUMNS, DAYS, random_rows
from random_stores import Folder

ZONE = "Europe/Berlin"
PRODUCTS = range(4)
NAMES = [*COLUMNS, "product", "quantity", "customer_id"]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--histories") // 6 + 1))


class Source:
    def __init__(self, folder, name, random):
        self.name = name
        self.random = random
        self.files = {}
        self.store = Folder(folder / name, NAMES)
        self.ending = random.choice([".parquet", ".parquet", ".csv"])
        self.settings = {"source": name, "amount_is": random.choice(["gross", "net"])}
        self.settings |= {"row_is": "return"} if name == "refunds" else random.choice([*MODES, MODES[1], MODES[1]])
        self.local_zone = random.choice([None, "America/New_York"])
        self.settings["timezone"] = self.local_zone

    def add(self):
        random = self.random
        clock = random.choice(["instant", "local", "date"])
        # The hours around a change of the clocks could be read in two ways.
        rows = random_rows(random, random.choice(DAYS[:4]), clock, 12)
        for row in rows:
            row |= {"product": random.choice(PRODUCTS), "quantity": 2, "customer_id": random.choice([None, 1, 2, 3])}
            if self.name == "refunds" and row["amount"]:
                row["amount"] = abs(row["amount"])
        path = f"date=2024-02-01/{random.getrandbits(30)}{self.ending}"
        self.store.put(path, rows, clock, random.random())
        self.files[path] = rows

    def remove(self):
        if len(self.files) > 1:
            path = self.random.choice(sorted(self.files))
            self.store.delete(path)
            del self.files[path]

    def time_of(self, row):
        moment = row["order_date"] or date(2024, 2, 1)
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time())
        zoned = moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(self.local_zone or ZONE))
        return zoned.astimezone(ZoneInfo(ZONE)).replace(tzinfo=None)

    def kept(self, top, products):
        files = {
            path: [row | products.at(row["product"], self.time_of(row)) for row in rows]
            for path, rows in self.files.items()
        }
        settings = top | self.settings | {"timezone": ZONE, "local_zone": self.local_zone}
        return oracle.of_source(oracle.kept_rows(files, settings), self.name, top["shared_customers"])


class Products:
    """Each product has a category and a cost from some day on."""

    def __init__(self, file, random):
        self.file = file
        self.random = random
        self.versions = {product: {} for product in PRODUCTS}
        for product in [*PRODUCTS, *PRODUCTS]:
            self.change(product)

    def change(self, product=None):
        random = self.random
        since = random.choice(DAYS[:4]) + timedelta(random.choice([0, 1]))
        values = {"category": random.choice(["books", "food", "toys"]), "cost": Decimal(random.randrange(9))}
        self.versions[random.choice(PRODUCTS) if product is None else product][since] = values
        lines = [
            f"{product},{since:%Y-%m-%d},{values['category']},{values['cost']}\n"
            for product, versions in self.versions.items()
            for since, values in versions.items()
        ]
        self.file.write_text("product,since,category,cost\n" + "".join(lines))

    def at(self, product, moment):
        versions = self.versions[product]
        return versions[max((since for since in versions if since <= moment), default=min(versions))]


def test_the_marts_equal_the_oracle_after_every_build(job, monkeypatch, seed):
    random = Random(seed)
    for threshold, value in AS_IF_LARGE.items() if seed % 3 != 2 else ():
        monkeypatch.setattr(f"sales_lake.engine.{threshold}", value)
    sources = [Source(job.folder, name, random) for name in ("web", "sales", "refunds")]
    products = Products(job.folder / "products.csv", random)
    job.settings = {
        "timezone": ZONE,
        "as_of": "2024-03-31",
        "max_rejected_share": 1,
        "allow_removals": True,
        "csv": {"fill_down": []},
        "lookups": {"products": {"source": "products.csv", "key": "product", "valid_from": "since"}},
        "columns": {"category": "products.category", "cost": "products.cost", "quantity": "quantity"},
        "dimensions": {"channel": "channel"},
        "levels": "channel",
        "shared_customers": random.random() < 0.5,
    }
    job.settings["columns"]["customer_id"] = "customer_id"
    for source in sources * 2:
        source.add()
    for step in range(3):
        present = sources if step else sources[1:]
        job.settings["sources"] = {source.name: source.settings for source in present}
        job.build()
        kept = [row for source in present for row in source.kept(job.settings, products)]
        oracle.assert_job(job, kept)
        for _ in range(3 * (step < 2)):
            source = random.choice(sources)
            random.choice([source.add, source.add, source.remove, products.change])()
    oracle.assert_sales_lines(job, kept)
    outcome = job.operation("verify")
    assert outcome.success, outcome.gist
