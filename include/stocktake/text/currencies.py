"""Currency signs and words, and the ISO 4217 codes that they can stand for."""

from __future__ import annotations

import re
import tomllib
from functools import lru_cache
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CODES: frozenset[str] = frozenset(_DATA["codes"])
THREE_DECIMALS: frozenset[str] = frozenset(_DATA["three_decimals"])
_SIGNS: dict[str, tuple[str, ...]] = {
    **{sign: (code,) for code, signs in _DATA["signs"].items() for sign in signs},
    **{sign: tuple(codes) for sign, codes in _DATA["shared_signs"].items()},
}
_FULL_WIDTH = str.maketrans("＄￥﹩", "$¥$")


def _key(sign: str) -> str:
    return sign.translate(_FULL_WIDTH).casefold().rstrip(".")


_MEANINGS = {_key(sign): codes for sign, codes in ({code: (code,) for code in CODES} | _SIGNS).items()}


def _sign_pattern() -> str:
    exact = {*_DATA["case_matters"], *CODES.difference(_DATA["also_words"])}
    loose = {*_SIGNS, *map(chr, _FULL_WIDTH)} - exact - {"r"}
    groups: dict[tuple[bool, bool, bool], list[str]] = {}
    for sign in sorted(exact | loose, key=lambda sign: (-len(sign), sign)):
        any_case = sign in loose and sign.lower() != sign.upper()
        groups.setdefault((not _is_spaced(sign[0]), _is_spaced(sign[-1]), any_case), []).append(re.escape(sign))
    # In this order US$ is tried before US, and $US before $.
    order = sorted(groups, key=lambda key: (key[0], key[1] != key[0], key[2]))
    return "|".join(_bounded(groups[key], not key[0], key[1], key[2]) for key in order)


def _is_spaced(letter: str) -> bool:
    """In a script with spaces, a sign must not be part of a longer word."""
    return letter.isalpha() and ord(letter) < 0x0E00


def _bounded(signs: list[str], starts_word: bool, ends_word: bool, any_case: bool) -> str:
    body = f"(?{'i' * any_case}:{'|'.join(signs)})"
    return r"(?<![^\W\d])" * starts_word + body + r"(?![^\W\d])" * ends_word


SIGN = _sign_pattern()


def meanings_of(sign: str) -> tuple[str, ...]:
    """The codes that a sign, word or code can stand for: several for a shared sign such as Rs or kr."""
    return _MEANINGS.get(_key(sign.strip()), ())


def certain_code(sign: str) -> str | None:
    """The code of a sign, word or code that means only one currency."""
    meanings = meanings_of(sign)
    return meanings[0] if len(meanings) == 1 else None


def can_mean(sign: str, code: str) -> bool:
    return code in meanings_of(sign) or (sign == "$" and code.endswith("D"))


def may_be_alike(one: str | None, other: str | None) -> bool:
    """Whether two signs may stand for one currency, as $ and CAD may. So may no sign."""
    return not one or not other or one == other or not set(meanings_of(one)).isdisjoint(meanings_of(other))


@lru_cache(maxsize=256)
def code_in_place(sign: str, host: str | None, language: str | None) -> str | None:
    """The code of a sign by the shop's country domain, then its language tag. Where neither tells, only $ has one."""
    meanings = meanings_of(sign)
    by_country = {code[:2].lower(): code for code in meanings}  # ISO 4217 begins a code with its country's.
    tags = re.split("[-_]", (language or "").lower())
    domain = (host or "").rpartition(".")[2]
    if domain == "co" and not (host or "").endswith(".com.co") and tags[0] != "es":
        domain = ""  # Sold worldwide as a short .com.
    stated = next((by_country[country] for country in (domain, *tags[:0:-1]) if country in by_country), None)
    if _key(sign.strip()) == "$":
        return stated or meanings[0]
    return certain_code(sign) or stated or by_country.get(_home_country(tags))


def _home_country(tags: list[str]) -> str:
    """Where most people use the language, according to CLDR."""
    from babel.core import get_global

    likely = get_global("likely_subtags")
    return str(likely.get("_".join([tags[0], *map(str.title, tags[1:2])])) or likely.get(tags[0], ""))[-2:].lower()


def share_a_sign(one: str, other: str) -> bool:
    """Whether a page could show either currency in the same way, as it can USD and CAD."""
    return one == other or any(one in codes and other in codes for codes in _DATA["shared_signs"].values())
