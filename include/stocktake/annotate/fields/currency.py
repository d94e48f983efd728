"""Which currency a price is in. A sign such as $ leaves that open, and the rest of the page must tell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.price_tags import PriceTag
from stocktake.annotate.markup.claims import Place
from stocktake.extract.fields import currency_on_page
from stocktake.html.document import Document
from stocktake.text import currencies
from stocktake.text.lexicon import words
from stocktake.text.prices import find_sign

_CALLING_CODES = {
    "INR": 91, "PKR": 92, "LKR": 94, "NPR": 977, "MUR": 230, "SEK": 46, "NOK": 47, "DKK": 45, "ISK": 354, "SAR": 966,
    "QAR": 974, "OMR": 968, "YER": 967, "IRR": 98, "AED": 971, "MAD": 212, "KWD": 965, "JOD": 962, "BHD": 973,
    "IQD": 964, "DZD": 213, "TND": 216, "LYD": 218, "JPY": 81, "CNY": 86, "KRW": 82, "RUB": 7, "BYN": 375, "RON": 40,
    "MDL": 373, "TWD": 886, "HKD": 852,
}  # fmt: skip
_NOTE = 120  # Characters.
_CODE = r"\(?([A-Z]{3})\b"
_NOTED_CODE = rf"[^.!?]{{0,40}}?[ (:]{_CODE}(?! [A-Z]{{3}} )"
_IN_SCRIPT = re.compile(r"""urrency(?:_?[cC]ode)?\\?["']?\s*[:=]\s*(?:\{"active":\s*)?\\?["']([A-Z]{3})\b""")


def find_currency(evidence: Evidence, tag: PriceTag | None) -> Finding | None:
    signed = tag if not tag or tag.amount.sign else _nearest_signed(evidence, tag)
    sign, shown = (signed.amount.sign, [Place(signed.part.element)]) if signed else _noted_sign(evidence)
    certain = currencies.certain_code(sign) if sign else None
    claims = evidence.claims("currency") or ([] if certain else evidence.state_claims("currency"))
    if claims := [claim for claim in claims if not sign or currencies.can_mean(sign, claim.value)]:
        code = claims[0].value
        stated = [claim.place for claim in claims if claim.value == code]
        return Finding(code, "markup", 0.98 if sign else 0.85, shown + stated if certain else stated + _as(code, shown))
    if certain:
        return Finding(certain, "classifier", 0.95, shown)
    if not signed or not sign:
        return None
    if code := next((code for code in _written_codes(evidence, signed) if currencies.can_mean(sign, code)), None):
        return Finding(code, "classifier", 0.85, _as(code, shown))
    by_place = currency_on_page(sign, evidence.document, evidence.outline.tree)
    if by_place == currencies.code_in_place(sign, None, None) and (code := _implied_code(evidence, sign)):
        return Finding(code, "classifier", 0.65, _as(code, shown))
    if by_place:
        return Finding(by_place, "classifier", 0.6, shown)
    code = code_by_country(sign, [evidence.document])
    return Finding(code, "classifier", 0.6, _as(code, shown)) if code else None


def sign_of_price(evidence: Evidence) -> str | None:
    price = evidence.likely_price
    signed = price and (price if price.amount.sign else _nearest_signed(evidence, price))
    return signed.amount.sign if signed else None


def code_by_country(sign: str, pages: Sequence[Document]) -> str | None:
    """The meaning of the sign for which the pages' codes, domains and telephone numbers speak, if others' hardly do."""
    votes: Counter[str] = Counter()
    for page in pages:
        for code in currencies.meanings_of(sign):
            country = code[:2].lower()  # ISO 4217 begins a code with its country's.
            phone = rf"(?:\+|tel:00)\(?{_CALLING_CODES[code]}[\d ()-]{{7}}" if code in _CALLING_CODES else "(?!)"
            clues = rf"[\d ]{code}\b|\b{code} ?\d", rf"[@/][\w.-]+\.{country}(?![\w.(=-])", phone
            votes[code] += sum(bool(re.search(clue, page.html)) for clue in clues)
    ranked = [*votes.most_common(2), ("", 0), ("", 0)]
    return ranked[0][0] if ranked[0][1] > 3 * ranked[1][1] else None


def _as(code: str, places: list[Place]) -> list[Place]:
    return [Place(place.element, options={"usually": code}) for place in places]


def _nearest_signed(evidence: Evidence, tag: PriceTag) -> PriceTag | None:
    signed = (other for other in evidence.elements.prices if other.amount.sign)
    return min(signed, key=lambda other: abs(other.shown.start - tag.shown.start), default=None)


def _noted_sign(evidence: Evidence) -> tuple[str | None, list[Place]]:
    """Where no amount has a sign: the one in a note such as 'All prices in €'."""
    notes = (
        piece for piece in evidence.outline.pieces if len(piece.text) < _NOTE and words("prices").search(piece.text)
    )
    places = {sign: Place(note.owner.element) for note in notes if (sign := find_sign(note.text))}
    return (next(iter(places)), list(places.values())) if len(places) == 1 else (None, [])


def _written_codes(evidence: Evidence, tag: PriceTag) -> Iterator[str]:
    """Beside the price, or in a note such as 'All prices are in NZD'."""
    text = evidence.outline.text
    before, after = tag.shown.before, tag.shown.after
    beside = re.findall(f"^{_CODE}", after.own or after.near or after.loose)
    beside += re.findall(rf"\b{_CODE}$", before.own or before.near or before.loose)
    notes = set(re.findall(f"(?i:{words('prices').pattern}){_NOTED_CODE}", text)) & currencies.CODES
    return (code for code in [*beside, *(notes if len(notes) == 1 else [])] if code in currencies.CODES)


def _implied_code(evidence: Evidence, sign: str) -> str | None:
    """The currency that the scripts name most, else that of the locale in Open Graph or of the canonical address."""
    document = evidence.document
    named = Counter(code for code in _IN_SCRIPT.findall(document.html) if code in currencies.CODES)
    for code, count in named.most_common(1):
        if 2 * count > named.total() and currencies.can_mean(sign, code):
            return code
    try:
        host = urlsplit(next(iter(evidence.marks.address.split()), "")).hostname
    except ValueError:
        host = None
    return currencies.code_in_place(sign, host, document.root.xpath("string(//meta[@property='og:locale']/@content)"))
