"""What is particular to one cloud's store."""

import json
import os
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit

import duckdb
import pyarrow as pa
import pytest
from azure.storage.blob import generate_container_sas
from clouds import ACCOUNT
from deltalake import write_deltalake
from servers import answer, serve

from sales_lake.errors import Refusal
from sales_lake.remote_state import RemoteState
from sales_lake.sources import Storage
from sales_lake.sources.iceberg_stores import catalog_store
from sales_lake.stores.azure import AzureStore
from sales_lake.stores.protocol import StoreError

pytestmark = pytest.mark.xdist_group("lab")


@pytest.fixture
def storage():
    with duckdb.connect() as connection:
        yield Storage(connection)


def test_a_users_model_writes_and_replaces_partitions(cloud, storage):
    storage.remote(cloud.prefix)
    run = storage.connection.execute
    for count in (3, 2):
        options = "partition_by range, format csv, overwrite_or_ignore"
        run(f"copy (from range({count}), (select 7 as n)) to '{cloud.prefix}/t' ({options})")
    assert run(f"select count(*), sum(n) from '{cloud.prefix}/t/*/*.csv'").fetchall() == [(3, 21)]
    assert cloud.get(f"{cloud.prefix}/t/range=2/data_0.csv") == b"n\n7\n"


def test_a_failed_write_leaves_the_old_object(cloud, storage):
    url = f"{cloud.prefix}/mart.parquet"
    cloud.put(url, b"old")
    storage.remote(url)
    with pytest.raises(duckdb.Error, match="midway"):
        storage.connection.execute(
            f"copy (select if(id < 900000, hash(id), error('midway')) from range(1000000) as ids (id)) to '{url}'"
        )
    assert cloud.get(url) == b"old"


def test_a_data_lakes_folders_are_not_files_and_its_archive_is_named(azure, storage):
    root = azure.prefix.replace("az://lake", f"abfss://lake@{ACCOUNT}.dfs.core.windows.net")
    azure.put(f"{root}/day=1", b"", metadata={"hdi_isfolder": "true"})
    azure.put(f"{root}/day=1/cold.csv", b"a\n1\n")
    azure.put(f"{root}/day=1/warm 100%.csv", b"a\n2\n")
    azure.blob(f"{root}/day=1/cold.csv").set_standard_blob_tier("Archive")
    cold, warm = storage.list(root).files
    assert (cold.path, cold.is_archived, warm.is_archived) == ("day=1/cold.csv", True, False)
    assert storage.connection.execute("from read_csv(?, hive_partitioning = false)", [warm.location]).fetchall() == [
        (2,)
    ]
    with pytest.raises(Refusal, match=r"lake@shop.*cold.csv is archived.*Restore it"):
        storage.open(cold.location).read()


@pytest.mark.parametrize("secret", ["key", "token"])
def test_a_delta_table_on_azure(azure, storage, tmp_path, monkeypatch, secret):
    for ids in ([1, 2], [3]):
        write_deltalake(tmp_path / "t", pa.table({"id": ids}), mode="overwrite")
    for file in filter(os.path.isfile, (tmp_path / "t").rglob("*")):
        azure.put(f"{azure.prefix}/{file.relative_to(tmp_path)}", file.read_bytes())
    if secret == "token":
        expiry = datetime.now(UTC) + timedelta(days=1)
        token = generate_container_sas(ACCOUNT, "lake", azure.secret, permission="rl", expiry=expiry)
        settings = f"AccountName={ACCOUNT};BlobEndpoint={azure.relay.url}/{ACCOUNT};SharedAccessSignature={token}"
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", settings)
    (file,) = storage.list(f"{azure.prefix}/t").files
    assert storage.connection.execute("from read_parquet(?)", [file.location]).fetchall() == [(3,)]


def test_azures_credentials_go_only_to_their_own_account():
    store = AzureStore({"account-name": "shop", "sas-token": "sig=ours"})
    assert store.container("lake").url == "https://shop.blob.core.windows.net/lake?sig=ours"
    assert store.container("lake@other.dfs.core.windows.net").url == "https://other.blob.core.windows.net/lake"
    assert store.container("w@onelake.dfs.fabric.microsoft.com").url == "https://onelake.blob.fabric.microsoft.com/w"
    with pytest.raises(StoreError, match="is not one of Azure's"):
        store.container("lake@shop.example")
    handed_out = catalog_store("abfss", {"adls.sas-token.shop.dfs.core.windows.net": "sig=theirs"})
    assert handed_out.container("lake@shop.dfs.core.windows.net").url.endswith("/lake?sig=theirs")


