"""A control as numbers: what it is called, what it offers, and where it stands between the name and the buy button."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from math import log1p

from stocktake.annotate.pagetype.outline import Outline, Part
from stocktake.annotate.pagetype.vocabulary import BUY_WORDS, hints_in, price_offsets
from stocktake.crawl.clicks.candidates import Control
from stocktake.html.tree import text_of

_NAMES = {
    "variant": r"varia|swatch|super_attribute|attribute|configur|product[-_]*option|"
    r"option[-_]?(?:sel|val|list)|options?\[",
    "dimension": r"size|colou?r|dimension|shade|flavou?r",
    "option": r"option|choice|picker|selector",
    "quantity": r"qty|quant|menge|cantidad|aantal",
    "order": r"sort|orderby|filter|facet|search|paginat|pager|per[-_]?page",
    "locale": r"currenc|country|langu|locale|region|state\b|store",
    "review": r"review|rating|\bstars?\b|vote|feedback|comment|question|\bbv-",
    "media": r"thumb|galler|carousel|slide|slick|swiper|dots|zoom|video|media|player|vjs",
    "sections": r"\btabs?\b|tablist|tab-|accordion|\bnav|menu|collaps|toggle",
    "social": r"share|social|wish|compar|print|favou?rite",
    "service": r"ship|deliver|pickup|fulfil|warrant|protect|subscri|selling_plan|frequen|gift|payment|financ|add-?on",
    "aside": r"related|recommend|upsell|cross-?sell|similar|quick|modal|pop-?(?:up|over)|dialog|bundle",
}
_NAME_PATTERNS = {hint: re.compile(pattern) for hint, pattern in _NAMES.items()}
_DIMENSION_WORD = re.compile(
    r"size|colou?r|style|material|length|width|finish|flavou?r|scent|shade|capacity|storage|model|type|variant|option|"
    r"größe|farbe|länge|taille|couleur|talla|tamaño|tamanho|\bcor\b|taglia|maat|kleur|rozmiar|kolor|velikost|barva|"
    r"storlek|färg|renk|beden|размер|цвет|розмір|колір|サイズ|カラー|色|尺|사이즈|색상|kích|màu|لون|مقاس|צבע|מידה"
)
_OTHER_WORD = re.compile(
    r"qty|quantity|menge|anzahl|quantité|cantidad|quantidade|quantità|aantal|ilość|количество|数量|sort|trier|ordenar|"
    r"currency|währung|devise|moneda|country|language|sprache|rating|review|bewertung|share|deliver|shipping|versand|"
    r"livraison|subscri|warranty|protection|gift|filter|month|\bday\b|year"
)
_SIZE = re.compile(
    r"(?:\d?x{0,4}[sl]|m|(?:x+-?|extra )?(?:small|large)|medium|one size|twin|queen|king)\b|"
    r"\d+(?:[.,/]\d+)?\s?(?:[a-z]{1,3}\b|[\"'”]|$)"
)
_COLOUR = re.compile(
    r"black|white|\bred\b|blue|green|gr[ae]y|pink|navy|brown|beige|silver|gold|yellow|orange|purple|schwarz|weiß|blau|"
    r"noir|blanc|bleu|rouge|negro|azul|rojo|preto|nero|bianco|zwart|черн|бел|黑|白|黒"
)
_ACTION = re.compile(
    r"\b(?:next|prev\w*|close|more|less|view|show|see|add|zoom|share|slide|image|review\w*|stars?|newest|price|details|"
    r"description|guide|chart|sign|yes|no|cancel|play|go|open|clear|reset|increase|decrease|write|learn|find|read)\b"
)
_CURRENCY_CODE = re.compile(r"\b(?:USD|EUR|GBP|CAD|AUD|JPY|CHF)\b")
_READ_ATTRIBUTES = ("class", "id", "name", "role", "data-testid", "data-test", "data-role", "aria-label")
_FAR = 5000


def buy_controls(outline: Outline) -> list[Part]:
    """Buttons that buy, nearest after the heading first."""
    origin = outline.heading.start if outline.heading else 0
    found = [part for part in outline.parts if part.tag in {"button", "input", "a"} and is_buy_control(part, outline)]
    return sorted(found, key=lambda part: part.start - origin if part.start >= origin else _FAR + origin - part.start)


def is_buy_control(part: Part, outline: Outline) -> bool:
    element = part.element
    if part.end - part.start > 60 or element.get("type") in {"hidden", "radio", "checkbox", "text", "number"}:
        return False
    text = (
        (element.get("value") or element.get("alt") or "")
        if part.tag == "input"
        else outline.text[part.start : part.end]
    )
    named = element.get("name") in {"add", "add-to-cart"} or "buy" in hints_in(part.names)
    return named or bool(
        BUY_WORDS.match(text.lower())
        or (len(text) > 8 and BUY_WORDS.search(text.lower()) and "sold" not in text.lower())
    )


def control_features(control: Control, outline: Outline, buy: Part | None) -> dict[str, float]:
    found = {"select": control.kind == "select", "radio": control.kind == "radio"}
    merged = found | _names(control) | _offer(control) | _place(control.part, outline, buy)
    return {name: float(value) for name, value in merged.items()}


def _above(part: Part) -> Iterator[Part]:
    """The part and its ancestors, up to the block that holds the heading."""
    above: Part | None = part
    while above and not above.holds_heading:
        yield above
        above = above.parent


def _names(control: Control) -> dict[str, float]:
    first = control.choices[0].element
    near = [control.part.element, first, *islice(first.iterancestors(), 1)]
    around = [part.element for part in _above(control.part)][1:5]
    own, outer = (
        " ".join(
            f"{element.tag!s} " + " ".join(_plain(element.get(name)) for name in _READ_ATTRIBUTES) for element in group
        )
        for group in (near, around)
    )
    name = (control.name or "").lower()
    return {
        **{
            f"named_{hint}": 1 if found.search(own) else 0.6 * bool(found.search(outer))
            for hint, found in _NAME_PATTERNS.items()
        },
        "has_name": bool(name),
        "short_name": 0 < len(name.split()) <= 2,
        "dimension_word": bool(_DIMENSION_WORD.search(name)),
        "other_word": bool(_OTHER_WORD.search(name)),
    }


def _plain(names: str | None) -> str:
    """Without utility classes such as `size-4` or `aria-selected:ring`, which say nothing of purpose."""
    return re.sub(r"\S*[:&]\S*|\bsize-\d\S*|\btransition\S*", "", names.lower()) if names else ""


def _offer(control: Control) -> dict[str, float]:
    labels = [choice.label.lower() for choice in control.choices]

    def share(pattern: re.Pattern[str]) -> float:
        return sum(bool(pattern.search(label)) for label in labels) / len(labels)

    counts = len(labels) > 2 and [re.sub(r"\D", "", label) for label in labels[:3]] in (
        list("123"),
        list("012"),
        list("543"),
    )
    return {
        "single": len(labels) == 1,
        "single_button": len(labels) == 1 and control.kind == "buttons",
        "two_buttons": len(labels) == 2 and control.kind == "buttons",
        "priced": any(price_offsets(text_of(choice.element)) for choice in control.choices[:3]),
        "very_many": len(labels) > 45,
        "counting": counts,
        "sizes": 0 if counts else sum(bool(_SIZE.match(label)) for label in labels) / len(labels),
        "colours": share(_COLOUR),
        "actions": share(_ACTION),
        "wordless": sum(not any(map(str.isalnum, label)) for label in labels) / len(labels),
        "currencies": any(_CURRENCY_CODE.search(choice.label) for choice in control.choices),
        "label_length": log1p(sum(map(len, labels)) / len(labels)),
        "one_selected": sum(choice.selected for choice in control.choices) == 1,
    }


def _place(part: Part, outline: Outline, buy: Part | None) -> dict[str, float]:
    gap = part.start - (outline.heading.start if outline.heading else 0)
    form = next(part.element.iterancestors("form"), None)
    around = outline.text[max(part.start - 300, 0) : part.end + 300]
    return {
        "heading_distance": log1p(min(gap if gap >= 0 else -5 * gap, _FAR) / 100),
        "before_buy": buy is not None and gap >= 0 and buy.start >= part.start and buy.start - part.end < 800,
        "after_buy": buy is not None and part.start > buy.start,
        "in_buy_form": buy is not None and form is not None and form in buy.element.iterancestors("form"),
        "in_teaser": any(above.is_teaser and above.end - above.start < 500 for above in list(_above(part))[1:5]),
        "price_near": bool(price_offsets(around)),
    }
