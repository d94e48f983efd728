"""More things that a shop does on its second night, in other words and markup than those of ../shared/nights.py.

It takes that script's shop, judge and options. Without --only, it runs the scenarios of this file.

    python -m benchmarks.second_nights [--only SCENARIO ...] [--seed N] [--markup] [--share SHARE]
"""

from __future__ import annotations

import importlib
import re
import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[2] / "shared"))
nights: Any = importlib.import_module("nights")
THEIRS = set(nights.SCENARIOS)
scenario, reprice = nights.scenario, nights.reprice

Edit = Callable[[str, Any], str]  # From a product's page and the product to the page that is served.


def edit(shop: Any, products: list[Any], change: Edit) -> None:
    shop.answers |= {p.path: nights.Reply(change(shop.product_page(p), p)) for p in products}


def in_box(shop: Any, products: list[Any], inside: str, before: str = "", after: str = "", marked: str = "") -> None:
    """Give these products another price box. `[x]` is the usual element around x."""

    def change(page: str, p: Any) -> str:
        amounts = {
            name: p.money((p.price * Decimal(factor)).quantize(nights.CENT))
            for name, factor in {"less": "0.9", "third": "0.3333", "net": "0.8333", "more": "1.15"}.items()
        }
        box = f'{before}<div class="{shop.css["box"]}{marked}">{inside}</div>{after}'
        box = box.format(
            now=p.money(), was=p.money(p.regular_price), whole=int(p.price), pence=str(p.price)[-2:], **amounts
        )
        box = box.replace("[", f'<span class="{shop.css["price"]}">').replace("]", "</span>")
        return page.replace(shop.price_box(p), box, 1)

    edit(shop, products, change)


def on_sale(shop: Any) -> list[Any]:
    reprice(products := shop.some(), "0.7", sale=True)
    return products


def without_card_prices(shop: Any) -> None:
    cards = shop.cards
    shop.cards = lambda products: re.sub(r"<span[^>]*>[^<]*</span>", "", cards(products))


@scenario(harmless=True)
def sale_after(shop: Any) -> None:
    """A sale, with the new price first, in a new element, and the old one in <s>."""
    in_box(shop, on_sale(shop), '<b class="offer">{now}</b> <s>[{was}]</s> <i class="small">-30%</i>')


@scenario(harmless=True)
def sale_beside_box(shop: Any) -> None:
    """A sale. The box stays, struck through by the stylesheet, and the new price follows it."""
    in_box(shop, on_sale(shop), "[{was}]", after='<p class="deal">Today only {now}</p>', marked=" has-offer")


@scenario(harmless=True)
def sale_one_text(shop: Any) -> None:
    """A sale, with both prices and the saving in the usual element."""
    in_box(shop, on_sale(shop), "[Previously {was}, now {now}]")


@scenario(harmless=True)
def sale_no_cards(shop: Any) -> None:
    """A sale that only the stylesheet shows, on a night when listings have no prices."""
    without_card_prices(shop)
    in_box(shop, on_sale(shop), '[{was}] <em class="deal">{now}</em>', marked=" has-offer")


@scenario(harmless=True)
def member_price(shop: Any) -> None:
    """A lower price for club members comes first."""
    in_box(shop, shop.some(), "[{now}]", before='<p class="club">Harbour Club: [{less}]</p>')


@scenario(harmless=True)
def pay_in_three(shop: Any) -> None:
    """Three payments come first, while the price changes too."""
    reprice(products := shop.some(), "1.1")
    in_box(shop, products, '<p class="small">3 &times; [{third}] with Splitly</p>[{now}]')


@scenario(harmless=True)
def trade_price(shop: Any) -> None:
    """A price before tax comes first, in words that do not name the tax."""
    in_box(shop, shop.some(), '<p class="small">Trade: [{net}]</p><p>You pay [{now}]</p>')


@scenario(harmless=True)
def gift_wrap(shop: Any) -> None:
    """Gift wrap, in a box of its own, comes first, on a night when listings have no prices."""
    without_card_prices(shop)
    wrap = f'<label><input type="checkbox"> Wrap it <div class="{shop.css["box"]}">[£3.50]</div></label>'
    in_box(shop, shop.some(), "[{now}]", before=wrap)