def test_a_catalogs_role_signs_the_reads(s3, monkeypatch):
    asked = []

    class TokenService(BaseHTTPRequestHandler):
        def do_POST(self):
            request = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            asked.append((request["RoleArn"], "Credential=caller/" in self.headers["Authorization"]))
            keys = {"AccessKeyId": "lab", "SecretAccessKey": os.environ["AWS_SECRET_ACCESS_KEY"], "SessionToken": ""}
            fields = "".join(f"<{name}>{value}</{name}>" for name, value in keys.items())
            result = f"<Credentials>{fields}<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials>"
            body = f"<AssumeRoleResponse><AssumeRoleResult>{result}</AssumeRoleResult></AssumeRoleResponse>"
            answer(self, 200, body.encode())

    s3.pipe_file(f"{s3.prefix}/a", b"sales")
    role = "arn:aws:iam::000000000000:role/reader"
    properties = {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
    properties |= {"s3.access-key-id": "caller", "s3.secret-access-key": "may only assume"}
    with pytest.raises(StoreError):
        list(catalog_store("s3", properties).list(s3.prefix))
    with serve(TokenService) as service:
        monkeypatch.setenv("AWS_ENDPOINT_URL_STS", service.url)
        store = catalog_store("s3", properties | {"s3.role-arn": role})
        (stored,) = store.list(s3.prefix)
        assert (store.read(stored, 1, 4), asked) == (b"ale", [([role], True)])


@pytest.fixture
def google(tmp_path, monkeypatch):
    """A mock of the two requests of Google's XML API that are used. Maps each name to its contents."""
    objects = {}

    class Bucket(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            if url.query:
                prefix = parse_qs(url.query)["prefix"][0]
                items = "".join(
                    f'<Contents><Key>{name}</Key><Size>{len(contents)}</Size><ETag>"{contents.hex()}"</ETag>'
                    "<LastModified>2024-01-05T00:00:00.123Z</LastModified></Contents>"
                    for name, contents in objects.items()
                    if name.startswith(prefix)
                )
                return answer(self, 200, f"<ListBucketResult>{items}</ListBucketResult>".encode())
            contents = objects[unquote(url.path).removeprefix("/lake/")]
            if self.headers["If-Match"] != f'"{contents.hex()}"':
                return answer(self, 412, b"")
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            headers = {"Content_Range": f"bytes {first}-{last}/{len(contents)}", "ETag": f'"{contents.hex()}"'}
            answer(self, 206, contents[first : last + 1], Last_Modified="Fri, 05 Jan 2024 00:00:00 GMT", **headers)

    with serve(Bucket) as server:
        account = {"gcs_base_url": server.url, "disable_oauth": True}
        account |= {"client_email": "", "private_key": "", "private_key_id": ""}
        monkeypatch.setenv("GOOGLE_SERVICE_ACCOUNT_KEY", json.dumps(account))
        monkeypatch.setenv("GOOGLE_ALLOW_HTTP", "true")
        yield objects


def test_googles_storage_is_read_as_listed_and_never_written(google, storage, tmp_path):
    google |= {"sales/day=1/a[1] 5%.csv": b"n\n1\n", "sales_old/b.csv": b"n\n2\n"}
    (file,) = storage.list("gs://lake/sales").files
    assert (file.path, storage.open(file.location).read()) == ("day=1/a[1] 5%.csv", b"n\n1\n")
    (file,) = storage.list("gs://lake/sales_old/b.csv").files
    google["sales_old/b.csv"] = b"n\n3\n"
    with pytest.raises(Refusal, match=r"gs://lake/sales_old/b\.csv"):
        storage.open(file.location).read()
    with pytest.raises(Refusal, match="for reading only"):
        RemoteState("gs://lake/state.duckdb", tmp_path / "state")
