"""Drops old states of a table, and the files that only they used.

Every commit rewrites the list of all snapshots, so their number must not grow with the number of builds.
"""

# mypy knows the fields of pyiceberg's models only by their hyphenated aliases.
# mypy: disable-error-code="call-arg"

import itertools
import json
import time

from pyiceberg.table import Table
from pyiceberg.table.refs import MAIN_BRANCH
from pyiceberg.table.snapshots import Snapshot
from pyiceberg.table.update import RemoveSnapshotRefUpdate, RemoveSnapshotsUpdate, SetPropertiesUpdate, TableUpdate
from pyiceberg.utils.concurrent import ExecutorFactory

from sales_lake.publish.iceberg.catalog import BUILD_ID, REPLACED_AT, replaced_at, states_of, summary_value
from sales_lake.publish.iceberg.commits import commit, delete_files, may_delete

RECENT_STATES = 24
DAY_MS = 86_400_000
LINE = "sales-lake.line"


def expire_states(table: Table, keep_days: int) -> None:
    states = states_of(table)
    expired = expired_states(table, states, keep_days, time.time() * 1000) if may_delete(table) else []
    if not expired:
        return
    tags = {summary_value(state, BUILD_ID) for state in expired}
    pinned = {ref.snapshot_id for name, ref in table.refs().items() if name not in tags}
    unused = [state for state in expired if state.snapshot_id not in pinned]
    updates: list[TableUpdate] = [RemoveSnapshotRefUpdate(ref_name=tag) for tag in tags]
    # Older REST servers take only one snapshot in an update.
    updates += [RemoveSnapshotsUpdate(snapshot_ids=[state.snapshot_id]) for state in unused]
    updates.append(SetPropertiesUpdate(updates={REPLACED_AT: json.dumps(gaps_after(table, states, tags))}))
    commit(table, updates, lambda: not tags & table.refs().keys())
    unused = [state for state in unused if not table.snapshot_by_id(state.snapshot_id)]
    delete_files(table, files_of(table, unused) - files_of(table, possible_sharers(table, unused)))


def expired_states(table: Table, states: list[Snapshot], keep_days: int, now_ms: float) -> list[Snapshot]:
    """Of the states that were current in the last `keep_days` days, the newest stay, and the last of each UTC day."""
    main = table.refs()[MAIN_BRANCH]
    least = main.min_snapshots_to_keep or int(table.properties.get("history.expire.min-snapshots-to-keep", 1))
    age_ms = main.max_snapshot_age_ms or int(table.properties.get("history.expire.max-snapshot-age-ms", 0))
    ends = replaced_at(table)
    expired = []
    for number, (state, following) in enumerate(itertools.pairwise(states)):
        end_ms = ends.get(summary_value(state, BUILD_ID), following.timestamp_ms)
        newer = len(states) - number - 1
        is_demanded = newer < least or (age_ms and state.timestamp_ms > now_ms - age_ms)
        is_wanted = newer < RECENT_STATES or state.timestamp_ms // DAY_MS < end_ms // DAY_MS
        if not is_demanded and not (is_wanted and end_ms > now_ms - keep_days * DAY_MS):
            expired.append(state)
    return expired


def gaps_after(table: Table, states: list[Snapshot], expired_tags: set[str]) -> dict[str, int]:
    """When each remaining state was replaced, if by one that is gone. Time travel must not read it for later times."""
    ends = {
        summary_value(state, BUILD_ID): following.timestamp_ms
        for state, following in itertools.pairwise(states)
        if summary_value(following, BUILD_ID) in expired_tags
    }
    remaining = table.refs().keys() - expired_tags
    return {tag: end_ms for tag, end_ms in (ends | replaced_at(table)).items() if tag in remaining}


def line_of_next_state(table: Table, build_id: str) -> str:
    """A line is a run of states that each replaced the one before, with no rollback or other writer between."""
    parent = table.current_snapshot()
    is_straight = parent and parent.sequence_number == table.metadata.next_sequence_number() - 1 > 0
    return (summary_value(parent, LINE) if parent and is_straight else "") or build_id


def possible_sharers(table: Table, removed: list[Snapshot]) -> list[Snapshot]:
    """Within a line a dropped file never comes back, so there only the nearest remaining states need be read."""
    sharers: dict[int, Snapshot] = {}
    for state in removed:
        line = summary_value(state, LINE)
        in_line = {
            each.sequence_number or 0: each for each in table.snapshots() if line and summary_value(each, LINE) == line
        }
        before = [number for number in in_line if number < (state.sequence_number or 0)]
        nearest = {max(before, default=None), min(in_line.keys() - before, default=None)}
        distant = {each.snapshot_id for number, each in in_line.items() if number not in nearest}
        sharers |= {each.snapshot_id: each for each in table.snapshots() if each.snapshot_id not in distant}
    return list(sharers.values())


def files_of(table: Table, snapshots: list[Snapshot]) -> set[str]:
    pool = ExecutorFactory.get_or_create()
    lists = pool.map(lambda snapshot: snapshot.manifests(table.io), snapshots)
    manifests = {each.manifest_path: each for each in itertools.chain.from_iterable(lists)}
    entries = pool.map(lambda manifest: manifest.fetch_manifest_entry(table.io), manifests.values())
    data = {entry.data_file.file_path for entry in itertools.chain.from_iterable(entries)}
    return data | manifests.keys() | {each.manifest_list for each in snapshots}
