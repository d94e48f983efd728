"""The main picture, and the others in its gallery."""

from __future__ import annotations

from stocktake.annotate.fields.candidates import Picture
from stocktake.annotate.fields.evidence import Evidence, Finding, probability
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.extract.readers.image import picture_key
from stocktake.html.classes import HINT, hints_in
from stocktake.html.outline import Part

_AGREEMENT = 2.5
_ENOUGH = -3.0
_ICON = 1.5
_TELLING_NAME = 12
_MAX_GALLERY_CHARS = 400


def find_images(evidence: Evidence, log_odds: list[float]) -> dict[str, Finding]:
    """`main image` and `gallery` are the two parts of `images`, which get a rule each."""
    claims = [
        claim for claim in evidence.claims("images") if not hints_in(claim.value[0].rpartition("/")[2]) & HINT["logo"]
    ]
    pictures = evidence.elements.pictures
    places = [Place(picture.part.element, options={"main": True}) for picture in pictures]
    addresses = [evidence.read("images", place) or [] for place in places]
    rows = evidence.features("image")
    agrees = [_agreement(offered, claims, bool(row["is_tiny"])) for offered, row in zip(addresses, rows, strict=True)]
    scores = [
        odds + _AGREEMENT * agreed - _ICON * row["is_tiny"]
        for odds, agreed, row in zip(log_odds, agrees, rows, strict=True)
    ]
    best = max((place for place in range(len(pictures)) if addresses[place]), key=scores.__getitem__, default=None)
    is_last_hope = best is not None and not claims and not (rows[best]["hint_popup"] or rows[best]["hint_footer"])
    if best is None or scores[best] < (1.5 * _ENOUGH if is_last_hope else _ENOUGH):
        return _claimed(claims or evidence.state_claims("images") or _without_scripts(evidence))
    agreeing = [claim.place for claim in claims if claim.value[0] == addresses[best][0]]
    confidence = 0.95 if agrees[best] else min(0.85, probability(scores[best]))
    found = {
        "main image": Finding(
            addresses[best], "markup" if agrees[best] else "classifier", confidence, [places[best], *agreeing]
        )
    }
    if box := _gallery(evidence, pictures[best]):
        found["gallery"] = Finding(evidence.read("images", Place(box.element)), "classifier", 0.7, [Place(box.element)])
    elif several := next((claim for claim in claims if len(claim.value) > 1), None):
        found["gallery"] = Finding(several.value, "markup", 0.7, [several.place])
    return found


def _agreement(offered: list[str], claims: list[Claim], is_tiny: bool) -> float:
    """1 for the very file that markup names first, half for the same picture at another fair size."""
    stated = [claim.value[0] for claim in claims[:1]] + [c.value[0] for c in claims if c.place.element is None][:2]
    files = {address.partition("//")[2] for address in stated}
    if offered and offered[0].partition("//")[2] in files:
        return 1
    return 0.5 * any(not is_tiny and _same_picture(address, other) for address in offered for other in stated)


def _same_picture(one: str, other: str) -> bool:
    """Folders often name the size, and then a long file name is what stays."""
    keys = picture_key(one), picture_key(other)
    files = [key.rpartition("/")[2] for key in keys]
    return keys[0] == keys[1] or (files[0] == files[1] and len(files[0]) > _TELLING_NAME)


def _without_scripts(evidence: Evidence) -> list[Claim]:
    """A gallery that scripts draw may leave its picture in a noscript beside the heading."""
    anchor = evidence.marks.anchor
    box = next((up for up in anchor.lineage(3) if up.chars > anchor.chars), anchor)
    places = [Place(found) for found in box.element.xpath(".//noscript//img[not(@width < 80)]")[:1] if box.depth > 1]
    return [Claim(value, place) for place in places if (value := evidence.read("images", place))]


def _claimed(claims: list[Claim]) -> dict[str, Finding]:
    if not claims:
        return {}
    first = claims[0]
    return {
        "main image": Finding(first.value[:1], "markup", 0.7, [first.place]),
        "gallery": Finding(first.value, "markup", 0.7, [first.place]),
    }


def _gallery(evidence: Evidence, main: Picture) -> Part | None:
    """The widest box around the main picture that holds little but more pictures of the product."""
    rows = list(zip(evidence.elements.pictures, evidence.features("image"), strict=True))
    widest, held = None, 1
    for box in main.part.lineage(9):
        inside = [row for picture, row in rows if box.holds(picture.part) and row["is_img"] and picture is not main]
        strays = sum(row["links_away"] == 1 or row["file_logo"] or row["file_photo"] == 0 for row in inside)
        if box.holds(evidence.marks.anchor) or box.chars > _MAX_GALLERY_CHARS or strays:
            break
        if len(inside) + 1 > held:
            widest, held = box, len(inside) + 1
    return widest
