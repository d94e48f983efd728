"""Made-up product pages. They supply what the labelled pages lack: stylesheets, other scripts and old layouts."""

from __future__ import annotations

from random import Random

from training.elements.locales import LOCALES

LABEL = "data-label"  # Marks the right elements. No feature reads it.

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
    "now": "special-price sale-price price-new now price",
    "old": "old-price was-price compare-price list-price regular-price price",
    "saving": "saving discount you-save price",
    "extra": "shipping installment unit-price tax note price",
    "buy": "btn button add-to-cart",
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
        self._name = self._phrase(1, 8) + random.choice(("", "", f" {random.randint(2, 900)}", " X-200"))
        self._name_tag = self._pick("h1", "h1", "h1", "h1", "h1", "h2", "h2", "div", "b", "font")
        self._amount = round(random.lognormvariate(3.8, 1.2) + 3, random.choice((0, 2)))
        self.url = f"https://shop{seed}.example/p/{random.randint(10_000, 999_999)}"
        self.stylesheet = self._css() if self._chance(0.65) else None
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
        return (
            f'<!DOCTYPE html><html lang="{self._locale.tag}" dir="{self._locale.direction}">'
            f"<head><title>{title}</title>"
            f'<link rel="stylesheet" href="/shop.css"></head>'
            f'<body>{self._header()}<div id="columns">{middle}</div>{footer}'
        )

    def _header(self) -> str:
        picture = f'<img src="/i/{self._pick("logo.png", "head.jpg", "s.svg")}" alt="{self._shop}">'
        logo = self._tag(self._pick("div", "div", "h1"), "logo", f'<a href="/">{self._pick(picture, self._shop)}</a>')
        total = self._tag("span", "price", self._locale.price(self._random.choice((0, 24.5, 112))))
        cart = self._tag("div", "cart", f'<a href="/cart">{self._phrase(1, 1)} {total}</a>') * self._chance(0.5)
        free = f"{self._word('shipping')} {self._phrase(0, 3)} {self._locale.price(50)}"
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
        name = self._wrapped(self._tag(self._name_tag, "name", self._name, "name"))
        name = f'<div><font size="5">{name}</font></div>' if self._name_tag == "font" else name
        brand = f"<{(tag := self._pick('h2', 'div', 'p'))}>{self._phrase(1, 2)}</{tag}>" * self._chance(0.3)
        buy = self._tag("button", "buy", self._word("buy")) * self._chance(0.85)
        description, name_first, is_beside = self._description(), self._chance(0.3), self._chance(0.35)
        parts = [self._wrapped(self._offer()), f"<p>{self._phrase(1, 4)}</p>", self._links(2, 4) * self._chance(0.3)]
        swatches = "".join(self._tag("label", "swatch", self._image(40, self._phrase(1, 1))) for _ in range(4))
        parts += [f"<div>{swatches}</div>"] * self._chance(0.25) + [description] * is_beside
        self._random.shuffle(parts)
        add_on = f"<label><input type=checkbox>{self._phrase(2, 4)} +{self._locale.price(4.9)}</label>"
        inner = brand + name * (not name_first) + "".join(parts) + f"<form>{add_on * self._chance(0.15)}{buy}</form>"
        columns = [self._gallery(), self._tag("div", "info", inner)][:: 1 if self._chance(0.8) else -1]
        below = [description * (not is_beside), self._specification(), self._bundle(), self._reviews()]
        below[:2] = below[:2][:: 1 if self._chance(0.75) else -1]
        if self._bare:
            return name + self._gallery() + self._offer() + buy + description
        top = f'<div data-role="pair">{"".join(map(self._wrapped, columns))}</div>'
        return self._tag("div", "product", name * name_first + top + "".join(map(self._wrapped, below)))

    def _money(self, role: str, amount: float, word: str = "", label: str = "", tag: str = "span") -> str:
        shown = self._tag(tag, role, self._locale.price(amount), label)
        if not word:
            return shown + " "
        return f"<div>{self._pick('{}: ', '<span>{}:</span> ', '<b>{}</b> ').format(self._word(word))}{shown}</div>"

    def _offer(self) -> str:
        if self._chance(0.08):
            return f"<p>{self._phrase(2, 4)}</p>"
        amount, worded = self._amount, self._chance(0.4)
        on_sale = self._chance(0.4)
        lines = [
            self._money(
                "now" if on_sale else "price", amount, "price" * worded, "price", self._pick("span", "div", "b")
            )
        ]
        if on_sale:
            former = amount * self._random.uniform(1.1, 1.9)
            old = self._money("old", former, "was" * worded, tag=self._pick("del", "s", "span", "span"))
            lines.insert(self._chance(0.4), old)
            lines += [self._money("saving", former - amount, "save")] * self._chance(0.4)
        elif self._chance(0.12):
            lines += ["– " + self._money("price", amount * 1.6)]
        if self._chance(0.2):
            share = self._money("extra", amount / self._random.choice((1.2, 3, 10)))
            line = (
                f"<div>{self._pick('10x ', '', '(')}{share}{self._pick('/kg ', '/mo ', '')}{self._phrase(1, 2)}</div>"
            )
            lines.insert(len(lines) * self._chance(0.75), line)
        if self._chance(0.3):
            charge = self._money("extra", self._random.choice((4.95, 50, 100)), "shipping")
            lines.insert(len(lines) * self._chance(0.7), charge)
        return self._tag("div", "offer", "".join(lines))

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
        total = self._money("price", self._amount * 1.4, "price")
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
            cards.append(
                self._tag("div", "card", link + self._money("price", self._amount * self._random.uniform(0.3, 2)))
            )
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
            "offer] [data-role=price],[data-role=now]": f"font-size:{size(14, 34)}px;color:{colour};"
            f"font-weight:{size(4, 7)}00",
            "old]": "color:#888;" + "text-decoration:line-through" * self._chance(0.8),
            "saving]": f"color:{colour};font-size:13px",
            "extra]": "font-size:12px;color:#666",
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
