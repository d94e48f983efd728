"""What discovery keeps of a page: enough to tell its type, and whether another page shows the same product."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from stocktake.annotate.markup.statements import statements
from stocktake.annotate.pagetype.classify import classify_page
from stocktake.crawl.discovery.counts import StatedCount, stated_counts
from stocktake.crawl.discovery.links import Link, find_links
from stocktake.crawl.discovery.paging import Paging, find_paging
from stocktake.crawl.head import canonical_url
from stocktake.crawl.urls.normal import is_file, normalise, route_of
from stocktake.extract.variants.linked import parent_url, variant_links
from stocktake.html.document import Document
from stocktake.html.landmarks import Landmarks, landmarks_of
from stocktake.html.outline import Part, has_scripts, is_shell
from stocktake.html.page import Page
from stocktake.html.shared_texts import SharedTexts
from stocktake.html.tree import UNSHOWN_TAGS, collapse, text_of

_TEMPLATE_BITS = 4096
_DIGESTED_TEXTS = 8
_DIGESTED_PICTURES = 3
_FEWEST_PAIRS = 3


@dataclass(frozen=True, slots=True)
class PageFacts:
    probability: float  # That it is a product page, judged alone.
    template: int  # A bit for each kind of element in its template.
    name: str
    sku: str | None
    digest: int  # Of the text and the pictures that follow the name.
    canonical: str | None
    translations: tuple[str, ...]
    variants: tuple[str, ...]
    parent: str | None  # The product of which it says that it is a variant.
    has_scripts: bool
    has_pairs: bool  # Of names and values, as on a data sheet.
    language: str  # As the page declares it, without a region.
    counts: tuple[StatedCount, ...]  # What it may say of the number of products in its listing.


@dataclass(frozen=True, slots=True)
class PageSummary:
    facts: PageFacts
    links: dict[str, Link]
    paging: Paging
    is_shell: bool  # Scripts have yet to write the page.


class PageReader:
    """Summarises one site's pages."""

    def __init__(self) -> None:
        self._shared_texts = SharedTexts()

    def read(self, page: Page, *, expects_product: bool = False) -> PageSummary:
        """Raises PageError for a page that cannot be parsed."""
        document = Document(page)
        facts = self._facts(document)
        paging = Paging() if expects_product and facts.probability > 0.5 else find_paging(document)
        return PageSummary(
            facts, find_links(document), paging, is_shell=bool(route_of(document.url or "")) or is_shell(document)
        )

    def _facts(self, document: Document) -> PageFacts:
        root = document.root
        self._shared_texts.add(document)
        marks = landmarks_of(document)
        heading = marks.heading.part.element if marks.heading else None
        name = text_of(heading) if heading is not None else collapse(root.findtext(".//title") or "")
        texts = [text_of(root)] if heading is None else islice(_texts_after(heading), _DIGESTED_TEXTS)
        pictures = root.xpath("/html/head/meta[@property='og:image']/@content")[:1] + _own_pictures(marks)
        canonical = canonical_url(document.page.body, document.url)
        probability = classify_page(document).product_probability
        return PageFacts(
            probability=probability,
            template=_template(root),
            name=name.casefold()[:200],
            sku=_sku(document),
            digest=zlib.crc32(collapse(" ".join([*texts, *pictures])).encode("utf-8", "replace")),
            canonical=normalise(canonical) if canonical else None,
            translations=_urls(document, root.xpath("//link[@rel='alternate'][@hreflang]/@href")),
            variants=_urls(document, variant_links(document)),
            parent=normalise(parent_url(document) or ""),
            has_scripts=has_scripts(document),
            has_pairs=sum(_is_pair(part) and not marks.in_frame(part) for part in marks.outline.parts) >= _FEWEST_PAIRS,
            language=re.split("[-_]", root.get("lang") or "")[0].strip().lower(),
            counts=stated_counts(root),
        )


def _template(root: HtmlElement) -> int:
    kinds = {(str(element.tag), element.get("class") or "") for element in islice(root.iter(), 20_000)}
    names = {f"{tag}.{name}" for tag, classes in kinds for name in classes.split()[:8] or [""]}
    digests = (zlib.crc32(name.encode("utf-8", "replace")) for name in names if not re.search(r"\d\d", name))
    return sum({1 << digest % _TEMPLATE_BITS for digest in digests})


def _texts_after(heading: HtmlElement) -> Iterator[str]:
    """Up to the first card, and without links: breadcrumbs and suggestions change with the way that one came."""
    for ancestor in (heading, *islice(heading.iterancestors(), 4)):
        for element in (inner for sibling in ancestor.itersiblings() for inner in sibling.iter()):
            if element.tag == "a" and element.find(".//img") is not None and not is_file(element.get("href") or ""):
                return
            if element.tag not in UNSHOWN_TAGS | {"a"} and element.text and not element.text.isspace():
                yield element.text


def _is_pair(part: Part) -> bool:
    return not part.leads_away and (part.tag == "dt" or (part.tag == "tr" and len(part.element) == 2))


def _own_pictures(marks: Landmarks) -> list[str]:
    """The file names of those nearest the heading that link to no other page."""
    free = (image for image in marks.outline.images if not image.link and not marks.in_frame(image))
    own = sorted(free, key=lambda image: abs(image.start - marks.anchor.start))
    return [(image.element.get("src") or "").partition("?")[0].rpartition("/")[2] for image in own[:_DIGESTED_PICTURES]]


def _urls(document: Document, links: list[str]) -> tuple[str, ...]:
    return tuple(url for link in links if (url := normalise(document.absolute(link) or "")))


def _sku(document: Document) -> str | None:
    stated = statements(document, sources=("json-ld", "microdata")).values()
    return next((statement.sku[:64] for statement in stated if statement.sku), None)
