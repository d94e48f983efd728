"""Recognising that a shop has turned us away. We report it, and never try to get round it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from stocktake.text.lexicon import entries

_REFUSALS = {
    401: "a login is required",
    403: "access is forbidden",
    407: "the proxy wants a login",
    430: "Shopify's security refusal",
    451: "legal block",
}
_CHALLENGE_BYTES = 48_000
_CHALLENGE_LINKS = 6  # A shop's page has its navigation; a challenge has next to none.
_VENDORS = {
    "Cloudflare": (b"_cf_chl_opt", b"cf-browser-verification", b"cf-error-details"),
    "DataDome": (b"captcha-delivery.com",),
    "HUMAN": (b"px-captcha",),
    "Imperva": (b"incapsula incident id",),
    "AWS WAF": (b"awswafintegration.", b"gokuprops"),
    "Akamai": (b"errors.edgesuite.net", b"sec-if-cpt-container"),
    "Sucuri": (b"sucuri_cloudproxy_js",),
    "Anubis": (b"anubis_challenge",),
}
_TITLE = re.compile(
    rb"<title[^>]{0,80}>\s{0,40}(?:%b)[\s.!?]{0,9}(?:\xe2\x80\xa6|\| cloudflare)?<"
    % b"|".join(re.escape(title.encode()) for title in entries("challenge_title"))
)
_PHRASES = tuple(phrase.encode() for phrase in entries("challenge_text"))


def block_reason(status: int, headers: Mapping[str, str], body: bytes) -> str | None:
    if headers.get("cf-mitigated") == "challenge":
        return f"a Cloudflare challenge page (HTTP {status})"
    if "x-amzn-waf-action" in headers:
        return f"an AWS WAF challenge page (HTTP {status})"
    if (status != 200 or len(body) < _CHALLENGE_BYTES) and "html" in headers.get("content-type", "html"):
        challenge = _challenge(body[:_CHALLENGE_BYTES].lower(), status)
        if challenge:
            return f"{challenge} (HTTP {status})"
    return f"{_REFUSALS[status]} (HTTP {status})" if status in _REFUSALS else None


def _challenge(text: bytes, status: int) -> str | None:
    if status not in {200, 202, 401, 403, 405, 429, 503} or (status == 200 and text.count(b"<a ") >= _CHALLENGE_LINKS):
        return None
    for vendor, marks in _VENDORS.items():
        if any(mark in text for mark in marks):
            return f"a block or challenge page by {vendor}"
    if _TITLE.search(text) or (len(text) < 8000 and any(phrase in text for phrase in _PHRASES)):
        return "a block or challenge page"
    return None
