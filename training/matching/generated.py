"""Invented pairs of shops, from one offer each to hundreds, that teach what the public sets have too little of.

Those sets are electronics with part numbers. Here are short titles, goods with no code, and siblings that differ in one
word. An offer's id is `model/variant`, and is the same in both shops.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from stocktake.matching.offers import Offer


def _list(text: str) -> list[str]:
    return text.replace("\n", " ").strip().split("|") if "|" in text else text.split()


_SPLIT_TITLES = 160

DEVICES = _list("Smartphone|Digital Camera|Tablet|Headphones|Speaker|Printer|Monitor|Router|Drill|Blender|Laptop|TV")
GOODS = _list(
    "Jacket Boots Saddle Rack Lamp Table Chair Blanket Mug Knife Tent Helmet Gloves Hose Shelf Rug Brush Pump Towel "
    "Mirror Wallet Hammer Pedals Fork Basket Pillow Socks Hoodie Vase Pan Ladder Collar Leash Stool Candle"
)
FOODS = _list("Shampoo Tea Biscuits Sauce Soap Juice Treats Granola Lotion Polish Syrup Coffee Cleaner Paint Crisps")
QUALITIES = _list(
    "Alpine Urban Coastal Rustic Nordic Vintage Folding Padded Thermal Woven Steel Walnut Bamboo Canvas Ceramic Carbon "
    "Round Square Tall Low Wide Narrow Front Rear Indoor Outdoor Summer Winter Road Touring Racing Kitchen Deluxe Soft "
    "Organic Gentle Daily Fresh Wild Smooth Crunchy Roasted Herbal Intense Riser Straight Curved Double Quilted Linen"
)
PARTS = _list("i5-8250U|i7 1165G7|R5-5500U|GTX1650|DDR4|Win10|FHD|120Hz|USB3|WiFi6|1080p|SSD|Gaming|Notebook")
RIVALS = [
    _list("Men Women Kids"),
    _list("Lamb Salmon Duck Turkey"),
    _list("Lemon Vanilla Cherry Almond Ginger"),
    _list("Left Right"),
    _list("Matte Gloss Satin"),
    _list("Alloy Chrome Honey Raw Sand"),
]
ADD_ONS = _list("Clamp Liner Lid Hook Bracket Insert Guard Bolt Tray Handle Spring Pad Cover Stand Holder Refill")
EDITIONS = _list(
    "Pro|Max|Plus|Mini|Ultra|Lite|II|III|Mark IV|(Mark II)|(4th generation)|(2nd gen)|SE|XT|V2|2|B|R|Vega|Duo"
)
ACCESSORIES = _list(
    "Case for {}|{} Case|{} Screen Protector|Battery for {}|Charger for {}|{} Charger|Wall bracket for {}|{} Sleeve|"
    "Repair tool for {}|{} Replacement Cable|Tasche für {}|Coque pour {}|{} Stand|Stickers for {}|{} 保护壳"
)
OFFERED_AS = _list(
    "{} Bundle|{} + bag|{} + memory card|{} Starter Kit|{} (Renewed)|Refurbished {}|{} - Used|"
    "{} + 32GB Premium Accessory Kit|{} with Travel Bundle|{} Essentials Accessory Kit"
)
COLOURS = [
    _list(names)
    for names in (
        "Black|Schwarz|Noir", "White|Weiß|Blanc", "Red|Rot|Rouge", "Blue|Blau|Bleu", "Green|Grün|Vert",
        "Grey|Gray|Gris", "Silver|Silber|Argent", "Gold|Gold|Doré", "Dark Green|Dunkel Grün|Vert foncé",
        "Light Grey|Light Gray|Gris clair", "Rose Gold|Rose Gold|Rose Gold", "Pink|Pink|Rose",
    )
]  # fmt: skip
AMOUNTS = {
    "device": [
        [("32GB", "32 GB"), ("64GB", "64 Go"), ("256GB", "256 GB"), ("1TB", "1000 GB")],
        [('24"', "24 inch"), ('32"', "32 Zoll"), ('43"', "43-inch")],
        [("4GB/128GB", "4 GB 128 GB"), ("8GB/128GB", "8 GB 128 GB"), ("8GB/256GB", "8 GB 256 GB")],
    ],
    "good": [
        [("S", "S"), ("M", "M"), ("L", "L"), ("XL", "XL"), ("XXL", "XXL")],
        [("Small", "Small"), ("Medium", "Medium"), ("Large", "Large")],
        [("40 cm", "400mm"), ("45 cm", "45cm"), ("60 cm", "60cm")],
        [("38", "38"), ("40", "40"), ("42", "42")],
        [("Part 1", "Part 1"), ("Part 2", "Part 2"), ("Part 5", "Part 5")],
        [("14T", "14T"), ("16T", "16T"), ("18T", "18T")],
    ],
    "food": [
        [("100 ml", "100ml"), ("330ml", "33 cl"), ("750 ml", "0,75 l"), ("2 L", "2000ml")],
        [("150 g", "150g"), ("450g", "450 g"), ("2 kg", "2000 g")],
    ],
}
SUBJECTS = _list(
    "River Winter Shadow Letters Island Journey Kingdom Silence Secrets Empire Memory Storm Voices Crown Orchard Songs"
)
IMPRINTS = _list(", Volume {}|: Book {}| (Part {})| - Season {}|, Vol. {}|: A Novel| (Paperback)| - Collected Works {}")
PACKS = _list("{} Pack|{}-pack|Pack of {}|{}er Pack|Set of {}|{} pcs")
TAILS = _list(
    "with charger and manual|with carrying strap|Ultra HD|Wi-Fi and Bluetooth|20 MP|2 Year Warranty|Free Shipping|"
    "Premium Quality|Made in Italy|Easy to clean, long lasting|Perfect gift|Best seller|for home and office|"
    "Lightweight and durable|100% natural|In stock|Eco friendly packaging|A story of the far south|Quiet operation"
)
SHOP_WORDS = _list(
    "{}|{}|{}|{}|Buy {}|{} | Superstore|ShopCity - {}|{} - bargains.example|New {}".replace(" | ", " ¦ ")
)


@dataclass(frozen=True)
class Item:
    trade: str
    brand: str
    name: str  # With `~` where shops put a space, a hyphen or nothing.
    noun: str
    model: str  # The same for all variants.
    colour: int | None = None
    amount: tuple[str, str] | None = None
    pack: int = 1
    wrapping: str = "{}"
    code: str = ""


@dataclass(frozen=True)
class Style:
    site: str
    joint: str
    spelling: int
    separator: str
    wrapping: str
    pack: str
    order: int
    brands: float  # Each is the share of offers that have it.
    brand_fields: float
    nouns: float
    tails: float
    vague: float
    specs: float
    mpns: float
    skus: str  # "", "shared" or "serial"
    capitals: bool


def episodes(count: int, seed: int = 0) -> Iterator[list[Offer]]:
    chance = random.Random(seed)
    for _ in range(count):
        families = chance.choice([1] * 40 + [2, 2, 3, 3, 5, 8, 20])
        trade, brands = chance.choice(["device", "device", "good", "good", "food"]), [_word(chance) for _ in range(3)]
        items = [item for _ in range(families) for item in _family(trade, chance.choice(brands), chance)]
        items = list({(item.brand, _title(item, _PLAIN, chance)): item for item in items}.values())
        if families == 1 and chance.random() < 0.75:
            items = chance.sample(items, min(len(items), chance.choice([1, 2, 2, 3])))
        one = _style("a", chance)
        other = replace(one, site="b") if chance.random() < 0.25 else _style("b", chance)
        if chance.random() < 0.15:
            skus = chance.choice(["shared", "serial"])
            one, other = replace(one, skus=skus), replace(other, skus=skus)
        if families == 1 and chance.random() < 0.12:  # A short part number is also some other maker's.
            stranger = next(_family(chance.choice(["good", "food"]), _word(chance), chance))
            items = [items[0], replace(stranger, code=items[0].code[:4] if chance.random() < 0.5 else "")]
            items[0] = replace(items[0], code=items[1].code or items[0].code)
            one, other = replace(one, mpns=1), replace(other, mpns=1)
        offers = []
        for style in (one, other):
            share = chance.uniform(0.4, 1)
            stocked = [item for item in items if chance.random() < share] or [chance.choice(items)]
            offers += [_offer(item, place, style, chance) for place, item in enumerate(stocked)]
        yield offers


def shelves(count: int, seed: int = 0) -> Iterator[list[Offer]]:
    """Books and films, whose titles end alike and have no code."""
    chance = random.Random(seed)
    for _ in range(count):
        imprint, number = chance.choice(IMPRINTS), chance.randint(1, 9)
        names = [" ".join(chance.sample([*SUBJECTS, *QUALITIES], chance.randint(1, 3))) for _ in range(2)]
        titles = [name + imprint.format(number) for name in names] + [names[0] + imprint.format(number + 1)]
        style = _style("b", chance)
        ours, theirs = (
            chance.sample(sorted(set(titles)), chance.choice([1, 1, 2]) % len(set(titles)) or 1) for _ in "ab"
        )
        yield [
            *(Offer("a", f"{title}/", title) for title in ours),
            *(Offer("b", f"{title}/", _dressed(title, style, chance)) for title in theirs),
        ]


def split_shop(titles: Iterable[str]) -> Iterator[list[Offer]]:
    """One real shop's titles dealt out to two shops, with a few in both.

    A shop's products all differ, so these show for free how alike the titles of different products are in any trade.
    """
    distinct = sorted({re.sub(r"\W", "", title.casefold()): title for title in titles}.values())
    chance = random.Random(len(distinct))
    for size in (_SPLIT_TITLES, _SPLIT_TITLES // 4, *[6, 2, 2, 2] * 6):
        start = chance.randrange(max(len(distinct) - size, 0) + 1)
        chosen = chance.sample(distinct, min(size, len(distinct))) if size % 4 == 0 else distinct[start : start + size]
        style, offers = _style("b", chance), []
        for place, title in enumerate(chosen):
            sites = "ab" if size > 2 and chance.random() < 0.2 else "ab"[place % 2]
            offers += [Offer(site, title, _dressed(title, style, chance) if site == "b" else title) for site in sites]
        yield offers


def _dressed(title: str, style: Style, chance: random.Random) -> str:
    if chance.random() < style.tails:
        title += chance.choice([" - ", ", ", " | ", ": "]) + chance.choice(TAILS)
    return style.wrapping.format(title)


def _word(chance: random.Random) -> str:
    syllables = (chance.choice("bcdfghklmnprstvz") + chance.choice("aeiou") for _ in range(chance.randint(2, 3)))
    return ("".join(syllables) + chance.choice(["", "n", "x", "r"])).capitalize()


def _coded(shape: str, chance: random.Random) -> str:
    return "".join(chance.choice({"A": "ABEHKNPVW", "0": "0123456789"}.get(sign, sign)) for sign in shape)


def _family(trade: str, brand: str, chance: random.Random) -> Iterator[Item]:
    models = list(_devices(brand, chance) if trade == "device" else _goods(trade, brand, chance))
    models = [models[0], *chance.sample(models[1:], chance.randint(1, 3))]
    amounts = chance.sample(chance.choice(AMOUNTS[trade]), 2) if chance.random() < 0.55 else [None]
    colours = chance.sample(range(len(COLOURS)), 2) if trade != "food" and chance.random() < 0.5 else [None]
    packs = chance.sample([1, 1, 2, 4, 6, 12], 2) if chance.random() < (0.5 if trade == "food" else 0.1) else [1]
    shared_code = _code(brand, chance) if chance.random() < 0.15 else ""  # Sellers of accessories quote it too.
    for model in models:
        base = replace(model, model=f"{model.brand} {model.wrapping.format(model.name)} {model.noun}")
        variants = [replace(base, colour=c, amount=a, pack=p) for c in colours for a in amounts for p in set(packs)]
        if base.wrapping != "{}":
            variants = [replace(base, noun="")]
        variants = chance.sample(variants, min(len(variants), 4))
        if base.wrapping == "{}" and trade == "device" and chance.random() < 0.35:
            variants.append(replace(variants[0], wrapping=chance.choice(OFFERED_AS)))
        for variant in variants:
            quotes = model is models[0] or model.wrapping != "{}" or model.brand != brand
            yield replace(variant, code=shared_code * quotes or _code(brand, chance))


def _code(brand: str, chance: random.Random) -> str:
    return chance.choice(["", f"{brand[:2].upper()}-", "K"]) + str(chance.randrange(100, 10 ** chance.randint(3, 6)))


def _devices(brand: str, chance: random.Random) -> Iterator[Item]:
    line = chance.choice(["", f"{_word(chance)} ", f"{chance.choice(QUALITIES)} "])
    letters = "".join(chance.sample("ABCDGHKMRSTVX", chance.choice([0, 1, 1, 1, 2, 3])))
    line = line or ("" if letters else f"{_word(chance)} ")
    number, ending = (
        chance.choice([3, 6, 8, 12, 40, 75, 300, 520, 1200, 4700]),
        chance.choice(["", "", "", "", "D", "XB2"]),
    )

    def named(value: int, end: str = ending) -> str:
        return f"{line}{letters}{'~' * bool(letters)}{value}{end}"

    first = Item("device", brand, named(number), chance.choice(DEVICES), "")
    if chance.random() < 0.2:  # One model in several builds, which only an order code tells apart.
        shape = chance.choice(["AA000A", "000AA", "00A0000AAA", "00000000", "A0A0000A0", "00A00A-A.AA00A0"])
        kept = _coded(shape, chance)[: chance.randrange(len(shape) - 2)]
        parts = " ".join(chance.sample(PARTS, 3))
        for _ in range(5):
            yield replace(first, name=f"{first.name} {kept}{_coded(shape[len(kept) :], chance)}", noun=parts)
        return
    yield first
    for name in (named(number + 1), named(number * 10), named(number, ending[:-1] + chance.choice("si+T7"))):
        yield replace(first, name=name)
    yield from (replace(first, name=f"{first.name} {edition}") for edition in chance.sample(EDITIONS, 3))
    yield from (replace(first, wrapping=wrapping) for wrapping in chance.sample(ACCESSORIES, 2))
    yield replace(first, name=f"{line}{chance.choice(EDITIONS[:6])} {first.name.removeprefix(line)}")
    yield chance.choice([replace(first, brand=_word(chance)), replace(first, name=line.strip() or _word(chance))])


def _goods(trade: str, brand: str, chance: random.Random) -> Iterator[Item]:
    nouns = GOODS if trade == "good" else FOODS
    words = [
        *chance.sample([*QUALITIES, *(_word(chance) for _ in range(20))], chance.randint(1, 3)),
        chance.choice(nouns),
    ]
    rivals = chance.sample(chance.choice(RIVALS), 2) if chance.random() < 0.4 else []
    place = chance.randrange(len(words) - 1)
    names = [
        words,
        [*words[:place], chance.choice(QUALITIES), *words[place + 1 :]],
        [*words[:place], chance.choice([*QUALITIES, *EDITIONS[:6]]), *words[place:]],
        [*words[:-1], chance.choice(nouns)],
        [*words, chance.choice(ADD_ONS)],
        [*chance.sample(QUALITIES, len(words) - 1), chance.choice(nouns)],
    ]
    names = [[*name, *rivals[:1]] for name in names] + [[*words, *rivals[1:]]] * 2 * bool(rivals)
    yield from (Item(trade, brand, " ".join(name), "", "") for name in names)
    yield Item(trade, _word(chance), " ".join(names[0]), "", "")


def _style(site: str, chance: random.Random) -> Style:
    pick = chance.choice
    return Style(
        site, pick(["", "", "-", " "]), pick([0, 0, 0, 1, 2]), pick([" ", " ", " - ", ", ", " / "]),
        pick(SHOP_WORDS).replace("¦", "|"), pick(PACKS), pick([0, 0, 0, 1, 2]), pick([1, 1, 1, 0.8, 0]),
        pick([0, 0, 1]), pick([0, 0, 0.5, 1]), pick([0, 0, 0.2, 0.8]), pick([0, 0, 0, 0.2]), pick([0, 0, 0, 1]),
        pick([0, 0, 0, 0.7, 1]), "", chance.random() < 0.07,
    )  # fmt: skip


_PLAIN = Style("", "", 0, " ", "{}", PACKS[0], 0, 1, 0, 0, 0, 0, 0, 0, "", False)


def _options(item: Item, style: Style) -> dict[str, str]:
    colour = "" if item.colour is None else COLOURS[item.colour][style.spelling]
    return {"Colour": colour, "Size": item.amount[bool(style.spelling)] if item.amount else ""}


def _title(item: Item, style: Style, chance: random.Random) -> str:
    brand = item.brand if item.trade == "device" and style.brands < 1 and not style.brand_fields else ""
    name = f"{item.brand if chance.random() < style.brands else brand} {item.name.replace('~', style.joint)}"
    if chance.random() < style.nouns:
        name = f"{item.noun} {name}" if style.order == 1 else f"{name} {item.noun}"
    options = [value for value in _options(item, style).values() if value]
    options = [value for value in options if value[-1].isdigit() or chance.random() >= style.vague]
    options = [*options[:: -1 if style.order == 2 else 1], *[style.pack.format(item.pack)] * (item.pack > 1)]
    title = style.separator.join([item.wrapping.format(name.strip()), *options])
    return _dressed(title, style, chance)


def _offer(item: Item, place: int, style: Style, chance: random.Random) -> Offer:
    title = _title(item, style, chance)
    has_brand = chance.random() < style.brand_fields or (item.trade != "device" and item.brand not in title)
    mpn = item.code if chance.random() < style.mpns else None
    if mpn and style.site == "b" and style.spelling and chance.random() < 0.3:  # A name in another language.
        title, has_brand = " ".join([_word(chance), *filter(None, _options(item, style).values())]), True
    if mpn and style.site == "a" and chance.random() < 0.2:  # The shop's own number, in the wrong field.
        mpn = str(chance.randrange(10 ** chance.randint(4, 9)))
    sku = {"": None, "shared": f"{item.code}-{item.name[:3]}", "serial": str(1000 + place)}[style.skus]
    return Offer(
        style.site,
        f"{item.model}/{item.colour} {item.amount} {item.pack} {item.wrapping}".replace("GB/", "GB "),
        title.upper() if style.capitals else title,
        item.brand if has_brand else None,
        mpn,
        specs={name: value for name, value in _options(item, style).items() if value and style.specs},
        sku=sku,
    )
