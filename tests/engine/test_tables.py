import pandas as pd
import pytest

from damagecast_engine.columns import numbers
from damagecast_engine.dates import seconds
from damagecast_engine.errors import InputError
from damagecast_engine.io.tables import read_table

CLEAN = {"town": ["Añasco, PR", "Naples"], "zip": ["00610", "34116"], "gust": [51.5, 1200.0]}


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path)


@pytest.mark.parametrize(
    "text",
    [
        'town,zip,gust\n"Añasco, PR",00610,51.5\nNaples,34116,1200\n',
        "town;zip;gust\r\nAñasco, PR;00610;51,5\r\nNaples;34116;1.200\r\n",
        "town\tzip\tgust\nAñasco, PR\t00610\t51.5\nNaples\t34116\t1,200",
        '\ufefftown,zip,gust\n"Añasco, PR",00610,"51,5"\nNaples,34116,1200\n',
        'Survey of 2017\n\ntown,zip,gust\n"Añasco, PR",00610,51.5\n\n,,\nNaples,34116,1200\n\n',
        'town,zip,gust\n"Añasco, PR",00610,51.5\nNaples,34116,1200\nTotal,,1251.5\n',
        'Survey,,,\n,,,\n town , zip ,gust,\n"Añasco, PR", 00610 , 51.5,\n Naples,34116,1.2e3,\n',
    ],
)
def test_saved_forms_give_the_clean_table(tmp_path, text):
    assert read(tmp_path, text).to_pydict() == CLEAN


def test_total_as_a_damage_state_keeps_its_row(tmp_path):
    assert len(read(tmp_path, "damage,gust\nminor,40\nmajor,50\ntotal,70\n")) == 3


def test_a_decimal_that_comes_late_is_kept(tmp_path):
    table = read(tmp_path, "a,b\n" + "1,x\n" * 300_000 + "2.75,x\n")
    assert table["a"][-1].as_py() == 2.75


def test_an_ambiguous_number_is_an_error_where_it_is_used(tmp_path):
    column = read(tmp_path, "a\tb\n1,234\t1\n").to_pandas()["a"]
    with pytest.raises(InputError, match="row 1 holds '1,234'"):
        numbers(column)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4\n5\n", "Line 4 .* has 1 cells"),
        ("a,A\n1,2\n", "two columns named 'A'"),
        ("a,b\nAñasco,2\n".encode("cp1252"), "not UTF-8"),
        ("", "is empty"),
    ],
)
def test_a_broken_table_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "texts",
    [
        ["2018-10-03", "2018-10-13"],
        ["10/3/2018", "10/13/2018"],
        ["03/10/2018", "13/10/2018"],
        ["03.10.2018", "13.10.2018"],
        ["3 Oct 2018", "October 13, 2018"],
        [20181003, 20181013],
        ["2018-10-03T02:00+02:00", "2018/10/13 00:00"],
    ],
)
def test_spellings_of_dates_agree(texts):
    assert seconds(pd.Series(texts)).tolist() == [1538524800, 1539388800]


def test_an_ambiguous_date_is_refused():
    with pytest.raises(InputError, match="day or the month first"):
        seconds(pd.Series(["01/02/2024"], name="date"))
