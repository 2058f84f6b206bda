"""Delta and Iceberg tables from their real writers."""

import json
import os
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from oracle import orders
from pyiceberg.catalog import load_catalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.types import IntegerType, StringType
from servers import relay_to

from sales_lake.errors import Refusal
from sales_lake.sources import Storage, TooManyFiles

on_the_lab = pytest.mark.xdist_group("lab")
PLACES = ["disk", pytest.param("s3", marks=on_the_lab)]
KEYS = {
    "Country": "a/b %é",
    "day": date(2024, 1, 31),
    "at": datetime(2024, 1, 31, 23, 30, tzinfo=UTC),
    "local": datetime(2024, 1, 31, 23, 30),
    "price": Decimal("1.50"),
    "store": 7,
    "is_web": True,
}


@pytest.fixture
def storage():
    with duckdb.connect() as connection:
        yield Storage(connection)


def rows(*ids, country="US", **more):
    return pa.Table.from_pylist([{"id": id, "country": country, **more} for id in ids])


def live_ids(storage, source):
    files = storage.list(source).files
    query = "select id from read_parquet(?, hive_partitioning = false)"
    return sorted(id for file in files for (id,) in storage.connection.execute(query, [file.location]).fetchall())


def assert_keys(storage, file, expected):
    assert {key.name for key in file.keys} == {name.lower() for name in expected}
    for name, value in expected.items():
        (key,) = (key for key in file.keys if key.name == name.lower())
        text = value if value is None else str(value)
        query = f"select cast($1 as {key.type}) is not distinct from cast($2 as {key.type}), typeof($3)"
        is_equal, kind = storage.connection.execute(query, [key.value, text, value]).fetchone()
        assert is_equal, key
        assert value is None or duckdb.sqltype(key.type).id == duckdb.sqltype(kind.replace("INTEGER", "BIGINT")).id


@pytest.mark.parametrize("place", PLACES)
def test_a_delta_table_through_its_life(storage, place, request, tmp_path):
    root = f"{request.getfixturevalue('s3').prefix}/t" if place == "s3" else f"{tmp_path}/it's {{a}} café"
    options = {"storage_options": {"aws_allow_http": "true", "aws_region": "us-east-1"}} if place == "s3" else {}
    write_deltalake(root, rows(1, 2), partition_by="country", **options)
    first = storage.list(root)
    write_deltalake(root, rows(3), mode="append", **options)
    write_deltalake(root, rows(4, country="a/b %é", note="x"), mode="append", schema_mode="merge", **options)
    assert live_ids(storage, root) == [1, 2, 3, 4]
    assert (first.is_table, storage.list(root).schema.columns) == (True, ("id", "country", "note"))
    assert [file.kind for file in storage.list(root, exclude="=US/").files] == ["excluded", "excluded", "data"]
    with pytest.raises(TooManyFiles):
        storage.list(root, max_files=2)
    table = DeltaTable(root, **options)
    table.delete("id = 2")
    table.optimize.compact()
    table.create_checkpoint()
    assert (live_ids(storage, root), len(storage.list(root, max_files=2).files)) == ([1, 3, 4], 2)
    write_deltalake(table, rows(5, note="y"), mode="overwrite")
    assert live_ids(storage, root) == [5]
    table.restore(0)
    assert storage.list(root).files == first.files
    table.delete()
    assert storage.list(root).files == []


def test_delta_partition_values(storage, tmp_path):
    table = pa.Table.from_pylist([{"id": 1} | KEYS, {"id": 2}])
    write_deltalake(tmp_path, table, partition_by=list(KEYS))
    nulls, values = storage.list(str(tmp_path)).files
    assert_keys(storage, values, KEYS)
    assert_keys(storage, nulls, dict.fromkeys(KEYS))


