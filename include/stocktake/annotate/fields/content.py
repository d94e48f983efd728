"""The name, the breadcrumbs and the description."""

from __future__ import annotations

from rapidfuzz import fuzz

from stocktake.annotate.fields.evidence import Evidence, Finding, probability
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.extract.readers.text import without_product
from stocktake.html.classes import HINT
from stocktake.html.headings import Heading
from stocktake.html.outline import Part
from stocktake.html.tree import folded
from stocktake.text.lexicon import words

_ENOUGH = -2.0
_MOST_OF_HEADING = 0.75
_NAMED = 2.0  # Few pages label a description, so the classifier is too unsure of one that is called so.
_OPENING = 80  # Letters by which a description is recognised.


def find_name(evidence: Evidence) -> Finding | None:
    claims = evidence.claims("name", social=False)
    headings, heading = evidence.marks.headings, evidence.marks.heading
    if (
        heading
        and heading.log_odds > (_ENOUGH if claims else 3 * _ENOUGH)
        and not _is_slogan(evidence, heading, claims)
    ):
        score = heading.log_odds
        heading = _without_additions(heading, headings, {folded(claim.value) for claim in evidence.claims("name")})
        if value := evidence.read("name", _place(heading)):
            agreeing = [claim.place for claim in evidence.claims("name") if claim.value == value]
            copies = [h for h in headings if h.text == heading.text and h is not heading and h.log_odds > 0][:2]
            places = [_place(heading), *map(_place, copies), *agreeing]
            if agreeing:
                return Finding(value, "markup", 0.98, places)
            return Finding(value, "classifier", min(0.95, probability(score)), places)
    found = _first(claims, 0.75) or _first(evidence.claims("name") or evidence.state_claims("name"), 0.5)
    if found and not claims and " | " in found.value:  # A title for sharing, which ends in the shop's name.
        return Finding(found.value.rpartition(" | ")[0], "markup", 0.4)
    return found


def _is_slogan(evidence: Evidence, heading: Heading, claims: list[Claim]) -> bool:
    """Whether markup and title agree on a name that has nothing to do with this heading."""
    if not claims or heading.hints & HINT["h1"] or evidence.marks.likeness(claims[0].value) < 0.8:
        return False
    return heading.likeness < 0.8 and not set(folded(heading.text).split()) <= set(folded(claims[0].value).split())


def _without_additions(heading: Heading, headings: list[Heading], stated: set[str]) -> Heading:
    """The part of a heading that alone is the page's title or the stated name. The rest is a badge, code or preface."""
    for other in (other for other in headings if other is not heading and heading.part.holds(other.part)):
        is_stated = folded(other.text) in stated and folded(heading.text) not in stated
        if (other.own_text and other.likeness > max(0.98, heading.likeness)) or (
            is_stated and _MOST_OF_HEADING < len(other.text) / len(heading.text) < 1
        ):
            return other
    return heading


def _place(heading: Heading) -> Place:
    if heading.own_text:
        return Place(heading.part.element, "/text()", options={"join": True})
    return Place(heading.inner.element)


def _first(claims: list[Claim], confidence: float) -> Finding | None:
    if not claims:
        return None
    value = claims[0].value
    return Finding(value, "markup", confidence, [claim.place for claim in claims if claim.value == value])


def find_breadcrumbs(evidence: Evidence, log_odds: list[float], name: str | None) -> Finding | None:
    claims = [Claim(steps, c.place) for c in evidence.trail_claims() if (steps := without_product(c.value, name))]
    ranked = sorted(zip(log_odds, evidence.elements.trails, strict=True), key=lambda pair: -pair[0])
    for odds, part in ranked[:3]:
        steps = without_product(evidence.read("breadcrumbs", Place(part.element)) or [], name)
        agreeing = [claim.place for claim in claims if claim.value == steps]
        if agreeing:
            return Finding(steps, "markup", 0.97, [Place(part.element), *agreeing])
        if odds > (1 if claims else -1):
            return Finding(steps, "classifier", min(0.9, probability(odds)), [Place(part.element)]) if steps else None
    return _first(claims, 0.75)


def find_description(evidence: Evidence, log_odds: list[float], specification_odds: list[float]) -> Finding | None:
    claims = [claim for claim in evidence.claims("description", social=False) if len(claim.value) > 20]
    blocks = evidence.elements.blocks
    scores = [
        odds
        + _NAMED * _is_called_description(evidence, part)
        - 2 * probability(specification)
        + 2 * any(repeats(evidence, part, claim.value) for claim in claims[:2])
        for part, odds, specification in zip(blocks, log_odds, specification_odds, strict=True)
    ]
    best = max(range(len(blocks)), key=scores.__getitem__, default=None)
    if best is not None and scores[best] > (-1 if claims else _ENOUGH):
        place = _with_neighbours(blocks[best])
        if value := evidence.read("description", place):
            agreeing = [claim.place for claim in claims if claim.value == value]
            return Finding(value, "classifier", min(0.9, probability(scores[best])), [place, *agreeing])
    return _first(claims, 0.7) or _first([c for c in evidence.claims("description") if len(c.value) > 10], 0.4)


def _is_called_description(evidence: Evidence, block: Part) -> bool:
    """By its class or id, or by a heading above it that is not one tab among others."""
    if block.hints & HINT["description"]:
        return True
    title = evidence.outline.piece_before(block.start)
    if not title or title.owner.inherited & HINT["link"] or title.owner.near_hints & HINT["li"]:
        return False
    text = title.text.rstrip(" :：")
    return bool(words("description").fullmatch(text)) and not words("vague_title").search(text)


def _with_neighbours(block: Part) -> Place:
    """Paragraphs that follow a title with no box around them belong together."""
    siblings = block.parent.children if block.parent and block.tag == "p" else []
    title = next((other for other in reversed(siblings) if other.index < block.index and other.tag != "p"), None)
    if title and 0 < title.chars < 40 and (title.hints & HINT["description"] or title.tag in ("h2", "h3", "h4")):
        tags = [other.tag for other in siblings if other.index > title.index]
        if set(tags[: tags.count("p")]) == {"p"}:
            return Place(title.element, "/following-sibling::p")
    return Place(block.element)


def repeats(evidence: Evidence, part: Part, description: str) -> bool:
    """Whether the block begins as the description does, and is not much shorter."""
    if part.chars < 0.7 * len(description):
        return False
    opening = folded(description[: 2 * _OPENING]).replace(" ", "")[:_OPENING]
    shown = folded(evidence.outline.text[part.start : min(part.stop, part.start + 3 * _OPENING)]).replace(" ", "")
    return len(opening) > 15 and fuzz.partial_ratio(opening, shown) > 90