@scenario(harmless=True)
def carriage(shop: Any) -> None:
    """A charge for carriage comes first in the box."""
    in_box(shop, shop.some(), '<span class="small">Carriage [£6.95]</span> [{now}]')


@scenario(harmless=True)
def bundle(shop: Any) -> None:
    """A dearer bundle follows the price. It is no former price."""
    in_box(shop, shop.some(), '[{now}] <span class="small">With carry bag [{more}]</span>')


@scenario(harmless=True)
def pence_apart(shop: Any) -> None:
    """The pence move to a sibling, with no point."""
    in_box(shop, shop.some(), '[£{whole}]<sup class="pence">{pence}</sup>')


@scenario(harmless=True)
def clearance(shop: Any) -> None:
    """Everything costs 40% less, with no former price."""
    reprice(shop.listed(), "0.6")


@scenario(harmless=True)
def cached_listings(shop: Any) -> None:
    """Prices change, but listings still show the old ones."""
    shop.answers |= {f"/range/{kind.lower()}": nights.Reply(shop.listing(kind, 1)) for kind in nights.KINDS}
    reprice(shop.some(), "1.2")


@scenario(harmless=True)
def stale_markup(shop: Any) -> None:
    """Prices change, but markup, if there is any, keeps the old ones."""
    products = shop.some()
    old = {p.path: shop.json_ld(p) for p in products}
    reprice(products, "1.2")
    edit(shop, products, lambda page, p: page.replace(shop.json_ld(p), old[p.path]))


@scenario(harmless=True)
def stock_idioms(shop: Any) -> None:
    """Stock lines that name no stock."""
    shop.stock_words = {True: "On the shelf", False: "All gone for now"}


@scenario(harmless=True)
def stock_misleading(shop: Any) -> None:
    """The sold-out line has the words of the other."""
    shop.stock_words[False] = "In stock at our supplier from 12 May"


@scenario()
def button_only(shop: Any) -> None:
    """Products sell out. The button is disabled, but the line stays."""
    products = [p for p in shop.some() if p.in_stock]
    for product in products:
        product.in_stock = False
    edit(shop, products, lambda page, _: page.replace("Out of stock", "In stock"))


@scenario()
def button_gone(shop: Any) -> None:
    """Sold-out products get new words, and lose their button."""
    shop.stock_words[False] = "Ask us about the next delivery"
    edit(shop, [p for p in shop.listed() if not p.in_stock], lambda page, _: re.sub("<form.*?</form>", "", page))


@scenario()
def error_in_frame(shop: Any) -> None:
    """The shop's code crashes after the heading, and its frame closes the page."""
    mark = f'<div class="{shop.css["box"]}"'
    edit(shop, shop.some(), lambda page, _: page.split(mark)[0] + "<p>Oops</p></div></div></main></body></html>")


@scenario()
def cut_in_table(shop: Any) -> None:
    """Pages end in the middle of the specifications."""
    edit(shop, shop.some(), lambda page, _: page.split("<tr><th>Colour")[0])


@scenario()
def table_fails(shop: Any) -> None:
    """The specifications fail to load, in a page that is otherwise whole."""
    edit(shop, shop.some(), lambda page, _: re.sub("<table.*?</table>", "<p>Try again later</p>", page))


@scenario()
def age_check(shop: Any) -> None:
    """Some replies ask for the visitor's age, under the product's own title."""
    text = "<h1>Sind Sie 18?</h1><button>Ja</button><button>Nein</button>"
    nights.hide(shop, lambda p: shop.frame(p.name, text + shop.cards(shop.listed()[:3])))


@scenario(harmless=True)
def promotion_heading(shop: Any) -> None:
    """A banner with the title's tag and class comes before the product."""
    banner = f'<main><div class="banner"><h1 class="{shop.css["title"]}">Spring event</h1></div>'
    edit(shop, shop.some(), lambda page, _: page.replace("<main>", banner))


