"""Made-up product pages. They supply what the labelled pages lack: stylesheets, other scripts and old layouts."""

from __future__ import annotations

import json
from decimal import Decimal
from random import Random

from training.elements.codes import Codes
from training.elements.locales import LOCALES
from training.elements.offers import PriceBox
from training.elements.speaker import KNOWN_SHARES, Speaker
from training.elements.stock import Stock

LABEL = "data-truth"  # Marks the right elements. No feature reads it.

# For each role, class names that a developer might choose.
_NAMES = {
    "top": "header site-header masthead top",
    "menu": "nav menu main-menu categories",
    "logo": "logo brand site-title",
    "cart": "minicart cart-total basket",
    "promo": "promo notice banner usp",
    "side": "sidebar col-left aside column",
    "trail": "breadcrumb breadcrumbs path crumbs location",
    "product": "product product-view pdp item-detail content",
    "media": "gallery product-images media photo left",
    "photo": "main-image product-image zoom img large",
    "thumbs": "thumbnails more-views thumbs alt-images",
    "swatch": "swatch color option swatch-image",
    "bundle": "bundle bought-together set box",
    "info": "summary product-info details right",
    "name": "product-title name title heading",
    "offer": "price-box pricing prices offer",
    "price": "price product-price amount cost",
    "description": "description product-description desc tab-content text std",
    "specs": "specs attributes data features",
    "reviews": "reviews comments feedback",
    "related": "related upsell recommendations products carousel box",
    "card": "item card product tile",
    "bottom": "footer site-footer bottom",
    "wrap": "row container inner col block",
}


