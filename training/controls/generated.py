"""Invented product pages whose controls are known, for the layouts and languages that the public sets lack."""

from __future__ import annotations

from random import Random

from stocktake.html.document import Document
from training.pagetypes.shop import Shop

MARK = "data-is-variant"

_OPTIONS = {
    "Size": ["XS", "S", "M", "L", "XL"],
    "Shoe size": ["38", "39", "40", "41", "42"],
    "Colour": ["Black", "White", "Sand", "Red", "Ocean"],
    "Material": ["Oak", "Walnut", "Steel", "Linen", "Cotton"],
    "Amount": ["250 g", "500 g", "1 kg", "2 kg", "5 kg"],
    "Position": ["Front", "Rear", "Left", "Right", "Pair"],
    "Speeds": ["1", "3", "7", "8", "11"],
    "Größe": ["Klein", "Mittel", "Groß", "48 cm", "52 cm"],
}
_VARIANT_CLASSES = ["", "", "", "variant-list", "swatches", "product-options", "option", "flex gap-2", "attribute"]
# A name, its choices, classes, and whether it may stand before the buy button.
_OTHERS = [
    ("Quantity", list("12345678"), ["", "qty", "quantity"], True),
    ("", ["-", "+"], ["", "qty"], True),
    ("", list("1234"), ["", "dots", "thumbs"], True),
    ("Currency", ["USD", "EUR", "GBP"], ["", "currency"], True),
    ("Language", ["English", "Deutsch", "Français"], ["", "lang"], True),
    ("Share", ["Facebook", "Pinterest", "Email"], ["", "share"], True),
    ("Delivery", ["Ship to me", "Pick up"], ["", "delivery"], True),
    ("Sort by", ["Newest", "Highest rated", "Lowest rated"], ["", "sort"], False),
    ("Rating", ["5 stars", "4 stars", "3 stars"], ["", "rating"], False),
    ("", ["Description", "Reviews", "Shipping"], ["", "tabs"], False),
]


def generated_page(seed: int) -> Document:
    """Each choice of a variant control has the attribute `MARK`."""
    random = Random(seed)
    shop, is_foreign = Shop(random), random.random() < 0.35
    before, after = [], []
    for name in random.sample(list(_OPTIONS), random.choice([0, 1, 1, 2, 2, 3])):
        classes = random.choice(_VARIANT_CLASSES)
        values = _OPTIONS[name][: random.choice([1, 2, 3, 5] if "va" in classes or "option" in classes else [2, 3, 5])]
        if is_foreign or shop.chance(0.2):
            name, values = shop.words(1, 2), [shop.words(1, 2) for _ in values] if shop.chance(0.6) else values
        before.append(_control(shop, name if shop.chance(0.9) else "", values, classes, MARK))
    for name, values, classes, may_lead in random.sample(_OTHERS, random.randint(0, 4)):
        named = shop.words(1, 1) if is_foreign and name else name
        (before if may_lead and shop.chance(0.6) else after).append(
            _control(shop, named, values, random.choice(classes), "")
        )
    title = shop.product_name()
    buying = "".join(before) + f"<button>{shop.say('buy')}</button>" * shop.chance(0.85)
    buying = f"<form>{buying}</form>" if shop.chance(0.6) else buying
    summary = f"<h1>{title}</h1>{shop.price()}{shop.maybe(0.4, shop.paragraphs(1, 2))}{buying}"
    content = f"<div>{summary}</div>{shop.paragraphs(0, 1, 4)}{''.join(after)}"
    return Document.from_html(shop.page(title, content), "https://shop.example/p")


def _control(shop: Shop, name: str, values: list[str], classes: str, mark: str) -> str:
    group = shop.random.randint(0, 10**6)
    holder, item = shop.random.choice([
        ("select", "<option {mark}>{}</option>"),
        ("div", '<label><input type="radio" name="g{group}" {mark}>{}</label>'),
        ("ul", '<li><button type="button" {mark}>{}</button></li>'),
        ("div", "<button {mark}>{}</button>"),
        ("div", '<a href="#" {mark}>{}</a>'),
    ])  # fmt: skip
    items = "".join(item.format(value, mark=mark, group=group) for value in values)
    return f'<div class="{classes}"><div>{name}</div><{holder}>{items}</{holder}></div>'
