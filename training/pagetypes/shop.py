"""An invented shop's look and language, and the pieces that its pages are made of."""

from __future__ import annotations

from random import Random

_ALPHABETS = ["abcdefghiklmnoprstuv"] * 4 + [
    "абвгдеиклмнопрстуя",
    "αβγδεικλμνοπρστ",
    "ابتجدرسعفقكلمنهوي",
    "山川田中本日月火水木金土小大",
]
_MONEY = [
    "${}.{}",
    "${}.{}",
    "{},{} €",
    "€{}.{}",
    "£{}.{}",
    "{}{} руб.",
    "¥{}{}",
    "R$ {},{}",
    "{}.{} EUR",
    "{}.{}",
    "{},{} zł",
    "{}.{}0 ₫",
    "{}{} сум",
]
_ENGLISH = {
    "buy": "Add to cart",
    "stock": "In stock",
    "sku": "SKU",
    "details": "Description",
    "specs": "Specifications",
    "related": "Related products",
    "sort": "Sort by",
    "filter": "Filter",
    "more": "Read more",
    "total": "Subtotal",
    "checkout": "Checkout",
    "password": "Password",
    "review": "Write a review",
    "results": "results",
    "cart": "Shopping cart",
    "contact": "Contact us",
    "login": "Sign in",
}
_CLASSES = {
    "product": ["product", "product-detail", "product-page", "item", "product-main", "pdp", "content", "product-info"],
    "price": ["price", "price", "product-price", "amount", "cost"],
    "gallery": ["gallery", "images", "photo", "product-media"],
    "buy": ["add-to-cart", "btn", "buy", "button"],
    "specs": ["specs", "table", "attributes", "features", "data"],
    "related": ["related", "upsell", "more", "products"],
    "grid": ["products", "product-list", "grid", "catalog", "list", "category", "row"],
    "card": ["product", "card", "item", "product-item", "tile", "col"],
    "pager": ["pagination", "pager", "pages"],
    "facet": ["filters", "sidebar", "facets"],
    "post": ["post", "article", "page", "content", "text"],
    "menu": ["menu", "navbar", "top", "links"],
    "review": ["reviews", "comments", "feedback"],
}


