"""Invented shops whose catalogs overlap, for measuring matching.

Products come in families whose members differ only in model number, suffix, capacity, colour or pack size, and some
have accessories named after them. Each shop stocks part of each family and words titles in its own way, so most
offers have a near miss in the other shop and many have no true match there. Some colours and suffixes are on purpose
unknown to the matcher's vocabulary.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, islice

from stocktake.matching.crossmatch import Offer

COLOURS = [
    {"en": "Black", "de": "Schwarz", "fr": "Noir", "es": "Negro"},
    {"en": "White", "de": "Weiß", "fr": "Blanc", "es": "Blanco"},
    {"en": "Blue", "de": "Blau", "fr": "Bleu", "es": "Azul"},
    {"en": "Red", "de": "Rot", "fr": "Rouge", "es": "Rojo"},
    {"en": "Silver", "de": "Silber", "fr": "Argent", "es": "Plata"},
    {"en": "Dark Blue", "de": "Dunkel Blau", "fr": "Bleu foncé", "es": "Azul oscuro"},
    {"en": "Rose Gold"},
    {"en": "Midnight"},
    {"en": "Glacier"},
]
WORDS = {
    "colour": {"en": "Colour", "de": "Farbe", "fr": "Couleur", "es": "Color"},
    "pack": {"en": "{} Pack", "de": "{}er Pack", "fr": "lot de {}", "es": "pack de {}"},
    "case": {"en": "Case for", "de": "Hülle für", "fr": "Coque pour", "es": "Funda para"},
    "extra": {"en": "fast delivery", "de": "sofort lieferbar", "fr": "livraison rapide", "es": "envío rápido"},
}


@dataclass(frozen=True)
class Kind:
    nouns: dict[str, str]
    unit: str
    amounts: tuple[int, ...]
    suffixes: tuple[str, ...] = ()  # With none, its products have a name and no model number.
    packs: tuple[int, ...] = (1,)


@dataclass(frozen=True)
class Shop:
    name: str
    language: str
    pattern: str
    joint: str = ""  # Between a model's letters and its number.
    large_units: bool = False  # 1 TB and 1,5 l, not 1000 GB and 1500 ml.
    capitals: bool = False
    gtins: float = 0.0  # The share of offers that state one.
    mpns: float = 0.0
    in_specs_only: float = 0.1  # How often the colour or capacity is left out of the title.


@dataclass(frozen=True)
class Product:
    kind: Kind
    brand: str
    line: str
    letters: str
    number: int
    suffix: str = ""
    amount: int = 0
    colour: int | None = None
    pack: int = 1
    is_case: bool = False


def _nouns(text: str) -> dict[str, str]:
    return dict(zip(("en", "de", "fr", "es"), text.split("/"), strict=True))


PARTS = {
    "tuning": (
        [
            Kind(_nouns("Smartphone/Smartphone/Smartphone/Móvil"), "GB", (64, 128, 256), ("Pro", "Lite", "+", "Nova")),
            Kind(_nouns("Digital Camera/Digitalkamera/Appareil photo/Cámara"), "MP", (24,), ("II", "Mark III", "s")),
            Kind(_nouns("Portable SSD/Externe SSD/SSD externe/SSD externo"), "GB", (500, 1000, 2000), ("Shield", "X")),
            Kind(_nouns("Shampoo/Shampoo/Shampooing/Champú"), "ml", (250, 500, 1000), packs=(1, 2, 6)),
        ],
        [
            Shop("voltmart", "en", "{brand} {model} {noun} {amount} {colour} {pack} | Voltmart", gtins=0.5, mpns=0.3),
            Shop("gizmo", "en", "{brand} {model} ({amount}, {colour}) {pack} - {noun}", "-", True, gtins=0.3, mpns=0.5),
            Shop("kaufhalle", "de", "{noun} {brand} {model} {colour}, {amount} {pack}", " ", True, mpns=0.4),
        ],
    ),
    "tuning, translated": (
        [
            Kind(_nouns("Tablet/Tablet/Tablette/Tableta"), "GB", (32, 64, 512), ("Max", "FE", "2", "Kids")),
            Kind(_nouns("Kettle/Wasserkocher/Bouilloire/Hervidor"), "ml", (1000, 1500, 1700), ("Plus", "T", "Glass")),
            Kind(_nouns("Power Bank/Powerbank/Batterie externe/Batería externa"), "mAh", (5000, 20000), ("Slim", "v2")),
            Kind(_nouns("Dog Food/Hundefutter/Croquettes/Pienso"), "g", (400, 2000, 12000), packs=(1, 3, 12)),
        ],
        [
            Shop("depot", "en", "{brand} {model} {colour} {amount} {noun} {pack}", capitals=True, gtins=0.4),
            Shop("comptoir", "fr", "{noun} {brand} {model} - {amount} - {colour} {pack}", "-", True, False, 0.4, 0.4),
            Shop("bazaar", "en", "New {brand} {model} {noun}, {pack}, {colour}, {amount}", " ", True, mpns=0.4),
            Shop("tienda", "es", "{brand} {model} {amount} {noun} {colour} {pack} · Tienda.es", gtins=0.2, mpns=0.2),
        ],
    ),
    "held out": (
        [
            Kind(_nouns("Graphics Card/Grafikkarte/Carte graphique/Gráfica"), "GB", (8, 12, 16), ("Ti", "Super", "OC")),
            Kind(_nouns("Hair Dryer/Haartrockner/Sèche-cheveux/Secador"), "W", (1600, 2200), ("Ionic", "Pro", "B")),
            Kind(_nouns("Smartwatch/Smartwatch/Montre connectée/Reloj"), "mm", (41, 45), ("Classic", "3", "LTE")),
            Kind(_nouns("Coffee Beans/Kaffeebohnen/Café en grains/Café en grano"), "g", (250, 1000), packs=(1, 4, 8)),
            Kind(_nouns("Olive Oil/Olivenöl/Huile d'olive/Aceite de oliva"), "ml", (750, 3000), packs=(1, 2, 6)),
        ],
        [
            Shop("corner", "en", "Corner Shop - {brand} {model} {noun} {colour} {amount} {pack}", "-", mpns=0.3),
            Shop("outlet", "en", "{pack} {brand} {model} {noun} [{amount}] {colour}", "", True, True, 0.3, 0.3),
            Shop(
                "markt",
                "de",
                "{brand} {model} {noun} ({colour} / {amount}) {pack} günstig kaufen",
                " ",
                True,
                gtins=0.5,
            ),
            Shop("almacen", "es", "{noun} {brand} {model}, {amount}, {colour} {pack}", gtins=0.3, mpns=0.3),
        ],
    ),
}


def generate(part: str, size: int, *, codes: bool = True) -> Iterator[Offer]:
    """`size` offers. Those of the same product have the same id, `model/number`. `codes` are GTINs and MPNs."""
    kinds, shops = PARTS[part]
    chance = random.Random(part)
    offers = (
        _offer(product, number, shop if codes else replace(shop, gtins=0, mpns=0), chance)
        for number, product in enumerate(_products(kinds, chance, brands=20 + size // 2000))
        for shop in shops
        if chance.random() < 0.6
    )
    return islice(offers, size)


def _word(chance: random.Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)).capitalize()


def _products(kinds: list[Kind], chance: random.Random, brands: int) -> Iterator[Product]:
    makers, used = [_word(chance) for _ in range(brands)], set()
    for _ in count():
        kind, brand, line = chance.choice(kinds), chance.choice(makers), _word(chance)
        if (brand, line) in used:
            continue
        used.add((brand, line))
        letters = "".join(chance.sample("ACDKRTXZ", chance.randint(1, 2))) if kind.suffixes else ""
        first = Product(kind, brand, line, letters, chance.choice([5, 7, 20, 35, 110, 450, 7200]))
        models = [first, replace(first, line=f"{line} {_word(chance)}")]
        if kind.suffixes:
            models[1:] = [replace(first, number=first.number * 10), replace(first, suffix=chance.choice(kind.suffixes))]
        for model in models:
            colours = chance.sample(range(len(COLOURS)), 2) if kind.suffixes else [None]
            for amount in chance.sample(kind.amounts, min(2, len(kind.amounts))):
                for pack in kind.packs[: chance.randint(1, 3)]:
                    yield from (replace(model, amount=amount, colour=colour, pack=pack) for colour in colours)
        if kind.suffixes:
            yield replace(first, colour=0, is_case=True)


def _offer(product: Product, number: int, shop: Shop, chance: random.Random) -> Offer:
    language, kind = shop.language, product.kind
    names = COLOURS[product.colour] if product.colour is not None else {"en": ""}
    colour, amount = names.get(language, names["en"]), _amount(product, shop)
    specs = {name: value for name, value in ((WORDS["colour"][language], colour), ("Capacity", amount)) if value}
    specs = specs if chance.random() < 0.7 else {}
    code = f"{product.letters}{shop.joint}{product.number}" if product.letters else ""
    suffix = product.suffix if product.suffix in {"+", "s"} else f" {product.suffix}"
    title = shop.pattern.format(
        brand=f"{WORDS['case'][language]} {product.brand}" if product.is_case else product.brand,
        model=f"{product.line} {code}{suffix}",
        noun="" if product.is_case else kind.nouns[language],
        amount=amount if not specs or chance.random() >= shop.in_specs_only else "",
        colour=colour if not specs or chance.random() >= shop.in_specs_only else "",
        pack=WORDS["pack"][language].format(product.pack) if product.pack > 1 else "",
    )
    if chance.random() < 0.1:
        title += f" - {WORDS['extra'][language]}"
    body = f"40{number:010}"
    gtin = body + str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10)
    return Offer(
        shop.name,
        f"{product.brand} {product.line} {product.number} {product.suffix} {product.is_case}/{number}",
        " ".join((title.upper() if shop.capitals else title).split()),
        product.brand if chance.random() < 0.7 else None,
        f"{product.brand[:2].upper()}{shop.joint}{number:06}" if chance.random() < shop.mpns else None,
        gtin if chance.random() < shop.gtins else None,
        specs,
    )


def _amount(product: Product, shop: Shop) -> str:
    amount, unit = product.amount, product.kind.unit
    larger = {"GB": "TB", "ml": "l", "g": "kg"}.get(unit)
    text = f"{amount / 1000:g} {larger}" if shop.large_units and larger and amount >= 1000 else f"{amount}{unit}"
    text = text.replace("GB", "Go").replace("TB", "To") if shop.language == "fr" else text
    return "" if not amount else text if shop.language == "en" else text.replace(".", ",")
