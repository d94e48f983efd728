"""Bytes to text, in the WHATWG order, but checking that the bytes fit what is declared."""

from __future__ import annotations

import codecs
import re

_BOMS = ((codecs.BOM_UTF8, "utf-8-sig"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_HEADER_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_META_CHARSET = re.compile(rb"<(?:meta[^<>]{0,200}?charset|\?xml[^<>]{0,50}?encoding)\s*=\s*[\"']?([\w.:-]+)", re.I)
_PRESCAN_BYTES = 65536
# Labels that browsers read as a wider encoding, by Python's name for them.
_WIDER = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    "tis-620": "cp874",
}
_LABELS = {"x-sjis": "cp932", "windows-31j": "cp932", "windows-874": "cp874", "x-gbk": "gb18030"}
_LANGUAGE = re.compile(
    rb"""<(?:html[^<>]{0,300}?lang|meta[^<>]{0,40}?language"?\s+content)\s*=\s*["']?([\w-]+)""", re.I
)
# What browsers assume for a page in each language that declares no encoding.
_BY_LANGUAGE = {
    language: encoding
    for encoding, languages in {
        "cp1250": "cs sk hu hr sl ro pl",
        "cp1251": "ru uk bg be mk kk",
        "cp1253": "el",
        "cp1254": "tr",
        "cp1255": "he",
        "cp1256": "ar fa",
        "cp1257": "lt lv et",
        "cp874": "th",
        "cp949": "ko",
        "big5hkscs": "zh-tw zh-hk zh-hant",
    }.items()
    for language in languages.split()
}


def decode(body: bytes, content_type: str | None = None) -> str:
    for bom, encoding in _BOMS:
        if body.startswith(bom):
            return body.decode(encoding, "replace")
    if body[:4] and b"<\0" in body[:8] and body[:200].count(0) > 60:  # UTF-16 with no mark.
        return body.decode("utf-16-le" if body[0] else "utf-16-be", "replace")
    try:
        text = body.decode("utf-8")
    except UnicodeDecodeError:
        return _decode_legacy(body, _declared(body, content_type))
    # Legacy text is almost never valid UTF-8 by chance, so a contrary label is wrong, unless the encoding is 7-bit.
    if "\x1b" in text:
        return _decode_legacy(body, _declared(body, content_type))
    return text


def _declared(body: bytes, content_type: str | None) -> list[str]:
    labels = _HEADER_CHARSET.findall(content_type or "")
    labels += [label.decode("ascii") for label in _META_CHARSET.findall(body[:_PRESCAN_BYTES])]
    return [codec for codec in map(_codec, labels) if codec]


def _codec(label: str) -> str | None:
    try:
        name = codecs.lookup(_LABELS.get(label.lower(), label)).name
        if b"<a>".decode(name) != "<a>":  # A label that was read as ASCII cannot truly mean UTF-16.
            return None
    except (LookupError, ValueError):
        return None
    return None if "escape" in name or name in {"utf-7", "idna"} else _WIDER.get(name, name)


def _decode_legacy(body: bytes, declared: list[str]) -> str:
    if _is_mixed(body):
        return re.sub("[\udc80-\udcff]", _as_western, body.decode("utf-8", "surrogateescape"))
    for encoding in ["utf-8", *declared] if b"\x1b" not in body else [*declared, "utf-8"]:
        text = body.decode(encoding, "replace")
        if _mostly_fits(text):
            return text
    return body.decode(_by_language(body) or _detect(body), "replace")


def _is_mixed(body: bytes) -> bool:
    """A UTF-8 page with a piece in Windows-1252: many runs of high bytes are UTF-8, and the others are single."""
    runs = re.findall(rb"[\x80-\xff]+", body[:500_000])
    broken = [run for run in runs if "\ufffd" in run.decode("utf-8", "replace")]
    is_cut = len(broken) == 1 and broken[0][0] >= 0xC2  # The start of one character.
    return bool(broken) and not is_cut and 3 * (len(runs) - len(broken)) >= len(runs) and max(map(len, broken)) <= 2


def _as_western(escaped: re.Match[str]) -> str:
    return bytes([ord(escaped[0]) - 0xDC00]).decode("cp1252", "replace")


def _by_language(body: bytes) -> str | None:
    found = _LANGUAGE.search(body[:_PRESCAN_BYTES])
    tag = found[1].decode().lower() if found else ""
    encoding = _BY_LANGUAGE.get(tag) or _BY_LANGUAGE.get(tag[:2])
    if (
        encoding == "cp1250"
        and re.search(rb"[a-z][\xb1\xb6\xbc]|[\xb6\xa6][a-z]", body)
        and not re.search(rb"[\x80-\x9f]", body)
    ):
        return "iso8859-2"
    if encoding == "cp1251" and len(re.findall(rb"[\xc0-\xdf]", body)) > len(re.findall(rb"[\xe0-\xff]", body)):
        return None  # Mostly capitals: more likely KOI8.
    return encoding if encoding and _mostly_fits(body.decode(encoding, "replace")) else None


def _mostly_fits(text: str) -> bool:
    """A few broken bytes, as where a field was cut mid-character, do not disprove an encoding."""
    broken = text.count("\ufffd")
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return broken <= 0.1 * non_ascii


def _detect(body: bytes) -> str:
    # Western text has its high bytes singly, among ASCII letters; detectors often mistake it for its neighbours.
    runs = re.findall(rb"[\x80-\xff]+", body)
    if sum(len(run) for run in runs) < 1.5 * len(runs) + 1:
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(b" ".join(re.findall(rb"[^<>]{0,200}[\x80-\xff][^<>]{0,200}", body[:500_000]))).best()
    return best.encoding if best else "cp1252"
