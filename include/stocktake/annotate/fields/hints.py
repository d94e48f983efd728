"""What tags, classes and ids hint at. Developers the world over name things in much the same English."""

from __future__ import annotations

import re
from functools import lru_cache

from lxml.html import HtmlElement

_WORDS = {
    "price": r"price|pricing|^prc|preis|prix|pre[cç]o|precio|prezzo|prijs|^pris|cena|^gia$|fiyat|cost|money|amount",
    "old": r"^old|^was|origin|strik|compare|msrp|^rrp|^uvp|before|previous|crossed|through|listprice|retail|^market",
    "regular": r"^reg$|regular|standard|normal|^base",
    "now": r"^now|special|final|current|^our|^sale|actual|^new|deal|promo|reduced|^por$",
    "name": r"title|name|heading|headline|titel|titre|titulo|^nom",
    "product": r"produ[ck]t|^prod|^pdp|^item|detail|goods|article|^pd$",
    "main": r"^main|primary|hero|large|^big|featured|landing|^full|cover|summary|essential",
    "zoom": r"zoom|magnif|^lens|lightbox|enlarge",
    "active": r"^active|selected|^first",
    "image": r"galler|image|^img|photo|foto|media$|^pic|slide|fotorama|viewer",
    "thumb": r"thumb|^small|^mini$|^alt$|alternat|^tiny",
    "crumb": r"crumb|^bread|pathway|^trail|^path$|ariane|migas|^brdcrmb|topicpath|pankuzu",
    "description": r"descr|^desc$|beschreib|overview|^about|^opis|^rte$|bullets",
    "spec": r"^specs?$|specif|attribut|^tech|characteri|^param|propert|^features?$|^ficha|datasheet",
    "related": r"relat(?!ive)|similar|recomm|^recs?$|^reco$|upsell|crosssel|^cross$|recent|sponsor|^also|^sims$"
    r"|bundle|accessor|suggest|^ads?$|viewed|bestsell|^fbt$",
    "carousel": r"carousel|swiper|slick|^owl|slider",
    "card": r"^tile|^card|^grid$|^list$|^products$|teaser|listing|^loop",
    "nav": r"^nav|menu|^categor|filter|facet",
    "header": r"^header$|masthead|topbar",
    "footer": r"footer|^foot$",
    "aside": r"sidebar|^aside|^side$|^widget$",
    "cart": r"cart|basket|^bag$|checkout|total",
    "buy": r"^buy|^add$|addto|offer|purchase|^atc$",
    "extra": r"^ship|deliver|instal|financ|month|^sav(e|ing)|discount|^unit|^per$|^tax|^vat$|warrant|protect"
    r"|credit|parcel|^tier|^used|point|^excl?$|^net(to)?$",
    "review": r"review|rating|comment|question|testimon|avalia|bewert|opini|otzyv|^avis$|recensi",
    "popup": r"modal|popup|dialog|tooltip|popover|overlay|drawer|flyout|dropdown|cookie|newsletter|sticky|quick",
    "logo": r"logo|^icon|banner|badge|sprite|^flag|payment|social|avatar|share|youtube|^ytimg$",
    "stock": r"stock|availab|inventory|soldout|^sold$|verfueg|dispon|voorraad",
    "sku": r"sku|^artnr|^articlenumber|^productcode|^itemnumber|^ordernumber|^reference$|^artikul",
    "brand": r"brand|vendor|manufactur|^marca$|^marke$",
    "option": r"swatch|varia(nt|tion)|^options?$|^sizes?$|^colou?rs?$",
}
_TAGS = {
    "nav": "nav", "header": "header", "footer": "footer", "aside": "aside", "dialog": "popup", "main": "main",
    "a": "link", "h1": "h1", "h2": "h2", "h3": "h3", "h4": "h3", "h5": "h3", "h6": "h3", "b": "bold", "strong": "bold",
    "ins": "now", "del": "old", "s": "old", "strike": "old", "form": "form", "table": "table", "dl": "table",
    "li": "li", "button": "control", "label": "control", "p": "p", "small": "thumb",
}  # fmt: skip
NAMED_HINTS = tuple(_WORDS)
HINTS = tuple(dict.fromkeys((*_WORDS, *_TAGS.values())))
HINT = {name: 1 << place for place, name in enumerate(HINTS)}
_PATTERNS = [(re.compile(pattern), HINT[name]) for name, pattern in _WORDS.items()]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMING_ATTRIBUTES = ("class", "id", "data-testid", "data-test", "data-qa", "data-automation-id", "role")


def hints_of(element: HtmlElement) -> int:
    """One bit for each hint."""
    hints = HINT.get(_TAGS.get(str(element.tag), ""), 0)
    for name, value in element.items():
        if name in _NAMING_ATTRIBUTES:
            hints |= hints_in(value)
    return hints


@lru_cache(maxsize=16384)
def hints_in(names: str) -> int:
    hints = 0
    for word in _WORD.findall(names):
        hints |= _of_word(word.lower())
    return hints


@lru_cache(maxsize=16384)
def _of_word(word: str) -> int:
    return sum(bit for pattern, bit in _PATTERNS if pattern.search(word))


def any_of(*names: str) -> int:
    return sum(HINT[name] for name in names)
