"""Finding, without parsing them, the pages whose products the knowledge base knows."""

from __future__ import annotations

import re
from html import unescape

from stocktake.html.tree import collapse
from stocktake.knowledge.base import KnowledgeBase, ProductMatch

_TITLES = (
    re.compile(r"<h1\b[^>]{0,500}>(.{1,1500}?)</h1", re.I | re.S),
    re.compile(r"""<meta\b(?=[^>]{0,600}og:title)[^>]{0,300}content=(?:"([^"]{1,400})"|'([^']{1,400})')""", re.I),
    re.compile(r"<title\b[^>]{0,100}>([^<]{1,400})<", re.I),
)
_TAG = re.compile(r"<[^>]*>")
_GTIN = re.compile(r"""gtin\d{0,2}["'](?:\s*:\s*|\s+content=|>)["']?(\d{8,14})""")
_MPN = re.compile(r"""mpn["'](?:\s*:\s*["']|\s+content=["']|>)([^"'<]{3,40})""")
_SHOP_NAME = re.compile(r"\s+[|–—»-]\s+|\s*::\s*|(?<=\.com):\s")


def match_page(html: str, knowledge: KnowledgeBase) -> ProductMatch | None:
    """The page's very product, else the same model in another colour or size."""
    titles = _titles(html)
    gtin, mpn = _GTIN.search(html), _MPN.search(html)
    for title in titles:
        family = knowledge.match_family(title)
        if family or ((gtin or mpn) and title is titles[0]):
            exact = knowledge.match(title, gtin=gtin[1] if gtin else None, mpn=mpn[1] if mpn else None)
            if exact or family:
                return exact or family
    return None


def _titles(html: str) -> list[str]:
    titles = []
    for pattern in _TITLES:
        for found in pattern.finditer(html):
            titles.append(collapse(unescape(_TAG.sub(" ", found[found.lastindex or 0]))))
            if pattern is not _TITLES[0] or len(titles) == 2:
                break
    if titles:
        titles[-1] = max(_SHOP_NAME.split(titles[-1]), key=len)
    titles = list(filter(None, titles))
    # A later title that only repeats an earlier one would cost another search.
    return [title for place, title in enumerate(titles) if not any(_repeats(title, t) for t in titles[:place])][:2]


def _repeats(title: str, earlier: str) -> bool:
    return title in earlier or (earlier in title and 2 * len(earlier) > len(title))