def commit(root, version, *actions):
    Path(root, f"_delta_log/{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


def first_action(root, kind):
    actions = map(json.loads, Path(root, f"_delta_log/{0:020}.json").read_text().splitlines())
    return next(action[kind] for action in actions if kind in action)


def test_a_deletion_vector_that_is_missing_is_refused(storage, tmp_path):
    write_deltalake(tmp_path, rows(1, 2), configuration={"delta.enableDeletionVectors": "true"})
    assert live_ids(storage, str(tmp_path)) == [1, 2]
    # deltalake writes none, so this is the commit that the protocol describes.
    add = first_action(tmp_path, "add")
    vector = {
        "storageType": "p",
        "pathOrInlineDv": f"file://{tmp_path}/dv",
        "offset": 1,
        "sizeInBytes": 34,
        "cardinality": 1,
    }
    commit(
        tmp_path, 1, {"remove": {"path": add["path"], "dataChange": True}}, {"add": add | {"deletionVector": vector}}
    )
    (file,) = storage.list(str(tmp_path)).files
    with pytest.raises(Refusal, match="Cannot read the Delta table"):
        file.deletes.positions()


def test_delta_column_mapping(storage, tmp_path):
    mapped = {"configuration": {"delta.columnMapping.mode": "name"}}
    write_deltalake(tmp_path / "flat", rows(1), partition_by="country", **mapped)
    listing = storage.list(f"{tmp_path}/flat")
    (file,) = listing.files
    (stored,) = pq.read_schema(file.location)
    assert dict(listing.schema.names_by_id)[int(stored.metadata[b"PARQUET:field_id"])] == "id"
    assert_keys(storage, file, {"country": "US"})
    with pytest.raises(Refusal, match="inside the Delta table"):
        storage.list(os.path.dirname(file.location))


def test_damaged_and_newer_delta_tables(storage, tmp_path):
    write_deltalake(tmp_path, rows(1))
    os.remove(storage.list(str(tmp_path)).files[0].location)
    with pytest.raises(Refusal, match="parquet, which is missing"):
        storage.list(str(tmp_path))
    features = {"readerFeatures": ["fromTheFuture"], "writerFeatures": ["fromTheFuture"]}
    commit(tmp_path, 1, {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features})
    with pytest.raises(Refusal, match=r"Delta table.*fromTheFuture"):
        storage.list(str(tmp_path))
    commit(tmp_path, 1, {"add": 1})
    with pytest.raises(Refusal, match="Cannot read the Delta table"):
        storage.list(str(tmp_path))


@pytest.fixture
def create(request, tmp_path, monkeypatch):
    """Makes an Iceberg table. Its `url` is the source."""
    if getattr(request, "param", "disk") == "s3":
        request.getfixturevalue("s3")
        settings = {"uri": os.environ["PYICEBERG_CATALOG__LAB__URI"], "warehouse": "s3://warehouse"}
        settings |= {"s3.endpoint": os.environ["AWS_ENDPOINT_URL"], "s3.region": "us-east-1"}
    else:
        settings = {"uri": f"sqlite:///{tmp_path}/catalog.db", "warehouse": f"file://{tmp_path}"}
        for name, value in settings.items():
            monkeypatch.setenv(f"PYICEBERG_CATALOG__LAB__{name.upper()}", value)
    namespace = f"n{uuid.uuid4().hex[:8]}"

    def run(example, *partitions):
        table = catalog.create_table(f"{namespace}.orders", example.schema)
        for name in partitions:
            table.update_spec().add_identity(name).commit()
        table.url = f"iceberg://lab/{namespace}.orders"
        return table

    with load_catalog("lab", **settings) as catalog:
        catalog.create_namespace(namespace)
        yield run


@pytest.mark.parametrize("create", PLACES, indirect=True)
def test_an_iceberg_table_through_its_life(storage, create):
    table = create(rows(1), "country")
    assert storage.list(table.url).files == []
    table.append(rows(1, 2))
    first, snapshot = storage.list(table.url), table.current_snapshot().snapshot_id
    table.append(rows(3, country="a/b é"))
    table.delete("id = 2")
    assert live_ids(storage, table.url) == [1, 3]
    table.overwrite(rows(4))
    table.append(rows(5), branch="audit")
    assert live_ids(storage, table.url) == [4]
    table.manage_snapshots().rollback_to_snapshot(snapshot).commit()
    assert storage.list(table.url) == first
    with pytest.raises(Refusal, match="iceberg://catalog"):
        storage.list(f"{first.root}/data")


@on_the_lab
@pytest.mark.parametrize("create", ["s3"], indirect=True)
@pytest.mark.parametrize("may_list", [True, False])
def test_files_are_read_at_the_catalogs_endpoint(storage, create, monkeypatch, may_list):
    table = create(rows(1), "id")
    table.append(rows(1, 2, 3))
    lab = os.environ["AWS_ENDPOINT_URL"]
    with relay_to(lab) as usual, relay_to(lab) as catalogs:
        catalogs.interfere = lambda request: 403 if "list-type" in request and not may_list else None
        monkeypatch.setenv("AWS_ENDPOINT_URL", usual.url)
        monkeypatch.setenv("PYICEBERG_CATALOG__LAB__S3__ENDPOINT", catalogs.url)
        assert live_ids(storage, table.url) == [1, 2, 3]
        assert usual.requests == []
        assert sum("list-type" in request for request in catalogs.requests) == 1


@on_the_lab
@pytest.mark.parametrize("create", ["s3"], indirect=True)
def test_a_view_on_a_new_connection_finds_the_catalogs_endpoint(job, create, monkeypatch):
    sales = pa.Table.from_pylist(orders("1", "2"))
    table = create(sales)
    table.append(sales)
    with relay_to(os.environ["AWS_ENDPOINT_URL"]) as usual:
        monkeypatch.setenv("AWS_ENDPOINT_URL", usual.url)
        job.build(source=table.url)
        answer = job.run("sales-lake", "query", "select sum(amount)::int from stg_orders", "--format", "csv")
        assert (answer.log.splitlines()[-1], usual.requests) == ("3", [])


def test_iceberg_partition_values(storage, create):
    example = pa.Table.from_pylist([{"id": 1} | KEYS, {"id": 2}])
    table = create(example, *KEYS)
    table.append(example)
    values, nulls = storage.list(table.url).files
    assert_keys(storage, values, KEYS)
    assert_keys(storage, nulls, dict.fromkeys(KEYS))


def test_renamed_dropped_and_added_columns(storage, create):
    table = create(rows(1, note="old", item={"price": 1}), "country")
    table.append(rows(1, note="old", item={"price": 1}))
    table.update_schema().rename_column("country", "Market").rename_column("item", "line").delete_column(
        "note"
    ).commit()
    table.update_schema().add_column("note", StringType()).add_column("units", IntegerType(), default_value=1).commit()
    listing = storage.list(table.url)
    (file,) = listing.files
    stored = [int(field.metadata[b"PARQUET:field_id"]) for field in pq.read_schema(file.location)]
    assert [dict(listing.schema.names_by_id).get(id) for id in stored] == ["id", "Market", None, "line"]
    assert listing.schema.columns == ("id", "Market", "line", "note", "units")
    assert {(key.name, key.value) for key in file.keys} == {("market", "US"), ("units", "1")}


def test_a_nested_rename_is_refused_until_its_files_are_rewritten(storage, create):
    table = create(rows(1, item={"price": 1}))
    table.append(rows(1, item={"price": 1}))
    table.update_schema().rename_column("item.price", "cost").commit()
    with pytest.raises(Refusal, match=r"renamed or replaced item\.price"):
        storage.list(table.url)
    table.overwrite(table.scan().to_arrow())
    assert live_ids(storage, table.url) == [1]


def test_a_rename_over_files_without_field_ids_is_refused(storage, create, tmp_path):
    table = create(rows(1))
    pq.write_table(rows(1), tmp_path / "added.parquet")
    table.add_files([f"file://{tmp_path}/added.parquet"])
    assert live_ids(storage, table.url) == [1]
    table.update_schema().rename_column("country", "market").commit()
    with pytest.raises(Refusal, match=r"renamed or replaced country since .*added\.parquet"):
        storage.list(table.url)


@pytest.mark.parametrize(
    ("content", "file_format", "words"),
    [
        (DataFileContent.EQUALITY_DELETES, FileFormat.PARQUET, "equality delete files"),
        (DataFileContent.DATA, FileFormat.ORC, "not Parquet"),
    ],
)
def test_files_that_pyiceberg_does_not_write_are_refused(storage, create, content, file_format, words):
    table = create(rows(1))
    table.append(rows(1))
    (task,) = table.scan().plan_files()
    file = DataFile.from_args(
        content=content,
        file_path=f"{table.location()}/data/other",
        file_format=file_format,
        partition=task.file.partition,
        record_count=1,
        file_size_in_bytes=1,
    )
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as append:
        append.append_data_file(file)
    with pytest.raises(Refusal, match=words):
        storage.list(table.url)
    if content == DataFileContent.EQUALITY_DELETES:
        # As a rewrite leaves it: the delete file is still there, and no data file is older.
        with table.transaction() as transaction, transaction.update_snapshot().overwrite() as rewrite:
            rewrite.delete_data_file(task.file)
        table.append(rows(2))
        assert live_ids(storage, table.url) == [2]


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("iceberg://lab/no.table", "has no table no.table"),
        ("iceberg://other/a.b", "PYICEBERG_CATALOG__"),
        ("iceberg://me:secret@lab/a.b", "as iceberg://catalog/namespace.table, not iceberg://...@lab/a.b"),
    ],
)
def test_wrong_names(storage, create, url, words):
    with pytest.raises(Refusal, match=words):
        storage.list(url)
