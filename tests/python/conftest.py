import os
import shutil

import pytest
from harness import REPOSITORY, Job

for name in list(os.environ):
    if name.startswith(("SALES_", "DBT_", "AWS_", "PYICEBERG_")) and name != "AWS_CA_BUNDLE":
        del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--histories", type=int, default=12, help="random histories in the property test")
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def artifacts(tmp_path_factory):
    """One target folder for many jobs, so that dbt parses the project once."""
    return tmp_path_factory.mktemp("artifacts")


@pytest.fixture
def job(tmp_path, artifacts):
    return Job(tmp_path, artifacts)


@pytest.fixture
def own_job(tmp_path):
    """A job on a copy of the project, which the test may edit."""
    project = tmp_path / "project"
    for folder in ("analyses", "macros", "models", "seeds", "tests/data"):
        shutil.copytree(REPOSITORY / folder, project / folder)
    for file in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(REPOSITORY / file, project)
    return Job(tmp_path, tmp_path, project)