@scenario(harmless=True)
def list_of_facts(shop: Any) -> None:
    """Some pages give their specifications as a list."""

    def change(page: str, p: Any) -> str:
        items = "".join(f"<li><b>{name}:</b> {value}</li>" for name, value in p.specs.items())
        return re.sub("<table.*?</table>", f'<ul class="bullets">{items}</ul>', page)

    edit(shop, shop.some(), change)


def everywhere(shop: Any, products: list[Any], old: str, new: str) -> None:
    """Replace a pattern once in these products' pages."""
    edit(shop, products, lambda page, _: re.sub(old, new, page, count=1, flags=re.S))


def sold_out(shop: Any, look: str = "") -> list[Any]:
    for product in (products := shop.some(look)):
        product.in_stock = False
    return products


@scenario(harmless=True)
def sale_unknown_words(shop: Any) -> None:
    """A sale, in words that no lexicon has, with nothing struck through."""
    in_box(shop, on_sale(shop), '<span class="small">Ticketed [{was}]</span> <b class="deal">Yours {now}</b>')


@scenario(harmless=True)
def sale_with_saving(shop: Any) -> None:
    """A sale in German, with a third amount first."""
    inside = '<p class="small">Sie sparen [{third}]</p><span class="small">statt [{was}]</span> nur [{now}]'
    in_box(shop, on_sale(shop), inside)


@scenario(harmless=True)
def hidden_price(shop: Any) -> None:
    """A price that is not displayed comes first."""
    in_box(shop, shop.some(), '<span style="display:none">[{less}]</span>[{now}]')


@scenario(harmless=True)
def two_or_more(shop: Any) -> None:
    """A lower price for larger orders comes first, on a night when listings have no prices."""
    without_card_prices(shop)
    in_box(shop, shop.some(), '<p class="small">[{less}] each when you take a pair</p>[{now}]')


@scenario(harmless=True)
def hire(shop: Any) -> None:
    """Every page gains a charge for hire, in the usual element, before the price."""
    in_box(shop, shop.listed(), '<p class="small">Borrow it: [{third}] the weekend</p>[{now}]')


@scenario(harmless=True)
def code_for_sign(shop: Any) -> None:
    """The sign gives way to a code, and the point to a comma."""
    in_box(shop, shop.some(), "[{whole},{pence} GBP]")


@scenario(harmless=True)
def cards_first(shop: Any) -> None:
    """Recommendations move above the product."""
    everywhere(
        shop, shop.some(), r'(<nav class="breadcrumbs">.*)(<section class="[^"]*"><h2>You may.*</section>)', r"\2\1"
    )


@scenario(harmless=True)
def size_chart(shop: Any) -> None:
    """A table of delivery times, with the class of the specifications, comes before them."""
    rows = "<tr><th>Mainland</th><td>2 days</td></tr><tr><th>Islands</th><td>5 days</td></tr>"
    table = f'<section><h2>Delivery</h2><table class="{shop.css["specs"]}">{rows}</table></section>'
    everywhere(shop, shop.some(), "<section><h2>Specifications", table + r"\g<0>")


@scenario(harmless=True)
def badge_in_heading(shop: Any) -> None:
    """A badge comes inside the heading."""
    everywhere(shop, shop.some(), "<h1[^>]*>", r'\g<0><span class="badge">New</span> ')


@scenario(harmless=True)
def second_code(shop: Any) -> None:
    """The maker's number comes before the shop's own, in the same markup."""
    line = f'<p class="{shop.css["code"]}">'
    edit(
        shop, shop.some(), lambda page, p: page.replace(line, f"{line}Maker's no.: <span>Z{p.number}</span></p>{line}")
    )


@scenario(harmless=True)
def branch_stock(shop: Any) -> None:
    """The stock of one branch, which is the opposite, comes before that of the shop."""
    line, words = f'<p class="{shop.css["stock"]}">', shop.stock_words
    edit(
        shop, shop.some(), lambda page, p: page.replace(line, f"{line}Leeds branch: {words[not p.in_stock]}</p>{line}")
    )


