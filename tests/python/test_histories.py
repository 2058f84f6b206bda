"""Whatever happens to the files, the settings and the builds, the marts equal the oracle's.

A build may be refused only in an accident, which says what the refusal must name. Every other build must pass.
"""

from random import Random

import oracle
import pytest
from history import History, folder_of

# The first histories have every feature and accident between them. Later ones draw theirs.
PLANS = [
    ("", "unmount"),
    ("line large measures customers", "rerun"),
    ("feed measures customers currencies", "delete_without_version"),
    ("line feed star versioned customers currencies", "lose_rates"),
    ("freeze measures currencies customers", "change_currency"),
    ("line star large freeze measures customers currencies", "unmount_headers"),
    ("feed csv macro measures", "rerun"),
    ("line feed delta customers", "interrupt"),
    ("iceberg measures currencies", "interrupt"),
    ("line csv star customers currencies", "repeat_key"),
    ("line freeze edits", "half_compaction"),
    ("line feed macro", "visit_demo"),
    ("freeze line", "reopen"),
    ("freeze csv", "cut_short"),
]
SHARES = {"line": 0.5, "feed": 0.35, "measures": 0.6, "customers": 0.6, "currencies": 0.5, "star": 0.45}
SHARES |= {"versioned": 0.5, "large": 0.5, "freeze": 0.5, "macro": 0.2, "edits": 0.08}


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--histories")))


def draw_features(random):
    features = {name for name, share in SHARES.items() if random.random() < share}
    features.add(random.choice(["parquet"] * 4 + ["csv", "csv", "delta", "iceberg"]))
    return features - {"freeze"} if "feed" in features else features


class Accidents:
    """Each builds once while the lake is wrong, and then puts it right."""

    def __init__(self, history):
        self.history, self.settings = history, history.settings

    def possible(self):
        history = self.history
        conditions = {
            "interrupt": True,
            "visit_demo": True,
            "reopen": "freeze" in history.features,
            "cut_short": not history.store.is_table,
            "rerun": not history.store.is_table,
            "half_compaction": not history.store.is_table,
            "unmount": not history.store.is_table,
            "delete_without_version": self.settings.get("unique_key"),
            "lose_rates": history.rates,
            "change_currency": history.rates and "freeze" in history.features,
            "unmount_headers": history.star,
            "repeat_key": history.star,
        }
        possible = [name for name, is_possible in conditions.items() if is_possible]
        return possible + [name for name in possible if name in ("interrupt", "reopen")]

    def interrupt(self):
        self.history.add()
        self.history.change_setting()
        if self.history.star:
            self.history.star.change_dimensions()
        self.history.interrupt()

    def visit_demo(self):
        job = self.history.job
        job.use_a_small_demo()
        job.build("--select", "+stg_orders", source="demo")
        job.settings = self.settings

    def reopen(self):
        history = self.history
        self.settings["freeze_before"] = history.random.choice([None, "2023-04-01"])
        history.check_refused("sales_allow_reopening")
        if history.reopening_loses_rows():
            history.check_refused("Reopening would cost", allow_reopening=True, allow_removals=False)
        history.check()

    def cut_short(self):
        history = self.history
        path = history.add(60)
        history.check()
        open_rows = sum(row["path"] == path for row in history.in_the_lake(history.frozen_until))
        history.put(path, history.files[path][:3], history.forms[path])
        if open_rows >= 13:
            history.check_refused(f"(such as {path}), and no other file has them", allow_removals=False)

    def large_file(self):
        """One with enough orders that count to be taken for a copy. A feed needs none."""
        least = 1 if self.settings.get("unique_key") else 10
        kept = self.history.in_the_lake()
        for path in self.history.files:
            if len({row["order_id"] for row in kept if row["path"] == path} - {None}) >= least:
                return path
        self.history.add(40)
        return self.large_file()

    def check_repeats(self):
        """In a feed a row that comes again is no harm."""
        if self.settings.get("unique_key"):
            self.history.check()
        else:
            self.history.check_refused("repeat those of other files", "sales_unique_key", "sales_allow_repeats")

    def rerun(self):
        history, first = self.history, self.large_file()
        again, form = history.new_path(folder_of(first)), history.forms[first]
        history.put(again, history.files[first] + history.draw_rows(form[0], 1), form)
        self.check_repeats()
        history.delete(history.random.choice([first, again]))

    def half_compaction(self):
        history, first = self.history, self.large_file()
        form = history.forms[first]
        history.put(history.new_path(folder_of(first)), history.draw_rows(form[0], 8), form)
        replaced = history.merge(first)
        self.check_repeats()
        for path in replaced:
            history.delete(path)

    def check_loss(self, unsure_days):
        """It must stop where a day loses most of its rows, and no new ones can be taken for them."""
        if any(lost > max(1, had / 2) and day not in unsure_days for day, (lost, had) in self.history.losses().items()):
            self.history.check_refused("SALES_ALLOW_REMOVALS=true", allow_removals=False)
        else:
            self.history.check()

    def unmount(self):
        history = self.history
        folder = folder_of(history.random.choice(history.accepted)["path"])
        away = {path: rows for path, rows in history.files.items() if folder_of(path) == folder}
        new = history.fill(history.new_path("mounted/"), 20)
        for path in away:
            (history.job.lake / path).rename(history.job.folder / path.replace("/", "-"))
            del history.files[path]
        zone = self.settings["timezone"]
        self.check_loss({oracle.local_day(row, new, zone) for row in history.meant_files()[new]})
        for path, rows in away.items():
            (history.job.folder / path.replace("/", "-")).rename(history.job.lake / path)
            history.files[path] = rows

    def unmount_headers(self):
        star = self.history.star
        path = max(star.headers, key=lambda path: len(star.headers[path]))
        (star.folder.root / path).rename(self.history.job.folder / "away")
        rows = star.headers.pop(path)
        # An order whose older header takes over is not lost.
        self.check_loss(self.history.losses() if star.is_versioned else ())
        (self.history.job.folder / "away").rename(star.folder.root / path)
        star.headers[path] = rows

    def delete_without_version(self):
        history = self.history
        path = history.add(3)
        history.files[path][0] |= {"key": 1, "version": None, "deleted": True}
        history.put(path, history.files[path], history.forms[path])
        history.check_refused("A delete has no version")
        history.delete(path)

    def lose_rates(self):
        history, rates = self.history, self.history.rates
        whole = rates.rates
        while not any(row["currencies"][0] == "USD" for row in history.in_the_lake(history.frozen_until)):
            history.add(20)
            if history.star:
                history.star.change_headers()
        rates.rates = {key: rate for key, rate in whole.items() if key[0] != "USD"}
        rates.write()
        with pytest.raises(oracle.NoRate):
            history.kept()
        history.check_refused("no rate for USD on 202")
        rates.rates = whole
        rates.write()

    def change_currency(self):
        if any(row["day"] < self.history.frozen_until for row in self.history.accepted):
            rates = self.history.settings["rates"] | {"base": "EUR"}
            self.history.check_refused("sales_currency cannot change", currency="USD", rates=rates)

    def repeat_key(self):
        star = self.history.star
        star.write_dimensions([{"product": min(star.products), "category": "other"}])
        self.history.check_refused("lookup products", f"key {min(star.products)} repeats")
        star.write_dimensions()


