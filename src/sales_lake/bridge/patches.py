"""Every patch of dbt. Most cut its own overhead, which is the larger part of a build that has little to read.

None changes a result, and none is applied to a release of its package that it was not tested on. The imports are
inside the functions since importing dbt makes a lock, which must wait for `use_thread_locks`.
"""

import atexit
import gc
import json
import pickle
import re
import sys
import threading
from contextlib import suppress
from datetime import datetime
from functools import cache, lru_cache
from importlib.metadata import version
from multiprocessing.context import BaseContext
from pathlib import Path
from types import CodeType
from typing import Any

TESTED_RELEASES = {"dbt-core": ("1.12.",), "dbt-common": ("1.39.",), "parsedatetime": ("2.",)}
QUERY_START = re.compile(
    r"(?:\s|--[^\n]*|/\*.*?\*/)*+(?:(with\s+recursive|with)\b|(?=select\b))", re.DOTALL | re.IGNORECASE
)


@cache
def is_tested(package: str) -> bool:
    return version(package).startswith(TESTED_RELEASES.get(package, ()))


def cut_overhead() -> None:
    if is_tested("dbt-core"):
        patch_core()
    if is_tested("parsedatetime"):
        share_calendar_words()
    if is_tested("dbt-common"):
        from dbt.flags import get_flags

        flags = get_flags()
        target = Path(getattr(flags, "PROJECT_DIR", None) or ".", getattr(flags, "TARGET_PATH", None) or "target")
        cache_templates(target.absolute() / "templates")
        patch_common()


@cache
def patch_core() -> None:
    # dbt's modules and manifest live as long as the process, so collecting them, at exit too, is wasted work.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    inject_ctes_without_parsing()
    write_json_in_one_piece()
    interrupt_without_a_traceback()


@cache
def patch_common() -> None:
    find_secrets_once()
    label_flags_without_the_stack()
    construct_events_directly()


@cache
def share_calendar_words() -> None:
    """dbt would build the same patterns for the names of days and months four times for each model and test."""
    import parsedatetime

    parsedatetime.Constants = cache(parsedatetime.Constants)


def find_secrets_once() -> None:
    """dbt would search the environment for secrets to mask twice for each line of its log."""
    from dbt_common.events import functions as events
    from dbt_common.exceptions import env_secrets
    from dbt_common.invocation import get_invocation_id

    secrets_of = lru_cache(maxsize=1)(lambda invocation_id: env_secrets())
    events.env_secrets = lambda: secrets_of(get_invocation_id())  # type: ignore[attr-defined]


def inject_ctes_without_parsing() -> None:
    """dbt would parse a whole model to find its first `with`, and refuses one of over 10,000 tokens."""
    from dbt import compilation

    parse_and_inject = compilation.inject_ctes_into_sql

    def inject(sql: str, ctes: list[Any]) -> str:
        if not ctes or not (start := QUERY_START.match(sql)):
            return parse_and_inject(sql, ctes)
        joined = ", ".join(cte.sql for cte in ctes)
        addition = f"{joined}, " if start[1] else f"with{joined} "
        return sql[: start.end()] + addition + sql[start.end() :]

    compilation.inject_ctes_into_sql = inject


def write_json_in_one_piece() -> None:
    """dbt streams the manifest out twice, which takes Python's slow encoder and not the one in C."""
    from dbt.artifacts.schemas import base
    from dbt_common.clients.system import write_file
    from dbt_common.utils.encoding import JSONEncoder

    base.write_json = lambda path, data: write_file(path, json.dumps(data, cls=JSONEncoder))  # type: ignore[attr-defined]


def label_flags_without_the_stack() -> None:
    """dbt would read the source of the whole call stack to name the package that defines a flag."""
    from dbt_common.behavior_flags import BehaviorFlagRendered

    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")  # type: ignore[method-assign]


def construct_events_directly() -> None:
    """dbt would fill each event of its log through protobuf's JSON parser, which is written in Python."""
    from dbt_common.events import base_types

    parse = base_types.ParseDict  # type: ignore[attr-defined]

    def construct(fields: dict[str, Any], message: Any) -> Any:
        try:
            times = {"ts": datetime.fromisoformat(fields["info"]["ts"])} if "info" in fields else {}
            return type(message)(**fields | ({"info": fields["info"] | times} if times else {}))
        except Exception:  # A value that only the parser can convert, such as a time as text.
            return parse(fields, message)

    base_types.ParseDict = construct  # type: ignore[attr-defined]


def interrupt_without_a_traceback() -> None:
    """dbt would report Ctrl-C as an error of its own, with the whole call stack."""
    from dbt.cli import requires

    fire = requires.fire_event  # type: ignore[attr-defined]

    def unless_interrupted(event: Any, *arguments: Any, **options: Any) -> None:
        if not (type(event).__name__.startswith("Main") and isinstance(sys.exception(), KeyboardInterrupt)):
            fire(event, *arguments, **options)

    requires.fire_event = unless_interrupted  # type: ignore[attr-defined, assignment]


def cache_templates(folder: Path) -> None:
    """dbt would compile every macro and model again in each run."""
    import jinja2
    from dbt_common.clients.jinja import MacroFuzzEnvironment, NativeSandboxEnvironment
    from jinja2.bccache import Bucket

    cache = jinja2.FileSystemBytecodeCache(str(folder))

    def compile_once(environment: jinja2.Environment, source: str) -> CodeType:
        # dbt renders YAML values natively, and those of a profile are secrets.
        if isinstance(environment, NativeSandboxEnvironment):
            return jinja2.Environment.compile(environment, source)
        name = f"{releases()} {type(environment).__name__} {source}"
        bucket = Bucket(environment, cache.get_cache_key(name), cache.get_source_checksum(source))
        # An entry that a crash cut short is written again.
        with suppress(EOFError, pickle.UnpicklingError):
            cache.load_bytecode(bucket)
        if bucket.code is None:
            bucket.code = jinja2.Environment.compile(environment, source)
            folder.mkdir(parents=True, exist_ok=True)
            cache.set_bucket(bucket)
        return bucket.code

    MacroFuzzEnvironment.compile = compile_once  # type: ignore[assignment, method-assign]


@cache
def releases() -> str:
    return f"{version('dbt-common')} {version('jinja2')}"


def use_thread_locks() -> None:
    """dbt guards its threads with process semaphores, which need /dev/shm. AWS Lambda has none."""
    for name in ("Lock", "RLock") if is_tested("dbt-core") else ():
        setattr(BaseContext, name, staticmethod(getattr(threading, name)))
