"""Which of dbt's targets may replace what another has published."""

import pyarrow.parquet as pq
import pytest
import yaml
from harness import REPOSITORY
from oracle import orders

from sales_lake.publish.builds import Build, LeftAlone, Owner


@pytest.mark.parametrize(
    ("target", "schema", "database", "known", "may_replace"),
    [
        ("nightly", "main", "other", [], True),
        ("dev", "main", "file", ["first"], True),
        ("prod", "other", "other", [], True),
        ("nightly", "pr_7", "file", [], False),
        ("pr", "main", "other", [], False),
        ("pr", "main", "a copy", ["first"], False),
    ],
)
def test_who_may_replace_the_exports_of_a_target(target, schema, database, known, may_replace):
    build = Build("second", "/lake", 2, known, False, None, "daily_sales", False, None, target, schema, database)
    build.give_way_to(Owner("first", "/lake", 1), "those of an earlier release")
    owner = Owner("first", "/lake", 1, target="nightly", schema="main", database="file")
    if may_replace:
        build.give_way_to(owner, "them")
    else:
        with pytest.raises(LeftAlone, match="the target nightly wrote there"):
            build.give_way_to(owner, "them")


def test_a_pull_requests_build_leaves_production_alone(job):
    profiles = yaml.safe_load((REPOSITORY / "profiles.yml").read_text())
    outputs = profiles["sales_lake"]["outputs"]
    outputs["pr"] = outputs["dev"] | {"schema": "pr_7"}
    (job.folder / "profiles.yml").write_text(yaml.safe_dump(profiles))
    job.settings["iceberg_catalog"] = "local"

    def exported():
        return sum(pq.read_table(job.folder / "export/daily_sales.parquet")["gross_revenue"].to_pylist())

    job.write("a.parquet", orders("1"))
    job.build("--target", "prod")
    job.write("b.parquet", orders("2", first_id=2))
    own_place = ("--profiles-dir", str(job.folder), "--target-path", str(job.folder / "target"))
    log = job.build("--target", "pr", "--warn-error", *own_place)
    assert "Left the exports in" in log
    assert "Left the Iceberg tables in analytics alone: the target prod" in log
    assert (job.value("select sum(gross_revenue) from pr_7.daily_sales"), exported()) == (3, 1)

    assert job.dbt("parse", *own_place).success
    assert "under --defer" in job.build("--target", "prod", "--defer", "--state", str(job.folder / "target"))
    assert exported() == 1
    job.build("--target", "prod")
    assert exported() == 3
