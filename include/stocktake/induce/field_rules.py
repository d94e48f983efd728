"""A site's rules for every field, from what markup and the classifier find on some of its pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from stocktake.annotate.fields.evidence import evidence_of
from stocktake.annotate.fields.judge import Findings, findings_of
from stocktake.annotate.fields.landmarks import note_shared_title
from stocktake.annotate.markup.claims import Place
from stocktake.errors import PageError
from stocktake.extract.readers.image import picture_key
from stocktake.extract.readers.text import without_product
from stocktake.html.document import Document
from stocktake.induce.examples import example_vote
from stocktake.induce.field_choice import Candidate, Election, Vote
from stocktake.record import SCALAR_FIELDS
from stocktake.rules.items import is_node
from stocktake.rules.model import Option, Rule
from stocktake.text.availability import UNAVAILABLE

_TARGETS = (*SCALAR_FIELDS, "breadcrumbs", "main image", "gallery")
_VOTERS = 16  # The sample is made up to this many pages from the pool.
_VOTING_ELEMENTS = 50_000  # Large pages are dear to judge, so fewer of them vote.
_ODD_PAGES = 8
_CHECKED_PAGES = 200
_PRICE_BOX_CHARS = 80
_BOX_PATHS = 6
_OFFER_BOX_CHARS = 1500
_ESSENTIAL = ("name", "price", "availability")
_DIFFERS_BY_PRODUCT = ("name", "sku", "gtin", "mpn", "main image", "description")
# How much a page on which nothing was found counts against a rule that finds something there.
_ABSENCE = {"price": 0.3, "regular_price": 0.6, "availability": 0.3, "gallery": 0.0}

Judged = dict[Document, Findings]


def induce_field_rules(sample: Sequence[Document], pool: Sequence[Document]) -> list[Rule]:
    """The sample should be rendered. Pool pages that the first rules cannot read get a vote too."""
    sampled = {document.page.source for document in sample}
    others = _spread([document for document in pool if document.page.source not in sampled], _CHECKED_PAGES)
    note_shared_title([*sample, *others])
    size = max((int(document.root.xpath("count(//*)")) for document in sample[:3]), default=1)
    voters = min(_VOTERS, _VOTING_ELEMENTS // size)
    judged = _judge([*sample, *_spread(others, max(4, voters - len(sample)))])
    essential = {target: _elect(target, judged) for target in _ESSENTIAL}
    odd = _judge(_odd_pages([document for document in others if document not in judged], essential))
    judged |= odd
    elected = {t: essential[t] if t in essential and not odd else _elect(t, judged) for t in _TARGETS}
    rules = [
        replace(
            candidate.rule, confidence=election.agreement(candidate), mode="add" if target == "gallery" else "fallback"
        )
        for target, (election, chosen) in elected.items()
        for candidate in chosen
    ]
    if elected["regular_price"][1]:
        return rules
    return rules + _sale_by_stylesheet(elected["price"][0], judged) + _unseen_sale(elected["price"][1])


def rules_for_examples(
    field: str, examples: Sequence[tuple[Document, str]], pool: Sequence[Document] = ()
) -> list[Rule]:
    """Rules that give each example's value on its page; of those, ones that also give a value on the pool's pages.

    Raises InputError if a value is nowhere on its page.
    """
    votes = [example_vote(field, document, text) for document, text in examples]
    # Together the pool's pages weigh less than one example, and agree with any value.
    voters = _spread(pool, _VOTERS)
    unknown = [Vote(document, ..., 0.4 / len(voters)) for document in voters]
    election = Election(field, votes + unknown, agrees=lambda value, vote: vote.value in (..., value))
    chosen = election.with_exception(election.decide(), lambda value, vote: vote.value not in (..., value))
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
            continue  # Extraction reports it; here it merely has no vote.
    return judged


def _odd_pages(documents: Sequence[Document], essential: dict[str, tuple[Election, list[Candidate]]]) -> list[Document]:
    """Pages of another template or in another state.

    A field's first rule finds nothing there, or an element built as on no voting page, or its rules disagree.
    """
    elected = [
        (chosen, {_build(chosen[0], v.document) for v in election.votes})
        for election, chosen in essential.values()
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


def _elect(target: str, judged: Judged) -> tuple[Election, list[Candidate]]:
    field = "images" if target in ("main image", "gallery") else target
    votes = _votes(target, judged)
    election = Election(field, votes, _site_options(target, votes), _agreement(target, judged))
    chosen = election.decide()
    if not chosen:
        return election, []
    if is_state := _STATES.get(target):
        chosen = election.with_exception(chosen, is_state)
    for offered in _reserves(target, election, chosen):
        chosen += filter(None, [election.reserve(chosen, offered)])
    if target == "availability":  # What a page says of its stock is more exact than what its button implies.
        chosen.sort(key=lambda rule: bool(rule.rule.options.get("buy_control")) or not election.is_faultless(rule))
        chosen += _unseen_sell_out(election)
    return election, chosen


def _votes(target: str, judged: Judged) -> list[Vote]:
    votes = [
        Vote(document, found.value, max(0.1, found.confidence), found.places)
        if (found := findings.get(target))
        else Vote(document, weight=_ABSENCE.get(target, 0.1))
        for document, findings in judged.items()
    ]
    if target not in _DIFFERS_BY_PRODUCT:
        return votes
    repeats = Counter(str(vote.value) for vote in votes if vote.value is not None)
    products = len(
        {str([findings[t].value for t in ("name", "main image") if t in findings]) for findings in judged.values()}
    )
    template = {value for value, count in repeats.items() if count > max(3, 0.7 * len(votes)) and products > 3}
    return [Vote(vote.document, weight=0.1) if str(vote.value) in template else vote for vote in votes]


def _site_options(target: str, votes: list[Vote]) -> dict[str, Option]:
    if target == "main image":
        return {"main": True}
    marks = Counter(place.options.get("decimal_mark") for vote in votes for place in vote.places[:1])
    return (
        {"decimal_mark": mark} if (mark := next(filter(None, (mark for mark, _ in marks.most_common())), None)) else {}
    )


def _agreement(target: str, judged: Judged) -> Callable[[Any, Vote], bool]:
    def same_trail(steps: list[str], vote: Vote) -> bool:
        name = judged[vote.document].get("name")
        return without_product(steps, name.value if name else None) == vote.value

    def same_pictures(addresses: list[str], vote: Vote) -> bool:
        return list(map(picture_key, addresses)) == list(map(picture_key, vote.value))

    special: dict[str, Callable[[Any, Vote], bool]] = {
        "breadcrumbs": same_trail,
        "main image": lambda given, vote: given[0] == vote.value[0],
        "gallery": same_pictures,
    }
    return special.get(target, lambda value, vote: value == vote.value)


_STATES: dict[str, Callable[[Any, Vote], bool]] = {
    "price": lambda given, vote: given / 5 < vote.value < given * 5 and vote.value != given,
    "availability": lambda given, vote: vote.value != given and (vote.value in UNAVAILABLE or given == "InStock"),
}


def _reserves(target: str, election: Election, chosen: list[Candidate]) -> list[list[Candidate]]:
    """Groups of candidates, of each of which one may be kept in reserve."""
    if target not in (*_ESSENTIAL, "main image"):
        return []
    right = [vote for vote in election.votes if vote.value is not None and election.result(chosen, vote) == vote.value]
    offered = election.candidates(right)
    groups = []
    if target == "price" and right and (shown := right[0].places[0].element) is not None:
        around = [candidate for box in _price_boxes(shown) for candidate in islice(election.for_place(box), 4)]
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


def _unseen_sell_out(election: Election) -> list[Candidate]:
    """When the buy control is gone, a line that says so will most likely stand in a box around its place."""
    on_sale = [vote for vote in election.votes if vote.value == "InStock"]
    for vote in on_sale[:1]:
        marks = evidence_of(vote.document).marks
        for control in marks.buy_controls[:1]:
            boxes = [
                up for up in control.lineage(9) if control.shared_with(marks.anchor).holds(up) and up is not control
            ]
            for box in [box for box in reversed(boxes) if box.chars < _OFFER_BOX_CHARS][:3]:
                offered = election.for_place(Place(box.element, "//text()", options={"only_unavailable": True}))
                for candidate in islice(offered, 3):
                    documents = [other.document for other in on_sale]
                    if all(candidate.value(d) is None for d in documents) and all(
                        map(candidate.matches, documents[:4])
                    ):
                        return [candidate] if candidate.cost < 3 else []
    return []


def _sale_by_stylesheet(prices: Election, judged: Judged) -> list[Rule]:
    """Rules see no stylesheet, so a former price that only one strikes through is known as the higher of a pair."""
    votes = [vote for vote in prices.votes if vote.places and vote.places[0].element is not None]
    shown = votes[0].places[0].element if votes else None
    boxes = [] if shown is None else _price_boxes(shown)
    for box in (candidate for place in boxes for candidate in islice(prices.for_place(place), _BOX_PATHS)):
        if all(len(box.matches(vote.document)) == 1 and box.value(vote.document) == vote.value for vote in votes):
            options = {**box.rule.options, "higher_of_pair": True}
            pair = Candidate(replace(box.rule, field="regular_price", confidence=0.6, options=options), box.cost)
            is_refuted = any(
                document.rendering and evidence_of(document).outline.is_styled and pair.value(document)
                for document, findings in judged.items()
                if "regular_price" not in findings
            )
            return [] if is_refuted else [pair.rule]
    return []


def _unseen_sale(price_rules: list[Candidate]) -> list[Rule]:
    """No page was on sale. When one is, its former price will most likely be struck through in the price's box."""
    shown = [
        candidate.rule
        for candidate in price_rules
        if not candidate.is_markup and "text()" not in candidate.rule.selectors[0].value
    ]
    return [replace(rule, field="regular_price", confidence=0.6) for rule in shown[-1:]]
