"""Finds the dbt project and runs dbt on it, writing only below the working folder."""

import json
import os
import re
import shutil
from pathlib import Path

from sales_lake.errors import Refusal
from sales_lake.redaction import holds_credentials

PARTS = ("dbt_project.yml", "profiles.yml", "analyses", "macros", "models", "seeds", "tests/*.sql", "tests/generic")
# A build in another project leaves this in its target folder, to say where the database and the state are.
POINTER = "sales_lake.json"


def shipped_project() -> Path:
    """Inside the package when it was installed from a wheel, and around it in a checkout."""
    package = Path(__file__).parent
    return package / "project" if (package / "project").is_dir() else package.parents[1]


def is_own_project(folder: Path) -> bool:
    file = folder / "dbt_project.yml"
    return file.is_file() and bool(re.search(r"(?m)^name:\W*sales_lake\b", file.read_text(encoding="utf-8")))


def current_project() -> Path:
    """The working folder if it is a copy made by `sales-lake init`, or a project that has Sales Lake as a package."""
    is_here = is_own_project(Path()) or is_own_project(Path("dbt_packages/sales_lake"))
    return Path.cwd() if is_here else shipped_project()


def dbt_variable(name: str) -> str | None:
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def target_folder() -> Path:
    return Path(dbt_variable("TARGET_PATH") or "target").absolute()


def database_and_state() -> tuple[str, str]:
    """The file and the schema."""
    pointer = target_folder() / POINTER
    project = Path(dbt_variable("PROJECT_DIR") or current_project())
    found = json.loads(pointer.read_bytes()) if pointer.exists() and not is_own_project(project) else {}
    return os.environ.get("SALES_DATABASE") or found.get("database", "sales.duckdb"), found.get("state", "main_state")


def run_dbt(arguments: list[str]) -> int:
    # dbt logs its arguments before any setting is checked.
    command = " ".join(arguments)
    if any(map(holds_credentials, command.split())):
        raise Refusal("A URL must not hold credentials. Give them to the cloud's client, in the environment.")
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.exceptions import DbtUsageException
    from dbt.cli.main import dbtRunner

    project = Path(dbt_variable("PROJECT_DIR") or current_project())
    # dbt would take relative paths from the project, which may be inside site-packages.
    places = {"PROJECT_DIR": project, "TARGET_PATH": target_folder(), "LOG_PATH": dbt_variable("LOG_PATH") or "logs"}
    if is_own_project(project):
        places["PROFILES_DIR"] = dbt_variable("PROFILES_DIR") or project
    for name, place in places.items():
        os.environ.pop(f"DBT_ENGINE_{name}", None)
        os.environ[f"DBT_{name}"] = os.path.abspath(str(place))
    result = dbtRunner().invoke(arguments)
    DuckDBConnectionManager.close_all_connections()
    if isinstance(result.exception, DbtUsageException):
        raise Refusal(str(result.exception))
    return 0 if result.success else 2 if result.exception else 1


def copy_project(folder: Path) -> None:
    taken = [part for part in PARTS if any(folder.glob(part))]
    if taken:
        raise Refusal(f"{folder} already has {', '.join(taken)}. Choose a new folder.")
    for source in (found for part in PARTS for found in shipped_project().glob(part)):
        for file in [source] if source.is_file() else filter(Path.is_file, source.rglob("*")):
            copy = folder / file.relative_to(shipped_project())
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
