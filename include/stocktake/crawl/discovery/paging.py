"""A listing's links to its other pages, and the controls that page it by script."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lxml.html import HtmlElement

from stocktake.crawl.discovery.links import absolute_link
from stocktake.crawl.urls.normal import route_of, split_url
from stocktake.html.document import Document
from stocktake.html.tree import collapse
from stocktake.text.lexicon import words

MORE_NAME = r"(?:load|show)[-_]?more|infinite|endless"  # Of a class or an id. It is also run in the browser.

_MORE_NAME = re.compile(MORE_NAME, re.IGNORECASE)
_NEXT = re.compile(rf"(?:[>›»→❯⟩▶]+|{words('next_page').pattern})(?: \S+)?[ >›»→]*", re.IGNORECASE)
_PAGER_NAME = re.compile(r"pagin|pager|paging|page-?(?:nav|num|link|item|list)|\bpages\b|seiten", re.IGNORECASE)
_NOT_A_PAGER = re.compile(r"slid(?:er|es)|carousel|swiper|slick|splide|gallery|review|calendar", re.IGNORECASE)
_BACK = re.compile(rf"^[<‹«←❮]|{words('previous_page').pattern}", re.IGNORECASE)
_NUMBER = re.compile(rf"(?:{words('page').pattern} ?)?[\[(]?(\d{{1,6}})[\]).]?", re.IGNORECASE)
_PAGE_IN_URL = re.compile(
    rf"(?:[?&](?:[\w-]*[_-])?(?:{words('page').pattern}|paged|pg|pagen_\d|page_?(?:no|num|number|index)|currentpage)="
    rf"|[/_-]{words('page').pattern}[/_-]?)(\d{{1,6}})(?=$|[/&?.])",
    re.IGNORECASE,
)
_OFFSET_IN_URL = re.compile(r"[?&](?:p|start|offset|from|skip|limitstart)=\d+", re.IGNORECASE)
_URL_ATTRIBUTES = ("href", "data-href", "data-url", "data-next", "data-next-url", "data-next-page", "hx-get", "value")
_IS_CALENDAR = "boolean(self::*[count(.//tr) > 3][.//tr[count(*) = 7]][not(.//table)][not(.//img)])"
_CONTROLS = (
    "descendant::*[self::a or self::button or self::option or self::link[@rel] or @data-next or @data-next-url"
    " or @data-next-page or @hx-get or @data-page or @onclick or @role='button']"
)
_FIELDS = "descendant::*[@name][self::select or self::button or self::input[@type='radio' or @type='submit']]"
_PAGE_SIZE = re.compile(r"per|size|limit|on_?page", re.IGNORECASE)


@dataclass(slots=True)
class Paging:
    onward: dict[str, int] = field(default_factory=dict)  # Each URL, with its page number or 0.
    back: set[str] = field(default_factory=set)  # The first and the previous page.
    scripted: bool = False  # A control pages the listing, but links nowhere.
    scripted_pages: int = 0  # The highest page number on such controls.


def find_paging(document: Document) -> Paging:
    paging, pagers = Paging(), _Pagers()
    for control in document.root.xpath(_CONTROLS):
        label = collapse(control.text_content()[:400]) or control.get("aria-label") or control.get("title") or ""
        url = _target(control, document)
        number = int(found[1]) if (found := _NUMBER.fullmatch(label)) else None
        if len(label) > 60 or not _pages(control, label, number, url, pagers):
            continue
        if url is None:
            if control.tag != "option" and number != 1 and not _is_back(control, label):
                paging.scripted_pages = max(paging.scripted_pages, number or 0)
                paging.scripted = paging.scripted or not _is_disabled(control)
        elif number == 1 or (number is None and _is_back(control, label)):
            paging.back.add(url)
        else:
            paging.onward[url] = max(number or page_number(url), paging.onward.get(url, 0))
    if not paging.onward and document.url:
        paging.onward = {with_page(document.url, name, n): n for name, n in _fields(document, pagers) if n > 1}
        paging.scripted |= bool(paging.onward)  # Should the address not page it after all.
    return paging


def says_next(label: str) -> bool:
    return bool(_NEXT.fullmatch(label))


def says_more(label: str) -> bool:
    return bool(words("more_products").match(label))


def with_page(url: str, name: str, number: int) -> str:
    parts = split_url(url).without({name})
    return parts._replace(query=(*parts.query, f"{name}={number}")).url


def _fields(document: Document, pagers: _Pagers) -> Iterator[tuple[str, int]]:
    """The page numbers that a form's radios, buttons or drop-down would send, each with its parameter."""
    for control in document.root.xpath(_FIELDS):
        name = control.get("name")
        names_a_page = _PAGE_IN_URL.fullmatch(f"?{name}=1") and not _PAGE_SIZE.search(name)
        if names_a_page or (name == "p" and pagers.is_named(control)):
            values = control.xpath("@value | .//option/@value")
            yield from ((name, int(value)) for value in values if value.isdecimal() and len(value) < 7)


