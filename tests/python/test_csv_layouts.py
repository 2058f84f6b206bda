"""CSV files as people and spreadsheets save them."""

import csv
import gzip
import io
from random import Random

import pytest

from sales_lake.engine import surveys
from sales_lake.errors import Refusal

ROWS = [("1", "Côte", None), ("2", "a, b", "7")]
PLAIN = 'id,name,amount\n1,Côte,\n2,"a, b",7\n'
SEMICOLONS = "id;name;amount\r\n1;Côte;\r\n2;a, b;7\r\n"
PAST_THE_HEAD = "".join(f"{number},name,1\n" for number in range(9000))
COLUMNS = dict.fromkeys(("category", "country", "discount_rate"), "null") | {"order_date": "date '2024-01-05'"}
MAPPED = COLUMNS | {"order_id": "id"}
UNMAPPED = COLUMNS | {"order_id": "null", "amount": "1"}


@pytest.fixture
def look(direct):
    def run(contents, name="it's.csv", columns=MAPPED, **options):
        return direct.lake(source=str(direct.write(name, contents)), columns=columns, csv=options)

    return run


@pytest.fixture
def read(direct, look):
    def run(contents, **options):
        return direct.session.rows(look(contents, **options).all_raw_rows(with_file_id=False))

    return run


def shape_of(lake):
    (file,) = lake.all_planned()
    return file.shape


FORMS = {
    "plain": PLAIN,
    "no last line end": PLAIN.strip(),
    "BOM and spaces": "\ufeff id , name,amount " + PLAIN[14:],
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "pipes": SEMICOLONS.replace(";", "|"),
    "CR": PLAIN.replace("\n", "\r"),
    "mixed line ends": PLAIN.replace("\n", "\r\n", 2),
    "sep line": "\ufeffsep=;\r\n" + SEMICOLONS,
    "titles": "Sales, by order;;\r\nExported;today;\r\n\r\n" + SEMICOLONS,
    "all quoted": '"id","name","amount"\n"1","Côte",""\n"2","a, b","7"\n',
    "empty rows": PLAIN + "\n,,\n\n",
    "ragged empty rows": PLAIN + " \n,\n,,,,,\n",
    "header again": 'id,name,amount\n1,Côte,\n\ufeffid,name,amount\n2,"a, b",7\n',
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "on rows only": PLAIN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "on the header only": PLAIN.replace("\n", ",\n", 1),
    "CR CR LF": PLAIN.replace("\n", "\r\r\n"),
    "CR, then LF": PLAIN.replace("\n", "\r", 1),
    "a line of spaces": PLAIN.replace("\n", "\n   \n", 2),
    "Ctrl-Z": PLAIN + "\x1a",
    "Ctrl-Z on the last row": PLAIN.strip() + "\x1a",
    "a footer": PLAIN + "\n2,record(s) downloaded\nReport made by Ann, Bob, Cy, and Di",
    "a heading between rows": PLAIN.replace("\n2", "\nSecond half\n2"),
    "a stray quote in the title": '"Q1" sales\n' + PLAIN,
    "a title of two lines": '\ufeff"Sales\nMarch"\r\n' + PLAIN,
    "null words": PLAIN.replace("Côte,", "Côte,NULL"),
    "cp1252": PLAIN.encode("cp1252"),
    "UTF-16": PLAIN.encode("utf-16"),
    "UTF-16, high byte first": ("\ufeff" + PLAIN).encode("utf-16-be"),
}


