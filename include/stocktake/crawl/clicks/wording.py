"""What a control and its choices are called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from stocktake.html.tree import collapse, text_of
from stocktake.text.availability import UNAVAILABLE, parse_availability
from stocktake.text.lexicon import words
from stocktake.text.prices import find_amounts

_DASHES = "-–—. "
_NOTE = re.compile(r"\s+[-–—|]\s+(?=[^-–—|]*$)|\s*[(\[](?=[^(\[]*[)\]]$)|\s+(?=[+]\D{0,3}\d)")
_AFTER_NAME = re.compile(r"\s*[:：*].*")
_IN_BRACKETS = re.compile(r"options?\[([^\]\d][^\]]*)\]")
_FOR_SCREEN_READERS = re.compile(r"visually-?hidden|sr-only|screen-reader")
_LABEL_ATTRIBUTES = ("data-option-label", "title", "aria-label", "data-title", "data-label", "alt", "data-value")
_FIELDS = ("select", "input", "li")
_LONGEST_NAME = 40
_LEVELS = 4


def is_prompt(option: HtmlElement, place: int) -> bool:
    text = text_of(option).strip(_DASHES)
    return option.get("value") == "" or (place == 0 and (not text or bool(words("choose").search(text))))


def choice_label(element: HtmlElement) -> tuple[str, bool]:
    """Its words without a note of price or stock, and whether the note says that it is unavailable."""
    shown = _label_of(element) if element.tag == "input" else element
    text = "" if shown is None else _visible_text(shown) or _described(shown)
    text = text or _described(element) or (element.get("value") or "" if element.tag == "input" else "")
    unavailable = False
    while (start := _NOTE.search(text)) and start.start():
        note = text[start.end() :].rstrip(")]")
        stock = parse_availability(note) if len(note) > 4 else None
        if not stock and not any(amount.sign for amount in find_amounts(note)):
            break
        text, unavailable = text[: start.start()], unavailable or stock in UNAVAILABLE
    return collapse(text), unavailable


def _label_of(field: HtmlElement) -> HtmlElement | None:
    identifier = field.get("id")
    labels = field.getroottree().xpath("//label[@for=$name]", name=identifier) if identifier else []
    following = field.getnext()
    beside = [following] if following is not None and following.tag == "label" and not following.get("for") else []
    return next(iter([*labels, *field.iterancestors("label"), *beside]), None)


def _visible_text(element: HtmlElement) -> str:
    text = text_of(element)
    for aside in element.iterdescendants("span"):
        if _FOR_SCREEN_READERS.search(aside.get("class") or "") and (note := text_of(aside)) != text:
            text = text.replace(note, "").strip()
    return text


def _described(element: HtmlElement) -> str:
    described = (inner.get(name) for inner in element.iter("*") for name in _LABEL_ATTRIBUTES)
    return next(filter(None, described), "").strip()


def control_name(holder: HtmlElement, first_choice: HtmlElement, labels: Sequence[str]) -> str | None:
    for text in _name_texts(holder, first_choice):
        name = _AFTER_NAME.sub("", collapse(text)).strip(_DASHES)
        if (asking := words("choose").match(name)) and name[asking.end() :].startswith(" "):
            name = words("choose").sub("", name).strip()
        for label in labels:
            name = name.removesuffix(f" {label}").removesuffix(" -")  # "Colour Black" shows the present choice.
        if name and len(name) <= _LONGEST_NAME and name not in labels and any(map(str.isalpha, name)):
            return name
    return None


def _name_texts(holder: HtmlElement, first_choice: HtmlElement) -> Iterator[str]:
    field = holder if holder.tag == "select" else first_choice
    if bracketed := _IN_BRACKETS.search(field.get("name") or ""):
        yield bracketed[1]
    if holder.tag == "select" and (label := _label_of(holder)) is not None:
        yield label.text or "" if holder in label.iter("select") else text_of(label)
    yield from (holder.get(name) or "" for name in ("data-option-name", "aria-label"))
    yield _text_before(holder if holder.tag == "select" else first_choice, holder)
    if holder.tag == "select":
        prompts = (text_of(option).strip(_DASHES) for option in holder[:1] if is_prompt(option, 0))
        yield from (text for text in prompts if words("choose").match(text) and words("choose").sub("", text).strip())


def _text_before(element: HtmlElement, holder: HtmlElement) -> str:
    """The first words of the smallest block that has any before the choices, unless another control comes between."""
    levels = 0
    while (parent := element.getparent()) is not None and levels < _LEVELS:
        texts = []
        for before in element.itersiblings(preceding=True):
            texts.append(before.tail or "")
            if _is_another_control(before) or before.tag == "h1":
                return next((text for text in texts if text.strip()), "")
            if before.tag not in {"script", "style", "button", "a"}:
                texts.append(_without_buttons(before))
        texts = [text for text in (*texts, parent.text or "") if text.strip()]
        if texts:
            return next((text for text in texts[:2] if text.strip().endswith(":")), texts[0])
        levels += holder is not parent and holder not in parent.iterancestors()
        element = parent
    return ""


def _is_another_control(element: HtmlElement) -> bool:
    has_field = any(inner.get("type") != "hidden" for inner in element.iter(*_FIELDS))
    return has_field or sum(1 for _ in element.iter("button")) > 2


def _without_buttons(element: HtmlElement) -> str:
    """A size guide often stands beside the name."""
    text = text_of(element)
    for aside in element.iterdescendants("button", "a"):
        text = text.replace(text_of(aside), "")
    return text
