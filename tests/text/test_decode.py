import pytest

from stocktake.crawl.discovery.sitemap_file import read_sitemap
from stocktake.crawl.urls.lists import parse_url_list
from stocktake.html.document import Document
from stocktake.html.page import Page
from stocktake.semantic.rdf.read import read_graph
from stocktake.sites.yaml_settings import parse_yaml
from stocktake.text.decode import decode
from stocktake.text.spreadsheets import read_table

RUSSIAN = "<p>Набор посуды из нержавеющей стали, шесть предметов. Доставка по всей стране за два дня.</p>"


@pytest.mark.parametrize(
    ("html", "encoding", "header"),
    [
        ("<p>Größe 5 €</p>", "utf-8", None),
        ("<p>Größe 5 €</p>", "cp1252", None),
        ("<meta charset=iso-8859-1><p>Größe 5 €</p>", "cp1252", None),
        ("<meta charset=nonsense><p>Größe</p>", "cp1252", None),
        ("<meta charset=cp1252><p>Größe</p>", "utf-8-sig", None),
        ("<meta charset=cp1251><p>Größe</p>", "utf-8", "text/html; charset=utf-8"),
        ("<p>Größe</p>", "utf-16", "text/html; charset=utf-8"),
        ("<meta charset=shift_jis><p>価格①</p>", "cp932", None),
        ("<meta charset=iso-2022-jp><p>価格</p>", "iso2022_jp", None),
        ("<meta charset=cp1252>" + RUSSIAN, "koi8-r", "text/html; charset=KOI8-R"),
        (RUSSIAN, "cp1251", None),
        ("<h1>Čajová konvice Šárka, 749 Kč</h1>", "cp1250", None),
        ("<h1>Lampa Żółć świetlna, 59 zł</h1>", "iso8859-2", None),
        ("<h1>Işıklı Masa Lambası</h1>", "cp1254", None),
        ("<h1>哈爾登護眼檯燈學生書桌專用</h1>", "big5", None),
        ("", "utf-8", None),
    ],
)
def test_text_survives(html, encoding, header):
    assert decode(html.encode(encoding), header) == html


def test_one_cut_character_does_not_disprove_utf8():
    assert decode(RUSSIAN.encode() + "я".encode()[:1]) == RUSSIAN + "\ufffd"


def test_the_country_domain_settles_what_the_bytes_leave_open():
    html = "<p>£5.00</p>"
    assert Document(Page("page", "https://shop.example.co.uk/a", html.encode("cp1252"))).html == html


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Żółta łódź, mała książka", "cp1250"),
        ("Набор посуды из стали", "cp1251"),
        ("Crème brûlée für Ø 20 cm", "cp1252"),
        ("Żółta łódź и чайник", "utf-16"),
        ("Żółta łódź и чайник", "utf-8-sig"),
    ],
)
def test_every_reader_of_files_gives_the_same_text(tmp_path, text, encoding):
    (tmp_path / "table.csv").write_bytes(f"name;price\n{text};5\n".encode(encoding))
    assert list(read_table(tmp_path / "table.csv", ["name"])) == [{"name": text, "price": "5"}]
    assert parse_yaml(f"name: {text}\n".encode(encoding), "site") == {"name": text}
    assert [triple[2].value for triple in read_graph(f'<#a> <#name> "{text}" .'.encode(encoding))] == [text]
    url = "https://shop.example/" + text.replace(",", "").replace(" ", "-")
    assert parse_url_list(f"{url}\n".encode(encoding), "list").urls == [url]
    assert [entry.url for entry in read_sitemap(f"{url}\n".encode(encoding))] == [url]
