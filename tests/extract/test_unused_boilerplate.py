from hypothesis import given
from hypothesis import strategies as st

from stocktake.extract.product import Extractor
from stocktake.html.boilerplate import without
from stocktake.html.page import Page, PageList
from stocktake.rules.model import Rule, RuleSet, xpath

MENU = "<ul id=menu>\r\n" + "".join(f"<li><a href=/{number}>Büro {number}</a>\r\n" for number in range(60)) + "</ul>"
FOOTER = "<div id=foot><b>Acme</b>" + "<p>All rights reserved.</p>" * 50 + "</div>"
RULES = RuleSet(
    (
        Rule("name", (xpath("/html/body/*[2]"),)),
        Rule("brand", (xpath("//p[@class='brand']"),)),
        Rule("brand", (xpath("//div[@id='foot']/b"),)),  # No studied page needs this fallback.
        Rule("sku", (xpath("//li[@class='sku']"),)),
    ),
    parser="html5",
)


def page(name, menu=MENU, brand="<p class=brand>Lux</p>", encoding="utf-8"):
    return Page("page", None, f"<html><body>{menu}<h1>{name}</h1>{brand}{FOOTER}</body>".encode(encoding, "replace"))


def studied():
    extractor = Extractor(RULES)
    extractor.study(PageList([page(f"Lamp {number}") for number in range(8)]))
    return extractor


def test_a_menu_is_left_out_but_not_what_a_fallback_would_read():
    extractor = studied()
    left = without(extractor.fast_path.unused, page("Desk").body).decode()
    assert "<ul id=menu></ul>" in left and FOOTER in left
    record = extractor.extract(page("Desk", brand=""))
    assert (record.name, record.brand) == ("Desk", "Acme")


@given(
    st.text("aé語 ", min_size=1),
    st.integers(0, len(MENU)),
    st.sampled_from(["", "<li class=sku>A-1</li>", MENU, "<!--", "\0"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
)
def test_any_change_to_the_stretch_or_the_encoding_gives_the_same_record(name, place, inserted, encoding):
    changed = page(name, MENU[:place] + inserted + MENU[place:], encoding=encoding)
    assert studied().extract(changed) == Extractor(RULES).extract(changed)
