"""A lake, its settings and its builds over time, beside what the oracle expects of them."""

import re
from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal
from operator import itemgetter

import oracle
import oracle_close
from oracle_customers import groups_of
from random_lake import COLUMNS, FEED, SERIALS, random_rows
from random_star import ALL_DAYS, CURRENCIES, CUSTOMERS, Rates, Star
from random_stores import Delta, Folder, Iceberg

MODES = [{"row_is": "order"}, {"row_is": "line"}, {"row_is": "order", **FEED}, {"row_is": "line", **FEED}]
CHOICES = {
    "timezone": ["UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata"],
    "amount_is": ["gross", "net"],
    "filter": [None, "channel != 'test'"],
    "dimensions": [None, {"channel": "channel"}],
    "as_of": ["2024-03-10", "2024-03-31", "2024-04-30"],
    "window_days": [0, 1, 30, 90],
    "calendar": ["months", "months", "4-4-5", "4-5-4", "5-4-4"],
    "year_starts": [1, 1, 2, 4, 12],
    "week_starts": ["monday", "sunday", "thursday"],
}
MEASURES = {"tip": {"sql": "tip", "is_money": True}, "weight": {"sql": "weight", "is_money": False}}
BEFORE_THE_GATE = ["int_file_summaries", "int_file_rows", "int_repeated_keys", "int_file_days", "int_findings"]
STOPS = [
    *BEFORE_THE_GATE,
    "int_gate",
    "int_spanning_orders",
    "int_accepted_sales",
    "int_row_counts",
    "int_block_counts",
    "daily_sales",
]
# With these, a few rows take every path that a large lake takes.
AS_IF_LARGE = {
    "lake.LARGE_LOOKUP_ROWS": 0,
    "by_file.ROWS_FOR_A_THREAD": 8,
    "by_file.ROWS_FOR_A_QUERY": 10,
    "commits.COMMIT_FILES": 3,
    "surveys.PRESUMED_FROM_BYTES": 0,
    "by_period.LARGE_ROWS": 0,
    "by_key.KEYS_AT_ONCE": 8,
    "blocks.SHIFT": 3,
    "blocks.IDS_IN_A_BLOCK": 8,
    "blocks.MOST_IDS_FOR_A_ROW": 1e30,
    "blocks.LEAST_ROWS_IN_A_BATCH": 0,
    "blocks.LEAST_ROWS_FOR_A_BITMAP": 0,
}
SALES = "{{ source('lake', 'sales') }}"


