import gzip
from datetime import datetime

import pytest
from openpyxl import Workbook

from stocktake.errors import InputError
from stocktake.text.spreadsheets import read_table

CLEAN = 'name,price,note\nCafé crème,1.50,"hot, strong"\nThé vert,2,\n'
ROWS = [{"name": "Café crème", "price": "1.50", "note": "hot, strong"}, {"name": "Thé vert", "price": "2", "note": ""}]
SEMICOLONS = "name;price;note\nCafé crème;1.50;hot, strong\nThé vert;2\n"


def rows(tmp_path, content, expected=("name", "price")):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_table(path, expected))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        SEMICOLONS.replace(";", " | "),
        "sep=;\n" + SEMICOLONS,
        "Price list, spring\n\n;;\n" + SEMICOLONS + ";;\n",
        "Name;Ann\n" + SEMICOLONS,
        CLEAN.replace("name,price", " NAME ,Price"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("Thé", "name,price,note\nThé"),
        CLEAN.replace(",2,", ',="2",'),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
    ],
    ids=range(15),
)
def test_files_as_people_save_them_read_the_same(tmp_path, content):
    assert rows(tmp_path, content) == ROWS


def test_a_legacy_encoding_is_found_far_into_the_file(tmp_path):
    text = "name,price\n" + "Plain,1\n" * 40_000 + "Чайник электрический белый,2\nНаушники беспроводные чёрные,3\n"
    assert rows(tmp_path, text.encode("cp1251"))[-1]["name"] == "Наушники беспроводные чёрные"


def test_repeated_column_names_keep_every_value(tmp_path):
    assert rows(tmp_path, "name,tag,tag\nA,x,y\n") == [{"name": "A", "tag": "x", "tag (2)": "y"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "is empty"),
        ("name,price\nA,1\nB,1,50\n", "line 3: 3 cells under 2 columns"),
        ('name,price\nA,1\n"B,2\nC,3\n', "line 3: a quote is opened and never closed"),
        (b"\xd0\xcf\x11\xe0 old", "save it as plain .xlsx"),
        (b"PK\x03\x04 broken", "cannot be read as an .xlsx workbook"),
        (b"\x89PNG\r\n\x1a\n\0IHDR and more", "binary data"),
        ("name,price\nA,1\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot read"),
    ],
    ids=range(8),
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        rows(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        list(read_table(tmp_path / "absent.csv"))


def test_workbook_cells_read_as_shown(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    sheet.append(["Spring list"])
    sheet.append([])
    sheet.append([None, "Name", "ean", "upc", "share", "since", "weight"])
    sheet.append([None, "Z5", 4006381333931.0, 36000291452, 0.07, datetime(2024, 5, 1), 1.2])
    sheet["D4"].number_format, sheet["E4"].number_format, sheet["G4"].number_format = "0" * 12, "0%", '0.0 "kg"'
    book.save(tmp_path / "list.xlsx")
    assert list(read_table(tmp_path / "list.xlsx", ["name"])) == [
        {
            "name": "Z5",
            "ean": "4006381333931",
            "upc": "036000291452",
            "share": "7%",
            "since": "2024-05-01",
            "weight": "1.2 kg",
        }
    ]
