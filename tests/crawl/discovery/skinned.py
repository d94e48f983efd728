"""Made-up shops in the markup and URL conventions of common platforms, with departments, brands and side pages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tests.crawl.discovery.simulated import Shop

FRAME = """<html lang="{lang}"><head><title>{title} | Larch and Co</title>{head}</head><body>
<header><a class="logo" href="/">Larch and Co</a>{tools}<nav><ul>{menu}</ul></nav></header>
<main>{content}</main><footer><ul>{footer}</ul></footer></body></html>"""
CARD = '<li class="item"><a href="{url}"><img src="/i/{id}.jpg" alt=""></a><a href="{url}">{name}</a>{price}</li>'
DETAIL = """<h1>{name}</h1><img src="/i/{id}.jpg" alt="{name}"><p class="price">{price}</p>
<form method="post" action="/cart"><input name="qty" value="1"><button>{buy}</button></form><p>{prose}</p>"""
PROSE = "Made by hand from seasoned material, and finished with care so that it lasts for many years of daily use."


@dataclass
class SkinnedShop(Shop):
    """A third of the products stand in two categories. Departments hold two categories each."""

    frame: str = FRAME
    tools: str = ""  # Links in every page's header. {here} is the page's address, ready for one more parameter.
    heading: str = "<h1>{title}</h1>"
    grid: str = "<ul>{cards}</ul>"
    card: str = CARD
    detail: str = DETAIL
    toolbar: str = ""
    pager_frame: str = '<div class="pagination">{links}</div>'
    page_link: str = '<a href="{url}">{n}</a>'
    next_link: str = ""
    page_value: Callable = str
    department: str = "/department/{slug}"
    departments_list: bool = False  # They show their categories' products too.
    brand: str | None = None
    sides: dict = field(default_factory=dict)  # A URL template of a product's side page, with its content.

    def __post_init__(self):
        super().__post_init__()
        for number in range(self.categories // 2):
            self._route(self._department_path(number), "department", number)
        for number in range(4 if self.brand else 0):
            self._route(self._brand_path(number), "brand", number)
        for template, content in self.sides.items():
            for item in self.items:
                self._route(self.path(item, template), "side", (item, content))
        self._names = {name for _, pairs in self._routes for name, _ in pairs}

    def _department_path(self, number):
        return self.department.format(id=number + 50, slug=f"{self.slugs[number]}-range")

    def _brand_path(self, number):
        return self.brand.format(id=number + 80, slug=f"{self.words['kinds'][number]}-works")

    def _members(self, *categories):
        def holds(item, category):
            return item.category == category or (item.id % 3 == 0 and (item.category + 1) % self.categories == category)

        return list({item: (item, each) for each in categories for item in self.items if holds(item, each)}.values())

    def _html(self, url):
        kind, value, query = self._resolve(url)
        parts = urlsplit(url)
        self._here = escape(f"{parts.path}?{parts.query}&" if parts.query else f"{parts.path}?")
        if kind == "product":
            return self._detail(value)
        if kind == "side":
            item, content = value
            page = content.format(**self._fields(item, item.category))
            return page if page.startswith("<html") else self._page(self._name(item), page)
        if kind == "category":
            return self._list(self.slugs[value], self._category_path(value), self._members(value), query)
        if kind == "brand":
            members = [(item, item.category) for item in self.items if item.id % 5 == value]
            return self._list(f"Maker {value}", self._brand_path(value), members, query)
        if kind == "department":
            children = (2 * value, 2 * value + 1)
            tiles = "".join(f'<div class="sub">{self._to_category(n, "<img src=/c.jpg>")}</div>' for n in children)
            members = self._members(*children) if self.departments_list else []
            return self._list(f"Range {value}", self._department_path(value), members, query, tiles)
        if value in {"", "/index.php"}:
            return self._page("Welcome", self._cards([(item, item.category) for item in self.items[:4]]))
        if value[1:] in self.words["pages"]:
            return self._page(value[1:], self.heading.format(title=value[1:]) + f"<p>{PROSE}</p>" * 6)
        return None

    def _to_category(self, number, picture=""):
        return f'<a href="{_href(self._category_path(number))}">{picture}{self.slugs[number]}</a>'

    def _page(self, title, content, head=""):
        menu = [self._department_path(n) for n in range(self.categories // 2)]
        menu += [self._brand_path(n) for n in range(4 if self.brand else 0)]
        menu, footer = (
            "".join(f'<li><a href="{_href(path)}">Section {n}</a></li>' for n, path in enumerate(paths))
            for paths in (menu, [f"/{page}" for page in self.words["pages"]])
        )
        bestseller = self._fields(self.items[len(self.requests) % self.size], 0, own=True)
        return self.frame.format(
            lang=self.words["lang"], title=title, head=head, menu=menu, footer=footer, content=content,
            tools=self.tools.format(here=self._here), origin=self.origin, bestseller=CARD.format(**bestseller),
        )  # fmt: skip

    def _fields(self, item, category, own=False):
        return {
            "url": _href(self.path(item) if own else self.path(item, self.listed_as, category)),
            "id": item.id, "slug": item.slug, "name": self._name(item), "price": self._price(item),
            "buy": self.words["buy"], "prose": PROSE, "here": self._here,
        }  # fmt: skip

    def _cards(self, members):
        return self.grid.format(cards="".join(self.card.format(**self._fields(*member)) for member in members))

    def _detail(self, item):
        head = f'<link rel="canonical" href="{escape(self.url(item))}">' if self.canonical else ""
        content = self.detail.format(**self._fields(item, item.category, own=True))
        return self._page(self._name(item), content + self._cards(self._members(item.category)[:2]), head)

    def _list(self, title, path, members, query, tiles=""):
        name = parse_qsl(self.page[1:])[0][0] if self.page.startswith("?") else "page"
        last = -(-len(members) // self.per_page)
        number = {self.page_value(n): n for n in range(1, last + 1)}.get(query.get(name), 1)

        def link(template, n):
            page = self.page.format(n=self.page_value(n))
            return template.format(url=_href(path + (page.replace("?", "&") if "?" in path else page)), n=n)

        links = [link(self.page_link, n) for n in range(max(1, number - 1), min(last, number + 1) + 1) if n != number]
        pager = " ".join([*links, link(self.next_link, number + 1) if number < last else ""])
        cards = self._cards(members[(number - 1) * self.per_page : number * self.per_page])
        count = f"<p>{len(members)} products</p>" * bool(members)
        content = self.heading.format(title=title) + tiles + count + self.toolbar.format(here=self._here) + cards
        return self._page(title, content + self.pager_frame.format(links=pager))


def _href(path):
    return escape(quote(unquote(path), safe="/?=&,"))
