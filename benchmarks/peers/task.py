"""What a peer is told: all that its author would know of the lake."""

import json
import sys
from typing import Literal, NamedTuple

Kind = Literal["orders", "csv", "lines", "feed", "star"]


class Task(NamedTuple):
    kind: Kind
    lake: str
    answer: str
    zone: str
    # Whether to take each row's day from its folder, and not read its time.
    trusts_folders: bool


def given_task() -> Task:
    return Task(*json.loads(sys.argv[1]))