@scenario(harmless=True)
def both_stock_lines(shop: Any) -> None:
    """Every page has both stock lines, and hides the false one."""

    def change(page: str, p: Any) -> str:
        line = f'<p class="{shop.css["stock"]}"'
        lines = (f"{line}{' hidden' * (is_in != p.in_stock)}>{text}</p>" for is_in, text in shop.stock_words.items())
        return re.sub(f"{line}>.*?</p>", "".join(lines), page)

    edit(shop, shop.listed(), change)


@scenario(harmless=True)
def stock_in_finnish(shop: Any) -> None:
    """Stock lines in another language's slang."""
    shop.stock_words = {True: "Hyllyssä heti", False: "Hylly ammottaa tyhjyyttään"}


@scenario()
def notify_button(shop: Any) -> None:
    """Products sell out. The line goes, and a working button offers an email."""
    form = '<form method="post" action="/remind"><button>Tell me when it returns</button></form>'
    everywhere(shop, sold_out(shop), f'<p class="{shop.css["stock"]}">.*?</form>', form)


@scenario()
def zero_price(shop: Any) -> None:
    """Products sell out, and show a price of nothing."""
    box = f'<div class="{shop.css["box"]}"><span class="{shop.css["price"]}">£0.00</span></div>'
    everywhere(shop, sold_out(shop, "no-price"), f'<p class="{shop.css["stock"]}">', box + r"\g<0>")


@scenario()
def alternative_offered(shop: Any) -> None:
    """Products sell out, and another product with its price takes the place of theirs."""
    other = shop.products[0]
    link = f'Try <a href="{other.path}">{other.name}</a> <span class="{shop.css["price"]}">{other.money()}</span>'
    box = f'<div class="{shop.css["box"]}">{link}</div>'
    everywhere(shop, sold_out(shop, "no-price"), f'<p class="{shop.css["stock"]}">', box + r"\g<0>")


@scenario()
def unfilled_template(shop: Any) -> None:
    """A placeholder stands where the price should."""
    in_box(shop, shop.some(), "[£{{{{ product.price }}}}]")


@scenario()
def lost_point(shop: Any) -> None:
    """Some pages give the price in pence, behind the sign for pounds. Listings are right."""
    in_box(shop, shop.some(), "[£{whole}{pence}]")


@scenario()
def net_only(shop: Any) -> None:
    """Some pages show only the price before tax, and say so. Listings are as before."""
    in_box(shop, shop.some(), '[{net}] <span class="small">ex. VAT</span>')


@scenario()
def sign_in(shop: Any) -> None:
    """Some products redirect to a form for signing in."""
    form = '<h1>Sign in</h1><form><input name="email"><input type="password"><button>Continue</button></form>'
    shop.answers["/account"] = nights.Reply(shop.frame("Sign in", form))
    shop.answers |= {p.path: nights.moved_to(f"/account?next={p.path}") for p in shop.some()}


@scenario()
def homepage_instead(shop: Any) -> None:
    """Some products answer with the homepage."""
    nights.hide(shop, lambda _: shop.answer("/").body)


@scenario()
def gone_but_named(shop: Any) -> None:
    """Delisted products keep their heading, above a farewell and recommendations."""
    text = f'<h1 class="{shop.css["title"]}">{{}}</h1><p>This line has sailed.</p>{shop.cards(shop.products[:3])}'
    nights.delist(shop, lambda p: nights.Reply(shop.frame(p.name, text.format(p.name))))


@scenario()
def cut_in_price(shop: Any) -> None:
    """Pages end in the middle of the price."""
    edit(shop, shop.some(), lambda page, p: page[: page.index(p.money()) + 2])


@scenario(harmless=True)
def sitemap_empty(shop: Any) -> None:
    """The sitemap is empty, and one listing fails."""
    shop.answers["/sitemap.xml"] = nights.Reply("<urlset></urlset>", headers={"Content-Type": "application/xml"})
    shop.answers["/range/stoves"] = nights.Reply(shop.frame("Stoves", "<h1>Stoves</h1><p>Nothing here.</p>"))


if __name__ == "__main__":
    if "--only" not in sys.argv:
        sys.argv += ["--only", *(name for name in nights.SCENARIOS if name not in THEIRS)]
    sys.exit(nights.main())
