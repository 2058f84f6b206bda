"""`sales-lake workbook`, read back by another library than the one that writes it."""

import zipfile
from datetime import date, datetime

import duckdb
import fastexcel
import pytest
from oracle import order

from sales_lake import workbook
from sales_lake.errors import Refusal
from sales_lake.sql import Session, values

TEXTS = ["007", "<r><t>bold</t></r>", "=1+1", "_x0041_", "a & b", "http://example.com", "{=A1}"]


def rows_of(file, sheet):
    return fastexcel.read_excel(file).load_sheet(sheet).to_arrow().to_pylist()


@pytest.fixture
def session():
    return Session(duckdb.connect())


def test_text_stays_text_and_rows_are_sorted(session, tmp_path):
    session.run(f"create table texts as {values({'=name': 'VARCHAR'}, [(each,) for each in reversed(TEXTS)])}")
    workbook.write_workbook(session, tmp_path / "a.xlsx", ["texts", "TEXTS"])
    assert [row["=name"] for row in rows_of(tmp_path / "a.xlsx", "texts")] == TEXTS
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in sheet
    assert "<hyperlink" not in sheet


def test_each_type_and_what_excel_cannot_hold(session, tmp_path):
    cases = {
        "date '2024-02-29'": date(2024, 2, 29),
        "timestamptz '2024-01-01 23:30:00+00'": datetime(2024, 1, 2, 8, 30),
        "1234.56::decimal(38, 12)": 1234.56,
        "7": 7,
        "true": True,
        "null::integer": None,
        "9007199254740993": "9007199254740993",
        "'inf'::double": "inf",
        "date '1899-12-30'": "1899-12-30",
        "[1.5, 2.5]": "[1.5, 2.5]",
    }
    items = ", ".join(f"{sql} as c{number}" for number, sql in enumerate(cases))
    session.run(f"set timezone = 'Asia/Tokyo'; create table types as select {items}")
    workbook.write_workbook(session, tmp_path / "a.xlsx", ["types"])
    (row,) = rows_of(tmp_path / "a.xlsx", "types")
    assert list(row.values()) == [datetime(2024, 2, 29), *list(cases.values())[1:]]


def test_a_refusal_leaves_the_earlier_workbook(session, tmp_path):
    long_name = "m" * 32
    session.run(f"""
        create view large as from range(1048576);
        create table wordy as select repeat('a', 32768) as words;
        create table {long_name} as select 1 as one
    """)
    file = tmp_path / "a.xlsx"
    file.write_text("earlier")
    refused = {
        "large": "1,048,576 rows",
        "wordy": "32,768 characters",
        "other": "no mart other.*large",
        long_name: "31",
    }
    for mart, words in refused.items():
        with pytest.raises(Refusal, match=words):
            workbook.write_workbook(session, file, [mart])
    with pytest.raises(Refusal, match=r"ends in \.xlsx"):
        workbook.write_workbook(session, tmp_path / "sales.duckdb", ["wordy"])
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.xlsx", "earlier")]


def test_the_command_after_a_build(job):
    job.write("a.parquet", [order("12.5", "2024-02-05"), order("3", "2024-01-05", order_id=2)])
    job.build()
    outcome = job.run("sales-lake", "workbook", "out/finance.xlsx")
    assert outcome.success, outcome.log
    file = job.folder / "out/finance.xlsx"
    assert {"period_totals", "period_targets", "revenue_bridge"} <= set(fastexcel.read_excel(file).sheet_names)
    months = [(row["month"], row["net_revenue"]) for row in rows_of(file, "monthly_sales")]
    assert months == [(datetime(2024, 1, 1), 3), (datetime(2024, 2, 1), 12.5)]
