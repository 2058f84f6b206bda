"""What passes between the driver and the workers."""

import json
import re
from datetime import date
from typing import NamedTuple

from sales_lake.errors import Refusal
from sales_lake.sources import Storage
from sales_lake.stores.protocol import Stored

FAILURE = "Sales Lake failed: "


class Job(NamedTuple):
    """What all the tasks of one job share."""

    snapshot: str  # The name of a DuckDB file that Spark hands to each executor.
    database: str  # The name under which the queries know it.
    zone: str
    memory_bytes: int


class Task(NamedTuple):
    query: str
    # What the driver's listing says of the objects in a store, so that a read fails if one has changed since.
    objects: list[Stored]


def task_for(query: str, locations: list[str], storage: Storage) -> Task:
    return Task(query, [remote.stored(location) for location in locations if (remote := storage.remote(location))])


class Written(NamedTuple):
    """A Parquet file in the warehouse."""

    location: str
    size_bytes: int
    types: str
    row_count: int
    days: list[tuple[int, date | None, int]]  # The rows of each reading on each day.


class WorkerFailure(Refusal):
    """Spark passes on only an error's text, so the facts travel in it as JSON."""

    def __init__(self, host: str, kind: str, message: str, task: int | None = None) -> None:
        self.kind = kind
        self.message = message
        self.task = task
        remedies = {
            "(?i)credentials| failed on |Cannot list": (
                " Each worker needs the cloud's credentials of its own, and AWS_ENDPOINT_URL if the driver has it."
            ),
            "No files found|No such file": " Each worker must see the lake and the warehouse at the driver's paths.",
            "Out of Memory": " Raise sales_spark_memory, or give each task more cores with spark.task.cpus.",
        }
        problem = message.rpartition("Refusal: ")[2].partition("\n")[0].removesuffix(" Nothing is lost: build again.")
        self.remedy = next((remedy for pattern, remedy in remedies.items() if re.search(pattern, problem)), "")
        super().__init__(f"On the Spark worker {host}: {problem.rstrip('.')}.{self.remedy}")


def failure_in(error: str) -> WorkerFailure | None:
    found = re.search(rf'{FAILURE}(\[".*\])', error)
    return WorkerFailure(*json.loads(found[1])) if found else None