@pytest.mark.parametrize("columns", [MAPPED, UNMAPPED], ids=["mapped", "unmapped"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(look, read, form, columns):
    assert shape_of(look(FORMS[form], columns=columns)).layout.columns == ("id", "name", "amount")
    assert read(FORMS[form], columns=columns) == ROWS


@pytest.mark.parametrize(
    "tail",
    ["3,x,5\r\n", "  \n,\n3,x,5\n", "3,x,5\n\n3,record(s) downloaded\n", "3,x,5\x1a", "id,name,amount\n3,x,5\n"],
)
def test_the_end_of_a_long_file_is_read_as_that_of_a_short_one(read, tail):
    assert read(PLAIN + tail) == [*ROWS, ("3", "x", "5")]
    assert read(PLAIN + PAST_THE_HEAD + tail)[9001:] == [("8999", "name", "1"), ("3", "x", "5")]


def test_only_irregular_files_are_tidied(look):
    regular = ("plain", "BOM and spaces", "tabs", "titles", "all quoted", "trailing separators", "null words")
    assert not any(shape_of(look(FORMS[form], name=f"{form}.csv")).layout.is_tidied for form in regular)
    assert shape_of(look(FORMS["cp1252"])).layout.is_tidied


def test_wanted_names_find_the_header_below_a_title_as_wide(read):
    assert read("Order,Place,Money\n" + PLAIN) == ROWS


def test_columns_without_names_and_wrapped_names_keep_their_places(read):
    assert read(",id,amount,\n0,1,2,note\n") == [("1", "2")]
    wrapped = 'id,"the\nname",amount\r\n1,Côte,\r\n2,"a, b",7\r\n'
    assert read(wrapped) == ROWS
    assert len(read(wrapped + PAST_THE_HEAD.replace("\n", "\r\n"))) == 9002


def test_gzip_and_encodings(read):
    windows = "id,name,amount\n1,Tom\u2019s €,\n"
    for encoding in (None, "ISO-8859-1"):
        assert read(windows.encode("cp1252"), encoding=encoding) == [("1", "Tom\u2019s €", None)]
    assert read(PLAIN, encoding="latin-1") == ROWS
    assert read(PLAIN.encode("utf-16-le"), encoding="UTF-16") == ROWS
    assert read("id,name,amount\n1,本,\n".encode("shift_jis"), encoding="shift_jis") == [("1", "本", None)]
    assert read(gzip.compress(PLAIN.encode()), name="A.CSV.GZ") == ROWS
    assert read(gzip.compress(FORMS["cp1252"]), name="b.csv.gz") == ROWS
    late = (PLAIN.replace("ô", "o") + PAST_THE_HEAD + "3,Café,1\n").encode("cp1252")
    assert read(late)[-1] == ("3", "Café", "1")


@pytest.mark.parametrize("contents", ["", "\ufeff\n\n", "id,amount", "id,amount\n"])
def test_files_without_rows(look, contents):
    assert [file.row_count for file in look(contents).all_planned()] == [0]


def test_quotes_within_a_value(read):
    header = "id\tname\tamount\n"
    assert read(header + '1\t"Best Dad" mug\t5\n2\t"a\tb"\t6\n') == [("1", '"Best Dad" mug', "5"), ("2", "a\tb", "6")]
    spark = 'id,name,amount\n1,"12\\" wide",5\n2,"say \\"a\\", b",6\n'
    assert read(spark) == read(spark, escape="\\") == [("1", '12" wide', "5"), ("2", 'say "a", b', "6")]
    assert read('id,name,amount\n1,"C:\\",5\r\n') == [("1", "C:\\", "5")]


@pytest.mark.parametrize("before", ["", PAST_THE_HEAD.replace(",", "\t")], ids=["short", "long"])
def test_rows_between_two_stray_quotes_do_not_vanish(read, before):
    text = f'id\tname\tamount\n{before}1\t"Best\t5\n2\tmug\t6\n3\truler 12"\t7\n'
    with pytest.raises(Refusal, match=r"seem to hold whole rows.*`quote` of sales_csv"):
        read(text)
    assert read(text, quote="")[-3:] == [("1", '"Best', "5"), ("2", "mug", "6"), ("3", 'ruler 12"', "7")]
    assert read(text, quote='"')[-1] == ("1", "Best\t5\n2\tmug\t6\n3\truler 12", "7")


@pytest.mark.parametrize("end", ["\n", "\r\r\n"], ids=["regular", "tidied"])
def test_only_an_unquoted_word_is_null(read, end):
    text = end.join(["id,name,amount", "1,NULL,null", '2,"NULL",\\N', "3,NA,N/A", "4,NULL  ,none", ""])
    assert read(text) == [("1", None, None), ("2", "NULL", None), ("3", "NA", "N/A"), ("4", None, "none")]
    assert read(text, nulls=["none"])[::3] == [("1", "NULL", "null"), ("4", "NULL", None)]


@pytest.mark.parametrize(
    ("delimiter", "amounts", "mark"),
    [
        (";", ["12,5"], ","),
        (";", ["1.234", "-1.234,567 €"], ","),
        (";", ["0,125"], ","),
        (";", ["1,234", "$12.50"], "."),
        (";", ["1.234", "1,234", "7", "31.01.2024"], "?"),
        (";", ["1.5", "1,5"], "?"),
        (";", ["1.234", *["7"] * 20_000, "1,5"], ","),
        (",", ["1.234"], "."),
        (",", ['"12,50"'], ","),
        (",", ["15.990", "1.299.990"], ","),
    ],
    ids=range(10),
)
def test_the_decimal_mark_is_proved_by_number_columns(look, delimiter, amounts, mark):
    text = f"amount{delimiter}id\n" + "".join(f"{amount}{delimiter}2.5\n" for amount in amounts)
    assert shape_of(look(text)).notation.mark == mark


def test_given_settings_win(look):
    shape = shape_of(look("id:amount\n1:2.5\n", delimiter=":", decimal=","))
    assert (shape.layout.columns, shape.notation.mark) == (("id", "amount"), ",")


@pytest.mark.parametrize("row", ["3,x", "3", "3,x,1,5", "3,Smith, J,", "3,Smith, J,NULL", '3,x,"open', "\n3,x"])
def test_a_row_that_does_not_fit_is_named(read, row):
    for before, line in (("", 4), (PAST_THE_HEAD, 9004)):
        with pytest.raises(Refusal, match=rf"line {line + row.count(chr(10))} of it's\.csv: '3") as caught:
            read(f"{PLAIN}{before}{row}\n")
        assert "strict_mode" not in str(caught.value)


@pytest.mark.parametrize("before", ["1,name,1\n", PAST_THE_HEAD], ids=["short", "long"])
def test_a_value_in_place_of_a_trailing_separator_is_named(read, before):
    with pytest.raises(Refusal, match=r"of it's\.csv: '3,Smith,J,5'"):
        read(f"id,name,amount\n{before}".replace("\n", ",\n") + "3,Smith, J,5\n")


@pytest.mark.parametrize(
    ("contents", "options", "words"),
    [
        (b"id,amount\n\x81,1\n", {}, "not utf-8 or cp1252.*`encoding` of sales_csv"),
        (PLAIN.encode("utf-16-le"), {}, "not utf-8"),
        (PLAIN, {"encoding": "cp9999"}, "no encoding cp9999"),
        (PLAIN, {"name": "a.csv.gz"}, "Cannot read a.csv.gz"),
        (gzip.compress((PLAIN + PAST_THE_HEAD * 3).encode())[:-9], {"name": "a.csv.gz"}, "Cannot read a.csv.gz"),
        ("id,name,amount\n5.76123E+17,a,1\n", {}, "the id 5.76123E.17"),
    ],
    ids=range(6),
)
def test_refusals(read, contents, options, words):
    with pytest.raises(Refusal, match=words):
        read(contents, **options)


def test_only_tidying_has_a_limit(read, monkeypatch):
    monkeypatch.setattr(surveys, "MAX_UNTIDY_BYTES", 1000)
    assert len(read(PLAIN + PAST_THE_HEAD)) == 9002
    with pytest.raises(Refusal, match=r"needs tidying, and the limit"):
        read(PLAIN + PAST_THE_HEAD + "3,x,5\r\n")


def test_rows_are_numbered_in_each_files_order(direct):
    # Each file spans several of the pieces that DuckDB gives to its threads.
    direct.session.run("set threads = 4; set preserve_insertion_order = false")
    for name in ("a.csv", "b.csv"):
        direct.write(name, "id,name,amount\n" + "".join(f"{number},{'x' * 200},1\n" for number in range(100_000)))
    rows = direct.lake(columns=MAPPED).all_sales_rows()
    checks = "count(*), count(distinct path), count_if(order_number = file_row)"
    assert direct.session.rows(f"select {checks} from ({rows})") == [(200_000, 2, 200_000)]


NAMES = ["Côte", "a, b; c", 'say "hi"', '12" wide', "two\nlines", "a\tb|c", "C:\\", "€ 5", "NA", "it's", None]


def random_file(random):
    """Rows, and the text of them in some layout."""
    rows = [(str(id), random.choice(NAMES), str(random.randrange(999))) for id in range(random.randrange(1, 30))]
    delimiter = random.choice(",;\t|")
    ends = random.choice([["\n"], ["\r\n"], ["\r"], ["\r\r\n"], ["\n", "\r\n"]])
    trailing = random.choice([(), (), ("",)])
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    lines = random.choice([[], [], ["Sales report", ""], [f"Sales{delimiter}March"]])
    for row in [("id", "name", "amount"), *rows]:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(row + trailing)
        lines.append(line.getvalue().removesuffix("\r\n"))
        if random.random() < 0.03:
            lines.append(random.choice(["", " ", delimiter * 2]))
    return rows, "".join(line + random.choice(ends) for line in lines)


@pytest.mark.parametrize("seed", range(3))
def test_a_table_in_any_layout_reads_back_equal(read, seed):
    random = Random(seed)
    for number in range(25):
        rows, text = random_file(random)
        text += random.choice(["", "", "\x1a", "\n\nEnd of report"])
        data = text.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"]))
        assert read(data, name=f"{number}.csv") == rows, data


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_row_is_refused_by_name(read, seed):
    random = Random(seed)
    for number in range(25):
        lines = [f"{id},2024-01-05,{random.choice(['mug', '"a, b"'])},{id}.50" for id in range(10, 20)]
        place = random.randrange(1, len(lines))
        line = lines[place]
        cut = line[: random.randrange(1, line.rindex(","))]
        lines[place] = random.choice([cut, f"{line},{cut}", line + line, line.replace(",", "", 1), f'"{cut}'])
        text = "\n".join(["id,day,name,amount", *lines[: random.choice([place + 1, None])]])
        with pytest.raises(Refusal, match=rf"\b{number}\.csv"):
            read(text + random.choice(["", "\n"]), name=f"{number}.csv")
