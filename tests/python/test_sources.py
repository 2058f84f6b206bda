"""Listing folders, on disk and on S3."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import duckdb
import fsspec
import pytest
from servers import Relay, answer

from sales_lake.errors import Refusal
from sales_lake.settings import Csv
from sales_lake.sources import File, Storage, TooManyFiles, absolute, folders
from sales_lake.texts.layouts import Layout
from sales_lake.texts.relations import strict_rows

on_the_lab = pytest.mark.xdist_group("lab")


@pytest.fixture
def storage():
    with duckdb.connect(config={"threads": 4}) as connection:
        yield Storage(connection)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """Records the waits for whole-second times, in place of sleeping."""
    recorded = []
    monkeypatch.setattr(folders, "sleep", recorded.append)
    return recorded


class Lake:
    def __init__(self, storage, root, filesystem):
        self.storage, self.root, self.filesystem = storage, root, filesystem

    def put(self, *paths, contents="x"):
        for path in paths:
            self.filesystem.pipe_file(f"{self.root}/{path}", contents.encode())

    def data(self, below="", **options):
        return [file.path for file in self.storage.list(self.root + below, **options).files if file.kind == "data"]

    def refusal(self, below="", **options):
        with pytest.raises(Refusal) as caught:
            self.data(below, **options)
        return str(caught.value)


@pytest.fixture
def disk(storage, tmp_path):
    return Lake(storage, f"{tmp_path}/it's {{a}} [b]/café", fsspec.filesystem("file", auto_mkdir=True))


@pytest.fixture
def bucket(storage, s3):
    return Lake(storage, f"{s3.prefix}/sales", s3)


@pytest.fixture(params=["disk", pytest.param("bucket", marks=on_the_lab)])
def lake(request):
    return request.getfixturevalue(request.param)


def test_names_decide_the_kind(lake):
    kinds = dict.fromkeys(["B.PARQUET", "20240105_abc", "p[x]/a_b.parquet", "older/a.parquet"], "data")
    kinds |= dict.fromkeys(["_temporary/0/a.parquet", "p/.a.csv", "a.crc", "x_$folder$", "README", "a~"], "ignored")
    kinds |= dict.fromkeys(["a.parquet._COPYING_", "lost+found/12"], "ignored") | {"old/a.csv": "excluded"}
    lake.put(*kinds)
    listing = lake.storage.list(lake.root + "/", exclude=r"^\p{Ll}{3}/")
    assert [(file.path, file.kind) for file in listing.files] == sorted(kinds.items())
    assert (listing.root, listing.format, listing.is_table) == (lake.root, "parquet", False)
    with lake.storage.open(listing.files[0].location) as stream:
        assert stream.read() == b"x"


def test_a_source_may_be_one_hidden_file(lake):
    lake.put("_rates.csv", "_rates.csv.bak")
    assert "only ignored ones" in lake.refusal()
    assert lake.data("/_rates.csv") == ["_rates.csv"]
    lake.put("_rates.csv", contents="longer")
    assert lake.storage.list(f"{lake.root}/_rates.csv").files[0].size_bytes == 6


def test_formats_do_not_mix(disk):
    disk.put("a.csv", "b.TSV.gz", "c.psv", "notes.txt")
    assert disk.storage.list(disk.root).format == "text"
    disk.put("d.parquet")
    assert disk.refusal().startswith("d.parquet is not CSV")
    assert "a.csv is not Parquet" in disk.refusal(exclude="^[bc]")
    disk.put("e.orc")
    assert "e.orc is not Parquet" in disk.refusal(exclude="^[abc]")


def test_sources_without_data(lake):
    assert f"sales_rates {lake.root} does not exist" in lake.refusal(setting="sales_rates")
    lake.put("_SUCCESS")
    assert "only ignored ones" in lake.refusal()
    assert "sales_exclude is not a regular expression" in lake.refusal(exclude="(?=a)")


def test_too_many_files_are_counted(lake):
    lake.put(*"abcde")
    assert len(lake.data(max_files=5)) == 5
    with pytest.raises(TooManyFiles, match="5 files") as caught:
        lake.data(max_files=2)
    assert caught.value.count == 5


def test_absolute(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/home/me")
    places = ["~/a/", "b/../c", "s3://d/e/"]
    assert list(map(absolute, places)) == ["/home/me/a", f"{tmp_path}/c", "s3://d/e"]


OBSTACLES = {
    "broken link": lambda folder: (folder / "link").symlink_to("unmounted"),
    "points back": lambda folder: (folder / "link").symlink_to(folder.parent),
    "16 folders deep": lambda folder: (folder / "/".join("d" * 16)).mkdir(parents=True),
    "backslash": lambda folder: (folder / "a\\b").touch(),
    "not UTF-8": lambda folder: (folder / os.fsdecode(b"caf\xe9")).touch(),
}


@pytest.mark.parametrize("words", OBSTACLES)
def test_obstacles_stop_a_listing_unless_ignored_or_excluded(disk, words):
    disk.put("a.parquet")
    folder = Path(disk.root, "old")
    folder.mkdir()
    OBSTACLES[words](folder)
    assert words in disk.refusal()
    assert disk.data(exclude="^old/") == ["a.parquet"]
    folder.rename(folder.with_name("_old"))
    assert disk.data() == ["a.parquet"]


def test_unreadable_folders(disk, monkeypatch):
    # The superuser could read a folder of any mode.
    def scandir(path, real=os.scandir):
        if str(path).endswith(("lost+found", "locked", "_spark_metadata")):
            raise PermissionError(13, "Permission denied")
        return real(path)

    disk.put("a.parquet", "lost+found/a", "locked/a")
    monkeypatch.setattr(os, "scandir", scandir)
    assert "locked, so its sales would be missed: Permission denied" in disk.refusal()
    assert disk.data(exclude="^locked/") == ["a.parquet"]
    disk.put("_spark_metadata/0")
    assert "Cannot list" in disk.refusal(exclude="^locked/")


def test_links_are_followed_and_changes_seen(disk, tmp_path):
    deepest = "d/" * 16 + "a"
    disk.put(deepest, "../elsewhere/b")
    Path(disk.root, "linked").symlink_to("../elsewhere")
    os.utime(f"{disk.root}/linked/b", ns=(0, 1_999))
    files = disk.storage.list(disk.root).files
    assert files[1:] == [File("linked/b", f"{disk.root}/linked/b", 1, 1, "data")]
    assert disk.storage.changed(files) is None
    os.utime(files[1].location, ns=(0, 2_000))
    assert disk.storage.changed(files).path == "linked/b"
    os.remove(files[0].location)
    assert disk.storage.changed(files).path == deepest


@pytest.mark.parametrize(("modified", "expected"), [(1000, [0.85]), (1000.125, []), (990, []), (2000, [])])
def test_a_whole_second_is_waited_out(disk, waits, monkeypatch, modified, expected):
    disk.put("a")
    os.utime(f"{disk.root}/a", (modified, modified))
    monkeypatch.setattr(folders, "time", lambda: 1000.25)
    disk.data()
    assert waits == pytest.approx(expected)


def test_a_local_listing_imports_no_heavy_package(disk):
    disk.put("a.parquet")
    code = (
        "import sys, duckdb; from sales_lake.sources import Storage;"
        "Storage(duckdb.connect()).list(sys.argv[1], exclude='b'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code, disk.root], text=True).split()
    assert not {"dbt", "pyarrow", "pandas", "s3fs", "azure", "obstore", "deltalake", "pyiceberg"} & set(modules)


def batch(*paths):
    return "\n".join(
        ["v1", *(json.dumps({"path": f"file:///before/a/move/{path}", "action": "add"}) for path in paths)]
    )


def test_only_what_a_stream_committed_counts(lake):
    lake.put("plain", "s/t=1%3A0/a", "s/t=1%3A0/failed", "s/t=2/a", "s/t=2/b c", "s/t=2/expired")
    lake.put("s/_spark_metadata/8", contents=batch("t=2/expired"))
    lake.put("s/_spark_metadata/9.compact", contents=batch("t=1%253A0/a"))
    lake.put("s/_spark_metadata/10", contents=batch("t=2/b%20c"))
    lake.put("s/_spark_metadata/.11.tmp", contents=batch("t=2/a"))
    assert lake.data() == ["plain", "s/t=1%3A0/a", "s/t=2/b c"]
    assert lake.data("/s") == ["t=1%3A0/a", "t=2/b c"]
    assert lake.data("/s/t=2") == ["b c"]
    lake.put("s/_spark_metadata/12", contents="v1\n{")
    assert "lacks batch 11" in lake.refusal()
    lake.put("s/_spark_metadata/11", contents=batch())
    assert "_spark_metadata/12" in lake.refusal()
    assert lake.data(exclude="^s/") == ["plain"]


def test_a_streams_parts_that_were_compacted_by_hand(disk):
    disk.put("t=1/compacted", "t=2/a", "t=2/running")
    disk.put("_spark_metadata/0", contents=batch("t=0/expired", "t=1/a", "t=2/a"))
    assert "lists t=1/a, which is gone, and does not list t=1/compacted" in disk.refusal()
    assert disk.data(exclude="compacted") == ["t=2/a"]


def test_a_stream_before_its_first_commit(disk):
    disk.put("part-0.parquet")
    Path(disk.root, "_spark_metadata").mkdir()
    assert "committed none" in disk.refusal()


def test_only_what_databricks_committed_counts(lake):
    vacuumed, replaced, live, retried, running, committing = (
        f"part-0-tid-{job}-{name}.parquet" for job, name in zip("123345", "abcdef", strict=True)
    )
    lake.put(*(f"d=1/{name}" for name in ("by_hand", vacuumed, replaced, live, retried, running, committing)))
    lake.put("d=1/_started_3", "d=1/_started_4", "d=1/_started_5", "d=1/_committed_5", contents="")
    lake.put("d=1/_committed_2", contents=json.dumps({"added": [replaced], "removed": []}))
    lake.put("d=1/_committed_3", contents=json.dumps({"added": [live], "removed": [replaced]}))
    assert lake.data() == ["d=1/by_hand", f"d=1/{vacuumed}", f"d=1/{live}"]
    lake.put("d=1/_committed_vacuum6", contents=json.dumps({"added": [], "removed": [vacuumed]}))
    assert lake.data("/d=1") == ["by_hand", live]


def test_tables_are_not_read_as_folders(lake):
    lake.put("a", "delta/_delta_log/0.json", "delta/y=1/m=2/a", "ice/metadata/v1.metadata.json", "ice/data/y=1/a")
    lake.put("hudi/.hoodie/x", "hudi/a", "plain/data/y=1/a", "plain/metadata/notes.json")
    assert "delta/ is a Delta, Iceberg or Hudi table" in lake.refusal()
    assert "hudi/ is a" in lake.refusal(exclude="^(delta|ice)/")
    assert f"Set sales_source to {lake.root}/delta," in lake.refusal("/delta/y=1/m=2")
    for below in ("/ice", "/ice/data", "/ice/data/y=1"):
        assert "iceberg://catalog/namespace.table" in lake.refusal(below)
    assert lake.data(exclude="^(delta|ice|hudi)/") == ["a", "plain/data/y=1/a"]
    assert lake.data("/plain/data/y=1") == ["a"]


def prefix_of(request):
    return parse_qs(urlsplit(request).query).get("prefix", [None])[0]


@on_the_lab
@pytest.mark.parametrize(("below", "requests"), [("/all", 1), ("/data", 2), ("/year=2024", 3)])
def test_listing_takes_few_requests_and_no_right_to_parents(bucket, relay, below, requests):
    bucket.put(f"{below[1:]}/a")
    allowed = f"{bucket.root}{below}/".removeprefix("s3://lake/")
    relay.interfere = lambda request: None if prefix_of(request).startswith(allowed) else 403
    assert bucket.data(below) == ["a"]
    assert len(relay.requests) == requests


@on_the_lab
def test_a_first_export_lists_only_within_its_folder(bucket, relay, storage):
    storage.remote(bucket.root)
    assert storage.connection.execute(f"from glob('{bucket.root}/*')").fetchall() == []
    storage.connection.execute(f"copy (select 1) to '{bucket.root}/a.parquet'")
    storage.list(bucket.root)
    assert storage.connection.execute(f"from '{bucket.root}/a.parquet'").fetchall() == [(1,)]
    assert {prefix_of(request) for request in relay.requests} == {None, f"{bucket.root[10:]}/"}


@on_the_lab
def test_cursors_share_one_listing(bucket, storage):
    storage.remote(bucket.root)
    other = Storage(storage.connection.cursor())
    for contents in ("old", "newer"):
        bucket.put("a", contents=contents)
        other.list(bucket.root)
        assert storage.connection.execute(f"select content from read_text('{bucket.root}/a')").fetchone() == (contents,)


@on_the_lab
def test_fsspec_settings_reach_every_request(bucket, relay, storage, monkeypatch):
    settings = {}
    variables = {"FSSPEC_S3_REQUESTER_PAYS": "true", "FSSPEC_S3_DEFAULT_CACHE_TYPE": "bytes"}
    variables["FSSPEC_S3_S3_ADDITIONAL_KWARGS"] = '{"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": "ours"}'
    fsspec.config.set_conf_env(settings, variables)
    monkeypatch.setitem(fsspec.config.conf, "s3", settings["s3"])
    seen = set()

    def record(handler):
        headers = handler.headers
        seen.add(
            (handler.command, headers["x-amz-request-payer"], headers["x-amz-server-side-encryption-aws-kms-key-id"])
        )
        if handler.command == "PUT":  # The lab has no key service.
            handler.rfile.read(int(handler.headers["Content-Length"]))
            answer(handler, 200, b"", ETag='"1"')
        else:
            handler.relay()

    monkeypatch.setattr(Relay, "do_GET", record)
    monkeypatch.setattr(Relay, "do_PUT", record)
    bucket.put("a")
    assert storage.open(storage.list(bucket.root).files[0].location).read() == b"x"
    storage.connection.execute(f"copy (select 1) to '{bucket.root}/b.parquet'")
    assert seen == {("GET", "requester", None), ("PUT", "requester", "ours")}


@on_the_lab
def test_an_archived_object_is_marked_and_named(bucket, relay, storage, monkeypatch):
    def frozen(handler):
        body = b"<Error><Code>InvalidObjectState</Code><Message>Not for this storage class</Message></Error>"
        answer(handler, 403, body)

    bucket.put("warm")
    bucket.filesystem.pipe_file(f"{bucket.root}/cold", b"x", StorageClass="GLACIER")
    files = storage.list(bucket.root).files
    assert [(file.path, file.is_archived) for file in files] == [("cold", True), ("warm", False)]
    monkeypatch.setattr(Relay, "do_GET", frozen)
    with pytest.raises(Refusal, match=r"sales/cold is archived.*Restore it.*sales_exclude"):
        storage.prefetch([files[0].location])


@on_the_lab
def test_threads_read_a_large_csv_in_turn(bucket, storage):
    rows = 200_000
    bucket.put("a.csv", contents="id,text\n" + "".join(f"{number},{'x' * 300}\n" for number in range(rows)))
    (file,) = storage.list(bucket.root).files
    relation = strict_rows([file.location], Layout(("id", "text"), skip=1), Csv(), (), is_numbered=False)
    found = storage.connection.execute(f"select count(*), sum(c1::int) from {relation}").fetchone()
    assert found == (rows, rows * (rows - 1) // 2)