class History:
    def __init__(self, job, random, features, monkeypatch):
        self.job, self.random, self.features, self.settings = job, random, features, job.settings
        self.files, self.forms, self.written, self.serial = {}, {}, 0, random.choice(SERIALS)
        # What the last build that got past the checks took in.
        self.accepted = []
        self.accepted_files = {}
        self.accepted_headers = {}
        self.closed_until = date.min
        # What the last whole build reported, and whether a partial one may have reported more since.
        self.reported = {}
        self.newest_reported = date.min
        self.was_interrupted = False
        self.audited_builds = set()
        self.shelves, self.factor, self.blocked = {}, 1, None
        self.choose_settings()
        self.ending = ".csv" if "csv" in features else ".parquet"
        self.store = self.open_store(monkeypatch)
        self.rates = Rates(job, random, self.ending) if "currencies" in features else None
        is_star = "star" in features
        self.star = Star(job, random, self.ending, "versioned" in features, bool(self.rates)) if is_star else None
        if "large" in features:
            for threshold, value in AS_IF_LARGE.items():
                monkeypatch.setattr(f"sales_lake.engine.{threshold}", value)
        if "macro" in features:
            self.settings["columns"]["category"] = f"shelf({self.settings['columns'].get('category', 'category')})"
            self.edit_macro()
        if "edits" in features:
            self.model = job.project / "models/intermediate/int_batch_rows.sql"
            self.model_text = self.model.read_text()
            assert SALES in self.model_text
            self.edit_table()
            self.edit_model()

    def choose_settings(self):
        features, settings = self.features, self.settings
        settings |= {"max_rejected_share": 1, "columns": {}, **MODES[("line" in features) + 2 * ("feed" in features)]}
        settings |= {name: self.random.choice(values) for name, values in CHOICES.items()}
        self.choose_levels()
        if "measures" in features:
            settings["measures"] = MEASURES
            settings["columns"] |= {"quantity": "quantity", "cost": "cost"}
            if "currencies" in features and self.random.random() < 0.5:
                settings["columns"]["cost_currency"] = "cost_currency"
        if "customers" in features:
            settings["columns"]["customer_id"] = "customer_id"

    def open_store(self, monkeypatch):
        names = [*COLUMNS, self.serial, "quantity", "cost", "tip", "weight", "customer_id", "product"]
        if "currencies" in self.features:
            names += ["cost_currency"] if "star" in self.features else ["cost_currency", "currency"]
        if "delta" in self.features:
            return Delta(self.job.lake, names)
        if "iceberg" in self.features:
            self.settings["source"] = Iceberg.source
            return Iceberg(self.job.lake, names, monkeypatch)
        is_european = "csv" in self.features and self.random.random() < 0.5
        self.settings["csv"] = (
            {"decimal": "," if is_european else None, "fill_down": []} if "csv" in self.features else None
        )
        return Folder(self.job.lake, names, is_european)

    # What happens to a lake.

    def draw_rows(self, clock, count=None):
        random = self.random
        rows = random_rows(random, random.choice(ALL_DAYS), clock, count)
        for row in rows:
            row |= {self.serial: random.getrandbits(40), "product": random.choice([None, *range(9)])}
            row |= {"quantity": random.choice([None, 1, 2, -3]), "customer_id": random.choice(CUSTOMERS)}
            row |= {name: random.choice([None, Decimal(random.randrange(-999, 9999)) / 100]) for name in MEASURES}
            row |= {"cost": random.choice([None, *[Decimal(random.randrange(-999, 9999)) / 100] * 5])}
            row |= {name: random.choice(CURRENCIES) for name in ("currency", "cost_currency") if self.rates}
            # A table names its own files, so no tie may come down to their paths.
            if self.store.is_table and row["version"]:
                row["version"] = random.getrandbits(40)
        return rows

    def put(self, path, rows, form):
        self.store.put(path, rows, *form)
        self.files[path], self.forms[path] = rows, form

    def fill(self, path, count=None):
        clock = self.random.choice(["instant", "instant", "local", "date", "none" if "date=" in path else "date"])
        clock = "instant" if self.store.is_table else clock
        self.put(path, self.draw_rows(clock, count), (clock, self.random.random()))
        return path

    def new_path(self, folder):
        self.written += 1
        ending = self.random.choice([".csv", ".csv.gz"] if "csv" in self.features else [".parquet", ""])
        return f"{folder}{self.random.choice('amz')}{self.written}{ending}"

    def add(self, count=None):
        folder = self.random.choice([f"date={self.random.choice(ALL_DAYS):%Y-%m-%d}/"] * 4 + ["", "a [b]/"])
        return self.fill(self.new_path("" if self.store.is_table else folder), count)

    def rewrite(self):
        self.fill(self.random.choice(sorted(self.files)))

    def delete(self, path=None):
        if len(self.files) > 1:
            path = path or self.random.choice(sorted(self.files))
            self.store.delete(path)
            del self.files[path]

    def merge(self, first):
        """The first half of a compaction. Returns the files that it replaces."""
        folder, clock = folder_of(first), self.forms[first][0]
        paths = [path for path in self.files if folder_of(path) == folder and self.forms[path][0] == clock]
        self.put(self.new_path(folder), [row for path in paths for row in self.files[path]], self.forms[first])
        return paths

    def compact(self):
        if self.store.is_table:
            self.store.compact()
        else:
            for path in self.merge(self.random.choice(sorted(self.files))):
                self.delete(path)

    def freeze(self):
        self.settings["freeze_before"] = "2024-03-01" if self.frozen_until > date.min else "2024-02-01"

    def map_more(self):
        if self.random.random() < 0.5:
            self.settings["columns"]["cost"] = "cost"
        else:
            self.settings["columns"]["customer_id"] = "orders.customer_id" if self.star else "customer_id"

    def expire(self):
        still_open = {row["path"] for row in self.accepted if row["day"] >= self.frozen_until}
        for path in sorted(({row["path"] for row in self.accepted} - still_open) & set(self.files))[::2]:
            self.delete(path)

    def change_setting(self):
        name = self.random.choice(sorted(CHOICES))
        self.settings[name] = self.random.choice(CHOICES[name])
        self.choose_levels()

    def choose_levels(self):
        self.settings["levels"] = self.settings["dimensions"] and self.random.choice([None, "channel", "channel"])

    def change_mode(self):
        self.settings |= dict.fromkeys(FEED) | self.random.choice(MODES[:2] if "freeze" in self.features else MODES)

    def edit_macro(self):
        old, new = self.random.choice(["food", "books", "café"]), self.random.choice(["toys", "games", "food"])
        self.shelves = {old: new}
        self.job.execute(f"create or replace macro shelf(name) as if(name = '{old}', '{new}', name)")

    def edit_table(self):
        self.blocked = self.random.choice([country for country in ("US", "us", "DE") if country != self.blocked])
        self.job.execute(f"create or replace table blocked as select '{self.blocked}' as country")

    def edit_model(self):
        self.factor += 1
        amount = f"if(country in (select country from main.blocked), null, amount * {self.factor})"
        self.model.write_text(self.model_text.replace(SALES, f"(select * replace ({amount} as amount) from {SALES})"))

    def interrupt(self):
        """Leaves the state as a build would that died after some model, or ran only some."""
        self.prepare()
        stop = self.random.choice(STOPS)
        before, after = self.random.choice([("+", ""), ("+", ""), ("+", "+"), ("", "+"), ("", "")])
        flags = ["--full-refresh"] if self.random.random() < 0.2 else []
        outcome = self.job.dbt("run", *flags, "--select", before + stop + after)
        assert "Traceback" not in outcome.log, outcome.gist
        assert outcome.success or not before or after, outcome.gist
        self.was_interrupted = True
        if {"int_file_days", "int_gate"} <= set(re.findall(r"OK created .*? \w+\.(\w+) ", outcome.log)):
            self.accept()

    # What the oracle expects.

    @property
    def frozen_until(self):
        return date.fromisoformat(self.settings.get("freeze_before") or "0001-01-01")

    def meant_files(self):
        """The rows after the lookups, the macro and the edited model."""

        def edited(row):
            amount = None if row["amount"] is None else row["amount"] * self.factor
            is_blocked = self.blocked and row["country"] == self.blocked
            category = self.shelves.get(row["category"], row["category"])
            return row | {"category": category, "amount": None if is_blocked else amount}

        files = oracle.looked_up(self.files, self.star.lookups()) if self.star else self.files
        return {path: [edited(row) for row in rows] for path, rows in files.items()}

    def in_the_lake(self, since=date.min):
        return oracle.kept_rows(self.meant_files(), self.settings, self.rates and self.rates.rates, since)

    def kept(self):
        if not self.accepted:
            return self.in_the_lake()
        lake = groups_of(self.in_the_lake(), "day")
        frozen = groups_of([row for row in self.accepted if row["day"] < self.frozen_until], "day")
        filled = [row for day, rows in frozen.items() for row in self.filled(rows, lake[day])]
        return filled + self.in_the_lake(self.frozen_until)

    def filled(self, frozen, lake):
        own = [row for row in lake if row["path"] in {row["path"] for row in frozen}]
        if oracle_close.can_fill(frozen, lake):
            return lake
        return own if oracle_close.can_fill(frozen, own) and self.has_own_files(frozen[0]["day"]) else frozen

    def has_own_files(self, day):
        """A table lays deliveries out in files of its own, and may have mixed a frozen day's with late ones."""
        sql = f"select count(distinct mapped_fields) = 1 from main_state.int_gate where day = '{day}'"
        return not self.store.is_table or self.job.value(sql)

    def accept(self):
        self.accepted = self.kept()
        self.accepted_files = dict(self.files)
        self.accepted_headers = self.header_files()
        self.closed_until = self.frozen_until

    def header_files(self):
        """The size of each that has rows."""
        headers = self.star.headers if self.star else {}
        return {path: (self.star.folder.root / path).stat().st_size for path, rows in headers.items() if rows}

    def has_lost_headers(self):
        sizes = self.header_files()
        return any(sizes.get(path, 0) < size / 2 for path, size in self.accepted_headers.items())

    def losses(self):
        """For each reported open day, the most rows that removed or emptied files can have cost it, and all it had."""
        reported = [row for row in self.accepted if row["day"] >= max(self.frozen_until, self.closed_until)]
        before, now = Counter(row["day"] for row in reported), Counter(row["day"] for row in self.in_the_lake())
        gone = Counter(row["day"] for row in reported if not self.store.is_table and not self.files.get(row["path"]))
        gone = before if self.has_lost_headers() else gone
        return {day: (min(gone[day], before[day] - now[day]), before[day]) for day in before}

    def may_be_cut(self):
        """Whether a rewritten file can have lost over half of its open rows, and at least 10."""
        first_open_day = max(self.frozen_until, self.closed_until)
        left = {path: len(rows) for path, rows in self.files.items()}
        if first_open_day > date.min or self.has_lost_headers():
            left = Counter(row["path"] for row in self.in_the_lake(first_open_day))
        rewritten = {
            path: rows for path, rows in self.accepted_files.items() if self.files.get(path) not in (None, [], rows)
        }
        cuts = [(len(rows) - left[path], len(rows)) for path, rows in rewritten.items()]
        return not self.store.is_table and any(cut >= 10 and cut > had / 2 for cut, had in cuts)

    def reopening_loses_rows(self):
        reopened = Counter(row["day"] for row in self.accepted if self.frozen_until <= row["day"] < self.closed_until)
        return bool(reopened - Counter(row["day"] for row in self.in_the_lake()))

    def prepare(self):
        """Makes the lake one that must build. The guards stay on unless they may have cause to stop."""
        while not any(not row.get("unmatched") for row in self.in_the_lake()):
            self.add(20)
        # Under a freeze, a file that also holds frozen rows may take no open row with it.
        limit = 0 if self.frozen_until > date.min else 0.1
        has_lost = any(lost > had * limit for lost, had in self.losses().values())
        self.settings["allow_removals"] = has_lost or self.may_be_cut() or self.reopening_loses_rows()
        self.settings["allow_reopening"] = self.frozen_until < self.closed_until

    def check(self):
        self.prepare()
        self.job.build()
        self.accept()
        oracle.assert_job(self.job, self.accepted)
        self.check_audit()
        self.check_restatements()
        if self.frozen_until > date.min:
            self.check_frozen_changes()

    def check_audit(self):
        audit = self.job.rows("from lake_files where status = 'current'")
        if self.store.is_table:
            assert sum(file["rows_read"] for file in audit) == sum(map(len, self.files.values()))
        else:
            sizes = {path: len(rows) for path, rows in self.files.items()}
            assert {file["path"]: file["rows_read"] for file in audit} == sizes
        assert sum(file["rows_kept"] for file in audit) == len(self.in_the_lake())
        included = [row for _, row in oracle.included_rows(self.meant_files(), self.settings)]
        assert sum(file["rows_waiting"] for file in audit) == sum(map(oracle.is_waiting, included))
        if self.star and not self.settings.get("unique_key"):
            # A null key is not unmatched, and a row with no header has no store.
            keys = {name: column for name, column, _ in self.star.lookups()}
            missed = [name for row in included for name in row["unmatched"] if row[keys[name]] is not None]
            assert dict(self.job.tuples("select lookup, sum(row_count) from unmatched_keys group by 1")) == Counter(
                missed
            )

    def check_restatements(self):
        """Since the last whole build, the audit explains every change up to the newest day that it had reported."""
        cells = oracle_close.revenue_by_cell(oracle.marts(self.accepted, self.settings)["daily_sales"][1].items())
        before, after = (
            {key: net for key, net in each.items() if key[0] <= self.newest_reported} for each in (self.reported, cells)
        )
        expected = oracle_close.changes(before, after)
        by_day = Counter()
        for (day, _, _), change in expected.items():
            by_day[day,] += change

        def since(relation):
            rows = [row for row in self.job.rows(f"from {relation}") if row["build_id"] not in self.audited_builds]
            assert self.was_interrupted or all(row["day"] <= self.newest_reported for row in rows)
            return [row for row in rows if row["day"] <= self.newest_reported]

        restatements = since("restatements")
        assert oracle_close.added_up(since("restated_sales"), "day", "category", "country") == expected
        assert oracle_close.added_up(restatements, "day") == oracle_close.changes({}, by_day)
        assert by_day.keys() <= {(row["day"],) for row in restatements}

        self.reported = cells
        self.newest_reported = self.job.value("select max(day) from main_state.int_day_history")
        assert self.newest_reported >= max(day for day, _, _ in cells)
        self.audited_builds = {build_id for (build_id,) in self.job.tuples("select build_id from build_runs")}
        self.was_interrupted = False

    def check_frozen_changes(self):
        """A day that gained rows is reported, and none whose rows are as they were."""

        def by_day(rows):
            facts = ("category", "country", "gross", "discount", "rate", "exchange", "cost_exchange", "units", "cost")
            days = groups_of([row for row in rows if row["day"] < self.frozen_until], "day")
            return defaultdict(Counter, {day: Counter(map(itemgetter(*facts), rows)) for day, rows in days.items()})

        frozen, lake = by_day(self.accepted), by_day(self.in_the_lake())
        reported = set(self.job.tuples("select day from frozen_changes"))
        assert {day for day in lake if lake[day].total() > frozen[day].total()} <= reported
        assert all(lake[day] != frozen[day] for day in reported)

    def check_refused(self, *words, **settings):
        """The marts and exports stay as they were."""
        before = self.job.results()
        self.job.refused(*words, **settings)
        assert self.job.results() == before


def folder_of(path):
    return path[: path.rfind("/") + 1]