class Shop:
    def __init__(self, random: Random) -> None:
        self.random = random
        self._alphabet = random.choice(_ALPHABETS)
        self._money = random.choice(_MONEY)
        self._is_english = self._alphabet.isascii() and self.chance(0.6)
        self._classes = {role: random.choice(names) for role, names in _CLASSES.items()} if self.chance(0.65) else {}
        self.is_bare = self.chance(0.4)  # As a hand-made page is: little but the content.
        self._fullness = random.choice([0.1, 0.5]) if self.is_bare else 1
        self._is_flat = self.is_bare and self.chance(0.5)
        self.has_pictures = self.chance(0.4 if self.is_bare else 0.93)
        self.name = self.words(1, 2)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def maybe(self, share: float, html: str) -> str:
        """Bare shops leave most optional things out."""
        return html if self.chance(share * self._fullness) else ""

    def times(self, *counts: int) -> range:
        return range(self.random.choice(counts))

    def words(self, fewest: int, most: int) -> str:
        lengths = [self.random.randint(2, 8) for _ in range(self.random.randint(fewest, most))]
        if "山" in self._alphabet:
            return "".join(self.random.choices(self._alphabet, k=2 * len(lengths)))
        return " ".join("".join(self.random.choices(self._alphabet, k=length)) for length in lengths).capitalize()

    def say(self, key: str, is_known: bool = False) -> str:
        """With `is_known`, in words that the lexicon has, whatever the shop's language."""
        return _ENGLISH[key] if self._is_english or is_known else self.words(1, 2)

    def rating(self) -> str:
        stars = "".join(f'<label><input type="radio" name="stars">{number}</label>' for number in range(1, 6))
        return self.tag("form", "review", stars)

    def product_name(self) -> str:
        return self.words(1, 3 if self.is_bare else 7) + (f" {self.random.randint(1, 999)}" if self.chance(0.5) else "")

    def tag(self, name: str, role: str, inner: str) -> str:
        named = f' class="{self._classes[role]}"' if role in self._classes else ""
        return f"<{name}{named}>{inner}</{name}>"

    def box(self, role: str, inner: str) -> str:
        """A wrapper that a hand-made page may well do without."""
        return inner if self._is_flat else self.tag("div", role, inner)

    def link(self, inner: str) -> str:
        return f'<a href="/{self.random.randint(1, 10**6)}">{inner}</a>'

    def image(self, alt: str) -> str:
        return f'<img src="/{self.random.randint(1, 999)}.jpg" alt="{alt}">' if self.has_pictures else ""

    def amount(self) -> str:
        return self._money.format(self.random.randint(1, 900), self.random.choice(["00", "99", "50", "90"]))

    def price(self, tag: str = "p") -> str:
        return self.tag(tag, "price", self.amount())

    def paragraphs(self, *counts: int) -> str:
        return "".join(f"<p>{self.words(5, 20 if self.is_bare else 70)}</p>" for _ in self.times(*counts))

    def links(self, *counts: int) -> str:
        return "<ul>" + "".join(f"<li>{self.link(self.words(1, 3))}</li>" for _ in self.times(*counts)) + "</ul>"

    def select(self) -> str:
        return "<select>" + "".join(f"<option>{self.words(1, 2)}</option>" for _ in self.times(2, 4, 6)) + "</select>"

    def buy(self, with_quantity: bool, is_known: bool = False) -> str:
        quantity = '<input type="number" name="qty" value="1">' if with_quantity else ""
        return f'<form method="post">{quantity}{self.tag("button", "buy", self.say("buy", is_known))}</form>'

    def pairs(self, *counts: int) -> str:
        holder, row = self.random.choice([
            ("table", "<tr><th>{}</th><td>{}</td></tr>"), ("table", "<tr><td>{}</td><td>{}</td></tr>"),
            ("dl", "<dt>{}</dt><dd>{}</dd>"), ("ul", "<li><b>{}:</b> {}</li>"),
            ("div", "<div><span>{}</span><span>{}</span></div>"), ("p", "<b>{}:</b> {}<br>"),
        ])  # fmt: skip
        values = [
            self.random.choice([self.words(1, 3), f"{self.random.randint(1, 900)} g"]) for _ in self.times(*counts)
        ]
        return self.tag(holder, "specs", "".join(row.format(self.words(1, 2), value) for value in values))

    def cards(self, *counts: int, priced: float = 0.8) -> str:
        """Teasers for other pages, all alike."""
        holder, item = self.random.choice(
            [("ul", "li"), ("div", "div"), ("div", "article"), ("table", "tr"), ("div", "p")]
        )
        pictured, has_price, whole = self.chance(0.85), self.chance(priced), self.chance(0.25)
        title = self.random.choice(["h2", "h3", "h4", "span", "div"] if item != "p" else ["span"])
        has_buy, has_text, has_pairs = (bool(self.maybe(share, "x")) for share in (0.4, 0.2, 0.08))
        quantity, cards = self.chance(0.2), []
        for _ in self.times(*counts):
            name = self.product_name()
            picture, price = self.image(name) if pictured else "", self.price("span") if has_price else ""
            parts = [picture and self.link(picture), f"<{title}>{self.link(name)}</{title}>", price]
            if whole:
                parts = [self.link(f"{picture}<{title}>{name}</{title}> {price}")]
            parts += [
                self.words(5, 25) * has_text,
                self.pairs(3) * has_pairs,
                self.buy(quantity) * (has_buy and has_price),
            ]
            cells = [f"<td>{part}</td>" if item == "tr" else part for part in parts if part]
            cards.append(self.tag(item, "card", " ".join(cells)))
        return self.tag(holder, "grid", "".join(cards))

    def lines(self, *counts: int) -> str:
        """Links one under another, perhaps each with a price, in no wrapper of their own."""
        priced = self.chance(0.6)
        return "".join(f"{self.link(self.product_name())} {self.amount() * priced}<br>" for _ in self.times(*counts))

    def page(self, title: str, content: str, head: str = "") -> str:
        """The content inside the shop's menus, with or without the tags that would give them away."""
        top, bottom = self.random.choice([("header", "footer"), ("nav", "footer"), ("div", "div")])
        logo = f'<a href="/">{self.name}</a>'
        menu = self.tag(top, "menu", (f"<h1>{logo}</h1>" if self.chance(0.1) else logo) + self.links(0, 3, 6, 12, 40))
        widget = self.maybe(0.35, f"<h3>{self.words(1, 2)}</h3>{self.cards(1, 3, 5)}")
        side = self.maybe(0.4, f"<div>{self.links(5, 10, 30)}{widget}</div>")
        trail = self.maybe(0.7, f"<div>{self.link(self.words(1, 1))} / {self.link(self.words(1, 2))} / {title}</div>")
        offer = self.maybe(0.3, f"<div>{self.words(2, 5)} {self.amount()}</div>")
        columns = [side, self.box("", trail + content)][:: self.random.choice([1, -1])]
        footer = self.maybe(1, f"<{bottom}>{self.links(0, 4, 15)}<p>© {self.name} {self.words(0, 20)}</p></{bottom}>")
        body = offer + self.maybe(1, menu) + "".join(columns) + footer
        full_title = self.random.choice([title, f"{title} | {self.name}", f"{self.name} - {title}", self.name])
        has_title = not self.is_bare or self.chance(0.75)
        return f"<html><head>{f'<title>{full_title}</title>' * has_title}{head}</head><body>{body}</body></html>"
