"""Finds the files that their writer's own log does not count: parts of failed, running or replaced jobs."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sales_lake.errors import Refusal
from sales_lake.sources.files import File
from sales_lake.sources.folders import owners_of
from sales_lake.sources.names import contents_of

if TYPE_CHECKING:
    from sales_lake.sources.storage import Storage

STREAM_LOG = "_spark_metadata"
BATCH = re.compile(r"(\d+)(\.compact)?")
MARKER = re.compile(r"_(started|committed)_(?:vacuum)?(\d+)")
JOB_IN_NAME = re.compile(r"tid-(\d+)-")


def uncommitted(storage: Storage, root: str, found: list[File], subfolders: list[str], excluded: set[str]) -> set[str]:
    """The paths to ignore. `subfolders` show a stream's log while it is still empty."""
    streams = {each.removesuffix(f"{STREAM_LOG}/"): list[File]() for each in subfolders if is_stream_log(each)}
    markers = defaultdict(list)
    for file in found:
        if "/_" in file.path or file.path[0] == "_":
            folder, name = split(file.path)
            if is_stream_log(folder):
                streams.setdefault(folder.removesuffix(f"{STREAM_LOG}/"), []).append(file)
            elif MARKER.fullmatch(name):
                markers[folder].append(file)
    streams_above = {
        f"{root[len(parent) + 1 :]}/": log
        for parent, name in owners_of(root)
        if "=" in name and (log := list(storage.peek(f"{parent}/{STREAM_LOG}")))
    }
    if not (streams or streams_above or markers):
        return set()

    paths = [file.path for file in found if file.path not in excluded and contents_of(file.path) != "no data"]
    ignored = set(left_by_databricks(storage, markers, paths))
    present = {file.path for file in found}
    for folder, log in streams.items():
        in_stream = {path.removeprefix(folder): path for path in paths if path.startswith(folder)}
        ignored.update(left_by_stream(storage, log, in_stream, {path.removeprefix(folder) for path in present}))
    for way_down, log in streams_above.items():
        in_stream = {way_down + path: path for path in paths}
        ignored.update(left_by_stream(storage, log, in_stream, {way_down + path for path in present}))
    return ignored


def split(path: str) -> tuple[str, str]:
    folder, slash, name = path.rpartition("/")
    return folder + slash, name


def is_stream_log(folder: str) -> bool:
    return f"/{folder}".endswith(f"/{STREAM_LOG}/")


def read_all[Parsed](storage: Storage, files: list[File], parse: Callable[[bytes], Parsed]) -> list[Parsed]:
    def read(file: File) -> Parsed:
        with storage.open(file.location) as stream:
            try:
                return parse(stream.read())
            except ValueError, KeyError, TypeError:
                raise Refusal(
                    f"Cannot understand {file.location}, which says what its writer committed. Build again when "
                    "the writer has finished, or restore the file."
                ) from None

    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(read, files))


def left_by_stream(storage: Storage, log: list[File], paths: dict[str, str], present: set[str]) -> list[str]:
    """Spark's Structured Streaming. `paths` maps each path from the stream's folder to the path in the source.

    `present` has those from the stream's folder too, with the excluded ones.
    """
    if not paths:
        return []
    batches = {int(match[1]): file for file in log if (match := BATCH.fullmatch(split(file.path)[1]))}
    # A compact file repeats all the batches before it.
    first = max((number for number, file in batches.items() if file.path.endswith(".compact")), default=0)
    numbers = range(first, max(batches, default=-1) + 1)
    if missing := next((str(number) for number in numbers if number not in batches), None):
        raise Refusal(
            f"{split(log[0].location)[0]} lacks batch {missing}, so what Spark committed is unknown. "
            f"Restore it, or delete {STREAM_LOG} to count every file."
        )
    # The log holds whole URIs, which go out of date when the folder is moved.
    depths = {path.count("/") + 1 for path in paths}
    listed = read_all(storage, [batches[number] for number in numbers], stream_entries)
    spellings = [{"/".join(parts[-depth:]) for depth in depths} for batch in listed for parts in batch]
    committed = {path for each in spellings for path in each}
    gone = {split(path)[0]: path for each in spellings if present.isdisjoint(each) for path in each}
    left = [path for path in paths if path not in committed]
    for path in left:
        if missing := gone.get(split(path)[0]):
            raise Refusal(
                f"{STREAM_LOG} lists {missing}, which is gone, and does not list {paths[path]} beside it. If the parts "
                f"were compacted, delete {STREAM_LOG} to count every file. If that is the part of a failed task, "
                "delete it, and if its batch is still running, build again."
            )
    return [paths[path] for path in left]


def stream_entries(text: bytes) -> list[list[str]]:
    version, *lines = text.splitlines()
    if version != b"v1":
        raise ValueError(version)
    added = (entry for entry in map(json.loads, lines) if entry.get("action") != "delete")
    return [unquote(entry["path"]).split("/") for entry in added]


def left_by_databricks(storage: Storage, markers: dict[str, list[File]], paths: list[str]) -> Iterator[str]:
    """As Databricks reads a folder. A part's name holds its job's number. The part counts if no marker of that job
    is left, since VACUUM clears old ones, or if the job's commit adds it. A later commit may remove it."""
    in_use = {split(path)[0] for path in paths}
    files = [file for folder in in_use & markers.keys() for file in markers[folder]]
    jobs = {(folder, name.rpartition("_")[2]) for folder, name in (split(file.path) for file in files)}
    commits = [file for file in files if split(file.path)[1].startswith("_committed_")]
    added = set[str]()
    removed = set[str]()
    for file, (adds, removes) in zip(commits, read_all(storage, commits, commit_entries), strict=True):
        folder = split(file.path)[0]
        added.update(folder + name for name in adds)
        removed.update(folder + name for name in removes)
    for path in paths:
        folder, name = split(path)
        job = JOB_IN_NAME.search(name)
        if path in removed or (job and (folder, job[1]) in jobs and path not in added):
            yield path


def commit_entries(text: bytes) -> tuple[list[str], list[str]]:
    # The marker is empty while it is being written.
    commit = json.loads(text) if text else {"added": [], "removed": []}
    return list(commit["added"]), list(commit["removed"])
