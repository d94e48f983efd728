"""Fetches pages, and writes what they hold into the frontier."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from stocktake.annotate.pagetype.classify import is_side_page
from stocktake.crawl.discovery.budget import Budget
from stocktake.crawl.discovery.frontier import Entry, Frontier, Pagination, Visit
from stocktake.crawl.discovery.links import Link, Position, find_links
from stocktake.crawl.discovery.page_summary import PageReader, PageSummary
from stocktake.crawl.discovery.paging import Paging, page_number, with_page
from stocktake.crawl.http.reply import Reply
from stocktake.crawl.urls.identifiers import changing_stamps, session_parameters, stamped_links
from stocktake.crawl.urls.languages import is_switch
from stocktake.crawl.urls.normal import is_file, name_of, normalise, page_key, route_of, split_url
from stocktake.errors import PageError
from stocktake.html.document import Document

if TYPE_CHECKING:
    from stocktake.crawl.browser import LiveBrowser

_CACHED_LINKS = 50_000
_PRODUCT_POSITIONS = frozenset({Position.CARD, Position.FEED})
_BLOCKS = 20  # Refusals in a row after which the shop is left in peace.


class Crawler:
    def __init__(
        self,
        budget: Budget,
        frontier: Frontier,
        browser: LiveBrowser | None,
        reader: PageReader,
        *,
        window: int,
        follows_links: bool,
    ) -> None:
        self._budget, self._frontier, self._browser, self._reader = budget, frontier, browser, reader
        self._window, self._follows_links = window, follows_links
        self._inert: set[str] = set()
        self._admitted: dict[str, str | None] = {}
        self.shells: set[Visit] = set()  # Pages that are empty until their scripts have run.
        self.blocks: list[Reply] = []  # The refusals since the last answer.

    @property
    def is_blocked(self) -> bool:
        return len(self.blocks) >= _BLOCKS

    async def visit(self, entries: Iterable[Entry], then: Callable[[Visit], Iterable[Entry]] = lambda _: ()) -> None:
        """Fetches overlap, but are read in the order asked, so that the same shop gives the same crawl."""
        waiting, asked = deque(entries), set[Entry]()
        running: deque[tuple[Entry, asyncio.Task[Reply]]] = deque()
        try:
            while True:
                while waiting and len(running) < self._window and not self.is_blocked and self._budget.has_room:
                    if (entry := waiting.popleft()).visit is None and entry not in asked:
                        asked.add(entry)
                        running.append((entry, self._budget.start(entry.url)))
                if not running:
                    return
                entry, task = running.popleft()
                waiting.extend(then(await self.record(entry, await task)))
        finally:
            for _, task in running:
                task.cancel()

    async def record(self, entry: Entry, reply: Reply) -> Visit:
        visit = entry.visit = Visit(entry, normalise(reply.url, self._inert) or entry.url)
        self._frontier.visits.append(visit)
        self.blocks = [*self.blocks, reply] if reply.outcome == "blocked" else []
        visit.is_gone = reply.outcome == "gone"
        if reply.outcome in {"failed", "blocked", "refused"}:
            visit.error = reply.error or reply.outcome
        elif reply.outcome == "ok" and "html" in reply.headers.get("content-type", "html").lower():
            try:
                self._read(visit, await self._summary(visit, reply))
            except PageError as error:
                visit.error = str(error)
        return visit

    async def learn_stamps(self, homepage: Reply) -> None:
        """Some shops give each link a token of its own. One more page shows whether the menu's tokens change."""
        with contextlib.suppress(PageError):  # Reported when the page is recorded.
            menu = self._menu_of(homepage)
            probe = next((link for found in stamped_links(menu).values() for link in found.values()), None)
            if probe and (reply := await self._budget.get(probe)).outcome == "ok":
                self._inert |= changing_stamps(menu, self._menu_of(reply))
                self._admitted.clear()

    def _menu_of(self, reply: Reply) -> list[str]:
        links = find_links(Document(reply.page())).items()
        return [url for link, found in links if found.position == Position.MENU and (url := self.admit(link))]

    def admit(self, link: str) -> str | None:
        """The link in its normal form, if it is a page that we may fetch."""
        if link not in self._admitted:
            if len(self._admitted) > _CACHED_LINKS:
                self._admitted.clear()
            url = normalise(link, self._inert)
            wanted = url and not is_file(url) and not is_side_page(url) and self._budget.fetch.allows(url)
            self._admitted[link] = url if wanted else None
        return self._admitted[link]

    def add_links(self, visit: Visit, links: dict[str, Link], skipped: Iterable[str] = ()) -> list[Entry]:
        """The entries that the page had not linked to before."""
        known = {visit.entry, *visit.links}
        passed = set(map(self.admit, skipped))
        filters = _Filters(visit)
        added = []
        for link, (position, container) in links.items():
            link = link if "#" not in link or self._follows_route(visit, link) else link.partition("#")[0]
            if (url := self.admit(link)) and url not in passed and not filters.only_switches(url):
                entry = self._frontier.add(
                    url, Position.FILTER if filters.holds(url, position) else position, visit, container
                )
                if entry not in known and entry.visit is not visit:
                    known.add(entry)
                    added.append(entry)
        visit.links += added
        return added

    async def _summary(self, visit: Visit, reply: Reply) -> PageSummary:
        expects_product = visit.entry.position in _PRODUCT_POSITIONS
        summary = self._reader.read(reply.page(), expects_product=expects_product)
        if not summary.is_shell:
            return summary
        self.shells.add(visit)
        if self._browser is None or not self._budget.has_room:
            return summary
        self._budget.spend()
        rendered = await self._browser.rendered(reply.url)
        if rendered.outcome != "ok":
            raise PageError(rendered.error or "the page could not be rendered")
        self._budget.keep_rendered(rendered)
        return self._reader.read(rendered.page(), expects_product=expects_product)

    def _read(self, visit: Visit, summary: PageSummary) -> None:
        entry = visit.entry
        links = summary.links if self._follows_links else {}
        self._learn_sessions(visit, links)
        if (arrival := self._frontier.guess(visit.url, Position.FILTER, visit)).visit is None:
            arrival.visit = visit
        visit.facts = summary.facts
        if not self._follows_links:
            return
        is_product = _looks_like_a_product(visit) and entry.position in _PRODUCT_POSITIONS
        paging = Paging() if is_product else summary.paging
        self.add_links(visit, links, skipped=[*paging.onward, *paging.back])
        self._add_pages(visit, paging)
        if is_product:  # Menus on a million product pages would fill the memory.
            visit.links = [link for link in visit.links if link.position != Position.MENU]

    def _follows_route(self, visit: Visit, link: str) -> bool:
        """A hash route counts within its own application. On a plain product page it only opens a tab."""
        is_own = page_key(link.partition("#")[0]) == page_key(visit.url.partition("#")[0])
        return is_own and bool(route_of(link)) and (visit in self.shells or not _looks_like_a_product(visit))

    def _learn_sessions(self, visit: Visit, links: Iterable[str]) -> None:
        origin = split_url(visit.url).origin
        if found := session_parameters([link for link in links if link.startswith(origin)]) - self._inert:
            self._inert |= found
            self._admitted.clear()
            visit.url = split_url(visit.url).without(found).url

    def _add_pages(self, visit: Visit, paging: Paging) -> None:
        onward = {url: number for link, number in paging.onward.items() if (url := self.admit(link))}
        back = {url for link in paging.back if (url := self.admit(link)) and self._frontier.get(url) is not visit.entry}
        visit.scripted = paging.scripted
        visit.is_barred = not onward and not all(map(is_file, paging.onward))
        guess = None if onward else _guess_next(visit.url, paging)
        if guess and self.admit(guess):
            onward = {guess: page_number(guess)}
        pagination = visit.entry.pagination
        if pagination is None and (onward or back):
            pagination = Pagination(visit, began_midway=page_number(visit.url) > 1 or (bool(back) and not onward))
        if pagination is None:
            return
        pagination.record(visit.links)
        for url, number in (dict.fromkeys(back if pagination.began_midway else (), 1) | onward).items():
            entry = (self._frontier.guess if guess else self._frontier.add)(url, Position.FILTER, visit)
            visit.pager.append(entry)
            if entry.visit is None and entry.position < Position.PAGER:
                entry.position, entry.pagination = Position.PAGER, pagination
                pagination.numbers[entry] = number or len(pagination.numbers) + 2


