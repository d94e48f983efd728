"""Invented shop pages, for the kinds that the public sets lack: small, old, foreign, and the pages around a shop."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from stocktake.html.document import Document
from training.pagetypes.shop import Shop

MARK = "data-generated-heading"
Drawn = tuple[str, str, list[str]]  # A title, the content, and paths that such a page may have.


_SOLD_OUT = [
    "Sold out",
    "Out of stock",
    "This item is currently unavailable.",
    "Ausverkauft",
    "Agotado",
    "Нет в наличии",
]
_PRODUCT_PATHS = ["/product/{}", "/products/{}", "/p/{}", "/{}", "/{}.html", "/catalog/a/{}/", "/a/b/{}", "/i.php?id=7"]


def generated_page(seed: int) -> tuple[Document, str]:
    """A page and its type. The element that names it, if any, has the attribute `MARK`."""
    random = Random(seed)
    shop = Shop(random)
    draw, page_type = random.choices([(kind[0], kind[1]) for kind in _KINDS], [kind[2] for kind in _KINDS])[0]
    title, content, paths = draw(shop)
    slug = random.choice(["-".join(title.lower().split()), str(random.randint(1, 10 ** random.randint(1, 7)))])
    marked = '<script type="application/ld+json">{"@type":"Product"}</script>' * (page_type == "product")
    html = shop.page(title, content, shop.maybe(0.4, marked))
    if shop.chance(0.04):  # An empty shell that scripts would fill. Only markup can make it a product.
        html = f'<html><head><title>{title}</title>{marked}</head><body><div id="app">{shop.words(0, 3)}</div></body>'
        page_type = page_type if marked else "other"
    return Document.from_html(html, "https://shop.example" + random.choice(paths).format(slug)), page_type


def _heading(shop: Shop, title: str) -> str:
    tag = shop.random.choice(["h1"] * 8 + ["h2", "div"])
    return f"<{tag} {MARK}>{title}</{tag}>"


def _product(shop: Shop) -> Drawn:
    name = shop.product_name()
    has_price = shop.chance(0.88)
    pictures = "".join(shop.image(name if shop.chance(0.7) else "") for _ in shop.times(1, 1, 2, 5))
    price = shop.maybe(0.25, f"<del>{shop.amount()}</del>") + shop.price(shop.random.choice(["p", "span", "div"]))
    if shop.chance(0.08):  # One for each variant, and a script shows the chosen one's.
        price = (
            f"<ul><li>{price}</li>"
            + "".join(f"<li hidden>{shop.price('span')}</li>" for _ in shop.times(2, 6))
            + "</ul>"
        )
    options = "".join(f"{shop.link(f'{name} - {shop.words(1, 2)}')}<br>" for _ in shop.times(2, 4, 9, 30))
    buying = shop.maybe(0.25, shop.select()) + shop.maybe(0.85, shop.buy(shop.chance(0.6)))
    facts = [
        price * has_price,
        shop.maybe(0.5, f"<p>{shop.say('stock')}</p>"),
        shop.maybe(0.5, f"<p>{shop.say('sku')}: {shop.random.randint(100, 99999)}</p>"),
        shop.maybe(0.4, shop.paragraphs(1)),
        shop.maybe(0.3, f"<p>{shop.words(1, 1)}: {shop.link(shop.words(1, 2))}</p>"),
    ]
    shop.random.shuffle(facts)
    summary = _heading(shop, name) + "".join(facts) + (options if shop.chance(0.08) else buying)
    if shop.is_bare and shop.chance(0.1):  # A bare data sheet.
        return name, _heading(shop, name) + shop.pairs(3, 4, 6, 12), _PRODUCT_PATHS
    top = [shop.box("gallery", pictures), shop.box("", summary)][:: shop.random.choice([1, 1, -1])]
    specs = shop.maybe(0.7, f"<h2>{shop.say('specs')}</h2>") + shop.pairs(2, 3, 5, 8, 15, 40)
    details = shop.maybe(0.8, f"<h2>{shop.say('details')}</h2>{shop.paragraphs(1, 1, 2, 6, 20)}")
    details += specs if shop.chance(0.8) or not has_price else ""
    reviews = shop.box("review", f"<h2>{shop.say('review')}</h2>{shop.paragraphs(0, 1, 6)}")
    related = shop.box("related", f"<h2>{shop.say('related')}</h2>{shop.cards(1, 2, 3, 4, 6, 12)}")
    content = shop.box("product", "".join(top) + details + shop.maybe(0.3, reviews))
    content += related if shop.chance(0.45) else ""
    return name, content, _PRODUCT_PATHS


def _described_product(shop: Shop) -> Drawn:
    """It reads like an article. Only its end tells: an offer, or a line that says that it is sold out."""
    name = shop.product_name() if shop.chance(0.5) else shop.words(2, 5)
    facts = "".join(f"<li>{shop.words(1, 1)}: {shop.words(1, 2)}</li>" for _ in shop.times(0, 2, 4))
    gone = f"<p>{shop.random.choice(_SOLD_OUT)}</p>"
    offer = shop.price() + shop.maybe(0.4, shop.select()) + shop.buy(shop.chance(0.7), is_known=shop.chance(0.8))
    content = _heading(shop, name) + shop.image(name) * shop.chance(0.5) + shop.paragraphs(1, 2, 4)
    content += f"<ul>{facts}</ul>{gone if shop.chance(0.5) else offer}{shop.maybe(0.3, shop.rating())}"
    return name, content, _PRODUCT_PATHS


def _category(shop: Shop) -> Drawn:
    title = shop.words(1, 3) if shop.chance(0.85) else shop.product_name()
    boxes = "".join(f'<label><input type="checkbox">{shop.words(1, 2)}</label>' for _ in shop.times(3, 8, 25))
    ranges = "".join(f"<li>{shop.link(f'{shop.amount()} - {shop.amount()}')}</li>" for _ in range(3))
    facets = shop.box("facet", f"<h3>{shop.say('filter')}</h3>{boxes}{shop.maybe(0.4, f'<ul>{ranges}</ul>')}")
    tools = shop.maybe(0.5, f"<p>{shop.random.randint(1, 90)} {shop.say('results')}</p>")
    tools += shop.maybe(0.5, f"<form>{shop.say('sort')} {shop.select()}</form>") + shop.maybe(0.3, facets)
    pager = shop.box("pager", " ".join(shop.link(str(number + 1)) for number in shop.times(2, 3, 7)))
    cards = shop.cards(1, 1, 2, 2, 3, 4, 6, 9, 12, 20, 24, 48, priced=0.55 if shop.is_bare else 0.85)
    if shop.is_bare and shop.chance(0.25):
        cards = shop.lines(2, 3, 5, 10, 30)
    content = _heading(shop, title) + shop.maybe(0.35, shop.paragraphs(1, 2)) + tools + cards
    content += shop.maybe(0.5, pager) + shop.maybe(0.15, shop.paragraphs(3, 10))
    return (
        title,
        content,
        ["/category/{}", "/collections/{}", "/{}", "/{}.html", "/catalog/{}/", "/tag/{}/", "/a/{}?page=2"],
    )


def _home(shop: Shop) -> Drawn:
    rows = "".join(f"<h2>{shop.words(1, 3)}</h2>{shop.cards(3, 4, 8, priced=0.6)}" for _ in shop.times(1, 2, 4))
    welcome = shop.maybe(0.5, shop.image("")) + shop.maybe(0.6, shop.paragraphs(1, 2))
    content = shop.maybe(1, f"<h1>{shop.name}</h1>") + welcome + (rows if shop.chance(0.7) else shop.links(2, 4, 10))
    return shop.name, content, ["/", "/", "/", "/en/", "/index.html"]


def _showcase(shop: Shop) -> Drawn:
    """A homepage that is all slogans, with one offer among them."""
    title = shop.words(2, 6)
    panel = "<section><h2>{}</h2>{}{}{}</section>"
    panels = [
        panel.format(shop.words(2, 6), shop.image(""), shop.paragraphs(0, 1), shop.link(shop.words(1, 3)))
        for _ in shop.times(2, 4, 9)
    ]
    panels.insert(shop.random.randrange(3), shop.maybe(0.6, f"<p>{shop.words(2, 8)} {shop.amount()}</p>"))
    return title, _heading(shop, title) + "".join(panels), ["/"]


def _writing(shop: Shop) -> Drawn:
    title = shop.words(1, 8)
    mention = f"<p>{shop.words(4, 30)} {shop.amount()}{shop.maybe(1, ' ' + shop.words(2, 20))}.</p>"
    sections = "".join(f"<h2>{shop.words(1, 5)}</h2>{shop.paragraphs(1, 3)}" for _ in shop.times(0, 0, 2, 6))
    content = _heading(shop, title) + shop.maybe(0.3, shop.image(title)) + shop.paragraphs(0, 1, 1, 2, 5)
    content += (mention if shop.chance(0.4) else "") + sections + shop.maybe(0.1, shop.pairs(3, 6))
    return title, shop.box("post", content), ["/{}", "/pages/{}", "/blog/{}", "/{}.html"]


def _rates(shop: Shop) -> Drawn:
    """A table of delivery charges."""
    title = shop.words(1, 3)
    rows = "".join(f"<tr><td>{shop.words(1, 3)}</td><td>{shop.amount()}</td></tr>" for _ in shop.times(3, 4, 8))
    content = f"{_heading(shop, title)}{shop.paragraphs(0, 1, 3)}<table>{rows}</table>{shop.paragraphs(0, 0, 2)}"
    return title, content, ["/{}", "/pages/{}", "/{}.html"]


def _form(shop: Shop) -> Drawn:
    """Logging in, contact, or reviewing a product whose summary stands above the form."""
    title = shop.say(shop.random.choice(["contact", "login"])) if shop.chance(0.6) else shop.words(1, 3)
    entries = [
        '<input type="email">',
        '<input type="text">',
        "<textarea></textarea>",
        '<input type="password">',
        shop.select(),
    ]
    fields = "".join(f"<p><label>{shop.words(1, 2)}</label>{entry}</p>" for entry in shop.random.sample(entries, 4))
    summary = ""
    if shop.chance(0.4):
        title = shop.product_name()
        summary = shop.link(shop.image(title)) + shop.maybe(0.7, shop.price())
    content = f"{_heading(shop, title)}{summary}<form>{fields}<button>{shop.words(1, 2)}</button></form>"
    return title, content, ["/p/{}/reviews/add/", "/a/{}/review"] if summary else ["/{}", "/account/login", "/contact"]


def _cart(shop: Shop) -> Drawn:
    title = shop.say("cart")
    lines = "".join(
        f'<tr><td>{shop.link(shop.image("") + shop.product_name())}</td><td><input type="number" value="1"></td>'
        f"<td>{shop.price('span')}</td></tr>"
        for _ in shop.times(1, 2, 4)
    )
    full = f"<table>{lines}</table><p>{shop.say('total')} {shop.amount()}</p><button>{shop.say('checkout')}</button>"
    empty = f"<p>{shop.words(3, 6)}</p>{shop.link(shop.words(2, 3))}"
    paths = ["/cart", "/basket/", "/checkout/cart", "/index.php?route=7"]
    return title, _heading(shop, title) + (full if shop.chance(0.4) else empty), paths


_KINDS: list[tuple[Callable[[Shop], Drawn], str, int]] = [
    (_product, "product", 36),
    (_described_product, "product", 12),
    (_category, "listing", 30),
    (_home, "listing", 6),
    (_showcase, "listing", 3),
    (_writing, "other", 14),
    (_rates, "other", 2),
    (_form, "other", 6),
    (_cart, "other", 4),
]
