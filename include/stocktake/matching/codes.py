"""GTINs, part numbers and SKUs in the form in which they are compared."""

from __future__ import annotations

import re

from stocktake.matching.vocabulary import NO_CODE
from stocktake.text.gtin import checked_gtin

_NOT_IN_CODE = re.compile(r"[^\w+]|_")


def gtin_key(text: str | None) -> str | None:
    """A valid GTIN in 13 digits (14 for a carton), whether its leading zeros were kept, lost or added."""
    if not text:
        return None
    code = re.sub(r"[\s-]", "", text)
    if len(code) == 10 and (book := checked_gtin(f"ISBN {code}")):
        return book
    if not (code.isascii() and code.isdigit() and 7 <= len(code) <= 14 and checked_gtin(code.zfill(14))):
        return None
    return code.lstrip("0").zfill(13)


def code_key(text: str | None) -> str | None:
    """A part number or SKU without case and punctuation. None for what shops write when they have none."""
    key = _NOT_IN_CODE.sub("", text.casefold()) if text else ""
    return key if len(key) > 1 and key not in NO_CODE and key.strip("0x") else None


def is_sibling_code(part: str | None, other: str | None) -> bool:
    """Z5-B and Z5-W. Numbers that are nothing alike may be a shop's own, and say nothing."""
    if not part or not other or part in other or other in part:
        return False
    return part[:2] == other[:2] or re.sub(r"\d", "0", part) == re.sub(r"\d", "0", other)
