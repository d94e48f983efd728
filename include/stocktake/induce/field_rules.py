"""A site's rules for every field, from what markup and the classifier find on some of its pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from stocktake.annotate.fields.currency import code_by_country, sign_of_price
from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.fields.judge import Findings, findings_of
from stocktake.annotate.markup.claims import Place
from stocktake.errors import PageError
from stocktake.extract.product import ASK_FOR_CURRENCY
from stocktake.extract.readers.image import picture_key
from stocktake.extract.readers.offer import OFFER_FIELDS
from stocktake.extract.readers.text import without_product
from stocktake.html.document import Document
from stocktake.html.shared_texts import share_texts
from stocktake.induce.cover import Candidate, Cover, Label
from stocktake.induce.examples import CustomCover, example_label, is_custom
from stocktake.induce.offer_rules import Elected, PriceBoxes, same_value, with_widest_reach
from stocktake.induce.stock_rules import gone_with_its_price, with_unseen_states
from stocktake.record import SCALAR_FIELDS
from stocktake.rules.items import is_node
from stocktake.rules.model import Option, Rule
from stocktake.text.availability import UNAVAILABLE
from stocktake.text.currencies import meanings_of

_NEWER_FIELDS = ("net_price", "unit_price", "offers", "stated offers", "rating", "review_count")
_TARGETS = (*SCALAR_FIELDS, "breadcrumbs", "main image", "gallery", *_NEWER_FIELDS)
_VOTERS = 16  # The sample is made up to this many pages from the pool.
_VOTING_ELEMENTS = 50_000  # Large pages are dear to judge, so fewer of them label.
_ODD_PAGES = 8
_CHECKED_PAGES = 200
_PRICE_BOX_CHARS = 80
_ESSENTIAL = ("name", "price", "availability")
_DIFFERS_BY_PRODUCT = ("name", "sku", "gtin", "mpn", "main image", "description")
# How much a page on which nothing was found counts against a rule that finds something there.
_ABSENCE = {"price": 0.3, "regular_price": 0.6, "availability": 0.3, "gallery": 0.0}


Judged = dict[Document, Findings]


def induce_field_rules(sample: Sequence[Document], pool: Sequence[Document]) -> list[Rule]:
    """The sample should be rendered. Pool pages that the first rules cannot read get a label too."""
    sampled = {document.page.source for document in sample}
    others = _spread([document for document in pool if document.page.source not in sampled], _CHECKED_PAGES)
    share_texts([*sample, *others])
    size = max((int(document.root.xpath("count(//*)")) for document in sample[:3]), default=1)
    voters = min(_VOTERS, _VOTING_ELEMENTS // size)
    judged = _judge([*sample, *_spread(others, max(4, voters - len(sample)))])
    essential = {target: _elect(target, judged) for target in _ESSENTIAL}
    odd = _judge(_odd_pages([document for document in others if document not in judged], essential))
    judged |= odd
    if not any("rating" in findings for findings in judged.values()):  # In many shops only a few products have one.
        judged |= _judge([document for document in others if b"aggregateRating" in document.page.body][:2])
    elected = {target: _elect(target, judged) for target in _ESSENTIAL} if odd else essential
    boxes = PriceBoxes(elected["price"][1], judged)
    wanted = [target for target in _TARGETS if target not in OFFER_FIELDS or boxes.leaves(target)]
    elected = {target: elected.get(target) or _elect(target, judged) for target in wanted}
    rules = [
        replace(
            boxes.with_fields(candidate.rule),
            confidence=cover.agreement(candidate),
            mode="add" if target in ("gallery", "stated offers") else "fallback",
        )
        for target, (cover, chosen) in elected.items()
        for candidate in chosen
    ]
    rules += gone_with_its_price(elected["name"][1], judged)
    return _with_site_currency(rules, judged, [*sample, *others])


def currency_notes(rules: Sequence[Rule], pages: Sequence[Document]) -> list[str]:
    """Asks for the currency where the site shows only a sign that several share."""
    sign = None if any(rule.field == "currency" for rule in rules) else _open_sign(_judge(pages[:3]))
    if not sign:
        return []
    codes = ", ".join(meanings_of(sign))
    return [f"Prices are in '{sign}', which may mean {codes}, and the site does not say which. {ASK_FOR_CURRENCY}"]


def _open_sign(judged: Judged) -> str | None:
    signs = (sign_of_price(evidence_of(page)) for page, found in judged.items() if "currency" not in found)
    return next((sign for sign in signs if sign and meanings_of(sign)), None)


def _with_site_currency(rules: list[Rule], judged: Judged, pages: Sequence[Document]) -> list[Rule]:
    """A sign that no labelled page settles may be settled by another page of the site."""
    if any(rule.field == "currency" for rule in rules) or not (sign := _open_sign(judged)):
        return rules
    code = code_by_country(sign, pages)
    shown = [rule for rule in rules if rule.field == "price" and not rule.options.get("machine")] if code else []
    return rules + [Rule("currency", rule.selectors, confidence=0.6, options={"usually": str(code)}) for rule in shown]


def rules_for_examples(
    field: str, examples: Sequence[tuple[Document, str]], pool: Sequence[Document] = ()
) -> list[Rule]:
    """Rules that give each example's value on its page; of those, ones that also give a value on the pool's pages.

    Raises InputError if a value is nowhere on its page.
    """
    labels = [example_label(field, document, text) for document, text in examples]
    # Together the pool's pages weigh less than one example, and agree with any value.
    voters = _spread(pool, _VOTERS)
    unknown = [Label(document, ..., 0.4 / len(voters)) for document in voters]
    kind = CustomCover if is_custom(field) else Cover
    cover = kind(field, labels + unknown, agrees=lambda value, label: label.value in (..., value))
    chosen = cover.choose(lambda value, label: label.value not in (..., value))
    return [candidate.rule for candidate in chosen]


def _spread(documents: Sequence[Document], count: int) -> list[Document]:
    return (
        [documents[place * len(documents) // count] for place in range(count)]
        if len(documents) > count
        else list(documents)
    )


def _judge(documents: Sequence[Document]) -> Judged:
    judged = {}
    for document in documents:
        try:
            judged[document] = findings_of(document)
        except PageError:
            continue  # Extraction reports it; here it merely has no label.
    return judged


def _odd_pages(documents: Sequence[Document], essential: dict[str, tuple[Cover, list[Candidate]]]) -> list[Document]:
    """Pages of another template or in another state.

    A field's first rule finds nothing there, or an element built as on no voting page, or its rules disagree.
    """
    elected = [
        (chosen, {_build(chosen[0], v.document) for v in cover.labels})
        for cover, chosen in essential.values()
        if chosen
    ]
    kinds: dict[tuple[tuple[bool, ...], ...], list[Document]] = {}
    for document in documents:
        oddities = tuple(
            (
                chosen[0].value(document) is None,
                _build(chosen[0], document) not in builds,
                len({rule.value(document) for rule in chosen} - {None}) > 1,
            )
            for chosen, builds in elected
        )
        if any(map(any, oddities)):
            kinds.setdefault(oddities, []).append(document)
    return [page for alike in kinds.values() for page in _spread(alike, max(2, _ODD_PAGES // len(kinds)))][
        : 2 * _ODD_PAGES
    ]


def _build(rule: Candidate, document: Document) -> frozenset[str]:
    """The tags inside the first element that a rule selects."""
    nodes = [match.item for match in rule.matches(document)[:1] if is_node(match.item)]
    return frozenset(document.tree.tag(inner) for node in nodes for inner in document.tree.select(node, ".//*"))


def _elect(target: str, judged: Judged) -> Elected:
    if target == "price":
        return with_widest_reach(lambda reach: _elect_with(target, judged, {"reach": reach}))
    return _elect_with(target, judged, {})


def _elect_with(target: str, judged: Judged, options: dict[str, Option]) -> Elected:
    field = {"main image": "images", "gallery": "images", "stated offers": "offers"}.get(target, target)
    labels = _labels(target, judged)
    for label in labels if target in _NEWER_FIELDS else []:
        label.places = [replace(place, options={**place.options, "built_in": True}) for place in label.places]
    cover = Cover(field, labels, _site_options(target, labels) | options, _agreement(target, judged))
    chosen = cover.choose(_STATES.get(target))
    if not chosen:
        return cover, []
    for offered in _reserves(target, cover, chosen):
        chosen += filter(None, [cover.reserve(chosen, offered)])
    return cover, with_unseen_states(cover, chosen) if target == "availability" else chosen


def _labels(target: str, judged: Judged) -> list[Label]:
    labels = [
        Label(document, found.value, max(0.1, found.confidence), found.places)
        if (found := findings.get(target))
        else Label(document, weight=_ABSENCE.get(target, 0.1))
        for document, findings in judged.items()
    ]
    if target not in _DIFFERS_BY_PRODUCT:
        return labels
    repeats = Counter(str(label.value) for label in labels if label.value is not None)
    products = len(
        {str([findings[t].value for t in ("name", "main image") if t in findings]) for findings in judged.values()}
    )
    template = {value for value, count in repeats.items() if count > max(3, 0.7 * len(labels)) and products > 3}
    return [Label(label.document, weight=0.1) if str(label.value) in template else label for label in labels]


def _site_options(target: str, labels: list[Label]) -> dict[str, Option]:
    if target == "main image":
        return {"main": True}
    marks = Counter(place.options.get("decimal_mark") for label in labels for place in label.places[:1])
    return (
        {"decimal_mark": mark} if (mark := next(filter(None, (mark for mark, _ in marks.most_common())), None)) else {}
    )


def _agreement(target: str, judged: Judged) -> Callable[[Any, Label], bool]:
    def same_trail(steps: list[str], label: Label) -> bool:
        name = judged[label.document].get("name")
        return without_product(steps, name.value if name else None) == label.value

    def same_pictures(addresses: list[str], label: Label) -> bool:
        return list(map(picture_key, addresses)) == list(map(picture_key, label.value))

    special: dict[str, Callable[[Any, Label], bool]] = {
        "breadcrumbs": same_trail,
        "main image": lambda given, label: given[0] == label.value[0],
        "gallery": same_pictures,
        "offers": lambda given, label: same_value(given, label.value),
    }
    return special.get(target, lambda value, label: value == label.value)


_STATES: dict[str, Callable[[Any, Label], bool]] = {
    "price": lambda given, label: given / 5 < label.value < given * 5 and label.value != given,
    "availability": lambda given, label: label.value != given and (label.value in UNAVAILABLE or given == "InStock"),
}


def _reserves(target: str, cover: Cover, chosen: list[Candidate]) -> list[list[Candidate]]:
    """Groups of candidates, of each of which one may be kept in reserve."""
    if target not in (*_ESSENTIAL, "main image"):
        return []
    right = [label for label in cover.labels if label.value is not None and cover.result(chosen, label) == label.value]
    offered = cover.candidates(right)
    groups = []
    if target == "price" and right and (shown := right[0].places[0].element) is not None:
        around = [candidate for box in _price_boxes(shown) for candidate in islice(cover.for_place(box), 4)]
        groups.append([c for c in around if c.cost < 2.6 and len(c.matches(right[0].document)) == 1])
    if not any(candidate.is_markup for candidate in chosen):
        groups.append([candidate for candidate in offered if candidate.is_markup and candidate.cost < 4][:4])
    if target == "availability" and not any(candidate.rule.options.get("buy_control") for candidate in chosen):
        groups.append([candidate for candidate in offered if candidate.rule.options.get("buy_control")][:12])
    return groups


def _price_boxes(shown: HtmlElement) -> list[Place]:
    """The small elements around a price, the outermost first."""
    return [
        Place(box, options={"needs_sign": True})
        for box in reversed(list(islice(shown.iterancestors(), 3)))
        if len("".join(box.text_content().split())) < _PRICE_BOX_CHARS
    ]