def page_number(url: str) -> int:
    found = _PAGE_IN_URL.search(url)
    return int(found[1]) if found else 0


def _pages(control: HtmlElement, label: str, number: int | None, url: str | None, pagers: _Pagers) -> bool:
    if {"next", "prev"} & set((control.get("rel") or "").lower().split()):
        return True
    if control.tag == "link":
        return False
    in_url = bool(url and (_PAGE_IN_URL.search(url) or _OFFSET_IN_URL.search(url)))
    if control.tag == "option":
        return number is not None and url is not None and page_number(url) == number
    if says_more(label) or _MORE_NAME.search(_names(control)):
        return in_url or control.tag != "a" or url is None
    if number is not None:
        if pagers.is_in_calendar(control):
            return False
        return in_url or pagers.is_named(control) or (url is not None and pagers.counts_up(control))
    if says_next(label):
        return url is not None or pagers.is_named(control)
    wordless = not any(character.isalpha() for character in label)
    named_next = "next" in _names(control).lower()
    if in_url:
        return named_next or _is_back(control, label) or pagers.is_named(control) or control.tag != "a"
    return (named_next or (url is not None and (wordless or _is_back(control, label)))) and pagers.is_named(control)


class _Pagers:
    """Whether a control stands in a pager. Answers are kept, since many controls share their ancestors."""

    def __init__(self) -> None:
        self._counting: dict[HtmlElement, bool] = {}
        self._calendars: dict[HtmlElement, bool] = {}

    def is_in_calendar(self, control: HtmlElement) -> bool:
        table = next(control.iterancestors("table"), None)
        if table is not None and table not in self._calendars:
            self._calendars[table] = table.xpath(_IS_CALENDAR)
        return table is not None and self._calendars[table]

    def is_named(self, control: HtmlElement) -> bool:
        around = [control, *islice(control.iterancestors(), 4)]
        names = " ".join(_names(element) for element in around if element.tag not in {"body", "html"})
        return bool(_PAGER_NAME.search(names)) and not _NOT_A_PAGER.search(names)

    def counts_up(self, control: HtmlElement) -> bool:
        for parent in islice(control.iterancestors(), 3):
            if parent not in self._counting:
                words = re.findall(r"\w+", " ".join(islice(parent.itertext(), 200)))
                numbers = {int(word) for word in words if word.isdecimal() and len(word) < 7}
                in_a_row = any(number + 1 in numbers for number in numbers)
                self._counting[parent] = in_a_row and 1 in numbers and len(words) < 2 * len(numbers) + 8
            if self._counting[parent]:
                return True
        return False


def _target(control: HtmlElement, document: Document) -> str | None:
    for name in _URL_ATTRIBUTES:
        link = (control.get(name) or "").strip()
        if link and (name == "href" or link.startswith(("/", "?", "http"))):
            url = absolute_link(link, document) or ""
            if route_of(url):
                return url
            if not link.lower().startswith(("#", "javascript:")):
                return url.partition("#")[0] or None
    return None


def _names(element: HtmlElement) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('aria-label', '')}"[:300]


def _is_back(control: HtmlElement, label: str) -> bool:
    return bool(_BACK.search(label) or re.search("prev", f"{control.get('rel')} {_names(control)}", re.IGNORECASE))


def _is_disabled(control: HtmlElement) -> bool:
    classes = (control.get("class") or "").split()
    current = control.get("aria-current") is not None or {"disabled", "active", "current"} & set(classes)
    return bool(current or control.get("disabled") is not None or control.get("aria-disabled") == "true")
