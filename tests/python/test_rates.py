"""The rates: their layouts, their base, and what is refused."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import order

from sales_lake.errors import Refusal

LONG = "day,currency,rate\n2024-01-04,USD,0.9\n"
ECB = "Date,USD,JPY,CYP,\n2024-01-05,1.25,160,N/A,\n2024-01-04,2,,N/A,\n"
WIDE = {"day": "Date", "layout": "wide", "rate": "1 / rate"}


def read(direct, text=None, name="rates.csv", **rates):
    direct.write("a.parquet", [order()])
    place = direct.beside(name, text) if text else str(direct.folder / name)
    direct.lake(currency="EUR", rates={"source": place} | rates)
    found = direct.session.rows("select day(day), currency, rate from main_state.rates order by all")
    return [f"{day} {currency} {rate.normalize():f}" for day, currency, rate in found]


# The file, words of its refusal, the remedy that it names, and the rates then.
REFUSED = [
    (LONG + "2024-01-05,USD.,0.8\n", '"USD.", which cannot be', {"currency": "rtrim(currency, '.')"}, ["5 USD 0.8"]),
    (LONG + "2024-01-05,,0.8\n", '"", which cannot be a code', {"filter": "currency is not null"}, []),
    (LONG + "2024-01-05,US,0.8\n", '"US", which cannot be a code', {"filter": "currency != 'US'"}, []),
    (LONG + "2024-01-05,EUR,1.10\n", "gives EUR the rate 1.1 .* Set base", {"base": "gbp"}, ["5 EUR 1.1"]),
    (LONG + "2024-01-05,EUR,1.10\n", "keep those of one with the filter", {"filter": "rate < 1"}, []),
    (LONG + "2024-01-05,JPY,1 per 160\n", "no number or could be two", {"filter": "currency != 'JPY'"}, []),
    (LONG + "Jan-5-24,GBP,2\n", "no readable day", {"csv": {"date_format": "%b-%d-%y"}}, ["5 GBP 2"]),
    (LONG.replace("rate", "value"), "no column rate.*day, currency and rate", {"rate": "value"}, []),
]


@pytest.mark.parametrize(("text", "words", "remedy", "more"), REFUSED, ids=[each[1] for each in REFUSED])
def test_a_refusal_and_its_remedy(direct, text, words, remedy, more):
    with pytest.raises(Refusal, match=words):
        read(direct, text)
    assert read(direct, text, **remedy) == ["4 USD 0.9", *more]


def test_a_decimal_mark_in_doubt(direct):
    text = "day;currency;rate\n2024-01-05;GBP;1,125\n"
    with pytest.raises(Refusal, match="set decimal"):
        read(direct, text)
    assert read(direct, text, csv={"decimal": ","}) == ["5 GBP 1.125"]


def test_ordinary_codes_and_the_bases_own_rate_pass(direct):
    text = LONG + "2024-01-05, usdt ,2\n2024-01-05,36,3\n2024-01-05,EUR,1.000\n2024-01-05,n/a,\n"
    assert read(direct, text) == ["4 USD 0.9", "5 36 3", "5 EUR 1", "5 USDT 2"]


def test_a_column_for_each_currency(direct):
    with pytest.raises(Refusal, match="set layout: wide"):
        read(direct, ECB, day="Date")
    expected = ["4 USD 0.5", "5 JPY 0.00625", "5 USD 0.8"]
    assert read(direct, ECB, **WIDE) == expected
    assert read(direct, "Rates for one euro\n" + ECB.replace(",", ";").replace(".", ","), **WIDE) == expected
    assert read(direct, ECB, **WIDE, filter="currency = 'USD' and rate < 2") == ["5 USD 0.8"]
    assert read(direct, ECB.replace("160", "0"), **WIDE)[1] == "5 JPY 0"
    with pytest.raises(Refusal, match="Take layout: wide out"):
        read(direct, LONG, layout="wide")


def test_wide_parquet_files_of_several_shapes(direct):
    (direct.folder / "rates").mkdir()
    for day, rates in {3: {"USD": Decimal("1.125")}, 4: {"IDR": 5e-05}, 5: {"IDR": 6e-05}}.items():
        pq.write_table(pa.Table.from_pylist([{"day": date(2024, 1, day)} | rates]), direct.folder / f"rates/{day}")
    assert read(direct, name="rates", layout="wide") == ["3 USD 1.125", "4 IDR 0.00005", "5 IDR 0.00006"]


def test_rates_in_another_base_are_divided_by_that_of_the_marts_currency(job):
    amounts = {"USD": "110", "EUR": "7", "GBP": "11"}
    job.write("a.parquet", [order(amounts[code], order_id=code, country=code, currency=code) for code in amounts])
    rates = job.folder / "rates.csv"
    rates.write_text("day,currency,rate\n2023-12-01,EUR,1.10\n2024-01-05,USD,1\n2024-01-04,GBP,1.3\n")
    job.settings |= {"currency": "EUR", "rates": {"source": "rates.csv", "base": "USD"}}
    job.refused("no rate for EUR on 2024-01-05", "Add it to sales_rates", command=("run",))
    rates.write_text(rates.read_text() + "2024-01-05,EUR,1.10\n2024-01-04,GBP,1.4\n")
    job.refused("two rates for GBP", "give sales_rates a filter", command=("run",))
    job.build(rates=job.settings["rates"] | {"filter": "rate != 1.4"})
    assert job.gross_by("country") == {"USD": 100, "EUR": 7, "GBP": 13}
