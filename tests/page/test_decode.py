import pytest

from stocktake.page.decode import decode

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
