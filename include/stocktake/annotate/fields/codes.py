"""The SKU, GTIN, MPN and brand: what the page shows, weighed against its markup."""

from __future__ import annotations

import json
import re
from dataclasses import replace

from stocktake.annotate.fields.evidence import Evidence, Finding
from stocktake.annotate.fields.shown_codes import shown_codes
from stocktake.annotate.fields.sku_claims import SHOWN_SOURCES, plausible, sku_claims, sku_features
from stocktake.annotate.markup.claims import Claim, Place
from stocktake.rules.model import Option

_POSSIBLE = 0.1
_PRESTASHOP = re.compile(r"\bvar prestashop\s*=")
_SHOP_NAME = re.compile(r'"shop":\s*\{\s*"name":\s*("(?:[^"\\\x00-\x1f]|\\["/\\]|\\u[\da-fA-F]{4})*")')


def find_codes(evidence: Evidence) -> dict[str, Finding]:
    findings = {"sku": _find_sku(evidence), **{name: _weigh(evidence, name) for name in ("gtin", "mpn", "brand")}}
    return {name: finding for name, finding in findings.items() if finding}


def _find_sku(evidence: Evidence) -> Finding | None:
    chances = evidence.models["sku"].probabilities(sku_features(evidence))
    ranked = sorted(zip(chances, sku_claims(evidence), strict=True), key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < _POSSIBLE:
        return None
    confidence, best = ranked[0]
    agreeing = [claim for _, claim in ranked if claim.value == best.value]
    agreeing.sort(key=lambda claim: claim.source not in SHOWN_SOURCES)
    origin = "classifier" if agreeing[-1].source in SHOWN_SOURCES else "markup"
    return Finding(best.value, origin, min(0.98, confidence), [c.place for c in agreeing if c.place != Place()])


def _weigh(evidence: Evidence, name: str) -> Finding | None:
    """What is both shown and stated, else what markup states, else what is shown, else what scripts hold."""
    shown = [code for code in shown_codes(evidence) if code.kind == name]
    stated = plausible(evidence, name, _without_stand_ins(evidence, name))
    if not shown and not evidence.claims(name):
        stated = plausible(evidence, name, evidence.state_claims(name))
    agreed = [code for code in shown if any(claim.value == code.value for claim in stated)]
    if not (shown or stated):
        return None
    value = (agreed or stated or shown)[0].value
    places = [code.place for code in shown[:2] if code.value == value]
    places += [claim.place for claim in stated if claim.value == value]
    return Finding(value, "markup" if stated else "classifier", 0.98 if agreed else 0.75, places)


def _without_stand_ins(evidence: Evidence, name: str) -> list[Claim]:
    """With no manufacturer or MPN, PrestaShop's markup gives the shop's name as the brand, and the SKU as the MPN."""
    claims, document = evidence.claims(name), evidence.document
    if name not in ("brand", "mpn") or not claims or not (script := _PRESTASHOP.search(document.html)):
        return claims
    if name == "mpn":
        skus = {claim.value for claim in evidence.claims("sku")}
        return [_with_option(claim, "unless_sku", True) for claim in claims if claim.value not in skus]
    found = _SHOP_NAME.search(document.html, script.end())
    shop = json.loads(found[1]) if found else document.root.xpath("string(//meta[@property='og:site_name']/@content)")
    kept = (claim for claim in claims if claim.value != shop and not evidence.marks.is_shop_name(claim.value))
    return [_with_option(claim, "unless", shop) if shop else claim for claim in kept]


def _with_option(claim: Claim, option: str, value: Option) -> Claim:
    return Claim(claim.value, replace(claim.place, options={**claim.place.options, option: value}))
