import os
import shutil
import uuid

import pytest
import s3fs
from clouds import OnAzure, OnS3, connection_string, running_azurite
from direct import Direct
from harness import REPOSITORY, Job
from servers import free_ports, relay_to

from sales_lake.lab import running_lab

for name in list(os.environ):
    if name.startswith(("SALES_", "DBT_", "AWS_", "AZURE_", "GOOGLE_", "PYICEBERG_")) and name != "AWS_CA_BUNDLE":
        del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--histories", type=int, default=6, help="random histories in the property test")
    parser.addoption("--large", action="store_true", help="every random history takes the paths of a large lake")
    parser.addoption("--slow", action="store_true", help="also run the tests that take long, or fetch packages")
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("takes long: pass --slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # The public data sets are not the project's to install.
    if report.skipped and item.config.getoption("--no-skips") and "PUBLIC_SALES_DATA" not in str(report.longrepr):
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
def own_job(tmp_path, artifacts):
    """A job on a copy of the project, which the test may edit."""
    project = tmp_path / "project"
    for folder in ("analyses", "macros", "models", "seeds", "tests"):
        shutil.copytree(REPOSITORY / folder, project / folder, ignore=shutil.ignore_patterns("python"))
    for file in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(REPOSITORY / file, project)
    templates = artifacts / "target/templates"
    templates.mkdir(parents=True, exist_ok=True)
    (tmp_path / "target").mkdir()
    (tmp_path / "target/templates").symlink_to(templates)
    return Job(tmp_path, tmp_path, project)


@pytest.fixture(scope="module")
def browser():
    from browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def lab_environment(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS's `weed` is not on the PATH")
    with running_lab(tmp_path_factory.mktemp("lab"), free_ports(5)) as environment:
        yield environment


@pytest.fixture
def s3(lab_environment, monkeypatch):
    """Points this process and its children at the lab. `s3.prefix` is the test's own."""
    for name, value in lab_environment.items():
        monkeypatch.setenv(name, value)
    filesystem = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    filesystem.prefix = f"s3://lake/{uuid.uuid4().hex}"
    return filesystem


@pytest.fixture
def relay(s3, monkeypatch):
    with relay_to(os.environ["AWS_ENDPOINT_URL"]) as server:
        s3.ls("lake")  # The test's own client keeps talking to the server directly.
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        yield server


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    if not shutil.which("azurite-blob"):
        pytest.skip("Azurite's `azurite-blob` is not on the PATH")
    with running_azurite(tmp_path_factory.mktemp("azurite")) as url_and_key:
        yield url_and_key


@pytest.fixture
def azure(azurite, monkeypatch):
    """Points this process and its children at Azurite, through a relay."""
    url, key = azurite
    with relay_to(url) as server:
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", connection_string(server.url, key))
        yield OnAzure(url, key, server)


@pytest.fixture
def amazon(s3, relay):
    return OnS3(s3, relay, os.environ["AWS_SECRET_ACCESS_KEY"])


@pytest.fixture(params=["amazon", "azure"])
def cloud(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def direct(tmp_path):
    return Direct(tmp_path)
