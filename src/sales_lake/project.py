"""Finds the dbt project and runs dbt on it, writing only below the working folder."""

import os
import re
import shutil
import threading
from multiprocessing.context import BaseContext
from pathlib import Path

from sales_lake.errors import Refusal

PARTS = ("dbt_project.yml", "profiles.yml", "analyses", "macros", "models", "seeds", "tests/data")


def shipped_project() -> Path:
    """Inside the package when it was installed from a wheel, and around it in a checkout."""
    package = Path(__file__).parent
    return package / "project" if (package / "project").is_dir() else package.parents[1]


def current_project() -> Path:
    """A copy made by `sales-lake init` wins while it is the working folder."""
    own = Path("dbt_project.yml")
    is_own = own.is_file() and re.search(r"(?m)^name:\W*sales_lake\b", own.read_text(encoding="utf-8"))
    return Path.cwd() if is_own else shipped_project()


def target_folder() -> Path:
    return Path(os.environ.get("DBT_TARGET_PATH", "target")).absolute()


def run_dbt(arguments: list[str]) -> int:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.exceptions import DbtUsageException
    from dbt.cli.main import dbtRunner

    os.environ.setdefault("DBT_PROJECT_DIR", str(current_project()))
    os.environ.setdefault("DBT_PROFILES_DIR", os.environ["DBT_PROJECT_DIR"])
    # dbt would take relative paths from the project, which may be inside site-packages.
    os.environ["DBT_TARGET_PATH"] = str(target_folder())
    os.environ["DBT_LOG_PATH"] = os.path.abspath(os.environ.get("DBT_LOG_PATH", "logs"))
    result = dbtRunner().invoke(arguments)
    DuckDBConnectionManager.close_all_connections()
    if isinstance(result.exception, DbtUsageException):
        raise Refusal(str(result.exception))
    return 0 if result.success else 2 if result.exception else 1


def use_thread_locks() -> None:
    """dbt guards its threads with process semaphores, which need /dev/shm. AWS Lambda has none."""
    for name in ("Lock", "RLock"):
        setattr(BaseContext, name, staticmethod(getattr(threading, name)))


def copy_project(folder: Path) -> None:
    taken = [part for part in PARTS if (folder / part).exists()]
    if taken:
        raise Refusal(f"{folder} already has {', '.join(taken)}. Choose a new folder.")
    for part in PARTS:
        source = shipped_project() / part
        for file in [source] if source.is_file() else filter(Path.is_file, source.rglob("*")):
            copy = folder / file.relative_to(shipped_project())
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
