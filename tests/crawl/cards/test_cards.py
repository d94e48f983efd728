from decimal import Decimal

import pytest

from stocktake.crawl.cards.find import find_cards
from stocktake.crawl.cards.learn import CardExample, learn_card_rules
from stocktake.crawl.cards.read import CardRules, read_card
from stocktake.html.document import Document


def parts_of(insides, known=None):
    """A card for each, on a page whose menu and footer link to products too."""
    cards = "".join(
        f'<li class="tile n-{n}"><a href="/p/{n}"><img></a><h3><a href="/p/{n}">Pan {n}</a></h3>{inside}</li>'
        for n, inside in enumerate(insides)
    )
    html = f"""<nav><a href="/p/0">Our best</a></nav><div><h1>Pans</h1><p>Up to €99</p><ul>{cards}</ul></div>
        <footer><a href="/p/0">Pan</a> Free delivery over €50</footer>"""

    def product_at(url):
        number = int(url.rpartition("/")[2])
        return number if known is None or number in known else None

    return [card.parts for card in find_cards(Document.from_html(html, "https://shop.example/pans"), product_at)]


def read(inside, rules=None):
    return read_card(parts_of([inside, "<b>€1</b>"])[0], "", rules or CardRules())


@pytest.mark.parametrize(
    ("inside", "price", "former"),
    [
        ("<span>€12.50</span>", "12.50", None),
        ("<p>ab 1.299,00 €</p>", "1299", None),
        ("<p><del>€20</del> <ins>€12.50</ins></p>", "12.50", "20"),
        ('<p><s>€20</s><i class="sr">Was: €20</i> €12.50</p>', "12.50", "20"),
        ("<p><bdi><span>€</span>12.50</bdi></p>", "12.50", None),
        ("<p><bdi>12,50&nbsp;<span>€</span></bdi></p>", "12.50", None),
        ("<p><i>€</i><b>12</b><sup>50</sup></p>", "12.50", None),
        ("<p><b>€1,212</b><sup>.50</sup></p>", "1212.50", None),
        ("<p><b>1.212</b><sup>50</sup> <i>€</i></p>", "1212.50", None),
        ("<p><b>€12</b><i>,</i><b>50</b></p>", "12.50", None),
        ("<p>€12</p><p>50</p>", "12", None),
        ("<p>€12.50</p><p hidden>€3</p><p>4.5 (120)</p><p>-20%</p>", "12.50", None),
        ("<p>€12.50</p><p>€10.42 net</p>", None, None),
    ],
)
def test_a_card_is_read_by_its_structure(inside, price, former):
    card = read(inside)
    assert (card.price, card.regular_price) == (price and Decimal(price), former and Decimal(former))
    assert (card.name, card.currency, card.availability) == ("Pan 0", price and "EUR", None)


@pytest.mark.parametrize("size", [1, 3])
def test_a_card_takes_in_neither_its_page_nor_its_unknown_neighbours(size):
    [parts] = parts_of([f"<b>€{10 + n}</b>" for n in range(size)], known={0})
    assert read_card(parts, "", CardRules()).amounts == [10]


def learn(card, truth, **options):
    numbers = range(1, 25)
    examples = zip(parts_of([card(n) for n in numbers]), map(truth, numbers), strict=True)
    return learn_card_rules([CardExample(parts, *known) for parts, known in examples], **options)


def test_known_products_show_which_amount_is_the_price():
    def card(n):
        sale = f'<p class="y">€{n}</p>' if n % 4 == 0 else ""
        return f'<p class="rate">€0.{n:02}</p><p class="x">€{n + 5}</p>{sale}'

    rules = learn(card, lambda n: (n, n + 5, True) if n % 4 == 0 else (n + 5, None, True))
    assert [(read(card(n), rules).price, read(card(n), rules).regular_price) for n in (41, 44)] == [
        (46, None),
        (44, 49),
    ]
    assert read(card(41) + '<p class="new">€7</p>', rules).price is None


@pytest.mark.parametrize(
    ("buyable", "sold_out"),
    [
        ("", "<em>Sold out</em>"),
        ("", "<em>Hakuna</em>"),
        ("<button>Nunua</button>", ""),
        ("<button>Nunua</button>", "<button disabled>Nunua</button>"),
        ('<i class="shut">Sold out</i>', '<i class="shut">Sold out</i><u>Hakuna</u>'),
    ],
)
def test_known_products_show_how_stock_is_told(buyable, sold_out):
    rules = learn(lambda n: f"<b>€{n}</b>{buyable if n % 4 else sold_out}", lambda n: (n, None, bool(n % 4)))
    assert [read(f"<b>€70</b>{mark}", rules).availability for mark in (buyable, sold_out)] == ["InStock", "OutOfStock"]
    assert read('<i class="other">€70</i>', rules).availability is None


def test_silence_tells_stock_only_where_listings_hide_what_is_sold_out():
    def card(n):
        return f"<b>€{n}</b>"

    assert read(card(70), learn(card, lambda n: (n, None, bool(n % 4)))).availability is None
    assert read(card(70), learn(card, lambda n: (n, None, True))).availability is None
    assert read(card(70), learn(card, lambda n: (n, None, True), hides_sold_out=True)).availability == "InStock"
