"""What happened to the files' rows decides whether a build stops."""

import shutil

from oracle import order, orders

CHECKS = ("run", "--no-write-json", "--select", "+int_findings")
JANUARY_5, JANUARY_6 = "2024-01-05", "2024-01-06"


class Trials:
    """Each trial changes the lake that was accepted, and runs the checks but not the gate."""

    def __init__(self, job):
        self.job = job
        job.build()
        shutil.copytree(job.lake, job.folder / "accepted")

    def lay_out(self, files):
        shutil.rmtree(self.job.lake)
        shutil.copytree(self.job.folder / "accepted", self.job.lake)
        for path, rows in files.items():
            if rows is None:
                (self.job.lake / path).unlink()
            else:
                self.job.write(path, rows)

    def passes(self, files, **settings):
        self.lay_out(files)
        outcome = self.job.dbt(*CHECKS, **settings)
        assert outcome.success, outcome.gist

    def stops(self, files, *words, **settings):
        self.lay_out(files)
        self.job.refused(*words, "SALES_ALLOW_REMOVALS=true", command=CHECKS, **settings)


def paid(count, day, first_id):
    return orders(*["10"] * count, day=day, first_id=first_id, status="paid")


def cancelled(rows):
    return [row | {"status": "cancelled"} for row in rows]


def test_files_that_are_replaced_under_new_names(job):
    job.settings["filter"] = "status = 'paid'"
    quiet, month = paid(6, JANUARY_5, 1), paid(6, "2024-02-05", 100) + paid(60, "2024-02-06", 200)
    job.write("quiet.parquet", quiet)
    job.write("month.parquet", month)
    trials = Trials(job)
    trials.passes({"quiet.parquet": None, "new.parquet": cancelled(quiet[:1]) + quiet[1:]})
    trials.passes({"quiet.parquet": None, "new.parquet": paid(1, JANUARY_6, 1) + quiet[1:]})
    trials.passes({"quiet.parquet": None}, freeze_before="2024-02-01")
    trials.passes({"month.parquet": None, "new.parquet": month[1:]})
    # Half of the parts have landed; the next day's file has one late row; the oldest day fell out of a download.
    trials.stops({"quiet.parquet": None, "new.parquet": quiet[:3]}, "3 of their 6 rows")
    trials.stops({"quiet.parquet": None, "new.parquet": quiet[:3] + paid(40, JANUARY_6, 300)}, "3 of their 6 rows")
    trials.stops({"month.parquet": None, "new.parquet": month[6:] + paid(6, "2024-02-07", 300)}, "6 of their 6 rows")


def test_files_that_are_rewritten_in_place(job):
    job.settings["filter"] = "status = 'paid'"
    rows, few = paid(500, JANUARY_5, 1) + paid(500, "2024-02-05", 501), paid(10, "2024-02-06", 2000)
    job.write("orders.parquet", rows)
    job.write("few.parquet", few)
    trials = Trials(job)
    trials.passes({"orders.parquet": rows[:500], "few.parquet": few[:1]})
    trials.passes({"orders.parquet": cancelled(rows[50:]) + rows[:50]})
    trials.passes({"orders.parquet": rows[:50], "archive.parquet": rows[50:]})
    trials.passes({"orders.parquet": rows[600:]}, freeze_before="2024-02-01")
    trials.stops({"orders.parquet": rows[:499], "next.parquet": paid(600, "2024-02-07", 3000)}, "501 of their 1000")
    trials.stops({"orders.parquet": rows[:50]}, "lost 950 of their 1000 rows (such as orders.parquet)")
    job.build(allow_removals=True)
    assert job.gross == 600


def test_a_feed_may_drop_its_old_versions(job):
    job.settings |= {"unique_key": "order_id", "version": "version"}
    job.write("a.parquet", [order(version=version) for version in range(30)])
    Trials(job).passes({"a.parquet": [order(version=29)]})

    job.settings |= {"unique_key": None, "version": None}
    job.refused("Build once without sales_freeze_before", command=CHECKS, freeze_before="2024-02-01")
    job.build()
    job.build(freeze_before="2024-02-01")
    assert job.gross == 10


def test_a_lookups_file_is_blamed_only_for_the_rows_that_it_strands(job):
    def headers(ids, **changes):
        return [{"order_id": id, "placed": JANUARY_5, "version": 1, "deleted": False} | changes for id in ids]

    job.settings |= {"row_is": "line", "exclude": "headers|products", "max_rejected_share": 1}
    job.settings["columns"] = {"order_date": "orders.placed", "category": "products.shelf"}
    job.settings["lookups"] = {
        "orders": {"source": "lake/headers", "key": "order_id", "version": "version", "is_deleted": "deleted"},
        "products": {"source": "lake/products", "key": "product"},
    }
    products = [{"product": 1, "shelf": "books"}]
    job.write("lines.parquet", orders(*["10"] * 6, product=1))
    job.write("headers/1.parquet", headers([1]))
    job.write("headers/2.parquet", headers([2, 3, 4, 5, 6]))
    job.write("products/old.parquet", products)
    trials = Trials(job)
    deletion = {"headers/3.parquet": headers([1], version=2, deleted=True)}
    more = [*products, {"product": 2, "shelf": "toys"}]
    trials.passes(deletion | {"products/old.parquet": None, "products/new.parquet": more})
    trials.passes(deletion | {"headers/2.parquet": None, "headers/new.parquet": headers([2, 3, 4, 5, 6])})
    trials.stops({"headers/2.parquet": None}, "5 of their 6 rows", "lookup orders: 2.parquet")
    trials.stops({"headers/2.parquet": None, "headers/3.parquet": headers([7, 8, 9, 10, 11])}, "5 of their 6 rows")
    trials.stops({"headers/2.parquet": headers([2])}, "4 of their 6 rows")