def live(history):
    """A few ordinary events, and one for each feature."""
    random, features, star = history.random, history.features, history.star
    steps = [history.add] * 3 + [history.rewrite, history.delete] * 2
    steps += [history.compact, history.change_setting, history.change_setting, history.change_mode]
    if "freeze" in features:
        history.freeze()
        history.expire()
        if random.random() < 0.4:
            history.map_more()
    # Some builds have no other change, which could hide that a lookup, a rate or a macro went unseen.
    events = random.choices(steps, k=random.choice([0, 3, 3]) if star or history.rates or history.shelves else 3)
    if star:
        changes = [star.deliver_headers, star.change_headers, star.change_dimensions]
        events += random.sample([*changes * 2, star.lose_headers], 2)
    events += [history.rates.correct] if history.rates else []
    events += [history.edit_macro] if "macro" in features and random.random() < 0.7 else []
    if "edits" in features:
        events.append(history.edit_table if history.factor > 2 else history.edit_model)
    for event in events:
        event()


def test_marts_equal_the_oracle_after_every_build(request, monkeypatch, seed):
    random = Random(seed)
    features, accident = (set(PLANS[seed][0].split()), PLANS[seed][1]) if seed < len(PLANS) else (None, None)
    features = draw_features(random) if features is None else features
    if request.config.getoption("--large"):
        features.add("large")
    job = request.getfixturevalue("own_job" if "edits" in features else "job")
    history = History(job, random, features, monkeypatch)
    for count in (24, 8, None, None, None, None):
        history.add(count)
    history.check()
    live(history)
    history.check()

    accidents = Accidents(history)
    possible = accidents.possible()
    accident = accident if accident in possible else random.choice(possible)
    print("Features:", sorted(features), "Accident:", accident)
    getattr(accidents, accident)()
    live(history)
    history.check()

    oracle.assert_sales_lines(job, history.in_the_lake())
    # verify knows the rules as they are shipped.
    if seed % 3 == 2 and "edits" not in features:
        outcome = job.operation("verify")
        assert outcome.success, outcome.gist
