"""Decides which files of a plain folder are data, and refuses a folder whose sales would be miscounted."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from time import sleep, time

from sales_lake.errors import Refusal
from sales_lake.sources.files import File, Format, Listing
from sales_lake.sources.names import Contents, contents_of

ICEBERG_FORM = "iceberg://catalog/namespace.table"
ICEBERG_METADATA = re.compile(r"\.metadata\.json|-m\d+\.avro$|^snap-.*\.avro$")
TABLE_MARKER = re.compile(r"/(_delta_log/|\.hoodie|metadata/[^/]*\.metadata\.json)")


def classify(root: str, found: list[File], excluded: set[str], uncommitted: set[str], setting: str) -> Listing:
    files = []
    paths: dict[Contents, list[str]] = defaultdict(list)
    for file in found:
        if file.path in excluded:
            file = file._replace(kind="excluded")
        elif file.path in uncommitted:
            file = file._replace(kind="ignored")
        else:
            contents = contents_of(file.path.lstrip("._") if file.location == root else file.path)
            paths[contents].append(file.path)
            if contents == "no data":
                file = file._replace(kind="ignored")
            elif contents == "text or prose" and file.location != root:
                file = file._replace(kind="unsure")
        files.append(file)

    if not files:
        raise Refusal(f"{setting} {root} does not exist, or is empty. Check the path, and that the lake is mounted.")
    refuse_tables(root, files, setting)
    if not any(file.kind in ("data", "unsure") for file in files):
        suspects = "the path and sales_exclude" if excluded else "the path"
        suspects = "its writer, which has committed none of them" if uncommitted else suspects
        raise no_data_files(root, setting, suspects)
    return Listing(root, files, format_of(paths, setting))


def no_data_files(root: str, setting: str, suspects: str = "the path") -> Refusal:
    return Refusal(f"{setting} {root} has no data files, only ignored ones. Check {suspects}.")


def leave_out(what: str, setting: str) -> str:
    return f"leave {what} out with sales_exclude" if setting == "sales_source" else f"move {what} out of {setting}"


def format_of(paths: dict[Contents, list[str]], setting: str) -> Format:
    is_mostly_text = len(paths["text"]) > len(paths["parquet"])
    is_text = is_mostly_text or bool(paths["text or prose"] and not paths["parquet"])
    format: Format = "text" if is_text else "parquet"
    if strays := paths["other data"] + paths["parquet" if is_text else "text"]:
        raise stray(strays, format, setting)
    return format


def stray(paths: list[str], format: Format, setting: str) -> Refusal:
    expected = "CSV or Excel like the other files" if format == "text" else "Parquet"
    return Refusal(
        f"{min(paths)} is not {expected}, so its sales would be missed ({len(paths)} such file(s)). Convert it, or "
        f"{leave_out('it', setting)}."
    )


def refuse_tables(root: str, files: list[File], setting: str) -> None:
    markers = (TABLE_MARKER.search(f"/{file.path}") for file in files if file.kind != "data")
    for folder in sorted({marker.string[1 : marker.start() + 1] for marker in markers if marker}):
        if any(file.kind == "data" and file.path.startswith(folder) for file in files):
            otherwise = f" Or {leave_out('the whole folder', setting)}." if folder else ""
            raise Refusal(
                f"{root}/{folder} is a Delta, Iceberg or Hudi table, whose folder keeps replaced files that would "
                f"count twice. Set {setting} to a Delta table's own folder, or to {ICEBERG_FORM}. Export a Hudi "
                f"table as plain Parquet.{otherwise}"
            )


def owners_of(root: str) -> Iterator[tuple[str, str]]:
    """Each folder above `root` that a writer may have filled it from, with the name of its next folder down.

    Writers make only partitions, hidden folders, Delta's two-letter prefixes and Iceberg's `data`.
    So a lake with any other name costs no look at its parents.
    """
    parent, _, name = root.rpartition("/")
    is_below_top = parent and not parent.endswith(":/")
    if is_below_top and ("=" in name or name.startswith("_") or len(name) == 2 or name == "data"):
        yield parent, name
        if name != "data":
            yield from owners_of(parent)


def refuse_part_of_table(root: str, peek: Callable[[str], Iterator[File]], setting: str) -> None:
    for parent, name in owners_of(root):
        if name != "data":
            is_table = any(peek(f"{parent}/_delta_log"))
            kind = "Delta"
            source = parent
        else:
            names = (file.path for file in islice(peek(f"{parent}/metadata"), 100))
            is_table = any(map(ICEBERG_METADATA.search, names))
            kind = "Iceberg"
            source = ICEBERG_FORM
        if is_table:
            raise Refusal(
                f"{root} is inside the {kind} table {parent}, and keeps replaced files that would count twice. "
                f"Set {setting} to {source}, and choose rows with a filter."
            )


def wait_out_coarse_times(files: list[File]) -> None:
    """Where times are whole seconds (clouds, some disks), a file rewritten within the second in which it was read
    would look unchanged for ever. Reading after that second has passed rules it out."""
    now = time()
    times_us = (file.modified_us for file in files if file.kind != "ignored")
    seconds = {time_us // 10**6 for time_us in times_us if time_us % 10**6 == 0}
    if recent := [second for second in seconds if abs(second - now) <= 1]:
        sleep(max(recent) + 1.1 - now)
