"""Delta tables through the reader: deletion vectors, mapped columns, and times as the table means them."""

import json
import shutil
from datetime import UTC, date, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from oracle import order
from public_data import FOLDER

from sales_lake.database import open_storage
from sales_lake.errors import Refusal

NO_OTHERS = dict.fromkeys(("order_id", "category", "country", "discount_rate"), "null")
NO_OTHERS["order_date"] = "date '2024-01-05'"


def written_by_spark(name, folder):
    if not FOLDER.is_dir():
        pytest.skip(f"the public data sets are not in {FOLDER}; set PUBLIC_SALES_DATA")
    return shutil.copytree(FOLDER / "delta" / name, folder / name)


@pytest.mark.parametrize(
    ("name", "column", "count", "total"),
    [
        ("table-with-dv-small", "value", 8, 36),
        ("log-replay-dv-key-cases", "id", 47, 1204),
        ("dv-with-columnmapping", "col1", 35, 1015),
        ("cdf-column-mapping-name-mode", "value", 3, 950),
    ],
)
def test_tables_that_spark_wrote(direct, name, column, count, total):
    amounts = direct.read(
        "amount", source=str(written_by_spark(name, direct.folder)), columns=NO_OTHERS | {"amount": column}
    )
    assert (len(amounts), sum(amounts)) == (count, total)


@pytest.mark.parametrize("role", ["source", "lookup"])
def test_a_vector_that_arrives_later(job, role):
    """The table has the values 0 to 9, and its second commit deletes the first and the last."""
    table = written_by_spark("table-with-dv-small", job.folder)
    delete = table / "_delta_log/00000000000000000001.json"
    kept_aside = delete.rename(job.folder / "delete.json")
    job.settings |= {"row_is": "order", "source": str(table), "columns": NO_OTHERS | {"amount": "value"}}
    if role == "lookup":
        job.write("a.parquet", [order(str(value), order_id=value) for value in range(10)])
        job.settings |= {"source": "lake", "columns": {}, "filter": "known.value is not null"}
        job.settings["lookups"] = {"known": {"source": str(table), "key": "value", "match": "order_id"}}
    job.build()
    assert job.gross == 45
    kept_aside.rename(delete)
    job.build()
    assert (job.gross, job.files_read) == (36, 1)
    assert job.operation("verify").success
    job.build()
    assert job.files_read == 0


def test_only_a_nested_field_that_is_used_must_keep_its_name(direct):
    rows = pa.Table.from_pylist([order("2", item={"price": 1})])
    write_deltalake(direct.root, rows, configuration={"delta.columnMapping.mode": "name"})
    assert direct.read("amount") == [2]
    with pytest.raises(Refusal, match=r"price under another name.*column mapping"):
        direct.read("amount", columns={"amount": "item.price"})


@pytest.mark.parametrize(
    ("in_table", "in_file", "options", "day"),
    [
        (UTC, None, {}, date(2024, 2, 29)),
        (None, UTC, {}, date(2024, 3, 1)),
        (None, None, {"use_deprecated_int96_timestamps": True}, date(2024, 3, 1)),
    ],
)
def test_the_table_says_whether_a_time_is_an_instant(direct, in_table, in_file, options, day):
    def rows(zone):
        return pa.Table.from_pylist([order(order_date=datetime(2024, 3, 1, 2, tzinfo=zone))])

    write_deltalake(direct.root, rows(in_table))
    (file,) = direct.root.glob("*.parquet")
    pq.write_table(rows(in_file), file, **options)
    assert direct.read("day", timezone="America/New_York") == [day]


def test_a_file_that_the_log_names_from_the_top_of_the_disk(direct):
    write_deltalake(direct.root, pa.Table.from_pylist([order("2")]))
    (file,) = direct.root.glob("*.parquet")
    (log,) = direct.root.glob("_delta_log/*.json")
    moved = file.rename(direct.folder / "elsewhere.parquet")
    log.write_text(log.read_text().replace(json.dumps(file.name), json.dumps(str(moved))))
    assert direct.read("amount") == [2]


def test_a_users_view_that_mentions_s3_needs_no_client():
    with duckdb.connect() as connection:
        connection.execute("create view links as select 's3://bucket/report' as link")
        assert open_storage(connection).remotes == {}