def _looks_like_a_product(visit: Visit) -> bool:
    return visit.facts is not None and visit.facts.probability > 0.5


def _guess_next(url: str, paging: Paging) -> str | None:
    """Numbered buttons mostly just set `?page=`. One fetch shows whether they do, and may spare the browser."""
    number = max(page_number(url), 1) + 1
    if paging.scripted_pages < number:
        return None
    return with_page(url, "page", number)


class _Filters:
    """Tells the links that only narrow, sort or restyle the page that they stand on."""

    def __init__(self, visit: Visit) -> None:
        self._path = _path_key(visit.url)
        self._own_query, self._is_home = set(split_url(visit.url).query), visit.entry.position == Position.START
        plain = visit
        while plain.entry.position in {Position.FILTER, Position.PAGER} and (before := plain.entry.found_on):
            if _path_key(before.url) != self._path:
                break
            plain = before.first_page
        self._query = set(split_url(plain.url).query)
        self._is_start = plain.entry.position == Position.START

    def only_switches(self, url: str) -> bool:
        """Whether it is this page in another language or currency. A homepage may offer nothing else."""
        if self._is_home or "?" not in url or _path_key(url) != self._path:
            return False
        added = set(split_url(url).query) - self._own_query
        return bool(added) and all(map(is_switch, added))

    def holds(self, url: str, position: Position) -> bool:
        if "?" not in url or _path_key(url) != self._path:
            return False
        query = set(split_url(url).query)
        if self._is_start:  # `/?category=3` is no filter of the homepage.
            return all(re.search("sort|order|limit|view|currency|filter", name_of(pair)) for pair in query)
        return query > self._query and (position != Position.CARD or not self._query)


def _path_key(url: str) -> str:
    return page_key(url.partition("?")[0])
