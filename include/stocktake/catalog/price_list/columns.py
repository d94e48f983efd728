"""What each column of a price list holds."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from itertools import zip_longest
from typing import Any

from stocktake.errors import InputError
from stocktake.text import lexicon
from stocktake.text.prices import find_sign
from stocktake.text.private_columns import is_private
from stocktake.text.spreadsheets import column_key

# Each is held by one column at most.
_FIELDS = ("product_id", "name", "price", "sale_price", "regular_price", "cost", "currency", "sku", "gtin", "mpn",
           "brand", "availability", "category", "url", "image", "description")  # fmt: skip
_WOOCOMMERCE_FIELDS = ("row_type", "parent", "published", "availability", "gtin", "sale_starts", "sale_ends",
                       "option_name", "option_value")  # fmt: skip
_REPEATABLE = ("option", "private", "specification", "ignore")
_NUMBERED = ("option_name", "option_value")
ROLES = (*_FIELDS, "group", *_REPEATABLE)  # What a user can map a column to.

Headings = Mapping[str, Sequence[str]]  # For each role, the likeliest first.


@dataclass
class Layout:
    """The role of each column. The roles of numbered options end in their number: `option_name 1`."""

    platform: str | None
    roles: dict[str, str] = field(default_factory=dict)  # By heading, in the file's order.
    features: dict[str, tuple[str, str]] = field(default_factory=dict)  # By heading: the name, and any unit.

    def heading(self, role: str) -> str | None:
        return next((heading for heading, held in self.roles.items() if held == role), None)

    def described(self) -> list[str]:
        """How each column was read, in a few lines."""
        listed = {role: [heading for heading, held in self.roles.items() if held == role] for role in _REPEATABLE}
        single = [(heading, role) for heading, role in self.roles.items() if role not in _REPEATABLE]
        lines = [f"{heading} -> {role}{' (private)' * (role == 'cost')}" for heading, role in single]
        words = {"option": "options", "private": "private", "specification": "specifications", "ignore": "ignored"}
        return lines + [f"{words[role]}: {', '.join(headings)}" for role, headings in listed.items() if headings]


def known_headings() -> list[str]:
    """Every heading that is recognised, by which the header is found."""
    tables = (_common(), *(platform["columns"] for platform in _platforms().values()))
    return [heading for table in tables for headings in table.values() for heading in headings]


def read_layout(headings: Sequence[str], mapped: Mapping[str, str], where: object) -> Layout:
    """`mapped` is the user's word on some headings, and outranks all else."""
    keys = {_key(heading) for heading in headings}
    fitting = (name for name, each in _platforms().items() if all(keys & set(map(_key, m)) for m in each["marks"]))
    layout = Layout(next(fitting, None))
    platform = _platforms().get(layout.platform or "", {})
    roles = _mapped(headings, mapped, where)
    for table in (platform.get("columns", {}), _common()):
        _assign(headings, table, roles)
    _fill_gaps(roles)
    for heading in headings:
        feature = re.fullmatch(platform.get("specification", "(.+)"), heading)
        rest = "private" if is_private(heading) else "specification" if feature else "ignore"
        layout.roles[heading] = roles.get(heading, rest)
        if layout.roles[heading] == "specification":
            layout.features[heading] = (feature[1], "".join(feature.groups()[1:])) if feature else (heading, "")
    _check(layout, where)
    return layout


def _mapped(headings: Sequence[str], mapped: Mapping[str, str], where: object) -> dict[str, str]:
    roles: dict[str, str] = {}
    for written, said in mapped.items():
        role = re.sub(r"[ -]", "_", said.strip().lower())
        fitting = [heading for heading in headings if column_key(heading) == column_key(written)]
        if role not in ROLES:
            raise InputError(f"the column {written!r} cannot be read as {said!r}; choose from {', '.join(ROLES)}")
        if not fitting:
            raise InputError(f"{where} has no column {written!r}; its columns are {', '.join(headings)}")
        if role in roles.values() and role not in _REPEATABLE:
            raise InputError(f"two columns are mapped to {role}; keep one")
        roles[written if written in fitting else fitting[0]] = role
    return roles


def _assign(headings: Sequence[str], table: Headings, roles: dict[str, str]) -> None:
    """Give each role that is still free to its likeliest free column."""
    for role, known in table.items():
        places = {_key(heading): place for place, heading in reversed(list(enumerate(known)))}
        free = [heading for heading in headings if heading not in roles and _key(heading) in places]
        if role in _NUMBERED:
            roles |= {heading: f"{role} {''.join(filter(str.isdigit, heading))}" for heading in free}
        elif free and role not in roles.values():
            roles[min(free, key=lambda heading: places[_key(heading)])] = role


def _fill_gaps(roles: dict[str, str]) -> None:
    """A list's only price is its price, and an ERP calls the name a description."""
    for needed, stand_ins in (("price", ("regular_price", "sale_price")), ("name", ("description",))):
        by_role = {role: heading for heading, role in roles.items()}
        if needed not in by_role and (role := next(filter(by_role.__contains__, stand_ins), None)):
            roles[by_role[role]] = needed


def _check(layout: Layout, where: object) -> None:
    found = f"its columns are {', '.join(layout.roles)}"
    if not layout.heading("price"):
        raise InputError(f"{where} has no column named price; {found}. Name one with --column 'HEADING=price'")
    if not any(map(layout.heading, ("name", "gtin", "mpn"))):
        raise InputError(
            f"{where} needs a column named name, gtin or mpn; {found}. Name one with --column 'HEADING=name'"
        )
    if layout.heading("option") and not (layout.heading("group") or layout.heading("parent")):
        raise InputError("options need a column that the variants of a product share; map one to group")


@cache
def _key(heading: str) -> str:
    """A heading without its currency, and with `#` for any number. `Price in EUR` is a price."""
    if sign := find_sign(heading):
        bare = heading.replace(sign, "").strip(" ()[]")
        first, _, last = bare.rpartition(" ")
        heading = first if last.casefold() in lexicon.entries("column_before_currency") else bare or heading
    return re.sub(r"(?<=\D)\d+", "#", column_key(re.sub(r"(?<=\w) ?#(?= \w)|(?<= )#$", "1", heading)))


@cache
def _common() -> Headings:
    return _from_lexicon("column", _FIELDS)


@cache
def _platforms() -> dict[str, Any]:
    platforms = tomllib.loads(resources.files(__package__).joinpath("platforms.toml").read_text(encoding="utf-8"))
    columns = _from_lexicon("woocommerce", _WOOCOMMERCE_FIELDS)
    own_headings = [*columns["parent"], *columns["published"], *columns["option_value"]]
    platforms["WooCommerce"] |= {
        "columns": columns,
        "marks": [columns["row_type"], _common()["regular_price"], own_headings],
    }
    return platforms


def _from_lexicon(prefix: str, roles: Iterable[str]) -> Headings:
    """Every language's first heading for a role comes before any language's second."""
    ranked = {role: zip_longest(*lexicon.by_language(f"{prefix}_{role}").values()) for role in roles}
    return {role: [heading for rank in ranks for heading in rank if heading] for role, ranks in ranked.items()}
