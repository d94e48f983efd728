import pytest

from stocktake.text.decode import decode

RUSSIAN = "<p>Набор посуды из нержавеющей стали, шесть предметов. Доставка по всей стране за два дня.</p>"


@pytest.mark.parametrize(
    ("html", "encoding", "header"),
    [
        ("<p>Größe 5 €</p>", "utf-8", None),
        ("<p>Größe 5 €</p>", "cp1252", None),
        ("<meta charset=iso-8859-1><p>Größe 5 €</p>", "cp1252", None),
        ("<meta charset=iso-8859-1><p>Größe 5 €</p>", "utf-8", None),
        ("<meta charset=utf-8><p>Größe 5 €</p>", "cp1252", None),
        ("<meta charset=utf-16><p>Größe</p>", "cp1252", None),
        ("<meta charset=nonsense><p>Größe</p>", "cp1252", None),
        ("<meta charset=cp1252><p>Größe</p>", "utf-8-sig", None),
        ("<p>Größe</p>", "utf-16", "text/html; charset=utf-8"),
        ("<meta charset=shift_jis><p>価格①</p>", "cp932", None),
        ("<meta charset=iso-2022-jp><p>価格</p>", "iso2022_jp", None),
        ("<meta charset=cp1252>" + RUSSIAN, "koi8-r", "text/html; charset=KOI8-R"),
        (RUSSIAN, "cp1251", None),
    ],
)
def test_text_survives(html, encoding, header):
    assert decode(html.encode(encoding), header) == html


def test_one_cut_character_does_not_disprove_utf8():
    assert decode(RUSSIAN.encode() + "я".encode()[:1]) == RUSSIAN + "\ufffd"


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [
        ("cs", "cp1250", "Čajová konvice Šárka, 749 Kč"),
        ("pl", "iso8859-2", "Lampa Żółć świetlna, 59 zł"),
        ("tr", "cp1254", "Işıklı Masa Lambası"),
        ("zh-TW", "big5", "哈爾登護眼檯燈學生書桌專用"),
        ("fr", "utf-16-le", "Lampe Orée"),
    ],
)
def test_an_undeclared_encoding(language, encoding, text):
    html = f'<!DOCTYPE html><html lang="{language}"><body><main><h1>{text}</h1></main></body></html>'
    assert decode(html.encode(encoding)) == html


def test_utf8_with_a_footer_in_windows_1252():
    assert decode("<h1>Orée</h1>59 €".encode() + b"<p>\xa9 Soci\xe9t\xe9") == "<h1>Orée</h1>59 €<p>© Société"
