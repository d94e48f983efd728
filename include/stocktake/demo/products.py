"""The demo shop's own records: the truth that an extracted catalog is compared with."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from stocktake.demo.departments import BRANDS, COLOURS, DEPARTMENTS, LINES, Department, Feature

CURRENCY = "EUR"


class DemoSpec(NamedTuple):
    section: str
    name: str
    value: str


@dataclass(slots=True)
class DemoVariant:
    options: dict[str, str]
    sku: str
    price: Decimal
    availability: str


@dataclass(slots=True)
class DemoProduct:
    id: int
    model: int  # Equal in two shops exactly when they sell the same thing.
    slug: str
    name: str
    brand: str
    sku: str
    gtin: str | None
    mpn: str | None
    breadcrumbs: list[str]
    price: Decimal  # With variants, the lowest of theirs; `reprice` keeps it so.
    regular_price: Decimal | None
    availability: str
    description: str
    specs: list[DemoSpec]
    variants: list[DemoVariant]
    currency: str = CURRENCY

    def reprice(self, price: Decimal | str) -> None:
        """Set the price, and move the regular price and those of the variants by as much."""
        step = Decimal(price) - self.price
        self.price += step
        if self.regular_price is not None:
            self.regular_price += step
        for variant in self.variants:
            variant.price += step


class _Model(NamedTuple):
    """A product as its maker describes it, the same whichever shop sells it."""

    department: Department
    brand: str
    title: str
    edition: str
    mpn: str
    gtin: str
    list_price: int
    values: list[tuple[Feature, str]]


def slugify(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def make_products(count: int, seed: int) -> list[DemoProduct]:
    """Two shops of one size share about two thirds of their models, at other prices."""
    chance = random.Random(seed)
    models = sorted(chance.sample(range(count * 3 // 2), count))
    return [_product(position, number, seed, chance) for position, number in enumerate(models)]


def knowledge_line(product: DemoProduct) -> dict[str, Any]:
    """The product as another source has it: other names and units, a feature less, and one more."""
    model = _model(product.model)
    known_as = {feature.name: feature.known_as for feature, _ in model.values}
    pairs = [(spec.name, spec.value) for spec in product.specs] or [(f.name, value) for f, value in model.values]
    del pairs[product.model % len(pairs)]
    features = {known_as.get(name, name): _in_other_units(value) for name, value in pairs}
    return {
        "id": f"k{product.model}",
        "name": f"{model.brand} {model.title} {model.edition}",
        "brand": model.brand,
        "mpn": model.mpn,
        "gtin": model.gtin,
        "category": model.department.path[-1],
        "features": {**features, "Release year": str(2019 + product.model // 2 % 7)},
    }


def _model(number: int) -> _Model:
    family, sister = divmod(number, 2)  # Sisters are near misses: all but their edition is alike.
    department = DEPARTMENTS[family % len(DEPARTMENTS)]
    mixed = (family + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % (2**127 - 1)
    values = [(department.edition, department.edition.values[sister])]
    for feature in department.features:
        mixed, choice = divmod(mixed, len(feature.values))
        values.append((feature, feature.values[choice]))
    brand = BRANDS[mixed % 1009 % len(BRANDS)]
    code = f"{department.noun[0]}{110 + family * 10}"
    low, high = department.prices
    digits = f"40{77_000_000_00 + number * 37}"
    check = -(sum(map(int, digits[::2])) + 3 * sum(map(int, digits[1::2]))) % 10
    title = f"{LINES[family % len(LINES)]} {code}"
    mpn = f"{brand[:2].upper()}-{code}{'AB'[sister]}"
    price = low + mixed % (high - low) + sister * low // 4
    return _Model(department, brand, title, values[0][1], mpn, f"{digits}{check}", price, values)


def _product(position: int, number: int, seed: int, chance: random.Random) -> DemoProduct:
    model = _model(number)
    noun = model.department.noun
    name = f"{model.brand} {model.title} {noun} {model.edition}"
    if seed % 2:
        name = f"{model.brand} {model.title} ({model.edition.replace(' ', '')}) {noun.lower()}"
    whole = round(model.list_price * chance.uniform(0.9, 1.1))
    cents = chance.choice(("00", "50", "90", "95", "99"))
    sku = f"{noun[:3].upper()}-{10_001 + seed % 80 * 1000 + position}"
    has_codes = chance.random() < 0.75
    product = DemoProduct(
        id=1001 + position,
        model=number,
        slug=slugify(name),
        name=name,
        brand=model.brand,
        sku=sku,
        gtin=model.gtin if has_codes else None,
        mpn=model.mpn if has_codes else None,
        breadcrumbs=list(model.department.path),
        price=Decimal(f"{whole}.{cents}"),
        regular_price=Decimal(f"{whole * 6 // 5}.{cents}") if position % 5 == 1 else None,
        availability="OutOfStock" if position % 9 == 4 else "InStock",
        description=f"The {model.title} is the {noun.lower()} that {model.brand} builds for daily use. "
        f"{model.department.pitch} We check each one before it leaves our workshop.",
        specs=[] if position % 13 == 7 else [DemoSpec(f.section, f.name, value) for f, value in model.values],
        variants=[],
    )
    if position % 6 == 2 and product.regular_price is None:
        product.variants = _variants(product, chance.randint(2, len(COLOURS)))
    return product


def _variants(product: DemoProduct, count: int) -> list[DemoVariant]:
    return [
        DemoVariant(
            {"Colour": colour},
            f"{product.sku}-{colour[:2].upper()}",
            product.price + 5 * index,
            "OutOfStock" if index == 2 else product.availability,
        )
        for index, colour in enumerate(COLOURS[:count])
    ]


def _in_other_units(value: str) -> str:
    amount, _, unit = value.partition(" ")
    conversions = {"g": ("kg", 1000), "mm": ("cm", 10), "cm": ("m", 100)}
    if unit not in conversions or not amount.isdecimal():
        return value
    other, divisor = conversions[unit]
    return f"{Decimal(amount) / divisor} {other}"
