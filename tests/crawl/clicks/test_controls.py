import pytest

from stocktake.crawl.clicks.controls import survey
from stocktake.html.document import Document


def controls(html, after="", buy="Add to cart"):
    page = f"<title>Shirt</title><div><h1>Shirt</h1><p>$20.00</p><form>{html}<button>{buy}</button></form></div>{after}"
    found = survey(Document.from_html(page, "https://shop.example/shirt")).controls
    return {name: [choice.label for choice in control.choices] for name, control in found.items()}


def select(label, *options, attributes=""):
    return f"<div><label>{label}</label><select {attributes}>{''.join(f'<option>{o}' for o in options)}</select></div>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (select("Size *", "- Select -", "S", "M (+$2.00)", "L - Sold out"), {"Size": ["S", "M", "L"]}),
        (select("Größe:", "Bitte wählen", "38", "40 (lang)"), {"Größe": ["38", "40 (lang)"]}),
        (select("Цвет", "Хаки", "Песочный"), {"Цвет": ["Хаки", "Песочный"]}),
        (select("", "Choose a finish", "Oak", "Ash"), {"finish": ["Oak", "Ash"]}),
        (
            "<fieldset><legend>Colour: <b>Red</b></legend><input type=radio name=c id=r value=1><label for=r>Red"
            "<span class=visually-hidden>Variant sold out</span></label>"
            "<input type=radio name=c id=b value=2><label for=b><img alt=Blue></label></fieldset>",
            {"Colour": ["Red", "Blue"]},
        ),
        (
            "<div><h4>Colour <a href=/guide>Guide</a></h4><div class=swatches>"
            "<div data-value=1 title=Sand></div><div data-value=2 title=Moss></div></div></div>",
            {"Colour": ["Sand", "Moss"]},
        ),
    ],
)
def test_options_are_named_and_valued_in_the_pages_words(html, expected):
    assert controls(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        select("Quantity", *range(1, 9)),
        select("Menge", *range(1, 9)),
        select("", "USD", "EUR", "GBP"),
        select("", "Default Title"),
        "<div><button>-</button><input value=1><button>+</button></div>",
        "<div class=variants><button>Buy now</button><button>Small</button></div>",
        "<div>Colour <div class=swatches><a href=/red-shirt>Red</a><a href=/blue-shirt>Blue</a></div></div>",
    ],
)
def test_other_controls_are_left_alone(html):
    reviews = select("Sort by", "Newest", "Highest rated") + select("Your rating", "5 stars", "4 stars", "3 stars")
    assert controls(html, after=reviews) == {}


def test_a_hidden_list_of_whole_combinations_is_no_further_option():
    master = select("", "Red / S", "Red / M", "Blue / S", attributes="name=id class=variants data-stocktake-hidden")
    found = controls(select("Colour", "Red", "Blue") + select("Size", "S", "M") + master)
    assert found == {"Colour": ["Red", "Blue"], "Size": ["S", "M"]}
