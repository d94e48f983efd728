"""From what a rule selected to a field's value."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from stocktake.extract.readers import text as texts
from stocktake.extract.readers.amounts import amounts_in
from stocktake.extract.readers.image import distinct_pictures, image_address, main_addresses, usable
from stocktake.extract.readers.offer import OFFER_FIELDS, Reading, UnitPrice, read_offer, stated_offers
from stocktake.extract.readers.price import former_price_among, is_inside_struck, price_among
from stocktake.extract.readers.rating import read_rating, read_review_count
from stocktake.extract.readers.stock import is_disabled, stock_said_by
from stocktake.html.document import Document
from stocktake.html.tree import Node, Tree
from stocktake.record import Record
from stocktake.rules.engine import Match
from stocktake.rules.items import Data, Item, Span, is_node
from stocktake.rules.model import Option, Rule
from stocktake.text import currencies
from stocktake.text.availability import UNAVAILABLE, parse_availability, statement_in
from stocktake.text.gtin import checked_gtin
from stocktake.text.prices import find_sign, first_amount, machine_price

_VALUE_ATTRIBUTES = {"meta": "content", "link": "href", "input": "value", "data": "value", "img": "alt"}
_KANA = re.compile("[\u3041-\u30fa]{3}")
_HAN = re.compile("[\u4e00-\u9fff]{4}")
_ADDRESS_KEYS = ("contentUrl", "url", "src", "@id")
_NAMING_KEYS = ("name", "@value", *_ADDRESS_KEYS)


def read_field(field: str, rule: Rule, matches: list[Match], document: Document) -> Any | None:
    """The field's value, or None. docs/fields.md lists the options that a rule can give."""
    if not matches:
        return None
    return FieldReader(document, document.tree, rule.options).read(field, [match.item for match in matches])


def offer_reading(rule: Rule, matches: list[Match], document: Document) -> Reading | None:
    """All that a price rule read in the box around the price, if it reads one."""
    items = [match.item for match in matches]
    if rule.options.get("reach") and all(map(is_node, items)):
        return FieldReader(document, document.tree, rule.options).offer(items)
    return None


def set_field(record: Record, field: str, value: Any) -> None:
    """Store a reader's value, or add to the offers. Readers' results may be cached, so what can change is copied."""
    if isinstance(value, UnitPrice):
        record.unit_price, record.unit_price_per = value
    elif field == "offers":
        known = {(offer.kind, offer.price, offer.shipping) for offer in record.offers}
        record.offers += [replace(offer) for offer in value if (offer.kind, offer.price, offer.shipping) not in known]
    else:
        setattr(record, field, list(value) if isinstance(value, list) else value)


def settle(record: Record, document: Document) -> None:
    """Drop what the other fields show to be wrong or idle."""
    if record.regular_price is not None and (record.price is None or record.regular_price <= record.price):
        record.regular_price = None
    if record.price is None and not record.variants:
        record.currency = None
    for offer in record.offers:
        offer.currency = offer.currency or record.currency
    record.breadcrumbs = texts.without_product(record.breadcrumbs, record.name)
    if len(record.images) > 1:
        record.images = distinct_pictures(record.images)
    if record.description == record.name:
        record.description = None
    for field in ("regular_price", "currency", "breadcrumbs", "description"):
        if not getattr(record, field):
            record.provenance.pop(field, None)


