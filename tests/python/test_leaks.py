"""No file that a build writes holds a secret. The secrets are made up, and every address is a closed local port."""

import json

import pytest
from oracle import orders
from servers import free_ports

from sales_lake.errors import Refusal
from sales_lake.given import validated
from sales_lake.redaction import redacted

SECRET = "hunter2hunter2"
CATALOG = "PYICEBERG_CATALOG__C__"
READ, PUBLISH = {"source": "iceberg://c/shop.sales"}, {"iceberg_catalog": "c"}
TOKEN = {f"{CATALOG}URI": "http://HOST", f"{CATALOG}TOKEN": f"{SECRET}\n"}
JDBC = {f"{CATALOG}URI": f"jdbc:postgresql://HOST/db?user=me&password={SECRET}"}
ENDPOINT = {"AWS_ENDPOINT_URL": f"http://me:{SECRET}@HOST"}
CASES = {
    "a token, reading": (TOKEN, READ),
    "a token, publishing": (TOKEN, PUBLISH),
    "jdbc, reading": (JDBC, READ),
    "jdbc, publishing": (JDBC | {f"{CATALOG}TYPE": "sql"}, PUBLISH),
    "an endpoint, reading": (ENDPOINT, {"source": "s3://lake/sales"}),
    "an endpoint, exporting": (ENDPOINT, {"export": "s3://lake/marts"}),
    "an endpoint that does not parse": ({"AWS_ENDPOINT_URL": f"http://me:{SECRET}/x@HOST"}, {"source": "s3://lake/a"}),
}


def leaks(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert {"dbt.log", "partial_parse.msgpack"} <= {file.name for file in files}
    return [file.name for file in files if SECRET.encode() in file.read_bytes()]


@pytest.mark.parametrize("case", CASES)
def test_a_clients_error_is_quoted_without_its_secret(job, monkeypatch, case):
    environment, settings = CASES[case]
    aws = {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ACCESS_KEY_ID": "me", "AWS_SECRET_ACCESS_KEY": SECRET}
    aws |= {"AWS_ENDPOINT_URL": "http://HOST", "AWS_MAX_ATTEMPTS": "1"}
    for name, value in (aws | environment).items():
        monkeypatch.setenv(name, value.replace("HOST", f"127.0.0.1:{free_ports(1)}"))
    job.write("a.parquet", orders("1"))
    log = job.refused(
        command=("build", "--log-level-file", "debug", "--log-path", str(job.folder / "logs")), **settings
    )
    assert SECRET not in log
    assert not leaks(job.folder, job.artifacts)


def test_a_profiles_secrets_stay_out_of_the_cache_of_templates(job, tmp_path_factory):
    plugin = {"module": "sales_lake.plugin", "alias": "sales_lake"}
    plugin["config"] = {"literal": SECRET, "rendered": f"{{{{ env_var('UNSET', '{SECRET}') }}}}"}
    profile = {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "sales.duckdb", "plugins": [plugin]}}}
    profiles = tmp_path_factory.mktemp("profiles")
    (profiles / "profiles.yml").write_text(json.dumps({"sales_lake": profile}))
    job.artifacts = job.folder
    for _ in range(2):
        assert job.dbt("seed", "--profiles-dir", str(profiles), "--log-level-file", "debug").success
    assert any((job.folder / "target/templates").iterdir())
    assert not leaks(job.folder)


@pytest.mark.parametrize(
    "settings",
    [
        {"source": f"jdbc:postgresql://127.0.0.1/db?password={SECRET}"},
        {"export": f"s3://lake/marts?X-Amz-Signature={SECRET}"},
        {"spark_master": f"sc://127.0.0.1/;token={SECRET}"},
        {"spark_warehouse": f"s3://me:{SECRET}@lake/rows"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_a_setting_which_would_be_recorded_cannot_hold_a_secret(settings):
    with pytest.raises(Refusal, match=f"sales_{next(iter(settings))} must be") as caught:
        validated(settings)
    assert SECRET not in str(caught.value)


def test_what_is_masked_and_what_is_not():
    properties = {"auth": {"basic": {"password": SECRET}}, "uri": "http://me:p%40ssword@127.0.0.1"}
    assert redacted(f"{SECRET} and p@ssword were refused", properties) == "*** and *** were refused"
    assert redacted("b'Bearer abc\\n' at http://me:a/b@127.0.0.1?pwd=c&d=e") == (
        "b'Bearer ***' at http://***@127.0.0.1?pwd=***&d=e"
    )
    plain = "Cannot read s3://lake/key=7/me@shop.csv at http://127.0.0.1:9000/lake?prefix=a. Check its key."
    assert redacted(plain) == plain
