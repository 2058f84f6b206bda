"""The recipes and the trace give the results that their pages show, which were worked out by hand."""

import re

import yaml
from harness import REPOSITORY
from test_docs import blocks, run_shell


def merged(earlier, later):
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: merged(earlier.get(key), value) for key, value in later.items()}


def test_each_recipe(job):
    recipes = (REPOSITORY / "docs/recipes.md").read_text().split("\n## ")[1:]
    assert len(recipes) == 5
    job.settings = {}
    for recipe in recipes:
        for name, contents in re.findall(r"(?s)`(\w+\.csv)`\n\n```csv\n(.*?)```", recipe):
            (job.folder / name).write_text(contents)
        for block in re.findall(r"(?s)```yaml\n(.*?)```", recipe):
            given = {name.removeprefix("sales_"): value for name, value in yaml.safe_load(block).items()}
            job.settings = merged(job.settings, given)
            job.build(levels=", ".join(job.settings["levels"]))
        (query,) = re.findall(r"(?s)```sql\n(.*?)```", recipe)
        header, *shown = [line.split(" | ") for line in re.findall(r"(?m)^\| (.*) \|$", recipe)]
        assert [[str(row[column]) for column in header] for row in job.rows(query)] == shown


def test_the_path_of_a_file(job):
    (late,) = blocks("trace.md", "csv")
    job.write("a.csv", late.splitlines()[0] + "\n1,2026-01-05,books,US,100,0\n")
    job.build()
    job.write("late.csv", late)
    assert run_shell(job, "trace.md").endswith("".join(blocks("trace.md", "text")))
