import pytest

from stocktake.annotate.pagetype.classify import classify_page
from stocktake.html.document import Document
from stocktake.html.landmarks import landmarks_of
from stocktake.html.outline import is_shell
from stocktake.html.shared_texts import share_texts

NAMES = ["Dzbanek Sowa 2 l", "Kubek Lis 300 ml", "Misa Jeleń duża", "Talerz Zając płaski"]
OFFER = (
    "<img src=a.jpg><p>49,90 zł</p><form><button>Dodaj do koszyka</button></form><h2>Opis</h2><p>Ręcznie malowany.</p>"
)
CARD = "<li><a href=/p/{0}><img src=a.jpg>Inny towar {0}</a><b>9 zł</b><button>Dodaj do koszyka</button></li>"
TOPS = {
    "the shop's name": "<h1>Ceramika Bór</h1><div><h2>{}</h2>",
    "a logo": "<h1><a href=/><img src=logo.png alt='Ceramika Bór'></a></h1><div><h3>{}</h3>",
    "a slogan": "<header><h1>Najlepsza ceramika w kraju</h1></header><div><div class=nazwa><b>{}</b></div>",
    "no h1": "<div>Witamy w sklepie</div><div><span class=product-name>{}</span>",
    "many h1s": "<h1>Ceramika Bór</h1><h1>Naczynia</h1><div><h1>{}</h1>",
}


def page(top, name, title):
    cards = "".join(map(CARD.format, range(3)))
    return Document.from_html(f"<title>{title}</title>{top.format(name)}{OFFER}</div><ul>{cards}</ul>")


@pytest.mark.parametrize("top", TOPS)
def test_the_heading_of_a_page_alone(top):
    assert landmarks_of(page(TOPS[top], NAMES[0], f"{NAMES[0]} - Ceramika Bór")).heading.text == NAMES[0]


@pytest.mark.parametrize("top", TOPS)
def test_the_heading_where_all_pages_have_one_title(top):
    documents = [page(TOPS[top], name, "Ceramika Bór") for name in NAMES]
    share_texts(documents)
    assert [landmarks_of(document).heading.text for document in documents] == NAMES


def test_an_earlier_look_at_a_page_changes_nothing():
    seen, unseen = ([page(TOPS["the shop's name"], name, "Ceramika Bór") for name in NAMES] for _ in range(2))
    classify_page(seen[0])
    share_texts(seen)
    share_texts(unseen)
    assert classify_page(seen[0]) == classify_page(unseen[0])


def test_buy_controls_in_cards_are_other_products():
    marks = landmarks_of(page(TOPS["many h1s"], NAMES[0], NAMES[0]))
    assert [marks.card_of(part) is not None for part in marks.all_buy_controls] == [False, True, True, True]
    assert marks.buy_controls == marks.all_buy_controls[:1]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<div id=app></div><script src=a.js></script>", True),
        ("<nav>" + "<a href=/c>Menu</a>" * 9 + "</nav><main></main><script src=a.js></script>", True),
        ("<div id=app></div>", False),
        ("<h1>Kubek</h1><div id=app></div><script src=a.js></script>", False),
        ("<a href=/c>Kubek</a>" * 9 + "<script src=a.js></script>", False),
    ],
)
def test_shells(body, expected):
    assert is_shell(Document.from_html(body)) == expected