class ShopPage:
    """One page of one made-up shop, wholly decided by the seed."""

    def __init__(self, seed: int) -> None:
        self._random = random = Random(seed)
        self._locale = random.choice(LOCALES)
        naming = random.choices(("plain", "mixed", "generated"), (4, 3, 3))[0]
        self._classes = {
            role: random.choice(names.split())
            if naming == "plain" or (naming == "mixed" and self._chance(0.5))
            else f"x{random.getrandbits(20)}"
            for role, names in _NAMES.items()
        }
        self._modern = self._chance(0.6)
        self._bare = self._chance(0.25)  # A small shop's page, with little around the product.
        self._shop = self._phrase(1, 2)
        self._code = code = f" {self._pick('RS', 'RM', 'R ', 'KD')}{random.randint(2, 900)}"  # It reads as money.
        self._name = self._phrase(1, 8) + random.choice(("", "", f" {random.randint(2, 900)}", " X-200", code))
        self._name_tag = self._pick("h1", "h1", "h1", "h1", "h1", "h2", "h2", "div", "b", "font")
        self._amount = round(random.lognormvariate(3.8, 1.2) + 3, random.choice((0, 2)))
        self.url = f"https://shop{seed}.example/p/{random.randint(10_000, 999_999)}"
        self.stylesheet = self._css() * self._chance(0.65)
        self._links_sheet = self._chance(0.65)
        self._speaker = speaker = Speaker(random, self._locale, random.choice(KNOWN_SHARES))
        self._box = PriceBox(speaker, self._amount, {"plain": 1, "mixed": 0.5, "generated": 0}[naming])
        self._stock = Stock(speaker, speaker.say("buy", surely=True), naming != "generated", self._links_sheet)
        self._codes = codes = Codes(speaker, self.url.rpartition("/")[2])
        self.gold = {
            "price": [self._box.price] * bool(self._box.price),
            "availability": [self._stock.truth],
            "sku": [codes.truth] * bool(codes.truth),
        }
        self.html = self._page()

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _pick(self, *options: str) -> str:
        return self._random.choice(options)

    def _phrase(self, least: int, most: int) -> str:
        return self._locale.phrase(self._random, least, most)

    def _word(self, kind: str) -> str:
        return self._locale.word(kind, self._random)

    def _tag(self, tag: str, role: str, inner: str, label: str = "") -> str:
        tag = tag if self._modern or tag not in ("header", "nav", "aside", "footer", "main") else "div"
        marked = f' {LABEL}="{label}"' if label else ""
        return f'<{tag} class="{self._classes[role]}" data-role="{role}"{marked}>{inner}</{tag}>'

    def _wrapped(self, inner: str) -> str:
        return self._wrapped(self._tag("div", "wrap", inner)) if self._chance(0.35) else inner

    def _links(self, least: int, most: int) -> str:
        count = self._random.randint(least, most)
        return "<ul>" + "".join(f'<li><a href="/c/{n}">{self._phrase(1, 2)}</a></li>' for n in range(count)) + "</ul>"

    def _page(self) -> str:
        title = self._pick(
            f"{self._name} | {self._shop}",
            f"{self._shop} - {self._name}",
            self._name,
            self._shop,
            f"{self._phrase(1, 1)} {self._name} {self._phrase(2, 5)}",
            f"{self._name} – {self._shop}",
        )
        side = self._tag("aside", "side", self._links(0, 14) + self._teasers(0.6)) if self._chance(0.4) else ""
        department = f"<h1>{self._phrase(1, 2)}</h1>" * (self._name_tag != "h1" and self._chance(0.3))
        main = self._tag("main", "wrap", self._trail() + department + self._product() + self._teasers(0.65))
        middle = side + main if self._chance(0.7) else main + side
        small_print = f"<p>{self._locale.sentences(self._random, 1, 3)}</p>" + '<img src="/i/cards.png" alt="">'
        footer = self._tag("footer", "bottom", self._links(0, 12) + small_print)
        styles = (
            '<link rel="stylesheet" href="/shop.css">' if self._links_sheet else f"<style>{self.stylesheet}</style>"
        )
        return (
            f'<!DOCTYPE html><html lang="{self._locale.tag}" dir="{self._locale.direction}">'
            f"<head><title>{title}</title>"
            f"{styles}{self._markup()}</head>"
            f'<body>{self._header()}<div id="columns">{middle}</div>{footer}'
        )

    def _markup(self) -> str:
        """JSON-LD, whose price is now and then another of the page's amounts, or stale."""
        offer: dict[str, str] = {"availability": self._stock.stated} if self._stock.stated else {}
        if self._box.price and self._chance(0.7 if offer else 0.15):
            roles = ("former", "net", "member", "quantity_break", "subscription", "payment_method", "coupon")
            others = [value for value, role in self._box.roles.items() if role in roles]
            stale = self._box.price * Decimal(self._pick("1.1", "0.9", "100"))
            stated = self._random.choice(others) if others and self._chance(0.35) else self._box.price
            offer["price"] = str(stale if self._chance(0.07) else stated)
        offers = (
            [*self._codes.variants, offer | self._codes.markup] if self._codes.variants and "price" in offer else offer
        )
        data = {"@type": "Product", "name": self._name, "offers": offers}
        data |= {} if isinstance(offers, list) else self._codes.markup
        state = json.dumps({"product": {"name": self._name, "brand": self._shop, **self._codes.state}})
        return f'<script type="application/ld+json">{json.dumps(data)}</script>' * bool(
            offer or self._codes.markup
        ) + f'<script type="application/json">{state}</script>' * bool(self._codes.state)

    def _header(self) -> str:
        picture = f'<img src="/i/{self._pick("logo.png", "head.jpg", "s.svg")}" alt="{self._shop}">'
        logo = self._tag(self._pick("div", "div", "h1"), "logo", f'<a href="/">{self._pick(picture, self._shop)}</a>')
        total = self._tag("span", "price", self._locale.price(self._random.choice((0, 24.5, 112))))
        cart = self._tag("div", "cart", f'<a href="/cart">{self._phrase(1, 1)} {total}</a>') * self._chance(0.5)
        free = self._speaker.say(self._pick("role_shipping", "role_coupon")).replace("{}", self._locale.price(51))
        banner = '<a href="/sale"><img src="/i/summer.jpg" width="900" height="200"></a>' * self._chance(0.2)
        menu = self._tag("nav", "menu", self._links(2, 4 if self._bare else self._random.choice((6, 40))))
        return (
            self._tag("header", "top", self._tag("div", "promo", free) * self._chance(0.5) + logo + cart + menu)
            + banner
        )

    def _trail(self) -> str:
        steps = [f'<a href="/">{self._word("home")}</a>'] * self._chance(0.85)
        steps += [f'<a href="{"/c" * n}/{n}">{self._phrase(1, 3)}</a>' for n in range(1, self._random.randint(2, 5))]
        steps += [f"<span>{self._name}</span>"] * self._chance(0.6)
        listed = "<ol>" + "".join(f"<li>{step}</li>" for step in steps) + "</ol>"
        row = self._pick(listed, self._pick(" &gt; ", " / ", " » ").join(steps))
        return self._tag(self._pick("nav", "div"), "trail", row, "breadcrumb") * self._chance(0.8)

    def _product(self) -> str:
        name = self._wrapped(self._tag(self._name_tag, "name", self._name))
        name = f'<div><font size="5">{name}</font></div>' if self._name_tag == "font" else name
        brand = f"<{(tag := self._pick('h2', 'div', 'p'))}>{self._phrase(1, 2)}</{tag}>" * self._chance(0.3)
        buy = self._codes.field + self._stock.control + self._stock.below
        description, name_first, is_beside = self._description(), self._chance(0.3), self._chance(0.35)
        parts = [self._wrapped(self._offer()), f"<p>{self._phrase(1, 4)}</p>", self._links(2, 4) * self._chance(0.3)]
        swatches = "".join(self._tag("label", "swatch", self._image(40, self._phrase(1, 1))) for _ in range(4))
        parts += [f"<div>{swatches}</div>"] * self._chance(0.25) + [description] * is_beside
        self._random.shuffle(parts)
        spare = f'<p>{self._phrase(1, 3)}: <a href="/p/8">{self._locale.price(self._amount / 7.3)}</a></p>'
        mention = f"<p>{self._phrase(1, 2)}{self._code} {self._phrase(0, 4)}</p>" * self._name.endswith(self._code)
        model = f"<p>{self._speaker.say('weak_sku')}: <b>{self._code}</b></p>" * self._chance(0.04)
        after = spare * self._chance(0.08) + mention * self._chance(0.5) + model + self._codes.html
        inner = brand + name * (not name_first) + "".join(parts) + f"<form>{buy}</form>{after}"
        columns = [self._gallery(), self._tag("div", "info", inner)][:: 1 if self._chance(0.8) else -1]
        below = [description * (not is_beside), self._specification(), self._bundle(), self._reviews()]
        below[:2] = below[:2][:: 1 if self._chance(0.75) else -1]
        if self._bare:
            return name + self._gallery() + self._offer() + buy + after + description
        top = f'<div data-role="pair">{"".join(map(self._wrapped, columns))}</div>'
        return self._tag("div", "product", name * name_first + top + "".join(map(self._wrapped, below)))

    def _money(self, amount: float) -> str:
        return self._tag("span", "price", self._locale.price(amount))

    def _offer(self) -> str:
        parts = [self._tag("div", "offer", self._box.html, "price"), self._stock.lines]
        return "".join(parts[:: 1 if self._chance(0.8) else -1])

    def _image(self, size: int, alt: str, more: str = "") -> str:
        folder = self._pick("media", "img", "files/products")
        file = f"/{folder}/{self._random.getrandbits(24)}.{self._pick('jpg', 'jpg', 'png', 'webp')}"
        sized = f' width="{size}" height="{size}"' * self._chance(0.35)
        return f'<img src="{file}" alt="{alt}"{sized}{more}>'

    def _gallery(self) -> str:
        alt = self._pick(self._name, self._name, "", self._phrase(1, 2))
        main = self._image(self._random.randint(250, 700), alt, f' {LABEL}="image"')
        main = self._tag("div", "photo", self._pick(main, main, f'<a href="/big/1.jpg">{main}</a>'))
        small = "".join(f"<li>{self._image(70, alt)}</li>" for _ in range(self._random.randint(2, 5)))
        others = self._tag("ul", "thumbs", small) * self._chance(0.5)
        lens = self._image(1500, "", f' class="{self._pick("zoomImg", "magnifier", "")}" style="position:absolute"')
        main += f'<div class="{self._pick("zoom-window", "lightbox", "zoom")}">{lens}</div>' * self._chance(0.2)
        badge = self._pick('<img src="/i/new.png" alt="">', self._image(60, self._phrase(1, 2))) * self._chance(0.12)
        return self._tag(
            "div", "media", badge + (main + others if self._chance(0.8) else others + main)
        ) * self._chance(0.95)

    def _titled(self, title: str, body: str) -> str:
        return f"<{(tag := self._pick('h2', 'h3'))}>{title}</{tag}>{body}" if self._chance(0.6) else body

    def _description(self) -> str:
        paragraphs = [self._locale.sentences(self._random, 1, 4) for _ in range(self._random.randint(1, 4))]
        points = "".join(f"<li>{self._phrase(3, 9)}</li>" for _ in range(4))
        body = "".join(f"<p>{text}</p>" for text in paragraphs) + f"<ul>{points}</ul>" * self._chance(0.3)
        return self._titled(
            self._word("description"), self._tag("div", "description", body, "description")
        ) * self._chance(0.9)

    def _specification(self) -> str:
        tag, row = self._random.choice((("table", "<tr><th>{}</th><td>{}</td></tr>"), ("dl", "<dt>{}</dt><dd>{}</dd>"),
                                        ("ul", "<li><b>{}:</b> {}</li>"), ("ul", "<li>{}: {}</li>"),
                                        ("div", "<div><span>{}</span><span>{}</span></div>")))  # fmt: skip
        values = (
            self._pick(self._phrase(1, 3), f"{self._random.randint(1, 900)} mm")
            for _ in range(self._random.randint(3, 16))
        )
        rows = "".join(row.format(self._phrase(1, 2), value) for value in values)
        return self._titled(self._phrase(1, 2), self._tag(tag, "specs", rows, "specification")) * self._chance(0.65)

    def _bundle(self) -> str:
        """The product once more, beside another, with a price for the two."""
        pictures = f'{self._image(110, self._name)} + <a href="/p/7">{self._image(110, self._phrase(2, 5))}</a>'
        total = self._speaker.say("role_total").replace("{}", self._money(self._amount * 1.43))
        return self._tag("div", "bundle", self._titled(self._phrase(2, 3), pictures + total)) * self._chance(0.2)

    def _reviews(self) -> str:
        said = (
            f"<div><b>{self._phrase(1, 2)}</b> 4/5<p>{self._locale.sentences(self._random, 1, 3)}</p></div>"
            for _ in range(3)
        )
        return self._tag("div", "reviews", self._titled(self._phrase(1, 2), "".join(said))) * self._chance(0.35)

    def _teasers(self, share: float) -> str:
        cards, heading = [], self._pick("h2", "h3", "div")
        for number in range(self._random.randint(1, 6)):
            name = self._pick(self._phrase(2, 6), self._phrase(2, 6), f"{self._name} {self._phrase(1, 1)}")
            link = f'<a href="/p/{number}">{self._image(160, name)}</a>' + self._tag(
                heading, "name", f'<a href="/p/{number}">{name}</a>'
            )
            cards.append(self._tag("div", "card", link + self._money(self._amount * self._random.uniform(0.3, 2))))
        return self._tag(
            "div", "related", self._titled(self._word("related"), f"<div>{''.join(cards)}</div>")
        ) * self._chance(share)

    def _css(self) -> str:
        size, colour = self._random.randint, self._pick("#c00", "#111", "#e60", "#070", "#111")
        rules = {
            "menu] ul": "display:flex;flex-wrap:wrap;gap:12px",
            "trail] ol": "display:flex;gap:8px",
            "trail]": "font-size:12px",
            "side]": "width:220px;flex:none",
            "pair]": self._pick("display:flex;gap:30px", "display:flex", "display:block"),
            "photo] img": f"width:{size(280, 520)}px;height:{size(280, 520)}px",
            "swatch] img": "width:36px;height:36px",
            "bundle] img": "width:110px;height:110px",
            "thumbs]": "display:flex",
            "thumbs] img": "width:70px;height:70px",
            "name]": f"font-size:{size(16, 36)}px",
            "now]": f"font-size:{size(14, 34)}px;color:{colour};font-weight:{size(4, 7)}00",
            "offer] [data-role=price]": f"font-size:{size(13, 20)}px",
            "old]": "color:#888;" + "text-decoration:line-through" * self._chance(0.8),
            "reserve]": "display:none",
            "extra]": self._pick("font-size:12px;color:#666", "font-size:13px", "font-size:20px", ""),
            "related]>div": "display:flex;flex-wrap:wrap",
            "card]": "width:190px",
            "card] img": "width:160px;height:160px",
            "card] [data-role]": f"font-size:{size(13, 19)}px",
            "bottom]": "font-size:12px",
            "specs],[data-role=reviews]": "display:none" * self._chance(0.25),
        }
        page = f"body{{font:{size(12, 17)}px sans-serif;max-width:{size(960, 1280)}px;margin:auto}}"
        page += "#columns{display:flex}"
        return page + "".join(f"[data-role={selector}{{{style}}}" for selector, style in rules.items())
