"""Whatever happens to the files, the settings and the builds, the marts equal the oracle's."""

from random import Random

import oracle
import pyarrow.parquet as pq
from random_lake import DAYS, FEED, random_rows, write_file

MODES = [{"row_is": "order"}, {"row_is": "line"}, {"row_is": "order", **FEED}, {"row_is": "line", **FEED}]
CHOICES = {
    "timezone": ["UTC", "America/New_York", "Europe/Berlin", "Asia/Kolkata"],
    "amount_is": ["gross", "net"],
    "filter": [None, "channel != 'test'"],
    "dimensions": [None, {"channel": "channel"}],
    "as_of": ["2024-03-10", "2024-03-31", "2024-04-30"],
    "window_days": [0, 1, 30, 90],
}
STOPS = [
    "stg_files",
    "int_file_summaries",
    "int_file_rows",
    "int_repeated_keys",
    "int_gate",
    "int_accepted_sales",
    "daily_sales",
]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("--histories")))


class History:
    def __init__(self, job, seed):
        self.job, self.random, self.files, self.clocks, self.written = job, Random(seed), {}, {}, 0
        job.settings |= {"allow_removals": True, "max_rejected_share": 1, **MODES[seed % len(MODES)]}
        job.settings |= {name: self.random.choice(values) for name, values in CHOICES.items()}

    def put(self, path, rows, clock):
        write_file(self.random, self.job.lake / path, rows, clock)
        self.files[path], self.clocks[path] = rows, clock

    def fill(self, path):
        clock = self.random.choice(["instant", "instant", "local", "date", "none" if "date=" in path else "date"])
        self.put(path, random_rows(self.random, self.random.choice(DAYS), clock), clock)

    def add(self):
        self.written += 1
        folder = self.random.choice([f"date={self.random.choice(DAYS):%Y-%m-%d}/"] * 4 + ["", "a [b]/"])
        self.fill(f"{folder}{self.random.choice('amz')}{self.written}{self.random.choice(['.parquet', ''])}")

    def rewrite(self):
        self.fill(self.random.choice(sorted(self.files)))

    def delete(self, path=None):
        if len(self.files) > 1:
            path = path or self.random.choice(sorted(self.files))
            (self.job.lake / path).unlink()
            del self.files[path]

    def compact(self):
        first = self.random.choice(sorted(self.files))
        folder, clock = first.rpartition("/")[0], self.clocks[first]
        paths = [path for path in self.files if path.rpartition("/")[0] == folder and self.clocks[path] == clock]
        self.written += 1
        self.put(f"{first}.{self.written}.parquet", [row for path in paths for row in self.files[path]], clock)
        for path in paths:
            self.delete(path)

    def change_setting(self):
        name = self.random.choice(sorted(CHOICES))
        self.job.settings[name] = self.random.choice(CHOICES[name])

    def change_mode(self):
        self.job.settings |= dict.fromkeys(FEED) | self.random.choice(MODES)

    def interrupt(self):
        """Leaves the state as a build would that died after some model, or that was refused."""
        if self.random.random() < 0.7:
            before, after = self.random.choice([("+", ""), ("+", ""), ("+", "+"), ("", "+"), ("", "")])
            self.job.dbt("run", "--select", before + self.random.choice(STOPS) + after)
        else:
            self.job.dbt("run", max_rejected_share=0, allow_removals=False)

    def check(self):
        self.job.build()
        kept = oracle.kept_rows(self.files, self.job.settings)
        oracle.assert_marts(lambda mart: self.job.rows(f"from {mart}"), kept, self.job.settings)
        exports = self.job.folder / "export"
        oracle.assert_marts(
            lambda mart: pq.read_table(exports / f"{mart}.parquet").to_pylist(), kept, self.job.settings
        )
        audit = self.job.rows("from lake_files where status = 'current'")
        assert {file["path"]: file["rows_read"] for file in audit} == {
            path: len(rows) for path, rows in self.files.items()
        }
        assert sum(file["rows_kept"] for file in audit) == len(kept)


def test_marts_equal_the_oracle_after_every_build(job, seed):
    history = History(job, seed)
    for _ in range(5):
        history.add()
    history.check()
    steps = [history.add] * 3 + [history.rewrite, history.delete] * 2
    steps += [history.compact, history.change_setting, history.change_setting, history.change_mode]
    for _ in range(2):
        history.random.choice(steps)()
        history.random.choice(steps)()
        if history.random.random() < 0.5:
            history.interrupt()
        history.random.choice(steps)()
        history.check()
