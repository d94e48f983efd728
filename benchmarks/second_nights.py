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


if __name__ == "__main__":
    if "--only" not in sys.argv:
        sys.argv += ["--only", *(name for name in nights.SCENARIOS if name not in THEIRS)]
    sys.exit(nights.main())
