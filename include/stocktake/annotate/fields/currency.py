"""Which currency a price is in. A sign such as $ leaves that open, and the rest of the page must tell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from stocktake.annotate.fields.candidates import PriceTag
from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.markup.claims import Place
from stocktake.extract.fields import currency_on_page
from stocktake.text import currencies
from stocktake.text.labels import words

_CODE = r"\(?([A-Z]{3})\b"
_IN_SCRIPT = re.compile(r"""urrency(?:_?[cC]ode)?\\?["']?\s*[:=]\s*(?:\{"active":\s*)?\\?["']([A-Z]{3})\b""")


def find_currency(evidence: Evidence, tag: PriceTag | None) -> Finding | None:
    signed = tag if not tag or tag.amount.sign else _nearest_signed(evidence, tag)
    sign = signed.amount.sign if signed else None
    shown = [Place(signed.part.element)] if signed else []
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
    return Finding(by_place, "classifier", 0.6, shown) if by_place else None


def _as(code: str, places: list[Place]) -> list[Place]:
    return [Place(place.element, options={"usually": code}) for place in places]


def _nearest_signed(evidence: Evidence, tag: PriceTag) -> PriceTag | None:
    signed = (other for other in evidence.elements.prices if other.amount.sign)
    return min(signed, key=lambda other: abs(other.start - tag.start), default=None)


def _written_codes(evidence: Evidence, tag: PriceTag) -> Iterator[str]:
    """Beside the price, or in a note such as 'All prices are in NZD'."""
    text = evidence.outline.text
    beside = re.findall(f"^{_CODE}", text[tag.part.stop : tag.part.stop + 6])
    beside += re.findall(rf"\b{_CODE} $", text[max(0, tag.start - 6) : tag.start])
    notes = set(re.findall(f"(?i:{words('prices_in').pattern}){_CODE}(?! [A-Z]{{3}} )", text)) & currencies.CODES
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