class FieldReader:
    """Reads items of one tree. Induction gives it lxml's tree, whichever one the rules will run on."""

    def __init__(self, document: Document, tree: Tree, options: Mapping[str, Option]) -> None:
        self._document, self._tree, self._options = document, tree, options

    def read(self, field: str, items: Sequence[Item]) -> Any | None:
        if any(isinstance(item, Data) for item in items):
            keys = _ADDRESS_KEYS if field == "images" else _NAMING_KEYS
            items = [
                text for item in items for text in (_strings(item.value, keys) if isinstance(item, Data) else [item])
            ]
        if field == "price" and self._options.get("reach") and all(map(is_node, items)):
            return reading.price if (reading := self.offer(items)) else None
        if field == "offers" and (syntax := self._options.get("stated")):
            return stated_offers(self._document, self._tree, str(syntax))
        if field in OFFER_FIELDS and field != "regular_price":
            return reading.value(field) if (reading := self.offer(items)) else None
        if field in ("price", "regular_price"):
            prices = (price for item in items if (price := self._price(item, field == "regular_price")))
            return min(prices, default=None) if self._options.get("lowest") else next(prices, None)
        if field == "images":
            return self._images(items) or None
        if field == "breadcrumbs":
            return (
                texts.crumbs(self._tree, [part for item in items for part in _parts(item)], self._document.url) or None
            )
        if field == "description":
            return self._description(items) or None
        if self._options.get("join"):
            items = [" ".join(map(self._text, items))]
        read = self._scalar_reader(field)
        return next((value for item in items if (value := read(item))), None)

    def offer(self, items: Sequence[Item]) -> Reading | None:
        """The roles of all amounts in and around the selected elements."""
        nodes, reach = [item for item in items if is_node(item)], int(self._options.get("reach", 0))
        mark = str(self._options.get("decimal_mark", "")) or None
        key = "offer", reach, mark, *nodes
        reading = self._document.cached(key, lambda: read_offer(self._tree, nodes, reach, mark))
        return reading if reading and (reading.chosen.amount.sign or not self._options.get("needs_sign")) else None

    def _scalar_reader(self, field: str) -> Callable[[Item], Any | None]:
        is_worded = bool(self._options.get("worded"))
        if field == "rating":
            return lambda item: read_rating(self._text(item), float(self._options.get("best", 5)), is_worded)
        if field == "review_count":
            return lambda item: read_review_count(self._text(item), is_worded)
        if field in ("sku", "mpn", "brand"):
            stand_in = self._options.get("unless")
            return lambda item: None if (text := self._text(item)) == stand_in else texts.unlabelled(field, text)
        if field == "gtin":
            return lambda item: checked_gtin(self._text(item))
        if field == "currency":
            return self._currency
        if field == "availability":
            return self._availability
        return lambda item: None if texts.is_placeholder(text := self._line(item)) else text

    def _line(self, item: Item) -> str:
        return (is_node(item) and texts.with_spaces(self._tree, item)) or self._text(item)

    def _text(self, item: Item) -> str:
        if isinstance(item, str):
            return texts.plain(item)
        if isinstance(item, Span):
            return self._tree.text_of_parts(item.parts)
        if name := _VALUE_ATTRIBUTES.get(self._tree.tag(item)):
            return texts.plain(self._tree.attribute(item, name) or "")
        return self._tree.text(item) or texts.plain(self._tree.attribute(item, "content") or "")

    def _price(self, item: Item, former: bool) -> Decimal | None:
        """Zero is how shops write 'no price', so it counts as none."""
        mark = str(self._options.get("decimal_mark", "")) or None
        if self._options.get("machine") or (is_node(item) and self._tree.tag(item) == "meta"):
            price = machine_price(self._text(item), mark)
        else:
            price = self._shown_price(item, former, mark)
        return price.scaleb(-2) if price and self._options.get("cents") else price

    def _shown_price(self, item: Item, former: bool, mark: str | None) -> Decimal | None:
        if not is_node(item) or self._tree.tag(item) in _VALUE_ATTRIBUTES:
            amounts = amounts_in(self._tree, None, item.parts if isinstance(item, Span) else [self._text(item)], mark)
        elif former or self._options.get("even_if_struck") or not is_inside_struck(self._tree, item):
            amounts = amounts_in(self._tree, item, self._tree.contents(item), mark, [item])
        else:
            return None
        if self._options.get("needs_sign") and not any(shown.amount.sign for shown in amounts):
            return None
        if amounts:
            return (former_price_among if former else price_among)(amounts, self._options)
        number = None if self._options.get("higher_of_pair") else first_amount(self._text(item), mark)
        return number.value if number else None

    def _currency(self, item: Item) -> str | None:
        text = self._text(item)
        if text.upper() in currencies.CODES:
            return text.upper()
        amount = first_amount(text)
        sign = (amount.sign if amount else None) or find_sign(text)
        if not sign:
            return None
        usual = str(self._options.get("usually", ""))
        if usual and currencies.can_mean(sign, usual):
            return usual
        return currencies.certain_code(sign) or currency_on_page(sign, self._document, self._tree)

    def _availability(self, item: Item) -> str | None:
        if self._options.get("only_unavailable"):
            said = parse_availability(statement_in(self._text(item)))
            return said if said in UNAVAILABLE or (said == "PreOrder" and self._options.get("last_word")) else None
        if not is_node(item):
            return parse_availability(self._text(item))
        said = stock_said_by(self._tree, item, self._text(item))
        if not self._options.get("buy_control") or said not in (None, "InStock"):
            return said
        if is_disabled(self._tree, item):
            return "OutOfStock" if self._options.get("sold_out_if_disabled") else None
        return "InStock"

    def _images(self, items: Sequence[Item]) -> list[str]:
        links: list[str | None] = []
        for part in (part for item in items for part in _parts(item)):
            links += filter(None, self._addresses(part))
            if links and self._options.get("main"):
                break
        found = (self._document.absolute(link.replace("\\", "/")) for link in links if link)
        return distinct_pictures(["https:" + link if link.startswith("//") else link for link in found if link])

    def _addresses(self, part: Node | str) -> list[str | None]:
        if isinstance(part, str):
            return [part.replace("&amp;", "&")] if usable(part) else []
        pictures = [part] if self._tree.tag(part) == "img" else self._tree.select(part, ".//img") or [part]
        if self._options.get("main"):
            return main_addresses(self._tree, pictures[0])
        return [image_address(self._tree, picture) for picture in pictures]

    def _description(self, items: Sequence[Item]) -> str:
        paragraphs = []
        for item in items:
            if is_node(item) and self._tree.tag(item) == "meta":
                item = self._tree.attribute(item, "content") or ""
            is_text = isinstance(item, str)
            paragraphs.append(texts.prose_of_string(item) if is_text else texts.prose(self._tree, _parts(item)))
        return "\n".join(dict.fromkeys(filter(None, paragraphs)))


def currency_on_page(sign: str, document: Document, tree: Tree) -> str | None:
    """What a sign such as $ or kr means, going by the page's address and language."""
    try:
        host = urlsplit(document.url or "").hostname
    except ValueError:
        host = None
    language = tree.attribute(tree.root, "lang") or ""
    if sign in "¥￥元" and not language.lower().startswith(("ja", "zh")):
        source = document.html
        language = "ja" if _KANA.search(source) else "zh" if _HAN.search(source) else language
    return currencies.code_in_place(sign, host, language)


def _parts(item: Item) -> list[Node | str]:
    return item.parts if isinstance(item, Span) else [item]


def _strings(value: Any, keys: Sequence[str]) -> list[str]:
    """What a JSON value says: an array's members, and an object's name or address."""
    members = value if isinstance(value, list) else [value]
    named = (next((m[key] for key in keys if m.get(key)), None) if isinstance(m, dict) else m for m in members)
    return [str(name) for name in named if isinstance(name, (str, int, float))]
