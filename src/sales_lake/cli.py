"""The `sales-lake` command: a thin front for dbt, and for what comes after a build."""

import argparse
import io
import json
import os
import shlex
import signal
import sys
import tempfile
from pathlib import Path

import duckdb

from sales_lake import project, queries
from sales_lake.errors import Refusal, explained
from sales_lake.preview import preview

OPERATIONS = {
    "advise": "estimate a first build, and say whether this machine is enough",
    "verify": "recompute days from the raw files and report the cells that differ",
    "reread": "make the next build read the files of some days again",
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sales-lake",
        description="Exact, incremental sales marts from a Parquet lake.",
        epilog="Settings are SALES_* environment variables, or dbt's --vars. The commands that run dbt "
        "pass any further flags on to it.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=help, description=help, allow_abbrev=False, add_help=name != "dbt")

    command("build", "run `dbt build`").add_argument(
        "--state", metavar="URL", help="fetch the database from this object first, and store it back after"
    )
    command("preview", "build on a copy of the database, and print what would change").add_argument(
        "--format", choices=["table", "markdown"], default="table"
    )
    command("docs", "write the report and dbt's docs as a static site").add_argument(
        "--output", type=Path, default=Path("site"), help="the folder to write (default: site)"
    )
    workbook = command("workbook", "write marts as the sheets of an Excel workbook")
    workbook.add_argument("file", type=Path, help="the .xlsx file to write")
    workbook.add_argument("marts", nargs="*", metavar="mart", help="by default, those that finance reads")
    query = command("query", "print the answer to a SQL query on the marts")
    query.add_argument("sql")
    query.add_argument("--as-of", metavar="STATE", help="read Iceberg as of a state in `history`, or an ISO time")
    history = command("history", "list the states published to Iceberg")
    compare = command("compare", "show the rows of a mart that differ between two published states")
    for name in ("mart", "old", "new"):
        compare.add_argument(name)
    for printing in (query, history, compare):
        printing.add_argument("--format", choices=["table", "csv"], default="table")
    for name, help in OPERATIONS.items():
        operation = command(name, help)
        for option in ["--minutes"] if name == "advise" else ["--first-day", "--last-day"]:
            operation.add_argument(
                option,
                help="how long a first build may take (default: 60)" if name == "advise" else "YYYY-MM-DD",
            )
    command("inspect", "show a source's columns, and the settings that would read it").add_argument("source")
    command("init", "copy the dbt project into a folder, for editing").add_argument("folder", type=Path)
    command("lab", "serve S3 and an Iceberg catalog on loopback until Ctrl-C").add_argument(
        "--port", type=int, default=18333
    )
    command("dbt", "run any other dbt command on the project")
    return parser


def build_with_state(url: str, dbt_flags: list[str]) -> int:
    from sales_lake.bridge.patches import use_thread_locks
    from sales_lake.remote_state import RemoteState

    use_thread_locks()
    with tempfile.TemporaryDirectory(prefix="sales-lake-") as scratch:
        database = Path(scratch, "sales.duckdb")
        state = RemoteState(url, database)
        state.fetch()
        os.environ.update(SALES_DATABASE=str(database), SALES_LAKE_IS_STATELESS="true")
        os.environ.setdefault("DBT_TARGET_PATH", f"{scratch}/target")
        os.environ.setdefault("DBT_LOG_PATH", f"{scratch}/logs")
        exit_code = project.run_dbt(["build", *dbt_flags])
        # A failed build is stored too, so that the next one resumes. A leftover log means an unfinished file.
        if database.exists() and not database.with_suffix(".duckdb.wal").exists():
            state.store()
            print(f"Stored the state at {url}")
        elif exit_code == 0:
            raise Refusal(f"The build left no whole database to store at {url}. Is {scratch} full?")
    return exit_code


def is_dbts_state(state: str, dbt_flags: list[str]) -> bool:
    """dbt has a --state of its own, which is a folder of artifacts."""
    return "://" not in state and (Path(state, "manifest.json").exists() or "--defer" in dbt_flags)


def write_docs(output: Path, dbt_flags: list[str]) -> int:
    from sales_lake.report.site import write_site

    queries.require_current_format()
    exit_code = project.run_dbt(["docs", "generate", "--quiet", *dbt_flags])
    if exit_code == 0:
        with queries.read_database() as connection:
            write_site(connection, project.target_folder(), output)
        print(f"Wrote {output / 'index.html'}")
    return exit_code


def serve_lab(port: int) -> None:
    from sales_lake.lab import running_lab

    stops = {signal.SIGINT, signal.SIGTERM}
    with (
        tempfile.TemporaryDirectory(prefix="sales-lab-") as folder,
        running_lab(Path(folder), port) as environment,
    ):
        signal.pthread_sigmask(signal.SIG_BLOCK, stops)
        lines = [f"export {name}={shlex.quote(value)}\n" for name, value in environment.items()]
        Path("lab.env").touch(0o600)
        Path("lab.env").write_text("".join(lines))
        print("The lab serves s3://lake and the catalog `lab`. In another shell: source lab.env", flush=True)
        signal.sigwait(stops)
        Path("lab.env").unlink(missing_ok=True)


def run(options: argparse.Namespace, dbt_flags: list[str]) -> int:
    match options.command:
        case "build" if options.state and not is_dbts_state(options.state, dbt_flags):
            return build_with_state(options.state, dbt_flags)
        case "build":
            return project.run_dbt(["build", *dbt_flags, *(["--state", options.state] if options.state else [])])
        case "preview":
            return preview(options.format, dbt_flags)
        case "dbt":
            return project.run_dbt(dbt_flags)
        case "docs":
            return write_docs(options.output, dbt_flags)
        case name if name in OPERATIONS:
            arguments = {key: value for key, value in vars(options).items() if value and key != "command"}
            return project.run_dbt(["run-operation", name, "--args", json.dumps(arguments), *dbt_flags])
        case _ if dbt_flags:
            raise Refusal(f"{options.command} does not take {shlex.join(dbt_flags)}.")
        case "init":
            project.copy_project(options.folder)
            print(f"Copied the project to {options.folder}. Run `dbt build` or `sales-lake build` there.")
        case "inspect":
            from sales_lake.operations.inspection.printout import inspect

            print(inspect(options.source, os.environ.get("SALES_CSV")))
        case "workbook":
            queries.workbook(options)
        case "lab":
            serve_lab(options.port)
        case name:
            {"query": queries.query, "history": queries.history, "compare": queries.compare}[name](options)
    return 0


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        sys.exit(run(*make_parser().parse_known_args()))
    except (Refusal, duckdb.Error, OSError) as error:
        sys.exit(f"sales-lake: {explained(error) or error}")
    except KeyboardInterrupt:
        sys.exit(130)
