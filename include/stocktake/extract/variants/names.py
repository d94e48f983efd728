"""Naming options as the page's own controls do, where the data gives only values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stocktake.extract.variants.family import Member
from stocktake.html.document import Document
from stocktake.html.tree import Node, Tree, collapse, xpath_literal

_IN_BRACKETS = re.compile(r"options?\[([^\]\d][^\]]*)\]")
_AFTER_NAME = re.compile(r"\s*[:：*].*")
_CONTROLS = "//select[option] | //fieldset[.//input[@type='radio']]"
_OFFERED = "./option/@value | ./option/text() | .//input[@type='radio']/@value | .//label/text()"
_LONGEST_NAME = 40
_AFTER_PRODUCT = " -–—|,:/"


def numbered_name(place: int) -> str:
    return "Option" if place == 0 else f"Option {place + 1}"


def control_label(control: Node, tree: Tree) -> str | None:
    """The label of a select or a fieldset, without its colon and the chosen value after it."""
    labels = tree.select(control, "./legend")
    if not labels and (identifier := tree.attribute(control, "id")):
        labels = tree.select(tree.root, f"//label[@for={xpath_literal(identifier)}]")
    if not labels and (around := tree.select(control, "parent::label/text()[normalize-space()][1]")):
        return _AFTER_NAME.sub("", collapse(around[0])) or None
    labels = labels or tree.select(control, "ancestor::tr[1][count(.//select) = 1]/*[1][not(.//select)]")
    return (_AFTER_NAME.sub("", tree.text(labels[0])) or None) if labels else None


def page_choices(document: Document) -> list[tuple[str, frozenset[str]]]:
    """Each named control with the values that it offers."""

    def read() -> list[tuple[str, frozenset[str]]]:
        tree, found = document.tree, []
        for control in tree.select(tree.root, _CONTROLS):
            field_names = " ".join(tree.select(control, "@name | (.//input[@type='radio'])[1]/@name"))
            bracketed = _IN_BRACKETS.search(field_names)
            name = bracketed[1] if bracketed else control_label(control, tree)
            if name and len(name) <= _LONGEST_NAME:
                values = tree.select(control, _OFFERED)
                found.append((name, frozenset(value.strip().casefold() for value in values)))
        return found

    return document.cached(__name__, read)


def name_options(members: Sequence[Member], known_names: Sequence[str], document: Document) -> None:
    """Split titles into options, and replace numbered names with the data's or the page's."""
    untitled = [member for member in members if member.title and not member.variant.options]
    counts = {member.title.count(" / ") + 1 for member in untitled if member.title}
    for member in untitled:
        count = len(known_names) or min(counts)
        values = _split(member.title or "", count, document)
        member.variant.options = {numbered_name(place): value for place, value in enumerate(values)}
    renames: dict[str, str] = {}
    for place in range(max((len(member.variant.options) for member in members), default=0)):
        numbered = numbered_name(place)
        offered = {(member.variant.options.get(numbered) or "").casefold() for member in members} - {""}
        if offered:
            name = known_names[place] if place < len(known_names) else _control_name(offered, renames, document)
            renames[numbered] = name if name and name not in renames.values() else numbered
    for member in members if renames else ():
        member.variant.options = {renames.get(name, name): value for name, value in member.variant.options.items()}


def use_page_labels(members: Sequence[Member], document: Document) -> None:
    """Replace a vocabulary's names, such as schema.org's `color`, where a control offers the same values."""
    names = list(dict.fromkeys(name for member in members for name in member.variant.options))
    renames: dict[str, str] = {}
    for name in names:
        offered = {(member.variant.options.get(name) or "").casefold() for member in members} - {""}
        if name.islower() and (label := _control_name(offered, renames, document)) and label not in names:
            renames[name] = label
    for member in members if renames else ():
        member.variant.options = {renames.get(name, name): value for name, value in member.variant.options.items()}


def without_product_name(title: str | None, product: str | None) -> str | None:
    """What a variant's full name adds to its product's."""
    if not title or not product or not title.casefold().startswith(product.casefold()):
        return title
    rest = title[len(product) :]
    if rest[:1].isalnum():
        return title
    rest = rest.lstrip(_AFTER_PRODUCT)
    return (rest[1:-1] if rest[:1] == "(" and rest[-1:] == ")" else rest) or None


def without_common_start(titles: list[str]) -> Sequence[str | None]:
    """Variants may all begin with a wording of the product's name that is not the page's."""
    while len(titles) > 1 and len({title.partition(" - ")[0] for title in titles}) == 1:
        if not all(rests := [title.partition(" - ")[2] for title in titles]):
            break
        titles = rests
    return titles


def _split(title: str, count: int, document: Document) -> list[str]:
    """A value may itself hold the separator, as "Black / White" does; the page's controls then show where."""
    pieces = title.split(" / ")
    place = 0
    while len(pieces) > count and place < len(pieces) - 1:
        joined = " / ".join(pieces[place : place + 2])
        if any(joined.casefold() in values for _, values in page_choices(document)):
            pieces[place : place + 2] = [joined]
        else:
            place += 1
    surplus = max(len(pieces) - count, 0)
    return [" / ".join(pieces[: surplus + 1]), *pieces[surplus + 1 :]]


def _control_name(offered: set[str], taken: dict[str, str], document: Document) -> str | None:
    fits = [(len(offered & values), name) for name, values in page_choices(document) if name not in taken.values()]
    shared, name = max(fits, key=lambda fit: fit[0], default=(0, None))
    return name if 2 * shared > len(offered) else None
