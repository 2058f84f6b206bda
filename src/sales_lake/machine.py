"""Facts about this machine and its disks that DuckDB does not give."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from sales_lake.errors import Refusal

UNLISTABLE_NAME = re.compile(r"[\\\udc80-\udcff]")


def resources(folder: str) -> dict[str, int]:
    """The cores that this process may use, the space left for `folder`, and Lambda's memory limit."""
    path = Path(folder).expanduser().absolute()
    existing = next(each for each in (path, *path.parents) if each.exists())
    return {
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1,
        "free_bytes": shutil.disk_usage(existing).free,
        "memory_bytes": int(os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "0")) * 2**20,
    }


class Survey(NamedTuple):
    depth: int
    files: int


def survey(root: str, most: int) -> Survey:
    """Walks the folders below `root`, at most `most` deep. Refuses entries that DuckDB would silently skip."""
    if most == 0 or not os.path.isdir(root):
        return Survey(0, 0)
    try:
        entries = list(os.scandir(root))
    except OSError as error:
        raise Refusal(f"Cannot list {root}, so its sales would be missed: {error.strerror}.") from None
    depth = files = 0
    for entry in entries:
        try:
            if UNLISTABLE_NAME.search(entry.name):
                raise Refusal(
                    f"Cannot read {entry.path!r}: its name has a backslash or is not UTF-8. "
                    "Rename it, or percent-encode the character as Hive does."
                )
            if entry.is_dir():
                below = survey(entry.path, most - 1)
                depth, files = max(depth, 1 + below.depth), files + below.files
            elif entry.is_file():
                files += 1
            else:
                raise Refusal(f"{entry.path} is a broken link, or no file. Mend or remove it.")
        except Refusal:
            # What is hidden is ignored anyway.
            if entry.name[0] not in "._":
                raise
        if depth == most:
            break
    return Survey(depth, files)
